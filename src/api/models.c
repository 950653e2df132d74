/* The public calls that make, keep and use models. */
#include "api/options.h"
#include "model/file/model_file.h"
#include "model/weights.h"
#include "predict/threshold.h"
#include "train/cross_validate.h"

#include "blend/blend.h"
#include "learn/sums.h"
#include "table/rows/read_again.h"
#include "train/gathered.h"
#include "train/train.h"

#include <math.h>

accgen_status accgen_model_load(const char *path, const accgen_options *options, accgen_model **out,
                                accgen_error *error) {
    Run run;
    *out = call_begin(&run, options, error) && call_has(&run, path, "path") ? model_read(&run, path) : NULL;
    return run_end(&run);
}

accgen_status accgen_model_from_bytes(const char *bytes, size_t size, const accgen_options *options, accgen_model **out,
                                      accgen_error *error) {
    Run run;
    *out = call_begin(&run, options, error) && call_has(&run, bytes, "bytes") ? model_read_memory(&run, bytes, size)
                                                                              : NULL;
    return run_end(&run);
}

/* To memory if there is no path. NULL unless it is whole. */
static Output *write_model(Run *run, const Model *model, const char *path, const accgen_options *options) {
    Arena arena = {0};
    model = options && options->settings.vectors_are_weights ? model_as_weights(run, &arena, model) : model;
    Output *output = !model ? NULL : path ? output_open(run, path) : output_in_memory(run);
    bool ok = output && model_write(run, model, output) && (!path || output_commit(run, output));
    arena_free(&arena);
    if (!ok)
        output_free(output);
    return ok ? output : NULL;
}

accgen_status accgen_model_save(const accgen_model *model, const char *path, const accgen_options *options,
                                accgen_error *error) {
    Run run;
    if (call_begin(&run, options, error) && call_has(&run, model, "model") && call_has(&run, path, "path"))
        output_free(write_model(&run, model, path, options));
    return run_end(&run);
}

accgen_status accgen_model_to_bytes(const accgen_model *model, const accgen_options *options, accgen_output **out,
                                    accgen_error *error) {
    Run run;
    *out = call_begin(&run, options, error) && call_has(&run, model, "model") ? write_model(&run, model, NULL, options)
                                                                              : NULL;
    return run_end(&run);
}

accgen_status accgen_model_blend(const accgen_model *model, const accgen_options *options, accgen_model **out,
                                 accgen_error *error) {
    Run run;
    Settings settings = settings_of(options);
    bool ok = call_begin(&run, options, error) && call_has(&run, model, "model");
    *out = ok ? blend_copy(&run, model, settings.given[OPTION_BLEND] ? settings.blend : USUAL_BLEND,
                           settings.max_vectors ? settings.max_vectors : SIZE_MAX)
              : NULL;
    return run_end(&run);
}

void accgen_model_free(accgen_model *model) {
    model_free(model);
}

size_t accgen_model_classes(const accgen_model *model) {
    return model->n_classes;
}

double accgen_model_label(const accgen_model *model, size_t index) {
    return index < model->n_classes ? model->labels[index] : (double)NAN;
}

const char *accgen_model_label_name(const accgen_model *model, double label) {
    return fabs(label) <= INT32_MAX ? names_find(&model->names, (int32_t)label) : NULL;
}

size_t accgen_model_vectors(const accgen_model *model) {
    return model_vectors(model);
}

int accgen_model_has_probabilities(const accgen_model *model) {
    return model_has_probabilities(model);
}

const char *accgen_model_type(const accgen_model *model) {
    return SVM_TYPE_NAMES[model->type];
}

accgen_status accgen_sources_new(accgen_sources **out, accgen_error *error) {
    Run run;
    *out = call_begin(&run, NULL, error) ? run_new_object(&run, sizeof **out) : NULL;
    return run_end(&run);
}

accgen_status accgen_sources_add(accgen_sources *sources, const accgen_model *model, const char *name,
                                 accgen_trust trust, accgen_error *error) {
    Run run;
    if (call_begin(&run, NULL, error) && call_has(&run, sources, "sources") && call_has(&run, model, "model"))
        sources_add(&run, sources, model, name && *name ? name : "unnamed", trust == ACCGEN_TRUSTED);
    return run_end(&run);
}

accgen_status accgen_sources_add_scores(accgen_sources *sources, const char *const *columns, size_t count,
                                        const char *name, accgen_trust trust, accgen_error *error) {
    Run run;
    bool ok = call_begin(&run, NULL, error) && call_has(&run, sources, "sources");
    for (size_t i = 0; ok && i < count; i++)
        ok = call_has(&run, (const void *)columns, "columns") && call_has(&run, columns[i], "a column");
    if (ok)
        sources_add_scores(&run, sources, columns, count, name && *name ? name : "scores", trust == ACCGEN_TRUSTED);
    return run_end(&run);
}

accgen_status accgen_sources_load(accgen_sources *sources, const char *const *paths, size_t count, accgen_trust trust,
                                  const accgen_options *options, accgen_error *error) {
    Run run;
    bool ok = call_begin(&run, options, error) && call_has(&run, sources, "sources");
    for (size_t i = 0; ok && i < count; i++)
        ok = call_has(&run, (const void *)paths, "paths") && call_has(&run, paths[i], "a path");
    if (ok)
        sources_load(&run, sources, paths, count, trust == ACCGEN_TRUSTED);
    return run_end(&run);
}

const accgen_model *accgen_sources_model(const accgen_sources *sources, size_t index) {
    return sources_model(sources, index);
}

void accgen_sources_free(accgen_sources *sources) {
    sources_free(sources);
}

static Model *prepare_and_train(Run *run, Request *request, Round round) {
    Arena arena = {0};
    Model *model = !prepare_request(run, &arena, request) ? NULL
                   : round.n_sampled                      ? train_round(run, request, round)
                                                          : train_model(run, request);
    arena_free(&arena);
    return model;
}

accgen_status accgen_train(const accgen_dataset *data, const accgen_sources *sources, const accgen_options *options,
                           accgen_model **out, accgen_error *error) {
    Run run;
    Settings settings = settings_of(options);
    Request request = request_of(data, sources, &settings);
    bool ok = call_begin(&run, options, error) && call_has(&run, data, "data");
    *out = ok ? prepare_and_train(&run, &request, (Round){0}) : NULL;
    return run_end(&run);
}

accgen_status accgen_train_round(const accgen_dataset *data, size_t sampled_rows, const accgen_model *last,
                                 const accgen_sources *sources, const accgen_options *options, accgen_model **out,
                                 accgen_error *error) {
    Run run;
    Settings settings = settings_of(options);
    Request request = request_of(data, sources, &settings);
    bool ok = call_begin(&run, options, error) && call_has(&run, data, "data") &&
              gathered_check(&run, &request, sampled_rows);
    *out = ok ? prepare_and_train(&run, &request, (Round){sampled_rows, last}) : NULL;
    return run_end(&run);
}

void accgen_sample_shares(double *sizes, size_t classes) {
    sample_shares(sizes, classes);
}

void accgen_sample_rows(double share, size_t first, size_t count, const accgen_options *options, unsigned char *taken) {
    size_t seed = settings_of(options).seed;
    for (size_t i = 0; i < count; i++)
        taken[i] = sample_takes(seed, first + i, share);
}

int accgen_trains_by_sums(const accgen_options *options) {
    Settings settings = settings_of(options);
    return method_of(&(Request){.settings = &settings, .method = &METHOD_AUTO})->learn != NULL;
}

static bool check_shares(Run *run, const Request *request) {
    for (size_t r = 0; r < request->data->count; r++)
        if (!(request->table->shares[r] > 0 && request->table->shares[r] <= 1))
            return dataset_reject(run, request->data, r, "the share is not above 0 and at most 1");
    return method_of(request)->learn ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "only auto trains by sums; an SVM trains in rounds");
}

accgen_status accgen_train_by_sums(const accgen_dataset *sample, const double *shares, const accgen_sources *sources,
                                   accgen_summer summer, void *user, const accgen_options *options, accgen_model **out,
                                   accgen_error *error) {
    Run run;
    Settings settings = settings_of(options);
    Request request = request_of(sample, sources, &settings);
    request.table = &(LargeTable){shares, NULL, summer, user};
    bool ok = call_begin(&run, options, error) && call_has(&run, sample, "sample") &&
              call_has(&run, shares, "shares") && (summer || call_has(&run, NULL, "summer")) &&
              check_shares(&run, &request);
    *out = ok ? prepare_and_train(&run, &request, (Round){0}) : NULL;
    return run_end(&run);
}

accgen_status accgen_block_sums(const accgen_model *frame, const accgen_dataset *block, const double *point,
                                size_t size, const accgen_options *options, double *sums, accgen_error *error) {
    Run run;
    if (call_begin(&run, options, error) && call_has(&run, frame, "frame") && call_has(&run, block, "block") &&
        call_has(&run, block->labels, "the block's labels") && call_has(&run, point, "point") &&
        call_has(&run, sums, "sums"))
        sums_answer(&run, frame, block, point, size, sums);
    return run_end(&run);
}

accgen_status accgen_cross_validate(const accgen_dataset *data, const accgen_sources *sources, size_t folds,
                                    const accgen_options *options, double *labels, accgen_error *error) {
    Run run;
    Settings settings = settings_of(options);
    Request request = request_of(data, sources, &settings);
    Arena arena = {0};
    if (call_begin(&run, options, error) && call_has(&run, data, "data") && call_has(&run, labels, "labels") &&
        prepare_folds(&run, &arena, &request) &&
        (request.data->count == data->count || reject_changed_rows(&run, data)))
        cross_validate(&run, &request, folds, labels, NULL);
    arena_free(&arena);
    return run_end(&run);
}

accgen_status accgen_predict(const accgen_model *model, const accgen_dataset *data, const accgen_options *options,
                             double *labels, double *decisions, double *probabilities, accgen_error *error) {
    Run run;
    const char *threshold = options ? options->settings.threshold : NULL;
    Predictions out;
    out.labels = labels;
    out.decisions = decisions;
    out.probabilities = probabilities;
    if (call_begin(&run, options, error) && call_has(&run, model, "model") && call_has(&run, data, "data") &&
        check_scale_of_rows(&run, model, data) &&
        (threshold ? predict_by_threshold(&run, model, data, threshold, out)
                   : model_predict(&run, model, data, out, 1)))
        warn_if_far(&run, model, data);
    return run_end(&run);
}

accgen_status accgen_model_of_scores(const accgen_sources *sources, size_t index, const accgen_dataset *data,
                                     const accgen_options *options, accgen_model **out, accgen_error *error) {
    Run run;
    bool ok = call_begin(&run, options, error) && call_has(&run, sources, "sources") && call_has(&run, data, "data") &&
              ((index < sources->count && source_awaits_data(&sources->list[index])) ||
               RUN_FAIL(&run, ACCGEN_ERR_ARGUMENT, "source %zu is no columns of scores", index));
    *out = ok ? model_of_scores(&run, &sources->list[index], settings_of(options).type, data) : NULL;
    return run_end(&run);
}

int accgen_is_table_of_terms(const char *path) {
    return path && strcmp(path, "-") != 0 && file_status(path).kind == FILE_REGULAR && is_table_file(path);
}
