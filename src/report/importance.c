/* A column matters as much as the model loses when its values are shuffled among the rows (Breiman 2001). */
#include "report/reports.h"

#include "base/random.h"
#include "base/ranking.h"
#include "data/moments.h"
#include "data/translation.h"
#include "predict/predict.h"
#include "predict/swaps.h"
#include "report/scores.h"

#include <math.h>

/* Few rows are shuffled several times, to make about ENOUGH_PREDICTIONS. */
enum { LEAST_ROWS = 2, MOST_ROWS = 1000, MOST_COLUMNS = 1000, ENOUGH_PREDICTIONS = 2000, MOST_REPEATS = 20 };

/* A table's column, with all of its categories, or else one feature. */
typedef struct {
    IndexSpans indices;
    const Field *field; /* or NULL */
    double changed, loss;
} Candidate;

typedef struct {
    Run *run;
    const Model *model;
    Dataset data;
    size_t repeats;
    double *usual; /* the predictions */
    double score;  /* of those; NaN without labels */
    size_t count;
    Candidate *columns;
    Random random;
    Swaps swaps; /* without a model unless they suit */
} Trial;

static void list_fields(Arena *arena, const Schema *schema, Trial *trial) {
    trial->columns = arena_buffer(arena, schema->count, sizeof(Candidate));
    for (const Field *field = schema->fields; trial->columns && field < schema->fields + schema->count; field++)
        if (field_width(field) > 0)
            trial->columns[trial->count++] = (Candidate){field_indices(field), field};
}

/* Of many features, those that the most rows have. */
static void list_features(Arena *arena, Trial *trial) {
    Features features;
    const Moment *moments = moments_of_rows(arena, &features, trial->data.rows, trial->data.count);
    Ranked *order = moments ? arena_buffer(arena, features.count, sizeof *order) : NULL;
    trial->columns = arena_buffer(arena, MOST_COLUMNS, sizeof(Candidate));
    if (arena->failed || !order)
        return;
    for (size_t slot = 0; slot < features.count; slot++)
        order[slot] = (Ranked){(double)moments[slot].nonzeros, slot};
    ranking_sort(order, features.count);
    if (features.count > MOST_COLUMNS)
        run_say(trial->run, ACCGEN_EVENT_WARNING, "of the %zu features, only the %d that most rows have are shuffled",
                features.count, MOST_COLUMNS);
    for (size_t i = 0; i < smaller_size(features.count, MOST_COLUMNS); i++)
        if (features.indices[order[i].index] < INT32_MAX)
            trial->columns[trial->count++] =
                (Candidate){{{features.indices[order[i].index]}, {features.indices[order[i].index] + 1}}};
}

static Row *shuffled_rows(Arena *arena, const Dataset *data, const Candidate *column, const size_t *donors) {
    Row *rows = arena_buffer(arena, data->count, sizeof *rows);
    RowWriter writer = row_writer(arena, rows_entries(data->rows, data->count));
    if (arena->failed)
        return NULL;
    for (size_t r = 0; r < data->count; r++) {
        for (RowPair pair = {&data->rows[r], &data->rows[donors[r]]}; row_pair_next(&pair);)
            row_put(&writer, pair.index, spans_hold(&column->indices, pair.index) ? pair.in_b : pair.in_a);
        rows[r] = row_finish(&writer);
    }
    return rows;
}

/* In percent: the balanced accuracy, or R^2. With `of_changes`, the usual predictions stand in for the labels, and
 * every row counts alike. */
static double score_of(const Trial *trial, const double *predicted, bool of_changes) {
    Scores scores = {0};
    Dataset data = trial->data;
    data.labels = of_changes ? trial->usual : data.labels;
    double score = NAN;
    if (scores_add(trial->run, &scores, &data, predicted) && scores.all.rows > 0)
        score = type_is_regression((int)trial->model->type) ? 100 * scores_r2(&scores)
                : of_changes                                ? scores_accuracy(&scores)
                                                            : scores_balanced(&scores);
    scores_free(&scores);
    return score;
}

static bool predict_shuffled(Arena *arena, Trial *trial, const Candidate *column, double *predicted) {
    Dataset shuffled = trial->data;
    size_t *donors = arena_buffer(arena, shuffled.count, sizeof *donors);
    if (!run_granted(trial->run, arena))
        return false;
    for (size_t r = 0; r < shuffled.count; r++)
        donors[r] = r;
    random_shuffle(&trial->random, donors, shuffled.count);
    if (trial->swaps.model)
        return swaps_predict(trial->run, &trial->swaps, &column->indices, donors, predicted);
    shuffled.rows = shuffled_rows(arena, &trial->data, column, donors);
    return run_granted(trial->run, arena) &&
           model_predict(trial->run, trial->model, &shuffled, (Predictions){predicted}, 0);
}

static void shuffle_once(Trial *trial, Candidate *column) {
    Arena arena = {0};
    double *predicted = arena_buffer(&arena, trial->data.count, sizeof *predicted), repeats = (double)trial->repeats;
    if (predict_shuffled(&arena, trial, column, predicted)) {
        column->changed += fmax(0, 100 - score_of(trial, predicted, true)) / repeats;
        column->loss += (trial->score - score_of(trial, predicted, false)) / repeats;
    }
    run_advance(trial->run, 1 / (repeats * (double)trial->count));
    arena_free(&arena);
}

static void put_column(Report *report, size_t row, const Schema *schema, const Candidate *column) {
    Spelling title = column->field ? field_title(schema, column->field) : feature_title(NULL, *column->indices.first);
    report_put_text(report, row, "column", "%s", title.text);
    report_put_number(report, row, "loss", column->loss);
    report_put_number(report, row, "changed", column->changed);
}

static Report *report_trial(Arena *arena, const Trial *trial, const Schema *schema) {
    Ranked *order = arena_buffer(arena, trial->count, sizeof *order);
    Report *report = run_granted(trial->run, arena) ? report_new(trial->run, trial->count) : NULL;
    if (!report)
        return NULL;
    for (size_t c = 0; c < trial->count; c++)
        order[c] = (Ranked){isnan(trial->score) ? trial->columns[c].changed : trial->columns[c].loss, c};
    ranking_sort(order, trial->count);
    for (size_t c = 0; c < trial->count; c++)
        put_column(report, c, schema, &trial->columns[order[c].index]);
    report_put_number(report->summary, 0, "judged_rows", (double)trial->data.count);
    report_put_number(report->summary, 0, "score", trial->score);
    report_put_text(report->summary, 0, "metric", "%s",
                    type_is_regression((int)trial->model->type) ? "r2" : "balanced");
    return report;
}

Report *column_importance(Run *run, const Model *model, const Dataset *data, uint64_t seed) {
    if (data->count < LEAST_ROWS || model->terms->kernel.kind == KERNEL_PRECOMPUTED)
        run_record(run, ACCGEN_ERR_ARGUMENT,
                   "shuffling columns needs two rows or more, and a kernel that is not precomputed");
    Arena arena = {0};
    Trial trial = {run, model, .random = random_stream(seed, STREAM_SAMPLE, 0)};
    if (run_ok(run) && dataset_sample(run, &arena, data, MOST_ROWS, seed, &trial.data) &&
        arrange_columns(run, &arena, model->schema, &trial.data)) {
        trial.repeats = smaller_size(MOST_REPEATS, divide_up(ENOUGH_PREDICTIONS, trial.data.count));
        trial.usual = arena_buffer(&arena, trial.data.count, sizeof(double));
    }
    const Schema *schema = model->schema || model_counts_from_zero(model) ? model->schema : data->schema;
    trial.data.schema = NULL; /* it is in the model's columns now */
    if (trial.usual && schema)
        list_fields(&arena, schema, &trial);
    else if (trial.usual)
        list_features(&arena, &trial);
    if (run_granted(run, &arena) && trial.usual &&
        model_predict(run, model, &trial.data, (Predictions){trial.usual}, 0))
        trial.score = score_of(&trial, trial.usual, false);
    if (run_ok(run) && swaps_suit(model, trial.data.count))
        swaps_open(run, &arena, model, &trial.data, &trial.swaps);
    for (size_t i = 0; i < trial.count * trial.repeats && run_continues(run); i++)
        shuffle_once(&trial, &trial.columns[i / trial.repeats]);
    Report *report = run_ok(run) ? report_trial(&arena, &trial, schema) : NULL;
    arena_free(&arena);
    return report_finish(run, report);
}
