/* Other units multiply a column's size and its spread alike, which a shift between domains seldom does. */
#include "transfer/measure/warnings.h"

#include "base/ranking.h"
#include "transfer/measure/feature_stats.h"

#include <math.h>
#include <stdio.h>

enum { LEAST_ROWS = 4, MOST_NAMED = 3 };
/* A ratio stands out by its size alone, or by less if the two sides' values also lie apart. */
static const double PLAIN_RATIO = 8, LEAST_RATIO = 2, LEAST_GAP = 2;
static const double MOST_MISMATCH = 4;

/* The data's size over the source's, or 1 if their units may be the same. */
static double unit_ratio(const Moment *ours, size_t n_ours, const Moment *theirs, size_t n_theirs) {
    if (4 * ours->nonzeros < 3 * n_ours || 4 * theirs->nonzeros < 3 * n_theirs)
        return 1;
    double own_spread = sqrt(ours->squares / (double)n_ours), their_spread = sqrt(theirs->squares / (double)n_theirs);
    double size = hypot(ours->mean, own_spread) / hypot(theirs->mean, their_spread), spread = own_spread / their_spread;
    bool lie_apart =
        ours->mean * theirs->mean > 0 && fabs(ours->mean - theirs->mean) > LEAST_GAP * (own_spread + their_spread);
    bool stands_out = fabs(log(size)) > log(lie_apart ? LEAST_RATIO : PLAIN_RATIO);
    return stands_out && fabs(log(spread / size)) < log(MOST_MISMATCH) ? size : 1;
}

static void warn(Run *run, const Request *request, const Source *source, int32_t index, double ratio) {
    const Schema *schema = request->data->schema;
    char title[100];
    snprintf(title, sizeof title, "feature %d", index);
    for (size_t c = 0; schema && c < schema->count; c++) {
        const Field *field = &schema->fields[c];
        if (field->role == ROLE_NUMBER && field->first + 1 == (size_t)index)
            snprintf(title, sizeof title, *field->name ? "column %zu (%.60s)" : "column %zu", c + 1, field->name);
    }
    run_say(run, ACCGEN_EVENT_WARNING, "%s is %.3g times as large in the data as in source %s; is it in other units?",
            title, ratio, source->name);
}

static void check_source(Run *run, const Request *request, const FeatureStats *ours, const Source *source,
                         const FeatureStats *theirs) {
    Ranked odd[MOST_NAMED];
    size_t n_odd = 0;
    for (size_t slot = 0; slot < ours->features.count; slot++) {
        int32_t index = ours->features.indices[slot], their_slot = features_slot(&theirs->features, index);
        double ratio = their_slot < 0 || schema_feature(request->data->schema, index).gap
                           ? 1
                           : unit_ratio(&ours->moments[slot], ours->count, &theirs->moments[their_slot], theirs->count);
        if (ratio != 1 && n_odd++ < MOST_NAMED)
            odd[n_odd - 1] = (Ranked){ratio, (size_t)index};
    }
    if (n_odd > MOST_NAMED && n_odd == ours->features.count) /* the source as a whole is on another scale */
        return;
    for (size_t i = 0; i < smaller_size(n_odd, MOST_NAMED); i++)
        warn(run, request, source, (int32_t)odd[i].index, odd[i].key);
}

bool check_column_units(Run *run, const Request *request) {
    Arena arena = {0};
    FeatureStats ours, theirs;
    bool ok = request->data->count >= LEAST_ROWS &&
              feature_stats_measure(&arena, request->data->rows, request->data->count, &ours);
    for (const Source *source = request->sources; ok && source < request->sources + request->n_sources; source++) {
        Arena scratch = {0};
        const SourcePoints *points = &source->points;
        if (source_has_rows(source) && points->count >= LEAST_ROWS &&
            feature_stats_measure(&scratch, points->rows, points->count, &theirs))
            check_source(run, request, &ours, source, &theirs);
        ok = run_granted(run, &scratch) && run_continues(run);
        arena_free(&scratch);
    }
    run_granted(run, &arena);
    arena_free(&arena);
    return run_ok(run);
}
