#include "report/report.h"

#include <math.h>
#include <string.h>

static const Cell EMPTY = {NULL, NAN};

static Table *new_part(Run *run, size_t n_rows) {
    Arena arena = {0};
    Table *table = arena_array(&arena, 1, sizeof *table);
    if (run_granted(run, &arena))
        *table = (Table){.arena = arena, .n_rows = n_rows};
    return table;
}

Table *table_new(Run *run, size_t n_rows) {
    Table *table = new_part(run, n_rows);
    if (table)
        table->summary = new_part(run, 1);
    return table_finish(run, table);
}

void table_free(Table *table) {
    if (table) {
        table_free(table->summary);
        arena_free(&table->arena);
    }
}

Table *table_finish(Run *run, Table *table) {
    if (table && run_ok(run) && run_granted(run, &table->arena) && run_granted(run, &table->summary->arena))
        return table;
    table_free(table);
    return NULL;
}

static Column *column_named(const Table *table, const char *name) {
    for (size_t c = 0; name && c < table->n_columns; c++)
        if (strcmp(table->columns[c].name, name) == 0)
            return &table->columns[c];
    return NULL;
}

static void put(Table *table, size_t row, const char *name, Cell cell) {
    Column *column = column_named(table, name);
    if (!column) {
        table->columns = arena_grow(&table->arena, table->columns, &table->room, table->n_columns + 1, sizeof(Column));
        Column fresh = {arena_text(&table->arena, name), arena_buffer(&table->arena, table->n_rows, sizeof(Cell))};
        if (table->arena.failed)
            return;
        for (size_t r = 0; r < table->n_rows; r++)
            fresh.cells[r] = EMPTY;
        column = &table->columns[table->n_columns++];
        *column = fresh;
    }
    if (row < table->n_rows)
        column->cells[row] = cell;
}

void table_put_number(Table *table, size_t row, const char *column, double number) {
    put(table, row, column, isfinite(number) ? (Cell){NULL, number} : EMPTY);
}

void table_put_text(Table *table, size_t row, const char *column, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    format_line(text, sizeof text, format, arguments);
    va_end(arguments);
    put(table, row, column, (Cell){arena_text(&table->arena, text), NAN});
}

Cell table_cell(const Table *table, size_t row, const char *column) {
    const Column *found = column_named(table, column);
    return found && row < table->n_rows ? found->cells[row] : EMPTY;
}
