#include "learn/prior.h"

#include <math.h>

/* A line stands for one hypothesis for each of its variances. */
typedef struct {
    double slope, slope_variance;
    bool keeps_level;
    double offset_variance;
    double variances[MOST_CASES], weights[MOST_CASES];
} Line;

/* clang-format off */
static const Line OF_NO_USE =
    {0, 0, false, OPEN_OFFSET_VARIANCE, {0.08, 0.4, 2, 10, 50, 250, 1250, 1e4}, {0.01, 0.01, 0.01, 0.01, 0.01, 0.01, 0.005, 0.001}};
/* For a guide whose scale and level may be right. */
static const Line CALIBRATED[] = {
    /* They hold as they are. */
    {1, 0.005, true, 0.002, {0.001}, {0.2}},
    /* They hold, with a level that may have moved. */
    {1, 0.02, true, 0.005, {0.01, 0.08, 0.4, 2}, {0.12, 0.12, 0.1, 0.05}},
    {1, 0.02, true, 0.2, {0.01, 0.08, 0.4, 2}, {0.09, 0.09, 0.075, 0.04}},
    {1, 0.02, true, 5, {0.01, 0.1, 1}, {0.03, 0.03, 0.03}},
    /* They hold in part. */
    {0.6, 0.1, true, 0.5, {0.08, 0.4, 2}, {0.03, 0.03, 0.03}},
    {0.8, 0.15, false, OPEN_OFFSET_VARIANCE, {0.08, 0.4, 2}, {0.02, 0.02, 0.02}},
    /* They are a start. */
    {1, 0.15, true, OPEN_OFFSET_VARIANCE, {10, 50, 250, 1250}, {0.01, 0.01, 0.01, 0.002}},
};
/* For one whose scale these rows have set. */
static const Line RESCALED[] = {
    {1, 0.05, true, 0.03, {0.02, 0.1, 0.4, 2, 10, 50, 250}, {0.05, 0.1, 0.2, 0.3, 0.3, 0.1, 0.02}},
    {1, 0.05, false, OPEN_OFFSET_VARIANCE, {0.02, 0.1, 0.4, 2, 10, 50, 250, 1250}, {0.05, 0.1, 0.2, 0.3, 0.3, 0.1, 0.02, 0.002}},
};
/* A source's training goes on. These variances are what drift adds, as parts of its prior. */
static const Line GOING_ON = {1, 5, true, OPEN_OFFSET_VARIANCE, {0, 0.01, 0.1}, {0.9, 0.05, 0.04}};
/* clang-format on */

/* Factors on the weights. */
static const double OF_TRUST = 0.05, OF_SAME_PLACE = 40, OF_OTHER_PLACE = 0.1;

/* With more variance, the most probable function of classes keeps its direction, and is hard to find. */
static const double MOST_FOR_CLASSES = 2000;

static size_t add_line(const Line *line, double factor, double unit, double most, Hypothesis *hypotheses) {
    size_t count = 0;
    for (; count < MOST_CASES && line->weights[count] > 0 && (count == 0 || unit * line->variances[count] <= most);
         count++)
        hypotheses[count] = (Hypothesis){line->slope,
                                         line->slope_variance,
                                         line->keeps_level,
                                         line->offset_variance,
                                         unit * line->variances[count],
                                         false,
                                         log(factor * line->weights[count])};
    return count;
}

/* The two on either side of a variance. */
static size_t keep_neighbours(double variance, size_t count, Hypothesis *hypotheses) {
    size_t first = 0;
    while (first + 2 < count && hypotheses[first + 1].variance < variance)
        first++;
    hypotheses[0] = hypotheses[first];
    hypotheses[1] = hypotheses[first + 1];
    return 2;
}

size_t hypotheses_list(const Knowledge *knowledge, Hypothesis *hypotheses) {
    double unit = variance_unit(knowledge->n_outputs),
           most = knowledge->n_outputs > 1 ? MOST_FOR_CLASSES : (double)INFINITY;
    size_t count =
        knowledge->needs_guide ? 0 : add_line(&OF_NO_USE, knowledge->is_trusted ? OF_TRUST : 1, unit, most, hypotheses);
    if (knowledge->learnt > 0)
        return keep_neighbours(knowledge->learnt, count, hypotheses);
    const Line *lines = knowledge->is_calibrated ? CALIBRATED : RESCALED;
    size_t n_lines = (knowledge->is_calibrated ? sizeof CALIBRATED : sizeof RESCALED) / sizeof *lines;
    for (size_t i = 0; knowledge->has_guide && i < n_lines; i++)
        count += add_line(&lines[i], 1, unit, most, hypotheses + count);
    size_t first = count;
    if (knowledge->rows_behind > 0)
        count += add_line(&GOING_ON, OF_OTHER_PLACE * pow(OF_SAME_PLACE / OF_OTHER_PLACE, knowledge->sameness), 1, most,
                          hypotheses + count);
    for (Hypothesis *going_on = hypotheses + first; going_on < hypotheses + count; going_on++) {
        going_on->continues = true;
        going_on->slope_variance = fmin(0.1, going_on->slope_variance / knowledge->rows_behind);
        going_on->offset_variance *= going_on->variance;
        going_on->variance *= knowledge->variance;
    }
    return count;
}
