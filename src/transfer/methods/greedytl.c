/* GreedyTL (Kuzborskij, Orabona and Caputo 2015) is ridge regression on a few of the raw features and the sources'
 * values, all standardised, as the columns of Z:
 *
 *     minimise J = (|y - mean y - Z w|^2 + lambda |w|^2) / n,  with at most k weights other than 0.
 *
 * Columns are taken one at a time, by what they take off J. A pair's mix has a weight for each feature after the
 * sources'. */
#include "base/dense.h"

#include "transfer/methods/registry.h"
#include "transfer/mix/mixture.h"

#include <math.h>

enum { LAMBDA, MOST_PICKS, DELTA, FEATURES };

static const double MOST_ENTRIES = 1 << 26;

/* Rows are multiplied by the root of their weight, and so one that is left out is 0. */
typedef struct {
    size_t count, n_columns;
    double total;            /* n: the sum of the weights */
    double *roots, *columns; /* the last column is y */
    double *means, *spreads;
} Design;

static double *column_at(const Design *design, size_t column) {
    return design->columns + column * design->count;
}

static void standardise(const Design *design, size_t column) {
    double *values = column_at(design, column), mean = 0, first = NAN;
    bool varies = false;
    for (size_t i = 0; i < design->count; i++) {
        mean += design->roots[i] * design->roots[i] * values[i] / design->total;
        first = isnan(first) && design->roots[i] > 0 ? values[i] : first;
        varies |= design->roots[i] > 0 && values[i] != first;
    }
    for (size_t i = 0; i < design->count; i++)
        values[i] = varies ? design->roots[i] * (values[i] - mean) : 0;
    double spread =
        column < design->n_columns && varies ? sqrt(dense_dot(values, values, design->count) / design->total) : 1;
    for (size_t i = 0; i < design->count; i++)
        values[i] /= spread;
    design->means[column] = mean;
    design->spreads[column] = spread;
}

/* A variable's values, weighed by the mix. If there is a design to fill, they go into it too. */
static double weigh_values(const Plan *plan, const Pair *pair, size_t variable, const Design *filling) {
    const Features *features = mixture_of(plan)->own;
    size_t n_sources = mixture_of(plan)->count;
    const Row *row = &plan->rows[pair_row(plan, pair, variable)];
    double sum = 0;
    for (size_t i = 0; i < n_sources + (features->count ? row->count : 0); i++) {
        int32_t slot = i < n_sources ? 0 : features_slot(features, row_index(row, i - n_sources));
        if (i < n_sources ? !source_covers(plan, i, pair) : slot < 0)
            continue;
        size_t column = i < n_sources ? i : n_sources + (size_t)slot;
        double value = i < n_sources ? source_value(plan, i, pair, variable) : row_value(row, i - n_sources);
        if (filling)
            column_at(filling, column)[variable] = value;
        sum += pair->mix[column] * value;
    }
    return sum;
}

/* out = Z' v, from Z by rows: with few rows, short dot products would be slow. */
static void multiply(const Design *design, const double *restrict by_rows, const double *v, double *restrict out) {
    size_t m = design->n_columns;
    for (size_t j = 0; j < m; j++)
        out[j] = 0;
    for (size_t i = 0; i < design->count; i++)
        for (size_t j = 0, end = v[i] != 0 ? m : 0; j < end; j++)
            out[j] += v[i] * by_rows[i * m + j];
}

/* The greatest N^2 / M above `least`, or SIZE_MAX. */
static size_t best_column(const double *numerators, const double *denominators, size_t count, double least) {
    size_t pick = SIZE_MAX;
    for (size_t j = 0; j < count; j++) {
        if (numerators[j] * numerators[j] > least * denominators[j] &&
            numerators[j] * numerators[j] / denominators[j] > least) {
            least = numerators[j] * numerators[j] / denominators[j];
            pick = j;
        }
    }
    return pick;
}

/* Column j would take lambda N_j^2 / (n M_j) off J. Each pick is a rank-one update of N and M, by a vector v. */
static size_t select_columns(Run *run, Arena *arena, const Design *design, double lambda, size_t most, double delta,
                             size_t *picks) {
    size_t n = design->count, count = 0, room = 0;
    const double *y = column_at(design, design->n_columns);
    double *numerators = arena_buffer(arena, 3 + n, design->n_columns * sizeof(double)), *stored = NULL;
    if (!numerators)
        return 0;
    double *denominators = numerators + design->n_columns, *overlaps = denominators + design->n_columns,
           *by_rows = overlaps + design->n_columns;
    for (size_t j = 0; j < design->n_columns; j++) {
        for (size_t i = 0; i < n; i++)
            by_rows[i * design->n_columns + j] = column_at(design, j)[i];
        numerators[j] = dense_dot(column_at(design, j), y, n) / lambda;
        denominators[j] = 1 + dense_dot(column_at(design, j), column_at(design, j), n) / lambda;
    }
    for (; count < most && run_continues(run); count++) {
        size_t pick = best_column(numerators, denominators, design->n_columns, delta * design->total / lambda);
        stored = arena_grow(arena, stored, &room, count + 1, n * sizeof *stored);
        if (pick == SIZE_MAX || arena->failed)
            break;
        const double *z = column_at(design, picks[count] = pick);
        double *v = stored + count * n, root = sqrt(denominators[pick]);
        for (size_t i = 0; i < n; i++)
            v[i] = z[i] / lambda / root;
        for (const double *earlier = stored; earlier < v; earlier += n) {
            double overlap = dense_dot(earlier, z, n) / root;
            for (size_t i = 0; i < n; i++)
                v[i] -= overlap * earlier[i];
        }
        double towards_y = dense_dot(v, y, n);
        multiply(design, by_rows, v, overlaps);
        for (size_t j = 0; j < design->n_columns; j++) {
            numerators[j] -= overlaps[j] * towards_y;
            denominators[j] -= overlaps[j] * overlaps[j];
        }
        denominators[pick] = INFINITY;
    }
    return count;
}

static bool fit_ridge(Run *run, Arena *arena, const Design *design, double lambda, const size_t *picks, size_t count,
                      double *mix, Solution *solution) {
    const double *y = column_at(design, design->n_columns);
    double **normal = dense_new(arena, count), *weights = arena_buffer(arena, count, sizeof *weights);
    if (!run_granted(run, arena))
        return false;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b <= a; b++)
            normal[a][b] = dense_dot(column_at(design, picks[a]), column_at(design, picks[b]), design->count) +
                           (a == b ? lambda : 0);
        weights[a] = dense_dot(column_at(design, picks[a]), y, design->count);
    }
    if (!dense_factor(run, normal, count, "the chosen columns' product"))
        return false;
    dense_solve(normal, count, weights);
    solution->rho = -design->means[design->n_columns];
    solution->objective = dense_dot(y, y, design->count) / design->total;
    for (size_t a = 0; a < count; a++) {
        mix[picks[a]] = weights[a] / design->spreads[picks[a]];
        solution->rho += mix[picks[a]] * design->means[picks[a]];
        solution->objective -= weights[a] * dense_dot(column_at(design, picks[a]), y, design->count) / design->total;
    }
    return true;
}

static bool solve_pair(Run *run, Arena *arena, const Plan *plan, const Pair *pair, Problem problem,
                       Solution *solution) {
    size_t n = pair->count, m = plan->n_mixed,
           most = (size_t)method_option(&METHOD_GREEDYTL, mixture_of(plan)->settings, MOST_PICKS);
    Design design = {n,
                     m,
                     0,
                     arena_buffer(arena, n, sizeof(double)),
                     arena_array(arena, m + 1, n * sizeof(double)),
                     arena_buffer(arena, m + 1, sizeof(double)),
                     arena_buffer(arena, m + 1, sizeof(double))};
    size_t *picks = arena_buffer(arena, m, sizeof *picks);
    if (!run_granted(run, arena))
        return false;
    for (size_t i = 0; i < n; i++) {
        design.roots[i] = sqrt(problem.bound[i] / pair->cost);
        design.total += problem.bound[i] / pair->cost;
        column_at(&design, m)[i] = pair->linear_term[i];
        weigh_values(plan, pair, i, &design);
    }
    for (size_t column = 0; column <= m; column++)
        standardise(&design, column);
    solution->iterations = select_columns(run, arena, &design, plan->method_param, most ? smaller_size(most, m) : m,
                                          method_option(&METHOD_GREEDYTL, mixture_of(plan)->settings, DELTA), picks);
    if (!fit_ridge(run, arena, &design, plan->method_param, picks, solution->iterations, pair->mix, solution))
        return false;
    for (size_t i = 0; i < n; i++) {
        solution->beta[i] = 0;
        solution->decisions[i] = weigh_values(plan, pair, i, NULL) - solution->rho;
    }
    solution->converged = true;
    run_advance(run, problem.progress);
    return true;
}

/* Each pair's weights on the features become one vector of its first class, under the linear kernel. */
static bool finish(Run *run, const Plan *plan, const double *mixes, Model *model) {
    const Features *features = mixture_of(plan)->own;
    size_t n_classes = model->n_classes, pairs = pair_count(n_classes), entries = 0;
    for (size_t i = 0; i < pairs * plan->n_mixed; i++)
        entries += mixes[i] != 0;
    Term *term = model->terms;
    term_make_room(&model->arena, term, n_classes, pairs);
    RowWriter writer = row_writer(&model->arena, entries);
    if (!run_granted(run, &model->arena))
        return false;
    for (size_t a = 0; a < n_classes; a++) {
        for (size_t b = a + 1; b < n_classes; b++) {
            const double *weights = mixes + pair_index(n_classes, a, b) * plan->n_mixed + mixture_of(plan)->count;
            for (size_t slot = 0; slot < features->count; slot++)
                row_put(&writer, features->indices[slot], weights[slot]);
            if (writer.count > 0) {
                term->coefficients[coefficient_index(n_classes, term->count, a, b)] = 1;
                term->vectors[term->count++] = row_finish(&writer);
            }
        }
        term->starts[a + 1] = term->count;
    }
    term_mark_weights(term);
    return mixture_finish(run, plan, mixes, model);
}

static bool make_plan(Run *run, Arena *arena, const Request *request, Plan *plan) {
    plan->kernel.kind = KERNEL_LINEAR;
    plan->kernel.gamma = 0;
    Features *features = arena_array(arena, 1, sizeof *features);
    Mixture *mixture = mixture_plan(run, arena, request, true, plan);
    if (!mixture)
        return false;
    mixture->own = features;
    if (method_option(&METHOD_GREEDYTL, mixture_of(plan)->settings, FEATURES) != 0 &&
        !features_of_rows(features, arena, plan->rows, plan->count))
        return run_out_of_memory(run);
    plan->scaling = (Scaling){0};
    plan->scaled = plan->rows;
    plan->n_mixed += features->count;
    plan->solve = solve_pair;
    plan->finish = finish;
    return true;
}

static const char *object(const Request *request) {
    size_t entries = rows_entries(request->data->rows, request->data->count);
    double columns = (double)(smaller_size(entries, (size_t)request->data->largest_index + 1) + request->n_sources);
    if (request->settings->kernel == KERNEL_PRECOMPUTED)
        return "it needs the rows' features, which a precomputed kernel lacks";
    return method_option(&METHOD_GREEDYTL, request->settings, FEATURES) != 0 &&
                   columns * (double)request->data->count > MOST_ENTRIES
               ? "it holds the data densely, which would take over 1 GB; greedytl_features=0 leaves out the raw "
                 "features"
               : NULL;
}

const Method METHOD_GREEDYTL = {
    .name = "greedytl",
    .plan = make_plan,
    .objection = object,
    .options = {[LAMBDA] = {"greedytl_lambda", OWN_POSITIVE, 1, "greedytl: the ridge penalty"},
                [MOST_PICKS] = {"greedytl_k", OWN_COUNT, 0,
                                "greedytl: how many features and sources it takes at most; 0 is all"},
                [DELTA] = {"greedytl_delta", OWN_NOT_NEGATIVE, 1e-4,
                           "greedytl: it stops once a column gains no more than this"},
                [FEATURES] = {"greedytl_features", OWN_SWITCH, 1, "greedytl: takes raw features as well as sources"}},
    .has_method_param = true,
    .has_no_cost = true,
};
