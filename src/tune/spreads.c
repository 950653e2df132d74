/* Automatic relevance determination (MacKay 1994; Neal 1996), on a small radial network. It starts from the best of the
 * plan's own scaling, the standard one and the logarithmic one, and follows the slopes' signs (Riedmiller and Braun
 * 1993), which needs few steps however the columns differ. */
#include "tune/spreads.h"

#include "data/moments.h"
#include "tune/radial_fit.h"
#include "tune/sample.h"

#include <math.h>

enum { MOST_FEATURES = 400, MOST_CLASSES = 32, LEAST_ROWS = 10 * RADIAL_CENTRES };
enum { MOST_ROWS = 12000, STEPS = 8 };
/* In the logarithm of a spread: the first step, and the prior's standard deviation. */
static const double FIRST_STEP = 0.35, PRIOR_SPREAD = 0.4;
/* A step grows by the first while its slope keeps its sign, and otherwise shrinks by the second. */
static const double GROWTH = 1.25, SHRINKAGE = 0.5;
/* In nats: what another kind of scaling must gain, and what the learnt spreads must. */
static const double LEAST_GAIN_OF_KIND = 20, LEAST_GAIN = RADIAL_CENTRES / 2.0;
/* The rows' total variance, in the kernel's widths: of the second start, and at most in the result. */
static const double SMALL_VARIANCE = 0.25, MOST_VARIANCE = 8;

typedef struct {
    Scaling scaling;
    double loss;
} Trial;

static double variance_under(Run *run, const Plan *plan, const Scaling *scaling) {
    Arena arena = {0};
    const Row *scaled = scaling_apply(run, &arena, scaling, true, plan->rows, plan->count);
    double variance = scaled ? total_variance(&arena, scaled, plan->count) : 1;
    run_granted(run, &arena);
    arena_free(&arena);
    return isnormal(variance) ? variance : 1;
}

/* A copy under which the rows' variance is divided by this. */
static bool divide_variance(Run *run, Arena *arena, Scaling scaling, double divisor, Scaling *copy) {
    if (!scaling_copy(arena, &scaling, copy))
        return run_out_of_memory(run);
    for (size_t slot = 0; slot < copy->features.count; slot++)
        copy->spreads[slot] *= sqrt(divisor);
    return run_ok(run);
}

/* Replaces the best if it loses by the margin. */
static bool try_scaling(const RadialFit *fit, Arena *arena, Scaling scaling, double divisor, double margin,
                        Trial *best) {
    Trial trial;
    if (!divide_variance(fit->run, arena, scaling, divisor, &trial.scaling) ||
        !radial_fit_measure(fit, fit->plan->rows, &trial.scaling, &trial.loss, NULL))
        return false;
    *best = trial.loss < best->loss - margin ? trial : *best;
    return true;
}

/* Gives even `none` a spread for each feature. */
static bool fit_kind(Run *run, Arena *arena, const Plan *plan, ScalingKind kind, Scaling *scaling) {
    if (!scaling_fit(run, arena, kind == SCALING_NONE ? SCALING_STANDARD : kind, plan->schema, plan->rows, plan->count,
                     scaling))
        return false;
    for (size_t slot = 0; kind == SCALING_NONE && slot < scaling->features.count; slot++)
        scaling->spreads[slot] = 1;
    return scaling_drop_scores(run, arena, plan->schema, scaling);
}

/* `own` gets the loss of the plan's own scaling. */
static bool choose_start(const RadialFit *fit, Arena *arena, const Plan *plan, Trial *best, double *own) {
    Scaling scaling = plan->scaling;
    *best = (Trial){.loss = INFINITY};
    if (scaling.kind == SCALING_NONE && !fit_kind(fit->run, arena, plan, SCALING_NONE, &scaling))
        return false;
    double variance = variance_under(fit->run, fit->plan, &scaling);
    bool ok = try_scaling(fit, arena, scaling, variance, 0, best) &&
              try_scaling(fit, arena, scaling, variance / SMALL_VARIANCE, 0, best);
    *own = best->loss;
    for (ScalingKind kind = SCALING_STANDARD; ok && kind <= SCALING_LOG; kind++)
        ok =
            fit_kind(fit->run, arena, plan, kind, &scaling) &&
            (scaling_equal(&scaling, &plan->scaling) ||
             try_scaling(fit, arena, scaling, variance_under(fit->run, fit->plan, &scaling), LEAST_GAIN_OF_KIND, best));
    return ok && isfinite(best->loss);
}

/* A column's categories move together. Replaces each one's slope by their sum. */
static void join_categories(const Schema *schema, const Features *features, double *slopes) {
    for (size_t c = 0, slot = 0; schema && c < schema->count; c++) {
        size_t first = slot, width = field_width(&schema->fields[c]), last = schema->fields[c].first + width;
        double sum = 0;
        for (; width > 0 && slot < features->count && (size_t)features->indices[slot] <= last; slot++)
            sum += slopes[slot];
        while (first < slot)
            slopes[first++] = sum;
    }
}

/* `moves` has each spread's last step, or 0. */
static void take_step(const double *slopes, double *moves, const Scaling *factors) {
    for (size_t slot = 0; slot < factors->features.count; slot++) {
        double slope = slopes[slot] + log(factors->spreads[slot]) / (PRIOR_SPREAD * PRIOR_SPREAD);
        double length =
            moves[slot] == 0 ? FIRST_STEP : fabs(moves[slot]) * (slope * moves[slot] < 0 ? GROWTH : SHRINKAGE);
        moves[slot] = copysign(length, -slope);
        factors->spreads[slot] *= exp(moves[slot]);
    }
}

/* The rows are scaled once by the start, and in each step by the factors of its spreads. */
static bool descend(const RadialFit *fit, Arena *arena, Trial *best) {
    size_t count = best->scaling.features.count;
    double *slopes = arena_array(arena, 3 * count, sizeof *slopes), loss;
    const double *start = arena_copy(arena, best->scaling.spreads, count, sizeof *start);
    const Row *rows = scaling_apply(fit->run, arena, &best->scaling, true, fit->plan->rows, fit->plan->count);
    if (!rows || !run_granted(fit->run, arena))
        return false;
    Scaling factors = {SCALING_STANDARD, best->scaling.features, best->scaling.centres, slopes + 2 * count};
    for (size_t slot = 0; slot < count; slot++)
        factors.spreads[slot] = 1;
    for (int step = 0; step <= STEPS && radial_fit_measure(fit, rows, &factors, &loss, step < STEPS ? slopes : NULL);
         step++) {
        for (size_t slot = 0; loss < best->loss && slot < count; slot++)
            best->scaling.spreads[slot] = start[slot] * factors.spreads[slot];
        best->loss = fmin(best->loss, loss);
        join_categories(fit->plan->schema, &factors.features, slopes);
        take_step(slopes, slopes + count, &factors);
    }
    return run_ok(fit->run);
}

/* The features get a mean variance of 1, as under the standard scaling, and gamma gets the width that was learnt. */
static void adopt(Run *run, Arena *arena, const Plan *sample, Scaling learnt, Plan *plan) {
    double variance = variance_under(run, sample, &learnt), count = (double)learnt.features.count;
    divide_variance(run, arena, learnt, variance / count, &plan->scaling);
    plan->kernel.gamma = fmin(variance, MOST_VARIANCE) / (2 * count);
    plan->has_learnt_gamma = true;
}

static bool suits(Run *run, Arena *arena, const Plan *plan) {
    Features features;
    return plan->count >= LEAST_ROWS && plan->n_own_classes <= MOST_CLASSES && plan->scaling.kind != SCALING_UNIT &&
           (features_of_rows(&features, arena, plan->rows, plan->count) || run_out_of_memory(run)) &&
           features.count > 1 && features.count <= MOST_FEATURES;
}

bool learn_spreads(Run *run, Arena *arena, uint64_t seed, Plan *plan) {
    Arena scratch = {0};
    Plan sample;
    RadialFit fit;
    Trial best;
    double own;
    if (suits(run, &scratch, plan) && plan_sample_own(run, &scratch, plan, MOST_ROWS, seed, &sample) &&
        sample.count >= LEAST_ROWS && radial_fit_open(run, &scratch, &sample, &fit) &&
        choose_start(&fit, &scratch, plan, &best, &own) && descend(&fit, &scratch, &best) &&
        own - best.loss > LEAST_GAIN)
        adopt(run, arena, &sample, best.scaling, plan);
    arena_free(&scratch);
    return run_ok(run);
}
