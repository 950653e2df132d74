/* A summary of some rows that holds none of them, against which later rows can be tested for drift. */
#ifndef ACCGEN_DATA_PROFILE_H
#define ACCGEN_DATA_PROFILE_H

#include "data/moments.h"

enum { N_CUTS = 5 };

/* A column's values are counted between cuts at its mean, and at 0.5 and 1.2 spreads on either side. */
typedef struct {
    double mean, spread;
    size_t above[N_CUTS]; /* the rows above each cut */
} ColumnProfile;

typedef struct {
    size_t n_rows;     /* 0 if there is no profile */
    Features features; /* those that are not nearly always 0 */
    ColumnProfile *columns;
    size_t n_distances;
    double *distances; /* rising: from some of the rows to the nearest of a model's vectors */
} Profile;

/* A feature needs a value other than 0 in one of this many rows. */
enum { RAREST_PROFILED = 20 };

/* All but the distances, for the features that `least` rows or more have. */
bool profile_columns(Arena *arena, const Row *rows, size_t count, size_t least, Profile *profile);

/* Sets each column's `above` for these rows. Rows may have features that have no slot. */
void profile_count(const Features *features, ColumnProfile *columns, const Row *rows, size_t count);

#endif
