#include "table/cells/dates.h"

#include "table/cells/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    const char *pattern;
    DateOrder order; /* that it needs. With the year first, it does so only if that has two digits. */
    bool is_rare;    /* where it needs that order */
} DateFormat;

static const DateFormat FORMATS[] = {{"%Y-%m-%d", DATES_YMD},
                                     {"%Y/%m/%d", DATES_YMD},
                                     {"%Y.%m.%d", DATES_YMD, true},
                                     {"%Y-%b-%d", DATES_YMD, true},
                                     {"%d/%m/%Y", DATES_DMY},
                                     {"%d-%m-%Y", DATES_DMY},
                                     {"%d.%m.%Y", DATES_DMY},
                                     {"%m/%d/%Y", DATES_MDY},
                                     {"%m-%d-%Y", DATES_MDY},
                                     {"%m.%d.%Y", DATES_MDY, true},
                                     {"%d-%b-%Y"},
                                     {"%d %b %Y"},
                                     {"%d/%b/%Y"},
                                     {"%b %d, %Y"},
                                     {"%b %d %Y"},
                                     {"%a, %d %b %Y"},
                                     {"%a %d %b %Y"},
                                     {"%a, %b %d, %Y"},
                                     {"%a %b %d %Y"},
                                     {"%a %b %d"},
                                     {"%Y%m%d"},
                                     {"%Y-%m"},
                                     {"%Y/%m"},
                                     {"%m/%Y"},
                                     {"%b-%Y"},
                                     {"%b %Y"}};
enum { N_FORMATS = sizeof FORMATS / sizeof *FORMATS };

/* After a time: an offset such as +01:00, and the year, which C's ctime puts last. Returns the offset in seconds. */
static long read_zone_and_year(const char *rest, struct tm *parts) {
    size_t length = strlen(rest);
    if (length >= 5 && rest[length - 5] == ' ' && strspn(rest + length - 4, DIGITS) == 4)
        parts->tm_year = (int)strtol(rest + length - 4, NULL, 10) - 1900;
    const char *sign = strpbrk(rest, "+-");
    size_t digits = sign ? strspn(sign + 1, DIGITS) : 0;
    if (digits != 2 && digits != 4)
        return 0;
    long number = strtol(sign + 1, NULL, 10);
    long minutes = digits == 4 ? number / 100 * 60 + number % 100
                               : number * 60 + (sign[3] == ':' ? strtol(sign + 4, NULL, 10) % 60 : 0);
    return (*sign == '-' ? -60 : 60) * minutes;
}

static bool read_time(const char *text, struct tm *parts, double *seconds) {
    static const char *const PATTERNS[] = {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M"};
    for (size_t i = 0; i < sizeof PATTERNS / sizeof *PATTERNS; i++) {
        struct tm time = {0};
        const char *rest = strptime(text, PATTERNS[i], &time);
        if (rest) {
            *seconds = time.tm_hour * 3600 + time.tm_min * 60 + time.tm_sec + (*rest == '.' ? strtod(rest, NULL) : 0) -
                       (double)read_zone_and_year(rest, parts);
            return true;
        }
    }
    return false;
}

/* Years are counted from March, so that a leap day comes last. */
static long days_before(long month) {
    long year = (month - 2) / 12;
    return 365 * year + year / 4 - year / 100 + year / 400 + (153 * ((month - 2) % 12) + 2) / 5;
}

static bool fits_format(const DateReader *reader, const char *text, const DateFormat *format, Date *date) {
    const char *pattern = format->pattern;
    struct tm parts = {.tm_year = 100, .tm_mday = 1};
    const char *rest =
        strcmp(pattern, "%Y%m%d") != 0 || strspn(text, DIGITS) == 8 ? strptime(text, pattern, &parts) : NULL;
    bool has_short_year = parts.tm_year < -1800;
    bool needs_order = format->order != DATES_AUTO && (format->order != DATES_YMD || has_short_year);
    if (!rest || (needs_order && (format->order != reader->order || (format->is_rare && !reader->is_given))))
        return false;
    /* Without a day or a month's name, only a year of four digits tells 2024-03 from 10-12. */
    if (has_short_year ? !strstr(pattern, "%d") && !strstr(pattern, "%b") : parts.tm_year < -900)
        return false;
    if (has_short_year) /* as POSIX reads two digits */
        parts.tm_year += parts.tm_year < 69 - 1900 ? 2000 : 1900;
    const char *time = rest + strspn(rest, " T,_");
    date->seconds = 0;
    if (*rest && (time == rest || !read_time(time, &parts, &date->seconds)))
        return false;
    date->month = 12L * (parts.tm_year + 1900) + parts.tm_mon;
    long day = days_before(date->month) + parts.tm_mday;
    date->seconds += 86400.0 * (double)day;
    return day <= days_before(date->month + 1);
}

bool cell_date(DateReader *reader, const char *text, Date *date) {
    for (size_t tried = 0; tried < N_FORMATS; tried++, reader->format = (reader->format + 1) % N_FORMATS)
        if (fits_format(reader, text, &FORMATS[reader->format], date))
            return true;
    return false;
}

bool cell_is_date(const char *text) {
    size_t length = strspn(text, DIGITS ".");
    bool is_date = false, may_be_version = !text[length] && length < strlen("26.12.21");
    for (DateOrder order = DATES_DMY; !is_date && !may_be_version && order <= DATES_YMD; order++)
        is_date = cell_date(&(DateReader){order}, text, &(Date){0});
    return is_date;
}
