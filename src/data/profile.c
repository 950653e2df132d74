#include "data/profile.h"

#include <math.h>

static const double CUTS[N_CUTS] = {-1.2, -0.5, 0, 0.5, 1.2};

/* A constant column has its cuts just beside the value, so that any other shows. */
static double cut_at(const ColumnProfile *column, size_t cut) {
    double slack = 1e-6 * fabs(column->mean) + 1e-300;
    return column->mean + (column->spread > 0 ? CUTS[cut] * column->spread : cut == 0 ? -slack : slack);
}

void profile_count(const Features *features, ColumnProfile *columns, const Row *rows, size_t count) {
    for (size_t slot = 0; slot < features->count; slot++)
        for (size_t cut = 0; cut < N_CUTS; cut++)
            columns[slot].above[cut] = 0 > cut_at(&columns[slot], cut) ? count : 0;
    for (const Row *row = rows; row < rows + count; row++) {
        for (size_t entry = 0; entry < row->count; entry++) {
            double value = row_value(row, entry);
            int32_t slot = value == 0 ? -1 : features_slot(features, row_index(row, entry));
            for (size_t cut = 0; slot >= 0 && cut < N_CUTS; cut++) {
                double at = cut_at(&columns[slot], cut);
                columns[slot].above[cut] += (size_t)(value > at) - (size_t)(0 > at);
            }
        }
    }
}

bool profile_columns(Arena *arena, const Row *rows, size_t count, size_t least, Profile *profile) {
    least = larger_size(least, divide_up(count, RAREST_PROFILED));
    Arena scratch = {0};
    Features all;
    const Moment *moments = moments_of_rows(&scratch, &all, rows, count);
    size_t kept = 0;
    for (size_t slot = 0; moments && slot < all.count; slot++)
        kept += moments[slot].nonzeros >= least;
    *profile = (Profile){count, .columns = arena_buffer(arena, kept, sizeof(ColumnProfile))};
    int32_t *indices = arena_buffer(arena, kept, sizeof *indices);
    arena->failed |= !moments;
    kept = 0;
    for (size_t slot = 0; !arena->failed && slot < all.count; slot++) {
        if (moments[slot].nonzeros >= least && isfinite(moments[slot].squares + moments[slot].mean)) {
            indices[kept] = all.indices[slot];
            profile->columns[kept++] = (ColumnProfile){moments[slot].mean, sqrt(moments[slot].squares / (double)count)};
        }
    }
    arena_free(&scratch);
    if (arena->failed || !features_of_indices(&profile->features, arena, indices, kept))
        return false;
    profile_count(&profile->features, profile->columns, rows, count);
    return true;
}
