#include "kernel/products.h"

#include "kernel/columns.h"

/* The table takes 64 MB at most. Fetching one of its values costs about as much as this many products in a tile. */
enum { MOST_ROWS = 4096, FETCH_COST = 48 };

static bool fill(Run *run, Arena *arena, Arena *scratch, const PointFormat *format, const Row *rows, size_t count,
                 Products *products) {
    Points points;
    Columns columns;
    Selection all = {&points, NULL, 0, count};
    if (!points_pack_safely(run, scratch, format, rows, count, &points) || points.format.is_double)
        return run_ok(run);
    points.format.finish.kind = FINISH_DOT;
    void **lines = arena_buffer(arena, count, sizeof *lines);
    if (!run_granted(run, arena) || !columns_pack(run, scratch, all, &columns))
        return false;
    *products = (Products){lines, format->factor};
    return columns_lines(arena, &columns, count, lines) ? columns_compute(run, &columns, all, lines)
                                                        : run_out_of_memory(run);
}

bool products_compute(Run *run, Arena *arena, const Kernel *kernel, const Row *rows, size_t count, Products *products) {
    *products = (Products){0};
    if (count > MOST_ROWS || !kernel_has_gamma(kernel->kind))
        return true;
    Arena scratch = {0};
    PointFormat format;
    bool ok = point_format_fit(run, &scratch, kernel, rows, count, &format) &&
              (format.features.count <= FETCH_COST || fill(run, arena, &scratch, &format, rows, count, products));
    arena_free(&scratch);
    return ok;
}
