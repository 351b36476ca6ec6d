#include "pragma/token.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *next, *end;
    Location at;
} Reader;

static void skip_continuations(Reader *reader) {
    while (reader->next < reader->end && *reader->next == '\\') {
        const char *after = reader->next + 1;
        while (after < reader->end && (*after == ' ' || *after == '\t'))
            after++;
        const char *line_end = after;
        after += after < reader->end && *after == '\r';
        after += after < reader->end && *after == '\n';
        if (after == line_end)
            return;
        reader->next = after;
        reader->at.line++;
        reader->at.column = 1;
    }
}

static int peek(const Reader *reader) {
    if (reader->next == reader->end)
        return EOF;
    /* As for clang, a carriage return alone ends a line. */
    bool is_lone_return =
        *reader->next == '\r' && (reader->next + 1 == reader->end || reader->next[1] != '\n');
    return is_lone_return ? '\n' : (unsigned char)*reader->next;
}

static void advance(Reader *reader) {
    if (reader->next == reader->end)
        return;
    bool ends_line = peek(reader) == '\n';
    reader->next++;
    reader->at.line += ends_line;
    reader->at.column = ends_line ? 1 : reader->at.column + 1;
    skip_continuations(reader);
}

static bool at_line_end(const Reader *reader) {
    return peek(reader) == EOF || peek(reader) == '\n';
}

static bool accept(Reader *reader, const char *text) {
    Reader ahead = *reader;
    for (; *text; text++, advance(&ahead))
        if (peek(&ahead) != *text)
            return false;
    *reader = ahead;
    return true;
}

/* Says whether there was any space or comment. */
static bool skip_space(Reader *reader) {
    const char *start = reader->next;
    while (!at_line_end(reader)) {
        if (accept(reader, "/*")) {
            while (peek(reader) != EOF && !accept(reader, "*/"))
                advance(reader);
        } else if (accept(reader, "//")) {
            while (!at_line_end(reader))
                advance(reader);
        } else if (isspace(peek(reader)) || peek(reader) == '\0') {
            advance(reader);
        } else {
            break;
        }
    }
    return reader->next != start;
}

static bool is_name_character(int c) {
    return isalnum(c) || c == '_' || c == '$' || c >= 0x80;
}

static void skip_quoted(Reader *reader) {
    int quote = peek(reader);
    advance(reader);
    while (!at_line_end(reader)) {
        int c = peek(reader);
        advance(reader);
        if (c == quote)
            return;
        if (c == '\\')
            advance(reader);
    }
}

static TokenKind skip_token(Reader *reader) {
    static const char *const LONG_SYMBOLS[] = {
        "...", "##", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "::", "->"};
    int first = peek(reader);
    if (is_name_character(first)) {
        while (is_name_character(peek(reader)) || (isdigit(first) && peek(reader) == '.'))
            advance(reader);
        return isdigit(first) ? TOKEN_NUMBER : TOKEN_NAME;
    }
    if (first == '"' || first == '\'') {
        skip_quoted(reader);
        return TOKEN_QUOTED;
    }
    for (size_t i = 0; i < COUNT_OF(LONG_SYMBOLS); i++)
        if (accept(reader, LONG_SYMBOLS[i]))
            return TOKEN_SYMBOL;
    advance(reader);
    return TOKEN_SYMBOL;
}

static const char *text_between(Arena *arena, Reader from, const Reader *to) {
    char *text = arena_alloc(arena, (size_t)(to->next - from.next) + 1);
    for (char *out = text; from.next < to->next; advance(&from))
        *out++ = *from.next;
    return text;
}

Tokens lex_line(Arena *arena, const char *text, size_t length, Location at, size_t *used) {
    Reader reader = {text, text + length, at};
    Tokens tokens = {0};
    skip_continuations(&reader);
    for (bool spaced = skip_space(&reader); !at_line_end(&reader); spaced = skip_space(&reader)) {
        Reader start = reader;
        TokenKind kind = skip_token(&reader);
        Token token = {kind, text_between(arena, start, &reader), start.at, spaced};
        PUSH(arena, tokens, token);
    }
    if (used)
        *used = (size_t)(reader.next - text);
    return tokens;
}

Tokens tokens_slice(Tokens tokens, size_t first, size_t end) {
    if (first >= end)
        return (Tokens){0};
    return (Tokens){tokens.at + first, end - first, end - first};
}

void tokens_append(Arena *arena, Tokens *tokens, Tokens tail) {
    for (size_t i = 0; i < tail.count; i++)
        PUSH(arena, *tokens, tail.at[i]);
}

bool token_is(Tokens tokens, size_t index, const char *text) {
    return index < tokens.count && strcmp(tokens.at[index].text, text) == 0;
}

bool token_is_word(Tokens tokens, size_t index, const char *word) {
    return index < tokens.count && strcasecmp(tokens.at[index].text, word) == 0;
}

int token_nesting(Tokens tokens, size_t index) {
    return (token_is(tokens, index, "(") || token_is(tokens, index, "[")) -
           (token_is(tokens, index, ")") || token_is(tokens, index, "]"));
}

char *tokens_text(Arena *arena, Tokens tokens) {
    size_t size = 1;
    for (size_t i = 0; i < tokens.count; i++)
        size += strlen(tokens.at[i].text) + 1;
    char *text = arena_alloc(arena, size);
    char *out = text;
    for (size_t i = 0; i < tokens.count; i++) {
        const Token *token = &tokens.at[i];
        bool opens_comment = i > 0 && token_is(tokens, i - 1, "/") && strchr("/*", *token->text);
        if (i > 0 && (token->after_space || opens_comment))
            *out++ = ' ';
        out = stpcpy(out, token->text);
    }
    return text;
}
