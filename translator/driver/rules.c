#include "translator/driver/rules.h"

#include "ir/basics.h"
#include "translator/driver/file.h"
#include "translator/driver/steps.h"

#include <stdlib.h>
#include <string.h>

#define TARGET "listed"

StringVector listing_flags(Arena *arena, const char *mode, const char *file) {
    Command flags = {.arena = arena};
    ADD_WORDS(&flags, mode, "-MT", TARGET, "-MF", file);
    return flags.words;
}

/* clang puts a backslash before each space and `#`, and doubles each `$`. */
void read_listing(Arena *arena, const char *file, StringVector *files) {
    Contents list = read_file(arena, file);
    if (!list.bytes || !starts_with(list.bytes, TARGET ":"))
        return;
    char *name = arena_alloc(arena, list.size + 1), *end = name;
    for (const char *at = list.bytes + strlen(TARGET ":"); *at; at++) {
        if (*at == ' ' || *at == '\n' || starts_with(at, "\\\n")) {
            if (end > name)
                add_new_text(arena, files, name);
            name = end += end > name;
            continue;
        }
        at += starts_with(at, "\\ ") || starts_with(at, "\\#") || starts_with(at, "$$");
        *end++ = *at;
    }
}

Status list_device_files(Build *build, const char *source, bool with_system, StringVector *files) {
    const char *list = scratch_file(build, ".d");
    Command command = device_command(build, source);
    add_vector(&command, listing_flags(build->arena, with_system ? "-M" : "-MM", list));
    TRY_STEP(run_tool(&command));
    read_listing(build->arena, list, files);
    return STATUS_OK;
}

const char *escape_for_make(Arena *arena, const char *path) {
    char *escaped = arena_alloc(arena, 2 * strlen(path) + 1), *end = escaped;
    for (; *path; path++) {
        if (strchr(" \t#:$", *path))
            *end++ = *path == '$' ? '$' : '\\';
        *end++ = *path;
    }
    return escaped;
}

const char *make_rule(Arena *arena, const char *target, StringVector files, bool has_phony) {
    Draft draft;
    FILE *rule = open_draft(&draft);
    fprintf(rule, "%s:", target);
    for (size_t i = 0; i < files.count; i++)
        fprintf(rule, "%s %s", i ? " \\\n " : "", escape_for_make(arena, files.at[i]));
    fputc('\n', rule);
    for (size_t i = 1; has_phony && i < files.count; i++)
        fprintf(rule, "%s:\n", escape_for_make(arena, files.at[i]));
    return close_draft(arena, &draft);
}
