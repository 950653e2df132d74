#include "table/shape/totals.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* The cells may have been rounded after they were added. */
static const double TOLERANCE = 1e-3;
/* With no word to say so, the sums that a line matches must together pass their columns' largest values so often. */
static const double LEAST_EVIDENCE = 5;

bool names_summary(const char *text) {
    static const char *const WORDS[] = {"total",   "totals", "grand total", "subtotal", "sum", "mean",
                                        "average", "avg",    "median",      "min",      "max", "minimum",
                                        "maximum", "sd",     "std",         "count"};
    size_t length = strcspn(text, ":.");
    for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++)
        if (strlen(WORDS[i]) == length && strncasecmp(text, WORDS[i], length) == 0)
            return true;
    return false;
}

static double number_at(const TableParser *parser, size_t row, size_t place) {
    Amount amount;
    return cell_amount(parser_cell(parser, row, place), parser->mark, &amount) ? amount.value : 0;
}

static bool has_word_total(const TableParser *parser, size_t row) {
    for (size_t place = 0; place < smaller_size(parser->width, 3); place++)
        if (strcasestr(parser_cell(parser, row, place), "total"))
            return true;
    return false;
}

static bool matches_sums(const TableParser *parser, size_t row, bool is_named, const bool *holds_numbers,
                         const ColumnSums *sums) {
    size_t n_numbers = 0, n_matches = 0;
    double evidence = 0;
    for (size_t place = 0; place < parser->width; place++) {
        double value = holds_numbers[place] ? number_at(parser, row, place) : 0;
        double miss = fmin(fabs(value - sums[place].all), fabs(value - sums[place].latest));
        n_numbers += value != 0;
        if (miss < TOLERANCE * fabs(value)) {
            n_matches++;
            evidence += fabs(value) / sums[place].largest;
        }
    }
    return 2 * n_matches >= n_numbers &&
           (is_named ? n_matches > 1 || evidence > 1 : evidence > LEAST_EVIDENCE + (double)n_matches);
}

bool is_total(const TableParser *parser, size_t row, bool is_near_end, const bool *holds_numbers, ColumnSums *sums) {
    bool is_named = has_word_total(parser, row);
    bool found = (is_named || is_near_end) && matches_sums(parser, row, is_named, holds_numbers, sums);
    for (size_t place = 0; place < parser->width; place++) {
        double value = holds_numbers[place] && !found ? number_at(parser, row, place) : 0;
        sums[place].all += value;
        sums[place].latest = found ? 0 : sums[place].latest + value;
        sums[place].largest = fmax(sums[place].largest, fabs(value));
    }
    return found;
}
