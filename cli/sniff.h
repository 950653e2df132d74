/* Tells a data file's form from its first lines. */
#ifndef ACCGEN_CLI_SNIFF_H
#define ACCGEN_CLI_SNIFF_H

#include <stdbool.h>
#include <stddef.h>

/* The text is whole lines. It is LIBSVM's format unless its first line with two fields lacks index:value as the second.
 */
bool looks_like_table(const char *text, size_t size);

/* The one that cuts most lines into equally many cells. A space stands for any run of blanks. */
char likeliest_delimiter(const char *text, size_t size);

/* A table's label may start with '#' too, so a comment needs a blank after it, or no delimiter. */
bool is_comment(const char *line, const char *end, char delimiter);

#endif
