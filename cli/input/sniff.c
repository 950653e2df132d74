#include "input/sniff.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SAMPLED_LINES = 200 };

static const char *end_of(const char *line) {
    return line + strcspn(line, "\n");
}

static bool is_number_up_to_blank(const char *word) {
    char *end;
    return !strchr(" \t\r\n\f\v", *word) && (strtod(word, &end), end > word) && strchr(" \t\r\n#", *end);
}

bool looks_like_arff(const char *text, size_t size) {
    bool has_comment = false;
    for (const char *line = text; line < text + size; line = end_of(line) + 1) {
        const char *word = line + strspn(line, " \t\r");
        size_t length = strcspn(word, " \t\r\n");
        has_comment |= *word == '%';
        if (*word != '%' && *word != '\n')
            return (length == 9 && strncasecmp(word, "@relation", length) == 0) ||
                   (length == 10 && strncasecmp(word, "@attribute", length) == 0);
    }
    return has_comment;
}

bool looks_like_table(const char *text, size_t size) {
    bool has_word = false, has_plain_line = false;
    for (const char *line = text; line < text + size; line = end_of(line) + 1) {
        const char *first = line + strspn(line, " \t\r"), *after = first + strcspn(first, " \t\r\n");
        const char *second = after + strspn(after, " \t\r");
        has_plain_line |= after > first && *first != '#';
        has_word |= after > first && *first != '#' && !is_number_up_to_blank(first);
        if (*first == '#' || (strchr("\n#", *second) && first + strcspn(first, ",;|\n") >= after))
            continue;
        if (strchr("\n#", *second))
            return true;
        const char *colon = second + strspn(second, "+-0123456789");
        bool is_pair =
            colon > second && *colon == ':' && (is_number_up_to_blank(first) || is_number_up_to_blank(colon + 1));
        return !is_pair && strncmp(second, "qid:", 4) != 0;
    }
    if (has_plain_line)
        return has_word; /* a table of one column, under its heading */
    char delimiter = likeliest_delimiter(text, size);
    return delimiter != ' ' && usual_cells(text, size, delimiter) > 1; /* every line starts with # */
}

const char *cell_end(const char *at, char delimiter, Quotes *quotes) {
    if (!quotes->is_open)
        at += strspn(at, delimiter == '\t' ? " " : " \t");
    bool is_quoted = quotes->is_open || *at == '"';
    for (; *at != '\n' && (quotes->is_open || (*at != delimiter && (delimiter != ' ' || *at != '\t'))); at++) {
        quotes->is_open ^= is_quoted && *at == '"';
        quotes->has_stray |= !is_quoted && *at == '"';
    }
    return at;
}

typedef struct {
    size_t cells;
    bool last_is_empty;
    Quotes quotes;
} Outline;

static Outline outline_of(const char *line, char delimiter) {
    Outline outline = {0};
    for (const char *cell = line, *end;; cell = end + 1) {
        end = cell_end(cell, delimiter, &outline.quotes);
        bool is_empty = cell + strspn(cell, " \t\r") >= end;
        outline.cells += delimiter != ' ' || !is_empty;
        outline.last_is_empty = delimiter != ' ' && is_empty;
        if (*end == '\n')
            return outline;
    }
}

bool is_comment(const char *line, char delimiter, size_t width) {
    if (*line != '#')
        return false;
    if (delimiter == ' ' || width < 2)
        return strchr("# \t\r\n", line[1]) || outline_of(line, delimiter).cells != width;
    Outline outline = outline_of(line, delimiter);
    if (outline.quotes.has_stray)
        return outline.cells != width;
    return outline.cells < width && !outline.quotes.is_open;
}

typedef struct {
    size_t lines, width;
} Agreement;

/* The commonest number of cells above 1, over the lines that start with '#' or over the others. */
static Agreement agreement_among(const char *text, size_t size, char delimiter, bool with_hash) {
    Outline outlines[SAMPLED_LINES];
    size_t n_lines = 0;
    for (const char *line = text; line < text + size && n_lines < SAMPLED_LINES; line = end_of(line) + 1)
        if ((*line == '#') == with_hash && line[strspn(line, " \t\r")] != '\n')
            outlines[n_lines++] = outline_of(line, delimiter);
    Agreement best = {0, n_lines > 0};
    for (size_t i = 0; i < n_lines; i++) {
        size_t alike = 0, width = 0;
        for (size_t j = 0; outlines[i].cells > 1 && j < n_lines; j++) {
            if (outlines[j].cells == outlines[i].cells) {
                alike++;
                width = width == outlines[j].cells ? width : outlines[j].cells - outlines[j].last_is_empty;
            }
        }
        best = alike > best.lines ? (Agreement){alike, width} : best;
    }
    return best;
}

static Agreement agreement(const char *text, size_t size, char delimiter) {
    Agreement plain = agreement_among(text, size, delimiter, false);
    return plain.width > 0 ? plain : agreement_among(text, size, delimiter, true);
}

size_t usual_cells(const char *text, size_t size, char delimiter) {
    return agreement(text, size, delimiter).width;
}

/* Commas and blanks occur inside other files' cells too, so they must do clearly better to win: on many more lines, or
 * on more lines and with more cells. */
char likeliest_delimiter(const char *text, size_t size) {
    char best = ',';
    Agreement most = {0};
    for (const char *delimiter = "\t;,| "; *delimiter; delimiter++) {
        Agreement found = agreement(text, size, *delimiter);
        if (found.lines > most.lines + most.lines / 2 ||
            (*delimiter != ' ' && found.lines > most.lines && found.width > most.width)) {
            best = *delimiter;
            most = found;
        }
    }
    return best;
}
