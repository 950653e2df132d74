/* Makes the basis before anything is fitted to it: afresh from the rows, or from that of an earlier model. */
#ifndef ACCGEN_LEARN_NEW_BASIS_H
#define ACCGEN_LEARN_NEW_BASIS_H

#include "blend/rare_values.h"
#include "learn/basis.h"
#include "learn/relevance.h"
#include "learn/training.h"

typedef struct {
    const Blending *blending; /* whose plan has its rare values hidden, and whose limit is the basis's alone */
    const Rarities *rare;
    const Training *training;
    bool is_table;
    ScalingKind scaling;   /* that the user gave, or ramps */
    Examples points;       /* of sources, which the basis must be able to follow too; by class */
    const size_t *sources; /* per point */
    double narrowness;     /* of what it must imitate: from 0, up to 1 for SVMs that are far from linear */
} BasisRequest;

/* The sources' records count the means of their points. */
bool basis_make(Run *run, Arena *arena, const BasisRequest *request, const Samples *samples, SourceRecord *records,
                Basis *basis);

/* Takes the terms of a model's basis, which gets linear functions of any features that it lacks. */
bool basis_continue(Run *run, Arena *arena, const BasisRequest *request, const Model *model, Basis *basis);

#endif
