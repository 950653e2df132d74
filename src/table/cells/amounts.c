#include "table/cells/amounts.h"

#include "data/names.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* The affixes of durations in parts. Nothing in 3:20 says whether the 3 is hours or minutes. */
static const char SHORT_CLOCK[] = "m:ss", LONG_CLOCK[] = "h:mm:ss";

static const char *past_blanks(const char *text) {
    for (size_t step;
         (step = strspn(text, " ") + prefix_length(text, NO_BREAK_SPACE) + prefix_length(text, NARROW_SPACE));)
        text += step;
    return text;
}

/* ---- Affixes ---- */

/* In any letter case, and singular or plural. */
static bool affixes_agree(const char *a, const char *b) {
    size_t length = strlen(a) < strlen(b) ? strlen(a) : strlen(b);
    const char *rest = a[length] ? a + length : b + length;
    return strncasecmp(a, b, length) == 0 && (!*rest || (length > 1 && strcasecmp(rest, "s") == 0));
}

/* NaN unless it is a unit of time. */
static double seconds_in(const char *affix) {
    static const struct {
        const char *name;
        double seconds;
    } UNITS[] = {{"ms", 1e-3}, {"s", 1},       {"sec", 1},       {"second", 1},      {LONG_CLOCK, 1},
                 {"min", 60},  {"minute", 60}, {"h", 3600},      {"hr", 3600},       {"hour", 3600},
                 {"d", 86400}, {"day", 86400}, {"week", 604800}, {"month", 2629800}, {"year", 31557600}};
    for (size_t i = 0; i < sizeof UNITS / sizeof *UNITS; i++)
        if (affixes_agree(affix, UNITS[i].name) && (affix[1] || islower((unsigned char)*affix)))
            return UNITS[i].seconds;
    return NAN;
}

/* Unicode has them from U+00A2 to U+00A5, and from U+20A0 on. A dollar may say whose it is. */
bool affix_is_currency(const char *affix) {
    const unsigned char *at = (const unsigned char *)affix;
    size_t length = strlen(affix);
    return (length > 0 && length <= 3 && affix[length - 1] == '$') ||
           (length == 2 && at[0] == 0xc2 && at[1] >= 0xa2 && at[1] <= 0xa5) ||
           (length == 3 && at[0] == 0xe2 && at[1] == 0x82 && at[2] >= 0xa0);
}

double affix_factor(const char *from, const char *to) {
    if (affixes_agree(from, to) || (strcmp(from, SHORT_CLOCK) == 0 && strcmp(to, "s") == 0))
        return 1;
    return seconds_in(from) / seconds_in(to);
}

bool affixes_are_both_clocks(const char *a, const char *b) {
    return strchr(a, ':') && strchr(b, ':') && strcmp(a, b) != 0;
}

/* A bare number is taken to have the unit, except that 0.5 may be 50% or 0.5%. A model that saw no unit takes money. */
double amount_in_unit(const Amount *amount, const char *unit) {
    if (!unit || amount->value == 0 || (!*unit && affix_is_currency(amount->affix)))
        return amount->value;
    if (!*amount->affix)
        return *unit && (strcmp(unit, "%") == 0 || strchr(unit, ':')) ? (double)NAN : amount->value;
    return amount->value * affix_factor(amount->affix, unit);
}

/* ---- Durations in parts ---- */

/* Digits, perhaps with a fraction. NULL if there are none. */
static const char *read_part(const char *text, double *value) {
    size_t whole = strspn(text, DIGITS), length = whole;
    if (whole > 0 && (text[whole] == '.' || text[whole] == ',') && isdigit((unsigned char)text[whole + 1]))
        length += 1 + strspn(text + whole + 1, DIGITS);
    char part[32] = "";
    if (length == 0 || length >= sizeof part)
        return NULL;
    memcpy(part, text, length);
    part[whole] = length > whole ? '.' : '\0';
    return text_is_number(part, value) ? text + length : NULL;
}

/* Such as 3:20, 1:02:03.5 or 4:05 PM, up to the text's end. Returns the number of parts, or 0. */
static size_t read_clock(const char *text, double *seconds) {
    size_t n_parts = 1;
    double first = 0, part = 0;
    text = read_part(text, &first);
    for (*seconds = first; text && *text == ':' && n_parts < 3; n_parts++) {
        text = strspn(text + 1, DIGITS) == 2 ? read_part(text + 1, &part) : NULL;
        *seconds = part < 60 ? 60 * *seconds + part : (double)NAN;
    }
    if (!text || n_parts == 1 || isnan(*seconds))
        return 0;
    text = past_blanks(text);
    bool is_afternoon = strcasecmp(text, "PM") == 0;
    if (is_afternoon || strcasecmp(text, "AM") == 0)
        *seconds += 12 * pow(60, (double)n_parts - 1) * (is_afternoon - (first == 12));
    else if (*text)
        return 0;
    return n_parts;
}

/* A clock, 1h 30m, or pandas' 3 days 04:00:00. There the sign is that of the days alone. */
static bool read_duration(const char *text, Amount *amount) {
    double sign = *text == '-' ? -1 : 1, total = 0, part;
    size_t n_units = 0, n_parts = 0;
    for (text += *text == '-'; *text && !(n_parts = read_clock(text + (*text == '+'), &part)); n_units++) {
        char unit[AFFIX_BYTES] = "";
        const char *name = read_part(text, &part);
        name = name ? past_blanks(name) : NULL;
        size_t length = name ? strcspn(name, DIGITS " ,+") : 0;
        if (length == 0 || length >= sizeof unit)
            return false;
        total += part * (strcmp(memcpy(unit, name, length), "m") == 0 ? 60 : seconds_in(unit));
        text = name + length + strspn(name + length, " ,");
    }
    amount->value = n_parts == 0 ? sign * total : n_units == 0 ? sign * part : sign * total + part;
    if (isnan(amount->value) || (n_parts == 0 && n_units < 2) || (n_parts == 2 && n_units > 0))
        return false;
    stpcpy(amount->affix, n_parts == 2 ? SHORT_CLOCK : LONG_CLOCK);
    return true;
}

/* ---- A number and its affix ---- */

typedef struct {
    const char *start, *end;
} Span;

static size_t sign_length(const char *text) {
    return prefix_length(text, MINUS_SIGN) + (*text == '-' || *text == '+' || *text == '(');
}

static bool starts_number(const char *text) {
    return isdigit((unsigned char)*text) || (*text == '.' && isdigit((unsigned char)text[1]));
}

/* Any mark that a digit follows may be within it. */
static const char *end_of_number(const char *text) {
    for (;;) {
        text += strspn(text, DIGITS);
        const char *next = *text && strchr(".,'", *text) ? text + 1 : past_blanks(text);
        if (*text == 'e' || *text == 'E')
            next = text + 1 + (text[1] == '-' || text[1] == '+');
        if (!isdigit((unsigned char)*next))
            return text;
        text = next;
    }
}

/* A unit may hold digits, as m2 does, but 18-25, 5x3 and 1 Mar 2024 have none. */
static bool may_be_suffix(Span suffix, bool is_spaced) {
    if (suffix.start < suffix.end && strchr("-.,:;_()=+#", *suffix.start))
        return false;
    for (const char *at = suffix.start; at < suffix.end; at++)
        if (isdigit((unsigned char)*at) &&
            (at[-1] == ' ' || (at == suffix.start + 1 && !isalpha((unsigned char)at[-1])) ||
             !(is_spaced || (at[-1] == 'm' && at + 1 == suffix.end))))
            return false;
    return true;
}

/* Before a whole number, only a currency's letters count: two, or three capitals, and then a blank. */
static bool may_be_code(const Amount *amount, bool is_spaced) {
    const char *affix = amount->affix;
    if (amount->is_prefixed)
        return !is_spaced || (strcspn(affix, ".") > 2 && !(strlen(affix) == 3 && isupper((unsigned char)affix[2])));
    return !is_spaced && (affix[1] ? !affix[2] && strstr("st nd rd th", affix) : isupper((unsigned char)*affix));
}

static bool take_affix(Span prefix, Span suffix, Amount *amount) {
    size_t before = (size_t)(prefix.end - prefix.start), after = (size_t)(suffix.end - suffix.start);
    if (before + after >= AFFIX_BYTES)
        return false;
    memcpy(amount->affix, prefix.start, before);
    amount->affix[before] = '\0';
    bool is_currency = affix_is_currency(amount->affix);
    *(char *)mempcpy(amount->affix + before, suffix.start, after) = '\0';
    amount->has_letters = *amount->affix && !affix_is_currency(amount->affix) && strcmp(amount->affix, "%") != 0;
    amount->is_prefixed = before > 0 && !is_currency;
    return !amount->is_prefixed || after == 0;
}

/* The signs may stand on either side of the affix, as in -$5 and $-5. They are gathered around the digits. */
static bool read_affixed(const char *text, Decimal mark, Amount *amount) {
    char bare[LONGEST_NUMBER + 1], *out = mempcpy(bare, text, sign_length(text));
    Span prefix = {text + sign_length(text), text + sign_length(text)};
    while (*prefix.end && past_blanks(prefix.end) == prefix.end && !starts_number(prefix.end) &&
           !sign_length(prefix.end))
        prefix.end++;
    const char *sign = past_blanks(prefix.end), *first = sign + sign_length(sign), *end = end_of_number(first);
    out = mempcpy(out, sign, (size_t)(end - sign));
    amount->has_limit |= *end == '+';
    Span suffix = {past_blanks(end + (*end == '+' || *end == ')')), text + strlen(text)};
    bool is_spaced = prefix.end > prefix.start ? sign > prefix.end : suffix.start > end;
    bool is_closed = suffix.end > suffix.start && strchr(*text == '(' ? ")" : "-", suffix.end[-1]);
    *out = (char)(*end == ')' ? ')' : is_closed ? *--suffix.end : '\0');
    out[1] = '\0';
    if (!may_be_suffix(suffix, is_spaced) || !take_affix(prefix, suffix, amount))
        return false;
    if (strcmp(bare, "-") == 0 && affix_is_currency(amount->affix)) { /* as accounts write 0 */
        amount->value = 0;
        return true;
    }
    amount->may_be_code = amount->has_letters && !strpbrk(bare, ".,") && may_be_code(amount, is_spaced);
    return starts_number(first) && !(amount->has_letters && first > sign && !is_spaced) &&
           cell_number(bare, mark, &amount->value);
}

static size_t limit_length(const char *text) {
    size_t length = prefix_length(text, "\u2264") + prefix_length(text, "\u2265") + (*text && strchr("<>~", *text));
    return length + (length == 1 && text[1] == '=');
}

bool cell_amount(const char *text, Decimal mark, Amount *amount) {
    *amount = (Amount){0};
    if (cell_number(text, mark, &amount->value) || text_is_truth(text, &amount->value))
        return true;
    if (!strpbrk(text, DIGITS "-") || strlen(text) > LONGEST_NUMBER - 2)
        return false;
    amount->has_limit = limit_length(text) > 0;
    text = past_blanks(text + limit_length(text));
    return read_duration(text, amount) || read_affixed(text, mark, amount);
}

bool cell_signed_number(const char *text, Decimal mark, double *value) {
    Amount amount;
    bool is_number = cell_amount(text, mark, &amount) && !amount.has_letters && strpbrk(text, DIGITS);
    *value = amount.value;
    return is_number;
}
