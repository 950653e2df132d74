#include "learn/relevance.h"

#include "base/dense.h"
#include "learn/prior.h"

#include <math.h>

/* A step takes a time that grows with the cube of the rows. So the first ones take two shares of the sample. */
enum { N_STAGES = 2, STEPS_PER_STAGE = 4, ROUGH_ROWS = 520, MOST_SHARES = 2 };
/* A stage ends with a step that promises fewer nats. */
static const double LEAST_STEP_GAIN = 1;
static const double USUAL_LINEAR[N_CODINGS] = {0.4, 0.3}, USUAL_RADIAL = 0.6, USUAL_GAMMA = 0.5;
/* Factors on those, where the basis must imitate narrow SVMs. They are radial alone, and bring vectors enough for that.
 */
static const double LINEAR_BESIDE_SVM = 0.05, GAMMA_BESIDE_SVM = 2;
/* With so many means in a class, a radial part starts with half its usual variance. */
static const double FEW_MEANS = 4;
/* Of the normal priors on the logarithms. */
static const double SPREAD_OF_VARIANCES = 2, SPREAD_OF_GAMMAS = 1, SPREAD_OF_COLUMNS = 1.2;
/* A step is its length times tanh(2 slope). The length grows while the slope keeps its sign, and halves when it turns.
 */
static const double FIRST_LENGTH = 0.6, LENGTHENING = 1.1;

/* The factors of one step towards a narrower kernel, which must gain so many nats on held-out rows. */
static const double NARROWING_LINEAR = 2, NARROWING_RADIAL = 3, NARROWING_GAMMA = 2, LEAST_GAIN = 2;
static const double HELD_OUT_VARIANCE = 8;
enum { MOST_NARROWINGS = 5 };

/* More rows resolve finer detail, so gamma grows as this power of them, for as long as the means do. */
static const double RESOLUTION_RATE = 0.15, MOST_RESOLVED_ROWS = 40000;

typedef struct {
    double logarithm; /* of its ratio to the usual value */
    double length, last_slope;
    double gain; /* that the last step promised, in nats */
} Ascent;

/* Returns the factor by which the value changes. */
static double ascend(Ascent *ascent, double slope, double spread) {
    slope -= ascent->logarithm / (spread * spread);
    double agreement = slope * ascent->last_slope;
    ascent->length = ascent->length == 0 ? FIRST_LENGTH : ascent->length * (agreement < 0 ? 0.5 : LENGTHENING);
    double step = isnan(slope) ? 0 : ascent->length * tanh(2 * slope);
    ascent->last_slope = slope;
    ascent->logarithm += step;
    ascent->gain = step * slope;
    return exp(step);
}

/* Returns the nats that it promises. */
static double take_step(const Coding *coding, const Relevances *slopes, double say, Ascent *ascents,
                        Relevances *relevances) {
    Ascent *next = ascents;
    for (size_t i = 0; i < coding->count; i++) {
        relevances->linear[i] *= ascend(next++, say * slopes->linear[i], SPREAD_OF_VARIANCES);
        relevances->radial[i] *= ascend(next++, say * slopes->radial[i], SPREAD_OF_VARIANCES);
        relevances->gammas[i] *= ascend(next++, say * slopes->gammas[i], SPREAD_OF_GAMMAS);
    }
    for (size_t c = 0; c < coding->n_columns; c++)
        relevances->columns[c] *= ascend(next++, say * slopes->columns[c], SPREAD_OF_COLUMNS);
    double total = dense_sum(relevances->columns, coding->n_columns), gain = 0;
    for (size_t c = 0; c < coding->n_columns; c++)
        relevances->columns[c] /= total;
    for (const Ascent *each = ascents; each < next; each++)
        gain += each->gain;
    return gain;
}

static bool start_usually(Run *run, Arena *arena, const Coding *coding, const Examples *examples, double unit,
                          Outlook outlook, Relevances *usual) {
    double variance = 1; /* of the coded rows */
    *usual = (Relevances){.columns = arena_buffer(arena, coding->n_columns, sizeof(double))};
    if (!coding->scalings->ramps) {
        const Row *coded = scaling_apply(run, arena, coding->scalings, true, examples->rows, examples->count);
        variance = coded ? total_variance(arena, coded, examples->count) : 1;
    }
    if (!(variance < 1e280))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the features are too large; scale them");
    variance = variance > 1e-280 ? variance : 1;
    for (size_t c = 0; usual->columns && c < coding->n_columns; c++)
        usual->columns[c] = 1 / (double)coding->n_columns;
    for (size_t i = 0; i < N_CODINGS && i < coding->count; i++) {
        usual->linear[i] = unit * USUAL_LINEAR[i] / variance * pow(LINEAR_BESIDE_SVM, outlook.narrowness);
        usual->radial[i] = unit * USUAL_RADIAL / (double)coding->count * outlook.means / (outlook.means + FEW_MEANS);
        usual->gammas[i] = USUAL_GAMMA / variance * pow(GAMMA_BESIDE_SVM, outlook.narrowness);
    }
    return run_granted(run, arena) && run_ok(run);
}

/* Some of the sample's rows, which are taken to have a function of their own. */
typedef struct {
    Arena arena, scratch; /* the second is of one step */
    Process process;
    CodedSample coded;
    Lines mean, guide, start;
    Relevances slopes;
} Share;

typedef struct {
    Run *run;
    const Coding *coding;
    const Relevances *relevances;
    const Process *process;
    size_t step; /* a share has one in so many rows */
    Share shares[MOST_SHARES];
} Climb;

static bool take_share(const Climb *climb, size_t number, Share *share) {
    Run *run = climb->run;
    Arena *arena = &share->arena;
    const Process *process = climb->process;
    size_t count = divide_up(process->examples.count - number, climb->step);
    size_t *picks = arena_buffer(arena, count, sizeof *picks);
    share->slopes.columns = arena_buffer(arena, climb->coding->n_columns, sizeof(double));
    if (!lines_new(run, arena, process->mean->count, count, &share->mean) ||
        !lines_copy(run, arena, &share->mean, &share->guide) || !lines_copy(run, arena, &share->mean, &share->start))
        return false;
    for (size_t r = 0; r < count; r++) {
        picks[r] = number + r * climb->step;
        for (size_t c = 0; c < share->mean.count; c++) {
            share->mean.at[c][r] = process->mean->at[c][picks[r]];
            share->guide.at[c][r] = process->guide->at[c][picks[r]];
        }
    }
    share->process = *process;
    share->process.mean = &share->mean;
    share->process.guide = &share->guide;
    return (examples_pick(arena, &process->examples, picks, count, &share->process.examples) ||
            run_out_of_memory(run)) &&
           sample_code(run, arena, climb->coding, &share->process.examples, &share->coded);
}

static void measure_share(void *context, size_t number) {
    Climb *climb = context;
    Share *share = &climb->shares[number];
    Mode mode;
    if ((share->process.mean || take_share(climb, number, share)) &&
        relevances_slopes(climb->run, &share->scratch, &share->coded, &share->process, climb->relevances, &mode,
                          &share->slopes)) {
        lines_mix(&share->start, 0, 1, &mode.coefficients);
        share->process.start = &share->start;
    }
    arena_recycle(&share->scratch);
}

static void add_slopes(const Coding *coding, const Relevances *slopes, Relevances *sum) {
    for (size_t i = 0; i < coding->count; i++) {
        sum->linear[i] += slopes->linear[i];
        sum->radial[i] += slopes->radial[i];
        sum->gammas[i] += slopes->gammas[i];
    }
    for (size_t c = 0; c < coding->n_columns; c++)
        sum->columns[c] += slopes->columns[c];
}

static void drop_shares(Climb *climb) {
    for (Share *share = climb->shares; share < climb->shares + MOST_SHARES; share++) {
        arena_free(&share->arena);
        arena_recycle(&share->scratch);
        *share = (Share){.scratch = share->scratch};
    }
}

static bool climb_stage(Climb *climb, const Samples *samples, size_t stage, Ascent *ascents, Relevances *relevances) {
    size_t count = samples->processes->examples.count, outputs = samples->processes->mean->count;
    climb->step = stage == 0 ? divide_up(count, ROUGH_ROWS) : count < LEAST_ROWS_IN_HALVES ? 1 : 2;
    size_t n_shares = smaller_size(climb->step, MOST_SHARES);
    double gain = INFINITY;
    for (size_t step = 0; step < STEPS_PER_STAGE && gain >= LEAST_STEP_GAIN; step++) {
        const Process *process =
            &samples
                 ->processes[(stage * STEPS_PER_STAGE + step) * samples->count / (N_STAGES * (size_t)STEPS_PER_STAGE)];
        if (step == 0 || process != climb->process)
            drop_shares(climb);
        climb->process = process;
        if (!run_continues(climb->run) || !run_tasks(climb->run, n_shares, measure_share, climb))
            return false;
        for (size_t i = 1; i < n_shares; i++)
            add_slopes(climb->coding, &climb->shares[i].slopes, &climb->shares->slopes);
        gain = take_step(climb->coding, &climb->shares->slopes, 1 / variance_unit(outputs), ascents, relevances);
    }
    return true;
}

static bool climb_evidence(Run *run, const Coding *coding, const Samples *samples, Ascent *ascents,
                           Relevances *relevances) {
    Climb climb = {run, coding, relevances};
    for (size_t stage = 0; stage < N_STAGES && run_ok(run); stage++)
        climb_stage(&climb, samples, stage, ascents, relevances);
    for (Share *share = climb.shares; share < climb.shares + MOST_SHARES; share++) {
        arena_free(&share->arena);
        arena_free(&share->scratch);
    }
    return run_ok(run);
}

/* Of every third row, under a fit to the others. */
static double held_out_loss(Run *run, const CodedSample *coded, Process process, const Relevances *relevances) {
    Arena arena = {0};
    Examples judged = process.examples;
    size_t *picks = arena_buffer(&arena, judged.count, sizeof *picks);
    Reals kernel;
    Lines slopes;
    Mode mode;
    double loss = INFINITY;
    judged.weights = arena_array(&arena, judged.count, sizeof(double));
    if (run_granted(run, &arena) && relevances_kernel(run, &arena, coded, relevances, &kernel)) {
        for (size_t r = 0; r < judged.count; r++) {
            judged.weights[r] = r % 3 == 2 ? process.examples.weights[r] : 0;
            picks[process.n_picked] = r;
            process.n_picked += r % 3 != 2;
        }
        process.picks = picks;
        process.kernels[0] = kernel;
        process.variances[0] = HELD_OUT_VARIANCE;
        if (laplace_fit(run, &arena, &process, &mode) && lines_copy(run, &arena, &mode.values, &slopes))
            loss = likelihood_loss(&judged, &mode.values, &slopes, NULL);
    }
    arena_free(&arena);
    return loss;
}

/* With many classes the evidence shuns functions that fit closely, and so takes the kernel to be too nearly linear. */
static bool narrow_by_held_out(Run *run, const Coding *coding, const Process *process, Relevances *relevances) {
    if (process->mean->count <= 2 || process->examples.count < 3 * process->mean->count)
        return true;
    Arena arena = {0};
    CodedSample coded;
    double loss = sample_code(run, &arena, coding, &process->examples, &coded)
                      ? held_out_loss(run, &coded, *process, relevances)
                      : 0;
    for (int step = 0; step < MOST_NARROWINGS && run_continues(run); step++) {
        Relevances narrower = *relevances;
        for (size_t i = 0; i < coding->count; i++) {
            narrower.linear[i] /= NARROWING_LINEAR;
            narrower.radial[i] *= NARROWING_RADIAL;
            narrower.gammas[i] *= NARROWING_GAMMA;
        }
        double next = held_out_loss(run, &coded, *process, &narrower);
        if (!(next < loss - LEAST_GAIN))
            break;
        loss = next;
        *relevances = narrower;
    }
    arena_free(&arena);
    return run_ok(run);
}

bool relevances_learn(Run *run, Arena *arena, const Coding *coding, const Samples *samples, Outlook outlook,
                      Relevances *relevances) {
    Ascent *ascents = arena_array(arena, 3 * (size_t)N_CODINGS + coding->n_columns, sizeof *ascents);
    const Process *process = samples->processes;
    bool ok = start_usually(run, arena, coding, &process->examples, variance_unit(process->mean->count), outlook,
                            relevances) &&
              climb_evidence(run, coding, samples, ascents, relevances) &&
              narrow_by_held_out(run, coding, process, relevances);
    for (size_t i = 0; ok && i < coding->count; i++)
        relevances->gammas[i] *=
            pow(fmax(1, fmin(outlook.n_rows, MOST_RESOLVED_ROWS) / (double)process->examples.count), RESOLUTION_RATE);
    return ok;
}
