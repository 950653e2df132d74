#include "page/plots.h"

#include <math.h>

enum { SIDE = 270, MARGIN = 56, TOP = 10, NAME_ROOM = 190, RANGE_WIDTH = 420, LINE_HEIGHT = 21, LONGEST_NAME = 26 };

/* Maps values to pixels. */
typedef struct {
    double least, greatest, step;
    double first, last;
} Axis;

static void take_in(Axis *axis, double value) {
    axis->least = fmin(axis->least, value);
    axis->greatest = fmax(axis->greatest, value);
}

/* Widens it to round ticks. */
static void settle(Axis *axis) {
    if (!(axis->greatest - axis->least > 1e-9 * fabs(axis->greatest))) {
        axis->least = isfinite(axis->least) ? axis->least - fmax(1, fabs(axis->least) / 10) : 0;
        axis->greatest = axis->least + 2 * fmax(1, fabs(axis->least) / 10);
    }
    double rough = (axis->greatest - axis->least) /
                   fmin(6, fabs(axis->last - axis->first) / (axis->last > axis->first ? 45 : 35)),
           unit = pow(10, floor(log10(rough)));
    axis->step = unit * (rough > 5 * unit ? 10 : rough > 2 * unit ? 5 : rough > unit ? 2 : 1);
    axis->least = floor(axis->least / axis->step + 1e-9) * axis->step;
    axis->greatest = ceil(axis->greatest / axis->step - 1e-9) * axis->step;
}

static double pixel(const Axis *axis, double value) {
    return axis->first + (axis->last - axis->first) * (value - axis->least) / (axis->greatest - axis->least);
}

static void put_line(const Page *page, const char *style, double x1, double y1, double x2, double y2) {
    if (isfinite(x1 + y1 + x2 + y2))
        HTML_PRINT(page, "<path class=\"%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", style, x1, y1, x2, y2);
}

static void put_dot(const Page *page, double x, double y) {
    HTML_PRINT(page, "<circle class=\"dot\" cx=\"%.1f\" cy=\"%.1f\" r=\"4\"/>\n", x, y);
}

static void put_label(const Page *page, double x, double y, const char *anchor, const char *text, size_t most) {
    HTML_PRINT(page, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
    html_text(page, text, most);
    html_put(page, "</text>\n");
}

/* Lines of the grid run from `from` to `to`, where their numbers stand. */
static void put_ticks(const Page *page, const Axis *axis, bool is_upright, double from, double to) {
    for (int i = 0; i < 12 && axis->least + (i - 0.5) * axis->step < axis->greatest; i++) {
        double value = round(axis->least / axis->step + i) * axis->step + 0.0, at = pixel(axis, value);
        put_line(page, "grid", is_upright ? from : at, is_upright ? at : from, is_upright ? to : at,
                 is_upright ? at : to);
        HTML_PRINT(page, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%g</text>\n", is_upright ? to - 6 : at,
                   is_upright ? at + 4 : to + 16, is_upright ? "end" : "middle", value);
    }
}

static void begin_plot(const Page *page, double width, double height, const char *kind, const char *title) {
    HTML_PRINT(
        page,
        "<svg class=\"%s\" role=\"img\" width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" aria-label=\"%s\">\n",
        kind, width, height, width, height, title);
}

static void begin_frame(const Page *page, const Axis *x, const Axis *y, const char *x_title, const char *y_title) {
    begin_plot(page, x->last + 24, y->first + (*x_title ? 44 : 24), *x_title ? "curve" : "effect", y_title);
    put_ticks(page, x, false, y->last, y->first);
    put_ticks(page, y, true, x->last, x->first);
    put_label(page, (x->first + x->last) / 2, y->first + 36, "middle", x_title, SIZE_MAX);
    HTML_PRINT(page, "<text transform=\"translate(14 %.0f) rotate(-90)\" text-anchor=\"middle\">%s</text>\n",
               (y->first + y->last) / 2, y_title);
}

void plot_curve(const Page *page, const Report *table, Curve curve) {
    Axis x = {INFINITY, -INFINITY, .first = MARGIN + 14, .last = MARGIN + 14 + SIDE};
    for (size_t row = 0; row < table->n_rows; row++)
        for (const char *const *column = (const char *[]){curve.x, curve.y, "low", "high", NULL}; *column; column++)
            take_in(&x, cell_at(table, row, *column));
    settle(&x);
    Axis y = {x.least, x.greatest, x.step, TOP + SIDE, TOP};
    begin_frame(page, &x, &y, curve.x_title, curve.y_title);
    put_line(page, "guide", x.first, y.first, x.last, y.last);
    for (size_t row = 0; row < table->n_rows; row++) {
        double across = pixel(&x, cell_at(table, row, curve.x)), up = pixel(&y, cell_at(table, row, curve.y));
        if (curve.has_dots) {
            put_line(page, "line", across, pixel(&y, cell_at(table, row, "low")), across,
                     pixel(&y, cell_at(table, row, "high")));
            put_dot(page, across, up);
        } else if (row > 0) {
            put_line(page, "line", pixel(&x, cell_at(table, row - 1, curve.x)),
                     pixel(&y, cell_at(table, row - 1, curve.y)), across, up);
        }
    }
    html_put(page, "</svg>\n");
}

static Axis axis_of_series(const Report *table, const Series *series, double first, double last) {
    Axis axis = {0, 0, .first = first, .last = last};
    for (size_t row = series->first; row < series->first + series->count; row++) {
        take_in(&axis, cell_at(table, row, series->y));
        take_in(&axis, cell_at(table, row, series->other));
    }
    axis.least = fmax(axis.least, series->floor);
    settle(&axis);
    return axis;
}

void plot_lines(const Page *page, const Report *table, Series series) {
    Axis x = {INFINITY, -INFINITY, .first = MARGIN + 14, .last = MARGIN + 14 + (series.is_low ? 0.85 : 1) * SIDE};
    for (size_t row = series.first; row < series.first + series.count; row++)
        take_in(&x, cell_at(table, row, series.x));
    settle(&x);
    Axis y = axis_of_series(table, &series, TOP + (series.is_low ? 0.6 : 1) * SIDE, TOP);
    begin_frame(page, &x, &y, series.x_title, series.y_title);
    put_line(page, "guide", x.first, pixel(&y, 0), x.last, pixel(&y, 0));
    for (const char *const *column = (const char *[]){series.other, series.y, NULL}; *column; column++)
        for (size_t row = series.first + 1; row < series.first + series.count; row++)
            if (fmin(cell_at(table, row - 1, *column), cell_at(table, row, *column)) >= y.least)
                put_line(page, *column == series.y ? "line" : "other", pixel(&x, cell_at(table, row - 1, series.x)),
                         pixel(&y, cell_at(table, row - 1, *column)), pixel(&x, cell_at(table, row, series.x)),
                         pixel(&y, cell_at(table, row, *column)));
    html_put(page, "</svg>\n");
}

void plot_categories(const Page *page, const Report *table, Series series) {
    Axis x = axis_of_series(table, &series, 2 * MARGIN, MARGIN + 14 + 0.85 * SIDE);
    double bottom = TOP + LINE_HEIGHT * (double)series.count;
    begin_plot(page, x.last + 24, bottom + 44, "effect", series.y_title);
    put_ticks(page, &x, false, TOP, bottom);
    put_line(page, "guide", pixel(&x, 0), TOP, pixel(&x, 0), bottom);
    put_label(page, (x.first + x.last) / 2, bottom + 36, "middle", series.y_title, SIZE_MAX);
    for (size_t row = series.first; row < series.first + series.count; row++) {
        double y = TOP + LINE_HEIGHT * ((double)(row - series.first) + 0.5),
               other = pixel(&x, cell_at(table, row, series.other));
        put_label(page, x.first - 10, y + 4, "end", report_cell(table, row, series.x).text, LONGEST_NAME / 2);
        if (!isnan(other))
            HTML_PRINT(page, "<circle class=\"other\" cx=\"%.1f\" cy=\"%.1f\" r=\"5\"/>\n", other, y);
        put_dot(page, pixel(&x, cell_at(table, row, series.y)), y);
    }
    html_put(page, "</svg>\n");
}

void plot_ranges(const Page *page, const Report *table, Ranges ranges) {
    Axis x = {INFINITY, -INFINITY, .first = NAME_ROOM, .last = NAME_ROOM + RANGE_WIDTH};
    double bottom = TOP, y = TOP - LINE_HEIGHT / 2.0;
    take_in(&x, ranges.low ? ranges.guide : 0);
    for (size_t row = ranges.first; row < table->n_rows; row += ranges.step) {
        bottom += isnan(cell_at(table, row, ranges.value)) ? 0 : LINE_HEIGHT;
        take_in(&x, cell_at(table, row, ranges.value));
        take_in(&x, cell_at(table, row, ranges.low));
        take_in(&x, cell_at(table, row, ranges.high));
    }
    settle(&x);
    begin_plot(page, x.last + 24, bottom + 44, "ranges", ranges.title);
    put_ticks(page, &x, false, TOP, bottom);
    put_line(page, "guide", pixel(&x, ranges.guide), TOP, pixel(&x, ranges.guide), bottom);
    put_label(page, (x.first + x.last) / 2, bottom + 36, "middle", ranges.title, SIZE_MAX);
    for (size_t row = ranges.first; row < table->n_rows; row += ranges.step) {
        double at = pixel(&x, cell_at(table, row, ranges.value));
        if (isnan(at))
            continue;
        y += LINE_HEIGHT;
        put_label(page, x.first - 10, y + 4, "end", report_cell(table, row, ranges.name).text, LONGEST_NAME);
        if (ranges.low) {
            put_line(page, "line", pixel(&x, cell_at(table, row, ranges.low)), y,
                     pixel(&x, cell_at(table, row, ranges.high)), y);
            put_dot(page, at, y);
        } else {
            HTML_PRINT(page, "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"14\"/>\n",
                       cell_at(table, row, ranges.marked) == 0 ? "faint" : "dot", x.first, y - 7, at - x.first);
        }
    }
    html_put(page, "</svg>\n");
}
