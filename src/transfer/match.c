#include "transfer/match.h"

#include <math.h>

static bool match_source(Arena *arena, const Source *source, const Settings *settings, const Classes *classes,
                         Match *match) {
    const SourcePoints *points = &source->points;
    size_t count = source_has_rows(source) ? points->count : 0, listed = 0, joined = 0;
    *match = (Match){.source = source};
    match->target_of = arena_buffer(arena, source->n_classes, sizeof(size_t));
    match->joined = arena_buffer(arena, source->n_classes, sizeof(size_t));
    match->join_starts = arena_array(arena, classes->count + 1, sizeof(size_t));
    match->starts = arena_array(arena, classes->count + 1, sizeof(size_t));
    match->vectors = arena_buffer(arena, count, sizeof(size_t));
    match->class_of = arena_buffer(arena, count, sizeof(size_t));
    match->rows = arena_buffer(arena, count, sizeof(Row));
    if (arena->failed)
        return false;
    for (size_t own = 0; own < source->n_classes; own++)
        match->target_of[own] = class_with_label(classes->labels, classes->count, source_label(source, settings, own));
    for (size_t c = 0; c < classes->count; c++) {
        for (size_t own = 0; own < source->n_classes; own++) {
            if (match->target_of[own] != c)
                continue;
            match->joined[joined++] = own;
            for (size_t v = count ? points->starts[own] : 0; count && v < points->starts[own + 1]; v++) {
                match->vectors[listed] = v;
                match->class_of[listed] = own;
                match->rows[listed++] = points->rows[v];
            }
        }
        match->join_starts[c + 1] = joined;
        match->starts[c + 1] = listed;
        match->shared += match_knows(match, c);
    }
    return true;
}

Match *match_sources(Run *run, Arena *arena, const Request *request, const Classes *classes) {
    Match *matches = arena_array(arena, request->n_sources, sizeof *matches);
    for (size_t s = 0; s < request->n_sources && !arena->failed; s++)
        match_source(arena, &request->sources[s], request->settings, classes, &matches[s]);
    return run_granted(run, arena) ? matches : NULL;
}

Outcome match_outcome(const Match *match) {
    if (match->source->flaw != SOURCE_USED)
        return match->source->flaw;
    if (match->shared < 2)
        return SOURCE_FEW_CLASSES;
    return match->source->has_points ? SOURCE_USED : SOURCE_NO_ROWS;
}

double match_strength(const Match *match, size_t listed, size_t against) {
    const Source *source = match->source;
    double strength = 0;
    for (size_t other = 0; other < source->n_classes; other++)
        if (match->target_of[other] == against)
            strength += fabs(source->points.coefficients[coefficient_index(source->n_classes, match->vectors[listed],
                                                                           match->class_of[listed], other)]);
    return strength;
}

double match_margin(const Match *match, const double *values, size_t a, size_t b) {
    double best = -INFINITY;
    for (size_t i = match->join_starts[a]; i < match->join_starts[a + 1]; i++) {
        double worst = INFINITY;
        for (size_t j = match->join_starts[b]; j < match->join_starts[b + 1]; j++) {
            size_t own = match->joined[i], other = match->joined[j];
            double value = values[pair_index(match->source->n_classes, own, other)];
            value = own < other ? value : -value;
            worst = value < worst ? value : worst;
        }
        best = worst > best ? worst : best;
    }
    return isfinite(best) ? best : 0;
}
