#include "transfer/update/stack.h"

#include "base/dense.h"
#include "fit/logistic.h"

enum { N_SHARES = 6 };

/* A pair's slope may differ from the one that all share by about this part of it. */
static const double SLOPE_SPREAD = 0.25;
/* Of its offset, which is less certain by the square of the classes' log odds. */
static const double OFFSET_VARIANCE = 0.3, VARIANCE_PER_ODDS = 0.5;
/* An SVM suits classes that can be told apart, and the update those that overlap. So the log prior of a share rises
 * with the skill above this one, up to a limit, and falls as far as the guide holds as it is. */
static const double CLEAN_SKILL = 0.5, MOST_LEAD = 0.1, PRIOR_SLOPE = 20;
/* In that, the lead source's own skill counts for this many rows. */
static const double SOURCE_SKILL_ROWS = 100;
/* A share this near to 0 or 1 is not worth the vectors of the other part. */
static const double LEAST_SHARE = 0.15;

/* The rows of one pair that were held out. */
typedef struct {
    size_t n_first, count;
    double *weights, *margins, *updated; /* the last two favour the first class; the update's may be NaN */
    double tilt;                         /* the log odds that undo the classes' weights in the SVM */
} HeldOut;

typedef struct {
    Run *run;
    const Plan *plan;
    HeldOut *pairs;
    double *totals; /* per class: the weight of its own rows */
} Stacker;

static double class_factor(const Plan *plan, const Request *request, size_t c) {
    size_t row = plan->classes.starts[c];
    return plan->weights[row] / dataset_weight(request->data, plan->origins[row]);
}

/* Each class keeps its share of the weight, whichever of its rows were held out. */
static void gather_pair(const Stacker *stacker, Arena *arena, const Request *request, const Pair *pair,
                        const double *held_out, const size_t *own_rows, const Plan *own, const Update *update,
                        HeldOut *rows) {
    const Plan *plan = stacker->plan;
    size_t sizes[] = {plan_own_size(plan, pair->first), plan_own_size(plan, pair->second)}, most = sizes[0] + sizes[1];
    double *room = arena_buffer(arena, 3 * most, sizeof *room), sums[2] = {0, 0};
    if (!room)
        return;
    *rows = (HeldOut){0,
                      0,
                      room,
                      room + most,
                      room + 2 * most,
                      log(class_factor(plan, request, pair->second) / class_factor(plan, request, pair->first))};
    for (size_t i = 0; i < pair->count; i++) {
        double margin = held_out[pair_entry(plan, pair, i)];
        bool is_first = i < pair->n_first;
        /* A class's only row cannot be held out, and without it the SVM would give the other class. That counts beside
         * a larger one. */
        if (isnan(margin) && i == (is_first ? 0 : pair->n_first) && sizes[!is_first] == 1 && sizes[is_first] > 1)
            margin = -1;
        if (isnan(margin))
            continue;
        size_t origin = plan->origins[pair_row(plan, pair, i)], row = own_rows[origin];
        sums[!is_first] += rows->weights[rows->count] = dataset_weight(request->data, origin);
        rows->margins[rows->count] = is_first ? margin : -margin;
        rows->updated[rows->count++] =
            !update || row == SIZE_MAX
                ? (double)NAN
                : update->left_out[coefficient_index(own->classes.count, row, is_first ? pair->first : pair->second,
                                                     is_first ? pair->second : pair->first)];
        rows->n_first += is_first;
    }
    double totals[] = {stacker->totals[pair->first], stacker->totals[pair->second]};
    double unit = fmin(1, (double)rows->count / (totals[0] + totals[1]));
    for (size_t i = 0; i < rows->count; i++)
        rows->weights[i] *= unit * totals[i >= rows->n_first] / sums[i >= rows->n_first];
}

static bool gather(const Stacker *stacker, Arena *arena, const Request *request, const double *held_out,
                   const Plan *own, const Update *update) {
    const Plan *plan = stacker->plan;
    size_t *own_rows = arena_buffer(arena, request->data->count, sizeof *own_rows);
    if (!run_granted(stacker->run, arena))
        return false;
    for (size_t r = 0; r < request->data->count; r++)
        own_rows[r] = SIZE_MAX;
    for (size_t row = 0; row < own->count; row++)
        own_rows[own->origins[row]] = row;
    for (size_t c = 0; c < plan->n_own_classes; c++)
        stacker->totals[c] = dense_sum(own->weights + own->classes.starts[c], class_size(&own->classes, c));
    for (size_t a = 0; a < plan->n_own_classes; a++) {
        for (size_t b = a + 1; b < plan->n_own_classes; b++) {
            Pair pair = plan_pair(plan, a, b);
            gather_pair(stacker, arena, request, &pair, held_out, own_rows, own, update,
                        &stacker->pairs[pair_index(plan->classes.count, a, b)]);
        }
    }
    return run_granted(stacker->run, arena);
}

static double own_class_odds(const HeldOut *rows, size_t i, double log_odds) {
    return i < rows->n_first ? log_odds : -log_odds;
}

/* With a prior on its logarithm. A row is in K - 1 pairs, but tells about as much as in two. */
static double slope_posterior(const Stacker *stacker, double slope) {
    double sum = 0;
    for (const HeldOut *rows = stacker->pairs; rows < stacker->pairs + pair_count(stacker->plan->classes.count); rows++)
        for (size_t i = 0; i < rows->count; i++)
            sum += rows->weights[i] * log_likelihood(own_class_odds(rows, i, slope * rows->margins[i] + rows->tilt));
    return 2 / (double)stacker->plan->n_own_classes * sum - pow(log(slope / LOG_ODDS_OF_MARGIN), 2);
}

static double shared_slope(const Stacker *stacker) {
    double low = 0.01, high = 1000;
    for (int step = 0; step < 10; step++) {
        double middle = sqrt(low * high);
        *(slope_posterior(stacker, middle * 1.001) > slope_posterior(stacker, middle) ? &low : &high) = middle;
    }
    return sqrt(low * high);
}

/* Replaces the margins by the log odds that each row would get without itself. */
static bool calibrate(Run *run, const HeldOut *rows, double *slope, double *offset) {
    Arena arena = {0};
    Logistic logistic;
    double log_evidence, least = *slope / 100;
    double first = dense_sum(rows->weights, rows->n_first),
           odds = log((first + 1) / (dense_sum(rows->weights, rows->count) - first + 1)) - rows->tilt;
    bool ok = logistic_open(run, &arena, rows->n_first, rows->count, 2, rows->weights, &logistic);
    for (size_t i = 0; ok && i < rows->count; i++) {
        logistic.x.at[i][0] = rows->margins[i];
        logistic.x.at[i][1] = 1;
    }
    ok =
        ok && logistic_fit(&logistic, (double[]){*slope, *offset},
                           (double[]){pow(SLOPE_SPREAD * *slope, 2), OFFSET_VARIANCE + VARIANCE_PER_ODDS * odds * odds},
                           &log_evidence);
    if (ok) {
        *slope = fmax(least, logistic.theta[0]);
        *offset = logistic.theta[1];
        logistic_leave_out(&logistic, rows->margins);
    }
    arena_free(&arena);
    return ok;
}

static double mixed(const HeldOut *rows, size_t i, double share) {
    return isnan(rows->updated[i]) ? rows->margins[i] : share * rows->margins[i] + (1 - share) * rows->updated[i];
}

static double mean_share(const Stacker *stacker, double skill, double holding) {
    double weights[N_SHARES], share = 0;
    for (size_t k = 0; k < N_SHARES; k++) {
        double tried = (double)k / (N_SHARES - 1), sum = 0;
        for (const HeldOut *rows = stacker->pairs; rows < stacker->pairs + pair_count(stacker->plan->classes.count);
             rows++)
            for (size_t i = 0; i < rows->count; i++)
                sum += rows->weights[i] * log_likelihood(own_class_odds(rows, i, mixed(rows, i, tried)));
        weights[k] = 2 / (double)stacker->plan->n_own_classes * sum +
                     PRIOR_SLOPE * (fmin(MOST_LEAD, skill - CLEAN_SKILL) - holding) * tried;
    }
    dense_softmax(weights, N_SHARES, 1);
    for (size_t k = 0; k < N_SHARES; k++)
        share += weights[k] * (double)k / (N_SHARES - 1);

    return fmax(0, fmin(1, (share - LEAST_SHARE) / (1 - 2 * LEAST_SHARE)));
}

static double measure_skill(const Stacker *stacker, double share) {
    double squares = 0, flat = 0;
    for (const HeldOut *rows = stacker->pairs; rows < stacker->pairs + pair_count(stacker->plan->classes.count);
         rows++) {
        double first = dense_sum(rows->weights, rows->n_first), total = dense_sum(rows->weights, rows->count);
        double unseen =
            rows->count > 1 ? pow((double)rows->count / (double)(rows->count - 1), 2) : 0; /* shares without the row */
        flat += total > 0 ? unseen * first * (total - first) / total : 0;
        for (size_t i = 0; i < rows->count; i++)
            squares += rows->weights[i] * pow(logistic_function(-own_class_odds(rows, i, mixed(rows, i, share))), 2);
    }
    return flat > 0 ? 1 - squares / flat : (double)NAN;
}

bool stack_fit(Run *run, Arena *arena, const Request *request, const Plan *plan, const double *held_out,
               const Plan *own, const Update *update, double share, Stack *stack) {
    size_t n_classes = plan->classes.count, pairs = pair_count(n_classes);
    Stacker stacker = {run, plan, arena_array(arena, pairs, sizeof(HeldOut)),
                       arena_array(arena, n_classes, sizeof(double))};
    *stack = (Stack){1, arena_buffer(arena, pairs, sizeof(double)), arena_buffer(arena, pairs, sizeof(double))};
    if (!gather(&stacker, arena, request, held_out, own, update))
        return false;
    double slope = shared_slope(&stacker);
    for (size_t a = 0, number = 0; a < n_classes; a++) {
        for (size_t b = a + 1; b < n_classes; b++, number++) {
            const HeldOut *rows = &stacker.pairs[number];
            stack->slopes[number] = slope;
            stack->offsets[number] = rows->tilt;
            if (rows->count > 0 && !calibrate(run, rows, &stack->slopes[number], &stack->offsets[number]))
                return false;
        }
    }
    double clearness = fmax(measure_skill(&stacker, 0), measure_skill(&stacker, 1));
    if (update && !isnan(update->lead_skill))
        clearness = isnan(clearness) ? update->lead_skill
                                     : ((double)own->count * clearness + SOURCE_SKILL_ROWS * update->lead_skill) /
                                           ((double)own->count + SOURCE_SKILL_ROWS);
    stack->share = !update        ? 1
                   : isnan(share) ? fmax(update->least_share, mean_share(&stacker, clearness, update->holding))
                                  : share;
    stack->skill = measure_skill(&stacker, stack->share);
    return true;
}
