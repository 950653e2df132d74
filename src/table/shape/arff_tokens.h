/* The words of one line of ARFF. Commas and blanks separate them, and a '%' outside quotes ends the line. */
#ifndef ACCGEN_TABLE_SHAPE_ARFF_TOKENS_H
#define ACCGEN_TABLE_SHAPE_ARFF_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_QUOTED, TOKEN_OPEN, TOKEN_CLOSE, TOKEN_BAD } TokenKind;

typedef struct {
    const char *at, *end;
    TokenKind kind;
    char *text; /* the token without quotes or escapes, or the cause if it is bad */
    size_t room;
} Tokens;

/* Moves to the next token, and returns its kind. After a bad one there are no others. */
TokenKind tokens_next(Tokens *tokens);

static inline bool token_is_value(const Tokens *tokens) {
    return tokens->kind == TOKEN_WORD || tokens->kind == TOKEN_QUOTED;
}

/* In any letter case. */
bool token_is_keyword(const Tokens *tokens, const char *keyword);

#endif
