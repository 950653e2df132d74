#include "kernel/distances.h"

#include "kernel/columns.h"

enum { ROWS_AT_ONCE = 4 * TILE_ROWS_MULTIPLE };

static bool fill_distances(Run *run, Arena *arena, const Points *rows, const Columns *columns, double *out) {
    void *lines[ROWS_AT_ONCE];
    if (!columns_lines(arena, columns, smaller_size(ROWS_AT_ONCE, rows->count), lines))
        return run_out_of_memory(run);
    for (size_t first = 0; first < rows->count && run_continues(run); first += ROWS_AT_ONCE) {
        Selection some = {rows, NULL, first, smaller_size(ROWS_AT_ONCE, rows->count - first)};
        if (!columns_compute(run, columns, some, lines))
            return false;
        for (size_t r = 0; r < some.count; r++) {
            for (size_t c = 0; c < columns->members.count; c++) {
                double squared = -2 * real_get(lines[r], c, rows->format.is_double);
                *out++ = squared <= 0 ? 0 : squared < 1e300 ? squared : 1e300; /* also for one that overflowed */
            }
        }
    }
    return run_ok(run);
}

bool squared_distances(Run *run, const Row *rows, size_t n_rows, const Row *columns, size_t n_columns, double *out) {
    Arena arena = {0};
    PointFormat format;
    Points across, down;
    Columns packed;
    bool ok = point_format_fit(run, &arena, &(Kernel){.kind = KERNEL_CLOSENESS}, columns, n_columns, &format) &&
              points_pack_safely(run, &arena, &format, columns, n_columns, &across) &&
              points_pack(run, &arena, &across.format, rows, n_rows, &down) &&
              columns_pack(run, &arena, (Selection){&across, NULL, 0, n_columns}, &packed) &&
              fill_distances(run, &arena, &down, &packed, out);
    arena_free(&arena);
    return ok;
}
