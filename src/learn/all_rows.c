/* The solver works in white coordinates, under the variances that the basis comes with. */
#include "learn/all_rows.h"

#include "base/dense.h"
#include "kernel/cholesky.h"
#include "learn/functions.h"
#include "learn/solver.h"
#include "learn/whitening.h"

#include <math.h>

/* The curvature is measured on so many rows for each function of the basis, in blocks. */
enum { ROWS_PER_FUNCTION = 5, BLOCK_ROWS = 768 };
enum { MOST_ROUNDS = 3, UPDATES_PER_ROUND = 2, STEPS_PER_ROUND = 25, N_PROBES = 16 };
/* As parts of the objective. Between rounds it need only be near. */
static const double TOLERANCE = 2e-4, ROUGH_TOLERANCE = 3e-3;
/* Chance gives each weight that the rows determine half a nat of the fit. The search may leave so many. */
static const double TOLERANCE_PER_WEIGHT = 0.02;
/* In one update a variance changes by at most this factor. By less than the second it has settled. */
static const double MOST_CHANGE = 5, SETTLED = 1.5;

/* The curvature is in floats. This part of its diagonal is more than their rounding could take from it. */
static const double DAMPING = 3e-5, DAMPING_IN_DOUBLES = 1e-12;
/* If that hides about so many directions, as where columns are nearly alike or there is little noise, it takes doubles.
 */
static const double MOST_DAMPED = 2;
/* Newton's steps may prove this much too long, if rows that were left out of the curvature matter. */
static const double LEAST_SCALE = 0.02;

/* The weights that share a variance. The linear ones come last. */
typedef struct {
    size_t first, count;
    double variance;
} Part;

typedef struct {
    Run *run;
    const AllRows *rows;
    const Basis *basis;
    const Posterior *posterior;
    Frame frame;
    RowSums here, further;
    const Model *sent;
    size_t outputs;
    Part parts[MOST_RADIAL_PARTS + 1];
    size_t n_parts;
    Lines whole;         /* the point as plain weights, with the guide's in them */
    Lines gram;          /* of the dense functions, under the rows' curvatures */
    double *diagonal;    /* the same for each of the other features alone */
    Lines cross, solved; /* between the guide and the functions; and that through the preconditioner */
    double guide_curvature, slope_curvature;
    Cholesky curvature;
    bool is_double;   /* the curvature */
    bool was_misled;  /* by it. Then it takes all the held rows, and the variances follow only points that were reached.
                       */
    Lines last, sums; /* the latest point, and the loss's gradient there */
    double loss, determined;
} Fit;

static Lines weights_in(const Fit *fit, const Lines *point) {
    return lines_part(point, 0, fit->outputs);
}

static double *slope_in(const Lines *point) {
    return point->at[point->count - 1];
}

static double slope_precision(const Fit *fit) {
    return 1 / fmax(fit->posterior->mean.slope_variance, 1e-12);
}

static double offset_precision(const Fit *fit) {
    return 1 / fmax(fit->posterior->mean.offset_variance, 1e-6);
}

static double part_norm(const Fit *fit, const Part *part, const Lines *point) {
    double norm = 0;
    for (size_t c = 0; c < fit->outputs; c++)
        norm += dense_dot(point->at[c] + part->first, point->at[c] + part->first, part->count);
    return norm;
}

static double linear_precision(const Fit *fit) {
    return 1 / fit->parts[fit->n_parts - 1].variance;
}

static double add_prior(const Fit *fit, const Lines *point, const Lines *gradient) {
    size_t constant = fit->basis->constant;
    double change = *slope_in(point) - fit->posterior->mean.slope, sum = change * change * slope_precision(fit);
    *slope_in(gradient) += change * slope_precision(fit);
    for (size_t c = 0; c < fit->outputs; c++) {
        change = point->at[c][constant] - fit->posterior->offset_means[c];
        sum += change * change * offset_precision(fit);
        gradient->at[c][constant] += change * offset_precision(fit);
    }
    for (const Part *part = fit->parts; part < fit->parts + fit->n_parts; part++) {
        sum += part_norm(fit, part, point) / part->variance;
        for (size_t c = 0; c < fit->outputs; c++)
            for (size_t i = part->first; i < part->first + part->count; i++)
                gradient->at[c][i] += point->at[c][i] / part->variance;
    }
    return sum / 2;
}

static void take_whole(const Fit *fit, const Lines *point) {
    Lines weights = weights_in(fit, &fit->whole);
    lines_mix(&fit->whole, 0, 1, point);
    unwhiten_weights(fit->basis, &weights);
    lines_mix(&weights, 1, *slope_in(point), &fit->rows->guide->weights);
}

static void sum_over_rows(Fit *fit) {
    const LargeTable *table = fit->rows->table;
    const Lines *sums = &fit->sums;
    lines_mix(sums, 0, 0, NULL);
    fit->loss = fit->sent ? sums_ask(fit->run, &fit->frame, fit->sent, table->summer, table->user, &fit->whole, sums)
                          : row_sums_add(fit->run, &fit->here, &fit->whole, sums);
    fit->loss += row_sums_add(fit->run, &fit->further, &fit->whole, sums);
    Lines by_weights = weights_in(fit, sums);
    *slope_in(sums) += lines_inner(&by_weights, &fit->rows->guide->weights);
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

static void solve_weights(const Fit *fit, const Lines *gradient, const Lines *step) {
    const Basis *basis = fit->basis;
    cholesky_solve(fit->run, &fit->curvature, gradient, step);
    for (size_t c = 0; c < fit->outputs; c++)
        for (size_t i = basis->dense_width; i < basis->width; i++)
            step->at[c][i] = gradient->at[c][i] / (fit->diagonal[i - basis->dense_width] + linear_precision(fit));
}

/* Newton's step under the measured curvature, with the slope eliminated. */
static void precondition(void *context, const Lines *gradient, const Lines *step) {
    const Fit *fit = context;
    Lines by_weights = weights_in(fit, gradient), weights = weights_in(fit, step);
    lines_mix(step, 0, 0, NULL);
    solve_weights(fit, &by_weights, &weights);
    *slope_in(step) =
        (*slope_in(gradient) - lines_inner(&fit->cross, &weights)) / (slope_precision(fit) + fit->slope_curvature);
    lines_mix(&weights, 1, -*slope_in(step), &fit->solved);
}

/* A row with less than the mean curvature is kept by that share, and then has the mean. That saves more time than it
 * adds noise. */
static void thin_out(Reals *values, double *curvatures) {
    double mean = dense_sum(curvatures, values->count) / (double)values->count, owed = mean / 2;
    size_t count = 0;
    for (size_t r = 0; r < values->count; r++) {
        owed += fmin(curvatures[r], mean);
        if (owed >= mean) {
            owed -= mean;
            values->at[count] = values->at[r];
            curvatures[count++] = fmax(curvatures[r], mean);
        }
    }
    values->count = count;
}

/* Overwrites the values. */
static bool add_gram(const Fit *fit, Arena *arena, const Reals *values, const double *curvatures) {
    Panels white, by_row;
    for (size_t r = 0; r < values->count; r++)
        reals_set_line(values, r, sqrt(curvatures[r]), values, r);
    return whiten_values(fit->run, arena, fit->basis, values, &white) &&
           panels_transposed(fit->run, arena, &white, &by_row) &&
           (!fit->is_double || panels_widened(fit->run, arena, &by_row, &by_row)) &&
           panels_add_upper(fit->run, &by_row, &by_row, &fit->gram);
}

static size_t count_curvature_rows(const Fit *fit) {
    return smaller_size(fit->rows->training->held.count,
                        fit->was_misled ? SIZE_MAX : ROWS_PER_FUNCTION * fit->basis->width);
}

static bool add_curvature(Fit *fit, Arena *arena, const Examples *rows, const Lines *plain) {
    Run *run = fit->run;
    const Basis *basis = fit->basis;
    Lines weights = weights_in(fit, plain), guide, values, slopes;
    Design design;
    double *curvatures = arena_buffer(arena, rows->count, sizeof *curvatures);
    if (!design_new(run, arena, basis, rows->rows, rows->count, &design) ||
        !lines_new(run, arena, fit->outputs, rows->count, &guide) || !lines_copy(run, arena, &guide, &values) ||
        !lines_copy(run, arena, &guide, &slopes) ||
        !design_values(run, basis, &design, &fit->rows->guide->weights, &guide) ||
        !functions_add_values(run, fit->frame.guide, fit->frame.units.spread, rows->rows, &guide) ||
        !design_values(run, basis, &design, &weights, &values))
        return false;
    lines_mix(&values, 1, *slope_in(plain), &guide);
    likelihood_loss(rows, &values, &slopes, curvatures);
    for (size_t c = 0; c < fit->outputs; c++)
        for (size_t r = 0; r < rows->count; r++)
            slopes.at[c][r] = curvatures[r] * guide.at[c][r];
    fit->guide_curvature += lines_inner(&slopes, &guide);
    for (size_t r = 0; basis->dense_width < basis->width && r < rows->count; r++) {
        for (size_t entry = 0; entry < design.coded[r].count; entry++) {
            int32_t slot = features_slot(&basis->features, row_index(&design.coded[r], entry));
            if (slot >= 0)
                fit->diagonal[slot] += basis->linear.variance * curvatures[r] *
                                       pow(row_value(&design.coded[r], entry) - basis->centres[slot], 2);
        }
    }
    if (!design_add_sums(run, basis, &design, &slopes, &fit->cross))
        return false;
    if (count_curvature_rows(fit) < fit->rows->training->held.count)
        thin_out(&design.dense, curvatures);
    return add_gram(fit, arena, &design.dense, curvatures);
}

static bool measure_curvature(Fit *fit, const Lines *point) {
    const Examples *held = &fit->rows->training->held;
    const Basis *basis = fit->basis;
    size_t count = count_curvature_rows(fit);
    Random random = random_stream(0, STREAM_SAMPLE, 1);
    lines_mix(&fit->gram, 0, 0, NULL);
    lines_mix(&fit->cross, 0, 0, NULL);
    memset(fit->diagonal, 0, (basis->width - basis->dense_width) * sizeof(double));
    fit->guide_curvature = 0;
    Arena arena = {0};
    Lines weights = weights_in(fit, &fit->whole);
    lines_mix(&fit->whole, 0, 1, point);
    unwhiten_weights(basis, &weights);
    for (size_t first = 0; first < count && run_continues(fit->run); first += BLOCK_ROWS) {
        size_t picks[BLOCK_ROWS], n_picked = smaller_size(BLOCK_ROWS, count - first);
        Examples rows;
        for (size_t i = 0; i < n_picked; i++)
            picks[i] = random_stratified(&random, first + i, count, held->count);
        bool ok = examples_pick(&arena, held, picks, n_picked, &rows) || run_out_of_memory(fit->run);
        for (size_t i = 0; ok && i < n_picked; i++)
            rows.weights[i] *= (double)held->count / (double)count;
        if (ok)
            add_curvature(fit, &arena, &rows, &fit->whole);
        arena_recycle(&arena);
    }
    arena_free(&arena);
    whiten_sums(basis, &fit->cross);
    return run_ok(fit->run);
}

static bool factor_curvature(Fit *fit, Arena *arena) {
    size_t width = fit->basis->dense_width;
    double *diagonal = arena_buffer(arena, width, sizeof *diagonal);
    if (!run_granted(fit->run, arena))
        return false;
    for (size_t i = 0; i < width; i++) /* where nothing stands, any number will do */
        diagonal[i] = i == fit->basis->constant ? offset_precision(fit) : 1;
    for (const Part *part = fit->parts; part < fit->parts + fit->n_parts; part++)
        for (size_t i = part->first; i < smaller_size(width, part->first + part->count); i++)
            diagonal[i] = 1 / part->variance;
    for (size_t i = 0; i < width; i++)
        diagonal[i] += (fit->is_double ? DAMPING_IN_DOUBLES : DAMPING) * fit->gram.at[i][i];
    if (!panels_buffer(fit->run, arena, width, width, fit->is_double, &fit->curvature.upper) ||
        !cholesky_fill(fit->run, write_kept_line, &fit->gram, diagonal, &fit->curvature) ||
        !cholesky_expect(fit->run, arena, fit->outputs, &fit->curvature))
        return false;
    solve_weights(fit, &fit->cross, &fit->solved);
    fit->slope_curvature = fmax(0, fit->guide_curvature - lines_inner(&fit->cross, &fit->solved));
    return run_ok(fit->run);
}

static double count_damped(const Fit *fit) {
    double count = 0;
    for (size_t i = 0; i < fit->gram.count; i++)
        count += DAMPING * fit->gram.at[i][i] / pow(panels_get(&fit->curvature.upper, i, i), 2);
    return count;
}

static bool factor_precisely(Fit *fit, Arena *arena, const Lines *point) {
    if (!factor_curvature(fit, arena) || fit->is_double || count_damped(fit) <= MOST_DAMPED)
        return run_ok(fit->run);
    arena_recycle(arena);
    fit->is_double = true;
    return measure_curvature(fit, point) && factor_curvature(fit, arena);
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

/* With H the curvature, the rows leave the trace of H^-1 over a part, by its variance, undetermined. That trace is the
 * mean of z' H^-1 z over probes z that have random signs there (Hutchinson 1989). */
static bool probe_undetermined(const Fit *fit, Arena *arena, double *undetermined) {
    const Basis *basis = fit->basis;
    Random random = random_stream(0, STREAM_SAMPLE, 3);
    Reals probes;
    Panels white;
    if (!reals_buffer(fit->run, arena, fit->n_parts * N_PROBES, basis->dense_width, false, &probes))
        return false;
    for (size_t i = 0; i < probes.count; i++) {
        const Part *part = &fit->parts[i / N_PROBES];
        float *signs = memset(probes.at[i], 0, probes.width * sizeof *signs);
        for (size_t a = part->first; a < smaller_size(probes.width, part->first + part->count); a++)
            signs[a] = random_next(&random) % 2 ? 1 : -1;
    }
    if (!reals_convert(fit->run, arena, &probes, fit->is_double, &probes) ||
        !panels_of_columns(fit->run, arena, &probes, &white) || !cholesky_whiten(fit->run, &fit->curvature, 0, &white))
        return false;
    for (size_t i = 0; i < white.width; i++)
        for (size_t a = 0; a < white.count; a++)
            undetermined[i / N_PROBES] +=
                pow(panels_get(&white, a, i), 2) / N_PROBES / fit->parts[i / N_PROBES].variance;
    for (size_t i = 0; i < basis->width - basis->dense_width; i++)
        undetermined[basis->n_radial] += linear_precision(fit) / (fit->diagonal[i] + linear_precision(fit));
    return true;
}

/* Returns the greatest factor by which a variance has changed. */
static double update_variances(Fit *fit, Arena *arena, const Lines *point) {
    double undetermined[MOST_RADIAL_PARTS + 1] = {0}, noise = noise_of(fit), greatest = 1;
    if (!probe_undetermined(fit, arena, undetermined))
        return 1;
    fit->determined = 0;
    for (Part *part = fit->parts; part < fit->parts + fit->n_parts; part++) {
        double determined = (double)part->count - undetermined[part - fit->parts];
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
    fit->diagonal = arena_buffer(arena, basis->width - basis->dense_width, sizeof(double));
    bool ok = open_rows(fit, arena) && lines_new(run, arena, fit->outputs + 1, basis->width, &fit->whole) &&
              lines_copy(run, arena, &fit->whole, &fit->last) && lines_copy(run, arena, &fit->whole, &fit->sums) &&
              lines_buffer(run, arena, basis->dense_width, basis->dense_width, &fit->gram) &&
              lines_new(run, arena, fit->outputs, basis->width, &fit->cross) &&
              lines_new(run, arena, fit->outputs, basis->width, &fit->solved);
    for (const RadialPart *part = basis->radial; part < basis->radial + basis->n_radial; part++)
        fit->parts[fit->n_parts++] = (Part){part->first, part->term.count, 1};
    fit->parts[fit->n_parts++] = (Part){basis->first_linear, basis->features.count, 1};
    return ok;
}

/* The variances follow the point that Newton's step would reach, which costs no pass over the rows. Returns whether
 * they had settled already. The curvature is left factored, under the variances or ones near them. */
static bool settle_variances(Fit *fit, Arena *arena, const Lines *point, int most_updates) {
    Lines gradient, ahead;
    for (int updates = 0;; updates++) {
        arena_recycle(arena);
        if (!factor_precisely(fit, arena, point) || updates == most_updates ||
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
    for (size_t p = 0; p < fit->n_parts; p++)
        fit->parts[p].variance = 1;
    for (int round = 0; !is_last && !minimum.has_given_up && run_ok(fit->run); round++) {
        /* A search that took many steps has moved far, or was guided badly. */
        if (round == 0 || minimum.steps >= STEPS_PER_ROUND / 3)
            measure_curvature(fit, point);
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
        Lines moved = weights_in(&fit, &point);
        lines_mix(&moved, 0, 1, weights);
        *slope_in(&point) = posterior->slope;
        fit.was_misled = whiten_weights(run, basis, &moved) && run_rounds(&fit, &point);
        if (fit.was_misled)
            run_rounds(&fit, &point);
        unwhiten_weights(basis, &moved);
        lines_mix(weights, 0, 1, &moved);
        for (size_t p = 0; p < basis->n_radial; p++)
            basis->radial[p].term.variance *= fit.parts[p].variance;
        basis->linear.variance *= fit.parts[basis->n_radial].variance;
        posterior->slope = *slope_in(&point);
        posterior->determined = fmax(0, fit.determined);
    }
    arena_free(&arena);
    return run_ok(run);
}
