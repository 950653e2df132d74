/* For a product of factors whose ratios to their means are r, a column's Shapley value is an integral (Owen 1972):
 *
 *     the product's mean (r_j - 1) times the integral from 0 to 1 of the product over i != j of (1 + t (r_i - 1)) dt.
 */
#include "reasons/contributions.h"

#include "base/dense.h"
#include "base/ranking.h"
#include "data/translation.h"
#include "predict/predictor.h"

/* Gauss and Legendre's, which are exact up to eight columns. */
enum { N_NODES = 4 };
static const double NODES[N_NODES] = {0.069431844202973712, 0.33000947820757187, 0.66999052179242813,
                                      0.93056815579702629};
static const double NODE_WEIGHTS[N_NODES] = {0.17392742256872693, 0.32607257743127307, 0.32607257743127307,
                                             0.17392742256872693};

typedef struct {
    Run *run;
    const Explainer *explainer;
    const Sharing *sharing;
    int32_t first_index;
} Work;

typedef struct {
    const Work *work;
    Arena arena;
    const Row *row;
    size_t first_output;
    Features further; /* of the row, that the background lacks */
    Contributions found;
} RowWork;

static size_t place_of(const RowWork *own, int32_t index) {
    const Background *background = &own->work->explainer->background;
    size_t place = background_place(background, index);
    int32_t slot = place == SIZE_MAX && own->further.count > 0 ? features_search(&own->further, index) : -1;
    return slot < 0 ? place : background->count + (size_t)slot;
}

static bool list_columns(RowWork *own, size_t n_outputs) {
    const Background *background = &own->work->explainer->background;
    const Model *model = background->model;
    size_t *columns = arena_buffer(&own->arena, background->count + own->row->count, sizeof *columns);
    int32_t *further = own->further.indices = arena_buffer(&own->arena, own->row->count, sizeof *further);
    if (!run_granted(own->work->run, &own->arena))
        return false;
    for (size_t place = 0; place < background->count; place++)
        columns[place] = background->columns[place].number;
    for (size_t entry = 0; !model->schema && entry < own->row->count; entry++) {
        int32_t index = row_index(own->row, entry);
        if (row_value(own->row, entry) == 0 || background_place(background, index) != SIZE_MAX)
            continue;
        columns[background->count + own->further.count] = (size_t)(index - own->work->first_index);
        further[own->further.count++] = index;
    }
    own->found.columns = columns;
    own->found.count = background->count + own->further.count;
    return lines_new(own->work->run, &own->arena, n_outputs, own->found.count, &own->found.amounts);
}

/* From the logarithms of the factors, per column and vector, to the columns' parts of the kernel values. */
static void share_products(const ExplainedTerm *each, const Lines *parts, const Lines *products) {
    size_t count = parts->width;
    double ceiling = exp(MOST_LOG_RATIO);
    for (size_t node = 0; node < N_NODES; node++)
        for (size_t v = 0; v < count; v++)
            products->at[node][v] = NODE_WEIGHTS[node] * each->mean_kernels[v];
    for (size_t place = 0; place < parts->count; place++) {
        double *restrict line = parts->at[place];
        for (size_t v = 0; place < each->means.count && v < count; v++)
            line[v] -= each->means.at[place][v];
        for (size_t v = 0; v < count; v++)
            line[v] = line[v] < MOST_LOG_RATIO ? line[v] - MOST_LOG_RATIO : 0;
        lines_exponentiate(parts->routines, line, count);
        for (size_t v = 0; v < count; v++)
            line[v] = ceiling * line[v] - 1;
        for (size_t node = 0; node < N_NODES; node++)
            for (size_t v = 0; v < count; v++)
                products->at[node][v] *= 1 + NODES[node] * line[v];
    }
    for (size_t place = 0; place < parts->count; place++) {
        double *restrict line = parts->at[place];
        for (size_t v = 0; v < count; v++) {
            double sum = 0;
            for (size_t node = 0; node < N_NODES; node++)
                sum += products->at[node][v] / (1 + NODES[node] * line[v]);
            line[v] *= sum;
        }
    }
}

static bool add_term(RowWork *own, const ExplainedTerm *each) {
    Run *run = own->work->run;
    const Term *term = each->term;
    const Lines *amounts = &own->found.amounts;
    bool is_radial = term->kernel.kind == KERNEL_RBF;
    Arena arena = {0};
    Lines parts, products;
    const Row *scaled = explainer_scale(run, &arena, term, own->row, 1);
    bool ok = scaled && lines_new(run, &arena, own->found.count, term->count, &parts) &&
              lines_new(run, &arena, N_NODES, term->count, &products);
    for (size_t entry = 0; ok && entry < scaled->count; entry++) {
        size_t place = place_of(own, unscaled_index(term, row_index(scaled, entry)));
        if (place != SIZE_MAX)
            explainer_add_feature(each, row_index(scaled, entry), row_value(scaled, entry), parts.at[place]);
    }
    if (ok && is_radial)
        share_products(each, &parts, &products);
    for (size_t i = 0; ok && i < amounts->count; i++) {
        size_t output = own->first_output + i;
        for (size_t place = 0; place < parts.count; place++)
            amounts->at[i][place] += lines_dot(&each->coefficients, output, parts.at[place]) -
                                     (is_radial || place >= each->means.count ? 0 : each->means.at[place][output]);
    }
    arena_free(&arena);
    return ok;
}

/* What the integral misses, and what a value gains by being no less than 0, is shared out by size. */
static void make_sum(double *amounts, size_t count, double sum) {
    double sizes = 0;
    for (size_t i = 0; i < count; i++) {
        amounts[i] = isfinite(amounts[i]) ? amounts[i] : 0;
        sizes += fabs(amounts[i]);
    }
    double rest = sum - dense_sum(amounts, count);
    for (size_t i = 0; i < count; i++)
        amounts[i] += sizes > 0 ? rest * fabs(amounts[i]) / sizes : rest / (double)count;
}

static void share_row(void *context, const RowDecisions *row) {
    const Work *work = context;
    const Explainer *explainer = work->explainer;
    const Sharing *sharing = work->sharing;
    const Model *model = explainer->model;
    RowWork own = {work, .row = &sharing->rows[row->number], sharing->outputs ? sharing->outputs[row->number] : 0,
                   .found.row = row->number};
    bool ok = run_continues(work->run) && list_columns(&own, sharing->outputs ? 1 : explainer->n_outputs);
    for (size_t t = 0; ok && t < model->n_terms; t++)
        ok = model->terms[t].count == 0 || add_term(&own, &explainer->terms[t]);
    explainer_outputs(explainer, row->values, row->room);
    for (size_t i = 0; ok && i < own.found.amounts.count; i++)
        make_sum(own.found.amounts.at[i], own.found.count,
                 predicted_value(model, row->room[own.first_output + i]) - explainer->baselines[own.first_output + i]);
    if (ok)
        sharing->take(sharing->context, &own.found);
    arena_free(&own.arena);
}

bool contributions_visit(Run *run, const Explainer *explainer, const Sharing *sharing) {
    Work work = {run, explainer, sharing, model_first_index(explainer->model)};
    /* In the precision of the answers that they add up to. */
    return model_visit(run, explainer->model, explainer->model->has_class_functions ? PRECISION_SIGN : PRECISION_FULL,
                       (Visit){sharing->rows, sharing->count, share_row, &work, explainer->n_outputs, sharing->progress,
                               .takes_outputs = true});
}

/* ---- For the caller's arrays ---- */

static bool open_for(Run *run, Arena *arena, const Model *model, Dataset *data, Explainer *explainer) {
    const char *objection = explainer_objection(model);
    return (!objection || RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                                   "the model cannot share its answers out among its columns: %s", objection)) &&
           arrange_columns(run, arena, model->schema, data) && explainer_open(run, arena, model, model, explainer);
}

typedef struct {
    Run *run;
    size_t count; /* for each row */
    size_t *columns;
    double *amounts;
} Results;

static void take_all(void *context, const Contributions *found) {
    const Results *results = context;
    size_t n_outputs = found->amounts.count;
    double *amounts = memset(results->amounts + found->row * results->count * n_outputs, 0,
                             results->count * n_outputs * sizeof(double));
    for (size_t place = 0; place < found->count; place++)
        for (size_t output = 0; found->columns[place] < results->count && output < n_outputs; output++)
            amounts[found->columns[place] * n_outputs + output] = found->amounts.at[output][place];
}

bool predict_contributions(Run *run, const Model *model, const Dataset *data, double *amounts, double *baselines) {
    Arena arena = {0};
    Dataset arranged = *data;
    Explainer explainer;
    Results results = {run, model_columns(model)};
    results.amounts = amounts;
    bool ok = open_for(run, &arena, model, &arranged, &explainer) &&
              contributions_visit(run, &explainer, &(Sharing){arranged.rows, data->count, NULL, take_all, &results, 1});
    if (ok)
        memcpy(baselines, explainer.baselines, explainer.n_outputs * sizeof *baselines);
    arena_free(&arena);
    return ok;
}

static void take_largest(void *context, const Contributions *found) {
    const Results *results = context;
    Arena arena = {0};
    Ranked *order = arena_buffer(&arena, found->count, sizeof *order);
    if (!run_granted(results->run, &arena))
        return;
    for (size_t place = 0; place < found->count; place++)
        order[place] = (Ranked){fabs(found->amounts.at[0][place]), place};
    ranking_sort(order, found->count);
    for (size_t i = 0; i < results->count; i++) {
        bool is_reason = i < found->count && order[i].key > 0;
        results->columns[found->row * results->count + i] = is_reason ? found->columns[order[i].index] : SIZE_MAX;
        results->amounts[found->row * results->count + i] = is_reason ? found->amounts.at[0][order[i].index] : 0;
    }
    arena_free(&arena);
}

bool predict_reasons(Run *run, const Model *model, const Dataset *data, const double *labels, size_t count,
                     size_t *columns, double *amounts, double *baselines) {
    Arena arena = {0};
    Dataset arranged = *data;
    Explainer explainer;
    Results results = {run, count};
    results.columns = columns;
    results.amounts = amounts;
    size_t *outputs = arena_array(&arena, data->count, sizeof *outputs);
    bool ok = open_for(run, &arena, model, &arranged, &explainer);
    for (size_t r = 0; ok && r < data->count; r++) {
        if (model->has_class_functions)
            outputs[r] = fabs(labels[r]) <= INT32_MAX
                             ? class_with_label(model->labels, model->n_classes, (int32_t)labels[r])
                             : NO_CLASS;
        ok = outputs[r] != NO_CLASS || dataset_reject(run, data, r, "the label %g is none of the model's", labels[r]);
        baselines[r] = ok ? explainer.baselines[outputs[r]] : 0;
    }
    ok = ok && contributions_visit(run, &explainer,
                                   &(Sharing){arranged.rows, data->count, outputs, take_largest, &results, 1});
    arena_free(&arena);
    return ok;
}
