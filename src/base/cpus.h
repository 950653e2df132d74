#ifndef ACCGEN_BASE_CPUS_H
#define ACCGEN_BASE_CPUS_H

#include <stddef.h>

/* The least of what the system allows and OMP_NUM_THREADS. */
size_t cpus_allowed(void);

#endif
