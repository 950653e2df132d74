/* Tells a data file's form from its first lines. */
#ifndef ACCGEN_CLI_INPUT_SNIFF_H
#define ACCGEN_CLI_INPUT_SNIFF_H

#include <stdbool.h>
#include <stddef.h>

/* The text is whole lines. It is LIBSVM's format unless its first line with two fields lacks index:value as the second.
 */
bool looks_like_table(const char *text, size_t size);

/* Whether its first line that is no % comment starts with @relation or @attribute. */
bool looks_like_arff(const char *text, size_t size);

/* The one that cuts most lines into equally many cells. A space stands for any run of blanks. */
char likeliest_delimiter(const char *text, size_t size);

/* The commonest number of cells in a line, less an empty last one. */
size_t usual_cells(const char *text, size_t size, char delimiter);

/* Whether a line starts with '#' and cannot be a row of `width` cells. The sheet settles the other such lines. */
bool is_comment(const char *line, char delimiter, size_t width);

/* Starts as {0}, and carries a quoted cell over to the next line. */
typedef struct {
    bool is_open;
    bool has_stray; /* a mark inside a cell that is not quoted */
} Quotes;

/* This alone follows the quotation marks, apart from libcsv.
 * The delimiter or newline that ends the cell at `at`. A space stands for any blank, and leading blanks are passed. */
const char *cell_end(const char *at, char delimiter, Quotes *quotes);

#endif
