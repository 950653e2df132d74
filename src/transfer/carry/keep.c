#include "transfer/carry/source_rows.h"

#include "data/row_set.h"
#include "transfer/labels.h"
#include "transfer/match.h"

#include <math.h>
#include <string.h>

/* The first source with vectors of the class that are rows, or else with any; or NULL. */
static const Source *source_of_class(const Request *request, int32_t label) {
    const Source *found = NULL;
    for (const Source *source = request->sources; source < request->sources + request->n_sources; source++) {
        for (size_t c = 0; source->flaw == SOURCE_USED && c < source->n_classes; c++) {
            if (source_label(source, request->settings, c) != label)
                continue;
            if (!source->has_points)
                found = source;
            else if (source->points.starts[c + 1] > source->points.starts[c])
                return source;
        }
    }
    return found;
}

static bool add_classes(Run *run, Arena *arena, const Request *request, bool needs_points, Plan *plan) {
    Labels known;
    if (!labels_of_sources(run, arena, request, &known))
        return false;
    Classes own = plan->classes, *all = &plan->classes;
    all->labels = arena_buffer(arena, own.count + known.count, sizeof *all->labels);
    all->starts = arena_buffer(arena, own.count + known.count + 1, sizeof *all->starts);
    if (!run_granted(run, arena))
        return false;
    memcpy(all->labels, own.labels, own.count * sizeof *own.labels);
    memcpy(all->starts, own.starts, (own.count + 1) * sizeof *own.starts);
    for (const int32_t *label = known.labels; label < known.labels + known.count; label++) {
        if (class_with_label(own.labels, own.count, *label) != NO_CLASS || class_weight(request->settings, *label) == 0)
            continue;
        if (all->count == MAX_CLASSES)
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "with those that are kept there are more than %d classes",
                            MAX_CLASSES);
        const Source *source = source_of_class(request, *label);
        if (needs_points && source && !source_has_rows(source))
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                            "the class %s cannot be kept: the vectors of source %s are weights, and not rows",
                            spell_label(request, *label).text, source->name);
        if (source || !needs_points) {
            all->labels[all->count++] = *label;
            all->starts[all->count] = plan->count;
        } else {
            run_say(run, ACCGEN_EVENT_WARNING, "the class %s cannot be kept: no source has vectors of it",
                    spell_label(request, *label).text);
        }
    }
    return true;
}

static bool add_points(Run *run, Arena *arena, const Request *request, Plan *plan) {
    const Match *matches = match_sources(run, arena, request, &plan->classes);
    size_t most = 0, count = 0;
    for (size_t s = 0; matches && s < request->n_sources; s++)
        most += matches[s].starts[plan->classes.count] - matches[s].starts[plan->n_own_classes];
    CarriedRow *carried = arena_buffer(arena, most, sizeof *carried);
    RowSet seen = row_set_new(arena, most);
    const Ranked *order = sources_by_content(arena, request->sources, request->n_sources);
    if (!matches || !run_granted(run, arena))
        return false;
    for (const Ranked *next = order; next < order + request->n_sources; next++)
        for (size_t s = next->index, c = plan->n_own_classes; c < plan->classes.count; c++)
            for (size_t v = matches[s].starts[c]; v < matches[s].starts[c + 1]; v++)
                if (row_set_add(&seen, &matches[s].rows[v], c))
                    carried[count++] = (CarriedRow){matches[s].rows[v], c, s};
    return plan_add_carried(run, arena, request->settings, plan, carried, count);
}

bool keep_classes(Run *run, Arena *arena, const Request *request, bool as_rows, Plan *plan) {
    if (!add_classes(run, arena, request, as_rows, plan))
        return false;
    for (size_t s = 0; s < request->n_sources; s++)
        plan->provenance.sources[s].gave = arena_array(arena, plan->classes.count, sizeof(size_t));
    return run_granted(run, arena) && (!as_rows || add_points(run, arena, request, plan));
}

bool keep_classes_of_used(Run *run, Arena *arena, const Request *request, bool as_rows, Plan *plan) {
    Request used = *request;
    Source *sources = arena_copy(arena, request->sources, request->n_sources, sizeof *sources);
    for (size_t s = 0; sources && !request->settings->keep && s < request->n_sources; s++)
        if (!outcome_is_use(plan->provenance.sources[s].outcome))
            sources[s].flaw = SOURCE_SURPLUS;
    used.sources = sources;
    if (!run_granted(run, arena) ||
        (keeps_classes(request->settings, true) && !keep_classes(run, arena, &used, as_rows, plan)))
        return false;
    return plan->classes.count > 1 || request->n_sources == 0 || request->in_fold ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                    "the data has only the class %s, and no source that can be used adds another%s",
                    spell(&request->data->names, plan->classes.labels[0]).text,
                    request->settings->keep ? "" : " (--keep takes the classes of all sources)");
}

void keep_limit_search(const Request *request, Plan *plan, SearchTask *task) {
    for (size_t s = 0; s < plan->provenance.n_sources; s++) {
        const Suggestion *suggested = &request->sources[s].suggested;
        if (!plan_keeps_from(plan, s) || !source_shares_space(&request->sources[s], plan->kernel.kind, &plan->scaling))
            continue;
        if (task->frees_gamma && suggested->kernel.gamma > 0) {
            plan->kernel.gamma = suggested->kernel.gamma;
            task->frees_gamma = false;
        }
        task->least_cost = fmax(task->least_cost, fmin(suggested->cost, suggested->largest_coefficient));
    }
}
