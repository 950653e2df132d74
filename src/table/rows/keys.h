/* From a text for each row to groups, or to an order in time. */
#ifndef ACCGEN_TABLE_ROWS_KEYS_H
#define ACCGEN_TABLE_ROWS_KEYS_H

#include "base/settings.h"
#include "data/dataset.h"

extern const char *const KEY_NAMES[N_KEYS]; /* those of the options */

typedef struct {
    DateOrder date_order;
    CaseChoice letter_case;
} KeyRules;

/* Sets data->keys[kind], which lives in `arena`. Numbers and dates are in their own order, and other texts by bytes. */
bool key_of_texts(Run *run, Arena *arena, KeyKind kind, const char *const *texts, const KeyRules *rules, Dataset *data);

#endif
