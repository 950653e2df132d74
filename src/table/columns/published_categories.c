/* A published model's categories are spelt by hand, and any other counts as its baseline. So a wrong spelling would go
 * unseen. */
#include "table/columns/columns.h"

#include <math.h>
#include <strings.h>

/* With fewer rows, a category may well be absent. */
enum { LEAST_ROWS = 20 };

static bool is_like(const TableParser *parser, const char *cell, const char *category) {
    return cell && (strcasecmp(cell, category) == 0 || cells_agree(cell, category, parser->mark));
}

static bool check_column(Run *run, const TableParser *parser, size_t column) {
    const Field *published = parser->columns[column].earlier;
    const char *absent = NULL, *others[2] = {NULL, NULL};
    for (size_t row = parser->first_row; row < parser->n_rows && !others[1]; row++) {
        const char *cell = parser_value(parser, row, column);
        bool is_known = !cell || (*others && is_like(parser, cell, *others));
        for (size_t i = 0; !is_known && i < published->n_categories; i++)
            is_known = is_like(parser, cell, published->categories[i].text);
        if (!is_known)
            others[*others != NULL] = cell;
    }
    for (size_t i = 0; others[1] && !absent && i < published->n_categories; i++) {
        size_t row = parser->first_row;
        while (row < parser->n_rows &&
               !is_like(parser, parser_value(parser, row, column), published->categories[i].text))
            row++;
        absent = row == parser->n_rows ? published->categories[i].text : NULL;
    }
    if (!absent)
        return true;
    bool is_sure = parser->n_rows - parser->first_row >= LEAST_ROWS;
    static const char MESSAGE[] = "%s: no row has the term %.60s=%.60s of the coefficients, and both '%.60s' and "
                                  "'%.60s' would count as the baseline; "
                                  "spell the term as the data does, or list those as 'ref'";
    if (!is_sure)
        run_say(run, ACCGEN_EVENT_WARNING, MESSAGE, parser->file, published->name, absent, others[0], others[1]);
    return !is_sure ||
           RUN_FAIL(run, ACCGEN_ERR_FORMAT, MESSAGE, parser->file, published->name, absent, others[0], others[1]);
}

bool check_published_categories(Run *run, const TableParser *parser) {
    for (size_t c = 0; c < parser->schema.count; c++) {
        const Field *earlier = parser->columns[c].earlier;
        if (earlier && earlier->role == ROLE_CATEGORY && isnan(earlier->mean) && !check_column(run, parser, c))
            return false;
    }
    return true;
}
