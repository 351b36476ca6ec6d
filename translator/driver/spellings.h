/* Spellings that nvcc takes and clang does not. */
#ifndef TRANSLATOR_DRIVER_SPELLINGS_H
#define TRANSLATOR_DRIVER_SPELLINGS_H

#include "ir/arena.h"

/* Gives the text as clang takes it, or `text` itself if it has none of these:
 *
 *   k << <grid, block>> > (x)          =>  k <<< grid, block>>>  (x)
 *   k<<<{2, 3}, {4, rows}>>>(x)        =>  k<<<dim3{2, 3}, dim3{4, rows}>>>(x)
 *   __shared__ alignas(16) int a[4];   =>  alignas(16)__shared__  int a[4];
 *   #ifdef __CUDA_ARCH__               =>  #ifdef __CUDACC__
 *   #define BOTH __host__ __device__       #define BOTH __host__ __device__ */
const char *respell_for_clang(Arena *arena, const char *text);

/* nvcc never constructs a __shared__ object, and clang refuses one whose constructor does anything.
 * Moves the one whose name is at `place` into a union, and makes that name a reference to it.
 * Gives `text` itself if the declaration has an initializer, or comes from a macro. */
const char *skip_shared_constructor(Arena *arena, const char *text, const char *place);

/* Empties the kernel, or the function that is only __device__, whose body holds `place`. Directives
 * other than pragmas stay. Gives `text` itself if there is no such function, or a macro qualifies
 * it. */
const char *blank_device_function(Arena *arena, const char *text, const char *place);

#endif
