#include "predict/forecasts.h"

#include "base/ranking.h"

#include <math.h>

double brier_of_row(const double *probabilities, const int32_t *labels, size_t n_classes, double truth) {
    double of_truth = 0, squares = 0;
    for (size_t c = 0; c < n_classes; c++) {
        of_truth += labels[c] == truth ? probabilities[c] : 0;
        squares += labels[c] == truth ? 0 : probabilities[c] * probabilities[c];
    }
    return (squares + pow(1 - of_truth, 2)) / 2;
}

bool forecasts_put(Run *run, Forecasts *forecasts, Forecast forecast) {
    forecasts->items =
        arena_grow(&forecasts->arena, forecasts->items, &forecasts->room, forecasts->count + 1, sizeof forecast);
    if (!run_granted(run, &forecasts->arena))
        return false;
    forecasts->items[forecasts->count++] = forecast;
    return true;
}

bool forecasts_add(Run *run, Forecasts *forecasts, const Model *model, const Dataset *data,
                   const double *probabilities) {
    forecasts->is_void |= model->n_classes > 2;
    if (model->n_classes != 2 || !data->labels)
        return true;
    if (forecasts->count == 0)
        forecasts->label = model->labels[0];
    size_t column = class_with_label(model->labels, 2, forecasts->label);
    forecasts->is_void |= column == NO_CLASS;
    for (size_t r = 0; !forecasts->is_void && r < data->count; r++) {
        if (data->labels[r] != model->labels[0] && data->labels[r] != model->labels[1])
            continue;
        if (!forecasts_put(run, forecasts,
                           (Forecast){probabilities[2 * r + column],
                                      forecasts->is_weighted ? dataset_weight(data, r) : 1,
                                      data->labels[r] == forecasts->label}))
            return false;
    }
    return true;
}

/* The AUC is the chance that a row of the class has a higher probability than one of the other; a tie counts half. */
ForecastScores forecasts_score(Run *run, const Forecasts *forecasts) {
    Arena arena = {0};
    size_t count = forecasts->is_void ? 0 : forecasts->count;
    Ranked *order = arena_buffer(&arena, count, sizeof *order);
    if (!run_granted(run, &arena))
        return (ForecastScores){NAN, NAN};
    for (size_t i = 0; i < count; i++)
        order[i] = (Ranked){forecasts->items[i].probability, i};
    ranking_sort(order, count);
    double trues = 0, falses = 0, wins = 0, squares = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double tied[2] = {0, 0};
        for (; end < count && (end == first || order[end].key == order[first].key); end++) {
            const Forecast *forecast = &forecasts->items[order[end].index];
            tied[forecast->came_true] += forecast->weight;
            squares += forecast->weight * pow(forecast->probability - forecast->came_true, 2);
        }
        wins += tied[false] * (trues + tied[true] / 2);
        trues += tied[true];
        falses += tied[false];
    }
    arena_free(&arena);
    return (ForecastScores){trues * falses > 0 ? wins / (trues * falses) : (double)NAN,
                            trues + falses > 0 ? squares / (trues + falses) : (double)NAN};
}
