#include "report/scores.h"

#include "data/classes.h"

#include <math.h>

/* NULL if the label is no class. */
static Hits *hits_of(Scores *scores, const Dataset *data, double label) {
    Names *classes = &scores->classes;
    for (size_t c = 0; c < classes->count; c++)
        if (classes->items[c].label == label)
            return &scores->by_class[c];
    if (label != floor(label) || label < INT32_MIN || label > INT32_MAX || classes->count == MAX_CLASSES)
        return NULL;
    scores->by_class = arena_grow(&scores->arena, scores->by_class, &scores->room, classes->count + 1, sizeof(Hits));
    if (!names_add(classes, &scores->arena, (int32_t)label, spell(&data->names, (int32_t)label).text))
        return NULL;
    scores->by_class[classes->count - 1] = (Hits){0};
    return &scores->by_class[classes->count - 1];
}

/* `total` is the weight of all rows, with this one. */
static void add_error(Errors *errors, double y, double p, double weight, double total) {
    double from_y = y - errors->mean_y, from_p = p - errors->mean_p;
    errors->squared_error += weight * (p - y) * (p - y);
    errors->absolute_error += weight * fabs(p - y);
    errors->mean_y += weight / total * from_y;
    errors->mean_p += weight / total * from_p;
    errors->yy += weight * from_y * (y - errors->mean_y);
    errors->pp += weight * from_p * (p - errors->mean_p);
    errors->yp += weight * from_y * (p - errors->mean_p);
}

bool scores_add(Run *run, Scores *scores, const Dataset *data, const double *predicted) {
    for (size_t r = 0; data->labels && r < data->count; r++) {
        double weight = scores->is_weighted ? dataset_weight(data, r) : 1;
        if (isnan(data->labels[r]) || isnan(predicted[r]) || weight == 0)
            continue;
        add_error(&scores->errors, data->labels[r], predicted[r], weight, scores->all.rows + weight);
        Hits *tallies[] = {&scores->all, hits_of(scores, data, data->labels[r])};
        for (size_t i = 0; i < 2 && tallies[i]; i++) {
            tallies[i]->rows += weight;
            tallies[i]->right += predicted[r] == data->labels[r] ? weight : 0;
        }
    }
    return run_granted(run, &scores->arena);
}

void scores_free(Scores *scores) {
    arena_free(&scores->forecasts.arena);
    arena_free(&scores->arena);
}

static double percent(Hits hits) {
    return hits.right / hits.rows * 100;
}

double scores_accuracy(const Scores *scores) {
    return percent(scores->all);
}

double scores_balanced(const Scores *scores) {
    double sum = 0;
    for (size_t c = 0; c < scores->classes.count; c++)
        sum += percent(scores->by_class[c]);
    return sum / (double)scores->classes.count;
}

double scores_r2(const Scores *scores) {
    return 1 - scores->errors.squared_error / scores->errors.yy;
}

void report_put_errors(Report *report, size_t row, const Scores *scores) {
    report_put_number(report, row, "rmse", sqrt(scores->errors.squared_error / scores->all.rows));
    report_put_number(report, row, "mae", scores->errors.absolute_error / scores->all.rows);
    report_put_number(report, row, "r2", scores_r2(scores));
}

size_t scores_majority(const Scores *scores) {
    size_t largest = 0;
    for (size_t c = 0; c < scores->classes.count; c++)
        largest = scores->by_class[c].rows > scores->by_class[largest].rows ? c : largest;
    return largest;
}

static void put_hits(Report *report, size_t row, Hits hits) {
    report_put_number(report, row, "labelled", hits.rows);
    report_put_number(report, row, "right", hits.right);
    report_put_number(report, row, "accuracy", percent(hits));
}

Report *scores_report(Run *run, const Scores *scores) {
    Report *report = report_new(run, scores->classes.count);
    if (!report)
        return NULL;
    for (size_t c = 0; c < scores->classes.count; c++) {
        report_put_text(report, c, "class", "%s", scores->classes.items[c].text);
        put_hits(report, c, scores->by_class[c]);
    }
    put_hits(report->summary, 0, scores->all);
    report_put_number(report->summary, 0, "balanced", scores_balanced(scores));
    report_put_number(report->summary, 0, "majority_row", (double)scores_majority(scores));
    const Errors *errors = &scores->errors;
    report_put_errors(report->summary, 0, scores);
    report_put_number(report->summary, 0, "squared_correlation", errors->yp / errors->yy * (errors->yp / errors->pp));
    ForecastScores forecast = forecasts_score(run, &scores->forecasts);
    report_put_number(report->summary, 0, "auc", forecast.auc);
    report_put_number(report->summary, 0, "brier", forecast.brier);
    return report_finish(run, report);
}
