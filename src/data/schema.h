/* A table's layout: what each column is, and which features it gives. */
#ifndef ACCGEN_DATA_SCHEMA_H
#define ACCGEN_DATA_SCHEMA_H

#include "data/names.h"

#include <stdint.h>

enum { MAX_COLUMNS = 100000, MAX_CATEGORIES = 10000, MAX_TABLE_FEATURES = 1000000, MAX_GAP_FEATURES = 8 };

/* The first two give features: one, or one per category. A user has left out an ignored column, and it stays out of
 * updates. An empty one gave nothing in these rows, and may in others. Files hold the names, so those never change. */
typedef enum { ROLE_NUMBER, ROLE_CATEGORY, ROLE_LABEL, ROLE_IGNORED, ROLE_EMPTY } Role;
extern const char *const ROLE_NAMES[]; /* ends in NULL */

/* A column of numbers may hold an earlier model's output. No kernel sees it, and it is never missing. */
typedef enum { SCORE_NONE, SCORE_ANY, SCORE_PROBABILITY } ScoreKind;

enum { N_NINES = 4 };
extern const double NINES[N_NINES]; /* -9, -99 ... */

static inline bool is_nines(double value) {
    bool found = false;
    for (size_t i = 0; value < 0 && i < N_NINES; i++)
        found |= value == NINES[i];
    return found;
}

typedef struct {
    const char *text;
    double share; /* its feature's mean */
} Category;

typedef struct {
    const char *name; /* or "" */
    Role role;
    double mean, least, greatest; /* a mean of NaN, also for categories, leaves no fill for a gap */
    Category *categories;         /* rising, by strcmp */
    size_t n_categories;
    ScoreKind score;
    double gap_share;       /* of its rows, if the schema knows that */
    bool is_never_negative; /* so -9, -99, -999 and -9999 mark gaps */
    bool ignores_case;      /* of its categories or labels */
    const char *affix;      /* of its numbers, or "" for none. NULL takes them as they stand, with any. */
    Category *gaps; /* each is a feature that is 1 at some gaps: first at any, with the text "", and then at a code */
    size_t n_gaps;
    size_t first, first_gap; /* its first feature of each kind, counted from 0 */
} Field;

/* A text that marks a missing value in the column with this number, or in all for 0. Or a label that becomes another.
 */
typedef struct {
    size_t column;
    const char *text;
    const char *becomes; /* NULL for a missing value */
} Rule;

typedef struct {
    Field *fields;
    size_t count;
    size_t n_given; /* the others came from sources, and a file may lack them */
    Rule *rules;
    size_t n_rules;
    bool knows_gaps;
    /* From schema_finish: */
    size_t n_features, n_value_features; /* the gaps' features follow those of all the values */
    const Field **by_name;
    bool has_names;
} Schema;

static inline size_t field_width(const Field *field) {
    return field->role == ROLE_NUMBER ? 1 : field->role == ROLE_CATEGORY ? field->n_categories : 0;
}

/* The indices of one column: its values', and its gaps'. */
typedef struct {
    int32_t first[2], end[2];
} IndexSpans;

static inline IndexSpans field_indices(const Field *field) {
    int32_t value = (int32_t)field->first + 1, gap = (int32_t)field->first_gap + 1;
    return (IndexSpans){{value, gap}, {value + (int32_t)field_width(field), gap + (int32_t)field->n_gaps}};
}

static inline bool spans_hold(const IndexSpans *spans, int32_t index) {
    return (index >= spans->first[0] && index < spans->end[0]) || (index >= spans->first[1] && index < spans->end[1]);
}

/* What a feature stands for: a column's number, or else one of its categories or gaps. */
typedef struct {
    const Field *field;
    const Category *category, *gap;
} TableFeature;

/* By its index, from 1. It has no field if the schema is NULL, or lacks the index. */
TableFeature schema_feature(const Schema *schema, int32_t index);
/* "age", or "column 3" if it has no name. */
Spelling field_title(const Schema *schema, const Field *field);
/* The same with "=CATEGORY" or " (gaps)", or else "feature 3". */
Spelling feature_title(const Schema *schema, int32_t index);

/* Its mean, which stands in where the column is lacking. */
static inline double feature_fill(TableFeature feature) {
    return feature.gap ? feature.gap->share : feature.category ? feature.category->share : feature.field->mean;
}

/* Where a gap's feature is 1 in a column of numbers: at this number, at any gap for NaN, and for infinity at a word. */
double gap_number(const Category *gap);

/* Whether it is 1 or 0. */
static inline bool feature_is_indicator(TableFeature feature) {
    return feature.category || feature.gap;
}

/* Numbers the features and indexes the names. It follows any change to the fields. */
bool schema_finish(Schema *schema, Arena *arena);
/* NULL for NULL, or if memory fails. */
Schema *schema_copy(Arena *arena, const Schema *schema);

/* In any letter case, though the very same spelling comes first. NULL if there is none. */
const Field *schema_find(const Schema *schema, const char *name);
const Field *schema_label(const Schema *schema);

/* What stands in `other` for one of `own`'s columns: by name if both have names, and else by position if they have
 * equally many. NULL if nothing does. */
const Field *schema_counterpart(const Schema *own, size_t column, const Schema *other);

/* Whether `own` has at least half of the columns that give `other` its features. */
bool schema_covers_half(const Schema *own, const Schema *other);

/* `schema` may be NULL. */
bool schema_has_scores(const Schema *schema);

const Category *field_category(const Field *field, const char *text);
const Category *field_gap(const Field *field, const char *text);
/* With their texts. NULL for none. */
Category *categories_copy(Arena *arena, const Category *categories, size_t count);
/* For qsort. */
int compare_categories(const void *a, const void *b);

#endif
