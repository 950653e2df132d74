/* What the text of one cell means. */
#ifndef ACCGEN_TABLE_CELLS_CELLS_H
#define ACCGEN_TABLE_CELLS_CELLS_H

#include "base/settings.h"

#include <iconv.h>
#include <time.h>

/* A number with this decimal mark. The other mark, a space or an apostrophe may group thousands. */
bool cell_number(const char *text, Decimal mark, double *value);

/* The same, perhaps with a per cent or currency sign. The value is the number as it is written. */
bool cell_amount(const char *text, Decimal mark, double *value);
/* Where such a sign stands, or NULL. */
const char *cell_unit(const char *text, size_t *length);

static inline bool cell_is_any_number(const char *text) {
    double value;
    return cell_amount(text, DECIMAL_POINT, &value) || cell_amount(text, DECIMAL_COMMA, &value);
}

/* In one of the usual spellings, perhaps with a time. */
bool cell_is_date(const char *text);
/* The same in one of them, by its number. */
extern const size_t N_DATE_FORMATS;
bool cell_date(const char *text, size_t format_number, struct tm *date);
bool cell_is_time(const char *text);

/* Empty, ? or NA. */
enum { N_BLANK_CELLS = 3 };
extern const char *const BLANK_CELLS[N_BLANK_CELLS];
bool cell_is_blank(const char *text);
/* The same, or what else people and programs write for a missing number, such as - or NaN. */
bool cell_is_blank_number(const char *text);

/* One of the usual names of a label column. */
bool is_label_heading(const char *text);

/* Whether two cells are the same text or the same number. */
bool cells_agree(const char *a, const char *b, Decimal mark);

/* Whether they differ only in letter case or width, a final full stop, or how an accent is encoded. */
bool cells_look_alike(const char *a, const char *b);

/* `checker` converts from UTF-8 to UTF-8. */
bool is_utf8(iconv_t checker, const char *text);

/* Shortens text by the blanks at its ends, no-break spaces too. */
const char *trim_blanks(const char *text, size_t *length);

#endif
