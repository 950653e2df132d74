/* The pieces of a web page that needs no network and no script. Users' text gets in only through html_text. */
#ifndef ACCGEN_PAGE_HTML_H
#define ACCGEN_PAGE_HTML_H

#include "io/output.h"
#include "report/report.h"

typedef struct {
    Run *run;
    Output *output;
} Page;

/* Our own markup. The second is for up to 255 bytes. */
void html_put(const Page *page, const char *markup);
#define HTML_PRINT(page, ...) output_print((page)->run, (page)->output, __VA_ARGS__)
/* At most `most` characters, and then dots. NULL is nothing. */
void html_text(const Page *page, const char *text, size_t most);
/* A dash for NaN. With negative decimals, that many significant digits. */
void html_number(const Page *page, double number, int decimals);

void html_begin(const Page *page, const char *title, const char *subject, const char *verdict);
void html_end(const Page *page);
/* Starts a section, which a printer keeps on one sheet, and ends the last. */
void html_section(const Page *page, const char *heading, const char *explanation);

typedef struct {
    const char *column, *heading;
    int decimals;
} PageColumn;

/* `columns` ends in one without a name. Those that are empty in every row are left out. */
void html_rows(const Page *page, const Report *table, const PageColumn *columns, size_t first, size_t step);

static inline void html_table(const Page *page, const Report *table, const PageColumn *columns) {
    html_rows(page, table, columns, 0, 1);
}

static inline double cell_at(const Report *table, size_t row, const char *column) {
    return report_cell(table, row, column).number;
}

#endif
