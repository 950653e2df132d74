#include "kernel/ramp_table.h"

#include "kernel/lines.h"

#include <string.h>

enum { VALUES_AT_ONCE = 64 };

static int32_t place_of(const RampTable *table, size_t slot, size_t ramp) {
    return features_slot(table->coded, table->scaling->features.indices[slot] * MOST_RAMPS + (int32_t)ramp);
}

bool ramp_table_open(Arena *arena, const Routines *routines, const Scaling *scaling, const Features *coded,
                     const double *centres, double factor, RampTable *table) {
    size_t width = coded->count;
    *table = (RampTable){routines,
                         scaling,
                         coded,
                         factor,
                         arena_array(arena, scaling->features.count + 1, sizeof(size_t)),
                         .blank = arena_buffer(arena, width, routines->real_size)};
    RampLanes *ramps = &table->ramps;
    double **all[] = {&ramps->lows, &ramps->highs, &ramps->at_zero, &ramps->factors, &ramps->centres};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        *all[i] = arena_array(arena, width + RAMP_PADDING, sizeof(double));
    if (arena->failed)
        return false;
    for (size_t place = 0; place < width; place++)
        real_set(table->blank, place, 0 - (ramps->centres[place] = factor * centres[place]),
                 routines_are_double(routines));
    for (size_t slot = 0, next = 0; slot < scaling->features.count; slot++) {
        while (next < width && coded->indices[next] / MOST_RAMPS <= scaling->features.indices[slot])
            next++;
        table->starts[slot + 1] = next;
        for (size_t j = 0; j < scaling->ramps[slot].count; j++) {
            const Ramp *ramp = &scaling->ramps[slot].at[j];
            int32_t place = place_of(table, slot, j);
            if (place < 0)
                continue;
            table->ramps.lows[place] = ramp->low;
            table->ramps.highs[place] = ramp->high;
            table->ramps.factors[place] = factor * ramp->factor / scaling->spreads[slot];
            table->ramps.at_zero[place] = ramp_clip(ramp, 0);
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

double ramp_table_code(const RampTable *table, const Row *row, void *line) {
    const Scaling *scaling = table->scaling;
    double squares = 0;
    memcpy(line, table->blank, table->coded->count * table->routines->real_size);
    for (size_t entry = 0; entry < row->count;) {
        RampedValue values[VALUES_AT_ONCE];
        size_t count = 0;
        for (; entry < row->count && count < VALUES_AT_ONCE; entry++) {
            int32_t slot = features_slot(&scaling->features, row_index(row, entry));
            if (slot < 0)
                continue;
            RampedValue value = values[count++] =
                (RampedValue){row_value(row, entry), table->starts[slot], table->starts[slot + 1]};
            if (value.end - value.first != scaling->ramps[slot].count)
                squares += squares_without_place(table, (size_t)slot, value.value);
        }
        table->routines->code_ramps(&table->ramps, values, count, line);
    }
    return squares;
}
