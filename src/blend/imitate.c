#include "blend/imitate.h"

#include "base/dense.h"
#include "kernel/algebra.h"
#include "kernel/cholesky.h"
#include "kernel/columns.h"
#include "kernel/lines.h"

#include <math.h>

/* Of a site outside the margin, where no label is at stake. */
static const double OUTER_WEIGHT = 0.1, MARGIN = 1.1;
/* Of the squared distance between the two functions, in the kernel's norm, beside a site's squared error. */
static const double NORM_WEIGHT = 0.03, REGRESSION_NORM_WEIGHT = 1e-3;
static const double LEAST_RIDGE = 1e-9;
/* Kernel values are doubles if floats would make the function less sure than this part of its spread. */
static const double MOST_ROUNDING = 1e-3;
/* A pair with no more vectors than the first number uses them all. One with more than the second has all the threads,
 * so that memory does not grow with those. */
enum { FEW_VECTORS = 96, MANY_VECTORS = 400, LEAST_OUTER_SITES = 200, ROWS_AT_ONCE = 4 * TILE_ROWS_MULTIPLE };

typedef struct {
    Run *run;
    const Imitation *imitation;
    Term *term;
    double *rho, *losses; /* per pair */
    Points points;        /* the sites */
    bool takes_large;     /* pairs, or else the others */
} Fitter;

/* The pair's sites, of which its vectors come first. */
typedef struct {
    const Fitter *fitter;
    size_t first, second, n_vectors, count;
    size_t *sites;
    size_t *entries; /* per vector: its coefficient's index */
    double *weights, *targets;
    Columns columns;
    Lines design; /* for each site: the kernel at each vector */
} PairFit;

static size_t entry_of(const PairFit *pair, size_t row, size_t own) {
    return coefficient_index(pair->fitter->imitation->model->n_classes, row, own,
                             own == pair->first ? pair->second : pair->first);
}

static size_t class_vectors(const Term *term, size_t c) {
    return term->starts[c + 1] - term->starts[c];
}

static bool is_outer(const PairFit *pair, size_t site, size_t own) {
    const Imitation *imitation = pair->fitter->imitation;
    return type_is_classifier((int)imitation->model->type) &&
           fabs(imitation->whole[entry_of(pair, site, own)]) > MARGIN;
}

static void add_site(PairFit *pair, size_t site, size_t own, double factor) {
    const Imitation *imitation = pair->fitter->imitation;
    pair->sites[pair->count] = site;
    pair->weights[pair->count] =
        imitation->sites->weights[site] * (is_outer(pair, site, own) ? factor * OUTER_WEIGHT : 1);
    pair->targets[pair->count++] = imitation->targets[entry_of(pair, site, own)];
}

static void list_vectors(PairFit *pair, size_t own) {
    const Term *term = pair->fitter->term;
    const Imitation *imitation = pair->fitter->imitation;
    bool takes_all = class_vectors(term, pair->first) + class_vectors(term, pair->second) <= FEW_VECTORS;
    for (size_t v = term->starts[own]; v < term->starts[own + 1]; v++) {
        if (takes_all || imitation->is_used[entry_of(pair, v, own)]) {
            pair->entries[pair->n_vectors++] = entry_of(pair, v, own);
            add_site(pair, imitation->sites->all.classes.starts[own] + v - term->starts[own], own, 1);
        }
    }
}

/* A sample of those outside the margin stands for them all. */
static void list_other_sites(PairFit *pair, size_t own) {
    const size_t *starts = pair->fitter->imitation->sites->all.classes.starts;
    size_t first = starts[own] + class_vectors(pair->fitter->term, own), n_outer = 0;
    for (size_t site = first; site < starts[own + 1]; site++)
        n_outer += is_outer(pair, site, own);
    size_t stride = divide_up(n_outer + 1, larger_size(LEAST_OUTER_SITES, pair->n_vectors) / 2);
    for (size_t site = first, passed = 0; site < starts[own + 1]; site++)
        if (!is_outer(pair, site, own) || passed++ % stride == 0)
            add_site(pair, site, own, (double)stride);
}

static bool list_sites(Arena *arena, PairFit *pair) {
    const Classes *classes = &pair->fitter->imitation->sites->all.classes;
    size_t most = class_size(classes, pair->first) + class_size(classes, pair->second);
    pair->sites = arena_buffer(arena, most, sizeof(size_t));
    pair->entries = arena_buffer(arena, most, sizeof(size_t));
    pair->weights = arena_buffer(arena, most, sizeof(double));
    pair->targets = arena_buffer(arena, most, sizeof(double));
    if (!run_granted(pair->fitter->run, arena))
        return false;
    list_vectors(pair, pair->first);
    list_vectors(pair, pair->second);
    list_other_sites(pair, pair->first);
    list_other_sites(pair, pair->second);
    return true;
}

static void fill_lines(void *context, size_t block) {
    const PairFit *pair = context;
    const Points *points = &pair->fitter->points;
    Selection some = {points, pair->sites + block * ROWS_AT_ONCE, 0,
                      smaller_size(ROWS_AT_ONCE, pair->count - block * ROWS_AT_ONCE)};
    Arena arena = {0};
    void *lines[ROWS_AT_ONCE];
    columns_lines(&arena, &pair->columns, some.count, lines);
    bool ok = run_granted(pair->fitter->run, &arena) && run_continues(pair->fitter->run) &&
              columns_compute(pair->fitter->run, &pair->columns, some, lines);
    for (size_t i = 0; ok && i < some.count; i++)
        points->format.routines->accumulate((const void *const *)lines + i, &(double){1}, 1, 0, pair->n_vectors,
                                            pair->design.at[block * ROWS_AT_ONCE + i]);
    arena_free(&arena);
}

static bool fill_design(Arena *arena, PairFit *pair) {
    Run *run = pair->fitter->run;
    return lines_new(run, arena, pair->count, pair->n_vectors, &pair->design) &&
           (pair->n_vectors == 0 ||
            (columns_pack(run, arena, (Selection){&pair->fitter->points, pair->sites, 0, pair->n_vectors},
                          &pair->columns) &&
             run_tasks(run, divide_up(pair->count, ROWS_AT_ONCE), fill_lines, pair)));
}

enum { MEANS, SUMS, RIDGE, SOLUTION, N_BY_VECTOR };

/* Takes the weighted means out of the design and the targets, which settles the offset. Returns the targets' mean. Far
 * from its rows a one-class model gives its offset, so that stays as it is. */
static double centre(PairFit *pair, double old_offset, double *means) {
    double total = dense_sum(pair->weights, pair->count), mean = old_offset;
    if (pair->fitter->imitation->model->type != SVM_ONE_CLASS) {
        mean = dense_dot(pair->weights, pair->targets, pair->count) / total;
        lines_combine(&pair->design, pair->weights, means);
    }
    for (size_t v = 0; v < pair->n_vectors; v++)
        means[v] /= total;
    for (size_t i = 0; i < pair->count; i++) {
        pair->targets[i] -= mean;
        pair->design.routines->accumulate((const void *const *)&means, &(double){-1}, 1, 0, pair->n_vectors,
                                          pair->design.at[i]);
    }
    return mean;
}

/* With K among the vectors, and f the old function at them, the norm adds b' K b - 2 b' f. */
static void add_norm(const PairFit *pair, double shift, const Lines *gram, const Lines *room) {
    const Points *points = &pair->fitter->points;
    double weight =
        type_is_regression((int)pair->fitter->imitation->model->type) ? REGRESSION_NORM_WEIGHT : NORM_WEIGHT;
    weight = pair->fitter->term->kernel.kind == KERNEL_SIGMOID ? 0 : weight;
    /* Rounding can take this much from an eigenvalue of K. */
    double rounding =
        sqrt((double)pair->n_vectors) * point_format_rounding(&points->format, points->longest, points->longest);
    for (size_t v = 0; v < pair->n_vectors; v++) {
        for (size_t u = v; u < pair->n_vectors; u++)
            gram->at[v][u] += weight * (pair->design.at[v][u] + room->at[MEANS][u]);
        room->at[SUMS][v] += weight * (pair->targets[v] + shift);
        room->at[RIDGE][v] = LEAST_RIDGE * gram->at[v][v] + weight * rounding + 1e-300;
    }
}

static void solve_pair(Arena *arena, PairFit *pair) {
    const Fitter *fitter = pair->fitter;
    Run *run = fitter->run;
    size_t number = pair_index(fitter->imitation->model->n_classes, pair->first, pair->second), width = pair->n_vectors;
    Lines gram, room;
    double *weighted = arena_buffer(arena, pair->count, sizeof *weighted);
    if (!fill_design(arena, pair) || !lines_new(run, arena, width, width, &gram) ||
        !lines_new(run, arena, N_BY_VECTOR, width, &room))
        return;
    double old_offset = -fitter->imitation->model->rho[number], mean = centre(pair, old_offset, room.at[MEANS]);
    double *solution = room.at[SOLUTION];
    for (size_t i = 0; i < pair->count; i++)
        weighted[i] = pair->weights[i] * pair->targets[i];
    lines_combine(&pair->design, weighted, room.at[SUMS]);
    if (!lines_add_gram(run, reals_of(&pair->design), pair->weights, &gram))
        return;
    add_norm(pair, mean - old_offset, &gram, &room);
    Cholesky cholesky;
    Lines sums = lines_part(&room, SUMS, 1), solved = lines_part(&room, SOLUTION, 1);
    if (!cholesky_of(run, arena, &gram, room.at[RIDGE], &cholesky) || !cholesky_solve(run, &cholesky, &sums, &solved))
        return;
    for (size_t v = 0; v < width; v++)
        fitter->term->coefficients[pair->entries[v]] = solution[v];
    fitter->rho[number] = lines_dot(&room, MEANS, solution) - mean;
    for (size_t i = 0; i < pair->count; i++)
        fitter->losses[number] += pair->weights[i] * pow(lines_dot(&pair->design, i, solution) - pair->targets[i], 2);
}

static void fit_class(void *context, size_t a) {
    const Fitter *fitter = context;
    for (size_t b = a + 1; b < fitter->imitation->model->n_classes && run_continues(fitter->run); b++) {
        Arena arena = {0};
        PairFit pair = {fitter, a, b};
        if (list_sites(&arena, &pair) && pair.count > 0 && (pair.n_vectors > MANY_VECTORS) == fitter->takes_large)
            solve_pair(&arena, &pair);
        arena_free(&arena);
    }
}

/* The new coefficients will be about as large as the old. */
static bool needs_doubles(const Imitation *imitation, const Points *points) {
    const Model *model = imitation->model;
    size_t width = row_width(model->n_classes), entries = class_rows_count(&imitation->sites->all) * width;
    double sizes = 0, mean = dense_sum(imitation->whole, entries) / (double)entries, squares = 0;
    for (const Term *term = model->terms; term < model->terms + model->n_terms; term++)
        for (size_t i = 0; i < term->count * width; i++)
            sizes += term->coefficients[i] * term->coefficients[i] / (double)pair_count(model->n_classes);
    for (size_t i = 0; i < entries; i++)
        squares += pow(imitation->whole[i] - mean, 2) / (double)entries;
    return sqrt(sizes) * point_format_rounding(&points->format, points->longest, points->longest) >
           MOST_ROUNDING * sqrt(squares) / 10;
}

static bool pack_sites(Run *run, Arena *arena, const Imitation *imitation, const Term *term, Points *points) {
    size_t count = class_rows_count(&imitation->sites->all);
    const Row *scaled = scaling_apply(run, arena, &term->scaling, kernel_is_radial(term->kernel.kind),
                                      imitation->sites->all.rows, count);
    PointFormat format;
    if (!scaled || !point_format_fit(run, arena, &term->kernel, scaled, count, &format) ||
        !points_pack_safely(run, arena, &format, scaled, count, points))
        return false;
    format = point_format_widened(&format);
    return points->format.is_double || !needs_doubles(imitation, points) ||
           points_pack(run, arena, &format, scaled, count, points);
}

bool imitate(Run *run, const Imitation *imitation, Term *term, double *rho, double *loss) {
    Arena arena = {0};
    size_t n_classes = imitation->model->n_classes, pairs = pair_count(n_classes);
    Fitter fitter = {run, imitation, term, memcpy(rho, imitation->model->rho, pairs * sizeof *rho),
                     arena_array(&arena, pairs, sizeof(double))};
    bool ok = run_granted(run, &arena) && pack_sites(run, &arena, imitation, term, &fitter.points) &&
              run_tasks(run, n_classes - 1, fit_class, &fitter);
    fitter.takes_large = true;
    for (size_t a = 0; ok && term->count > MANY_VECTORS && a + 1 < n_classes; a++)
        fit_class(&fitter, a);
    *loss = ok ? dense_sum(fitter.losses, pairs) : 0;
    arena_free(&arena);
    return run_ok(run);
}
