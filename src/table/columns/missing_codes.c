#include "table/columns/missing_codes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_CODES = 8 };
/* In lengths of the other values' range: how far a code lies below them, or above them; and any value that repeats. */
static const double FAR_BELOW = 1, FAR_ABOVE = 2, VERY_FAR = 100;
/* A model from another library has ranges beyond this, which say nothing. */
static const double UNKNOWN_RANGE = 1e100;

typedef struct {
    double value;
    char text[32];
} Code;

static Code code_of(double value) {
    Code code = {value};
    snprintf(code.text, sizeof code.text, "%.15g", value);
    return code;
}

/* Such as 9, 99.9, 998 or 888. */
static bool repeats_a_digit(double value) {
    Code code = code_of(fabs(value));
    const char *rest = code.text + strspn(code.text, *code.text == '9' ? "9." : (char[]){*code.text, '\0'});
    if (*code.text == '9')
        return !*rest || (rest > code.text + 1 && !rest[1] && *rest >= '6');
    return *code.text >= '7' && !*rest && rest > code.text + 1;
}

static bool looks_like_code(double value) {
    return fabs(value) >= 7 && (repeats_a_digit(value) || (value < 0 && value == floor(value)));
}

static bool holds_numbers(const TableParser *parser, size_t column, const Survey *survey) {
    const Field *earlier = parser->columns[column].earlier;
    const ColumnFacts *given = &parser->columns[column].given;
    return survey->low.count > 0 && survey->numbers > survey->words && !given->is_numeric && !given->is_categorical &&
           !given->holds_text && parser->schema.fields[column].score == SCORE_NONE &&
           !(earlier && earlier->role == ROLE_CATEGORY);
}

/* One end of a column, turned so that it is the low one. */
typedef struct {
    const Extremes *near;
    double sign;
    double earlier; /* where an earlier model's values start, or infinity */
    double far;     /* where the values end, less any that look like codes */
} End;

static End end_of(const TableParser *parser, size_t column, const Survey *survey, double sign) {
    const Extremes *other = sign > 0 ? &survey->high : &survey->low;
    size_t i = 0;
    while (i + 1 < other->count && repeats_a_digit(other->values[i]) &&
           fabs(other->values[i]) > 2 * fabs(other->values[i + 1]))
        i++;
    End end = {sign > 0 ? &survey->low : &survey->high, sign, INFINITY, -other->values[i]};
    const Field *earlier = parser->columns[column].earlier;
    if (earlier && earlier->role == ROLE_NUMBER && earlier->greatest < UNKNOWN_RANGE) {
        end.earlier = sign > 0 ? earlier->least : -earlier->greatest;
        end.far = fmax(end.far, sign > 0 ? earlier->greatest : -earlier->least);
    }
    return end;
}

/* The gap after the first `count` values, in lengths of the rest's range. A rest of one value gives no measure. */
static double distance_after(const End *end, size_t count) {
    double next = fmin(end->earlier, count < end->near->count ? end->near->values[count] : (double)INFINITY);
    return next < end->far ? (next - end->near->values[count - 1]) / (end->far - next) : 0;
}

/* How many values at this end are codes by the column's own showing. */
static size_t count_plain_codes(const End *end) {
    const Extremes *near = end->near;
    size_t found = 0, rows = 0;
    for (size_t i = 0; i + 1 < N_EXTREMES && i < near->count && looks_like_code(end->sign * near->values[i]); i++) {
        rows += near->rows[i];
        bool is_plain = near->rows[i] > 1 || (fabs(near->values[i]) >= 99 && repeats_a_digit(near->values[i]));
        found = is_plain && rows >= 2 * i && distance_after(end, i + 1) >= (end->sign > 0 ? FAR_BELOW : FAR_ABOVE)
                    ? i + 1
                    : found;
    }
    bool is_huge =
        near->count == N_EXTREMES && near->rows[0] > 1 && near->values[0] < 0 && distance_after(end, 1) >= VERY_FAR;
    return found ? found : is_huge;
}

static bool add_code(Run *run, TableParser *parser, size_t column, double value) {
    Code code = code_of(value);
    parser->columns[column].examples[FOUND_CODES] = arena_text(&parser->arena, code.text);
    return parser_add_rule(run, parser, column + 1, code.text, strlen(code.text), NULL);
}

static bool is_among(double value, const double *codes, size_t count) {
    while (count > 0 && codes[count - 1] != value)
        count--;
    return count > 0;
}

typedef struct {
    size_t count;
    double values[MOST_CODES];
} Codes;

static void find_plain_codes(Run *run, TableParser *parser, size_t column, const End *end, Codes *known) {
    for (size_t i = 0, count = count_plain_codes(end); i < count; i++) {
        double value = end->sign * end->near->values[i];
        add_code(run, parser, column, value);
        if (value < 0 && known->count < MOST_CODES && !is_among(value, known->values, known->count))
            known->values[known->count++] = value;
    }
}

/* A negative code that another column has shown needs only to stand apart. So do nines that are the only negatives. */
static void find_known_codes(Run *run, TableParser *parser, size_t column, const End *end, const Codes *known) {
    const Extremes *low = end->near;
    size_t count = 0;
    while (count + 1 < N_EXTREMES && count < low->count &&
           (is_among(low->values[count], known->values, known->count) || is_among(low->values[count], NINES, N_NINES)))
        count++;
    bool is_never_negative = fmin(end->earlier, count < low->count ? low->values[count] : 0) >= 0;
    parser->schema.fields[column].is_never_negative = is_never_negative;
    for (size_t i = 0; i < count; i++) {
        if (is_never_negative && is_among(low->values[i], NINES, N_NINES))
            parser->columns[column].examples[FOUND_CODES] = arena_text(&parser->arena, code_of(low->values[i]).text);
        else if (is_among(low->values[i], known->values, known->count) &&
                 (is_never_negative || distance_after(end, i + 1) >= FAR_BELOW / 2))
            add_code(run, parser, column, low->values[i]);
    }
}

bool find_missing_codes(Run *run, TableParser *parser, const Survey *surveys) {
    Codes known = {0};
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t c = 0; c < parser->schema.count && run_ok(run); c++) {
            if (!holds_numbers(parser, c, &surveys[c]))
                continue;
            End low = end_of(parser, c, &surveys[c], 1), high = end_of(parser, c, &surveys[c], -1);
            if (pass == 0) {
                find_plain_codes(run, parser, c, &low, &known);
                find_plain_codes(run, parser, c, &high, &known);
            } else {
                find_known_codes(run, parser, c, &low, &known);
            }
        }
    }
    return run_ok(run) && parser_index_codes(run, parser);
}
