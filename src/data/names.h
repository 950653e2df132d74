/* Labels are whole numbers. Any other label stands for a hash of its text, so equal texts match between files and
 * models with no table that they must share. Names keep the text. */
#ifndef ACCGEN_DATA_NAMES_H
#define ACCGEN_DATA_NAMES_H

#include "base/arena.h"

#include <stdint.h>

enum { MAX_NAME_BYTES = 1000 };

/* The most bytes, up to `most`, that end between two characters of UTF-8. */
int text_prefix(const char *text, int most);

/* In any letter case. */
bool text_has(const char *text, const char *part);

/* Whether the whole text is a finite decimal number. */
bool text_is_number(const char *text, double *value);

/* Whether it is true or false, in any letter case, which are 1 and 0. */
bool text_is_truth(const char *text, double *value);

/* Spellings of one number, such as 01, 1 and True, give one label. */
int32_t label_of_text(const char *text);
/* The hash of just this spelling. */
int32_t label_of_spelling(const char *text);
/* For texts that are to stay distinct: of several spellings of a number, all but its plain digits get their own hash.
 */
int32_t label_among(const char *const *texts, size_t count, size_t index);
/* The same as label_of_text, except that a long whole number is rounded to a double first. */
int32_t label_of_rounded_text(const char *text);

/* Whether two texts are whole numbers too long for a double, and differ. */
bool long_numbers_differ(const char *a, const char *b);

typedef struct {
    int32_t label;
    const char *text;
} Name;

typedef struct {
    Name *items;
    size_t count, room;
} Names;

/* NULL if the label has no name. */
const char *names_find(const Names *names, int32_t label);
/* Copies the text. */
bool names_add(Names *names, Arena *arena, int32_t label, const char *text);
bool names_copy(Arena *arena, const Names *names, Names *copy);

/* Whether any label stands for text. */
bool names_have_text(const Names *names);

/* Whether two spellings of one label, either of which may be NULL for its digits, mean the same. */
bool spellings_agree(const char *a, const char *b, int32_t label);

typedef struct {
    char text[MAX_NAME_BYTES + 1];
} Spelling;

/* The label's name, or else its digits. */
Spelling spell(const Names *names, int32_t label);

/* The LABEL of a heading P(LABEL) or NAME:P(LABEL), or "". */
Spelling label_in_heading(const char *heading);

#endif
