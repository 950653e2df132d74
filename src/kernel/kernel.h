/* The kernel functions, and their plain values in double. */
#ifndef ACCGEN_KERNEL_KERNEL_H
#define ACCGEN_KERNEL_KERNEL_H

#include "data/rows.h"

/* The first five are in the order of LIBSVM's -t. */
typedef enum {
    KERNEL_LINEAR,
    KERNEL_POLYNOMIAL,
    KERNEL_RBF,
    KERNEL_SIGMOID,
    KERNEL_PRECOMPUTED,
    KERNEL_CLOSENESS, /* -|x - z|^2 / 2, for neighbour search; never in a model */
} KernelKind;
extern const char *const KERNEL_NAMES[]; /* ends in NULL */

typedef struct {
    KernelKind kind;
    int degree;
    double gamma, coef0;
} Kernel;

static inline bool kernel_has_gamma(KernelKind kind) {
    return kind == KERNEL_POLYNOMIAL || kind == KERNEL_RBF || kind == KERNEL_SIGMOID;
}

static inline bool kernel_has_coef0(KernelKind kind) {
    return kind == KERNEL_POLYNOMIAL || kind == KERNEL_SIGMOID;
}

/* Whether moving all points alike leaves the kernel as it is. */
static inline bool kernel_is_radial(KernelKind kind) {
    return kind == KERNEL_RBF || kind == KERNEL_CLOSENESS;
}

static inline bool kernel_equal(const Kernel *a, const Kernel *b) {
    return a->kind == b->kind && (!kernel_has_gamma(a->kind) || a->gamma == b->gamma) &&
           (!kernel_has_coef0(a->kind) || a->coef0 == b->coef0) &&
           (a->kind != KERNEL_POLYNOMIAL || a->degree == b->degree);
}

/* A precomputed kernel reads `row` at the serial number that `vector` holds at index 0. */
double kernel_value(const Kernel *kernel, const Row *vector, const Row *row);

#endif
