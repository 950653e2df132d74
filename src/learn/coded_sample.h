/* Some rows in each coding, and their distances under any relevances of the columns. */
#ifndef ACCGEN_LEARN_CODED_SAMPLE_H
#define ACCGEN_LEARN_CODED_SAMPLE_H

#include "kernel/points.h"
#include "learn/coding.h"
#include "learn/likelihood.h"
#include "learn/quadratic_forms.h"

/* With the relevance 1 for each column. */
typedef struct {
    Points points;
    size_t *column_of;    /* per slot of the points, where there are columns to weigh */
    QuadraticForms forms; /* the same */
} CodedPoints;

typedef struct {
    const Coding *coding;
    size_t count;
    CodedPoints in[N_CODINGS];
} CodedSample;

bool sample_code(Run *run, Arena *arena, const Coding *coding, const Examples *examples, CodedSample *sample);

/* -gamma |z - z'|^2 among the points, in floats. */
bool coded_closeness(Run *run, Arena *arena, const CodedPoints *coded, const double *relevances, double gamma,
                     Reals *closeness);

#endif
