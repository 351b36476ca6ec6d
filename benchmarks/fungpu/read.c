/* Stage 1: text to S-expressions. */
#include "compiler.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The later stages recurse as deeply as the text nests. */
enum { MAX_DEPTH = 1000 };

typedef struct {
    const char *at, *end;
    Place place;
} Reader;

static bool is_at(const Reader *reader, const char *letters) {
    return reader->at < reader->end && *reader->at && strchr(letters, *reader->at);
}

/* A column is a character of UTF-8. A carriage return alone counts as a line feed. */
static char advance(Reader *reader) {
    char letter = *reader->at++;
    if (letter == '\r' && !is_at(reader, "\n"))
        letter = '\n';
    if (letter == '\n')
        reader->place = (Place){reader->place.line + 1, 1};
    else if ((letter & 0xC0) != 0x80)
        reader->place.column++;
    return letter;
}

static void skip_blanks(Reader *reader) {
    bool is_comment = false;
    while (reader->at < reader->end && (is_comment || is_at(reader, "; \t\r\n\f"))) {
        char letter = advance(reader);
        is_comment = letter == ';' || (is_comment && letter != '\n');
    }
}

/* strtof alone would also take "inf", "nan" and hexadecimal. */
static bool read_number(const char *word, float *number) {
    char *end;
    *number = strtof(word, &end);
    return *end == '\0' && word[strspn(word, "0123456789+-.eE")] == '\0';
}

static Sexpr read_atom(Reader *reader) {
    Sexpr atom = {.kind = SEXPR_SYMBOL, .place = reader->place};
    const char *start = reader->at;
    while (reader->at < reader->end && !is_at(reader, "()[]; \t\r\n\f")) {
        if (iscntrl((unsigned char)*reader->at))
            fail(reader->place, "unexpected control character %d", *reader->at);
        if (is_at(reader, "\"'`,#|\\{}"))
            fail(reader->place, "unexpected '%c': there are only numbers, names and lists",
                 *reader->at);
        advance(reader);
    }
    size_t length = (size_t)(reader->at - start);
    atom.symbol = memcpy(allocate(length + 1, 1), start, length);
    if (read_number(atom.symbol, &atom.number))
        atom.kind = SEXPR_NUMBER;
    return atom;
}

static Sexpr read_sexpr(Reader *reader, int depth);

static Sexpr read_list(Reader *reader, int depth) {
    Sexpr list = {.kind = SEXPR_LIST, .place = reader->place};
    if (depth == MAX_DEPTH)
        fail(list.place, "lists nest more than %d deep", MAX_DEPTH);
    char opener = advance(reader);
    for (skip_blanks(reader); !is_at(reader, ")]"); skip_blanks(reader)) {
        if (reader->at == reader->end)
            fail(list.place, "this '%c' is never closed", opener);
        Sexpr item = read_sexpr(reader, depth + 1);
        PUSH(list.items, list.count, item);
    }
    if (!is_at(reader, opener == '(' ? ")" : "]"))
        fail(reader->place, "this '%c' does not match the '%c' at %u:%u", *reader->at, opener,
             list.place.line, list.place.column);
    advance(reader);
    return list;
}

static Sexpr read_sexpr(Reader *reader, int depth) {
    if (is_at(reader, ")]"))
        fail(reader->place, "this '%c' closes nothing", *reader->at);
    return is_at(reader, "([") ? read_list(reader, depth) : read_atom(reader);
}

Sexpr read_program(const char *text, size_t size) {
    Reader reader = {text, text + size, {1, 1}};
    if (size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0)
        reader.at += 3;
    if (is_at(&reader, "\xFE\xFF"))
        fail(reader.place, "this is UTF-16: save the file as UTF-8");
    skip_blanks(&reader);
    if (reader.at == reader.end)
        fail(reader.place, "the program is empty");
    Sexpr program = read_sexpr(&reader, 0);
    skip_blanks(&reader);
    if (reader.at < reader.end)
        fail(read_sexpr(&reader, 0).place, "a program is one expression, but here is another");
    return program;
}
