/* Greedy: each pass over the rows takes one step on the grid that promises most. A cell whose rows' slopes add up to G,
 * and their curvatures to H, gets the value b = -G / (H + prior). On new rows that gains
 *
 *     (G^2 - sum of squared slopes) / (H + prior) - H b^2 / 2,
 *
 * which is below 0 for noise, whatever its size. The prior is the one under which that sum over the cells is greatest.
 */
#include "refit/grid_search.h"

#include "base/dense.h"
#include "base/ranking.h"

#include <math.h>
#include <string.h>

enum { MOST_PASSES = 16, N_PRIORS = 9 };
/* The sample picks the columns that are tried in pairs, and then the grids that all the rows judge. */
enum { MOST_PAIRED_COLUMNS = 32, MOST_CANDIDATES = 96, MOST_PAIR_CELLS = 2048 };
/* A step must promise this much, and the second number more for each row. */
static const double LEAST_GAIN = 15, LEAST_GAIN_PER_ROW = 3e-4;
/* The weakest prior, in log odds or in a regression's noise. Each further one is 3 times as strong. */
static const double LEAST_PRIOR = 0.1;

/* How the cells' sums are read. */
typedef struct {
    double weight; /* of a mean row */
    double unit;   /* of f: what changes the log odds by 1, or a regression's noise */
    double least_rows;
} Reading;

static double held_out_gain(const Grid *grid, Reading reading, double prior) {
    double gain = 0;
    for (const Cell *cell = grid->cells, *end = cell + grid_size(grid); cell < end; cell++) {
        if (cell->rows < reading.least_rows)
            continue;
        double inverse = 1 / (cell->curvature + prior * reading.weight), value = cell->slope * inverse;
        gain += (cell->slope * cell->slope - cell->squares) * inverse - cell->curvature * value * value / 2;
    }
    return gain / reading.weight;
}

static void judge_candidate(Grid *grid, Reading reading) {
    grid->gain = -INFINITY;
    for (int i = 0; i < N_PRIORS; i++) {
        double prior = LEAST_PRIOR * pow(3, i) / (reading.unit * reading.unit),
               gain = held_out_gain(grid, reading, prior);
        grid->prior = gain > grid->gain ? prior : grid->prior;
        grid->gain = fmax(grid->gain, gain);
    }
    grid->n_knots = 0;
    for (size_t c = 0; c < grid_size(grid); c++)
        grid->n_knots += grid->cells[c].rows >= reading.least_rows;
}

/* Newton's step for one cell. Sets what it promises. */
static double newton_step(const Grid *grid, Reading reading, size_t c, double *gain) {
    const Cell *cell = &grid->cells[c];
    double slope = cell->slope / reading.weight + grid->prior * grid->values[c];
    double step = cell->rows < reading.least_rows ? 0 : -slope / (cell->curvature / reading.weight + grid->prior);
    *gain = -slope * step / 2;
    return step;
}

static void judge_chosen(Grid *grid, Reading reading) {
    grid->gain = 0;
    for (size_t c = 0; c < grid_size(grid); c++) {
        double gain;
        newton_step(grid, reading, c, &gain);
        grid->gain += gain;
    }
}

/* The logistic loss's curvature grows at most e-fold for each unit, so a step of log(1 + Newton's) never overshoots. */
static void take_step(const Grid *grid, Reading reading, bool is_logistic) {
    for (size_t c = 0; c < grid_size(grid); c++) {
        double gain, step = newton_step(grid, reading, c, &gain);
        grid->values[c] += is_logistic ? reading.unit * signed_log(step / reading.unit) : step;
    }
}

/* ---- Candidates ---- */

static void add_candidate(Arena *arena, Grids *grids, const Axis *first, const Axis *second) {
    Grid *grid = &grids->at[grids->count++];
    *grid = (Grid){{*first, *second}};
    grid->cells = arena_buffer(arena, grid_size(grid), sizeof(Cell));
}

static bool judge_on_sample(const GridSearch *search, Reading reading, Grids grids) {
    reading.weight = dense_sum(search->sample->weights, search->sample->count) / (double)search->sample->count;
    reading.least_rows = 2;
    if (!grids_sum(search->pair, search->sample, search->point, grids))
        return false;
    for (size_t g = 0; g < grids.count; g++)
        judge_candidate(&grids.at[g], reading);
    return true;
}

/* `singles` are in the order of their columns. Returns the columns, best first. */
static const Ranked *rank_columns(Arena *arena, const TableAxes *axes, const Grid *singles) {
    Ranked *order = arena_buffer(arena, axes->count, sizeof *order);
    for (size_t c = 0; order && c < axes->count; c++) {
        order[c] = (Ranked){-INFINITY, c};
        for (size_t i = 0; i < axes->columns[c].count; i++)
            order[c].key = fmax(order[c].key, singles++->gain);
    }
    if (order)
        ranking_sort(order, axes->count);
    return order;
}

static void add_pairs(Arena *arena, const TableAxes *axes, Grids *grids) {
    const Ranked *order = rank_columns(arena, axes, grids->at);
    for (size_t a = 0; order && a < smaller_size(axes->count, MOST_PAIRED_COLUMNS); a++) {
        for (size_t b = 0; b < a; b++) {
            const Axis *first = &axes->columns[smaller_size(order[a].index, order[b].index)].paired,
                       *second = &axes->columns[larger_size(order[a].index, order[b].index)].paired;
            if (first->n_cells > 1 && second->n_cells > 1 && first->n_cells * second->n_cells <= MOST_PAIR_CELLS)
                add_candidate(arena, grids, first, second);
        }
    }
}

static bool keep_best(Run *run, Arena *arena, Grids *grids) {
    Ranked *order = arena_buffer(arena, grids->count, sizeof *order);
    const Grid *all = arena_copy(arena, grids->at, grids->count, sizeof *all);
    if (!run_granted(run, arena))
        return false;
    for (size_t g = 0; g < grids->count; g++)
        order[g] = (Ranked){all[g].gain, g};
    ranking_sort(order, grids->count);
    grids->count = smaller_size(grids->count, MOST_CANDIDATES);
    for (size_t g = 0; g < grids->count; g++)
        grids->at[g] = all[order[g].index];
    return true;
}

static bool list_candidates(const GridSearch *search, Arena *arena, Reading reading, Grids *grids) {
    Run *run = search->pair->run;
    const TableAxes *axes = search->axes;
    *grids =
        (Grids){0, arena_buffer(arena, MOST_RESOLUTIONS * axes->count + pair_count(MOST_PAIRED_COLUMNS), sizeof(Grid))};
    for (size_t c = 0; !arena->failed && c < axes->count; c++)
        for (size_t i = 0; i < axes->columns[c].count; i++)
            add_candidate(arena, grids, &axes->columns[c].alone[i], &NO_AXIS);
    size_t n_singles = grids->count;
    if (!run_granted(run, arena) || !judge_on_sample(search, reading, *grids))
        return false;
    add_pairs(arena, axes, grids);
    return run_granted(run, arena) &&
           judge_on_sample(search, reading, (Grids){grids->count - n_singles, grids->at + n_singles}) &&
           keep_best(run, arena, grids);
}

/* ---- Passes ---- */

/* Drops the candidates that promise too little or have no room. Returns the grid that promises most, or NULL. */
static Grid *judge_all(const GridSearch *search, Reading reading, Grids *grids) {
    double least = LEAST_GAIN + LEAST_GAIN_PER_ROW * search->n_rows;
    size_t kept = 0, room = search->most_knots;
    Grid *best = NULL;
    for (size_t g = 0; g < grids->count; g++) {
        Grid *grid = &grids->at[kept];
        *grid = grids->at[g];
        (grid->values ? judge_chosen : judge_candidate)(grid, reading);
        if (!grid->values && !(grid->gain > least && grid->n_knots <= room))
            continue;
        room -= grid->values ? grid->n_knots : 0;
        best = grid->gain > (best ? best->gain : least) ? grid : best;
        kept++;
    }
    grids->count = kept;
    return best;
}

/* Moves a candidate to the end of the chosen grids, and returns it there. */
static Grid *choose(Arena *arena, Grid *candidate, Grids *chosen) {
    Grid grid = *candidate, *place = &chosen->at[chosen->count++];
    grid.values = arena_array(arena, grid_size(&grid), sizeof(double));
    *candidate = *place;
    *place = grid;
    return place;
}

bool grids_search(const GridSearch *search, Arena *arena, Grids *chosen) {
    const MeansPair *pair = search->pair;
    bool is_logistic = type_is_classifier((int)pair->model->type);
    Reading reading = {search->mean_weight,
                       is_logistic ? 1 / fabs(pair->slope) : search->point[pair->n_means + AT_NOISE],
                       (double)search->least_rows};
    Arena scratch = {0};
    Grids grids;
    bool goes_on = list_candidates(search, &scratch, reading, &grids);
    *chosen = (Grids){0, grids.at};
    for (size_t pass = 0; goes_on && pass < MOST_PASSES; pass++) {
        goes_on = search->all.data ? grids_sum(pair, search->rows, search->point, grids)
                                   : grids_sum_remotely(pair, search->all, search->point, grids);
        Grid *best = goes_on ? judge_all(search, reading, &grids) : NULL;
        if (best && !best->values)
            best = choose(arena, best, chosen);
        goes_on = best && run_granted(pair->run, arena);
        if (goes_on)
            take_step(best, reading, is_logistic);
    }
    chosen->at = arena_copy(arena, chosen->at, chosen->count, sizeof(Grid));
    arena_free(&scratch);
    return run_granted(pair->run, arena) && run_ok(pair->run);
}
