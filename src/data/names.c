#include "data/names.h"

#include "base/random.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

int text_prefix(const char *text, int most) {
    int length = (int)strnlen(text, (size_t)most);
    while (length > 0 && ((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    return length;
}

bool text_has(const char *text, const char *part) {
    while (*text && strncasecmp(text, part, strlen(part)) != 0)
        text++;
    return *text != '\0';
}

bool text_is_number(const char *text, double *value) {
    if (text[strspn(text, "0123456789+-.eE")] != '\0')
        return false;
    char *end;
    *value = strtod(text, &end);
    return end > text && *end == '\0' && isfinite(*value);
}

bool text_is_truth(const char *text, double *value) {
    *value = strcasecmp(text, "true") == 0;
    return *value != 0 || strcasecmp(text, "false") == 0;
}

static bool is_whole(const char *text) {
    double value;
    return text_is_number(text, &value) && value == floor(value) && value >= INT32_MIN && value <= INT32_MAX;
}

/* Model files hold these hashes, so they must never change. */
int32_t label_of_spelling(const char *text) {
    return (int32_t)(random_hash(text) >> 34 | 1U << 30);
}

int32_t label_of_rounded_text(const char *text) {
    if (is_whole(text))
        return (int32_t)strtod(text, NULL);
    char digits[32];
    double value;
    if (!text_is_number(text, &value))
        return label_of_spelling(text);
    snprintf(digits, sizeof digits, "%.17g", value);
    return label_of_spelling(digits);
}

/* Writes a whole number of over 15 digits without its plus sign, leading zeros and decimals. False for other text. */
static bool long_number(const char *text, Spelling *plain) {
    const char *first = text + (*text == '+' || *text == '-');
    first += strspn(first, "0");
    size_t digits = strspn(first, "0123456789");
    const char *end = first + digits;
    if (digits <= DBL_DIG || (*end && (*end != '.' || end[1 + strspn(end + 1, "0")])))
        return false;
    snprintf(plain->text, sizeof plain->text, "%s%.*s", *text == '-' ? "-" : "", (int)digits, first);
    return true;
}

int32_t label_of_text(const char *text) {
    Spelling plain;
    double truth;
    if (text_is_truth(text, &truth))
        return (int32_t)truth;
    return long_number(text, &plain) ? label_of_spelling(plain.text) : label_of_rounded_text(text);
}

bool long_numbers_differ(const char *a, const char *b) {
    Spelling left, right;
    return long_number(a, &left) && long_number(b, &right) && strcmp(left.text, right.text) != 0;
}

int32_t label_among(const char *const *texts, size_t count, size_t index) {
    int32_t label = label_of_text(texts[index]);
    if (label == label_of_spelling(texts[index]) || strcmp(texts[index], spell(&(Names){0}, label).text) == 0)
        return label;
    for (size_t other = 0; other < count; other++)
        if (other != index && label_of_text(texts[other]) == label)
            return label_of_spelling(texts[index]);
    return label;
}

const char *names_find(const Names *names, int32_t label) {
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i].label == label)
            return names->items[i].text;
    return NULL;
}

bool names_add(Names *names, Arena *arena, int32_t label, const char *text) {
    names->items = arena_grow(arena, names->items, &names->room, names->count + 1, sizeof(Name));
    Name name = {label, arena_text(arena, text)};
    if (!arena->failed)
        names->items[names->count++] = name;
    return !arena->failed;
}

bool names_copy(Arena *arena, const Names *names, Names *copy) {
    *copy = (Names){0};
    for (size_t i = 0; i < names->count; i++)
        names_add(copy, arena, names->items[i].label, names->items[i].text);
    return !arena->failed;
}

bool names_have_text(const Names *names) {
    for (size_t i = 0; i < names->count; i++)
        if (!is_whole(names->items[i].text) || label_of_text(names->items[i].text) != names->items[i].label)
            return true;
    return false;
}

bool spellings_agree(const char *a, const char *b, int32_t label) {
    double left = label, right = label;
    return (a && b && strcmp(a, b) == 0) ||
           ((!a || text_is_number(a, &left) || text_is_truth(a, &left)) &&
            (!b || text_is_number(b, &right) || text_is_truth(b, &right)) && left == right);
}

Spelling spell(const Names *names, int32_t label) {
    Spelling spelling;
    const char *name = names_find(names, label);
    if (name)
        snprintf(spelling.text, sizeof spelling.text, "%s", name);
    else
        snprintf(spelling.text, sizeof spelling.text, "%d", label);
    return spelling;
}

Spelling label_in_heading(const char *heading) {
    Spelling label = {""};
    const char *colon = strstr(heading, ":P(");
    heading = colon && strncmp(heading, "P(", 2) != 0 ? colon + 1 : heading;
    size_t length = strlen(heading);
    if (length > 3 && strncmp(heading, "P(", 2) == 0 && heading[length - 1] == ')')
        snprintf(label.text, sizeof label.text, "%.*s", (int)(length - 3), heading + 2);
    return label;
}
