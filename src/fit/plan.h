/* What a method hands to the trainer: the rows to train on, and a way to pose each pair of classes to the solver. */
#ifndef ACCGEN_FIT_PLAN_H
#define ACCGEN_FIT_PLAN_H

#include "base/settings.h"
#include "model/model.h"
#include "solver/solver.h"

#define OWN_ROW SIZE_MAX

/* Of a row whose class is a guess, beside one with a label. */
#define GUESS_WEIGHT 0.3

/* One pair's problem. Its variables are the first class's rows, and then the second's.
 * New data belongs to the form's domain 0, and has the factors (1, 0, 0 ...). */
typedef struct {
    size_t first, second;
    size_t n_first, count;
    double cost;
    double *bound;       /* starts as cost times the row's weight */
    double *linear_term; /* starts as y */
    double *start;       /* starts as 0 */
    KernelForm form;
    double *mix; /* plan->n_mixed numbers, which start as 0 */
} Pair;

typedef struct Plan Plan;

struct Plan {
    SvmType type;
    Classes classes;
    Names names;
    const Schema *schema;
    size_t n_own_classes; /* the data's come first, and then those that are kept from sources */
    size_t count;
    Row *rows;         /* in the data's own units, grouped by class; in a class the data's own come first */
    double *weights;   /* per row: its class's weight times its own */
    double *targets;   /* per row, in a regression: what is left to learn of its value */
    size_t *source_of; /* per row: the source that it was carried from, or OWN_ROW */
    size_t *origins;   /* per row: its number in the data, or SIZE_MAX */
    const Key *keys;   /* the data's, by those numbers; or NULL */
    Scaling scaling;
    const Row *scaled;
    Kernel kernel;
    double cost, nu, tube; /* whichever the type has; else 0 */
    double tolerance;
    double method_param; /* the method's own setting that a search may turn; else 0 */
    Provenance provenance;
    /* NULL for the plain SVM. Pairs are posed side by side; what they need comes from `arena`. */
    bool (*pose)(Run *run, Arena *arena, const Plan *plan, Pair *pair);
    /* NULL, or what stands in for the solver on a posed pair. A bound of 0 leaves a row out. It gives the coefficients
     * of the plain kernel, the decisions of the whole function, and in pair->mix the weights of its other parts. */
    bool (*solve)(Run *run, Arena *arena, const Plan *plan, const Pair *pair, Problem problem, Solution *solution);
    /* NULL, or adds those parts to the model, from every pair's mix. */
    bool (*finish)(Run *run, const Plan *plan, const double *mixes, Model *model);
    size_t n_mixed;
    const void *context;
};

/* A source's vector that joins the training rows. */
typedef struct {
    Row row;
    size_t class_index, source;
} CarriedRow;

/* The plain SVM on the rows of positive weight, so far without scaling or gamma. */
bool plan_rows(Run *run, Arena *arena, const Dataset *data, const Settings *settings, Plan *plan);

/* One of a plan's rows, with all that goes with it. */
typedef struct {
    Row row;
    double weight, target;
    size_t source, origin;
} PlanRow;

PlanRow plan_row(const Plan *plan, size_t row);

/* Empties the plan, and gives it new arrays for this many rows. They are then appended class by class. */
bool plan_clear(Run *run, Arena *arena, size_t most, Plan *plan);
void plan_append(Plan *plan, size_t class_index, PlanRow row);
/* Scales the rows that were appended. */
bool plan_take_new_rows(Run *run, Arena *arena, Plan *plan);

/* Puts the carried rows, in their order, at the ends of their classes. A guess gives way to the same row in the data.
 */
bool plan_add_carried(Run *run, Arena *arena, const Settings *settings, Plan *plan, const CarriedRow *carried,
                      size_t n_carried);

/* The standard deviation of the targets, or 1 if they do not vary. */
double plan_spread(const Plan *plan);

/* Of `rows`, which has one for each of the plan's, copies the data's own to `own`, and returns their number. */
size_t plan_own_rows(const Plan *plan, const Row *rows, Row *own);

/* The end of the rows from `first` on that have its class and its source. */
size_t plan_block_end(const Plan *plan, size_t first);

/* How many of a class's rows are the data's own. */
size_t plan_own_size(const Plan *plan, size_t c);

/* Whether a source gave vectors of a kept class. */
bool plan_keeps_from(const Plan *plan, size_t source);

/* Applies plan->scaling, and settles gamma by the settings' rule. */
bool plan_scale(Run *run, Arena *arena, const Dataset *data, const Settings *settings, Plan *plan);

/* Other rows in the units of plan->scaled. NULL on failure. */
static inline const Row *plan_scale_rows(Run *run, Arena *arena, const Plan *plan, const Row *rows, size_t count) {
    return scaling_apply(run, arena, &plan->scaling, kernel_is_radial(plan->kernel.kind), rows, count);
}

static inline bool plan_has_groups(const Plan *plan) {
    return plan->keys && plan->keys[KEY_GROUP].of_row;
}

static inline size_t plan_group(const Plan *plan, size_t row) {
    return plan->keys[KEY_GROUP].of_row[plan->origins[row]];
}

/* A pair's classes and sizes alone. */
static inline Pair plan_pair(const Plan *plan, size_t first, size_t second) {
    size_t n_first = class_size(&plan->classes, first);
    return (Pair){first, second, n_first, n_first + class_size(&plan->classes, second), plan->cost};
}

/* The plan's row for a variable. */
static inline size_t pair_row(const Plan *plan, const Pair *pair, size_t variable) {
    return variable < pair->n_first ? plan->classes.starts[pair->first] + variable
                                    : plan->classes.starts[pair->second] + variable - pair->n_first;
}

/* A variable's place in a table with, for each row, one entry against each other class. */
static inline size_t pair_entry(const Plan *plan, const Pair *pair, size_t variable) {
    bool is_first = variable < pair->n_first;
    return coefficient_index(plan->classes.count, pair_row(plan, pair, variable), is_first ? pair->first : pair->second,
                             is_first ? pair->second : pair->first);
}

/* Per row of a plan of the data's own: how much of a row it counts for. Where the rows of a group share their class
 * with the correlation r, that is 1 - r + r / (the group's size). NULL on failure. */
double *plan_independence(Arena *arena, const Plan *plan);

#endif
