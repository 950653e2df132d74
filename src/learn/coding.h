/* How auto sees the columns. In the straight coding a number is standardised, and in the other it is a few ramps
 * between its quantiles. A column has a variance of about 1 in each. */
#ifndef ACCGEN_LEARN_CODING_H
#define ACCGEN_LEARN_CODING_H

#include "data/moments.h"
#include "data/scaling.h"

/* The last two are forms of the first two: cut off at the rows' range, and with as many ramps as all the rows allow. */
typedef enum { CODING_STRAIGHT, CODING_RAMPS, CODING_WITHIN_RANGE, CODING_FINE, N_FORMS } CodingForm;
enum { N_CODINGS = 2 };

typedef struct {
    size_t count;              /* of codings; 1 without ramps */
    Scaling scalings[N_FORMS]; /* with the same features. Unless they are ramps, all are the same. */
    size_t n_columns;          /* 0 where the features keep their proportions */
    size_t *column_of;         /* per slot */
} Coding;

typedef struct {
    const Schema *schema; /* or NULL */
    bool is_table;
    const Row *held, *sample;
    size_t n_held, n_sampled;
    const size_t *groups; /* per row of the sample, or NULL */
    double n_rows;        /* that the held ones stand for */
    size_t least;         /* a knot is a mean over so many rows, or groups */
    const Scaling *given; /* by the user, or NULL */
} CodedRows;

bool coding_fit(Run *run, Arena *arena, const CodedRows *rows, Coding *coding);

/* Appends one form's ramps to a scaling of the same features, or starts one that is {0}. Each column's are multiplied
 * by the root of `size` times its relevance. */
bool coding_add(Arena *arena, const Coding *coding, CodingForm form, double size, const double *relevances,
                Scaling *scaling);

#endif
