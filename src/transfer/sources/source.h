/* What an earlier model offers a new one. It is worked out once, when the source is loaded. Every source gives its
 * values on any rows; all else is optional. */
#ifndef ACCGEN_TRANSFER_SOURCES_SOURCE_H
#define ACCGEN_TRANSFER_SOURCES_SOURCE_H

#include "base/ranking.h"
#include "predict/drift.h"
#include "predict/predict.h"

/* Vectors that can stand in for training rows, in the data's units. Weights are never among them. */
typedef struct {
    size_t count;
    const size_t *starts;       /* the source's class c has the points from starts[c] to starts[c + 1] - 1 */
    const Row *rows;            /* each knows how many rows it is a mean of */
    const double *coefficients; /* per point, one against each other class */
} SourcePoints;

/* The space in which the source was fitted, and its settings there. */
typedef struct {
    Kernel kernel;
    const Scaling *scaling;
    bool shows_scaling; /* weights in the data's own units do not show how their rows were scaled */
    bool is_whole;      /* no part of its function has another kernel or scaling */
    bool is_linear;     /* in the data's own units */
    bool was_tuned;
    double cost, largest_coefficient;
} Suggestion;

/* What stands behind a source that shows nothing of its rows. */
#define USUAL_SOURCE_ROWS 100.0

typedef struct {
    const char *name;
    bool trusted;
    bool has_data_labels; /* so that no map applies to it */
    Outcome flaw;         /* SOURCE_USED, or why it is of no use */
    uint64_t fingerprint; /* of its function */
    SvmType type;
    size_t n_classes;
    const int32_t *labels;
    Names names;
    bool has_log_odds;              /* true ones, and not just its values */
    double n_rows;                  /* that stand behind it; a guess for a model that does not say */
    const double *class_rows;       /* or NULL: the same per class */
    double skill;                   /* on its own held-out rows, or NaN */
    const Uncertainty *uncertainty; /* of a regression that has one, or NULL */
    bool has_negative_values;       /* as far as it is known */
    bool can_test_drift;
    bool is_scores; /* its values stand in columns of the data */
    bool has_points;
    SourcePoints points;
    Suggestion suggested;
    const Schema *schema;   /* its columns, with their fills and codes; or NULL */
    const Features *shared; /* those of the columns that both it and the data have; NULL for all */
    size_t n_features;
    bool counts_from_zero;
    Row holders;               /* per feature: how many of its rows are known to have it */
    size_t blend;              /* 0, or none of its vectors and figures rests on fewer rows */
    size_t n_terms, n_vectors; /* that its function would bring into a model */
    size_t least_members;      /* the fewest rows in any of its points; SIZE_MAX without points */
    bool has_basis;            /* of auto's */
    bool has_earlier_basis;    /* among the terms that it has carried */
    bool has_carried;          /* vectors from sources of its own */
    const Model *model;        /* for this folder alone; NULL for columns of scores, until source_read_scores */
} Source;

/* Borrows the model and the name. */
Source source_of_model(Arena *arena, const Model *model, const char *name);

/* A source whose values stand in these columns of the data. It copies their names. Its classes and type are open until
 * it has met the data, whose copy then has those columns marked. */
bool source_of_scores(Run *run, Arena *arena, const char *const *columns, size_t count, Source *source);
bool source_read_scores(Run *run, Arena *arena, int type, Dataset *data, Source *source);

/* The same as a model of its own, which reads just those columns. NULL on failure. */
Model *model_of_scores(Run *run, const Source *source, int type, const Dataset *data);

/* As model_in_classes_of does. */
bool source_name_classes(Run *run, Arena *arena, const Dataset *data, Source *source);

static inline bool source_awaits_data(const Source *source) {
    return !source->model;
}

/* The share of its rows that had this label of the data's; an equal one if it does not say. */
double source_share(const Source *source, const Settings *settings, int32_t label);

/* The sources in an order that does not depend on the one they were given in. NULL if memory fails. */
const Ranked *sources_by_content(Arena *arena, const Source *sources, size_t count);

/* The data's label that one of its classes stands for. */
static inline int32_t source_label(const Source *source, const Settings *settings, size_t c) {
    return source->has_data_labels ? source->labels[c] : mapped_label(settings, source->labels[c]);
}

static inline bool source_has_rows(const Source *source) {
    return source->flaw == SOURCE_USED && source->has_points;
}

/* Whether its gamma and C mean the same under this kernel and scaling. */
static inline bool source_shares_space(const Source *source, KernelKind kind, const Scaling *scaling) {
    return source->suggested.kernel.kind == kind && scaling_equal(source->suggested.scaling, scaling);
}

/* Its values: for each pair of its own classes; as one number times `factor`, added to each row's sum; or as labels. */
bool source_decide(Run *run, const Source *source, Visit visit);
bool source_add_values(Run *run, const Source *source, const Row *rows, size_t count, double factor, double *sums);
bool source_predict(Run *run, const Source *source, const Dataset *data, Predictions out);

/* Per row and class. A source without probabilities gives the usual log odds of its margins. */
bool source_probabilities(Run *run, const Source *source, const Dataset *data, double *probabilities);

bool source_drift(Run *run, Arena *arena, const Source *source, const Dataset *data, double significance, Drift *drift);

/* The greatest share of the rows that lies beyond the values that its basis was made for, in any one feature. */
double source_share_beyond(const Source *source, const Row *rows, size_t count);

/* Appends the vectors of all parts of its function, less weights, and returns their number. It is at most n_vectors. */
size_t source_list_rows(const Source *source, Row *rows);

/* These change the source to a view that lives in `arena`. In turn it takes: the features of another table; rows that
 * have scores too; a table's features where it counted from index 0; and rows that were scaled as it suggests. */
bool source_translate(Arena *arena, const Schema *schema, Source *source);
bool source_ignore_scores(Run *run, Arena *arena, const Schema *schema, Source *source);
/* The same for the features of gaps that its `own` table, which may be NULL, did not have. */
bool source_ignore_gaps(Arena *arena, const Schema *schema, const Schema *own, Source *source);
bool source_count_from_one(Arena *arena, Source *source);
bool source_take_scaled_rows(Run *run, Arena *arena, Source *source);

/* Its function in another model's classes and signs, to be mixed into that. target_of[c] is the class that its own
 * class c stands for, or NO_CLASS. Where several stand for one, their functions are averaged. It borrows the vectors.
 */
bool source_project(Arena *arena, const Source *source, const size_t *target_of, size_t n_classes, Model *projected);

/* Whether it has shown, on enough rows, that it knows hardly more than the shares of the classes. */
static inline bool source_lacks_skill(const Source *source) {
    return source->skill < 0.005 && source->n_rows >= USUAL_SOURCE_ROWS;
}

#endif
