/* The IR as stable text, for --dump-after and for tests. Variables, labels and functions that
 * share a name are told apart by a suffix, in order of appearance. */
#ifndef IR_DUMP_H
#define IR_DUMP_H

#include "ir/module.h"

void dump_module(FILE *stream, const Module *module);

#endif
