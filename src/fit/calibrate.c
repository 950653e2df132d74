#include "fit/calibrate.h"

#include "base/ranking.h"
#include "data/folds.h"
#include "fit/duals.h"
#include "fit/pair.h"

#include <math.h>

/* Some of the pair's variables, by class. */
typedef struct {
    size_t *variables;
    size_t starts[3];
    double *decisions;
    bool gave_up;
} Sample;

/* The rows in new data's domain, and of those if `own` only the target's own that are a fair sample. */
static Sample take_sample(Arena *arena, const Solved *solved, bool own) {
    const Pair *pair = solved->pair;
    Sample sample = {.variables = arena_buffer(arena, pair->count, sizeof(size_t))};
    sample.decisions = arena_buffer(arena, pair->count, sizeof(double));
    for (size_t i = 0; i < pair->count && !arena->failed; i++) {
        const Plan *plan = solved->plan;
        size_t row = pair_row(plan, pair, i);
        bool is_own = plan->source_of[row] == OWN_ROW && (!solved->n_sampled || plan->origins[row] < solved->n_sampled);
        if (own ? is_own : pair->form.n_domains == 0 || pair->form.domain[i] == 0) {
            sample.variables[sample.starts[2]++] = i;
            sample.starts[1] += i < pair->n_first;
        }
    }
    return sample;
}

static void keep_held_out(const size_t *fold_of, Sample *sample) {
    size_t n_first = 0, kept = 0;
    for (size_t i = 0; i < sample->starts[2]; i++) {
        if (fold_of[sample->variables[i]] < CALIBRATION_FOLDS) {
            n_first += i < sample->starts[1];
            sample->variables[kept] = sample->variables[i];
            sample->decisions[kept++] = sample->decisions[i];
        }
    }
    sample->starts[1] = n_first;
    sample->starts[2] = kept;
}

typedef struct {
    Run *run;
    const Plan *plan;
    FoldProblem *shared;
    const size_t *fold_of; /* per variable of the whole pair */
    bool looks_forward;
    double *decisions; /* the same: without the variable's fold */
    bool gave_up[CALIBRATION_FOLDS];
} FoldWork;

static void solve_fold(void *context, size_t fold) {
    FoldWork *work = context;
    const Pair *pair = &work->shared->pair;
    const size_t *variables = work->shared->variables;
    Arena arena = {0};
    double *bound = arena_buffer(&arena, pair->count, sizeof *bound);
    Solution solution = {arena_copy(&arena, pair->start, pair->count, sizeof(double)),
                         arena_buffer(&arena, pair->count, sizeof(double))};
    Problem problem = work->shared->problem;
    problem.bound = bound;
    if (run_granted(work->run, &arena)) {
        for (size_t i = 0; i < pair->count; i++)
            bound[i] = fold_trains_on(work->looks_forward, work->fold_of[variables[i]], fold) ? pair->bound[i] : 0;
        dual_start(work->plan, pair, bound, solution.beta);
        pair_solve(work->run, work->plan, pair, &problem, &solution);
    }
    work->gave_up[fold] = !solution.converged;
    for (size_t i = 0; run_ok(work->run) && i < pair->count; i++)
        if (work->fold_of[variables[i]] == fold)
            work->decisions[variables[i]] = solution.decisions[i];
    arena_free(&arena);
}

/* A small pair's folds take turns, over one kept kernel. So do those of a method that writes to the pair. */
static bool solve_folds(FoldWork *work) {
    if (work->shared->pair.count > WHOLE_SET && !work->plan->solve)
        return run_tasks(work->run, CALIBRATION_FOLDS, solve_fold, work);
    Gram kept = {0};
    work->shared->problem.kept = work->plan->solve || work->plan->type == SVM_NU_SVR ? NULL : &kept;
    for (size_t fold = 0; fold < CALIBRATION_FOLDS && run_ok(work->run); fold++)
        solve_fold(work, fold);
    work->shared->problem.kept = NULL;
    gram_close(&kept);
    return run_ok(work->run);
}

static bool hold_out(Run *run, Arena *arena, const Solved *solved, uint64_t seed, Sample *sample) {
    const Pair *pair = solved->pair;
    const Plan *plan = solved->plan;
    size_t *fold_of = arena_buffer(arena, pair->count, sizeof *fold_of);
    size_t *origins = arena_buffer(arena, pair->count, sizeof *origins);
    FoldProblem shared;
    FoldWork work = {run, plan, &shared, fold_of,
                     .decisions = arena_copy(arena, solved->solution->decisions, pair->count, sizeof(double))};
    if (!run_granted(run, arena))
        return false;
    for (size_t i = 0; i < pair->count; i++) {
        fold_of[i] = NEVER_HELD_OUT; /* for a carried row */
        origins[i] = plan->origins[pair_row(plan, pair, i)];
    }
    Random random = random_stream(seed, STREAM_PLATT, pair_index(plan->classes.count, pair->first, pair->second));
    work.looks_forward = folds_deal(arena, &random, (Dealt){sample->starts, 2, sample->variables, plan->keys, origins},
                                    CALIBRATION_FOLDS, fold_of);
    bool ok = fold_problem_open(run, arena, solved, &shared) && solve_folds(&work);
    fold_problem_close(&shared);
    for (size_t fold = 0; fold < CALIBRATION_FOLDS; fold++)
        sample->gave_up |= work.gave_up[fold];
    for (size_t i = 0; i < sample->starts[2]; i++)
        sample->decisions[i] = work.decisions[sample->variables[i]];
    keep_held_out(fold_of, sample);
    return ok;
}

static bool rises(Sigmoid sigmoid) {
    return sigmoid.a < 0 && isfinite(sigmoid.a) && isfinite(sigmoid.b);
}

bool calibrate_pair(Run *run, Arena *arena, const Solved *solved, uint64_t seed, Sigmoid *sigmoid) {
    Sample own = take_sample(arena, solved, true), all = take_sample(arena, solved, false);
    if (!run_granted(run, arena))
        return false;
    if (smaller_size(own.starts[1], own.starts[2] - own.starts[1]) >= CALIBRATION_FOLDS) {
        if (!hold_out(run, arena, solved, seed, &own))
            return false;
        *sigmoid = sigmoid_fit(own.decisions, own.starts[1], own.starts[2]);
        sigmoid->gave_up |= own.gave_up;
        if (rises(*sigmoid))
            return true;
    }
    for (size_t i = 0; i < all.starts[2]; i++)
        all.decisions[i] = solved->solution->decisions[all.variables[i]];
    *sigmoid = sigmoid_fit(all.decisions, all.starts[1], all.starts[2]);
    if (!rises(*sigmoid)) /* the decision values say nothing: nearly the classes' shares */
        *sigmoid = (Sigmoid){-1e-3, log((double)(all.starts[2] - all.starts[1] + 1) / (double)(all.starts[1] + 1))};
    return true;
}

bool measure_noise(Run *run, Arena *arena, const Solved *solved, uint64_t seed, double *noise) {
    Sample own = take_sample(arena, solved, true);
    if (!run_granted(run, arena) || !hold_out(run, arena, solved, seed, &own))
        return false;
    double limit = INFINITY;
    for (int pass = 0; pass < 2; pass++) {
        double sum = 0, count = 0;
        for (size_t i = 0; i < own.starts[2]; i++) {
            double error = fabs(own.decisions[i] - solved->plan->targets[own.variables[i]]);
            sum += error <= limit ? error : 0;
            count += error <= limit;
        }
        *noise = sum / count;
        limit = 5 * M_SQRT2 * *noise;
    }
    return true;
}

bool find_density_marks(Run *run, Arena *arena, const Solved *solved, double *marks) {
    enum { HALF = N_DENSITY_MARKS / 2 };
    size_t count = solved->pair->count, negative = 0;
    Ranked *rising = arena_buffer(arena, count, sizeof *rising);
    if (!run_granted(run, arena))
        return false;
    for (size_t i = 0; i < count; i++) {
        rising[i] = (Ranked){-solved->solution->decisions[i], i};
        negative += solved->solution->decisions[i] < 0;
    }
    ranking_sort(rising, count);
    if (negative < HALF || count - negative < HALF)
        return false;
    double edges[N_DENSITY_MARKS + 1] = {0};
    for (size_t i = 0; i < HALF; i++) {
        edges[i] = -rising[i * negative / HALF].key;
        edges[HALF + 1 + i] = -rising[negative - 1 + (i + 1) * (count - negative) / HALF].key;
    }
    for (size_t i = 0; i < N_DENSITY_MARKS; i++)
        marks[i] = (edges[i] + edges[i + 1]) / 2;
    return true;
}
