/* The options as plain values. Their names, defaults and ranges are in api/options.c. */
#ifndef ACCGEN_MODEL_SETTINGS_H
#define ACCGEN_MODEL_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    OPTION_KERNEL,
    OPTION_DEGREE,
    OPTION_GAMMA,
    OPTION_COEF0,
    OPTION_COST,
    OPTION_WEIGHT,
    OPTION_CLASS_WEIGHT,
    OPTION_PROBABILITY,
    OPTION_SCALE,
    OPTION_TOLERANCE,
    OPTION_SHRINKING,
    OPTION_MAX_ITERATIONS,
    OPTION_CACHE,
    OPTION_METHOD,
    OPTION_KL,
    OPTION_NEIGHBOURS,
    OPTION_FEATURES,
    OPTION_BALANCE,
    OPTION_THREADS,
    OPTION_SEED,
    OPTION_COUNT
} Option;

/* Values of `gamma` that stand for a rule. */
#define GAMMA_BY_FEATURES 0.0
#define GAMMA_BY_VARIANCE (-1.0)

typedef struct {
    int32_t label;
    double factor;
} ClassWeight;

/* A choice is the number of its name in the option's list. */
typedef struct {
    uint64_t given; /* a bit for each option that was set */
    int kernel;
    size_t degree;
    double gamma, coef0, cost;
    ClassWeight *weights;
    size_t n_weights;
    int balanced, probability, scale;
    double tolerance;
    int shrinking;
    size_t max_iterations;
    double cache;
    int method;
    double kl;
    size_t neighbours, features;
    double balance;
    size_t threads, seed;
} Settings;

static inline bool is_given(const Settings *settings, Option option) {
    return settings->given >> option & 1;
}

#endif
