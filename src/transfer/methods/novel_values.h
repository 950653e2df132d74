/* A one-class model of a table must notice values that its rows never had, though they gave it nothing to learn from.
 */
#ifndef ACCGEN_TRANSFER_METHODS_NOVEL_VALUES_H
#define ACCGEN_TRANSFER_METHODS_NOVEL_VALUES_H

#include "transfer/request.h"

/* Makes a change in a constant column count, and an unseen category. The training rows keep their values. */
bool flag_novel_values(Run *run, const Request *request, Model *model);

#endif
