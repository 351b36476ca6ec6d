/* Sources that nvcc reads and clang does not: those in UTF-16, or with one of spellings.h. */
#include "ir/basics.h"
#include "translator/driver/file.h"
#include "translator/driver/overlay.h"
#include "translator/driver/spellings.h"

#include <string.h>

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
    const char *respelled = respell_for_clang(arena, file.bytes);
    if (respelled != file.bytes || is_utf16(path))
        PUSH(arena, search->copies, ((Copy){path, respelled}));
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
