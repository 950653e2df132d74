#include "unlabelled/graph.h"

#include <math.h>

enum { LEAST_DEGREE = 3, MOST_DEGREE = 10 };

/* A row's farthest neighbour has the weight exp(-FALL). */
static const double FALL = 4;

/* By insertion, the nearest first. */
static void find_nearest(const double *squares, size_t count, size_t self, size_t wanted, size_t *nearest) {
    for (size_t other = 0, found = 0; other < count; other++) {
        if (other == self || (found == wanted && squares[other] >= squares[nearest[found - 1]]))
            continue;
        size_t place = found < wanted ? found++ : found - 1;
        for (; place > 0 && squares[nearest[place - 1]] > squares[other]; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = other;
    }
}

bool graph_of_sample(Run *run, Arena *arena, const PoolSample *sample, size_t n_classes, Graph *graph) {
    size_t count = sample->count;
    size_t degree =
        smaller_size(smaller_size(MOST_DEGREE, count - 1), larger_size(LEAST_DEGREE, count / n_classes / 2));
    *graph = (Graph){degree, arena_array(arena, count, degree * sizeof(size_t)),
                     arena_buffer(arena, count, degree * sizeof(double))};
    double *totals = arena_array(arena, count, sizeof *totals);
    if (!run_granted(run, arena))
        return false;
    for (size_t row = 0; degree > 0 && row < count; row++) {
        const double *squares = sample->squares + row * count;
        size_t *ends = graph->ends + row * degree;
        find_nearest(squares, count, row, degree, ends);
        for (size_t i = 0; i < degree; i++) {
            double weight = exp(-FALL * squares[ends[i]] / (squares[ends[degree - 1]] + 1e-300));
            graph->weights[row * degree + i] = weight;
            totals[row] += weight;
            totals[ends[i]] += weight;
        }
    }
    for (size_t row = 0; row < count; row++)
        for (size_t edge = row * degree; edge < (row + 1) * degree; edge++)
            graph->weights[edge] /= sqrt(totals[row] * totals[graph->ends[edge]]);
    return true;
}
