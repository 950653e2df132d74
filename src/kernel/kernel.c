#include "kernel/kernel.h"

#include <math.h>

const char *const KERNEL_NAMES[] = {"linear", "polynomial", "rbf", "sigmoid", "precomputed", NULL};

double kernel_value(const Kernel *kernel, const Row *vector, const Row *row) {
    switch (kernel->kind) {
    case KERNEL_LINEAR:
        return row_dot(vector, row);
    case KERNEL_POLYNOMIAL:
        return pow(kernel->gamma * row_dot(vector, row) + kernel->coef0, kernel->degree);
    case KERNEL_RBF:
        return exp(-kernel->gamma * row_squared_distance(vector, row));
    case KERNEL_SIGMOID:
        return tanh(kernel->gamma * row_dot(vector, row) + kernel->coef0);
    case KERNEL_PRECOMPUTED:
        return row_lookup(row, (int32_t)row_lookup(vector, 0));
    case KERNEL_CLOSENESS:
        return -row_squared_distance(vector, row) / 2;
    }
    return NAN;
}
