/* The radial term has the prior of a Gaussian process, b' K b / (2 variance). Each step is one pass over all rows, by
 * L-BFGS (Nocedal 1980), which starts from the curvature of the sample. The variance follows the evidence, by MacKay's
 * rule: b' K b over the number of weights that the rows determine. */
#include "refit/refit.h"

#include "base/dense.h"
#include "base/random.h"
#include "data/translation.h"
#include "model/changes.h"
#include "predict/predictor.h"
#include "refit/grid_search.h"
#include "refit/grid_terms.h"

#include <math.h>
#include <string.h>

enum { MOST_STEPS = 20, MOST_TRIALS = 4, DESIGN_ROWS = 3072, PROBES = 4 };
/* Of log odds, and of a regression's values in units of their own. */
static const double FIRST_VARIANCE = 6;
/* Beside K's diagonal of 1. It keeps the coefficients within what floats can sum. */
static const double JITTER = 1e-5;
/* The fit ends once a step promises less than this for each row. */
static const double LEAST_GAIN = 3e-4;
/* The variance changes by at least the first factor, and at most the second. */
static const double LEAST_CHANGE = 1.25;
static const double MOST_CHANGE = 6;
/* The sample's curvature is taken again once its rows' own have moved by this part of their sum. */
static const double MOST_STALENESS = 0.5;

/* A cell of a grid may be one person's rows, so it must have many more than a mean. */
enum { LEAST_CELL_ROWS = 20 };
/* In the pairs of one class. */
enum { MOST_KNOTS = 4096 };

enum {
    POINT,
    SUMS,
    TRIED,
    TRIED_SUMS,
    GRADIENT,
    STEP,
    PRIOR,
    ROOM,
    DIAGONAL,
    FIRST_PROBE,
    N_VECTORS = FIRST_PROBE + PROBES
};

typedef struct {
    MeansPair pair;
    PairRows sample, rows;
    AllRows all;
    size_t width; /* of the weights */
    double variance;
    double n_rows, mean_weight;          /* of all the rows */
    double sample_factors[2];            /* per class: all the rows' weight over the sample's */
    double *curvatures;                  /* per row of the sample, as the gram has them */
    Lines kernel, gram, factor, vectors; /* the first is among the means, and the third that of the whole curvature */
    Lines moves, turns;                  /* the steps so far, and what each changed in the loss's slopes */
} Refit;

static bool sum_all(const Refit *refit, const double *point, double *sums) {
    const MeansPair *pair = &refit->pair;
    return refit->all.data ? pair_rows_sum(pair, &refit->rows, point, sums)
                           : all_rows_ask(pair, refit->all, point, pair->n_means + N_FURTHER, sums);
}

/* ---- The prior ---- */

static bool measure_kernel(Refit *refit, Arena *arena) {
    const MeansPair *pair = &refit->pair;
    Arena scratch = {0};
    void **lines = arena_buffer(&scratch, pair->n_means, sizeof *lines);
    double longest = pair->means.longest,
           jitter =
               JITTER + 2 * sqrt((double)pair->n_means) * point_format_rounding(&pair->means.format, longest, longest);
    bool ok =
        lines_new(pair->run, arena, pair->n_means, pair->n_means, &refit->kernel) &&
        ((lines && columns_lines(&scratch, &pair->columns, pair->n_means, lines)) || run_out_of_memory(pair->run)) &&
        columns_compute(pair->run, &pair->columns, pair->columns.members, lines);
    for (size_t a = 0; ok && a < pair->n_means; a++)
        for (size_t b = 0; b < pair->n_means; b++)
            refit->kernel.at[a][b] = real_get(lines[a], b, pair->means.format.is_double) + (a == b ? jitter : 0);
    arena_free(&scratch);
    return ok;
}

/* Sets the vector PRIOR to the prior's curvature times `weights`. Returns their product with that. */
static double apply_prior(const Refit *refit, const double *weights) {
    double *prior = refit->vectors.at[PRIOR];
    for (size_t a = 0; a < refit->pair.n_means; a++)
        prior[a] = dense_dot(refit->kernel.at[a], weights, refit->pair.n_means) / refit->variance;
    return dense_dot(prior, weights, refit->pair.n_means);
}

/* In units of a row of the mean weight. */
static double objective(const Refit *refit, const double *point, const double *sums) {
    return sums[refit->pair.n_means + SUM_LOSS] / refit->mean_weight + apply_prior(refit, point) / 2;
}

/* ---- The curvature ---- */

static double curvature_of(const Refit *refit, size_t r) {
    const PairRows *sample = &refit->sample;
    size_t side = type_is_classifier((int)refit->pair.model->type) && sample->targets[r] == 0;
    return sample->weights[r] * refit->sample_factors[side] *
           loss_curvature(&refit->pair, refit->vectors.at[POINT], sample->targets[r], sample->values[r]);
}

static bool is_stale(const Refit *refit) {
    double moved = 0, total = 0;
    for (size_t r = 0; r < refit->sample.count; r++) {
        moved += fabs(curvature_of(refit, r) - refit->curvatures[r]);
        total += curvature_of(refit, r);
    }
    return moved > MOST_STALENESS * total;
}

/* Rows of less than the mean curvature take turns. Returns how many are left. */
static size_t pick_curved_rows(const Refit *refit, size_t *picks, double *weights) {
    size_t count = 0;
    for (size_t r = 0; r < refit->sample.count; r++)
        refit->curvatures[r] = curvature_of(refit, r);
    double mean = dense_sum(refit->curvatures, refit->sample.count) / (double)refit->sample.count, owed = 0;
    for (size_t r = 0; r < refit->sample.count; r++) {
        bool is_small = refit->curvatures[r] < mean;
        owed += is_small ? refit->curvatures[r] : 0;
        if (is_small && owed < mean)
            continue;
        owed -= is_small ? mean : 0;
        picks[count] = r;
        weights[count++] = fmax(mean, refit->curvatures[r]);
    }
    return count;
}

/* A probe is a random vector whose covariance is the gram. */
static bool measure_gram(Refit *refit) {
    Run *run = refit->pair.run;
    Arena arena = {0};
    Lines design;
    size_t *picks = arena_buffer(&arena, refit->sample.count, sizeof *picks);
    double *weights = arena_buffer(&arena, refit->sample.count, sizeof *weights), signs[DESIGN_ROWS];
    bool ok = lines_new(run, &arena, DESIGN_ROWS, refit->width, &design);
    size_t count = ok ? pick_curved_rows(refit, picks, weights) : 0;
    Random random = {0};
    for (size_t probe = 0; probe < PROBES; probe++)
        memset(refit->vectors.at[FIRST_PROBE + probe], 0, refit->width * sizeof(double));
    for (size_t first = 0; ok && first < count; first += DESIGN_ROWS) {
        design.count = smaller_size(DESIGN_ROWS, count - first);
        ok = pair_rows_design(&refit->pair, &refit->sample, picks + first, &design) &&
             (first ? lines_add_gram : lines_gram)(run, &design, weights + first, &refit->gram);
        for (size_t probe = 0; probe < PROBES; probe++) {
            for (size_t i = 0; i < design.count; i++)
                signs[i] = copysign(sqrt(weights[first + i]), random_uniform(&random) - 0.5);
            lines_combine(&design, signs, refit->vectors.at[FIRST_PROBE + probe]);
        }
    }
    arena_free(&arena);
    return ok;
}

static bool factorise(const Refit *refit) {
    double *diagonal = refit->vectors.at[DIAGONAL];
    for (size_t a = 0; a < refit->width; a++) {
        for (size_t b = 0; b <= a; b++)
            refit->factor.at[a][b] =
                refit->gram.at[a][b] + (a < refit->pair.n_means ? refit->kernel.at[a][b] / refit->variance : 0);
        diagonal[a] = refit->gram.at[a][a] > 0 ? 1e-11 * refit->factor.at[a][a] : 1;
    }
    return lines_cholesky(refit->pair.run, &refit->factor, diagonal, &refit->factor);
}

/* The variance that the point's own size speaks for, over the present one. */
static double evidence_ratio(const Refit *refit) {
    double determined = 0, *room = refit->vectors.at[ROOM];
    for (size_t probe = 0; probe < PROBES; probe++) {
        lines_forward(&refit->factor, refit->vectors.at[FIRST_PROBE + probe], room);
        determined += dense_dot(room, room, refit->width) / PROBES;
    }
    return apply_prior(refit, refit->vectors.at[POINT]) / determined;
}

/* The rule takes short steps, so these are longer. Returns whether the variance has changed. */
static bool follow_evidence(Refit *refit) {
    double ratio = evidence_ratio(refit);
    if (!(ratio > LEAST_CHANGE || ratio < 1 / LEAST_CHANGE))
        return false;
    refit->variance *= fmax(1 / MOST_CHANGE, fmin(pow(ratio, 1.5), MOST_CHANGE));
    return true;
}

/* Between classes that lie clean apart, the function is far steeper than the usual prior allows. */
static bool suit_prior_to_start(Refit *refit) {
    double ratio = evidence_ratio(refit);
    if (!(ratio > LEAST_CHANGE && isfinite(ratio)))
        return true;
    refit->variance *= ratio;
    return factorise(refit);
}

/* ---- Steps ---- */

static void add_scaled(double *to, double factor, const double *vector, size_t count) {
    for (size_t j = 0; j < count; j++)
        to[j] += factor * vector[j];
}

/* Sets the vector PRIOR to all that a step changed in the gradient, under today's variance. Returns their product. */
static double whole_turn(const Refit *refit, size_t k) {
    double *turn = refit->vectors.at[PRIOR];
    apply_prior(refit, refit->moves.at[k]);
    memset(turn + refit->pair.n_means, 0, N_FURTHER_WEIGHTS * sizeof *turn);
    add_scaled(turn, 1, refit->turns.at[k], refit->width);
    return dense_dot(turn, refit->moves.at[k], refit->width) + 1e-300;
}

/* Returns what the step promises. */
static double find_step(const Refit *refit) {
    double *const *vectors = refit->vectors.at, parts[MOST_STEPS];
    size_t width = refit->width;
    apply_prior(refit, vectors[POINT]);
    for (size_t j = 0; j < width; j++)
        vectors[ROOM][j] = vectors[GRADIENT][j] =
            -vectors[SUMS][j] / refit->mean_weight - (j < refit->pair.n_means ? vectors[PRIOR][j] : 0);
    for (size_t k = refit->moves.count; k-- > 0;) {
        parts[k] = dense_dot(refit->moves.at[k], vectors[ROOM], width) / whole_turn(refit, k);
        add_scaled(vectors[ROOM], -parts[k], vectors[PRIOR], width);
    }
    lines_forward(&refit->factor, vectors[ROOM], vectors[STEP]);
    lines_backward(&refit->factor, vectors[STEP]);
    for (size_t k = 0; k < refit->moves.count; k++) {
        double product = whole_turn(refit, k);
        add_scaled(vectors[STEP], parts[k] - dense_dot(vectors[PRIOR], vectors[STEP], width) / product,
                   refit->moves.at[k], width);
    }
    return dense_dot(vectors[STEP], vectors[GRADIENT], width) / 2;
}

static void accept_tried(Refit *refit, double length) {
    double *const *vectors = refit->vectors.at;
    size_t size = refit->pair.n_means + N_FURTHER, k = refit->moves.count++;
    for (size_t j = 0; j < refit->width; j++) {
        refit->moves.at[k][j] = length * vectors[STEP][j];
        refit->turns.at[k][j] = (vectors[TRIED_SUMS][j] - vectors[SUMS][j]) / refit->mean_weight;
    }
    memcpy(vectors[POINT], vectors[TRIED], size * sizeof(double));
    memcpy(vectors[SUMS], vectors[TRIED_SUMS], size * sizeof(double));
}

/* A step that does not gain is cut back to the low point of a parabola. Returns whether one has gained. */
static bool take_step(Refit *refit, double promise) {
    double *const *vectors = refit->vectors.at, before = objective(refit, vectors[POINT], vectors[SUMS]), length = 1;
    for (int trial = 0; trial < MOST_TRIALS; trial++) {
        memcpy(vectors[TRIED], vectors[POINT], (refit->pair.n_means + N_FURTHER) * sizeof(double));
        add_scaled(vectors[TRIED], length, vectors[STEP], refit->width);
        if (!sum_all(refit, vectors[TRIED], vectors[TRIED_SUMS]))
            return false;
        double rise = objective(refit, vectors[TRIED], vectors[TRIED_SUMS]) - before;
        if (rise < 0) {
            accept_tried(refit, length);
            return true;
        }
        length *= fmax(0.1, promise * length / (rise + 2 * promise * length));
    }
    return false;
}

static bool measure_sample(const Refit *refit) {
    return pair_rows_sum(&refit->pair, &refit->sample, refit->vectors.at[POINT], refit->vectors.at[TRIED_SUMS]);
}

static bool descend(Refit *refit) {
    bool goes_on = measure_gram(refit) && factorise(refit) && suit_prior_to_start(refit);
    for (size_t step = 0; goes_on && step < MOST_STEPS; step++) {
        bool has_changed = step > 1 && follow_evidence(refit), stale = is_stale(refit);
        if ((stale && !measure_gram(refit)) || ((stale || has_changed) && !factorise(refit)))
            break;
        double promise = find_step(refit);
        goes_on =
            (promise > LEAST_GAIN * refit->n_rows || step < 2) && take_step(refit, promise) && measure_sample(refit);
    }
    return run_ok(refit->pair.run);
}

/* ---- A pair ---- */

/* A regression's noise is the sample's, and its prior variance that of the values. */
static void set_scales(Refit *refit) {
    const PairRows *sample = &refit->sample;
    double count = (double)sample->count, mean = dense_sum(sample->targets, sample->count) / count, errors = 0,
           spread = 0;
    for (size_t r = 0; r < sample->count; r++) {
        errors += pow(sample->values[r] - sample->targets[r], 2) / count;
        spread += pow(sample->targets[r] - mean, 2) / count;
    }
    refit->vectors.at[POINT][refit->pair.n_means + AT_NOISE] = sqrt(errors + 1e-8 * spread + 1e-200);
    refit->variance = FIRST_VARIANCE *
                      (type_is_classifier((int)refit->pair.model->type) ? pow(refit->pair.slope, -2) : spread + 1e-200);
}

static void take_point_from_model(const Refit *refit) {
    const MeansPair *pair = &refit->pair;
    double *point = refit->vectors.at[POINT];
    for (size_t j = 0; j < pair->n_means; j++)
        point[j] = *means_pair_coefficient(pair, j);
    point[pair->n_means + AT_FACTOR] = 1;
    point[pair->n_means + AT_OFFSET] = -pair->model->rho[pair_index(pair->model->n_classes, pair->first, pair->second)];
}

static bool open_refit(Refit *refit, Arena *arena, const Dataset *sample) {
    const MeansPair *pair = &refit->pair;
    Run *run = pair->run;
    size_t width = refit->width = pair->n_means + N_FURTHER_WEIGHTS;
    refit->curvatures = arena_array(arena, sample->count, sizeof(double));
    if (!pair_rows_take(pair, arena, sample, &refit->sample) ||
        (refit->all.data && !pair_rows_take(pair, arena, refit->all.data, &refit->rows)) ||
        !measure_kernel(refit, arena) || !lines_new(run, arena, width, width, &refit->gram) ||
        !lines_new(run, arena, width, width, &refit->factor) ||
        !lines_new(run, arena, N_VECTORS, pair->n_means + N_FURTHER, &refit->vectors) ||
        !lines_new(run, arena, MOST_STEPS, width, &refit->moves) ||
        !lines_new(run, arena, MOST_STEPS, width, &refit->turns))
        return false;
    refit->moves.count = 0;
    take_point_from_model(refit);
    refit->vectors.at[POINT][pair->n_means + AT_NOISE] = 1;
    return measure_sample(refit);
}

static void keep_point(const Refit *refit, Model *model) {
    const MeansPair *pair = &refit->pair;
    const double *point = refit->vectors.at[POINT];
    for (size_t j = 0; j < pair->n_means; j++)
        *means_pair_coefficient(pair, j) = point[j];
    model->rho[pair_index(model->n_classes, pair->first, pair->second)] = -point[pair->n_means + AT_OFFSET];
    for (Term *term = model->terms + 1; term < model->terms + model->n_terms; term++) {
        term_scale_pair(term, model->n_classes, pair->first, pair->second, point[pair->n_means + AT_FACTOR]);
    }
}

/* `further_rows` gets each class's rows beyond the sample's. Returns whether the pair has any. */
static bool refit_pair(Refit *refit, Arena *arena, const Dataset *sample, Model *model, double *further_rows) {
    const MeansPair *pair = &refit->pair;
    if (!open_refit(refit, arena, sample))
        return false;
    const double *own = refit->vectors.at[TRIED_SUMS] + pair->n_means, *all = refit->vectors.at[SUMS] + pair->n_means;
    if (own[SUM_ROWS] == 0 || (own[SUM_ROWS + 1] == 0 && type_is_classifier((int)model->type))) /* a kept class */
        return false;
    set_scales(refit);
    if (!sum_all(refit, refit->vectors.at[POINT], refit->vectors.at[SUMS]))
        return false;
    double first_loss = all[SUM_LOSS];
    refit->n_rows = all[SUM_ROWS] + all[SUM_ROWS + 1];
    refit->mean_weight = (all[SUM_WEIGHTS] + all[SUM_WEIGHTS + 1]) / refit->n_rows;
    for (size_t side = 0; side < 2; side++) {
        refit->sample_factors[side] = all[SUM_WEIGHTS + side] / refit->mean_weight / own[SUM_WEIGHTS + side];
        further_rows[side ? pair->second : pair->first] = all[SUM_ROWS + side] - own[SUM_ROWS + side];
    }
    if (refit->n_rows <= own[SUM_ROWS] + own[SUM_ROWS + 1] || !descend(refit))
        return false;
    if (all[SUM_LOSS] < first_loss)
        keep_point(refit, model);
    else
        take_point_from_model(refit);
    return true;
}

/* `search` has its limits and axes. */
static bool search_grids(const Refit *refit, GridSearch search, Arena *arena, Grids *grids) {
    double *const *vectors = refit->vectors.at;
    bool was_last_tried = true;
    for (size_t j = 0; j < refit->width; j++)
        was_last_tried &= vectors[POINT][j] == vectors[TRIED][j];
    search.pair = &refit->pair;
    search.sample = &refit->sample;
    search.rows = &refit->rows;
    search.all = refit->all;
    search.point = vectors[POINT];
    search.n_rows = refit->n_rows;
    search.mean_weight = refit->mean_weight;
    return (was_last_tried ||
            (measure_sample(refit) && (!refit->all.data || sum_all(refit, vectors[POINT], vectors[SUMS])))) &&
           grids_search(&search, arena, grids);
}

/* ---- The model ---- */

static size_t knots_per_pair(const Model *model, size_t most_vectors) {
    size_t most = MOST_KNOTS / row_width(model->n_classes);
    size_t room = most_vectors - smaller_size(most_vectors, model_vectors(model));
    return most_vectors ? smaller_size(most, room / pair_count(model->n_classes)) : most;
}

/* Effects of single days or cases need not last, and rows with times are there to foretell later ones. */
static bool may_have_grids(const Dataset *sample, const GridSearch *search) {
    return search->most_knots > 0 && !sample->keys[KEY_TIME].of_row;
}

static bool refit_pairs(Run *run, Arena *arena, const Dataset *sample, AllRows all, size_t most_vectors,
                        double progress, Model *model) {
    size_t pairs = pair_count(model->n_classes);
    TableAxes axes = {0};
    GridSearch search = {.axes = &axes,
                         .least_rows = larger_size(LEAST_CELL_ROWS, model->provenance.blend),
                         .most_knots = knots_per_pair(model, most_vectors)};
    Grids *grids = arena_array(arena, pairs, sizeof *grids);
    double *rows = arena_array(&model->arena, model->n_classes, sizeof *rows);
    bool ok = run_granted(run, arena) && run_granted(run, &model->arena) &&
              (!may_have_grids(sample, &search) || table_axes_find(run, arena, model->schema, sample, &axes));
    for (size_t number = 0; ok && number < pairs; number++) {
        Arena scratch = {0};
        Refit refit = {.all = all};
        if (means_pair_open(run, &scratch, model, sample, number, &refit.pair) && refit.pair.n_means > 0 &&
            refit_pair(&refit, &scratch, sample, model, rows) && axes.count > 0)
            search_grids(&refit, search, arena, &grids[number]);
        arena_free(&scratch);
        run_advance(run, progress / (double)pairs);
        ok = run_ok(run);
    }
    for (size_t c = 0; ok && model->provenance.class_rows && c < model->n_classes; c++)
        rows[c] += model->provenance.class_rows[c];
    model->provenance.class_rows = ok && model->provenance.class_rows ? rows : model->provenance.class_rows;
    return ok && model_add_grids(run, grids, search.least_rows, model);
}

static double total_error(Run *run, Arena *arena, const Model *model, const Dataset *data) {
    double *errors = arena_copy(arena, data->labels, data->count, sizeof *errors), total = 0;
    bool ok = run_granted(run, arena) && model_add_values(run, model, data->rows, data->count, -1, errors);
    for (size_t r = 0; ok && r < data->count; r++)
        total += dataset_weight(data, r) * fabs(errors[r]);
    return total;
}

bool refit_model(Run *run, const Dataset *sample, AllRows all, size_t most_vectors, double progress, Model *model) {
    if (model->terms->kernel.kind != KERNEL_RBF || model->n_classes < 2)
        return true;
    Arena arena = {0};
    Dataset few = *sample, many = all.data ? *all.data : (Dataset){0};
    bool ok = arrange_columns(run, &arena, model->schema, &few) &&
              (!all.data || arrange_columns(run, &arena, model->schema, &many));
    all.data = all.data ? &many : NULL;
    model_forget_predictors(model);
    double before = ok && model->noise ? total_error(run, &arena, model, &few) : 0;
    ok = run_ok(run) && refit_pairs(run, &arena, &few, all, most_vectors, progress, model);
    if (ok && before > 0) /* it was measured on held-out rows, and shrinks as the errors do */
        *model->noise *= total_error(run, &arena, model, &few) / before;
    if (ok && model_knots(model) > 0)
        run_say(run, ACCGEN_EVENT_NOTE, "%s", describe_grids(model).text);
    arena_free(&arena);
    return run_ok(run);
}

bool refit_sums(Run *run, const Model *model, const Dataset *data, size_t pair, const double *point, size_t size,
                double *sums) {
    Arena arena = {0};
    Dataset arranged = *data;
    MeansPair means;
    PairRows rows;
    bool ok = arrange_columns(run, &arena, model->schema, &arranged) &&
              means_pair_open(run, &arena, model, &arranged, pair, &means) &&
              ((means.n_means > 0 && size >= means.n_means + N_FURTHER) ||
               RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the point is not one of this model's pair")) &&
              pair_rows_take(&means, &arena, &arranged, &rows) && pair_rows_sum(&means, &rows, point, sums) &&
              (size == means.n_means + N_FURTHER || grids_sum_for_point(&means, &rows, point, size, sums));
    arena_free(&arena);
    return ok;
}
