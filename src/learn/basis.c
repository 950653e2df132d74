#include "learn/basis.h"

#include "base/dense.h"
#include "kernel/distances.h"

#include <math.h>

/* Added to K's diagonal. Less would ask for coefficients so large that floats could not sum them. */
static const double JITTER = 1e-4;
/* With more features, products with them are taken row by row. */
enum { MOST_DENSE_FEATURES = 2048, ROWS_AT_ONCE = 4 * TILE_ROWS_MULTIPLE };

/* Each part starts on a whole number of vectors. */
static size_t aligned(size_t place) {
    return round_up(place, MAX_LANES);
}

/* The values go to each line from `first` on. */
static bool radial_values(Run *run, const RadialPart *part, const Row *rows, size_t first, const Lines *out) {
    Arena arena = {0};
    Points points;
    void *lines[ROWS_AT_ONCE];
    const Row *scaled = scaling_apply(run, &arena, &part->term.scaling, true, rows, out->count);
    bool ok = scaled && points_pack(run, &arena, &part->points.format, scaled, out->count, &points) &&
              (columns_lines(&arena, &part->columns, ROWS_AT_ONCE, lines) || run_out_of_memory(run));
    for (size_t start = 0; ok && start < out->count; start += ROWS_AT_ONCE) {
        Selection some = {&points, NULL, start, smaller_size(ROWS_AT_ONCE, out->count - start)};
        ok = columns_compute(run, &part->columns, some, lines);
        for (size_t r = 0; ok && r < some.count; r++)
            for (size_t v = 0; v < part->term.count; v++)
                out->at[start + r][first + v] = (float)real_get(lines[r], v, points.format.is_double);
    }
    arena_free(&arena);
    return ok;
}

static bool pack_radial(Run *run, Arena *arena, RadialPart *part) {
    const Term *term = &part->term;
    PointFormat format;
    const Row *scaled = term_scaled_vectors(run, arena, term, true);
    return scaled && point_format_fit(run, arena, &term->kernel, scaled, term->count, &format) &&
           points_pack_safely(run, arena, &format, scaled, term->count, &part->points) &&
           columns_pack(run, arena, (Selection){&part->points, NULL, 0, term->count}, &part->columns);
}

static bool open_radial(Run *run, Arena *arena, RadialPart *part) {
    const Term *term = &part->term;
    double *jitters = arena_buffer(arena, term->count, sizeof *jitters);
    if (!pack_radial(run, arena, part) || !lines_new(run, arena, term->count, term->count, &part->factor) ||
        !radial_values(run, part, term->vectors, 0, &part->factor))
        return false;
    for (size_t v = 0; v < term->count; v++)
        jitters[v] = JITTER;
    if (!lines_cholesky(run, &part->factor, jitters, &part->factor))
        return false;
    for (size_t v = 0; v < term->count; v++)
        memset(part->factor.at[v] + v + 1, 0, (term->count - v - 1) * sizeof(double));
    return true;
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
    return true;
}

bool basis_find_features(Run *run, Arena *arena, const Row *rows, size_t count, const Term *further, Basis *basis) {
    Arena scratch = {0};
    size_t n_further = further ? further->count : 0;
    const Row *coded = scaling_apply(run, &scratch, &basis->linear.scaling, true, rows, count);
    Row *all = arena_buffer(&scratch, count + n_further, sizeof *all);
    for (size_t r = 0; coded && !scratch.failed && r < count + n_further; r++)
        all[r] = r < count ? coded[r] : further->vectors[r - count];
    if (coded && !scratch.failed && features_of_rows(&basis->features, arena, all, count + n_further))
        basis->centres = arena_array(arena, basis->features.count, sizeof(double));
    bool ok = coded && run_granted(run, &scratch) && run_granted(run, arena);
    for (size_t r = 0; ok && r < count; r++)
        features_add_row(&basis->features, &coded[r], 1 / (double)count, basis->centres);
    arena_free(&scratch);
    return ok;
}

/* Every value is rounded to a float, so that a design can be kept in floats without a change. */
bool design_new(Run *run, Arena *arena, const Basis *basis, const Row *rows, size_t count, Design *design) {
    bool ok = lines_new(run, arena, count, basis->dense_width, &design->dense) &&
              (design->coded = scaling_apply(run, arena, &basis->linear.scaling, true, rows, count));
    for (size_t p = 0; ok && p < basis->n_radial; p++)
        ok = radial_values(run, &basis->radial[p], rows, basis->radial[p].first, &design->dense);
    for (size_t r = 0; ok && r < count; r++) {
        double *features = design->dense.at[r] + basis->first_linear;
        design->dense.at[r][basis->constant] = 1;
        if (basis->dense_width < basis->width)
            continue;
        features_add_row(&basis->features, &design->coded[r], 1, features);
        for (size_t slot = 0; slot < basis->features.count; slot++)
            features[slot] = (float)(features[slot] - basis->centres[slot]);
    }
    return ok;
}

static Lines dense_part(const Basis *basis, const Lines *weights) {
    return (Lines){weights->count, basis->dense_width, weights->at, weights->routines};
}

bool design_values(Run *run, const Basis *basis, const Design *design, const Lines *weights, const Lines *values) {
    Lines dense = dense_part(basis, weights);
    if (!lines_multiply_transposed(run, &dense, &design->dense, values))
        return false;
    for (size_t c = 0; basis->dense_width < basis->width && c < weights->count; c++) {
        const double *of_features = weights->at[c] + basis->first_linear;
        double at_centre = dense_dot(basis->centres, of_features, basis->features.count);
        for (size_t r = 0; r < values->width; r++)
            values->at[c][r] += features_dot_row(&basis->features, &design->coded[r], of_features) - at_centre;
    }
    return true;
}

bool design_add_sums(Run *run, const Basis *basis, const Design *design, const Lines *slopes, const Lines *sums) {
    for (size_t c = 0; basis->dense_width < basis->width && c < sums->count; c++) {
        double *of_features = sums->at[c] + basis->first_linear, total = dense_sum(slopes->at[c], slopes->width);
        for (size_t r = 0; r < slopes->width; r++)
            features_add_row(&basis->features, &design->coded[r], slopes->at[c][r], of_features);
        for (size_t slot = 0; slot < basis->features.count; slot++)
            of_features[slot] -= total * basis->centres[slot];
    }
    return lines_add_product(run, slopes, &design->dense, sums);
}

static bool add_sparse_kernel(Run *run, Arena *arena, const Basis *basis, const Design *design, const Lines *kernel) {
    size_t count = kernel->count;
    const Row *rows = features_restrict(&basis->features, arena, design->coded, count);
    double *squares = arena_buffer(arena, count, count * sizeof *squares),
           *lengths = arena_buffer(arena, count, sizeof *lengths);
    if (!run_granted(run, arena) || !squared_distances(run, rows, count, rows, count, squares))
        return false;
    double of_centre = dense_dot(basis->centres, basis->centres, basis->features.count);
    for (size_t r = 0; r < count; r++)
        lengths[r] =
            row_dot(&rows[r], &rows[r]) - 2 * features_dot_row(&basis->features, &rows[r], basis->centres) + of_centre;
    for (size_t r = 0; r < count; r++)
        for (size_t c = 0; c < count; c++)
            kernel->at[r][c] += basis->linear.variance * (lengths[r] + lengths[c] - squares[r * count + c]) / 2;
    return true;
}

static void scale_entries(const Lines *lines, size_t first, size_t count, double factor) {
    for (size_t r = 0; r < lines->count; r++)
        for (size_t i = first; i < first + count; i++)
            lines->at[r][i] *= factor;
}

bool design_kernel(Run *run, Arena *arena, const Basis *basis, const Design *design, Lines *kernel) {
    Arena scratch = {0};
    Lines white; /* functions whose weights are independent, and have the variance 1 */
    bool ok = lines_new(run, arena, design->dense.count, design->dense.count, kernel) &&
              lines_copy(run, &scratch, &design->dense, &white);
    for (const RadialPart *part = basis->radial; ok && part < basis->radial + basis->n_radial; part++) {
        scale_entries(&white, part->first, part->term.count, sqrt(part->term.variance));
        ok = lines_forward_all(run, &part->factor, part->first, &white);
    }
    if (ok) {
        scale_entries(&white, basis->constant, 1, 0);
        scale_entries(&white, basis->first_linear, basis->dense_width - basis->first_linear,
                      sqrt(basis->linear.variance));
    }
    ok = ok && lines_multiply_transposed(run, &white, &white, kernel) &&
         (basis->dense_width == basis->width || add_sparse_kernel(run, &scratch, basis, design, kernel));
    arena_free(&scratch);
    return ok;
}

static bool add_radial_kernel(Run *run, Arena *arena, const Term *term, const Row *rows, const Lines *kernel) {
    RadialPart among = {*term};
    Lines values;
    among.term.vectors = (Row *)rows;
    among.term.count = kernel->count;
    if (!pack_radial(run, arena, &among) || !lines_new(run, arena, kernel->count, kernel->count, &values) ||
        !radial_values(run, &among, rows, 0, &values))
        return false;
    lines_mix(kernel, 1, term->variance, &values);
    return true;
}

bool design_exact_kernel(Run *run, Arena *arena, const Basis *basis, const Row *rows, size_t count, Lines *kernel) {
    Arena scratch = {0};
    Basis linear = *basis;
    Design design;
    linear.n_radial = 0;
    bool ok = basis_open(run, &scratch, &linear) && design_new(run, &scratch, &linear, rows, count, &design) &&
              design_kernel(run, arena, &linear, &design, kernel);
    for (size_t p = 0; ok && p < basis->n_radial; p++)
        ok = add_radial_kernel(run, &scratch, &basis->radial[p].term, rows, kernel);
    arena_free(&scratch);
    return ok;
}

bool design_add_weights(Run *run, const Basis *basis, const Design *design, const Lines *coefficients,
                        const Lines *weights) {
    Arena arena = {0};
    Lines sums, solved;
    bool ok = lines_new(run, &arena, weights->count, weights->width, &sums) &&
              lines_new(run, &arena, 1, basis->constant, &solved) &&
              design_add_sums(run, basis, design, coefficients, &sums);
    for (size_t c = 0; ok && c < weights->count; c++) {
        for (const RadialPart *part = basis->radial; part < basis->radial + basis->n_radial; part++) {
            memset(*solved.at, 0, lines_size(&solved) * sizeof(double));
            lines_forward(&part->factor, sums.at[c] + part->first, *solved.at);
            lines_backward(&part->factor, *solved.at);
            for (size_t v = 0; v < part->term.count; v++)
                weights->at[c][part->first + v] += part->term.variance * solved.at[0][v];
        }
        for (size_t i = basis->first_linear; i < basis->width; i++)
            weights->at[c][i] += basis->linear.variance * sums.at[c][i];
    }
    arena_free(&arena);
    return ok;
}

void basis_scale_prior(Basis *basis, double factor) {
    for (size_t p = 0; p < basis->n_radial; p++)
        basis->radial[p].term.variance *= factor;
    basis->linear.variance *= factor;
}
