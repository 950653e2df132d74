#include "data/moments.h"

#include <math.h>
#include <string.h>

void moments_measure(Moment *moments, const Features *features, const Row *rows, size_t count) {
    memset(moments, 0, features->count * sizeof *moments);
    for (size_t r = 0; r < count; r++) {
        const Row row = rows[r];
        for (size_t entry = 0; entry < row.count; entry++) {
            double value = row_value(&row, entry);
            int32_t slot = features_slot(features, row_index(&row, entry));
            if (value == 0 || slot < 0)
                continue;
            Moment *moment = &moments[slot];
            if (moment->nonzeros++ == 0)
                moment->origin = value;
            value -= moment->origin;
            moment->mean += value;
            moment->squares += value * value;
        }
    }
    for (size_t slot = 0; slot < features->count; slot++) {
        Moment *moment = &moments[slot];
        if (moment->nonzeros == 0)
            continue;
        /* The nonzeros' own moments, joined with those of the zeros. */
        double nonzeros = (double)moment->nonzeros, share = nonzeros / (double)count;
        double shift = moment->mean / nonzeros, mean = moment->origin + shift;
        double squares = moment->squares - shift * moment->mean;
        moment->squares = (squares < 0 ? 0 : squares) + (1 - share) * nonzeros * mean * mean;
        moment->mean = share * mean;
    }
}

Moment *moments_of_rows(Arena *arena, Features *features, const Row *rows, size_t count) {
    if (!features_of_rows(features, arena, rows, count))
        return NULL;
    Moment *moments = arena_buffer(arena, features->count, sizeof *moments);
    if (moments)
        moments_measure(moments, features, rows, count);
    return moments;
}

double total_variance(Arena *arena, const Row *rows, size_t count) {
    Features features;
    const Moment *moments = moments_of_rows(arena, &features, rows, count);
    double sum = 0;
    for (size_t slot = 0; moments && slot < features.count; slot++)
        sum += moments[slot].squares / (double)count;
    return sum;
}

Extent *extents_measure(Arena *arena, const Features *features, const Row *rows, size_t count) {
    Extent *extents = arena_buffer(arena, features->count, sizeof *extents);
    size_t *present = arena_array(arena, features->count, sizeof *present);
    if (arena->failed)
        return NULL;
    for (size_t slot = 0; slot < features->count; slot++)
        extents[slot] = (Extent){INFINITY, -INFINITY};
    for (size_t r = 0; r < count; r++) {
        for (size_t entry = 0; entry < rows[r].count; entry++) {
            int32_t slot = features_slot(features, row_index(&rows[r], entry));
            if (slot < 0)
                continue;
            double value = row_value(&rows[r], entry);
            extents[slot] = (Extent){fmin(extents[slot].least, value), fmax(extents[slot].greatest, value)};
            present[slot]++;
        }
    }
    for (size_t slot = 0; slot < features->count; slot++)
        if (present[slot] < count)
            extents[slot] = (Extent){fmin(extents[slot].least, 0), fmax(extents[slot].greatest, 0)};
    return extents;
}
