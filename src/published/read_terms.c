#include "published/terms.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const INTERCEPTS[] = {"intercept", "(intercept)", "constant", "(constant)", "const", "_cons", NULL};
static const char *const COEFFICIENTS[] = {"coefficient", "coefficients", "coef", "coef.", "estimate", "beta",
                                           "b",           "weight",       NULL};
static const char *const ODDS_RATIOS[] = {"odds ratio", "odds_ratio", "or", "exp(b)", NULL};
static const char *const OTHER_FIGURES[] = {"se", "sd", "p", "z", "t", "hr", "rr", "aor", "lower", "upper", NULL};
static const char *const BASELINES[] = {"", "ref", "ref.", "reference", "-", NULL};

static bool is_among(const char *text, const char *const *words) {
    while (*words && strcasecmp(text, *words) != 0)
        words++;
    return *words != NULL;
}

static bool names_other_figure(const char *heading) {
    return is_among(heading, OTHER_FIGURES) || text_has(heading, " ratio") || text_has(heading, "exp(") ||
           text_has(heading, "std") || text_has(heading, "% ci") || text_has(heading, "p-value");
}

/* Where the coefficients stand. */
typedef struct {
    const TableParser *parser;
    size_t first_row, first_place, n_places;
    bool has_ratios;
} Places;

static size_t filled_width(const TableParser *parser, size_t row) {
    size_t width = parser->rows[row].count;
    while (width > 0 && !*parser_cell(parser, row, width - 1))
        width--;
    return width;
}

/* No coefficient has thousands to group, so either mark is a decimal one. */
static bool read_number(const char *text, double *value) {
    return !(strchr(text, ',') && strchr(text, '.')) && !strchr(text, ' ') &&
           cell_number(text, strchr(text, ',') ? DECIMAL_COMMA : DECIMAL_POINT, value);
}

/* A title has one cell. Beside a column that is plainly of coefficients, the others are their errors and tests. */
static bool find_places(Run *run, const TableParser *parser, Places *places, size_t *header) {
    size_t row = 0, coefficient = 0, ratio = 0;
    while (row < parser->n_rows && filled_width(parser, row) < 2)
        row++;
    if (row == parser->n_rows)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s is neither a model, nor a table of terms and coefficients",
                        parser->file);
    size_t width = filled_width(parser, row);
    const char *first = parser_cell(parser, row, 0);
    bool has_header =
        !is_among(first, INTERCEPTS) &&
        (width > 2 || !*first || strcasecmp(first, "term") == 0 || !strpbrk(parser_cell(parser, row, 1), DIGITS) ||
         strchr(parser_cell(parser, row, 1), '(') || strstr(parser_cell(parser, row, 1), " against "));
    *header = has_header ? row : SIZE_MAX;
    *places = (Places){parser, row + has_header, 1, width - 1};
    for (size_t place = width - 1; has_header && place > 0; place--) {
        coefficient = is_among(parser_cell(parser, row, place), COEFFICIENTS) &&
                              (width == 2 || strcasecmp(parser_cell(parser, row, place), "b") != 0 || place == 1)
                          ? place
                          : coefficient;
        ratio = is_among(parser_cell(parser, row, place), ODDS_RATIOS) ? place : ratio;
    }
    if (coefficient || ratio)
        *places = (Places){parser, row + 1, coefficient ? coefficient : ratio, 1, !coefficient};
    for (size_t place = 1; has_header && !coefficient && !ratio && place < width; place++)
        if (names_other_figure(parser_cell(parser, row, place)))
            return parser_reject(run, parser, row,
                                 "no column is headed 'coefficient' or 'odds ratio', and '%.60s' is no class",
                                 parser_cell(parser, row, place));
    return has_header || width == 2 ||
           parser_reject(run, parser, row, "several columns of coefficients need a header, which names their classes");
}

static bool read_coefficients(Run *run, const Places *places, size_t row, bool is_category, double *numbers) {
    const TableParser *parser = places->parser;
    for (size_t i = 0; i < places->n_places; i++) {
        const char *cell = parser_cell(parser, row, places->first_place + i);
        if (is_category && is_among(cell, BASELINES) && (*cell || places->first_place + i < parser->rows[row].count))
            continue;
        if (!read_number(cell, &numbers[i]) || (places->has_ratios && !(numbers[i] > 0)))
            return parser_reject(run, parser, row, "the term '%.60s' has '%.60s', which is no %s",
                                 parser_cell(parser, row, 0), cell, places->has_ratios ? "odds ratio" : "coefficient");
        numbers[i] = places->has_ratios ? log(numbers[i]) : numbers[i];
    }
    return true;
}

static const char *trimmed(Arena *arena, const char *text, size_t length) {
    for (; length > 0 && *text == ' '; length--)
        text++;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    char *copy = arena_array(arena, length + 1, 1);
    return copy ? memcpy(copy, text, length) : "";
}

/* column=category, or as statsmodels has it: column[T.category] or C(column)[T.category]. */
static PublishedTerm split_term(Arena *arena, const char *text) {
    size_t length = strlen(text);
    const char *bracket = length > 0 && text[length - 1] == ']' ? strstr(text, "[T.") : NULL, *sign = strchr(text, '=');
    if (bracket) {
        size_t wrapped = strncmp(text, "C(", 2) == 0 && bracket[-1] == ')';
        return (PublishedTerm){trimmed(arena, text + 2 * wrapped, (size_t)(bracket - text) - 3 * wrapped),
                               trimmed(arena, bracket + 3, strlen(bracket) - 4)};
    }
    return sign ? (PublishedTerm){trimmed(arena, text, (size_t)(sign - text)),
                                  trimmed(arena, sign + 1, strlen(sign + 1))}
                : (PublishedTerm){text};
}

static int compare_columns(const void *a, const void *b) {
    const PublishedTerm *left = a, *right = b;
    int order = strcasecmp(left->column, right->column);
    return order ? order : (left->row > right->row) - (left->row < right->row);
}

static int compare_features(const void *a, const void *b) {
    const PublishedTerm *left = a, *right = b;
    if (left->first_row != right->first_row)
        return left->first_row > right->first_row ? 1 : -1;
    int order = strcmp(left->category ? left->category : "", right->category ? right->category : "");
    return order ? order : (left->row > right->row) - (left->row < right->row);
}

static bool sort_terms(Run *run, const TableParser *parser, const PublishedTerms *all) {
    PublishedTerm *terms = all->terms;
    qsort(terms, all->count, sizeof *terms, compare_columns);
    for (size_t i = 0; i < all->count; i++)
        terms[i].first_row =
            i > 0 && strcasecmp(terms[i - 1].column, terms[i].column) == 0 ? terms[i - 1].first_row : terms[i].row;
    qsort(terms, all->count, sizeof *terms, compare_features);
    for (size_t i = 1; i < all->count; i++)
        if (terms[i].first_row == terms[i - 1].first_row &&
            (!terms[i - 1].category || strcmp(terms[i - 1].category, terms[i].category) == 0))
            return parser_reject(run, parser, larger_size(terms[i].row, terms[i - 1].row),
                                 "the column '%.60s' has this term twice, or is both a number and categories",
                                 terms[i].column);
    return true;
}

static bool read_row(Run *run, Arena *arena, const Places *places, size_t row, size_t width, PublishedTerms *terms) {
    const TableParser *parser = places->parser;
    const char *text = parser_cell(parser, row, 0);
    PublishedTerm term = split_term(arena, text);
    double *numbers = arena_array(arena, terms->width, sizeof *numbers);
    if (!run_granted(run, arena))
        return false;
    if (filled_width(parser, row) > width)
        return parser_reject(run, parser, row,
                             "it has more cells than the table's %zu; a decimal comma needs quotation marks", width);
    if (!*term.column || (term.category && !*term.category) || (is_among(text, INTERCEPTS) && terms->intercepts))
        return parser_reject(run, parser, row, "'%.60s' is no column, no column=category, and not the one intercept",
                             text);
    term.row = row;
    term.coefficients = numbers;
    if (is_among(text, INTERCEPTS))
        terms->intercepts = numbers;
    else
        terms->terms[terms->count++] = term;
    return read_coefficients(run, places, row, term.category != NULL, numbers);
}

bool terms_read(Run *run, Arena *arena, const TableParser *parser, PublishedTerms *terms) {
    Places places = {0};
    size_t header = 0;
    if (!find_places(run, parser, &places, &header))
        return false;
    if (parser->n_rows > MAX_COLUMNS || places.n_places > MAX_CLASSES)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s has over %d terms, or over %d classes", parser->file, MAX_COLUMNS,
                        MAX_CLASSES);
    *terms = (PublishedTerms){0, places.n_places, arena_buffer(arena, parser->n_rows, sizeof(PublishedTerm)), NULL,
                              arena_buffer(arena, places.n_places, sizeof(const char *))};
    for (size_t i = 0; run_granted(run, arena) && i < places.n_places; i++)
        terms->headings[i] = header == SIZE_MAX ? "" : parser_cell(parser, header, places.first_place + i);
    size_t width = header == SIZE_MAX ? 2 : filled_width(parser, header);
    for (size_t row = places.first_row; run_ok(run) && row < parser->n_rows; row++)
        if (filled_width(parser, row) > 0)
            read_row(run, arena, &places, row, width, terms);
    if (run_ok(run) && terms->count == 0)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s has no term but the intercept", parser->file);
    if (run_ok(run) && !terms->intercepts) {
        run_say(run, ACCGEN_EVENT_WARNING, "%s has no intercept, so its level means nothing until an update sets it",
                parser->file);
        terms->intercepts = arena_array(arena, terms->width, sizeof(double));
    }
    return run_granted(run, arena) && run_ok(run) && sort_terms(run, parser, terms);
}
