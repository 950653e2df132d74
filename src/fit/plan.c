#include "fit/plan.h"

#include "base/dense.h"
#include "data/moments.h"
#include "data/row_set.h"
#include "model/precomputed.h"

#include <math.h>

/* Balanced classes each get the same total of row weights. */
static void weigh_classes(Plan *plan, const Settings *settings) {
    const Classes *classes = &plan->classes;
    double even_total = dense_sum(plan->weights, plan->count) / (double)classes->count;
    for (size_t c = 0; c < classes->count; c++) {
        double *weights = plan->weights + classes->starts[c], factor = class_weight(settings, classes->labels[c]);
        if (settings->balanced)
            factor *= even_total / dense_sum(weights, class_size(classes, c));
        for (size_t i = 0; i < class_size(classes, c); i++)
            weights[i] *= factor;
    }
}

bool plan_rows(Run *run, Arena *arena, const Dataset *data, const Settings *settings, Plan *plan) {
    *plan = (Plan){.kernel = {(KernelKind)settings->kernel, (int)settings->degree, 0, settings->coef0}};
    plan->type = (SvmType)settings->type;
    plan->cost = plan->type == SVM_NU_SVC || plan->type == SVM_ONE_CLASS ? 1 : settings->cost;
    plan->nu = plan->type == SVM_C_SVC || plan->type == SVM_EPSILON_SVR ? 0 : settings->nu;
    plan->tube = plan->type == SVM_EPSILON_SVR ? settings->epsilon : 0;
    plan->tolerance = settings->tolerance;
    plan->provenance.features = (size_t)data->largest_index;
    plan->schema = data->schema;
    size_t *order;
    if (!classes_group(run, arena, data, &plan->classes, &order))
        return false;
    const Row *rows = plan->kernel.kind == KERNEL_PRECOMPUTED ? precomputed_rows(run, arena, data) : data->rows;
    plan->count = plan->classes.starts[plan->classes.count];
    plan->rows = arena_buffer(arena, plan->count, sizeof *plan->rows);
    plan->weights = arena_buffer(arena, plan->count, sizeof *plan->weights);
    plan->source_of = arena_buffer(arena, plan->count, sizeof *plan->source_of);
    if (!rows || !run_granted(run, arena))
        return false;
    for (size_t i = 0; i < plan->count; i++) {
        plan->rows[i] = rows[order[i]];
        plan->weights[i] = dataset_weight(data, order[i]);
        plan->source_of[i] = OWN_ROW;
    }
    plan->origins = order;
    plan->keys = arena_copy(arena, data->keys, N_KEYS, sizeof(Key));
    plan->targets =
        type_is_regression(settings->type) ? arena_pick(arena, data->labels, order, plan->count, sizeof(double)) : NULL;
    plan->n_own_classes = plan->classes.count;
    weigh_classes(plan, settings);
    return run_granted(run, arena);
}

static const CarriedRow *without_overruled(Arena *arena, const Plan *plan, const CarriedRow *carried, size_t *count) {
    bool has_guess = false;
    for (size_t i = 0; i < *count; i++)
        has_guess |= carried[i].row.nature.is_guess;
    if (!has_guess)
        return carried;
    RowSet own = row_set_new(arena, plan->count);
    CarriedRow *kept = arena_buffer(arena, *count, sizeof *kept);
    size_t n_kept = 0;
    for (size_t row = 0; !arena->failed && row < plan->count; row++)
        if (plan->source_of[row] == OWN_ROW)
            row_set_add(&own, &plan->rows[row], 0);
    for (size_t i = 0; !arena->failed && i < *count; i++)
        if (!carried[i].row.nature.is_guess || !row_set_has(&own, &carried[i].row, 0))
            kept[n_kept++] = carried[i];
    *count = n_kept;
    return kept;
}

PlanRow plan_row(const Plan *plan, size_t row) {
    return (PlanRow){plan->rows[row], plan->weights[row], plan->targets ? plan->targets[row] : 0, plan->source_of[row],
                     plan->origins[row]};
}

bool plan_clear(Run *run, Arena *arena, size_t most, Plan *plan) {
    plan->count = 0;
    plan->classes.starts = arena_array(arena, plan->classes.count + 1, sizeof(size_t));
    plan->rows = arena_buffer(arena, most, sizeof *plan->rows);
    plan->weights = arena_buffer(arena, most, sizeof *plan->weights);
    plan->targets = plan->targets ? arena_buffer(arena, most, sizeof *plan->targets) : NULL;
    plan->source_of = arena_buffer(arena, most, sizeof *plan->source_of);
    plan->origins = arena_buffer(arena, most, sizeof *plan->origins);
    return run_granted(run, arena);
}

void plan_append(Plan *plan, size_t class_index, PlanRow row) {
    size_t at = plan->count++;
    plan->rows[at] = row.row;
    plan->weights[at] = row.weight;
    plan->source_of[at] = row.source;
    plan->origins[at] = row.origin;
    if (plan->targets)
        plan->targets[at] = row.target;
    for (size_t c = class_index; c < plan->classes.count; c++)
        plan->classes.starts[c + 1] = plan->count;
}

bool plan_take_new_rows(Run *run, Arena *arena, Plan *plan) {
    return (plan->scaled = plan_scale_rows(run, arena, plan, plan->rows, plan->count));
}

bool plan_add_carried(Run *run, Arena *arena, const Settings *settings, Plan *plan, const CarriedRow *carried,
                      size_t n_carried) {
    Plan old = *plan;
    carried = without_overruled(arena, plan, carried, &n_carried);
    if (!plan_clear(run, arena, old.count + n_carried, plan))
        return false;
    for (size_t c = 0; c < plan->classes.count; c++) {
        for (size_t row = old.classes.starts[c]; row < old.classes.starts[c + 1]; row++)
            plan_append(plan, c, plan_row(&old, row));
        for (const CarriedRow *vector = carried; vector < carried + n_carried; vector++) {
            if (vector->class_index != c)
                continue;
            double weight =
                class_weight(settings, plan->classes.labels[c]) * (vector->row.nature.is_guess ? GUESS_WEIGHT : 1);
            plan_append(plan, c, (PlanRow){vector->row, weight, 0, vector->source, SIZE_MAX});
            plan->provenance.sources[vector->source].gave[c]++;
        }
    }
    return true;
}

double plan_spread(const Plan *plan) {
    double mean = dense_sum(plan->targets, plan->count) / (double)plan->count, squares = 0;
    for (size_t row = 0; row < plan->count; row++)
        squares += pow(plan->targets[row] - mean, 2);
    double spread = sqrt(squares / (double)plan->count);
    return spread > 1e-12 * fabs(mean) && spread > 1e-150 ? spread : 1;
}

size_t plan_own_rows(const Plan *plan, const Row *rows, Row *own) {
    size_t count = 0;
    for (size_t row = 0; own && row < plan->count; row++)
        if (plan->source_of[row] == OWN_ROW)
            own[count++] = rows[row];
    return count;
}

size_t plan_block_end(const Plan *plan, size_t first) {
    size_t end = first, class_end = plan->classes.starts[class_of_row(plan->classes.starts, first) + 1];
    while (end < class_end && plan->source_of[end] == plan->source_of[first])
        end++;
    return end;
}

size_t plan_own_size(const Plan *plan, size_t c) {
    size_t count = 0;
    while (count < class_size(&plan->classes, c) && plan->source_of[plan->classes.starts[c] + count] == OWN_ROW)
        count++;
    return count;
}

/* What a radial kernel's rows still lack of being centred. */
static double centre_left(const Plan *plan, int32_t index) {
    int32_t slot = plan->scaling.features.count ? features_slot(&plan->scaling.features, index) : -1;
    return slot >= 0 && kernel_is_radial(plan->kernel.kind) ? plan->scaling.centres[slot] / plan->scaling.spreads[slot]
                                                            : 0;
}

/* The number of columns times the variance of all entries, which is the inverse of scikit-learn's gamma="scale". */
static double spread_of_entries(Arena *arena, const Plan *plan, const Row *rows, size_t count, double columns) {
    Features features;
    Moment *moments = moments_of_rows(arena, &features, rows, count);
    if (!moments || features.count == 0)
        return 0;
    double mean = 0;
    for (size_t slot = 0; slot < features.count; slot++) {
        moments[slot].mean -= centre_left(plan, features.indices[slot]);
        mean += moments[slot].mean / columns;
    }
    double spread = (columns - (double)features.count) * mean * mean;
    for (size_t slot = 0; slot < features.count; slot++)
        spread += moments[slot].squares / (double)count + pow(moments[slot].mean - mean, 2);
    return spread;
}

bool plan_scale(Run *run, Arena *arena, const Dataset *data, const Settings *settings, Plan *plan) {
    if (plan->kernel.kind == KERNEL_PRECOMPUTED && plan->scaling.kind != SCALING_NONE)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "a precomputed kernel cannot be scaled");
    plan->scaled = plan_scale_rows(run, arena, plan, plan->rows, plan->count);
    if (!plan->scaled || !kernel_has_gamma(plan->kernel.kind))
        return plan->scaled != NULL;
    plan->kernel.gamma = settings->gamma;
    if (settings->gamma > 0)
        return true;
    double inverse = data->largest_index;
    /* scikit-learn counts rows of weight 0 too. They must leave no trace in a blended model. */
    bool counts_all = plan->scaling.kind == SCALING_NONE && settings->blend < 2 && plan->count < data->count;
    if (settings->gamma == GAMMA_BY_VARIANCE)
        inverse = spread_of_entries(arena, plan, counts_all ? data->rows : plan->scaled,
                                    counts_all ? data->count : plan->count, inverse + data->has_index_zero);
    plan->kernel.gamma = inverse == 0 ? 1 : 1 / inverse;
    return run_granted(run, arena) &&
           (isnormal(plan->kernel.gamma) ||
            RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the features are too large or too small to give a gamma; scale them"));
}

bool plan_keeps_from(const Plan *plan, size_t source) {
    for (size_t c = plan->n_own_classes; c < plan->classes.count; c++)
        if (plan->provenance.sources[source].gave[c] > 0)
            return true;
    return false;
}

double *plan_independence(Arena *arena, const Plan *plan) {
    size_t n_groups = plan->keys[KEY_GROUP].count;
    double *sizes = arena_array(arena, 2 * n_groups, sizeof *sizes), *in_class = sizes + n_groups;
    double *parts = arena_buffer(arena, plan->count, sizeof *parts), pairs = 0, alike = 0, chance = 0;
    if (arena->failed)
        return NULL;
    for (size_t c = 0; c < plan->classes.count; c++) {
        for (size_t row = plan->classes.starts[c]; row < plan->classes.starts[c + 1]; row++) {
            pairs += sizes[plan_group(plan, row)]++;
            alike += in_class[plan_group(plan, row)]++;
        }
        for (size_t row = plan->classes.starts[c]; row < plan->classes.starts[c + 1]; row++)
            in_class[plan_group(plan, row)] = 0;
        chance += pow((double)class_size(&plan->classes, c) / (double)plan->count, 2);
    }
    double correlation = pairs > 0 && chance < 1 ? fmax(0, (alike / pairs - chance) / (1 - chance)) : 0;
    for (size_t row = 0; row < plan->count; row++)
        parts[row] = 1 - correlation + correlation / sizes[plan_group(plan, row)];
    return parts;
}
