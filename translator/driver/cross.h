/* Building a program for another processor. Our clang still compiles it, with the headers, the
 * libraries and the linker of the GCC that -ccbin names. */
#ifndef TRANSLATOR_DRIVER_CROSS_H
#define TRANSLATOR_DRIVER_CROSS_H

#include "translator/driver/build.h"

/* Below the prefix. It holds the folder runtime/, with as much as a board's host needs. */
#define RUNTIME_SOURCES "lib/cudac2c/source"

struct CrossHost {
    const char *prefix;  /* of its compilers' names */
    const char *package; /* Debian's */
    bool is_32_bit;
};

/* cross.c */

/* Gives NULL for a compiler whose name has no other processor in it. `compiler` may be NULL. */
Status find_cross_host(const char *compiler, const CrossHost **host);
Status require_cross_compiler(Arena *arena, const CrossHost *host, const char *compiler);
/* Does both, and makes the build one for that processor. */
Status use_host_compiler(Build *build, const char *compiler);
/* clang, set for the build's processor. */
Command clang_command(const Build *build);
/* Builds the runtime for that processor, unless the cache has it. */
Status build_cross_runtime(Build *build, const char **archive);

/* narrow_host.c. Kernels are translated with 64-bit pointers and longs. Refuses each whose data or
 * name would be another to a host with 32-bit ones. */
Status check_for_32_bit_host(Build *build, const ImportOptions *import);

#endif
