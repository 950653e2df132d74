/* The sources' vectors that auto takes for further rows. */
#ifndef ACCGEN_TRANSFER_GUIDE_POINTS_H
#define ACCGEN_TRANSFER_GUIDE_POINTS_H

#include "transfer/guide/mix.h"

typedef struct {
    Examples examples; /* part by part. Each source's classes have equal totals, or 0 where they are not borne out. */
    size_t *sources;   /* per point: its source's number */
    size_t *starts;    /* part p has the points from starts[p] to starts[p + 1] - 1 */
} CarriedPoints;

/* At most as many as the option `carry` says, shared by the sources' weights. The records count them. */
bool points_carry(Run *run, Arena *arena, const Request *request, const Plan *plan, const Mix *mix,
                  CarriedPoints *points);

/* Whether the data lacks some kept classes because nobody labelled those, and not by chance. The fit must then not take
 * them to be rare. */
bool lacks_classes_by_design(const Request *request, const Plan *plan, const Mix *mix);

/* Rows that stand for those classes, each with as much weight as the sources expect of it. A class for which there are
 * none is taken out of the sample's likelihood. */
bool stand_in_for_classes(Run *run, Arena *arena, const Request *request, const Plan *plan, const Mix *mix,
                          const Training *training, Examples *further);

#endif
