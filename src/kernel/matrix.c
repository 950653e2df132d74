#include "kernel/matrix.h"

#include "kernel/quantised_points.h"

#include <math.h>

enum { MOST_FEATURES_UNCACHED = 32 };

static bool pack_classes(Run *run, KernelMatrix *matrix, Packing *packing) {
    const Classes *classes = matrix->classes;
    Columns *by_class = arena_array(&matrix->arena, classes->count, sizeof *by_class);
    packing->keys = arena_array(&matrix->arena, classes->count, sizeof *packing->keys);
    if (!run_granted(run, &matrix->arena))
        return false;
    for (size_t c = 0; c < classes->count; c++) {
        Selection members = {&packing->points, NULL, classes->starts[c], class_size(classes, c)};
        packing->keys[c] = cache_new_key(&matrix->cache);
        if (members.count > 0 && !columns_pack(run, &matrix->arena, members, &by_class[c]))
            return false;
    }
    packing->by_class = by_class;
    return true;
}

static bool check_size(Run *run, const Points *points) {
    return point_format_holds(&points->format, points->longest) ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the kernel's values overflow; scale the features, or lower gamma");
}

static bool pack_first(Run *run, KernelMatrix *matrix) {
    Points *points = &matrix->first.points;
    PointFormat format = points->format;
    return points_pack_safely(run, &matrix->arena, &format, points->rows, points->count, points) &&
           check_size(run, points);
}

/* Sparse points' tiles can outweigh the data, and shrinking copies most of them. Up to half the cache pays for that. */
static size_t budget_for(const Points *points, double cache_megabytes) {
    size_t bytes = (size_t)fmin(cache_megabytes * (1 << 20), (double)(SIZE_MAX / 4));
    return bytes - smaller_size(bytes / 2, points->count * points->format.n_common * sizeof(float));
}

bool matrix_open(Run *run, KernelMatrix *matrix, const Kernel *kernel, const Row *rows, const Classes *classes,
                 const Products *products, double cache_megabytes) {
    *matrix = (KernelMatrix){.classes = classes, .is_reused = classes->count > 2 || products};
    pthread_mutex_init(&matrix->packing_lock, NULL);
    Points *points = &matrix->first.points;
    *points = (Points){.count = classes->starts[classes->count], .rows = rows};
    bool ok = point_format_fit(run, &matrix->arena, kernel, rows, points->count, &points->format);
    cache_open(&matrix->cache, budget_for(points, cache_megabytes));
    if (!ok || (kernel->kind != KERNEL_LINEAR && !pack_first(run, matrix)))
        return false;
    if (products && !points->format.is_double)
        points->products = *products;
    matrix->caches = points->format.layout != LAYOUT_DENSE || points->format.features.count > MOST_FEATURES_UNCACHED;
    matrix->is_linear = kernel->kind == KERNEL_LINEAR;
    matrix->linear.format = point_format_for_weights(&points->format);
    /* Neither weights nor screening need columns. */
    return matrix->is_linear || matrix_suits_screening(matrix) || pack_classes(run, matrix, &matrix->first);
}

void matrix_close(KernelMatrix *matrix) {
    cache_close(&matrix->cache);
    pthread_mutex_destroy(&matrix->packing_lock);
    arena_free(&matrix->arena);
}

/* Unscreened pairs share their kernel values, which saves as much as slow products of bytes would. */
bool matrix_suits_screening(const KernelMatrix *matrix) {
    const PointFormat *format = &matrix->first.points.format;
    return !matrix->is_linear && quantised_points_suit(format) &&
           !(matrix->is_reused && format->byte_routines->is_slow);
}

const Points *matrix_quantised_points(Run *run, KernelMatrix *matrix) {
    pthread_mutex_lock(&matrix->packing_lock);
    bool ready = matrix->has_quantised =
        matrix->has_quantised || quantised_points_of(run, &matrix->arena, &matrix->first.points, 0, &matrix->quantised);
    pthread_mutex_unlock(&matrix->packing_lock);
    return ready ? &matrix->quantised : NULL;
}

const Points *matrix_linear_points(Run *run, KernelMatrix *matrix) {
    const Points *first = &matrix->first.points;
    pthread_mutex_lock(&matrix->packing_lock);
    PointFormat format = matrix->linear.format;
    bool ready = matrix->linear.h
                     ? run_ok(run)
                     : points_pack(run, &matrix->arena, &format, first->rows, first->count, &matrix->linear) &&
                           check_size(run, &matrix->linear);
    pthread_mutex_unlock(&matrix->packing_lock);
    return ready ? &matrix->linear : NULL;
}

const Packing *matrix_packing(Run *run, KernelMatrix *matrix, bool is_double) {
    const Points *first = &matrix->first.points;
    pthread_mutex_lock(&matrix->packing_lock);
    bool ready = first->h ? run_ok(run) : pack_first(run, matrix), widens = is_double && !first->format.is_double;
    Packing *packing = widens ? &matrix->doubles : &matrix->first;
    PointFormat format = point_format_widened(&first->format);
    ready = ready &&
            (packing->by_class ||
             ((!widens || points_pack(run, &matrix->arena, &format, first->rows, first->count, &packing->points)) &&
              pack_classes(run, matrix, packing)));
    pthread_mutex_unlock(&matrix->packing_lock);
    return ready ? packing : NULL;
}
