#include "learn/curvature.h"

#include "base/dense.h"
#include "learn/functions.h"
#include "learn/whitening.h"

#include <math.h>

/* It is measured on so many rows for each function of the basis, in blocks. */
enum { ROWS_PER_FUNCTION = 5, BLOCK_ROWS = 768, N_PROBES = 16 };
/* This part of the diagonal is more than rounding usually takes from it. */
static const double DAMPING_IN_FLOATS = 3e-5, DAMPING_IN_DOUBLES = 1e-12;
/* Floats give way to doubles once that hides about so many directions, as it does where there is little noise. */
static const double MOST_DAMPED = 2;

bool curvature_open(Run *run, Arena *arena, const Frame *frame, const Lines *guide_weights, const Examples *held,
                    Curvature *curvature) {
    const Basis *basis = frame->basis;
    *curvature = (Curvature){run, frame, guide_weights, held,
                             .diagonal = arena_buffer(arena, basis->width - basis->dense_width, sizeof(double))};
    return lines_buffer(run, arena, basis->dense_width, basis->dense_width, &curvature->gram) &&
           lines_new(run, arena, frame->n_outputs, basis->width, &curvature->cross) &&
           lines_new(run, arena, frame->n_outputs, basis->width, &curvature->solved);
}

/* ---- Measuring ---- */

static size_t count_rows(const Curvature *curvature) {
    return smaller_size(curvature->held->count,
                        curvature->takes_all ? SIZE_MAX : ROWS_PER_FUNCTION * curvature->frame->basis->width);
}

/* A row with less than the mean curvature is kept by that share, and then has the mean. That saves more time than it
 * adds noise. */
static void thin_out(double *of_rows, size_t count) {
    double mean = dense_sum(of_rows, count) / (double)count, owed = mean / 2;
    for (size_t r = 0; r < count; r++) {
        owed += fmin(of_rows[r], mean);
        of_rows[r] = owed >= mean ? fmax(of_rows[r], mean) : 0;
        owed -= owed >= mean ? mean : 0;
    }
}

/* Overwrites the values. */
static bool add_gram(const Curvature *curvature, Arena *arena, Reals values, const double *of_rows) {
    Run *run = curvature->run;
    Reals kept = {0, values.width, values.at, values.routines};
    Panels white, by_row;
    for (size_t r = 0; r < values.count; r++)
        if (of_rows[r] > 0)
            reals_set_line(&kept, kept.count++, sqrt(of_rows[r]), &values, r);
    return whiten_values(run, arena, curvature->frame->basis, &kept, &white) &&
           panels_transposed(run, arena, &white, &by_row) &&
           (!curvature->is_double || panels_widened(run, arena, &by_row, &by_row)) &&
           panels_add_upper(run, &by_row, &by_row, &curvature->gram);
}

static void add_diagonal(const Curvature *curvature, const Row *coded, double of_row) {
    const Basis *basis = curvature->frame->basis;
    for (size_t entry = 0; entry < coded->count; entry++) {
        int32_t slot = features_slot(&basis->features, row_index(coded, entry));
        if (slot >= 0)
            curvature->diagonal[slot] +=
                basis->linear.variance * of_row * pow(row_value(coded, entry) - basis->centres[slot], 2);
    }
}

/* The point has plain weights. */
static bool add_rows(Curvature *curvature, Arena *arena, const Examples *rows, const Lines *point) {
    Run *run = curvature->run;
    const Frame *frame = curvature->frame;
    const Basis *basis = frame->basis;
    Lines weights = point_weights(point), guide, values, slopes;
    Design design;
    double *of_rows = arena_buffer(arena, rows->count, sizeof *of_rows);
    if (!design_new(run, arena, basis, rows->rows, rows->count, &design) ||
        !lines_new(run, arena, frame->n_outputs, rows->count, &guide) || !lines_copy(run, arena, &guide, &values) ||
        !lines_copy(run, arena, &guide, &slopes) ||
        !design_values(run, basis, &design, curvature->guide_weights, &guide) ||
        !functions_add_values(run, frame->guide, frame->units.spread, rows->rows, &guide) ||
        !design_values(run, basis, &design, &weights, &values))
        return false;
    lines_mix(&values, 1, *point_slope(point), &guide);
    likelihood_loss(rows, &values, &slopes, of_rows);
    if (count_rows(curvature) < curvature->held->count)
        thin_out(of_rows, rows->count);
    for (size_t c = 0; c < frame->n_outputs; c++)
        for (size_t r = 0; r < rows->count; r++)
            slopes.at[c][r] = of_rows[r] * guide.at[c][r];
    curvature->of_guide += lines_inner(&slopes, &guide);
    for (size_t r = 0; basis->dense_width < basis->width && r < rows->count; r++)
        add_diagonal(curvature, &design.coded[r], of_rows[r]);
    return design_add_sums(run, basis, &design, &slopes, &curvature->cross) &&
           add_gram(curvature, arena, design.dense, of_rows);
}

static bool add_blocks(Curvature *curvature, const Lines *plain) {
    const Examples held = *curvature->held;
    size_t count = count_rows(curvature);
    Random random = random_stream(0, STREAM_SAMPLE, 1);
    Arena arena = {0};
    for (size_t first = 0; first < count && run_continues(curvature->run); first += BLOCK_ROWS) {
        size_t picks[BLOCK_ROWS], n_picked = smaller_size(BLOCK_ROWS, count - first);
        Examples rows;
        for (size_t i = 0; i < n_picked; i++)
            picks[i] = count < held.count ? random_stratified(&random, first + i, count, held.count) : first + i;
        bool ok = examples_pick(&arena, &held, picks, n_picked, &rows) || run_out_of_memory(curvature->run);
        for (size_t i = 0; ok && i < n_picked; i++)
            rows.weights[i] *= (double)held.count / (double)count;
        if (ok)
            add_rows(curvature, &arena, &rows, plain);
        arena_recycle(&arena);
    }
    arena_free(&arena);
    return run_ok(curvature->run);
}

bool curvature_measure(Curvature *curvature, const Lines *point) {
    const Basis *basis = curvature->frame->basis;
    Arena arena = {0};
    Lines plain;
    lines_mix(&curvature->gram, 0, 0, NULL);
    lines_mix(&curvature->cross, 0, 0, NULL);
    memset(curvature->diagonal, 0, (basis->width - basis->dense_width) * sizeof(double));
    curvature->of_guide = 0;
    if (lines_copy(curvature->run, &arena, point, &plain)) {
        Lines weights = point_weights(&plain);
        unwhiten_weights(basis, &weights);
        add_blocks(curvature, &plain);
        whiten_sums(basis, &curvature->cross);
    }
    arena_free(&arena);
    return run_ok(curvature->run);
}

/* ---- Solving ---- */

static bool factor_sum(Curvature *curvature, Arena *arena, const WhitePrior *prior) {
    Run *run = curvature->run;
    size_t width = curvature->gram.count;
    arena_recycle(arena);
    double *diagonal = arena_buffer(arena, width, sizeof *diagonal);
    if (!panels_buffer(run, arena, width, width, curvature->is_double, &curvature->cholesky.upper))
        return false;
    for (size_t i = 0; i < width; i++) /* where nothing stands, any number will do */
        diagonal[i] = i == curvature->frame->basis->constant ? prior->offset_precision : 1;
    for (const PriorPart *part = prior->parts; part < prior->parts + prior->n_parts; part++)
        for (size_t i = part->first; i < smaller_size(width, part->first + part->count); i++)
            diagonal[i] = 1 / part->variance;
    for (size_t i = 0; i < width; i++)
        diagonal[i] += (curvature->is_double ? DAMPING_IN_DOUBLES : DAMPING_IN_FLOATS) * curvature->gram.at[i][i];
    return (curvature->is_double ? cholesky_fill : cholesky_attempt)(run, write_kept_line, &curvature->gram, diagonal,
                                                                     &curvature->cholesky);
}

static bool floats_suffice(const Curvature *curvature) {
    double damped = 0;
    for (size_t i = 0; i < curvature->gram.count; i++)
        damped += DAMPING_IN_FLOATS * curvature->gram.at[i][i] / pow(panels_get(&curvature->cholesky.upper, i, i), 2);
    return damped <= MOST_DAMPED && isfinite(cholesky_log_determinant(&curvature->cholesky));
}

static void solve_weights(const Curvature *curvature, const Lines *gradient, const Lines *step) {
    const Basis *basis = curvature->frame->basis;
    cholesky_solve(curvature->run, &curvature->cholesky, gradient, step);
    for (size_t c = 0; c < gradient->count; c++)
        for (size_t i = basis->dense_width; i < basis->width; i++)
            step->at[c][i] =
                gradient->at[c][i] / (curvature->diagonal[i - basis->dense_width] + curvature->linear_precision);
}

bool curvature_factor(Curvature *curvature, Arena *arena, const WhitePrior *prior, const Lines *point) {
    Run *run = curvature->run;
    if (factor_sum(curvature, arena, prior) && !curvature->is_double && !floats_suffice(curvature)) {
        curvature->is_double = true;
        if (curvature_measure(curvature, point))
            factor_sum(curvature, arena, prior);
    }
    if (!run_ok(run) || !cholesky_expect(run, arena, curvature->cross.count, &curvature->cholesky))
        return false;
    curvature->linear_precision = 1 / prior->parts[prior->n_parts - 1].variance;
    solve_weights(curvature, &curvature->cross, &curvature->solved);
    curvature->of_slope =
        prior->slope_precision + fmax(0, curvature->of_guide - lines_inner(&curvature->cross, &curvature->solved));
    return run_ok(run);
}

/* The slope is eliminated. */
void curvature_solve(const Curvature *curvature, const Lines *gradient, const Lines *step) {
    Lines by_weights = point_weights(gradient), weights = point_weights(step);
    lines_mix(step, 0, 0, NULL);
    solve_weights(curvature, &by_weights, &weights);
    *point_slope(step) = (*point_slope(gradient) - lines_inner(&curvature->cross, &weights)) / curvature->of_slope;
    lines_mix(&weights, 1, -*point_slope(step), &curvature->solved);
}

/* The rows leave the trace of H^-1 over a part, by its variance, undetermined. That trace is the mean of z' H^-1 z over
 * probes z that have random signs there (Hutchinson 1989). */
bool curvature_determined(const Curvature *curvature, Arena *arena, const WhitePrior *prior, double *determined) {
    Run *run = curvature->run;
    const Basis *basis = curvature->frame->basis;
    Random random = random_stream(0, STREAM_SAMPLE, 3);
    Reals probes;
    Panels white;
    if (!reals_buffer(run, arena, prior->n_parts * N_PROBES, basis->dense_width, curvature->is_double, &probes))
        return false;
    for (size_t i = 0; i < probes.count; i++) {
        const PriorPart *part = &prior->parts[i / N_PROBES];
        determined[i / N_PROBES] = (double)part->count;
        memset(probes.at[i], 0, probes.width * probes.routines->real_size);
        for (size_t a = part->first; a < smaller_size(probes.width, part->first + part->count); a++)
            real_set(probes.at[i], a, random_next(&random) % 2 ? 1 : -1, curvature->is_double);
    }
    if (!panels_of_columns(run, arena, &probes, &white) || !cholesky_whiten(run, &curvature->cholesky, 0, &white))
        return false;
    for (size_t i = 0; i < white.width; i++)
        for (size_t a = 0; a < white.count; a++)
            determined[i / N_PROBES] -=
                pow(panels_get(&white, a, i), 2) / N_PROBES / prior->parts[i / N_PROBES].variance;
    for (size_t i = 0; i < basis->width - basis->dense_width; i++)
        determined[prior->n_parts - 1] -=
            curvature->linear_precision / (curvature->diagonal[i] + curvature->linear_precision);
    return true;
}
