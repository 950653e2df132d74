#include "base/dense.h"

#include <math.h>

double **dense_new(Arena *arena, size_t size) {
    double **lines = arena_buffer(arena, size, sizeof *lines), *room = arena_array(arena, size, size * sizeof *room);
    for (size_t r = 0; r < size && !arena->failed; r++)
        lines[r] = room + r * size;
    return arena->failed ? NULL : lines;
}

/* Several running sums, so that the additions overlap. */
double dense_dot(const double *a, const double *b, size_t count) {
    double sums[8] = {0}, sum = 0;
    size_t i = 0;
    for (; i + 8 <= count; i += 8)
        for (size_t lane = 0; lane < 8; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sum += a[i] * b[i];
    for (size_t lane = 0; lane < 8; lane++)
        sum += sums[lane];
    return sum;
}

void dense_forward(double *const *factor, size_t size, size_t first, double *vector) {
    for (size_t r = first; r < size; r++)
        vector[r] = (vector[r] - dense_dot(factor[r] + first, vector + first, r - first)) / factor[r][r];
}

bool dense_factor(Run *run, double **matrix, size_t size, const char *what) {
    for (size_t r = 0; r < size && run_continues(run); r++) {
        dense_forward(matrix, r, 0, matrix[r]);
        double pivot = matrix[r][r] - dense_dot(matrix[r], matrix[r], r);
        if (!(pivot > 0))
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                            "%s is not positive definite; scale the features, regularise more, or use another kernel",
                            what);
        matrix[r][r] = sqrt(pivot);
    }
    return run_ok(run);
}

void dense_solve(double *const *factor, size_t size, double *vector) {
    dense_forward(factor, size, 0, vector);
    for (size_t r = size; r-- > 0;) {
        vector[r] /= factor[r][r];
        for (size_t c = 0; c < r; c++)
            vector[c] -= factor[r][c] * vector[r];
    }
}

double dense_sum(const double *numbers, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += numbers[i];
    return sum;
}

void dense_softmax(double *scores, size_t count, double sharpness) {
    double top = -INFINITY;
    for (size_t c = 0; c < count; c++)
        top = fmax(top, scores[c]);
    for (size_t c = 0; c < count; c++)
        scores[c] = isfinite(top) && isfinite(scores[c]) ? exp(sharpness * (scores[c] - top)) : 0;
    double sum = dense_sum(scores, count);
    for (size_t c = 0; c < count; c++)
        scores[c] = sum > 0 ? scores[c] / sum : 1 / (double)count;
}
