/* Dual coordinate descent with shrinking (Hsieh et al. 2008), for a linear problem with many features. */
#ifndef ACCGEN_SOLVER_COORDINATES_H
#define ACCGEN_SOLVER_COORDINATES_H

#include "solver/primal.h"

/* Gives up once it has visited `patience` rows, and the gap has not fallen tenfold. It leaves the primal measured. */
bool descend_coordinates(Primal *primal, double patience);

#endif
