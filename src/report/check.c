/* Says whether data has drifted from what a model was trained on. */
#include "base/dense.h"
#include "data/translation.h"
#include "model/reference.h"
#include "predict/drift.h"
#include "predict/predict.h"
#include "report/outside.h"
#include "report/reports.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LEAST_ROWS = 10, MOST_ROWS = 10000, MOST_LISTED = 20 };
static const double SIGNIFICANCE = 0.005, LEAST_FURTHER_SHIFT = 0.1;

static void put_column(Report *report, size_t row, const Schema *schema, const ColumnDrift *column) {
    report_put_text(report, row, "column", "%s", feature_title(schema, column->index).text);
    report_put_number(report, row, "moved", column->has_moved);
    report_put_number(report, row, "shift", 100 * column->shift);
    report_put_number(report, row, "p_value", column->p_value);
    TableFeature feature = schema_feature(schema, column->index); /* the profile leaves rare features out */
    report_put_number(report, row, "mean_before",
                      feature.category && column->mean_before == 0 ? feature.category->share : column->mean_before);
    report_put_number(report, row, "spread_before", column->spread_before);
    report_put_number(report, row, "mean", column->mean);
}

static Spelling change_title(const Schema *schema, const CellChange *change) {
    Spelling title = field_title(schema, change->field);
    size_t length = strlen(title.text);
    snprintf(title.text + length, sizeof title.text - length, change->is_of_gaps ? " (gaps)" : " (unseen)");
    return title;
}

/* Gaps and unseen categories move a column's features, which are then not to blame. */
static bool is_explained(const Schema *schema, const Outside *outside, const ColumnDrift *column) {
    const Field *field = schema_feature(schema, column->index).field;
    for (const CellChange *change = outside->changes; change < outside->changes + outside->n_changes; change++)
        if (change->field == field && column->shift < fabs(change->now - change->before) + LEAST_FURTHER_SHIFT)
            return true;
    return false;
}

static Report *list_columns(Run *run, const Schema *schema, const Outside *outside, Drift *drift) {
    size_t kept = 0;
    drift->n_moved = 0;
    for (size_t c = 0; c < drift->n_columns; c++) {
        if (!is_explained(schema, outside, &drift->columns[c])) {
            drift->n_moved += drift->columns[c].has_moved;
            drift->columns[kept++] = drift->columns[c];
        }
    }
    drift->n_columns = kept;
    Report *report = report_new(run, smaller_size(outside->n_changes + kept, MOST_LISTED));
    if (!report)
        return NULL;
    put_column(report, report->n_rows, NULL, &(ColumnDrift){0}); /* past the end: the columns alone */
    for (size_t row = 0; schema && row < report->n_rows && row < outside->n_changes; row++) {
        const CellChange *change = &outside->changes[row];
        put_column(report, row, NULL,
                   &(ColumnDrift){0, fabs(change->now - change->before), NAN, true, change->before, NAN, change->now});
        report_put_text(report, row, "column", "%s", change_title(schema, change).text);
    }
    for (size_t row = outside->n_changes; row < report->n_rows; row++)
        put_column(report, row, schema, &drift->columns[row - outside->n_changes]);
    return report;
}

static Spelling describe_cause(const Schema *schema, const Drift *drift, const Outside *outside) {
    Spelling cause = {"its rows lie farther from what the model has seen than the training rows did"};
    const CellChange *change = outside->changes;
    while (outside->has_new_cells && !change->is_outside)
        change++;
    Spelling title = outside->has_new_cells
                         ? field_title(schema, change->field)
                         : feature_title(schema, outside->is_beyond ? outside->beyond_index : outside->extreme_index);
    title.text[text_prefix(title.text, 200)] = '\0';
    if (outside->has_new_cells)
        snprintf(cause.text, sizeof cause.text, "%.0f%% of its rows have %s in %.200s, against %.0f%% in training",
                 100 * change->now, change->is_of_gaps ? "a gap" : "a category that the model has not seen", title.text,
                 100 * change->before);
    else if (outside->has_extremes || outside->is_beyond)
        snprintf(cause.text, sizeof cause.text,
                 "in %.0f%% of its rows, %.200s is %s the values that the model has seen",
                 100 * (outside->is_beyond ? outside->beyond_share : outside->extreme_share), title.text,
                 outside->is_beyond ? "outside" : "far outside");
    else if (outside->has_novel_rows && !outside->is_far)
        snprintf(cause.text, sizeof cause.text, "%.0f%% of its rows have a novelty over 90, against 10%% in training",
                 100 * drift->novel_share);
    else if (!outside->is_far)
        snprintf(cause.text, sizeof cause.text, "its rows are not just a part of those that the model has seen");
    return cause;
}

static void put_verdict(const Report *report, const Schema *schema, const Drift *drift, const Outside *outside) {
    Report *summary = report->summary;
    size_t n_moved = drift->n_moved + outside->n_changes, first = 0;
    while (first + 1 < report->n_rows && report_cell(report, first, "moved").number != 1)
        first++;
    char columns[300] = "";
    const char *name = report_cell(report, first, "column").text;
    if (n_moved > 0)
        snprintf(columns, sizeof columns, n_moved > 1 ? "%.*s and %zu more have moved" : "%.*s has moved",
                 text_prefix(name, 200), name, n_moved - 1);
    const char *caveat =
        drift->from_vectors ? " The model has only its vectors to go by, so this test is weaker than usual." : "";
    report_put_number(summary, 0, "drifted", is_outside(outside));
    report_put_number(summary, 0, "differs", is_outside(outside) || drift->is_farther || n_moved > 0);
    report_put_number(summary, 0, "columns_moved", (double)n_moved);
    if (is_outside(outside))
        report_put_text(summary, 0, "verdict", "The data has drifted: %s%s%s.%s",
                        describe_cause(schema, drift, outside).text, n_moved ? ", and " : "", columns, caveat);
    else if (drift->is_farther || n_moved > 0)
        report_put_text(summary, 0, "verdict",
                        "These rows show no drift. They differ from the training rows as a whole%s%s, but are a part "
                        "of what the model knows, as one season is.",
                        n_moved ? ", since " : "", columns);
    else
        report_put_text(summary, 0, "verdict",
                        "These rows show no drift, though only labels can show that the model is still right.%s",
                        caveat);
}

/* The mean probability of the class that each row gets. */
static void put_expectation(Run *run, Arena *arena, Report *summary, const Model *model, const Dataset *data,
                            const double *labels) {
    double *probabilities = arena_buffer(arena, data->count, model->n_classes * sizeof *probabilities), right = 0;
    if (!run_granted(run, arena) ||
        !model_predict(run, model, data, (Predictions){.probabilities = probabilities}, 0.4))
        return;
    for (size_t r = 0; r < data->count; r++)
        right +=
            probabilities[r * model->n_classes + class_with_label(model->labels, model->n_classes, (int32_t)labels[r])];
    report_put_number(summary, 0, "expected_accuracy", 100 * right / (double)data->count);
    report_put_text(
        summary, 0, "expectation",
        "The model expects to be right on %.0f%% of these rows. That assumes that its probabilities still hold%s.",
        100 * right / (double)data->count,
        report_cell(summary, 0, "drifted").number == 1 ? ", which is doubtful on rows that have drifted"
                                                       : ": that the same readings still mean the same");
}

static void put_predictions(Run *run, Arena *arena, Report *summary, const Model *model, const Dataset *data) {
    double *labels = arena_buffer(arena, data->count, sizeof *labels);
    if (!run_granted(run, arena) || !model_predict(run, model, data, (Predictions){labels}, 0.4))
        return;
    if (type_is_regression((int)model->type)) {
        report_put_number(summary, 0, "mean_prediction", dense_sum(labels, data->count) / (double)data->count);
        return;
    }
    if (model->sigmoid_a)
        put_expectation(run, arena, summary, model, data, labels);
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

static Report *report_drift(Run *run, Arena *arena, const Model *model, const Dataset *data, const Schema *read) {
    Drift drift;
    Outside outside;
    if (!drift_measure(run, arena, model, data->rows, data->count, SIGNIFICANCE, &drift) ||
        !outside_measure(run, arena, model, data, read, &drift, &outside))
        return NULL;
    bool data_has_names = !model->schema && data->largest_index == (int32_t)model_features(model);
    const Schema *schema = data_has_names ? data->schema : model->schema;
    Report *report = list_columns(run, schema, &outside, &drift);
    if (!report || !run_granted(run, &report->arena))
        return report;
    Report *summary = report->summary;
    report_put_text(summary, 0, "report", "check");
    put_verdict(report, schema, &drift, &outside);
    report_put_number(summary, 0, "judged_rows", (double)data->count);
    report_put_number(summary, 0, "far", 100 * drift.far_share);
    report_put_number(summary, 0, "novel", 100 * drift.novel_share);
    report_put_number(summary, 0, "beyond", 100 * outside.beyond_share);
    report_put_number(summary, 0, "distance_auc", drift.auc);
    report_put_number(summary, 0, "distance_p_value", drift.p_value);
    report_put_number(summary, 0, "from_vectors", drift.from_vectors);
    return report;
}

static Report *report_no_drift(Run *run, const Dataset *data) {
    Report *report = report_new(run, 0);
    if (!report)
        return NULL;
    put_column(report, 0, NULL, &(ColumnDrift){0});
    report_put_text(report->summary, 0, "report", "check");
    report_put_number(report->summary, 0, "drifted", NAN);
    report_put_text(
        report->summary, 0, "verdict",
        "Only the model's answers could be judged, since it keeps nothing of its training rows. To test for drift, "
        "give some earlier rows as a reference.");
    report_put_number(report->summary, 0, "judged_rows", (double)data->count);
    return report;
}

static Report *check_sample(Run *run, Arena *arena, const Model *model, const Model *known, const Dataset *sample) {
    Dataset arranged = *sample;
    if (!arrange_columns(run, arena, known->schema, &arranged))
        return NULL;
    Report *report = reference_knows_rows(known) ? report_drift(run, arena, known, &arranged, sample->schema)
                                                 : report_no_drift(run, sample);
    if (!report || !run_ok(run))
        return report;
    report_put_number(report->summary, 0, "expected_accuracy", NAN);
    report_put_number(report->summary, 0, "expectation", NAN);
    if (model)
        put_predictions(run, arena, report->summary, model, model == known ? &arranged : sample);
    return report;
}

Report *check_drift(Run *run, const Model *model, const Dataset *reference, const Dataset *data, uint64_t seed) {
    const Dataset *smaller = reference && reference->count < data->count ? reference : data;
    if (smaller->count < LEAST_ROWS)
        run_record(run, ACCGEN_ERR_ARGUMENT, "%s has %zu rows, and a check needs %d", dataset_name(smaller),
                   smaller->count, LEAST_ROWS);
    if (model && model->terms->kernel.kind == KERNEL_PRECOMPUTED)
        run_record(run, ACCGEN_ERR_ARGUMENT, "the model keeps nothing to compare rows with: its kernel is precomputed");
    Arena arena = {0};
    Dataset sample, earlier;
    const Model *known = model;
    if (run_ok(run) && reference && dataset_sample(run, &arena, reference, MOST_ROWS, seed, &earlier))
        known = model_of_reference(run, &arena, &earlier);
    bool ok = run_ok(run) && known && dataset_sample(run, &arena, data, MOST_ROWS, seed, &sample);
    Report *report = ok ? check_sample(run, &arena, model, known, &sample) : NULL;
    arena_free(&arena);
    return report_finish(run, report);
}
