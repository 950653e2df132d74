/* The words and numbers of a line of LIBSVM text. A line ends at a NUL, a newline or a '#'. */
#ifndef ACCGEN_IO_WORDS_H
#define ACCGEN_IO_WORDS_H

#include "data/rows.h"

typedef struct {
    const char *at;
    char cause[200]; /* why the last call that returned false did so */
} Words;

/* Skips blanks. */
bool words_left(Words *words);
/* Fails if anything is left. */
bool words_end(Words *words);
/* Takes the next word if it is `word`. */
bool words_take(Words *words, const char *word);
/* Takes the next word if it is one of `names`, which end in NULL. `what` names the thing in the cause. */
bool words_choice(Words *words, const char *what, const char *const *names, int *choice);
/* A finite number, as strtod reads it. */
bool words_real(Words *words, const char *what, double *value);
/* The same, or inf or -inf. */
bool words_extended_real(Words *words, const char *what, double *value);
bool words_integer(Words *words, const char *what, long long least, long long most, long long *value);
/* The length of the next word. */
size_t words_peek(Words *words);

/* The rest of the line as index:value pairs. The writer needs room for count_colons() of them.
 * *first and *last get the least and greatest index written, even with a value of 0, or -1. */
bool words_features(Words *words, RowWriter *writer, int32_t *first, int32_t *last);
size_t count_colons(const char *text, size_t size);

/* Reading is most of a command's time on wide data, and this covers most numbers. Returns the end of the word, or NULL
 * for another number. */
const char *short_decimal(const char *text, double *value);

/* Finite numbers with commas between. Reading fails unless there are just `count`. */
size_t count_listed(const char *text);
bool read_listed(const char *text, double *numbers, size_t count);

#endif
