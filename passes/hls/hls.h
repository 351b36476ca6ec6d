/* The hls target: C for high-level synthesis. */
#ifndef PASSES_HLS_HLS_H
#define PASSES_HLS_HLS_H

#include "passes/pass.h"

/* An optimization that was missed, for `report`. */
typedef struct {
    Location at;
    const char *fact, *cause, *remedy;
} Remark;

/* The user's pragma about a whole function. */
typedef struct {
    const Function *function;
    const Stmt *pragma;
} FunctionRequest;

/* Two pointer parameters whose memory must not overlap. */
typedef struct {
    Var *one, *other;
} PointerPair;

/* The expressions below are over the kernel function's scalar parameters, and the module's
 * `grid_size` and `block_size`. They may share subexpressions. */

typedef struct {
    Expr *holds;      /* a bool */
    const char *text; /* the fact, as in "the block is 16 x 16" */
} Assumption;

/* The first and last elements that a launch can reach through a pointer, as int32. It is empty if
 * first > last, and means something only if the assumptions hold. */
typedef struct {
    Var *pointer;
    Expr *first, *last;
    bool is_unsigned; /* some subscript is, so none may come out negative */
    bool is_partial;  /* it is only of the tiles, and other accesses may go anywhere */
    bool is_guessed;  /* the kernel may read less than the design, so the array may be shorter */
} Footprint;

typedef struct HlsKernel {
    Tuning tuning;
    VECTOR(Remark) remarks;
    bool remarks_on_singles; /* any single access that has no remark is the design's own */
    /* No pragma asked for dataflow: its tasks overlap if they can, with no warning if not. */
    bool may_pipeline;
    bool is_wide;    /* it has the wide design, and not the general one */
    double fullness; /* the share of the device that the passes think it takes */
    Expr *is_stuck;  /* at the end, whether a block still waits at a grid barrier; or NULL */
    VECTOR(const Stmt *) variable_requests;
    VECTOR(FunctionRequest) function_requests;

    /* What the design assumes of its launch, besides that widened ports are aligned. A launch that
     * breaks any of it gets an error code, or the kernel's general design. */
    VECTOR(PointerPair) apart;
    VECTOR(Assumption) assumptions; /* each may rely on those before it */
    VECTOR(Footprint) footprints;   /* a pointer with no tile has none */
    bool is_general;                /* it must assume none of this */
    uint64_t port_alignment;        /* of every port, if the HLS tool is told one for all; else 0 */
    Kernel *general;                /* for launches that break it; see launch/launch.h */
} HlsKernel;

extern const Pipeline HLS_PIPELINE;

/* Decides which kernels are general. */
KernelPass mark_general;
/* What a design assumes, in words: about scalars, then subscripts, then alignment, then overlap. */
StringVector assumed_facts(Arena *arena, const Kernel *kernel);

/* Before inlining. Refuses what hardware cannot do: recursion, allocation and the clock. */
KernelPass refuse_unsupported;

/* requests.c: the user's own `#pragma HLS`. One runs before inlining, and the other last. */
KernelPass collect_requests, place_requests;
/* The bundle that the user's `interface` pragma puts a port on, or NULL. */
const char *requested_bundle(const Module *module, const Var *port);

#endif
