/* Arguments that are not on the command line: in files of options, and in the environment. */
#ifndef TRANSLATOR_CLI_WORDS_H
#define TRANSLATOR_CLI_WORDS_H

#include "translator/driver/build.h"

/* Splits at spaces outside double quotes. A backslash makes the next character plain. */
StringVector split_words(Arena *arena, const char *text);

/* Adds the environment's flags to those of `cc`, and puts each --options-file's in its place. */
Status gather_compiler_arguments(Arena *arena, StringVector *arguments);

#endif
