/* Turns pointers into objects and offsets, as hardware needs. */
#ifndef PASSES_HLS_MEMORY_MEMORY_H
#define PASSES_HLS_MEMORY_MEMORY_H

#include "passes/options.h"

/* Gives: the only pointers are parameters, which are never assigned. They are indexed, compared,
 * or passed on as `p`, `&a[i]` or `&x`. No pointer is cast or held in memory. A pointer that the
 * launch fixes, in a by-value record, a device variable or a texture, is a new parameter with a
 * `binding`. If a pointer cannot be resolved it warns, sets `keeps_pointers` and lowers nothing.
 * Needs: inline_calls, and no atomic or warp primitives. */
KernelPass lower_pointers;

/* Whether the parameter stands for a texture's descriptor or texels. */
bool is_texture_port(const Var *port);

#endif
