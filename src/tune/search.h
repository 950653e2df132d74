/* Chooses C, gamma and the method's parameter by cross-validation. */
#ifndef ACCGEN_TUNE_SEARCH_H
#define ACCGEN_TUNE_SEARCH_H

#include "fit/plan.h"

typedef struct {
    bool frees_cost, frees_gamma, frees_tube, frees_method_param;
    double usual_cost, usual_gamma; /* where it starts; 0 for values that suit the data's scale */
    bool takes_usual;               /* as they are */
    bool may_sample;                /* the plan's rows can be replaced */
    double least_cost;
    double progress; /* its part of the call's */
} SearchTask;

/* Sets those of the plan's values that the task frees. */
bool search_settings(Run *run, const SearchTask *task, const Settings *settings, Plan *plan);

/* Tries every setting of the options cost_grid and gamma_grid, and takes the best; the first on a tie. */
bool search_grid(Run *run, const Settings *settings, double progress, Plan *plan);

/* Rounds a setting, so that it can be printed and typed in again. */
double three_digits(double value);

#endif
