/* Finds single columns that a source has in other units, such as mg/dl against mmol/l. */
#ifndef ACCGEN_TRANSFER_MEASURE_COLUMN_UNITS_H
#define ACCGEN_TRANSFER_MEASURE_COLUMN_UNITS_H

#include "transfer/sources/request.h"

/* Warns of each, by its name. */
bool check_column_units(Run *run, const Request *request);

#endif
