/* Says whether data has drifted from what a model was trained on. */
#include "data/translation.h"
#include "model/reference.h"
#include "predict/drift.h"
#include "predict/predict.h"
#include "report/reports.h"

#include <math.h>
#include <stdio.h>

enum { LEAST_ROWS = 10, MOST_ROWS = 10000, MOST_LISTED = 20 };
static const double SIGNIFICANCE = 0.005;

/* A table's name for a feature, with its category; or else its index. */
static Spelling feature_title(const Schema *schema, int32_t index) {
    Spelling title;
    snprintf(title.text, sizeof title.text, "feature %d", index);
    for (size_t c = 0; schema && c < schema->count; c++) {
        const Field *field = &schema->fields[c];
        size_t within = (size_t)index - 1 - field->first;
        if (within >= field_width(field))
            continue;
        int length = *field->name ? snprintf(title.text, sizeof title.text, "%.200s", field->name)
                                  : snprintf(title.text, sizeof title.text, "column %zu", c + 1);
        if (field->role == ROLE_CATEGORY)
            snprintf(title.text + length, sizeof title.text - (size_t)length, "=%.200s",
                     field->categories[within].text);
    }
    return title;
}

static void put_column(Report *report, size_t row, const Schema *schema, const ColumnDrift *column) {
    report_put_text(report, row, "column", "%s", feature_title(schema, column->index).text);
    report_put_number(report, row, "moved", column->has_moved);
    report_put_number(report, row, "shift", 100 * column->shift);
    report_put_number(report, row, "p_value", column->p_value);
    report_put_number(report, row, "mean_before", column->mean_before);
    report_put_number(report, row, "spread_before", column->spread_before);
    report_put_number(report, row, "mean", column->mean);
}

static void put_verdict(Report *summary, const Schema *schema, const Drift *drift) {
    char columns[300] = "";
    const ColumnDrift *first = drift->columns;
    while (drift->n_moved > 0 && !first->has_moved)
        first++;
    if (drift->n_moved > 0)
        snprintf(columns, sizeof columns, drift->n_moved > 1 ? "%.200s and %zu more have moved" : "%.200s has moved",
                 feature_title(schema, first->index).text, drift->n_moved - 1);
    const char *caveat =
        drift->from_vectors ? " The model has only its vectors to go by, so this test is weaker than usual." : "";
    if (drift->has_drifted)
        report_put_text(summary, 0, "verdict", "The data has drifted: %s%s%s.%s",
                        drift->is_farther ? "its rows lie farther from the model's vectors than the training rows did"
                                          : "",
                        drift->is_farther && *columns ? ", and " : "", columns, caveat);
    else
        report_put_text(summary, 0, "verdict",
                        "These rows show no drift, though only labels can show that the model is still right.%s",
                        caveat);
}

static void put_class_shares(Run *run, Arena *arena, Report *summary, const Model *model, const Dataset *data) {
    double *labels = arena_buffer(arena, data->count, sizeof *labels);
    if (!run_granted(run, arena) || !model_predict(run, model, data, (Predictions){labels}, 0.8))
        return;
    report_put_number(summary, 0, "classes", (double)model->n_classes);
    for (size_t c = 0; c < model->n_classes; c++) {
        double rows = 0;
        for (size_t r = 0; r < data->count; r++)
            rows += labels[r] == model->labels[c];
        char column[MAX_NAME_BYTES + 16];
        snprintf(column, sizeof column, "predicted:%s", spell(&model->names, model->labels[c]).text);
        report_put_number(summary, 0, column, 100 * rows / (double)data->count);
    }
}

static Report *report_drift(Run *run, Arena *arena, const Model *model, const Dataset *data) {
    Drift drift;
    if (!drift_measure(run, arena, model, data->rows, data->count, SIGNIFICANCE, &drift))
        return NULL;
    Report *report = report_new(run, smaller_size(drift.n_columns, MOST_LISTED));
    if (!report)
        return NULL;
    bool data_has_names = !model->schema && data->largest_index == (int32_t)model_features(model);
    const Schema *schema = data_has_names ? data->schema : model->schema;
    put_column(report, report->n_rows, NULL, &(ColumnDrift){0}); /* past the end: the columns alone */
    for (size_t c = 0; c < report->n_rows; c++)
        put_column(report, c, schema, &drift.columns[c]);
    Report *summary = report->summary;
    report_put_number(summary, 0, "drifted", drift.has_drifted);
    put_verdict(summary, schema, &drift);
    report_put_number(summary, 0, "judged_rows", (double)data->count);
    report_put_number(summary, 0, "far", 100 * drift.far_share);
    report_put_number(summary, 0, "distance_auc", drift.auc);
    report_put_number(summary, 0, "distance_p_value", drift.p_value);
    report_put_number(summary, 0, "columns_moved", (double)drift.n_moved);
    report_put_number(summary, 0, "from_vectors", drift.from_vectors);
    if (!type_is_regression((int)model->type))
        put_class_shares(run, arena, summary, model, data);
    return report;
}

Report *check_drift(Run *run, const Model *model, const Dataset *data, uint64_t seed) {
    if (data->count < LEAST_ROWS)
        run_record(run, ACCGEN_ERR_ARGUMENT, "%s has %zu rows, and a check needs %d", dataset_name(data), data->count,
                   LEAST_ROWS);
    if (model->terms->kernel.kind == KERNEL_PRECOMPUTED ||
        (model->profile.n_rows == 0 && !reference_has_anchors(model)))
        run_record(run, ACCGEN_ERR_ARGUMENT,
                   "the model keeps nothing to compare rows with: its kernel is precomputed, or it has no rows");
    Arena arena = {0};
    Dataset sample;
    bool ok = run_ok(run) && dataset_sample(run, &arena, data, MOST_ROWS, seed, &sample) &&
              arrange_columns(run, &arena, model->schema, &sample);
    Report *report = ok ? report_drift(run, &arena, model, &sample) : NULL;
    arena_free(&arena);
    return report_finish(run, report);
}
