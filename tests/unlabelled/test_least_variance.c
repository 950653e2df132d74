/* The picks, against the same search on a covariance that is conditioned afresh for each choice. */
#include "testing.h"

#include "base/random.h"
#include "unlabelled/least_variance.h"

#include <math.h>
#include <string.h>

enum { N_UNLABELLED = 45, COUNT = 50, WANTED = 7 };

typedef double Matrix[COUNT][COUNT];

static void condition(Matrix covariance, size_t row, double noise) {
    double column[COUNT];
    memcpy(column, covariance[row], sizeof column);
    for (size_t a = 0; a < COUNT; a++)
        for (size_t b = 0; b < COUNT; b++)
            covariance[a][b] -= column[a] * column[b] / (column[row] + noise);
}

static size_t best_row(const Experiment *experiment, const bool *has_label) {
    Matrix known, after;
    for (size_t row = 0; row < COUNT; row++)
        memcpy(known[row], experiment->covariance.at[row], sizeof known[row]);
    for (size_t row = 0; row < COUNT; row++)
        if (has_label[row])
            condition(known, row, experiment->noises[row]);
    size_t best = 0;
    double most = 0;
    for (size_t row = 0; row < COUNT; row++) {
        condition(memcpy(after, known, sizeof after), row, experiment->noises[row]);
        double gain = 0;
        for (size_t other = 0; other < COUNT; other++)
            gain += other == row ? 0 : experiment->weights[other] * (known[other][other] - after[other][other]);
        if (!has_label[row] && gain > most) {
            best = row;
            most = gain;
        }
    }
    return best;
}

static void check_picks(Run *run, const Experiment *experiment, size_t n_exchanges) {
    size_t found[WANTED], expected[WANTED];
    bool has_label[COUNT];
    for (size_t row = 0; row < COUNT; row++)
        has_label[row] = row >= N_UNLABELLED;
    for (size_t turn = 0; turn < WANTED + n_exchanges; turn++) {
        if (turn >= WANTED)
            has_label[expected[turn % WANTED]] = false;
        expected[turn % WANTED] = best_row(experiment, has_label);
        has_label[expected[turn % WANTED]] = true;
    }
    assert_true(least_variance_pick(run, experiment, WANTED, n_exchanges, found));
    assert_memory_equal(found, expected, sizeof found);
}

TEST(each_pick_lowers_the_variance_most) {
    Run run;
    assert_true(run_begin(&run, &(RunSettings){.threads = 2}, NULL));
    Arena arena = {0};
    Random random = {1};
    double x[COUNT], y[COUNT], noises[COUNT], weights[COUNT];
    Experiment experiment = {.n_unlabelled = N_UNLABELLED, noises, weights};
    assert_true(lines_new(&run, &arena, COUNT, COUNT, &experiment.covariance));
    for (int power = -2; power <= 1; power++) {
        for (size_t row = 0; row < COUNT; row++) {
            x[row] = 4 * random_uniform(&random);
            y[row] = 4 * random_uniform(&random);
            weights[row] = random_uniform(&random);
            noises[row] = pow(10, power) * (1 + random_uniform(&random));
        }
        for (size_t a = 0; a < COUNT; a++)
            for (size_t b = 0; b < COUNT; b++)
                experiment.covariance.at[a][b] = 1 + exp(-pow(x[a] - x[b], 2) - pow(y[a] - y[b], 2));
        check_picks(&run, &experiment, 0);
        check_picks(&run, &experiment, 2 * WANTED + 3);
    }
    arena_free(&arena);
    assert_int_equal(run_end(&run), ACCGEN_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_pick_lowers_the_variance_most)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
