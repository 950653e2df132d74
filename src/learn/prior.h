/* What may be true of the sources, as priors on f = a + b g + rest, where g is what they say. For a value, variances
 * are in units of the noise's. */
#ifndef ACCGEN_LEARN_PRIOR_H
#define ACCGEN_LEARN_PRIOR_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double slope, slope_variance; /* of b, which acts about g's mean */
    bool keeps_level;             /* a is expected to be that mean, and not 0 */
    double offset_variance;       /* of a */
    double variance;              /* of the rest, in units of the basis's prior */
    bool continues;               /* the rest also has the doubt that the source's own rows have left */
    double log_weight;
} Hypothesis;

/* What is known before the rows are seen. */
typedef struct {
    size_t n_outputs;
    bool has_guide, is_trusted;
    bool is_calibrated; /* the guide has the sources' own scale, and not one that was fitted to the rows */
    bool needs_guide;   /* for classes that have no rows here */
    double sameness;    /* from 0 to 1: how far the guide is one skilful source, from whose rows these show no drift */
    double rows_behind; /* the leading source, if its training can go on; else 0 */
    double variance;    /* of its prior */
    double learnt;      /* the variance that the relevances have found, if further rows will mend it; else 0 */
    double doubt;       /* the variance that its rows have left of that */
} Knowledge;

/* In all, and that differ only in their variance. */
enum { MOST_HYPOTHESES = 48, MOST_CASES = 8 };

/* Of an offset about which nothing is known. */
#define OPEN_OFFSET_VARIANCE 2.0

/* A row moves the functions of many classes less, by as much as this makes up for. */
static inline double variance_unit(size_t n_outputs) {
    return n_outputs > 2 ? (double)n_outputs / 2 : 1;
}

/* Returns their number. */
size_t hypotheses_list(const Knowledge *knowledge, Hypothesis *hypotheses);

#endif
