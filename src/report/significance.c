#include "report/significance.h"

#include <math.h>

Gain gain_over_folds(const double *differences, size_t count, double test_over_train) {
    double mean = 0, squares = 0, folds = (double)count;
    for (size_t j = 0; j < count; j++)
        mean += differences[j] / folds;
    for (size_t j = 0; j < count; j++)
        squares += pow(differences[j] - mean, 2);
    return (Gain){mean, sqrt((1 / folds + test_over_train) * squares / (folds - 1)), count - 1};
}

Gain gain_over_rows(const double *differences, const double *shares, const size_t *groups, double *room, size_t count) {
    double mean = 0, squares = 0;
    size_t units = 0;
    for (size_t i = 0; i < count; i++)
        mean += shares[i] * differences[i];
    for (size_t i = 0; groups && i < count; i++)
        room[groups[i]] += shares[i] * (differences[i] - mean) + 1e-300; /* so that no group's sum is 0 */
    for (size_t i = 0; i < count; i++) {
        squares += pow(groups ? room[groups[i]] : shares[i] * (differences[i] - mean), 2);
        units += !groups || room[groups[i]] != 0;
        if (groups)
            room[groups[i]] = 0;
    }
    return (Gain){mean, sqrt(squares * (double)units / ((double)units - 1)), units - (units > 0)};
}

/* With a = atan(t / sqrt(freedom)), P(|T| < t) is a finite series in cos a (Abramowitz and Stegun 26.7.3 and 4). */
double gain_p_value(Gain gain) {
    if (gain.freedom == 0 || fabs(gain.mean) < 1e-12)
        return 0.5;
    size_t odd = gain.freedom % 2;
    double angle = atan2(gain.mean, gain.error * sqrt((double)gain.freedom)), cosine = cos(angle);
    double term = odd ? cosine : 1, series = 0;
    for (size_t power = odd; power + 2 <= gain.freedom; power += 2) {
        series += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    double within = odd ? (angle + sin(angle) * series) / M_PI_2 : sin(angle) * series;
    return fmax(0, (1 - within) / 2);
}

double interval_reach(size_t freedom) {
    enum { NEARLY_NORMAL = 60, STEPS = 30 };
    if (freedom == 0 || freedom > NEARLY_NORMAL) /* Fisher's expansion */
        return freedom ? 1.959964 + 2.37227 / (double)freedom + 2.8225 / pow((double)freedom, 2) : (double)NAN;
    double low = 1, high = 13;
    for (int step = 0; step < STEPS; step++)
        *(gain_p_value((Gain){(low + high) / 2, 1, freedom}) > 0.025 ? &low : &high) = (low + high) / 2;
    return high;
}
