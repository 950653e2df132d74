/* A model, exported by accgen. A row x has model_FEATURES numbers. Link with -lm. */
#ifndef model_ACCGEN_H
#define model_ACCGEN_H

#include <math.h>

#define model_FEATURES 5
#define model_CLASSES 2
#define model_PAIRS 1

static const char *const model_labels[] = {
    "owl",
    "elk",
};
/* A category is a feature that is 1 or 0. NAN marks a missing value. */
static const char *const model_features[model_FEATURES] = {
    "size", "tint=grey", "tint=red", "tint=tan", "age",
};
static const double model_rho[] = {
    0.41678008700730179,
};
static const double model_fills[] = {
    4.0999999999999996, 0.20000000000000001, 0.40000000000000002, 0.40000000000000002, 4.833333333333333,
};

static inline double model_feature(const double *x, long j) {
    int is_missing = x[j] != x[j], is_number = 1;
    is_number &= j + 1 <= 1 || j >= 4;
    is_missing |= x[j] == -9;
    if (x[j] != x[j] || (is_missing && is_number))
        return model_fills[j];
    return x[j];
}

static inline long model_pair(long a, long b) {
    long first = a < b ? a : b, second = a < b ? b : a;
    return first * (2 * model_CLASSES - first - 1) / 2 + second - first - 1;
}

static const double model_centres_0[] = {
    4.0999999999999996, 0.20000000000000001, 0.40000000000000002, 0.40000000000000002, 4.833333333333333,
};
static const double model_factors_0[] = {
    0.33583024712973381, 1, 1, 1, 0.37426971693108324,
};
static const double model_vectors_0[] = {
    -0.70524351897244086,
    0,
    0,
    0,
    0,
    -0.87315864253730779,
    -0.20000000000000001,
    -0.40000000000000002,
    0.59999999999999998,
    0,
    0.97390771667622811,
    -0.20000000000000001,
    -0.40000000000000002,
    0.59999999999999998,
    0,
    1.6455682109356957,
    -0.20000000000000001,
    0.59999999999999998,
    -0.40000000000000002,
    0,
    0,
    0.80000000000000004,
    -0.40000000000000002,
    -0.40000000000000002,
    0,
};
static const double model_coefficients_0[] = {
    3.1393281723716822, 0.056207000232104967, -0.6986174883456403, -0.198641522892407, -2.2982761613657408,
};
static const long model_starts_0[] = {0, 2, 5};

static inline void model_add_term_0(const double *x, double *f) {
    double z[model_FEATURES], k;
    long a, b, j, v;
    for (j = 0; j < model_FEATURES; j++)
        z[j] = model_feature(x, j);
    for (j = 0; j < model_FEATURES; j++)
        z[j] = (z[j] - model_centres_0[j]) * model_factors_0[j];
    for (a = 0; a < model_CLASSES; a++) {
        for (v = model_starts_0[a]; v < model_starts_0[a + 1]; v++) {
            const double *vector = model_vectors_0 + v * model_FEATURES;
            for (k = 0, j = 0; j < model_FEATURES; j++)
                k += (z[j] - vector[j]) * (z[j] - vector[j]);
            k = exp(-0.29999999999999999 * k);
            for (b = 0; b < model_CLASSES; b++)
                if (b != a)
                    f[model_pair(a, b)] += model_coefficients_0[v * (model_CLASSES - 1) + b - (b > a)] * k;
        }
    }
}

/* Fills f[model_PAIRS], for the classes (0,1), (0,2) ... (1,2) ... Above 0 favours the first. */
static inline void model_decision(const double *x, double *f) {
    long pair;
    (void)model_labels;
    (void)model_features;
    for (pair = 0; pair < model_PAIRS; pair++)
        f[pair] = -model_rho[pair];
    model_add_term_0(x, f);
}

/* The class with most votes, as an index into model_labels. */
static inline int model_predict(const double *x) {
    double f[model_PAIRS];
    int votes[model_CLASSES] = {0}, a, b, best = 0;
    model_decision(x, f);
    for (a = 0; a < model_CLASSES; a++)
        for (b = a + 1; b < model_CLASSES; b++)
            votes[f[model_pair(a, b)] > 0 ? a : b]++;
    for (a = 1; a < model_CLASSES; a++)
        best = votes[a] > votes[best] ? a : best;
    return best;
}

static const double model_sigmoid_a[] = {
    -1.355006359171655,
};
static const double model_sigmoid_b[] = {
    0.028738856326203616,
};

/* Fills p[model_CLASSES], in the order of model_labels. */
static inline void model_probabilities(const double *x, double *p) {
    double r[model_PAIRS], total = 1, change = 1;
    long a, b, sweep;
    model_decision(x, r);
    for (a = 0; a < model_PAIRS; a++)
        r[a] =
            fmin(fmax(1 / (1 + exp(model_sigmoid_a[a] * r[a] + model_sigmoid_b[a])), (double)1e-7), (double)(1 - 1e-7));
    for (a = 0; a < model_CLASSES; a++)
        p[a] = (double)1 / model_CLASSES;
    for (sweep = 0; sweep < 1000 && change > (double)1e-7; sweep++) {
        double loss = 0;
        for (a = 0; a < model_CLASSES; a++) {
            for (b = a + 1; b < model_CLASSES; b++) {
                double gap = (1 - r[model_pair(a, b)]) * p[a] - r[model_pair(a, b)] * p[b];
                loss += gap * gap;
            }
        }
        for (change = total = 0, a = 0; a < model_CLASSES; a++) {
            double own = 0, others = loss;
            for (b = 0; b < model_CLASSES; b++) {
                double loses = b == a ? 0 : b < a ? r[model_pair(a, b)] : 1 - r[model_pair(a, b)];
                own += loses * loses;
                others += loses * (1 - loses) * p[b];
            }
            change = fmax(change, fabs(others / own - p[a]));
            total += p[a] = others / own;
        }
        for (a = 0; a < model_CLASSES; a++)
            p[a] /= total;
    }
}

#endif
