/* A source as one function for each of the data's classes: its log odds, centred over the classes that it is asked for.
 * A regression has just its value. */
#ifndef ACCGEN_TRANSFER_SOURCES_CLASS_FUNCTIONS_H
#define ACCGEN_TRANSFER_SOURCES_CLASS_FUNCTIONS_H

#include "kernel/lines.h"
#include "transfer/sources/source.h"

typedef struct {
    const Source *source;
    const size_t *target_of; /* per class of the source: the data's, or NO_CLASS */
    size_t n_outputs;
    const double *factors; /* per output; 0 where it is not asked */
} ClassMap;

/* Whether those functions are sums of its terms. Otherwise they come from its pairs' odds, or from joined classes'. */
bool class_map_is_linear(const ClassMap *map);

bool class_map_add_values(Run *run, const ClassMap *map, const Row *rows, const Lines *values);

/* The functions as a model, or as near as sums of its terms come. It borrows the vectors. */
bool class_map_model(Arena *arena, const ClassMap *map, Model *model);

#endif
