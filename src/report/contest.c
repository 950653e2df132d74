#include "report/contest.h"

#include <math.h>
#include <string.h>

static size_t count_counted(const Contest *contest) {
    return contest->classes.starts[contest->classes.count];
}

static bool weigh_rows(Arena *arena, bool has_folds, Contest *contest) {
    const Dataset *judged = contest->judged;
    if (!classes_group(contest->run, arena, judged, &contest->classes, &contest->counted))
        return false;
    size_t count = count_counted(contest);
    contest->shares = arena_buffer(arena, count, sizeof(double));
    contest->groups = arena_pick(arena, judged->keys[KEY_GROUP].of_row, contest->counted, count, sizeof(size_t));
    contest->group_sums = arena_array(arena, judged->keys[KEY_GROUP].count, sizeof(double));
    if (!run_granted(contest->run, arena))
        return false;
    for (size_t i = 0; i < count; i++)
        contest->shares[i] = dataset_weight(judged, contest->counted[i]);
    weights_to_shares(&contest->classes, contest->measure == BY_BALANCED, contest->shares);
    return !has_folds || count > contest->classes.count ||
           RUN_FAIL(contest->run, ACCGEN_ERR_ARGUMENT,
                    "with one row per class there is nothing to cross-validate; give test rows (--test)");
}

static bool is_held_out(const Contest *contest, size_t round, size_t row) {
    return !contest->folds || contest->folds[round].fold_of[row] < contest->folds[round].count;
}

/* On the rows that are judged. Under folds in time, the first never are. */
static bool measure_blind_loss(Arena *arena, Contest *contest) {
    const Dataset *judged = contest->judged;
    double *truths = arena_buffer(arena, judged->count, sizeof *truths);
    Scores scores = {.is_weighted = true};
    for (size_t round = 0; run_granted(contest->run, arena) && round < contest->n_rounds; round++) {
        for (size_t row = 0; row < judged->count; row++)
            truths[row] = is_held_out(contest, round, row) ? judged->labels[row] : (double)NAN;
        scores_add(contest->run, &scores, judged, truths);
    }
    contest->blind_loss = contest->measure == BY_R2 ? scores.errors.yy / scores.all.rows : 0.5;
    for (size_t c = 0; contest->measure != BY_R2 && c < scores.classes.count; c++)
        contest->blind_loss -= pow(scores.by_class[c].rows / scores.all.rows, 2) / 2;
    scores_free(&scores);
    if (contest->measure == BY_SKILL && !(contest->blind_loss > 1e-12)) /* one class leaves no skill to show */
        contest->measure = BY_ACCURACY;
    if (contest->measure == BY_R2 && !(contest->blind_loss > 0))
        return RUN_FAIL(contest->run, ACCGEN_ERR_ARGUMENT, "the values do not vary, so there is nothing to compare");
    return run_ok(contest->run);
}

/* One split is a test set: the rows that it does not hold out no longer count. */
static void count_only_held_out(Contest *contest) {
    double total = 0;
    for (size_t i = 0; i < count_counted(contest); i++) {
        if (is_held_out(contest, 0, contest->counted[i])) {
            if (contest->groups)
                contest->groups[contest->n_counted] = contest->groups[i];
            total += contest->shares[contest->n_counted] = contest->shares[i];
            contest->counted[contest->n_counted++] = contest->counted[i];
        }
    }
    for (size_t i = 0; i < contest->n_counted; i++)
        contest->shares[i] /= total;
}

static bool has_several_folds(const Contest *contest) {
    return contest->folds && (contest->n_rounds > 1 || contest->folds->count > 1);
}

static double measure_test_over_train(const Contest *contest) {
    double tested = 0, trained = 0;
    for (const Folds *folds = contest->folds; folds < contest->folds + contest->n_rounds; folds++) {
        for (size_t i = 0; i < count_counted(contest); i++) {
            size_t fold = folds->fold_of[contest->counted[i]];
            tested += fold < folds->count;
            if (fold != NEVER_USED)
                trained += (double)(fold == NEVER_HELD_OUT ? folds->count
                                                           : folds->count - 1 - (folds->looks_forward ? fold : 0));
        }
    }
    return tested / trained;
}

static bool deal(Arena *arena, const Settings *settings, size_t n_folds, Contest *contest) {
    const Dataset *judged = contest->judged;
    size_t units = judged->keys[KEY_GROUP].of_row ? judged->keys[KEY_GROUP].count : count_counted(contest);
    bool has_one_way = n_folds >= units || judged->keys[KEY_TIME].of_row; /* as in leave-one-out */
    contest->n_rounds = judged->n_splits ? judged->n_splits : has_one_way ? 1 : settings->repeats;
    contest->folds = arena_buffer(arena, contest->n_rounds, sizeof(Folds));
    for (size_t round = 0; run_granted(contest->run, arena) && run_ok(contest->run) && round < contest->n_rounds;
         round++) {
        if (judged->n_splits)
            folds_of_split(contest->run, arena, judged, round, &contest->folds[round]);
        else
            folds_of_dataset(contest->run, arena, judged, smaller_size(n_folds, count_counted(contest)), settings->seed,
                             round, &contest->folds[round]);
    }
    contest->test_over_train = run_ok(contest->run) ? measure_test_over_train(contest) : 0;
    return run_ok(contest->run);
}

bool contest_open(Arena *arena, const Settings *settings, size_t n_folds, Contest *contest) {
    contest->n_rounds = 1;
    if (n_folds == 1)
        return RUN_FAIL(contest->run, ACCGEN_ERR_ARGUMENT, "cross-validation needs at least 2 folds");
    if (!weigh_rows(arena, n_folds > 0, contest) || (n_folds > 0 && !deal(arena, settings, n_folds, contest)) ||
        !measure_blind_loss(arena, contest))
        return false;
    if (has_several_folds(contest))
        contest->n_counted = count_counted(contest);
    else
        count_only_held_out(contest);
    contest->differences = arena_buffer(arena, contest->n_rounds, contest->judged->count * sizeof(double));
    return run_granted(contest->run, arena);
}

Answers contest_answers(Arena *arena, const Contest *contest) {
    size_t count = contest->n_rounds * contest->judged->count;
    double *room = arena_buffer(arena, 2 * count, sizeof *room);
    for (size_t i = 0; room && i < 2 * count; i++)
        room[i] = NAN;
    return (Answers){room, room ? room + count : NULL};
}

void contest_repeat(const Contest *contest, Answers answers) {
    size_t rows = contest->judged->count;
    for (size_t round = contest->n_rounds; round-- > 0;) {
        for (size_t row = 0; row < rows; row++) {
            answers.labels[round * rows + row] = is_held_out(contest, round, row) ? answers.labels[row] : (double)NAN;
            answers.briers[round * rows + row] = is_held_out(contest, round, row) ? answers.briers[row] : (double)NAN;
        }
    }
}

static double points_for(const Contest *contest, Measure measure, const Answers *answers, size_t round, size_t row) {
    if (!answers)
        return 0;
    size_t entry = round * contest->judged->count + row;
    double error = answers->labels[entry] - contest->judged->labels[row];
    if (measure == BY_R2 || measure == BY_SKILL)
        return 100 * (1 - (measure == BY_R2 ? error * error : answers->briers[entry]) / contest->blind_loss);
    return error == 0 ? 100 : 0;
}

/* Gives each of the round's folds its part of the round's mean, times their number. */
static void add_round(const Contest *contest, Measure measure, const Answers *answers, const Answers *rival,
                      size_t round, double *differences) {
    const Folds *folds = &contest->folds[round];
    double held_out = 0;
    memset(differences, 0, folds->count * sizeof *differences);
    for (size_t i = 0; i < count_counted(contest); i++) {
        size_t row = contest->counted[i];
        if (is_held_out(contest, round, row)) {
            differences[folds->fold_of[row]] +=
                contest->shares[i] *
                (points_for(contest, measure, answers, round, row) - points_for(contest, measure, rival, round, row));
            held_out += contest->shares[i];
        }
    }
    for (size_t fold = 0; fold < folds->count; fold++)
        differences[fold] *= (double)folds->count / held_out;
}

Gain contest_gain(const Contest *contest, Measure measure, const Answers *answers, const Answers *rival) {
    double *differences = contest->differences;
    size_t count = 0;
    for (size_t round = 0; has_several_folds(contest) && round < contest->n_rounds;
         count += contest->folds[round++].count)
        add_round(contest, measure, answers, rival, round, differences + count);
    if (has_several_folds(contest))
        return gain_over_folds(differences, count, contest->test_over_train);
    for (; count < contest->n_counted; count++)
        differences[count] = points_for(contest, measure, answers, 0, contest->counted[count]) -
                             points_for(contest, measure, rival, 0, contest->counted[count]);
    return gain_over_rows(differences, contest->shares, contest->groups, contest->group_sums, count);
}

Scores contest_scores(const Contest *contest, const Answers *answers) {
    Scores scores = {.is_weighted = true};
    for (size_t round = 0; round < contest->n_rounds; round++)
        scores_add(contest->run, &scores, contest->judged, answers->labels + round * contest->judged->count);
    return scores;
}
