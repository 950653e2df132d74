#include "table/rows/keys.h"

#include "table/cells/cells.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const KEY_NAMES[N_KEYS] = {"group", "time", "by"};

enum { MOST_REPORTED = 1000, MOST_REPORTED_DATES = 31 };

typedef struct {
    const char *text;
    double order; /* the same for all, where the texts decide */
    size_t row;
} Entry;

static int compare_entries(const void *a, const void *b) {
    const Entry *left = a, *right = b;
    if (left->order != right->order)
        return left->order < right->order ? -1 : 1;
    return strcasecmp(left->text, right->text);
}

static bool order_as_numbers(Entry *entries, size_t count) {
    size_t r = 0;
    while (r < count && (!*entries[r].text || text_is_number(entries[r].text, &entries[r].order)))
        r++;
    return r == count;
}

static bool order_as_dates(Entry *entries, size_t count, size_t format) {
    for (Entry *entry = entries; entry < entries + count; entry++) {
        struct tm date;
        if (!*entry->text)
            continue;
        if (!cell_date(entry->text, format, &date))
            return false;
        entry->order = ((date.tm_year * 12.0 + date.tm_mon) * 31 + date.tm_mday - 1) * 86400 + date.tm_hour * 3600 +
                       date.tm_min * 60 + date.tm_sec;
    }
    return true;
}

/* Two formats that both fit may still give one order, as when every date is the first of a month. */
static size_t find_doubtful(Arena *arena, const Entry *sorted, size_t count, size_t format) {
    Entry *other = format + 1 < N_DATE_FORMATS ? arena_copy(arena, sorted, count, sizeof *other) : NULL;
    for (size_t r = 1, end = other && order_as_dates(other, count, format + 1) ? count : 0; r < end; r++)
        if (other[r].order < other[r - 1].order)
            return r;
    return count;
}

static size_t count_values(const Entry *sorted, size_t count) {
    size_t distinct = count > 0;
    for (size_t r = 1; r < count; r++)
        distinct += compare_entries(&sorted[r - 1], &sorted[r]) != 0;
    return distinct;
}

static void take_months(Arena *arena, Entry *sorted, size_t count) {
    for (size_t r = 0; r < count; r++) {
        if (!*sorted[r].text)
            continue;
        long month = (long)floor(sorted[r].order / (31 * 86400.0)) + 1900L * 12;
        char name[48];
        snprintf(name, sizeof name, "%ld-%02ld", month / 12, month % 12 + 1);
        sorted[r].order = (double)month;
        sorted[r].text = r > 0 && sorted[r - 1].order == sorted[r].order ? sorted[r - 1].text : arena_text(arena, name);
        if (arena->failed)
            return;
    }
}

static bool sort_entries(Run *run, Arena *arena, KeyKind kind, const Dataset *data, Entry *entries) {
    size_t count = data->count, format = 0;
    while (kind != KEY_GROUP && format < N_DATE_FORMATS && !order_as_dates(entries, count, format))
        format++;
    bool are_dates = kind != KEY_GROUP && format < N_DATE_FORMATS,
         is_ordered = are_dates || order_as_numbers(entries, count);
    for (size_t r = 0; r < count; r++) {
        double number;
        if (!is_ordered && kind == KEY_TIME &&
            (r + 1 == count || !(text_is_number(entries[r].text, &number) || cell_is_date(entries[r].text))))
            return dataset_reject(run, data, r, "the time '%.40s' is no number or date, or not spelt as the others are",
                                  entries[r].text);
        entries[r].order = !*entries[r].text ? (double)INFINITY : is_ordered ? entries[r].order : 0;
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    size_t doubtful = are_dates ? find_doubtful(arena, entries, count, format) : count;
    if (doubtful < count)
        return dataset_reject(run, data, entries[doubtful].row,
                              "in '%.40s' the day or the month may come first; write the dates as 2024-03-01",
                              entries[doubtful].text);
    if (are_dates && kind == KEY_BY && count_values(entries, count) > MOST_REPORTED_DATES)
        take_months(arena, entries, count);
    return run_granted(run, arena);
}

bool key_of_texts(Run *run, Arena *arena, KeyKind kind, const char *const *texts, Dataset *data) {
    Arena scratch = {0};
    Entry *entries = arena_buffer(&scratch, data->count, sizeof *entries);
    for (size_t r = 0; run_granted(run, &scratch) && run_ok(run) && r < data->count; r++) {
        entries[r] = (Entry){cell_is_blank(texts[r]) && (kind != KEY_GROUP || *texts[r] != 'N') ? "" : texts[r], 0, r};
        if (!*entries[r].text && kind != KEY_BY)
            dataset_reject(run, data, r, "the row has no %s", KEY_NAMES[kind]);
    }
    bool ok = entries && run_ok(run) && sort_entries(run, &scratch, kind, data, entries);
    size_t *of_row = arena_buffer(arena, data->count, sizeof *of_row), count = 0,
           n_values = ok ? count_values(entries, data->count) : 0;
    const char **names = arena_buffer(arena, n_values, sizeof(const char *));
    if (kind == KEY_BY && n_values > MOST_REPORTED)
        run_record(run, ACCGEN_ERR_ARGUMENT, "%s: the column for --by has %zu values, and may have %d",
                   dataset_name(data), n_values, MOST_REPORTED);
    for (size_t r = 0; ok && run_ok(run) && !arena->failed && r < data->count; r++) {
        bool is_same = r > 0 && (kind == KEY_TIME ? entries[r - 1].order == entries[r].order
                                                  : compare_entries(&entries[r - 1], &entries[r]) == 0);
        if (!is_same)
            names[count++] = kind != KEY_BY ? "" : arena_text(arena, *entries[r].text ? entries[r].text : "(missing)");
        of_row[entries[r].row] = count - 1;
    }
    if (run_granted(run, arena) && run_ok(run))
        data->keys[kind] = (Key){of_row, count, names};
    arena_free(&scratch);
    return run_ok(run);
}
