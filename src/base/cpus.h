#ifndef ACCGEN_BASE_CPUS_H
#define ACCGEN_BASE_CPUS_H

#include <stddef.h>

/* The least of the affinity mask, the control groups' CPU quota and OMP_NUM_THREADS. */
size_t cpus_allowed(void);

/* The least quota, in CPUs, of the groups that the file `memberships` lists and of those above them. 0 for none.
 * The groups' folders are under `root`. */
long cpus_of_groups(const char *memberships, const char *root);

#endif
