/* FCUDA's calling conventions, and the entry point of a kernel with a stream. */
#ifndef PASSES_FCUDA_FCUDA_H
#define PASSES_FCUDA_FCUDA_H

#include "passes/options.h"

/* Runs before inlining. Gives each exported __shared__ array its `_tag` array, as the next row of
 * `merges`. The kernel may gain `int p_addr` parameters, which must reach its entry unchanged. */
KernelPass add_port_tags;

/* Runs once the entry is sequential. Makes K_Stream the entry, if the kernel has a stream. */
KernelPass apply_streams;

/* Runs last, before declarations are placed. Does nothing unless FCUDA's ABI is asked for. */
void apply_fcuda_abi(Module *module, const PassOptions *options);

#endif
