#include "fit/basis.h"

#include "base/dense.h"
#include "kernel/distances.h"

#include <math.h>
#include <string.h>

enum { ROWS_AT_ONCE = 1024 };

/* A landmark is accounted for once this part of the kernel's mean diagonal is left. It is far above the rounding. */
static const double LEAST_LEFT = 1e-4;

/* From a row's squared distances to the landmarks. (x - m).(z - m) = (|x - m|^2 + |z - m|^2 - |x - z|^2) / 2 */
static double kernel_at(const Basis *basis, const double *squares, double offset, size_t landmark) {
    const MixedKernel *kernel = &basis->kernel;
    return kernel->linear * (offset + basis->offsets[landmark] - squares[landmark]) / 2 +
           (kernel->radial > 0 ? kernel->radial * exp(-kernel->gamma * squares[landmark]) : 0);
}

static double offset_of(const Basis *basis, const double *squares) {
    return dense_sum(squares, basis->count) / (double)basis->count - basis->variance;
}

/* Cholesky's method, taking next the landmark of which most is left. */
static size_t choose_pivots(Run *run, const Basis *basis, const double *squares, double *left, const Lines *features) {
    size_t count = basis->count, rank = 0;
    double least = 0;
    for (size_t i = 0; i < count; i++) {
        left[i] = basis->kernel.linear * basis->offsets[i] + basis->kernel.radial;
        least += LEAST_LEFT * left[i] / (double)count;
    }
    for (; rank < count && run_continues(run); rank++) {
        size_t pivot = 0;
        for (size_t i = 1; i < count; i++)
            pivot = left[i] > left[pivot] ? i : pivot;
        if (!(left[pivot] > fmax(least, 1e-300)))
            break;
        double root = sqrt(left[pivot]);
        basis->pivots[rank] = pivot;
        left[pivot] = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            if (left[i] == -INFINITY)
                continue;
            double value = kernel_at(basis, squares + pivot * count, basis->offsets[pivot], i);
            features->at[i][rank] =
                (value - features->routines->dot(features->at[i], features->at[pivot], rank)) / root;
            left[i] -= features->at[i][rank] * features->at[i][rank];
        }
        features->at[pivot][rank] = root;
    }
    return rank;
}

bool basis_open(Run *run, Arena *arena, MixedKernel kernel, const Row *landmarks, size_t count, Basis *basis) {
    Arena scratch = {0};
    *basis = (Basis){kernel,    count,
                     landmarks, arena_buffer(arena, count, sizeof(double)),
                     0,         arena_buffer(arena, count, sizeof(size_t))};
    double *squares = arena_buffer(&scratch, count + 1, count * sizeof *squares);
    Lines features;
    if (run_granted(run, &scratch) && lines_new(run, arena, count, count, &features) &&
        lines_new(run, arena, count, 0, &basis->factor) &&
        squared_distances(run, landmarks, count, landmarks, count, squares)) {
        for (size_t i = 0; i < count; i++)
            squares[i * count + i] = 0;
        for (size_t i = 0; i < count; i++)
            basis->variance += dense_sum(squares + i * count, count) / (2 * (double)count * (double)count);
        for (size_t i = 0; i < count; i++)
            basis->offsets[i] = offset_of(basis, squares + i * count);
        basis->factor.count = basis->factor.width =
            choose_pivots(run, basis, squares, squares + count * count, &features);
        for (size_t j = 0; j < basis->factor.count; j++)
            basis->factor.at[j] = features.at[basis->pivots[j]];
    }
    arena_free(&scratch);
    return run_ok(run);
}

typedef struct {
    Run *run;
    const Basis *basis;
    const Row *rows;
    size_t count;
    double *const *lines;
} Work;

static void fill_block(void *context, size_t block) {
    const Work *work = context;
    const Basis *basis = work->basis;
    size_t first = block * ROWS_AT_ONCE, count = smaller_size(ROWS_AT_ONCE, work->count - first),
           rank = basis->factor.width;
    Arena arena = {0};
    Lines room;
    double *squares = arena_buffer(&arena, count, basis->count * sizeof *squares);
    bool ok = lines_new(work->run, &arena, 2, basis->count, &room) &&
              squared_distances(work->run, work->rows + first, count, basis->landmarks, basis->count, squares);
    for (size_t i = 0; ok && i < count; i++, squares += basis->count) {
        double offset = offset_of(basis, squares);
        for (size_t j = 0; j < rank; j++)
            room.at[0][j] = kernel_at(basis, squares, offset, basis->pivots[j]);
        lines_forward(&basis->factor, room.at[0], room.at[1]);
        memcpy(work->lines[first + i], room.at[1], rank * sizeof(double));
    }
    arena_free(&arena);
}

bool basis_features(Run *run, const Basis *basis, const Row *rows, size_t count, double *const *lines) {
    return run_tasks(run, divide_up(count, ROWS_AT_ONCE), fill_block, &(Work){run, basis, rows, count, lines});
}

void basis_add_coefficients(const Basis *basis, double *weights, double *radial, double *linear) {
    lines_backward(&basis->factor, weights);
    double sum = dense_sum(weights, basis->factor.width);
    for (size_t i = 0; i < basis->count; i++)
        linear[i] -= basis->kernel.linear * sum / (double)basis->count;
    for (size_t j = 0; j < basis->factor.width; j++) {
        radial[basis->pivots[j]] += basis->kernel.radial * weights[j];
        linear[basis->pivots[j]] += basis->kernel.linear * weights[j];
    }
}
