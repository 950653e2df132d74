/* A number with one affix, such as $5, 72.5 kg, 13% or 3:20, and perhaps with a limit such as <. */
#ifndef ACCGEN_TABLE_CELLS_AMOUNTS_H
#define ACCGEN_TABLE_CELLS_AMOUNTS_H

#include "table/cells/numbers.h"

enum { AFFIX_BYTES = 20 };

typedef struct {
    double value;            /* as it is written; a duration in several parts has its seconds, and true is 1 */
    char affix[AFFIX_BYTES]; /* or "" */
    bool has_limit, has_letters, is_prefixed;
    bool may_be_code; /* such as P12, 12A or 2nd */
} Amount;

bool cell_amount(const char *text, Decimal mark, Amount *amount);

/* The same for an amount that no heading or label looks like, since it has no letters. */
bool cell_signed_number(const char *text, Decimal mark, double *value);

static inline bool cell_is_any_number(const char *text) {
    double value;
    return cell_signed_number(text, DECIMAL_POINT, &value) || cell_signed_number(text, DECIMAL_COMMA, &value);
}

/* Whether it is a currency's sign, which a column may have on only some of its numbers. */
bool affix_is_currency(const char *affix);

/* What a number with one affix is multiplied by to have the other. NaN unless they are one, or are units of time. */
double affix_factor(const char *from, const char *to);

/* Whether one is minutes and seconds, or hours and minutes, and the other has all three. */
bool affixes_are_both_clocks(const char *a, const char *b);

/* Its value in a column whose affix is `unit`, or NULL for any. NaN if it may mean something else there. */
double amount_in_unit(const Amount *amount, const char *unit);

#endif
