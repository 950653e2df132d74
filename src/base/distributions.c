#include "base/distributions.h"

#include <math.h>

enum { HALVINGS = 60, NEARLY_NORMAL = 200 };

double normal_tail(double z) {
    return erfc(z * M_SQRT1_2) / 2;
}

double normal_reach(double tail) {
    double low = -40, high = 40;
    for (int step = 0; step < HALVINGS; step++)
        *(normal_tail((low + high) / 2) > tail ? &low : &high) = (low + high) / 2;
    return high;
}

/* With a = atan(t / sqrt(freedom)), P(|T| < t) is a finite series in cos a (Abramowitz and Stegun 26.7.3 and 4). */
static double tail_of_angle(double angle, size_t freedom) {
    size_t odd = freedom % 2;
    double cosine = cos(angle), term = odd ? cosine : 1, series = 0;
    for (size_t power = odd; power + 2 <= freedom; power += 2) {
        series += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    double within = odd ? (angle + sin(angle) * series) / M_PI_2 : sin(angle) * series;
    return fmax(0, (1 - within) / 2);
}

double student_tail(double t, size_t freedom) {
    return tail_of_angle(atan(t / sqrt((double)freedom)), freedom);
}

double student_reach(double tail, size_t freedom) {
    if (freedom > NEARLY_NORMAL) { /* Fisher's expansion */
        double z = normal_reach(tail), n = (double)freedom;
        return z + (pow(z, 3) + z) / (4 * n) + (5 * pow(z, 5) + 16 * pow(z, 3) + 3 * z) / (96 * n * n);
    }
    double low = -M_PI_2, high = M_PI_2;
    for (int step = 0; step < HALVINGS; step++)
        *(tail_of_angle((low + high) / 2, freedom) > tail ? &low : &high) = (low + high) / 2;
    return tan(high) * sqrt((double)freedom);
}
