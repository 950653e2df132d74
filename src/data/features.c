#include "data/features.h"

#include <stdlib.h>
#include <string.h>

int compare_int32(const void *a, const void *b) {
    int32_t left = *(const int32_t *)a, right = *(const int32_t *)b;
    return (left > right) - (left < right);
}

int32_t features_search(const Features *features, int32_t index) {
    const int32_t *found = bsearch(&index, features->indices, features->count, sizeof index, compare_int32);
    return found ? (int32_t)(found - features->indices) : -1;
}

static bool table_is_affordable(size_t table_size, size_t entries) {
    return table_size <= 16 * entries + 4096;
}

static bool build_table(Features *features, Arena *arena, size_t table_size) {
    features->table_size = table_size;
    features->slots = arena_buffer(arena, table_size, sizeof(int32_t));
    if (arena->failed)
        return false;
    for (size_t index = 0; index < table_size; index++)
        features->slots[index] = -1;
    for (size_t slot = 0; slot < features->count; slot++)
        features->slots[features->indices[slot]] = (int32_t)slot;
    return true;
}

bool features_of_indices(Features *features, Arena *arena, int32_t *indices, size_t count) {
    *features = (Features){.count = count};
    features->indices = indices;
    size_t table_size = count ? (size_t)indices[count - 1] + 1 : 0;
    return !table_is_affordable(table_size, count) || build_table(features, arena, table_size);
}

/* Both listings fill `found` with the distinct indices, rising, and return their number. */

/* The first index from `first` to `end` - 1 that is not marked, or `end`. */
static size_t next_unmarked(const bool *marks, size_t first, size_t end) {
    const bool *unmarked = memchr(marks + first, false, end - first);
    return unmarked ? (size_t)(unmarked - marks) : end;
}

/* Only what is not marked yet needs a look, and in dense data that is soon nothing. */
static void mark_row(Row row, bool *marks) {
    size_t first = (size_t)row_index(&row, 0), end = (size_t)row_index(&row, row.count - 1) + 1;
    size_t index = next_unmarked(marks, first, end);
    for (; !row.indices && index < end; index = next_unmarked(marks, index + 1, end))
        marks[index] = row_value(&row, index - first) != 0;
    for (size_t entry = 0; index < end && entry < row.count; entry++)
        marks[row_index(&row, entry)] |= row_value(&row, entry) != 0;
}

static size_t list_by_marking(Arena *arena, const Row *rows, size_t count, int32_t *found, size_t table_size) {
    bool *marks = arena_array(arena, table_size, sizeof *marks);
    for (size_t r = 0; marks && r < count; r++)
        if (rows[r].count > 0)
            mark_row(rows[r], marks);
    size_t distinct = 0;
    for (size_t index = 0; marks && index < table_size; index++)
        if (marks[index])
            found[distinct++] = (int32_t)index;
    return distinct;
}

static size_t list_by_sorting(const Row *rows, size_t count, int32_t *found) {
    size_t entries = 0, distinct = 0;
    for (size_t r = 0; r < count; r++)
        for (size_t entry = 0; entry < rows[r].count; entry++)
            if (row_value(&rows[r], entry) != 0)
                found[entries++] = row_index(&rows[r], entry);
    qsort(found, entries, sizeof *found, compare_int32);
    for (size_t entry = 0; entry < entries; entry++)
        if (distinct == 0 || found[entry] != found[distinct - 1])
            found[distinct++] = found[entry];
    return distinct;
}

bool features_of_rows(Features *features, Arena *arena, const Row *rows, size_t count) {
    size_t entries = 0, table_size = 0;
    for (size_t r = 0; r < count; r++) {
        entries += rows[r].count;
        if (rows[r].count > 0)
            table_size = larger_size(table_size, (size_t)row_index(&rows[r], rows[r].count - 1) + 1);
    }
    bool tabled = table_is_affordable(table_size, entries);
    *features = (Features){.indices = arena_array(arena, tabled ? table_size : entries, sizeof(int32_t))};
    if (!features->indices)
        return false;
    features->count = tabled ? list_by_marking(arena, rows, count, features->indices, table_size)
                             : list_by_sorting(rows, count, features->indices);
    return !tabled || build_table(features, arena, table_size);
}

const Row *features_restrict(const Features *features, Arena *arena, const Row *rows, size_t count) {
    size_t entries = 0;
    for (size_t r = 0; r < count; r++)
        entries += smaller_size(rows[r].count, features->count);
    Row *restricted = arena_buffer(arena, count, sizeof *restricted);
    RowWriter writer = row_writer(arena, entries);
    if (arena->failed)
        return NULL;
    for (size_t r = 0; r < count; r++) {
        for (size_t entry = 0; entry < rows[r].count; entry++)
            if (features_slot(features, row_index(&rows[r], entry)) >= 0)
                row_put(&writer, row_index(&rows[r], entry), row_value(&rows[r], entry));
        restricted[r] = row_finish(&writer);
        restricted[r].nature = rows[r].nature;
    }
    return restricted;
}

void features_add_row(const Features *features, const Row *row, double factor, double *sums) {
    for (size_t entry = 0; factor != 0 && entry < row->count; entry++) {
        int32_t slot = features_slot(features, row_index(row, entry));
        if (slot >= 0)
            sums[slot] += factor * row_value(row, entry);
    }
}

double features_dot_row(const Features *features, const Row *row, const double *numbers) {
    double sum = 0;
    for (size_t entry = 0; entry < row->count; entry++) {
        int32_t slot = features_slot(features, row_index(row, entry));
        sum += slot < 0 ? 0 : numbers[slot] * row_value(row, entry);
    }
    return sum;
}
