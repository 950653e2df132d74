/* The options as plain values. Their names, defaults and ranges are in api/options.c. */
#ifndef ACCGEN_BASE_SETTINGS_H
#define ACCGEN_BASE_SETTINGS_H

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
    OPTION_TUNE,
    OPTION_COST_GRID,
    OPTION_GAMMA_GRID,
    OPTION_METRIC,
    OPTION_METHOD,
    OPTION_MAP,
    OPTION_KEEP,
    OPTION_START,
    OPTION_CARRY,
    OPTION_SOURCE,
    OPTION_SOURCE_WEIGHTS,
    OPTION_REPEATS,
    OPTION_ENCODING,
    OPTION_HEADER,
    OPTION_DECIMAL,
    OPTION_LABEL,
    OPTION_IGNORE,
    OPTION_MISSING,
    OPTION_RELABEL,
    OPTION_THREADS,
    OPTION_SEED,
    OPTION_CATEGORICAL,
    OPTION_ID,
    OPTION_VECTORS,
    OPTION_THRESHOLD,
    OPTION_BLEND,
    OPTION_TYPE,
    OPTION_NU,
    OPTION_EPSILON,
    OPTION_MAX_VECTORS,
    OPTION_NUMERIC,
    OPTION_CASE,
    OPTION_GROUP,
    OPTION_TIME,
    OPTION_BY,
    OPTION_POSITIVE,
    OPTION_DATES,
    OPTION_SKIP,
    OPTION_CONFIDENCE,
    OPTION_COUNT
} Option;

/* Values of `gamma` that stand for a rule. */
#define GAMMA_BY_FEATURES 0.0
#define GAMMA_BY_VARIANCE (-1.0)

/* In the order of LIBSVM's -s. Files hold the names. */
typedef enum { SVM_C_SVC, SVM_NU_SVC, SVM_ONE_CLASS, SVM_EPSILON_SVR, SVM_NU_SVR } SvmType;

extern const char *const SVM_TYPE_NAMES[]; /* ends in NULL */

static inline bool type_is_classifier(int type) {
    return type <= SVM_NU_SVC;
}

static inline bool type_is_regression(int type) {
    return type >= SVM_EPSILON_SVR;
}

/* Whether a model of one type can be a source for the other. */
static inline bool types_agree(int a, int b) {
    return type_is_classifier(a) == type_is_classifier(b) && type_is_regression(a) == type_is_regression(b);
}

typedef enum { METRIC_ACCURACY, METRIC_BALANCED } Metric;

typedef struct {
    int32_t label;
    double value;
    const char *label_text, *value_text; /* as they were given */
} Labelled;

typedef struct {
    const char **items;
    size_t count, room;
} TextList;

typedef enum { HEADER_AUTO, HEADER_YES, HEADER_NO } HeaderChoice;
typedef enum { CASE_AUTO, CASE_KEEP, CASE_MERGE } CaseChoice;
typedef enum { DATES_AUTO, DATES_DMY, DATES_MDY, DATES_YMD } DateOrder;
typedef enum { DECIMAL_AUTO, DECIMAL_POINT, DECIMAL_COMMA } Decimal;

typedef struct {
    Labelled *items;
    size_t count, room;
} LabelledList;

enum { MOST_METHODS = 16, OWN_OPTIONS = 4 };

/* A choice is the number of its name in the option's list. */
typedef struct {
    bool given[OPTION_COUNT];
    int type;
    double nu, epsilon;
    int kernel;
    size_t degree;
    double gamma, coef0, cost;
    LabelledList weights;
    int balanced, probability, scale;
    double tolerance;
    int shrinking;
    size_t max_iterations;
    double cache, confidence;
    int tune, metric, method;
    bool searches_briefly; /* no option: for compare, which repeats the search in every fold and for every method */
    const char *cost_grid, *gamma_grid; /* or NULL */
    LabelledList maps;
    int keep, starts_from_sources, vectors_are_weights;
    size_t carry;
    size_t blend;                                  /* 0 or 1 for none */
    size_t max_vectors;                            /* 0 for any number */
    const char *source, *source_weights;           /* or NULL */
    double own[MOST_METHODS][OWN_OPTIONS];         /* the options that methods declare; NaN unless given */
    const char *encoding, *label, *id, *threshold; /* or NULL */
    const char *group, *time, *by, *positive;      /* or NULL */
    const char *skipped_lines;                     /* or NULL */
    int header, decimal, letter_case, date_order;
    TextList ignored, numeric, categorical, missing, relabelled;
    size_t repeats, threads, seed;
} Settings;

static inline Metric metric_of(const Settings *settings) {
    if (settings->given[OPTION_METRIC])
        return (Metric)settings->metric;
    return settings->balanced ? METRIC_BALANCED : METRIC_ACCURACY;
}

/* auto keeps the classes of the sources that it uses, unless the option says no. */
static inline bool keeps_classes(const Settings *settings, bool is_auto) {
    return settings->keep || (is_auto && !settings->given[OPTION_KEEP]);
}

/* A mean of two would show one row to whoever has the other. */
enum { USUAL_BLEND = 3 };

static inline void set_blend(Settings *settings, size_t blend) {
    settings->blend = blend;
    settings->given[OPTION_BLEND] = true;
}

static inline double class_weight(const Settings *settings, int32_t label) {
    double weight = 1;
    for (size_t i = 0; i < settings->weights.count; i++)
        if (settings->weights.items[i].label == label)
            weight *= settings->weights.items[i].value;
    return weight;
}

/* The label that a source's label stands for in the target. */
static inline int32_t mapped_label(const Settings *settings, int32_t label) {
    for (size_t i = 0; i < settings->maps.count; i++)
        if (settings->maps.items[i].label == label)
            return (int32_t)settings->maps.items[i].value;
    return label;
}

#endif
