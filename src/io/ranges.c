#include "io/ranges.h"

#include "io/input.h"

#include <math.h>
#include <stdio.h>

static bool is_interval(Extent extent) {
    return extent.least < extent.greatest && isfinite(extent.greatest - extent.least);
}

static bool varies(Extent extent) {
    return extent.least < extent.greatest;
}

static bool needs_labels(Run *run, const Dataset *data) {
    if (names_have_text(&data->names))
        return RUN_FAIL(
            run, ACCGEN_ERR_ARGUMENT,
            "LIBSVM's format has no text labels; give them numbers (--relabel), or scale in training (--scale)");
    return data->labels || RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the data has no labels");
}

static bool take_limits(Run *run, const double *given, Extent *limits) {
    *limits = (Extent){given[0], given[1]};
    return is_interval(*limits) || RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "inconsistent lower/upper specification");
}

bool ranges_fit_labels(Run *run, Ranges *ranges, const Dataset *data, const double *limits) {
    if (!take_limits(run, limits, &ranges->label_limits) || !needs_labels(run, data))
        return false;
    for (size_t row = 0; row < data->count; row++) {
        Extent seen = row ? ranges->label_extent : (Extent){INFINITY, -INFINITY};
        ranges->label_extent = (Extent){fmin(seen.least, data->labels[row]), fmax(seen.greatest, data->labels[row])};
    }
    ranges->scales_labels = true;
    return true;
}

bool ranges_fit(Run *run, Ranges *ranges, const Dataset *data, const double *limits, const double *label_limits) {
    if (!take_limits(run, limits, &ranges->limits) || !needs_labels(run, data) ||
        (label_limits && !ranges_fit_labels(run, ranges, data, label_limits)))
        return false;
    Features all;
    if (features_of_rows(&all, &ranges->arena, data->rows, data->count))
        ranges->extents = extents_measure(&ranges->arena, &all, data->rows, data->count);
    if (!ranges->extents)
        return run_out_of_memory(run);
    size_t kept = 0;
    for (size_t slot = 0; slot < all.count; slot++) {
        if (varies(ranges->extents[slot])) {
            all.indices[kept] = all.indices[slot];
            ranges->extents[kept++] = ranges->extents[slot];
        }
    }
    return features_of_indices(&ranges->features, &ranges->arena, all.indices, kept) || run_out_of_memory(run);
}

static bool parse_extent(Run *run, const Input *input, Words *words, Extent *extent) {
    if (!words_real(words, "lower end", &extent->least) || !words_real(words, "upper end", &extent->greatest) ||
        !words_end(words))
        return input_reject(run, input, "%s", words->cause);
    return extent->least <= extent->greatest || input_reject(run, input, "the lower end is above the upper");
}

static bool next_line(Run *run, Input *input, Words *words) {
    return input_line(run, input, words) || input_reject(run, input, "the range file ends too soon");
}

static bool read_limits(Run *run, Input *input, Extent *limits) {
    Words words;
    return next_line(run, input, &words) && parse_extent(run, input, &words, limits) &&
           (is_interval(*limits) || input_reject(run, input, "inconsistent lower/upper specification"));
}

static bool read_head(Run *run, Input *input, Ranges *ranges) {
    Words words;
    if (!next_line(run, input, &words))
        return false;
    ranges->scales_labels = words_take(&words, "y");
    if (ranges->scales_labels &&
        !(read_limits(run, input, &ranges->label_limits) && next_line(run, input, &words) &&
          parse_extent(run, input, &words, &ranges->label_extent) && next_line(run, input, &words)))
        return false;
    if (!words_take(&words, "x") || words_left(&words))
        return input_reject(run, input, "a range file has the line 'x' here");
    return read_limits(run, input, &ranges->limits);
}

static bool read_features(Run *run, Input *input, Ranges *ranges) {
    int32_t *indices = NULL;
    size_t count = 0, index_room = 0, extent_room = 0;
    long long index = -1;
    for (Words words; input_line(run, input, &words);) {
        indices = arena_grow(&ranges->arena, indices, &index_room, count + 1, sizeof *indices);
        ranges->extents = arena_grow(&ranges->arena, ranges->extents, &extent_room, count + 1, sizeof(Extent));
        if (!run_granted(run, &ranges->arena))
            return false;
        if (!words_integer(&words, "index", index + 1, INT32_MAX, &index))
            return input_reject(run, input, "%s", words.cause);
        if (!parse_extent(run, input, &words, &ranges->extents[count]))
            return false;
        indices[count] = (int32_t)index;
        count += varies(ranges->extents[count]);
    }
    return run_ok(run) &&
           (features_of_indices(&ranges->features, &ranges->arena, indices, count) || run_out_of_memory(run));
}

bool ranges_read(Run *run, Ranges *ranges, const char *path) {
    Input input;
    bool ok =
        input_open(run, &input, path, "file") && read_head(run, &input, ranges) && read_features(run, &input, ranges);
    input_close(&input);
    return ok;
}

bool ranges_write(Run *run, const Ranges *ranges, Output *output) {
    if (ranges->scales_labels)
        output_print(run, output, "y\n%.17g %.17g\n%.17g %.17g\n", ranges->label_limits.least,
                     ranges->label_limits.greatest, ranges->label_extent.least, ranges->label_extent.greatest);
    output_print(run, output, "x\n%.17g %.17g\n", ranges->limits.least, ranges->limits.greatest);
    for (size_t slot = 0; slot < ranges->features.count; slot++)
        output_print(run, output, "%d %.17g %.17g\n", ranges->features.indices[slot], ranges->extents[slot].least,
                     ranges->extents[slot].greatest);
    return run_ok(run);
}

static double map(double value, Extent from, Extent to) {
    if (value == from.least || !varies(from))
        return to.least;
    if (value == from.greatest)
        return to.greatest;
    double mapped = to.least + (to.greatest - to.least) * (value - from.least) / (from.greatest - from.least);
    if (isfinite(mapped) && is_interval(from))
        return mapped;
    /* Halves, where the plain differences overflow. */
    return to.least + (to.greatest - to.least) * ((value / 2 - from.least / 2) / (from.greatest / 2 - from.least / 2));
}

typedef struct {
    const Ranges *ranges;
    const Dataset *data;
} Scaled;

static char *format_row(const void *context, size_t index, char *text) {
    const Scaled *scaled = context;
    const Ranges *ranges = scaled->ranges;
    const Row *row = &scaled->data->rows[index];
    double label = scaled->data->labels[index];
    text += snprintf(text, NUMBER_BYTES, "%.17g ",
                     ranges->scales_labels ? map(label, ranges->label_extent, ranges->label_limits) : label);
    for (size_t slot = 0, entry = 0; slot < ranges->features.count; slot++) {
        int32_t feature = ranges->features.indices[slot];
        while (entry < row->count && row_index(row, entry) < feature)
            entry++;
        bool present = entry < row->count && row_index(row, entry) == feature;
        double value = map(present ? row_value(row, entry) : 0, ranges->extents[slot], ranges->limits);
        if (value != 0)
            text += snprintf(text, NUMBER_BYTES, "%d:%g ", feature, value);
    }
    *text = '\n';
    return text + 1;
}

bool survey_add(Run *run, Survey *survey, const Dataset *data) {
    if (!needs_labels(run, data))
        return false;
    Arena scratch = {0}, arena = {0};
    size_t known = survey->count ? 2 : 0, count = known + data->count;
    Row *rows = arena_buffer(&scratch, count, sizeof *rows);
    for (size_t r = 0; rows && r < count; r++)
        rows[r] = r < known ? survey->rows[r] : data->rows[r - known];
    Features all = {0};
    const Extent *extents =
        rows && features_of_rows(&all, &scratch, rows, count) ? extents_measure(&scratch, &all, rows, count) : NULL;
    RowWriter writer = row_writer(&arena, 2 * all.count);
    for (size_t side = 0; extents && !arena.failed && side < 2; side++) {
        for (size_t slot = 0; slot < all.count; slot++)
            row_put(&writer, all.indices[slot], side ? extents[slot].greatest : extents[slot].least);
        survey->rows[side] = row_finish(&writer);
    }
    for (size_t r = 0; r < data->count; r++, survey->count++) {
        survey->labels[0] = survey->count ? fmin(survey->labels[0], data->labels[r]) : data->labels[r];
        survey->labels[1] = survey->count ? fmax(survey->labels[1], data->labels[r]) : data->labels[r];
    }
    survey->largest_index = data->largest_index > survey->largest_index ? data->largest_index : survey->largest_index;
    survey->entries += rows_entries(data->rows, data->count);
    bool ok = run_granted(run, &scratch) && run_granted(run, &arena);
    arena_free(&scratch);
    arena_free(&survey->arena);
    survey->arena = arena;
    return ok;
}

bool ranges_warn(Run *run, const Ranges *ranges, const Survey *survey) {
    Arena arena = {0};
    Features all = {0};
    const Extent *extents = NULL;
    if (features_of_rows(&all, &arena, survey->rows, 2))
        extents = extents_measure(&arena, &all, survey->rows, 2);
    size_t dropped = 0, filled = 0, stored = survey->entries;
    int32_t example = 0;
    for (size_t slot = 0; extents && slot < all.count; slot++)
        if (varies(extents[slot]) && features_slot(&ranges->features, all.indices[slot]) < 0 && dropped++ == 0)
            example = all.indices[slot];
    if (dropped)
        run_say(run, ACCGEN_EVENT_WARNING, "features with no saved range are dropped: %zu, the first being %d", dropped,
                example);
    for (size_t slot = 0; slot < ranges->features.count; slot++)
        filled += map(0, ranges->extents[slot], ranges->limits) != 0 ? survey->count : 0;
    if (filled > 2 * stored)
        run_say(run, ACCGEN_EVENT_WARNING,
                "scaling turns %zu nonzeros into about %zu; a lower limit of 0 (-l 0) keeps non-negative data sparse",
                stored, filled);
    run_granted(run, &arena);
    arena_free(&arena);
    return run_ok(run);
}

bool ranges_apply(Run *run, const Ranges *ranges, const Dataset *data, Output *output) {
    return output_items(run, output, data->count, (ranges->features.count + 2) * NUMBER_BYTES, format_row,
                        &(Scaled){ranges, data});
}
