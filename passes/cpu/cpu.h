/* The cpu target: C in vectors, which workers run a range of blocks at a time. */
#ifndef PASSES_CPU_CPU_H
#define PASSES_CPU_CPU_H

#include "passes/pass.h"

/* How the cpu target runs a part of a kernel, for `report`. */
typedef struct {
    enum { NOTE_THREADS, NOTE_LOOP, NOTE_STATEMENT, NOTE_ACCESS } kind;
    Location at;
    unsigned lanes; /* 1 if it is scalar */
    const char *detail;
} LoopNote;

/* A flag that the cpu target sets for each launch. */
typedef struct {
    Var *one, *other, *are_apart;
} AliasTest;

/* Another, which says that no allocation has more than this many bytes. NULL if none is needed. */
typedef struct {
    Var *are_short;
    uint64_t bytes;
} SizeTest;

typedef struct CpuKernel {
    VECTOR(LoopNote) loop_notes;
    VECTOR(AliasTest) alias_tests;
    SizeTest size_test;
    bool is_fitted_to_launches;  /* its vector code is for the block `launched` alone */
    bool is_rationed;            /* to narrow gangs, and no versions */
    VECTOR(Type *) padded_types; /* of the whole module, in its first kernel */
} CpuKernel;

extern const Pipeline CPU_PIPELINE;

/* Gives: a fetch from a linear texture of 32-bit channels is a load that can be inlined. */
void split_texel_reads(Module *module, const PassOptions *options);

/* Gives: small functions are inlined, and records that are only used field by field are split. */
KernelPass expose_scalars;

/* Gives: the whole block makes each trip of a grid-stride loop, while all of its threads have one.
 */
KernelPass interchange_strided_loops;

/* Gives: an index that holds the same function of threadIdx on every way into a loop is set again
 * just before it. */
KernelPass restart_indices;

/* Needs: privatize_variables.
 * Gives: the thread loops that gain by it are plain loops over gangs of threads, in vectors. */
KernelPass vectorize_threads;

/* Comes before it. Marks the large kernels of a file that has many, to save the C compiler's time.
 */
void ration_vectors(Module *module, const PassOptions *options);

/* Puts the body in a loop over the blocks numbered [first_block, end_block). */
KernelPass walk_block_range;

/* Needs: walk_block_range. Gives: the kernel's `alias_tests` and `size_test` are made once, before
 * its first block. */
KernelPass ask_about_allocations;

/* Gives: a math function of one value has one result, in vector code and in scalar code. */
void use_vector_math(Module *module, const PassOptions *options);

/* Needs: finish_functions. Gives: thread loops that are outlined and alike share one function. */
void fold_regions(Module *module, const PassOptions *options);
/* Whether it is such a function, which the C compiler must not inline again. */
bool is_region(const Function *function);

/* Makes the kernel K_blocks, which workers call, and adds K, which runs the whole grid. */
KernelPass build_cpu_entries;

#endif
