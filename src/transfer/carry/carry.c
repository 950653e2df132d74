#include "transfer/carry/source_rows.h"

#include "base/random.h"
#include "base/ranking.h"
#include "data/row_set.h"

#include <math.h>

/* With fewer, a source says little: better to take fewer sources. */
enum { LEAST_PER_CLASS = 20 };

typedef struct {
    size_t n_classes, budget, count;
    CarriedRow *carried;
    RowSet seen;
    Ranked *draw;    /* room for any source's vectors */
    double *margins; /* or NULL; per listed vector of a continued source, its least margin */
} Selected;

typedef struct {
    const Match *match;
    double *margins;
} OwnMargins;

static void note_margin(void *context, const RowDecisions *row) {
    const OwnMargins *own = context;
    own->margins[row->number] =
        least_margin(row->values, own->match->source->n_classes, own->match->class_of[row->number]);
}

/* A draw without replacement, with chances in proportion to the squared size of the coefficients (Efraimidis and
 * Spirakis 2006). Along a chain such draws would leave ever more rows on the wrong side, and ever less signal. So a
 * continued source gives up its worst rows instead. */
static void carry_class(Selected *selected, Random *random, const Match *match, CarriedRow vector, size_t quota) {
    size_t count = match_size(match, vector.class_index), columns = row_width(match->source->n_classes);
    for (size_t i = 0; i < count; i++) {
        size_t listed = match->starts[vector.class_index] + i;
        double strength = 1e-100, chance = ldexp((double)((random_next(random) >> 11) + 1), -53);
        for (size_t column = 0; column < columns; column++)
            strength += fabs(match->source->points.coefficients[match->vectors[listed] * columns + column]);
        selected->draw[i] =
            (Ranked){selected->margins ? selected->margins[listed] : log(chance) / (strength * strength), listed};
    }
    ranking_sort(selected->draw, count);
    size_t end = smaller_size(selected->budget, selected->count + quota);
    for (size_t i = 0; i < count && selected->count < end; i++) {
        vector.row = match->rows[selected->draw[i].index];
        if (row_set_add(&selected->seen, &match->rows[selected->draw[i].index], vector.class_index))
            selected->carried[selected->count++] = vector;
    }
}

/* The most that a class may give for all to stay within `share`: what small classes leave goes to the others. */
static size_t quota_per_class(const Selected *selected, const Match *match, const bool *fits, size_t share) {
    size_t low = 1, high = share;
    while (low < high) {
        size_t middle = (low + high + 1) / 2, total = 0;
        for (size_t c = 0; c < selected->n_classes; c++)
            total += fits[c] ? smaller_size(middle, match_size(match, c)) : 0;
        if (total <= share)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static void carry_source(Selected *selected, uint64_t seed, size_t source, const Match *match, const Evidence *evidence,
                         double part) {
    size_t left = selected->budget - selected->count, least = LEAST_PER_CLASS * evidence->n_fitting;
    if (selected->count > 0 && left < least / 2)
        return;
    size_t share = smaller_size(left, larger_size(least, (size_t)(fmin(1, part) * (double)left)));
    size_t quota = quota_per_class(selected, match, evidence->fits, share);
    Random random = random_stream(seed, STREAM_CARRY, selected->count);
    for (size_t c = 0; c < selected->n_classes; c++)
        if (evidence->fits[c])
            carry_class(selected, &random, match, (CarriedRow){.class_index = c, .source = source}, quota);
}

/* The vectors of kept classes all come along, but leave the others at least half their share. */
static size_t budget_beside_kept(const Plan *plan, size_t budget) {
    size_t kept = plan->count - plan->classes.starts[plan->n_own_classes];
    return larger_size(budget - smaller_size(budget, kept),
                       divide_up(budget * plan->n_own_classes, 2 * plan->classes.count));
}

static bool measure_margins(Run *run, Arena *arena, const Match *match, Selected *selected) {
    size_t count = match->starts[selected->n_classes];
    selected->margins = arena_buffer(arena, count, sizeof(double));
    return run_granted(run, arena) &&
           source_decide(run, match->source,
                         (Visit){match->rows, count, note_margin, &(OwnMargins){match, selected->margins}});
}

bool carry_vectors(Run *run, Arena *arena, const Request *request, const Match *matches, const Evidence *evidence,
                   Plan *plan) {
    SourceRecord *records = plan->provenance.sources;
    Ranked *queue = arena_buffer(arena, request->n_sources, sizeof *queue);
    const Ranked *order = sources_by_content(arena, request->sources, request->n_sources);
    size_t n_queued = 0, vectors = 0;
    double weight_left = 0;
    for (size_t place = 0; !arena->failed && place < request->n_sources; place++) {
        size_t s = order[place].index;
        if (outcome_is_use(records[s].outcome) && source_has_rows(&request->sources[s])) {
            queue[n_queued++] = (Ranked){records[s].weight, place};
            weight_left += records[s].weight;
            vectors += matches[s].starts[plan->n_own_classes];
        }
    }
    size_t budget = budget_beside_kept(plan, request->settings->carry), most = smaller_size(budget, vectors);
    Selected selected = {plan->n_own_classes,
                         budget,
                         0,
                         arena_buffer(arena, most, sizeof(CarriedRow)),
                         row_set_new(arena, plan->count + most),
                         arena_buffer(arena, vectors, sizeof(Ranked))};
    if (!run_granted(run, arena))
        return false;
    if (n_queued == 0)
        return true;
    for (size_t c = 0; c < plan->n_own_classes; c++)
        for (size_t row = plan->classes.starts[c]; row < plan->classes.starts[c + 1]; row++)
            row_set_add(&selected.seen, &plan->rows[row], c);
    ranking_sort(queue, n_queued);
    for (const Ranked *next = queue; next < queue + n_queued; next++) {
        size_t before = selected.count, s = order[next->index].index;
        if (evidence[s].is_continued && vectors > budget && !measure_margins(run, arena, &matches[s], &selected))
            return false;
        carry_source(&selected, request->settings->seed, s, &matches[s], &evidence[s],
                     next->key / fmax(weight_left, next->key));
        weight_left -= next->key;
        if (selected.count == before)
            records[s].outcome = SOURCE_SURPLUS;
    }
    return plan_add_carried(run, arena, request->settings, plan, selected.carried, selected.count);
}
