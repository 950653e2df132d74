#include "base/cells.h"

#include <stdbool.h>
#include <string.h>

/* With either decimal mark, and any grouping of thousands. */
static bool looks_like_number(const char *text) {
    text += *text == '+' || *text == '-';
    size_t length = strspn(text, "0123456789., ");
    const char *rest = text + length;
    if (*rest == 'e' || *rest == 'E') {
        rest += 1 + (rest[1] == '+' || rest[1] == '-');
        rest += strspn(rest, "0123456789");
    }
    return !*rest && strcspn(text, "0123456789") < length;
}

void print_cell(FILE *out, const char *text, char delimiter) {
    bool is_quoted = strpbrk(text, ",;\"\t\r\n") || strchr(text, delimiter);
    fprintf(out, "%s%s", is_quoted ? "\"" : "",
            *text && strchr("=+-@\t\r", *text) && !looks_like_number(text) ? "'" : "");
    for (const char *at = text; *at; at++)
        fputs(*at == '"' ? "\"\"" : (char[]){*at, '\0'}, out);
    fputs(is_quoted ? "\"" : "", out);
}
