#include "problems.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double uniform(Random *random, double least, double most) {
    return least + (most - least) * (double)(random_next(random) >> 11) * 0x1p-53;
}

Row *random_rows(Arena *arena, Random *random, size_t count, size_t n_first, size_t features, double density) {
    Row *rows = arena_buffer(arena, count, sizeof *rows);
    RowWriter writer = row_writer(arena, count * features);
    for (size_t r = 0; r < count; r++) {
        for (size_t feature = 0; feature < features; feature++)
            if (uniform(random, 0, 1) < density)
                row_put(&writer, (int32_t)feature, uniform(random, -1, 1) + (r < n_first && feature < 8 ? 0.5 : 0));
        rows[r] = row_finish(&writer);
    }
    return rows;
}

enum { DOMAINS = 3, RANK = 2 };

static KernelForm random_form(Arena *arena, Random *random, size_t count) {
    static const double COUPLING[] = {1, 0.7, 0.3, 0.7, 1, 0.3, 0.3, 0.3, 1}, CORE[] = {1, 0.4, 0.4, 0.5};
    size_t *domain = arena_buffer(arena, count, sizeof *domain);
    double *factors = arena_buffer(arena, count * RANK, sizeof *factors);
    for (size_t i = 0; i < count; i++)
        domain[i] = 2 * (size_t)DOMAINS * i / count % DOMAINS;
    for (size_t i = 0; i < count * RANK; i++)
        factors[i] = uniform(random, -1, 1);
    return (KernelForm){DOMAINS, domain, COUPLING, RANK, factors, CORE};
}

static double form_value(const Kernel *kernel, const KernelForm *form, const Row *rows, size_t i, size_t j) {
    double value = kernel_value(kernel, &rows[i], &rows[j]);
    if (form->n_domains)
        value *= form->coupling[form->domain[i] * form->n_domains + form->domain[j]];
    for (size_t a = 0; a < form->rank; a++)
        for (size_t b = 0; b < form->rank; b++)
            value +=
                form->factors[i * form->rank + a] * form->core[a * form->rank + b] * form->factors[j * form->rank + b];
    return value;
}

static Verdict check(const Kernel *kernel, const Row *rows, const Problem *problem, const Solution *solution,
                     size_t n_first, size_t count) {
    Verdict verdict = {.converged = solution->converged, .widened = solution->widened, .screened = solution->screened};
    double top = -INFINITY, bottom = INFINITY, total = 0, size = 0;
    bool feasible = true;
    for (size_t i = 0; i < count; i++) {
        double sum = 0, beta = solution->beta[i], alpha = i < n_first ? beta : -beta;
        for (size_t j = 0; j < count; j++)
            if (solution->beta[j] != 0)
                sum += solution->beta[j] * form_value(kernel, &problem->form, rows, i, j);
        if (i < n_first ? alpha < problem->bound[i] : alpha > 0)
            top = fmax(top, problem->linear_term[i] - sum);
        if (i < n_first ? alpha > 0 : alpha < problem->bound[i])
            bottom = fmin(bottom, problem->linear_term[i] - sum);
        feasible = feasible && alpha >= 0 && alpha <= problem->bound[i];
        total += beta;
        size += alpha;
        verdict.objective += beta * (sum / 2 - problem->linear_term[i]);
        if (solution->decisions)
            verdict.decision_error = fmax(verdict.decision_error, fabs(sum - solution->rho - solution->decisions[i]));
        uint64_t bits;
        memcpy(&bits, &beta, sizeof bits);
        verdict.fingerprint = verdict.fingerprint * 1000003 + bits;
    }
    /* -rho must lie between the two sides as well. */
    double gap = fmax(top - bottom, fmax(top + solution->rho, -solution->rho - bottom));
    verdict.violation = feasible && fabs(total) <= 1e-9 * size ? gap : (double)INFINITY;
    verdict.objective_error = fabs(verdict.objective / solution->objective - 1);
    return verdict;
}

Verdict solve_and_check(const Recipe *recipe, uint64_t seed, size_t threads) {
    Arena arena = {0};
    Random random = {seed};
    size_t count = recipe->rows, n_first = count / 3 + 1;
    const Row *rows = random_rows(&arena, &random, count, n_first, recipe->features, recipe->density);
    for (size_t r = 0; recipe->is_easy && r < count; r++) {
        double *values = (double *)rows[r].values;
        for (size_t entry = 0; entry < 8; entry++)
            values[entry] = 4 * values[entry] + (r < n_first);
    }
    double *bound = arena_buffer(&arena, count, sizeof *bound),
           *linear_term = arena_buffer(&arena, count, sizeof *linear_term);
    for (size_t i = 0; i < count; i++) {
        bound[i] = recipe->cost * (!recipe->varied ? 1 : i % 7 == 5 ? 0 : uniform(&random, 0.1, 3));
        linear_term[i] = (i < n_first ? 1 : -1) + (recipe->varied ? uniform(&random, -0.5, 0.5) : 0);
    }
    Kernel kernel = {recipe->kind, 3, 1 / (1 + (double)recipe->features * recipe->density), 0.5};
    Classes classes = {2, (int32_t[]){1, -1}, (size_t[]){0, n_first, count}};
    KernelMatrix matrix;
    Problem problem = {&matrix,
                       0,
                       1,
                       {0},
                       bound,
                       linear_term,
                       .tolerance = recipe->tolerance,
                       .shrinking = !recipe->without_shrinking,
                       .progress = 1};
    if (recipe->varied)
        problem.form = random_form(&arena, &random, count);
    Solution solution = {arena_array(&arena, count, sizeof(double)),
                         recipe->is_easy ? NULL : arena_array(&arena, count, sizeof(double))};
    for (size_t i = 0; (recipe->varied || recipe->has_start) && i < count; i += 4)
        solution.beta[i] = i < n_first ? recipe->cost : -recipe->cost;
    start_within_bounds(solution.beta, bound, n_first, count);

    Run run;
    Verdict verdict = {.violation = INFINITY};
    run_begin(&run, &(RunSettings){.threads = threads}, NULL);
    if (matrix_open(&run, &matrix, &kernel, rows, &classes, NULL, recipe->cache) && solve(&run, &problem, &solution))
        verdict = check(&kernel, rows, &problem, &solution, n_first, count);
    matrix_close(&matrix);
    run_end(&run);
    arena_free(&arena);
    return verdict;
}

void choose_path(const char *name) {
#ifdef _WIN32
    _putenv_s("ACCGEN_SIMD", name);
#else
    setenv("ACCGEN_SIMD", name, 1);
#endif
}
