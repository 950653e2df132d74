/* The calls of POSIX and glibc that accgen makes and Windows lacks. Each file of a Windows build starts with this. */
#ifndef ACCGEN_WINDOWS_MISSING_H
#define ACCGEN_WINDOWS_MISSING_H

struct tm;

char *stpcpy(char *to, const char *text);
char *strcasestr(const char *text, const char *part);

/* In the C locale, and only for %Y %m %d %b %a %H %I %M %S and %p. */
char *strptime(const char *text, const char *format, struct tm *date);

#endif
