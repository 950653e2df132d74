#include "blend/pair_means.h"

#include "blend/sites.h"
#include "kernel/distances.h"

#include <math.h>

enum { VECTORS_AT_ONCE = 512 };

typedef struct {
    const Model *model;
    const Placing *placing;
    Features features;
    double *sums;   /* per slot */
    double **pulls; /* per term and vector: what its coefficient is multiplied by in the gradient */
} Averager;

/* The gradient of K(x, v) is 2 gamma K(x, v) (v - x). */
static double *measure_pulls(Run *run, Arena *arena, const Term *term, const ClassRows *typical) {
    size_t n_rows = class_rows_count(typical);
    double *pulls = arena_buffer(arena, term->count, sizeof *pulls);
    const Row *rows = scaling_apply(run, arena, &term->scaling, true, typical->rows, n_rows);
    for (size_t v = 0; pulls && v < term->count; v++)
        pulls[v] = term->kernel.kind != KERNEL_RBF;
    for (size_t first = 0; pulls && rows && term->kernel.kind == KERNEL_RBF && first < term->count;
         first += VECTORS_AT_ONCE) {
        Arena scratch = {0};
        size_t count = smaller_size(VECTORS_AT_ONCE, term->count - first);
        double *squares = arena_buffer(&scratch, count, n_rows * sizeof *squares), gamma = term->kernel.gamma;
        const Row *scaled = scaling_apply(run, &scratch, &term->scaling, true, term->vectors + first, count);
        bool ok = scaled && run_granted(run, &scratch) && run_continues(run) &&
                  squared_distances(run, scaled, count, rows, n_rows, squares);
        for (size_t i = 0; ok && i < count * n_rows; i++) /* a later row is none of the vectors */
            pulls[first + i / n_rows] +=
                gamma * squares[i] > 1e-4 ? 2 * gamma * exp(-gamma * squares[i]) / (double)n_rows : 0;
        arena_free(&scratch);
    }
    return pulls;
}

typedef struct {
    double total, squares; /* of the weights that single rows have */
    bool is_guess;
} Weights;

static void add_class(const Averager *averager, size_t own, size_t other, double sign, Weights *weights) {
    const Model *model = averager->model;
    for (size_t t = 0; t < model->n_terms; t++) {
        const Term *term = &model->terms[t];
        for (size_t v = term->starts[own]; v < term->starts[own + 1]; v++) {
            const Row *vector = &term->vectors[v];
            double weight = sign * term_coefficient(term, model->n_classes, v, own, other) * averager->pulls[t][v];
            if (weight <= 0 || vector->nature.is_weights)
                continue;
            features_add_row(&averager->features, vector, weight, averager->sums);
            weights->total += weight;
            weights->squares += weight * weight / fmax(1, vector->nature.members);
            weights->is_guess |= vector->nature.is_guess;
        }
    }
}

/* It counts as a mean of as many rows as would give equal weights the same spread (Kish 1965). */
static bool take_mean(Arena *arena, const Averager *averager, size_t a, size_t b, double sign, Row *mean) {
    const Features *features = &averager->features;
    Weights weights = {0};
    memset(averager->sums, 0, features->count * sizeof(double));
    add_class(averager, a, b, sign, &weights);
    add_class(averager, b, a, sign, &weights);
    double members = weights.total * weights.total / weights.squares;
    if (!(members >= fmax(2, (double)averager->placing->least)) || !isfinite(members))
        return false;
    size_t entries = 0;
    for (size_t slot = 0; slot < features->count; slot++)
        entries += averager->sums[slot] != 0;
    RowWriter writer = row_writer(arena, entries);
    if (arena->failed)
        return false;
    for (size_t slot = 0; slot < features->count; slot++)
        row_put(&writer, features->indices[slot], averager->sums[slot] / weights.total);
    *mean = row_finish(&writer);
    mean->nature.is_guess = weights.is_guess;
    mean->nature.members = (size_t)fmin(members, MOST_COUNTED_MEMBERS) & MOST_COUNTED_MEMBERS;
    return true;
}

/* Terms, or classes, may repeat a row. */
static bool is_near_a_row(const ClassRows *members, size_t c, const Row *mean) {
    double nearest = INFINITY, farthest = 1e-12 * row_dot(mean, mean);
    size_t step = divide_up(class_size(&members->classes, c) + 1, VECTORS_AT_ONCE);
    for (size_t m = members->classes.starts[c]; m < members->classes.starts[c + 1]; m += step) {
        double square = row_squared_distance(&members->rows[m], mean);
        nearest = row_is_raw(&members->rows[m]) ? fmin(nearest, square) : nearest;
        farthest = fmax(farthest, square);
    }
    return nearest <= 1e-9 * farthest;
}

/* The side that raises a pair's function goes to its first class. A regression has no vectors in its second. */
static size_t add_of_class(Arena *arena, const Averager *averager, size_t c, size_t count, const Members *places) {
    size_t n_classes = averager->model->n_classes;
    bool has_classes = type_is_classifier((int)averager->model->type);
    const ClassRows *members = &averager->placing->members->all;
    for (size_t side = 0; side < n_classes; side++) {
        size_t other = has_classes ? side : 1;
        double sign = (has_classes ? c < other : side == 0) ? 1 : -1;
        Row *mean = &places->all.rows[count];
        if (other != c && take_mean(arena, averager, c, other, sign, mean) && !is_near_a_row(members, c, mean) &&
            !is_near_a_row(members, other, mean)) {
            places->is_used[coefficient_index(n_classes, count, c, other)] = true;
            places->sources[count++] = OWN_ROW;
        }
    }
    return count;
}

bool pair_means_add(Run *run, Arena *arena, const Placing *placing, const Model *replaced, Members *places) {
    const ClassRows *members = &placing->members->all;
    Averager averager = {replaced, placing, .pulls = arena_buffer(arena, replaced->n_terms, sizeof(double *))};
    ClassRows typical;
    if (!sites_draw_typical(run, arena, placing->members, &typical))
        return false;
    for (size_t t = 0; t < replaced->n_terms && run_ok(run); t++)
        averager.pulls[t] = measure_pulls(run, arena, &replaced->terms[t], &typical);
    if (features_of_rows(&averager.features, arena, members->rows, class_rows_count(members)))
        averager.sums = arena_buffer(arena, averager.features.count, sizeof(double));
    size_t n_classes = replaced->n_classes, width = row_width(n_classes), count = 0;
    Members old = *places;
    *places = members_new(arena, n_classes, class_rows_count(&old.all) + 2 * pair_count(n_classes) + 1);
    for (size_t c = 0; run_granted(run, arena) && run_continues(run) && c < n_classes; c++) {
        size_t first = old.all.classes.starts[c], size = class_size(&old.all.classes, c);
        memcpy(places->all.rows + count, old.all.rows + first, size * sizeof(Row));
        memcpy(places->sources + count, old.sources + first, size * sizeof(size_t));
        memcpy(places->is_used + count * width, old.is_used + first * width, size * width * sizeof(bool));
        places->all.classes.starts[c + 1] = count = add_of_class(arena, &averager, c, count + size, places);
    }
    return run_ok(run);
}
