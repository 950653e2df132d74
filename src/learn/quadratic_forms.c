#include "learn/quadratic_forms.h"

enum { COMMON_ONE_IN = 10 };

/* Slot s gets its cursor in starts[s + 1], which ends at the next start. `places` gets its number among the common
 * slots, or SIZE_MAX. Returns how many those are. */
static size_t place_slots(const Row *rows, size_t count, const Features *features, size_t *places,
                          QuadraticForms *forms) {
    size_t *starts = forms->starts, n_common = 0;
    for (const Row *row = rows; row < rows + count; row++)
        for (size_t entry = 0; entry < row->count; entry++)
            starts[features_slot(features, row_index(row, entry)) + 2]++;
    for (size_t slot = 0; slot < features->count; slot++) {
        bool is_common = COMMON_ONE_IN * starts[slot + 2] >= count;
        forms->common_slots[n_common] = slot;
        places[slot] = is_common ? n_common++ : SIZE_MAX;
        starts[slot + 2] = starts[slot + 1] + (is_common ? 0 : starts[slot + 2]);
    }
    return n_common;
}

static void add_row(const Row *row, size_t r, const Features *features, const size_t *places, QuadraticForms *forms) {
    float *common = memset(forms->common.at[r], 0, forms->common.width * sizeof *common);
    size_t next = forms->row_starts[r];
    for (size_t entry = 0; entry < row->count; entry++) {
        size_t slot = (size_t)features_slot(features, row_index(row, entry));
        if (places[slot] != SIZE_MAX) {
            common[places[slot]] = (float)row_value(row, entry);
            continue;
        }
        size_t place = forms->starts[slot + 1]++;
        forms->owners[place] = r;
        forms->values[place] = row_value(row, entry);
        forms->slots[next] = slot;
        forms->entries[next++] = place;
    }
    forms->row_starts[r + 1] = next;
}

bool forms_open(Run *run, Arena *arena, const Row *rows, size_t count, const Features *features,
                QuadraticForms *forms) {
    size_t width = features->count, *places = arena_buffer(arena, width, sizeof *places);
    *forms = (QuadraticForms){arena_buffer(arena, width, sizeof(size_t)),
                              .starts = arena_array(arena, width + 2, sizeof(size_t)),
                              .row_starts = arena_array(arena, count + 1, sizeof(size_t))};
    if (!run_granted(run, arena) ||
        !reals_buffer(run, arena, count, place_slots(rows, count, features, places, forms), false, &forms->common))
        return false;
    size_t n_rare = forms->starts[width + 1];
    forms->owners = arena_buffer(arena, n_rare, sizeof(size_t));
    forms->values = arena_buffer(arena, n_rare, sizeof(double));
    forms->slots = arena_buffer(arena, n_rare, sizeof(size_t));
    forms->entries = arena_buffer(arena, n_rare, sizeof(size_t));
    for (size_t r = 0; !arena->failed && r < count; r++)
        add_row(&rows[r], r, features, places, forms);
    return run_granted(run, arena) && panels_of_lines(run, arena, &forms->common, &forms->panels);
}

/* The entries before the diagonal count twice, and those after it not at all. */
static void add_rare(const QuadraticForms *forms, size_t r, const float *line, double *sums) {
    for (size_t entry = forms->row_starts[r]; entry < forms->row_starts[r + 1]; entry++) {
        size_t slot = forms->slots[entry], own = forms->entries[entry];
        double product = (double)line[r] * forms->values[own] / 2;
        for (size_t i = forms->starts[slot]; i < own; i++)
            product += (double)line[forms->owners[i]] * forms->values[i];
        sums[slot] += 2 * forms->values[own] * product;
    }
}

/* The same for the entries before the strip's own square, and after it. */
bool forms_add_strip(Run *run, const QuadraticForms *forms, size_t first, const Reals *strip, double *sums) {
    Arena arena = {0};
    size_t width = forms->common.width;
    Reals before = {strip->count, first + strip->count, strip->at, strip->routines}, products;
    double *of_common = arena_array(&arena, width, sizeof *of_common);
    for (size_t r = 0; r < strip->count; r++) {
        float *line = strip->at[r];
        add_rare(forms, first + r, line, sums);
        for (size_t c = first; c < before.width; c++)
            line[c] /= 2;
    }
    bool ok = reals_buffer(run, &arena, strip->count, width, false, &products);
    if (ok)
        panels_multiply_strip(&before, &forms->panels, &products);
    for (size_t r = 0; ok && r < strip->count; r++) {
        products.routines->multiply(products.at[r], forms->common.at[first + r], width);
        products.routines->accumulate((const void *const *)products.at + r, &(double){2}, 1, 0, width, of_common);
    }
    for (size_t place = 0; ok && place < width; place++)
        sums[forms->common_slots[place]] += of_common[place];
    arena_free(&arena);
    return ok;
}
