/* The rows that compare judges by, and each contender's gain over another on them. */
#ifndef ACCGEN_REPORT_CONTEST_H
#define ACCGEN_REPORT_CONTEST_H

#include "report/scores.h"
#include "report/significance.h"
#include "train/cross_validate.h"

/* All are in percent. Skill is the part of the class shares' Brier score that is taken off. */
typedef enum { BY_ACCURACY, BY_BALANCED, BY_R2, BY_SKILL } Measure;

/* Every contender answers each judged row at most once in each round. With a test set there is one round, and no folds.
 */
typedef struct {
    Run *run;
    const Dataset *judged;
    Measure measure;
    size_t n_rounds;
    Folds *folds;           /* per round; NULL with a test set */
    double test_over_train; /* of a fold's rows */
    double blind_loss;      /* of knowing only the mean value, or the classes' shares */
    Classes classes;
    size_t n_counted;
    size_t *counted;                  /* the judged rows of positive weight, by class */
    double *shares;                   /* per counted row: its part in the measure */
    size_t *groups;                   /* per counted row, or NULL */
    double *differences, *group_sums; /* room */
} Contest;

/* The first three fields must be set. With 0 folds the judged rows are a test set. */
bool contest_open(Arena *arena, const Settings *settings, size_t n_folds, Contest *contest);

/* Per round, and then judged row; all NaN. */
Answers contest_answers(Arena *arena, const Contest *contest);
/* Takes the first round's answers for every row that any round holds out. */
void contest_repeat(const Contest *contest, Answers answers);

/* `rival` is NULL for one with no points. */
Gain contest_gain(const Contest *contest, Measure measure, const Answers *answers, const Answers *rival);

/* scores_free must follow. */
Scores contest_scores(const Contest *contest, const Answers *answers);

#endif
