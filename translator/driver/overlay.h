/* Shows clang edited copies of the user's files, under their own names. */
#ifndef TRANSLATOR_DRIVER_OVERLAY_H
#define TRANSLATOR_DRIVER_OVERLAY_H

#include "translator/driver/process.h"

typedef struct {
    const char *path, *text;
    const char *file; /* one that holds the text already, or NULL */
} Copy;

typedef VECTOR(Copy) CopyVector;

/* A file in memory needs no folder and no removal. Our children can open it by this name too. */
const char *memory_file(Arena *arena, const char *text);

/* Adds the flags that do so. They hold for as long as this process lives, and win over those of any
 * earlier overlay. */
void add_overlay(Command *flags, CopyVector copies);

/* Adds an overlay if `source`, or a header that it finds by the -I in `flags`, must be respelled
 * for clang or is in UTF-16. */
void add_source_overlay(Command *flags, const char *source);

#endif
