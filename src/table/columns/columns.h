/* The steps that decide what each column is, in order. */
#ifndef ACCGEN_TABLE_COLUMNS_COLUMNS_H
#define ACCGEN_TABLE_COLUMNS_COLUMNS_H

#include "table/table_parser.h"

/* Finds the label, the ignored columns and the rules, from the settings and from earlier models. */
bool settle_roles(Run *run, TableParser *parser, const Settings *settings);
/* The same again for other layouts. The label stays. */
bool settle_roles_again(Run *run, TableParser *parser);
/* Decides what each other field is, and finds its means. */
bool settle_features(Run *run, TableParser *parser);
/* Its part for the label: which spellings are one class, and for one class which is the normal one. */
bool settle_labels(Run *run, TableParser *parser);
void say_findings(Run *run, const TableParser *parser);

/* The row's label, or NaN where there is none. */
bool read_label(Run *run, TableParser *parser, size_t row, double *label);

/* Once the features are settled. */
bool check_published_categories(Run *run, const TableParser *parser);

#endif
