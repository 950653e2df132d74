#include "missing.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>

char *stpcpy(char *to, const char *text) {
    size_t length = strlen(text);
    return (char *)memcpy(to, text, length + 1) + length;
}

char *strcasestr(const char *text, const char *part) {
    while (_strnicmp(text, part, strlen(part)) != 0)
        if (!*text++)
            return NULL;
    return (char *)text;
}

static const char *past_blanks(const char *text) {
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

/* Takes digits while the number can stay within `most`. These return NULL where the text does not fit. */
static const char *read_number(const char *text, int digits, int least, int most, int origin, int *field) {
    const char *first = text = past_blanks(text);
    int number = 0;
    while (isdigit((unsigned char)*text) && text - first < digits && number * 10 <= most)
        number = 10 * number + *text++ - '0';
    *field = number - origin;
    return text > first && number >= least && number <= most ? text : NULL;
}

/* A whole name, or its first three letters. */
static const char *read_name(const char *text, const char *const *names, int *field) {
    for (int i = 0; names[i]; i++) {
        size_t whole = strlen(names[i]), length = _strnicmp(text, names[i], whole) == 0 ? whole : 3;
        if (_strnicmp(text, names[i], length) == 0) {
            *field = i;
            return text + length;
        }
    }
    return NULL;
}

static const char *read_field(const char *text, char letter, struct tm *date) {
    static const char *const MONTHS[] = {"January", "February",  "March",   "April",    "May",      "June", "July",
                                         "August",  "September", "October", "November", "December", NULL};
    static const char *const DAYS[] = {"Sunday",   "Monday", "Tuesday",  "Wednesday",
                                       "Thursday", "Friday", "Saturday", NULL};
    int half = 0;
    switch (letter) {
    case 'Y':
        return read_number(text, 4, 0, 9999, 1900, &date->tm_year);
    case 'm':
        return read_number(text, 2, 1, 12, 1, &date->tm_mon);
    case 'd':
        return read_number(text, 2, 1, 31, 0, &date->tm_mday);
    case 'H':
        return read_number(text, 2, 0, 23, 0, &date->tm_hour);
    case 'I':
        return read_number(text, 2, 1, 12, 0, &date->tm_hour);
    case 'M':
        return read_number(text, 2, 0, 59, 0, &date->tm_min);
    case 'S':
        return read_number(text, 2, 0, 61, 0, &date->tm_sec);
    case 'b':
        return read_name(text, MONTHS, &date->tm_mon);
    case 'a':
        return read_name(text, DAYS, &date->tm_wday);
    case 'p':
        text = read_name(text, (const char *[]){"AM", "PM", NULL}, &half);
        date->tm_hour = date->tm_hour % 12 + 12 * half;
        return text;
    default:
        return NULL;
    }
}

char *strptime(const char *text, const char *format, struct tm *date) {
    for (; text && *format; format++) {
        if (*format == '%')
            text = read_field(text, *++format, date);
        else
            text = *format == ' ' ? past_blanks(text) : *text == *format ? text + 1 : NULL;
    }
    return (char *)text;
}
