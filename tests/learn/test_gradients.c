/* Each gradient of auto's against central differences. */
#include "testing.h"

#include "base/random.h"
#include "learn/functions.h"
#include "learn/relevance.h"
#include "learn/sums.h"

#include <math.h>

enum { N_ROWS = 40, N_FEATURES = 3 };
static const size_t OUTPUTS[] = {1, 2, 4};

typedef struct {
    Run run;
    Arena arena;
    Random random;
    size_t n_outputs;
    Examples examples;
} Fixture;

static double draw(Fixture *fixture) {
    return 2 * random_uniform(&fixture->random) - 1;
}

static Lines random_lines(Fixture *fixture, size_t count, size_t width) {
    Lines lines;
    assert_true(lines_new(&fixture->run, &fixture->arena, count, width, &lines));
    for (size_t c = 0; c < count; c++)
        for (size_t r = 0; r < width; r++)
            lines.at[c][r] = draw(fixture);
    return lines;
}

static void open_fixture(size_t n_outputs, Fixture *fixture) {
    static const int32_t INDICES[N_FEATURES] = {1, 2, 3};
    Arena *arena = &fixture->arena;
    *fixture = (Fixture){.random = {n_outputs}, .n_outputs = n_outputs};
    assert_true(run_begin(&fixture->run, &(RunSettings){.threads = 1}, NULL));
    Lines x = random_lines(fixture, N_ROWS, N_FEATURES);
    Examples *examples = &fixture->examples;
    *examples = (Examples){N_ROWS, arena_buffer(arena, N_ROWS, sizeof(Row)),
                           arena_buffer(arena, N_ROWS, sizeof(double)), arena_buffer(arena, N_ROWS, sizeof(double))};
    assert_false(arena->failed);
    for (size_t r = 0; r < N_ROWS; r++) {
        examples->rows[r] = sparse_row(x.at[r], INDICES, N_FEATURES);
        examples->targets[r] = n_outputs > 1 ? (double)(r % n_outputs) : sin(3 * x.at[r][0]) + draw(fixture) / 3;
        examples->weights[r] = 1 + draw(fixture) / 2;
    }
}

static void close_fixture(Fixture *fixture) {
    assert_int_equal(run_end(&fixture->run), ACCGEN_OK);
    arena_free(&fixture->arena);
}

typedef double (*Function)(void *context);

static double difference(Function function, void *context, double *variable, double step) {
    double value = *variable;
    *variable = value + step;
    double above = function(context);
    *variable = value - step;
    double below = function(context);
    *variable = value;
    return (above - below) / (2 * step);
}

static void assert_near(double found, double expected, double tolerance) {
    if (!(fabs(found - expected) <= tolerance * (1 + fabs(expected))))
        fail_msg("%g is not %g", found, expected);
}

typedef struct {
    const Examples *examples;
    Lines values, slopes;
} Likelihood;

static double loss_of_values(void *context) {
    const Likelihood *likelihood = context;
    return likelihood_loss(likelihood->examples, &likelihood->values, &likelihood->slopes, NULL);
}

TEST(the_likelihood_has_its_slopes) {
    for (size_t i = 0; i < sizeof OUTPUTS / sizeof *OUTPUTS; i++) {
        Fixture fixture;
        open_fixture(OUTPUTS[i], &fixture);
        Lines slopes = random_lines(&fixture, OUTPUTS[i], N_ROWS);
        Likelihood likelihood = {&fixture.examples, random_lines(&fixture, OUTPUTS[i], N_ROWS),
                                 random_lines(&fixture, OUTPUTS[i], N_ROWS)};
        likelihood_loss(&fixture.examples, &likelihood.values, &slopes, NULL);
        for (size_t c = 0; c < slopes.count; c++)
            for (size_t r = 0; r < N_ROWS; r++)
                assert_near(slopes.at[c][r], difference(loss_of_values, &likelihood, &likelihood.values.at[c][r], 1e-4),
                            1e-5);
        close_fixture(&fixture);
    }
}

typedef struct {
    Run *run;
    RowSums sums;
    Lines point, room;
} Summed;

static double loss_of_weights(void *context) {
    Summed *summed = context;
    return row_sums_add(summed->run, &summed->sums, &summed->point, &summed->room);
}

/* The guide is a random function on the same basis. */
static void check_sums(Fixture *fixture) {
    Run *run = &fixture->run;
    Arena *arena = &fixture->arena;
    size_t outputs = fixture->n_outputs, starts[] = {0, 6, 6, 6, 6};
    Basis basis = {1,
                   {{{{KERNEL_RBF, .gamma = 0.7}, .count = 6, starts, fixture->examples.rows, .variance = 1}}},
                   {{KERNEL_LINEAR}, .variance = 1}};
    assert_true(basis_find_features(run, arena, fixture->examples.rows, N_ROWS, NULL, &basis) &&
                basis_open(run, arena, &basis));
    Model like = {.type = outputs > 1 ? SVM_C_SVC : SVM_EPSILON_SVR, larger_size(2, outputs), outputs > 1};
    Model guide = functions_new(arena, &like, 2);
    Lines of_guide = random_lines(fixture, outputs, basis.width),
          gradient = random_lines(fixture, outputs + 1, basis.width);
    assert_true(functions_add_weights(arena, &basis, &of_guide, 1, &guide));
    Frame frame = {&basis, &guide, {0, 1, -INFINITY, INFINITY, 1}, outputs};
    Summed summed = {run, .point = random_lines(fixture, outputs + 1, basis.width),
                     random_lines(fixture, outputs + 1, basis.width)};
    lines_mix(&gradient, 0, 0, &gradient);
    assert_true(row_sums_open(run, arena, &frame, &fixture->examples, 1, &summed.sums));
    row_sums_add(run, &summed.sums, &summed.point, &gradient);
    for (size_t c = 0; c <= outputs; c++)
        for (size_t w = 0; w < (c < outputs ? basis.width : 1); w++)
            assert_near(gradient.at[c][w], difference(loss_of_weights, &summed, &summed.point.at[c][w], 1e-2), 1e-3);
}

TEST(the_sums_have_their_slopes_by_the_weights_and_the_guide) {
    for (size_t i = 0; i < sizeof OUTPUTS / sizeof *OUTPUTS; i++) {
        Fixture fixture;
        open_fixture(OUTPUTS[i], &fixture);
        check_sums(&fixture);
        close_fixture(&fixture);
    }
}

typedef struct {
    Fixture *fixture;
    Coding coding;
    CodedSample sample;
    Process process;
    Relevances at, slopes;
} Evidenced;

/* The columns' relevances count as shares of their sum. */
static double log_evidence(void *context) {
    Evidenced *evidenced = context;
    Relevances at = evidenced->at;
    double shares[N_FEATURES], total = at.columns[0] + at.columns[1] + at.columns[2];
    for (size_t c = 0; c < N_FEATURES; c++)
        shares[c] = at.columns[c] / total;
    at.columns = shares;
    Mode mode;
    evidenced->slopes.columns = arena_buffer(&evidenced->fixture->arena, N_FEATURES, sizeof(double));
    assert_true(relevances_slopes(&evidenced->fixture->run, &evidenced->fixture->arena, &evidenced->sample,
                                  &evidenced->process, &at, &mode, &evidenced->slopes));
    return mode.log_evidence;
}

static void check_relevance(Evidenced *evidenced, double *variable, double slope, double tolerance) {
    assert_near(slope, *variable * difference(log_evidence, evidenced, variable, *variable / 20), tolerance);
}

/* For classes the slopes leave out how the curvature follows the mode, which matters little under so narrow a prior. */
TEST(the_evidence_has_its_slopes_by_the_relevances) {
    for (size_t i = 0; i < sizeof OUTPUTS / sizeof *OUTPUTS; i++) {
        Fixture fixture;
        open_fixture(OUTPUTS[i], &fixture);
        const Row *rows = fixture.examples.rows;
        double size = OUTPUTS[i] > 1 ? 0.05 : 2, tolerance = OUTPUTS[i] > 1 ? 0.03 : 0.003;
        Lines mean = random_lines(&fixture, OUTPUTS[i], N_ROWS);
        lines_mix(&mean, 0, 0, &mean);
        Evidenced evidenced = {&fixture,
                               .process = {fixture.examples, &mean, &mean, 0, size},
                               {{size, size / 2}, {size, 2 * size}, {0.5, 0.8}, (double[]){0.5, 0.3, 0.2}}};
        assert_true(coding_fit(&fixture.run, &fixture.arena,
                               &(CodedRows){NULL, true, rows, rows, N_ROWS, N_ROWS, NULL, N_ROWS, 3},
                               &evidenced.coding));
        assert_int_equal(evidenced.coding.count, N_CODINGS);
        assert_true(sample_code(&fixture.run, &fixture.arena, &evidenced.coding, &fixture.examples, &evidenced.sample));
        log_evidence(&evidenced);
        Relevances slopes = evidenced.slopes, *at = &evidenced.at;
        for (size_t coding = 0; coding < N_CODINGS; coding++) {
            check_relevance(&evidenced, &at->linear[coding], slopes.linear[coding], tolerance);
            check_relevance(&evidenced, &at->radial[coding], slopes.radial[coding], tolerance);
            check_relevance(&evidenced, &at->gammas[coding], slopes.gammas[coding], tolerance);
        }
        for (size_t c = 0; c < N_FEATURES; c++)
            check_relevance(&evidenced, &at->columns[c], slopes.columns[c], tolerance);
        close_fixture(&fixture);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_likelihood_has_its_slopes),
                                       cmocka_unit_test(the_sums_have_their_slopes_by_the_weights_and_the_guide),
                                       cmocka_unit_test(the_evidence_has_its_slopes_by_the_relevances)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
