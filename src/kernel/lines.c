#include "kernel/lines.h"

#include "kernel/point_format.h"

#include <math.h>
#include <string.h>

/* So many lines stay in the second-level cache while every line of a gram takes from them. */
enum { LINES_AT_ONCE = 64, GRAM_PARTS = 8, LEAST_SHARED_WORK = 1 << 22 };

bool lines_new(Run *run, Arena *arena, size_t count, size_t width, Lines *lines) {
    const Simd *simd = simd_for(run);
    size_t stride = round_up(width, MAX_LANES / 2);
    double *room = arena_array(arena, count, stride * sizeof *room);
    *lines = (Lines){count, width, arena_buffer(arena, count, sizeof(double *)), simd ? &simd->doubles : NULL};
    for (size_t i = 0; !arena->failed && i < count; i++)
        lines->at[i] = room + i * stride;
    return run_granted(run, arena) && simd;
}

static void combine(const Lines *lines, size_t first, size_t count, const double *weights, size_t width, double *sums) {
    lines->routines->accumulate((const void *const *)lines->at + first, weights, count, 0, width, sums);
}

void lines_combine(const Lines *lines, const double *weights, double *sums) {
    combine(lines, 0, lines->count, weights, lines->width, sums);
}

typedef struct {
    Run *run;
    const Lines *lines, *gram;
    const double *weights;
    size_t n_parts;
} GramWork;

/* A part has every n-th line of the gram. */
static void add_gram_part(void *context, size_t part) {
    const GramWork *work = context;
    const Lines *lines = work->lines;
    for (size_t first = 0; first < lines->count && run_continues(work->run); first += LINES_AT_ONCE) {
        size_t count = smaller_size(LINES_AT_ONCE, lines->count - first);
        for (size_t a = part; a < lines->width; a += work->n_parts) {
            double factors[LINES_AT_ONCE];
            for (size_t i = 0; i < count; i++)
                factors[i] = work->weights[first + i] * lines->at[first + i][a];
            combine(lines, first, count, factors, a + 1, work->gram->at[a]);
        }
    }
}

bool lines_gram(Run *run, const Lines *lines, const double *weights, const Lines *gram) {
    for (size_t a = 0; a < gram->count; a++)
        memset(gram->at[a], 0, (a + 1) * sizeof(double));
    size_t n_parts = lines->count * lines->width * lines->width < LEAST_SHARED_WORK ? 1 : GRAM_PARTS;
    return run_tasks(run, n_parts, add_gram_part, &(GramWork){run, lines, gram, weights, n_parts});
}

/* What is not solved yet is 0, and so pads the part that is. */
static void forward(const Lines *factor, size_t size, const double *vector, double *out) {
    memset(out, 0, factor->width * sizeof *out);
    for (size_t r = 0; r < size; r++)
        out[r] = (vector[r] - factor->routines->dot(factor->at[r], out, r)) / factor->at[r][r];
}

void lines_forward(const Lines *factor, const double *vector, double *out) {
    forward(factor, factor->width, vector, out);
}

bool lines_cholesky(Run *run, const Lines *matrix, const double *diagonal, const Lines *factor) {
    for (size_t r = 0; r < matrix->count && run_continues(run); r++) {
        forward(factor, r, matrix->at[r], factor->at[r]);
        double pivot = matrix->at[r][r] + diagonal[r] - lines_dot(factor, r, factor->at[r]);
        if (!isfinite(pivot))
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the features or a source's values are too large; scale them");
        factor->at[r][r] = sqrt(fmax(pivot, diagonal[r])); /* it is no less, but for rounding */
    }
    return run_ok(run);
}

void lines_backward(const Lines *factor, double *vector) {
    for (size_t r = factor->width; r-- > 0;) {
        vector[r] /= factor->at[r][r];
        combine(factor, r, 1, &(double){-vector[r]}, r, vector);
    }
}
