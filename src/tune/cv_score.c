#include "tune/cv_score.h"

#include "data/folds.h"
#include "fit/duals.h"
#include "kernel/products.h"

#include <math.h>

/* With many rows, fewer folds are run: once ENOUGH_JUDGED rows are held out, more would add little. */
enum { FOLDS = 5, ENOUGH_JUDGED = 2000, ENOUGH_JUDGED_BRIEFLY = 300, ITERATIONS_PER_ROW = 100 };
/* Margins need no more digits than this. */
static const double TOLERANCE = 0.02;
/* A margin counts as near within this part of the usual margin. More rows than FEW_JUDGED need less smoothing. */
static const double NEARNESS = 0.3, FEW_JUDGED = 50;

enum { SOME_BOUNDED, NONE_BOUNDED, MOST_BOUNDED };

/* A class's only row is never held out. */
static void deal_folds(Arena *arena, CvScorer *cv, Classes *own, size_t *rows) {
    const Plan *plan = &cv->plan;
    size_t largest = 1;
    for (size_t c = 0; c < plan->n_own_classes; c++) {
        size_t size = plan_own_size(plan, c), start = own->starts[own->count];
        for (size_t i = 0; i < size; i++)
            rows[start + i] = plan->classes.starts[c] + i;
        if (size > 1)
            own->starts[++own->count] = start + size;
        largest = larger_size(largest, size);
    }
    for (size_t row = 0; row < plan->count; row++)
        cv->fold_of[row] = NEVER_HELD_OUT;
    size_t dealt = smaller_size(FOLDS, largest);
    Random random = random_stream(cv->settings->seed, STREAM_TUNING, 0);
    cv->looks_forward = folds_deal(arena, &random, (Dealt){own->starts, own->count, rows, plan->keys, plan->origins},
                                   dealt, cv->fold_of);
    size_t enough = cv->settings->searches_briefly ? ENOUGH_JUDGED_BRIEFLY : ENOUGH_JUDGED;
    cv->n_folds =
        cv->looks_forward ? dealt : smaller_size(dealt, divide_up(enough * dealt, own->starts[own->count] + 1));
}

/* The plan's weights may already balance the classes, which plain accuracy must undo. */
static void weigh_rows(CvScorer *cv, const Classes *own, const size_t *rows, double *weights) {
    size_t count = own->starts[own->count];
    for (size_t i = 0; i < count; i++)
        weights[i] = cv->plan.weights[rows[i]];
    weights_to_shares(own, metric_of(cv->settings) == METRIC_BALANCED, weights);
    for (size_t c = 0; cv->settings->balanced && metric_of(cv->settings) == METRIC_ACCURACY && c < own->count; c++)
        for (size_t i = own->starts[c]; i < own->starts[c + 1]; i++)
            weights[i] *= (double)(class_size(own, c) * own->count) / (double)count;
    for (size_t i = 0; i < count; i++) {
        cv->shares[rows[i]] = weights[i];
        cv->n_judged += cv->fold_of[rows[i]] < cv->n_folds;
    }
}

bool cv_open(Run *run, Arena *arena, const Plan *plan, const Settings *settings, CvScorer *cv) {
    *cv = (CvScorer){.run = run, .settings = settings, .plan = *plan};
    Classes own = {.starts = arena_array(arena, plan->classes.count + 1, sizeof(size_t))};
    size_t *rows = arena_buffer(arena, plan->count, sizeof *rows);
    double *weights = arena_buffer(arena, plan->count, sizeof *weights);
    cv->fold_of = arena_buffer(arena, plan->count, sizeof(size_t));
    cv->shares = arena_array(arena, plan->count, sizeof(double));
    PairResults table;
    if (!pair_results_new(run, arena, plan, &table))
        return false;
    cv->margins = table.coefficients;
    cv->pairs = table.pairs;
    for (size_t i = 0; i < plan->count * row_width(plan->classes.count); i++)
        cv->margins[i] = NAN;
    deal_folds(arena, cv, &own, rows);
    if (own.count == 0 || plan->classes.count < 2)
        return true;
    weigh_rows(cv, &own, rows, weights);
    cv->offsets = arena_array(arena, pair_count(plan->classes.count) + 1, sizeof(size_t));
    for (size_t pair = 0; cv->offsets && pair < pair_count(plan->classes.count); pair++)
        cv->offsets[pair + 1] = cv->offsets[pair] + cv->pairs[pair].rows;
    cv->states = arena_array(arena, cv->n_folds, pair_count(plan->classes.count));
    cv->is_idle = arena_array(arena, pair_count(plan->classes.count), sizeof(bool));
    cv->betas = arena_array(arena, cv->n_folds * plan->count, row_width(plan->classes.count) * sizeof(double));
    return run_granted(run, arena) &&
           products_compute(run, arena, &plan->kernel, plan->scaled, plan->count, &cv->products);
}

void cv_close(CvScorer *cv) {
    if (cv->is_open)
        matrix_close(&cv->matrix);
    cv->is_open = false;
}

/* What a class's own rows lose to the fold goes to the others, so that the classes keep their balance.
 * Returns whether any row is held out. */
static bool bounds_without(const CvScorer *cv, const Pair *pair, size_t fold, double *bound) {
    const Plan *plan = &cv->plan;
    double all[2] = {0, 0}, left[2] = {0, 0};
    bool any = false;
    for (size_t i = 0; i < pair->count; i++) {
        size_t row = pair_row(plan, pair, i);
        any |= cv->fold_of[row] == fold;
        bound[i] = fold_trains_on(cv->looks_forward, cv->fold_of[row], fold) ? pair->bound[i] : 0;
        if (plan->source_of[row] == OWN_ROW) {
            all[i >= pair->n_first] += pair->bound[i];
            left[i >= pair->n_first] += bound[i];
        }
    }
    double gains[2] = {all[0] / left[0], all[1] / left[1]};
    for (size_t i = 0; i < pair->count; i++)
        if (bound[i] > 0 && plan->source_of[pair_row(plan, pair, i)] == OWN_ROW)
            bound[i] *= gains[i >= pair->n_first];
    return any;
}

static bool solve_fold(const CvScorer *cv, const Pair *pair, const Problem *problem, size_t fold, Solution *solution) {
    const Plan *plan = &cv->plan;
    double *betas = cv->betas + fold * plan->count * row_width(plan->classes.count) +
                    cv->offsets[pair_index(plan->classes.count, pair->first, pair->second)];
    uint8_t *state = cv->states + fold * pair_count(plan->classes.count) +
                     pair_index(plan->classes.count, pair->first, pair->second);
    /* A higher C leaves a solution that is within its bounds as it is, and scales one that is mostly at them. */
    if (cv->rise > 0 && *state == NONE_BOUNDED)
        return true;
    for (size_t i = 0; i < pair->count; i++)
        solution->beta[i] = betas[i] * (cv->rise > 0 && *state == MOST_BOUNDED ? cv->rise * (1 + 1e-14) : 1);
    dual_start(plan, pair, problem->bound, solution->beta);
    if (!pair_solve(cv->run, plan, pair, problem, solution))
        return false;
    size_t vectors = 0, bounded = 0;
    for (size_t i = 0; i < pair->count; i++) {
        vectors += solution->beta[i] != 0;
        bounded += solution->beta[i] != 0 && fabs(solution->beta[i]) >= problem->bound[i];
        betas[i] = solution->beta[i];
        if (cv->fold_of[pair_row(plan, pair, i)] == fold)
            cv->margins[pair_entry(plan, pair, i)] = (i < pair->n_first ? 1 : -1) * solution->decisions[i];
    }
    *state = bounded == 0 && solution->converged ? NONE_BOUNDED : 2 * bounded > vectors ? MOST_BOUNDED : SOME_BOUNDED;
    return true;
}

typedef struct {
    const CvScorer *cv;
    const Pair *pair;
    Problem problem;
    size_t per_task;
} FoldTasks;

static void try_folds(void *context, size_t task) {
    const FoldTasks *folds = context;
    const CvScorer *cv = folds->cv;
    size_t count = folds->pair->count;
    Arena arena = {0};
    double *room = arena_buffer(&arena, 3 * count, sizeof *room);
    Problem problem = folds->problem;
    problem.bound = room;
    bool ok = run_granted(cv->run, &arena);
    for (size_t fold = task * folds->per_task; ok && fold < (task + 1) * folds->per_task; fold++)
        ok = !bounds_without(cv, folds->pair, fold, room) ||
             solve_fold(cv, folds->pair, &problem, fold,
                        &(Solution){.beta = room + count, .decisions = room + 2 * count});
    arena_free(&arena);
}

/* A small pair's folds take turns, over one kept kernel. A large pair's run side by side, unless the method has its own
 * solve, which writes to the pair. */
static void try_pair(CvScorer *cv, size_t index) {
    Arena arena = {0};
    Gram kept = {0};
    Pair pair;
    if (pair_pose(cv->run, &arena, &cv->plan, cv->pairs[index].first, cv->pairs[index].second, &pair)) {
        bool in_turn = cv->plan.solve || pair.count <= WHOLE_SET;
        Problem problem = pair_problem(&cv->plan, &pair, &cv->matrix, cv->settings);
        problem.kept = in_turn && !cv->plan.solve ? &kept : NULL;
        if (cv->plan.targets)
            problem.tolerance = TOLERANCE / 4 * plan_spread(&cv->plan);
        else if (cv->plan.type == SVM_C_SVC) /* the margin of nu-SVC may be far under 1 */
            problem.tolerance = fmax(problem.tolerance, TOLERANCE);
        problem.most_iterations = ITERATIONS_PER_ROW * pair.count;
        problem.progress = cv->progress / (double)(cv->n_folds * pair_count(cv->plan.classes.count));
        FoldTasks folds = {cv, &pair, problem, in_turn ? cv->n_folds : 1};
        run_tasks(cv->run, in_turn ? 1 : cv->n_folds, try_folds, &folds);
    }
    gram_close(&kept);
    arena_free(&arena);
}

/* Neighbouring pairs write to the same cache lines, so with many classes they go to one thread. */
static size_t pairs_per_task(const CvScorer *cv) {
    return divide_up(pair_count(cv->plan.classes.count), 256);
}

static void try_pairs(void *context, size_t task) {
    CvScorer *cv = context;
    size_t end = smaller_size(pair_count(cv->plan.classes.count), (task + 1) * pairs_per_task(cv));
    for (size_t index = task * pairs_per_task(cv); index < end; index++)
        if (!cv->is_idle[index] && run_continues(cv->run))
            try_pair(cv, index);
}

/* A row is right if it wins against every other class. */
static double worst_held_out(const CvScorer *cv, size_t row) {
    size_t columns = row_width(cv->plan.classes.count);
    double least = INFINITY;
    for (size_t column = 0; column < columns; column++)
        if (cv->margins[row * columns + column] < least)
            least = cv->margins[row * columns + column];
    return least;
}

static double count_errors(const CvScorer *cv) {
    double total = 0, usual = 0, errors = 0;
    for (size_t row = 0; row < cv->plan.count; row++) {
        if (cv->fold_of[row] < cv->n_folds) {
            total += cv->shares[row];
            usual += cv->shares[row] * fabs(worst_held_out(cv, row));
        }
    }
    double near = NEARNESS * usual / total * fmin(1, sqrt(FEW_JUDGED / (double)cv->n_judged)) + 1e-300;
    for (size_t row = 0; row < cv->plan.count; row++)
        if (cv->fold_of[row] < cv->n_folds)
            errors += cv->shares[row] / (1 + exp(worst_held_out(cv, row) / near));
    return errors / total * (double)cv->n_judged;
}

static double score_values(const CvScorer *cv) {
    double total = 0, squares = 0, spread = plan_spread(&cv->plan);
    for (size_t row = 0; row < cv->plan.count; row++) {
        if (cv->fold_of[row] < cv->n_folds) {
            total += cv->shares[row];
            squares += cv->shares[row] * pow((cv->margins[row] - cv->plan.targets[row]) / spread, 2);
        }
    }
    return (double)cv->n_judged / 4 * log(squares / total + 1e-6);
}

bool cv_score(CvScorer *cv, double progress, double *errors) {
    const Plan *plan = &cv->plan;
    bool is_alike = cv->is_open && cv->last_gamma == plan->kernel.gamma &&
                    cv->last_method_param == plan->method_param && cv->last_tube == plan->tube && !plan->solve &&
                    plan->type != SVM_NU_SVR;
    cv->rise = is_alike && plan->cost >= cv->last_cost ? plan->cost / cv->last_cost : 0;
    cv->last_method_param = plan->method_param;
    cv->last_tube = plan->tube;
    cv->last_cost = plan->cost;
    if (!cv->is_open || cv->last_gamma != plan->kernel.gamma) {
        cv_close(cv);
        cv->is_open = true;
        cv->last_gamma = plan->kernel.gamma;
        if (!matrix_open(cv->run, &cv->matrix, &plan->kernel, plan->scaled, &plan->classes, &cv->products,
                         cv->settings->cache))
            return false;
    }
    cv->progress = progress;
    if (!run_tasks(cv->run, divide_up(pair_count(plan->classes.count), pairs_per_task(cv)), try_pairs, cv))
        return false;
    *errors = plan->targets ? score_values(cv) : count_errors(cv);
    return true;
}

/* Keeps the pairs that give a row its few least margins. Its other margins no longer count. */
static void keep_closest_rivals(CvScorer *cv, size_t row, size_t own) {
    enum { RIVALS = 3 };
    size_t n_classes = cv->plan.classes.count;
    double passed = -INFINITY;
    for (size_t rank = 0; rank < RIVALS; rank++) {
        double least = INFINITY;
        size_t rival = own;
        for (size_t other = 0; other < n_classes; other++) {
            double margin = other == own ? (double)NAN : cv->margins[coefficient_index(n_classes, row, own, other)];
            if (margin > passed && margin < least) {
                least = margin;
                rival = other;
            }
        }
        if (rival != own)
            cv->is_idle[pair_index(n_classes, own, rival)] = false;
        passed = least;
    }
}

void cv_drop_idle_pairs(CvScorer *cv) {
    enum { MANY_CLASSES = 32 };
    const Classes *classes = &cv->plan.classes;
    if (classes->count < MANY_CLASSES)
        return;
    for (size_t pair = 0; pair < pair_count(classes->count); pair++)
        cv->is_idle[pair] = true;
    for (size_t row = 0; row < cv->plan.count; row++)
        if (cv->fold_of[row] < cv->n_folds)
            keep_closest_rivals(cv, row, class_of_row(classes->starts, row));
    for (size_t row = 0; row < cv->plan.count; row++)
        for (size_t own = class_of_row(classes->starts, row), other = 0; other < classes->count; other++)
            if (other != own && cv->is_idle[pair_index(classes->count, own, other)])
                cv->margins[coefficient_index(classes->count, row, own, other)] = NAN;
}
