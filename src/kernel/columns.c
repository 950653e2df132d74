#include "kernel/columns.h"

#include <string.h>

enum {
    BATCH_ROWS = 8 * TILE_ROWS_MULTIPLE, /* rows that pass over each panel while it is in the cache */
    TASK_WORK = 1 << 22,                 /* in products: a task takes some tens of microseconds at least */
    SPARSE_ROWS = 48,                    /* that pass over each tile while it is in the cache */
    LISTED_SPAN = 192, /* a multiple of the columns that every path takes at once for a row that lists its nonzeros */
    STRIP_BYTES = 768, /* a multiple of every path's panel */
};

static const PointFormat *point_format_of(const Columns *columns) {
    return &columns->members.points->format;
}

static bool has_products(const Columns *columns) {
    return columns->members.points->products.lines != NULL;
}

static void pack_panel(const Columns *columns, size_t panel) {
    const PointFormat *format = point_format_of(columns);
    size_t width = format->routines->panel_width, depth = point_depth(format), size = format->routines->real_size;
    size_t filled = smaller_size(width, columns->members.count - panel * width);
    const void *points[STRIP_BYTES / sizeof(float)];
    for (size_t lane = 0; lane < filled; lane++)
        points[lane] = dense_point(columns->members.points, selected(&columns->members, panel * width + lane));
    (format->is_quantised ? format->byte_routines->pack : format->routines->pack)(
        points, filled, depth, (char *)columns->panels + panel * width * depth * size);
}

static size_t panels_per_packing_task(const PointFormat *format) {
    return divide_up(1 << 16, format->routines->panel_width * (point_depth(format) + 1));
}

static void pack_panels(void *context, size_t task) {
    const Columns *columns = context;
    size_t per_task = panels_per_packing_task(point_format_of(columns));
    size_t panels = divide_up(columns->members.count, point_format_of(columns)->routines->panel_width);
    for (size_t panel = task * per_task; panel < smaller_size(panels, (task + 1) * per_task); panel++)
        pack_panel(columns, panel);
}

static size_t tile_bytes(const PointFormat *format) {
    return format->n_common * SPARSE_TILE * format->routines->real_size;
}

/* A counting sort of the rare entries by slot. Slot s has its cursor in starts[s + 1], which ends at the next start. */
static bool transpose_sparse(Arena *arena, Columns *columns) {
    const Points *points = columns->members.points;
    const PointFormat *format = &points->format;
    SparseColumns *sparse = &columns->sparse;
    size_t depth = format->features.count, *starts = sparse->starts = arena_array(arena, depth + 2, sizeof *starts);
    if (!starts)
        return false;
    for (size_t j = 0; j < columns->members.count; j++) {
        size_t point = selected(&columns->members, j);
        for (size_t entry = points->starts[point]; entry < points->starts[point + 1]; entry++)
            starts[points->slots[entry] + 2] += common_place(format, points->slots[entry]) < 0;
    }
    for (size_t slot = 0; slot < depth; slot++)
        starts[slot + 2] += starts[slot + 1];
    sparse->owners = arena_buffer(arena, starts[depth + 1], sizeof *sparse->owners);
    sparse->values = arena_buffer(arena, starts[depth + 1], format->routines->real_size);
    sparse->tiles = arena_array(arena, divide_up(columns->members.count, SPARSE_TILE), tile_bytes(format));
    for (size_t j = 0; !arena->failed && j < columns->members.count; j++) {
        size_t point = selected(&columns->members, j);
        char *tile = (char *)sparse->tiles + j / SPARSE_TILE * tile_bytes(format);
        for (size_t entry = points->starts[point], end = points->starts[point + 1]; entry < end; entry++) {
            int32_t slot = points->slots[entry], common = common_place(format, slot);
            size_t place = common < 0 ? starts[slot + 1]++ : (size_t)common * SPARSE_TILE + j % SPARSE_TILE;
            if (common < 0)
                sparse->owners[place] = (uint32_t)j;
            real_set(common < 0 ? sparse->values : tile, place, real_get(points->values, entry, format->is_double),
                     format->is_double);
        }
    }
    return !arena->failed;
}

bool columns_pack(Run *run, Arena *arena, Selection members, Columns *columns) {
    *columns = (Columns){.members = members};
    const PointFormat *format = point_format_of(columns);
    size_t panels = divide_up(members.count, format->routines->panel_width);
    Layout layout = has_products(columns) ? LAYOUT_PLAIN : format->layout; /* which needs no values */
    columns->h = arena_array(arena, columns_row_bytes(columns), 1);
    if (layout == LAYOUT_DENSE) {
        size_t panel_bytes = format->routines->panel_width * point_depth(format) * format->routines->real_size;
        columns->panels = arena_buffer(arena, panels, panel_bytes);
        run_populate(run, columns->panels, panels * panel_bytes);
    }
    if (!run_granted(run, arena))
        return false;
    for (size_t j = 0; j < members.count; j++)
        real_set(columns->h, j, members.points->h[selected(&members, j)], format->is_double);
    if (layout == LAYOUT_SPARSE)
        return transpose_sparse(arena, columns) || run_out_of_memory(run);
    return layout == LAYOUT_PLAIN ||
           run_tasks(run, divide_up(panels, panels_per_packing_task(format)), pack_panels, columns);
}

size_t columns_row_bytes(const Columns *columns) {
    return round_up(columns->members.count, MAX_LANES) * point_format_of(columns)->routines->real_size;
}

bool columns_lines(Arena *arena, const Columns *columns, size_t count, void **lines) {
    size_t stride = columns_row_bytes(columns) | 64; /* an odd number of cache lines, so that they do not collide */
    char *room = arena_buffer(arena, count, stride);
    for (size_t line = 0; room && line < count; line++)
        lines[line] = room + line * stride;
    return room != NULL;
}

/* One block of work, cut into tasks of `span` columns (dense) or rows (otherwise). */
typedef struct {
    Run *run;
    const Columns *columns;
    Selection rows;
    size_t span;
    bool is_triangle; /* values to the right of the diagonal may be left out */
    void *const *out;
    const double *weights;
    double *sums;
} Work;

typedef struct {
    const void *points[BATCH_ROWS];
    double h[BATCH_ROWS];
    Nonzeros nonzeros[BATCH_ROWS];
} Batch;

static Block start_block(const Work *work, size_t first_row, size_t most_rows, Batch *batch) {
    const PointFormat *format = point_format_of(work->columns);
    Block block = {.finish = format->finish, .depth = point_depth(format), .rows = batch->points, .row_h = batch->h};
    block.nonzeros = work->rows.points->nonzeros ? batch->nonzeros : NULL;
    block.n_rows = smaller_size(most_rows, work->rows.count - first_row);
    for (size_t r = 0; r < block.n_rows; r++) {
        size_t point = selected(&work->rows, first_row + r);
        batch->points[r] = dense_point(work->rows.points, point);
        batch->h[r] = work->rows.points->h[point];
        if (block.nonzeros)
            batch->nonzeros[r] = work->rows.points->nonzeros[point];
    }
    return block;
}

static void aim_block(Block *block, const Columns *columns, size_t first, size_t most) {
    size_t size = point_format_of(columns)->routines->real_size;
    block->panels = (const char *)columns->panels + first * block->depth * size;
    block->column_h = (const char *)columns->h + first * size;
    block->n_columns = smaller_size(most, columns->members.count - first);
}

static void fill_block(const Columns *columns, const Block *block) {
    const PointFormat *format = point_format_of(columns);
    (format->is_quantised ? format->byte_routines->block : format->routines->block)(block);
}

static void compute_dense(void *context, size_t task) {
    const Work *work = context;
    Batch batch;
    for (size_t row = work->is_triangle ? task * work->span : 0; row < work->rows.count && run_continues(work->run);
         row += BATCH_ROWS) {
        Block block = start_block(work, row, BATCH_ROWS, &batch);
        aim_block(&block, work->columns, task * work->span, work->span);
        block.out = work->out + row;
        block.out_offset = task * work->span;
        fill_block(work->columns, &block);
    }
}

/* Room for values that are used at once, and stay in the first-level cache. */
typedef struct {
    _Alignas(64) double values[TILE_ROWS_MULTIPLE][STRIP_BYTES / sizeof(double)];
    void *rows[TILE_ROWS_MULTIPLE];
} Strip;

static void *const *strip_rows(Strip *strip) {
    for (size_t r = 0; r < TILE_ROWS_MULTIPLE; r++)
        strip->rows[r] = strip->values[r];
    return strip->rows;
}

static void prefetch_bytes(const char *bytes, size_t count) {
    for (size_t at = 0; at < count; at += 64)
        __builtin_prefetch(bytes + at, 0, 2);
}

static void prefetch_points(const Selection *rows, size_t first, size_t end) {
    size_t bytes = point_depth(&rows->points->format) * rows->points->format.routines->real_size;
    for (size_t r = first; r < end; r++)
        prefetch_bytes(dense_point(rows->points, selected(rows, r)), bytes);
}

static void sum_dense(void *context, size_t task) {
    const Work *work = context;
    const Routines *routines = point_format_of(work->columns)->routines;
    size_t width = STRIP_BYTES / routines->real_size, end = smaller_size(work->rows.count, (task + 1) * work->span);
    Strip strip;
    Batch batch;
    void *const *out = strip_rows(&strip);
    for (size_t first = 0; first < work->columns->members.count && run_continues(work->run); first += width) {
        for (size_t row = task * work->span; row < end; row += TILE_ROWS_MULTIPLE) {
            Block block = start_block(work, row, TILE_ROWS_MULTIPLE, &batch);
            if (first == 0)
                prefetch_points(&work->rows, row + block.n_rows, smaller_size(end, row + 2 * block.n_rows));
            block.out = out;
            aim_block(&block, work->columns, first, width);
            fill_block(work->columns, &block);
            for (size_t r = 0; r < block.n_rows; r++)
                work->sums[row + r] += routines->dot(out[r], work->weights + first, block.n_columns);
        }
    }
}

static void combine_dense(void *context, size_t task) {
    const Work *work = context;
    const Routines *routines = point_format_of(work->columns)->routines;
    Strip strip;
    void *const *out = strip_rows(&strip);
    size_t end = smaller_size(work->columns->members.count, (task + 1) * work->span);
    size_t width = STRIP_BYTES / routines->real_size;
    Batch batch;
    for (size_t row = 0; row < work->rows.count; row += TILE_ROWS_MULTIPLE) {
        Block block = start_block(work, row, TILE_ROWS_MULTIPLE, &batch);
        block.out = out;
        for (size_t first = task * work->span; first < end; first += width) {
            aim_block(&block, work->columns, first, smaller_size(width, end - first));
            fill_block(work->columns, &block);
            routines->accumulate((const void *const *)out, work->weights + row, block.n_rows, 0, block.n_columns,
                                 work->sums + first);
        }
    }
}

static CommonEntries list_common(Arena *arena, const Points *points, size_t point) {
    const PointFormat *format = &points->format;
    size_t first = points->starts[point], end = points->starts[point + 1];
    double *room = arena_buffer(arena, 2 * (end - first), sizeof *room);
    CommonEntries row = {0, room ? (int32_t *)(room + end - first) : NULL, room};
    for (size_t entry = first; room && entry < end; entry++) {
        row.places[row.count] = common_place(format, points->slots[entry]);
        real_set(row.values, row.count, real_get(points->values, entry, format->is_double), format->is_double);
        row.count += row.places[row.count] >= 0;
    }
    return row;
}

/* Starts some rows' values from their products in the common slots. */
static void multiply_by_tiles(const Work *work, size_t first_row, size_t n_rows) {
    const PointFormat *format = point_format_of(work->columns);
    Arena arena = {0};
    CommonEntries rows[SPARSE_ROWS];
    for (size_t r = 0; r < n_rows; r++)
        rows[r] = list_common(&arena, work->rows.points, selected(&work->rows, first_row + r));
    size_t size = format->routines->real_size, share = tile_bytes(format) / SPARSE_ROWS;
    size_t count = round_up(work->is_triangle ? first_row + n_rows : work->columns->members.count, MAX_LANES);
    for (size_t first = 0, end = run_granted(work->run, &arena) ? count : 0; first < end; first += SPARSE_TILE) {
        const char *tile = (const char *)work->columns->sparse.tiles + first / SPARSE_TILE * tile_bytes(format);
        bool has_next = first + 2 * (size_t)SPARSE_TILE <= end;
        for (size_t r = 0; r < n_rows; r++) {
            char *out = (char *)work->out[first_row + r] + first * size;
            if (has_next) { /* each row fetches its share of the next tile */
                prefetch_bytes(tile + tile_bytes(format) + r * share, share);
                prefetch_bytes(out + SPARSE_TILE * size, SPARSE_TILE * size);
            }
            format->routines->multiply_common(&rows[r], tile, smaller_size(SPARSE_TILE, count - first), out);
        }
    }
    arena_free(&arena);
}

static void scatter_products(const Columns *columns, const Points *points, size_t point, size_t count, void *out) {
    const Routines *routines = points->format.routines;
    size_t first = points->starts[point];
    routines->scatter(&columns->sparse, points->slots + first,
                      (const char *)points->values + first * routines->real_size, points->starts[point + 1] - first,
                      count, out);
}

static void fetch_products(const Columns *columns, size_t point, size_t count, float *out) {
    const Products *products = &columns->members.points->products;
    const float *line = products->lines[point];
    double ratio = point_format_of(columns)->factor / products->factor;
    float scale = (float)(ratio * ratio);
    for (size_t j = 0; j < count; j++)
        out[j] = scale * line[selected(&columns->members, j)];
}

static void compute_rows(void *context, size_t task) {
    const Work *work = context;
    const Columns *columns = work->columns;
    const Points *points = work->rows.points;
    const PointFormat *format = point_format_of(columns);
    bool has_tiles = format->layout == LAYOUT_SPARSE && format->n_common > 0 && !has_products(columns);
    for (size_t r = task * work->span, end = smaller_size(work->rows.count, r + work->span); r < end; r++) {
        size_t point = selected(&work->rows, r), count = work->is_triangle ? r + 1 : columns->members.count;
        if (!has_tiles)
            memset(work->out[r], 0, round_up(count, MAX_LANES) * format->routines->real_size);
        else if (r % SPARSE_ROWS == 0)
            multiply_by_tiles(work, r, smaller_size(SPARSE_ROWS, end - r));
        if (format->layout != LAYOUT_PLAIN) {
            if (has_products(columns))
                fetch_products(columns, point, count, work->out[r]);
            else
                scatter_products(columns, points, point, count, work->out[r]);
            format->routines->finish(&format->finish, points->h[point], columns->h, work->out[r], count);
        } else {
            for (size_t j = 0; j < count; j++)
                ((double *)work->out[r])[j] =
                    kernel_value(&format->kernel, &points->rows[point],
                                 &columns->members.points->rows[selected(&columns->members, j)]);
        }
    }
}

static void sum_lines(void *context, size_t task) {
    const Work *work = context;
    const Columns *columns = work->columns;
    size_t first = task * work->span, count = smaller_size(work->span, work->rows.count - first);
    Arena arena = {0};
    void *lines[SPARSE_ROWS];
    if (run_continues(work->run) && columns_lines(&arena, columns, count, lines)) {
        compute_rows(&(Work){work->run, columns, selection_part(work->rows, first, count), count, .out = lines}, 0);
        for (size_t r = 0; run_ok(work->run) && r < count; r++)
            work->sums[first + r] +=
                point_format_of(columns)->routines->dot(lines[r], work->weights, columns->members.count);
    }
    run_granted(work->run, &arena);
    arena_free(&arena);
}

static void accumulate_columns(void *context, size_t task) {
    const Work *work = context;
    size_t first = task * work->span, count = smaller_size(work->span, work->columns->members.count - first);
    point_format_of(work->columns)
        ->routines->accumulate((const void *const *)work->out, work->weights, work->rows.count, first, count,
                               work->sums + first);
}

static bool split_by_columns(Work *work, size_t least, size_t work_per_value, Task task) {
    size_t span = larger_size(least, divide_up(TASK_WORK, work_per_value * work->rows.count + 1));
    work->span = round_up(span, work->rows.points && work->rows.points->nonzeros
                                    ? LISTED_SPAN
                                    : point_format_of(work->columns)->routines->panel_width);
    return run_tasks(work->run, divide_up(work->columns->members.count, work->span), task, work);
}

static bool compute(Work *work) {
    const Columns *columns = work->columns;
    /* Long tasks reuse the rows; short ones share out better. */
    if (point_format_of(columns)->layout == LAYOUT_DENSE && !has_products(columns))
        return split_by_columns(work, smaller_size(work->is_triangle ? 192 : 384, columns->members.count / 16),
                                point_depth(point_format_of(columns)) + FINISH_WORK, compute_dense);
    work->span = round_up(divide_up(TASK_WORK, 128 * columns->members.count + 1), SPARSE_ROWS);
    return run_tasks(work->run, divide_up(work->rows.count, work->span), compute_rows, work);
}

bool columns_compute(Run *run, const Columns *columns, Selection rows, void *const *out) {
    return compute(&(Work){.run = run, .columns = columns, .rows = rows, .out = out});
}

bool columns_compute_square(Run *run, const Columns *columns, void *const *out) {
    /* A precomputed kernel is the user's, and need not be symmetric. */
    bool is_symmetric = point_format_of(columns)->kernel.kind != KERNEL_PRECOMPUTED;
    Work work = {.run = run, .columns = columns, .rows = columns->members, .is_triangle = is_symmetric, .out = out};
    Reals square = {work.rows.count, work.rows.count, (void **)out, point_format_of(columns)->routines};
    return compute(&work) && (!is_symmetric || reals_mirror(run, &square));
}

bool columns_square_in_floats(Run *run, Arena *arena, const Columns *columns, Reals *square) {
    size_t count = columns->members.count;
    bool is_double = point_format_of(columns)->is_double;
    Arena scratch = {0};
    bool ok = reals_buffer(run, is_double ? &scratch : arena, count, count, is_double, square) &&
              columns_compute_square(run, columns, square->at) && reals_convert(run, arena, square, false, square);
    arena_free(&scratch);
    return ok;
}

void columns_compute_row(const Columns *columns, size_t row, void *out) {
    Batch batch;
    Block block = start_block(&(Work){.columns = columns, .rows = columns->members}, row, 1, &batch);
    aim_block(&block, columns, 0, columns->members.count);
    block.out = &out;
    fill_block(columns, &block);
}

/* A point's product with itself is -2 h, which a radial kernel's finish brings to 0 when it adds h and h. */
void columns_compute_diagonal(const Columns *columns, void *out) {
    const PointFormat *format = point_format_of(columns);
    double times = kernel_is_radial(format->kernel.kind) ? -1 : -2;
    for (size_t j = 0; j < round_up(columns->members.count, MAX_LANES); j++)
        real_set(out, j, times * real_get(columns->h, j, format->is_double), format->is_double);
    format->routines->finish(&format->finish, 0, columns->h, out, columns->members.count);
}

bool columns_combine(Run *run, const Columns *columns, Selection rows, const double *weights, double *sums) {
    Work work = {.run = run, .columns = columns, .rows = rows, .weights = weights};
    work.sums = sums;
    return split_by_columns(&work, 768, point_depth(point_format_of(columns)) + FINISH_WORK, combine_dense);
}

bool columns_accumulate(Run *run, const Columns *columns, void *const *rows, const double *weights, size_t n_rows,
                        double *sums) {
    Work work = {.run = run, .columns = columns, .rows = {.count = n_rows}, .out = rows, .weights = weights};
    work.sums = sums;
    return split_by_columns(&work, 1536, 16, accumulate_columns);
}

bool kernel_sums(Run *run, Selection vectors, const double *weights, Selection rows, double *sums) {
    Arena arena = {0};
    Columns columns;
    double *padded = arena_array(&arena, round_up(vectors.count, MAX_LANES), sizeof *padded);
    if (run_granted(run, &arena) && columns_pack(run, &arena, vectors, &columns)) {
        bool has_panels = columns.panels != NULL;
        Work work = {.run = run, .columns = &columns, .rows = rows, .span = has_panels ? BATCH_ROWS : SPARSE_ROWS};
        work.weights = memcpy(padded, weights, vectors.count * sizeof *padded);
        work.sums = sums;
        run_tasks(run, divide_up(rows.count, work.span), has_panels ? sum_dense : sum_lines, &work);
    }
    arena_free(&arena);
    return run_ok(run);
}
