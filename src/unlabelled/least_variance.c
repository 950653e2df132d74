/* A label at row j takes u u' / (u_j + noise) off the covariance C, where u is C's column j. So it lowers the weighted
 * variance by (C W C)_jj / (C_jj + noise). The same step with a negative noise takes a label back. C itself is never
 * formed: it is the prior's K less the steps so far. */
#include "unlabelled/least_variance.h"

#include "base/dense.h"
#include "kernel/algebra.h"

#include <string.h>

typedef struct {
    const Experiment *experiment;
    Lines squared;               /* K W K */
    size_t n_steps;              /* so far */
    Lines columns, images;       /* per step: u, and K W u */
    double *divisors, *factors;  /* per step: u_j + noise, and room */
    double *variances, *squares; /* the diagonals of C and of C W C */
    double *weighted, *product;  /* room for W u and C W u */
} Remainder;

static bool remainder_open(Run *run, Arena *arena, const Experiment *experiment, size_t most_steps,
                           Remainder *remainder) {
    const Lines *prior = &experiment->covariance;
    size_t count = prior->count;
    Lines squared, vectors;
    if (!lines_new(run, arena, count, count, &squared) || !lines_new(run, arena, 4, count, &vectors) ||
        !lines_add_gram(run, reals_of(prior), experiment->weights, &squared))
        return false;
    *remainder = (Remainder){experiment,
                             squared,
                             .divisors = arena_buffer(arena, most_steps, sizeof(double)),
                             .factors = arena_buffer(arena, most_steps, sizeof(double)),
                             .variances = vectors.at[0],
                             .squares = vectors.at[1],
                             .weighted = vectors.at[2],
                             .product = vectors.at[3]};
    for (size_t row = 0; row < count; row++) {
        for (size_t other = 0; other < row; other++)
            squared.at[row][other] = squared.at[other][row];
        remainder->variances[row] = prior->at[row][row];
        remainder->squares[row] = squared.at[row][row];
    }
    return lines_new(run, arena, most_steps, count, &remainder->columns) &&
           lines_new(run, arena, most_steps, count, &remainder->images);
}

static void take_step(Remainder *remainder, size_t row, double noise) {
    const Experiment *experiment = remainder->experiment;
    size_t step = remainder->n_steps++, count = experiment->covariance.count, bytes = count * sizeof(double);
    Lines columns = lines_part(&remainder->columns, 0, step), images = lines_part(&remainder->images, 0, step);
    double *column = memcpy(remainder->columns.at[step], experiment->covariance.at[row], bytes);
    double *image = memcpy(remainder->images.at[step], remainder->squared.at[row], bytes);
    for (size_t s = 0; s < step; s++)
        remainder->factors[s] = -columns.at[s][row] / remainder->divisors[s];
    lines_combine(&columns, remainder->factors, column);
    lines_combine(&images, remainder->factors, image);

    for (size_t r = 0; r < count; r++)
        remainder->weighted[r] = experiment->weights[r] * column[r];
    for (size_t s = 0; s < step; s++)
        remainder->factors[s] = -lines_dot(&columns, s, remainder->weighted) / remainder->divisors[s];
    lines_combine(&columns, remainder->factors, memcpy(remainder->product, image, bytes));

    double divisor = remainder->divisors[step] = column[row] + noise;
    double square = dense_dot(column, remainder->weighted, count);
    for (size_t r = 0; r < count; r++) {
        double part = column[r] / divisor;
        remainder->squares[r] += part * (part * square - 2 * remainder->product[r]);
        remainder->variances[r] -= part * column[r];
    }
}

/* What a label says of its own row does not count, or rows that lie alone would be picked. */
static size_t best_row(const Remainder *remainder, const bool *is_picked) {
    const Experiment *experiment = remainder->experiment;
    size_t best = SIZE_MAX;
    double most = 0;
    for (size_t row = 0; row < experiment->n_unlabelled; row++) {
        double variance = remainder->variances[row];
        double gain = (remainder->squares[row] - experiment->weights[row] * variance * variance) /
                      (variance + experiment->noises[row]);
        if (!is_picked[row] && (best == SIZE_MAX || gain > most)) {
            best = row;
            most = gain;
        }
    }
    return best;
}

bool least_variance_pick(Run *run, const Experiment *experiment, size_t wanted, size_t n_exchanges, size_t *picks) {
    Arena arena = {0};
    Remainder remainder;
    size_t count = experiment->covariance.count, n_labelled = count - experiment->n_unlabelled;
    bool *is_picked = arena_array(&arena, count, sizeof *is_picked);
    bool ok = remainder_open(run, &arena, experiment, n_labelled + wanted + 2 * n_exchanges, &remainder);
    for (size_t row = experiment->n_unlabelled; ok && row < count && run_continues(run); row++)
        take_step(&remainder, row, experiment->noises[row]);
    for (size_t turn = 0; ok && turn < wanted + n_exchanges && run_continues(run); turn++) {
        size_t *pick = &picks[turn % wanted];
        if (turn >= wanted) {
            is_picked[*pick] = false;
            take_step(&remainder, *pick, -experiment->noises[*pick]);
        }
        *pick = best_row(&remainder, is_picked);
        is_picked[*pick] = true;
        take_step(&remainder, *pick, experiment->noises[*pick]);
    }
    arena_free(&arena);
    return run_ok(run);
}
