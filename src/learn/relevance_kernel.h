/* The kernel among some rows under given relevances, and how the evidence changes with those. */
#ifndef ACCGEN_LEARN_RELEVANCE_KERNEL_H
#define ACCGEN_LEARN_RELEVANCE_KERNEL_H

#include "learn/coded_sample.h"
#include "learn/laplace.h"

/* For each coding, the kernel has the parts `linear` z.z' and `radial` exp(-gamma |z - z'|^2), where z is centred, and
 * each column's features are multiplied by the root of its relevance. */
typedef struct {
    double linear[N_CODINGS], radial[N_CODINGS], gammas[N_CODINGS];
    double *columns; /* they add up to 1 */
} Relevances;

bool relevances_kernel(Run *run, Arena *arena, const CodedSample *sample, const Relevances *relevances, Reals *kernel);

/* The log evidence's slope by the logarithm of each of the relevances. `slopes` comes with room for its columns. The
 * mode has the evidence itself unless the process has a start. */
bool relevances_slopes(Run *run, Arena *arena, const CodedSample *sample, const Process *process,
                       const Relevances *relevances, Mode *mode, Relevances *slopes);

#endif
