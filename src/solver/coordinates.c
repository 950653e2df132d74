/* A step in one beta breaks their sum. So the sum's excess e is penalised, and the offset is its multiplier: the rows
 * are centred on their mean m, and a decision value is (x - m).(w - e m) + offset + stiffness e. After each pass the
 * offset takes over the last part, which drives e to 0 (the method of multipliers). */
#include "solver/coordinates.h"

#include "base/dense.h"
#include "base/random.h"

#include <math.h>

/* Of the centred rows' mean square. */
static const double STIFFNESS = 0.03;
/* The passes over the active variables end at this part of the gap that all had. */
static const double REDUCTION = 0.1;
/* A sparse row's start must have arrived before the row can be fetched. */
enum { ROWS_AHEAD = 4, STARTS_AHEAD = 12, MOST_PREFETCHED_BYTES = 1024, CACHE_LINE = 64 };

typedef struct {
    Primal *primal;
    double *along_mean, *curvatures; /* per variable: x.m, and |x - m|^2 + stiffness */
    double mean_square, stiffness;   /* the first is |m|^2 */
    double excess, weights_along_mean, offset;
    size_t *active, n_active;
    Random random;
} Descent;

static bool centre(Descent *descent, Arena *arena) {
    const Primal *primal = descent->primal;
    double *mean = primal_vector(primal, arena), spread = 0, count = (double)primal->count;
    if (!run_granted(primal->solver->run, arena))
        return false;
    for (size_t i = 0; i < primal->count; i++)
        descent->curvatures[i] = 1 / count;
    primal_combine(primal, descent->curvatures, mean);
    descent->mean_square = dense_dot(mean, mean, primal->width);
    if (!primal_multiply(primal, mean, descent->along_mean))
        return false;
    for (size_t i = 0; i < primal->count; i++) {
        double square = -2 * primal->points->h[primal_point(primal, i)];
        descent->curvatures[i] = fmax(0, square - 2 * descent->along_mean[i] + descent->mean_square);
        spread += descent->curvatures[i] / count;
    }
    descent->stiffness = spread > 0 ? STIFFNESS * spread : 1;
    for (size_t i = 0; i < primal->count; i++)
        descent->curvatures[i] += descent->stiffness;
    return true;
}

/* The gain at which a beta would rise, and that at which it would fall. One that cannot has none. */
static Violation gains_of(const Primal *primal, size_t i, double gain) {
    double beta = primal->beta[i], tube = primal->tube;
    return (Violation){beta < primal->upper[i] ? gain + (beta < 0 ? tube : -tube) : -INFINITY,
                       beta > primal->lower[i] ? gain + (beta > 0 ? -tube : tube) : INFINITY};
}

static bool is_settled(Violation own, double reach) {
    return (own.top < -reach) & (own.bottom > reach);
}

/* From what primal_measure has found. */
static void activate(Descent *descent) {
    const Primal *primal = descent->primal;
    descent->n_active = 0;
    for (size_t i = 0; i < primal->count; i++) {
        descent->active[descent->n_active] = i;
        descent->n_active += !is_settled(gains_of(primal, i, primal->gains[i] - primal->offset), primal->gap / 2);
    }
    descent->excess = 0;
    descent->weights_along_mean = dense_dot(primal->beta, descent->along_mean, primal->count);
    descent->offset = primal->offset + descent->weights_along_mean;
}

static void prefetch(const Descent *descent, size_t i) {
    const Primal *primal = descent->primal;
    PrimalRow row = primal_row(primal, i);
    size_t bytes = smaller_size(row.count * sizeof(double), MOST_PREFETCHED_BYTES);
    for (size_t byte = 0; byte < bytes; byte += CACHE_LINE)
        __builtin_prefetch((const char *)row.values + byte);
    for (size_t byte = 0; row.slots && byte < bytes / 2; byte += CACHE_LINE)
        __builtin_prefetch((const char *)row.slots + byte);
    const double *const numbers[] = {primal->beta,        primal->lower,       primal->upper,
                                     descent->along_mean, descent->curvatures, primal->solver->problem->linear_term};
    for (size_t array = 0; array < sizeof numbers / sizeof *numbers; array++)
        __builtin_prefetch(numbers[array] + i);
}

/* In a random order. A variable that is held at its bound by more than `reach` drops out. Returns the gap that it met.
 */
static double pass(Descent *descent, double reach) {
    const Primal *primal = descent->primal;
    Violation met = {0, 0};
    size_t kept = 0;
    random_shuffle(&descent->random, descent->active, descent->n_active);
    for (size_t place = 0; place < descent->n_active; place++) {
        if (primal->points->starts && place + STARTS_AHEAD < descent->n_active)
            __builtin_prefetch(primal->points->starts + primal_point(primal, descent->active[place + STARTS_AHEAD]));
        if (place + ROWS_AHEAD < descent->n_active)
            prefetch(descent, descent->active[place + ROWS_AHEAD]);
        size_t i = descent->active[place];
        PrimalRow row = primal_row(primal, i);
        double gain = primal->solver->problem->linear_term[i] - primal_dot(primal, row, primal->weights) +
                      descent->weights_along_mean - descent->offset -
                      descent->excess * (descent->mean_square - descent->along_mean[i] + descent->stiffness);
        Violation own = gains_of(primal, i, gain);
        if (is_settled(own, reach))
            continue;
        descent->active[kept++] = i;
        met = (Violation){own.top > met.top ? own.top : met.top, own.bottom < met.bottom ? own.bottom : met.bottom};
        double length = 1 / descent->curvatures[i];
        double beta = primal_clip(primal, i, primal->beta[i] + length * gain, length * primal->tube);
        double step = beta - primal->beta[i];
        if (step == 0)
            continue;
        primal->beta[i] = beta;
        primal_add(primal, row, step, primal->weights);
        descent->excess += step;
        descent->weights_along_mean += step * descent->along_mean[i];
        primal->solver->iterations++;
    }
    descent->n_active = kept;
    descent->offset += descent->stiffness * descent->excess;
    return met.top - met.bottom + fabs(descent->stiffness * descent->excess);
}

bool descend_coordinates(Primal *primal, double patience) {
    Solver *solver = primal->solver;
    Arena arena = {0};
    Descent descent = {primal, arena_buffer(&arena, primal->count, sizeof(double)),
                       arena_buffer(&arena, primal->count, sizeof(double)),
                       .active = arena_buffer(&arena, primal->count + 1, sizeof(size_t))};
    bool ok = run_granted(solver->run, &arena) && centre(&descent, &arena);
    double visits = 0, aim = INFINITY, least_gap = primal->gap;
    while (ok && !solver->converged && visits < patience && !solver_must_stop(solver)) {
        activate(&descent);
        aim = 0.8 * fmin(aim, fmax(solver->problem->tolerance, REDUCTION * primal->gap));
        double gap = primal->gap;
        while (gap > aim && visits < patience && !solver_must_stop(solver)) {
            visits += (double)descent.n_active + 1;
            gap = pass(&descent, gap / 2);
        }
        visits += (double)primal->count;
        ok = primal_measure(primal);
        if (primal->gap < REDUCTION * least_gap) {
            least_gap = primal->gap;
            visits = 0;
        }
    }
    arena_free(&arena);
    return ok;
}
