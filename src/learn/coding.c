#include "learn/coding.h"

#include "base/ranking.h"

#include <math.h>

/* All columns together have at most the third number of ramps, or twice that in the fine form. */
enum { USUAL_RAMPS = 6, MOST_FINE_RAMPS = MOST_RAMPS - 1, ALL_RAMPS = 400 };
/* Nor do they have more than so many for each row. */
static const double RAMPS_PER_ROW = 4;
/* In spreads from the mean: a far value counts as if it lay here. */
static const double REACH = 4;
/* A column that hardly varies once it is coded is not blown up. */
static const double LEAST_VARIANCE = 1.0 / 16;
static const double CATEGORY_SIZE = 1.4;
/* Where the variance is spread over so many features, they are taken to share a unit, as pixels or embeddings do. */
static const double FEATURES_OF_ONE_UNIT = 30;

typedef struct {
    const CodedRows *rows;
    Features features; /* that vary */
    Moment *moments;
    bool *is_category;
    double common_spread;             /* or 0 */
    double mean_log_spread, own_part; /* how far a column's own spread is believed beside their mean */
    size_t n_ramps, n_fine_ramps;
    Ranked *sorted; /* the sample's values in one column, falling */
} Coder;

static double spread_of(const Coder *coder, size_t slot) {
    return sqrt(coder->moments[slot].squares / (double)coder->rows->n_held);
}

/* The mean of the values around a place, which come from enough rows or groups. */
static double knot_at(const Coder *coder, size_t first, bool goes_up) {
    const CodedRows *rows = coder->rows;
    size_t count = 0, n_distinct = 0;
    double sum = 0, origin = coder->sorted[first].key;
    for (size_t place = first; place < rows->n_sampled && n_distinct < larger_size(1, rows->least); count++) {
        bool is_new = true;
        for (size_t back = 1; is_new && rows->groups && back <= count; back++)
            is_new = rows->groups[coder->sorted[goes_up ? place + back : place - back].index] !=
                     rows->groups[coder->sorted[place].index];
        n_distinct += is_new;
        sum += coder->sorted[place].key - origin;
        place += goes_up ? SIZE_MAX : 1;
    }
    return origin + sum / (double)count;
}

static double variance_of_ramp(const Coder *coder, const Ramp *ramp) {
    double count = (double)coder->rows->n_sampled, origin = ramp_clip(ramp, coder->sorted->key), sum = 0, squares = 0;
    for (size_t r = 0; r < coder->rows->n_sampled; r++) {
        double value = (ramp_clip(ramp, coder->sorted[r].key) - origin) * ramp->factor;
        sum += value;
        squares += value * value;
    }
    return squares / count - pow(sum / count, 2);
}

/* Their factors come for the data's units, and leave for the scaling's. */
static void normalise(const Coder *coder, size_t slot, const Ramps *ramps) {
    double variance = 0;
    for (size_t j = 0; j < ramps->count; j++)
        variance += variance_of_ramp(coder, &ramps->at[j]);
    for (size_t j = 0; j < ramps->count; j++)
        ramps->at[j].factor *= spread_of(coder, slot) / sqrt(fmax(variance, LEAST_VARIANCE));
}

/* Knots share no row, so that none can be worked out from them. */
static void find_ramps(const Coder *coder, size_t slot, size_t most, Ramps *ramps) {
    size_t count = coder->rows->n_sampled, least = larger_size(1, coder->rows->least);
    size_t n_knots = smaller_size(most + 1, count / least);
    double low = n_knots > 1 ? knot_at(coder, count - 1, true) : 0;
    for (size_t knot = 1; knot < n_knots; knot++) {
        double high = knot_at(coder, (n_knots - 1 - knot) * (count - least) / (n_knots - 1), false);
        if (high - low > 1e-9 * spread_of(coder, slot)) {
            ramps->at[ramps->count++] = (Ramp){low, high, 1 / (high - low)};
            low = high;
        }
    }
    normalise(coder, slot, ramps);
}

static Ramp straight_ramp(const Coder *coder, size_t slot) {
    double mean = coder->moments[slot].mean, spread = spread_of(coder, slot);
    double reach = REACH * fmax(spread, coder->common_spread);
    if (coder->rows->n_held < coder->rows->least) { /* the mean and the spread would give the rows */
        reach = exp2(ceil(log2(reach)));
        mean = reach / 2 * round(2 * mean / reach);
    }
    return (Ramp){mean - reach, mean + reach, 1 / spread};
}

static void code_number(const Coder *coder, size_t slot, Ramps *forms[N_FORMS]) {
    for (size_t r = 0; r < coder->rows->n_sampled; r++)
        coder->sorted[r] = (Ranked){row_lookup(&coder->rows->sample[r], coder->features.indices[slot]), r};
    ranking_sort(coder->sorted, coder->rows->n_sampled);
    Ramp *straight = forms[CODING_STRAIGHT]->at, *within = forms[CODING_WITHIN_RANGE]->at;
    *straight = straight_ramp(coder, slot);
    normalise(coder, slot, forms[CODING_STRAIGHT]);
    *within = *straight;
    forms[CODING_RAMPS]->count = forms[CODING_FINE]->count = 0;
    find_ramps(coder, slot, larger_size(1, coder->n_ramps), forms[CODING_RAMPS]);
    find_ramps(coder, slot, larger_size(1, coder->n_fine_ramps), forms[CODING_FINE]);
    if (forms[CODING_RAMPS]->count > 0) {
        within->low = fmax(within->low, forms[CODING_RAMPS]->at->low);
        within->high =
            fmax(within->low, fmin(within->high, forms[CODING_RAMPS]->at[forms[CODING_RAMPS]->count - 1].high));
    }
    for (size_t form = 0; form < N_FORMS; form++)
        if (forms[form]->count == 0)
            forms[form]->at[forms[form]->count++] = *straight;
}

/* What a column is divided by. */
static double unit_of(const Coder *coder, size_t slot) {
    if (coder->common_spread > 0)
        return coder->common_spread;
    return spread_of(coder, slot) * exp((1 - coder->own_part) * (coder->mean_log_spread - log(spread_of(coder, slot))));
}

static bool code_columns(Arena *arena, Coder *coder, Coding *coding) {
    size_t count = coder->features.count;
    Scaling scaling = {SCALING_RAMPS, coder->features, arena_array(arena, count, sizeof(double)),
                       arena_buffer(arena, count, sizeof(double))};
    size_t rooms[N_FORMS] = {1, larger_size(1, coder->n_ramps), 1, larger_size(1, coder->n_fine_ramps)};
    Ramp *room[N_FORMS];
    for (size_t form = 0; form < N_FORMS; form++) {
        coding->scalings[form] = scaling;
        coding->scalings[form].ramps = arena_buffer(arena, count, sizeof(Ramps));
        room[form] = arena_buffer(arena, count, rooms[form] * sizeof(Ramp));
    }
    coder->sorted = arena_buffer(arena, coder->rows->n_sampled, sizeof(Ranked));
    for (size_t slot = 0; !arena->failed && slot < count; slot++) {
        Ramps *forms[N_FORMS];
        for (size_t form = 0; form < N_FORMS; form++) {
            forms[form] = &coding->scalings[form].ramps[slot];
            *forms[form] = (Ramps){1, room[form] + slot * rooms[form]};
            *forms[form]->at = (Ramp){0, 1, CATEGORY_SIZE};
        }
        scaling.spreads[slot] = coder->is_category[slot] ? 1 : unit_of(coder, slot);
        if (!coder->is_category[slot])
            code_number(coder, slot, forms);
    }
    return !arena->failed;
}

/* Lists the features that vary and are no scores, with their columns. */
static bool list_features(Run *run, Arena *arena, Coder *coder, Coding *coding) {
    const Schema *schema = coder->rows->schema;
    Features *features = &coder->features;
    coder->moments = moments_of_rows(arena, features, coder->rows->held, coder->rows->n_held);
    coder->is_category = arena_array(arena, features->count, sizeof(bool));
    coding->column_of = arena_buffer(arena, features->count, sizeof(size_t));
    TableFeature last = {0};
    size_t kept = 0;
    for (size_t slot = 0; !arena->failed && slot < features->count; slot++) {
        int32_t index = features->indices[slot];
        TableFeature feature = schema_feature(schema, index);
        if (!isfinite(coder->moments[slot].squares))
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "feature %d is too large to standardise; try the scaling 'log'",
                            index);
        if (!isnormal(coder->moments[slot].squares / (double)coder->rows->n_held) ||
            (feature.field && feature.field->score != SCORE_NONE))
            continue;
        coding->n_columns += !feature.category || feature.field != last.field;
        last = feature;
        coding->column_of[kept] = coding->n_columns - 1;
        coder->is_category[kept] = feature_is_indicator(feature);
        coder->moments[kept] = coder->moments[slot];
        features->indices[kept++] = index;
    }
    return (!arena->failed && features_of_indices(features, arena, features->indices, kept)) || run_out_of_memory(run);
}

/* Returns the number of columns that have numbers. */
static size_t find_common_spread(Coder *coder) {
    double largest = 0, sum = 0, squares = 0;
    size_t count = 0;
    for (size_t slot = 0; slot < coder->features.count; slot++)
        largest = coder->is_category[slot] ? largest : fmax(largest, spread_of(coder, slot));
    for (size_t slot = 0; slot < coder->features.count; slot++) {
        double variance = coder->is_category[slot] ? 0 : pow(spread_of(coder, slot) / largest, 2);
        sum += variance;
        squares += variance * variance;
        count += !coder->is_category[slot];
    }
    if (count > 0 && sum * sum >= FEATURES_OF_ONE_UNIT * squares)
        coder->common_spread = largest * sqrt(sum / (double)count);
    return count;
}

/* The logarithm of a spread of n rows has a variance of about 1 / 2 (n - 2). Differences between the columns that this
 * explains are not followed. */
static void pool_spreads(Coder *coder, size_t n_numbers) {
    double squares = 0, noise = 1 / fmax(1, 2 * ((double)coder->rows->n_held - 2));
    for (size_t slot = 0; slot < coder->features.count; slot++)
        coder->mean_log_spread += coder->is_category[slot] ? 0 : log(spread_of(coder, slot)) / (double)n_numbers;
    for (size_t slot = 0; slot < coder->features.count; slot++)
        squares += coder->is_category[slot] ? 0 : pow(log(spread_of(coder, slot)) - coder->mean_log_spread, 2);
    coder->own_part = squares > 0 ? fmax(0, 1 - noise * (double)n_numbers / squares) : 1;
}

/* Sparse rows are mostly counts of words, whose rare features say little of their own spreads. */
static bool keeps_proportions(const Coder *coder) {
    const CodedRows *rows = coder->rows;
    size_t count = coder->features.count, nonzeros = 0;
    for (size_t slot = 0; slot < count; slot++)
        nonzeros += coder->moments[slot].nonzeros;
    bool is_sparse = 4 * nonzeros < count * rows->n_held;
    return (count > 0 && coder->features.indices[count - 1] > MOST_RAMP_INDEX) ||
           (!rows->is_table && (coder->n_ramps == 0 || (double)count > rows->n_rows) &&
            (coder->common_spread > 0 || is_sparse));
}

bool coding_fit(Run *run, Arena *arena, const CodedRows *rows, Coding *coding) {
    Coder coder = {rows};
    *coding = (Coding){1};
    if (!rows->given && !list_features(run, arena, &coder, coding))
        return false;
    size_t n_numbers = larger_size(1, find_common_spread(&coder));
    pool_spreads(&coder, n_numbers);
    coder.n_ramps = smaller_size(USUAL_RAMPS, (size_t)fmin(ALL_RAMPS, RAMPS_PER_ROW * rows->n_rows) / n_numbers);
    coder.n_ramps = coder.n_ramps > 1 ? coder.n_ramps : 0;
    coder.n_fine_ramps =
        smaller_size(smaller_size(MOST_FINE_RAMPS, 2 * (size_t)ALL_RAMPS / n_numbers),
                     larger_size(coder.n_ramps, (size_t)(cbrt(rows->n_rows) * (double)coder.n_ramps / 9)));
    if (!rows->given && !keeps_proportions(&coder)) {
        coding->count = coder.n_ramps > 0 ? N_CODINGS : 1;
        return code_columns(arena, &coder, coding) || run_out_of_memory(run);
    }
    Scaling scaling = rows->given ? *rows->given : (Scaling){0};
    if (!scaling_drop_scores(run, arena, rows->schema, &scaling))
        return false;
    scaling.centres = arena_array(arena, scaling.features.count, sizeof(double));
    *coding = (Coding){1, {scaling, scaling, scaling, scaling}};
    return run_granted(run, arena);
}

bool coding_add(Arena *arena, const Coding *coding, CodingForm form, double size, const double *relevances,
                Scaling *scaling) {
    const Ramps *earlier = scaling->ramps, *added = coding->scalings[form].ramps;
    *scaling = coding->scalings[form];
    if (!added)
        return true;
    size_t total = 0, count = scaling->features.count;
    for (size_t slot = 0; slot < count; slot++)
        total += added[slot].count + (earlier ? earlier[slot].count : 0);
    Ramp *next = arena_buffer(arena, total, sizeof *next);
    scaling->ramps = arena_array(arena, count, sizeof(Ramps));
    for (size_t slot = 0; !arena->failed && slot < count; slot++) {
        Ramps *ramps = &scaling->ramps[slot];
        ramps->at = next;
        for (size_t j = 0; earlier && j < earlier[slot].count; j++)
            ramps->at[ramps->count++] = earlier[slot].at[j];
        for (size_t j = 0; j < added[slot].count; j++) {
            Ramp ramp = added[slot].at[j], *first = ramps->at;
            ramp.factor *= sqrt(size * relevances[coding->column_of[slot]]);
            if (ramps->count > 0 && first->low == ramp.low && first->high == ramp.high) /* as a category's are */
                first->factor = hypot(first->factor, ramp.factor);
            else
                ramps->at[ramps->count++] = ramp;
        }
        next += ramps->count;
    }
    return !arena->failed;
}
