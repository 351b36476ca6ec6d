#include "translator/driver/prefix.h"

#include "translator/driver/file.h"
#include "translator/driver/status.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *find_prefix(Arena *arena) {
    const char *program = absolute_path(arena, "/proc/self/exe");
    const char *prefix = folder_of(arena, folder_of(arena, program));
    const char *header = arena_printf(arena, "%s/lib/cudac2c/include/cuda_runtime.h", prefix);
    if (is_file(header))
        return prefix;
    fail(STATUS_USAGE,
         "'%s' is missing\nnote: keep bin, include and lib together, and link to the program "
         "instead of copying it",
         header);
    return NULL;
}

const char *find_clang(void) {
    const char *chosen = getenv("CUDAC2C_CLANG");
    return chosen && *chosen ? chosen : CUDAC2C_CLANG;
}

const char *llvm_tool(Arena *arena, const char *name) {
    return arena_printf(arena, "%s/%s", folder_of(arena, CUDAC2C_CLANG), name);
}

const char *find_program(Arena *arena, const char *name) {
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? name : NULL;
    const char *folders = getenv("PATH");
    char *rest = arena_strdup(arena, folders ? folders : "");
    for (const char *folder; (folder = strtok_r(rest, ":", &rest));) {
        const char *path = arena_printf(arena, "%s/%s", folder, name);
        if (access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}
