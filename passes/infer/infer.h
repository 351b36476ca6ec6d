/* Finds, in plain CUDA, the structure that FCUDA's users had to write by hand. */
#ifndef PASSES_INFER_INFER_H
#define PASSES_INFER_INFER_H

#include "passes/options.h"

/* Before thread loops. Keeps in a register each global element that a loop updates. */
KernelPass keep_sums_on_chip;

/* Needs: slots. Splits a kernel that has no task of the user's into fetch, compute and write tasks.
 * For a tool with bursts, it stages direct accesses to global memory through tiles, and asks for
 * the tasks to overlap. */
KernelPass infer_tasks;

/* Needs: the whole grid. Fetches each __constant__ array once for a launch. */
KernelPass cache_constants;

#endif
