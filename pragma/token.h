/* The preprocessing tokens of one directive. */
#ifndef PRAGMA_TOKEN_H
#define PRAGMA_TOKEN_H

#include "ir/diag.h"

typedef enum { TOKEN_NAME, TOKEN_NUMBER, TOKEN_QUOTED, TOKEN_SYMBOL } TokenKind;

typedef struct {
    TokenKind kind;
    const char *text;
    Location at;
    bool after_space;
    bool is_final; /* a macro's name that must not expand again */
} Token;

typedef VECTOR(Token) Tokens;

/* Reads up to the end of the logical line, which goes on over backslashes and block comments.
 * `at` is the place of the first character. If `used` is given, it gets the bytes that were read.
 */
Tokens lex_line(Arena *arena, const char *text, size_t length, Location at, size_t *used);

/* Tokens `first` to `end`, sharing their storage: the result must not be pushed to. */
Tokens tokens_slice(Tokens tokens, size_t first, size_t end);
void tokens_append(Arena *arena, Tokens *tokens, Tokens tail);
/* Both are false past the end. A word matches in any letter case. */
bool token_is(Tokens tokens, size_t index, const char *text);
bool token_is_word(Tokens tokens, size_t index, const char *word);
/* +1 for an opening parenthesis or bracket, -1 for a closing one, else 0. */
int token_nesting(Tokens tokens, size_t index);
/* The text, with one space wherever there was any. */
char *tokens_text(Arena *arena, Tokens tokens);

#endif
