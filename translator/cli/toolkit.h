/* What build systems ask of nvcc, in the words that they search its answers for. */
#ifndef TRANSLATOR_CLI_TOOLKIT_H
#define TRANSLATOR_CLI_TOOLKIT_H

#include "translator/cli/options.h"

/* For --version. */
void print_toolkit_release(void);
/* For --list-gpu-arch and --list-gpu-code, whose names begin with `kind`. */
void print_architectures(const char *kind);
/* For -v: where the toolkit is, and how another program is to link its objects. */
void describe_toolkit(const Build *build);

#endif
