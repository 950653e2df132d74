#include "report/reports.h"

#include "report/scores.h"
#include "train/cross_validate.h"
#include "train/train.h"

Report *cross_validation_report(Run *run, Request request, size_t n_folds) {
    Arena arena = {0};
    Scores scores = {0};
    const Dataset *data = request.data;
    double *labels = arena_buffer(&arena, data->count, sizeof *labels);
    bool ok = run_granted(run, &arena) && prepare_request(run, &arena, &request) &&
              cross_validate(run, &request, n_folds, labels, &scores.forecasts) &&
              scores_add(run, &scores, data, labels);
    Report *report = ok ? scores_report(run, &scores) : NULL;
    scores_free(&scores);
    arena_free(&arena);
    return report;
}
