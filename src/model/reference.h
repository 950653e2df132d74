/* What a model keeps of its training rows to tell whether later rows are like them. Distances are taken in the model's
 * scaling, to the nearest of a fixed few of its vectors: enough to cover them, and cheap for any model. */
#ifndef ACCGEN_MODEL_REFERENCE_H
#define ACCGEN_MODEL_REFERENCE_H

#include "data/dataset.h"
#include "model/model.h"

/* Whether it has points that distances can be taken to. */
bool reference_has_anchors(const Model *model);

bool reference_distances(Run *run, const Model *model, const Row *rows, size_t count, double *distances);

/* Profiles a sample of the rows that the model was trained on. In a blended model the distances are means too. */
bool reference_measure(Run *run, Arena *arena, const Model *model, const Row *rows, size_t count, Profile *profile);

/* The percentage of training rows that lie nearer to the anchors. The profile must have distances. */
double reference_percentile(const Profile *profile, double distance);

/* A model that decides nothing, and knows these rows as one that was trained on them would. It lives in `arena`, and
 * borrows them. NULL on failure. */
const Model *model_of_reference(Run *run, Arena *arena, const Dataset *rows);

/* Whether it keeps anything that new rows can be compared with. */
static inline bool reference_knows_rows(const Model *model) {
    return model->profile.n_rows > 0 || (!model->terms->holds_weights && reference_has_anchors(model));
}

/* The distance past which a row is unlike those of the profile, which must have distances. */
static inline double reference_far(const Profile *profile) {
    return profile->distances[profile->n_distances - 1];
}

#endif
