#include "problems.h"
#include "testing.h"

static void assert_optimal(const Recipe *recipe, uint64_t seed) {
    Verdict verdict = solve_and_check(recipe, seed, 2);
    if (!verdict.converged || !(verdict.violation <= recipe->tolerance) || !(verdict.objective_error < 1e-4) ||
        !(verdict.decision_error <= recipe->tolerance))
        fail_msg("seed %d, %zu x %zu, kernel %d: violation %g, objective off by %g, decisions by %g", (int)seed,
                 recipe->rows, recipe->features, (int)recipe->kind, verdict.violation, verdict.objective_error,
                 verdict.decision_error);
}

TEST(random_problems_end_optimal) {
    Random random = {7};
    for (uint64_t seed = 0; seed < 96; seed++) {
        bool sparse = seed % 3 == 0;
        Recipe recipe = {.rows = 2 + random_next(&random) % (seed % 5 ? 120 : 800),
                         .features = sparse ? 200 : 1 + random_next(&random) % 50,
                         .density = sparse ? 0.04 : 1,
                         .kind = (KernelKind)(seed % 4),
                         .cost = uniform(&random, 0.05, 8),
                         .varied = seed / 4 % 2,
                         .without_shrinking = seed % 7 == 0,
                         .tolerance = 1e-3,
                         .cache = 10};
        assert_optimal(&recipe, seed);
    }
}

TEST(large_problems_shrink_and_end_optimal) {
    assert_optimal(&(Recipe){2500, 3, 1, KERNEL_RBF, 5, false, false, 1e-3, 10}, 1);
    assert_optimal(&(Recipe){1500, 40, 1, KERNEL_RBF, 5, true, false, 1e-3, 1}, 2);
}

TEST(one_large_working_set_shrinks_and_ends_optimal) {
    assert_optimal(&(Recipe){1400, 4, 1, KERNEL_RBF, 20, false, false, 1e-3, 10}, 3);
    assert_optimal(&(Recipe){900, 5, 1, KERNEL_POLYNOMIAL, 2, false, false, 1e-3, 10}, 4);
    assert_optimal(&(Recipe){700, 60, 0.05, KERNEL_RBF, 0.3, true, false, 1e-3, 10}, 5);
}

TEST(doubles_take_over_only_where_floats_fall_short) {
    Recipe usual = {300, 10, 1, KERNEL_RBF, 1, false, false, 1e-3, 10}, tight = usual, costly = usual;
    tight.tolerance = 1e-9;
    costly.cost = 1e5;
    costly.features = 2;
    costly.rows = 60;
    assert_false(solve_and_check(&usual, 3, 1).widened);
    assert_true(solve_and_check(&tight, 3, 1).widened);
    assert_true(solve_and_check(&costly, 3, 1).widened);
    assert_optimal(&tight, 3);
    assert_optimal(&costly, 3);
}

TEST(bits_depend_on_neither_threads_nor_cache) {
    Recipe recipes[] = {{1300, 40, 1, KERNEL_RBF, 5, false, false, 1e-3, 100},
                        {900, 300, 0.03, KERNEL_RBF, 5, true, false, 1e-3, 100}};
    for (size_t i = 0; i < 2; i++) {
        uint64_t expected = solve_and_check(&recipes[i], 5, 1).fingerprint;
        assert_int_not_equal(expected, 0);
        recipes[i].cache = 0.001;
        assert_int_equal(solve_and_check(&recipes[i], 5, 2).fingerprint, expected);
        recipes[i].cache = 0.5;
        assert_int_equal(solve_and_check(&recipes[i], 5, 7).fingerprint, expected);
    }
}

TEST(linear_problems_end_optimal_by_their_weights) {
    Recipe recipes[] = {{1700, 7, 1, KERNEL_LINEAR, 300, false, false, 1e-3, 10},
                        {1600, 60, 0.1, KERNEL_LINEAR, 2, false, false, 1e-7, 10},
                        {1600, 260, 1, KERNEL_LINEAR, 0.01, false, false, 1e-3, 10, .has_start = true},
                        {1600, 3000, 0.005, KERNEL_LINEAR, 1, false, false, 1e-3, 10}};
    for (size_t i = 0; i < sizeof recipes / sizeof *recipes; i++) {
        assert_optimal(&recipes[i], i);
        assert_int_equal(solve_and_check(&recipes[i], i, 1).fingerprint,
                         solve_and_check(&recipes[i], i, 3).fingerprint);
    }
}

TEST(wide_problems_are_screened_and_end_optimal) {
    Recipe recipe = {2100, 257, 1, KERNEL_RBF, 3, false, false, 1e-3, 10, true};
    Verdict verdict = solve_and_check(&recipe, 1, 2);
    assert_int_equal(verdict.screened, simd_bytes(simd_chosen()) != NULL);
    assert_true(verdict.converged && verdict.violation <= recipe.tolerance && verdict.objective_error < 1e-4);
    recipe.has_start = true;
    Verdict resumed = solve_and_check(&recipe, 1, 2);
    assert_int_equal(resumed.screened, verdict.screened);
    assert_true(resumed.converged && resumed.violation <= recipe.tolerance);
    recipe.varied = true;
    Verdict coupled = solve_and_check(&recipe, 1, 2);
    assert_int_equal(coupled.screened, verdict.screened);
    assert_true(coupled.converged && coupled.violation <= recipe.tolerance && coupled.objective_error < 1e-4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_problems_end_optimal),
        cmocka_unit_test(large_problems_shrink_and_end_optimal),
        cmocka_unit_test(one_large_working_set_shrinks_and_ends_optimal),
        cmocka_unit_test(linear_problems_end_optimal_by_their_weights),
        cmocka_unit_test(wide_problems_are_screened_and_end_optimal),
        cmocka_unit_test(doubles_take_over_only_where_floats_fall_short),
        cmocka_unit_test(bits_depend_on_neither_threads_nor_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
