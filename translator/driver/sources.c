/* Sources that nvcc reads and clang does not: UTF-16, and launches with spaced chevrons. */
#include "ir/basics.h"
#include "translator/driver/file.h"
#include "translator/driver/overlay.h"

#include <ctype.h>
#include <string.h>

static const char SPACE[] = " \t\r\n";

/* The length of three of `chevron` with any space between them, or 0. */
static size_t measure_triple(const char *at, char chevron) {
    size_t length = 0;
    for (int count = 0; count < 3; count++) {
        length += count > 0 ? strspn(at + length, SPACE) : 0;
        if (at[length++] != chevron)
            return 0;
    }
    return length;
}

static bool follows_operator(const char *text, const char *at) {
    static const char WORD[] = "operator";
    while (at > text && isspace((unsigned char)at[-1]))
        at--;
    size_t before = (size_t)(at - text), length = strlen(WORD);
    return before >= length && memcmp(at - length, WORD, length) == 0 &&
           (before == length || !is_word_character(text[before - length - 1]));
}

static void close_up(char *at, size_t length) {
    for (size_t from = 1, to = 1; from < length; from++) {
        if (at[from] == at[0]) {
            at[from] = at[to];
            at[to++] = at[0];
        }
    }
}

const char *close_up_chevrons(Arena *arena, const char *text) {
    char *copy = arena_strdup(arena, text);
    bool is_in_launch = false;
    for (const char *at = text, *next; *at; at = next > at ? next : at + 1) {
        next = skip_comment_or_literal(at);
        size_t length = measure_triple(at, is_in_launch ? '>' : '<');
        bool is_call = at[length + strspn(at + length, length ? SPACE : "")] == '(';
        if (length > 0 && (is_in_launch ? is_call : !follows_operator(text, at))) {
            close_up(copy + (at - text), length);
            next = at + length;
            is_in_launch = !is_in_launch;
        }
        is_in_launch = is_in_launch && *at != ';';
    }
    return strcmp(copy, text) == 0 ? text : copy;
}

typedef struct {
    Command *flags;
    StringVector seen;
    CopyVector copies;
} Search;

/* NULL if it is not one of the user's. */
static const char *find_header(const Search *search, const char *includer, const char *name) {
    Arena *arena = search->flags->arena;
    StringVector flags = search->flags->words;
    const char *path =
        name[0] == '/' ? name : arena_printf(arena, "%s/%s", folder_of(arena, includer), name);
    for (size_t i = 0; !is_file(path) && i < flags.count; i++)
        if (strncmp(flags.at[i], "-I", 2) == 0 && (flags.at[i][2] || i + 1 < flags.count))
            path = arena_printf(arena, "%s/%s", flags.at[i][2] ? flags.at[i] + 2 : flags.at[i + 1],
                                name);
    return is_file(path) ? path : NULL;
}

static void search_file(Search *search, const char *path) {
    Arena *arena = search->flags->arena;
    if (!add_new_text(arena, &search->seen, absolute_path(arena, path)))
        return;
    Contents file = read_text(arena, path);
    if (!file.bytes || strlen(file.bytes) != file.size)
        return;
    const char *closed = close_up_chevrons(arena, file.bytes);
    if (closed != file.bytes || is_utf16(path))
        PUSH(arena, search->copies, ((Copy){path, closed}));
    for (const char *at = file.bytes; (at = strstr(at, "include"));) {
        at += strlen("include");
        at += strspn(at, " \t");
        if (*at != '"' && *at != '<')
            continue;
        const char *name = arena_strndup(arena, at + 1, strcspn(at + 1, "\">\n"));
        const char *header = find_header(search, path, name);
        if (header)
            search_file(search, header);
    }
}

void add_source_overlay(Command *flags, const char *source) {
    Search search = {flags};
    search_file(&search, source);
    add_overlay(flags, search.copies);
}
