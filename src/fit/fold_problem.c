#include "fit/fold_problem.h"

#include "base/ranking.h"

#include <math.h>

enum { LEAST_ROWS = 400, LEAST_FURTHER_ROWS = 100 };
/* Beside the vectors, so many times as many of the nearest other rows stay. */
static const double FURTHER_ROWS = 0.3;
/* Keeping more of the rows saves less than a matrix of their own costs. */
static const double MOST_KEPT = 0.7;
/* In margins. A fold's decision values are far less sure than this anyway. */
static const double TOLERANCE = 0.1;

static bool is_plain_classifier(const Solved *solved) {
    return solved->plan->type == SVM_C_SVC && !solved->plan->solve && isfinite(solved->pair->cost);
}

/* Returns their number. */
static size_t list_near_rows(Arena *arena, const Solved *solved, size_t *variables) {
    const Pair *pair = solved->pair;
    const Solution *solution = solved->solution;
    Ranked *nearest = arena_buffer(arena, pair->count, sizeof *nearest);
    bool *stays = arena_array(arena, pair->count, sizeof *stays);
    size_t n_others = 0, count = 0;
    if (arena->failed)
        return pair->count;
    for (size_t i = 0; i < pair->count; i++) {
        stays[i] = solution->beta[i] != 0;
        nearest[n_others] = (Ranked){(i < pair->n_first ? 1 : -1) * (pair->linear_term[i] - solution->decisions[i]), i};
        n_others += !stays[i];
    }
    size_t further = larger_size(LEAST_FURTHER_ROWS, (size_t)(FURTHER_ROWS * (double)(pair->count - n_others)));
    ranking_select(nearest, n_others, further);
    for (size_t place = 0; place < smaller_size(further, n_others); place++)
        stays[nearest[place].index] = true;
    for (size_t i = 0; i < pair->count; i++) {
        variables[count] = i;
        count += stays[i];
    }
    return count;
}

static bool restrict_to(Run *run, Arena *arena, const Solved *solved, size_t count, FoldProblem *folds) {
    const Pair *whole = solved->pair;
    Row *rows = arena_buffer(arena, count, sizeof *rows);
    Pair *pair = &folds->pair;
    pair->count = count;
    pair->n_first = 0;
    pair->start = arena_pick(arena, solved->solution->beta, folds->variables, count, sizeof(double));
    pair->bound = arena_pick(arena, whole->bound, folds->variables, count, sizeof(double));
    pair->form = folds->problem.form = form_pick(arena, &whole->form, folds->variables, count);
    folds->problem.linear_term = arena_pick(arena, whole->linear_term, folds->variables, count, sizeof(double));
    if (!run_granted(run, arena))
        return false;
    for (size_t i = 0; i < count; i++) {
        rows[i] = solved->plan->scaled[pair_row(solved->plan, whole, folds->variables[i])];
        pair->n_first += folds->variables[i] < whole->n_first;
    }
    folds->starts[1] = pair->n_first;
    folds->starts[2] = count;
    folds->classes = (Classes){2, NULL, folds->starts};
    folds->problem.matrix = &folds->matrix;
    folds->problem.first_class = 0;
    folds->problem.second_class = 1;
    folds->has_matrix = true;
    double megabytes = (double)solved->problem->matrix->cache.budget / (1 << 20);
    return matrix_open(run, &folds->matrix, &solved->plan->kernel, rows, &folds->classes, NULL, megabytes / 2);
}

bool fold_problem_open(Run *run, Arena *arena, const Solved *solved, FoldProblem *folds) {
    size_t count = solved->pair->count;
    *folds = (FoldProblem){*solved->pair, *solved->problem, arena_buffer(arena, count + 1, sizeof(size_t))};
    folds->pair.start = solved->solution->beta;
    folds->problem.has_rough_decisions = false;
    if (!run_granted(run, arena))
        return false;
    if (count >= LEAST_ROWS && is_plain_classifier(solved)) {
        folds->problem.tolerance = fmax(folds->problem.tolerance, TOLERANCE);
        const Key *keys = solved->plan->keys; /* without its group or its time, any row may be near */
        bool has_keys = keys && (keys[KEY_GROUP].of_row || keys[KEY_TIME].of_row);
        size_t kept = has_keys ? count : list_near_rows(arena, solved, folds->variables);
        if ((double)kept <= MOST_KEPT * (double)count)
            return restrict_to(run, arena, solved, kept, folds);
    }
    for (size_t i = 0; i < count; i++)
        folds->variables[i] = i;
    return run_granted(run, arena);
}

void fold_problem_close(FoldProblem *folds) {
    if (folds->has_matrix)
        matrix_close(&folds->matrix);
}
