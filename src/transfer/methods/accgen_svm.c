/* AccGenSVM (Benavides-Prado, Koh and Riddle, IJCAI 2017). The usual dual, in which row i has the bound of Eq. 6:
 *
 *     u_i = C + B (s / |H|) c_i
 *
 * H is the sources, and s counts those that pass the gate for the pair of classes: they have both, and their divergence
 * is within the limit. c_i sums, over those, the coefficients of the K vectors of row i's class that are nearest to it.
 * The bounds do not depend on alpha, so they are all computed before the solver starts. */
#include "transfer/measure/divergence.h"
#include "transfer/measure/neighbours.h"
#include "transfer/methods/registry.h"

#include <math.h>

enum { KL, NEIGHBOURS, FEATURES, BALANCE };

static double option(const Request *request, size_t index) {
    return method_option(&METHOD_ACCGEN, request->settings, index);
}

typedef struct {
    Run *run;
    const Request *request;
    const Plan *plan;
    const Match *matches;
    Divergences divergences;
    double *raises; /* u - C: per class, then each other class, then the first class's rows */
    bool selects_features;
    double limit; /* of the gate */
} Transfer;

static double *raises_of(const Plan *plan, const double *raises, size_t own, size_t other) {
    const Classes *classes = &plan->classes;
    return (double *)raises + classes->starts[own] * row_width(classes->count) +
           coefficient_index(classes->count, 0, own, other) * class_size(classes, own);
}

/* ---- The gate ---- */

static double pair_divergence(const Transfer *transfer, size_t source, size_t a, size_t b) {
    const double *divergences = transfer->divergences.values + source * transfer->plan->classes.count;
    return (divergences[a] + divergences[b]) / 2;
}

static bool passes(const Transfer *transfer, size_t source, size_t a, size_t b) {
    return a != b && pair_divergence(transfer, source, a, b) <= transfer->limit;
}

/* ---- The bounds ---- */

/* One class's rows, against the classes from `first_other` to `end_other` - 1. */
typedef struct {
    size_t own, first_other, end_other;
    const Features *features; /* NULL for all */
    Points queries;
} Side;

/* The source's vectors that are of the side's class and belong to its pair with `other`. */
static NeighbourGroup group_against(const Transfer *transfer, Arena *arena, const Match *match, size_t own,
                                    size_t other) {
    size_t *members = arena_buffer(arena, match_size(match, own), sizeof *members), count = 0;
    double *worth = arena_buffer(arena, match_size(match, own), sizeof *worth);
    for (size_t v = 0; v < match_size(match, own) && !arena->failed; v++) {
        members[count] = v;
        worth[count] = match_strength(match, match->starts[own] + v, other);
        count += worth[count] > 0;
    }
    return (NeighbourGroup){count, members, worth, raises_of(transfer->plan, transfer->raises, own, other)};
}

static void add_source(const Transfer *transfer, Arena *arena, const Side *side, size_t source) {
    const Match *match = &transfer->matches[source];
    NeighbourGroup *groups = arena_buffer(arena, side->end_other - side->first_other, sizeof *groups);
    size_t n_groups = 0, count = match_size(match, side->own);
    for (size_t other = side->first_other; groups && other < side->end_other; other++)
        if (passes(transfer, source, side->own, other))
            groups[n_groups++] = group_against(transfer, arena, match, side->own, other);
    const Row *vectors = n_groups ? scaled_vectors(transfer->run, arena, transfer->plan, match, side->own) : NULL;
    if (vectors && side->features)
        vectors = features_restrict(side->features, arena, vectors, count);
    if (run_granted(transfer->run, arena) && vectors)
        neighbours_sum(transfer->run, &side->queries, vectors, count, groups, n_groups,
                       (size_t)option(transfer->request, NEIGHBOURS));
}

static void raise_side(const Transfer *transfer, Arena *arena, Side *side) {
    const Request *request = transfer->request;
    const Classes *classes = &transfer->plan->classes;
    const Row *rows = transfer->plan->scaled + classes->starts[side->own];
    size_t count = class_size(classes, side->own);
    if (side->features)
        rows = features_restrict(side->features, arena, rows, count);
    if (!rows || !neighbours_pack(transfer->run, arena, rows, count, &side->queries))
        return;
    for (size_t source = 0; source < request->n_sources && run_continues(transfer->run); source++) {
        Arena scratch = {0};
        add_source(transfer, &scratch, side, source);
        arena_free(&scratch);
    }
    for (size_t other = side->first_other; other < side->end_other; other++) {
        double passed = 0;
        for (size_t source = 0; source < request->n_sources; source++)
            passed += passes(transfer, source, side->own, other);
        for (size_t row = 0; passed > 0 && row < count; row++)
            raises_of(transfer->plan, transfer->raises, side->own, other)[row] *=
                option(request, BALANCE) * passed / (double)request->n_sources;
    }
}

/* On all features one search serves all of a class's pairs. Selected features differ from pair to pair. */
static void raise_class(void *context, size_t own) {
    const Transfer *transfer = context;
    size_t n_classes = transfer->plan->n_own_classes, step = transfer->selects_features ? 1 : n_classes;
    for (size_t other = 0; other < n_classes && run_ok(transfer->run); other += step) {
        Arena arena = {0};
        Features best;
        Side side = {own, other, other + step, transfer->selects_features ? &best : NULL, {.count = 0}};
        if (!side.features ||
            (other != own &&
             best_fisher_features(&arena, &transfer->divergences.stats[own], &transfer->divergences.stats[other],
                                  (size_t)option(transfer->request, FEATURES), &best)))
            raise_side(transfer, &arena, &side);
        run_granted(transfer->run, &arena);
        arena_free(&arena);
    }
}

static bool pose(Run *run, Arena *arena, const Plan *plan, Pair *pair) {
    (void)run;
    (void)arena;
    const double *first = raises_of(plan, plan->context, pair->first, pair->second);
    const double *second = raises_of(plan, plan->context, pair->second, pair->first);
    for (size_t i = 0; i < pair->count; i++)
        pair->bound[i] = (pair->cost + (i < pair->n_first ? first[i] : second[i - pair->n_first])) *
                         plan->weights[pair_row(plan, pair, i)];
    return true;
}

/* ---- The report ---- */

static void record_source(const Transfer *transfer, size_t source, SourceRecord *record) {
    const Classes *classes = &transfer->plan->classes;
    size_t shared = 0, passed = 0, raises = option(transfer->request, BALANCE) > 0;
    for (size_t a = 0; a < classes->count; a++) {
        for (size_t b = a + 1; b < classes->count; b++) {
            if (isnan(pair_divergence(transfer, source, a, b)))
                continue;
            shared++;
            if (passes(transfer, source, a, b)) {
                passed++;
                record->gave[a] += raises * class_size(classes, a);
                record->gave[b] += raises * class_size(classes, b);
            }
        }
    }
    record->outcome = match_outcome(&transfer->matches[source]);
    if (record->outcome == SOURCE_USED && !passed)
        record->outcome = shared ? SOURCE_DIVERGENT : SOURCE_FEW_CLASSES;
}

static void report(Run *run, const Request *request, const Plan *plan) {
    const double *raises = plan->context;
    size_t bounds = plan->count * row_width(plan->classes.count), risen = 0, used = 0;
    double total = 0;
    for (const SourceRecord *record = plan->provenance.sources; record < plan->provenance.sources + request->n_sources;
         record++) {
        used += record->outcome == SOURCE_USED;
        if (!isnan(record->divergence))
            run_say(run, ACCGEN_EVENT_NOTE, "source %s: divergence %.3g, %s the gate of %g", record->name,
                    record->divergence, record->outcome == SOURCE_USED ? "passed" : "stopped at", option(request, KL));
    }
    for (size_t i = 0; i < bounds; i++) {
        risen += raises[i] > 0;
        total += raises[i];
    }
    run_say(run, ACCGEN_EVENT_NOTE, "%zu of %zu sources passed; %zu of %zu bounds rose, by %.3g on average", used,
            request->n_sources, risen, bounds, risen ? total / (double)risen : 0);
}

static bool plan_bounds(Run *run, Arena *arena, const Request *request, Plan *plan) {
    size_t n_classes = plan->classes.count, selected = (size_t)option(request, FEATURES);
    Transfer transfer = {.run = run, .request = request, .plan = plan, .limit = option(request, KL)};
    transfer.selects_features =
        selected > 0 && selected < (size_t)request->data->largest_index + request->data->has_index_zero;
    transfer.matches = match_sources(run, arena, request, &plan->classes);
    transfer.raises = arena_array(arena, plan->count, row_width(n_classes) * sizeof(double));
    if (!divergences_measure(run, arena, plan, transfer.matches, &transfer.divergences) ||
        !run_tasks(run, request->n_sources ? plan->n_own_classes : 0, raise_class, &transfer))
        return false;
    for (size_t source = 0; source < request->n_sources; source++)
        record_source(&transfer, source, &plan->provenance.sources[source]);
    plan->pose = pose;
    plan->context = transfer.raises;
    return run_ok(run);
}

const Method METHOD_ACCGEN = {
    .name = "accgen",
    .plan = plan_bounds,
    .report = report,
    .options = {[KL] = {"kl", OWN_LIMIT, 0.3, "accgen: the greatest divergence that passes the gate"},
                [NEIGHBOURS] = {"neighbours", OWN_POSITIVE_COUNT, 3, "accgen: a row's neighbours in each source"},
                [FEATURES] = {"features", OWN_COUNT, 0,
                              "accgen: how many features the neighbour search uses; 0 is all"},
                [BALANCE] = {"balance", OWN_NOT_NEGATIVE, 1, "accgen: multiplies what a bound gains"}},
};
