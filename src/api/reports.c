/* The public calls that make and read tables. */
#include "report/reports.h"
#include "api/options.h"
#include "page/pages.h"
#include "report/scores.h"

accgen_status accgen_explain(const accgen_model *model, accgen_table **out, accgen_error *error) {
    Run run;
    *out = call_begin(&run, NULL, error) && call_has(&run, model, "model") ? explain_model(&run, model) : NULL;
    return run_end(&run);
}

accgen_status accgen_effects(const accgen_model *model, const accgen_options *options, accgen_table **out,
                             accgen_error *error) {
    Run run;
    *out = call_begin(&run, options, error) && call_has(&run, model, "model")
               ? explain_effects(&run, model, settings_of(options).positive)
               : NULL;
    return run_end(&run);
}

accgen_status accgen_compare(const accgen_dataset *data, const accgen_sources *sources, const accgen_dataset *test,
                             size_t folds, const accgen_options *options, accgen_table **out, accgen_error *error) {
    Run run;
    Settings settings = settings_of(options);
    Request request = request_of(data, sources, &settings);
    bool ok = call_begin(&run, options, error) && call_has(&run, data, "data");
    *out = ok ? compare_methods(&run, &request, test, folds) : NULL;
    return run_end(&run);
}

accgen_status accgen_check(const accgen_model *model, const accgen_dataset *data, const accgen_options *options,
                           accgen_table **out, accgen_error *error) {
    return accgen_check_against(model, NULL, data, options, out, error);
}

accgen_status accgen_check_against(const accgen_model *model, const accgen_dataset *reference,
                                   const accgen_dataset *data, const accgen_options *options, accgen_table **out,
                                   accgen_error *error) {
    Run run;
    bool ok = call_begin(&run, options, error) && (reference || call_has(&run, model, "model")) &&
              call_has(&run, data, "data");
    *out = ok ? check_drift(&run, model, reference, data, settings_of(options).seed) : NULL;
    return run_end(&run);
}

accgen_status accgen_assess_together(const accgen_model *const *models, const accgen_dataset *const *data,
                                     const char *const *names, size_t count, const accgen_options *options,
                                     accgen_table **out, accgen_error *error) {
    Run run;
    Arena arena = {0};
    Settings settings = settings_of(options);
    Assessed *assessed = arena_buffer(&arena, count, sizeof *assessed);
    bool ok = call_begin(&run, options, error) && run_granted(&run, &arena) &&
              call_has(&run, (const void *)models, "models") && call_has(&run, (const void *)data, "data") &&
              call_has(&run, (const void *)names, "names") &&
              (count > 1 || RUN_FAIL(&run, ACCGEN_ERR_ARGUMENT, "this takes two models or more"));
    for (size_t m = 0; ok && m < count; m++) {
        assessed[m] = (Assessed){models[m], data[m], names[m]};
        ok = call_has(&run, models[m], "a model") && call_has(&run, data[m], "a model's data") &&
             call_has(&run, names[m], "a name");
    }
    *out = ok ? assess_side_by_side(&run, assessed, count, &settings) : NULL;
    arena_free(&arena);
    return run_end(&run);
}

accgen_status accgen_assess(const accgen_model *model, const accgen_dataset *data, const accgen_options *options,
                            accgen_table **out, accgen_error *error) {
    Run run;
    Settings settings = settings_of(options);
    bool ok = call_begin(&run, options, error) && call_has(&run, model, "model") && call_has(&run, data, "data");
    *out = ok ? assess_model(&run, model, data, &settings) : NULL;
    return run_end(&run);
}

accgen_status accgen_importance(const accgen_model *model, const accgen_dataset *data, const accgen_options *options,
                                accgen_table **out, accgen_error *error) {
    Run run;
    bool ok = call_begin(&run, options, error) && call_has(&run, model, "model") && call_has(&run, data, "data");
    *out = ok ? column_importance(&run, model, data, settings_of(options).seed) : NULL;
    return run_end(&run);
}

accgen_status accgen_scores_new(accgen_scores **out, accgen_error *error) {
    Run run;
    *out = call_begin(&run, NULL, error) ? run_new_object(&run, sizeof **out) : NULL;
    return run_end(&run);
}

accgen_status accgen_scores_add(accgen_scores *scores, const accgen_dataset *data, const double *predicted,
                                accgen_error *error) {
    Run run;
    if (call_begin(&run, NULL, error) && call_has(&run, scores, "scores") && call_has(&run, data, "data") &&
        call_has(&run, predicted, "predicted"))
        scores_add(&run, scores, data, predicted);
    return run_end(&run);
}

accgen_status accgen_scores_add_probabilities(accgen_scores *scores, const accgen_model *model,
                                              const accgen_dataset *data, const double *probabilities,
                                              accgen_error *error) {
    Run run;
    if (call_begin(&run, NULL, error) && call_has(&run, scores, "scores") && call_has(&run, model, "model") &&
        call_has(&run, data, "data") && call_has(&run, probabilities, "probabilities"))
        forecasts_add(&run, &scores->forecasts, model, data, probabilities);
    return run_end(&run);
}

accgen_status accgen_cross_validate_scores(const accgen_dataset *data, const accgen_sources *sources, size_t folds,
                                           const accgen_options *options, accgen_table **out, accgen_error *error) {
    Run run;
    Settings settings = settings_of(options);
    Request request = request_of(data, sources, &settings);
    bool ok = call_begin(&run, options, error) && call_has(&run, data, "data");
    *out = ok ? cross_validation_report(&run, request, folds) : NULL;
    return run_end(&run);
}

accgen_status accgen_scores_report(const accgen_scores *scores, accgen_table **out, accgen_error *error) {
    Run run;
    *out = call_begin(&run, NULL, error) && call_has(&run, scores, "scores") ? scores_report(&run, scores) : NULL;
    return run_end(&run);
}

void accgen_scores_free(accgen_scores *scores) {
    if (scores)
        scores_free(scores);
}

size_t accgen_table_rows(const accgen_table *table) {
    return table->n_rows;
}

const char *accgen_table_column(const accgen_table *table, size_t index) {
    return index < table->n_columns ? table->columns[index].name : NULL;
}

const char *accgen_table_text(const accgen_table *table, size_t row, const char *column) {
    return report_cell(table, row, column).text;
}

double accgen_table_number(const accgen_table *table, size_t row, const char *column) {
    return report_cell(table, row, column).number;
}

const accgen_table *accgen_table_summary(const accgen_table *table) {
    return table->summary;
}

const accgen_table *accgen_table_part(const accgen_table *table, size_t index, const char **name) {
    do
        table = table->next_part;
    while (table && index-- > 0);
    if (table && name)
        *name = table->name;
    return table;
}

accgen_status accgen_table_to_html(const accgen_table *table, const char *subject, accgen_output **out,
                                   accgen_error *error) {
    Run run;
    *out = call_begin(&run, NULL, error) && call_has(&run, table, "table") ? output_in_memory(&run) : NULL;
    if (*out && !write_page(&run, table, subject ? subject : "", *out)) {
        output_free(*out);
        *out = NULL;
    }
    return run_end(&run);
}

void accgen_table_free(accgen_table *table) {
    report_free(table);
}
