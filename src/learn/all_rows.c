/* The solver works in white coordinates, under the variances that the basis comes with. */
#include "learn/all_rows.h"

#include "base/dense.h"
#include "learn/curvature.h"
#include "learn/solver.h"
#include "learn/whitening.h"

#include <math.h>

enum { MOST_ROUNDS = 3, UPDATES_PER_ROUND = 2, STEPS_PER_ROUND = 25 };
/* As parts of the objective. Between rounds it need only be near. */
static const double TOLERANCE = 2e-4, ROUGH_TOLERANCE = 3e-3;
/* Chance gives each weight that the rows determine half a nat of the fit. The search may leave so many. */
static const double TOLERANCE_PER_WEIGHT = 0.02;
/* In one update a variance changes by at most this factor. By less than the second it has settled. */
static const double MOST_CHANGE = 5, SETTLED = 1.5;
/* Newton's steps may prove this much too long, if rows that were left out of the curvature matter. */
static const double LEAST_SCALE = 0.02;

typedef struct {
    Run *run;
    const AllRows *rows;
    const Basis *basis;
    const Posterior *posterior;
    Frame frame;
    RowSums here, further;
    const Model *sent;
    size_t outputs;
    WhitePrior prior;
    Curvature curvature;
    bool was_misled;  /* by that; then the variances follow only points that have been reached */
    Lines whole;      /* the point as plain weights, with the guide's in them */
    Lines last, sums; /* the latest point, and the loss's gradient there */
    double loss, determined;
} Fit;

static double part_norm(const Fit *fit, const PriorPart *part, const Lines *point) {
    double norm = 0;
    for (size_t c = 0; c < fit->outputs; c++)
        norm += dense_dot(point->at[c] + part->first, point->at[c] + part->first, part->count);
    return norm;
}

static double add_prior(const Fit *fit, const Lines *point, const Lines *gradient) {
    size_t constant = fit->basis->constant;
    double change = *point_slope(point) - fit->posterior->mean.slope,
           sum = change * change * fit->prior.slope_precision;
    *point_slope(gradient) += change * fit->prior.slope_precision;
    for (size_t c = 0; c < fit->outputs; c++) {
        change = point->at[c][constant] - fit->posterior->offset_means[c];
        sum += change * change * fit->prior.offset_precision;
        gradient->at[c][constant] += change * fit->prior.offset_precision;
    }
    for (const PriorPart *part = fit->prior.parts; part < fit->prior.parts + fit->prior.n_parts; part++) {
        sum += part_norm(fit, part, point) / part->variance;
        for (size_t c = 0; c < fit->outputs; c++)
            for (size_t i = part->first; i < part->first + part->count; i++)
                gradient->at[c][i] += point->at[c][i] / part->variance;
    }
    return sum / 2;
}

static void take_whole(const Fit *fit, const Lines *point) {
    Lines weights = point_weights(&fit->whole);
    lines_mix(&fit->whole, 0, 1, point);
    unwhiten_weights(fit->basis, &weights);
    lines_mix(&weights, 1, *point_slope(point), &fit->rows->guide->weights);
}

static void sum_over_rows(Fit *fit) {
    const LargeTable *table = fit->rows->table;
    const Lines *sums = &fit->sums;
    lines_mix(sums, 0, 0, NULL);
    fit->loss = fit->sent ? sums_ask(fit->run, &fit->frame, fit->sent, table->summer, table->user, &fit->whole, sums)
                          : row_sums_add(fit->run, &fit->here, &fit->whole, sums);
    fit->loss += row_sums_add(fit->run, &fit->further, &fit->whole, sums);
    Lines by_weights = point_weights(sums);
    *point_slope(sums) += lines_inner(&by_weights, &fit->rows->guide->weights);
    whiten_sums(fit->basis, &by_weights);
    run_advance(fit->run, fit->rows->progress / (MOST_ROUNDS * STEPS_PER_ROUND));
}

/* A round starts where the last one ended, and only the prior has changed. */
static double evaluate(void *context, const Lines *point, const Lines *gradient) {
    Fit *fit = context;
    if (isnan(fit->loss) || memcmp(*point->at, *fit->last.at, lines_size(point) * sizeof(double)) != 0) {
        lines_mix(&fit->last, 0, 1, point);
        take_whole(fit, point);
        sum_over_rows(fit);
    }
    lines_mix(gradient, 0, 1, &fit->sums);
    return fit->loss + add_prior(fit, point, gradient);
}

static void precondition(void *context, const Lines *gradient, const Lines *step) {
    curvature_solve(&((const Fit *)context)->curvature, gradient, step);
}

/* What a nat is in the units of the loss. */
static double noise_of(const Fit *fit) {
    return fit->outputs == 1 ? 2 * fit->loss / fit->rows->training->n_rows + 1e-12 : 1;
}

/* Returns the larger of the factor and its inverse. `determined` counts the weights that the rows have set. */
static double follow_evidence(const Fit *fit, double norm, double determined, double noise, double *variance) {
    double factor = norm / (*variance * noise * fmax(determined, 1e-3) * (double)larger_size(1, fit->outputs - 1));
    factor = pow(fmin(fmax(factor, 1 / MOST_CHANGE), MOST_CHANGE), factor > 1 ? 1 : fmin(1, 2 / (double)fit->outputs));
    *variance *= factor;
    return fmax(factor, 1 / factor);
}

/* Returns the greatest factor by which a variance has changed. */
static double update_variances(Fit *fit, Arena *arena, const Lines *point) {
    double of_parts[MOST_RADIAL_PARTS + 1], noise = noise_of(fit), greatest = 1;
    if (!curvature_determined(&fit->curvature, arena, &fit->prior, of_parts))
        return 1;
    fit->determined = 0;
    for (PriorPart *part = fit->prior.parts; part < fit->prior.parts + fit->prior.n_parts; part++) {
        double determined = of_parts[part - fit->prior.parts];
        fit->determined += determined;
        if (part->count > 0)
            greatest =
                fmax(greatest, follow_evidence(fit, part_norm(fit, part, point), determined, noise, &part->variance));
    }
    return greatest;
}

static bool open_rows(Fit *fit, Arena *arena) {
    const Training *training = fit->rows->training;
    const LargeTable *table = fit->rows->table;
    Examples own = examples_part(&training->held, 0, training->n_own);
    Examples further = examples_part(&training->held, training->n_own, training->held.count - training->n_own);
    if (table && !table->data && !(fit->sent = frame_as_model(arena, &fit->frame)))
        return run_out_of_memory(fit->run);
    return row_sums_open(fit->run, arena, &fit->frame, &further, fit->rows->megabytes, &fit->further) &&
           (fit->sent || ((!table || examples_of_dataset(fit->run, arena, &fit->frame, table->data, &own)) &&
                          row_sums_open(fit->run, arena, &fit->frame, &own, fit->rows->megabytes, &fit->here)));
}

static bool open_problem(Fit *fit, Arena *arena) {
    Run *run = fit->run;
    const Basis *basis = fit->basis;
    const Hypothesis *mean = &fit->posterior->mean;
    fit->prior = (WhitePrior){.offset_precision = 1 / fmax(mean->offset_variance, 1e-6),
                              .slope_precision = 1 / fmax(mean->slope_variance, 1e-12)};
    for (const RadialPart *part = basis->radial; part < basis->radial + basis->n_radial; part++)
        fit->prior.parts[fit->prior.n_parts++] = (PriorPart){part->first, part->term.count, 1};
    fit->prior.parts[fit->prior.n_parts++] = (PriorPart){basis->first_linear, basis->features.count, 1};
    return open_rows(fit, arena) && lines_new(run, arena, fit->outputs + 1, basis->width, &fit->whole) &&
           lines_copy(run, arena, &fit->whole, &fit->last) && lines_copy(run, arena, &fit->whole, &fit->sums) &&
           curvature_open(run, arena, &fit->frame, &fit->rows->guide->weights, &fit->rows->training->held,
                          &fit->curvature);
}

/* The variances follow the point that Newton's step would reach, which costs no pass over the rows. Returns whether
 * they had settled already. The curvature is left factored, under the variances or ones near them. */
static bool settle_variances(Fit *fit, Arena *arena, const Lines *point, int most_updates) {
    Lines gradient, ahead;
    for (int updates = 0;; updates++) {
        if (!curvature_factor(&fit->curvature, arena, &fit->prior, point) || updates == most_updates ||
            !lines_new(fit->run, arena, point->count, point->width, &gradient) ||
            !lines_new(fit->run, arena, point->count, point->width, &ahead))
            return false;
        evaluate(fit, point, &gradient);
        precondition(fit, &gradient, &ahead);
        lines_mix(&ahead, -1, 1, point);
        if (update_variances(fit, arena, fit->was_misled ? point : &ahead) < SETTLED)
            return updates == 0;
    }
}

/* Returns whether it was misled. */
static bool run_rounds(Fit *fit, const Lines *point) {
    Objective objective = {fit, evaluate, precondition, .least_scale = fit->was_misled ? 0 : LEAST_SCALE};
    Minimum minimum = {0};
    Arena arena = {0};
    bool is_last = false;
    for (size_t p = 0; p < fit->prior.n_parts; p++)
        fit->prior.parts[p].variance = 1;
    for (int round = 0; !is_last && !minimum.has_given_up && run_ok(fit->run); round++) {
        /* A search that took many steps has moved far, or was guided badly. */
        if (round == 0 || minimum.steps >= STEPS_PER_ROUND / 3)
            curvature_measure(&fit->curvature, point);
        int most_updates = round == 0 && fit->was_misled ? 0 : UPDATES_PER_ROUND;
        bool had_settled = run_ok(fit->run) && settle_variances(fit, &arena, point, most_updates);
        is_last = (had_settled && round > 0) || round + 1 == MOST_ROUNDS + fit->was_misled;
        objective.relative_tolerance = is_last ? TOLERANCE : ROUGH_TOLERANCE;
        objective.tolerance = TOLERANCE_PER_WEIGHT * fit->determined * noise_of(fit);
        objective.most_steps = is_last ? 4 * (size_t)STEPS_PER_ROUND : STEPS_PER_ROUND;
        if (run_ok(fit->run))
            minimise(fit->run, &objective, point, &minimum);
    }
    arena_free(&arena);
    return minimum.has_given_up && run_ok(fit->run);
}

bool fit_all_rows(Run *run, const AllRows *rows, Basis *basis, Posterior *posterior, const Lines *weights) {
    Arena arena = {0};
    Fit fit = {run,
               rows,
               basis,
               posterior,
               {basis, &rows->guide->model, rows->training->units, weights->count},
               .outputs = weights->count,
               .loss = NAN};
    Lines point;
    if (open_problem(&fit, &arena) && lines_new(run, &arena, weights->count + 1, weights->width, &point)) {
        Lines moved = point_weights(&point);
        lines_mix(&moved, 0, 1, weights);
        *point_slope(&point) = posterior->slope;
        fit.was_misled = fit.curvature.takes_all = whiten_weights(run, basis, &moved) && run_rounds(&fit, &point);
        if (fit.was_misled)
            run_rounds(&fit, &point);
        unwhiten_weights(basis, &moved);
        lines_mix(weights, 0, 1, &moved);
        for (size_t p = 0; p < basis->n_radial; p++)
            basis->radial[p].term.variance *= fit.prior.parts[p].variance;
        basis->linear.variance *= fit.prior.parts[basis->n_radial].variance;
        posterior->slope = *point_slope(&point);
        posterior->determined = fmax(0, fit.determined);
    }
    arena_free(&arena);
    return run_ok(run);
}
