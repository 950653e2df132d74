/* Beside its vectors, a model would show single rows through a feature or category that few have, and through the least
 * and greatest values. */
#ifndef ACCGEN_BLEND_RARE_VALUES_H
#define ACCGEN_BLEND_RARE_VALUES_H

#include "blend/blending.h"

/* The features that too few rows set apart, in the data and in each source. */
typedef struct {
    Features features;
    Row usual; /* their values in all other rows */
} Rarities;

bool rarities_find(Run *run, Arena *arena, const Blending *blending, const Model *model, Rarities *rare);

/* The rows with those features at their usual values, or weights without them. NULL if memory fails. */
Row *rarities_hide(Arena *arena, const Rarities *rare, const Row *rows, size_t count);
/* Makes it a copy that drops those features. */
bool rarities_hide_in_scaling(Arena *arena, const Rarities *rare, Scaling *scaling);

/* Makes a scaling by ranges a copy whose ends are means of the rows' extremes, unless they are such already. */
bool blend_ranges(Arena *arena, const Blending *blending, const Row *rows, size_t count, Scaling *scaling);

/* Takes rare categories and single extremes out of the model's table. blending->plan has its rare values hidden. */
bool blend_layout(Run *run, Arena *arena, const Blending *blending, const Rarities *rare, Model *model);

#endif
