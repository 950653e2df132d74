#include "refit/grids.h"

#include <math.h>
#include <string.h>

enum { ROWS_AT_ONCE = 1 << 14, ROWS_PER_TASK = 256 };

/* Works on some of the rows at a time: first row by row, and then grid by grid. */
typedef struct {
    const MeansPair *pair;
    const PairRows *rows;
    const double *point;
    Grids grids;
    size_t first, count;
    size_t n_axes;
    const Axis **axes;    /* each once */
    size_t (*axis_of)[2]; /* per grid and side */
    uint16_t *codes;      /* per axis and row: its cell */
    Cell *parts;          /* per row */
} Tally;

static size_t number_axis(Tally *tally, const Axis *axis) {
    for (size_t a = 0; a < tally->n_axes; a++)
        if (axis_equal(tally->axes[a], axis))
            return a;
    tally->axes[tally->n_axes] = axis;
    return tally->n_axes++;
}

static size_t cell_of(const Tally *tally, size_t g, size_t i) {
    size_t first = tally->codes[tally->axis_of[g][0] * ROWS_AT_ONCE + i],
           second = tally->codes[tally->axis_of[g][1] * ROWS_AT_ONCE + i];
    return (first | second) & NO_CELL ? NO_CELL : first * tally->grids.at[g].sides[1].n_cells + second;
}

static void measure_rows(void *context, size_t task) {
    const Tally *tally = context;
    const PairRows *rows = tally->rows;
    size_t start = task * ROWS_PER_TASK, end = smaller_size(tally->count, start + ROWS_PER_TASK);
    for (size_t a = 0; a < tally->n_axes; a++)
        for (size_t i = start; i < end; i++)
            tally->codes[a * ROWS_AT_ONCE + i] = (uint16_t)axis_cell(tally->axes[a], &rows->rows[tally->first + i]);
    for (size_t i = start, r = tally->first + start; i < end; i++, r++) {
        double value = rows->values[r], weight = rows->weights[r], slope;
        for (size_t g = 0; g < tally->grids.count && tally->grids.at[g].values; g++)
            value += cell_of(tally, g, i) == NO_CELL ? 0 : tally->grids.at[g].values[cell_of(tally, g, i)];
        loss_at(tally->pair, tally->point, rows->targets[r], value, &slope);
        tally->parts[i] = (Cell){weight * slope, weight * slope * weight * slope,
                                 weight * loss_curvature(tally->pair, tally->point, rows->targets[r], value), 1};
    }
}

static void add_rows(void *context, size_t g) {
    const Tally *tally = context;
    Cell *cells = tally->grids.at[g].cells;
    for (size_t i = 0; i < tally->count; i++) {
        size_t cell = cell_of(tally, g, i);
        if (cell == NO_CELL)
            continue;
        Cell part = tally->parts[i], sum = cells[cell];
        cells[cell] = (Cell){sum.slope + part.slope, sum.squares + part.squares, sum.curvature + part.curvature,
                             sum.rows + part.rows};
    }
}

bool grids_sum(const MeansPair *pair, const PairRows *rows, const double *point, Grids grids) {
    Arena arena = {0};
    Tally tally = {pair,
                   rows,
                   point,
                   grids,
                   .axes = arena_buffer(&arena, 2 * grids.count, sizeof(const Axis *)),
                   .axis_of = arena_buffer(&arena, grids.count, sizeof *tally.axis_of),
                   .parts = arena_buffer(&arena, ROWS_AT_ONCE, sizeof(Cell))};
    for (size_t g = 0; !arena.failed && g < grids.count; g++) {
        memset(grids.at[g].cells, 0, grid_size(&grids.at[g]) * sizeof(Cell));
        for (size_t side = 0; side < 2; side++)
            tally.axis_of[g][side] = number_axis(&tally, &grids.at[g].sides[side]);
    }
    tally.codes = arena_buffer(&arena, tally.n_axes, ROWS_AT_ONCE * sizeof *tally.codes);
    bool ok = run_granted(pair->run, &arena);
    for (; ok && tally.first < rows->count; tally.first += ROWS_AT_ONCE) {
        tally.count = smaller_size(ROWS_AT_ONCE, rows->count - tally.first);
        ok = run_tasks(pair->run, divide_up(tally.count, ROWS_PER_TASK), measure_rows, &tally) &&
             run_tasks(pair->run, grids.count, add_rows, &tally);
    }
    arena_free(&arena);
    return ok;
}

/* ---- As numbers ---- */

/* A grid is its two axes, whether it has values, and then room for its cells. A point has the values there. */
enum { AXIS_NUMBERS = 5, AT_HAS_VALUES = 2 * AXIS_NUMBERS, HEAD_NUMBERS, CELL_NUMBERS = sizeof(Cell) / sizeof(double) };

static size_t numbers_of(const Grid *grid) {
    return HEAD_NUMBERS + CELL_NUMBERS * grid_size(grid);
}

static void write_grid(const Grid *grid, double *numbers) {
    for (size_t side = 0; side < 2; side++) {
        const Axis *axis = &grid->sides[side];
        memcpy(numbers + side * AXIS_NUMBERS,
               (double[]){axis->kind, axis->index, (double)axis->n_cells, axis->origin, axis->step},
               AXIS_NUMBERS * sizeof *numbers);
    }
    numbers[AT_HAS_VALUES] = grid->values != NULL;
    if (grid->values)
        memcpy(numbers + HEAD_NUMBERS, grid->values, grid_size(grid) * sizeof *numbers);
}

static bool read_axis(const double *numbers, Axis *axis) {
    if (!(numbers[0] >= 0 && numbers[0] < N_AXIS_KINDS && numbers[1] >= 0 && numbers[1] <= INT32_MAX &&
          numbers[2] >= 1 && numbers[2] <= MOST_CELLS))
        return false;
    *axis = (Axis){(AxisKind)numbers[0], (int32_t)numbers[1], (size_t)numbers[2], numbers[3], numbers[4]};
    return true;
}

static bool read_grid(const double *numbers, size_t count, Grid *grid) {
    if (count < HEAD_NUMBERS || !read_axis(numbers, &grid->sides[0]) ||
        !read_axis(numbers + AXIS_NUMBERS, &grid->sides[1]))
        return false;
    grid->values = numbers[AT_HAS_VALUES] != 0 ? (double *)numbers + HEAD_NUMBERS : NULL;
    return grid_size(grid) <= MOST_CELLS && numbers_of(grid) <= count;
}

bool grids_sum_remotely(const MeansPair *pair, AllRows all, const double *point, Grids grids) {
    Arena arena = {0};
    size_t own_size = pair->n_means + N_FURTHER, size = own_size;
    for (size_t g = 0; g < grids.count; g++)
        size += numbers_of(&grids.at[g]);
    double *longer = arena_array(&arena, size, sizeof *longer), *sums = arena_array(&arena, size, sizeof *sums);
    bool ok = run_granted(pair->run, &arena);
    if (ok)
        memcpy(longer, point, own_size * sizeof *point);
    for (size_t g = 0, at = own_size; ok && g < grids.count; at += numbers_of(&grids.at[g++]))
        write_grid(&grids.at[g], longer + at);
    ok = ok && all_rows_ask(pair, all, longer, size, sums);
    for (size_t g = 0, at = own_size; ok && g < grids.count; at += numbers_of(&grids.at[g++]))
        memcpy(grids.at[g].cells, sums + at + HEAD_NUMBERS, grid_size(&grids.at[g]) * sizeof(Cell));
    arena_free(&arena);
    return ok;
}

bool grids_sum_for_point(const MeansPair *pair, const PairRows *rows, const double *point, size_t size, double *sums) {
    Arena arena = {0};
    size_t own_size = pair->n_means + N_FURTHER;
    Grids grids = {0, arena_array(&arena, (size - own_size) / HEAD_NUMBERS + 1, sizeof(Grid))};
    memset(sums + own_size, 0, (size - own_size) * sizeof *sums);
    bool ok = run_granted(pair->run, &arena);
    for (size_t at = own_size; ok && at < size;) {
        Grid *grid = &grids.at[grids.count++];
        ok = read_grid(point + at, size - at, grid) ||
             RUN_FAIL(pair->run, ACCGEN_ERR_ARGUMENT, "the point is not one of this model's pair");
        grid->cells = ok ? (Cell *)(sums + at + HEAD_NUMBERS) : NULL;
        at += numbers_of(grid);
    }
    ok = ok && grids_sum(pair, rows, point, grids);
    arena_free(&arena);
    return ok;
}
