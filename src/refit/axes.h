/* The ways to cut one column of a table into cells. */
#ifndef ACCGEN_REFIT_AXES_H
#define ACCGEN_REFIT_AXES_H

#include "data/dataset.h"

/* Levels are evenly spaced values, such as months. An axis of the kind none has all rows in one cell. */
typedef enum { AXIS_NONE, AXIS_CATEGORIES, AXIS_LEVELS, AXIS_INTERVALS, N_AXIS_KINDS } AxisKind;

/* Cell k is the category with the feature index + k, or lies about the value origin + k step. */
typedef struct {
    AxisKind kind;
    int32_t index;
    size_t n_cells;
    double origin, step;
} Axis;

enum { MOST_CELLS = 4096, NO_CELL = MOST_CELLS };

static const Axis NO_AXIS = {AXIS_NONE, .n_cells = 1};

bool axis_equal(const Axis *a, const Axis *b);

/* NO_CELL for a row that lies off the axis. */
size_t axis_cell(const Axis *axis, const Row *row);

enum { MOST_RESOLUTIONS = 4 };

typedef struct {
    size_t count;
    Axis alone[MOST_RESOLUTIONS];
    Axis paired; /* for a grid with another column */
} ColumnAxes;

typedef struct {
    size_t count;
    ColumnAxes *columns; /* by rising index */
} TableAxes;

/* `schema` may be NULL. Data with hundreds of columns gets none, since no one or two of those matter much. */
bool table_axes_find(Run *run, Arena *arena, const Schema *schema, const Dataset *sample, TableAxes *axes);

#endif
