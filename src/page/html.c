#include "page/html.h"

#include <math.h>
#include <string.h>

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<style>\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: #222; max-width: 46em; margin: 2em auto; padding: 0 1em; }\n"
    "h1 { font-size: 1.5em; margin-bottom: 0; } h2 { font-size: 1.15em; margin: 1.6em 0 0.2em; }\n"
    "p { margin: 0.3em 0 0.8em; overflow-wrap: anywhere; } .note, footer { color: #555; } footer { margin-top: 2em; }\n"
    ".verdict { font-size: 1.15em; border-left: 5px solid #1f6fb2; background: #eef4fa; padding: 0.7em 1em; }\n"
    "table { border-collapse: collapse; margin: 0.5em 0; font-variant-numeric: tabular-nums; }\n"
    "th, td { padding: 0.25em 0.7em; border-bottom: 1px solid #ddd; text-align: right; vertical-align: top; }\n"
    "th:first-child, td:first-child, .words { text-align: left; overflow-wrap: break-word; max-width: 22em; }\n"
    "section { break-inside: avoid; overflow-x: auto; } tr { break-inside: avoid; }\n"
    "section:has(> .curve) { display: inline-block; vertical-align: top; width: 21.5em; margin-right: 1em; }\n"
    "svg { max-width: 100%; height: auto; font-size: 12px; } svg text { fill: #333; }\n"
    ".grid { stroke: #e4e4e4; } .guide { stroke: #777; stroke-dasharray: 5 4; }\n"
    ".line { fill: none; stroke: #1f6fb2; stroke-width: 2; } .dot { fill: #1f6fb2; } .faint { fill: #b5b5b5; }\n"
    ".other { fill: none; stroke: #d9822b; stroke-width: 2; }\n"
    "figure { display: inline-block; vertical-align: top; width: 21.5em; margin: 0.5em 1em 0.5em 0; "
    "break-inside: avoid; overflow-wrap: anywhere; }\n"
    "@media print { body { margin: 0; max-width: none; font-size: 11pt; } }\n</style>\n";

void html_put(const Page *page, const char *markup) {
    if (run_ok(page->run))
        output_write(page->run, page->output, markup, strlen(markup));
}

void html_text(const Page *page, const char *text, size_t most) {
    for (size_t count = 0; text && *text; text++) {
        count += (*text & 0xc0) != 0x80;
        if (count > most) {
            html_put(page, "&hellip;");
            return;
        }
        HTML_PRINT(page, strchr("&<>\"'", *text) ? "&#%d;" : "%c", (unsigned char)*text < ' ' ? ' ' : *text);
    }
}

void html_number(const Page *page, double number, int decimals) {
    if (isnan(number))
        html_put(page, "&ndash;");
    else if (decimals < 0 && fabs(number) >= 1000 && fabs(number) < 1e12)
        HTML_PRINT(page, "%.0f", number);
    else
        HTML_PRINT(page, decimals < 0 || fabs(number) >= 1e12 ? "%.*g" : "%.*f", decimals < 0 ? -decimals : decimals,
                   number);
}

void html_begin(const Page *page, const char *title, const char *subject, const char *verdict) {
    html_put(page, HEAD);
    HTML_PRINT(page, "<title>%s</title>\n<section><h1>%s</h1>\n<p class=\"note\">", title, title);
    html_text(page, subject, SIZE_MAX);
    html_put(page, "</p>\n<p class=\"verdict\">");
    html_text(page, verdict, SIZE_MAX);
    html_put(page, "</p>\n");
}

void html_end(const Page *page) {
    html_put(page, "</section>\n<footer>Made by accgen.</footer>\n</html>\n");
}

void html_section(const Page *page, const char *heading, const char *explanation) {
    HTML_PRINT(page, "</section>\n<section><h2>%s</h2>\n<p class=\"note\">", heading);
    html_put(page, explanation);
    html_put(page, "</p>\n");
}

static bool is_filled(const Report *table, const char *column) {
    for (size_t row = 0; row < table->n_rows; row++)
        if (report_cell(table, row, column).text || !isnan(cell_at(table, row, column)))
            return true;
    return false;
}

static void put_cell(const Page *page, Cell cell, int decimals) {
    html_put(page, cell.text ? "<td class=\"words\">" : "<td>");
    if (cell.text)
        html_text(page, cell.text, SIZE_MAX);
    else
        html_number(page, cell.number, decimals);
    html_put(page, "</td>");
}

void html_rows(const Page *page, const Report *table, const PageColumn *columns, size_t first, size_t step) {
    html_put(page, "<table><thead><tr>");
    for (const PageColumn *column = columns; column->column; column++) {
        if (is_filled(table, column->column)) {
            html_put(page, "<th>");
            html_text(page, column->heading, SIZE_MAX);
            html_put(page, "</th>");
        }
    }
    html_put(page, "</tr></thead>\n");
    for (size_t row = first; row < table->n_rows; row += step) {
        if (report_cell(table, row, "skipped").text)
            continue;
        html_put(page, "<tr>");
        for (const PageColumn *column = columns; column->column; column++)
            if (is_filled(table, column->column))
                put_cell(page, report_cell(table, row, column->column), column->decimals);
        html_put(page, "</tr>\n");
    }
    html_put(page, "</table>\n");
}
