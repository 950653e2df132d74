/* What the text of one cell means, if it is no number or date. */
#ifndef ACCGEN_TABLE_CELLS_CELLS_H
#define ACCGEN_TABLE_CELLS_CELLS_H

#include <iconv.h>
#include <stdbool.h>
#include <stddef.h>

/* Empty, ? or NA. */
enum { N_BLANK_CELLS = 3 };
extern const char *const BLANK_CELLS[N_BLANK_CELLS];
bool cell_is_blank(const char *text);
/* The same, or what else people and programs write for a missing number, such as - or NaN. */
bool cell_is_blank_number(const char *text);

/* One of the usual names of a label column. */
bool is_label_heading(const char *text);

/* Of two texts that differ only in letter case: whether they may mean two things, as AA and Aa do. */
bool letter_case_is_code(const char *a, const char *b);

/* Whether they differ only in letter case or width, a final full stop, or how an accent is encoded. */
bool cells_look_alike(const char *a, const char *b);

/* `checker` converts from UTF-8 to UTF-8. */
bool is_utf8(iconv_t checker, const char *text);

/* Shortens text by the blanks at its ends, no-break spaces too. */
const char *trim_blanks(const char *text, size_t *length);

#endif
