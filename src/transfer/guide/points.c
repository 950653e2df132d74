#include "transfer/guide/points.h"

#include "base/dense.h"
#include "data/moments.h"

/* More classes than chance explains, by so many standard errors, are absent by design. */
static const double ERRORS_OF_DESIGN = 3;
/* Kept classes have so many rows in all, but at least the second number each if they can. */
enum { STANDING_ROWS = 400, LEAST_STANDING_ROWS = 2 };
/* A class's mean is taken to lie so many of the rows' spreads from their middle. */
static const double DISTANCE_OF_CLASS = 0.55;

static size_t count_classes(const Plan *plan) {
    return plan->targets ? 1 : plan->classes.count;
}

static void carry_part(const Plan *plan, const MixPart *part, size_t quota, Random *random, CarriedPoints *points) {
    Examples *all = &points->examples;
    const Match *match = part->match;
    size_t first = all->count, n_classes = count_classes(plan), n_points = match->starts[n_classes];
    for (size_t c = 0; c < n_classes; c++) {
        size_t size = match_size(match, c),
               taken = smaller_size(size, divide_up(quota * size, larger_size(1, n_points)));
        bool is_row = part->support->gives_rows && part->map.factors[c] != 0;
        for (size_t i = 0; i < taken; i++, all->count++) {
            all->rows[all->count] = match->rows[match->starts[c] + random_stratified(random, i, taken, size)];
            all->targets[all->count] = (double)c;
            all->weights[all->count] =
                is_row ? (all->rows[all->count].nature.is_guess ? GUESS_WEIGHT : 1) / (double)taken : 0;
            points->sources[all->count] = part->number;
        }
        plan->provenance.sources[part->number].gave[c] = is_row ? taken : 0;
    }
    for (size_t p = first; p < all->count; p++)
        all->weights[p] *= part->support->rank_weight * (double)(all->count - first) / (double)n_classes;
}

static double claim_of(const MixPart *part) {
    return part->support->share + 2 * part->support->rank_weight;
}

bool points_carry(Run *run, Arena *arena, const Request *request, const Plan *plan, const Mix *mix,
                  CarriedPoints *points) {
    size_t budget = request->settings->carry, most = 0;
    for (const MixPart *part = mix->parts; part < mix->parts + mix->count; part++)
        most += part->match->starts[count_classes(plan)];
    *points = (CarriedPoints){{0, arena_buffer(arena, most, sizeof(Row)), arena_buffer(arena, most, sizeof(double)),
                               arena_buffer(arena, most, sizeof(double))},
                              arena_buffer(arena, most, sizeof(size_t)),
                              arena_array(arena, mix->count + 1, sizeof(size_t))};
    Random random = random_stream(request->settings->seed, STREAM_CARRY, 0);
    double share_left = 0;
    for (size_t p = 0; p < mix->count; p++)
        share_left += claim_of(&mix->parts[p]);
    for (size_t p = 0; !arena->failed && p < mix->count; p++) {
        double share = claim_of(&mix->parts[p]), left = (double)(budget - smaller_size(budget, points->examples.count));
        carry_part(plan, &mix->parts[p], (size_t)(left * share / fmax(share, share_left)), &random, points);
        points->starts[p + 1] = points->examples.count;
        share_left -= share;
    }
    return run_granted(run, arena);
}

/* The first source that knows the class, or NULL. */
static const MixPart *part_for_class(const Mix *mix, size_t c) {
    for (const MixPart *part = mix->parts; part < mix->parts + mix->count; part++)
        if (match_joined(part->match, c) > 0)
            return part;
    return NULL;
}

static double share_of_class(const Request *request, const Plan *plan, const Mix *mix, size_t c) {
    const MixPart *part = part_for_class(mix, c);
    return part ? source_share(part->map.source, request->settings, plan->classes.labels[c]) : 0;
}

bool lacks_classes_by_design(const Request *request, const Plan *plan, const Mix *mix) {
    double expected = 0, variance = 0;
    if (plan->classes.count == plan->n_own_classes)
        return false;
    for (size_t c = 0; c < plan->classes.count; c++) {
        if (c < plan->n_own_classes && !part_for_class(mix, c))
            return true; /* rows of new classes say nothing of how common the old ones are */
        double chance = exp(-(double)plan->count * share_of_class(request, plan, mix, c));
        expected += chance;
        variance += chance * (1 - chance);
    }
    return (double)(plan->classes.count - plan->n_own_classes) - expected > ERRORS_OF_DESIGN * sqrt(variance);
}

/* A linear source's weights for a class point from the middle of the rows to that class. */
static bool row_from_weights(Arena *arena, const Term *term, size_t c, size_t n_classes, const Row *centre,
                             double distance, Row *row) {
    Features features;
    if (!features_of_rows(&features, arena, term->vectors, term->count))
        return false;
    double *weights = arena_array(arena, features.count, sizeof *weights);
    RowWriter writer = row_writer(arena, features.count + centre->count);
    if (arena->failed)
        return false;
    for (size_t v = 0; v < term->count; v++) {
        const double *outputs = term->coefficients + v * row_width(n_classes);
        double mean = dense_sum(outputs, row_width(n_classes)) / (double)n_classes;
        features_add_row(&features, &term->vectors[v], mean - (c ? outputs[c - 1] : 0), weights);
    }
    Row direction = sparse_row(weights, features.indices, features.count);
    double length = sqrt(row_dot(&direction, &direction));
    for (RowPair pair = {centre, &direction}; row_pair_next(&pair);)
        row_put(&writer, pair.index, pair.in_a + (length > 0 ? distance / length * pair.in_b : 0));
    *row = row_finish(&writer);
    return true;
}

typedef struct {
    Row centre;
    double distance;
    const MixPart *part; /* whose functions those are */
    Model functions;
} Middle;

static bool find_middle(Arena *arena, const Examples *sample, Middle *middle) {
    Features features;
    const Moment *moments = moments_of_rows(arena, &features, sample->rows, sample->count);
    RowWriter writer = row_writer(arena, moments ? features.count : 0);
    double variance = 0;
    for (size_t slot = 0; moments && !arena->failed && slot < features.count; slot++) {
        row_put(&writer, features.indices[slot], moments[slot].mean);
        variance += moments[slot].squares / (double)sample->count;
    }
    *middle = (Middle){row_finish(&writer), DISTANCE_OF_CLASS * sqrt(variance)};
    return !arena->failed;
}

/* Appends the class's rows. */
static bool stand_in(Arena *arena, const MixPart *part, size_t c, size_t most, Random *random, Middle *middle,
                     Examples *further) {
    const Match *match = part->match;
    size_t size = match_size(match, c), taken = smaller_size(size, most);
    for (size_t i = 0; i < taken; i++)
        further->rows[further->count++] = match->rows[match->starts[c] + random_stratified(random, i, taken, size)];
    if (taken > 0)
        return true;
    if (middle->part != part && !class_map_model(arena, &part->map, &middle->functions))
        return false;
    middle->part = part;
    if (middle->functions.n_terms == 0)
        return true;
    const Term *term = &middle->functions.terms[middle->functions.n_terms - 1];
    return !term->holds_weights || term->scaling.kind != SCALING_NONE || part->map.source->is_scores ||
           row_from_weights(arena, term, c, part->map.n_outputs, &middle->centre, middle->distance,
                            &further->rows[further->count++]);
}

bool stand_in_for_classes(Run *run, Arena *arena, const Request *request, const Plan *plan, const Mix *mix,
                          const Training *training, Examples *further) {
    size_t n_kept = plan->classes.count - plan->n_own_classes,
           most = larger_size(LEAST_STANDING_ROWS, STANDING_ROWS / n_kept);
    *further = (Examples){0, arena_buffer(arena, n_kept * most, sizeof(Row)),
                          arena_buffer(arena, n_kept * most, sizeof(double)),
                          arena_buffer(arena, n_kept * most, sizeof(double))};
    double known_share = 0, known_rows = 0;
    for (size_t c = 0; c < plan->n_own_classes; c++) {
        known_share += share_of_class(request, plan, mix, c);
        known_rows += part_for_class(mix, c)
                          ? dense_sum(training->held.weights + plan->classes.starts[c], class_size(&plan->classes, c))
                          : 0;
    }
    Random random = random_stream(request->settings->seed, STREAM_CARRY, 1);
    Middle middle;
    bool ok = find_middle(arena, &training->sample, &middle);
    for (size_t c = plan->n_own_classes; ok && c < plan->classes.count; c++) {
        size_t first = further->count;
        const MixPart *part = part_for_class(mix, c);
        double share = share_of_class(request, plan, mix, c), usual = training->n_rows / (double)plan->n_own_classes;
        ok = !part || stand_in(arena, part, c, most, &random, &middle, further);
        for (size_t r = first; r < further->count; r++) {
            further->targets[r] = (double)c;
            further->weights[r] = (known_share > 0 && share > 0 ? known_rows * share / known_share : usual) /
                                  (double)(further->count - first);
        }
        training->log_shares[c] = further->count > first ? 0 : ABSENT_CLASS;
    }
    return run_granted(run, arena);
}
