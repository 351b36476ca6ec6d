#ifndef PASSES_PIPELINE_H
#define PASSES_PIPELINE_H

#include "passes/options.h"

/* Takes each imported kernel to plain sequential functions, or sets its `refusal`. Afterwards the
 * functions reachable from entries hold no task, burst, thread loop, barrier or warp operation,
 * mention no shared or built-in variable, and declare every local. Device variables are
 * parameters, except under FCUDA's ABI, where they stay globals. */
void run_passes(Module *module, const PassOptions *options);

/* The names that --dump-after takes, in order; NULL past the last. */
const char *pass_name(size_t index);

#endif
