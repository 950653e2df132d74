#include "model/file/reader.h"

#include <ctype.h>
#include <stdlib.h>

bool reader_text(ModelReader *reader, bool may_be_empty, const char **text) {
    size_t length = words_peek(&reader->words);
    char *out = arena_array(&reader->model->arena, length + 1, 1);
    if (!run_granted(reader->run, &reader->model->arena))
        return false;
    *text = out;
    if (may_be_empty && words_take(&reader->words, "-"))
        return true;
    for (const char *at = reader->words.at; at < reader->words.at + length; out++) {
        if (at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *out = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 3;
        } else {
            *out = *at++;
        }
    }
    reader->words.at += length;
    return **text || input_reject(reader->run, &reader->input, "a name is missing");
}
