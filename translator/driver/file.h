/* Paths, and reading and writing whole files. */
#ifndef TRANSLATOR_DRIVER_FILE_H
#define TRANSLATOR_DRIVER_FILE_H

#include "ir/arena.h"
#include "ir/basics.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char *bytes; /* followed by a NUL; NULL if the file could not be read */
    size_t size;
} Contents;

typedef struct {
    const char *path;
    Contents contents;
    bool is_program;
} OutputFile;

const char *folder_of(Arena *arena, const char *path);
/* With its dot; "" if there is none. */
const char *extension_of(const char *path);
const char *with_extension(Arena *arena, const char *path, const char *extension);
/* With links resolved, if the file exists. */
const char *absolute_path(Arena *arena, const char *path);
/* With links as they are. */
const char *name_from_root(Arena *arena, const char *path);

bool is_file(const char *path);
bool is_same_file(const char *path, const char *other);
/* False after saying why it cannot be read. */
bool check_readable(const char *path);
/* Likewise for a source file, which must also be within the limit of size. */
bool check_source(const char *path);

Contents read_file(Arena *arena, const char *path);
/* A file that a person saved, with UTF-16 made UTF-8 and a lone CR made LF. It has no bytes if it
 * is too large. */
Contents read_text(Arena *arena, const char *path);
bool is_utf16(const char *path);
Contents text_contents(const char *text);

/* A stream that prints into memory. Closing it gives the text. */
typedef struct {
    FILE *out;
    char *bytes;
    size_t size;
} Draft;

FILE *open_draft(Draft *draft);
const char *close_draft(Arena *arena, Draft *draft);

/* Between these two no signal interrupts a write, and one past a limit on the size of files fails
 * as on a full disk. */
sigset_t hold_signals(void);
void release_signals(const sigset_t *before);

/* Replaces all the files or none, and no reader ever sees a part of one. False after saying why. */
bool write_files(Arena *arena, const OutputFile *files, size_t count);
/* Likewise, and makes the folders that they lack. */
bool write_files_in_folders(Arena *arena, const OutputFile *files, size_t count);
bool write_file(Arena *arena, const char *path, const char *text);

#endif
