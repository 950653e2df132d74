#include "input/cells.h"

#include <string.h>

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
