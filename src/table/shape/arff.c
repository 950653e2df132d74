#include "table/shape/arff.h"

#include "table/cells/cells.h"
#include "table/shape/arff_tokens.h"

#include <stdlib.h>
#include <string.h>

/* Sparse rows take little room, but each of their cells takes time. */
static const double MOST_CELLS = 1e9;

typedef struct {
    Run *run;
    TableParser *parser;
    Declarations *declared;
    Tokens tokens;
} Line;

PRINTF_LIKE(2) static bool reject(const Line *line, const char *format, ...) {
    char cause[300];
    FORMAT_ARGUMENTS(cause, format);
    return RUN_FAIL(line->run, ACCGEN_ERR_FORMAT, "%s: line %zu: %s", line->parser->file, line->declared->line,
                    line->tokens.kind == TOKEN_BAD ? line->tokens.text : cause);
}

static bool expect(const Line *line, bool found, const char *what) {
    if (found)
        return true;
    return line->tokens.kind == TOKEN_END ? reject(line, "%s is missing", what)
                                          : reject(line, "'%.40s' stands where %s should", line->tokens.text, what);
}

static const char *trimmed_token(const Line *line) {
    size_t length;
    char *text = (char *)trim_blanks(line->tokens.text, &length);
    text[length] = '\0';
    return text;
}

/* An optional {NUMBER} at the current token, and then the line's end. */
static bool read_weight(Line *line, double *weight) {
    Tokens *tokens = &line->tokens;
    *weight = 1;
    if (tokens->kind == TOKEN_OPEN) {
        tokens_next(tokens);
        if (!expect(line, text_is_number(tokens->text, weight) && *weight >= 0, "a weight of 0 or more") ||
            !expect(line, tokens_next(tokens) == TOKEN_CLOSE, "the weight's }"))
            return false;
        tokens_next(tokens);
    }
    return expect(line, tokens->kind == TOKEN_END, "the end of the line");
}

/* ---- The header ---- */

static bool read_categories(Line *line, Attribute *attribute) {
    Arena *arena = &line->parser->arena;
    Field *listed = &attribute->listed;
    size_t room = 0;
    while (tokens_next(&line->tokens) != TOKEN_CLOSE) {
        if (!expect(line, token_is_value(&line->tokens), "a category or }"))
            return false;
        if (listed->n_categories == MAX_CATEGORIES || line->declared->n_categories++ == MAX_TABLE_FEATURES)
            return reject(line, "more than %d categories, or %d in all columns", MAX_CATEGORIES, MAX_TABLE_FEATURES);
        const char *text = arena_text(arena, trimmed_token(line));
        listed->categories = arena_grow(arena, listed->categories, &room, listed->n_categories + 1, sizeof(Category));
        if (!run_granted(line->run, arena))
            return false;
        listed->categories[listed->n_categories++] = (Category){text, 0};
    }
    if (listed->n_categories == 0)
        return reject(line, "the list of categories is empty");
    attribute->omitted = listed->categories[0].text;
    qsort(listed->categories, listed->n_categories, sizeof(Category), compare_categories);
    return true;
}

static bool read_type(Line *line, Attribute *attribute) {
    Tokens *tokens = &line->tokens;
    if (tokens_next(tokens) == TOKEN_OPEN) {
        attribute->type = ATTRIBUTE_NOMINAL;
        return read_categories(line, attribute);
    }
    if (token_is_keyword(tokens, "relational"))
        return reject(line, "a relational attribute holds rows of its own, and cannot be a feature");
    bool is_text = token_is_keyword(tokens, "string"), is_date = token_is_keyword(tokens, "date");
    attribute->type = is_text ? ATTRIBUTE_STRING : is_date ? ATTRIBUTE_DATE : ATTRIBUTE_NUMERIC;
    attribute->omitted = attribute->type == ATTRIBUTE_NUMERIC ? "0" : "";
    return expect(line,
                  is_text || is_date || token_is_keyword(tokens, "numeric") || token_is_keyword(tokens, "real") ||
                      token_is_keyword(tokens, "integer"),
                  "a type (numeric, {a,b}, string or date)");
}

static bool read_attribute(Line *line) {
    Declarations *declared = line->declared;
    Arena *arena = &line->parser->arena;
    tokens_next(&line->tokens);
    if (!expect(line, token_is_value(&line->tokens), "the attribute's name"))
        return false;
    if (declared->count == MAX_COLUMNS)
        return reject(line, "more than %d columns", MAX_COLUMNS);
    if (!is_utf8(line->parser->checker, line->tokens.text))
        return reject(line, "the name is not UTF-8; name the file's encoding, as in --encoding windows-1252");
    Attribute attribute = {.listed.name = arena_text(arena, trimmed_token(line)), .line = declared->line};
    declared->list = arena_grow(arena, declared->list, &declared->room, declared->count + 1, sizeof attribute);
    if (!run_granted(line->run, arena) || !read_type(line, &attribute))
        return false;
    do /* past a date's format, or the range that some files give a number */
        tokens_next(&line->tokens);
    while (token_is_value(&line->tokens) && attribute.type != ATTRIBUTE_NOMINAL);
    double weight;
    if (!read_weight(line, &weight))
        return false;
    if (weight != 1)
        run_say(line->run, ACCGEN_EVENT_WARNING, "%s: line %zu: an attribute's weight has no effect",
                line->parser->file, declared->line);
    declared->list[declared->count++] = attribute;
    return true;
}

static bool read_declaration(Line *line) {
    if (token_is_keyword(&line->tokens, "@relation"))
        return true;
    if (token_is_keyword(&line->tokens, "@attribute"))
        return read_attribute(line);
    line->declared->is_complete = token_is_keyword(&line->tokens, "@data");
    return expect(line, line->declared->is_complete, "@attribute or @data") &&
           (line->declared->count > 0 || reject(line, "no @attribute comes before @data")) &&
           expect(line, tokens_next(&line->tokens) == TOKEN_END, "the end of the line");
}

/* ---- Rows ---- */

/* Stores the current token, with a missing value as an empty cell, and moves on. */
static bool read_value(Line *line, size_t place) {
    Attribute *attribute = &line->declared->list[place];
    const char *name = attribute->listed.name;
    if (!token_is_value(&line->tokens))
        return reject(line, "column %zu (%.60s) has no value; a missing one is written ?", place + 1, name);
    bool is_missing = line->tokens.kind == TOKEN_WORD && strcmp(line->tokens.text, "?") == 0;
    const char *text = is_missing ? "" : trimmed_token(line);
    double number;
    if (!is_missing && attribute->type == ATTRIBUTE_NOMINAL && !field_category(&attribute->listed, text))
        return reject(line, "column %zu (%.60s): '%.40s' is not among its declared categories", place + 1, name, text);
    if (attribute->type == ATTRIBUTE_NUMERIC && !text_is_number(text, &number)) {
        if (!cell_is_blank_number(text))
            return reject(line, "column %zu (%.60s): '%.40s' is not a finite number", place + 1, name, text);
        text = "";
    }
    if (attribute->type == ATTRIBUTE_STRING && !*attribute->omitted &&
        *text) /* as in Weka, the first string has index 0 */
        attribute->omitted = arena_text(&line->parser->arena, text);
    bool ok = run_granted(line->run, &line->parser->arena) && parser_add_cell(line->run, line->parser, text, place);
    tokens_next(&line->tokens);
    return ok;
}

static bool read_sparse_values(Line *line) {
    Tokens *tokens = &line->tokens;
    double place = -1, previous = -1;
    tokens_next(tokens);
    while (tokens->kind != TOKEN_CLOSE) {
        bool is_index = !tokens->text[strspn(tokens->text, "0123456789")] && text_is_number(tokens->text, &place);
        if (!expect(line, is_index, "an index or }"))
            return false;
        if (place <= previous || place >= (double)line->declared->count)
            return reject(line, "the index %.40s is out of order, or past the last, %zu", tokens->text,
                          line->declared->count - 1);
        previous = place;
        tokens_next(tokens);
        if (!read_value(line, (size_t)place))
            return false;
    }
    tokens_next(tokens);
    return true;
}

static bool read_row(Line *line) {
    TableParser *parser = line->parser;
    size_t width = line->declared->count;
    if ((double)parser->n_rows * (double)width > MOST_CELLS)
        return reject(line, "more than %g cells, with those that sparse rows omit; use LIBSVM's format", MOST_CELLS);
    bool is_sparse = line->tokens.kind == TOKEN_OPEN;
    bool ok = parser_begin_row(line->run, parser, line->declared->line) && (!is_sparse || read_sparse_values(line));
    for (size_t place = 0; ok && !is_sparse && place < width; place++)
        ok = read_value(line, place);
    if (ok && token_is_value(&line->tokens))
        return reject(line, "more values than the %zu attributes", width);
    if (!ok || !read_weight(line, &parser->rows[parser->n_rows].weight))
        return false;
    parser->rows[parser->n_rows++].count = width;
    return true;
}

bool arff_add_lines(Run *run, TableParser *parser, const char *text, size_t size) {
    Arena arena = {0};
    Line line = {run,
                 parser,
                 &parser->declared,
                 {.text = arena_buffer(&arena, MAX_CELL_BYTES + 1, 1), .room = MAX_CELL_BYTES + 1}};
    parser->form = FORM_ARFF;
    bool ok = run_granted(run, &arena);
    for (const char *start = text, *end; ok && start < text + size; start = end + 1) {
        end = memchr(start, '\n', size - (size_t)(start - text));
        end = end ? end : text + size;
        line.tokens.at = start;
        line.tokens.end = end;
        parser->declared.line++;
        if (tokens_next(&line.tokens) != TOKEN_END)
            ok = parser->declared.is_complete ? read_row(&line) : read_declaration(&line);
    }
    arena_free(&arena);
    return ok;
}

bool arff_settle_shape(Run *run, TableParser *parser) {
    const Declarations *declared = &parser->declared;
    Line line = {run, parser, &parser->declared};
    if (parser->n_rows == 0)
        return reject(&line, declared->is_complete ? "the file has no rows under @data" : "the file has no @data");
    parser->width = declared->count;
    parser->mark = DECIMAL_POINT;
    parser->has_header = true;
    if (!parser_make_fields(run, parser))
        return false;
    for (size_t c = 0; c < declared->count; c++) {
        parser->schema.fields[c].name = declared->list[c].listed.name;
        parser->columns[c].given.holds_text = declared->list[c].type != ATTRIBUTE_NUMERIC;
        if (declared->list[c].type == ATTRIBUTE_DATE) {
            parser->schema.fields[c].role = ROLE_IGNORED;
            parser->columns[c].examples[FOUND_DATES] = "date";
        }
    }
    size_t twin;
    if (!parser_index_names(run, parser, &twin) || twin == NO_COLUMN)
        return run_ok(run);
    parser->declared.line = declared->list[twin].line;
    return reject(&line, "two columns are named '%.60s'", parser->schema.fields[twin].name);
}
