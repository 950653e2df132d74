#include "transfer/guide/mix.h"

#include "data/moments.h"

static bool guides_class(const Plan *plan, const MixPart *part, size_t c) {
    return plan->targets || (c < plan->n_own_classes ? part->support->fits[c] : match_joined(part->match, c) > 0);
}

/* In each class, the shares of the sources that guide it add up to 1. */
static void weigh_classes(const Plan *plan, const Training *training, double *factors, const Mix *mix) {
    const Units *units = &training->units;
    for (size_t c = 0; c < training->n_outputs; c++) {
        double total = 0;
        for (const MixPart *part = mix->parts; part < mix->parts + mix->count; part++)
            total += guides_class(plan, part, c) ? part->support->share : 0;
        for (size_t p = 0; p < mix->count; p++) {
            const Calibration *calibration = &mix->parts[p].support->calibration;
            double share = guides_class(plan, &mix->parts[p], c) ? mix->parts[p].support->share / total : 0;
            factors[p * training->n_outputs + c] = share * calibration->slope / units->spread;
            mix->offsets[c] += -share * calibration->slope * units->level / units->spread;
        }
    }
}

/* A few rows lie beyond the range of any sample, and many of those that were picked for their variety. */
static bool has_left_basis(const Source *source, const Training *training) {
    static const double MOST_BEYOND = 0.25, ROWS_BEYOND = 6;
    double count = (double)training->n_sampled;
    return source_share_beyond(source, training->sample.rows, training->n_sampled) >
           MOST_BEYOND + ROWS_BEYOND / fmin(count, source->n_rows);
}

/* Values say so much that even a few from another place make a better basis than the source's, unless that was made
 * for an update already. Classes do not. */
static bool suits_rows(const MixPart *part, const Training *training) {
    const Source *source = part->map.source;
    return training->n_rows <= source->n_rows &&
           (part->support->is_same_place || training->n_outputs > 1 || source->has_earlier_basis) &&
           !has_left_basis(source, training);
}

static void choose_entries(const Request *request, const Training *training, Mix *mix) {
    const Settings *settings = request->settings;
    size_t most = settings->max_vectors ? settings->max_vectors : SIZE_MAX;
    for (MixPart *part = mix->parts; part < mix->parts + mix->count; part++) {
        const Source *source = part->map.source;
        bool hides_enough =
            source->least_members >= settings->blend && (!source->has_basis || source->blend >= settings->blend);
        bool may_stay = class_map_is_linear(&part->map) && (hides_enough || settings->blend < 2);
        /* Bare margins are worth less than their points, and those need means in the basis. */
        may_stay &= source->has_log_odds || !part->support->gives_rows || part->support->is_same_place;
        size_t room = source->has_points ? smaller_size(settings->carry, most / 2) : most / 2;
        if (may_stay && part == mix->parts && source->has_basis && source->n_vectors + training->n_outputs <= most &&
            !settings->given[OPTION_SCALE] && suits_rows(part, training))
            part->entry = ENTRY_BASIS;
        else
            part->entry = (may_stay && mix->n_copied + source->n_vectors <= room) || source->is_scores ? ENTRY_COPIED
                                                                                                       : ENTRY_IMITATED;
        if (part->entry == ENTRY_COPIED && part == mix->parts && source->has_basis && source->has_earlier_basis)
            part->entry = ENTRY_RENEWED;
        mix->n_copied += part->entry == ENTRY_COPIED || part->entry == ENTRY_RENEWED ? source->n_vectors : 0;
    }
}

static double variance_under(Run *run, Arena *arena, const Source *source, const Row *rows, size_t count) {
    const Row *scaled = scaling_apply(run, arena, source->suggested.scaling, true, rows, count);
    return scaled ? total_variance(arena, scaled, count) : 0;
}

/* What a radial kernel has beyond its linear part grows with the square of gamma, in units of the rows' variance. */
static double narrowness_of(Run *run, const Examples *sample, const MixPart *part) {
    const Source *source = part->map.source;
    if (part->entry != ENTRY_IMITATED || source->has_basis || !source->has_points ||
        source->suggested.kernel.kind != KERNEL_RBF)
        return 0;
    Arena arena = {0};
    double variance = fmax(variance_under(run, &arena, source, source->points.rows, source->points.count),
                           variance_under(run, &arena, source, sample->rows, sample->count)); /* means vary less */
    run_granted(run, &arena);
    arena_free(&arena);
    return pow(fmin(1, source->suggested.kernel.gamma * variance), 2);
}

bool mix_form(Run *run, Arena *arena, const Request *request, const Plan *plan, const Training *training,
              const Support *support, Mix *mix) {
    size_t n_sources = request->n_sources, n_outputs = training->n_outputs;
    const Match *matches = match_sources(run, arena, request, &plan->classes);
    const Ranked *by_content = sources_by_content(arena, request->sources, n_sources);
    Ranked *order = arena_buffer(arena, n_sources, sizeof *order);
    double *factors = arena_buffer(arena, n_sources, n_outputs * sizeof *factors);
    *mix = (Mix){0, arena_buffer(arena, n_sources, sizeof(MixPart)), arena_array(arena, n_outputs, sizeof(double))};
    if (!run_granted(run, arena))
        return false;
    for (size_t place = 0; place < n_sources; place++)
        order[place] = (Ranked){support[by_content[place].index].share, place};
    ranking_sort(order, n_sources);
    for (; mix->count < n_sources && order[mix->count].key > 0; mix->count++) {
        size_t s = by_content[order[mix->count].index].index;
        mix->parts[mix->count] =
            (MixPart){s,
                      &support[s],
                      &matches[s],
                      {&request->sources[s], matches[s].target_of, n_outputs, factors + mix->count * n_outputs}};
    }
    weigh_classes(plan, training, factors, mix);
    choose_entries(request, training, mix);
    for (const MixPart *part = mix->parts; part < mix->parts + mix->count; part++)
        mix->narrowness += part->support->share * narrowness_of(run, &training->sample, part);
    return run_ok(run);
}

bool mix_add_values(Run *run, const Mix *mix, const Row *rows, const Lines *values) {
    for (size_t c = 0; c < values->count; c++)
        for (size_t r = 0; r < values->width; r++)
            values->at[c][r] += mix->offsets[c];
    for (const MixPart *part = mix->parts; part < mix->parts + mix->count; part++)
        if (!class_map_add_values(run, &part->map, rows, values))
            return false;
    centre_classes(values);
    return true;
}
