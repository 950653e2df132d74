/* cmocka, after the headers that it needs. */
#ifndef ACCGEN_TESTS_TESTING_H
#define ACCGEN_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#endif
