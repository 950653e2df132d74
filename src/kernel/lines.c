#include "kernel/lines.h"

#include "kernel/point_format.h"

#include <math.h>
#include <string.h>

enum { MIRRORED_LINES = 8 * MAX_LANES };

const Routines *routines_for(Run *run, bool is_double) {
    const Simd *simd = simd_for(run);
    return !simd ? NULL : is_double ? &simd->doubles : &simd->floats;
}

/* Packing reads past the last line. */
static bool lines_take(Run *run, Arena *arena, size_t count, size_t width, bool is_zeroed, Lines *lines) {
    size_t stride = round_up(width, MAX_LANES / 2);
    double *room = (is_zeroed ? arena_array : arena_buffer)(arena, count * stride + MAX_LANES, sizeof *room);
    *lines = (Lines){count, width, arena_buffer(arena, count + 1, sizeof(double *)), routines_for(run, true)};
    if (!run_granted(run, arena) || !lines->routines)
        return false;
    for (size_t i = 0; i <= count; i++)
        lines->at[i] = room + i * stride;
    memset(lines->at[count], 0, MAX_LANES * sizeof *room);
    return true;
}

bool lines_new(Run *run, Arena *arena, size_t count, size_t width, Lines *lines) {
    return lines_take(run, arena, count, width, true, lines);
}

bool lines_buffer(Run *run, Arena *arena, size_t count, size_t width, Lines *lines) {
    return lines_take(run, arena, count, width, false, lines);
}

bool reals_buffer(Run *run, Arena *arena, size_t count, size_t width, bool is_double, Reals *reals) {
    /* A line has an odd number of cache lines, so that they do not collide. Packing reads past the last. */
    size_t size = is_double ? sizeof(double) : sizeof(float), stride = (round_up(width, MAX_LANES) * size) | 64;
    char *room = arena_buffer(arena, count + 2, stride);
    *reals = (Reals){count, width, arena_buffer(arena, count, sizeof(void *)), routines_for(run, is_double)};
    if (!run_granted(run, arena) || !reals->routines)
        return false;
    for (size_t r = 0; r < count; r++) {
        reals->at[r] = room + r * stride;
        memset(room + r * stride + width * size, 0, stride - width * size);
    }
    memset(room + count * stride, 0, 128);
    return true;
}

void reals_set_line(const Reals *to, size_t line, double factor, const Reals *from, size_t from_line) {
    if (routines_are_double(from->routines)) {
        to->routines->narrow(to->at[line], factor, from->at[from_line], to->width);
    } else if (routines_are_double(to->routines)) {
        memset(to->at[line], 0, to->width * sizeof(double));
        from->routines->accumulate((const void *const *)from->at + from_line, &factor, 1, 0, to->width, to->at[line]);
    } else {
        to->routines->mix(to->at[line], 0, factor, from->at[from_line], to->width);
    }
}

bool reals_convert(Run *run, Arena *arena, const Reals *reals, bool is_double, Reals *copy) {
    const Reals from = *copy = *reals;
    if (routines_are_double(from.routines) == is_double)
        return true;
    if (!reals_buffer(run, arena, from.count, from.width, is_double, copy))
        return false;
    for (size_t r = 0; r < from.count; r++)
        reals_set_line(copy, r, 1, &from, r);
    return true;
}

static void mirror_lines(void *context, size_t number) {
    const Reals *matrix = context;
    size_t first = number * MIRRORED_LINES;
    matrix->routines->mirror(matrix->at, first, smaller_size(first + MIRRORED_LINES, matrix->count), matrix->count);
}

bool reals_mirror(Run *run, const Reals *matrix) {
    Reals context = *matrix;
    return run_tasks(run, divide_up(matrix->count, MIRRORED_LINES), mirror_lines, &context);
}

void lines_combine(const Lines *lines, const double *weights, double *sums) {
    lines->routines->accumulate((const void *const *)lines->at, weights, lines->count, 0, lines->width, sums);
}

bool lines_copy(Run *run, Arena *arena, const Lines *lines, Lines *copy) {
    const Lines from = *lines;
    if (!lines_buffer(run, arena, from.count, from.width, copy))
        return false;
    memcpy(*copy->at, *from.at, lines_size(&from) * sizeof(double));
    return true;
}

void lines_mix(const Lines *to, double keep, double factor, const Lines *from) {
    double *out = *to->at;
    size_t size = lines_size(to);
    if (keep == 0 && factor == 0)
        memset(out, 0, size * sizeof *out);
    else if (factor == 0)
        to->routines->mix(out, 0, keep, out, size);
    else
        to->routines->mix(out, keep, factor, *from->at, size);
}

void lines_exponentiate(const Routines *routines, double *line, size_t count) {
    enum { AT_ONCE = 384 };
    static const double ZEROS[AT_ONCE];
    for (size_t i = 0; i < count; i++)
        line[i] *= M_LOG2E;
    for (size_t first = 0; first < count; first += AT_ONCE)
        routines->finish(&(Finish){FINISH_GAUSSIAN}, 0, ZEROS, line + first, smaller_size(AT_ONCE, count - first));
    memset(line + count, 0, (round_up(count, MAX_LANES / 2) - count) * sizeof *line);
}
