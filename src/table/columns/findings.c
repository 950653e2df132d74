/* The log's lines on what was decided for the user, each with the flag that overrules it. */
#include "table/columns/columns.h"

#include <stdio.h>
#include <string.h>

enum { MOST_NAMED = 5 };

static void say_finding(Run *run, const TableParser *parser, Finding finding) {
    static const char *const TEXTS[N_FINDINGS][2] = {
        [FOUND_IDENTIFIERS] = {"left out as identifiers", "--numeric or --categorical keeps a column"},
        [FOUND_DATES] = {"left out as dates", "--categorical keeps a column"},
        [FOUND_IGNORED] = {"left out, as in a source", "--numeric or --categorical keeps a column"},
        [FOUND_CODES] = {"taken for a gap", "--numeric or --categorical keeps such values"},
        [FOUND_AFFIXES] = {"read as numbers with an affix", "--categorical reads them as text"},
        [FOUND_GRADES] = {"read as categories, though some are numbers", "--numeric reads numbers"},
        [FOUND_CASE] = {"merged with the commoner letter case", "--case keep tells them apart"},
        [FOUND_CASE_CODE] = {"told apart by letter case", "--case merge merges them"}};
    char list[700] = "";
    size_t count = 0;
    for (size_t c = 0; c < parser->schema.count; c++) {
        const char *example = parser->columns[c].examples[finding];
        if (example && count++ < MOST_NAMED)
            snprintf(list + strlen(list), sizeof list - strlen(list), "%s'%.30s' in column %.80s",
                     count > 1 ? ", " : "", example, column_title(parser, c).text);
    }
    if (count > MOST_NAMED)
        snprintf(list + strlen(list), sizeof list - strlen(list), ", and %zu more columns", count - MOST_NAMED);
    bool loses_nothing = finding == FOUND_AFFIXES || finding == FOUND_CASE_CODE;
    if (count > 0)
        run_say(run, loses_nothing ? ACCGEN_EVENT_NOTE : ACCGEN_EVENT_WARNING, "%s: %s: %s; %s", parser->file,
                TEXTS[finding][0], list, TEXTS[finding][1]);
}

void say_findings(Run *run, const TableParser *parser) {
    size_t counts[ROLE_EMPTY + 1] = {0};
    for (size_t c = 0; c < parser->schema.count; c++)
        counts[parser->schema.fields[c].role]++;
    bool has_label = parser->columns[parser->label_column].given.place != NO_COLUMN;
    run_say(run, ACCGEN_EVENT_NOTE, "%s: %s; %s%s; %zu columns of numbers, %zu of categories, %zu left out",
            parser->file, parser->has_header ? "with a header" : "no header",
            has_label ? "the label is column " : "no label column",
            has_label ? column_title(parser, parser->label_column).text : "", counts[ROLE_NUMBER],
            counts[ROLE_CATEGORY], counts[ROLE_IGNORED] + counts[ROLE_EMPTY]);
    for (Finding finding = 0; finding < N_FINDINGS; finding++)
        say_finding(run, parser, finding);
}
