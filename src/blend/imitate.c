#include "blend/imitate.h"

#include "base/random.h"
#include "blend/groups.h"
#include "kernel/distances.h"
#include "kernel/lines.h"
#include "predict/predictor.h"

/* Per class. With fewer points than the first, midpoints make up the number, so that the fit holds between them. */
enum { LEAST_SITES = 150, MOST_SITES = 2500 };
/* Of a site outside the margin, where no label is at stake. */
static const double OUTER_WEIGHT = 0.1;
/* Of the squared distance between the two functions, in the kernel's norm, beside a site's squared error. */
static const double NORM_WEIGHT = 1e-4;
static const double LEAST_RIDGE = 1e-9;

typedef struct {
    Run *run;
    Term *term;
    double *rho;
    bool is_classifier;
    ClassRows sites;      /* each class starts with the term's vectors */
    double *part, *whole; /* their values, by coefficient_index */
} Imitation;

static Row midpoint(Arena *arena, const Row *a, const Row *b) {
    RowWriter writer = row_writer(arena, (size_t)a->count + b->count);
    for (RowPair pair = {a, b}; !arena->failed && row_pair_next(&pair);)
        row_put(&writer, pair.index, pair.in_a / 2 + pair.in_b / 2);
    return arena->failed ? *a : row_finish(&writer);
}

static bool draw_sites(Run *run, Arena *arena, const ClassRows *points, const Term *term, ClassRows *sites) {
    size_t n_classes = points->classes.count, total = class_rows_count(points), count = 0;
    *sites = (ClassRows){{n_classes, NULL, arena_array(arena, n_classes + 1, sizeof(size_t))},
                         arena_buffer(arena, term->count + total + n_classes * LEAST_SITES, sizeof(Row))};
    Random random = random_stream(0, STREAM_SAMPLE, 0);
    for (size_t c = 0; run_granted(run, arena) && c < n_classes; c++) {
        const Row *rows = points->rows + points->classes.starts[c];
        size_t size = class_size(&points->classes, c), drawn = smaller_size(size, MOST_SITES);
        for (size_t v = term->starts[c]; v < term->starts[c + 1]; v++)
            sites->rows[count++] = term->vectors[v];
        for (size_t i = 0; i < drawn; i++)
            sites->rows[count++] = rows[random_stratified(&random, i, drawn, size)];
        for (size_t i = size; size > 0 && i < LEAST_SITES; i++)
            sites->rows[count++] = midpoint(arena, &rows[i % size], &points->rows[random_next(&random) % total]);
        sites->classes.starts[c + 1] = count;
    }
    return run_granted(run, arena) &&
           (sites->scaled =
                scaling_apply(run, arena, &term->scaling, kernel_is_radial(term->kernel.kind), sites->rows, count));
}

/* A line for each site: the kernel at each vector, and then 1. */
static bool fill_design(Run *run, Arena *arena, const Kernel *kernel, const Row *sites, const Row *vectors,
                        const Lines *design) {
    size_t n_vectors = design->width - 1;
    bool is_radial = kernel->kind == KERNEL_RBF;
    double *squares = arena_buffer(arena, is_radial ? design->count : 0, n_vectors * sizeof *squares);
    if (!run_granted(run, arena) ||
        (is_radial && n_vectors && !squared_distances(run, sites, design->count, vectors, n_vectors, squares)))
        return false;
    for (size_t i = 0; i < design->count && run_continues(run); i++) {
        for (size_t v = 0; v < n_vectors; v++)
            design->at[i][v] = is_radial ? exp(-kernel->gamma * squares[i * n_vectors + v])
                                         : kernel_value(kernel, &vectors[v], &sites[i]);
        design->at[i][n_vectors] = 1;
    }
    return run_ok(run);
}

/* The pair's sites, of which its vectors come first. */
typedef struct {
    size_t n_vectors, count;
    Row *rows;
    double *weights, *weighted; /* the latter times the value */
    size_t *entries;            /* per vector: its coefficient's index */
} PairSites;

static bool list_sites(const Imitation *imitation, Arena *arena, size_t a, size_t b, PairSites *pair) {
    const Classes *classes = &imitation->sites.classes;
    const size_t *starts = imitation->term->starts;
    size_t count = class_size(classes, a) + class_size(classes, b), n_vectors = 0;
    *pair = (PairSites){starts[a + 1] - starts[a] + starts[b + 1] - starts[b],
                        count,
                        arena_buffer(arena, count, sizeof(Row)),
                        arena_buffer(arena, count, sizeof(double)),
                        arena_buffer(arena, count, sizeof(double)),
                        arena_buffer(arena, count, sizeof(size_t))};
    for (size_t side = 0, n_others = 0; run_granted(imitation->run, arena) && side < 2; side++) {
        size_t own = side ? b : a, other = side ? a : b;
        for (size_t i = 0; i < class_size(classes, own); i++) {
            bool is_vector = i < starts[own + 1] - starts[own];
            size_t site = classes->starts[own] + i, entry = coefficient_index(classes->count, site, own, other);
            size_t place = is_vector ? n_vectors++ : pair->n_vectors + n_others++;
            pair->rows[place] = imitation->sites.scaled[site];
            pair->weights[place] = imitation->is_classifier && fabs(imitation->whole[entry]) > 1.1 ? OUTER_WEIGHT : 1;
            pair->weighted[place] = (pair->weights[place] + (is_vector ? NORM_WEIGHT : 0)) * imitation->part[entry];
            pair->entries[place] = coefficient_index(classes->count, starts[own] + i, own, other);
        }
    }
    return run_ok(imitation->run);
}

static void imitate_pair(const Imitation *imitation, Arena *arena, size_t a, size_t b) {
    Run *run = imitation->run;
    const Kernel *kernel = &imitation->term->kernel;
    PairSites pair;
    Lines design, gram, factor, room;
    if (!list_sites(imitation, arena, a, b, &pair) || pair.count == 0)
        return;
    size_t n_vectors = pair.n_vectors, width = n_vectors + 1;
    if (!lines_new(run, arena, pair.count, width, &design) || !lines_new(run, arena, width, width, &gram) ||
        !lines_new(run, arena, width, width, &factor) || !lines_new(run, arena, 3, width, &room) ||
        !fill_design(run, arena, kernel, pair.rows, pair.rows, &design) ||
        !lines_gram(run, &design, pair.weights, &gram))
        return;
    double *ridge = room.at[0], *sums = room.at[1], *solution = room.at[2];
    lines_combine(&design, pair.weighted, sums);
    for (size_t v = 0; v < width; v++) {
        for (size_t u = 0; kernel->kind != KERNEL_SIGMOID && v < n_vectors && u <= v; u++)
            gram.at[v][u] += NORM_WEIGHT * design.at[v][u];
        ridge[v] = LEAST_RIDGE * gram.at[v][v] + 1e-300;
    }
    if (!lines_cholesky(run, &gram, ridge, &factor))
        return;
    lines_forward(&factor, sums, solution);
    lines_backward(&factor, solution);
    for (size_t v = 0; v < n_vectors; v++)
        imitation->term->coefficients[pair.entries[v]] = solution[v];
    imitation->rho[pair_index(imitation->sites.classes.count, a, b)] -= solution[n_vectors];
}

static void imitate_class(void *context, size_t a) {
    const Imitation *imitation = context;
    for (size_t b = a + 1; b < imitation->sites.classes.count && run_continues(imitation->run); b++) {
        Arena arena = {0};
        imitate_pair(imitation, &arena, a, b);
        arena_free(&arena);
    }
}

bool imitate(Run *run, const Model *part, const ClassRows *points, const Model *whole, Term *term, double *rho) {
    Arena arena = {0};
    Imitation imitation = {run, term, .is_classifier = type_is_classifier((int)whole->type)};
    imitation.rho = rho;
    const ClassRows *sites = &imitation.sites;
    if (draw_sites(run, &arena, points, term, &imitation.sites)) {
        size_t entries = class_rows_count(sites) * row_width(whole->n_classes);
        imitation.part = arena_buffer(&arena, entries, sizeof(double));
        imitation.whole = arena_buffer(&arena, entries, sizeof(double));
    }
    bool ok = run_granted(run, &arena) && run_ok(run) &&
              model_values_by_class(run, part, &sites->classes, sites->rows, imitation.part) &&
              (!imitation.is_classifier ||
               model_values_by_class(run, whole, &sites->classes, sites->rows, imitation.whole)) &&
              run_tasks(run, whole->n_classes - 1, imitate_class, &imitation);
    arena_free(&arena);
    return ok;
}
