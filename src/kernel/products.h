/* All dot products of a training set's points. Gamma only scales them, so one table serves every gamma of a search. */
#ifndef ACCGEN_KERNEL_PRODUCTS_H
#define ACCGEN_KERNEL_PRODUCTS_H

#include "kernel/points.h"

/* Leaves products->lines NULL where a table would be too large, or no faster than the block kernel. */
bool products_compute(Run *run, Arena *arena, const Kernel *kernel, const Row *rows, size_t count, Products *products);

#endif
