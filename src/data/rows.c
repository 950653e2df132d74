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

/* A zero is written and then written over, as no branch on it could be predicted. So this needs one spare entry. */
static Row copy_nonzeros(Row row, RowWriter *writer) {
    enum { BYTES_AHEAD = 128 }; /* in a matrix that is kept by columns, later rows' values lie there */
    RowWriter out = *writer;
    ptrdiff_t step = row.stride * (ptrdiff_t)(row.is_float32 ? sizeof(float) : sizeof(double));
    for (size_t entry = 0; entry < row.count; entry++) {
        __builtin_prefetch((const char *)row.values + (ptrdiff_t)entry * step + BYTES_AHEAD);
        double value = out.values[out.count] = row_value(&row, entry);
        out.indices[out.count] = row_index(&row, entry);
        out.count += value != 0;
    }
    Row copy = row_finish(&out);
    copy.nature = row.nature;
    *writer = out;
    return copy;
}

bool rows_take_copies(Arena *arena, Row *rows, size_t count) {
    size_t entries = 0;
    for (size_t r = 0; r < count; r++)
        entries += row_nonzeros(&rows[r]);
    RowWriter writer = row_writer(arena, entries + 1);
    for (size_t r = 0; !arena->failed && r < count; r++)
        rows[r] = copy_nonzeros(rows[r], &writer);
    return !arena->failed;
}

const Row *rows_without_zeros(Arena *arena, const Row *rows, size_t count) {
    size_t entries = 0;
    for (size_t r = 0; r < count; r++)
        entries += rows[r].indices ? 0 : rows[r].count;
    Row *copies = arena_buffer(arena, count, sizeof *copies);
    RowWriter writer = row_writer(arena, entries);
    for (size_t r = 0; !arena->failed && r < count; r++)
        copies[r] = rows[r].indices ? rows[r] : copy_nonzeros(rows[r], &writer);
    return arena->failed ? NULL : copies;
}
