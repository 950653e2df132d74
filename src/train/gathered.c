#include "train/gathered.h"

#include "data/row_set.h"
#include "transfer/methods/registry.h"

#include <math.h>

bool gathered_check(Run *run, const Request *request, size_t n_sampled) {
    const Settings *settings = request->settings;
    if (n_sampled == 0 || n_sampled > request->data->count)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the sample must be from 1 to all of the rows");
    bool has_type = settings->type == SVM_C_SVC || (settings->type == SVM_EPSILON_SVR && request->n_sources == 0);
    return (has_type && method_of(request)->takes_any_rows && !settings->keep &&
            settings->kernel != KERNEL_PRECOMPUTED) ||
           RUN_FAIL(
               run, ACCGEN_ERR_ARGUMENT,
               "training in rounds is for C-SVC, alone or with the method carried, and for epsilon-SVR alone; it takes "
               "no keep and no precomputed kernel");
}

static bool join_rows(Run *run, Arena *arena, const Dataset *data, size_t n_sampled, Plan *plan) {
    const Plan sample = *plan;
    size_t n_picked = 0;
    for (size_t r = n_sampled; r < data->count; r++)
        n_picked += dataset_weight(data, r) > 0;
    if (!plan_clear(run, arena, sample.count + n_picked, plan))
        return false;
    for (size_t c = 0; c < sample.classes.count; c++) {
        size_t first = sample.classes.starts[c], own_end = first + plan_own_size(&sample, c);
        double factor = own_end > first ? sample.weights[first] / dataset_weight(data, sample.origins[first]) : 0;
        for (size_t row = first; row < own_end; row++)
            plan_append(plan, c, plan_row(&sample, row));
        for (size_t r = n_sampled; own_end > first && r < data->count; r++)
            if (dataset_weight(data, r) > 0 && (plan->targets || data->labels[r] == sample.classes.labels[c]))
                plan_append(plan, c,
                            (PlanRow){data->rows[r], factor * dataset_weight(data, r), data->labels[r], OWN_ROW, r});
        for (size_t row = own_end; row < sample.classes.starts[c + 1]; row++)
            plan_append(plan, c, plan_row(&sample, row));
    }
    if (plan->count < sample.count + n_picked)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "a row after the sample has a class that the sample lacks");
    return plan_take_new_rows(run, arena, plan);
}

static bool has_same_classes(const Model *model, const Plan *plan) {
    bool same = model->type == plan->type && model->n_classes == plan->classes.count;
    for (size_t c = 0; same && c < model->n_classes; c++)
        same = model->labels[c] == plan->classes.labels[c];
    return same;
}

/* Vectors are found by their values, as a model that was saved does not know its rows' numbers. */
static bool find_starts(Run *run, Arena *arena, const Model *last, const Plan *plan, FitTask *task) {
    const Term *term = last->terms;
    size_t width = row_width(plan->classes.count);
    RowSet vectors = row_set_new(arena, term->count);
    double *starts = arena_array(arena, plan->count, width * sizeof *starts);
    if (!run_granted(run, arena))
        return false;
    for (size_t v = 0; v < term->count; v++)
        row_set_add(&vectors, &term->vectors[v], plan->targets ? 0 : class_of_row(term->starts, v));
    for (size_t row = 0; row < plan->count; row++) {
        const Row *vector = row_set_find(&vectors, &plan->rows[row], class_of_row(plan->classes.starts, row));
        for (size_t column = 0; vector && column < width; column++) {
            double coefficient = term->coefficients[(size_t)(vector - term->vectors) * width + column];
            starts[row * width + column] = plan->targets ? coefficient : fabs(coefficient);
        }
    }
    task->starts = starts;
    return true;
}

bool gathered_join(Run *run, Arena *arena, const Dataset *data, Round round, Plan *plan, FitTask *task) {
    task->n_sampled = round.n_sampled;
    task->margins = NULL;
    return join_rows(run, arena, data, round.n_sampled, plan) &&
           (!round.last || !has_same_classes(round.last, plan) || find_starts(run, arena, round.last, plan, task));
}
