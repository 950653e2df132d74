/* Settings lie on a lattice in their logarithms, around a usual point that suits the data's scale. Each has a score:
 * its held-out errors, plus a penalty for its distance from the usual point. The search spreads out from the good
 * points, and the result is the mean of all under the weights exp(-score). So many rows pick the best point, and a few
 * rows, whose best point is mostly chance, move the usual one only a little. */
#include "tune/search.h"

#include "data/moments.h"
#include "tune/cv_score.h"
#include "tune/sample.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The third is the tube, or the method's parameter. No plan has both. */
enum { COST, GAMMA, THIRD, AXES };
enum { MOST_POINTS = 40, SAMPLED_DISTANCES = 200 };

/* Gamma is in units of 1 / the features' total variance, and C of 1 / the variance in the kernel's space. The more
 * classes share that variance, the closer two of them lie, and the higher a C they need. */
static const double USUAL_GAMMA = 0.35, USUAL_COST_PER_CLASS = 0.75, MOST_USUAL_COST = 4.5;
/* What one step multiplies C, gamma and the third by, and the penalty for one step squared. */
static const double STEPS[AXES] = {4, 3, 4}, PENALTIES[AXES] = {0.25, 0.5, 0.5};
/* The search goes on from each point whose score is within this of the best. */
static const double REACH = 0.5;
/* Sources may raise the variance that sets gamma to this many times the data's own. */
static const double MOST_VARIANCE_GAIN = 4;

typedef struct {
    double at[AXES];
    double score;
    bool has_spread;
} Point;

typedef struct {
    const SearchTask *task;
    const Plan *plan;
    double usual_gamma, usual_third, mean_weight, progress_left;
    CvScorer cv;
    size_t count;
    Point points[MOST_POINTS];
} Search;

static bool measure_scale(Run *run, Arena *arena, Search *search) {
    const Plan *plan = search->plan;
    Row *own = arena_buffer(arena, plan->count, sizeof *own);
    size_t n_own = plan_own_rows(plan, plan->scaled, own);
    for (size_t row = 0; row < plan->count; row++)
        search->mean_weight += plan->source_of[row] == OWN_ROW ? plan->weights[row] : 0;
    search->mean_weight /= (double)n_own;
    search->usual_gamma = search->task->usual_gamma;
    if (search->task->frees_gamma && own && search->task->usual_gamma == 0) {
        double variance = total_variance(arena, own, n_own);
        if (n_own < plan->count)
            variance = fmin(total_variance(arena, plan->scaled, plan->count),
                            variance > 0 && plan->n_own_classes == plan->classes.count ? MOST_VARIANCE_GAIN * variance
                                                                                       : (double)INFINITY);
        search->usual_gamma = variance > 0 ? USUAL_GAMMA / variance : 1;
        if (!arena->failed && !isnormal(search->usual_gamma))
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                            "the features are too large or too small to give a gamma; scale them");
    }
    return run_granted(run, arena);
}

/* Half the mean squared distance between rows, in the kernel's space. */
static double kernel_variance(const Plan *plan) {
    double sum = 0;
    for (size_t i = 0; i < SAMPLED_DISTANCES; i++) {
        size_t row = i * plan->count / SAMPLED_DISTANCES;
        const Row *a = &plan->scaled[row],
                  *b = &plan->scaled[(row + 1 + i * 7919 % larger_size(plan->count - 1, 1)) % plan->count];
        sum += fabs(kernel_value(&plan->kernel, a, a) + kernel_value(&plan->kernel, b, b) -
                    2 * kernel_value(&plan->kernel, a, b));
    }
    return isnormal(sum) ? sum / (2 * SAMPLED_DISTANCES) : 1;
}

double three_digits(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.3g", value);
    return strtod(text, NULL);
}

static void move_to(const Search *search, const double *at, Plan *plan) {
    const SearchTask *task = search->task;
    if (task->frees_tube || task->frees_method_param)
        *(task->frees_tube ? &plan->tube : &plan->method_param) =
            three_digits(search->usual_third * pow(STEPS[THIRD], at[THIRD]));
    if (task->frees_gamma)
        plan->kernel.gamma = three_digits(search->usual_gamma * pow(STEPS[GAMMA], at[GAMMA]));
    if (task->frees_cost) {
        double usual = fmin(MOST_USUAL_COST, USUAL_COST_PER_CLASS * (double)plan->classes.count);
        usual *= plan->targets ? plan_spread(plan) : 1;
        double factor = pow(STEPS[COST], at[COST]);
        double cost = task->usual_cost > 0 ? factor * task->usual_cost
                                           : usual * factor / (kernel_variance(plan) * search->mean_weight);
        plan->cost = three_digits(fmax(task->least_cost, cost));
    }
}

static bool visit(Search *search, Point point) {
    for (const Point *seen = search->points; seen < search->points + search->count; seen++)
        if (seen->at[COST] == point.at[COST] && seen->at[GAMMA] == point.at[GAMMA] &&
            seen->at[THIRD] == point.at[THIRD])
            return true;
    if (search->count == MOST_POINTS)
        return true;
    double progress = search->progress_left / 8;
    search->progress_left -= progress;
    move_to(search, point.at, &search->cv.plan);
    if (!cv_score(&search->cv, progress, &point.score))
        return false;
    for (size_t axis = 0; axis < AXES; axis++)
        point.score += PENALTIES[axis] * point.at[axis] * point.at[axis];
    if (search->count == 0)
        cv_drop_idle_pairs(&search->cv);
    point.has_spread = false;
    search->points[search->count++] = point;
    return true;
}

static double best_score(const Search *search) {
    double best = INFINITY;
    for (size_t i = 0; i < search->count; i++)
        best = fmin(best, search->points[i].score);
    return best;
}

static Point *next_to_spread(Search *search) {
    Point *next = NULL;
    for (Point *point = search->points; point < search->points + search->count; point++)
        if (!point->has_spread && (!next || point->score < next->score))
            next = point;
    return next && next->score <= best_score(search) + REACH ? next : NULL;
}

static bool explore(Search *search) {
    bool frees[AXES] = {search->task->frees_cost, search->task->frees_gamma,
                        search->task->frees_tube || search->task->frees_method_param};
    bool ok = visit(search, (Point){0});
    for (Point *from; ok && (from = next_to_spread(search));) {
        from->has_spread = true;
        for (size_t move = 0; ok && move < 2 * (size_t)AXES; move++) {
            Point point = *from;
            point.at[move / 2] += move % 2 ? 1 : -1;
            ok = !frees[move / 2] || visit(search, point);
        }
    }
    return ok;
}

static void average_points(const Search *search, double *at) {
    double best = best_score(search), total = 0;
    for (size_t i = 0; i < search->count; i++)
        total += exp(best - search->points[i].score);
    for (size_t i = 0; i < search->count; i++)
        for (size_t axis = 0; axis < AXES; axis++)
            at[axis] += search->points[i].at[axis] * exp(best - search->points[i].score) / total;
}

bool search_settings(Run *run, const SearchTask *task, const Settings *settings, Plan *plan) {
    Arena arena = {0};
    Search search = {.task = task,
                     .plan = plan,
                     .usual_third = task->frees_tube ? plan->tube : plan->method_param,
                     .progress_left = task->progress};
    double at[AXES] = {0};
    if (measure_scale(run, &arena, &search)) {
        move_to(&search, at, plan);
        Plan sample = *plan;
        if (!task->takes_usual && (!task->may_sample || plan_sample(run, &arena, plan, settings->seed, &sample)) &&
            cv_open(run, &arena, &sample, settings, &search.cv) && search.cv.n_judged > 0 && explore(&search)) {
            average_points(&search, at);
            move_to(&search, at, plan);
        }
    }
    cv_close(&search.cv);
    run_advance(run, search.progress_left);
    arena_free(&arena);
    return run_ok(run);
}
