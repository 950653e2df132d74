/* The library as a program sees it. */
#include "testing.h"

#include <accgen.h>

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = 150, COLUMNS = 6, CLASSES = 3, PAIRS = 3 };

#define assert_ok(call) assert_int_equal(call, ACCGEN_OK)

/* Eighths, which floats hold exactly. About a third are 0. */
static double values[ROWS][COLUMNS], labels[ROWS];

static int make_rows(void **state) {
    (void)state;
    uint32_t bits = 1;
    for (size_t r = 0; r < ROWS; r++) {
        labels[r] = (double)(r % CLASSES) * 5 - 3;
        for (size_t c = 0; c < COLUMNS; c++) {
            bits = bits * 1664525 + 1013904223;
            values[r][c] = (bits >> 20) % 3 ? (double)(bits >> 28) / 8 + (c == r % CLASSES) : 0;
        }
    }
    return 0;
}

static accgen_dataset *dense_rows(size_t first, size_t count) {
    accgen_dataset *data = NULL;
    assert_ok(
        accgen_dataset_dense(values[first], ACCGEN_FLOAT64, count, COLUMNS, COLUMNS, 1, labels + first, &data, NULL));
    return data;
}

/* Names and values in turn, then NULL. */
static accgen_options *options_of(const char *const *words) {
    accgen_options *options = NULL;
    assert_ok(accgen_options_new(&options, NULL));
    for (; *words; words += 2)
        assert_ok(accgen_options_set(options, words[0], words[1], NULL));
    return options;
}

static accgen_model *trained(const accgen_dataset *data, const char *const *words) {
    accgen_options *options = options_of(words);
    accgen_model *model = NULL;
    assert_ok(accgen_train(data, NULL, options, &model, NULL));
    accgen_options_free(options);
    return model;
}

typedef struct {
    double values[ROWS][PAIRS];
} Decisions;

static Decisions decisions_of(const accgen_model *model, const accgen_dataset *data) {
    Decisions decisions = {0};
    assert_ok(accgen_predict(model, data, NULL, NULL, decisions.values[0], NULL, NULL));
    return decisions;
}

/* Frees the data. */
static Decisions train_and_decide(accgen_dataset *data) {
    accgen_model *model = trained(data, (const char *[]){"cost", "4", NULL});
    Decisions decisions = decisions_of(model, data);
    accgen_model_free(model);
    accgen_dataset_free(data);
    return decisions;
}

TEST(every_layout_of_an_array_gives_the_same_model) {
    static float by_column[COLUMNS][ROWS];
    static double entries[ROWS * COLUMNS];
    static int32_t indices[ROWS * COLUMNS];
    static int64_t offsets[ROWS + 1];
    for (size_t r = 0, count = 0; r < ROWS; r++) {
        for (size_t c = 0; c < COLUMNS; c++) {
            by_column[c][r] = (float)values[r][c];
            entries[count] = values[r][c];
            indices[count] = (int32_t)c;
            count += values[r][c] != 0;
        }
        offsets[r + 1] = (int64_t)count;
    }
    accgen_dataset *floats = NULL, *sparse = NULL;
    assert_ok(accgen_dataset_dense(by_column, ACCGEN_FLOAT32, ROWS, COLUMNS, 1, ROWS, labels, &floats, NULL));
    assert_ok(accgen_dataset_sparse(entries, ACCGEN_FLOAT64, indices, offsets, ROWS, COLUMNS, labels, &sparse, NULL));
    Decisions expected = train_and_decide(dense_rows(0, ROWS));
    Decisions of_floats = train_and_decide(floats), of_sparse = train_and_decide(sparse);
    assert_memory_equal(&of_floats, &expected, sizeof expected);
    assert_memory_equal(&of_sparse, &expected, sizeof expected);
}

TEST(a_precomputed_array_gives_the_linear_model) {
    static double gram[ROWS][ROWS];
    for (size_t i = 0; i < ROWS; i++)
        for (size_t j = 0; j < ROWS; j++)
            for (size_t c = 0; c < COLUMNS; c++)
                gram[i][j] += values[i][c] * values[j][c];
    accgen_dataset *data = dense_rows(0, ROWS), *kernel = NULL;
    assert_ok(accgen_dataset_dense(gram, ACCGEN_FLOAT64, ROWS, ROWS, ROWS, 1, labels, &kernel, NULL));
    accgen_model *linear = trained(data, (const char *[]){"kernel", "linear", "tolerance", "1e-8", NULL});
    accgen_model *lookup = trained(kernel, (const char *[]){"kernel", "precomputed", "tolerance", "1e-8", NULL});
    Decisions expected = decisions_of(linear, data), found = decisions_of(lookup, kernel);
    for (size_t r = 0; r < ROWS; r++)
        for (size_t pair = 0; pair < PAIRS; pair++)
            assert_true(fabs(found.values[r][pair] - expected.values[r][pair]) < 1e-3);
    assert_int_equal(accgen_predict(lookup, data, NULL, found.values[0], NULL, NULL, NULL), ACCGEN_ERR_ARGUMENT);
    accgen_model_free(linear);
    accgen_model_free(lookup);
    accgen_dataset_free(kernel);
    accgen_dataset_free(data);
}

TEST(a_saved_model_gives_the_same_decisions) {
    static const char *const KERNELS[] = {"linear", "polynomial", "rbf", "sigmoid"};
    static const char *const SCALINGS[] = {"none", "range", "standard", "log", "unit"};
    accgen_dataset *data = dense_rows(0, ROWS);
    for (size_t i = 0; i < 20; i++) {
        accgen_model *loaded = NULL,
                     *model = trained(data, (const char *[]){"kernel", KERNELS[i % 4], "scale", SCALINGS[i / 4],
                                                             "gamma", "0.123456789012345", NULL});
        const char *path = i % 2 ? "saved.model" : "saved.model.gz";
        assert_ok(accgen_model_save(model, path, NULL, NULL));
        assert_ok(accgen_model_load(path, NULL, &loaded, NULL));
        Decisions before = decisions_of(model, data), after = decisions_of(loaded, data);
        assert_memory_equal(&before, &after, sizeof before);
        accgen_model_free(model);
        accgen_model_free(loaded);
    }
    accgen_dataset_free(data);
}

TEST(a_row_does_not_depend_on_its_batch) {
    accgen_dataset *data = dense_rows(0, ROWS);
    accgen_model *model = trained(data, (const char *[]){NULL});
    Decisions together = decisions_of(model, data);
    for (size_t r = 0; r < ROWS; r += 7) {
        accgen_dataset *one = dense_rows(r, 1);
        Decisions alone = decisions_of(model, one);
        assert_memory_equal(alone.values[0], together.values[r], sizeof alone.values[0]);
        accgen_dataset_free(one);
    }
    accgen_model_free(model);
    accgen_dataset_free(data);
}

typedef struct {
    const accgen_model *model;
    const accgen_dataset *data;
    Decisions decisions;
} Shared;

static void *predict_shared(void *argument) {
    Shared *shared = argument;
    accgen_predict(shared->model, shared->data, NULL, NULL, shared->decisions.values[0], NULL, NULL);
    return NULL;
}

TEST(threads_may_share_a_model) {
    accgen_dataset *data = dense_rows(0, ROWS);
    accgen_model *model = trained(data, (const char *[]){NULL});
    Shared calls[4];
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++) {
        calls[i] = (Shared){model, data};
        assert_int_equal(pthread_create(&threads[i], NULL, predict_shared, &calls[i]), 0);
    }
    Decisions expected = decisions_of(model, data);
    for (size_t i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        assert_memory_equal(&calls[i].decisions, &expected, sizeof expected);
    }
    accgen_model_free(model);
    accgen_dataset_free(data);
}

static int stop_at_first_pair(const accgen_event *event, void *label) {
    *(double *)label = accgen_event_number(event, "first_label");
    return accgen_event_get_kind(event) == ACCGEN_EVENT_PAIR;
}

TEST(a_listener_can_cancel) {
    accgen_dataset *data = dense_rows(0, ROWS);
    accgen_options *options = options_of((const char *[]){NULL});
    accgen_model *model = NULL;
    double label = 0;
    accgen_options_listen(options, stop_at_first_pair, &label);
    assert_int_equal(accgen_train(data, NULL, options, &model, NULL), ACCGEN_CANCELLED);
    assert_null(model);
    assert_true(label == labels[0]);
    accgen_options_free(options);
    accgen_dataset_free(data);
}

TEST(bad_arguments_are_named) {
    accgen_error error;
    accgen_dataset *data = NULL;
    accgen_options *options = options_of((const char *[]){NULL});
    assert_int_equal(accgen_options_set(options, "costs", "1", &error), ACCGEN_ERR_ARGUMENT);
    assert_string_equal(error.message, "there is no option 'costs'");
    assert_int_equal(accgen_options_set(options, "cost", "0", &error), ACCGEN_ERR_ARGUMENT);
    assert_string_equal(error.message, "cost must be a number above 0, or inf, not '0'");
    accgen_dataset_dense((double[]){1, 2, 3, NAN}, ACCGEN_FLOAT64, 2, 2, 2, 1, NULL, &data, &error);
    assert_string_equal(error.message, "row 1: column 1 is not finite: it is NaN or inf");
    accgen_dataset_sparse(values, ACCGEN_FLOAT64, (int32_t[]){3, 1}, (int64_t[]){0, 2}, 1, 5, NULL, &data, &error);
    assert_string_equal(error.message, "row 0: column 1 is out of order or out of range");
    assert_null(data);
    for (size_t i = 0; accgen_option_name(i); i++) {
        accgen_option_help(accgen_option_name(i), error.message, sizeof error.message);
        assert_non_null(strstr(error.message, "Default: "));
    }
    accgen_options_free(options);
}

static size_t train_to_text(char *text, size_t size) {
    accgen_dataset *data = dense_rows(0, 12);
    accgen_model *loaded = NULL, *model = trained(data, (const char *[]){"gamma", "0.25", NULL});
    assert_ok(accgen_model_save(model, "locale.model", NULL, NULL));
    assert_ok(accgen_model_load("locale.model", NULL, &loaded, NULL));
    assert_ok(accgen_model_save(loaded, "locale.model", NULL, NULL));
    FILE *file = fopen("locale.model", "r");
    size_t length = fread(text, 1, size, file);
    fclose(file);
    accgen_model_free(loaded);
    accgen_model_free(model);
    accgen_dataset_free(data);
    return length;
}

TEST(a_decimal_comma_changes_nothing_and_is_kept) {
#if !defined(__GLIBC__) && !defined(_WIN32)
    skip(); /* the build makes the locale with glibc's localedef, and Windows has one */
#endif
    static char plain[8192], with_comma[8192];
    size_t length = train_to_text(plain, sizeof plain);
    assert_true(setlocale(LC_NUMERIC, "decimal_comma") || setlocale(LC_NUMERIC, "German"));
    assert_int_equal(train_to_text(with_comma, sizeof with_comma), length);
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
    assert_string_equal(with_comma, plain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_of_an_array_gives_the_same_model),
        cmocka_unit_test(a_precomputed_array_gives_the_linear_model),
        cmocka_unit_test(a_saved_model_gives_the_same_decisions),
        cmocka_unit_test(a_row_does_not_depend_on_its_batch),
        cmocka_unit_test(threads_may_share_a_model),
        cmocka_unit_test(a_listener_can_cancel),
        cmocka_unit_test(bad_arguments_are_named),
        cmocka_unit_test(a_decimal_comma_changes_nothing_and_is_kept),
    };
    return cmocka_run_group_tests(tests, make_rows, NULL);
}
