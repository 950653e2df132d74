/* Terms that hold rows, or too many vectors, give way to one term on means. */
#ifndef ACCGEN_BLEND_MOVE_TO_MEANS_H
#define ACCGEN_BLEND_MOVE_TO_MEANS_H

#include "blend/blending.h"

/* `model` is a view of `original`, and may have lost rare features since. It gets new terms and offsets, which live in
 * `arena`, if it needs them. */
bool move_to_means(Run *run, Arena *arena, const Blending *blending, const Model *original, Model *model);

#endif
