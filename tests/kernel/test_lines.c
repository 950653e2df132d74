/* The dense algebra on every vector path and in both reals, against plain sums, at sizes on each side of its strips and
 * panels. */
#include "testing.h"

#include "base/random.h"
#include "kernel/algebra.h"
#include "kernel/cholesky.h"
#include "problems.h"

#include <math.h>

static const size_t SIZES[] = {1, 7, 33, 48, 49, 97, 391};

typedef struct {
    Run run;
    Arena arena;
    Random random;
    bool is_double;
} Fixture;

static Lines zeros(Fixture *fixture, size_t count, size_t width) {
    Lines lines;
    assert_true(lines_new(&fixture->run, &fixture->arena, count, width, &lines));
    return lines;
}

static Lines random_lines(Fixture *fixture, size_t count, size_t width) {
    Lines lines = zeros(fixture, count, width);
    for (size_t r = 0; r < count; r++)
        for (size_t c = 0; c < width; c++)
            lines.at[r][c] = 2 * random_uniform(&fixture->random) - 1;
    return lines;
}

static double plain_dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void assert_within(double found, double expected, double tolerance) {
    if (!(fabs(found - expected) <= tolerance * (1 + fabs(expected))))
        fail_msg("%.12g is not %.12g", found, expected);
}

static void assert_near(const Fixture *fixture, double found, double expected) {
    assert_within(found, expected, fixture->is_double ? 1e-9 : 2e-4);
}

static Reals in_reals(Fixture *fixture, const Lines *lines) {
    Reals reals = reals_of(lines);
    assert_true(reals_convert(&fixture->run, &fixture->arena, &reals, fixture->is_double, &reals));
    return reals;
}

static void check_gram(Fixture *fixture, size_t size) {
    Lines x = random_lines(fixture, 400, size), weights = random_lines(fixture, 1, 400),
          gram = zeros(fixture, size, size);
    assert_true(lines_add_gram(&fixture->run, in_reals(fixture, &x), *weights.at, &gram));
    for (size_t a = 0; a < size; a += 1 + size / 50) {
        for (size_t b = a; b < size; b++) {
            double sum = 0;
            for (size_t r = 0; r < x.count; r++)
                sum += weights.at[0][r] * x.at[r][a] * x.at[r][b];
            assert_near(fixture, gram.at[a][b], sum);
        }
    }
}

static void check_products(Fixture *fixture, size_t size) {
    for (size_t count = 2; count <= 50; count *= 25) {
        Lines a = random_lines(fixture, count, 21), b = random_lines(fixture, size, 21);
        Lines product = random_lines(fixture, count, size), sums;
        assert_true(lines_multiply_transposed(&fixture->run, &a, in_reals(fixture, &b), &product));
        assert_true(lines_copy(&fixture->run, &fixture->arena, &a, &sums));
        assert_true(lines_add_product(&fixture->run, &product, in_reals(fixture, &b), &sums));
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j < size; j++) {
                assert_near(fixture, product.at[i][j], plain_dot(a.at[i], b.at[j], a.width));
                for (size_t k = 0; k < a.width; k++)
                    sums.at[i][k] -= product.at[i][j] * b.at[j][k];
            }
            for (size_t k = 0; k < a.width; k++)
                assert_near(fixture, sums.at[i][k], a.at[i][k]);
        }
    }
}

/* (`matrix` + 1) times each line of `solved` must give that line of `vectors`. */
static void check_solution(Fixture *fixture, const Lines *matrix, const Lines *vectors, Reals solved) {
    assert_true(reals_convert(&fixture->run, &fixture->arena, &solved, true, &solved));
    for (size_t i = 0; i < vectors->count; i += 1 + vectors->count / 20)
        for (size_t r = 0; r < matrix->count; r++)
            assert_near(fixture, plain_dot(matrix->at[r], solved.at[i], matrix->count) + reals_get(&solved, i, r),
                        vectors->at[i][r]);
}

static Lines random_square(Fixture *fixture, size_t size) {
    Lines x = random_lines(fixture, 20, size), matrix = zeros(fixture, size, size);
    Reals lines = in_reals(fixture, &x), square;
    Panels panels;
    assert_true(panels_of_lines(&fixture->run, &fixture->arena, &lines, &panels));
    assert_true(reals_buffer(&fixture->run, &fixture->arena, size, size, fixture->is_double, &square));
    assert_true(panels_square(&fixture->run, &panels, false, &square));
    for (size_t r = 0; r < size; r++) {
        for (size_t c = 0; c < size; c++) {
            for (size_t k = 0; k < x.count; k++)
                matrix.at[r][c] += x.at[k][r] * x.at[k][c];
            assert_near(fixture, reals_get(&square, r, c), matrix.at[r][c]);
        }
    }
    return matrix;
}

/* Through the transpose, and in doubles, it must be what the vectors give one by one. */
static void check_whitening(Fixture *fixture, const Cholesky *cholesky) {
    Run *run = &fixture->run;
    Lines vectors = random_lines(fixture, 50, cholesky->upper.count);
    Reals columns = in_reals(fixture, &vectors);
    Panels white, lines, wide;
    assert_true(panels_of_columns(run, &fixture->arena, &columns, &white));
    assert_true(cholesky_whiten(run, cholesky, 0, &white));
    assert_true(panels_transposed(run, &fixture->arena, &white, &lines));
    wide = lines;
    assert_true(fixture->is_double || panels_widened(run, &fixture->arena, &lines, &wide));
    cholesky_forward(cholesky, 0, &vectors);
    for (size_t i = 0; i < vectors.count; i++)
        for (size_t r = 0; r < vectors.width; r++)
            assert_near(fixture, panels_get(&wide, i, r), vectors.at[i][r]);
}

static void check_solving(Fixture *fixture, size_t size) {
    Run *run = &fixture->run;
    Lines matrix = random_square(fixture, size), identity = zeros(fixture, size, size), ones = zeros(fixture, 1, size);
    Cholesky cholesky;
    Reals inverse;
    for (size_t r = 0; r < size; r++)
        identity.at[r][r] = ones.at[0][r] = 1;
    assert_true(panels_buffer(run, &fixture->arena, size, size, fixture->is_double, &cholesky.upper));
    assert_true(cholesky_fill(run, write_kept_line, &matrix, *ones.at, &cholesky));
    for (size_t n_vectors = 2; n_vectors <= 20; n_vectors *= 10) {
        Lines vectors = random_lines(fixture, n_vectors, size), solved = zeros(fixture, n_vectors, size);
        assert_true(cholesky_expect(run, &fixture->arena, n_vectors, &cholesky));
        assert_true(cholesky_solve(run, &cholesky, &vectors, &solved));
        check_solution(fixture, &matrix, &vectors, reals_of(&solved));
    }
    assert_true(cholesky_invert(run, &fixture->arena, &cholesky, &inverse));
    check_solution(fixture, &matrix, &identity, inverse);
    check_whitening(fixture, &cholesky);
}

static void check_mix(Fixture *fixture, size_t size) {
    static const double FACTORS[] = {0, 1, -0.5};
    for (size_t i = 0; i < 9; i++) {
        Lines before = random_lines(fixture, 3, size), from = random_lines(fixture, 3, size), to;
        assert_true(lines_copy(&fixture->run, &fixture->arena, &before, &to));
        lines_mix(&to, FACTORS[i / 3], FACTORS[i % 3], &from);
        for (size_t c = 0; c < size; c++)
            assert_within(to.at[2][c], FACTORS[i / 3] * before.at[2][c] + FACTORS[i % 3] * from.at[2][c], 1e-9);
    }
}

static void on_every_path(void (*check)(Fixture *fixture, size_t size)) {
    for (size_t path = 0; simd_available(path); path++) {
        choose_path(simd_available(path)->name);
        for (size_t i = 0; i < 2 * (sizeof SIZES / sizeof *SIZES); i++) {
            Fixture fixture = {.random = {i}, .is_double = i % 2};
            assert_true(run_begin(&fixture.run, &(RunSettings){.threads = 2}, NULL));
            check(&fixture, SIZES[i / 2]);
            assert_int_equal(run_end(&fixture.run), ACCGEN_OK);
            arena_free(&fixture.arena);
        }
    }
}

TEST(a_gram_is_the_weighted_sum_of_outer_products) {
    on_every_path(check_gram);
}

TEST(products_are_plain_sums) {
    on_every_path(check_products);
}

TEST(solutions_and_inverses_undo_the_matrix) {
    on_every_path(check_solving);
}

TEST(a_mix_is_the_weighted_sum) {
    on_every_path(check_mix);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gram_is_the_weighted_sum_of_outer_products), cmocka_unit_test(products_are_plain_sums),
        cmocka_unit_test(solutions_and_inverses_undo_the_matrix), cmocka_unit_test(a_mix_is_the_weighted_sum)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
