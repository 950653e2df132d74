#include "transfer/measure/neighbours.h"

#include "base/ranking.h"
#include "kernel/columns.h"

#include <math.h>

enum { QUERIES_AT_ONCE = 4 * TILE_ROWS_MULTIPLE };

bool neighbours_pack(Run *run, Arena *arena, const Row *rows, size_t count, Points *queries) {
    PointFormat format;
    return point_format_fit(run, arena, &(Kernel){.kind = KERNEL_CLOSENESS}, rows, count, &format) &&
           points_pack_safely(run, arena, &format, rows, count, queries);
}

typedef struct {
    const Points *queries;
    Points candidates;
    size_t wanted;
    double *best;   /* closenesses, falling */
    Ranked *nearby; /* room for every candidate */
} Search;

/* The closeness of the last of the wanted members. */
static double cut_off(const Search *search, const NeighbourGroup *group, const void *closeness) {
    double *best = search->best;
    size_t last = search->wanted - 1;
    for (size_t i = 0; i <= last; i++)
        best[i] = -INFINITY;
    for (size_t m = 0; m < group->count; m++) {
        double value = real_get(closeness, group->members[m], search->queries->format.is_double);
        if (!(value > best[last]))
            continue;
        size_t place = last;
        for (; place > 0 && best[place - 1] < value; place--)
            best[place] = best[place - 1];
        best[place] = value;
    }
    return best[last];
}

static double nearest_worth(const Search *search, const NeighbourGroup *group, size_t query, const void *closeness,
                            double error_bound) {
    double bar = group->count > search->wanted ? cut_off(search, group, closeness) - error_bound : (double)-INFINITY;
    size_t count = 0;
    for (size_t m = 0; m < group->count; m++)
        if (!(real_get(closeness, group->members[m], search->queries->format.is_double) < bar))
            search->nearby[count++].index = m;
    if (count > search->wanted) {
        for (size_t i = 0; i < count; i++)
            search->nearby[i].key = -row_squared_distance(
                &search->queries->rows[query], &search->candidates.rows[group->members[search->nearby[i].index]]);
        ranking_sort(search->nearby, count);
        count = search->wanted;
    }
    double worth = 0;
    for (size_t i = 0; i < count; i++)
        worth += group->worth[search->nearby[i].index];
    return worth;
}

static bool search_all(Run *run, Arena *arena, Search *search, const NeighbourGroup *groups, size_t n_groups) {
    const Points *queries = search->queries;
    Columns columns;
    if (!columns_pack(run, arena, (Selection){&search->candidates, NULL, 0, search->candidates.count}, &columns))
        return false;
    void *lines[QUERIES_AT_ONCE];
    if (!columns_lines(arena, &columns, smaller_size(QUERIES_AT_ONCE, queries->count), lines))
        return run_out_of_memory(run);
    for (size_t first = 0; first < queries->count && run_continues(run); first += QUERIES_AT_ONCE) {
        Selection some = {queries, NULL, first, smaller_size(QUERIES_AT_ONCE, queries->count - first)};
        if (!columns_compute(run, &columns, some, lines))
            return false;
        for (size_t query = first; query < first + some.count; query++) {
            double reach = point_length(queries, query) + search->candidates.longest;
            double error_bound = point_format_holds(&queries->format, reach)
                                     ? 8 * point_format_rounding(&queries->format, reach, reach)
                                     : (double)INFINITY;
            for (const NeighbourGroup *group = groups; group < groups + n_groups; group++)
                group->sums[query] += nearest_worth(search, group, query, lines[query - first], error_bound);
        }
    }
    return run_ok(run);
}

bool neighbours_sum(Run *run, const Points *queries, const Row *candidates, size_t n_candidates,
                    const NeighbourGroup *groups, size_t n_groups, size_t wanted) {
    Arena arena = {0};
    Search search = {.queries = queries, .wanted = wanted};
    search.best = arena_buffer(&arena, smaller_size(wanted, n_candidates), sizeof(double));
    search.nearby = arena_buffer(&arena, n_candidates, sizeof(Ranked));
    bool ok = points_pack(run, &arena, &queries->format, candidates, n_candidates, &search.candidates) &&
              search_all(run, &arena, &search, groups, n_groups);
    arena_free(&arena);
    return ok;
}
