/* Rows of text cells on their way to a dataset. The first rows settle the table's shape and its columns. */
#ifndef ACCGEN_TABLE_TABLE_PARSER_H
#define ACCGEN_TABLE_TABLE_PARSER_H

#include "base/settings.h"
#include "data/dataset.h"
#include "table/cells/amounts.h"

#include <iconv.h>

enum { MAX_CELL_BYTES = 1 << 16 };
#define NO_COLUMN SIZE_MAX

typedef enum { FOR_TRAINING, FOR_TESTING, FOR_PREDICTING } Purpose;

typedef struct {
    size_t start : 44; /* in the parser's text */
    size_t place : 20; /* in its row */
} TableCell;

typedef struct {
    size_t first, n_stored; /* in the parser's cells */
    size_t count;           /* with those that a sparse row omits */
    size_t line;
    double weight;
    bool is_taken, is_trained_on; /* from settle_features: it joins the dataset, and has a weight too */
} TableRow;

/* The last is a frame's text, which may turn out to be anything, as a file's may. */
typedef enum { ATTRIBUTE_NUMERIC, ATTRIBUTE_NOMINAL, ATTRIBUTE_STRING, ATTRIBUTE_DATE, ATTRIBUTE_CELLS } AttributeType;

/* A frame's column holds its own cells. One of numbers gets texts only if something needs them. */
typedef struct {
    const double *numbers; /* or NULL; NaN for a gap */
    const char *texts;     /* one after another, each with its NUL */
    const size_t *starts;  /* per row, in those; NULL until there are any */
    size_t n_bytes;
} FrameColumn;

/* A column as an ARFF header or a frame declares it. */
typedef struct {
    AttributeType type;
    Field listed;        /* its name, and in ARFF its categories */
    const char *omitted; /* what a sparse row means by leaving it out */
    size_t line;
    FrameColumn own;
    bool is_label; /* of a frame, whose numbers count as they stand */
} Attribute;

typedef enum { FORM_CELLS, FORM_ARFF, FORM_FRAME } TableForm;

typedef struct {
    Attribute *list;
    size_t count, room, n_categories;
    size_t line; /* the last that was read */
    bool is_complete;
} Declarations;

/* What was decided for the user, and is said in the log. */
typedef enum {
    FOUND_IDENTIFIERS,
    FOUND_DATES,
    FOUND_IGNORED,
    FOUND_CODES,
    FOUND_AFFIXES,
    FOUND_GRADES,
    FOUND_CASE,
    FOUND_CASE_CODE,
    N_FINDINGS
} Finding;

/* What the file and the settings say of a column. */
typedef struct {
    size_t place; /* in a row of the file, or NO_COLUMN */
    bool is_categorical, is_numeric;
    bool holds_text;  /* as the file declares, or as lists such as 1,3 show */
    bool keeps_na;    /* as a category */
    bool is_left_out; /* whatever earlier models say */
} ColumnFacts;

/* For a gap. */
typedef struct {
    const char *text;
    double value; /* or NaN */
} GapCode;

/* What is known of a field beyond the schema, and what has been seen in it. */
typedef struct {
    ColumnFacts given;
    const Field *earlier; /* an earlier model's like of it, or NULL */
    const GapCode *codes; /* those of the rules that hold here */
    size_t n_codes;
    const char *examples[N_FINDINGS]; /* a cell for each finding that was made */
    bool keeps_na;                    /* as it is given, or as its cells or an earlier model show */
    bool is_withheld;                 /* its values are too few to hide, and count as gaps */
    size_t n_values;                  /* in the training rows */
    size_t n_missing, n_unseen;
    double outlier;      /* the commonest value far outside the earlier model's range */
    size_t outlier_lead; /* over all other such values */
} TableColumn;

struct accgen_sheet {
    Arena arena;
    const char *file;
    char delimiter;
    iconv_t checker; /* of UTF-8 */
    TableForm form;
    bool has_checker, is_broken;
    Declarations declared;

    char *text; /* the cells that wait, each with its NUL */
    TableCell *cells;
    TableRow *rows;
    size_t n_bytes, n_cells, n_rows, byte_room, cell_room, row_room;
    size_t first_row;            /* past titles and the header */
    size_t first_taken, n_taken; /* the rows of the last dataset, which stay until more are added */

    Purpose purpose;
    bool needs_no_label, is_for_comparing;
    bool label_is_number;    /* as in a regression */
    bool awaits_labels;      /* some rows may have one, and the schema gets a column for them if the file has none */
    bool layouts_may_differ; /* in their number of columns */
    const accgen_sources *sources; /* or NULL. Those of the right type give the layouts. */
    bool keeps_cells;
    const Schema **layouts; /* of earlier models */
    size_t n_layouts;
    size_t n_model_features; /* of a model or sources that have no schema */

    int32_t first_index; /* of the first feature: 1, unless that model counts from 0 */

    size_t width;
    const char **headings; /* per place, as they were written; NULL without a header */
    bool has_header;
    Decimal mark;
    CaseChoice letter_case;
    DateOrder date_order;
    struct OtherLines *other_lines; /* of a file, once its shape is settled */
    bool checks_classes;            /* the user has not said that the label holds classes */
    bool is_one_class;
    bool labels_were_replaced; /* by the caller, in the dataset that keeps these cells */
    Schema schema;             /* no fields until it is settled */
    TableColumn *columns;
    size_t n_own_rules;         /* the settings' come before the layouts' */
    size_t key_columns[N_KEYS]; /* or NO_COLUMN */
    size_t rule_room, label_column, id_column, n_unlabelled, first_unlabelled;
    Names names;
    Names spellings; /* each label's first cell as it was written, or "" once another has had a warning */
};
typedef accgen_sheet TableParser;

bool parser_add(Run *run, TableParser *parser, const char *const *cells, size_t count, size_t line);

/* Or a cell at a time. The row counts once the caller has set its count, and raised n_rows. */
bool parser_begin_row(Run *run, TableParser *parser, size_t line);
bool parser_add_cell(Run *run, TableParser *parser, const char *cell, size_t place);

/* "" past the row's end. */
const char *parser_cell(const TableParser *parser, size_t row, size_t place);

/* Makes a field without a name for each place in the width. */
bool parser_make_fields(Run *run, TableParser *parser);
/* Once they are named. *twin is a field with an earlier one's name, or NO_COLUMN. */
bool parser_index_names(Run *run, TableParser *parser, size_t *twin);

/* A field's cell, or NULL if it is missing. */
const char *parser_value(const TableParser *parser, size_t row, size_t column);

/* The same, read as a number. */
typedef struct {
    enum { CELL_AMOUNT, CELL_GAP, CELL_WORD } kind;
    const GapCode *code; /* that made it a gap, or NULL */
    Amount amount;
} NumberCell;
void parser_number(const TableParser *parser, size_t row, size_t column, NumberCell *cell);

/* The value of such an amount in the column's unit. It refuses one that may mean something else. */
bool parser_in_unit(Run *run, const TableParser *parser, size_t row, size_t column, const NumberCell *cell,
                    double *value);

/* Gives a frame's column of numbers its texts. Until then, each of its numbers has the text "0". */
bool parser_spell_numbers(Run *run, TableParser *parser, size_t column);

/* Whether the file or the frame declares the column to be of this type. */
bool parser_declares(const TableParser *parser, size_t column, AttributeType type);

/* Whether the row has `width` cells, and any further ones are empty. */
bool parser_row_fits(const TableParser *parser, size_t row, size_t width);

/* Adds one for a column from 1, or for all with 0, unless there is one for that text. */
bool parser_add_rule(Run *run, TableParser *parser, size_t column, const char *text, size_t length,
                     const char *becomes);
/* Gives each column its codes. It follows any change to the rules. */
bool parser_index_codes(Run *run, TableParser *parser);
/* The same as parser_value, but NULL in a row that is not trained on. */
const char *parser_training_value(const TableParser *parser, size_t row, size_t column);
/* "3 (age)" */
Spelling column_title(const TableParser *parser, size_t column);

/* Records a failure that names the file and the row's line. Returns false. */
PRINTF_LIKE(4) bool parser_reject(Run *run, const TableParser *parser, size_t row, const char *format, ...);

/* A copy of a settled parser and the rows that wait, which lives in `arena`. NULL if memory fails. */
const TableParser *parser_keep(Arena *arena, const TableParser *parser);

#endif
