#include "table/columns/column_kind.h"

#include "table/cells/cells.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { FEW_VALUES = 10, LEAST_IDENTIFIERS = 8, HOURS_AND_HALVES = 48, SAMPLED_TEXTS = 200 };

/* A column, with its distinct cells. */
typedef struct {
    const char *name;
    const Survey *survey;
    const Category *texts;
    size_t count, filled;
} Column;

/* Such as "id", "Patient No" or "customerID", but not "lipid" or "number of rooms". */
static bool names_identifier(const char *name) {
    static const char *const WORDS[] = {"id",      "uid",        "uuid",   "no",        "nr",       "number",
                                        "index",   "idx",        "row",    "rownames",  "serial",   "key",
                                        "mrn",     "customerid", "userid", "patientid", "clientid", "customer",
                                        "patient", "subject",    "account"};
    size_t end = strlen(name), start;
    while (end > 0 && !isalpha((unsigned char)name[end - 1]))
        end--;
    for (start = end; start > 0 && isalpha((unsigned char)name[start - 1]); start--)
        if (start < end && islower((unsigned char)name[start - 1]) && isupper((unsigned char)name[start]))
            break;
    bool is_named = strcmp(name, "#") == 0 || (strncasecmp(name, "id", 2) == 0 && !isalpha((unsigned char)name[2]));
    for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++)
        is_named |= strlen(WORDS[i]) == end - start && strncasecmp(name + start, WORDS[i], end - start) == 0;
    return is_named;
}

/* Whole numbers that leave few out. A run of years, or of some quantity that is swept, starts elsewhere. */
static bool may_count_rows(const Survey *survey) {
    double least = survey->low.values[0], greatest = -survey->high.values[0];
    bool are_years = least >= 1500 && greatest <= 2200;
    return (least == 0 || least == 1 || (least >= 1000 && !are_years)) &&
           greatest - least < 1.1 * (double)survey->numbers;
}

static bool may_be_dates(const Survey *survey) {
    return survey->low.values[0] >= 19000101 && -survey->high.values[0] <= 21001231;
}

static bool needs_texts(const Column *column) {
    const Survey *survey = column->survey;
    return survey->words > 0 || (survey->fractions == 0 && survey->low.count > 0 &&
                                 (names_identifier(column->name) || may_count_rows(survey) || may_be_dates(survey)));
}

static bool holds_dates(const Column *column) {
    size_t sampled = smaller_size(column->count, SAMPLED_TEXTS), dates = 0;
    for (size_t i = 0; i < sampled; i++) {
        const char *text = column->texts[i * column->count / sampled].text;
        dates += cell_is_date(text) || (column->count > HOURS_AND_HALVES && cell_is_time(text));
    }
    return dates > 0 && 10 * dates >= 8 * sampled && (column->survey->words > 0 || may_be_dates(column->survey));
}

static bool holds_identifiers(const Column *column) {
    const Survey *survey = column->survey;
    bool is_named = names_identifier(column->name) && survey->fractions == 0;
    if (column->count < LEAST_IDENTIFIERS)
        return is_named && column->count == column->filled && column->count > 2;
    if (is_named && 4 * column->count >= column->filled &&
        (column->count > FEW_VALUES || column->count == column->filled))
        return survey->words > 0 || column->count == column->filled || survey->low.values[0] >= 1000 ||
               strcasestr(column->name, "id");
    if (survey->words >= survey->numbers)
        return 10 * column->count >= 8 * column->filled || column->count > MAX_CATEGORIES;
    return survey->words == 0 && column->count == column->filled && may_count_rows(survey);
}

/* Such as the grades 1/2, 3, 4 and 5/6, whichever of them are commonest in these rows. */
static bool has_few_repeating_values(const Column *column) {
    return column->count <= FEW_VALUES && column->filled >= 3 * column->count;
}

static Role role_of(const Column *column, const Field *earlier, TableColumn *known) {
    const Survey *survey = column->survey;
    bool seems_numeric = earlier ? earlier->role != ROLE_CATEGORY : survey->numbers > 0;
    if (survey->words > 0 && seems_numeric && has_few_repeating_values(column)) {
        known->examples[FOUND_GRADES] = column->texts[column->count - 1].text;
        return ROLE_CATEGORY;
    }
    if (earlier)
        return earlier->role == ROLE_CATEGORY ? ROLE_CATEGORY : ROLE_NUMBER;
    return known->given.holds_text || survey->words >= survey->numbers ? ROLE_CATEGORY : ROLE_NUMBER;
}

static Role decide_by_cells(const TableParser *parser, const Column *column, size_t c, bool is_only) {
    TableColumn *known = &parser->columns[c];
    bool is_listed = parser->is_arff && known->given.place < parser->declared.count &&
                     parser->declared.list[known->given.place].type == ATTRIBUTE_NOMINAL;
    if (known->earlier || is_only || is_listed || column->count == 0)
        return role_of(column, known->earlier, known);
    Finding finding = holds_dates(column) ? FOUND_DATES : holds_identifiers(column) ? FOUND_IDENTIFIERS : N_FINDINGS;
    if (finding == N_FINDINGS)
        return role_of(column, NULL, known);
    known->examples[FOUND_CODES] = NULL;
    known->examples[finding] = column->texts->text;
    return ROLE_EMPTY;
}

bool decide_kind(Run *run, TableParser *parser, size_t column, const Survey *survey, bool is_only) {
    Field *field = &parser->schema.fields[column];
    TableColumn *known = &parser->columns[column];
    Column cells = {field->name, survey, .filled = survey->numbers + survey->words};
    Arena scratch = {0};
    if (cells.filled == 0) { /* marks alone, such as * and **, are categories */
        bool has_marks = survey->has_several_marks ||
                         (survey->mark &&
                          (known->given.is_categorical || (known->earlier && known->earlier->role == ROLE_CATEGORY)));
        field->role = has_marks ? ROLE_CATEGORY : ROLE_EMPTY;
    } else if (known->given.is_categorical || known->given.is_numeric || field->score != SCORE_NONE) {
        field->role = known->given.is_categorical ? ROLE_CATEGORY : ROLE_NUMBER;
    } else if (!needs_texts(&cells) || (cells.texts = survey_texts(&scratch, parser, column, &cells.count))) {
        field->role = decide_by_cells(parser, &cells, column, is_only);
    }
    if (known->earlier && field->role != ROLE_EMPTY &&
        (known->earlier->role == ROLE_CATEGORY) != (field->role == ROLE_CATEGORY))
        known->earlier = NULL;
    run_granted(run, &scratch);
    arena_free(&scratch);
    return run_ok(run);
}
