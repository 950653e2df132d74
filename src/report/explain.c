#include "report/reports.h"

#include "base/dense.h"
#include "data/row_set.h"
#include "model/changes.h"

#include <math.h>
#include <stdio.h>

static void put_source(Report *report, size_t row, const Model *model, const SourceRecord *source) {
    report_put_text(report, row, "source", "%s", source->name);
    report_put_number(report, row, "used", outcome_is_use(source->outcome));
    report_put_text(report, row, "outcome", "%s", OUTCOME_NAMES[source->outcome]);
    report_put_text(report, row, "reason", "%s", outcome_reason(source->outcome));
    report_put_number(report, row, "divergence", source->divergence);
    report_put_number(report, row, "evidence", source->evidence);
    report_put_number(report, row, "weight", source->weight);
    report_put_number(report, row, "vectors", (double)source->held);
    for (size_t c = 0; type_is_classifier((int)model->type) && c < model->n_classes; c++) {
        char column[MAX_NAME_BYTES + 8];
        snprintf(column, sizeof column, "gave:%s", spell(&model->names, model->labels[c]).text);
        report_put_number(report, row, column, source->gave ? (double)source->gave[c] : 0);
    }
}

static void put_guesses(Report *summary, const Model *model) {
    size_t guesses = 0;
    for (size_t t = 0; t < model->n_terms; t++)
        guesses += term_guesses(&model->terms[t]);
    bool is_unconfirmed = false;
    for (size_t s = 0; s < model->provenance.n_sources; s++)
        is_unconfirmed |= model->provenance.sources[s].outcome == SOURCE_UNCONFIRMED;
    report_put_number(summary, 0, "guessed_vectors", (double)guesses);
    report_put_number(summary, 0, "caution", NAN);
    if (is_unconfirmed || guesses > 0)
        report_put_text(summary, 0, "caution", "%sThe classes of %zu of its %zu vectors are guesses.",
                        is_unconfirmed ? "No label has confirmed this model. " : "", guesses, model_vectors(model));
}

/* Several terms may hold the same row. */
static size_t count_raw_rows(Arena *arena, const Model *model) {
    size_t count = model_raw_rows(model);
    RowSet seen = row_set_new(arena, model_vectors(model));
    for (const Term *term = model->terms; count > 0 && !arena->failed && term < model->terms + model->n_terms; term++) {
        const Row *end = term->vectors + term->count;
        for (const Row *row = term->vectors; row < end; row++)
            count -= row_is_raw(row) && row_set_has(&seen, row, 0);
        for (const Row *row = term->vectors; row < end; row++)
            if (row_is_raw(row))
                row_set_add(&seen, row, 0);
    }
    return count;
}

static void put_sharing(Run *run, Report *summary, const Model *model) {
    Arena arena = {0};
    size_t raw = count_raw_rows(&arena, model), members = model_least_members(model), blend = model->provenance.blend;
    run_granted(run, &arena);
    arena_free(&arena);
    report_put_number(summary, 0, "raw_rows", (double)raw);
    report_put_number(summary, 0, "blend", members || blend ? (double)(members ? members : blend) : (double)NAN);
    if (model->terms->kernel.kind == KERNEL_PRECOMPUTED)
        report_put_text(summary, 0, "sharing",
                        "Sharing the model reveals the numbers and classes of its support vectors.");
    else if (raw > 0)
        report_put_text(summary, 0, "sharing",
                        "Whoever gets the model can read %zu training rows in it; with --blend 3 it would hold none.",
                        raw);
    else if (blend && members)
        report_put_text(
            summary, 0, "sharing",
            "Sharing the model reveals no single row, but means of %zu rows or more, and figures on each column.",
            members);
    else if (blend)
        report_put_text(summary, 0, "sharing",
                        "Sharing the model reveals no single row, but its weights, and figures on each column.");
    else
        report_put_text(
            summary, 0, "sharing",
            "The model holds no whole row, but it may show a value%s that only one row has; --blend 3 takes those out.",
            model->schema ? " or a category" : "");
}

static void put_reduction(Report *summary, const Model *model) {
    const Reduction *reduction = &model->provenance.reduction;
    report_put_number(summary, 0, "reduced_from", reduction->vectors ? (double)reduction->vectors : (double)NAN);
    report_put_number(summary, 0, "reduction_change", reduction->vectors ? reduction->change : (double)NAN);
    report_put_number(summary, 0, "reduction", NAN);
    if (reduction->vectors)
        report_put_text(summary, 0, "reduction", "%s", describe_reduction(model).text);
}

static void put_changes(Report *summary, const Model *model) {
    const Provenance *provenance = &model->provenance;
    Changes changes = provenance->changes ? *provenance->changes : (Changes){NAN, NAN, NAN, NAN};
    report_put_number(summary, 0, "factor", changes.factor);
    report_put_number(summary, 0, "shift", changes.shift);
    report_put_number(summary, 0, "correction", changes.correction);
    report_put_number(summary, 0, "svm_share", changes.svm_share);
    report_put_number(summary, 0, "rows_behind",
                      provenance->class_rows ? dense_sum(provenance->class_rows, model->n_classes) : (double)NAN);
    report_put_number(summary, 0, "skill", provenance->skill ? *provenance->skill : (double)NAN);
    report_put_number(summary, 0, "changes", NAN);
    if (provenance->changes)
        report_put_text(summary, 0, "changes", "%s", describe_changes(model).text);
    report_put_number(summary, 0, "grids", NAN);
    if (model_knots(model) > 0)
        report_put_text(summary, 0, "grids", "%s", describe_grids(model).text);
    report_put_number(summary, 0, "needs", NAN);
    if (schema_has_scores(model->schema))
        report_put_text(summary, 0, "needs", "%s", describe_scores(model).text);
}

static void put_summary(Report *summary, const Model *model) {
    const Provenance *provenance = &model->provenance;
    const Kernel *kernel = &model->terms->kernel;
    double carried = 0, used = 0;
    for (size_t s = 0; s < provenance->n_sources; s++) {
        carried += (double)provenance->sources[s].held;
        used += outcome_is_use(provenance->sources[s].outcome);
    }
    report_put_number(summary, 0, "method", NAN);
    if (provenance->method)
        report_put_text(summary, 0, "method", "%s", provenance->method);
    report_put_text(summary, 0, "kernel", "%s", KERNEL_NAMES[kernel->kind]);
    report_put_number(summary, 0, "cost", provenance->method ? provenance->cost : (double)NAN);
    report_put_number(summary, 0, "gamma", kernel_has_gamma(kernel->kind) ? kernel->gamma : (double)NAN);
    report_put_text(summary, 0, "scaling", "%s", SCALING_NAMES[model->terms->scaling.kind]);
    report_put_number(summary, 0, "is_svm", model_is_svm(model));
    report_put_number(summary, 0, "classes",
                      type_is_classifier((int)model->type) ? (double)model->n_classes : model->type == SVM_ONE_CLASS);
    report_put_text(summary, 0, "type", "%s", SVM_TYPE_NAMES[model->type]);
    report_put_number(summary, 0, "nu", provenance->nu > 0 ? provenance->nu : (double)NAN);
    report_put_number(summary, 0, "epsilon", provenance->tube > 0 ? provenance->tube : (double)NAN);
    report_put_number(summary, 0, "sources", (double)provenance->n_sources);
    report_put_number(summary, 0, "sources_used", used);
    report_put_number(summary, 0, "vectors", (double)model_vectors(model));
    report_put_number(summary, 0, "own_vectors", (double)model_vectors(model) - carried);
    report_put_number(summary, 0, "carried_vectors", carried);
}

Report *explain_model(Run *run, const Model *model) {
    Report *report = report_new(run, model->provenance.n_sources);
    if (!report)
        return NULL;
    put_source(report, report->n_rows, model, &(SourceRecord){.name = ""}); /* past the end: the columns alone */
    for (size_t s = 0; s < report->n_rows; s++)
        put_source(report, s, model, &model->provenance.sources[s]);
    put_summary(report->summary, model);
    put_changes(report->summary, model);
    put_guesses(report->summary, model);
    put_reduction(report->summary, model);
    put_sharing(run, report->summary, model);
    return report_finish(run, report);
}
