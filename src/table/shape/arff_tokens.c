#include "table/shape/arff_tokens.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool is_separator(char c) {
    return (unsigned char)c <= ' ' || c == ',';
}

static TokenKind bad(Tokens *tokens, const char *cause) {
    snprintf(tokens->text, tokens->room, "%s", cause);
    return TOKEN_BAD;
}

static char unescaped(char c) {
    return (char)(c == 'n' ? '\n' : c == 'r' ? '\r' : c == 't' ? '\t' : c);
}

/* `quote` is 0 for a bare word. */
static TokenKind take_value(Tokens *tokens, char quote) {
    size_t length = 0;
    for (; tokens->at < tokens->end; tokens->at++) {
        char c = *tokens->at;
        if (quote ? c == quote : is_separator(c) || strchr("{}%", c))
            break;
        if (quote && c == '\\' && tokens->at + 1 < tokens->end)
            c = unescaped(*++tokens->at);
        if (length + 1 == tokens->room)
            return bad(tokens, "a cell is longer than 65536 bytes");
        tokens->text[length++] = c;
    }
    tokens->text[length] = '\0';
    if (quote && tokens->at == tokens->end)
        return bad(tokens, "a quotation mark is not closed");
    tokens->at += quote != 0;
    return quote ? TOKEN_QUOTED : TOKEN_WORD;
}

static TokenKind take_token(Tokens *tokens) {
    while (tokens->at < tokens->end && is_separator(*tokens->at))
        tokens->at++;
    tokens->text[0] = '\0';
    if (tokens->at == tokens->end || *tokens->at == '%')
        return TOKEN_END;
    if (!strchr("{}'\"", *tokens->at))
        return take_value(tokens, 0);
    char mark = *tokens->at++;
    if (mark != '{' && mark != '}')
        return take_value(tokens, mark);
    snprintf(tokens->text, tokens->room, "%c", mark);
    return mark == '{' ? TOKEN_OPEN : TOKEN_CLOSE;
}

TokenKind tokens_next(Tokens *tokens) {
    if (tokens->kind != TOKEN_BAD)
        tokens->kind = take_token(tokens);
    return tokens->kind;
}

bool token_is_keyword(const Tokens *tokens, const char *keyword) {
    return tokens->kind == TOKEN_WORD && strcasecmp(tokens->text, keyword) == 0;
}
