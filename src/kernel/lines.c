#include "kernel/lines.h"

#include "kernel/point_format.h"

#include <math.h>
#include <string.h>

/* A gram takes this many lines at once, and its own lines in strips. */
enum { LINES_AT_ONCE = 384, STRIP = 2 * TILE_ROWS_MULTIPLE, LEAST_SHARED_WIDTH = 2 * STRIP };
/* A smaller matrix is factored faster than threads can share it out. */
enum { LEAST_SHARED_FACTOR = 8 * STRIP };
/* In doubles: no path has more than four vectors of eight. */
enum { MOST_PANEL_WIDTH = 32 };

/* Packing reads past the last line. */
static bool lines_take(Run *run, Arena *arena, size_t count, size_t width, bool is_zeroed, Lines *lines) {
    const Simd *simd = simd_for(run);
    size_t stride = round_up(width, MAX_LANES / 2);
    double *room = (is_zeroed ? arena_array : arena_buffer)(arena, count * stride + MAX_LANES, sizeof *room);
    *lines = (Lines){count, width, arena_buffer(arena, count + 1, sizeof(double *)), simd ? &simd->doubles : NULL};
    if (!run_granted(run, arena) || !simd)
        return false;
    for (size_t i = 0; i <= count; i++)
        lines->at[i] = room + i * stride;
    memset(lines->at[count], 0, MAX_LANES * sizeof *room);
    return true;
}

bool lines_new(Run *run, Arena *arena, size_t count, size_t width, Lines *lines) {
    return lines_take(run, arena, count, width, true, lines);
}

bool lines_buffer(Run *run, Arena *arena, size_t count, size_t width, Lines *lines) {
    return lines_take(run, arena, count, width, false, lines);
}

bool lines_of_floats(Run *run, Arena *arena, const float *values, size_t stride, Lines *lines) {
    size_t width = lines->width;
    if (!lines_buffer(run, arena, lines->count, width, lines))
        return false;
    for (size_t r = 0; r < lines->count; r++) {
        double *line = lines->at[r];
        for (size_t i = 0; i < width; i++)
            line[i] = values[r * stride + i];
        memset(line + width, 0, (size_t)(lines->at[r + 1] - line - (ptrdiff_t)width) * sizeof *line);
    }
    return true;
}

static void combine(const Lines *lines, size_t first, size_t count, const double *weights, size_t width, double *sums) {
    lines->routines->accumulate((const void *const *)lines->at + first, weights, count, 0, width, sums);
}

void lines_combine(const Lines *lines, const double *weights, double *sums) {
    combine(lines, 0, lines->count, weights, lines->width, sums);
}

bool lines_copy(Run *run, Arena *arena, const Lines *lines, Lines *copy) {
    const Lines from = *lines;
    if (!lines_buffer(run, arena, from.count, from.width, copy))
        return false;
    memcpy(*copy->at, *from.at, lines_size(&from) * sizeof(double));
    return true;
}

void lines_mix(const Lines *to, double keep, double factor, const Lines *from) {
    double *out = *to->at;
    size_t size = lines_size(to);
    if (keep == 0 && factor == 0)
        memset(out, 0, size * sizeof *out);
    else if (factor == 0)
        to->routines->mix(out, 0, keep, out, size);
    else
        to->routines->mix(out, keep, factor, *from->at, size);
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
    bool is_triangle; /* values to the right of the diagonal may be left out */
} ProductWork;

static void multiply_strip(void *context, size_t number) {
    const ProductWork *work = context;
    size_t first = (divide_up(work->a->count, STRIP) - 1 - number) * STRIP;
    size_t count = smaller_size(STRIP, work->a->count - first);
    multiply(work->a->routines, work->a->at + first, count, work->panels,
             work->is_triangle ? first + count : work->n_columns, work->a->width, work->out->at + first);
}

static bool multiply_strips(Run *run, ProductWork work) {
    return run_tasks(run, divide_up(work.a->count, STRIP), multiply_strip, &work);
}

/* Not zeroed. */
static double *new_panels(Arena *arena, const Routines *routines, size_t n_columns, size_t depth) {
    return arena_buffer(arena, round_up(n_columns, routines->panel_width), (depth + MAX_LANES) * sizeof(double));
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
    bool ok = run_granted(run, &arena) && multiply_strips(run, (ProductWork){a, out, panels, b->count, a == b});
    if (ok && a == b)
        lines_mirror(out);
    arena_free(&arena);
    return ok;
}

/* Each line becomes a row of the panels. */
static void fill_panels(const Lines *lines, double *panels) {
    size_t panel_width = lines->routines->panel_width, whole = lines->width / panel_width * panel_width;
    if (whole < lines->width)
        memset(panels + whole * lines->count, 0, panel_width * lines->count * sizeof(double));
    for (size_t i = 0; i < lines->count; i++)
        for (size_t a = 0; a < lines->width; a += panel_width)
            memcpy(panels + a * lines->count + i * panel_width, lines->at[i] + a,
                   smaller_size(panel_width, lines->width - a) * sizeof(double));
}

bool lines_pack(Run *run, Arena *arena, const Lines *lines, Packed *packed) {
    double *panels = new_panels(arena, lines->routines, lines->width, lines->count);
    *packed = (Packed){lines->count, lines->width, panels};
    if (panels)
        fill_panels(lines, panels);
    return run_granted(run, arena);
}

void lines_multiply_packed(const Lines *a, const Packed *b, const Lines *out) {
    size_t panel_width = a->routines->panel_width;
    double *places[STRIP];
    for (size_t column = 0; column < b->width; column += panel_width) {
        for (size_t first = 0; first < a->count; first += STRIP) {
            size_t count = smaller_size(STRIP, a->count - first);
            for (size_t i = 0; i < count; i++)
                places[i] = out->at[first + i] + column;
            multiply(a->routines, a->at + first, count, b->panels + column * b->count,
                     smaller_size(panel_width, b->width - column), a->width, places);
        }
    }
}

bool lines_add_product(Run *run, const Lines *a, const Lines *b, const Lines *out) {
    if (a->count < LEAST_TILED) {
        for (size_t i = 0; i < a->count; i++)
            lines_combine(b, a->at[i], out->at[i]);
        return true;
    }
    Arena arena = {0};
    Lines product;
    Packed packed;
    bool ok = lines_pack(run, &arena, b, &packed) && lines_new(run, &arena, a->count, b->width, &product) &&
              multiply_strips(run, (ProductWork){a, &product, packed.panels, b->width});
    for (size_t i = 0; ok && i < a->count; i++)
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
    Run *run;
    const Lines *lines, *gram;
    const double *weights;
    size_t first, depth; /* of the lines that are being added */
    double *panels;      /* of those */
} GramWork;

/* The longest strips come first. */
static void add_strip(void *context, size_t number) {
    const GramWork *work = context;
    const Routines *routines = work->lines->routines;
    size_t width = work->lines->width, first = (divide_up(width, STRIP) - 1 - number) * STRIP;
    size_t count = smaller_size(STRIP, width - first);
    double products[STRIP][MOST_PANEL_WIDTH], *out[STRIP];
    Arena arena = {0};
    Lines weighted; /* and transposed; with an odd number of cache lines each, so that they do not collide */
    if (!lines_buffer(work->run, &arena, count, round_up(work->depth, MAX_LANES) + 1, &weighted))
        count = first = 0;
    for (size_t i = 0; i < work->depth; i++) {
        const double *line = work->lines->at[work->first + i] + first, weight = work->weights[work->first + i];
        for (size_t a = 0; a < count; a++)
            weighted.at[a][i] = weight * line[a];
    }
    for (size_t a = 0; a < count; a++)
        out[a] = products[a];
    for (size_t column = 0; column < first + count; column += routines->panel_width) {
        size_t n_columns = smaller_size(routines->panel_width, first + count - column);
        multiply(routines, weighted.at, count, work->panels + column * work->depth, n_columns, work->depth, out);
        for (size_t a = column > first ? column - first : 0; a < count; a++)
            routines->mix(work->gram->at[first + a] + column, 1, 1, products[a], n_columns);
    }
    arena_free(&arena);
}

bool lines_gram(Run *run, const Lines *lines, const double *weights, const Lines *gram) {
    for (size_t a = 0; a < lines->width; a++)
        memset(gram->at[a], 0, lines->width * sizeof(double));
    return lines_add_gram(run, lines, weights, gram);
}

bool lines_add_gram(Run *run, const Lines *lines, const double *weights, const Lines *gram) {
    Arena arena = {0};
    size_t width = lines->width, depth = smaller_size(LINES_AT_ONCE, lines->count), n_strips = divide_up(width, STRIP);
    GramWork work = {run, lines, gram, weights, .panels = new_panels(&arena, lines->routines, width, depth)};
    bool ok = run_granted(run, &arena);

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

/* What is not solved yet is 0, and so pads the part that is. Each line of the factor is read once for all vectors. */
static void solve_forward(const Lines *factor, const double *const *vectors, double *const *out, size_t count) {
    for (size_t i = 0; i < count; i++)
        memset(out[i], 0, factor->width * sizeof(double));
    for (size_t r = 0; r < factor->width; r++)
        for (size_t i = 0; i < count; i++)
            out[i][r] = (vectors[i][r] - factor->routines->dot(factor->at[r], out[i], r)) / factor->at[r][r];
}

void lines_forward(const Lines *factor, const double *vector, double *out) {
    solve_forward(factor, &vector, &out, 1);
}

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

/* Some lines at a time, which pass over the earlier entries together. */
static void solve_backward(const Lines *factor, double *const *vectors, size_t count) {
    enum { GROUP = MAX_LANES / 2 };
    for (size_t end = factor->width, first; end > 0; end = first) {
        first = (end - 1) / GROUP * GROUP;
        for (double *const *vector = vectors; vector < vectors + count; vector++) {
            double weights[GROUP];
            for (size_t r = end; r-- > first;) {
                weights[r - first] = -((*vector)[r] /= factor->at[r][r]);
                for (size_t c = first; c < r; c++)
                    (*vector)[c] += weights[r - first] * factor->at[r][c];
            }
            combine(factor, first, end - first, weights, first, *vector);
        }
    }
}

void lines_backward(const Lines *factor, double *vector) {
    solve_backward(factor, &vector, 1);
}

typedef struct {
    Run *run;
    const Lines *factor, *vectors;
    size_t offset;
    double *panels;   /* for each run of the factor's lines, their entries before the first's diagonal */
    bool is_identity; /* the vectors are set to that, so their entries before their own number stay 0 */
} ForwardWork;

static size_t panel_start(size_t first, size_t panel_width) {
    return first * (first + panel_width) / 2;
}

static void pack_factor_panel(void *context, size_t number) {
    const ForwardWork *work = context;
    const Lines *factor = work->factor;
    size_t panel_width = factor->routines->panel_width, first = number * panel_width;
    if (first > 0)
        factor->routines->pack((const void *const *)factor->at + first,
                               smaller_size(panel_width, factor->count - first), first,
                               work->panels + panel_start(first, panel_width));
}

static void forward_strip(void *context, size_t number) {
    const ForwardWork *work = context;
    const Lines *factor = work->factor;
    size_t panel_width = factor->routines->panel_width, start = number * STRIP;
    size_t count = smaller_size(STRIP, work->vectors->count - start);
    size_t skipped = work->is_identity ? start / panel_width * panel_width : 0;
    double *vectors[STRIP];
    for (size_t i = 0; i < count; i++)
        vectors[i] = work->vectors->at[start + i] + work->offset;
    for (size_t i = 0; work->is_identity && i < count; i++) {
        memset(vectors[i], 0, round_up(factor->count, MAX_LANES / 2) * sizeof(double));
        vectors[i][start + i] = 1;
    }
    for (size_t first = skipped; first < factor->count && run_continues(work->run); first += panel_width)
        solve_strip(&(Strip){factor, first, smaller_size(first + panel_width, factor->count), vectors, vectors, count},
                    work->panels + panel_start(first, panel_width) + skipped * panel_width, skipped);
}

static bool forward_strips(Run *run, ForwardWork work) {
    Arena arena = {0};
    size_t panel_width = work.factor->routines->panel_width, n_panels = divide_up(work.factor->count, panel_width);
    work.panels = arena_buffer(&arena, panel_start(n_panels * panel_width, panel_width), sizeof(double));
    bool ok = run_granted(run, &arena) && run_tasks(run, n_panels, pack_factor_panel, &work) &&
              run_tasks(run, divide_up(work.vectors->count, STRIP), forward_strip, &work);
    arena_free(&arena);
    return ok;
}

bool lines_forward_all(Run *run, const Lines *factor, size_t offset, const Lines *vectors) {
    return forward_strips(run, (ForwardWork){run, factor, vectors, offset});
}

typedef struct {
    Run *run;
    const Lines *columns, *inverse; /* the first are those of L^-1, and are 0 before their diagonal */
} InverseWork;

/* A panel's columns of the upper triangle need only the entries from the panel's first on. The mirror image goes to its
 * lines while they are in the cache. */
static void invert_panel(void *context, size_t number) {
    const InverseWork *work = context;
    const Routines *routines = work->columns->routines;
    size_t size = work->columns->count, column = number * routines->panel_width;
    size_t end = smaller_size(size, column + routines->panel_width);
    Arena arena = {0};
    double *panel = new_panels(&arena, routines, 1, size - column), *rows[STRIP], *out[STRIP];
    if (!run_granted(work->run, &arena))
        return;
    for (size_t i = column; i < end; i++)
        rows[i - column] = work->columns->at[i] + column;
    routines->pack((const void *const *)rows, end - column, size - column, panel);
    for (size_t first = 0; first < end; first += STRIP) {
        size_t count = smaller_size(STRIP, end - first);
        for (size_t i = 0; i < count; i++) {
            rows[i] = work->columns->at[first + i] + column;
            out[i] = work->inverse->at[first + i] + column;
        }
        multiply(routines, rows, count, panel, end - column, size - column, out);
        for (size_t c = column; c < end; c++)
            for (size_t r = first; r < smaller_size(first + count, column); r++)
                work->inverse->at[c][r] = work->inverse->at[r][c];
    }
    arena_free(&arena);
}

bool lines_invert(Run *run, const Lines *factor, const Lines *inverse) {
    Arena arena = {0};
    Lines columns;
    size_t size = factor->count;
    bool ok = lines_buffer(run, &arena, size, size, &columns) &&
              forward_strips(run, (ForwardWork){run, factor, &columns, .is_identity = true}) &&
              run_tasks(run, divide_up(size, factor->routines->panel_width), invert_panel,
                        &(InverseWork){run, &columns, inverse});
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
    if (lines_new(run, &scratch, matrix->count, matrix->count, &inverse) && lines_invert(run, matrix, &inverse))
        lines_pack(run, arena, &inverse, &factored->inverse);
    arena_free(&scratch);
    return run_ok(run);
}

bool factored_solve(Run *run, const Factored *factored, const Lines *vectors, const Lines *out) {
    size_t size = factored->factor.count;
    Lines first_entries = {vectors->count, size, vectors->at, vectors->routines};
    if (factored->inverse.panels)
        return multiply_strips(run, (ProductWork){&first_entries, out, factored->inverse.panels, size});
    solve_forward(&factored->factor, (const double *const *)vectors->at, out->at, vectors->count);
    solve_backward(&factored->factor, out->at, vectors->count);
    return true;
}

double factored_log_determinant(const Factored *factored) {
    double sum = 0;
    for (size_t i = 0; i < factored->factor.count; i++)
        sum += 2 * log(factored->factor.at[i][i]);
    return sum;
}
