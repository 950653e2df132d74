/* accgen: support vector machines that can learn from earlier models.
 *
 * Conventions
 * - A call that can fail returns a status, and on failure fills `error` (which may be NULL) and sets *out to NULL.
 * - `options` may be NULL, which means every default.
 * - Whatever comes back through `out` is the caller's to free. Every free function accepts NULL.
 * - Threads may share any object that all of them pass as const. A call's own threads end before it returns.
 * - The path "-" is standard input or output. Gzip is read anywhere, and written to a name that ends in ".gz".
 * - On Windows, paths are in UTF-8.
 * - Numbers are read and written with a decimal point, whatever the locale. */
#ifndef ACCGEN_H
#define ACCGEN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(_WIN32) && defined(ACCGEN_EXPORTS)
#define ACCGEN_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define ACCGEN_API __attribute__((visibility("default")))
#else
#define ACCGEN_API
#endif

typedef enum {
    ACCGEN_OK = 0,
    ACCGEN_ERR_ARGUMENT = 1, /**< An option or the data does not suit the call. */
    ACCGEN_ERR_MEMORY = 2,
    ACCGEN_ERR_IO = 3,
    ACCGEN_ERR_FORMAT = 4, /**< A file is malformed. The message names the file and the line. */
    ACCGEN_CANCELLED = 5   /**< The listener asked to stop. */
} accgen_status;

typedef struct {
    char message[512];
} accgen_error;

/** The library's version, such as "0.4.0". */
ACCGEN_API const char *accgen_version(void);

/** The vector code in use: "avx512", "avx512bw", "avxvnni", "avx2", "neon" or "portable". Later versions may add names.
 * The environment variable ACCGEN_SIMD forces one. NULL if this CPU cannot run that; training and prediction then fail.
 */
ACCGEN_API const char *accgen_simd(void);

/* ---- Events ---- */

typedef struct accgen_event accgen_event; /**< Valid only during the listener's call. */

/** Later versions may add kinds: ignore those that you do not know. */
typedef enum {
    ACCGEN_EVENT_PROGRESS = 0,      /**< About 20 a second in a long call. Number: "fraction", from 0 to 1. */
    ACCGEN_EVENT_NOTE = 1,          /**< Text: what was chosen or found. */
    ACCGEN_EVENT_WARNING = 2,       /**< Text. */
    ACCGEN_EVENT_NOT_CONVERGED = 3, /**< Text: a warning that the solver stopped short of the tolerance. */
    /** A pair of classes is solved. Numbers: "first_label", "second_label", "iterations", "objective", "rho",
     *  "vectors", "bounded_vectors", "screened", and "nu" if all rows have the same bound. In place of that, nu-SVC has
     * "cost" and nu-SVR "epsilon". */
    ACCGEN_EVENT_PAIR = 4,
    ACCGEN_EVENT_MODEL = 5 /**< All pairs of a model are solved. Number: "vectors". */
} accgen_event_kind;

/** Runs on the thread that called the library. Return nonzero to stop the call with ACCGEN_CANCELLED. */
typedef int (*accgen_listener)(const accgen_event *event, void *user);

ACCGEN_API accgen_event_kind accgen_event_get_kind(const accgen_event *event);
/** One line with no newline, or "". */
ACCGEN_API const char *accgen_event_text(const accgen_event *event);
/** NaN if the event has no such number. */
ACCGEN_API double accgen_event_number(const accgen_event *event, const char *name);

/* ---- Options ---- */

typedef struct accgen_options accgen_options;

ACCGEN_API accgen_status accgen_options_new(accgen_options **out, accgen_error *error);
ACCGEN_API void accgen_options_free(accgen_options *options);

/** Sets an option by name, such as "cost" to "10". An unknown name or a bad value changes nothing. */
ACCGEN_API accgen_status accgen_options_set(accgen_options *options, const char *name, const char *value,
                                            accgen_error *error);

/** Sends the events of every call that is given these options to `listener`, or nowhere if that is NULL. */
ACCGEN_API void accgen_options_listen(accgen_options *options, accgen_listener listener, void *user);

/** Lists the options: the name of number `index`, counted from 0, or NULL past the last. */
ACCGEN_API const char *accgen_option_name(size_t index);

/** Writes one line on an option's meaning, values and default, cut to `size` bytes. "" for an unknown name. */
ACCGEN_API void accgen_option_help(const char *name, char *text, size_t size);

/* ---- Datasets ---- */

typedef struct accgen_dataset accgen_dataset;

typedef enum { ACCGEN_FLOAT64 = 0, ACCGEN_FLOAT32 = 1 } accgen_type;

/** Borrows a dense array, which must stay unchanged while the dataset lives. Entry (r, c) is
 *  values[r * row_stride + c * column_stride], and column c is LIBSVM's index c + 1.
 *  `labels` has `rows` entries and is copied. It may be NULL in data that is only predicted. */
ACCGEN_API accgen_status accgen_dataset_dense(const void *values, accgen_type type, size_t rows, size_t columns,
                                              ptrdiff_t row_stride, ptrdiff_t column_stride, const double *labels,
                                              accgen_dataset **out, accgen_error *error);

/** The same for compressed sparse rows. Row r holds entries offsets[r] to offsets[r + 1] - 1 of `values` and
 *  `indices`, which are borrowed. Indices are columns, counted from 0, and rise within a row. */
ACCGEN_API accgen_status accgen_dataset_sparse(const void *values, accgen_type type, const int32_t *indices,
                                               const int64_t *offsets, size_t rows, size_t columns,
                                               const double *labels, accgen_dataset **out, accgen_error *error);

/** Reads a whole file in LIBSVM's format. */
ACCGEN_API accgen_status accgen_dataset_read(const char *path, const accgen_options *options, accgen_dataset **out,
                                             accgen_error *error);

/** Whether a path ends in .npy, or is a regular file that starts as one. */
ACCGEN_API int accgen_is_npy(const char *path);

/** Reads a NumPy array of numbers, with a row for each example. It has no labels. */
ACCGEN_API accgen_status accgen_dataset_read_npy(const char *path, const accgen_options *options, accgen_dataset **out,
                                                 accgen_error *error);

/** Takes the labels from a .npy file, or from a text file with one on each line. They may be text. */
ACCGEN_API accgen_status accgen_dataset_read_labels(accgen_dataset *data, const char *path,
                                                    const accgen_options *options, accgen_error *error);

/** Copies one label per row, in place of any that it had. NaN marks a row that has none. */
ACCGEN_API accgen_status accgen_dataset_set_labels(accgen_dataset *data, const double *labels, accgen_error *error);

/** Copies one non-negative weight per row. Training multiplies a row's bound by it, and leaves out rows of weight 0. */
ACCGEN_API accgen_status accgen_dataset_set_weights(accgen_dataset *data, const double *weights, accgen_error *error);

/** The same from a text file with one number per row. */
ACCGEN_API accgen_status accgen_dataset_read_weights(accgen_dataset *data, const char *path, accgen_error *error);

/** Gives each row a text, as a table's column does for the option `key`, which is "group", "time" or "by". */
ACCGEN_API accgen_status accgen_dataset_set_key(accgen_dataset *data, const char *key, const char *const *texts,
                                                accgen_error *error);

typedef enum { ACCGEN_SPLIT_UNUSED, ACCGEN_SPLIT_TRAINS, ACCGEN_SPLIT_TESTS } accgen_split_role;

/** Copies the splits that accgen_compare takes in place of its folds: for each in turn, an accgen_split_role per row.
 */
ACCGEN_API accgen_status accgen_dataset_set_splits(accgen_dataset *data, size_t count, const unsigned char *roles,
                                                   accgen_error *error);

/** For the method svmplus: borrows further features of each row, which only training sees. Their labels are ignored. */
ACCGEN_API accgen_status accgen_dataset_set_privileged(accgen_dataset *data, const accgen_dataset *privileged,
                                                       accgen_error *error);

/** Gives text labels to an array whose labels are 0 to count - 1, and puts a model's classes in that order. Each label
 *  is replaced: by the whole number that its name spells, or else by a hash, so that equal texts match in any model. */
ACCGEN_API accgen_status accgen_dataset_name_labels(accgen_dataset *data, const char *const *names, size_t count,
                                                    accgen_error *error);
/** The text that a label stands for, owned by the dataset, or NULL if it has none. */
ACCGEN_API const char *accgen_dataset_label_name(const accgen_dataset *data, double label);

/** Copies a name for each of an array's columns. Where a model or source has names too, columns then match by name. */
ACCGEN_API accgen_status accgen_dataset_name_columns(accgen_dataset *data, const char *const *names,
                                                     accgen_error *error);

/** The same for an array that encodes a table of `count` columns. A column has widths[c] categories, and a feature for
 *  each, or with 0 is one number. For each feature, `categories` has its text, rising by strcmp within a column, or
 *  anything for a number; and `fills` has its value where the cell is missing. */
ACCGEN_API accgen_status accgen_dataset_declare_columns(accgen_dataset *data, size_t count, const char *const *names,
                                                        const size_t *widths, const char *const *categories,
                                                        const double *fills, accgen_error *error);

ACCGEN_API size_t accgen_dataset_rows(const accgen_dataset *data);
/** The features as columns, counted from 0. A value is NaN past the last row or column. */
ACCGEN_API size_t accgen_dataset_columns(const accgen_dataset *data);
ACCGEN_API double accgen_dataset_value(const accgen_dataset *data, size_t row, size_t column);
/** One label per row, owned by the dataset, or NULL if it has none. A sheet for a model gives NaN where one is missing.
 */
ACCGEN_API const double *accgen_dataset_labels(const accgen_dataset *data);
/** A row's cell in the table's column that the option "id" named, and that column's name or "". The dataset owns them.
 *  NULL if there is no such column or row. */
ACCGEN_API const char *accgen_dataset_id(const accgen_dataset *data, size_t row);
ACCGEN_API const char *accgen_dataset_id_name(const accgen_dataset *data);
ACCGEN_API void accgen_dataset_free(accgen_dataset *data);

/** Reads a LIBSVM file a few megabytes at a time. */
typedef struct accgen_reader accgen_reader;

ACCGEN_API accgen_status accgen_reader_open(const char *path, const accgen_options *options, accgen_reader **out,
                                            accgen_error *error);
/** Gives the next rows. At the end of the file it succeeds and *out is NULL. */
ACCGEN_API accgen_status accgen_reader_next(accgen_reader *reader, const accgen_options *options, accgen_dataset **out,
                                            accgen_error *error);
/** The same for all the rows that are left. */
ACCGEN_API accgen_status accgen_reader_rest(accgen_reader *reader, const accgen_options *options, accgen_dataset **out,
                                            accgen_error *error);
/** For other formats: shows the next whole lines as UTF-8, and leaves them unread. *size is 0 at the end of the file.
 *  The text lasts until the reader's next call, and has no NUL. */
ACCGEN_API accgen_status accgen_reader_peek(accgen_reader *reader, const char **text, size_t *size,
                                            accgen_error *error);
/** Passes over the lines that were shown. */
ACCGEN_API void accgen_reader_skip(accgen_reader *reader);
ACCGEN_API void accgen_reader_free(accgen_reader *reader);

/* ---- Models ---- */

typedef struct accgen_model accgen_model;
typedef struct accgen_output accgen_output;

/** Loads a model written by accgen or by LIBSVM. */
ACCGEN_API accgen_status accgen_model_load(const char *path, const accgen_options *options, accgen_model **out,
                                           accgen_error *error);
/** A failure leaves an existing file as it was. The option "vectors" can save a linear model as its weights. */
ACCGEN_API accgen_status accgen_model_save(const accgen_model *model, const char *path, const accgen_options *options,
                                           accgen_error *error);
/** The same with a model file's bytes in memory. accgen_output_bytes shows those that were written. */
ACCGEN_API accgen_status accgen_model_from_bytes(const char *bytes, size_t size, const accgen_options *options,
                                                 accgen_model **out, accgen_error *error);
ACCGEN_API accgen_status accgen_model_to_bytes(const accgen_model *model, const accgen_options *options,
                                               accgen_output **out, accgen_error *error);
/** A copy of a model that holds no row, for one whose data is not at hand. It follows the options "blend", which is 3
 *  unless it is set, and "max_vectors". Its vectors are all the rows that it knows, so training does this better. */
ACCGEN_API accgen_status accgen_model_blend(const accgen_model *model, const accgen_options *options,
                                            accgen_model **out, accgen_error *error);
ACCGEN_API void accgen_model_free(accgen_model *model);

/** Write the model as docs/export.md describes. `name` starts the header's names, and is "model" if NULL.
 *  `size`, which may be NULL, gets the number of bytes. */
ACCGEN_API accgen_status accgen_export_onnx(const accgen_model *model, const char *path, accgen_type type,
                                            const accgen_options *options, size_t *size, accgen_error *error);
ACCGEN_API accgen_status accgen_export_c(const accgen_model *model, const char *path, const char *name,
                                         accgen_type type, const accgen_options *options, size_t *size,
                                         accgen_error *error);

/** The bytes that the C header's arrays take in flash, and that a prediction takes in RAM with its row. */
ACCGEN_API accgen_status accgen_export_c_memory(const accgen_model *model, accgen_type type, size_t *flash, size_t *ram,
                                                accgen_error *error);

/** As the option "type" names it. A regression or a one-class model counts as having the classes 1 and -1. */
ACCGEN_API const char *accgen_model_type(const accgen_model *model);
ACCGEN_API size_t accgen_model_classes(const accgen_model *model);
/** The label of a class, counted from 0 in the model's own order. NaN past the last. */
ACCGEN_API double accgen_model_label(const accgen_model *model, size_t index);
/** The text that a label stands for, owned by the model, or NULL if it is just its digits. */
ACCGEN_API const char *accgen_model_label_name(const accgen_model *model, double label);
/** The number of support vectors. */
ACCGEN_API size_t accgen_model_vectors(const accgen_model *model);
/** Nonzero if the model was trained with the option "probability". */
ACCGEN_API int accgen_model_has_probabilities(const accgen_model *model);

/** Copies up to `room` numbers of one of the model's parts, and returns how many there are: 0 for an unknown name.
 *  docs/library.md lists the parts. */
ACCGEN_API size_t accgen_model_part(const accgen_model *model, const char *name, double *numbers, size_t room);
/** The same with the kernel, scaling and vectors of any term, counted from 0. */
ACCGEN_API size_t accgen_model_term_part(const accgen_model *model, size_t index, const char *name, double *numbers,
                                         size_t room);
/** A column's categories, and the texts of the part "missing_codes". All count from 0, and give NULL past the last. */
ACCGEN_API const char *accgen_model_category(const accgen_model *model, size_t column, size_t index);
ACCGEN_API const char *accgen_model_missing_code(const accgen_model *model, size_t index);
/** The name of a column of the model's table, counted from 0: "" if it has none, and NULL past the last. */
ACCGEN_API const char *accgen_model_column_name(const accgen_model *model, size_t column);
/** The name of the column that gives a feature, counted from 0. NULL for one that is no named column of numbers. */
ACCGEN_API const char *accgen_model_feature_name(const accgen_model *model, size_t feature);

/** Makes a model from another library's. For a classifier, `vectors` has named labels, and its rows rise by class.
 * `coefficients` and `rho` are laid out as in a model file. The options give the kernel. If `centres` is not NULL, the
 * kernel sees column c as (x - centres[c]) / spreads[c], which may be infinite; the vectors are in the data's units all
 * the same. With the option "probability", a classifier's decision values are log odds. Everything is copied. */
ACCGEN_API accgen_status accgen_model_new(const accgen_dataset *vectors, const double *coefficients, const double *rho,
                                          const double *centres, const double *spreads, const accgen_options *options,
                                          accgen_model **out, accgen_error *error);

/** The earlier models that a new one learns from. */
typedef struct accgen_sources accgen_sources;

/** A trusted source is known to be related: few rows cannot vote it out, though clear evidence can. */
typedef enum { ACCGEN_UNPROVEN = 0, ACCGEN_TRUSTED = 1 } accgen_trust;

ACCGEN_API accgen_status accgen_sources_new(accgen_sources **out, accgen_error *error);
/** Borrows a model, which must outlive `sources`. Reports call it `name`, which is copied. */
ACCGEN_API accgen_status accgen_sources_add(accgen_sources *sources, const accgen_model *model, const char *name,
                                            accgen_trust trust, accgen_error *error);
/** Adds a model of any kind, whose output stands in these named columns of the data: one for each class, headed
 *  "P(LABEL)" or "NAME:P(LABEL)"; or one alone, on any scale, for two classes or a regression. A model that uses it
 * needs those columns.
 */
ACCGEN_API accgen_status accgen_sources_add_scores(accgen_sources *sources, const char *const *columns, size_t count,
                                                   const char *name, accgen_trust trust, accgen_error *error);
/** Loads model files, and folders of them in sorted order. In a folder, a file that is no model is passed over with
 *  a warning; a damaged model is always an error. A failure adds nothing. To trust a file that is already loaded
 *  marks it, and does not add it again. */
ACCGEN_API accgen_status accgen_sources_load(accgen_sources *sources, const char *const *paths, size_t count,
                                             accgen_trust trust, const accgen_options *options, accgen_error *error);
/** A source, counted from 0, or NULL past the last and for scores. It lasts as long as `sources`. */
ACCGEN_API const accgen_model *accgen_sources_model(const accgen_sources *sources, size_t index);
/** Makes a source that is columns of scores a model of its own, to assess or check. The option "type" says whether they
 * are a regression's, and `data` settles their classes. */
ACCGEN_API accgen_status accgen_model_of_scores(const accgen_sources *sources, size_t index, const accgen_dataset *data,
                                                const accgen_options *options, accgen_model **out, accgen_error *error);
ACCGEN_API void accgen_sources_free(accgen_sources *sources);

/* ---- Tables ---- */

/** Turns rows of text cells into datasets, as docs/tables.md describes. The caller splits the file into cells. */
typedef struct accgen_sheet accgen_sheet;

/** Messages name `file`. The delimiter is only a hint to the decimal mark, and may be 0. */
ACCGEN_API accgen_status accgen_sheet_new(const char *file, char delimiter, accgen_sheet **out, accgen_error *error);
/** A sheet is for training alone, unless one of these comes first. Each borrows its argument. */
ACCGEN_API void accgen_sheet_with_sources(accgen_sheet *sheet, const accgen_sources *sources);
ACCGEN_API void accgen_sheet_for_comparing(accgen_sheet *sheet, const accgen_sources *sources);
ACCGEN_API void accgen_sheet_like_dataset(accgen_sheet *sheet, const accgen_dataset *data);
ACCGEN_API void accgen_sheet_for_model(accgen_sheet *sheet, const accgen_model *model);
ACCGEN_API void accgen_sheet_without_label(accgen_sheet *sheet);
/** For accgen_adapt and accgen_suggest: rows without a label are kept, and the column may be absent. */
ACCGEN_API void accgen_sheet_for_unlabelled(accgen_sheet *sheet, const accgen_sources *sources);
/** Copies a row of UTF-8 cells. Titles and the header are rows too. */
ACCGEN_API accgen_status accgen_sheet_add(accgen_sheet *sheet, const char *const *cells, size_t count, size_t line,
                                          accgen_error *error);
/** Instead of cells: takes the next whole lines of an ARFF file, from its first on. */
ACCGEN_API accgen_status accgen_sheet_add_arff(accgen_sheet *sheet, const char *lines, size_t size,
                                               accgen_error *error);
/** Or copies a data frame's next column. NaN is a gap. All the columns must have the same number of rows. */
ACCGEN_API accgen_status accgen_sheet_add_numbers(accgen_sheet *sheet, const char *name, const double *numbers,
                                                  size_t rows, accgen_error *error);
/** The same for text: row r has texts[codes[r]], or a gap if that code is negative. Unless the column is categorical,
 * it is read as a file's would be, so that "72.5 kg" is a number. */
ACCGEN_API accgen_status accgen_sheet_add_texts(accgen_sheet *sheet, const char *name, const char *const *texts,
                                                size_t count, const int32_t *codes, size_t rows, int is_categorical,
                                                accgen_error *error);
/** How many rows wait to be taken. */
ACCGEN_API size_t accgen_sheet_rows(const accgen_sheet *sheet);
/** Gives the rows that were added since the last call. The first call settles the columns, so for training it must
 *  have all the rows. The last one warns of missing and odd values. */
ACCGEN_API accgen_status accgen_sheet_take(accgen_sheet *sheet, int is_last, const accgen_options *options,
                                           accgen_dataset **out, accgen_error *error);
/** Instead takes all of a frame's columns, with labels that no rule for cells touches: values if `names` is NULL, and
 * else numbers of classes as for accgen_dataset_name_labels. A model calls their column `name`. */
ACCGEN_API accgen_status accgen_sheet_take_labelled(accgen_sheet *sheet, const char *name, const double *labels,
                                                    size_t rows, const char *const *names, size_t count,
                                                    const accgen_options *options, accgen_dataset **out,
                                                    accgen_error *error);
/** Instead takes the cells for a table of terms and coefficients, as docs/published.md describes. One column of them is
 * logistic, unless the option "type" is a regression. */
ACCGEN_API accgen_status accgen_sheet_take_model(accgen_sheet *sheet, const accgen_options *options, accgen_model **out,
                                                 accgen_error *error);
/** Whether a model's path is to be read that way: its name has .csv, .tsv or .txt, and it is no model's file. */
ACCGEN_API int accgen_is_table_of_terms(const char *path);
/** After rows of a file were taken from a sheet for unlabelled rows, and until more are added: a column's name or "",
 * and a cell of the dataset's row, which is "" if it is missing. The label has a column even if the file has none. Both
 * count from 0, and give NULL past the last. */
ACCGEN_API const char *accgen_sheet_heading(const accgen_sheet *sheet, size_t column);
ACCGEN_API const char *accgen_sheet_cell(const accgen_sheet *sheet, size_t row, size_t column);
ACCGEN_API void accgen_sheet_free(accgen_sheet *sheet);

/* ---- Training and prediction ---- */

/** Trains a model, which keeps no pointer to its inputs. `sources` may be NULL. Classes must be whole numbers. */
ACCGEN_API accgen_status accgen_train(const accgen_dataset *data, const accgen_sources *sources,
                                      const accgen_options *options, accgen_model **out, accgen_error *error);

/** One round of training on a set too large to hold. `data` starts with a fair sample of it, which settles the scaling,
 *  the sources' weights, the tuning and the probabilities. The rows after that are those that violated earlier rounds'
 *  models. The solver starts from `last`, which may be NULL. For C-SVC, and for epsilon-SVR without sources. */
ACCGEN_API accgen_status accgen_train_round(const accgen_dataset *data, size_t sampled_rows, const accgen_model *last,
                                            const accgen_sources *sources, const accgen_options *options,
                                            accgen_model **out, accgen_error *error);

/** `auto` on rows that lie in blocks on many machines holds a sample of them, and takes sums of all, as on one machine
 * it does by itself. This is nonzero unless the options ask for an SVM, which trains in rounds instead. */
ACCGEN_API int accgen_trains_by_sums(const accgen_options *options);

/** First, this replaces each class's number of rows by the share of them to sample. A regression has one class. */
ACCGEN_API void accgen_sample_shares(double *sizes, size_t classes);

/** Second, this sets taken[i] to whether the row at place first + i of a class is sampled. It follows the option
 * "seed".
 */
ACCGEN_API void accgen_sample_rows(double share, size_t first, size_t count, const accgen_options *options,
                                   unsigned char *taken);

/** Sets `sums` to the total of what accgen_block_sums gives on each block. It returns 0, or else cancels the training.
 *  `frame` lasts for this call, and can be sent as accgen_model_to_bytes gives it. It seldom differs from the last. */
typedef int (*accgen_summer)(void *user, const accgen_model *frame, const double *point, size_t size, double *sums);

/** Third, this trains on all the rows. For each row of the sample, `shares` has the part of its class that was sampled.
 */
ACCGEN_API accgen_status accgen_train_by_sums(const accgen_dataset *sample, const double *shares,
                                              const accgen_sources *sources, accgen_summer summer, void *user,
                                              const accgen_options *options, accgen_model **out, accgen_error *error);

/** `point` and `sums` have `size` numbers each. */
ACCGEN_API accgen_status accgen_block_sums(const accgen_model *frame, const accgen_dataset *block, const double *point,
                                           size_t size, const accgen_options *options, double *sums,
                                           accgen_error *error);

/** Fills labels[r] with the prediction for row r of a model trained on the other stratified folds. With
 *  a key of times the earliest rows are only trained on, and get NaN. */
ACCGEN_API accgen_status accgen_cross_validate(const accgen_dataset *data, const accgen_sources *sources, size_t folds,
                                               const accgen_options *options, double *labels, accgen_error *error);

/** Predicts every row. With k classes in the model's order, each output that is not NULL gets, row after row:
 *  - labels: 1 number. The class with most votes, or the most probable one if `probabilities` is asked for.
 *    The option "threshold" overrules both. A regression gives its value, and a one-class model 1, or -1 for an
 * outlier.
 *  - decisions: k(k-1)/2 numbers, for the pairs (0,1), (0,2) ... (1,2) ... Above 0 is a vote for the first.
 *  - probabilities: k numbers. */
ACCGEN_API accgen_status accgen_predict(const accgen_model *model, const accgen_dataset *data,
                                        const accgen_options *options, double *labels, double *decisions,
                                        double *probabilities, accgen_error *error);

/* ---- How sure an answer is, and why ----
 * docs/answers.md describes these. A model that cannot give one of them, such as an SVM, fails with the cause. */

/** For a regression: two numbers for each row, between which the truth lies as often as the option "confidence" says.
 */
ACCGEN_API accgen_status accgen_predict_interval(const accgen_model *model, const accgen_dataset *data,
                                                 const accgen_options *options, double *ranges, accgen_error *error);
/** The same for k classes: k flags for each row, which are 1 for the labels that are possible. */
ACCGEN_API accgen_status accgen_predict_set(const accgen_model *model, const accgen_dataset *data,
                                            const accgen_options *options, unsigned char *possible,
                                            accgen_error *error);

/** For each row, the percentage of training rows that lie nearer to what the model knows. */
ACCGEN_API accgen_status accgen_novelty(const accgen_model *model, const accgen_dataset *data,
                                        const accgen_options *options, double *percentages, accgen_error *error);

/** How many columns the model's table has, or else how many features the model has. */
ACCGEN_API size_t accgen_model_columns(const accgen_model *model);

/** For each row, each of those columns and each class, what the column adds to the class's log odds; or for a
 * regression, to the one value. `baselines` gets what they are added to, for each class or that value. */
ACCGEN_API accgen_status accgen_contributions(const accgen_model *model, const accgen_dataset *data,
                                              const accgen_options *options, double *amounts, double *baselines,
                                              accgen_error *error);

/** The same for one label of each row, and only the `count` columns that add or take most. Each row gets their numbers
 *  from 0, or SIZE_MAX past its last; their amounts; and one baseline. */
ACCGEN_API accgen_status accgen_reasons(const accgen_model *model, const accgen_dataset *data, const double *labels,
                                        size_t count, const accgen_options *options, size_t *columns, double *amounts,
                                        double *baselines, accgen_error *error);

/* ---- Unlabelled rows ----
 * The labels of `data` are ignored, unless it comes from a sheet: then the rows that have one count as labelled. So do
 * the rows of `labelled`, which may be NULL, and their copies in `data`. Weights are ignored. */

/** Fits a model to the classes that the sources and the rows' own layout suggest. */
ACCGEN_API accgen_status accgen_adapt(const accgen_dataset *data, const accgen_sources *sources,
                                      const accgen_dataset *labelled, const accgen_options *options, accgen_model **out,
                                      accgen_error *error);

/** Fills `rows` with the `count` rows that are most worth labelling, counted from 0 and rising. `sources` may be NULL.
 */
ACCGEN_API accgen_status accgen_suggest(const accgen_dataset *data, const accgen_sources *sources,
                                        const accgen_dataset *labelled, size_t count, const accgen_options *options,
                                        size_t *rows, accgen_error *error);

/* ---- Reports ---- */

/** Rows of cells under named columns. A cell holds text, a number or nothing. Later versions may add columns, so find
 *  them by name. docs/reports.md lists them. */
typedef struct accgen_table accgen_table;

/** One row for each source that the model was given: whether it was used, why, and what it gave. */
ACCGEN_API accgen_status accgen_explain(const accgen_model *model, accgen_table **out, accgen_error *error);

/** The same, with the parts "effects" and "curves", on what the model has learnt of each column. A model that cannot
 *  show them has the cause in the summary's "no_effects". It follows the option "positive". */
ACCGEN_API accgen_status accgen_effects(const accgen_model *model, const accgen_options *options, accgen_table **out,
                                        accgen_error *error);

/** One row for the majority class, the tuned target alone, each method and each source alone. They are measured on
 *  `test`, or if that is NULL by repeated cross-validation with `folds` folds; 0 is the usual number. */
ACCGEN_API accgen_status accgen_compare(const accgen_dataset *data, const accgen_sources *sources,
                                        const accgen_dataset *test, size_t folds, const accgen_options *options,
                                        accgen_table **out, accgen_error *error);

/** Whether the data has drifted from the model's training rows: one row for each of the columns that moved most.
 *  Labels are ignored. */
ACCGEN_API accgen_status accgen_check(const accgen_model *model, const accgen_dataset *data,
                                      const accgen_options *options, accgen_table **out, accgen_error *error);
/** The same against earlier rows, for a model that keeps nothing of its own. Either `model` or `reference` may be NULL.
 */
ACCGEN_API accgen_status accgen_check_against(const accgen_model *model, const accgen_dataset *reference,
                                              const accgen_dataset *data, const accgen_options *options,
                                              accgen_table **out, accgen_error *error);

/** How good the model is on the labelled rows: one row for each figure, with its 95% interval. It follows the options
 *  "threshold" and "positive", and the data's keys "group" and "by". */
ACCGEN_API accgen_status accgen_assess(const accgen_model *model, const accgen_dataset *data,
                                       const accgen_options *options, accgen_table **out, accgen_error *error);
/** The same for several models side by side, with each one's differences from the first. data[i] has the rows as model
 * i reads them. */
ACCGEN_API accgen_status accgen_assess_together(const accgen_model *const *models, const accgen_dataset *const *data,
                                                const char *const *names, size_t count, const accgen_options *options,
                                                accgen_table **out, accgen_error *error);

/** One row for each column, the most important first: what the model loses on `data` when that one is shuffled. */
ACCGEN_API accgen_status accgen_importance(const accgen_model *model, const accgen_dataset *data,
                                           const accgen_options *options, accgen_table **out, accgen_error *error);

/** Counts how well predictions match the labels, a dataset at a time. Rows without a label are passed over. */
typedef struct accgen_scores accgen_scores;

ACCGEN_API accgen_status accgen_scores_new(accgen_scores **out, accgen_error *error);
/** `predicted` has a label for each row. */
ACCGEN_API accgen_status accgen_scores_add(accgen_scores *scores, const accgen_dataset *data, const double *predicted,
                                           accgen_error *error);
/** For the AUC and the Brier score, which only two classes have. `probabilities` are from accgen_predict. */
ACCGEN_API accgen_status accgen_scores_add_probabilities(accgen_scores *scores, const accgen_model *model,
                                                         const accgen_dataset *data, const double *probabilities,
                                                         accgen_error *error);
/** One row for each class. */
ACCGEN_API accgen_status accgen_scores_report(const accgen_scores *scores, accgen_table **out, accgen_error *error);
ACCGEN_API void accgen_scores_free(accgen_scores *scores);

/** The same report on what accgen_cross_validate would predict. */
ACCGEN_API accgen_status accgen_cross_validate_scores(const accgen_dataset *data, const accgen_sources *sources,
                                                      size_t folds, const accgen_options *options, accgen_table **out,
                                                      accgen_error *error);

ACCGEN_API size_t accgen_table_rows(const accgen_table *table);
/** The name of a column, counted from 0, or NULL past the last. */
ACCGEN_API const char *accgen_table_column(const accgen_table *table, size_t index);
/** NULL unless there is such a cell, and it holds text. The table owns the text, which is one line. */
ACCGEN_API const char *accgen_table_text(const accgen_table *table, size_t row, const char *column);
/** NaN unless there is such a cell, and it holds a number. */
ACCGEN_API double accgen_table_number(const accgen_table *table, size_t row, const char *column);
/** What holds for the report as a whole, as a table of one row that `table` owns. That table has no summary: NULL. */
ACCGEN_API const accgen_table *accgen_table_summary(const accgen_table *table);
/** The table's further tables, counted from 0, with their names. NULL past the last. */
ACCGEN_API const accgen_table *accgen_table_part(const accgen_table *table, size_t index, const char **name);
/** What accgen_assess, accgen_compare or accgen_check gave, as one web page in memory. `subject`, or NULL, says what it
 *  is about. accgen_output_bytes shows it. */
ACCGEN_API accgen_status accgen_table_to_html(const accgen_table *table, const char *subject, accgen_output **out,
                                              accgen_error *error);
ACCGEN_API void accgen_table_free(accgen_table *table);

/* ---- Output files ---- */

/** A file that replaces its old contents only once it is whole. Devices and pipes are written directly. */
ACCGEN_API accgen_status accgen_output_open(const char *path, accgen_output **out, accgen_error *error);
ACCGEN_API accgen_status accgen_output_write(accgen_output *output, const char *bytes, size_t size,
                                             accgen_error *error);
/** Puts the file in place. Nothing can be written afterwards. */
ACCGEN_API accgen_status accgen_output_commit(accgen_output *output, accgen_error *error);
/** What an output in memory holds, which it owns. NULL for a file. */
ACCGEN_API const void *accgen_output_bytes(const accgen_output *output, size_t *size);
/** Discards the file, unless it was committed. */
ACCGEN_API void accgen_output_free(accgen_output *output);

/* ---- svm-scale's ranges ---- */

/** Each feature's least and greatest value, and the interval that they map to. */
typedef struct accgen_ranges accgen_ranges;

/** Measures `data`. `limits` is the features' {lower, upper}; `label_limits` is the labels', or NULL to keep them. */
ACCGEN_API accgen_status accgen_ranges_fit(const accgen_dataset *data, const double *limits, const double *label_limits,
                                           accgen_ranges **out, accgen_error *error);
/** Has ranges that keep the labels scale them too, as they lie in `data`. Ranges that scale them stay as they are. */
ACCGEN_API accgen_status accgen_ranges_fit_labels(accgen_ranges *ranges, const accgen_dataset *data,
                                                  const double *label_limits, accgen_error *error);
ACCGEN_API accgen_status accgen_ranges_load(const char *path, accgen_ranges **out, accgen_error *error);
ACCGEN_API accgen_status accgen_ranges_save(const accgen_ranges *ranges, const char *path, accgen_error *error);
/** Writes the scaled rows in LIBSVM's format, to 6 digits as svm-scale does. */
ACCGEN_API accgen_status accgen_ranges_apply(const accgen_ranges *ranges, const accgen_dataset *data,
                                             const accgen_options *options, accgen_output *output, accgen_error *error);
/** For a LIBSVM file too large to hold. The first gives two rows, from which the ranges of all can be fitted: the least
 *  value of each feature and of the label, and the greatest. The second scales the rows. Both read to the end. */
ACCGEN_API accgen_status accgen_reader_extremes(accgen_reader *reader, const accgen_options *options,
                                                accgen_dataset **out, accgen_error *error);
ACCGEN_API accgen_status accgen_reader_scale(accgen_reader *reader, const accgen_ranges *ranges,
                                             const accgen_options *options, accgen_output *output, accgen_error *error);
ACCGEN_API void accgen_ranges_free(accgen_ranges *ranges);

#ifdef __cplusplus
}
#endif

#endif
