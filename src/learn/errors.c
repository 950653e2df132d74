#include "learn/errors.h"

#include "base/dense.h"
#include "kernel/algebra.h"
#include "kernel/cholesky.h"
#include "learn/functions.h"
#include "learn/judged_rows.h"

enum { LEAST_JUDGED = 3, MOST_JUDGED = 4000, MOST_CORRELATED = 60, MOST_CORRELATED_ROWS = 1000 };
/* The folds judge a model of the sample. Beyond so many samples' worth of rows, the model is better than that. */
static const double LIKE_THE_SAMPLE = 1.5;

static bool take_held_out(Run *run, Arena *arena, const Fitted *fitted, JudgedRows *judged) {
    const Training *training = fitted->training;
    const Posterior *posterior = fitted->posterior;
    size_t *picks = arena_buffer(arena, training->n_sampled, sizeof *picks), count = 0;
    for (size_t r = 0; picks && r < training->n_sampled; r++)
        if (posterior->judged.weights[r] > 0)
            picks[count++] = r;
    if (!picks || !examples_pick(arena, &training->sample, picks, count, &judged->examples) ||
        !lines_new(run, arena, training->n_outputs, count, &judged->values))
        return run_out_of_memory(run);
    judged->total = dense_sum(judged->examples.weights, count);
    for (size_t r = 0; r < count; r++) { /* the sample's shares of the classes become the rows' */
        for (size_t c = 0; c < training->n_outputs; c++)
            judged->values.at[c][r] = posterior->held_out.at[c][picks[r]] -
                                      (training->log_shares[c] > ABSENT_CLASS ? training->log_shares[c] : 0);
        if (training->n_outputs > 1)
            judged->examples.weights[r] *= exp(-training->log_shares[(size_t)judged->examples.targets[r]]);
    }
    return true;
}

/* A row's own part in its value is about the number of weights that the rows have set, over the rows. */
static bool take_fitted(Run *run, Arena *arena, const Fitted *fitted, const Model *model, JudgedRows *judged) {
    const Training *training = fitted->training;
    size_t count = smaller_size(training->n_own, MOST_JUDGED), *picks = arena_buffer(arena, count, sizeof *picks);
    Random random = random_stream(0, STREAM_SAMPLE, 2);
    for (size_t i = 0; picks && i < count; i++)
        picks[i] = random_stratified(&random, i, count, training->n_own);
    if (!picks || !examples_pick(arena, &training->held, picks, count, &judged->examples))
        return run_out_of_memory(run);
    judged->total = (double)count;
    judged->optimism = fmin(0.5, fitted->posterior->determined / training->n_rows);
    if (!lines_new(run, arena, training->n_outputs, count, &judged->values) ||
        !functions_add_values(run, model, training->units.spread, judged->examples.rows, &judged->values))
        return false;
    for (size_t c = 0; c < training->n_outputs; c++)
        for (size_t r = 0; r < count; r++)
            judged->values.at[c][r] += !model->has_class_functions ? -training->units.level / training->units.spread
                                       : c                         ? model->sigmoid_b[c - 1]
                                                                   : 0;
    return true;
}

static void take_probabilities(const Lines *values, double *room) {
    for (size_t r = 0; r < values->width; r++) {
        for (size_t c = 0; c < values->count; c++)
            room[c] = values->at[c][r];
        dense_softmax(room, values->count, 1);
        for (size_t c = 0; c < values->count; c++)
            values->at[c][r] = room[c];
    }
}

/* The diagonal of the inverse of the features' correlations. A column's categories add up to 1, hence the ridge. */
static bool measure_inflations(Run *run, Arena *arena, const Examples *rows, Model *model, Row *inflations) {
    const Profile *profile = &model->profile;
    size_t width = profile->features.count, count = smaller_size(rows->count, MOST_CORRELATED_ROWS);
    Lines scores, gram;
    Cholesky cholesky;
    Reals inverse;
    if (width == 0 || width > MOST_CORRELATED || count < 2 * width)
        return true;
    double *weights = arena_buffer(arena, count, sizeof *weights), *ridge = arena_buffer(arena, width, sizeof *ridge);
    if (!lines_new(run, arena, count, width, &scores) || !lines_new(run, arena, width, width, &gram))
        return false;
    for (size_t r = 0; r < count; r++) {
        weights[r] = 1 / (double)count;
        for (size_t slot = 0; slot < width; slot++) {
            double value = row_lookup(&rows->rows[r * rows->count / count], profile->features.indices[slot]);
            scores.at[r][slot] = clip_score(standard_score(&profile->columns[slot], value));
            ridge[slot] = 0.01;
        }
    }
    RowWriter writer = row_writer(&model->arena, width);
    if (!lines_add_gram(run, reals_of(&scores), weights, &gram) || !cholesky_of(run, arena, &gram, ridge, &cholesky) ||
        !cholesky_invert(run, arena, &cholesky, &inverse) || !run_granted(run, &model->arena))
        return false;
    for (size_t slot = 0; slot < width; slot++)
        if (!schema_feature(model->schema, profile->features.indices[slot]).category &&
            profile->columns[slot].spread > 0)
            row_put(&writer, profile->features.indices[slot],
                    fmax(0, round(10 * (reals_get(&inverse, slot, slot) - 1)) / 10));
    *inflations = row_finish(&writer);
    return true;
}

static bool fit_in(Run *run, Arena *arena, const Fitted *fitted, Model *model) {
    const Training *training = fitted->training;
    JudgedRows judged = {0};
    bool is_large = training->n_rows > LIKE_THE_SAMPLE * (double)training->n_sampled && !training->has_keys;
    double *room = arena_buffer(arena, training->n_outputs, sizeof *room);
    if (!(is_large ? take_fitted(run, arena, fitted, model, &judged) : take_held_out(run, arena, fitted, &judged)) ||
        judged.examples.count < LEAST_JUDGED || model->profile.n_rows == 0)
        return run_ok(run);
    double factor = judged.total / dense_sum(judged.examples.weights, judged.examples.count);
    for (size_t r = 0; r < judged.examples.count; r++)
        judged.examples.weights[r] *= factor;
    Uncertainty uncertainty = {.size = 1, .spread = 1};
    if (model->has_class_functions) {
        take_probabilities(&judged.values, room);
        fit_class_errors(&judged, &uncertainty);
    } else if (!fit_value_errors(run, arena, &judged, training->units.level, training->units.spread, fitted->earlier,
                                 model, &uncertainty)) {
        return false;
    }
    if (measure_inflations(run, arena, &judged.examples, model, &uncertainty.inflations))
        model->uncertainty = arena_copy(&model->arena, &uncertainty, 1, sizeof uncertainty);
    return run_granted(run, &model->arena) && run_ok(run);
}

bool uncertainty_fit(Run *run, const Fitted *fitted, Model *model) {
    Arena arena = {0};
    bool ok = fit_in(run, &arena, fitted, model);
    arena_free(&arena);
    return ok;
}
