#include "kernel/points.h"

#include <math.h>

enum { VALUES_PER_TASK = 1 << 17 };

/* |x|^2 + |z|^2 - 2 x.z cancels even in doubles, for points that are long enough. */
static const double MOST_WIDE_ROUNDING = 1e-7;

/* With a larger share of nonzeros, whole tiles are faster. */
static const double MOST_LISTED_SHARE = 0.5;

typedef struct {
    Points *points;
    size_t per_task;
} Packer;

/* Four running sums, so that the additions overlap. */
static double sum_of_squares(const void *reals, size_t count, bool is_double) {
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += real_get(reals, i + lane, is_double) * real_get(reals, i + lane, is_double);
    for (; i < count; i++)
        sums[0] += real_get(reals, i, is_double) * real_get(reals, i, is_double);
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/* A row of doubles with consecutive indices. Runs of consecutive features make loops that the compiler
 * vectorises. Returns the squared length of what has no slot. */
static double pack_array_row(const PointFormat *format, const Row *row, void *restrict out) {
    const double *restrict x = row->values, *restrict centre = format->centre, factor = format->factor;
    const int32_t *indices = format->features.indices, first = row_index(row, 0);
    size_t count = format->features.count, next = 0;
    double outside = 0;
    for (size_t slot = 0, length; slot < count; slot += length, next += length) {
        for (; next < (size_t)(indices[slot] - first); next++)
            outside += (factor * x[next]) * (factor * x[next]);
        for (length = count - slot; (size_t)(indices[slot + length - 1] - indices[slot]) != length - 1;)
            length /= 2;
        for (size_t i = 0, end = format->is_double ? 0 : length; i < end; i++)
            ((float *)out)[slot + i] = (float)(factor * (x[next + i] - centre[slot + i]));
        for (size_t i = 0, end = format->is_double ? length : 0; i < end; i++)
            ((double *)out)[slot + i] = factor * (x[next + i] - centre[slot + i]);
    }
    for (; next < row->count; next++)
        outside += (factor * x[next]) * (factor * x[next]);
    return outside;
}

static bool is_array_row(const PointFormat *format, const Row *row) {
    const Features *features = &format->features;
    if (format->layout != LAYOUT_DENSE || row->stride != 1 || row->is_float32 || row->count == 0 ||
        features->count == 0)
        return false;
    int32_t first = row_index(row, 0), last = row_index(row, row->count - 1);
    return (size_t)(last - first) == row->count - 1 && first <= features->indices[0] &&
           features->indices[features->count - 1] <= last;
}

static void pack_point(Points *points, size_t point) {
    const PointFormat format = points->format;
    const Row row = points->rows[point];
    bool dense = format.layout == LAYOUT_DENSE;
    size_t start = dense ? point * format.features.count : points->starts[point];
    size_t count = dense ? format.features.count : 0;
    void *values = (char *)points->values + start * format.routines->real_size;
    if (is_array_row(&format, &row)) {
        points->outside[point] = pack_array_row(&format, &row, values);
        points->h[point] = -(sum_of_squares(values, count, format.is_double) + points->outside[point]) / 2;
        return;
    }
    for (size_t slot = 0; slot < count; slot++)
        real_set(values, slot, format.factor * (0 - format.centre[slot]), format.is_double);
    double outside = 0;
    for (size_t entry = 0; entry < row.count; entry++) {
        double value = row_value(&row, entry);
        int32_t slot = features_slot(&format.features, row_index(&row, entry));
        if (slot < 0) {
            outside += (format.factor * value) * (format.factor * value);
        } else if (dense) {
            real_set(values, (size_t)slot, format.factor * (value - format.centre[slot]), format.is_double);
        } else if (value != 0) {
            points->slots[start + count] = slot;
            real_set(values, count++, format.factor * value, format.is_double);
        }
    }
    points->outside[point] = outside;
    points->h[point] = -(sum_of_squares(values, count, format.is_double) + outside) / 2;
}

static void pack_some(void *context, size_t task) {
    const Packer *packer = context;
    size_t end = smaller_size(packer->points->count, (task + 1) * packer->per_task);
    for (size_t point = task * packer->per_task; point < end; point++)
        pack_point(packer->points, point);
}

static size_t place_sparse_points(Points *points) {
    size_t total = 0;
    for (size_t point = 0; point < points->count; point++) {
        const Row row = points->rows[point];
        for (size_t entry = 0; entry < row.count; entry++)
            total +=
                row_value(&row, entry) != 0 && features_slot(&points->format.features, row_index(&row, entry)) >= 0;
        points->starts[point + 1] = total;
    }
    return total;
}

bool points_pack(Run *run, Arena *arena, const PointFormat *format, const Row *rows, size_t count, Points *points) {
    *points = (Points){.format = *format, .count = count, .rows = rows, .h = arena_array(arena, count, sizeof(double))};
    if (format->layout == LAYOUT_PLAIN)
        return run_granted(run, arena);
    points->outside = arena_buffer(arena, count, sizeof(double));
    size_t total = count * format->features.count;
    if (format->layout == LAYOUT_SPARSE) {
        points->starts = arena_array(arena, count + 1, sizeof(size_t));
        total = points->starts ? place_sparse_points(points) : 0;
        points->slots = arena_buffer(arena, total, sizeof(int32_t));
    }
    points->values = arena_buffer(arena, total + MAX_LANES, format->routines->real_size); /* as packing reads ahead */
    run_populate(run, points->values, total * format->routines->real_size);
    for (size_t i = total; points->values && i < total + MAX_LANES; i++)
        real_set(points->values, i, 0, format->is_double);
    Packer packer = {points, divide_up(VALUES_PER_TASK, (size_t)format->terms + 1)};
    if (!run_granted(run, arena) || !run_tasks(run, divide_up(count, packer.per_task), pack_some, &packer))
        return false;
    double least_h = 0;
    for (size_t point = 0; point < count; point++)
        if (!(points->h[point] >= least_h))
            least_h = isnan(points->h[point]) ? -INFINITY : points->h[point];
    points->longest = sqrt(-2 * least_h);
    return true;
}

bool points_pack_safely(Run *run, Arena *arena, const PointFormat *format, const Row *rows, size_t count,
                        Points *points) {
    if (!points_pack(run, arena, format, rows, count, points))
        return false;
    PointFormat is_double = point_format_widened(format);
    if (format->kernel.kind == KERNEL_RBF &&
        point_format_rounding(&is_double, points->longest, points->longest) > MOST_WIDE_ROUNDING)
        is_double.layout = LAYOUT_PLAIN;
    else if (format->is_double || point_format_holds(format, points->longest))
        return true;
    return points_pack(run, arena, &is_double, rows, count, points);
}

bool points_ramp_table(Arena *arena, const PointFormat *format, const Scaling *scaling, RampTable *table) {
    *table = (RampTable){0};
    return !scaling->ramps || format->layout != LAYOUT_DENSE ||
           ramp_table_open(arena, format->routines, scaling, &format->features, format->centre, format->factor, table);
}

bool points_pack_ramps(Run *run, Arena *arena, const PointFormat *format, const RampTable *table, const Row *rows,
                       size_t count, Points *points) {
    size_t depth = format->features.count;
    char *values = arena_buffer(arena, count * depth + MAX_LANES, format->routines->real_size); /* packing reads on */
    *points =
        (Points){.format = *format, .count = count, .values = values, .h = arena_buffer(arena, count, sizeof(double))};
    points->outside = arena_buffer(arena, count, sizeof(double));
    for (size_t point = 0; !arena->failed && point < count; point++, values += depth * format->routines->real_size) {
        double outside = points->outside[point] = ramp_table_code(table, &rows[point], values);
        points->h[point] = -(sum_of_squares(values, depth, format->is_double) + outside) / 2;
    }
    return run_granted(run, arena);
}

bool points_rescale(Run *run, Arena *arena, const Points *points, const double *factors, Points *rescaled) {
    const Routines *routines = points->format.routines;
    bool is_dense = points->format.layout == LAYOUT_DENSE, is_double = points->format.is_double;
    size_t depth = points->format.features.count,
           total = is_dense ? points->count * depth : points->starts[points->count];
    *rescaled = *points;
    rescaled->values = arena_array(arena, total + MAX_LANES, routines->real_size);
    rescaled->h = arena_buffer(arena, points->count, sizeof(double));
    for (size_t point = 0; !arena->failed && point < points->count; point++) {
        size_t first = is_dense ? point * depth : points->starts[point];
        size_t count = is_dense ? depth : points->starts[point + 1] - first;
        const void *from = (const char *)points->values + first * routines->real_size;
        void *to = (char *)rescaled->values + first * routines->real_size;
        for (size_t i = 0; i < count; i++)
            real_set(to, i, factors[is_dense ? i : (size_t)points->slots[first + i]] * real_get(from, i, is_double),
                     is_double);
        rescaled->h[point] = -sum_of_squares(to, count, is_double) / 2;
    }
    return run_granted(run, arena);
}

static size_t list_nonzeros(const Points *points, size_t point, uint32_t *slots) {
    const void *values = dense_point(points, point);
    size_t count = 0, depth = points->format.features.count;
    bool is_double = points->format.is_double;
    for (size_t slot = 0; slot < depth; slot++) {
        slots[count] = (uint32_t)slot;
        count += real_get(values, slot, is_double) != 0;
    }
    return count;
}

bool points_list_nonzeros(Arena *arena, Points *points) {
    size_t depth = points->format.features.count;
    if (points->format.layout != LAYOUT_DENSE || points->count == 0)
        return true;
    uint32_t *slots = arena_buffer(arena, points->count * depth, sizeof *slots);
    if (!slots || (double)list_nonzeros(points, 0, slots) > MOST_LISTED_SHARE * (double)depth)
        return slots != NULL;
    points->nonzeros = arena_buffer(arena, points->count, sizeof(Nonzeros));
    for (size_t point = 0; points->nonzeros && point < points->count; slots += points->nonzeros[point++].count)
        points->nonzeros[point] = (Nonzeros){list_nonzeros(points, point, slots), slots};
    return points->nonzeros != NULL;
}

bool points_pack_listed(Run *run, Arena *arena, const Kernel *kernel, const Row *rows, size_t count, Points *points) {
    PointFormat format;
    if (!point_format_fit(run, arena, kernel, rows, count, &format))
        return false;
    point_format_keep_zeros(&format);
    return points_pack_safely(run, arena, &format, rows, count, points) &&
           (points_list_nonzeros(arena, points) || run_out_of_memory(run));
}
