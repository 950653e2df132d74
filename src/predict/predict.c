#include "predict/predict.h"

#include "data/translation.h"
#include "model/precomputed.h"
#include "predict/predictor.h"
#include "predict/probability.h"

#include <math.h>
#include <string.h>

typedef struct {
    Run *run;
    const Predictor *predictor;
    const Dataset *data;
    Predictions out;
    size_t batch_rows;
    double progress;
    atomic_size_t uncoupled; /* rows whose probabilities did not converge */
} Work;

/* One row's working space. */
typedef struct {
    const Model *model;
    double *values, *doubts;    /* per pair */
    double *votes, *open_votes; /* per class */
    double *coupling_room;
} RowVotes;

static bool is_sure(const RowVotes *tally, size_t pair) {
    return fabs(tally->values[pair]) > tally->doubts[pair] && isfinite(tally->values[pair]);
}

static size_t first_greatest(const double *numbers, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (numbers[i] > numbers[best])
            best = i;
    return best;
}

/* Counts the sure votes, and returns whether the others cannot change the winner. */
static bool count_votes(const RowVotes *tally) {
    size_t n_classes = tally->model->n_classes;
    memset(tally->votes, 0, n_classes * sizeof(double));
    memset(tally->open_votes, 0, n_classes * sizeof(double));
    for (size_t a = 0, pair = 0; a < n_classes; a++) {
        for (size_t b = a + 1; b < n_classes; b++, pair++) {
            if (is_sure(tally, pair)) {
                tally->votes[tally->values[pair] > 0 ? a : b]++;
            } else {
                tally->open_votes[a]++;
                tally->open_votes[b]++;
            }
        }
    }
    size_t winner = first_greatest(tally->votes, n_classes);
    for (size_t c = 0; c < n_classes; c++)
        if (c != winner && tally->open_votes[c] > 0 && tally->votes[c] + tally->open_votes[c] >= tally->votes[winner])
            return false;
    return true;
}

/* False if a value overflows even in double. */
static bool settle_doubts(const RowVotes *tally, const Decisions *decisions, size_t row) {
    for (size_t a = 0, pair = 0; a < tally->model->n_classes; a++) {
        for (size_t b = a + 1; b < tally->model->n_classes; b++, pair++) {
            if (is_sure(tally, pair))
                continue;
            tally->values[pair] = decision_exact(decisions, row, a, b);
            tally->doubts[pair] = -1;
            if (!isfinite(tally->values[pair]))
                return false;
        }
    }
    return true;
}

static bool decide_row(Work *work, const RowVotes *tally, const Decisions *decisions, size_t in_batch, size_t row) {
    const Model *model = tally->model;
    size_t pairs = pair_count(model->n_classes);
    decisions_of_row(decisions, in_batch, tally->values, tally->doubts);
    if (work->out.decisions || work->out.probabilities || !count_votes(tally)) {
        if (!settle_doubts(tally, decisions, in_batch))
            return dataset_reject(work->run, work->data, row, "the decision value overflows");
        count_votes(tally);
    }
    const double *scores = tally->votes;
    if (work->out.decisions)
        memcpy(work->out.decisions + row * pairs, tally->values, pairs * sizeof(double));
    if (work->out.probabilities) {
        double *probabilities = work->out.probabilities + row * model->n_classes;
        if (!couple_pairs(model, tally->values, tally->coupling_room, probabilities))
            atomic_fetch_add(&work->uncoupled, 1);
        scores = probabilities;
    }
    if (work->out.labels)
        work->out.labels[row] = model->labels[first_greatest(scores, model->n_classes)];
    return true;
}

static void predict_batch(void *context, size_t batch) {
    Work *work = context;
    const Model *model = work->predictor->model;
    size_t first = batch * work->batch_rows, count = smaller_size(work->batch_rows, work->data->count - first);
    Arena arena = {0};
    RowVotes tally = {.model = model};
    tally.values = arena_buffer(&arena, pair_count(model->n_classes), sizeof(double));
    tally.doubts = arena_buffer(&arena, pair_count(model->n_classes), sizeof(double));
    tally.votes = arena_buffer(&arena, model->n_classes, sizeof(double));
    tally.open_votes = arena_buffer(&arena, model->n_classes, sizeof(double));
    if (work->out.probabilities)
        tally.coupling_room = arena_buffer(&arena, coupling_room(model->n_classes), sizeof(double));
    Decisions decisions;
    bool ok = run_ok(work->run) &&
              decisions_compute(work->run, &arena, work->predictor, work->data->rows + first, count, &decisions);
    for (size_t row = 0; ok && row < count; row++)
        ok = decide_row(work, &tally, &decisions, row, first + row);
    run_advance(work->run, work->progress * (double)count / (double)work->data->count);
    arena_free(&arena);
}

bool arrange_columns(Run *run, Arena *arena, const Schema *schema, Dataset *data) {
    Translation translation;
    if (schema && data->file && !data->schema && data->largest_index == 0 && !data->has_index_zero)
        run_say(run, ACCGEN_EVENT_WARNING, "%s has only labels; if it is a table of one column, give --format table",
                data->file);
    if (schema && data->has_index_zero)
        run_say(run, ACCGEN_EVENT_WARNING, "%s has the index 0, and the model's first column is index 1", data->file);
    if (!schema || !data->schema || !translation_find(arena, data->schema, schema, &translation) ||
        translation.is_identity)
        return run_granted(run, arena);
    if (!schema->has_names && translation.lacking && data->schema->n_features == schema->n_features)
        return true; /* an array with names, for a model without */
    if (translation.lacking && translation.lacking < schema->fields + schema->n_given)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "%s lacks the model's %s column %zu, '%s'",
                        data->file ? data->file : "the data", ROLE_NAMES[translation.lacking->role],
                        (size_t)(translation.lacking - schema->fields) + 1, translation.lacking->name);
    data->rows = translate_rows(arena, &translation, data->rows, data->count);
    data->schema = schema;
    return run_granted(run, arena);
}

bool predict_with(Run *run, const Predictor *predictor, const Dataset *data, Predictions out, double progress) {
    const Model *model = predictor->model;
    if (out.probabilities && !model->sigmoid_a)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the model was trained without probability estimates");
    if (model->terms[0].kernel.kind == KERNEL_PRECOMPUTED && !precomputed_covers(run, &model->terms[0], data))
        return false;
    Arena arena = {0};
    Dataset arranged = *data;
    Work work = {run, predictor, &arranged, out, decisions_batch_rows(model), progress};
    bool ok = arrange_columns(run, &arena, model->schema, &arranged) &&
              run_tasks(run, divide_up(data->count, work.batch_rows), predict_batch, &work);
    if (atomic_load(&work.uncoupled) > 0)
        run_say(run, ACCGEN_EVENT_NOT_CONVERGED, "the probabilities of %zu rows did not converge",
                atomic_load(&work.uncoupled));
    arena_free(&arena);
    return ok;
}

bool model_predict(Run *run, const Model *model, const Dataset *data, Predictions out, double progress) {
    Predictor *kept = atomic_load(model->predictor);
    if (!kept) {
        Predictor *made = predictor_new(run, model);
        if (!made)
            return false;
        if (atomic_compare_exchange_strong(model->predictor, &kept, made))
            kept = made;
        else /* another thread was first */
            predictor_free(made);
    }
    return predict_with(run, kept, data, out, progress);
}
