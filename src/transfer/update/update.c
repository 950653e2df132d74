#include "transfer/update/update.h"

#include "base/dense.h"
#include "base/random.h"
#include "data/moments.h"
#include "fit/basis.h"
#include "fit/logistic.h"
#include "model/weights.h"
#include "transfer/update/hypotheses.h"

/* The kernel of `rest`, in units of the rows' total variance. */
static const double LINEAR_PART = 0.7;
static const double RADIAL_PART = 0.6;
static const double USUAL_GAMMA = 0.5;
/* A source's gamma serves within this factor of the usual one, so that a chain of models keeps one radial term. */
static const double GAMMA_LEEWAY = 1.5;

/* Each of two classes has this many landmarks, or so many times the root of the rows. */
static const double USUAL_LANDMARKS = 240;
static const double LANDMARKS_PER_ROOT = 1.5;

/* The chance that a class has no rows because it was not collected, and not because it is rare. */
static const double WITHHELD = 0.01;

/* What one hypothesis makes of one pair: log odds = offset + factor g + weights . features. */
typedef struct {
    double log_evidence, offset, factor;
    double *weights, *values, *left_out;
} PairFit;

typedef struct {
    Arena arena;
    Pair pair;
    double presence;       /* the weight of its rows: below 1 if one class may have been withheld */
    double mean, variance; /* of the guide */
    Basis basis;
    PairFit fits[MOST_HYPOTHESES];
} PairWork;

typedef struct {
    Run *run;
    const Plan *own;
    const Guide *guide;
    const double *independence; /* per row, if they have groups */
    MixedKernel kernel;
    Term landmarks; /* by class, in the data's units */
    const Row *scaled_landmarks;
    Hypotheses hypotheses;
    PairWork *pairs;
} Updater;

/* ---- Landmarks ---- */

static bool choose_landmarks(Arena *arena, uint64_t seed, Updater *updater) {
    const Plan *own = updater->own;
    Term *term = &updater->landmarks;
    double usual = fmax(USUAL_LANDMARKS, LANDMARKS_PER_ROOT * sqrt((double)own->count));
    size_t most = (size_t)ceil(usual * sqrt(2 / fmax(2, (double)own->n_own_classes)));
    Random random = random_stream(seed, STREAM_SAMPLE, 1);
    if (!term_make_room(arena, term, own->classes.count, smaller_size(own->count, most * own->n_own_classes)))
        return run_out_of_memory(updater->run);
    for (size_t c = 0; c < own->classes.count; c++) {
        size_t size = class_size(&own->classes, c), count = smaller_size(size, most);
        for (size_t i = 0; i < count; i++)
            term->vectors[term->count++] =
                own->rows[own->classes.starts[c] + random_stratified(&random, i, count, size)];
        term->starts[c + 1] = term->count;
    }
    return (updater->scaled_landmarks =
                scaling_apply(updater->run, arena, &own->scaling, true, term->vectors, term->count));
}

static bool choose_kernel(Arena *arena, const Settings *settings, Updater *updater) {
    const Plan *own = updater->own;
    const Source *lead = updater->guide->lead;

    double variance = total_variance(arena, own->scaled, own->count);
    variance = variance > 1e-300 ? variance : 1;
    double gamma = USUAL_GAMMA / variance, theirs = lead ? lead->suggested.kernel.gamma : 0;
    if (settings->given[OPTION_GAMMA] || own->has_learnt_gamma)
        gamma = own->kernel.gamma;
    else if (lead && source_shares_space(lead, KERNEL_RBF, &own->scaling) &&
             fabs(log(theirs / gamma)) < log(GAMMA_LEEWAY))
        gamma = theirs;
    updater->kernel = (MixedKernel){LINEAR_PART / variance, own->kernel.kind == KERNEL_RBF ? RADIAL_PART : 0, gamma};

    return run_granted(updater->run, arena) &&
           (isfinite(variance) ||
            RUN_FAIL(updater->run, ACCGEN_ERR_ARGUMENT, "the features are too large; scale them"));
}

/* ---- One pair ---- */

static const Row *rows_of_pair(Arena *arena, const Row *rows, const size_t *starts, const Pair *pair, size_t *count) {
    size_t n_first = starts[pair->first + 1] - starts[pair->first];
    *count = n_first + starts[pair->second + 1] - starts[pair->second];
    Row *joined = arena_buffer(arena, *count, sizeof *joined);
    for (size_t i = 0; joined && i < *count; i++)
        joined[i] = rows[i < n_first ? starts[pair->first] + i : starts[pair->second] + i - n_first];
    return joined;
}

/* The features are those of the basis, then 1, and then the centred guide. */
static bool open_pair(const Updater *updater, Arena *scratch, PairWork *work, Logistic *logistic) {
    const Plan *own = updater->own;
    const Pair *pair = &work->pair;
    size_t n_landmarks, count;
    const Row *landmarks =
        rows_of_pair(&work->arena, updater->scaled_landmarks, updater->landmarks.starts, pair, &n_landmarks);
    const Row *rows = rows_of_pair(scratch, own->scaled, own->classes.starts, pair, &count);
    double *weights = arena_buffer(scratch, count, sizeof *weights);
    if (!run_granted(updater->run, &work->arena) || !run_granted(updater->run, scratch))
        return false;
    if (!basis_open(updater->run, &work->arena, updater->kernel, landmarks, n_landmarks, &work->basis))
        return false;
    size_t rank = work->basis.factor.width;
    if (!logistic_open(updater->run, scratch, pair->n_first, count, rank + 2, weights, logistic))
        return false;
    for (size_t i = 0; i < count; i++)
        work->mean += updater->guide->values[pair_entry(own, pair, i)] / (double)count;
    for (size_t i = 0; i < count; i++) {
        double centred = updater->guide->values[pair_entry(own, pair, i)] - work->mean;
        size_t row = pair_row(own, pair, i);
        weights[i] = work->presence * own->weights[row] * (updater->independence ? updater->independence[row] : 1);
        logistic->x.at[i][rank] = 1;
        logistic->x.at[i][rank + 1] = centred;
        work->variance += centred * centred / (double)count;
    }
    return basis_features(updater->run, &work->basis, rows, count, logistic->x.at);
}

/* NULL without groups. */
static const Ranked *order_by_group(Arena *arena, const Plan *own, const Pair *pair) {
    Ranked *order = plan_has_groups(own) ? arena_buffer(arena, pair->count, sizeof *order) : NULL;
    for (size_t i = 0; order && i < pair->count; i++)
        order[i] = (Ranked){(double)plan_group(own, pair_row(own, pair, i)), i};
    if (order)
        ranking_sort(order, pair->count);
    return order;
}

static bool fit_hypotheses(const Updater *updater, Arena *scratch, size_t number) {
    PairWork *work = &updater->pairs[number];
    Logistic logistic;
    if (!open_pair(updater, scratch, work, &logistic))
        return false;
    size_t rank = work->basis.factor.width, count = work->pair.count;
    double *means = arena_array(scratch, 2 * (rank + 2), sizeof *means), *variances = means + rank + 2;
    const Ranked *by_group = order_by_group(scratch, updater->own, &work->pair);
    bool has_both = work->pair.n_first > 0 && work->pair.n_first < count;
    for (size_t h = 0; run_granted(updater->run, scratch) && h < updater->hypotheses.count; h++) {
        Hypothesis prior =
            hypothesis_for_pair(&updater->hypotheses.list[h], updater->guide->covers[number], has_both, work->variance);
        for (size_t j = 0; j < rank; j++)
            variances[j] = prior.rest_variance;
        means[rank] = prior.factor > 0 && !prior.forgets_level ? work->mean : 0;
        variances[rank] = prior.offset_variance;
        means[rank + 1] = prior.factor;
        variances[rank + 1] = prior.factor_variance;
        PairFit *fit = &work->fits[h];
        if (!logistic_fit(&logistic, means, variances, &fit->log_evidence))
            return false;
        fit->factor = prior.factor > 0 ? logistic.theta[rank + 1] : 0;
        fit->offset = logistic.theta[rank] - fit->factor * work->mean;
        fit->weights = arena_copy(&work->arena, logistic.theta, rank, sizeof(double));
        fit->values = arena_copy(&work->arena, logistic.values, count, sizeof(double));
        fit->left_out = arena_buffer(&work->arena, count, sizeof(double));
        if (!run_granted(updater->run, &work->arena))
            return false;
        if (by_group)
            logistic_leave_groups_out(&logistic, by_group, fit->left_out);
        else
            logistic_leave_out(&logistic, fit->left_out);
    }
    return run_ok(updater->run);
}

static void fit_pair(void *context, size_t number) {
    const Updater *updater = context;
    Arena scratch = {0};
    if (updater->pairs[number].presence > 0 && run_continues(updater->run))
        fit_hypotheses(updater, &scratch, number);
    arena_free(&scratch);
}

/* Rows say that a kept class is rare only as far as they could have missed it by chance. */
static double presence_of(const Updater *updater, const Settings *settings, const Pair *pair, bool is_covered) {
    const Plan *own = updater->own;
    if (pair->second < own->n_own_classes)
        return 1;
    if (pair->count == 0 || !is_covered)
        return 0;
    double missed =
        pow(1 - source_share(updater->guide->lead, settings, own->classes.labels[pair->second]), (double)own->count);
    double presence = missed / (missed + WITHHELD);
    return presence > 0.01 ? presence : 0;
}

/* ---- All pairs ---- */

/* A row is in K - 1 pairs, but tells about as much as in two. */
static void weigh_hypotheses(const Updater *updater, double *weights) {
    const Hypotheses *hypotheses = &updater->hypotheses;
    size_t n_classes = updater->own->classes.count;
    for (size_t h = 0; h < hypotheses->count; h++) {
        weights[h] = log(hypotheses->list[h].weight);
        for (size_t number = 0; number < pair_count(n_classes); number++)
            weights[h] += 2 / (double)n_classes * updater->pairs[number].fits[h].log_evidence;
    }
    dense_softmax(weights, hypotheses->count, 1);
}

static void put_coefficients(const Pair *pair, size_t n_classes, const double *coefficients, Term *term) {
    for (size_t side = 0; side < 2; side++) {
        size_t own = side ? pair->second : pair->first, other = side ? pair->first : pair->second;
        for (size_t v = term->starts[own]; v < term->starts[own + 1]; v++)
            term->coefficients[coefficient_index(n_classes, v, own, other)] = *coefficients++;
    }
}

/* The linear part is 0 at the landmarks' mean. `centred` has them as the linear kernel sees them. */
static double linear_offset(Run *run, Arena *arena, const Basis *basis, const Row *centred, const double *linear) {
    Features features;
    double *mean = features_of_rows(&features, arena, centred, basis->count)
                       ? arena_array(arena, features.count, sizeof *mean)
                       : NULL;
    double offset = 0;
    if (!run_granted(run, arena) || !mean)
        return 0;
    for (size_t i = 0; i < basis->count; i++)
        features_add_row(&features, &centred[i], 1 / (double)basis->count, mean);
    for (size_t i = 0; i < basis->count; i++)
        offset += linear[i] * features_dot_row(&features, &centred[i], mean);
    return offset;
}

static void note_changes(const Updater *updater, const PairWork *work, const double *values, double factor,
                         Update *update) {
    const Plan *own = updater->own;
    double mean = dense_sum(values, work->pair.count) / (double)work->pair.count, squares = 0;
    double part = 1 / ((double)own->count * (double)row_width(own->classes.count));
    for (size_t i = 0; i < work->pair.count; i++)
        squares +=
            pow(values[i] - mean - factor * (updater->guide->values[pair_entry(own, &work->pair, i)] - work->mean), 2);
    update->changes.factor += part * (double)work->pair.count * factor;
    update->changes.shift += part * (double)work->pair.count * fabs(mean - work->mean);
    update->changes.correction += part * sqrt(squares * (double)work->pair.count);
}

static void average_pair(const Updater *updater, Arena *arena, const double *weights, const Row *centred, size_t number,
                         Update *update) {
    const PairWork *work = &updater->pairs[number];
    const Pair *pair = &work->pair;
    size_t n_landmarks, rank = work->basis.factor.width, n_classes = updater->own->classes.count;
    centred = rows_of_pair(arena, centred, updater->landmarks.starts, pair, &n_landmarks);
    double *sum = arena_array(arena, rank + 2 * n_landmarks + 2 * pair->count, sizeof *sum);
    if (!run_granted(updater->run, arena))
        return;
    double *radial = sum + rank, *linear = radial + n_landmarks, *values = linear + n_landmarks,
           *left_out = values + pair->count;
    update->factors[number] = 0;
    for (size_t h = 0; h < updater->hypotheses.count; h++) {
        const PairFit *fit = &work->fits[h];
        update->factors[number] += weights[h] * fit->factor;
        update->rest.rho[number] -= weights[h] * fit->offset;
        for (size_t j = 0; j < rank; j++)
            sum[j] += weights[h] * fit->weights[j];
        for (size_t i = 0; i < pair->count; i++) {
            values[i] += weights[h] * fit->values[i];
            left_out[i] += weights[h] * fit->left_out[i];
        }
    }
    for (size_t i = 0; pair->second < updater->own->n_own_classes && i < pair->count; i++)
        update->left_out[pair_entry(updater->own, pair, i)] = left_out[i];
    note_changes(updater, work, values, update->factors[number], update);
    basis_add_coefficients(&work->basis, sum, radial, linear);
    put_coefficients(pair, n_classes, radial, &update->rest.terms[0]);
    put_coefficients(pair, n_classes, linear, &update->rest.terms[1]);
    update->rest.rho[number] += linear_offset(updater->run, arena, &work->basis, centred, linear);
}

static bool average(const Updater *updater, Arena *arena, Update *update) {
    const Plan *own = updater->own;
    size_t n_classes = own->classes.count, pairs = pair_count(n_classes), entries = own->count * row_width(n_classes);
    Term terms[] = {updater->landmarks, updater->landmarks};
    terms[0].kernel = (Kernel){KERNEL_RBF, .gamma = updater->kernel.gamma};
    terms[1].kernel = (Kernel){KERNEL_LINEAR};
    terms[0].scaling = terms[1].scaling = own->scaling;
    terms[1].coefficients = arena_array(arena, terms->count, row_width(n_classes) * sizeof(double));
    *update = (Update){arena_buffer(arena, pairs, sizeof(double)),
                       {.n_classes = n_classes,
                        .n_terms = 2,
                        .terms = arena_copy(arena, terms, 2, sizeof *terms),
                        .rho = arena_array(arena, pairs, sizeof(double))},
                       arena_buffer(arena, entries, sizeof(double))};
    const Row *centred = scaling_apply(updater->run, arena, &own->scaling, false, terms->vectors, terms->count);
    if (!centred || !run_granted(updater->run, arena))
        return false;
    for (size_t i = 0; i < entries; i++)
        update->left_out[i] = NAN;
    update->lead_skill = updater->guide->lead ? updater->guide->lead->skill : (double)NAN;
    double weights[MOST_HYPOTHESES];
    weigh_hypotheses(updater, weights);
    for (size_t h = 0; h < updater->hypotheses.count; h++) {
        update->unguided += updater->hypotheses.list[h].factor > 0 ? 0 : weights[h];
        update->holding += updater->guide->is_log_odds && updater->hypotheses.list[h].is_tight ? weights[h] : 0;
        update->inherited += weights[h] * updater->hypotheses.list[h].inherited;
        if (updater->hypotheses.list[h].factor > 0) /* n rows in a pair give its offset a variance of about 4 / n */
            update->share_rows += weights[h] * 2 * (double)n_classes / updater->hypotheses.list[h].offset_variance;
    }
    for (size_t number = 0; number < pairs && run_continues(updater->run); number++) {
        Arena scratch = {0};
        update->factors[number] = 1;
        if (updater->pairs[number].presence > 0)
            average_pair(updater, &scratch, weights, centred, number, update);
        arena_free(&scratch);
    }
    return run_ok(updater->run) &&
           term_shorten_linear(updater->run, arena, n_classes, &update->rest.terms[1], update->rest.rho);
}

bool update_fit(Run *run, Arena *arena, const Request *request, const Plan *own, const Guide *guide, Update *update) {
    size_t n_classes = own->classes.count, pairs = pair_count(n_classes);
    Arena scratch = {0};
    Updater updater = {run, own, guide, .pairs = arena_array(&scratch, pairs, sizeof(PairWork))};
    if (!run_granted(run, &scratch))
        return false;
    for (size_t a = 0, number = 0; a < n_classes; a++) {
        for (size_t b = a + 1; b < n_classes; b++, number++) {
            PairWork *work = &updater.pairs[number];
            work->pair = plan_pair(own, a, b);
            work->presence = presence_of(&updater, request->settings, &work->pair, guide->covers[number]);
        }
    }
    updater.independence = plan_has_groups(own) ? plan_independence(&scratch, own) : NULL;
    bool ok = choose_kernel(&scratch, request->settings, &updater);
    updater.hypotheses = hypotheses_for(guide, own->count);
    ok = ok && choose_landmarks(arena, request->settings->seed, &updater) &&
         run_tasks(run, pairs, fit_pair, &updater) && average(&updater, arena, update);
    for (size_t number = 0; number < pairs; number++)
        arena_free(&updater.pairs[number].arena);
    arena_free(&scratch);
    return ok;
}
