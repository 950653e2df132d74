/* The search over a grid that the user gives. */
#include "io/words.h"
#include "tune/cv_score.h"
#include "tune/search.h"

#include <math.h>

typedef struct {
    double *values;
    size_t count;
} Axis;

static bool read_axis(Run *run, Arena *arena, const char *text, double usual, Axis *axis) {
    size_t room = text ? count_listed(text) : 1;
    *axis = (Axis){arena_buffer(arena, room, sizeof(double)), room};
    if (!run_granted(run, arena))
        return false;
    axis->values[0] = usual;
    bool ok = !text || read_listed(text, axis->values, room);
    for (size_t i = 0; ok && text && i < room; i++)
        ok = axis->values[i] > 0;
    return ok ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "a grid must be numbers above 0, with commas between, not '%.60s'", text);
}

bool search_grid(Run *run, const Settings *settings, double share, Plan *plan) {
    Arena arena = {0};
    Trials trials = {0};
    Axis costs = {0}, gammas = {0};
    bool ok = read_axis(run, &arena, settings->cost_grid, plan->provenance.cost, &costs) &&
              read_axis(run, &arena, kernel_has_gamma(plan->kernel.kind) ? settings->gamma_grid : NULL,
                        plan->kernel.gamma, &gammas) &&
              trials_open(run, &arena, plan, settings, &trials);
    double fewest = INFINITY, errors = 0;
    for (size_t i = 0; ok && i < costs.count * gammas.count; i++) {
        trials.plan.provenance.cost = costs.values[i % costs.count];
        trials.plan.kernel.gamma = gammas.values[i / costs.count];
        ok = trials.n_judged == 0 || trials_run(&trials, share / (double)(costs.count * gammas.count), &errors);
        if (ok && errors < fewest) {
            fewest = errors;
            plan->provenance.cost = trials.plan.provenance.cost;
            plan->kernel.gamma = trials.plan.kernel.gamma;
        }
    }
    trials_close(&trials);
    arena_free(&arena);
    return ok;
}
