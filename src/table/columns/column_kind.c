#include "table/columns/column_kind.h"

#include "table/cells/dates.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { LEAST_IDENTIFIERS = 8, SAMPLED_TEXTS = 200 };
/* Rows for each value: of identifiers under a heading that says so, at most; and of codes, at least. */
enum { VISITS = 4, ROWS_PER_CODE = 5 };

/* A column, with its distinct cells once those are needed. */
typedef struct {
    const char *name;
    const Survey *survey;
    const Category *texts;
    size_t count, filled;
} Column;

/* ---- Headings ---- */

typedef struct {
    size_t count, n_keys, n_ids; /* words in all; those such as "patient" or "no"; and those such as "id" */
    bool ends_in_key;
} HeadingWords;

static bool is_among(const char *word, size_t length, const char *words) {
    for (const char *next = words; *next; next += strcspn(next, " ") + 1)
        if (strncasecmp(next, word, length) == 0 && next[length] == ' ')
            return true;
    return false;
}

/* A capital after a small letter starts a word, as in customerID. */
static HeadingWords read_heading(const char *name) {
    HeadingWords words = {.n_ids = strcmp(name, "#") == 0};
    for (size_t length; *name; name += larger_size(1, length)) {
        for (length = 0; isalpha((unsigned char)name[length]);)
            if (islower((unsigned char)name[length++]) && isupper((unsigned char)name[length]))
                break;
        if (length == 0)
            continue;
        bool is_id = is_among(name, length, "id uid uuid mrn rownames customerid userid patientid clientid ");
        words.ends_in_key =
            is_id ||
            is_among(
                name, length,
                "no nr number index idx row key serial customer patient subject account order invoice record ticket ");
        words.count++;
        words.n_keys += words.ends_in_key;
        words.n_ids += is_id;
    }
    return words;
}

/* ---- Columns that cannot help ---- */

/* Whole numbers that leave few out. A run of years, or of some quantity that is swept, starts elsewhere. */
static bool may_count_rows(const Survey *survey) {
    double least = survey->low.values[0], greatest = -survey->high.values[0];
    bool are_years = least >= 1500 && greatest <= 2200;
    return (least == 0 || least == 1 || (least >= 1000 && !are_years)) &&
           greatest - least < 1.1 * (double)survey->numbers && greatest - least >= (double)survey->numbers - 1;
}

static bool may_be_dates(const Survey *survey) {
    return survey->low.values[0] >= 19000101 && -survey->high.values[0] <= 21001231;
}

static bool are_bare_whole_numbers(const Survey *survey) {
    return survey->words == 0 && survey->fractions == 0 && survey->limits == 0 && !*survey->affixes->first.affix;
}

/* "id" and "patient no." say so. "Account" does if the numbers all have one length, and "platelet number" never. */
static bool are_named_numbers(const Column *column) {
    HeadingWords words = read_heading(column->name);
    double least = column->survey->low.values[0], greatest = -column->survey->high.values[0];
    bool have_one_length = least >= 1000 && floor(log10(least)) == floor(log10(greatest));
    return words.n_ids > 0 || (words.n_keys == words.count && words.count + have_one_length > 1);
}

static bool holds_dates(const Column *column) {
    size_t sampled = smaller_size(column->count, SAMPLED_TEXTS), dates = 0;
    for (size_t i = 0; i < sampled; i++)
        dates += cell_is_date(column->texts[i * column->count / sampled].text);
    return dates > 0 && 10 * dates >= 8 * sampled && (column->survey->words > 0 || may_be_dates(column->survey));
}

static bool holds_identifiers(const Column *column) {
    const Survey *survey = column->survey;
    bool is_text = survey->words >= survey->numbers, all_differ = column->count == column->filled;
    if (!is_text && !are_bare_whole_numbers(survey) && (survey->fractions > 0 || read_heading(column->name).n_ids == 0))
        return false;
    HeadingWords words = read_heading(column->name);
    bool is_named = is_text ? words.n_ids > 0 || words.ends_in_key : are_named_numbers(column);
    if (is_named && column->count > 2 &&
        (all_differ || (column->count > FEW_VALUES && VISITS * column->count >= column->filled)))
        return true;
    if (column->count < LEAST_IDENTIFIERS)
        return false;
    if (is_text)
        return 10 * column->count >= 8 * column->filled || column->count > MAX_CATEGORIES;
    return all_differ &&
           (survey->padded > 0 ? column->count > 5 * FEW_VALUES || may_count_rows(survey) : may_count_rows(survey));
}

/* ---- Numbers or categories ---- */

static bool needs_texts(const Column *column) {
    const Survey *survey = column->survey;
    return survey->words + survey->limits + survey->padded > 0 || survey->n_affixes > 1 ||
           (are_bare_whole_numbers(survey) &&
            (are_named_numbers(column) || may_count_rows(survey) || may_be_dates(survey)));
}

/* Such as the grades 1/2, 3, 4 and <5, or the codes 02134 and V57 among others. */
static bool holds_codes(const Column *column) {
    const Survey *survey = column->survey;
    bool is_mixed = survey->words + survey->limits > 0 || survey->n_affixes > 1;
    if (is_mixed && column->count <= FEW_VALUES && column->filled >= column->count + 2)
        return true;
    return ROWS_PER_CODE * column->count <= column->filled && column->count <= MAX_CATEGORIES &&
           ((survey->padded > 0 && survey->fractions == 0) ||
            (survey->n_words > 2 && 20 * survey->words >= column->filled));
}

static Role role_of(const Column *column, TableColumn *known) {
    const Survey *survey = column->survey;
    const Field *earlier = known->earlier;
    bool is_text = known->given.holds_text || survey->words >= survey->numbers;
    if (earlier && (earlier->role == ROLE_CATEGORY || survey->words == 0))
        return earlier->role == ROLE_CATEGORY ? ROLE_CATEGORY : ROLE_NUMBER;
    if (column->count > 0 && !known->given.holds_text && (earlier || survey->numbers > 0) && holds_codes(column)) {
        known->examples[FOUND_GRADES] = column->texts[survey->padded > 0 ? 0 : column->count - 1].text;
        return ROLE_CATEGORY;
    }
    return is_text && !earlier ? ROLE_CATEGORY : ROLE_NUMBER;
}

static Role decide_by_cells(const TableParser *parser, const Column *column, size_t c, bool is_only) {
    TableColumn *known = &parser->columns[c];
    if (known->earlier || is_only || parser_declares(parser, c, ATTRIBUTE_NOMINAL) || column->count == 0)
        return role_of(column, known);
    Finding finding = holds_dates(column) ? FOUND_DATES : holds_identifiers(column) ? FOUND_IDENTIFIERS : N_FINDINGS;
    if (finding == N_FINDINGS)
        return role_of(column, known);
    known->examples[FOUND_CODES] = NULL;
    known->examples[finding] = column->texts->text;
    return ROLE_EMPTY;
}

static bool list_texts(Run *run, Arena *arena, TableParser *parser, size_t c, Column *column) {
    if (!parser_spell_numbers(run, parser, c) || !(column->texts = survey_texts(arena, parser, c, &column->count)))
        return false;
    column->filled = 0;
    for (size_t i = 0; i < column->count; i++)
        column->filled += (size_t)column->texts[i].share;
    return true;
}

/* Marks alone, such as * and **, or a tick and a blank, are categories. */
static Role role_of_marks(const Survey *survey, const TableColumn *known) {
    bool is_said = known->given.is_categorical || (known->earlier && known->earlier->role == ROLE_CATEGORY);
    bool has_marks = survey->marks[1].text || (is_said && survey->marks[0].text && *survey->marks[0].text);
    return has_marks && !(known->earlier && known->earlier->role == ROLE_NUMBER) ? ROLE_CATEGORY : ROLE_EMPTY;
}

bool decide_kind(Run *run, TableParser *parser, size_t column, const Survey *survey, bool is_only) {
    Field *field = &parser->schema.fields[column];
    TableColumn *known = &parser->columns[column];
    Column cells = {field->name, survey, .filled = survey->numbers + survey->words};
    Arena scratch = {0};
    if (cells.filled == 0)
        field->role = role_of_marks(survey, known);
    else if (known->given.is_categorical || known->given.is_numeric || field->score != SCORE_NONE)
        field->role = known->given.is_categorical ? ROLE_CATEGORY : ROLE_NUMBER;
    else if (!needs_texts(&cells) || list_texts(run, &scratch, parser, column, &cells))
        field->role = decide_by_cells(parser, &cells, column, is_only);
    if (known->earlier && field->role != ROLE_EMPTY &&
        (known->earlier->role == ROLE_CATEGORY) != (field->role == ROLE_CATEGORY))
        known->earlier = NULL;
    run_granted(run, &scratch);
    arena_free(&scratch);
    return run_ok(run);
}
