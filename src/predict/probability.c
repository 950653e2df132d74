#include "predict/probability.h"

#include <math.h>
#include <string.h>

enum { MOST_STEPS = 100 };
static const double LEAST_PROBABILITY = 1e-7;

static double falling_sigmoid(double t) {
    return t > 0 ? exp(-t) / (1 + exp(-t)) : 1 / (1 + exp(t));
}

typedef struct {
    const double *decisions;
    size_t n_first, count;
    double aims[2]; /* the probability of the first class that each class's rows should get */
} Calibration;

/* The cross entropy, Newton's direction, and the rate of change along it. */
typedef struct {
    double loss, rate;
    Sigmoid direction;
    bool is_flat;
} Descent;

static Descent measure(const Calibration *data, Sigmoid at) {
    double loss = 0, product = 1, by_a = 0, by_b = 0, aa = 1e-12, ab = 0, bb = 1e-12;
    for (size_t i = 0; i < data->count; i++) {
        double f = data->decisions[i], t = at.a * f + at.b, odds = exp(-fabs(t)), p = (t > 0 ? odds : 1) / (1 + odds);
        double aim = data->aims[i >= data->n_first], miss = aim - p, curvature = p * (1 - p);
        loss += (aim - (t <= 0)) * t;
        product *= 1 + odds;
        if (product > 1e100) { /* one logarithm serves many rows */
            loss += log(product);
            product = 1;
        }
        by_a += miss * f;
        by_b += miss;
        aa += curvature * f * f;
        ab += curvature * f;
        bb += curvature;
    }
    double determinant = aa * bb - ab * ab;
    Sigmoid direction = {(ab * by_b - bb * by_a) / determinant, (ab * by_a - aa * by_b) / determinant};
    double rate = by_a * direction.a + by_b * direction.b;
    return (Descent){loss + log(product), rate, direction, !(fmax(fabs(by_a), fabs(by_b)) >= 1e-5 && rate < -1e-10)};
}

Sigmoid sigmoid_fit(const double *decisions, size_t n_first, size_t count) {
    double first = (double)n_first, second = (double)(count - n_first);
    Calibration data = {decisions, n_first, count, {(first + 1) / (first + 2), 1 / (second + 2)}};
    Sigmoid best = {0, log((second + 1) / (first + 1))};
    Descent here = measure(&data, best);
    bool moved = true;
    int step = 0;
    for (; step < MOST_STEPS && moved && !here.is_flat; step++) {
        moved = false;
        for (int halvings = 0; halvings < 34 && !moved; halvings++) {
            double length = ldexp(1, -halvings);
            Sigmoid trial = {best.a + length * here.direction.a, best.b + length * here.direction.b};
            Descent there = measure(&data, trial);
            moved = there.loss < here.loss + 1e-4 * length * here.rate;
            if (moved) {
                best = trial;
                here = there;
            }
        }
    }
    best.gave_up = step == MOST_STEPS;
    return best;
}

static double pair_probability(const Model *model, const double *decisions, size_t pair) {
    double p = falling_sigmoid(model->sigmoid_a[pair] * decisions[pair] + model->sigmoid_b[pair]);
    return fmin(fmax(p, LEAST_PROBABILITY), 1 - LEAST_PROBABILITY);
}

/* With r_ab = P(a | a or b), p' H p is the sum over pairs of (r_ba p_a - r_ab p_b)^2. */
static void fill_disagreement(const Model *model, const double *decisions, double *h) {
    size_t k = model->n_classes;
    memset(h, 0, k * k * sizeof *h);
    for (size_t a = 0, pair = 0; a < k; a++) {
        for (size_t b = a + 1; b < k; b++, pair++) {
            double r = pair_probability(model, decisions, pair);
            h[a * k + a] += (1 - r) * (1 - r);
            h[b * k + b] += r * r;
            h[a * k + b] = h[b * k + a] = -r * (1 - r);
        }
    }
}

/* Sets image = H p, and returns p' H p. */
static double apply(const double *h, const double *p, size_t k, double *image) {
    double form = 0;
    for (size_t a = 0; a < k; a++) {
        image[a] = 0;
        for (size_t b = 0; b < k; b++)
            image[a] += h[a * k + b] * p[b];
        form += p[a] * image[a];
    }
    return form;
}

/* Minimises p' H p on the simplex, where every entry of H p equals p' H p. The stopping rule is LIBSVM's, so that
 * svm-predict prints the same digits. That is too coarse for a rare class, so a model that it cannot read gets a finer
 * one. */
bool couple_pairs(const Model *model, const double *decisions, double *room, double *probabilities) {
    size_t k = model->n_classes;
    double *p = probabilities, *h = room, *image = room + k * k;
    if (k == 2) {
        p[0] = pair_probability(model, decisions, 0);
        p[1] = 1 - p[0];
        return true;
    }
    fill_disagreement(model, decisions, h);
    for (size_t a = 0; a < k; a++)
        p[a] = 1 / (double)k;
    for (size_t sweep = 0; sweep < larger_size(MOST_STEPS, k) * (model->class_factors ? 100 : 1); sweep++) {
        double form = apply(h, p, k, image), worst = 0;
        for (size_t a = 0; a < k; a++)
            worst = fmax(worst, fabs(image[a] - form));
        if (worst < (model->class_factors ? 1e-6 : 0.005) / (double)k)
            return true;
        for (size_t a = 0; a < k; a++) {
            double step = (form - image[a]) / h[a * k + a], shrink = 1 / (1 + step);
            form = (form + step * (2 * image[a] + step * h[a * k + a])) * shrink * shrink;
            p[a] += step;
            for (size_t b = 0; b < k; b++) {
                image[b] = (image[b] + step * h[a * k + b]) * shrink;
                p[b] *= shrink;
            }
        }
    }
    return false;
}
