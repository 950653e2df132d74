#include "table/columns/letter_case.h"

#include "table/cells/cells.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Spellings of one word lie together, the commonest first. */
static int compare_words(const void *a, const void *b) {
    const Category *left = a, *right = b;
    int order = strcasecmp(left->text, right->text);
    order = order ? order : (left->share < right->share) - (left->share > right->share);
    return order ? order : strcmp(left->text, right->text);
}

const Category *category_in_any_case(const Field *field, const char *text, bool ignores_case) {
    const Category *category = field_category(field, text);
    for (size_t i = 0; !category && ignores_case && i < field->n_categories; i++)
        category = strcasecmp(field->categories[i].text, text) == 0 ? &field->categories[i] : NULL;
    return category;
}

/* An earlier model that has two spellings of a word tells them apart. */
static bool earlier_keeps_case(const Field *earlier, const Category *texts, size_t count) {
    for (size_t i = 0;
         earlier && !earlier->ignores_case && count * earlier->n_categories < MAX_TABLE_FEATURES && i < count; i++) {
        size_t alike = 0;
        for (size_t j = 0; j < earlier->n_categories; j++)
            alike += strcasecmp(earlier->categories[j].text, texts[i].text) == 0;
        if (alike > 1)
            return true;
    }
    return false;
}

size_t merge_by_case(TableParser *parser, size_t column, Category *texts, size_t count) {
    TableColumn *known = &parser->columns[column];
    bool is_declared = parser->form == FORM_ARFF || parser_declares(parser, column, ATTRIBUTE_NOMINAL);
    const char *variant = NULL, *code = NULL;
    qsort(texts, count, sizeof *texts, compare_words);
    for (size_t i = 1, first = 0; i < count; i++) {
        first = strcasecmp(texts[first].text, texts[i].text) == 0 ? first : i;
        variant = first < i ? texts[i].text : variant;
        code =
            first < i && (is_declared || letter_case_is_code(texts[first].text, texts[i].text)) ? texts[i].text : code;
    }
    bool merges = parser->letter_case == CASE_AUTO ? !code && !earlier_keeps_case(known->earlier, texts, count)
                                                   : parser->letter_case == CASE_MERGE;
    parser->schema.fields[column].ignores_case = merges;
    if (parser->letter_case == CASE_AUTO)
        known->examples[merges ? FOUND_CASE : FOUND_CASE_CODE] = code ? code : variant;
    size_t kept = merges ? 0 : count;
    for (size_t i = 0; merges && i < count; i++) {
        if (kept > 0 && strcasecmp(texts[kept - 1].text, texts[i].text) == 0) {
            texts[kept - 1].share += texts[i].share;
            continue;
        }
        const Category *theirs = known->earlier ? category_in_any_case(known->earlier, texts[i].text, true) : NULL;
        texts[kept++] = (Category){theirs ? theirs->text : texts[i].text, texts[i].share};
    }
    qsort(texts, kept, sizeof *texts, compare_categories);
    return kept;
}
