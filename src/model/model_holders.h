/* What a model shows of how many rows stand behind each of its features. */
#ifndef ACCGEN_MODEL_MODEL_HOLDERS_H
#define ACCGEN_MODEL_MODEL_HOLDERS_H

#include "model/model.h"

/* The counts of data/holders.h as a row, for a model of about `n_rows` rows. Empty if memory fails. */
Row holders_of_model(Arena *arena, const Model *model, double n_rows);

/* The features of its vectors, its scalings and its table, and of these rows. False if memory fails. */
bool model_list_features(Arena *arena, const Model *model, const Row *rows, size_t count, Features *features);

#endif
