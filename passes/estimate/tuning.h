#ifndef PASSES_ESTIMATE_TUNING_H
#define PASSES_ESTIMATE_TUNING_H

#include "passes/options.h"

/* Needs: tasks, before thread loops. Sets the kernel's `tuning`, and gives it to the tasks in place
 * of their `unroll`, `mpart` and `cores`. */
KernelPass apply_tuning;

#endif
