/* Learns how much each part of the basis and each column counts, by steps up the evidence (MacKay 1994; Neal 1996).
 * With few rows, the priors hold them still. */
#ifndef ACCGEN_LEARN_RELEVANCE_H
#define ACCGEN_LEARN_RELEVANCE_H

#include "learn/coding.h"
#include "learn/laplace.h"

/* For each coding, the kernel has the parts `linear` z.z' and `radial` exp(-gamma |z - z'|^2), where z is centred, and
 * each column's features are multiplied by the root of its relevance. */
typedef struct {
    double linear[N_CODINGS], radial[N_CODINGS], gammas[N_CODINGS];
    double *columns; /* they add up to 1 */
} Relevances;

/* What the start depends on. */
typedef struct {
    double narrowness; /* of what the basis must imitate */
    double means;      /* that a class can have, on average */
} Outlook;

/* `process` gives the examples, the mean and the guide. */
bool relevances_learn(Run *run, Arena *arena, const Coding *coding, Process process, Outlook outlook,
                      Relevances *relevances);

/* One step's view: the log evidence, and its slope by the logarithm of each of the relevances. */
bool relevances_slopes(Run *run, Arena *arena, const Coding *coding, const Process *process,
                       const Relevances *relevances, Mode *mode, Relevances *slopes);

#endif
