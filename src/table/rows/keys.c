#include "table/rows/keys.h"

#include "table/cells/cells.h"
#include "table/cells/dates.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const KEY_NAMES[N_KEYS] = {"group", "time", "by"};

enum { MOST_REPORTED = 1000, MOST_REPORTED_DATES = 31 };

typedef struct {
    const char *text; /* "" for a gap */
    double order;     /* the same for all, where the texts decide */
    long month;       /* of a date */
    size_t row;
} Entry;

/* Texts that differ only in letter case lie together. */
static int compare_entries(const void *a, const void *b) {
    const Entry *left = a, *right = b;
    if (left->order != right->order)
        return left->order < right->order ? -1 : 1;
    int order = strcasecmp(left->text, right->text);
    return order ? order : strcmp(left->text, right->text);
}

typedef struct {
    Run *run;
    const Dataset *data;
    KeyKind kind;
    const KeyRules *rules;
    Entry *entries;
    size_t count;
    bool keeps_case;
} Keying;

static bool are_same(const Keying *keying, const Entry *a, const Entry *b) {
    return a->order == b->order &&
           (keying->kind == KEY_TIME || (keying->keeps_case ? strcmp : strcasecmp)(a->text, b->text) == 0);
}

static size_t count_values(const Keying *keying) {
    size_t distinct = keying->count > 0;
    for (size_t r = 1; r < keying->count; r++)
        distinct += !are_same(keying, &keying->entries[r - 1], &keying->entries[r]);
    return distinct;
}

/* Among numbers and dates, NA is a gap. */
static bool is_gap(const Entry *entry) {
    return cell_is_blank(entry->text);
}

/* These return how many of the first entries fit. */

static size_t order_as_numbers(Entry *entries, size_t count) {
    size_t r = 0;
    while (r < count && (is_gap(&entries[r]) || text_is_number(entries[r].text, &entries[r].order)))
        r++;
    return r;
}

static size_t order_as_dates(Entry *entries, size_t count, DateReader reader) {
    size_t r = 0;
    for (Date date = {0}; r < count && (is_gap(&entries[r]) || cell_date(&reader, entries[r].text, &date)); r++) {
        entries[r].order = is_gap(&entries[r]) ? (double)INFINITY : date.seconds;
        entries[r].month = date.month;
    }
    return r;
}

/* Two orders that both fit may still give one result, as when every date is the first of a month. */
static bool check_other_order(const Keying *keying, const Entry *other, bool takes_months) {
    const Entry *sorted = keying->entries;
    for (size_t r = 1; r < keying->count; r++)
        if (other[r].order < other[r - 1].order ||
            (takes_months && !is_gap(&sorted[r]) && other[r].month != sorted[r].month))
            return dataset_reject(keying->run, keying->data, sorted[r].row,
                                  "in '%.40s' the day, the month and the year have no certain order; give --dates dmy, "
                                  "mdy or ymd, or write the dates as 2024-03-01",
                                  sorted[r].text);
    return true;
}

static void take_months(Arena *arena, Entry *sorted, size_t count) {
    for (size_t r = 0; r < count && !is_gap(&sorted[r]); r++) {
        char name[48];
        snprintf(name, sizeof name, "%ld-%02ld", sorted[r].month / 12, sorted[r].month % 12 + 1);
        const char *text =
            r > 0 && sorted[r - 1].month == sorted[r].month ? sorted[r - 1].text : arena_text(arena, name);
        sorted[r] = (Entry){text ? text : "", (double)sorted[r].month, sorted[r].month, sorted[r].row};
    }
    qsort(sorted, count, sizeof *sorted, compare_entries);
}

/* Sorts the entries if all are dates in one order. Returns the most that fit any. */
static size_t sort_dates(Arena *arena, const Keying *keying) {
    DateOrder given = keying->rules->date_order, order = given ? given : DATES_DMY, last = given ? given : DATES_YMD;
    size_t count = keying->count, most = 0;
    for (; order <= last && most < count; order++)
        most = larger_size(most, order_as_dates(keying->entries, count, (DateReader){order, given != DATES_AUTO}));
    if (most < count)
        return most;
    qsort(keying->entries, count, sizeof(Entry), compare_entries);
    bool takes_months = keying->kind == KEY_BY && count_values(keying) > MOST_REPORTED_DATES;
    Entry *other = arena_copy(arena, keying->entries, count, sizeof *other);
    for (; other && order <= last && run_ok(keying->run); order++)
        if (order_as_dates(other, count, (DateReader){order}) == count)
            check_other_order(keying, other, takes_months);
    if (takes_months)
        take_months(arena, keying->entries, count);
    return count;
}

static bool sort_entries(Arena *arena, Keying *keying) {
    Entry *entries = keying->entries;
    size_t count = keying->count, n_dates = keying->kind == KEY_GROUP ? 0 : sort_dates(arena, keying);
    size_t n_fitting = n_dates == count ? count : larger_size(n_dates, order_as_numbers(entries, count));
    if (n_fitting < count && keying->kind == KEY_TIME)
        return dataset_reject(
            keying->run, keying->data, n_fitting,
            "the time '%.40s' is no number or date, or has another order than those before it; --dates "
            "names the order",
            entries[n_fitting].text);
    for (size_t r = 0; r < count; r++) {
        entries[r].text = n_fitting == count && keying->kind == KEY_BY && is_gap(&entries[r]) ? "" : entries[r].text;
        entries[r].order = !*entries[r].text ? (double)INFINITY : n_fitting == count ? entries[r].order : 0;
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    keying->keeps_case = keying->rules->letter_case == CASE_KEEP;
    for (size_t r = 1; keying->rules->letter_case == CASE_AUTO && r < count; r++) {
        const char *a = entries[r - 1].text, *b = entries[r].text;
        keying->keeps_case |= strcasecmp(a, b) == 0 && strcmp(a, b) != 0 && letter_case_is_code(a, b);
    }
    return run_granted(keying->run, arena) && run_ok(keying->run);
}

static const char *name_of_value(Arena *arena, KeyKind kind, const char *text) {
    return kind != KEY_BY ? "" : arena_text(arena, *text ? text : "(missing)");
}

bool key_of_texts(Run *run, Arena *arena, KeyKind kind, const char *const *texts, const KeyRules *rules,
                  Dataset *data) {
    Arena scratch = {0};
    Entry *entries = arena_buffer(&scratch, data->count, sizeof *entries);
    for (size_t r = 0; run_granted(run, &scratch) && run_ok(run) && r < data->count; r++) {
        entries[r] =
            (Entry){cell_is_blank(texts[r]) && (kind == KEY_TIME || *texts[r] != 'N') ? "" : texts[r], .row = r};
        if (!*entries[r].text && kind != KEY_BY)
            dataset_reject(run, data, r, "the row has no %s", KEY_NAMES[kind]);
    }
    Keying keying = {run, data, kind, rules, entries, data->count};
    bool ok = entries && run_ok(run) && sort_entries(&scratch, &keying);
    size_t *of_row = arena_buffer(arena, data->count, sizeof *of_row), count = 0,
           n_values = ok ? count_values(&keying) : 0;
    const char **names = arena_buffer(arena, n_values, sizeof(const char *));
    if (kind == KEY_BY && n_values > MOST_REPORTED)
        run_record(run, ACCGEN_ERR_ARGUMENT, "%s: the column for --by has %zu values, and may have %d",
                   dataset_name(data), n_values, MOST_REPORTED);
    for (size_t r = 0; ok && run_ok(run) && !arena->failed && r < data->count; r++) {
        if (r == 0 || !are_same(&keying, &entries[r - 1], &entries[r]))
            names[count++] = name_of_value(arena, kind, entries[r].text);
        of_row[entries[r].row] = count - 1;
    }
    if (run_granted(run, arena) && run_ok(run))
        data->keys[kind] = (Key){of_row, count, names};
    arena_free(&scratch);
    return run_ok(run);
}
