/* The dense algebra on every vector path, against plain sums, at sizes on each side of its strips and panels. */
#include "testing.h"

#include "base/random.h"
#include "kernel/lines.h"
#include "problems.h"

#include <math.h>

static const size_t SIZES[] = {1, 7, 33, 49, 97, 391};

typedef struct {
    Run run;
    Arena arena;
    Random random;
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

static void assert_near(double found, double expected) {
    if (!(fabs(found - expected) <= 1e-9 * (1 + fabs(expected))))
        fail_msg("%.12g is not %.12g", found, expected);
}

static void check_gram(Fixture *fixture, size_t size) {
    Lines x = random_lines(fixture, 400, size), weights = random_lines(fixture, 1, 400),
          gram = zeros(fixture, size, size);
    assert_true(lines_gram(&fixture->run, &x, *weights.at, &gram));
    for (size_t a = 0; a < size; a += 1 + size / 50) {
        for (size_t b = 0; b <= a; b++) {
            double sum = 0;
            for (size_t r = 0; r < x.count; r++)
                sum += weights.at[0][r] * x.at[r][a] * x.at[r][b];
            assert_near(gram.at[a][b], sum);
        }
    }
}

/* `matrix` times each line of `solved` must give that line of `vectors`. */
static void check_solution(const Lines *matrix, const Lines *vectors, const Lines *solved) {
    for (size_t i = 0; i < vectors->count; i += 1 + vectors->count / 20)
        for (size_t r = 0; r < matrix->count; r++)
            assert_near(plain_dot(matrix->at[r], solved->at[i], matrix->count) + solved->at[i][r], vectors->at[i][r]);
}

static void check_solving(Fixture *fixture, size_t size) {
    Run *run = &fixture->run;
    Lines x = random_lines(fixture, size, 20), matrix = zeros(fixture, size, size), factor;
    Lines identity = zeros(fixture, size, size), inverse = zeros(fixture, size, size), ones = zeros(fixture, 1, size);
    assert_true(lines_multiply_transposed(run, &x, &x, &matrix));
    for (size_t r = 0; r < size; r++) {
        identity.at[r][r] = ones.at[0][r] = 1;
        for (size_t c = 0; c < size; c++)
            assert_near(matrix.at[r][c], plain_dot(x.at[r], x.at[c], x.width));
    }
    for (size_t n_vectors = 2; n_vectors <= 20; n_vectors *= 10) {
        Factored factored;
        Lines vectors = random_lines(fixture, n_vectors, size), solved = zeros(fixture, n_vectors, size);
        assert_true(lines_copy(run, &fixture->arena, &matrix, &factor) &&
                    factored_of(run, &fixture->arena, &factor, *ones.at, n_vectors, &factored) &&
                    factored_solve(run, &factored, &vectors, &solved));
        check_solution(&matrix, &vectors, &solved);
    }
    assert_true(lines_invert(run, &factor, &inverse));
    check_solution(&matrix, &identity, &inverse);
}

static void check_mix(Fixture *fixture, size_t size) {
    static const double FACTORS[] = {0, 1, -0.5};
    for (size_t i = 0; i < 9; i++) {
        Lines before = random_lines(fixture, 3, size), from = random_lines(fixture, 3, size), to;
        assert_true(lines_copy(&fixture->run, &fixture->arena, &before, &to));
        lines_mix(&to, FACTORS[i / 3], FACTORS[i % 3], &from);
        for (size_t c = 0; c < size; c++)
            assert_near(to.at[2][c], FACTORS[i / 3] * before.at[2][c] + FACTORS[i % 3] * from.at[2][c]);
    }
}

static void on_every_path(void (*check)(Fixture *fixture, size_t size)) {
    for (size_t path = 0; simd_available(path); path++) {
        choose_path(simd_available(path)->name);
        for (size_t i = 0; i < sizeof SIZES / sizeof *SIZES; i++) {
            Fixture fixture = {.random = {i}};
            assert_true(run_begin(&fixture.run, &(RunSettings){.threads = 2}, NULL));
            check(&fixture, SIZES[i]);
            assert_int_equal(run_end(&fixture.run), ACCGEN_OK);
            arena_free(&fixture.arena);
        }
    }
}

TEST(a_gram_is_the_weighted_sum_of_outer_products) {
    on_every_path(check_gram);
}

TEST(solutions_and_inverses_undo_the_matrix) {
    on_every_path(check_solving);
}

TEST(a_mix_is_the_weighted_sum) {
    on_every_path(check_mix);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_gram_is_the_weighted_sum_of_outer_products),
                                       cmocka_unit_test(solutions_and_inverses_undo_the_matrix),
                                       cmocka_unit_test(a_mix_is_the_weighted_sum)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
