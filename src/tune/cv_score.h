/* Cross-validates one plan under changing settings. A row is held out by a bound of 0, so all folds share one kernel
 * matrix, and each solve starts where the same fold's last one ended. Only the data's own rows are held out. */
#ifndef ACCGEN_TUNE_CV_SCORE_H
#define ACCGEN_TUNE_CV_SCORE_H

#include "fit/pairs.h"

typedef struct {
    Run *run;
    const Settings *settings;
    Plan plan; /* the caller changes its cost, gamma, method's parameter or context between scores */
    size_t n_folds, n_judged;
    size_t *fold_of; /* per row; n_folds or more for one that is never held out */
    bool looks_forward;
    double *shares;  /* per row: its part in the metric */
    double *betas;   /* per fold, then pair */
    size_t *offsets; /* of each pair's betas in a fold */
    double *margins; /* by pair_entry: y f(x) of the held-out rows, which in a regression is f(x) */
    PairResult *pairs;
    uint8_t *states; /* per fold and pair: how its betas lay against their bounds */
    bool *is_idle;   /* per pair: it is no longer solved */
    Products products;
    KernelMatrix matrix;
    bool is_open;
    double last_gamma, last_method_param, last_tube, last_cost, progress;
    double rise; /* of the cost since the last score, if nothing else has changed; or 0 */
} CvScorer;

/* n_judged is 0 if no row can be held out. cv_close must follow even if this fails. */
bool cv_open(Run *run, Arena *arena, const Plan *plan, const Settings *settings, CvScorer *cv);
void cv_close(CvScorer *cv);

/* The number of held-out rows that cv->plan gets wrong, weighed as the metric says. A near miss and a near hit
 * each count about half, which makes the number far less noisy. For a regression it is a number that is as
 * telling: minus the log likelihood of the errors, halved. */
bool cv_score(CvScorer *cv, double progress, double *errors);

/* With many classes, most pairs are no row's closest rival. After a score, this leaves those out of later ones. */
void cv_drop_idle_pairs(CvScorer *cv);

#endif
