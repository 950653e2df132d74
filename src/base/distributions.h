/* The normal distribution and Student's. */
#ifndef ACCGEN_BASE_DISTRIBUTIONS_H
#define ACCGEN_BASE_DISTRIBUTIONS_H

#include <stddef.h>

/* The chance of a value above z, and the z that has this chance. */
double normal_tail(double z);
double normal_reach(double tail);

/* The same with one degree of freedom or more. t may be infinite. */
double student_tail(double t, size_t freedom);
double student_reach(double tail, size_t freedom);

#endif
