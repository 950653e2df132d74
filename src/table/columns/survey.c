#include "table/columns/survey.h"

#include "base/random.h"
#include "table/cells/cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void note_extreme(Extremes *extremes, double value) {
    size_t place = extremes->count;
    while (place > 0 && extremes->values[place - 1] >= value)
        place--;
    if (place == N_EXTREMES)
        return;
    if (place == extremes->count || extremes->values[place] != value) {
        extremes->count = smaller_size(extremes->count + 1, N_EXTREMES);
        for (size_t i = extremes->count - 1; i > place; i--) {
            extremes->values[i] = extremes->values[i - 1];
            extremes->rows[i] = extremes->rows[i - 1];
        }
        extremes->values[place] = value;
        extremes->rows[place] = 0;
    }
    extremes->rows[place]++;
}

static bool joins_group(AffixGroup *group, const Amount *amount) {
    const char *affix = group->first.affix;
    if (!*affix && !*amount->affix)
        return true;
    if (!*affix && affix_is_currency(amount->affix))
        group->first = *amount;
    if (affixes_are_both_clocks(affix, amount->affix))
        stpcpy(group->first.affix, "s");
    return *amount->affix ? !isnan(affix_factor(amount->affix, affix)) : affix_is_currency(affix);
}

/* Returns its value in its group's unit, or NaN if there are too many groups. Zero needs no unit. */
static double note_affix(Survey *survey, const Amount *amount, size_t row) {
    if (amount->value == 0 && !*amount->affix)
        return 0;
    AffixGroup *group = survey->affixes;
    while (group < survey->affixes + survey->n_affixes && !joins_group(group, amount))
        group++;
    if (group == survey->affixes + MOST_AFFIXES)
        return NAN;
    if (group == survey->affixes + survey->n_affixes)
        survey->affixes[survey->n_affixes++] = (AffixGroup){*amount, row, .may_be_codes = true};
    group->rows++;
    group->may_be_codes &= amount->may_be_code;
    return *amount->affix ? amount->value * affix_factor(amount->affix, group->first.affix) : amount->value;
}

static void note_number(Survey *survey, double value, bool has_limit) {
    survey->numbers++;
    survey->fractions += value != floor(value);
    survey->limits += has_limit;
    survey->mean += value / (double)survey->numbers - survey->mean / (double)survey->numbers;
    note_extreme(&survey->low, value);
    note_extreme(&survey->high, -value);
}

/* Lists the first `most` distinct texts. Returns how many it has seen, which is at most one more. */
static size_t note_text(Category *listed, size_t count, size_t most, const char *text) {
    size_t i = 0;
    while (i < smaller_size(count, most) && strcmp(listed[i].text, text) != 0)
        i++;
    if (i < most)
        listed[i] = (Category){text, listed[i].share + 1};
    return larger_size(count, i + 1);
}

static void note_cell(const TableParser *parser, size_t row, size_t column, Survey *survey) {
    const TableColumn *known = &parser->columns[column];
    const char *text = parser_cell(parser, row, known->given.place);
    NumberCell cell;
    parser_number(parser, row, column, &cell);
    double value = cell.kind == CELL_AMOUNT ? note_affix(survey, &cell.amount, row) : (double)NAN;
    if (cell.kind == CELL_GAP) {
        survey->gaps++;
        if (cell.code && cell.code < known->codes + MOST_WORDS)
            survey->n_code_rows[cell.code - known->codes]++;
        else if (!cell.code && !known->is_withheld && cell_is_blank_number(text))
            note_text(survey->marks, survey->marks[1].text ? 2 : survey->marks[0].text != NULL, 2,
                      parser_value(parser, row, column) ? text : "");
    } else if (cell.kind == CELL_AMOUNT && (known->given.is_numeric || !isnan(value))) {
        note_number(survey, isnan(value) ? cell.amount.value : value, cell.amount.has_limit);
        survey->padded += *text == '0' && strspn(text, DIGITS) > 2 && !text[strspn(text, DIGITS)];
    } else if (cell.kind == CELL_WORD && cell_is_any_number(text)) { /* the other decimal mark is a slip */
        survey->numbers++;
    } else {
        survey->words++;
        survey->n_words = note_text(survey->first_words, survey->n_words, MOST_WORDS, text);
    }
}

/* A letter after every number, as in 12V, is a unit. */
static void count_codes_as_words(Survey *survey) {
    bool are_many = survey->n_affixes == MOST_AFFIXES;
    size_t kept = 0;
    for (const AffixGroup *group = survey->affixes; group < survey->affixes + survey->n_affixes; group++) {
        bool are_codes = group->may_be_codes && (group->first.is_prefixed || survey->n_affixes > 1);
        if (!are_codes && !(are_many && group->first.has_letters)) {
            survey->affixes[kept++] = *group;
            continue;
        }
        survey->numbers -= group->rows;
        survey->words += group->rows;
        survey->n_words = MOST_WORDS + 1;
    }
    survey->n_affixes = kept;
}

void survey_column(const TableParser *parser, size_t column, Survey *survey) {
    const TableColumn *known = &parser->columns[column];
    *survey = (Survey){0};
    for (size_t row = parser->first_row; row < parser->n_rows; row++)
        if (parser->rows[row].is_trained_on)
            note_cell(parser, row, column, survey);
    if (!known->given.is_numeric && !(known->earlier && known->earlier->role == ROLE_NUMBER))
        count_codes_as_words(survey);
}

Category *survey_texts(Arena *arena, const TableParser *parser, size_t column, size_t *count) {
    size_t size = 2 * parser->n_rows + 1, *slots = arena_array(arena, size, sizeof *slots); /* a hash table, from 1 */
    Category *all = arena_buffer(arena, parser->n_rows, sizeof *all);
    *count = 0;
    for (size_t row = parser->first_row; !arena->failed && row < parser->n_rows; row++) {
        const char *text = parser_training_value(parser, row, column);
        if (!text)
            continue;
        size_t slot = random_hash(text) % size;
        while (slots[slot] && strcmp(all[slots[slot] - 1].text, text) != 0)
            slot = (slot + 1) % size;
        if (!slots[slot]) {
            all[*count] = (Category){text, 0};
            slots[slot] = ++*count;
        }
        all[slots[slot] - 1].share++;
    }
    if (!arena->failed)
        qsort(all, *count, sizeof *all, compare_categories);
    return arena->failed ? NULL : all;
}
