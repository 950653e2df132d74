#include "kernel/submatrix.h"

enum { MOST_LINES = 16 * TILE_ROWS_MULTIPLE, FEWEST_LINES = 8, VALUES_PER_RECALL_TASK = 1 << 15 };

bool submatrix_of_pair(Run *run, Submatrix *submatrix, KernelMatrix *matrix, size_t first_class, size_t second_class,
                       bool is_double) {
    *submatrix = (Submatrix){.matrix = matrix, .n_parts = class_size(matrix->classes, second_class) > 0 ? 2 : 1};
    const Packing *packing = matrix_packing(run, matrix, is_double);
    size_t count = class_size(matrix->classes, first_class) + class_size(matrix->classes, second_class);
    submatrix->point_at = arena_buffer(&submatrix->arena, count, sizeof *submatrix->point_at);
    if (!packing || !run_granted(run, &submatrix->arena))
        return false;
    submatrix->points = &packing->points;
    for (size_t part = 0; part < submatrix->n_parts; part++) {
        size_t c = part ? second_class : first_class;
        submatrix->parts[part] = (SubmatrixPart){&packing->by_class[c], packing->keys[c], submatrix->count};
        for (size_t point = matrix->classes->starts[c]; point < matrix->classes->starts[c + 1]; point++)
            submatrix->point_at[submatrix->count++] = point;
    }
    return true;
}

static size_t *points_at(Arena *arena, const Submatrix *submatrix, const size_t *positions, size_t count) {
    size_t *points = arena_buffer(arena, count, sizeof *points);
    for (size_t i = 0; points && i < count; i++)
        points[i] = submatrix->point_at[positions[i]];
    return points;
}

static bool open_listed(Run *run, Submatrix *submatrix) {
    submatrix->listed.members = (Selection){submatrix->points, submatrix->point_at, 0, submatrix->count};
    submatrix->n_parts = 1;
    submatrix->parts[0] = (SubmatrixPart){&submatrix->listed, cache_new_key(&submatrix->matrix->cache), 0};
    submatrix->has_own_key = submatrix->point_at != NULL;
    return run_granted(run, &submatrix->arena);
}

bool submatrix_pack(Run *run, Submatrix *submatrix) {
    return !submatrix->has_own_key || submatrix->listed.h ||
           columns_pack(run, &submatrix->packing, submatrix->listed.members, &submatrix->listed);
}

void submatrix_unpack(Submatrix *submatrix) {
    arena_free(&submatrix->packing);
    submatrix->listed = (Columns){.members = submatrix->listed.members};
}

bool submatrix_of_some(Run *run, Submatrix *submatrix, const Submatrix *parent, const size_t *positions, size_t count) {
    *submatrix = (Submatrix){.matrix = parent->matrix, .points = parent->points, .count = count};
    submatrix->parent = parent;
    submatrix->in_parent = positions;
    submatrix->point_at = points_at(&submatrix->arena, parent, positions, count);
    return open_listed(run, submatrix);
}

bool submatrix_of_points(Run *run, Submatrix *submatrix, KernelMatrix *matrix, Selection members) {
    *submatrix = (Submatrix){.matrix = matrix, .points = members.points, .count = members.count};
    submatrix->point_at = arena_copy(&submatrix->arena, members.list, members.count, sizeof *members.list);
    return open_listed(run, submatrix);
}

void submatrix_close(Submatrix *submatrix) {
    if (submatrix->has_own_key)
        cache_forget(&submatrix->matrix->cache, submatrix->parts[0].key, submatrix->point_at, submatrix->count);
    arena_free(&submatrix->packing);
    arena_free(&submatrix->arena);
}

/* Rows that are still to be filled. */
typedef struct {
    size_t count;
    size_t *points;
    void **out;
} Wanted;

typedef struct {
    const Submatrix *submatrix;
    const uint32_t *places; /* each within its part */
    size_t count, in_first_part, per_task;
    Wanted *wanted;
} Recall;

static bool recall_row(const Recall *recall, size_t point, void *out) {
    const Submatrix *submatrix = recall->submatrix;
    Cache *cache = &submatrix->matrix->cache;
    const PointFormat *format = &submatrix->points->format;
    bool found = true;
    for (size_t part = 0, first = 0; part < submatrix->n_parts && found; part++) {
        CacheLine *line = cache_find(cache, submatrix->parts[part].key, point);
        size_t end = part + 1 < submatrix->n_parts ? recall->in_first_part : recall->count;
        if (line)
            format->routines->gather(cache_values(line), recall->places + first, end - first,
                                     (char *)out + first * format->routines->real_size);
        first = end;
        found = line != NULL;
        cache_release(cache, line, true);
    }
    for (size_t j = recall->count; found && j % MAX_LANES; j++)
        real_set(out, j, 0, format->is_double);
    return found;
}

static void recall_some(void *context, size_t task) {
    const Recall *recall = context;
    Wanted *wanted = recall->wanted;
    for (size_t r = task * recall->per_task; r < smaller_size(wanted->count, (task + 1) * recall->per_task); r++)
        if (recall_row(recall, wanted->points[r], wanted->out[r]))
            wanted->out[r] = NULL;
}

/* Fills what rows it can, at these positions, from the lines of the submatrix or its ancestors. The rest stay wanted.
 */
static bool recall_rows(Run *run, const Submatrix *submatrix, const size_t *positions, size_t count, Wanted *wanted) {
    Arena arena = {0};
    size_t *places = arena_copy(&arena, positions, count, sizeof *places);
    uint32_t *in_part = arena_buffer(&arena, count, sizeof *in_part);
    for (; run_granted(run, &arena) && submatrix && wanted->count > 0; submatrix = submatrix->parent) {
        Recall recall = {submatrix, in_part, count, 0, divide_up(VALUES_PER_RECALL_TASK, count), wanted};
        for (size_t j = 0, split = submatrix->parts[0].columns->members.count; j < count; j++) {
            recall.in_first_part += places[j] < split;
            in_part[j] = (uint32_t)(places[j] < split ? places[j] : places[j] - split);
        }
        run_tasks(run, divide_up(wanted->count, recall.per_task), recall_some, &recall);
        size_t left = 0;
        for (size_t r = 0; r < wanted->count; r++) {
            wanted->points[left] = wanted->points[r];
            wanted->out[left] = wanted->out[r];
            left += wanted->out[r] != NULL;
        }
        wanted->count = left;
        for (size_t j = 0; submatrix->parent && j < count; j++)
            places[j] = submatrix->in_parent[places[j]];
    }
    arena_free(&arena);
    return run_ok(run);
}

/* Whether its lines are likely to be needed for as long as the matrix. */
static bool is_lasting(const Submatrix *submatrix) {
    return !submatrix->has_own_key || (!submatrix->parent && !submatrix->matrix->is_reused);
}

static bool fill_lines(Run *run, const Submatrix *submatrix, const SubmatrixPart *part, const size_t *points,
                       size_t count, CacheLine **lines) {
    Cache *cache = &submatrix->matrix->cache;
    size_t missing[MOST_LINES];
    void *out[MOST_LINES];
    Wanted wanted = {0, missing, out};
    for (size_t r = 0; r < count; r++) /* all of these first, so that none is evicted for the others */
        lines[r] = cache_find(cache, part->key, points[r]);
    for (size_t r = 0; r < count; r++) {
        if (lines[r])
            continue;
        lines[r] =
            cache_create(run, cache, part->key, points[r], columns_row_bytes(part->columns), is_lasting(submatrix));
        if (!lines[r])
            return run_out_of_memory(run);
        missing[wanted.count] = points[r];
        out[wanted.count++] = cache_values(lines[r]);
    }
    if (wanted.count > 0 && submatrix->parent &&
        !recall_rows(run, submatrix->parent, submatrix->in_parent, submatrix->count, &wanted))
        return false;
    return wanted.count == 0 ||
           columns_compute(run, part->columns, (Selection){submatrix->points, missing, 0, wanted.count}, out);
}

/* Takes the points' lines through the cache, in batches, and adds them to `sums` if there are weights. */
static bool visit_lines(Run *run, const Submatrix *submatrix, const SubmatrixPart *part, const size_t *points,
                        size_t count, const double *weights, double *sums) {
    Cache *cache = &submatrix->matrix->cache;
    size_t batch = cache->budget / (submatrix->matrix->is_reused ? 4 : 2) / columns_row_bytes(part->columns);
    if (batch > TILE_ROWS_MULTIPLE)
        batch -= batch % TILE_ROWS_MULTIPLE;
    batch = larger_size(FEWEST_LINES, smaller_size(batch, MOST_LINES));
    for (size_t first = 0; first < count && run_continues(run); first += batch) {
        CacheLine *lines[MOST_LINES];
        void *values[MOST_LINES];
        size_t n_lines = smaller_size(batch, count - first);
        bool filled = fill_lines(run, submatrix, part, points + first, n_lines, lines);
        if (filled && weights) {
            for (size_t r = 0; r < n_lines; r++)
                values[r] = cache_values(lines[r]);
            columns_accumulate(run, part->columns, values, weights + first, n_lines, sums + part->start);
        }
        for (size_t r = 0; r < n_lines; r++)
            cache_release(cache, lines[r], filled);
    }
    return run_ok(run);
}

static bool fill_gram(Run *run, Arena *arena, const Submatrix *submatrix, const size_t *positions, size_t count,
                      void *const *out) {
    size_t *points = points_at(arena, submatrix, positions, count);
    Wanted wanted = {count, points_at(arena, submatrix, positions, count), arena_copy(arena, out, count, sizeof *out)};
    if (!run_granted(run, arena))
        return false;
    if (submatrix_is_cached(submatrix)) {
        /* A whole pair goes through the cache, for its classes' other pairs. */
        bool is_whole_pair = count == submatrix->count && !submatrix->has_own_key;
        if (is_whole_pair && submatrix->matrix->is_reused)
            for (size_t part = 0; part < submatrix->n_parts; part++)
                visit_lines(run, submatrix, &submatrix->parts[part], points, count, NULL, NULL);
        if (!recall_rows(run, submatrix, positions, count, &wanted))
            return false;
    }
    if (wanted.count == 0)
        return true;
    Columns columns;
    if (!columns_pack(run, arena, (Selection){submatrix->points, points, 0, count}, &columns))
        return false;
    return wanted.count > count / 4 * 3
               ? columns_compute_square(run, &columns, out)
               : columns_compute(run, &columns, (Selection){submatrix->points, wanted.points, 0, wanted.count},
                                 wanted.out);
}

bool submatrix_gram(Run *run, const Submatrix *submatrix, const size_t *positions, size_t count, void *const *out) {
    Arena arena = {0};
    bool ok = fill_gram(run, &arena, submatrix, positions, count, out);
    arena_free(&arena);
    return ok;
}

bool submatrix_combine(Run *run, const Submatrix *submatrix, const size_t *positions, const double *weights,
                       size_t count, double *sums) {
    Arena arena = {0};
    size_t *points = points_at(&arena, submatrix, positions, count);
    for (size_t p = 0; run_granted(run, &arena) && p < submatrix->n_parts; p++) {
        const SubmatrixPart *part = &submatrix->parts[p];
        if (submatrix_is_cached(submatrix)) {
            visit_lines(run, submatrix, part, points, count, weights, sums);
            continue;
        }
        for (size_t first = 0; first < count && run_continues(run); first += MOST_LINES) {
            Selection rows = {submatrix->points, points + first, 0, smaller_size(MOST_LINES, count - first)};
            columns_combine(run, part->columns, rows, weights + first, sums + part->start);
        }
    }
    arena_free(&arena);
    return run_ok(run);
}
