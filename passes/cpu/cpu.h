/* The passes that make the cpu target fast. On other targets they do nothing. */
#ifndef PASSES_CPU_CPU_H
#define PASSES_CPU_CPU_H

#include "passes/options.h"

/* Gives: small functions are inlined, and records that are only used field by field are split. */
KernelPass expose_scalars;

/* Needs: privatize_variables.
 * Gives: the thread loops that gain by it are plain loops over gangs of threads, in vectors. */
KernelPass vectorize_threads;

/* Needs: walk_blocks. Gives: the kernel's `alias_tests` and `size_test` are made once, before
 * its first block. */
KernelPass ask_about_allocations;

#endif
