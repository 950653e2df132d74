#include "learn/basis.h"

/* With more features, products with them are taken row by row. */
enum { MOST_DENSE_FEATURES = 2048, ROWS_AT_ONCE = 4 * TILE_ROWS_MULTIPLE };

/* The centres need not be exact. */
enum { ROWS_FOR_CENTRES = 2500 };

/* Each part starts on a whole number of vectors. */
static size_t aligned(size_t place) {
    return round_up(place, MAX_LANES);
}

static bool pack_rows(Run *run, Arena *arena, const RadialPart *part, const Row *rows, size_t count, Points *points) {
    const PointFormat *format = &part->points.format;
    const Row *scaled = part->table.scaling ? NULL : scaling_apply(run, arena, &part->term.scaling, true, rows, count);
    return (part->table.scaling ? points_pack_ramps(run, arena, format, &part->table, rows, count, points)
                                : scaled && points_pack(run, arena, format, scaled, count, points)) &&
           (points_list_nonzeros(arena, points) || run_out_of_memory(run));
}

bool radial_values(Run *run, Arena *scratch, const RadialPart *part, const Row *rows, size_t count, float *values,
                   size_t stride) {
    Points points;
    void *lines[ROWS_AT_ONCE];
    size_t width = part->term.count;
    bool is_double = part->points.format.is_double;
    bool ok = pack_rows(run, scratch, part, rows, count, &points) &&
              (!is_double || columns_lines(scratch, &part->columns, ROWS_AT_ONCE, lines) || run_out_of_memory(run));
    for (size_t start = 0; ok && start < count; start += ROWS_AT_ONCE) {
        Selection some = {&points, NULL, start, smaller_size(ROWS_AT_ONCE, count - start)};
        for (size_t r = 0; !is_double && r < some.count; r++)
            lines[r] = values + (start + r) * stride;
        ok = columns_compute(run, &part->columns, some, lines);
        for (size_t r = 0; ok && r < some.count; r++) {
            float *line = values + (start + r) * stride;
            for (size_t v = 0; is_double && v < width; v++)
                line[v] = (float)real_get(lines[r], v, true);
            memset(line + width, 0, (aligned(width) - width) * sizeof *line);
        }
    }
    return ok;
}

bool radial_pack(Run *run, Arena *arena, RadialPart *part) {
    const Term *term = &part->term;
    const Row *scaled = term_scaled_vectors(run, arena, term, true);
    return scaled && points_pack_listed(run, arena, &term->kernel, scaled, term->count, &part->points) &&
           columns_pack(run, arena, (Selection){&part->points, NULL, 0, term->count}, &part->columns) &&
           columns_square_in_floats(run, arena, &part->columns, &part->kernel);
}

static void write_radial_line(const void *context, size_t r, double *line) {
    const Reals *kernel = context;
    for (size_t c = r; c < kernel->width; c++)
        line[c] = (double)((const float *)kernel->at[r])[c];
}

static bool open_radial(Run *run, Arena *arena, RadialPart *part) {
    size_t count = part->term.count;
    double *jitters = arena_buffer(arena, count, sizeof *jitters);
    if (!radial_pack(run, arena, part) || !panels_buffer(run, arena, count, count, false, &part->cholesky.upper))
        return false;
    for (size_t v = 0; v < count; v++)
        jitters[v] = RADIAL_JITTER;
    points_ramp_table(arena, &part->points.format, &part->term.scaling, &part->table);
    return run_granted(run, arena) && cholesky_fill(run, write_radial_line, &part->kernel, jitters, &part->cholesky);
}

const Term *basis_take_terms(const Model *model, Basis *basis) {
    const Term *linear = NULL;
    *basis = (Basis){0};
    for (const Term *term = model->terms; term < model->terms + model->n_terms; term++) {
        if (term->variance > 0 && term->holds_weights)
            basis->linear = *(linear = term);
        else if (term->variance > 0 && basis->n_radial < MOST_RADIAL_PARTS)
            basis->radial[basis->n_radial++].term = *term;
    }
    return linear;
}

bool basis_open(Run *run, Arena *arena, Basis *basis) {
    size_t next = 0;
    for (RadialPart *part = basis->radial; part < basis->radial + basis->n_radial; part++) {
        part->first = next;
        next = aligned(next + part->term.count);
        if (!open_radial(run, arena, part))
            return false;
    }
    basis->constant = next;
    basis->first_linear = aligned(next + 1);
    basis->width = basis->first_linear + basis->features.count;
    basis->dense_width = basis->features.count > MOST_DENSE_FEATURES ? basis->first_linear : basis->width;
    basis->table = (RampTable){0};
    if (basis->linear.scaling.ramps && basis->dense_width == basis->width)
        ramp_table_open(arena, routines_for(run, false), &basis->linear.scaling, &basis->features, basis->centres, 1,
                        &basis->table);
    return run_granted(run, arena);
}

/* Returns how many of the row's features are new. */
static size_t mark_features(const Features *features, const Row *row, bool *is_seen) {
    size_t count = 0;
    for (size_t entry = 0; entry < row->count; entry++) {
        int32_t slot = row_value(row, entry) != 0 ? features_slot(features, row_index(row, entry)) : -1;
        if (slot >= 0 && !is_seen[slot]) {
            is_seen[slot] = true;
            count++;
        }
    }
    return count;
}

/* Every `step`th row, and then each that is the first with some feature. NULL if memory fails. */
static Row *pick_covering_rows(Arena *arena, const Row *rows, size_t count, size_t step, size_t *n_picked) {
    Features features;
    Row *picked = arena_buffer(arena, count, sizeof *picked);
    bool *is_seen = features_of_rows(&features, arena, rows, count) ? arena_array(arena, features.count, 1) : NULL;
    size_t n_seen = *n_picked = 0;
    if (!picked || !is_seen)
        return NULL;
    for (size_t r = 0; r < count; r += step) {
        n_seen += mark_features(&features, &rows[r], is_seen);
        picked[(*n_picked)++] = rows[r];
    }
    for (size_t r = 0; r < count && n_seen < features.count; r++) {
        size_t n_new = mark_features(&features, &rows[r], is_seen);
        if (n_new > 0)
            picked[(*n_picked)++] = rows[r];
        n_seen += n_new;
    }
    return picked;
}

bool basis_find_features(Run *run, Arena *arena, const Row *rows, size_t count, const Term *further, Basis *basis) {
    Arena scratch = {0};
    size_t n_further = further ? further->count : 0, step = count / ROWS_FOR_CENTRES + 1, n_picked;
    const Row *picked = pick_covering_rows(&scratch, rows, count, step, &n_picked);
    const Row *coded = picked ? scaling_apply(run, &scratch, &basis->linear.scaling, true, picked, n_picked) : NULL;
    Row *all = arena_buffer(&scratch, n_picked + n_further, sizeof *all);
    for (size_t r = 0; coded && !scratch.failed && r < n_picked + n_further; r++)
        all[r] = r < n_picked ? coded[r] : further->vectors[r - n_picked];
    if (coded && !scratch.failed && features_of_rows(&basis->features, arena, all, n_picked + n_further))
        basis->centres = arena_array(arena, basis->features.count, sizeof(double));
    bool ok = run_granted(run, &scratch) && coded && run_granted(run, arena);
    for (size_t r = 0, n_even = divide_up(count, step); ok && r < n_even; r++)
        features_add_row(&basis->features, &coded[r], 1 / (double)n_even, basis->centres);
    arena_free(&scratch);
    return ok;
}

void basis_scale_prior(Basis *basis, double factor) {
    for (size_t p = 0; p < basis->n_radial; p++)
        basis->radial[p].term.variance *= factor;
    basis->linear.variance *= factor;
}
