#include "solver/gram.h"

bool gram_can_be_lazy(const KernelForm *form, const Submatrix *submatrix) {
    return form_is_plain(form) && !submatrix->matrix->caches;
}

/* An odd number of cache lines, so that a tile's rows do not evict each other. */
static size_t stride_for(const Points *points, size_t capacity) {
    return round_up(capacity, MAX_LANES) * points->format.routines->real_size | 64;
}

GramRoom gram_room(Arena *arena, const Points *points, size_t capacity) {
    return (GramRoom){arena_buffer(arena, capacity, stride_for(points, capacity)), capacity};
}

bool gram_open(Run *run, Gram *gram, const Points *points, size_t capacity, GramRoom lent) {
    size_t stride = stride_for(points, capacity);
    *gram = (Gram){.columns.members.points = points, .stride = stride};
    gram->rows = arena_buffer(&gram->arena, capacity, sizeof *gram->rows);
    gram->diagonal = arena_array(&gram->arena, stride, 1);
    gram->room = capacity <= lent.capacity ? lent.bytes : gram_room(&gram->arena, points, capacity).bytes;
    return run_granted(run, &gram->arena);
}

void gram_close(Gram *gram) {
    arena_free(&gram->packing);
    arena_free(&gram->arena);
}

static const PointFormat *format_of(const Gram *gram) {
    return &gram->columns.members.points->format;
}

static void forget_rows(Gram *gram, size_t count) {
    arena_free(&gram->packing);
    gram->columns.members.count = count;
    gram->n_made = 0;
    for (size_t row = 0; row < count; row++)
        gram->rows[row] = NULL;
}

/* Rows lie in the order of their making, so that few pages are touched. */
static void *place_row(Gram *gram, size_t row) {
    return gram->rows[row] = gram->room + gram->n_made++ * gram->stride;
}

static bool load_lazily(Run *run, Gram *gram, const Submatrix *submatrix, const size_t *positions, size_t count) {
    size_t *points = arena_pick(&gram->packing, submatrix->point_at, positions, count, sizeof *points);
    if (!run_granted(run, &gram->packing) ||
        !columns_pack(run, &gram->packing, (Selection){submatrix->points, points, 0, count}, &gram->columns))
        return false;
    columns_compute_diagonal(&gram->columns, gram->diagonal);
    return true;
}

bool gram_load(Run *run, Gram *gram, const KernelForm *form, const Submatrix *submatrix, const size_t *variable_at,
               const size_t *positions, size_t count) {
    forget_rows(gram, count);
    if (gram_can_be_lazy(form, submatrix))
        return load_lazily(run, gram, submatrix, positions, count);
    for (size_t row = 0; row < count; row++)
        place_row(gram, row);
    run_populate(run, gram->room, count * gram->stride);
    if (!form_gram(run, form, submatrix, variable_at, positions, count, gram->rows))
        return false;
    bool is_double = format_of(gram)->is_double;
    for (size_t row = 0; row < count; row++)
        real_set(gram->diagonal, row, real_get(gram->rows[row], row, is_double), is_double);
    return true;
}

bool gram_pick(Run *run, Gram *gram, Gram *parent, const size_t *positions, size_t count) {
    forget_rows(gram, count);
    gram->parent = parent;
    gram->in_parent = arena_buffer(&gram->packing, count, sizeof *gram->in_parent);
    if (!run_granted(run, &gram->packing))
        return false;
    for (size_t i = 0; i < count; i++)
        gram->in_parent[i] = (uint32_t)positions[i];
    format_of(gram)->routines->gather(parent->diagonal, gram->in_parent, count, gram->diagonal);
    return true;
}

void *gram_make_row(Gram *gram, size_t row) {
    void *out = place_row(gram, row);
    size_t count = gram->columns.members.count;
    bool is_double = format_of(gram)->is_double;
    if (gram->parent)
        format_of(gram)->routines->gather(gram_row(gram->parent, gram->in_parent[row]), gram->in_parent, count, out);
    else
        columns_compute_row(&gram->columns, row, out);
    for (size_t j = count; j % MAX_LANES; j++)
        real_set(out, j, 0, is_double);
    real_set(gram->diagonal, row, real_get(out, row, is_double),
             is_double); /* so that equal points have no curvature */
    return out;
}

bool gram_combine(Run *run, Gram *gram, const size_t *rows, const double *weights, size_t count, double *sums) {
    Arena arena = {0};
    void **lines = arena_buffer(&arena, count, sizeof *lines);
    for (size_t r = 0; lines && r < count; r++)
        lines[r] = gram_row(gram, rows[r]);
    bool ok = run_granted(run, &arena) && columns_accumulate(run, &gram->columns, lines, weights, count, sums);
    arena_free(&arena);
    return ok;
}
