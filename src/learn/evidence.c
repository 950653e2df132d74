/* Laplace's evidence is good for two classes and misleads with many, as any evidence does where rows are not
 * independent. So it has 2 / K of the say, and the likelihood of held-out rows has the rest. */
#include "learn/evidence.h"

#include "base/dense.h"

#include <math.h>

/* A hypothesis this many nats behind the best gets no further folds. */
static const double HOPELESS = 10;
/* Lighter ones do not enter the mean. */
static const double LEAST_WEIGHT = 1e-3;
/* Folds say too little of a class with at most so many rows. */
enum { FEW_ROWS = 5 };
/* Then variances are favoured up to this one. */
static const double MOST_FAVOURED = 10;
/* Of the normal prior on the logarithm of a function's factor. */
static const double SPREAD_OF_SHARPNESS = 0.5;

typedef struct {
    Hypothesis hypothesis;
    Arena arena;
    Mode mode;
    Lines held_out;
    double sharpness, held_out_score, score, weight;
    bool is_live;
    size_t step; /* among those that differ only in their variance, which rises */
} Candidate;

typedef struct {
    Run *run;
    const Trial *trial;
    size_t count, first_fold, first_step, end_step; /* the steps are those that are being fitted */
    Candidate candidates[MOST_HYPOTHESES];
    double fold_part; /* of the say */
    bool is_weighed;
    Examples judged;                           /* the sample, with the weight 0 where a row has not been held out */
    size_t *picks[N_FOLDS], n_picked[N_FOLDS]; /* the rows that each fold trains on; none if it judges none */
} Judge;

/* With many classes, the means of few rows are mostly noise. */
static double guide_level(const Training *training, const Lines *guide, const Hypothesis *hypothesis, size_t output) {
    const Examples *sample = &training->sample;
    double noise = hypothesis->keeps_level * 3 * fmax(0, (double)training->n_outputs - 2);
    return dense_dot(sample->weights, guide->at[output], sample->count) /
           (dense_sum(sample->weights, sample->count) + noise);
}

static double offset_mean(const Hypothesis *hypothesis, double slope, double level) {
    return (hypothesis->keeps_level - slope) * level;
}

/* A slope has no unit. So for a value its variance is divided by the noise's that the hypothesis expects. */
static double expected_noise(const Process *process, const Hypothesis *hypothesis) {
    const Examples *examples = &process->examples;
    double sum = 0, squares = 0, total = dense_sum(examples->weights, examples->count);
    for (size_t r = 0; r < examples->count; r++) {
        double left = examples->targets[r] - process->mean->at[0][r];
        sum += examples->weights[r] * left;
        squares += examples->weights[r] * left * left;
    }
    return fmax(1e-8, (squares - sum * sum / total) / total / (1 + hypothesis->variance));
}

bool hypothesis_process(Run *run, Arena *arena, const Training *training, const Lines *guide,
                        const Hypothesis *hypothesis, Process *process) {
    Lines *lines = arena_buffer(arena, 2, sizeof *lines);
    if (!run_granted(run, arena) || !lines_copy(run, arena, guide, &lines[0]) ||
        !lines_copy(run, arena, guide, &lines[1]))
        return false;
    for (size_t c = 0; c < guide->count; c++) {
        double level = guide_level(training, guide, hypothesis, c);
        for (size_t r = 0; r < guide->width; r++) {
            lines[0].at[c][r] = training->log_shares[c] + hypothesis->slope * guide->at[c][r] +
                                offset_mean(hypothesis, hypothesis->slope, level);
            lines[1].at[c][r] -= level;
        }
    }
    *process = (Process){training->sample,
                         &lines[0],
                         &lines[1],
                         hypothesis->slope_variance,
                         hypothesis->offset_variance,
                         {hypothesis->variance, hypothesis->continues}};
    if (training->n_outputs == 1)
        process->slope_variance /= expected_noise(process, hypothesis);
    return true;
}

static bool open_candidate(const Judge *judge, Arena *arena, const Candidate *candidate, Process *process) {
    const Trial *trial = judge->trial;
    if (!candidate->is_live || !run_continues(judge->run) ||
        !hypothesis_process(judge->run, arena, trial->training, trial->guide, &candidate->hypothesis, process))
        return false;
    process->kernels[0] = trial->blind.at && !judge->is_weighed ? trial->blind : trial->kernel;
    process->kernels[1] = candidate->hypothesis.continues ? trial->doubt : (Reals){0};
    return true;
}

/* For a value, under the best variance of the noise. */
static double log_likelihood(const Examples *examples, const Lines *values, const Lines *room) {
    double loss = likelihood_loss(examples, values, room, NULL), total = dense_sum(examples->weights, examples->count);
    return values->count > 1 ? -loss : -total / 2 * log(loss + 1e-300);
}

static double score_at(const Judge *judge, const Lines *held_out, double logarithm, const Lines *room) {
    lines_mix(&room[0], 0, exp(logarithm), held_out);
    return log_likelihood(&judge->judged, &room[0], &room[1]) - pow(logarithm / SPREAD_OF_SHARPNESS, 2) / 2;
}

/* The most probable function of many classes is often too flat, or too sharp. So it is judged under its best factor. */
static void search_sharpness(const Judge *judge, const Lines *room, Candidate *candidate) {
    double logarithm = log(candidate->sharpness), best = score_at(judge, &candidate->held_out, logarithm, room),
           step = 0.4;
    for (int tries = 0; room->count > 2 && tries < 12 && fabs(step) > 0.03; tries++) {
        double score = score_at(judge, &candidate->held_out, logarithm + step, room);
        logarithm += score > best ? step : 0;
        step *= score > best ? 1 : -0.6;
        best = fmax(best, score);
    }
    candidate->sharpness = exp(logarithm);
    candidate->held_out_score = best;
}

static void judge_sharpness(void *context, size_t number) {
    Judge *judge = context;
    Candidate *candidate = &judge->candidates[number];
    Arena arena = {0};
    Lines room[2];
    if (candidate->is_live && lines_copy(judge->run, &arena, &candidate->held_out, &room[0]) &&
        lines_copy(judge->run, &arena, &room[0], &room[1]))
        search_sharpness(judge, room, candidate);
    arena_free(&arena);
}

static void fit_fold(void *context, size_t number) {
    Judge *judge = context;
    Candidate *candidate = &judge->candidates[number % judge->count];
    size_t fold = judge->first_fold + number / judge->count;
    const size_t *fold_of = judge->trial->training->folds.fold_of;
    Arena arena = {0};
    Process process;
    Mode mode;
    bool ok = judge->n_picked[fold] > 0 && open_candidate(judge, &arena, candidate, &process);
    process.picks = judge->picks[fold];
    process.n_picked = judge->n_picked[fold];
    ok = ok && laplace_fit(judge->run, &arena, &process, &mode);
    for (size_t c = 0; ok && c < mode.values.count; c++)
        for (size_t r = 0; r < mode.values.width; r++)
            if (fold_of[r] == fold)
                candidate->held_out.at[c][r] = mode.values.at[c][r];
    arena_free(&arena);
}

static void fit_whole(void *context, size_t number) {
    Judge *judge = context;
    Candidate *candidate = &judge->candidates[number];
    Arena arena = {0};
    Process process;
    Mode *mode = &candidate->mode;
    bool ok = candidate->step >= judge->first_step && candidate->step < judge->end_step &&
              open_candidate(judge, &arena, candidate, &process);
    process.wants_evidence = !judge->is_weighed;
    if (ok && laplace_fit(judge->run, &arena, &process, mode) &&
        lines_copy(judge->run, &candidate->arena, &mode->coefficients, &mode->coefficients))
        lines_copy(judge->run, &candidate->arena, &mode->values, &mode->values);
    arena_free(&arena);
}

static double score_of(const Judge *judge, const Candidate *candidate) {
    return candidate->score + judge->fold_part * candidate->held_out_score;
}

static void drop_hopeless(Judge *judge) {
    double best = -INFINITY;
    for (Candidate *each = judge->candidates; each < judge->candidates + judge->count; each++)
        best = fmax(best, each->weight = each->is_live ? score_of(judge, each) : -INFINITY);
    for (Candidate *each = judge->candidates; each < judge->candidates + judge->count; each++)
        each->is_live = each->weight >= best - HOPELESS;
}

/* The evidence has one peak along the variance. So once it falls and is hopeless, larger ones, which cost most, are
 * left. */
static bool fit_by_steps(Judge *judge, double say) {
    double scores[MOST_HYPOTHESES], best = -INFINITY;
    for (judge->first_step = 0; judge->first_step < MOST_CASES; judge->first_step = judge->end_step) {
        judge->end_step = judge->first_step + (judge->first_step ? 2 : 4);
        if (!run_tasks(judge->run, judge->count, fit_whole, judge))
            return false;
        for (size_t h = 0; h < judge->count; h++) {
            const Candidate *each = &judge->candidates[h];
            scores[h] = each->is_live && each->step < judge->end_step
                            ? score_of(judge, each) + say * each->mode.log_evidence
                            : (double)NAN;
            best = fmax(best, scores[h]);
        }
        for (size_t h = 2; judge->fold_part == 0 && h < judge->count; h++) {
            Candidate *each = &judge->candidates[h];
            if (each->step >= judge->end_step)
                each->is_live &= each[-1].is_live && !(scores[h - 1] < fmin(scores[h - 2], best - HOPELESS));
        }
    }
    judge->first_step = 0;
    return true;
}

static void list_folds(Arena *arena, Judge *judge) {
    const Training *training = judge->trial->training;
    const Folds *folds = &training->folds;
    for (size_t fold = 0; fold < N_FOLDS; fold++) {
        size_t *picks = judge->picks[fold] = arena_buffer(arena, training->sample.count, sizeof *picks);
        size_t n_judged = 0, count = 0;
        for (size_t r = 0; picks && r < training->sample.count; r++) {
            n_judged += folds->fold_of[r] == fold;
            if (fold_trains_on(folds->looks_forward, folds->fold_of[r], fold))
                picks[count++] = r;
        }
        judge->n_picked[fold] = n_judged > 0 ? count : 0;
    }
}

/* Returns whether those folds judge any rows. */
static bool hold_out(Judge *judge, size_t first, size_t end) {
    const Training *training = judge->trial->training;
    bool judges = false;
    for (size_t r = 0; r < training->sample.count; r++) {
        size_t fold = training->folds.fold_of[r];
        if (fold >= first && fold < end && judge->n_picked[fold] > 0) {
            judge->judged.weights[r] = training->sample.weights[r];
            judges = true;
        }
    }
    return judges;
}

/* Once a single hypothesis is left, none can be dropped, and its folds run side by side. */
static bool run_folds(Judge *judge) {
    Run *run = judge->run;
    const Training *training = judge->trial->training;
    for (size_t first = 0, end; first < N_FOLDS && run_ok(run); first = end) {
        size_t n_live = 0;
        for (const Candidate *each = judge->candidates; each < judge->candidates + judge->count; each++)
            n_live += each->is_live;
        end = n_live > 1 ? first + 1 : N_FOLDS;
        if (!hold_out(judge, first, end))
            continue;
        for (Candidate *each = judge->candidates; each < judge->candidates + judge->count; each++)
            if (each->is_live && !each->held_out.at)
                lines_new(run, &each->arena, training->n_outputs, training->sample.count, &each->held_out);
        judge->first_fold = first;
        if (run_ok(run) && run_tasks(run, (end - first) * judge->count, fit_fold, judge) &&
            run_tasks(run, judge->count, judge_sharpness, judge))
            drop_hopeless(judge);
    }
    return run_ok(run);
}

/* Folds cannot show how closely a class of a few rows keeps to them. People who have many such classes expect it to, so
 * larger variances start ahead. A row that no fold holds out still speaks of the guide. Returns the share of the rows
 * that are held out. */
static double allow_for_few_rows(Judge *judge, Arena *arena, const Lines *room) {
    const Training *training = judge->trial->training;
    const Examples *sample = &training->sample;
    double n_classes = (double)training->n_outputs, few = 0, never = 0;
    size_t *sizes = arena_array(arena, training->n_outputs, sizeof *sizes);
    Examples unjudged = {sample->count, NULL, sample->targets, arena_array(arena, sample->count, sizeof(double))};
    if (arena->failed || training->n_outputs <= 2)
        return 1;
    for (size_t r = 0; r < sample->count; r++) {
        sizes[(size_t)sample->targets[r]]++;
        unjudged.weights[r] = training->folds.fold_of[r] == NEVER_HELD_OUT ? sample->weights[r] : 0;
        never += unjudged.weights[r];
    }
    for (size_t c = 0; c < training->n_outputs; c++)
        few += (sizes[c] > 0 && sizes[c] <= FEW_ROWS) / n_classes;
    double gain = log_likelihood(&unjudged, judge->trial->guide, room) + never * log(n_classes);
    for (Candidate *each = judge->candidates; each < judge->candidates + judge->count; each++)
        each->score +=
            pow(few, 8) * log(n_classes / 2) *
                log(fmin(each->hypothesis.variance / variance_unit(training->n_outputs), MOST_FAVOURED) + 1e-3) +
            (each->hypothesis.slope > 0 ? gain : 0);
    return 1 - never / dense_sum(sample->weights, sample->count);
}

static Candidate *weigh_candidates(Judge *judge, double say) {
    Candidate *best = NULL, *end = judge->candidates + judge->count;
    double total = 0;
    for (Candidate *each = judge->candidates; each < end; each++) {
        each->score = each->is_live ? score_of(judge, each) + say * each->mode.log_evidence : (double)NAN;
        best = isfinite(each->score) && (!best || each->score > best->score) ? each : best;
    }
    for (Candidate *each = judge->candidates; best && each < end; each++) {
        each->is_live = each->score - best->score > log(LEAST_WEIGHT);
        total += each->weight = each->is_live ? exp(each->score - best->score) : 0;
    }
    for (Candidate *each = judge->candidates; best && each < end; each++)
        each->weight /= total;
    return best;
}

static void add_candidate(const Trial *trial, const Candidate *candidate, Posterior *posterior) {
    const Hypothesis *hypothesis = &candidate->hypothesis;
    const Mode *mode = &candidate->mode;
    double weight = candidate->weight, part = weight * candidate->sharpness, slope = hypothesis->slope + mode->slope;
    lines_mix(&posterior->coefficients[0], 1, part * hypothesis->variance, &mode->coefficients);
    lines_mix(&posterior->coefficients[1], 1, part * hypothesis->continues, &mode->coefficients);
    lines_mix(&posterior->values, 1, part, &mode->values);
    for (size_t c = 0; c < mode->values.count; c++) {
        double mean = offset_mean(hypothesis, slope, guide_level(trial->training, trial->guide, hypothesis, c));
        posterior->offset_means[c] += weight * mean;
        posterior->offsets[c] +=
            part * (mean + hypothesis->offset_variance * dense_sum(mode->coefficients.at[c], mode->values.width));
    }
    posterior->slope += part * slope;
    posterior->unguided += weight * (hypothesis->slope == 0);
    /* What the source did not know, beside what the hypothesis adds to that. */
    double doubt = trial->knowledge.doubt, added = hypothesis->variance + hypothesis->offset_variance;
    posterior->retained += hypothesis->slope > 0 && doubt > 0 ? weight * doubt / (doubt + added) : 0;
    posterior->mean.slope += weight * hypothesis->slope;
    posterior->mean.slope_variance += weight * hypothesis->slope_variance;
    posterior->mean.offset_variance += weight * (hypothesis->offset_variance + hypothesis->continues * doubt);
    posterior->mean.variance *=
        pow(candidate->sharpness * (hypothesis->variance + hypothesis->continues * doubt), weight);
}

/* The slopes of the loss are the weighted errors of the probabilities, or of the value. */
static void measure_errors(const Examples *judged, const Lines *held_out, const Lines *slopes, Posterior *posterior) {
    double total = dense_sum(judged->weights, judged->count), squares = 0, sizes = 0, chance = 1;
    likelihood_loss(judged, held_out, slopes, NULL);
    for (size_t c = 0; c < slopes->count; c++) {
        double share = 0;
        for (size_t r = 0; r < judged->count; r++) {
            squares += judged->weights[r] > 0 ? pow(slopes->at[c][r], 2) / judged->weights[r] : 0;
            sizes += fabs(slopes->at[c][r]);
            share += judged->targets[r] == (double)c ? judged->weights[r] / total : 0;
        }
        chance -= share * share;
    }
    posterior->skill = slopes->count > 1 && chance > 1e-9 ? 1 - squares / total / chance : (double)NAN;
    posterior->noise = total > 0 ? sizes / total : 1;
}

static bool judge_held_out(Judge *judge, Arena *arena, Candidate *best, const Lines *room, Posterior *posterior) {
    Lines *held_out = &posterior->held_out;
    posterior->judged = judge->judged;
    for (Candidate *each = judge->candidates; judge->fold_part == 0 && each < judge->candidates + judge->count; each++)
        each->is_live = each == best;
    if ((judge->fold_part == 0 && !run_folds(judge)) ||
        !lines_new(judge->run, arena, room->count, room->width, held_out))
        return false;
    double total = 0;
    for (const Candidate *each = judge->candidates; each < judge->candidates + judge->count; each++) {
        if (each->is_live && each->held_out.at) {
            total += each->weight;
            lines_mix(held_out, 1 - each->weight / total, each->sharpness * each->weight / total, &each->held_out);
        }
    }
    measure_errors(&judge->judged, held_out, room, posterior);
    return true;
}

static bool average(Judge *judge, Arena *arena, Arena *scratch, Posterior *posterior) {
    Run *run = judge->run;
    const Training *training = judge->trial->training;
    size_t outputs = training->n_outputs, count = training->sample.count;
    Lines room;
    *posterior = (Posterior){.offsets = arena_array(arena, outputs, sizeof(double)),
                             .offset_means = arena_array(arena, outputs, sizeof(double)),
                             .mean = {.variance = 1}};
    list_folds(scratch, judge);
    judge->judged = (Examples){count, NULL, training->sample.targets, arena_array(arena, count, sizeof(double))};
    if (!lines_new(run, scratch, outputs, count, &room) || !lines_new(run, arena, outputs, count, &posterior->values) ||
        !lines_new(run, arena, outputs, count, &posterior->coefficients[0]) ||
        !lines_new(run, arena, outputs, count, &posterior->coefficients[1]))
        return false;
    double say = (1 - judge->fold_part) * allow_for_few_rows(judge, scratch, &room);
    if (!run_granted(run, scratch) || (judge->fold_part > 0 && !run_folds(judge)) || !fit_by_steps(judge, say))
        return false;
    Candidate *best = weigh_candidates(judge, say);
    if (!best)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the features or a source's values are too large; scale them");
    judge->is_weighed = true;
    if (judge->trial->blind.at && !run_tasks(run, judge->count, fit_whole, judge))
        return false;
    judge->is_weighed = false;
    for (const Candidate *each = judge->candidates; each < judge->candidates + judge->count; each++)
        if (each->is_live)
            add_candidate(judge->trial, each, posterior);
    return judge_held_out(judge, arena, best, &room, posterior);
}

bool evidence_average(Run *run, Arena *arena, const Trial *trial, Posterior *posterior) {
    const Training *training = trial->training;
    Hypothesis hypotheses[MOST_HYPOTHESES];
    Arena scratch = {0};
    Judge *judge = arena_array(&scratch, 1, sizeof *judge);
    if (!judge)
        return run_out_of_memory(run);
    judge->run = run;
    judge->trial = trial;
    judge->count = hypotheses_list(&trial->knowledge, hypotheses);
    judge->fold_part = 1 - evidence_part(training);
    for (size_t h = 0; h < judge->count; h++) {
        bool goes_on = h > 0 && hypotheses[h].variance > hypotheses[h - 1].variance &&
                       hypotheses[h].slope == hypotheses[h - 1].slope &&
                       hypotheses[h].offset_variance == hypotheses[h - 1].offset_variance;
        judge->candidates[h] = (Candidate){hypotheses[h], .sharpness = 1, .score = hypotheses[h].log_weight,
                                           .is_live = true, .step = goes_on ? judge->candidates[h - 1].step + 1 : 0};
    }
    bool ok = average(judge, arena, &scratch, posterior);
    for (size_t h = 0; h < judge->count; h++)
        arena_free(&judge->candidates[h].arena);
    arena_free(&scratch);
    return ok;
}
