#include "report/report.h"

#include <math.h>
#include <string.h>

static const Cell EMPTY = {NULL, NAN};

static Report *new_part(Run *run, size_t n_rows) {
    Report *report = run_new_object(run, sizeof *report);
    if (report)
        report->n_rows = n_rows;
    return report;
}

Report *report_new(Run *run, size_t n_rows) {
    Report *report = new_part(run, n_rows);
    if (report)
        report->summary = new_part(run, 1);
    return report_finish(run, report);
}

void report_free(Report *report) {
    if (report) {
        report_free(report->summary);
        report_free(report->next_part);
        arena_free(&report->arena);
    }
}

Report *report_finish(Run *run, Report *report) {
    for (const Report *part = report; part; part = part->next_part)
        run_granted(run, &part->arena);
    if (report && run_ok(run) && run_granted(run, &report->summary->arena))
        return report;
    report_free(report);
    return NULL;
}

Report *report_add_part(Run *run, Report *report, const char *name, size_t n_rows) {
    while (report->next_part)
        report = report->next_part;
    if ((report->next_part = new_part(run, n_rows)))
        report->next_part->name = name;
    return report->next_part;
}

const Report *report_part(const Report *report, const char *name) {
    do
        report = report->next_part;
    while (report && strcmp(report->name, name) != 0);
    return report;
}

static Column *column_named(const Report *report, const char *name) {
    for (size_t c = 0; name && c < report->n_columns; c++)
        if (strcmp(report->columns[c].name, name) == 0)
            return &report->columns[c];
    return NULL;
}

static void put(Report *report, size_t row, const char *name, Cell cell) {
    Column *column = column_named(report, name);
    if (!column) {
        report->columns =
            arena_grow(&report->arena, report->columns, &report->room, report->n_columns + 1, sizeof(Column));
        Column fresh = {arena_text(&report->arena, name), arena_buffer(&report->arena, report->n_rows, sizeof(Cell))};
        if (report->arena.failed)
            return;
        for (size_t r = 0; r < report->n_rows; r++)
            fresh.cells[r] = EMPTY;
        column = &report->columns[report->n_columns++];
        *column = fresh;
    }
    if (row < report->n_rows)
        column->cells[row] = cell;
}

void report_put_number(Report *report, size_t row, const char *column, double number) {
    put(report, row, column, isfinite(number) ? (Cell){NULL, number} : EMPTY);
}

void report_put_text(Report *report, size_t row, const char *column, const char *format, ...) {
    char text[1024];
    FORMAT_ARGUMENTS(text, format);
    put(report, row, column, (Cell){arena_text(&report->arena, text), NAN});
}

Cell report_cell(const Report *report, size_t row, const char *column) {
    const Column *found = column_named(report, column);
    return found && row < report->n_rows ? found->cells[row] : EMPTY;
}
