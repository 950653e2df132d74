/* Dates in the usual spellings, perhaps with a time. */
#ifndef ACCGEN_TABLE_CELLS_DATES_H
#define ACCGEN_TABLE_CELLS_DATES_H

#include "base/settings.h"

typedef struct {
    double seconds; /* from some start, and in UTC if the cell has an offset */
    long month;     /* 12 times the year, plus the month from 0 */
} Date;

/* Starts as {order, is_given}. A rare spelling, such as 21.12.26 with the year first, counts only in a given order. */
typedef struct {
    DateOrder order;
    bool is_given;
    size_t format; /* the last that fitted, which is tried first */
} DateReader;

/* A date that can have only one order, as 2024-03-01 and 1 Mar 2024 do, fits any. */
bool cell_date(DateReader *reader, const char *text, Date *date);

/* In any order. 1.2.10 does not count, since it may be a version. */
bool cell_is_date(const char *text);

#endif
