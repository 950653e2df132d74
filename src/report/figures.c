#include "report/figures.h"

static Figures measure_values(Run *run, const Cases *cases) {
    ErrorEstimates errors = estimate_errors(run, cases);
    return (Figures){N_VALUE_FIGURES, {"rmse", "mae", "r2"}, {errors.rmse, errors.mae, errors.r2}};
}

static Figures measure_classes(Run *run, const Cases *cases, bool has_event) {
    Figures figures = {N_CLASS_FIGURES,
                       {"accuracy", "balanced", "auc", "brier", "calibration_slope", "observed_over_expected"}};
    for (size_t i = 0; i < N_CLASS_FIGURES; i++)
        figures.of[i] = (Estimate){NAN, NAN, NAN};
    figures.of[ACCURACY] = estimate_accuracy(cases);
    figures.of[BALANCED] = estimate_balanced(run, cases);
    figures.of[BRIER] = estimate_brier(run, cases);
    if (has_event || cases->cases->probabilities) {
        figures.of[AUC] = estimate_auc(run, cases);
        figures.of[SLOPE] = estimate_calibration_slope(cases);
        figures.of[OBSERVED_OVER_EXPECTED] = estimate_observed_over_expected(cases);
    }
    return figures;
}

Figures figures_measure(Run *run, const Cases *cases, const Answered *answered) {
    Figures figures = cases->n_classes ? measure_classes(run, cases, answered->has_event) : measure_values(run, cases);
    if (answered->confidence > 0) {
        figures.names[figures.count] = "coverage";
        figures.of[figures.count++] = estimate_coverage(cases);
        figures.names[figures.count] = cases->n_classes ? "possible_labels" : "width";
        figures.of[figures.count++] = estimate_extent(cases);
    }
    return figures;
}

void put_figures(Report *table, size_t first_row, const Figures *figures) {
    for (size_t i = 0; i < figures->count; i++) {
        report_put_text(table, first_row + i, "name", "%s", figures->names[i]);
        report_put_number(table, first_row + i, "value", figures->of[i].value);
        report_put_number(table, first_row + i, "low", figures->of[i].low);
        report_put_number(table, first_row + i, "high", figures->of[i].high);
    }
}
