#include "solver/rounding.h"

#include "kernel/quantised_points.h"

#include <math.h>

/* The part of the tolerance that the rounding of floats may take. */
static const double MOST_ROUNDING = 1.0 / 3;
/* Quantised points cannot show which rows lie near the margin, once their error bound is so many times their tolerance.
 */
static const double MOST_QUANTISED_ERROR_BOUND = 4;

Rounding rounding_start(const KernelForm *form, const Submatrix *submatrix) {
    const Points *points = submatrix->points;
    Rounding rounding = {points, .coupling = 1, .overlap = 1};
    rounding.may_overlap_less =
        !points->format.is_double && points->format.kernel.kind == KERNEL_RBF && form_is_plain(form);
    for (size_t i = 0; i < form->n_domains * form->n_domains; i++)
        rounding.coupling = fmax(rounding.coupling, fabs(form->coupling[i]));
    size_t longest = submatrix->point_at[0];
    for (size_t i = 1; i < submatrix->count; i++)
        if (points->h[submatrix->point_at[i]] < points->h[longest])
            longest = submatrix->point_at[i];
    rounding.longest = point_length(points, longest);
    return rounding;
}

void rounding_count_move(Rounding *rounding, size_t point, double from, double to) {
    const Points *points = rounding->points;
    if (from == to || points->format.is_double)
        return;
    double error = points->format.is_quantised
                       ? quantised_spread(points, point)
                       : rounding->coupling *
                             point_format_rounding(&points->format, point_length(points, point), rounding->longest);
    rounding->squares += (to * to - from * from) * error * error;
    rounding->sizes += (fabs(to) - fabs(from)) * error;
}

void rounding_measure_overlap(Rounding *rounding, Gram *gram) {
    enum { ROWS = 4 };
    if (!rounding->may_overlap_less)
        return;
    size_t count = gram->columns.members.count;
    double squares[ROWS] = {0};
    const float *rows[ROWS];
    for (size_t r = 0; r < ROWS; r++)
        rows[r] = gram_row(gram, r * count / ROWS);
    for (size_t c = 0; c < count; c++)
        for (size_t r = 0; r < ROWS; r++)
            squares[r] += (double)rows[r][c] * (double)rows[r][c];
    rounding->overlap = sqrt((squares[0] + squares[1] + squares[2] + squares[3]) / (double)(ROWS * count));
}

double rounding_gain_error(const Rounding *rounding) {
    return rounding->points->format.is_quantised
               ? 0
               : rounding->overlap * summed_rounding(rounding->squares, rounding->sizes);
}

bool rounding_is_too_great(const Rounding *rounding, double tolerance) {
    if (rounding->points->format.is_quantised)
        return !(quantised_error_bound((QuantisedSum){rounding->squares, 0}, 0) <=
                 MOST_QUANTISED_ERROR_BOUND * tolerance);
    return !(rounding_gain_error(rounding) <= MOST_ROUNDING * tolerance);
}
