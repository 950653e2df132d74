/* Carries rows and scalings from one table's features to another's. */
#ifndef ACCGEN_DATA_TRANSLATION_H
#define ACCGEN_DATA_TRANSLATION_H

#include "data/dataset.h"
#include "data/profile.h"
#include "data/scaling.h"
#include "data/schema.h"

typedef struct {
    size_t n_from, n_to;
    int32_t *origins; /* per new feature: the old one's index, or 0 */
    double *fills;    /* per new feature: its value where there is no old one, which for a lacking column is its mean */
    bool is_identity;
    const Field *lacking; /* the first column of `to` that `from` has no like of, or NULL */
} Translation;

bool translation_find(Arena *arena, const Schema *from, const Schema *to, Translation *translation);

/* NULL if memory fails. */
Row *translate_rows(Arena *arena, const Translation *translation, const Row *rows, size_t count);

/* The same for weights on the features that ramps give. */
Row *translate_ramp_weights(Arena *arena, const Translation *translation, const Row *rows, size_t count);

/* These drop the features that have no old one. */
bool translate_scaling(Arena *arena, const Translation *translation, Scaling *scaling);
bool translate_profile(Arena *arena, const Translation *translation, Profile *profile);

/* Puts a table's rows, of which `data` is a copy, in the columns of a model's schema. That may be NULL. */
bool arrange_columns(Run *run, Arena *arena, const Schema *schema, Dataset *data);

#endif
