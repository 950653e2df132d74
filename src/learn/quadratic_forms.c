#include "learn/quadratic_forms.h"

enum { COMMON_ONE_IN = 10 };

/* Slot s gets its cursor in starts[s + 1], which ends at the next start. Returns the number of common slots. */
static size_t place_slots(QuadraticForms *forms, size_t count) {
    size_t *starts = forms->starts, n_common = 0;
    for (const Row *row = forms->rows; row < forms->rows + count; row++)
        for (size_t entry = 0; entry < row->count; entry++)
            starts[features_slot(&forms->features, row_index(row, entry)) + 2]++;
    for (size_t slot = 0; slot < forms->features.count; slot++) {
        bool is_common = COMMON_ONE_IN * starts[slot + 2] >= count;
        forms->places[slot] = is_common ? n_common++ : SIZE_MAX;
        starts[slot + 2] = starts[slot + 1] + (is_common ? 0 : starts[slot + 2]);
    }
    return n_common;
}

bool forms_open(Run *run, Arena *arena, const Row *rows, size_t count, size_t strip_rows, QuadraticForms *forms) {
    *forms = (QuadraticForms){rows, strip_rows};
    features_of_rows(&forms->features, arena, rows, count);
    size_t width = forms->features.count;
    forms->places = arena_buffer(arena, width, sizeof(size_t));
    forms->starts = arena_array(arena, width + 2, sizeof(size_t));
    if (!run_granted(run, arena) || !panels_buffer(run, arena, count, place_slots(forms, count), false, &forms->common))
        return false;
    memset(forms->common.values, 0,
           round_up(forms->common.width, forms->common.routines->panel_width) * count * sizeof(float));
    forms->owners = arena_buffer(arena, forms->starts[width + 1], sizeof(size_t));
    forms->values = arena_buffer(arena, forms->starts[width + 1], sizeof(double));
    for (size_t r = 0; !arena->failed && r < count; r++) {
        for (size_t entry = 0; entry < rows[r].count; entry++) {
            int32_t slot = features_slot(&forms->features, row_index(&rows[r], entry));
            if (forms->places[slot] != SIZE_MAX) {
                *(float *)panels_entry(&forms->common, r, forms->places[slot]) = (float)row_value(&rows[r], entry);
            } else {
                forms->owners[forms->starts[slot + 1]] = r;
                forms->values[forms->starts[slot + 1]++] = row_value(&rows[r], entry);
            }
        }
    }
    return lines_new(run, arena, divide_up(count, strip_rows), width, &forms->sums);
}

/* The entries before the strip's own square count twice, and those after it not at all. */
bool forms_take_strip(Run *run, const QuadraticForms *forms, size_t number, const Reals *strip) {
    Arena arena = {0};
    size_t first = number * forms->strip_rows, end = first + strip->count;
    Reals before = {strip->count, end, strip->at, strip->routines}, products;
    for (size_t r = 0; r < strip->count; r++)
        for (size_t c = first; c < end; c++)
            ((float *)strip->at[r])[c] /= 2;
    bool ok = reals_buffer(run, &arena, strip->count, forms->common.width, false, &products);
    if (ok)
        panels_multiply_strip(&before, &forms->common, &products);
    for (size_t r = 0; ok && r < strip->count; r++) {
        const Row *row = &forms->rows[first + r];
        const float *line = strip->at[r], *of_common = products.at[r];
        for (size_t entry = 0; entry < row->count; entry++) {
            int32_t slot = features_slot(&forms->features, row_index(row, entry));
            double product = forms->places[slot] != SIZE_MAX ? (double)of_common[forms->places[slot]] : 0;
            for (size_t i = forms->starts[slot]; i < forms->starts[slot + 1] && forms->owners[i] < end; i++)
                product += (double)line[forms->owners[i]] * forms->values[i];
            forms->sums.at[number][slot] += 2 * row_value(row, entry) * product;
        }
    }
    arena_free(&arena);
    return ok;
}

double forms_value(const QuadraticForms *forms, size_t slot) {
    double sum = 0;
    for (size_t strip = 0; strip < forms->sums.count; strip++)
        sum += forms->sums.at[strip][slot];
    return sum;
}
