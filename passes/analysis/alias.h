/* Which global memory two names may share. */
#ifndef PASSES_ANALYSIS_ALIAS_H
#define PASSES_ANALYSIS_ALIAS_H

#include "passes/analysis/uses.h"
#include "passes/options.h"

/* A pointer or array parameter, or a device variable. */
bool is_global_memory(const Var *var);
/* Whether another name may reach its memory while a kernel writes it. */
bool is_aliasable(const Var *memory, const PassOptions *options);
/* What some code does to the memory that `memory` may name: USE_LOAD, USE_STORE, both or neither.
 */
unsigned aliased_uses(const Usages *code, const Var *memory, const PassOptions *options);
/* USE_LOAD and USE_STORE, for a pointer and an array alike. */
unsigned memory_uses(const Usage *usage);

#endif
