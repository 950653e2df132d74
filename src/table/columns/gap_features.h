/* A gap may be an answer: a box that is not ticked, a test that was not ordered, or ND. So it gets a feature. */
#ifndef ACCGEN_TABLE_COLUMNS_GAP_FEATURES_H
#define ACCGEN_TABLE_COLUMNS_GAP_FEATURES_H

#include "table/columns/survey.h"

/* Gives the field one for any gap if it has enough, one for each code that differs from enough other gaps, and those
 * that the earlier models have. `n_rows` were trained on. */
bool list_gap_features(Run *run, TableParser *parser, size_t column, const Survey *survey, size_t n_rows);

#endif
