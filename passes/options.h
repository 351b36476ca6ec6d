/* What the user asked of a translation. */
#ifndef PASSES_OPTIONS_H
#define PASSES_OPTIONS_H

#include "ir/module.h"

typedef enum { TARGET_HLS, TARGET_CPU, TARGET_SIMT } Target;
typedef enum { FMAD_UNSAID, FMAD_TRUE, FMAD_FALSE } Fmad; /* --fmad */

/* What the passes know of the HLS tool. All zeros is one that lacks nothing. */
typedef struct {
    int id;               /* for the translator alone */
    bool lacks_bursts;    /* so a copy on chip costs as much as the accesses that it replaces */
    bool lacks_pipelines; /* nor can it be asked for banks or dataflow */
} ToolTraits;

/* A point in a kernel's design space, from a tuning file. Zero leaves a choice to the passes. */
typedef struct {
    const char *kernel; /* its display name */
    Location at;
    unsigned lanes, banks, cores;
    unsigned inner; /* copies of an inner loop's body */
    unsigned area;  /* the percentage of the device that the wide design is sized for */
} Tuning;

typedef struct {
    const char *name, *value;
} FixedValue;

/* What hardware is made for: --device, --memory-width and --memory-latency, or their defaults. */
typedef struct {
    uint64_t luts, dsp_blocks, brams; /* block RAM is in units of 18 Kib */
    unsigned memory_bits, memory_latency;
} Platform;

typedef struct {
    Target target; /* chooses the pipeline; no pass tests it */
    ToolTraits tool;
    Platform platform;
    uint32_t block[AXES];  /* --block; zeros if absent */
    bool exact_block;      /* `block` is the only shape accepted, not just the largest */
    bool has_shared_bytes; /* --shared-bytes */
    uint32_t shared_bytes;
    uint32_t resident_blocks; /* --resident-blocks, or 0 */
    bool no_alias;            /* --no-alias */
    bool general;             /* --general */
    bool in_parts;            /* for the cores of a system; see hls/grid/parts.h */
    Fmad fmad;
    bool fast_math;           /* --use_fast_math */
    bool has_flush_mode;      /* the runtime can make the processor flush subnormals */
    bool has_narrow_pointers; /* the host's have 32 bits */
    uint64_t dsp_blocks;      /* of the device to stay within; 0 if none is named */
    VECTOR(Tuning) tunings;   /* --tuning */
    VECTOR(FixedValue) fixed; /* --fix */
    /* Kernels are launched by an unchanged host program. */
    bool whole_program;
    struct {
        bool enabled; /* FCUDA's ABI instead of ours */
        bool param_core, wrapper;
    } fcuda;
    const char *dump_after; /* a pass's name, "import", or NULL */
    FILE *dump_stream;
} PassOptions;

/* A pass works on one kernel. If it reports an error, that kernel is refused. */
typedef void KernelPass(Module *module, Kernel *kernel, const PassOptions *options);

#endif
