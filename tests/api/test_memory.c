/* Every allocation of the library and of zlib is made to fail in turn. The linker sends them all here. */
#include "testing.h"

#include <accgen.h>

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static atomic_long asked, doomed, live;

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void real_free(void *memory) __asm__("__real_free");
void *failing_malloc(size_t size) __asm__("__wrap_malloc");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void counting_free(void *memory) __asm__("__wrap_free");

static void *counted(void *memory) {
    live += memory != NULL;
    if (!memory)
        errno = ENOMEM;
    return memory;
}

void *failing_malloc(size_t size) {
    return counted(++asked == doomed ? NULL : real_malloc(size));
}

void *failing_calloc(size_t count, size_t size) {
    return counted(++asked == doomed ? NULL : real_calloc(count, size));
}

void counting_free(void *memory) {
    live -= memory != NULL;
    real_free(memory);
}

typedef struct {
    accgen_status status;
    accgen_error error;
    accgen_options *options;
    accgen_sheet *sheet;
    accgen_dataset *data[2];
    accgen_model *models[4];
    accgen_sources *sources;
    accgen_table *table;
    double decisions[8];
} Story;

/* Runs the call unless an earlier one has failed. */
#define STEP(story, call, ...)                                                                                         \
    ((story)->status = (story)->status ? (story)->status : call(__VA_ARGS__, &(story)->error))

/* A table for an update lacks its source's last column. */
static void read_table(Story *story) {
    static const char *const CELLS[][4] = {{"size", "tint", "label", "age"}, {"1", "red", "owl", "3"},
                                           {"2", "?", "owl", "4"},           {"1.5", "tan", "owl", "2"},
                                           {"7", "tan", "elk", "3"},         {"9", "red", "elk", "8"},
                                           {"?", "grey", "elk", "9"}};
    STEP(story, accgen_sheet_new, "table", ',', &story->sheet);
    if (!story->status && story->sources)
        accgen_sheet_with_sources(story->sheet, story->sources);
    for (size_t row = 0; row < 7; row++)
        STEP(story, accgen_sheet_add, story->sheet, CELLS[row], story->sources ? 3 : 4, row + 1);
    STEP(story, accgen_sheet_take, story->sheet, 1, story->options, &story->data[0]);
}

static void set(Story *story, const char *name, const char *value) {
    STEP(story, accgen_options_set, story->options, name, value);
}

static Story begin(void) {
    Story story = {0};
    STEP(&story, accgen_options_new, &story.options);
    set(&story, "threads", "1");
    return story;
}

static Story end(Story *story) {
    accgen_table_free(story->table);
    accgen_sheet_free(story->sheet);
    for (size_t i = 0; i < 2; i++)
        accgen_dataset_free(story->data[i]);
    accgen_sources_free(story->sources);
    for (size_t i = 0; i < 4; i++)
        accgen_model_free(story->models[i]);
    accgen_options_free(story->options);
    return *story;
}

static Story begin_with_table(const char *source) {
    Story story = begin();
    set(&story, "cost", "2");
    set(&story, "gamma", "0.3");
    set(&story, "missing", "-9");
    if (source) {
        STEP(&story, accgen_sources_new, &story.sources);
        STEP(&story, accgen_sources_load, story.sources, &source, 1, ACCGEN_TRUSTED, story.options);
    }
    read_table(&story);
    return story;
}

static Story tell_of_a_table(const char *method) {
    Story story = begin_with_table(NULL);
    set(&story, "method", method);
    STEP(&story, accgen_train, story.data[0], NULL, story.options, &story.models[0]);
    STEP(&story, accgen_model_save, story.models[0], "memory.model.gz", story.options);
    STEP(&story, accgen_predict, story.models[0], story.data[0], story.options, NULL, story.decisions, NULL);
    return end(&story);
}

/* Its classes do not come in sorted order. */
static Story tell_of_a_frame(const char *method) {
    Story story = begin();
    set(&story, "method", method);
    STEP(&story, accgen_sheet_new, "frame", ',', &story.sheet);
    STEP(&story, accgen_sheet_add_numbers, story.sheet, "label", (double[]){1, 2, 7, 9}, 4);
    STEP(&story, accgen_sheet_take_labelled, story.sheet, "label", (double[]){0, 0, 1, 1}, 4,
         (const char *[]){"owl", "elk"}, 2, story.options, &story.data[0]);
    STEP(&story, accgen_train, story.data[0], NULL, story.options, &story.models[0]);
    STEP(&story, accgen_predict, story.models[0], story.data[0], story.options, NULL, story.decisions, NULL);
    return end(&story);
}

static Story tell_of_no_labels(const char *method) {
    (void)method; /* adapt takes none */
    Story story = begin_with_table("memory.model.gz");
    STEP(&story, accgen_dataset_read, "memory.svm", story.options, &story.data[1]);
    STEP(&story, accgen_adapt, story.data[1], story.sources, NULL, story.options, &story.models[0]);
    STEP(&story, accgen_suggest, story.data[1], story.sources, NULL, 2, story.options, (size_t[2]){0});
    STEP(&story, accgen_predict, story.models[0], story.data[1], story.options, NULL, story.decisions, NULL);
    return end(&story);
}

static Story tell_of_an_update(const char *method) {
    Story story = begin_with_table("memory.model.gz");
    set(&story, "method", method);
    set(&story, "probability", "1");
    set(&story, "blend", strcmp(method, "auto") == 0 ? "2" : "0");
    set(&story, "keep", "1");
    set(&story, "start", "sources");
    STEP(&story, accgen_train, story.data[0], story.sources, story.options, &story.models[0]);
    STEP(&story, accgen_model_save, story.models[0], "memory.model", story.options);
    STEP(&story, accgen_model_load, "memory.model", story.options, &story.models[1]);
    STEP(&story, accgen_export_onnx, story.models[1], "memory.onnx", ACCGEN_FLOAT32, story.options, NULL);
    STEP(&story, accgen_export_c, story.models[1], "memory.h", NULL, ACCGEN_FLOAT64, story.options, NULL);
    STEP(&story, accgen_explain, story.models[1], &story.table);
    STEP(&story, accgen_predict, story.models[1], story.data[0], story.options, NULL, story.decisions, NULL);
    set(&story, "blend", "0");
    STEP(&story, accgen_dataset_read, "memory.svm", story.options, &story.data[1]);
    STEP(&story, accgen_cross_validate, story.data[1], NULL, 2, story.options, (double[4]){0});
    return end(&story);
}

/* A regression from a declared model of another library's, a round of training, and a model's way through memory. */
static Story tell_of_values(const char *method) {
    static const double X[] = {1, 1, 0, 2, 0, 1, 3, 1, 0, 4, 0, 1, 5, 1, 0, 6, 0, 1}, Y[] = {1, 2.2, 2.9, 4, 5.1, 6};
    Story story = begin();
    accgen_output *bytes = NULL;
    size_t size = 0;
    set(&story, "type", "epsilon_svr");
    set(&story, "gamma", "0.1");
    STEP(&story, accgen_dataset_dense, X, ACCGEN_FLOAT64, 6, 3, 3, 1, Y, &story.data[0]);
    STEP(&story, accgen_dataset_declare_columns, story.data[0], 2, (const char *[]){"dose", "site"}, (size_t[]){0, 2},
         (const char *[]){"", "east", "west"}, (double[]){3, 0.5, 0.5});
    STEP(&story, accgen_model_new, story.data[0], (double[]){-1, -1, 0, 0, 1, 1}, (double[]){-3.5}, (double[]){3, 0, 0},
         (double[]){2, 1, 1}, story.options, &story.models[0]);
    STEP(&story, accgen_train_round, story.data[0], 4, story.models[0], NULL, story.options, &story.models[1]);
    accgen_options_free(story.options);
    story.options = NULL;
    STEP(&story, accgen_options_new, &story.options);
    set(&story, "threads", "1");
    set(&story, "type", "epsilon_svr");
    set(&story, "method", method);
    STEP(&story, accgen_sources_new, &story.sources);
    for (size_t i = 0; i < 2; i++)
        STEP(&story, accgen_sources_add, story.sources, story.models[i], "old", ACCGEN_UNPROVEN);
    STEP(&story, accgen_train, story.data[0], story.sources, story.options, &story.models[2]);
    STEP(&story, accgen_model_to_bytes, story.models[2], story.options, &bytes);
    const char *text = bytes ? accgen_output_bytes(bytes, &size) : NULL;
    STEP(&story, accgen_model_from_bytes, text, size, story.options, &story.models[3]);
    STEP(&story, accgen_predict, story.models[3], story.data[0], story.options, story.decisions, NULL, NULL);
    accgen_output_free(bytes);
    return end(&story);
}

/* How sure an update's answers are, and why. */
static Story tell_of_answers(const char *type) {
    enum { ROWS = 12 };
    double x[2 * ROWS], y[ROWS], numbers[4 * ROWS], baselines[ROWS];
    for (size_t r = 0; r < ROWS; r++) {
        x[2 * r] = (double)r;
        x[2 * r + 1] = (double)(r * 7 % 5);
        y[r] = 2 * r >= ROWS;
    }
    Story story = begin();
    accgen_output *page = NULL;
    set(&story, "type", type);
    set(&story, "method", "auto");
    set(&story, "confidence", "0.8");
    STEP(&story, accgen_dataset_dense, x, ACCGEN_FLOAT64, ROWS, 2, 2, 1, y, &story.data[0]);
    STEP(&story, accgen_train, story.data[0], NULL, story.options, &story.models[0]);
    STEP(&story, accgen_sources_new, &story.sources);
    STEP(&story, accgen_sources_add, story.sources, story.models[0], "old", ACCGEN_TRUSTED);
    STEP(&story, accgen_train, story.data[0], story.sources, story.options, &story.models[1]);
    STEP(&story, accgen_novelty, story.models[1], story.data[0], story.options, numbers);
    STEP(&story, accgen_contributions, story.models[1], story.data[0], story.options, numbers, baselines);
    STEP(&story, accgen_reasons, story.models[1], story.data[0], y, 1, story.options, (size_t[ROWS]){0}, numbers,
         baselines);
    STEP(&story, accgen_export_onnx, story.models[1], "memory.onnx", ACCGEN_FLOAT64, story.options, NULL);
    STEP(&story, accgen_assess, story.models[1], story.data[0], story.options, &story.table);
    accgen_table_free(story.table);
    story.table = NULL;
    STEP(&story, accgen_effects, story.models[1], story.options, &story.table);
    STEP(&story, accgen_table_to_html, story.table, NULL, &page);
    accgen_output_free(page);
    memcpy(story.decisions, numbers, story.status ? 0 : sizeof story.decisions);
    return end(&story);
}

/* An update from a column of scores, and from the source's file if there is one. */
static Story update_from_scores(const char *method, const char *source, const char *path) {
    static const double X[] = {1, 0.9, 2, 0.7, 3, 0.8, 4, 0.6, 5, 0.3, 6, 0.4, 7, 0.1, 8, 0.2};
    static const double Y[] = {1, 1, 1, 1, 2, 2, 2, 2};
    Story story = begin();
    set(&story, "method", method);
    set(&story, "svm_share", "0.5");
    set(&story, "cost", "1");
    set(&story, "gamma", "0.1");
    set(&story, "carry", "4");
    STEP(&story, accgen_dataset_dense, X, ACCGEN_FLOAT64, 8, 2, 2, 1, Y, &story.data[0]);
    STEP(&story, accgen_dataset_name_columns, story.data[0], (const char *[]){"dose", "P(1)"});
    STEP(&story, accgen_sources_new, &story.sources);
    STEP(&story, accgen_sources_add_scores, story.sources, (const char *[]){"P(1)"}, 1, "old", ACCGEN_UNPROVEN);
    if (source)
        STEP(&story, accgen_sources_load, story.sources, &source, 1, ACCGEN_UNPROVEN, story.options);
    STEP(&story, accgen_train, story.data[0], story.sources, story.options, &story.models[0]);
    STEP(&story, accgen_model_save, story.models[0], path, story.options);
    STEP(&story, accgen_predict, story.models[0], story.data[0], story.options, NULL, story.decisions, NULL);
    return end(&story);
}

static Story tell_of_scores(const char *method) {
    return update_from_scores(method, NULL, "memory-scores.model");
}

static Story tell_of_too_many_vectors(const char *method) {
    return update_from_scores(method, "memory-scores.model", "memory.model");
}

/* The time is the square of a story's allocations, so each story is short, and takes its source from an earlier one. */
static void fail_allocations(Story (*story_of)(const char *method), const char *method, long stride) {
    enum { LAST = 100 };
    asked = doomed = live = 0; /* a static cmocka's allocations come here too */
    Story whole = story_of(method);
    assert_string_equal(whole.error.message, "");
    long total = asked, turns = 0, errors = 0;
    for (long turn = 1; turn <= total; turn += turn + stride + LAST < total ? stride : 1, turns++) {
        asked = 0;
        doomed = turn;
        Story story = story_of(method);
        if (live != 0 || (story.status != ACCGEN_OK && story.status != ACCGEN_ERR_MEMORY))
            fail_msg("%s, allocation %ld: %ld leaked, and '%s'", method, turn, (long)live, story.error.message);
        if (story.status == ACCGEN_OK) /* a cache or a thread is only a speed-up */
            assert_memory_equal(story.decisions, whole.decisions, sizeof whole.decisions);
        errors += story.status != ACCGEN_OK;
    }
    assert_true(errors > turns * 9 / 10);
}

static void fail_each_allocation(Story (*story_of)(const char *method), const char *method) {
    fail_allocations(story_of, method, 1);
}

TEST(a_failed_allocation_is_an_error_and_leaks_nothing) {
    FILE *file = fopen("memory.svm", "we");
    assert_true(file && fputs("1 1:1\n1 1:2\n2 1:5\n2 2:6 3:1 4:1 5:1\n", file) >= 0 && fclose(file) == 0);
    fail_each_allocation(tell_of_a_table, "auto");
    fail_each_allocation(tell_of_a_frame, "auto");
    fail_each_allocation(tell_of_no_labels, "adapt");
    fail_each_allocation(tell_of_an_update, "accgen");
    fail_each_allocation(tell_of_an_update, "auto");
    fail_each_allocation(tell_of_values, "auto");
    fail_allocations(tell_of_answers, "c_svc", 97); /* it repeats the same few for hundreds of rows */
    fail_allocations(tell_of_answers, "epsilon_svr", 101);
    fail_each_allocation(tell_of_scores, "auto");
    fail_each_allocation(tell_of_too_many_vectors, "auto");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_failed_allocation_is_an_error_and_leaks_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
