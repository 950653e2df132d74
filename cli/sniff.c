#include "sniff.h"

#include <stdlib.h>
#include <string.h>

enum { SAMPLED_LINES = 50 };

static const char *end_of(const char *line) {
    return line + strcspn(line, "\n");
}

static bool is_number_up_to_blank(const char *word) {
    char *end;
    return !strchr(" \t\r\n\f\v", *word) && (strtod(word, &end), end > word) && strchr(" \t\r\n#", *end);
}

bool looks_like_table(const char *text, size_t size) {
    bool has_word = false;
    for (const char *line = text; line < text + size; line = end_of(line) + 1) {
        const char *first = line + strspn(line, " \t\r"), *after = first + strcspn(first, " \t\r\n");
        const char *second = after + strspn(after, " \t\r");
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
    return has_word; /* a table of one column, under its heading */
}

bool is_comment(const char *line, const char *end, char delimiter) {
    return *line == '#' && (line[1] == ' ' || delimiter == ' ' || !memchr(line, delimiter, (size_t)(end - line)));
}

static size_t count_cells(const char *line, char delimiter) {
    size_t cells = delimiter != ' ';
    bool quoted = false;
    for (const char *at = line; *at != '\n'; at++) {
        if (delimiter == ' ')
            cells += !quoted && !strchr(" \t\r", *at) && (at == line || at[-1] == ' ' || at[-1] == '\t');
        else
            cells += !quoted && *at == delimiter;
        quoted ^= *at == '"';
    }
    return cells;
}

/* How many lines have the commonest number of cells above 1. */
static size_t agreement(const char *text, size_t size, char delimiter) {
    size_t counts[SAMPLED_LINES], n_lines = 0, most = 0;
    for (const char *line = text; line < text + size && n_lines < SAMPLED_LINES; line = end_of(line) + 1)
        if (!is_comment(line, end_of(line), delimiter) && line[strspn(line, " \t\r")] != '\n')
            counts[n_lines++] = count_cells(line, delimiter);
    for (size_t i = 0; i < n_lines; i++) {
        size_t alike = 0;
        for (size_t j = 0; counts[i] > 1 && j < n_lines; j++)
            alike += counts[j] == counts[i];
        most = alike > most ? alike : most;
    }
    return most;
}

/* Commas and blanks occur inside other files' cells too, so they must do clearly better to win. */
char likeliest_delimiter(const char *text, size_t size) {
    char best = ',';
    size_t most = 0;
    for (const char *delimiter = "\t;,| "; *delimiter; delimiter++) {
        size_t lines = agreement(text, size, *delimiter);
        if (lines > most + most / 2) {
            best = *delimiter;
            most = lines;
        }
    }
    return best;
}
