/* A cell that is a number and nothing else. */
#ifndef ACCGEN_TABLE_CELLS_NUMBERS_H
#define ACCGEN_TABLE_CELLS_NUMBERS_H

#include "base/settings.h"

#define DIGITS "0123456789"
#define NO_BREAK_SPACE "\xc2\xa0"
#define NARROW_SPACE "\xe2\x80\xaf"
#define MINUS_SIGN "\xe2\x88\x92"

enum { LONGEST_NUMBER = 400 };

/* With this decimal mark. The other mark, a space or an apostrophe may group thousands. */
bool cell_number(const char *text, Decimal mark, double *value);

/* Whether two cells are the same text or the same number. */
bool cells_agree(const char *a, const char *b, Decimal mark);

/* 0 unless the text starts so. */
size_t prefix_length(const char *text, const char *prefix);

#endif
