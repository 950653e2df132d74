#include "kernel/lines.h"

#include "kernel/point_format.h"

#include <math.h>
#include <string.h>

/* A gram takes this many lines at once, and its own lines in strips. */
enum { LINES_AT_ONCE = 192, STRIP = 2 * TILE_ROWS_MULTIPLE, LEAST_SHARED_WIDTH = 2 * STRIP };
/* A smaller matrix is factored faster than threads can share it out. */
enum { LEAST_SHARED_FACTOR = 8 * STRIP };

bool lines_new(Run *run, Arena *arena, size_t count, size_t width, Lines *lines) {
    const Simd *simd = simd_for(run);
    size_t stride = round_up(width, MAX_LANES / 2);
    double *room = arena_array(arena, count * stride + MAX_LANES, sizeof *room); /* packing reads past the last */
    *lines = (Lines){count, width, arena_buffer(arena, count + 1, sizeof(double *)), simd ? &simd->doubles : NULL};
    for (size_t i = 0; !arena->failed && i <= count; i++)
        lines->at[i] = room + i * stride;
    return run_granted(run, arena) && simd;
}

static void combine(const Lines *lines, size_t first, size_t count, const double *weights, size_t width, double *sums) {
    lines->routines->accumulate((const void *const *)lines->at + first, weights, count, 0, width, sums);
}

void lines_combine(const Lines *lines, const double *weights, double *sums) {
    combine(lines, 0, lines->count, weights, lines->width, sums);
}

bool lines_copy(Run *run, Arena *arena, const Lines *lines, Lines *copy) {
    const Lines from = *lines;
    if (!lines_new(run, arena, from.count, from.width, copy))
        return false;
    memcpy(*copy->at, *from.at, lines_size(&from) * sizeof(double));
    return true;
}

void lines_mix(const Lines *to, double keep, double factor, const Lines *from) {
    double *out = *to->at;
    size_t size = lines_size(to);
    if (keep == 0)
        memset(out, 0, size * sizeof *out);
    for (size_t i = 0; keep != 0 && keep != 1 && i < size; i++)
        out[i] *= keep;
    if (factor != 0)
        combine(from, 0, 1, &factor, size, out);
}

void lines_exponentiate(const Routines *routines, double *line, size_t count) {
    static const double ZEROS[LINES_AT_ONCE];
    for (size_t i = 0; i < count; i++)
        line[i] *= M_LOG2E;
    for (size_t first = 0; first < count; first += LINES_AT_ONCE)
        routines->finish(&(Finish){FINISH_GAUSSIAN}, 0, ZEROS, line + first,
                         smaller_size(LINES_AT_ONCE, count - first));
    memset(line + count, 0, (round_up(count, MAX_LANES / 2) - count) * sizeof *line);
}

/* out[r][c] = the dot product of row r with column c of the panels, for a strip of rows at most. */
static void multiply(const Routines *routines, double *const *rows, size_t n_rows, const double *panels,
                     size_t n_columns, size_t depth, double *const *out) {
    static const double UNUSED[STRIP];
    routines->block(&(Block){
        {FINISH_DOT}, depth, n_rows, n_columns, (const void *const *)rows, UNUSED, panels, panels, (void *const *)out});
}

typedef struct {
    const Lines *a, *out;
    const double *panels;
    size_t n_columns;
} ProductWork;

static void multiply_strip(void *context, size_t number) {
    const ProductWork *work = context;
    size_t first = number * STRIP;
    multiply(work->a->routines, work->a->at + first, smaller_size(STRIP, work->a->count - first), work->panels,
             work->n_columns, work->a->width, work->out->at + first);
}

static bool multiply_strips(Run *run, ProductWork work) {
    return run_tasks(run, divide_up(work.a->count, STRIP), multiply_strip, &work);
}

static double *new_panels(Arena *arena, const Routines *routines, size_t n_columns, size_t depth) {
    return arena_array(arena, round_up(n_columns, routines->panel_width), (depth + MAX_LANES) * sizeof(double));
}

bool lines_multiply_transposed(Run *run, const Lines *a, const Lines *b, const Lines *out) {
    if (a->count < LEAST_TILED) {
        for (size_t j = 0; j < b->count; j++)
            for (size_t i = 0; i < a->count; i++)
                out->at[i][j] = lines_dot(b, j, a->at[i]);
        return true;
    }
    Arena arena = {0};
    size_t panel_width = a->routines->panel_width;
    double *panels = new_panels(&arena, a->routines, b->count, b->width);
    for (size_t first = 0; panels && first < b->count; first += panel_width)
        a->routines->pack((const void *const *)b->at + first, smaller_size(panel_width, b->count - first), b->width,
                          panels + first * b->width);
    bool ok = run_granted(run, &arena) && multiply_strips(run, (ProductWork){a, out, panels, b->count});
    arena_free(&arena);
    return ok;
}

/* Each line becomes a row of the panels. */
static void fill_panels(const Lines *lines, double *panels) {
    size_t panel_width = lines->routines->panel_width;
    for (size_t i = 0; i < lines->count; i++)
        for (size_t a = 0; a < lines->width; a += panel_width)
            memcpy(panels + a * lines->count + i * panel_width, lines->at[i] + a,
                   smaller_size(panel_width, lines->width - a) * sizeof(double));
}

bool lines_add_product(Run *run, const Lines *a, const Lines *b, const Lines *out) {
    if (a->count < LEAST_TILED) {
        for (size_t i = 0; i < a->count; i++)
            lines_combine(b, a->at[i], out->at[i]);
        return true;
    }
    Arena arena = {0};
    Lines product;
    double *panels = new_panels(&arena, a->routines, b->width, b->count);
    if (lines_new(run, &arena, a->count, b->width, &product)) {
        fill_panels(b, panels);
        multiply_strips(run, (ProductWork){a, &product, panels, b->width});
    }
    for (size_t i = 0; run_ok(run) && i < a->count; i++)
        combine(&product, i, 1, &(double){1}, b->width, out->at[i]);
    arena_free(&arena);
    return run_ok(run);
}

void lines_mirror(const Lines *matrix) {
    for (size_t first = 0; first < matrix->count; first += MAX_LANES)
        for (size_t r = first; r < matrix->count; r++)
            for (size_t c = first; c < smaller_size(r, first + MAX_LANES); c++)
                matrix->at[c][r] = matrix->at[r][c];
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
        Lines some = lines_part(lines, work.first, work.depth);
        fill_panels(&some, work.panels);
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

/* In doubles: no path has more than four vectors of eight. */
enum { MOST_PANEL_WIDTH = 32 };

/* A strip of vectors, and some columns of a factor whose own square is complete. */
typedef struct {
    const Lines *factor;
    size_t first, end;
    double *const *given, *const *solved; /* per vector, from the factor's column 0; they may be the same */
    size_t count;
} Strip;

/* Solves the strip in those columns. The products with the columns from `skipped` to those are taken off first, by
 * their panel. It works across the vectors, since along one each entry waits for the last. */
static void solve_strip(const Strip *strip, const double *panel, size_t skipped) {
    const Routines *routines = strip->factor->routines;
    size_t first = strip->first, width = strip->end - first;
    double earlier[STRIP][MOST_PANEL_WIDTH], across[MOST_PANEL_WIDTH][STRIP], weights[MOST_PANEL_WIDTH];
    double *rows[STRIP], *products[STRIP];
    const void *columns[MOST_PANEL_WIDTH];
    for (size_t i = 0; i < strip->count; i++) {
        rows[i] = strip->solved[i] + skipped;
        products[i] = memset(earlier[i], 0, width * sizeof(double));
    }
    if (first > skipped)
        multiply(routines, rows, strip->count, panel, width, first - skipped, products);
    for (size_t c = 0; c < width; c++)
        memset(across[c] + strip->count, 0, (STRIP - strip->count) * sizeof(double));
    for (size_t i = 0; i < strip->count; i++)
        for (size_t c = 0; c < width; c++)
            across[c][i] = strip->given[i][first + c] - earlier[i][c];
    for (size_t c = 0; c < width; c++) {
        const double *line = strip->factor->at[first + c] + first;
        for (size_t k = 0; k < c; k++)
            weights[k] = -line[k];
        columns[c] = across[c];
        routines->accumulate(columns, weights, c, 0, STRIP, across[c]);
        double reciprocal = 1 / line[c];
        for (size_t i = 0; i < STRIP; i++)
            across[c][i] *= reciprocal;
    }
    for (size_t i = 0; i < strip->count; i++)
        for (size_t c = 0; c < width; c++)
            strip->solved[i][first + c] = across[c][i];
}

typedef struct {
    const Lines *matrix, *factor;
    size_t first, end; /* the columns that are being factored */
    double *panel;     /* of their own lines, before those */
} CholeskyWork;

static void factor_square(const CholeskyWork *work, const double *diagonal, const Lines *earlier) {
    size_t first = work->first, width = work->end - first;
    if (first > 0)
        multiply(work->factor->routines, work->factor->at + first, width, work->panel, width, first, earlier->at);
    for (size_t r = first; r < work->end; r++) {
        double *line = work->factor->at[r];
        for (size_t c = first; c <= r; c++) {
            double left = work->matrix->at[r][c] - earlier->at[r - first][c - first];
            for (size_t k = first; k < c; k++)
                left -= line[k] * work->factor->at[c][k];
            /* A pivot is no less than the diagonal, but for rounding. */
            line[c] = c < r ? left / work->factor->at[c][c] : sqrt((left < 0 ? 0 : left) + diagonal[r]);
        }
    }
}

static void factor_strip(void *context, size_t number) {
    const CholeskyWork *work = context;
    size_t start = work->end + number * STRIP;
    solve_strip(&(Strip){work->factor, work->first, work->end, work->matrix->at + start, work->factor->at + start,
                         smaller_size(STRIP, work->matrix->count - start)},
                work->panel, 0);
}

bool lines_cholesky(Run *run, const Lines *matrix, const double *diagonal, const Lines *factor) {
    Arena arena = {0};
    Lines earlier;
    size_t size = matrix->count, panel_width = matrix->routines->panel_width;
    CholeskyWork work = {matrix, factor, .panel = arena_buffer(&arena, size + MAX_LANES, panel_width * sizeof(double))};
    bool ok = lines_new(run, &arena, panel_width, panel_width, &earlier);
    for (; ok && work.first < size && run_continues(run); work.first = work.end) {
        work.end = smaller_size(work.first + panel_width, size);
        if (work.first > 0)
            matrix->routines->pack((const void *const *)factor->at + work.first, work.end - work.first, work.first,
                                   work.panel);
        factor_square(&work, diagonal, &earlier);
        size_t n_strips = divide_up(size - work.end, STRIP);
        if (size >= LEAST_SHARED_FACTOR)
            ok = run_tasks(run, n_strips, factor_strip, &work);
        for (size_t number = 0; size < LEAST_SHARED_FACTOR && number < n_strips; number++)
            factor_strip(&work, number);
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

typedef struct {
    Run *run;
    const Lines *factor, *vectors;
    size_t offset;
    const double *panels; /* for each run of the factor's lines, their entries before the first's diagonal */
    bool is_identity;     /* so a vector's entries before its own number stay 0 */
} ForwardWork;

static void forward_strip(void *context, size_t number) {
    const ForwardWork *work = context;
    const Lines *factor = work->factor;
    size_t panel_width = factor->routines->panel_width, start = number * STRIP;
    size_t count = smaller_size(STRIP, work->vectors->count - start);
    size_t skipped = work->is_identity ? start / panel_width * panel_width : 0;
    double *vectors[STRIP];
    for (size_t i = 0; i < count; i++)
        vectors[i] = work->vectors->at[start + i] + work->offset;
    for (size_t first = skipped; first < factor->count && run_continues(work->run); first += panel_width)
        solve_strip(&(Strip){factor, first, smaller_size(first + panel_width, factor->count), vectors, vectors, count},
                    work->panels + first * factor->count + skipped * panel_width, skipped);
}

static bool forward_strips(Run *run, ForwardWork work) {
    Arena arena = {0};
    const Lines *factor = work.factor;
    size_t panel_width = factor->routines->panel_width, size = factor->count;
    double *panels = new_panels(&arena, factor->routines, size, size);
    for (size_t first = panel_width; panels && first < size; first += panel_width)
        factor->routines->pack((const void *const *)factor->at + first, smaller_size(panel_width, size - first), first,
                               panels + first * size);
    work.panels = panels;
    bool ok = run_granted(run, &arena) && run_tasks(run, divide_up(work.vectors->count, STRIP), forward_strip, &work);
    arena_free(&arena);
    return ok;
}

bool lines_forward_all(Run *run, const Lines *factor, size_t offset, const Lines *vectors) {
    return forward_strips(run, (ForwardWork){run, factor, vectors, offset});
}

typedef struct {
    const Lines *columns, *inverse; /* the first are those of L^-1, and are 0 before their diagonal */
    const double *panels;
} InverseWork;

/* A strip of the lower triangle needs only the entries from its own first line on. */
static void invert_strip(void *context, size_t number) {
    const InverseWork *work = context;
    const Routines *routines = work->columns->routines;
    size_t size = work->columns->count, first = number * STRIP, count = smaller_size(STRIP, size - first);
    double *rows[STRIP], *out[STRIP];
    for (size_t column = 0; column < first + count; column += routines->panel_width) {
        for (size_t i = 0; i < count; i++) {
            rows[i] = work->columns->at[first + i] + first;
            out[i] = work->inverse->at[first + i] + column;
        }
        multiply(routines, rows, count, work->panels + column * size + first * routines->panel_width,
                 smaller_size(routines->panel_width, size - column), size - first, out);
    }
}

bool lines_invert(Run *run, const Lines *factor, const Lines *inverse) {
    Arena arena = {0};
    Lines columns;
    size_t size = factor->count, panel_width = factor->routines->panel_width;
    double *panels = new_panels(&arena, factor->routines, size, size);
    bool ok = lines_new(run, &arena, size, size, &columns);
    for (size_t i = 0; ok && i < size; i++)
        columns.at[i][i] = 1;
    ok = ok && forward_strips(run, (ForwardWork){run, factor, &columns, .is_identity = true});
    for (size_t first = 0; ok && first < size; first += panel_width)
        factor->routines->pack((const void *const *)columns.at + first, smaller_size(panel_width, size - first), size,
                               panels + first * size);
    ok = ok && run_tasks(run, divide_up(size, STRIP), invert_strip, &(InverseWork){&columns, inverse, panels});
    if (ok)
        lines_mirror(inverse);
    arena_free(&arena);
    return ok;
}

bool factored_of(Run *run, Arena *arena, const Lines *matrix, const double *diagonal, size_t n_vectors,
                 Factored *factored) {
    *factored = (Factored){*matrix};
    if (!lines_cholesky(run, matrix, diagonal, matrix) || n_vectors < 2 * (size_t)LEAST_TILED)
        return run_ok(run);
    Arena scratch = {0};
    Lines inverse;
    factored->inverse = new_panels(arena, matrix->routines, matrix->count, matrix->count);
    if (run_granted(run, arena) && lines_new(run, &scratch, matrix->count, matrix->count, &inverse) &&
        lines_invert(run, matrix, &inverse))
        fill_panels(&inverse, factored->inverse);
    arena_free(&scratch);
    return run_ok(run);
}

bool factored_solve(Run *run, const Factored *factored, const Lines *vectors, const Lines *out) {
    size_t size = factored->factor.count;
    Lines first_entries = {vectors->count, size, vectors->at, vectors->routines};
    if (factored->inverse)
        return multiply_strips(run, (ProductWork){&first_entries, out, factored->inverse, size});
    for (size_t i = 0; i < vectors->count; i++) {
        lines_forward(&factored->factor, vectors->at[i], out->at[i]);
        lines_backward(&factored->factor, out->at[i]);
    }
    return true;
}

double factored_log_determinant(const Factored *factored) {
    double sum = 0;
    for (size_t i = 0; i < factored->factor.count; i++)
        sum += 2 * log(factored->factor.at[i][i]);
    return sum;
}
