#include "io/data_file.h"

#include <string.h>

enum { MAX_PIECES = 32, PIECE_BYTES = 1 << 17 };

/* Whole lines that one thread parses. */
typedef struct {
    const char *text, *end;
    size_t first_line;
    size_t first_row; /* its place in the dataset, were no line blank */
    size_t rows, bad_line;
    int32_t largest_index;
    bool has_index_zero;
    Arena arena;
    Words words;
} Piece;

typedef struct {
    Dataset *data;
    size_t row_room, label_room, place_room;
    Piece pieces[MAX_PIECES];
} Parser;

static bool parse_row(Piece *piece, RowWriter *writer, double *label) {
    Words *words = &piece->words;
    if (!words_real(words, "label", label))
        return false;
    if (words_left(words) && strncmp(words->at, "qid:", 4) == 0)
        words->at += words_peek(words);
    int32_t first, last;
    if (!words_features(words, writer, &first, &last))
        return false;
    piece->has_index_zero |= first == 0;
    piece->largest_index = last > piece->largest_index ? last : piece->largest_index;
    return true;
}

static void parse_piece(void *context, size_t index) {
    Parser *parser = context;
    Piece *piece = &parser->pieces[index];
    RowWriter writer = row_writer(&piece->arena, count_colons(piece->text, (size_t)(piece->end - piece->text)));
    Words *words = &piece->words;
    words->at = piece->text;
    for (size_t line = piece->first_line; words->at < piece->end && !piece->arena.failed; line++) {
        if (words_left(words)) {
            size_t row = piece->first_row + piece->rows++;
            if (!parse_row(piece, &writer, &parser->data->labels[row])) {
                piece->bad_line = line;
                return;
            }
            parser->data->rows[row] = row_finish(&writer);
            parser->data->places[row] = line;
        }
        words->at = (const char *)memchr(words->at, '\n', (size_t)(piece->end - words->at)) + 1;
    }
}

static size_t cut_into_pieces(Parser *parser, const Input *input, size_t first_line) {
    size_t count = 0, lines = 0, bytes = larger_size(PIECE_BYTES, divide_up(input->whole, MAX_PIECES));
    for (const char *text = input->buffer, *end = text + input->whole; text < end; count++) {
        const char *last = text + smaller_size(bytes, (size_t)(end - text)) - 1;
        const char *stop = (const char *)memchr(last, '\n', (size_t)(end - last)) + 1;
        parser->pieces[count] = (Piece){
            .text = text, .end = stop, .first_line = first_line + lines, .first_row = parser->data->count + lines};
        lines += count_lines(text, (size_t)(stop - text));
        text = stop;
    }
    return count;
}

static void join_piece(Run *run, Dataset *data, Piece *piece) {
    arena_adopt(&data->arena, &piece->arena);
    if (piece->bad_line)
        run_record(run, ACCGEN_ERR_FORMAT, "%s: Wrong input format at line %zu: %s", data->file, piece->bad_line,
                   piece->words.cause);
    memmove(data->rows + data->count, data->rows + piece->first_row, piece->rows * sizeof *data->rows);
    memmove(data->labels + data->count, data->labels + piece->first_row, piece->rows * sizeof *data->labels);
    memmove(data->places + data->count, data->places + piece->first_row, piece->rows * sizeof *data->places);
    data->count += piece->rows;
    data->has_index_zero |= piece->has_index_zero;
    data->largest_index = piece->largest_index > data->largest_index ? piece->largest_index : data->largest_index;
}

static bool parse_chunk(Run *run, Parser *parser, const Input *input) {
    Dataset *data = parser->data;
    size_t room = data->count + input->lines_read - input->lines_before;
    if (room > MAX_ROWS)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: more than %zu rows", data->file, MAX_ROWS);
    data->rows = arena_grow(&data->arena, data->rows, &parser->row_room, room, sizeof *data->rows);
    data->labels = arena_grow(&data->arena, data->labels, &parser->label_room, room, sizeof *data->labels);
    data->places = arena_grow(&data->arena, data->places, &parser->place_room, room, sizeof *data->places);
    if (!run_granted(run, &data->arena))
        return false;
    size_t pieces = cut_into_pieces(parser, input, input->lines_before + 1);
    run_tasks(run, pieces, parse_piece, parser);
    for (size_t piece = 0; piece < pieces; piece++)
        join_piece(run, data, &parser->pieces[piece]);
    return run_granted(run, &data->arena) && run_continues(run);
}

Dataset *data_file_read(Run *run, Input *input, bool to_the_end) {
    Parser parser = {.data = run_new_object(run, sizeof(Dataset))};
    if (!parser.data)
        return NULL;
    parser.data->file = arena_text(&parser.data->arena, input->name);
    bool more = run_granted(run, &parser.data->arena);
    while (more && (to_the_end || parser.data->count == 0))
        more = input_chunk(run, input) && input->whole > 0 && parse_chunk(run, &parser, input);
    if (run_ok(run))
        return parser.data;
    dataset_free(parser.data);
    return NULL;
}

static bool read_weights(Run *run, Input *input, double *weights, size_t count) {
    size_t found = 0;
    for (Words words; input_line(run, input, &words);) {
        while (words_left(&words)) {
            if (found == count)
                return input_reject(run, input, "more weights than the data's %zu rows", count);
            if (!words_real(&words, "weight", &weights[found]))
                return input_reject(run, input, "%s", words.cause);
            if (weights[found++] < 0)
                return input_reject(run, input, "the weight %g is negative", weights[found - 1]);
        }
    }
    return run_ok(run) && (found == count || input_reject(run, input, "only %zu weights for %zu rows", found, count));
}

bool weights_file_read(Run *run, const char *path, double *weights, size_t count) {
    Input input;
    bool ok = input_open(run, &input, path, "weight file") && read_weights(run, &input, weights, count);
    input_close(&input);
    return ok;
}
