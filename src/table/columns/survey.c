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

static void note_sign(Survey *survey, const char *text) {
    size_t length = 0, first_length = 0;
    const char *unit = cell_unit(text, &length);
    survey->signed_cell = survey->signed_cell ? survey->signed_cell : text;
    const char *first = cell_unit(survey->signed_cell, &first_length);
    if (unit && first && (length != first_length || strncmp(unit, first, length) != 0))
        survey->other_signed_cell = text;
}

static void note_cell(const TableParser *parser, const char *text, Survey *survey, size_t *n_read) {
    double value;
    bool is_plain = cell_number(text, parser->mark, &value);
    if (!is_plain && !cell_amount(text, parser->mark, &value)) {
        ++*(cell_is_any_number(text) ? &survey->numbers : &survey->words); /* the other decimal mark is a slip */
        return;
    }
    if (!is_plain)
        note_sign(survey, text);
    survey->numbers++;
    survey->fractions += value != floor(value);
    ++*n_read;
    survey->mean += value / (double)*n_read - survey->mean / (double)*n_read;
    note_extreme(&survey->low, value);
    note_extreme(&survey->high, -value);
}

Survey survey_column(const TableParser *parser, size_t column) {
    Survey survey = {0};
    for (size_t row = parser->first_row, n_read = 0; row < parser->n_rows; row++) {
        const char *text = parser_training_value(parser, row, column);
        const char *cell = text || !parser->rows[row].is_trained_on
                               ? ""
                               : parser_cell(parser, row, parser->columns[column].given.place);
        if (text) {
            note_cell(parser, text, &survey, &n_read);
        } else if (!cell_is_blank(cell) && cell_is_blank_number(cell)) {
            survey.has_several_marks |= survey.mark && strcmp(survey.mark, cell) != 0;
            survey.mark = cell;
        }
    }
    return survey;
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
