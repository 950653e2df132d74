#include "report/reports.h"

#include "report/scores.h"
#include "train/cross_validate.h"
#include "train/train.h"

Report *cross_validation_report(Run *run, Request request, size_t n_folds) {
    Arena arena = {0};
    Scores scores = {0};
    double *labels =
        prepare_folds(run, &arena, &request) ? arena_buffer(&arena, request.data->count, sizeof *labels) : NULL;
    bool ok = run_granted(run, &arena) && labels && cross_validate(run, &request, n_folds, labels, &scores.forecasts) &&
              scores_add(run, &scores, request.data, labels);
    Report *report = ok ? scores_report(run, &scores) : NULL;
    scores_free(&scores);
    arena_free(&arena);
    return report;
}
