/* Where cudac2c and the tools that it runs are installed. */
#ifndef TRANSLATOR_DRIVER_PREFIX_H
#define TRANSLATOR_DRIVER_PREFIX_H

#include "ir/arena.h"

/* The folder above the running program's. NULL, after saying so, if our headers are not there. */
const char *find_prefix(Arena *arena);

/* CUDAC2C_CLANG from the environment, or else the clang that goes with our libclang. */
const char *find_clang(void);

/* A program of that LLVM, such as "ld.lld". It may not be installed. */
const char *llvm_tool(Arena *arena, const char *name);

/* As a shell would find it; NULL if it would not. */
const char *find_program(Arena *arena, const char *name);

#endif
