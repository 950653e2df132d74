/* Plots of a report's tables, in SVG. */
#ifndef ACCGEN_PAGE_PLOTS_H
#define ACCGEN_PAGE_PLOTS_H

#include "page/html.h"

/* One column against another on equal scales, beside the diagonal. Dots have the columns "low" and "high" as whiskers.
 */
typedef struct {
    const char *x, *y, *x_title, *y_title;
    bool has_dots;
} Curve;

void plot_curve(const Page *page, const Report *table, Curve curve);

/* Of some rows: the column `y` against `x`, and beside it `other`, where that has values. The level 0 is dashed. */
typedef struct {
    const char *x, *y, *other, *x_title, *y_title;
    size_t first, count;
    double floor; /* under which the lines are cut off, or NaN */
    bool is_low;
} Series;

void plot_lines(const Page *page, const Report *table, Series series);
/* For an `x` of texts. */
void plot_categories(const Page *page, const Report *table, Series series);

/* A line for each row, from `first` in steps, that has a value. With `low` and `high` it has a dot and whiskers, and
 * else a bar, which is faint if the column `marked` is 0. */
typedef struct {
    const char *name, *value, *low, *high, *marked, *title;
    double guide; /* where a dashed line goes, or NaN */
    size_t first, step;
} Ranges;

void plot_ranges(const Page *page, const Report *table, Ranges ranges);

#endif
