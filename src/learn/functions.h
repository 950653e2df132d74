/* auto's functions as the terms of a model, and back. Such a model has class functions, or is a regression. */
#ifndef ACCGEN_LEARN_FUNCTIONS_H
#define ACCGEN_LEARN_FUNCTIONS_H

#include "learn/basis.h"

/* Adds a model's values on the rows: log odds that are centred over the classes, or a value over `spread`. */
bool functions_add_values(Run *run, const Model *model, double spread, const Row *rows, const Lines *values);

/* Appends terms for the weights to the model, which has room for them, and adds to its offsets. */
bool functions_add_weights(Arena *arena, const Basis *basis, const Lines *weights, double spread, Model *model);

/* The reverse, for a basis that was taken from this model: its terms leave the model, and become the weights. */
void functions_take_weights(const Basis *basis, double spread, Model *model, const Lines *weights);

/* The same for any model's offsets. */
void functions_take_offsets(const Basis *basis, double spread, Model *model, const Lines *weights);

/* Adds another model's function to one that has room for its terms. Their coefficients are copied, and are no basis. */
bool functions_add_model(Arena *arena, const Model *other, double factor, Model *model);

/* An empty one like `like`, with room for so many terms. */
Model functions_new(Arena *arena, const Model *like, size_t most_terms);

#endif
