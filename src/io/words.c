#include "io/words.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

static bool ends_line(char c) {
    return c == '\0' || c == '\n' || c == '#';
}

static bool ends_word(char c) {
    return is_blank(c) || ends_line(c);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool words_left(Words *words) {
    while (is_blank(*words->at))
        words->at++;
    return !ends_line(*words->at);
}

size_t words_peek(Words *words) {
    size_t length = 0;
    if (words_left(words))
        while (!ends_word(words->at[length]))
            length++;
    return length;
}

static bool reject(Words *words, const char *what, const char *fault) {
    size_t length = words_peek(words);
    if (length == 0)
        snprintf(words->cause, sizeof words->cause, "the %s is missing", what);
    else
        snprintf(words->cause, sizeof words->cause, "the %s '%.*s' %s", what, (int)smaller_size(length, 40), words->at,
                 fault);
    return false;
}

bool words_end(Words *words) {
    return !words_left(words) || reject(words, "word", "is one too many");
}

bool words_take(Words *words, const char *word) {
    size_t length = words_peek(words);
    if (length != strlen(word) || memcmp(words->at, word, length) != 0)
        return false;
    words->at += length;
    return true;
}

bool words_choice(Words *words, const char *what, const char *const *names, int *choice) {
    for (*choice = 0; names[*choice]; ++*choice)
        if (words_take(words, names[*choice]))
            return true;
    return reject(words, what, "is unknown");
}

/* digits / power, correctly rounded, or NAN. Digits up to 2^53 are an exact double (Clinger 1990). Of larger ones, the
 * quotient below has over 55 bits, so its last can record a remainder. */
static double rounded_quotient(uint64_t digits, double power) {
    if (digits <= (uint64_t)1 << 53)
        return (double)digits / power;
#ifdef __SIZEOF_INT128__
    __uint128_t scaled = (__uint128_t)digits << 64, quotient = scaled / (uint64_t)power;
    return (double)(quotient | (quotient * (uint64_t)power != scaled)) * 0x1p-64;
#else
    return NAN;
#endif
}

const char *short_decimal(const char *text, double *value) {
    static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
    bool negative = *text == '-';
    uint64_t digits = 0;
    size_t whole = 0, decimals = 0;
    for (text += negative; is_digit(*text); text++, whole++)
        digits = 10 * digits + (uint64_t)(*text - '0');
    if (*text == '.')
        for (text++; is_digit(*text); text++, decimals++)
            digits = 10 * digits + (uint64_t)(*text - '0');
    if (whole == 0 || whole + decimals > 19 || !ends_word(*text))
        return NULL;
    *value = (negative ? -1 : 1) * rounded_quotient(digits, POWERS[decimals]);
    return isnan(*value) ? NULL : text;
}

bool words_real(Words *words, const char *what, double *value) {
    if (!words_left(words))
        return reject(words, what, "");
    const char *end = short_decimal(words->at, value);
    if (!end) {
        char *stop = NULL;
        if ((unsigned char)*words->at > ' ') /* strtod would skip a form feed, and the newline after it */
            *value = strtod(words->at, &stop);
        if (!stop || !ends_word(*stop))
            return reject(words, what,
                          stop && *stop == ',' ? "has a comma: decimals take a point, and fields a space"
                                               : "is not a number");
        if (!isfinite(*value))
            return reject(words, what, "is not finite");
        end = stop;
    }
    words->at = end;
    return true;
}

bool words_extended_real(Words *words, const char *what, double *value) {
    *value = words_take(words, "inf") ? INFINITY : words_take(words, "-inf") ? -INFINITY : 0;
    return *value != 0 || words_real(words, what, value);
}

bool words_integer(Words *words, const char *what, long long least, long long most, long long *value) {
    const char *start = words->at;
    double real;
    if (!words_real(words, what, &real))
        return false;
    if (real == floor(real) && real >= (double)least && real <= (double)most) {
        *value = (long long)real;
        return true;
    }
    char fault[96];
    snprintf(fault, sizeof fault, "is not a whole number from %lld to %lld", least, most);
    words->at = start;
    return reject(words, what, fault);
}

static bool take_index(Words *words, int32_t previous, int32_t *index) {
    const char *first = words->at + (*words->at == '+'), *at = first;
    int64_t number = 0;
    for (; is_digit(*at); at++)
        if (number <= INT32_MAX)
            number = 10 * number + (*at - '0');
    if (at == first || *at != ':')
        return reject(words, "feature", "is not index:value with an index of 0 or more");
    if (number > INT32_MAX)
        return reject(words, "feature", "has an index above 2147483647");
    if (number <= previous)
        return reject(words, "feature", "does not have a higher index than the one before it");
    *index = (int32_t)number;
    words->at = at + 1;
    return true;
}

bool words_features(Words *words, RowWriter *writer, int32_t *first, int32_t *last) {
    *first = *last = -1;
    while (words_left(words)) {
        double value;
        if (!take_index(words, *last, last) || !words_real(words, "value", &value))
            return false;
        if (*first < 0)
            *first = *last;
        row_put(writer, *last, value);
    }
    return true;
}

size_t count_colons(const char *text, size_t size) {
    size_t count = 0;
    for (size_t start = 0; start < size; start += 240) {
        unsigned char in_piece = 0; /* a count in one byte lets the compiler take 16 at a time */
        for (size_t i = start; i < smaller_size(size, start + 240); i++)
            in_piece = (unsigned char)(in_piece + (text[i] == ':'));
        count += in_piece;
    }
    return count;
}

size_t count_listed(const char *text) {
    size_t count = 1;
    for (; *text; text++)
        count += *text == ',';
    return count;
}

bool read_listed(const char *text, double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtod(text, &end);
        if (end == text || !isfinite(numbers[i]) || *end != (i + 1 < count ? ',' : '\0'))
            return false;
        text = end + 1;
    }
    return true;
}
