/* auto's steps, from the judged sources and the plan's rows to the model. docs/methods.md describes them. */
#ifndef ACCGEN_TRANSFER_GUIDE_LEARNER_H
#define ACCGEN_TRANSFER_GUIDE_LEARNER_H

#include "blend/blending.h"
#include "transfer/guide/support.h"

/* Where the fit shows that the sources add nothing, it stops and says so in the records: the model is then only good
 * for those. With `are_guesses`, the labels came from the sources, and the model has no probabilities. NULL on failure.
 */
Model *learn_model(Run *run, const Request *request, const Blending *blending, const Support *support,
                   bool are_guesses);

#endif
