#include "report/significance.h"

#include "base/distributions.h"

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

double gain_p_value(Gain gain) {
    return gain.freedom == 0 || fabs(gain.mean) < 1e-12 ? 0.5 : student_tail(gain.mean / gain.error, gain.freedom);
}

double interval_reach(size_t freedom) {
    return freedom ? student_reach(0.025, freedom) : (double)NAN;
}
