/* Reads CUDA, FCUDA's kernel files or plain HLS C into the IR. Only this folder knows clang. */
#ifndef TRANSLATOR_IMPORT_IMPORT_H
#define TRANSLATOR_IMPORT_IMPORT_H

#include "ir/module.h"
#include "translator/linked_source.h"

/* Among a file's flags, this stands for nvcc's -ftz=true. */
#define FLUSH_FLAG "-fgpu-flush-denormals-to-zero"

typedef struct {
    const char *source;
    LinkedSources linked_sources;
    StringVector flags;        /* -I, -D, -U, -std= and -include, as clang takes them */
    StringVector kernel_names; /* --kernel; empty for all */
    const char *prefix;        /* where cudac2c is installed: its headers are below it */
    bool is_fcuda;             /* preprocess as the `fcuda` command does */
    bool skips_host_code;      /* it need not compile, if it uses a library that cudac2c lacks */
    /* With either of these the source is plain HLS C, or C++ unless its name ends in .c. */
    const char *top;  /* the function that gets ROLE_TOP */
    bool imports_all; /* each other external function gets ROLE_ENTRY */
} ImportOptions;

/* Gives the kernels and all that they use. A kernel with an error has its `refusal` set, and the
 * others can go on through the passes. NULL if the file does not parse.
 *
 * Plain HLS C gives no kernels, and NULL after any error. A parameter that is declared as an array
 * has that length as its `port_depth`. */
Module *import_source(Arena *arena, Diagnostics *diag, const ImportOptions *options);

#endif
