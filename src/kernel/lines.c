#include "kernel/lines.h"

#include "kernel/point_format.h"

#include <math.h>
#include <string.h>

/* A gram takes this many lines at once, and its own lines in strips. */
enum { LINES_AT_ONCE = 192, STRIP = 2 * TILE_ROWS_MULTIPLE, LEAST_SHARED_WIDTH = 2 * STRIP };

bool lines_new(Run *run, Arena *arena, size_t count, size_t width, Lines *lines) {
    const Simd *simd = simd_for(run);
    size_t stride = round_up(width, MAX_LANES / 2);
    double *room = arena_array(arena, count + 2, stride * sizeof *room); /* packing reads past the last */
    *lines = (Lines){count, width, arena_buffer(arena, count, sizeof(double *)), simd ? &simd->doubles : NULL};
    for (size_t i = 0; !arena->failed && i < count; i++)
        lines->at[i] = room + i * stride;
    return run_granted(run, arena) && simd;
}

static void combine(const Lines *lines, size_t first, size_t count, const double *weights, size_t width, double *sums) {
    lines->routines->accumulate((const void *const *)lines->at + first, weights, count, 0, width, sums);
}

void lines_combine(const Lines *lines, const double *weights, double *sums) {
    combine(lines, 0, lines->count, weights, lines->width, sums);
}

/* out[r][c] = the dot product of row r with column c of the panels, for a strip of rows at most. */
static void multiply(const Routines *routines, double *const *rows, size_t n_rows, const double *panels,
                     size_t n_columns, size_t depth, double *const *out) {
    static const double UNUSED[STRIP];
    routines->block(&(Block){
        {FINISH_DOT}, depth, n_rows, n_columns, (const void *const *)rows, UNUSED, panels, panels, (void *const *)out});
}

typedef struct {
    const Lines *lines, *gram;
    const double *weights;
    size_t first, depth; /* of the lines that are being added */
    double *panels;      /* of those */
    Lines columns;       /* the same, weighted and transposed */
    Lines products;      /* room, of the gram's size */
} GramWork;

/* The longest strips come first. */
static void add_strip(void *context, size_t number) {
    const GramWork *work = context;
    size_t width = work->lines->width, first = (divide_up(width, STRIP) - 1 - number) * STRIP;
    size_t end = smaller_size(first + STRIP, width);
    for (size_t i = 0; i < work->depth; i++)
        for (size_t a = first; a < end; a++)
            work->columns.at[a][i] = work->weights[work->first + i] * work->lines->at[work->first + i][a];
    multiply(work->lines->routines, work->columns.at + first, end - first, work->panels, end, work->depth,
             work->products.at + first);
    for (size_t a = first; a < end; a++)
        combine(&work->products, a, 1, &(double){1}, a + 1, work->gram->at[a]);
}

static void fill_panels(const GramWork *work) {
    size_t panel_width = work->lines->routines->panel_width, width = work->lines->width;
    for (size_t i = 0; i < work->depth; i++)
        for (size_t a = 0; a < width; a += panel_width)
            memcpy(work->panels + a * work->depth + i * panel_width, work->lines->at[work->first + i] + a,
                   smaller_size(panel_width, width - a) * sizeof(double));
}

bool lines_gram(Run *run, const Lines *lines, const double *weights, const Lines *gram) {
    for (size_t a = 0; a < lines->width; a++)
        memset(gram->at[a], 0, (a + 1) * sizeof(double));
    return lines_add_gram(run, lines, weights, gram);
}

bool lines_add_gram(Run *run, const Lines *lines, const double *weights, const Lines *gram) {
    Arena arena = {0};
    size_t width = lines->width, depth = smaller_size(LINES_AT_ONCE, lines->count), n_strips = divide_up(width, STRIP);
    GramWork work = {lines, gram, weights,
                     .panels =
                         arena_array(&arena, round_up(width, lines->routines->panel_width), depth * sizeof(double))};
    bool ok =
        lines_new(run, &arena, width, depth, &work.columns) && lines_new(run, &arena, width, width, &work.products);

    for (; ok && work.first < lines->count && run_continues(run); work.first += depth) {
        work.depth = smaller_size(depth, lines->count - work.first);
        fill_panels(&work);
        if (width >= LEAST_SHARED_WIDTH)
            run_tasks(run, n_strips, add_strip, &work);
        for (size_t number = 0; width < LEAST_SHARED_WIDTH && number < n_strips; number++)
            add_strip(&work, number);
    }
    arena_free(&arena);
    return run_ok(run);
}

/* What is not solved yet is 0, and so pads the part that is. */
void lines_forward(const Lines *factor, const double *vector, double *out) {
    memset(out, 0, factor->width * sizeof *out);
    for (size_t r = 0; r < factor->width; r++)
        out[r] = (vector[r] - factor->routines->dot(factor->at[r], out, r)) / factor->at[r][r];
}

/* Line r of the factor, in the columns from `first` to `end` - 1. `earlier` is what the columns before those explain.
 */
static void factor_line(const Lines *matrix, const double *diagonal, const Lines *factor, size_t r, size_t first,
                        size_t end, const double *earlier) {
    double *line = factor->at[r];
    for (size_t c = first; c < end && c <= r; c++) {
        double left = matrix->at[r][c] - earlier[c - first];
        for (size_t k = first; k < c; k++)
            left -= line[k] * factor->at[c][k];
        /* A pivot is no less than the diagonal, but for rounding. */
        line[c] = c < r ? left / factor->at[c][c] : sqrt((left < 0 ? 0 : left) + diagonal[r]);
    }
}

bool lines_cholesky(Run *run, const Lines *matrix, const double *diagonal, const Lines *factor) {
    Arena arena = {0};
    Lines earlier;
    size_t size = matrix->count, panel_width = matrix->routines->panel_width;
    double *panel = arena_buffer(&arena, size + MAX_LANES, panel_width * sizeof *panel);
    bool ok = lines_new(run, &arena, STRIP, panel_width, &earlier);
    for (size_t first = 0; ok && first < size && run_continues(run); first += panel_width) {
        size_t end = smaller_size(first + panel_width, size);
        if (first > 0)
            matrix->routines->pack((const void *const *)factor->at + first, end - first, first, panel);
        for (size_t r = first; r < size; r++) {
            if (first > 0 && (r - first) % STRIP == 0)
                multiply(matrix->routines, factor->at + r, smaller_size(STRIP, size - r), panel, end - first, first,
                         earlier.at);
            factor_line(matrix, diagonal, factor, r, first, end, earlier.at[(r - first) % STRIP]);
        }
    }
    arena_free(&arena);
    for (size_t r = 0; r < size && run_ok(run); r++)
        if (!isfinite(factor->at[r][r]))
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the features or a source's values are too large; scale them");
    return run_ok(run);
}

void lines_backward(const Lines *factor, double *vector) {
    for (size_t r = factor->width; r-- > 0;) {
        vector[r] /= factor->at[r][r];
        combine(factor, r, 1, &(double){-vector[r]}, r, vector);
    }
}
