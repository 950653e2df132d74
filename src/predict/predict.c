#include "predict/predict.h"

#include "base/dense.h"
#include "data/translation.h"
#include "model/precomputed.h"

#include "model/reference.h"
#include "predict/probability.h"

#include <math.h>
#include <string.h>

typedef struct {
    Run *run;
    const Model *model;
    const Dataset *data;
    Predictions out;
    const size_t *numbers;   /* in the data, of the rows that are visited; NULL for all */
    atomic_size_t uncoupled; /* rows whose probabilities did not converge */
} Work;

static bool is_sure(const RowDecisions *row, size_t pair) {
    return fabs(row->values[pair]) > row->error_bounds[pair] && isfinite(row->values[pair]);
}

static size_t first_greatest(const double *numbers, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (numbers[i] > numbers[best])
            best = i;
    return best;
}

/* Counts the sure votes into the row's room, and returns whether the others cannot change the winner. */
static bool count_votes(const RowDecisions *row, size_t n_classes) {
    double *votes = memset(row->room, 0, 2 * n_classes * sizeof(double)), *open_votes = votes + n_classes;
    for (size_t a = 0, pair = 0; a < n_classes; a++) {
        for (size_t b = a + 1; b < n_classes; b++, pair++) {
            if (is_sure(row, pair)) {
                votes[row->values[pair] > 0 ? a : b]++;
            } else {
                open_votes[a]++;
                open_votes[b]++;
            }
        }
    }
    size_t winner = first_greatest(votes, n_classes);
    for (size_t c = 0; c < n_classes; c++)
        if (c != winner && open_votes[c] > 0 && votes[c] + open_votes[c] >= votes[winner])
            return false;
    return true;
}

/* False if a value overflows even in double. */
static bool recompute_unsure(const RowDecisions *row, size_t n_classes) {
    for (size_t a = 0, pair = 0; a < n_classes; a++) {
        for (size_t b = a + 1; b < n_classes; b++, pair++) {
            if (is_sure(row, pair))
                continue;
            row->values[pair] = decision_exact(row, a, b);
            row->error_bounds[pair] = -1;
            if (!isfinite(row->values[pair]))
                return false;
        }
    }
    return true;
}

/* LIBSVM's steps of a tenth. */
static double probability_of_normal(const double *marks, double value) {
    size_t passed = 0;
    while (passed < N_DENSITY_MARKS && value >= marks[passed])
        passed++;
    return passed == 0 ? 0.001 : passed == N_DENSITY_MARKS ? 0.999 : (double)passed / N_DENSITY_MARKS;
}

static void predict_without_classes(void *context, const RowDecisions *row) {
    const Work *work = context;
    if (!recompute_unsure(row, 2))
        dataset_reject(work->run, work->data, row->number, "the decision value overflows");
    double value = row->values[0];
    if (work->out.decisions)
        work->out.decisions[row->number] = value;
    if (work->out.labels)
        work->out.labels[row->number] = work->model->type != SVM_ONE_CLASS ? predicted_value(work->model, value)
                                        : value > 0                        ? 1
                                                                           : -1;
    if (work->out.probabilities) {
        double *probabilities = work->out.probabilities + 2 * row->number;
        probabilities[0] = probability_of_normal(work->model->density_marks, value);
        probabilities[1] = 1 - probabilities[0];
    }
}

static void predict_row(void *context, const RowDecisions *row) {
    Work *work = context;
    size_t n_classes = work->model->n_classes, pairs = pair_count(n_classes);
    size_t number = work->numbers ? work->numbers[row->number] : row->number;
    const double *factors = work->out.labels ? work->model->class_factors : NULL;
    bool couples = work->out.probabilities || factors;
    if (work->out.decisions || couples || !count_votes(row, n_classes)) {
        if (!recompute_unsure(row, n_classes))
            dataset_reject(work->run, work->data, number, "the decision value overflows");
        count_votes(row, n_classes);
    }
    double *scores = row->room;
    if (couples && !couple_pairs(work->model, row->values, row->room + n_classes, scores))
        atomic_fetch_add(&work->uncoupled, 1);
    if (work->out.decisions)
        memcpy(work->out.decisions + number * pairs, row->values, pairs * sizeof(double));
    if (work->out.probabilities)
        memcpy(work->out.probabilities + number * n_classes, scores, n_classes * sizeof(double));
    for (size_t c = 0; factors && c < n_classes; c++)
        scores[c] *= factors[c];
    if (work->out.labels)
        work->out.labels[number] = work->model->labels[first_greatest(scores, n_classes)];
}

/* The class with the greatest function. Where rounding leaves that in doubt, the rivals are compared in double. */
static size_t greatest_function(const RowDecisions *row, size_t n_classes) {
    size_t best = 0;
    for (size_t c = 1; c < n_classes; c++) {
        double lead = pair_of_outputs(row->values, best, c);
        double doubt = row->error_bounds[c - 1] + (best ? row->error_bounds[best - 1] : 0);
        if (row->batch && fabs(lead) <= doubt)
            lead = decision_exact(row, best, c);
        best = lead < 0 ? c : best;
    }
    return best;
}

static void predict_by_functions(void *context, const RowDecisions *row) {
    const Work *work = context;
    const Model *model = work->model;
    size_t n_classes = model->n_classes;
    for (size_t c = 1; c < n_classes; c++)
        if (!isfinite(row->values[c - 1]) && !isfinite(row->values[c - 1] = decision_exact(row, 0, c)))
            dataset_reject(work->run, work->data, row->number, "the decision value overflows");
    if (work->out.decisions)
        memcpy(work->out.decisions + row->number * pair_count(n_classes), row->values,
               pair_count(n_classes) * sizeof(double));
    if (work->out.probabilities) {
        double *probabilities = work->out.probabilities + row->number * n_classes;
        for (size_t c = 0; c < n_classes; c++)
            probabilities[c] = c ? *model->sigmoid_a * row->values[c - 1] + model->sigmoid_b[c - 1] : 0;
        dense_softmax(probabilities, n_classes, 1);
    }
    if (work->out.labels)
        work->out.labels[row->number] = model->labels[greatest_function(row, n_classes)];
}

static void label_if_sure(void *context, const RowDecisions *row) {
    const Work *work = context;
    size_t n_classes = work->model->n_classes;
    work->out.labels[row->number] =
        count_votes(row, n_classes) ? work->model->labels[first_greatest(row->room, n_classes)] : (double)NAN;
}

/* Labels the rows that quantised values settle, and narrows the visit to the others. */
static bool screen_rows(Work *work, Arena *arena, const Predictor *predictor, Visit *visit) {
    size_t *open = arena_buffer(arena, visit->count, sizeof *open), count = 0;
    visit->progress /= 2;
    if (!run_granted(work->run, arena) ||
        !predictor_visit(work->run, predictor,
                         (Visit){visit->rows, visit->count, label_if_sure, work, visit->room, visit->progress, true}))
        return false;
    for (size_t row = 0; row < visit->count; row++)
        if (isnan(work->out.labels[row]))
            open[count++] = row;
    visit->rows = arena_pick(arena, visit->rows, open, count, sizeof *visit->rows);
    visit->count = count;
    work->numbers = open;
    return run_granted(work->run, arena);
}

/* The mean square of the rows' values, in `width` features. */
static double mean_square(const Row *rows, size_t count, size_t width) {
    double sum = 0;
    for (size_t r = 0; r < count; r++)
        sum += row_dot(&rows[r], &rows[r]);
    return sum / (double)(count * width);
}

bool check_scale_of_rows(Run *run, const Model *model, const Dataset *data) {
    enum { LEAST_ROWS = 5, SAMPLED_ROWS = 24, SAMPLED_VECTORS = 200 };
    static const double VANISHING = 1e-4;
    const Term *term = model->terms;
    if (model->provenance.method || model->schema || model->type == SVM_ONE_CLASS || term->kernel.kind != KERNEL_RBF ||
        term->scaling.kind != SCALING_NONE || data->count < LEAST_ROWS || term->count < LEAST_ROWS)
        return true;
    size_t n_rows = smaller_size(data->count, SAMPLED_ROWS), n_vectors = smaller_size(term->count, SAMPLED_VECTORS);
    double among_vectors = 0;
    for (size_t v = 1; v < n_vectors; v++) {
        const Row *vector = &term->vectors[v * term->count / n_vectors];
        for (size_t r = 0; r < n_rows; r++)
            if (kernel_value(&term->kernel, vector, &data->rows[r * data->count / n_rows]) > VANISHING)
                return true;
        among_vectors += kernel_value(&term->kernel, vector, vector - 1) / (double)n_vectors;
    }
    double square = mean_square(term->vectors, term->count, larger_size(1, model_features(model)));
    return among_vectors < 100 * VANISHING || square > 4 ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                    "the rows of %s lie nowhere near the model's vectors, so all would get one answer. The model was "
                    "probably trained on scaled rows, as R's e1071 does by default, and svm-scale; scale these in the "
                    "same way",
                    dataset_name(data));
}

bool warn_if_far(Run *run, const Model *model, const Dataset *data) {
    enum { LEAST_ROWS = 10, SAMPLED_ROWS = 24 };
    if (!run->settings.listener || model->profile.n_distances < LEAST_ROWS || data->count < LEAST_ROWS)
        return true;
    Arena arena = {0};
    Dataset sample;
    double distances[SAMPLED_ROWS];
    size_t far = 0;
    bool ok = dataset_sample(run, &arena, data, SAMPLED_ROWS, 0, &sample) &&
              (!sample.schema || arrange_columns(run, &arena, model->schema, &sample)) &&
              reference_distances(run, model, sample.rows, sample.count, distances);
    for (size_t r = 0; ok && r < sample.count; r++)
        far += distances[r] > reference_far(&model->profile);
    if (ok && 3 * far >= 2 * sample.count)
        run_say(run, ACCGEN_EVENT_WARNING,
                "most rows of %s are far from any that the model was trained on; 'accgen check' shows where",
                dataset_name(data));
    arena_free(&arena);
    return ok;
}

static size_t room_for(const Model *model, Predictions out) {
    if (model->has_class_functions)
        return 0;
    return model->n_classes +
           (out.probabilities || model->class_factors ? coupling_room(model->n_classes) : model->n_classes);
}

static RowVisitor visitor_for(const Model *model) {
    if (model->has_class_functions)
        return predict_by_functions;
    return type_is_classifier((int)model->type) ? predict_row : predict_without_classes;
}

bool model_label_decisions(Run *run, const Model *model, const Dataset *data, double *decisions, double *labels) {
    Arena arena = {0};
    Work work = {run, model, data};
    work.out.labels = labels;
    size_t pairs = pair_count(model->n_classes);
    double *error_bounds = arena_buffer(&arena, pairs + room_for(model, work.out), sizeof(double));
    if (!error_bounds)
        return run_out_of_memory(run);
    for (size_t i = 0; i < data->count * pairs; i++)
        if (!isfinite(decisions[i]))
            dataset_reject(run, data, i / pairs, "the decision value overflows");
    for (size_t pair = 0; pair < pairs; pair++)
        error_bounds[pair] = -1;
    for (size_t r = 0; run_ok(run) && r < data->count; r++)
        visitor_for(model)(&work, &(RowDecisions){r, decisions + r * pairs, error_bounds, error_bounds + pairs});
    arena_free(&arena);
    return run_ok(run);
}

static bool predict_with(Run *run, const Predictor *predictor, const Dataset *data, Predictions out, double progress) {
    const Model *model = predictor->model;
    if (out.probabilities && type_is_regression((int)model->type))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "a regression has no classes to give probabilities of");
    if (out.probabilities && !model_has_probabilities(model))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the model was trained without probability estimates");
    if (model->terms[0].kernel.kind == KERNEL_PRECOMPUTED && !precomputed_covers(run, &model->terms[0], data))
        return false;
    Arena arena = {0};
    Dataset arranged = *data;
    Work work = {run, model, &arranged, out};
    bool ok = arrange_columns(run, &arena, model->schema, &arranged);
    Visit visit = {arranged.rows,
                   data->count,
                   visitor_for(model),
                   &work,
                   room_for(model, out),
                   progress,
                   .takes_outputs = !out.decisions};
    ok = ok && (!predictor_screens(predictor) || screen_rows(&work, &arena, predictor, &visit)) &&
         predictor_visit(run, predictor, visit);
    if (atomic_load(&work.uncoupled) > 0)
        run_say(run, ACCGEN_EVENT_NOT_CONVERGED, "the probabilities of %zu rows did not converge",
                atomic_load(&work.uncoupled));
    arena_free(&arena);
    return ok;
}

static Precision precision_for(const Model *model, Predictions out) {
    if (out.decisions || type_is_regression((int)model->type))
        return PRECISION_FULL;
    return out.labels && !out.probabilities && !model->class_factors && !model->has_class_functions &&
                   type_is_classifier((int)model->type)
               ? PRECISION_VOTES
               : PRECISION_SIGN;
}

bool model_predict(Run *run, const Model *model, const Dataset *data, Predictions out, double progress) {
    Precision precision = precision_for(model, out);
    Arena *kept = model->predictor ? atomic_load(&model->predictor[precision]) : NULL;
    Predictor *predictor = kept ? (Predictor *)kept : predictor_new(run, model, precision);
    if (!predictor)
        return false;
    bool is_kept = kept || (model->predictor && /* unless another thread was first */
                            atomic_compare_exchange_strong(&model->predictor[precision], &kept, &predictor->arena));
    bool ok = predict_with(run, predictor, data, out, progress);
    if (!is_kept)
        predictor_free(predictor);
    return ok;
}
