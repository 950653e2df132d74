/* A model is a flat list of terms, and an offset per output:
 *
 *     f(x) = sum over terms and their vectors v of coefficient(v, output) K(scaling(v), scaling(x)) - rho(output).
 *
 * An SVM has an output for each pair of classes. A model with a function for each class has only the pairs of the first
 * class with each other one: every vector has a coefficient in each, and the other pairs are their differences.
 * A regression or a one-class model has one output. It is laid out as the pair of the classes 1 and -1, of which the
 * first has all the vectors. */
#ifndef ACCGEN_MODEL_MODEL_H
#define ACCGEN_MODEL_MODEL_H

#include "base/settings.h"

#include "data/classes.h"
#include "data/profile.h"
#include "data/scaling.h"
#include "kernel/kernel.h"
#include "model/uncertainty.h"

#include <math.h>
#include <string.h>

typedef struct {
    Kernel kernel;
    Scaling scaling;
    size_t count;
    size_t *starts;       /* class c has vectors starts[c] to starts[c + 1] - 1 */
    Row *vectors;         /* in the data's own units */
    double *coefficients; /* per vector: one against each other class, or one for each output */
    size_t *origins;      /* per vector, its row in the training data or SIZE_MAX; NULL if that is not known */
    bool holds_weights;   /* some vectors are a linear function's weights, and not rows */
    bool is_grid;         /* its vectors are knots: cells of one or two columns, which cannot stand in for rows */
    bool is_scaled;       /* its vectors are weights on the scaled features, and the scaling has no centres */
    double variance;      /* above 0 for a part of auto's basis: that of its prior */
} Term;

/* What became of a source. Files hold the names, so those never change. */
typedef enum {
    SOURCE_USED,
    SOURCE_TRUSTED,
    SOURCE_KEPT,
    SOURCE_UNCONFIRMED,
    SOURCE_NO_VECTORS, /* this and those after it gave nothing */
    SOURCE_OTHER_TYPE,
    SOURCE_NO_ROWS,
    SOURCE_FEW_COLUMNS,
    SOURCE_FEW_CLASSES,
    SOURCE_NO_DIRECTION,
    SOURCE_OTHER_KERNEL,
    SOURCE_NO_SKILL,
    SOURCE_DIVERGENT,
    SOURCE_OTHER_SCALE,
    SOURCE_UNDECIDED,
    SOURCE_CONTRADICTED,
    SOURCE_REJECTING,
    SOURCE_SURPLUS,
} Outcome;
extern const char *const OUTCOME_NAMES[]; /* ends in NULL */

static inline bool outcome_is_use(Outcome outcome) {
    return outcome < SOURCE_NO_VECTORS;
}

/* The same in words, to follow "used: " or "skipped: ". */
const char *outcome_reason(Outcome outcome);

typedef struct {
    const char *name;
    Outcome outcome;
    double divergence, evidence, weight; /* NaN where the method did not measure it */
    size_t held;                         /* of the model's vectors */
    size_t *gave;                        /* per class: bounds raised, or vectors carried */
} SourceRecord;

/* What auto made of its sources' log odds, on average over the rows. */
typedef struct {
    double factor;     /* that they were multiplied by */
    double shift;      /* in size, of their level */
    double correction; /* the spread of what the features add */
    double svm_share;  /* of an SVM in the result */
} Changes;

/* What it cost to keep a model to the size that was set. */
typedef struct {
    size_t vectors; /* that it had before; 0 if it was small enough */
    double change;  /* on its training rows: the percentage of labels, or the root mean square of values */
} Reduction;

/* How a model was made. A LIBSVM model has no method. */
typedef struct {
    const char *method;
    double cost;     /* NaN for a model that is no SVM */
    double nu, tube; /* 0 where the type has none */
    size_t features; /* the data's largest index */
    size_t n_sources;
    SourceRecord *sources;
    const double *class_rows; /* or NULL; per class: the rows that stand behind the model, its sources' included */
    const double *skill;      /* or NULL: on held-out rows, the part of the classes' Brier score that it takes off */
    const Changes *changes;   /* or NULL */
    size_t blend;             /* 0, or no vector or figure in the model rests on fewer rows */
    Reduction reduction;
    const double *earlier_effects; /* or NULL: those of the sources, where reasons/curves.h has the model's own */
    size_t n_earlier_effects;
} Provenance;

/* Of decision values: enough to settle most rows' votes, or their signs, or all that doubles give. */
typedef enum { PRECISION_VOTES, PRECISION_SIGN, PRECISION_FULL, N_PRECISIONS } Precision;

/* A row on the margin of a good SVM is right about 19 times in 20. Decision values that are log odds have this unit
 * too. */
#define LOG_ODDS_OF_MARGIN 3.0

/* Decision values that part a one-class model's probabilities. */
enum { N_DENSITY_MARKS = 10 };

struct accgen_model {
    Arena arena;
    SvmType type;
    size_t n_classes;
    bool has_class_functions;
    int32_t *labels;
    Names names;
    const Schema *schema;  /* or NULL */
    bool lists_index_zero; /* in its file, if only with the value 0 */
    size_t n_terms;
    Term *terms;
    double *rho, *sigmoid_a, *sigmoid_b; /* per output; the last two are NULL without probabilities */
    double *class_factors;  /* or NULL for votes: the label is the class whose probability times this is greatest */
    double *noise;          /* of a regression, or NULL: the scale of its errors' Laplace distribution */
    double *density_marks;  /* of a one-class model, or NULL; rising */
    bool is_never_negative; /* so a regression predicts no value under 0 */
    const Uncertainty *uncertainty; /* or NULL */
    Provenance provenance;
    Profile profile;    /* of its training rows */
    size_t *iterations; /* per pair; NULL for a model from a file */
    _Atomic(Arena *)
        *predictor; /* per precision: the memory of the one that the first prediction made. NULL in a view. */
};
typedef accgen_model Model;

static inline bool model_is_svm(const Model *model) {
    return !model->provenance.method || !isnan(model->provenance.cost);
}

/* The methods of a table of coefficients, and of columns of scores. */
#define PUBLISHED_METHOD "coefficients"
#define SCORES_METHOD "scores"

static inline bool model_has_method(const Model *model, const char *method) {
    return model->provenance.method && strcmp(model->provenance.method, method) == 0;
}

static inline bool model_is_published(const Model *model) {
    return model_has_method(model, PUBLISHED_METHOD);
}

/* From a regression's function. */
static inline double predicted_value(const Model *model, double value) {
    return model->is_never_negative && value < 0 ? 0 : value;
}

static inline size_t model_outputs(const Model *model) {
    return model->has_class_functions ? row_width(model->n_classes) : pair_count(model->n_classes);
}

/* From numbers for the outputs of a model with class functions, that of a pair. */
static inline double pair_of_outputs(const double *outputs, size_t a, size_t b) {
    return (b ? outputs[b - 1] : 0) - (a ? outputs[a - 1] : 0);
}

/* The term's vectors as its kernel sees them. NULL on failure. */
static inline const Row *term_scaled_vectors(Run *run, Arena *arena, const Term *term, bool distances_only) {
    return term->is_scaled ? term->vectors
                           : scaling_apply(run, arena, &term->scaling, distances_only, term->vectors, term->count);
}

bool terms_share_vectors(const Term *a, const Term *b);

/* Empties the term, and gives it new arrays for `most` vectors, with coefficients of 0. */
bool term_make_room(Arena *arena, Term *term, size_t n_classes, size_t most);

/* Whether its vectors are rows or means of rows. */
static inline bool term_has_points(const Term *term) {
    return !term->holds_weights && !term->is_grid;
}

/* Says that all its vectors are weights. */
void term_mark_weights(Term *term);

/* An empty model that lives in its own arena. */
Model *model_new(Run *run);
void model_free(Model *model);
/* The model, unless the call has failed. Then it is freed: NULL. */
Model *model_unless_failed(Run *run, Model *model);

/* A copy that borrows the model's arrays, and whose terms may be changed. NULL if memory fails. */
Model *model_view(Arena *arena, const Model *model);
/* The same with an output for every pair. With class functions, that takes each vector once for each class. */
Model *model_in_pairs(Arena *arena, const Model *model);
/* Makes the model the owner of its terms and offsets. */
bool model_take_copies(Run *run, Model *model);
/* Carries the model to the features of another table. */
bool model_translate(Arena *arena, const Schema *schema, Model *model);

/* LIBSVM gives a class of weight 0 no vectors, and offsets that are not finite. This removes such classes from a model
 * of one term. False if an offset is still not finite. */
bool model_drop_weightless_classes(Model *model);

static inline bool model_has_probabilities(const Model *model) {
    return model->sigmoid_a || model->noise || model->density_marks;
}

size_t model_vectors(const Model *model);
/* How many of them are training rows as they were given. */
size_t model_raw_rows(const Model *model);

/* How many of them are in grids. */
size_t model_knots(const Model *model);

/* The fewest rows in any of its means, or 0 if it has none. */
size_t model_least_members(const Model *model);
/* How many of them have a guessed class. */
size_t term_guesses(const Term *term);

/* In size, of the first term. */
double model_largest_coefficient(const Model *model);

/* Its C, or where that is unknown or infinite, the least that allows its coefficients. */
double model_cost(const Model *model);

/* The training data's largest index, or for a LIBSVM model its vectors'. */
size_t model_features(const Model *model);

/* Whether its first feature has the index 0, and not 1. */
bool model_counts_from_zero(const Model *model);

static inline double term_coefficient(const Term *term, size_t n_classes, size_t vector, size_t own, size_t other) {
    return term->coefficients[coefficient_index(n_classes, vector, own, other)];
}

#endif
