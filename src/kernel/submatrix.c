#include "kernel/submatrix.h"

enum { MOST_LINES = 16 * TILE_ROWS_MULTIPLE, FEWEST_LINES = 8, VALUES_PER_RECALL_TASK = 1 << 15 };

bool view_of_pair(Run *run, View *view, KernelMatrix *matrix, size_t first_class, size_t second_class, bool wide) {
    *view = (View){.matrix = matrix, .n_parts = 2};
    const Packing *packing = matrix_packing(run, matrix, wide);
    size_t count = class_size(matrix->classes, first_class) + class_size(matrix->classes, second_class);
    view->point_at = arena_buffer(&view->arena, count, sizeof *view->point_at);
    if (!packing || !run_granted(run, &view->arena))
        return false;
    view->points = &packing->points;
    for (size_t part = 0; part < 2; part++) {
        size_t c = part ? second_class : first_class;
        view->parts[part] = (ViewPart){&packing->by_class[c], packing->keys[c], view->count};
        for (size_t point = matrix->classes->starts[c]; point < matrix->classes->starts[c + 1]; point++)
            view->point_at[view->count++] = point;
    }
    return true;
}

static size_t *points_at(Arena *arena, const View *view, const size_t *positions, size_t count) {
    size_t *points = arena_buffer(arena, count, sizeof *points);
    for (size_t i = 0; points && i < count; i++)
        points[i] = view->point_at[positions[i]];
    return points;
}

bool view_of_some(Run *run, View *view, const View *parent, const size_t *positions, size_t count) {
    *view = (View){.matrix = parent->matrix, .points = parent->points, .count = count, .n_parts = 1};
    view->parent = parent;
    view->in_parent = positions;
    view->point_at = points_at(&view->arena, parent, positions, count);
    Columns *columns = arena_array(&view->arena, 1, sizeof *columns);
    view->parts[0] = (ViewPart){columns, cache_new_key(&view->matrix->cache), 0};
    return run_granted(run, &view->arena) &&
           columns_pack(run, &view->arena, (Selection){view->points, view->point_at, 0, count}, columns);
}

void view_close(View *view) {
    if (view->parent && view->point_at)
        cache_forget(&view->matrix->cache, view->parts[0].key, view->point_at, view->count);
    arena_free(&view->arena);
}

/* Rows that are still to be filled. */
typedef struct {
    size_t count;
    size_t *points;
    void **out;
} Wanted;

typedef struct {
    const View *view;
    const uint32_t *places; /* each within its part */
    size_t count, in_first_part, per_task;
    Wanted *wanted;
} Recall;

static bool recall_row(const Recall *recall, size_t point, void *out) {
    const View *view = recall->view;
    Cache *cache = &view->matrix->cache;
    const Frame *frame = &view->points->frame;
    bool found = true;
    for (size_t part = 0, first = 0; part < view->n_parts && found; part++) {
        CacheLine *line = cache_find(cache, view->parts[part].key, point);
        size_t end = part + 1 < view->n_parts ? recall->in_first_part : recall->count;
        if (line)
            frame->routines->gather(cache_values(line), recall->places + first, end - first,
                                    (char *)out + first * frame->routines->real_size);
        first = end;
        found = line != NULL;
        cache_release(cache, line, true);
    }
    for (size_t j = recall->count; found && j % MAX_LANES; j++)
        real_set(out, j, 0, frame->wide);
    return found;
}

static void recall_some(void *context, size_t task) {
    const Recall *recall = context;
    Wanted *wanted = recall->wanted;
    for (size_t r = task * recall->per_task; r < smaller_size(wanted->count, (task + 1) * recall->per_task); r++)
        if (recall_row(recall, wanted->points[r], wanted->out[r]))
            wanted->out[r] = NULL;
}

/* Fills what rows it can, at these positions, from the lines of the view or its ancestors. The rest stay wanted. */
static bool recall_rows(Run *run, const View *view, const size_t *positions, size_t count, Wanted *wanted) {
    Arena arena = {0};
    size_t *places = arena_copy(&arena, positions, count, sizeof *places);
    uint32_t *in_part = arena_buffer(&arena, count, sizeof *in_part);
    for (; run_granted(run, &arena) && view && wanted->count > 0; view = view->parent) {
        Recall recall = {view, in_part, count, 0, divide_up(VALUES_PER_RECALL_TASK, count), wanted};
        for (size_t j = 0, split = view->parts[0].columns->members.count; j < count; j++) {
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
        for (size_t j = 0; view->parent && j < count; j++)
            places[j] = view->in_parent[places[j]];
    }
    arena_free(&arena);
    return run_ok(run);
}

static bool fill_lines(Run *run, const View *view, const ViewPart *part, const size_t *points, size_t count,
                       CacheLine **lines) {
    Cache *cache = &view->matrix->cache;
    size_t missing[MOST_LINES];
    void *out[MOST_LINES];
    Wanted wanted = {0, missing, out};
    for (size_t r = 0; r < count; r++) /* all of these first, so that none is evicted for the others */
        lines[r] = cache_find(cache, part->key, points[r]);
    for (size_t r = 0; r < count; r++) {
        if (lines[r])
            continue;
        lines[r] = cache_create(run, cache, part->key, points[r], columns_row_bytes(part->columns), !view->parent);
        if (!lines[r])
            return run_out_of_memory(run);
        missing[wanted.count] = points[r];
        out[wanted.count++] = cache_values(lines[r]);
    }
    if (wanted.count > 0 && view->parent && !recall_rows(run, view->parent, view->in_parent, view->count, &wanted))
        return false;
    return wanted.count == 0 ||
           columns_compute(run, part->columns, (Selection){view->points, missing, 0, wanted.count}, out);
}

/* Takes the points' lines through the cache, in batches, and adds them to `sums` if there are weights. */
static bool visit_lines(Run *run, const View *view, const ViewPart *part, const size_t *points, size_t count,
                        const double *weights, double *sums) {
    Cache *cache = &view->matrix->cache;
    size_t batch = cache->budget / 4 / columns_row_bytes(part->columns);
    if (batch > TILE_ROWS_MULTIPLE)
        batch -= batch % TILE_ROWS_MULTIPLE;
    batch = larger_size(FEWEST_LINES, smaller_size(batch, MOST_LINES));
    for (size_t first = 0; first < count && run_continues(run); first += batch) {
        CacheLine *lines[MOST_LINES];
        void *values[MOST_LINES];
        size_t n_lines = smaller_size(batch, count - first);
        bool filled = fill_lines(run, view, part, points + first, n_lines, lines);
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

static bool fill_gram(Run *run, Arena *arena, const View *view, const size_t *positions, size_t count,
                      void *const *out) {
    size_t *points = points_at(arena, view, positions, count);
    Wanted wanted = {count, points_at(arena, view, positions, count), arena_copy(arena, out, count, sizeof *out)};
    if (!run_granted(run, arena))
        return false;
    if (view->matrix->caches) {
        /* A whole pair goes through the cache, for its classes' other pairs. */
        for (size_t part = 0; view->matrix->is_reused && count == view->count && !view->parent && part < view->n_parts;
             part++)
            visit_lines(run, view, &view->parts[part], points, count, NULL, NULL);
        if (!recall_rows(run, view, positions, count, &wanted))
            return false;
    }
    Columns columns;
    return wanted.count == 0 ||
           (columns_pack(run, arena, (Selection){view->points, points, 0, count}, &columns) &&
            columns_compute(run, &columns, (Selection){view->points, wanted.points, 0, wanted.count}, wanted.out));
}

bool view_gram(Run *run, const View *view, const size_t *positions, size_t count, void *const *out) {
    Arena arena = {0};
    bool ok = fill_gram(run, &arena, view, positions, count, out);
    arena_free(&arena);
    return ok;
}

bool view_combine(Run *run, const View *view, const size_t *positions, const double *weights, size_t count,
                  double *sums) {
    Arena arena = {0};
    size_t *points = points_at(&arena, view, positions, count);
    for (size_t p = 0; run_granted(run, &arena) && p < view->n_parts; p++) {
        const ViewPart *part = &view->parts[p];
        if (view->matrix->caches) {
            visit_lines(run, view, part, points, count, weights, sums);
            continue;
        }
        for (size_t first = 0; first < count && run_continues(run); first += MOST_LINES) {
            Selection rows = {view->points, points + first, 0, smaller_size(MOST_LINES, count - first)};
            columns_combine(run, part->columns, rows, weights + first, sums + part->start);
        }
    }
    arena_free(&arena);
    return run_ok(run);
}
