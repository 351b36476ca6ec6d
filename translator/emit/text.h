/* Indented lines of C, wrapped near the right margin. */
#ifndef TRANSLATOR_EMIT_TEXT_H
#define TRANSLATOR_EMIT_TEXT_H

#include "ir/arena.h"

/* Marks within a line. A BREAK is a space, or a new line aligned with the start of its GROUP. A
 * SOFT_BREAK is taken only if all that follows then fits on one line. */
#define GROUP "\1"
#define END_GROUP "\2"
#define BREAK "\3"
#define SOFT_BREAK "\4"

/* `(Text){arena}` is the empty one. */
typedef struct {
    Arena *arena;
    VECTOR(char) bytes;
    int depth; /* of indentation */
} Text;

void text_line(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A preprocessor line, which starts in the first column and is never wrapped. */
void text_directive(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Any words as a comment. */
void text_comment(Text *text, const char *words);
/* An empty line, unless one would be needless. */
void text_gap(Text *text);
/* Appends `section`, if it has anything, after a gap. */
void text_section(Text *text, const Text *section);
const char *text_string(const Text *text);

/* The items, with commas and breaks between them. */
const char *comma_list(Arena *arena, StringVector items);

#endif
