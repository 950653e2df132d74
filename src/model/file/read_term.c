/* LIBSVM's part of a model file. No count in the header is trusted with an allocation. */
#include "base/dense.h"
#include "model/file/model_file.h"
#include "model/file/reader.h"

#include <math.h>
#include <string.h>

/* A further term has the keys up to KEY_NR_SV. */
typedef enum {
    KEY_KERNEL,
    KEY_DEGREE,
    KEY_GAMMA,
    KEY_COEF0,
    KEY_NR_SV,
    KEY_TYPE,
    KEY_NR_CLASS,
    KEY_TOTAL_SV,
    KEY_RHO,
    KEY_LABEL,
    KEY_PROB_A,
    KEY_PROB_B,
    KEY_DENSITY_MARKS,
    KEY_ACCGEN_ONLY,
    KEY_CLASS_FUNCTIONS,
    KEY_COUNT
} HeaderKey;

static const char *const KEYS[] = {
    "kernel_type",     "degree", "gamma", "coef0", "nr_sv", "svm_type",           "nr_class",
    "total_sv",        "rho",    "label", "probA", "probB", "prob_density_marks", ACCGEN_ONLY_KEY,
    "class_functions", NULL};

typedef struct {
    Term *term;
    bool seen[KEY_COUNT];
    size_t total;
} Header;

enum { ENTRIES_PER_BLOCK = 1 << 16 };

static bool read_type(ModelReader *reader) {
    int type = 0;
    bool ok = parsed(reader, words_choice(&reader->words, "svm type", SVM_TYPE_NAMES, &type));
    reader->model->type = (SvmType)type;
    return ok;
}

static bool read_density_marks(ModelReader *reader) {
    double *marks = reader->model->density_marks = arena_buffer(&reader->model->arena, N_DENSITY_MARKS, sizeof *marks);
    bool ok = run_granted(reader->run, &reader->model->arena);
    for (size_t i = 0; ok && i < N_DENSITY_MARKS; i++)
        ok = parsed(reader, words_real(&reader->words, "density mark", &marks[i]));
    return ok;
}

static bool read_per_output(ModelReader *reader, const char *what, double **numbers) {
    size_t outputs = model_outputs(reader->model);
    *numbers = arena_buffer(&reader->model->arena, smaller_size(outputs, strlen(reader->words.at) + 1), sizeof(double));
    bool ok = run_granted(reader->run, &reader->model->arena);
    for (size_t output = 0; ok && output < outputs; output++)
        ok = parsed(reader, (numbers == &reader->model->rho ? words_extended_real : words_real)(&reader->words, what,
                                                                                                *numbers + output));
    return ok;
}

static bool read_labels(ModelReader *reader) {
    Model *model = reader->model;
    model->labels = arena_buffer(&model->arena, model->n_classes, sizeof *model->labels);
    if (!run_granted(reader->run, &model->arena))
        return false;
    for (size_t c = 0; c < model->n_classes; c++) {
        long long label;
        if (!parsed(reader, words_integer(&reader->words, "label", INT32_MIN, INT32_MAX, &label)))
            return false;
        if (class_with_label(model->labels, c, (int32_t)label) != NO_CLASS)
            return input_reject(reader->run, &reader->input, "the label %lld comes twice", label);
        model->labels[c] = (int32_t)label;
    }
    return true;
}

static bool read_class_sizes(ModelReader *reader, Term *term) {
    term->starts = arena_array(&reader->model->arena, reader->model->n_classes + 1, sizeof *term->starts);
    bool ok = run_granted(reader->run, &reader->model->arena);
    for (size_t c = 0; ok && c < reader->model->n_classes; c++) {
        ok = reader_count(reader, "number of vectors", 0, reader->model->n_classes > 1 ? INT32_MAX : 0,
                          &term->starts[c + 1]);
        term->starts[c + 1] += term->starts[c];
    }
    return ok;
}

static bool read_kernel_value(ModelReader *reader, HeaderKey key, Kernel *kernel) {
    int kind = 0;
    size_t degree;
    bool ok;
    switch (key) {
    case KEY_KERNEL:
        ok = parsed(reader, words_choice(&reader->words, "kernel", KERNEL_NAMES, &kind));
        kernel->kind = (KernelKind)kind;
        return ok;
    case KEY_DEGREE:
        ok = reader_count(reader, "degree", 0, INT32_MAX, &degree);
        kernel->degree = (int)degree;
        return ok;
    case KEY_GAMMA:
        return parsed(reader, words_real(&reader->words, "gamma", &kernel->gamma)) &&
               (kernel->gamma >= 0 || input_reject(reader->run, &reader->input, "gamma is negative"));
    default:
        return parsed(reader, words_real(&reader->words, "coef0", &kernel->coef0));
    }
}

static bool read_value(ModelReader *reader, HeaderKey key, Header *header) {
    Model *model = reader->model;
    if (model->n_classes == 0 && (key == KEY_NR_SV || (key >= KEY_RHO && key <= KEY_PROB_B)))
        return input_reject(reader->run, &reader->input, "%s comes before nr_class", KEYS[key]);
    switch (key) {
    case KEY_NR_SV:
        return read_class_sizes(reader, header->term);
    case KEY_TYPE:
        return read_type(reader);
    case KEY_NR_CLASS:
        return reader_count(reader, "number of classes", 1, MAX_CLASSES, &model->n_classes);
    case KEY_TOTAL_SV:
        return reader_count(reader, "number of vectors", 0, INT32_MAX, &header->total);
    case KEY_RHO:
        reader->rho_line = reader->input.line;
        return read_per_output(reader, "rho", &model->rho);
    case KEY_LABEL:
        return read_labels(reader);
    case KEY_PROB_A:
        return read_per_output(reader, "probA", &model->sigmoid_a);
    case KEY_PROB_B:
        return read_per_output(reader, "probB", &model->sigmoid_b);
    case KEY_DENSITY_MARKS:
        return read_density_marks(reader);
    case KEY_ACCGEN_ONLY:
        return true;
    case KEY_CLASS_FUNCTIONS:
        model->has_class_functions = true;
        return model->n_classes == 0 ||
               input_reject(reader->run, &reader->input, "class_functions comes after nr_class");
    default:
        return read_kernel_value(reader, key, &header->term->kernel);
    }
}

static bool read_header(ModelReader *reader, Header *header, bool first_term) {
    for (bool first_line = first_term; reader_advance(reader); first_line = false) {
        if (!first_line && words_take(&reader->words, "SV"))
            return true;
        int key;
        if (!words_choice(&reader->words, "key", KEYS, &key))
            return first_line ? input_reject(reader->run, &reader->input, "this is no model: %s", reader->words.cause)
                              : parsed(reader, false);
        if (header->seen[key] || (!first_term && key > KEY_NR_SV))
            return input_reject(reader->run, &reader->input, "%s comes twice", KEYS[key]);
        header->seen[key] = true;
        if (!read_value(reader, (HeaderKey)key, header) || !parsed(reader, words_end(&reader->words)))
            return false;
    }
    return false;
}

/* A model without classes lists no labels and no sizes, and has at most one kind of probabilities. */
static bool complete_header(ModelReader *reader, Header *header) {
    Model *model = reader->model;
    bool has_classes = type_is_classifier((int)model->type), is_regression = type_is_regression((int)model->type);
    if ((header->seen[KEY_DENSITY_MARKS] && model->type != SVM_ONE_CLASS) ||
        (!has_classes &&
         (model->n_classes != 2 || model->has_class_functions || header->seen[KEY_LABEL] || header->seen[KEY_NR_SV] ||
          header->seen[KEY_PROB_B] || (header->seen[KEY_PROB_A] && !is_regression))))
        return input_reject(reader->run, &reader->input, "the header does not suit the type %s",
                            SVM_TYPE_NAMES[model->type]);
    if (has_classes)
        return true;
    model->labels = arena_copy(&model->arena, (int32_t[]){1, -1}, 2, sizeof(int32_t));
    header->term->starts = arena_copy(&model->arena, (size_t[]){0, header->total, header->total}, 3, sizeof(size_t));
    model->noise = model->sigmoid_a;
    model->sigmoid_a = NULL;
    header->seen[KEY_LABEL] = header->seen[KEY_NR_SV] = true;
    header->seen[KEY_PROB_A] = false;
    return run_granted(reader->run, &model->arena);
}

static bool check_header(ModelReader *reader, Header *header, bool first_term) {
    if (first_term && !complete_header(reader, header))
        return false;
    KernelKind kind = header->term->kernel.kind;
    bool needed[KEY_COUNT] = {[KEY_KERNEL] = true,
                              [KEY_DEGREE] = kind == KERNEL_POLYNOMIAL,
                              [KEY_GAMMA] = kernel_has_gamma(kind),
                              [KEY_COEF0] = kernel_has_coef0(kind),
                              [KEY_NR_SV] = true,
                              [KEY_PROB_A] = header->seen[KEY_PROB_B],
                              [KEY_PROB_B] = header->seen[KEY_PROB_A]};
    for (int key = 0; key < KEY_COUNT; key++)
        if (!header->seen[key] && (needed[key] || (first_term && key >= KEY_TYPE && key <= KEY_LABEL)))
            return input_reject(reader->run, &reader->input, "the header lacks %s", KEYS[key]);
    if (!first_term && (kind == KERNEL_PRECOMPUTED || reader->model->terms->kernel.kind == KERNEL_PRECOMPUTED))
        return input_reject(reader->run, &reader->input, "a precomputed kernel must be the only term");
    if (!type_is_classifier((int)reader->model->type) && header->term->starts[2] != header->term->starts[1])
        return input_reject(reader->run, &reader->input, "a model without classes has its vectors in one block");
    return !first_term || header->term->starts[reader->model->n_classes] == header->total ||
           input_reject(reader->run, &reader->input, "nr_sv does not add up to total_sv");
}

static bool read_version(ModelReader *reader, size_t *version) {
    *version = 0;
    if (words_take(&reader->words, "accgen") && !reader_count(reader, "format version", 1, INT32_MAX, version))
        return false;
    if (*version > FORMAT_VERSION)
        return input_reject(reader->run, &reader->input, "format version %zu needs a newer accgen", *version);
    return parsed(reader, words_end(&reader->words));
}

static bool read_vector(ModelReader *reader, Term *term) {
    size_t columns = row_width(reader->model->n_classes);
    for (size_t column = 0; column < columns; column++)
        if (!parsed(reader,
                    words_real(&reader->words, "coefficient", &term->coefficients[term->count * columns + column])))
            return false;
    size_t entries = count_colons(reader->words.at, strlen(reader->words.at));
    if (entries > reader->entries_left || !reader->writer.values) {
        /* Blocks grow with the model, so that a thousand small models stay small. */
        reader->entries_left = larger_size(entries, smaller_size(ENTRIES_PER_BLOCK, entries * (term->count / 4 + 8)));
        reader->writer = row_writer(&reader->model->arena, reader->entries_left);
    }
    int32_t first, last;
    if (!run_granted(reader->run, &reader->model->arena) ||
        !parsed(reader, words_features(&reader->words, &reader->writer, &first, &last)))
        return false;
    reader->model->lists_index_zero |= first == 0;
    reader->entries_left -= reader->writer.count;
    term->vectors[term->count] = row_finish(&reader->writer);
    double serial = row_lookup(&term->vectors[term->count++], 0);
    return term->kernel.kind != KERNEL_PRECOMPUTED || (serial >= 1 && serial <= INT32_MAX && serial == floor(serial)) ||
           input_reject(reader->run, &reader->input, "a precomputed kernel's vector must be 0:serial_number");
}

static bool read_vectors(ModelReader *reader, Term *term) {
    Model *model = reader->model;
    size_t vector_room = 0, coefficient_room = 0;
    for (bool ok = true; ok; ok = reader_advance(reader) && read_vector(reader, term)) {
        term->vectors = arena_grow(&model->arena, term->vectors, &vector_room, term->count + 1, sizeof(Row));
        term->coefficients = arena_grow(&model->arena, term->coefficients, &coefficient_room, term->count + 1,
                                        row_width(model->n_classes) * sizeof(double));
        if (!run_granted(reader->run, &model->arena) || term->count == term->starts[model->n_classes])
            break;
    }
    return run_ok(reader->run);
}

bool read_term(ModelReader *reader) {
    Model *model = reader->model;
    model->terms = arena_grow(&model->arena, model->terms, &reader->term_room, model->n_terms + 1, sizeof(Term));
    if (!run_granted(reader->run, &model->arena))
        return false;
    Header header = {.term = &model->terms[model->n_terms++]};
    *header.term = (Term){0};
    bool first_term = model->n_terms == 1;
    if (!read_header(reader, &header, first_term) || !check_header(reader, &header, first_term) ||
        !(first_term ? read_version(reader, &reader->version) : parsed(reader, words_end(&reader->words))))
        return false;
    if ((header.seen[KEY_ACCGEN_ONLY] || model->has_class_functions) && reader->version == 0)
        return input_reject(reader->run, &reader->input, "the format version is missing");
    if (!read_vectors(reader, header.term))
        return false;
    bool has_pairs = type_is_classifier((int)model->type) && !model->has_class_functions;
    if (!first_term ||
        (has_pairs ? model_drop_weightless_classes(model) : isfinite(dense_sum(model->rho, model_outputs(model)))))
        return true;
    reader->input.line = reader->rho_line;
    return input_reject(reader->run, &reader->input, "rho is not finite");
}
