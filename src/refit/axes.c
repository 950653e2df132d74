#include "refit/axes.h"

#include "base/ranking.h"
#include "data/moments.h"

#include <math.h>

enum { MOST_COLUMNS = 256, MOST_SORTED_ROWS = 4096 };
/* Without a schema, a feature is a column if one row in so many has it. */
enum { COLUMN_ONE_IN = 20 };
/* An axis ends where one row in so many lies beyond it. */
enum { TAIL_ONE_IN = 500 };
/* The coarsest axis has so many steps between the quartiles, and each further one so many times more. */
enum { COARSE_STEPS = 4, REFINEMENT = 8 };
enum { MOST_PAIRED_LEVELS = 64, MOST_PAIRED_INTERVALS = 32 };
/* In steps, how far from a level its values may lie; and the share of the distinct values that must be so near. */
static const double LEVEL_TOLERANCE = 0.1, LEAST_ON_LEVELS = 0.8;

bool axis_equal(const Axis *a, const Axis *b) {
    return a->kind == b->kind && a->index == b->index && a->n_cells == b->n_cells && a->origin == b->origin &&
           a->step == b->step;
}

static size_t category_cell(const Axis *axis, const Row *row) {
    for (size_t entry = 0; entry < row->count; entry++) {
        size_t cell = (size_t)((int64_t)row_index(row, entry) - axis->index);
        if (cell < axis->n_cells && row_value(row, entry) == 1)
            return cell;
    }
    return NO_CELL;
}

size_t axis_cell(const Axis *axis, const Row *row) {
    if (axis->kind < AXIS_LEVELS)
        return axis->kind == AXIS_NONE ? 0 : category_cell(axis, row);
    double place = (row_lookup(row, axis->index) - axis->origin) / axis->step + 0.5;
    if (!(place >= 0 && place < (double)axis->n_cells))
        return NO_CELL;
    size_t cell = (size_t)place;
    return axis->kind == AXIS_INTERVALS || fabs(place - 0.5 - (double)cell) <= LEVEL_TOLERANCE ? cell : NO_CELL;
}

/* ---- A column of numbers ---- */

typedef struct {
    int32_t index;
    size_t count;
    Ranked *falling, *gaps; /* the second is room for as many */
} Numbers;

static double quantile(const Numbers *numbers, size_t part, size_t parts) {
    return numbers->falling[(numbers->count - 1) * (parts - part) / parts].key;
}

/* The cells go through `anchor`. If there would be too many, those nearest to the median stay. */
static Axis axis_through(const Numbers *numbers, AxisKind kind, double anchor, double step, size_t most) {
    double low = round((quantile(numbers, 1, TAIL_ONE_IN) - anchor) / step),
           high = round((quantile(numbers, TAIL_ONE_IN - 1, TAIL_ONE_IN) - anchor) / step),
           median = round((quantile(numbers, 1, 2) - anchor) / step), count = fmin(high - low + 1, (double)most);
    low = fmin(fmax(low, median - floor(count / 2)), high + 1 - count);
    return count > 1 && fabs(low) < 1e12 ? (Axis){kind, numbers->index, (size_t)count, anchor + low * step, step}
                                         : NO_AXIS;
}

/* The step is a low one of the gaps between values, and not the least: a mean that fills a gap lies on no level. */
static Axis find_levels(const Numbers *numbers) {
    const Ranked *values = numbers->falling;
    size_t n_gaps = 0, n_on_levels = 1;
    for (size_t i = 1; i < numbers->count; i++)
        if (values[i].key < values[i - 1].key)
            numbers->gaps[n_gaps++] = (Ranked){values[i].key - values[i - 1].key, i};
    if (n_gaps == 0)
        return NO_AXIS;
    ranking_sort(numbers->gaps, n_gaps);
    double step = -numbers->gaps[n_gaps / 4].key, anchor = values[numbers->gaps[n_gaps / 4].index].key;
    for (size_t g = 0; g < n_gaps; g++)
        n_on_levels += fabs(remainder((values[numbers->gaps[g].index].key - anchor) / step, 1)) <= LEVEL_TOLERANCE;
    return (double)n_on_levels >= LEAST_ON_LEVELS * (double)(n_gaps + 1)
               ? axis_through(numbers, AXIS_LEVELS, anchor, step, MOST_CELLS)
               : NO_AXIS;
}

/* The step is rounded, so that it shows no row's value. */
static Axis find_intervals(const Numbers *numbers, size_t steps, size_t most) {
    double spread = quantile(numbers, 3, 4) - quantile(numbers, 1, 4);
    if (spread == 0)
        spread = (quantile(numbers, TAIL_ONE_IN - 1, TAIL_ONE_IN) - quantile(numbers, 1, TAIL_ONE_IN)) / 4;
    double step = exp2(round(2 * log2(spread / (double)steps)) / 2);
    return isnormal(step) ? axis_through(numbers, AXIS_INTERVALS, 0, step, most) : NO_AXIS;
}

static ColumnAxes axes_of_numbers(Numbers numbers, const Dataset *sample, int32_t index) {
    numbers.index = index;
    for (size_t i = 0; i < numbers.count; i++)
        numbers.falling[i] = (Ranked){row_lookup(&sample->rows[i * sample->count / numbers.count], index), i};
    ranking_sort(numbers.falling, numbers.count);
    Axis levels = find_levels(&numbers);
    ColumnAxes column = {levels.kind != AXIS_NONE, {levels}, levels};
    if (levels.kind == AXIS_NONE || levels.n_cells > MOST_PAIRED_LEVELS)
        column.paired = find_intervals(&numbers, COARSE_STEPS, MOST_PAIRED_INTERVALS);
    for (size_t resolution = 1, steps = COARSE_STEPS; resolution < MOST_RESOLUTIONS;
         resolution++, steps *= REFINEMENT) {
        Axis intervals = find_intervals(&numbers, steps, MOST_CELLS);
        if (intervals.step > 2 * levels.step)
            column.alone[column.count++] = intervals;
    }
    return column;
}

/* ---- A table ---- */

/* Gives each column an axis of its kind and index, and of a category's cells. */
static size_t list_fields(const Schema *schema, Axis *columns) {
    size_t count = 0;
    for (const Field *field = schema->fields; field < schema->fields + schema->n_given; field++)
        if (field_width(field) > 0 && field_width(field) <= MOST_CELLS && field->score == SCORE_NONE)
            columns[smaller_size(count++, MOST_COLUMNS)] =
                (Axis){field->role == ROLE_CATEGORY ? AXIS_CATEGORIES : AXIS_INTERVALS, (int32_t)field->first + 1,
                       field_width(field)};
    return count;
}

static size_t list_features(Arena *arena, const Dataset *sample, Axis *columns) {
    Features features;
    size_t count = 0, n_rows = smaller_size(sample->count, MOST_SORTED_ROWS);
    Moment *moments = features_of_rows(&features, arena, sample->rows, n_rows)
                          ? arena_buffer(arena, features.count, sizeof *moments)
                          : NULL;
    if (moments)
        moments_measure(moments, &features, sample->rows, n_rows);
    for (size_t slot = 0; moments && slot < features.count; slot++)
        if (moments[slot].nonzeros * COLUMN_ONE_IN >= n_rows)
            columns[smaller_size(count++, MOST_COLUMNS)] = (Axis){AXIS_INTERVALS, features.indices[slot]};
    return count;
}

bool table_axes_find(Run *run, Arena *arena, const Schema *schema, const Dataset *sample, TableAxes *axes) {
    Arena scratch = {0};
    Axis listed[MOST_COLUMNS + 1];
    size_t count = schema ? list_fields(schema, listed) : list_features(&scratch, sample, listed);
    Numbers numbers = {.count = smaller_size(sample->count, MOST_SORTED_ROWS),
                       .falling = arena_buffer(&scratch, MOST_SORTED_ROWS, sizeof(Ranked)),
                       .gaps = arena_buffer(&scratch, MOST_SORTED_ROWS, sizeof(Ranked))};
    *axes = (TableAxes){0, arena_buffer(arena, MOST_COLUMNS, sizeof(ColumnAxes))};
    bool ok = run_granted(run, &scratch) && run_granted(run, arena);
    for (size_t c = 0; ok && numbers.count > 0 && count <= MOST_COLUMNS && c < count; c++) {
        ColumnAxes *column = &axes->columns[axes->count];
        *column = listed[c].kind == AXIS_CATEGORIES ? (ColumnAxes){1, {listed[c]}, listed[c]}
                                                    : axes_of_numbers(numbers, sample, listed[c].index);
        axes->count += column->count > 0;
    }
    arena_free(&scratch);
    return ok;
}
