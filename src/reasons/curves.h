/* A column's curve: how far the model's mean answer moves as that column alone is set (Friedman 2001). */
#ifndef ACCGEN_REASONS_CURVES_H
#define ACCGEN_REASONS_CURVES_H

#include "reasons/explainer.h"

enum { MOST_CURVE_POINTS = 14 };

typedef struct {
    size_t count;
    State points[MOST_CURVE_POINTS]; /* numbers at even steps, or the commonest categories; and a gap */
} CurvePoints;

/* The points depend only on what the model's file holds. They live in `arena`, which may fail. */
void curve_points(Arena *arena, const BackgroundColumn *column, CurvePoints *curve);

/* Whether a model has so few columns and classes that it can keep its sources' curves. */
bool curves_are_few(const Model *model);

/* Keeps those of `earlier`, times a factor: for each of the background's columns, point and output. */
bool curves_record_earlier(Run *run, const Model *earlier, double factor, Model *model);

/* Where each column's start among them. NULL if the model has none, or memory fails. */
const size_t *curves_find_earlier(Arena *arena, const Explainer *explainer);

#endif
