#include "train/head_start.h"

#include "transfer/match.h"

#include <math.h>

typedef struct {
    const Plan *plan;
    const Match *match;
    double *margins; /* the current source's */
} SourceMargins;

static void note_margins(void *context, const RowDecisions *decisions) {
    size_t row = decisions->number;
    const SourceMargins *current = context;
    const Classes *classes = &current->plan->classes;
    size_t own = class_of_row(classes->starts, row);
    for (size_t other = 0; other < classes->count; other++)
        if (other != own)
            current->margins[coefficient_index(classes->count, row, own, other)] =
                match_margin(current->match, decisions->values, own, other);
}

static void take_if_better(const SourceMargins *current, size_t first, size_t second, double *least_loss,
                           double *best) {
    const Plan *plan = current->plan;
    Pair pair = plan_pair(plan, first, second);
    double loss = 0; /* less that of f = 0 */
    for (size_t i = 0; i < pair.count; i++)
        loss -= plan->weights[pair_row(plan, &pair, i)] * fmin(1, current->margins[pair_entry(plan, &pair, i)]);
    for (size_t i = 0; loss < *least_loss && i < pair.count; i++)
        best[pair_entry(plan, &pair, i)] = current->margins[pair_entry(plan, &pair, i)];
    *least_loss = fmin(*least_loss, loss);
}

const double *head_start_find(Run *run, Arena *arena, const Request *request, const Plan *plan) {
    size_t n_classes = plan->classes.count, entries = plan->count * row_width(n_classes);
    const Match *matches = match_sources(run, arena, request, &plan->classes);
    SourceMargins current = {plan, NULL, arena_buffer(arena, entries, sizeof(double))};
    double *best = arena_buffer(arena, entries, sizeof *best);
    double *losses = arena_array(arena, pair_count(n_classes), sizeof *losses);
    if (!matches || !run_granted(run, arena))
        return NULL;
    for (size_t i = 0; i < entries; i++)
        best[i] = NAN;
    for (current.match = matches; current.match < matches + request->n_sources; current.match++) {
        Outcome outcome = match_outcome(current.match);
        if (outcome != SOURCE_USED && outcome != SOURCE_NO_ROWS)
            continue;
        if (!source_decide(run, current.match->source, (Visit){plan->rows, plan->count, note_margins, &current}))
            return NULL;
        for (size_t a = 0; a < n_classes; a++)
            for (size_t b = a + 1; b < n_classes; b++)
                take_if_better(&current, a, b, &losses[pair_index(n_classes, a, b)], best);
    }
    return best;
}
