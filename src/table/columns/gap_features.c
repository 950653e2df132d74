#include "table/columns/gap_features.h"

#include <stdlib.h>
#include <string.h>

/* A feature needs as many rows as a mean does, and one in so many of all. */
enum { RAREST_GAP = 200 };

static void add_gap(Field *field, const char *text, double share) {
    for (size_t i = 0; i < field->n_gaps; i++)
        if (strcmp(field->gaps[i].text, text) == 0)
            return;
    if (field->n_gaps < MAX_GAP_FEATURES)
        field->gaps[field->n_gaps++] = (Category){text, share};
}

static double share_of_code(const TableColumn *known, const Survey *survey, const char *text, size_t n_rows) {
    size_t rows = *text ? 0 : survey->gaps;
    for (size_t i = 0; i < smaller_size(known->n_codes, MOST_WORDS); i++)
        rows += strcmp(known->codes[i].text, text) == 0 ? survey->n_code_rows[i] : 0;
    return (double)rows / (double)larger_size(1, n_rows);
}

bool list_gap_features(Run *run, TableParser *parser, size_t column, const Survey *survey, size_t n_rows) {
    const TableColumn *known = &parser->columns[column];
    Field *field = &parser->schema.fields[column];
    Category gaps[MAX_GAP_FEATURES];
    Field listed = {.gaps = gaps};
    for (size_t i = 0; i < parser->n_layouts; i++) {
        const Field *like = schema_counterpart(&parser->schema, column, parser->layouts[i]);
        bool is_followed = like && like->role == field->role && like->n_gaps > 0 && known->earlier;
        for (size_t g = 0; is_followed && g < like->n_gaps; g++)
            add_gap(&listed, like->gaps[g].text, share_of_code(known, survey, like->gaps[g].text, n_rows));
    }
    size_t least = larger_size(USUAL_BLEND, n_rows / RAREST_GAP);
    if (survey->gaps >= least && survey->gaps < n_rows && field->score == SCORE_NONE)
        add_gap(&listed, "", share_of_code(known, survey, "", n_rows));
    for (size_t i = 0; listed.n_gaps > 0 && field->role == ROLE_NUMBER && i < smaller_size(known->n_codes, MOST_WORDS);
         i++)
        if (survey->n_code_rows[i] >= least && survey->gaps - survey->n_code_rows[i] >= least)
            add_gap(&listed, known->codes[i].text, share_of_code(known, survey, known->codes[i].text, n_rows));
    qsort(gaps, listed.n_gaps, sizeof *gaps, compare_categories);
    field->n_gaps = listed.n_gaps;
    field->gaps = categories_copy(&parser->arena, gaps, listed.n_gaps);
    return run_granted(run, &parser->arena);
}
