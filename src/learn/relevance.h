/* Learns how much each part of the basis and each column counts, by steps up the evidence (MacKay 1994; Neal 1996).
 * With few rows, the priors hold them still. */
#ifndef ACCGEN_LEARN_RELEVANCE_H
#define ACCGEN_LEARN_RELEVANCE_H

#include "learn/relevance_kernel.h"

/* Two halves of 750 rows teach as much as one sample of 1,000, in less time and on two threads. A large table can use
 * interactions that only larger halves show, and their time matters less there. */
enum { LEAST_ROWS_IN_HALVES = 1400, ROWS_FOR_RELEVANCES = 1500, LARGE_TABLE = 6000, ROWS_OF_LARGE_TABLE = 2000 };

/* What the sample does not show. */
typedef struct {
    double narrowness; /* of what the basis must imitate */
    double means;      /* that a class can have, on average */
    double n_rows;     /* that the basis will be fitted to */
} Outlook;

enum { MOST_SAMPLES = 4 };

/* Each gives examples, and the mean and the guide on them. They take turns, so that the chance in one counts less. */
typedef struct {
    size_t count;
    Process processes[MOST_SAMPLES];
} Samples;

bool relevances_learn(Run *run, Arena *arena, const Coding *coding, const Samples *samples, Outlook outlook,
                      Relevances *relevances);

#endif
