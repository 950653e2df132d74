#include "data/classes.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

size_t class_with_label(const int32_t *labels, size_t count, int32_t label) {
    for (size_t c = 0; c < count; c++)
        if (labels[c] == label)
            return c;
    return NO_CLASS;
}

static bool has_weight(const Dataset *data, size_t row) {
    return !data->weights || data->weights[row] > 0;
}

static bool list_labels(Run *run, const Dataset *data, Classes *classes) {
    for (size_t row = 0; row < data->count; row++) {
        double label = data->labels[row];
        if (label != floor(label) || label < INT32_MIN || label > INT32_MAX)
            return dataset_reject(run, data, row, "the label %.15g is not a whole number of at most 32 bits", label);
        if (!has_weight(data, row) || class_with_label(classes->labels, classes->count, (int32_t)label) != NO_CLASS)
            continue;
        if (classes->count == MAX_CLASSES)
            return dataset_reject(run, data, row, "more than %d classes; are these labels?", MAX_CLASSES);
        classes->labels[classes->count++] = (int32_t)label;
    }
    for (size_t i = 0, placed = 0; data->class_order == CLASSES_AS_NAMED && i < data->names.count; i++) {
        size_t c = class_with_label(classes->labels, classes->count, data->names.items[i].label);
        if (c != NO_CLASS) {
            classes->labels[c] = classes->labels[placed];
            classes->labels[placed++] = data->names.items[i].label;
        }
    }
    if (data->class_order == CLASSES_AS_THEY_COME && classes->count == 2 && classes->labels[0] == -1 &&
        classes->labels[1] == 1) {
        classes->labels[0] = 1;
        classes->labels[1] = -1;
    }
    return classes->count > 0 ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "%s", data->count ? "every row has weight 0" : "the data has no rows");
}

/* Numbers come before texts, whose letter case plays no part. */
static int compare_classes(const void *a, const void *b) {
    const Name *left = a, *right = b;
    int order = strcasecmp(left->text, right->text);
    return order ? order : (left->label > right->label) - (left->label < right->label);
}

static bool sort_labels(Run *run, Arena *arena, const Names *names, const Classes *classes) {
    Name *named = arena_buffer(arena, classes->count, sizeof *named);
    if (!run_granted(run, arena))
        return false;
    for (size_t c = 0; c < classes->count; c++) {
        const char *text = names_find(names, classes->labels[c]);
        double number;
        named[c] = (Name){classes->labels[c], text && !text_is_number(text, &number) ? text : ""};
    }
    qsort(named, classes->count, sizeof *named, compare_classes);
    for (size_t c = 0; c < classes->count; c++)
        classes->labels[c] = named[c].label;
    return true;
}

static bool group_as_one(Run *run, Arena *arena, const Dataset *data, Classes *classes, size_t **order) {
    *classes =
        (Classes){2, arena_copy(arena, (int32_t[]){1, -1}, 2, sizeof(int32_t)), arena_array(arena, 3, sizeof(size_t))};
    *order = arena_buffer(arena, data->count, sizeof(size_t));
    if (!run_granted(run, arena))
        return false;
    size_t count = 0;
    for (size_t row = 0; row < data->count; row++)
        if (has_weight(data, row))
            (*order)[count++] = row;
    classes->starts[1] = classes->starts[2] = count;
    return count > 0 ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "%s", data->count ? "every row has weight 0" : "the data has no rows");
}

bool classes_group(Run *run, Arena *arena, const Dataset *data, Classes *classes, size_t **order) {
    if (data->has_no_classes)
        return group_as_one(run, arena, data, classes, order);
    if (!data->labels)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the data has no labels");
    size_t most = smaller_size(data->count, MAX_CLASSES);
    *classes = (Classes){0};
    classes->labels = arena_array(arena, most, sizeof(int32_t));
    classes->starts = arena_array(arena, most + 2, sizeof(size_t));
    *order = arena_buffer(arena, data->count, sizeof(size_t));
    if (!run_granted(run, arena) || !list_labels(run, data, classes) ||
        (data->class_order == CLASSES_SORTED && !sort_labels(run, arena, &data->names, classes)))
        return false;
    /* A counting sort. Class c's cursor is starts[c + 1], which ends at the next class's start. */
    for (size_t row = 0; row < data->count; row++)
        if (has_weight(data, row))
            classes->starts[class_with_label(classes->labels, classes->count, (int32_t)data->labels[row]) + 2]++;
    for (size_t c = 0; c < classes->count; c++)
        classes->starts[c + 2] += classes->starts[c + 1];
    size_t *cursors = classes->starts + 1;
    for (size_t row = 0; row < data->count; row++)
        if (has_weight(data, row))
            (*order)[cursors[class_with_label(classes->labels, classes->count, (int32_t)data->labels[row])]++] = row;
    return true;
}

static void scale_to_total(double *weights, size_t count, double total) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += weights[i];
    for (size_t i = 0; sum > 0 && i < count; i++)
        weights[i] *= total / sum;
}

void weights_to_shares(const Classes *classes, bool balanced, double *weights) {
    for (size_t c = 0; balanced && c < classes->count; c++)
        scale_to_total(weights + classes->starts[c], class_size(classes, c), 1);
    scale_to_total(weights, classes->starts[classes->count], 1);
}
