/* A grid becomes a radial term that sees only its columns, with a narrow kernel and a vector in each cell. */
#ifndef ACCGEN_REFIT_GRID_TERMS_H
#define ACCGEN_REFIT_GRID_TERMS_H

#include "refit/grids.h"

/* `of_pair` has each pair's grids. Each of their values rests on `least_rows` or more. */
bool model_add_grids(Run *run, const Grids *of_pair, size_t least_rows, Model *model);

#endif
