#include "table/columns/categories.h"

#include "table/cells/cells.h"
#include "table/columns/letter_case.h"
#include "table/columns/survey.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COMPARED = 300 };
/* A gap gets each category's share. Among more categories than this, it gets only the shares above one in as many. */
enum { MOST_FILLED_IN = 64 };

static void check_spellings(Run *run, const TableParser *parser, size_t column, const Category *all, size_t count) {
    for (size_t i = 0; i < count && count <= MOST_COMPARED && parser->schema.fields[column].ignores_case; i++)
        for (size_t j = 0; j < i; j++)
            if (cells_look_alike(all[j].text, all[i].text))
                run_say(run, ACCGEN_EVENT_WARNING,
                        "%s: column %s: '%.60s' and '%.60s' differ only in spelling, and stay distinct", parser->file,
                        column_title(parser, column).text, all[j].text, all[i].text);
}

/* A gap gets the earlier model's shares, and so needs that one's categories too. NULL if memory fails. */
static Category *add_filling_categories(Arena *arena, const Field *earlier, const Category *own, size_t *count) {
    const Field seen = {.categories = (Category *)own, .n_categories = *count};
    Category *all = arena_buffer(arena, *count + earlier->n_categories, sizeof *all);
    if (!all)
        return NULL;
    memcpy(all, own, *count * sizeof *all);
    for (size_t i = 0; i < earlier->n_categories; i++)
        if (earlier->categories[i].share != 0 && !field_category(&seen, earlier->categories[i].text))
            all[(*count)++] = earlier->categories[i];
    qsort(all, *count, sizeof *all, compare_categories);
    return all;
}

static bool is_whole_or_truth(const char *text, double *value) {
    return text_is_truth(text, value) || (text_is_number(text, value) && *value == floor(*value));
}

const Category *find_category(const Field *field, const char *text) {
    const Category *category = category_in_any_case(field, text, field->ignores_case);
    double value, other;
    bool is_whole = !category && is_whole_or_truth(text, &value);
    for (size_t i = 0; !category && is_whole && i < field->n_categories; i++) {
        const char *known = field->categories[i].text;
        if (is_whole_or_truth(known, &other) && other == value && !long_numbers_differ(text, known))
            category = &field->categories[i];
    }
    return category;
}

/* Returns how many are left. */
static size_t respell_numbers(const Field *earlier, Category *texts, size_t count) {
    for (size_t i = 0; i < count && count * earlier->n_categories < MAX_TABLE_FEATURES; i++) {
        const Category *theirs =
            is_whole_or_truth(texts[i].text, &(double){0}) ? find_category(earlier, texts[i].text) : NULL;
        texts[i].text = theirs ? theirs->text : texts[i].text;
    }
    qsort(texts, count, sizeof *texts, compare_categories);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && compare_categories(&texts[kept - 1], &texts[i]) == 0)
            texts[kept - 1].share += texts[i].share;
        else
            texts[kept++] = texts[i];
    }
    return kept;
}

/* A file writes its gaps in one way. And among other pairs of capitals, NA is a place. */
static bool shows_na_is_value(const TableParser *parser, size_t column) {
    bool has_empty = false, are_pairs = true;
    for (size_t row = parser->first_row; row < parser->n_rows && !has_empty; row++) {
        const char *text = parser_cell(parser, row, parser->columns[column].given.place);
        has_empty = parser->rows[row].is_trained_on && !*text;
        are_pairs =
            are_pairs && (!parser->rows[row].is_trained_on ||
                          (isupper((unsigned char)*text) && isupper((unsigned char)text[1]) && strlen(text) <= 2));
    }
    return has_empty || are_pairs;
}

static bool take_categories(Run *run, TableParser *parser, Arena *scratch, size_t column, size_t *n_filled) {
    Field *field = &parser->schema.fields[column];
    size_t count;
    Category *all = survey_texts(scratch, parser, column, &count);
    if (!all)
        return run_out_of_memory(run);
    if (count > MAX_CATEGORIES)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: column %s has more than %d categories; leave it out with --ignore",
                        parser->file, column_title(parser, column).text, MAX_CATEGORIES);
    const Field *earlier = parser->columns[column].earlier;
    count = earlier ? respell_numbers(earlier, all, count) : count;
    count = merge_by_case(parser, column, all, count);
    double filled = 0;
    for (size_t i = 0; i < count; i++)
        filled += all[i].share;
    *n_filled = (size_t)filled;
    if (earlier && !(all = add_filling_categories(scratch, earlier, all, &count)))
        return run_out_of_memory(run);
    check_spellings(run, parser, column, all, count);
    for (size_t i = 0; i < count; i++) {
        const Category *known = earlier ? field_category(earlier, all[i].text) : NULL;
        double share = !earlier || isnan(earlier->mean) ? all[i].share / filled : known ? known->share : 0;
        all[i] = (Category){arena_text(&parser->arena, all[i].text),
                            count <= MOST_FILLED_IN || share * MOST_FILLED_IN >= 1 ? share : 0};
    }
    field->n_categories = count;
    field->categories = arena_copy(&parser->arena, all, count, sizeof *all);
    return run_granted(run, &parser->arena);
}

bool list_categories(Run *run, TableParser *parser, size_t column, size_t *n_filled) {
    Arena scratch = {0};
    parser->columns[column].keeps_na |= shows_na_is_value(parser, column);
    bool ok = parser_spell_numbers(run, parser, column) && take_categories(run, parser, &scratch, column, n_filled);
    arena_free(&scratch);
    return ok;
}
