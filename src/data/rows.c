#include "data/rows.h"

double row_lookup(const Row *row, int32_t index) {
    if (row->count == 0 || index < row_index(row, 0))
        return 0;
    size_t low = 0, high = row->count;
    size_t without_gaps = (size_t)(index - row_index(row, 0));
    if (without_gaps < high && row_index(row, without_gaps) == index)
        return row_value(row, without_gaps);
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (row_index(row, middle) <= index)
            low = middle;
        else
            high = middle;
    }
    return row_index(row, low) == index ? row_value(row, low) : 0;
}

size_t row_nonzeros(const Row *row) {
    size_t count = 0;
    for (size_t entry = 0; entry < row->count; entry++)
        count += row_value(row, entry) != 0;
    return count;
}

double row_dot(const Row *a, const Row *b) {
    double sum = 0;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        int32_t in_a = row_index(a, i), in_b = row_index(b, j);
        if (in_a == in_b)
            sum += row_value(a, i) * row_value(b, j);
        i += in_a <= in_b;
        j += in_b <= in_a;
    }
    return sum;
}

double row_squared_distance(const Row *a, const Row *b) {
    double sum = 0;
    for (RowPair pair = {a, b}; row_pair_next(&pair);)
        sum += (pair.in_a - pair.in_b) * (pair.in_a - pair.in_b);
    return sum;
}

RowWriter row_writer(Arena *arena, size_t entries) {
    RowWriter writer = {0};
    writer.values = arena_buffer(arena, entries, sizeof(double));
    writer.indices = arena_buffer(arena, entries, sizeof(int32_t));
    return writer;
}

Row row_finish(RowWriter *writer) {
    Row row = sparse_row(writer->values, writer->indices, writer->count);
    *writer = (RowWriter){writer->values + row.count, writer->indices + row.count, 0};
    return row;
}

size_t rows_entries(const Row *rows, size_t count) {
    size_t entries = 0;
    for (size_t r = 0; r < count; r++)
        entries += rows[r].count;
    return entries;
}

Row *rows_pick(Arena *arena, const Row *rows, const size_t *picks, size_t count) {
    return arena_pick(arena, rows, picks, count, sizeof *rows);
}

bool rows_take_copies(Arena *arena, Row *rows, size_t count) {
    size_t entries = 0;
    for (size_t r = 0; r < count; r++)
        entries += row_nonzeros(&rows[r]);
    RowWriter writer = row_writer(arena, entries + 1);
    if (arena->failed)
        return false;
    for (size_t r = 0; r < count; r++) {
        const Row row = rows[r];
        /* A zero is written and then written over, as no branch on it could be predicted. */
        for (size_t entry = 0; entry < row.count; entry++) {
            double value = row_value(&row, entry);
            writer.indices[writer.count] = row_index(&row, entry);
            writer.values[writer.count] = value;
            writer.count += value != 0;
        }
        rows[r] = row_finish(&writer);
        rows[r].nature = row.nature;
    }
    return true;
}
