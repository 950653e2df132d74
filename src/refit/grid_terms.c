#include "refit/grid_terms.h"

#include <string.h>

/* The kernel is exp(-d^2 / 2) in these units, which are parts of a step. Categories and levels then hardly reach each
 * other. Across intervals the kernels add up to 1 on average, and within 9% everywhere. */
static const double SPREADS[N_AXIS_KINDS] = {[AXIS_CATEGORIES] = 0.2, [AXIS_LEVELS] = 0.25, [AXIS_INTERVALS] = 0.4};

static bool has_same_cells(const Grid *a, const Grid *b) {
    return axis_equal(&a->sides[0], &b->sides[0]) && axis_equal(&a->sides[1], &b->sides[1]);
}

static size_t axis_features(const Axis *axis) {
    return axis->kind == AXIS_CATEGORIES ? axis->n_cells : axis->kind != AXIS_NONE;
}

static bool scale_to_grid(Arena *arena, const Grid *grid, Scaling *scaling) {
    size_t count = axis_features(&grid->sides[0]) + axis_features(&grid->sides[1]), slot = 0;
    int32_t *indices = arena_buffer(arena, count, sizeof *indices);
    *scaling = (Scaling){SCALING_STANDARD, .centres = arena_array(arena, count, sizeof(double)),
                         .spreads = arena_buffer(arena, count, sizeof(double))};
    for (const Axis *axis = grid->sides; !arena->failed && axis < grid->sides + 2; axis++) {
        for (size_t i = 0; i < axis_features(axis); i++) {
            indices[slot] = axis->index + (int32_t)i;
            scaling->spreads[slot++] = SPREADS[axis->kind] * (axis->kind == AXIS_CATEGORIES ? 1 : axis->step);
        }
    }
    return !arena->failed && features_of_indices(&scaling->features, arena, indices, count);
}

static void put_cell(RowWriter *writer, const Axis *axis, size_t cell) {
    if (axis->kind == AXIS_CATEGORIES)
        row_put(writer, axis->index + (int32_t)cell, 1);
    else if (axis->kind != AXIS_NONE)
        row_put(writer, axis->index, axis->origin + (double)cell * axis->step);
}

/* A pair's knots go with its first class. */
static void add_knots(Arena *arena, const Grid *grid, size_t n_classes, size_t first, size_t second, Term *term) {
    RowWriter writer = row_writer(arena, 2 * grid->n_knots);
    for (size_t c = 0; !arena->failed && c < grid_size(grid); c++) {
        if (grid->values[c] == 0)
            continue;
        put_cell(&writer, &grid->sides[0], c / grid->sides[1].n_cells);
        put_cell(&writer, &grid->sides[1], c % grid->sides[1].n_cells);
        term->coefficients[coefficient_index(n_classes, term->count, first, second)] = grid->values[c];
        term->vectors[term->count++] = row_finish(&writer);
    }
}

static const Grid *find_like(Grids grids, const Grid *like) {
    for (const Grid *grid = grids.at; grid < grids.at + grids.count; grid++)
        if (has_same_cells(grid, like))
            return grid;
    return NULL;
}

/* Of all pairs' grids that have these cells. */
static void make_term(Arena *arena, const Grids *of_pair, size_t n_classes, const Grid *like, Term *term) {
    size_t most = 0;
    for (size_t pair = 0; pair < pair_count(n_classes); pair++)
        most += find_like(of_pair[pair], like) ? find_like(of_pair[pair], like)->n_knots : 0;
    *term = (Term){{KERNEL_RBF, .gamma = 0.5}, .is_grid = true};
    if (!scale_to_grid(arena, like, &term->scaling) || !term_make_room(arena, term, n_classes, most))
        return;
    for (size_t first = 0; first < n_classes; first++) {
        for (size_t second = first + 1; second < n_classes; second++) {
            const Grid *grid = find_like(of_pair[pair_index(n_classes, first, second)], like);
            if (grid)
                add_knots(arena, grid, n_classes, first, second, term);
        }
        term->starts[first + 1] = term->count;
    }
}

static bool is_in_earlier_pair(const Grids *of_pair, size_t pair, const Grid *grid) {
    while (pair-- > 0)
        if (find_like(of_pair[pair], grid))
            return true;
    return false;
}

bool model_add_grids(Run *run, const Grids *of_pair, size_t least_rows, Model *model) {
    Arena *arena = &model->arena;
    size_t pairs = pair_count(model->n_classes), most = model->n_terms;
    for (size_t pair = 0; pair < pairs; pair++)
        most += of_pair[pair].count;
    Term *terms = arena_buffer(arena, most, sizeof *terms);
    if (!run_granted(run, arena))
        return false;
    model->terms = memcpy(terms, model->terms, model->n_terms * sizeof *terms);
    for (size_t pair = 0; pair < pairs; pair++) {
        for (const Grid *grid = of_pair[pair].at; grid < of_pair[pair].at + of_pair[pair].count; grid++) {
            if (is_in_earlier_pair(of_pair, pair, grid))
                continue;
            Term *term = &terms[model->n_terms];
            make_term(arena, of_pair, model->n_classes, grid, term);
            if (!run_granted(run, arena))
                return false;
            for (size_t v = 0; v < term->count; v++)
                term->vectors[v].nature.members = smaller_size(least_rows, MOST_COUNTED_MEMBERS) & MOST_COUNTED_MEMBERS;
            model->n_terms++;
        }
    }
    return true;
}
