#include "translator/driver/cache/includes.h"

#include "ir/basics.h"
#include "ir/map.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    Arena *arena;
    StringVector folders;
    Map visits; /* a key to the path with which it was first visited */
    Includes found;
} Scan;

/* The path with which `key` was visited before, or NULL. */
static const char *visit(Scan *scan, const char *key, const char *path) {
    const char *earlier = map_get(&scan->visits, key);
    if (!earlier)
        map_put(&scan->visits, key, (void *)path);
    return earlier;
}

static void scan_text(Scan *scan, const char *text, const char *folder);

/* A file has many paths, and what it includes depends on the folder in which it was found. */
static const char *identity(Arena *arena, const struct stat *file, const char *folder) {
    struct stat place = {0};
    stat(folder, &place);
    return arena_printf(arena, "%ju %ju %ju", (uintmax_t)file->st_dev, (uintmax_t)file->st_ino,
                        (uintmax_t)place.st_ino);
}

/* The preprocessor joins continued lines before all else. */
static void join_lines(char *text) {
    char *end = text;
    for (const char *at = text, *slash; *at;) {
        slash = strchrnul(at, '\\');
        const char *after = *slash ? slash + 1 + strspn(slash + 1, " \t") : slash;
        size_t line_end = *after == '\r';
        line_end += after[line_end] == '\n';
        size_t kept = (size_t)((line_end ? slash : after) - at);
        end = (char *)memmove(end, at, kept) + kept;
        at = after + line_end;
    }
    *end = '\0';
}

static void scan_file(Scan *scan, const char *path) {
    PUSH(scan->arena, scan->found.paths, path);
    struct stat status = digest_stamp(&scan->found.stamps, path);
    if (status.st_mode == 0 || S_ISDIR(status.st_mode))
        return;
    const char *folder = folder_of(scan->arena, path);
    const char *earlier = visit(scan, identity(scan->arena, &status, folder), path);
    digest_text(&scan->found.contents, path);
    digest_text(&scan->found.contents, earlier);
    if (earlier)
        return;
    Contents file = read_file(scan->arena, path);
    digest_contents(&scan->found.contents, file);
    scan->found.is_complete &= file.bytes && strlen(file.bytes) == file.size;
    if (scan->found.is_complete) {
        join_lines((char *)file.bytes);
        scan_text(scan, file.bytes, folder);
    }
}

/* `beside` is the includer's folder if the name is in quotes, or else NULL. */
static void follow(Scan *scan, const char *name, const char *beside) {
    if (name[0] == '/') {
        scan_file(scan, name);
        return;
    }
    if (beside)
        scan_file(scan, arena_printf(scan->arena, "%s/%s", beside, name));
    if (visit(scan, arena_printf(scan->arena, "<%s>", name), name))
        return;
    for (size_t i = 0; i < scan->folders.count; i++)
        scan_file(scan, arena_printf(scan->arena, "%s/%s", scan->folders.at[i], name));
}

static const char *skip_blanks(const char *at) {
    for (const char *end;; at = end + strlen("*/")) {
        at += strspn(at, " \t\f\v");
        if (!starts_with(at, "/*") || !(end = strstr(at + strlen("/*"), "*/")))
            return at;
    }
}

static const char *skip_word(const char *at) {
    while (isalnum((unsigned char)*at) || *at == '_' || *at == '$')
        at++;
    return at;
}

/* What is neither a header's name nor a macro is prose in a comment. */
static void follow_name(Scan *scan, const char *at, const char *folder) {
    scan->found.is_complete &= skip_word(at) == at;
    if (*at != '"' && *at != '<')
        return;
    size_t length = strcspn(at + 1, *at == '"' ? "\"\n" : ">\n");
    follow(scan, arena_strndup(scan->arena, at + 1, length), *at == '"' ? folder : NULL);
}

/* Whether only blanks, or the end of a comment, come before `at` in its line. */
static bool starts_line(const char *text, const char *at) {
    while (at > text && strchr(" \t\f\v", at[-1]))
        at--;
    return at == text || at[-1] == '\n' || at[-1] == '\r' ||
           at[-1] == '\xBF' /* byte order mark */ || (at - text >= 2 && starts_with(at - 2, "*/"));
}

static void scan_directives(Scan *scan, const char *text, const char *folder, const char *sign) {
    for (const char *at = text; (at = strstr(at, sign)); at++) {
        const char *word = starts_line(text, at) ? skip_blanks(at + strlen(sign)) : "";
        if (starts_with(word, "include") || starts_with(word, "import") ||
            starts_with(word, "embed"))
            follow_name(scan, skip_blanks(skip_word(word)), folder);
    }
}

/* `#define __has_include(x) 0` stands in for the operator in old compilers, and asks nothing. */
static void scan_queries(Scan *scan, const char *text, const char *folder, const char *query) {
    for (const char *at = text; (at = strstr(at, query)); at++) {
        const char *open = skip_blanks(skip_word(at)), *before = at;
        while (before > text && isblank((unsigned char)before[-1]))
            before--;
        size_t length = strlen("define");
        bool is_defined =
            (size_t)(before - text) >= length && starts_with(before - length, "define");
        if (*open == '(' && !is_defined)
            follow_name(scan, skip_blanks(open + 1), folder);
    }
}

bool has_unseen_input(const char *text) {
    return strstr(text, "__DATE__") || strstr(text, "__TIME__") || strstr(text, "__TIMESTAMP__") ||
           strstr(text, ".incbin");
}

static void scan_text(Scan *scan, const char *text, const char *folder) {
    scan->found.is_complete &= !has_unseen_input(text);
    scan_directives(scan, text, folder, "#");
    scan_directives(scan, text, folder, "%:");
    scan_queries(scan, text, folder, "__has_include");
    scan_queries(scan, text, folder, "__has_embed");
}

Includes find_includes(Arena *arena, const char *source, StringVector forced,
                       StringVector folders) {
    Scan scan = {arena,
                 folders,
                 {arena, .has_text_keys = true},
                 {true, start_digest(""), {0}, start_digest("")}};
    scan_file(&scan, source);
    for (size_t i = 0; i < forced.count; i++)
        follow(&scan, forced.at[i], ".");
    return scan.found;
}

bool are_unchanged(Arena *arena, const Includes *includes) {
    Digest now = start_digest("");
    for (size_t i = 0; i < includes->paths.count; i++)
        digest_stamp(&now, includes->paths.at[i]);
    return strcmp(digest_name(arena, &now), digest_name(arena, &includes->stamps)) == 0;
}
