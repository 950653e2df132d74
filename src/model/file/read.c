/* A model file as a whole, and its trailer. */
#include "model/file/model_file.h"
#include "model/file/reader.h"
#include "model/reference.h"

#include <math.h>

#include <string.h>

static bool read_ramps(ModelReader *reader, Ramps *ramps) {
    Words *words = &reader->words;
    Ramp found[MOST_RAMPS];
    for (*ramps = (Ramps){0}; words_peek(words) > 0 && ramps->count < MOST_RAMPS; ramps->count++) {
        Ramp *ramp = &found[ramps->count];
        if (!parsed(reader, words_real(words, "ramp's start", &ramp->low) &&
                                words_real(words, "ramp's end", &ramp->high) &&
                                words_real(words, "ramp's factor", &ramp->factor)))
            return false;
        if (ramp->high < ramp->low)
            return input_reject(reader->run, &reader->input, "a ramp ends before it starts");
    }
    ramps->at = arena_copy(&reader->model->arena, found, ramps->count, sizeof *found);
    return run_granted(reader->run, &reader->model->arena);
}

static bool read_scaled_feature(ModelReader *reader, Scaling *scaling, int32_t *indices, size_t slot) {
    size_t index;
    if (!reader_advance(reader) || !reader_count(reader, "index", slot ? indices[slot - 1] + 1LL : 0,
                                                 scaling->ramps ? MOST_RAMP_INDEX : INT32_MAX, &index))
        return false;
    indices[slot] = (int32_t)index;
    return parsed(reader, words_real(&reader->words, "centre", &scaling->centres[slot]) &&
                              words_real(&reader->words, "spread", &scaling->spreads[slot])) &&
           (scaling->spreads[slot] > 0 || input_reject(reader->run, &reader->input, "the spread is not above 0")) &&
           (!scaling->ramps || read_ramps(reader, &scaling->ramps[slot]));
}

static bool read_scaling(ModelReader *reader) {
    Arena *arena = &reader->model->arena;
    Term *term = &reader->model->terms[reader->model->n_terms - 1];
    Scaling *scaling = &term->scaling;
    if (scaling->kind != SCALING_NONE || term->kernel.kind == KERNEL_PRECOMPUTED)
        return input_reject(reader->run, &reader->input, "the term can have no further scaling");
    int kind;
    size_t count, rooms[4] = {0};
    if (!parsed(reader, words_choice(&reader->words, "scaling", SCALING_NAMES, &kind)) ||
        !reader_count(reader, "number of features", 0, kind == SCALING_NONE || kind == SCALING_UNIT ? 0 : INT32_MAX,
                      &count))
        return false;
    *scaling = (Scaling){.kind = (ScalingKind)kind};
    int32_t *indices = NULL;
    for (size_t slot = 0; slot < count; slot++) {
        indices = arena_grow(arena, indices, &rooms[0], slot + 1, sizeof *indices);
        scaling->centres = arena_grow(arena, scaling->centres, &rooms[1], slot + 1, sizeof(double));
        scaling->spreads = arena_grow(arena, scaling->spreads, &rooms[2], slot + 1, sizeof(double));
        if (kind == SCALING_RAMPS)
            scaling->ramps = arena_grow(arena, scaling->ramps, &rooms[3], slot + 1, sizeof(Ramps));
        if (!run_granted(reader->run, arena) || !parsed(reader, words_end(&reader->words)) ||
            !read_scaled_feature(reader, scaling, indices, slot))
            return false;
    }
    return features_of_indices(&scaling->features, arena, indices, count) || run_out_of_memory(reader->run);
}

static bool read_column_profile(ModelReader *reader, Profile *profile, int32_t *indices, size_t slot) {
    ColumnProfile *column = &profile->columns[slot];
    size_t index = 0;
    bool ok = parsed(reader, words_end(&reader->words)) && reader_advance(reader) &&
              reader_count(reader, "index", slot ? indices[slot - 1] + 1LL : 0, INT32_MAX, &index) &&
              parsed(reader, words_real(&reader->words, "mean", &column->mean) &&
                                 words_real(&reader->words, "spread", &column->spread));
    indices[slot] = (int32_t)index;
    for (size_t cut = 0; ok && cut < N_CUTS; cut++)
        ok = reader_count(reader, "number of rows", 0, (long long)profile->n_rows, &column->above[cut]);
    return ok;
}

static bool read_profile(ModelReader *reader) {
    enum { MOST_DISTANCES = 10000 };
    Arena *arena = &reader->model->arena;
    Profile *profile = &reader->model->profile;
    size_t count, rooms[2] = {0};
    *profile = (Profile){0};
    if (!reader_count(reader, "number of rows", 1, INT32_MAX, &profile->n_rows) ||
        !reader_count(reader, "number of features", 0, INT32_MAX, &count) ||
        !reader_count(reader, "number of distances", 0, MOST_DISTANCES, &profile->n_distances))
        return false;
    profile->distances = arena_buffer(arena, profile->n_distances, sizeof(double));
    bool ok = run_granted(reader->run, arena);
    for (size_t i = 0; ok && i < profile->n_distances; i++)
        ok = parsed(reader, words_real(&reader->words, "distance", &profile->distances[i]));
    int32_t *indices = NULL;
    for (size_t slot = 0; ok && slot < count; slot++) {
        indices = arena_grow(arena, indices, &rooms[0], slot + 1, sizeof *indices);
        profile->columns = arena_grow(arena, profile->columns, &rooms[1], slot + 1, sizeof(ColumnProfile));
        ok = run_granted(reader->run, arena) && read_column_profile(reader, profile, indices, slot);
    }
    return ok && (features_of_indices(&profile->features, arena, indices, count) || run_out_of_memory(reader->run));
}

static bool read_guesses(ModelReader *reader) {
    const Term *term = &reader->model->terms[reader->model->n_terms - 1];
    size_t count, number = 0;
    bool ok = reader_count(reader, "number of vectors", 0, (long long)term->count, &count);
    for (size_t i = 0; ok && i < count; i++)
        if ((ok = reader_count(reader, "vector's number", (long long)number + 1, (long long)term->count, &number)))
            term->vectors[number - 1].nature.is_guess = true;
    return ok;
}

static bool read_members(ModelReader *reader) {
    const Term *term = &reader->model->terms[reader->model->n_terms - 1];
    for (Row *row = term->vectors; row < term->vectors + term->count; row++) {
        size_t members;
        if (!reader_count(reader, "number of rows", 0, MOST_COUNTED_MEMBERS, &members))
            return false;
        row->nature.is_weights = members == 0;
        row->nature.members = (members > 1 ? members : 0) & MOST_COUNTED_MEMBERS;
    }
    return true;
}

static bool read_method(ModelReader *reader) {
    const char **method = &reader->model->provenance.method;
    reader->model->provenance.cost = NAN; /* unless a line follows */
    return reader_text(reader, false, method) &&
           ((strlen(*method) <= 32 && (*method)[strspn(*method, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '\0') ||
            input_reject(reader->run, &reader->input, "this is no method's name"));
}

static bool read_measure(ModelReader *reader, const char *what, double *value) {
    *value = NAN;
    return words_take(&reader->words, "-") || parsed(reader, words_real(&reader->words, what, value));
}

static bool read_source(ModelReader *reader) {
    Model *model = reader->model;
    Provenance *provenance = &model->provenance;
    provenance->sources = arena_grow(&model->arena, provenance->sources, &reader->source_room,
                                     provenance->n_sources + 1, sizeof(SourceRecord));
    SourceRecord source = {.gave = arena_buffer(&model->arena, model->n_classes, sizeof(size_t))};
    int outcome = 0;
    bool ok = reader_text(reader, false, &source.name) &&
              parsed(reader, words_choice(&reader->words, "outcome", OUTCOME_NAMES, &outcome)) &&
              read_measure(reader, "divergence", &source.divergence) &&
              read_measure(reader, "evidence", &source.evidence) && read_measure(reader, "weight", &source.weight) &&
              reader_count(reader, "number of vectors", 0, INT32_MAX, &source.held);
    for (size_t c = 0; ok && c < model->n_classes; c++)
        ok = reader_count(reader, "number of rows", 0, INT32_MAX, &source.gave[c]);
    source.outcome = (Outcome)outcome;
    if (ok)
        provenance->sources[provenance->n_sources++] = source;
    return ok;
}

/* NULL on failure. */
static double *read_numbers(ModelReader *reader, const char *what, size_t count, double least) {
    double *numbers = arena_buffer(&reader->model->arena, count, sizeof *numbers);
    bool ok = run_granted(reader->run, &reader->model->arena);
    for (size_t i = 0; ok && i < count; i++)
        ok = parsed(reader, words_real(&reader->words, what, &numbers[i])) &&
             (numbers[i] >= least || input_reject(reader->run, &reader->input, "the %s is below %g", what, least));
    return ok ? numbers : NULL;
}

static bool read_changes(ModelReader *reader) {
    const double *numbers = read_numbers(reader, "change", 4, -INFINITY);
    if (numbers)
        reader->model->provenance.changes = arena_copy(
            &reader->model->arena, &(Changes){numbers[0], numbers[1], numbers[2], numbers[3]}, 1, sizeof(Changes));
    return numbers && run_granted(reader->run, &reader->model->arena);
}

static bool read_class_factors(ModelReader *reader) {
    Model *model = reader->model;
    return (model->sigmoid_a || input_reject(reader->run, &reader->input, "class factors need probabilities")) &&
           (model->class_factors = read_numbers(reader, "factor", model->n_classes, 0));
}

static bool read_scaled(ModelReader *reader) {
    Term *term = &reader->model->terms[reader->model->n_terms - 1];
    term->is_scaled = true;
    return (term->holds_weights && term->kernel.kind == KERNEL_LINEAR) ||
           input_reject(reader->run, &reader->input, "only a linear term's weights can be scaled");
}

static bool read_basis(ModelReader *reader) {
    Term *term = &reader->model->terms[reader->model->n_terms - 1];
    const double *variance = read_numbers(reader, "variance", 1, 0);
    term->variance = variance ? *variance : 0;
    return variance && (term->kernel.kind == (term->holds_weights ? KERNEL_LINEAR : KERNEL_RBF) ||
                        input_reject(reader->run, &reader->input, "a basis has only weights and radial functions"));
}

static bool read_row(ModelReader *reader, Row *row) {
    size_t count, index = 0;
    if (!reader_count(reader, "number of features", 0, (long long)reader->model->profile.features.count, &count))
        return false;
    RowWriter writer = row_writer(&reader->model->arena, count);
    for (size_t i = 0; i < count; i++) {
        double value;
        if (!run_granted(reader->run, &reader->model->arena) ||
            !reader_count(reader, "index", i ? (long long)index + 1 : 0, INT32_MAX, &index) ||
            !parsed(reader, words_real(&reader->words, "value", &value)))
            return false;
        row_put(&writer, (int32_t)index, value);
    }
    *row = row_finish(&writer);
    return run_granted(reader->run, &reader->model->arena);
}

/* It takes two lines. */
static bool read_uncertainty(ModelReader *reader) {
    const double *quantiles = read_numbers(reader, "quantile", N_LEVELS, -INFINITY), *numbers = NULL;
    if (quantiles && parsed(reader, words_end(&reader->words)) && reader_advance(reader) &&
        (words_take(&reader->words, "error_scale") ||
         input_reject(reader->run, &reader->input, "the errors have no scale")))
        numbers = read_numbers(reader, "number", 5, -INFINITY);
    if (!numbers)
        return false;
    Uncertainty found = {.size = numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
    memcpy(found.quantiles, quantiles, sizeof found.quantiles);
    if (!(found.size > 0 && found.spread > 0 && found.leverage >= 0))
        return input_reject(reader->run, &reader->input, "the errors' scale is not above 0");
    return read_row(reader, &found.slopes) && read_row(reader, &found.inflations) &&
           ((reader->model->uncertainty = arena_copy(&reader->model->arena, &found, 1, sizeof found)) ||
            run_out_of_memory(reader->run));
}

static bool read_earlier_effects(ModelReader *reader) {
    enum { MOST_EFFECTS = 100000 };
    Provenance *provenance = &reader->model->provenance;
    return reader_count(reader, "number of effects", 1, MOST_EFFECTS, &provenance->n_earlier_effects) &&
           (provenance->earlier_effects = read_numbers(reader, "effect", provenance->n_earlier_effects, -INFINITY));
}

static bool read_provenance_entry(ModelReader *reader) {
    Words *words = &reader->words;
    Provenance *provenance = &reader->model->provenance;
    if (words_take(words, "method"))
        return read_method(reader);
    if (words_take(words, "cost"))
        return parsed(reader, words_extended_real(words, "cost", &provenance->cost));
    if (words_take(words, "nu"))
        return parsed(reader, words_real(words, "nu", &provenance->nu));
    if (words_take(words, "epsilon"))
        return parsed(reader, words_real(words, "epsilon", &provenance->tube));
    if (words_take(words, "features"))
        return reader_count(reader, "number of features", 0, INT32_MAX, &provenance->features);
    if (words_take(words, "class_factors"))
        return read_class_factors(reader);
    if (words_take(words, "rows"))
        return (provenance->class_rows = read_numbers(reader, "number of rows", reader->model->n_classes, 0));
    if (words_take(words, "skill"))
        return (provenance->skill = read_numbers(reader, "skill", 1, -INFINITY));
    if (words_take(words, "changes"))
        return read_changes(reader);
    if (words_take(words, "blend"))
        return reader_count(reader, "number of rows", 2, MOST_COUNTED_MEMBERS, &provenance->blend);
    if (words_take(words, "reduced"))
        return reader_count(reader, "number of vectors", 1, INT32_MAX, &provenance->reduction.vectors) &&
               parsed(reader, words_real(words, "change", &provenance->reduction.change));
    if (words_take(words, "source"))
        return read_source(reader);
    return read_layout_entry(reader);
}

static bool read_trailer_entry(ModelReader *reader) {
    Words *words = &reader->words;
    if (words_take(words, "term"))
        return parsed(reader, words_end(words)) && read_term(reader);
    if (words_take(words, "scaling"))
        return read_scaling(reader);
    if (words_take(words, "weights"))
        return reader->model->terms[reader->model->n_terms - 1].holds_weights = true;
    if (words_take(words, "grid"))
        return reader->model->terms[reader->model->n_terms - 1].is_grid = true;
    if (words_take(words, "scaled"))
        return read_scaled(reader);
    if (words_take(words, "basis"))
        return read_basis(reader);
    if (words_take(words, "guesses"))
        return read_guesses(reader);
    if (words_take(words, "members"))
        return read_members(reader);
    if (words_take(words, "profile"))
        return read_profile(reader);
    if (words_take(words, "error_quantiles"))
        return read_uncertainty(reader);
    if (words_take(words, "no_negative_values"))
        return reader->model->is_never_negative = true;
    if (words_take(words, "earlier_effects"))
        return read_earlier_effects(reader);
    return read_provenance_entry(reader);
}

static bool read_trailer(ModelReader *reader) {
    while (reader_advance(reader) && !words_take(&reader->words, "crc32"))
        if (!read_trailer_entry(reader) || !parsed(reader, words_end(&reader->words)))
            return false;
    size_t checksum;
    if (!run_ok(reader->run) || !reader_count(reader, "checksum", 0, UINT32_MAX, &checksum) ||
        !parsed(reader, words_end(&reader->words)))
        return false;
    if (checksum != reader->input.checksum_before_line)
        return input_reject(reader->run, &reader->input, "the checksum is wrong: the model was changed or damaged");
    return input_line(reader->run, &reader->input, &reader->words)
               ? input_reject(reader->run, &reader->input, "there is text after the model's end")
               : finish_layout(reader);
}

static bool read_whole(ModelReader *reader) {
    if (!read_term(reader) || (reader->version > 0 && !read_trailer(reader)))
        return false;
    if (reader->model->profile.n_distances > 0 && !reference_has_anchors(reader->model))
        return input_reject(reader->run, &reader->input, "the profile has distances, and nothing to take them to");
    migrate_model(reader);
    while (input_line(reader->run, &reader->input, &reader->words)) /* LIBSVM allows any text here */
        continue;
    if (reader->input.lacks_last_newline)
        input_reject(reader->run, &reader->input, "the last line has no newline: the file is cut short");
    return run_ok(reader->run);
}

static Model *read_from(Run *run, const char *path, const char *bytes, size_t size) {
    ModelReader reader = {.run = run, .model = model_new(run)};
    bool ok = reader.model && input_open(run, &reader.input, path, path ? "model file" : "the model's bytes");
    reader.input.bytes.memory = bytes;
    reader.input.bytes.n_left = size;
    if (ok)
        read_whole(&reader);
    input_close(&reader.input);
    return model_unless_failed(run, reader.model);
}

Model *model_read(Run *run, const char *path) {
    return read_from(run, path, NULL, 0);
}

Model *model_read_memory(Run *run, const char *bytes, size_t size) {
    return read_from(run, NULL, bytes, size);
}

bool is_model_file(const char *path) {
    char start[64] = "";
    return bytes_peek(path, start, sizeof start - 1) < 0 || strstr(start, "svm_type");
}

bool is_table_file(const char *path) {
    const char *name = path_name(path);
    return (text_has(name, ".csv") || text_has(name, ".tsv") || text_has(name, ".txt")) && !text_has(name, ".model") &&
           !is_model_file(path);
}
