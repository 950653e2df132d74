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

bool search_grid(Run *run, const Settings *settings, double progress, Plan *plan) {
    Arena arena = {0};
    CvScorer cv = {0};
    Axis costs = {0}, gammas = {0};
    bool ok = read_axis(run, &arena, settings->cost_grid, plan->cost, &costs) &&
              read_axis(run, &arena, kernel_has_gamma(plan->kernel.kind) ? settings->gamma_grid : NULL,
                        plan->kernel.gamma, &gammas) &&
              cv_open(run, &arena, plan, settings, &cv);
    double fewest = INFINITY, errors = 0;
    for (size_t i = 0; ok && i < costs.count * gammas.count; i++) {
        cv.plan.cost = costs.values[i % costs.count];
        cv.plan.kernel.gamma = gammas.values[i / costs.count];
        ok = cv.n_judged == 0 || cv_score(&cv, progress / (double)(costs.count * gammas.count), &errors);
        if (ok && errors < fewest) {
            fewest = errors;
            plan->cost = cv.plan.cost;
            plan->kernel.gamma = cv.plan.kernel.gamma;
        }
    }
    cv_close(&cv);
    arena_free(&arena);
    return ok;
}
