#include "solver/rounding.h"

#include "kernel/rough_points.h"

#include <math.h>

/* The part of the tolerance that the rounding of floats may take. */
static const double MOST_ROUNDING = 1.0 / 3;
/* Rough points cannot show which rows lie near the margin, once their doubt is wider than it. */
static const double MOST_ROUGH_DOUBT = 2;

Rounding rounding_start(const KernelForm *form, const Submatrix *submatrix) {
    const Points *points = submatrix->points;
    Rounding rounding = {points, .coupling = 1, .overlap = 1};
    rounding.may_overlap_less = !points->format.wide && points->format.kernel.kind == KERNEL_RBF && form_is_plain(form);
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
    if (from == to || points->format.wide)
        return;
    double error = points->format.is_rough
                       ? rough_spread(points, point)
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

double rounding_slope_error(const Rounding *rounding) {
    return rounding->points->format.is_rough ? 0
                                             : rounding->overlap * summed_rounding(rounding->squares, rounding->sizes);
}

bool rounding_is_too_great(const Rounding *rounding, double tolerance) {
    if (rounding->points->format.is_rough)
        return !(rough_doubt((RoughSum){rounding->squares, 0}, 0) <= MOST_ROUGH_DOUBT);
    return !(rounding_slope_error(rounding) <= MOST_ROUNDING * tolerance);
}
