#include "fit/pairs.h"

#include "base/ranking.h"
#include "fit/calibrate.h"
#include "fit/duals.h"

#include <math.h>
#include <string.h>

typedef struct {
    Run *run;
    const Plan *plan;
    KernelMatrix *matrix;
    const FitTask *task;
    const PairResults *results;
    Ranked *queue;     /* the larger pairs first */
    double total_rows; /* over all pairs */
} Work;

bool pair_results_new(Run *run, Arena *arena, const Plan *plan, PairResults *results) {
    const Classes *classes = &plan->classes;
    results->coefficients = arena_array(arena, plan->count, row_width(classes->count) * sizeof(double));
    results->mixes = arena_array(arena, pair_count(classes->count), plan->n_mixed * sizeof(double));
    PairResult *next = results->pairs = arena_array(arena, pair_count(classes->count), sizeof *next);
    for (size_t a = 0; next && a < classes->count; a++)
        for (size_t b = a + 1; b < classes->count; b++)
            *next++ = (PairResult){.first = a, .second = b, .rows = class_size(classes, a) + class_size(classes, b)};
    if (results->pairs && plan->type == SVM_ONE_CLASS)
        results->pairs->density_marks = arena_buffer(arena, N_DENSITY_MARKS, sizeof(double));
    return run_granted(run, arena);
}

static void start_from_source(const Plan *plan, const double *margins, const Pair *pair) {
    if (!margins || isnan(margins[pair_entry(plan, pair, 0)]))
        return;
    for (size_t i = 0; i < pair->count; i++)
        pair->start[i] = margins[pair_entry(plan, pair, i)];
    start_from_margins(pair->start, pair->bound, pair->n_first, pair->count);
}

static void start_from_last_model(const Plan *plan, const double *starts, const Pair *pair) {
    const KernelForm *form = &pair->form;
    for (size_t i = 0; i < pair->count; i++) {
        double coefficient = starts[pair_entry(plan, pair, i)];
        double coupling = form->n_domains ? form->coupling[form->domain[i]] : 1;
        pair->start[i] = coupling > 0 ? (i < pair->n_first ? 1 : -1) * coefficient / coupling : 0;
    }
    dual_start(plan, pair, pair->bound, pair->start);
}

/* K'(x_i, new row) = m(d_i, 0) K + z_i' L (1, 0 ...): the first part scales a coefficient, and the second joins rho. */
static void fold_form(const Work *work, const Pair *pair, const Solution *solution, PairResult *result) {
    const KernelForm *form = &pair->form;
    result->rho = solution->rho;
    for (size_t i = 0; i < pair->count; i++) {
        double beta = solution->beta[i];
        work->results->coefficients[pair_entry(work->plan, pair, i)] =
            form->n_domains ? beta * form->coupling[form->domain[i]] : beta;
        for (size_t a = 0; beta != 0 && a < form->rank; a++)
            result->rho -= beta * form->factors[i * form->rank + a] * form->core[a];
    }
}

static void summarise(const Plan *plan, const Pair *pair, const Solution *solution, PairResult *result) {
    double total = 0, unit = plan->type == SVM_NU_SVC ? solution->margin : 1;
    bool same_bounds = true;
    result->vectors = result->bounded_vectors = 0;
    for (size_t i = 0; i < pair->count; i++) {
        double alpha = fabs(solution->beta[i]);
        total += alpha;
        result->vectors += alpha > 0;
        result->bounded_vectors += alpha > 0 && alpha >= pair->bound[i] / unit;
        same_bounds &= pair->bound[i] == pair->bound[0];
    }
    bool settles_nu = same_bounds && (plan->type == SVM_C_SVC || plan->type == SVM_EPSILON_SVR);
    result->nu = settles_nu ? total / (pair->bound[0] * (double)pair->count) : (double)NAN;
    result->cost = plan->type == SVM_NU_SVC ? 1 / solution->margin : (double)NAN;
    result->tube = plan->type == SVM_NU_SVR ? -solution->margin : (double)NAN;
    result->objective = solution->objective;
    result->iterations = solution->iterations;
    result->converged = solution->converged;
    result->screened = solution->screened;
}

static void calibrate(const Work *work, Arena *arena, const Solved *solved, PairResult *result) {
    const Settings *settings = work->task->settings;
    const Plan *plan = solved->plan;
    if (settings->probability && plan->type == SVM_ONE_CLASS &&
        !find_density_marks(work->run, arena, solved, result->density_marks))
        result->density_marks = NULL;
    if (settings->probability && plan->targets)
        measure_noise(work->run, arena, solved, settings->seed, &result->noise);
    if (settings->probability && type_is_classifier((int)plan->type))
        calibrate_pair(work->run, arena, solved, settings->seed, &result->sigmoid);
}

static void solve_pair(const Work *work, Arena *arena, PairResult *result) {
    const FitTask *task = work->task;
    const Plan *plan = work->plan;
    const Settings *settings = task->settings;
    Pair pair;
    if (!pair_pose(work->run, arena, plan, result->first, result->second, &pair))
        return;
    if (task->starts)
        start_from_last_model(plan, task->starts, &pair);
    else
        start_from_source(plan, task->margins, &pair);
    Problem problem = pair_problem(plan, &pair, work->matrix, settings);
    problem.progress =
        task->progress * (double)pair.count / work->total_rows / (settings->probability ? CALIBRATION_FOLDS + 1 : 1);
    problem.has_rough_decisions = !plan->solve;
    Solution solution = {.beta = pair.start};
    if (settings->probability)
        solution.decisions = arena_buffer(arena, pair.count, sizeof(double));
    if (!run_granted(work->run, arena) || !pair_solve(work->run, plan, &pair, &problem, &solution))
        return;
    if (plan->type == SVM_NU_SVC && solution.margin == 0) {
        const Classes *classes = &plan->classes;
        run_record(work->run, ACCGEN_ERR_ARGUMENT,
                   "with nu = %g the classes %.100s and %.100s have no margin, so the coefficients are not finite; "
                   "raise nu, or use C-SVC",
                   plan->nu, spell(&plan->names, classes->labels[pair.first]).text,
                   spell(&plan->names, classes->labels[pair.second]).text);
        return;
    }
    fold_form(work, &pair, &solution, result);
    summarise(plan, &pair, &solution, result);
    memcpy(work->results->mixes + (size_t)(result - work->results->pairs) * plan->n_mixed, pair.mix,
           plan->n_mixed * sizeof(double));
    calibrate(work, arena, &(Solved){plan, &pair, &problem, &solution, task->n_sampled}, result);
}

static void solve_queued(void *context, size_t index) {
    const Work *work = context;
    Arena arena = {0};
    if (run_continues(work->run))
        solve_pair(work, &arena, &work->results->pairs[work->queue[index].index]);
    arena_free(&arena);
}

bool pairs_solve(Run *run, const Plan *plan, KernelMatrix *matrix, const FitTask *task, const PairResults *results) {
    Arena arena = {0};
    size_t n_classes = plan->classes.count, count = pair_count(n_classes);
    Work work = {run,
                 plan,
                 matrix,
                 task,
                 results,
                 arena_buffer(&arena, count, sizeof(Ranked)),
                 (double)plan->count * (double)(n_classes - 1)};
    if (run_granted(run, &arena)) {
        for (size_t pair = 0; pair < count; pair++)
            work.queue[pair] = (Ranked){(double)results->pairs[pair].rows, pair};
        ranking_sort(work.queue, count);
        run_tasks(run, count, solve_queued, &work);
    }
    arena_free(&arena);
    return run_ok(run);
}
