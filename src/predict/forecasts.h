/* Probabilities of one of two classes, beside what came true. */
#ifndef ACCGEN_PREDICT_FORECASTS_H
#define ACCGEN_PREDICT_FORECASTS_H

#include "data/dataset.h"
#include "model/model.h"

typedef struct {
    double probability, weight;
    bool came_true;
} Forecast;

/* Starts as {0}. All are about the first model's first class. */
typedef struct {
    Arena arena;
    bool is_weighted;
    bool is_void; /* some model had more than two classes */
    int32_t label;
    Forecast *items;
    size_t count, room;
} Forecasts;

/* Half of the squared errors over all classes, which for two is the squared error of either. */
double brier_of_row(const double *probabilities, const int32_t *labels, size_t n_classes, double truth);

/* A mean of those as it is reported. By custom only that of two classes is halved. */
static inline double usual_brier(double mean, size_t n_classes) {
    return n_classes > 2 ? 2 * mean : mean;
}

bool forecasts_put(Run *run, Forecasts *forecasts, Forecast forecast);

/* `probabilities` are the model's for the data. Rows whose label it does not know are passed over. */
bool forecasts_add(Run *run, Forecasts *forecasts, const Model *model, const Dataset *data,
                   const double *probabilities);

/* NaN where it cannot be measured. */
typedef struct {
    double auc, brier;
} ForecastScores;

ForecastScores forecasts_score(Run *run, const Forecasts *forecasts);

#endif
