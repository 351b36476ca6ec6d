/* Keeps the C compiler's time in step with the size of a kernel that has many barriers. */
#ifndef PASSES_CPU_REGIONS_H
#define PASSES_CPU_REGIONS_H

#include "ir/build.h"

/* Whether each thread loop of the kernel is to be a function of its own. */
bool has_many_regions(const Module *module, const Kernel *kernel);
/* Appends a task, which becomes such a function, and gives a builder for its body. */
Builder add_region(const Builder *b, const Stmt *threads);
/* Whether the two differ only in their local variables, parameters and integer constants. */
bool is_same_code(Arena *arena, StmtList one, StmtList other);

#endif
