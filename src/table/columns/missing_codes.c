#include "table/columns/missing_codes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_CODES_AT_ONE_END = 4, LONGEST_ABBREVIATION = 5 };
/* In lengths of the other values' range: how far a code lies below them, or above them; how far one lies that could
 * not be a regression's value; and how far any value that repeats. */
static const double FAR_BELOW = 0.5, FAR_ABOVE = 2, NO_VALUE = 10, VERY_FAR = 100;
/* A model from another library has ranges beyond this, which say nothing. */
static const double UNKNOWN_RANGE = 1e100;

typedef struct {
    char text[32];
} Digits;

static Digits digits_of(double value, int count) {
    Digits digits;
    snprintf(digits.text, sizeof digits.text, "%.*g", count, value);
    return digits;
}

/* Such as 9, 99.9, 998 or 888, even if it was a float32. */
static bool repeats_a_digit(double value) {
    Digits code = digits_of(fabs(value), value == floor(value) ? 15 : 7);
    const char *rest = code.text + strspn(code.text, *code.text == '9' ? "9." : (char[]){*code.text, '\0'});
    if (*code.text == '9')
        return !*rest || (rest > code.text + 1 && !rest[1] && *rest >= '6');
    return *code.text >= '7' && !*rest && rest > code.text + 1;
}

static bool looks_like_code(double value) {
    return repeats_a_digit(value) || (value <= -100 && value == floor(value));
}

/* One end of a column, turned so that it is the low one. */
typedef struct {
    const Extremes *near;
    double sign;
    double earlier; /* where an earlier model's values start, or infinity */
    double far;     /* where the values end, less any that look like codes */
} End;

static End end_of(const Field *earlier, const Survey *survey, double sign) {
    const Extremes *other = sign > 0 ? &survey->high : &survey->low;
    size_t i = 0;
    while (i + 1 < other->count && repeats_a_digit(other->values[i]) &&
           fabs(other->values[i]) > 2 * fabs(other->values[i + 1]))
        i++;
    End end = {sign > 0 ? &survey->low : &survey->high, sign, INFINITY, -other->values[i]};
    if (earlier && earlier->role == ROLE_NUMBER && earlier->greatest < UNKNOWN_RANGE) {
        end.earlier = sign > 0 ? earlier->least : -earlier->greatest;
        end.far = fmax(end.far, sign > 0 ? earlier->greatest : -earlier->least);
    }
    return end;
}

/* The least value after the first `count`, or infinity. */
static double value_after(const End *end, size_t count) {
    return fmin(end->earlier, count < end->near->count ? end->near->values[count] : (double)INFINITY);
}

/* The gap after the first `count` values, in lengths of the rest's range. A rest of one value gives no measure. */
static double distance_after(const End *end, size_t count) {
    double next = value_after(end, count);
    return next < end->far ? (next - end->near->values[count - 1]) / (end->far - next) : 0;
}

/* How many values at this end are codes. A gap keeps its meaning, so a feature loses little by a wrong guess. */
static size_t count_codes(const End *end) {
    const Extremes *near = end->near;
    size_t found = 0, rows = 0;
    for (size_t i = 0; i < MOST_CODES_AT_ONE_END && i < near->count && looks_like_code(end->sign * near->values[i]);
         i++) {
        rows += near->rows[i];
        bool is_plain = near->rows[i] > 1 || (fabs(near->values[i]) >= 99 && repeats_a_digit(near->values[i]));
        bool is_far = distance_after(end, i + 1) >= (end->sign > 0 ? FAR_BELOW : FAR_ABOVE);
        found = is_plain && rows >= 2 * i && is_far ? i + 1 : found;
    }
    bool is_huge =
        near->count == N_EXTREMES && near->rows[0] > 1 && near->values[0] < 0 && distance_after(end, 1) >= VERY_FAR;
    return found ? found : is_huge;
}

/* How many values at the low end are -9, -99 and the like. */
static size_t count_nines(const End *low) {
    size_t count = 0;
    while (count < low->near->count && is_nines(low->near->values[count]))
        count++;
    return count;
}

/* A regression loses the whole row, so its codes must be no values that it could have. */
static size_t count_codes_of_label(const End *end) {
    size_t count = end->sign > 0 ? count_nines(end) : 0;
    if (count > 0 && value_after(end, count) >= 0 && end->near->count > count &&
        (end->near->values[count - 1] < -9 || distance_after(end, count) >= FAR_ABOVE))
        return count;
    count = count_codes(end);
    return count > 0 && end->near->count == N_EXTREMES && repeats_a_digit(end->near->values[0]) &&
                   distance_after(end, count) >= NO_VALUE
               ? count
               : 0;
}

static bool add_code(Run *run, TableParser *parser, size_t column, const char *text) {
    parser->columns[column].examples[FOUND_CODES] = arena_text(&parser->arena, text);
    return parser_add_rule(run, parser, column + 1, text, strlen(text), NULL);
}

static void find_numbers(Run *run, TableParser *parser, size_t column, const End *end) {
    Field *field = &parser->schema.fields[column];
    size_t count = field->role == ROLE_LABEL ? count_codes_of_label(end) : count_codes(end);
    if (end->sign > 0 && field->role != ROLE_LABEL) {
        size_t n_low = larger_size(count, count_nines(end));
        bool is_never_negative = value_after(end, n_low) >= 0;
        count = is_never_negative ? n_low : count;
        field->is_never_negative = is_never_negative && !parser->is_one_class; /* there a new value is an outlier */
    }
    for (size_t i = 0; i < count; i++) {
        double value = end->sign * end->near->values[i];
        add_code(run, parser, column,
                 digits_of(value, strtod(digits_of(value, 15).text, NULL) == value ? 15 : 17).text);
    }
}

/* The model will hold the word, so that must be in enough rows to name no one, or be like ND. */
static bool may_mark_gap(const Category *word) {
    bool is_abbreviation =
        strlen(word->text) <= LONGEST_ABBREVIATION && !strpbrk(word->text, "abcdefghijklmnopqrstuvwxyz");
    return !strpbrk(word->text, DIGITS) && strcasecmp(word->text + (*word->text == '-'), "inf") != 0 &&
           (word->share >= USUAL_BLEND || is_abbreviation);
}

bool find_missing_codes(Run *run, TableParser *parser, size_t column, const Survey *survey) {
    const TableColumn *known = &parser->columns[column];
    const Field *field = &parser->schema.fields[column], *earlier = known->earlier;
    bool has_numbers = earlier && earlier->role == ROLE_NUMBER;
    if (known->given.is_categorical || known->given.holds_text || field->score != SCORE_NONE ||
        (earlier && earlier->role == ROLE_CATEGORY) || survey->numbers == 0)
        return true;
    bool are_amounts = has_numbers || known->given.is_numeric || survey->low.count > FEW_VALUES ||
                       (survey->fractions > 0 && survey->low.count > survey->n_words);
    for (size_t i = 0; are_amounts && field->role != ROLE_LABEL && survey->n_words <= MOST_WORDS && i < survey->n_words;
         i++)
        if (may_mark_gap(&survey->first_words[i]))
            add_code(run, parser, column, survey->first_words[i].text);
    bool is_clock = strchr(survey->affixes->first.affix, ':');
    if (known->given.is_numeric || (survey->words > 0 && !are_amounts) || survey->padded > 0 || is_clock)
        return run_ok(run);
    End low = end_of(earlier, survey, 1), high = end_of(earlier, survey, -1);
    find_numbers(run, parser, column, &low);
    find_numbers(run, parser, column, &high);
    return run_ok(run);
}
