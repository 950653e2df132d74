/* Rounds of self-training in which no row can confirm itself: kernel ridge is fitted to the guessed classes, and each
 * row gets the answer of the fit without it. The models' own opinions keep half the say, so the rounds cannot drift. */
#include "unlabelled/unlabelled.h"

#include "base/dense.h"
#include "kernel/cholesky.h"
#include "train/train.h"
#include "transfer/labels.h"
#include "unlabelled/class_means.h"

#include <math.h>

enum { LEAST_ROWS = 4, MOST_UNLABELLED = 1500, MOST_LABELLED = 500, ROUNDS = 3 };

/* From this many labels per class, they judge the guesses instead of joining them. */
enum { LABELS_TO_JUDGE = 2 };

enum { MANY_CLASSES = 8, ROWS_FOR_MEAN = 6 };

/* The ridge's gamma is in units of 1 / the total variance. */
static const double RIDGE = 1, RIDGE_GAMMA = 0.5, RIDGE_SHARPNESS = 5, RIDGE_PART = 0.5, MEANS_PART = 0.6;

/* Of the progress. */
static const double STEP_PROGRESS = 0.2;

/* With A the inverse of K + 1 + RIDGE I, row i's answer without itself is y_i - (A y)_i / A_ii. */
typedef struct {
    Run *run;
    size_t *guesses; /* per row */
    Beliefs answers;
    Reals inverse; /* A */
} Ridge;

static void write_ridge_line(const void *context, size_t row, double *line) {
    const PoolSample *sample = context;
    for (size_t other = row; other < sample->count; other++)
        line[other] =
            1 + exp(-RIDGE_GAMMA * sample->squares[row * sample->count + other] / (sample->variance + 1e-300));
}

static bool ridge_invert(Arena *arena, const PoolSample *sample, Ridge *ridge) {
    Run *run = ridge->run;
    Arena scratch = {0};
    Cholesky cholesky;
    double *diagonal = arena_buffer(&scratch, sample->count, sizeof *diagonal);
    for (size_t row = 0; diagonal && row < sample->count; row++)
        diagonal[row] = RIDGE;
    bool ok = panels_buffer(run, &scratch, sample->count, sample->count, true, &cholesky.upper) &&
              cholesky_fill(run, write_ridge_line, sample, diagonal, &cholesky) &&
              cholesky_invert(run, arena, &cholesky, &ridge->inverse);
    arena_free(&scratch);
    return ok;
}

static void answer_for_row(void *context, size_t row) {
    const Ridge *ridge = context;
    const double *line = ridge->inverse.at[row];
    double *answers = memset(beliefs_of(&ridge->answers, row), 0, ridge->answers.n_classes * sizeof *answers);
    for (size_t other = 0; other < ridge->inverse.count; other++)
        answers[ridge->guesses[other]] -= other == row ? 0 : line[other] / line[row];
    dense_softmax(answers, ridge->answers.n_classes, RIDGE_SHARPNESS);
}

static bool revise(const PoolSample *sample, bool by_means, Ridge *ridge, const Beliefs *opinions, Beliefs *beliefs) {
    for (size_t row = 0; row < sample->count; row++)
        ridge->guesses[row] = beliefs_best(beliefs, row, &(double){0});
    if (!(by_means ? answer_by_means(ridge->run, sample, ridge->guesses, &ridge->answers)
                   : run_tasks(ridge->run, sample->count, answer_for_row, ridge)))
        return false;
    double part = by_means ? MEANS_PART : RIDGE_PART;
    for (size_t i = 0; i < sample->count * beliefs->n_classes; i++)
        beliefs->shares[i] = part * ridge->answers.shares[i] + (1 - part) * opinions->shares[i];
    return true;
}

/* A source that is only a direction for each of many classes, as their names give, takes each class for one cloud. With
 * enough rows, the clouds' means are better directions. */
static bool follows_means(const RowPool *pool, size_t n_rows) {
    bool follows = pool->classes.count >= MANY_CLASSES && n_rows >= ROWS_FOR_MEAN * pool->classes.count &&
                   !dataset_is_table(&pool->unlabelled);
    for (const Source *source = pool->request.sources; source < pool->request.sources + pool->request.n_sources;
         source++)
        follows &=
            source->flaw != SOURCE_USED || (!source->has_points && source->suggested.is_linear && !source->is_scores);
    return follows;
}

static bool guess_classes(Run *run, Arena *arena, const RowPool *pool, const PoolSample *sample, Beliefs *beliefs) {
    Beliefs opinions;
    Graph graph;
    Ridge ridge = {run, arena_buffer(arena, sample->count, sizeof(size_t)),
                   beliefs_new(arena, sample->count, pool->classes.count)};
    bool by_means = follows_means(pool, sample->count);
    if (!beliefs_of_models(run, arena, pool, sample, &opinions))
        return false;
    run_advance(run, STEP_PROGRESS);
    *beliefs = opinions;
    beliefs->shares = arena_copy(arena, opinions.shares, opinions.n_rows, opinions.n_classes * sizeof(double));
    bool ok = graph_of_sample(run, arena, sample, opinions.n_classes, &graph) &&
              (by_means || ridge_invert(arena, sample, &ridge)) && beliefs_smooth(run, &graph, sample, beliefs);
    run_advance(run, STEP_PROGRESS);
    for (int round = 0; ok && round < ROUNDS; round++)
        ok = revise(sample, by_means, &ridge, &opinions, beliefs) && beliefs_smooth(run, &graph, sample, beliefs);
    run_advance(run, STEP_PROGRESS);
    return ok;
}

/* A guess weighs as much as it leads the next class, and all guessed classes get the same total. */
static void weigh_guesses(Arena *arena, const Beliefs *beliefs, size_t count, double *weights) {
    double *totals = arena_array(arena, beliefs->n_classes, sizeof *totals), guessed = 0;
    for (size_t row = 0; totals && row < count; row++) {
        size_t best = beliefs_best(beliefs, row, &weights[row]);
        guessed += totals[best] == 0;
        totals[best] += weights[row] += 1e-3;
    }
    for (size_t row = 0; totals && row < count; row++)
        weights[row] *= GUESS_WEIGHT * (double)count / (guessed * totals[beliefs_best(beliefs, row, &(double){0})]);
}

/* The guessed rows, and then all the labelled ones. */
static bool label_rows(Run *run, Arena *arena, const RowPool *pool, const Beliefs *beliefs, Dataset *data) {
    Dataset guessed = *data;
    data->count += pool->labelled.count;
    data->rows = arena_buffer(arena, data->count, sizeof *data->rows);
    data->labels = arena_buffer(arena, data->count, sizeof *data->labels);
    data->weights = arena_buffer(arena, data->count, sizeof *data->weights);
    data->places = NULL;
    data->names = (Names){0};
    data->class_order = CLASSES_AS_NAMED;
    for (size_t c = 0; c < pool->classes.count; c++)
        names_add(&data->names, arena, pool->classes.labels[c],
                  spell_label(&pool->request, pool->classes.labels[c]).text);
    if (!run_granted(run, arena))
        return false;
    for (size_t r = 0; r < guessed.count; r++) {
        data->rows[r] = guessed.rows[r];
        data->rows[r].nature.is_guess = true;
        data->labels[r] = pool->classes.labels[beliefs_best(beliefs, r, &(double){0})];
    }
    for (size_t r = guessed.count; r < data->count; r++) {
        data->rows[r] = pool->labelled.rows[r - guessed.count];
        data->labels[r] = pool->labelled.labels[r - guessed.count];
        data->weights[r] = 1;
    }
    weigh_guesses(arena, beliefs, guessed.count, data->weights);
    return run_granted(run, arena);
}

static Model *fit_to_pool(Run *run, Arena *arena, const RowPool *pool) {
    Settings settings = *pool->request.settings;
    settings.keep = row_pool_can_keep(pool);
    Dataset data;
    PoolSample sample;
    Beliefs beliefs;
    if (!dataset_sample(run, arena, &pool->unlabelled, MOST_UNLABELLED, settings.seed, &data) ||
        !pool_sample_measure(run, arena, pool, &data, MOST_LABELLED, &sample) ||
        !guess_classes(run, arena, pool, &sample, &beliefs))
        return NULL;
    const size_t *numbers = data.places;
    Request request = pool->request;
    request.data = &data;
    request.settings = &settings;
    request.method = follows_means(pool, sample.count) ? &METHOD_GUESSED_ALONE : &METHOD_GUESSED;
    request.progress = STEP_PROGRESS;
    Model *model = label_rows(run, arena, pool, &beliefs, &data) ? train_model(run, &request) : NULL;
    for (size_t v = 0; model && model->terms->origins && v < model->terms->count; v++) {
        size_t *origin = &model->terms->origins[v];
        *origin = *origin < sample.n_unlabelled ? numbers[*origin] : SIZE_MAX;
    }
    return model;
}

/* The model of the guesses becomes one more source for auto. It has seen no label, so the labels can weigh it. */
static Model *fit_to_labels(Run *run, Arena *arena, const RowPool *pool) {
    Request request = pool->request;
    Settings settings = *request.settings;
    set_blend(&settings, 0); /* until the last step */
    settings.max_vectors = 0;
    RowPool alone = *pool;
    alone.request.settings = &settings;
    alone.teacher = NULL;
    alone.labelled.count = 0;
    alone.classes.count = pool->n_source_classes;
    Source *sources = arena_buffer(arena, request.n_sources + 1, sizeof *sources);
    if (!run_granted(run, arena))
        return NULL;
    bool any_suits = false;
    for (size_t s = 0; s < request.n_sources; s++) {
        sources[s] = request.sources[s];
        sources[s].trusted = false;
        any_suits |= sources[s].flaw == SOURCE_USED;
    }
    Model *guessed = any_suits ? fit_to_pool(run, arena, &alone) : NULL;
    if (guessed) {
        sources[request.n_sources] = source_of_model(arena, guessed, "the unlabelled rows");
        sources[request.n_sources++].has_data_labels = true;
    }
    settings = *request.settings;
    settings.keep = row_pool_can_keep(pool);
    request.settings = &settings;
    request.sources = sources;
    request.data = &pool->labelled;
    request.progress = STEP_PROGRESS;
    Model *model = run_granted(run, arena) && run_ok(run) ? train_model(run, &request) : NULL;
    if (model)
        model->terms->origins = NULL; /* they count the labelled rows */
    model_free(guessed);
    return model;
}

static const char *objection_to(const Request *request) {
    const Settings *settings = request->settings;
    if (request->n_sources == 0)
        return "it needs a source to start from (--from)";
    if (settings->probability)
        return "probabilities cannot be fitted to guesses; label some rows, and train";
    if (settings->tune || settings->cost_grid || settings->gamma_grid)
        return "settings cannot be tuned on guesses; label some rows, and train";
    if (settings->given[OPTION_METHOD] || settings->weights.count > 0 || isinf(settings->cost))
        return "it takes no method, class weights or hard margin";
    return NULL;
}

static bool check_pool(Run *run, const RowPool *pool) {
    if (!type_is_classifier(pool->request.settings->type))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                        "can't adapt: it guesses classes from how the rows cluster, so it is for classifiers alone");
    if (pool->unlabelled.count < LEAST_ROWS)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "%s has %zu unlabelled rows, and adapt needs %d%s",
                        dataset_name(&pool->unlabelled), pool->unlabelled.count, LEAST_ROWS,
                        pool->labelled.count >= LEAST_ROWS ? "; rows with labels are for train" : "");
    return pool->classes.count > 1 || RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the sources know only one class");
}

Model *adapt_model(Run *run, const Request *request, const Dataset *labelled) {
    if (objection_to(request)) {
        run_record(run, ACCGEN_ERR_ARGUMENT, "can't adapt: %s", objection_to(request));
        return NULL;
    }
    Arena arena = {0};
    RowPool pool;
    Settings settings = *request->settings;
    Request blended = *request;
    blended.settings = &settings;
    settings.blend = blend_of(request);
    bool ok = row_pool_open(run, &arena, &blended, labelled, &pool) && check_pool(run, &pool);
    bool labels_judge = pool.teacher && pool.labelled.count >= LABELS_TO_JUDGE * pool.classes.count;
    Model *model = ok ? (labels_judge ? fit_to_labels : fit_to_pool)(run, &arena, &pool) : NULL;
    row_pool_close(&pool);
    arena_free(&arena);
    return model;
}
