/* Every vector path that this CPU has, against the portable one and against plain sums, at sizes that leave a tail. */
#include "kernel/cholesky.h"
#include "kernel/quantised_points.h"
#include "problems.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 29, MOST_COLUMNS = 211 };

static int checks, failures;

static void expect(bool holds, const char *what, const char *path, size_t size) {
    checks++;
    if (!holds && failures++ < 20)
        printf("FAILED on %s at size %zu: %s\n", path, size, what);
}

typedef struct {
    Kernel kernel;
    bool is_double;
    const Row *rows;
    size_t n_rows, n_columns;
} Case;

typedef struct {
    double values[MOST_ROWS][MOST_COLUMNS];
    double sums[MOST_COLUMNS];
    bool ran, same_alone, same_combined;
} Computed;

/* The block as a whole, its last row alone, and its weighted sum by both routes. */
static void compute_block(Run *run, Arena *arena, const Case *test, const Points *points, Computed *out) {
    Columns columns;
    void *lines[MOST_ROWS + 1];
    double weights[MOST_ROWS], combined[MOST_COLUMNS] = {0};
    for (size_t r = 0; r < test->n_rows; r++)
        weights[r] = 1 - 0.3 * (double)r;
    Selection rows = {points, NULL, test->n_columns, test->n_rows}, last = {points, NULL, points->count - 1, 1};
    out->ran = columns_pack(run, arena, (Selection){points, NULL, 0, test->n_columns}, &columns) &&
               columns_lines(arena, &columns, test->n_rows + 1, lines) && columns_compute(run, &columns, rows, lines) &&
               columns_compute(run, &columns, last, lines + test->n_rows) &&
               columns_accumulate(run, &columns, lines, weights, test->n_rows, out->sums);
    if (!out->ran)
        return;
    bool dense = points->format.layout == LAYOUT_DENSE;
    out->same_combined = !dense || columns_combine(run, &columns, rows, weights, combined);
    out->same_alone = true;
    for (size_t c = 0; c < test->n_columns; c++) {
        for (size_t r = 0; r < test->n_rows; r++)
            out->values[r][c] = real_get(lines[r], c, test->is_double);
        out->same_alone &= real_get(lines[test->n_rows], c, test->is_double) == out->values[test->n_rows - 1][c];
        out->same_combined &= !dense || combined[c] == out->sums[c];
    }
}

static void compute_on(const char *path, const Case *test, Computed *out) {
    Run run;
    Arena arena = {0};
    PointFormat format;
    Points points;
    size_t count = test->n_rows + test->n_columns;
    memset(out, 0, sizeof *out);
    choose_path(path);
    if (run_begin(&run, NULL, NULL) && point_format_fit(&run, &arena, &test->kernel, test->rows, count, &format)) {
        format = test->is_double ? point_format_widened(&format) : format;
        if (strcmp(format.simd->name, path) == 0 && points_pack(&run, &arena, &format, test->rows, count, &points))
            compute_block(&run, &arena, test, &points, out);
    }
    run_end(&run);
    arena_free(&arena);
}

static void check_case(const char *path, const Case *test) {
    static Computed ours, portable;
    compute_on(path, test, &ours);
    compute_on("portable", test, &portable);
    double from_portable = 0, from_plain = 0, from_sum = 0, allowed = test->is_double ? 1e-12 : 2e-5;
    for (size_t c = 0; c < test->n_columns; c++) {
        double sum = 0;
        for (size_t r = 0; r < test->n_rows; r++) {
            double plain = kernel_value(&test->kernel, &test->rows[test->n_columns + r], &test->rows[c]);
            from_portable += pow((ours.values[r][c] - portable.values[r][c]) / (1 + fabs(plain)), 2);
            from_plain += pow((ours.values[r][c] - plain) / (1 + fabs(plain)), 2);
            sum += (1 - 0.3 * (double)r) * ours.values[r][c];
        }
        from_sum += fabs(sum - ours.sums[c]) / (1 + fabs(sum));
    }
    expect(ours.ran && portable.ran, "the block is computed", path, test->n_columns);
    expect(sqrt(from_portable) <= allowed, "values match the portable path", path, test->n_columns);
    expect(sqrt(from_plain) <= allowed, "values match plain sums", path, test->n_columns);
    expect(from_sum <= 1e-10, "weighted sums are right", path, test->n_columns);
    expect(ours.same_alone, "a value's bits do not depend on its tile", path, test->n_columns);
    expect(ours.same_combined, "both routes to a weighted sum give the same bits", path, test->n_columns);
}

static void check_blocks(const char *path) {
    static const size_t SHAPES[][3] = {{1, 1, 1},  {3, 7, 2},    {5, 15, 9},    {7, 17, 33},
                                       {9, 47, 5}, {13, 49, 67}, {25, 97, 300}, {MOST_ROWS, MOST_COLUMNS, 17}};
    static const KernelKind KINDS[] = {KERNEL_LINEAR, KERNEL_POLYNOMIAL, KERNEL_RBF, KERNEL_SIGMOID, KERNEL_CLOSENESS};
    Random random = {1};
    for (size_t s = 0; s < sizeof SHAPES / sizeof *SHAPES; s++) {
        Arena arena = {0};
        size_t features = SHAPES[s][2];
        double density = features == 300 ? 0.03 : 0.9;
        const Row *rows = random_rows(&arena, &random, SHAPES[s][0] + SHAPES[s][1], 0, features, density);
        for (size_t k = 0; k < 2 * sizeof KINDS / sizeof *KINDS; k++) {
            Kernel kernel = {KINDS[k / 2], 3, 1 / (1 + density * (double)features), 0.25};
            check_case(path, &(Case){kernel, k % 2, rows, SHAPES[s][0], SHAPES[s][1]});
        }
        arena_free(&arena);
    }
}

static bool same_reals(const void *a, const void *b, size_t count, bool is_double) {
    for (size_t j = 0; j < count; j++)
        if (real_get(a, j, is_double) != real_get(b, j, is_double))
            return false;
    return true;
}

/* `whole` is the columns' kernel among themselves. */
static void check_dense_routes(const char *path, Run *run, const Columns *columns, void *const *whole, void *spare) {
    size_t count = columns->members.count, n_vectors = (count + 1) / 2;
    const Points *points = columns->members.points;
    bool is_double = points->format.is_double;
    columns_compute_row(columns, count / 2, spare);
    expect(same_reals(spare, whole[count / 2], count, is_double), "a row alone has the square's bits", path, count);
    double weights[MOST_COLUMNS], sums[MOST_COLUMNS] = {0}, from_diagonal = 0, from_sums = 0;
    for (size_t v = 0; v < n_vectors; v++)
        weights[v] = 1 - 0.3 * (double)(v % 7);
    columns_compute_diagonal(columns, spare);
    expect(kernel_sums(run, (Selection){points, NULL, 0, n_vectors}, weights, columns->members, sums),
           "sums are computed", path, count);
    for (size_t r = 0; r < count; r++) {
        from_diagonal += pow((real_get(spare, r, is_double) + 1) / (real_get(whole[r], r, is_double) + 1) - 1, 2);
        for (size_t v = 0; v < n_vectors; v++)
            sums[r] -= weights[v] * real_get(whole[r], v, is_double);
        from_sums += fabs(sums[r]);
    }
    expect(sqrt(from_diagonal) < 1e-4, "the diagonal is the square's", path, count);
    expect(from_sums < 1e-9, "sums over vectors are right", path, count);
}

static void check_square(const char *path, const Kernel *kernel, bool is_double, size_t count, size_t features) {
    Run run;
    Arena arena = {0};
    Random random = {count};
    PointFormat format;
    Points points;
    Columns columns;
    void *whole[MOST_COLUMNS + 1], *mirrored[MOST_COLUMNS];
    const Row *rows = random_rows(&arena, &random, count, 0, features, features == 300 ? 0.03 : 0.9);
    choose_path(path);
    bool same = run_begin(&run, NULL, NULL) && point_format_fit(&run, &arena, kernel, rows, count, &format);
    if (same && is_double)
        format = point_format_widened(&format);
    same = same && points_pack(&run, &arena, &format, rows, count, &points) &&
           columns_pack(&run, &arena, (Selection){&points, NULL, 0, count}, &columns) &&
           columns_lines(&arena, &columns, count + 1, whole) && columns_lines(&arena, &columns, count, mirrored) &&
           columns_compute(&run, &columns, columns.members, whole) && columns_compute_square(&run, &columns, mirrored);
    for (size_t r = 0; same && r < count; r++)
        same = same_reals(whole[r], mirrored[r], count, is_double);
    expect(same, "half a square and its mirror image have the bits of the whole", path, count);
    if (same && format.layout == LAYOUT_DENSE)
        check_dense_routes(path, &run, &columns, whole, whole[count]);
    run_end(&run);
    arena_free(&arena);
}

static void check_squares(const char *path) {
    static const size_t SHAPES[][2] = {
        {1, 3}, {15, 16}, {32, 1}, {53, 37}, {144, 300}, {MOST_COLUMNS, 300}, {MOST_COLUMNS, 500}};
    for (size_t s = 0; s < sizeof SHAPES / sizeof *SHAPES; s++)
        for (size_t k = 0; k < 8; k++)
            check_square(path, &(Kernel){(KernelKind)(k / 2), 2, 0.2 / (double)SHAPES[s][1], 0.25}, k % 2, SHAPES[s][0],
                         SHAPES[s][1]);
}

static void check_scans(const Simd *simd, size_t count) {
    double beta[MOST_COLUMNS], lower[MOST_COLUMNS], upper[MOST_COLUMNS], gain[MOST_COLUMNS];
    double top = -INFINITY, bottom = INFINITY;
    size_t expected[MOST_COLUMNS], listed[MOST_COLUMNS + 1], n_expected = 0;
    Random random = {count};
    for (size_t i = 0; i < count; i++) {
        lower[i] = -(double)(random_next(&random) % 2);
        upper[i] = (double)(random_next(&random) % 2);
        beta[i] = lower[i] + (upper[i] - lower[i]) * (double)(random_next(&random) % 3) / 2;
        gain[i] = i % 9 == 4 ? (double)NAN : (double)(random_next(&random) % 41) - 20;
        top = beta[i] < upper[i] ? fmax(top, gain[i]) : top;
        bottom = beta[i] > lower[i] ? fmin(bottom, gain[i]) : bottom;
        if ((beta[i] < upper[i] && gain[i] >= 5) || (beta[i] > lower[i] && gain[i] <= -3))
            expected[n_expected++] = i;
    }
    Boxed variables = {count, beta, lower, upper, gain};
    Extremes extremes = simd->extremes(&variables);
    expect(extremes.top == top && extremes.bottom == bottom, "the extreme gains are found", simd->name, count);
    expect(simd->violators(&variables, 5, -3, listed) == n_expected &&
               !memcmp(listed, expected, n_expected * sizeof *listed),
           "the violators are listed", simd->name, count);
}

static double byte_dot(const Points *quantised, size_t a, size_t b) {
    const int8_t *x = dense_point(quantised, a), *z = dense_point(quantised, b);
    size_t depth = point_depth(&quantised->format);
    double sum = 0;
    for (size_t k = 0; k < quantised->format.features.count; k++)
        sum += x[k] * z[k];
    return sum * (double)byte_trailer(x, depth).step * (double)byte_trailer(z, depth).step;
}

/* The block against sums of the same bytes, and the errors against the bound that screening relies on. */
static void check_bytes(const char *path, size_t features, size_t n_columns) {
    enum { ROWS = 13 };
    Run run;
    Arena arena = {0};
    Random random = {features};
    PointFormat format;
    Points exact, quantised;
    Columns columns;
    void *lines[ROWS];
    Kernel kernel = {KERNEL_RBF, .gamma = 1.5 / (double)features};
    const Row *rows = random_rows(&arena, &random, n_columns + ROWS, 0, features, 1);
    for (size_t r = n_columns - 2; r < n_columns + 2; r++) /* every byte at its limit, where sums could saturate */
        for (size_t k = 0; k < features; k++)
            ((double *)rows[r].values)[k] = r % 2 ? 1 : -1;
    choose_path(path);
    bool ran = run_begin(&run, NULL, NULL) &&
               point_format_fit(&run, &arena, &kernel, rows, n_columns + ROWS, &format) &&
               points_pack(&run, &arena, &format, rows, n_columns + ROWS, &exact) &&
               quantised_points_of(&run, &arena, &exact, 0, &quantised) &&
               columns_pack(&run, &arena, (Selection){&quantised, NULL, 0, n_columns}, &columns) &&
               columns_lines(&arena, &columns, ROWS, lines) &&
               columns_compute(&run, &columns, (Selection){&quantised, NULL, n_columns, ROWS}, lines);
    double from_bytes = 0, squares = 0, bounds = 0;
    for (size_t r = n_columns; ran && r < n_columns + ROWS; r++) {
        for (size_t c = 0; c < n_columns; c++) {
            double value = real_get(lines[r - n_columns], c, false);
            from_bytes = fmax(
                from_bytes, fabs(value - exp2(fmin(0, byte_dot(&quantised, r, c) + quantised.h[r] + quantised.h[c]))));
            squares += pow(value - kernel_value(&kernel, &rows[r], &rows[c]), 2);
            bounds += M_LN2 / M_E * (pow(quantised_spread(&quantised, r), 2) + pow(quantised_spread(&quantised, c), 2));
        }
    }
    expect(ran && from_bytes < 1e-6, "quantised values match plain sums of their bytes", path, features);
    expect(squares < bounds && isfinite(bounds), "quantised values err within their bound", path, features);
    run_end(&run);
    arena_free(&arena);
}

static void check_solver(const char *path) {
    static const size_t SIZES[] = {3, 17, 61, 333, 701};
    for (size_t i = 0; i < 2 * sizeof SIZES / sizeof *SIZES; i++) {
        Recipe recipe = {SIZES[i / 2], 5, 1, KERNEL_RBF, 3, .tolerance = i % 2 ? 1e-8 : 1e-3, .cache = 10};
        choose_path(path);
        Verdict ours = solve_and_check(&recipe, i, 1);
        choose_path("portable");
        Verdict portable = solve_and_check(&recipe, i, 1);
        expect(ours.violation <= recipe.tolerance, "the solution is optimal", path, recipe.rows);
        expect(fabs(ours.objective / portable.objective - 1) < 1e-5, "the objective is the portable path's", path,
               recipe.rows);
    }
}

typedef bool (*Property)(Run *run, Arena *arena, size_t size, bool is_double);

static void check_in_both_reals(const char *path, size_t size, Property holds, const char *what) {
    choose_path(path);
    for (int is_double = 0; is_double < 2; is_double++) {
        Run run;
        Arena arena = {0};
        expect(run_begin(&run, NULL, NULL) && holds(&run, &arena, size, is_double), what, path, size);
        run_end(&run);
        arena_free(&arena);
    }
}

enum { N_RAMPED = 12 };

/* Feature f has f + 1 ramps. All but the first two are mostly 0, and the last is 0 in every column. */
static bool pose_ramps(Arena *arena, size_t n_columns, Scaling *scaling, Row *rows) {
    Random random = {n_columns};
    int32_t *indices = arena_buffer(arena, N_RAMPED, sizeof *indices);
    *scaling = (Scaling){SCALING_RAMPS, .spreads = arena_buffer(arena, N_RAMPED, sizeof(double)),
                         .ramps = arena_buffer(arena, N_RAMPED, sizeof(Ramps))};
    Ramp *ramps = arena_buffer(arena, N_RAMPED, N_RAMPED * sizeof *ramps);
    double *values = arena_array(arena, n_columns + MOST_ROWS, N_RAMPED * sizeof *values);
    for (size_t f = 0; !arena->failed && f < N_RAMPED; f++) {
        indices[f] = (int32_t)f + 1;
        scaling->spreads[f] = 1 + random_uniform(&random);
        scaling->ramps[f] = (Ramps){f + 1, ramps + f * N_RAMPED};
        for (size_t j = 0; j <= f; j++)
            scaling->ramps[f].at[j] =
                (Ramp){0.1 * (double)j - 0.3, 0.1 * (double)j + 0.2, 0.5 + random_uniform(&random)};
    }
    for (size_t r = 0; !arena->failed && r < n_columns + MOST_ROWS; r++, values += N_RAMPED) {
        for (size_t f = 0; f < N_RAMPED - (r < n_columns); f++)
            values[f] = f < 2 || f == 2 + r % (N_RAMPED - 2) ? 3 * random_uniform(&random) - 1 : 0;
        rows[r] = sparse_row(values, indices, N_RAMPED);
    }
    return !arena->failed && features_of_indices(&scaling->features, arena, indices, N_RAMPED);
}

/* The table must give the kernel's own values, and a list of nonzeros the same bits as none. */
static bool ramps_and_lists_agree(Run *run, Arena *arena, size_t size, bool is_double) {
    const Kernel kernel = {KERNEL_RBF, .gamma = 0.3};
    Row rows[MOST_COLUMNS + MOST_ROWS];
    void *lines[2 * MOST_ROWS];
    Scaling scaling;
    PointFormat format;
    Points vectors, points;
    Columns columns;
    RampTable table;
    const Row *scaled = pose_ramps(arena, size, &scaling, rows)
                            ? scaling_apply(run, arena, &scaling, true, rows, size + MOST_ROWS)
                            : NULL;
    if (!scaled || !point_format_fit(run, arena, &kernel, scaled, size, &format) || format.layout != LAYOUT_DENSE)
        return false;
    point_format_keep_zeros(&format);
    format = is_double ? point_format_widened(&format) : format;
    Selection all = {&points, NULL, 0, MOST_ROWS};
    bool holds = points_pack(run, arena, &format, scaled, size, &vectors) &&
                 columns_pack(run, arena, (Selection){&vectors, NULL, 0, size}, &columns) &&
                 columns_lines(arena, &columns, 2 * (size_t)MOST_ROWS, lines) &&
                 points_ramp_table(arena, &format, &scaling, &table) &&
                 points_pack_ramps(run, arena, &format, &table, rows + size, MOST_ROWS, &points) &&
                 columns_compute(run, &columns, all, lines) && points_list_nonzeros(arena, &points) &&
                 (size == 1 || points.nonzeros) && columns_compute(run, &columns, all, lines + MOST_ROWS);
    for (size_t r = 0; holds && r < MOST_ROWS; r++)
        for (size_t c = 0; c < size; c++)
            holds &= real_get(lines[r], c, is_double) == real_get(lines[MOST_ROWS + r], c, is_double) &&
                     fabs(real_get(lines[r], c, is_double) - kernel_value(&kernel, &scaled[size + r], &scaled[c])) <
                         (is_double ? 1e-12 : 1e-5);
    return holds;
}

/* Of the matrix exp(-|r - c| / 10) + 1, by substitution and by its inverse. */
static bool factor_solves(Run *run, Arena *arena, size_t size, bool is_double) {
    Lines matrix, ones, solved;
    Cholesky cholesky;
    Reals inverse;
    if (!lines_new(run, arena, size, size, &matrix) || !lines_new(run, arena, 1, size, &ones) ||
        !lines_new(run, arena, 1, size, &solved))
        return false;
    for (size_t r = 0; r < size; r++) {
        ones.at[0][r] = 1;
        for (size_t c = 0; c < size; c++)
            matrix.at[r][c] = exp(-fabs((double)r - (double)c) / 10);
    }
    bool holds = panels_buffer(run, arena, size, size, is_double, &cholesky.upper) &&
                 cholesky_fill(run, write_kept_line, &matrix, *ones.at, &cholesky) &&
                 cholesky_solve(run, &cholesky, &ones, &solved) && cholesky_invert(run, arena, &cholesky, &inverse);
    for (size_t r = 0; holds && r < size; r++)
        holds =
            fabs(lines_dot(&matrix, r, *solved.at) + solved.at[0][r] - 1) < (is_double ? 1e-12 : 1e-4) &&
            fabs(inverse.routines->dot(inverse.at[r], *ones.at, size) - solved.at[0][r]) < (is_double ? 1e-12 : 1e-4);
    return holds;
}

int main(void) {
#if defined(__aarch64__)
    expect(strcmp(simd_available(0)->name, "neon") == 0, "Arm gets NEON", "neon", 0);
#endif
    for (size_t i = 0; simd_available(i); i++) {
        check_blocks(simd_available(i)->name);
        check_squares(simd_available(i)->name);
        for (size_t size = 1; size <= MOST_COLUMNS; size += 35) {
            check_in_both_reals(simd_available(i)->name, size, ramps_and_lists_agree,
                                "ramps' tables and lists of nonzeros");
            check_in_both_reals(simd_available(i)->name, size, factor_solves, "Cholesky's factor");
        }
        for (size_t count = 1; count <= MOST_COLUMNS; count += 7)
            check_scans(simd_available(i), count);
        check_solver(simd_available(i)->name);
        for (size_t extra = 0; simd_bytes(simd_available(i)) && extra < 4; extra++)
            check_bytes(simd_available(i)->name, 256 + 17 * extra, 21 + 31 * extra);
        printf("%s: %d checks so far, %d failed\n", simd_available(i)->name, checks, failures);
    }
    return failures > 0;
}
