#include "data/ramp_table.h"

#include <string.h>

enum { ENTRIES_AT_ONCE = 256 };

static int32_t place_of(const RampTable *table, size_t slot, size_t ramp) {
    return features_slot(table->coded, table->scaling->features.indices[slot] * MOST_RAMPS + (int32_t)ramp);
}

bool ramp_table_open(Arena *arena, const Scaling *scaling, const Features *coded, const double *centres, double factor,
                     RampTable *table) {
    size_t width = coded->count;
    *table = (RampTable){scaling,
                         coded,
                         factor,
                         arena_array(arena, scaling->features.count + 1, sizeof(size_t)),
                         arena_array(arena, width, sizeof(double)),
                         arena_array(arena, width, sizeof(double)),
                         arena_array(arena, width, sizeof(double)),
                         arena_array(arena, width, sizeof(double)),
                         arena_array(arena, width, sizeof(double)),
                         arena_buffer(arena, width, sizeof(float))};
    if (arena->failed)
        return false;
    for (size_t place = 0; place < width; place++)
        table->blank[place] = (float)(0 - (table->centres[place] = factor * centres[place]));
    for (size_t slot = 0, next = 0; slot < scaling->features.count; slot++) {
        while (next < width && coded->indices[next] / MOST_RAMPS <= scaling->features.indices[slot])
            next++;
        table->starts[slot + 1] = next;
        for (size_t j = 0; j < scaling->ramps[slot].count; j++) {
            const Ramp *ramp = &scaling->ramps[slot].at[j];
            int32_t place = place_of(table, slot, j);
            if (place < 0)
                continue;
            table->lows[place] = ramp->low;
            table->highs[place] = ramp->high;
            table->factors[place] = factor * ramp->factor / scaling->spreads[slot];
            table->at_zero[place] = ramp_clip(ramp, 0);
        }
    }
    return true;
}

static double squares_without_place(const RampTable *table, size_t slot, double value) {
    const Scaling *scaling = table->scaling;
    double squares = 0;
    for (size_t j = 0; j < scaling->ramps[slot].count; j++) {
        const Ramp *ramp = &scaling->ramps[slot].at[j];
        double coded = (ramp_clip(ramp, value) - ramp_clip(ramp, 0)) / scaling->spreads[slot] * ramp->factor;
        squares += place_of(table, slot, j) < 0 ? (table->factor * coded) * (table->factor * coded) : 0;
    }
    return squares;
}

static void code_value(const RampTable *table, size_t slot, double value, float *restrict line) {
    const double *restrict lows = table->lows, *restrict highs = table->highs;
    const double *restrict factors = table->factors, *restrict at_zero = table->at_zero,
                           *restrict centres = table->centres;
    for (size_t place = table->starts[slot], end = table->starts[slot + 1]; place < end; place++) {
        double raised = value < lows[place] ? lows[place] : value;
        double clipped = raised > highs[place] ? highs[place] : raised;
        line[place] = (float)((clipped - at_zero[place]) * factors[place] - centres[place]);
    }
}

double ramp_table_code(const RampTable *table, const Row *given, float *line) {
    const Row row = *given;
    const Scaling *scaling = table->scaling;
    double squares = 0;
    memcpy(line, table->blank, table->coded->count * sizeof *line);
    for (size_t first = 0; first < row.count; first += ENTRIES_AT_ONCE) {
        uint32_t entries[ENTRIES_AT_ONCE];
        size_t count = 0, end = smaller_size(first + ENTRIES_AT_ONCE, row.count);
        for (size_t entry = first; entry < end; entry++) { /* no branch on a zero could be predicted */
            entries[count] = (uint32_t)entry;
            count += row_value(&row, entry) != 0;
        }
        for (size_t i = 0; i < count; i++) {
            int32_t slot = features_slot(&scaling->features, row_index(&row, entries[i]));
            if (slot < 0)
                continue;
            code_value(table, (size_t)slot, row_value(&row, entries[i]), line);
            if (table->starts[slot + 1] - table->starts[slot] != scaling->ramps[slot].count)
                squares += squares_without_place(table, (size_t)slot, row_value(&row, entries[i]));
        }
    }
    return squares;
}
