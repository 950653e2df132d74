#include "reasons/explainer.h"

#include "base/dense.h"
#include "predict/predictor.h"

bool terms_have_factors(const Model *model) {
    bool have = true;
    for (const Term *term = model->terms; term < model->terms + model->n_terms; term++)
        have &= (term->kernel.kind == KERNEL_RBF || term->kernel.kind == KERNEL_LINEAR) &&
                term->scaling.kind != SCALING_UNIT;
    return have;
}

const char *explainer_objection(const Model *model) {
    if (model_is_svm(model) || !(model->has_class_functions || type_is_regression((int)model->type)))
        return "only one of the method auto can, and this is an SVM";
    if (model->n_classes < 2 || model->profile.n_rows == 0)
        return "it has one class, or had too few rows to keep figures on its columns";
    return terms_have_factors(model) ? NULL : "its kernel or the scaling 'unit' does not treat them one by one";
}

static double log_odds_of(const Model *model, const double *outputs, size_t c, bool shifts) {
    double factor = model->sigmoid_a ? *model->sigmoid_a : -LOG_ODDS_OF_MARGIN;
    return c == 0 ? 0 : factor * outputs[c - 1] + (shifts && model->sigmoid_b ? model->sigmoid_b[c - 1] : 0);
}

/* The log odds of two classes are twice as far apart as each is from their mean. */
static void centre_outputs(const Model *model, const double *own, bool shifts, double *outputs) {
    double mean = 0, factor = model->n_classes == 2 ? 2 : 1;
    *outputs = *own;
    for (size_t c = 0; model->has_class_functions && c < model->n_classes; c++)
        mean += (outputs[c] = log_odds_of(model, own, c, shifts)) / (double)model->n_classes;
    for (size_t c = 0; model->has_class_functions && c < model->n_classes; c++)
        outputs[c] = factor * (outputs[c] - mean);
}

void explainer_outputs(const Explainer *explainer, const double *own, double *outputs) {
    centre_outputs(explainer->model, own, true, outputs);
}

const Row *explainer_scale(Run *run, Arena *arena, const Term *term, const Row *rows, size_t count) {
    return scaling_apply(run, arena, &term->scaling, !scaling_is_of_scores(&term->scaling), rows, count);
}

void explainer_add_feature(const ExplainedTerm *each, int32_t index, double value, double *sums) {
    const Term *term = each->term;
    bool is_radial = term->kernel.kind == KERNEL_RBF;
    int32_t slot = each->features.count > 0 ? features_slot(&each->features, index) : -1;
    double factor = is_radial ? 2 * term->kernel.gamma * value : value, square = term->kernel.gamma * value * value;
    for (size_t v = 0; is_radial && v < term->count; v++)
        sums[v] -= square;
    for (size_t i = slot < 0 ? 0 : each->starts[slot], end = slot < 0 ? 0 : each->starts[slot + 1]; i < end; i++)
        sums[each->owners[i]] += factor * each->values[i];
}

/* Per vector: what the state gives, over what the column gives at 0. */
static bool measure_state(Run *run, const Explainer *explainer, const ExplainedTerm *each, size_t place,
                          const State *state, double *sums) {
    Arena arena = {0};
    const Row *scaled = explainer_scale(run, &arena, each->term, &state->features, 1);
    memset(sums, 0, each->term->count * sizeof *sums);
    for (size_t entry = 0; scaled && entry < scaled->count; entry++)
        if (background_place(&explainer->background, unscaled_index(each->term, row_index(scaled, entry))) == place)
            explainer_add_feature(each, row_index(scaled, entry), row_value(scaled, entry), sums);
    arena_free(&arena);
    return scaled != NULL;
}

static bool list_by_feature(Arena *arena, const Row *vectors, ExplainedTerm *each) {
    size_t count = each->term->count, entries = rows_entries(vectors, count);
    if (!features_of_rows(&each->features, arena, vectors, count))
        return false;
    size_t *starts = each->starts = arena_array(arena, each->features.count + 2, sizeof *starts);
    each->owners = arena_buffer(arena, entries, sizeof *each->owners);
    each->values = arena_buffer(arena, entries, sizeof *each->values);
    for (size_t pass = 0; !arena->failed && pass < 2; pass++) {
        for (size_t v = 0; v < count; v++) {
            for (size_t entry = 0; entry < vectors[v].count; entry++) {
                double value = row_value(&vectors[v], entry);
                size_t slot = value != 0 ? (size_t)features_slot(&each->features, row_index(&vectors[v], entry)) : 0;
                if (value != 0 && pass == 0) {
                    starts[slot + 2]++;
                } else if (value != 0) {
                    each->owners[starts[slot + 1]] = (uint32_t)v;
                    each->values[starts[slot + 1]++] = value;
                }
            }
        }
        for (size_t slot = 0; pass == 0 && slot < each->features.count; slot++)
            starts[slot + 2] += starts[slot + 1];
    }
    return !arena->failed;
}

/* `room` has a number for each vector. */
static bool average_column(Run *run, const Explainer *explainer, const ExplainedTerm *each, size_t place,
                           double *room) {
    const BackgroundColumn *column = &explainer->background.columns[place];
    bool is_radial = each->term->kernel.kind == KERNEL_RBF;
    double *means = each->means.at[place];
    for (size_t s = 0, n_added = 0; s < column->n_states; s++) {
        double share = column->states[s].share, log_share = log(share);
        if (!(share > 0))
            continue;
        if (!measure_state(run, explainer, each, place, &column->states[s], room))
            return false;
        for (size_t v = 0; is_radial && v < each->term->count; v++) {
            double next = room[v] + log_share;
            means[v] = n_added == 0 ? next : fmax(means[v], next) + log1p(exp(-fabs(means[v] - next)));
        }
        for (size_t output = 0; !is_radial && output < explainer->n_outputs; output++)
            means[output] += share * dense_dot(each->coefficients.at[output], room, each->term->count);
        n_added++;
    }
    return true;
}

/* Adds to the baselines how far the term's mean lies from its value at 0. */
static bool average_term(Run *run, Arena *arena, const Explainer *explainer, const Row *vectors, ExplainedTerm *each) {
    const Term *term = each->term;
    size_t count = term->count, n_columns = explainer->background.count;
    bool is_radial = term->kernel.kind == KERNEL_RBF;
    double *room = arena_array(arena, count, sizeof *room);
    each->mean_kernels = arena_array(arena, count, sizeof(double));
    bool ok = lines_new(run, arena, n_columns, is_radial ? count : explainer->n_outputs, &each->means);
    for (size_t place = 0; ok && place < n_columns; place++)
        ok = average_column(run, explainer, each, place, room);
    const Row *zero = ok ? explainer_scale(run, arena, term, &(Row){0}, 1) : NULL;
    for (size_t v = 0; zero && v < count; v++) {
        double logarithm = -term->kernel.gamma * row_dot(&vectors[v], &vectors[v]);
        for (size_t place = 0; is_radial && place < n_columns; place++)
            logarithm += each->means.at[place][v];
        each->mean_kernels[v] = is_radial ? exp(logarithm) : 0;
        room[v] = each->mean_kernels[v] - kernel_value(&term->kernel, &vectors[v], zero);
    }
    for (size_t output = 0; zero && output < explainer->n_outputs; output++) {
        explainer->baselines[output] += dense_dot(each->coefficients.at[output], room, count);
        for (size_t place = 0; !is_radial && place < n_columns; place++)
            explainer->baselines[output] += each->means.at[place][output];
    }
    return zero != NULL;
}

static bool open_term(Run *run, Arena *arena, const Explainer *explainer, ExplainedTerm *each) {
    const Term *term = each->term;
    const Row *vectors = term->kernel.kind == KERNEL_RBF ? explainer_scale(run, arena, term, term->vectors, term->count)
                                                         : term_scaled_vectors(run, arena, term, false);
    double *room = arena_buffer(arena, explainer->n_outputs, sizeof *room);
    if (!run_ok(run) || !lines_new(run, arena, explainer->n_outputs, term->count, &each->coefficients))
        return false;
    for (size_t v = 0; v < term->count; v++) {
        centre_outputs(explainer->model, term->coefficients + v * model_outputs(explainer->model), false, room);
        for (size_t output = 0; output < explainer->n_outputs; output++)
            each->coefficients.at[output][v] = room[output];
    }
    return (list_by_feature(arena, vectors, each) || run_out_of_memory(run)) &&
           average_term(run, arena, explainer, vectors, each);
}

static void take_baselines(void *context, const RowDecisions *row) {
    const Explainer *explainer = context;
    explainer_outputs(explainer, row->values, explainer->baselines);
}

bool explainer_open(Run *run, Arena *arena, const Model *model, const Model *function, Explainer *explainer) {
    size_t n_outputs = model->has_class_functions ? model->n_classes : 1;
    *explainer = (Explainer){function, .n_outputs = n_outputs,
                             .terms = arena_array(arena, function->n_terms, sizeof(ExplainedTerm)),
                             .baselines = arena_array(arena, n_outputs, sizeof(double))};
    if (!background_of_model(arena, model, &explainer->background))
        return run_out_of_memory(run);
    bool ok = function != model || model_visit(run, model, PRECISION_FULL,
                                               (Visit){&(Row){0}, 1, take_baselines, explainer, .takes_outputs = true});
    for (size_t t = 0; ok && t < function->n_terms; t++) {
        explainer->terms[t].term = &function->terms[t];
        ok = open_term(run, arena, explainer, &explainer->terms[t]);
    }
    return ok;
}

bool explainer_effect(Run *run, const Explainer *explainer, size_t place, const State *state, double *effects) {
    Arena arena = {0};
    double *room = arena_buffer(&arena, model_vectors(explainer->model), sizeof *room);
    memset(effects, 0, explainer->n_outputs * sizeof *effects);
    for (const ExplainedTerm *each = explainer->terms; each < explainer->terms + explainer->model->n_terms; each++) {
        if (!run_granted(run, &arena) || !measure_state(run, explainer, each, place, state, room))
            break;
        bool is_radial = each->term->kernel.kind == KERNEL_RBF;
        for (size_t v = 0; is_radial && v < each->term->count; v++)
            room[v] = each->mean_kernels[v] * expm1(fmin(room[v] - each->means.at[place][v], MOST_LOG_RATIO));
        for (size_t output = 0; output < explainer->n_outputs; output++)
            effects[output] += dense_dot(each->coefficients.at[output], room, each->term->count) -
                               (is_radial ? 0 : each->means.at[place][output]);
    }
    arena_free(&arena);
    return run_ok(run);
}
