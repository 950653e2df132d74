/* The proximal point method on the dual (Rockafellar 1976). A round ties the betas to their last values, the anchors.
 * That rounds the hinge off over a zone of some width h, and makes each beta a function of its row's residual
 * r = linear_term - x.w - offset:
 *
 *     beta_i = anchor_i + bound_i r_i / h,  clipped to its bounds.
 *
 * What is left is piecewise quadratic in w and the offset, with the gradients w - sum beta_i x_i and sum - sum beta_i.
 * Only the rows in the zone have curvature. A round's exact solution violates by at most h, which falls as they go. */
#include "solver/newton.h"

#include "base/dense.h"
#include "kernel/algebra.h"
#include "kernel/cholesky.h"
#include "kernel/lines.h"

#include <math.h>
#include <string.h>

enum { MOST_ROUNDS = 40, MOST_TRIALS = 40, MOST_STEPS = 200, MOST_STEPS_PER_FEATURE = 4 };
/* The first zone is this part of the gap, and each further one this part of the last. */
static const double FIRST_ZONE = 0.2, NARROWING = 0.3;
/* A round that is not the last ends once no residual moves by this part of the zone. */
static const double SMALL_MOVE = 0.5;
/* A line search ends where the slope is this part of the first. */
static const double FLAT = 0.02;
enum { GRADIENT, MEAN, DIRECTION, DIAGONAL, N_VECTORS };

typedef struct {
    Primal *primal;
    double zone;
    double *anchors, *residuals, *changes; /* per variable; the last are of the residuals, or room */
    double *weights, *combined;            /* w, and sum beta_i x_i */
    double excess;                         /* of the betas' sum */
    /* Over the rows in the zone, with their bounds as weights: the sums of x x', of x and of 1. */
    bool *in_zone;
    Lines gram, vectors;
    Cholesky curvature;
    double *zone_sum, zone_weight;
} Newton;

static double bound_of(const Primal *primal, size_t i) {
    return primal->solver->problem->bound[i];
}

static double beta_at(const Newton *newton, size_t i, double residual) {
    double rate = bound_of(newton->primal, i) / newton->zone;
    return primal_clip(newton->primal, i, newton->anchors[i] + rate * residual, rate * newton->primal->tube);
}

static bool is_free(const Primal *primal, size_t i, double beta) {
    return (beta != 0) & (beta > primal->lower[i]) & (beta < primal->upper[i]);
}

/* ---- The curvature ---- */

static bool add_dense_squares(Newton *newton, const double *factors, size_t count) {
    const Primal *primal = newton->primal;
    Run *run = primal->solver->run;
    Arena arena = {0};
    Reals rows = {0, primal->width, arena_buffer(&arena, count, sizeof(void *)), newton->gram.routines};
    double *weights = arena_buffer(&arena, count, sizeof *weights);
    for (size_t i = 0; !arena.failed && rows.count < count; i++) {
        rows.at[rows.count] = (void *)primal_row(primal, i).values;
        weights[rows.count] = factors[i];
        rows.count += factors[i] != 0;
    }
    bool ok = run_granted(run, &arena) && lines_add_gram(run, rows, weights, &newton->gram);
    arena_free(&arena);
    return ok;
}

static void add_sparse_squares(Newton *newton, const double *factors) {
    const Primal *primal = newton->primal;
    for (size_t i = 0; i < primal->count; i++) {
        PrimalRow row = factors[i] != 0 ? primal_row(primal, i) : (PrimalRow){0};
        for (size_t entry = 0; entry < row.count; entry++)
            primal_add(primal, (PrimalRow){row.values + entry, row.slots + entry, row.count - entry},
                       factors[i] * row.values[entry], newton->gram.at[row.slots[entry]]);
    }
}

static void empty_zone(Newton *newton) {
    memset(newton->in_zone, 0, newton->primal->count * sizeof *newton->in_zone);
    memset(newton->zone_sum, 0, newton->gram.width * sizeof(double));
    lines_mix(&newton->gram, 0, 0, NULL);
    newton->zone_weight = 0;
}

/* Adds the rows that have entered the zone, and takes off those that have left, unless starting afresh is less work. */
static bool follow_zone(Newton *newton) {
    const Primal *primal = newton->primal;
    size_t n_inside = 0, n_crossed = 0;
    for (size_t i = 0; i < primal->count; i++) {
        n_inside += is_free(primal, i, primal->beta[i]);
        n_crossed += is_free(primal, i, primal->beta[i]) != newton->in_zone[i];
    }
    if (n_inside <= n_crossed)
        empty_zone(newton);
    double *factors = newton->changes;
    for (size_t i = 0; i < primal->count; i++) {
        bool is_inside = is_free(primal, i, primal->beta[i]);
        factors[i] = (is_inside - newton->in_zone[i]) * bound_of(primal, i);
        newton->in_zone[i] = is_inside;
    }
    newton->zone_weight += dense_sum(factors, primal->count);
    primal_combine(primal, factors, newton->zone_sum);
    if (!primal->points->starts)
        return add_dense_squares(newton, factors, smaller_size(n_inside, n_crossed));
    add_sparse_squares(newton, factors);
    return true;
}

/* ---- A step ---- */

static void write_curvature(const void *context, size_t a, double *line) {
    const Newton *newton = context;
    for (size_t b = a; b < newton->gram.width; b++)
        line[b] = (newton->gram.at[a][b] - newton->zone_sum[a] * newton->vectors.at[MEAN][b]) / newton->zone;
}

/* Eliminating the offset centres the zone's rows. With none there, it acts as the weight of a feature. Returns its
 * step, or NaN on failure. */
static double find_direction(Newton *newton) {
    const Primal *primal = newton->primal;
    double *const *vectors = newton->vectors.at;
    double total = newton->zone_weight > 0 ? newton->zone_weight : newton->zone;
    for (size_t a = 0; a < primal->width; a++) {
        vectors[MEAN][a] = newton->zone_sum[a] / total;
        vectors[GRADIENT][a] = newton->combined[a] - newton->weights[a] - newton->excess * vectors[MEAN][a];
        vectors[DIAGONAL][a] = 1 + 1e-13 * newton->gram.at[a][a] / newton->zone; /* more than the rounding of that */
    }
    Lines gradient = lines_part(&newton->vectors, GRADIENT, 1), direction = lines_part(&newton->vectors, DIRECTION, 1);
    if (!cholesky_fill(primal->solver->run, write_curvature, newton, vectors[DIAGONAL], &newton->curvature) ||
        !cholesky_solve(primal->solver->run, &newton->curvature, &gradient, &direction))
        return NAN;
    return newton->excess * newton->zone / total - dense_dot(vectors[MEAN], vectors[DIRECTION], primal->width);
}

typedef struct {
    double slope, curvature;
} Derivatives;

/* What the betas' moves add, after this part of the step. */
static Derivatives derivatives_at(const Newton *newton, double length) {
    const Primal *primal = newton->primal;
    Derivatives sums = {0, 0};
    for (size_t i = 0; i < primal->count; i++) {
        double change = newton->changes[i], beta = beta_at(newton, i, newton->residuals[i] + length * change);
        sums.slope += (beta - primal->beta[i]) * change;
        sums.curvature += is_free(primal, i, beta) * bound_of(primal, i) * change * change;
    }
    return (Derivatives){sums.slope, sums.curvature / newton->zone};
}

/* The slope rises along the line. Newton's method finds its zero, within a bracket. */
static double search_line(const Newton *newton, Derivatives start) {
    double low = 0, high = INFINITY, length = 1;
    for (int trial = 0; trial < MOST_TRIALS; trial++) {
        Derivatives rows = derivatives_at(newton, length);
        double slope = start.slope + length * start.curvature + rows.slope;
        if (fabs(slope) <= FLAT * fabs(start.slope))
            return length;
        *(slope < 0 ? &low : &high) = length;
        double next = length - slope / (start.curvature + rows.curvature);
        length = next > low && next < high ? next : isinf(high) ? 4 * low : low > 0 ? sqrt(low * high) : high / 8;
    }
    return low;
}

/* Moves the residuals by this part of their changes, and the betas with them. Returns the greatest move. */
static double move(Newton *newton, double length) {
    const Primal *primal = newton->primal;
    double greatest = 0;
    for (size_t i = 0; i < primal->count; i++) {
        double change = length * newton->changes[i], beta = beta_at(newton, i, newton->residuals[i] += change);
        newton->changes[i] = beta - primal->beta[i];
        primal->beta[i] = beta;
        greatest = newton->changes[i] != 0 && fabs(change) > greatest ? fabs(change) : greatest;
    }
    newton->excess += dense_sum(newton->changes, primal->count);
    primal_combine(primal, newton->changes, newton->combined);
    return greatest;
}

/* Returns how far the whole step would have moved a residual that matters, or NaN on failure. */
static double take_step(Newton *newton) {
    const Primal *primal = newton->primal;
    const double *direction = newton->vectors.at[DIRECTION];
    double offset_step = follow_zone(newton) ? find_direction(newton) : (double)NAN;
    if (isnan(offset_step) || !primal_multiply(primal, direction, newton->changes))
        return NAN;
    for (size_t i = 0; i < primal->count; i++)
        newton->changes[i] = -(newton->changes[i] + offset_step);
    Derivatives start = {-newton->excess * offset_step, dense_dot(direction, direction, primal->width)};
    for (size_t a = 0; a < primal->width; a++)
        start.slope += (newton->weights[a] - newton->combined[a]) * direction[a];
    double length = start.slope < 0 ? search_line(newton, start) : 0;
    for (size_t a = 0; a < primal->width; a++)
        newton->weights[a] += length * direction[a];
    primal->solver->iterations++;
    return length > 0 ? move(newton, length) / fmin(1, length) : 0;
}

/* ---- Rounds ---- */

/* The most that the anchors hold a residual away from where the optimum has it. */
static double pull_of_anchors(const Newton *newton) {
    const Primal *primal = newton->primal;
    double greatest = 0;
    for (size_t i = 0; i < primal->count; i++)
        if (fabs(primal->beta[i] - newton->anchors[i]) > greatest * bound_of(primal, i))
            greatest = fabs(primal->beta[i] - newton->anchors[i]) / bound_of(primal, i);
    return greatest * newton->zone;
}

static bool solve_round(Newton *newton) {
    Primal *primal = newton->primal;
    double tolerance = primal->solver->problem->tolerance;
    memcpy(newton->anchors, primal->beta, primal->count * sizeof(double));
    memset(newton->changes, 0, primal->count * sizeof(double));
    move(newton, 0);
    bool is_last = false;
    for (size_t step = 0; step < MOST_STEPS + MOST_STEPS_PER_FEATURE * primal->width; step++) {
        double moved = take_step(newton);
        is_last = moved < SMALL_MOVE * newton->zone && pull_of_anchors(newton) < tolerance / 2;
        if (!(moved > (is_last ? 1e-6 * tolerance : SMALL_MOVE * newton->zone)) || solver_must_stop(primal->solver))
            break;
    }
    if (is_last && primal_measure(primal)) {
        memcpy(newton->combined, primal->weights, primal->width * sizeof(double));
        newton->excess = 0;
    }
    return run_ok(primal->solver->run);
}

/* A start whose own weights are wild gives only its betas. */
static void start(Newton *newton) {
    const Primal *primal = newton->primal;
    const double *linear_term = primal->solver->problem->linear_term;
    double least = INFINITY, greatest = -INFINITY;
    for (size_t i = 0; i < primal->count; i++) {
        least = linear_term[i] < least ? linear_term[i] : least;
        greatest = linear_term[i] > greatest ? linear_term[i] : greatest;
    }
    double range = greatest > least ? greatest - least : primal->gap;
    bool is_wild = primal->gap > 2 * range;
    for (size_t i = 0; i < primal->count; i++)
        newton->residuals[i] = is_wild ? linear_term[i] - (least + greatest) / 2 : primal->gains[i] - primal->offset;
    if (!is_wild)
        memcpy(newton->weights, primal->weights, primal->width * sizeof(double));
    memcpy(newton->combined, primal->weights, primal->width * sizeof(double));
    newton->zone = FIRST_ZONE * fmin(range, primal->gap);
}

bool solve_by_newton(Primal *primal) {
    Solver *solver = primal->solver;
    Arena arena = {0};
    size_t count = primal->count, width = primal->width;
    Newton newton = {.primal = primal,
                     .anchors = arena_buffer(&arena, count, sizeof(double)),
                     .residuals = arena_buffer(&arena, count, sizeof(double)),
                     .changes = arena_buffer(&arena, count, sizeof(double)),
                     .weights = primal_vector(primal, &arena),
                     .combined = primal_vector(primal, &arena),
                     .in_zone = arena_array(&arena, count, sizeof(bool)),
                     .zone_sum = primal_vector(primal, &arena)};
    bool ok = lines_new(solver->run, &arena, width, width, &newton.gram) &&
              panels_buffer(solver->run, &arena, width, width, true, &newton.curvature.upper) &&
              lines_new(solver->run, &arena, N_VECTORS, width, &newton.vectors);
    if (ok)
        start(&newton);
    for (int round = 0; ok && round < MOST_ROUNDS && !solver->converged && !solver_must_stop(solver); round++) {
        ok = solve_round(&newton);
        solver_report_progress(solver, newton.zone);
        newton.zone = fmax(NARROWING * newton.zone, solver->problem->tolerance / 4);
    }
    arena_free(&arena);
    return ok && (solver->converged || primal_measure(primal));
}
