/* Means lose the directions in which the rows of a group differ, and among few rows with many features those matter.
 * Two weighted means for each pair of classes win most of that back: of the vectors that raise its function, and of
 * those that lower it. Their difference is the function's mean gradient, which is its best linear fit (Stein 1981). */
#ifndef ACCGEN_BLEND_PAIR_MEANS_H
#define ACCGEN_BLEND_PAIR_MEANS_H

#include "blend/places.h"

/* Adds them to the places, but for any that rests on too few rows. */
bool pair_means_add(Run *run, Arena *arena, const Placing *placing, const Model *replaced, Members *places);

#endif
