#include "translator/driver/overlay.h"

#include "translator/driver/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char *memory_file(Arena *arena, const char *text) {
    int file = memfd_create("cudac2c", MFD_CLOEXEC);
    if (file < 0 || dprintf(file, "%s", text) < 0)
        exit(fail(STATUS_REFUSED, "cannot make a temporary file: %s", strerror(errno)));
    return arena_printf(arena, "/proc/%ld/fd/%d", (long)getpid(), file);
}

static const char *yaml_string(Arena *arena, const char *text) {
    char *quoted = arena_alloc(arena, 2 * strlen(text) + 3), *end = quoted;
    for (*end++ = '\''; *text; *end++ = *text++)
        if (*text == '\'')
            *end++ = '\'';
    *end = '\'';
    return quoted;
}

/* An overlay goes by the name that clang opens, so links in it are not resolved. */
static const char *name_from_root(Arena *arena, const char *path) {
    char *folder = path[0] == '/' ? NULL : get_current_dir_name();
    const char *name = folder ? arena_printf(arena, "%s/%s", folder, path) : path;
    free(folder);
    return name;
}

static const char *add_root(Arena *arena, const char *roots, const char *name, const char *file) {
    return arena_printf(arena, "%s%s{type: file, name: %s, external-contents: '%s'}", roots,
                        *roots ? ", " : "", yaml_string(arena, name), file);
}

void add_overlay(Command *flags, CopyVector copies) {
    Arena *arena = flags->arena;
    const char *roots = "";
    for (size_t i = 0; i < copies.count; i++) {
        const char *path = copies.at[i].path, *file = memory_file(arena, copies.at[i].text);
        roots = add_root(arena, roots, name_from_root(arena, path), file);
        roots = add_root(arena, roots, absolute_path(arena, path), file);
    }
    const char *overlay =
        arena_printf(arena, "{version: 0, use-external-names: false, roots: [%s]}\n", roots);
    if (copies.count > 0)
        ADD_WORDS(flags, "-ivfsoverlay", memory_file(arena, overlay));
}
