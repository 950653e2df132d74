/* What the readers of a model file's terms and of its trailer share. */
#ifndef ACCGEN_MODEL_FILE_READER_H
#define ACCGEN_MODEL_FILE_READER_H

#include "io/input.h"
#include "model/model.h"

typedef struct {
    Run *run;
    Input input;
    Words words; /* the current line */
    Model *model;
    size_t version; /* of the format; 0 for a LIBSVM model */
    size_t rho_line, term_room, source_room, field_room, rule_room;
    Schema schema;
    bool columns_are_optional;
    RowWriter writer;
    size_t entries_left; /* in the writer */
} ModelReader;

/* Passes on the result of a words_ call, and records its cause if that is false. */
static inline bool parsed(ModelReader *reader, bool ok) {
    if (!ok)
        input_reject(reader->run, &reader->input, "%s", reader->words.cause);
    return ok;
}

/* The next line, which must be there. */
static inline bool reader_advance(ModelReader *reader) {
    if (input_line(reader->run, &reader->input, &reader->words))
        return true;
    input_reject(reader->run, &reader->input, "the model ends too soon: the file is cut short");
    return false;
}

static inline bool reader_count(ModelReader *reader, const char *what, long long least, long long most, size_t *count) {
    long long value = 0;
    bool ok = parsed(reader, words_integer(&reader->words, what, least, most, &value));
    *count = (size_t)value;
    return ok;
}

/* The next word, with each %XX as its byte. */
bool reader_text(ModelReader *reader, bool may_be_empty, const char **text);

/* The trailer's lines on labels and columns. Any other line is refused. */
bool read_layout_entry(ModelReader *reader);
bool finish_layout(ModelReader *reader);

/* Adds a term from its header and vectors. The first also gives the classes, and the format's version. */
bool read_term(ModelReader *reader);

/* For older formats: before a label gets its name, and once the whole model is read. */
void migrate_label(const ModelReader *reader, const char *text);
void migrate_model(const ModelReader *reader);

#endif
