/* POSIX's iconv, only into UTF-8, over the code pages of Windows. */
#ifndef ACCGEN_WINDOWS_ICONV_H
#define ACCGEN_WINDOWS_ICONV_H

#include <stddef.h>

typedef struct Decoder *iconv_t;

iconv_t iconv_open(const char *to, const char *from);
size_t iconv(iconv_t decoder, char **in, size_t *in_left, char **out, size_t *out_left);
int iconv_close(iconv_t decoder);

#endif
