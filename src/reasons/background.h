/* The rows that an answer is compared with: each column on its own takes a few values, as the model's profile and table
 * show them. So no row is needed. */
#ifndef ACCGEN_REASONS_BACKGROUND_H
#define ACCGEN_REASONS_BACKGROUND_H

#include "model/model.h"

/* What a column may hold: a number, a category or a gap. */
typedef struct {
    Row features;
    double share;
    double number;    /* or NaN */
    const char *text; /* of a category, "" for a gap, or else NULL */
} State;

typedef struct {
    size_t number;      /* in the model's table, or among its features; from 0 */
    const Field *field; /* or NULL */
    int32_t index;      /* of its first feature */
    size_t n_states;
    State *states;          /* numbers rise, and categories start with the commonest; a gap comes last */
    double least, greatest; /* of the usual numbers */
} BackgroundColumn;

/* It has all of a table's columns that give features. Without a table, it has those of the profile: the rest are 0. */
typedef struct {
    const Model *model;
    size_t count;
    BackgroundColumn *columns;
} Background;

/* False if memory fails. */
bool background_of_model(Arena *arena, const Model *model, Background *background);

/* The place of a feature's column, or SIZE_MAX. */
size_t background_place(const Background *background, int32_t index);

/* Of a column of numbers. It has no share. */
State state_of_number(Arena *arena, const BackgroundColumn *column, double number);

/* How many columns the model's table has, or else how many features; and the first feature's index. */
size_t model_columns(const Model *model);
int32_t model_first_index(const Model *model);

#endif
