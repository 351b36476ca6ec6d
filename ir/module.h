/* Functions, kernels, and the module that holds one translation. */
#ifndef IR_MODULE_H
#define IR_MODULE_H

#include "ir/node.h"

enum { CUDA_MAX_THREADS = 1024, CUDA_MAX_BLOCK_Z = 64, CUDA_DEFAULT_SHARED_BYTES = 48 * 1024 };

enum { CUDA_MAX_GRID_YZ = 65535, SMALL_GRID_THREADS = INT32_MAX - 65535 };

typedef struct Kernel Kernel;

typedef struct {
    const char *name, *before, *after; /* of an arithmetic type: typedef BEFORE NAME AFTER; */
    Type *type;                        /* of any other, which may need a header or a definition */
    bool is_const;
    size_t includes_before; /* how many of the file's #include lines it must follow */
} Typedef;

typedef enum {
    ROLE_HELPER, /* a device function, or one that a pass made; private to the output */
    ROLE_TASK,
    ROLE_KERNEL, /* one thread's code, until the passes make it the whole grid's */
    ROLE_ENTRY,  /* callable from outside */
    ROLE_TOP,    /* an entry that is also a top of synthesis, with interfaces */
} FunctionRole;

struct Function {
    const char *name; /* a C identifier; the emitter makes it unique */
    FunctionRole role;
    Location at;
    const char *comment; /* printed above it, or NULL */
    Type *result;
    VarVector parameters;
    StmtList body;
    unsigned effects;    /* of a call to it; see function_update_effects */
    bool leaks_pointers; /* it may store one outside itself, or make one a number; set likewise */
    bool is_recursive;
    bool is_library;         /* from our own headers: diagnostics point at its callers */
    bool in_header;          /* defined by a file that the user includes */
    bool is_common;          /* a helper that passes share, and know by its name */
    bool flushes_subnormals; /* its file is compiled with -ftz=true */
    InlineHint inline_hint;
    const Task *task; /* that it was outlined from, or NULL */
    Kernel *kernel;   /* that it is, or is a part of; NULL for a helper */
};

typedef VECTOR(Function *) FunctionVector;

/* PORTMERGE, for a pointer parameter, a stream's pointer, or a __shared__ array to export. */
typedef struct {
    Location at;
    const char *name;
    Var *var;
    int port_id, port_core; /* -1 if absent */
    bool has_offset, data_pack;
    int64_t offset;
} PortMerge;

/* TRANSFER type=stream. */
typedef struct {
    Location at;
    const char *name;
    Var *local;   /* the __constant__ array */
    Var *pointer; /* a parameter of the kernel, or a new one if `pointer_is_new` */
    bool pointer_is_new;
    Expr *chunk, *total; /* in elements; they may read parameters, and locals set from them */
} Stream;

/* The largest launch that a translation accepts. */
typedef struct {
    uint32_t extent[AXES];
    bool is_exact; /* smaller blocks are refused too */
    uint32_t threads;
    uint32_t shared_bytes;    /* dynamic */
    uint32_t resident_blocks; /* of a cooperative launch; 0 for any number */
    /* In a small grid a thread's index fits an int: gridDim.x * blockDim.x is at most
     * SMALL_GRID_THREADS, and the other two axes are within CUDA's limit. */
    bool can_limit_grid;   /* every launch goes through the entry's check */
    bool needs_small_grid; /* a pass has relied on one, so the entry refuses any other */
    uint32_t least_width;  /* along x, of any block that can reach it */
    /* If set, a thread that fails this may miss any thread loop, so what it kept means nothing. */
    Expr *thread_exists;
} BlockBound;

struct Kernel {
    Function *function;
    const char *symbol;          /* mangled */
    const char *display_name;    /* such as "reduce<float, 256>" */
    VarVector source_parameters; /* as declared; `function->parameters` may come to differ */
    const char *refusal;         /* its first error; later passes skip a refused kernel */

    /* From the source. Zero means not given. */
    uint32_t grid_pragma[AXES];
    uint32_t launch_bounds;
    bool block_is_constant,
        shared_bytes_are_constant; /* in all its launches, of which it has some */
    BlockBound launched;           /* the largest of those */
    bool has_system_atomics;       /* such as atomicAdd_system */
    uint32_t narrowest_launch;     /* the least of their extents along x */
    bool launches_are_alike;       /* all have the block `launched` */
    uint32_t likely_block[AXES];   /* that they seem to have, if their variables change */
    unsigned num_cores;
    bool pipeline;
    Location coreinfo_at;
    VECTOR(PortMerge) merges;
    VECTOR(Stream) streams;

    /* From the passes. */
    BlockBound bound;
    bool checks_axis[AXES], ignores_grid_z; /* FCUDA's hosts leave some sizes unset */
    bool threads_communicate; /* atomics, fences or volatile order accesses between barriers */
    bool blocks_communicate;  /* likewise through global memory, so blocks must not overlap */
    bool has_grid_barriers;
    bool uses_dynamic_shared;
    Var *dynamic_shared; /* its own copy of the module's */
    bool runs_in_warps;  /* its threads are never serialized */
    bool numbers_blocks; /* in 32 bits, to deal them to cores or stages */
    bool keeps_pointers; /* its pointers are C's, not objects and offsets: not synthesizable */
    StringVector result_changing_pragmas; /* "file:line: text" */
    uint64_t static_shared_bytes, stack_bytes;
    /* What a launcher calls. Its parameters are source parameters, ones with a binding, and then
     * the module's `launch` variables. */
    Function *entry;

    /* What one target's passes keep, as that target's header defines it. NULL for the others. */
    struct HlsKernel *hls;
    struct CpuKernel *cpu;
    struct SimtKernel *simt;
};

typedef struct {
    Arena *arena;
    Diagnostics *diag;
    Types types;
    const char *source;
    StringVector includes;       /* the source's own #include lines, as written */
    VECTOR(Typedef) typedefs;    /* and its names for types, for `fcuda` */
    StringVector dependencies;   /* every file that was read */
    StringVector implied_macros; /* -D flags for names that FCUDA defines, if the code uses them */
    bool lacks_device_marks;     /* it is FCUDA's dialect, and not valid CUDA as it stands */
    bool needs_flush_mode;       /* the processor is to flush subnormals while its kernels run */
    FunctionVector functions;    /* in the order of their making; some may become unreachable */
    VECTOR(Kernel *) kernels;
    VarVector globals; /* DEVICE and TABLE */

    Type *dim3;
    Var *thread_index[AXES], *block_index[AXES], *block_size[AXES], *grid_size[AXES];
    /* Every `extern __shared__` array is a cast of this one's address. Its length stands in for
     * each kernel's bound. */
    Var *dynamic_shared;
    /* Parameters that entries share. The last two are the range of blocks that a CPU worker runs.
     */
    struct {
        Var *shared_bytes, *grid, *block, *first_block, *end_block;
        Var *cooperative;         /* only the runtime's launcher ever passes 0 */
        Var *num_cores, *core_id; /* FCUDA's */
        Var *part, *parts;        /* a system's; they are bound to the whole launch */
    } launch;
} Module;

Module *module_create(Arena *arena, Diagnostics *diag, const char *source);
Function *module_add_function(Module *module, const char *name, Type *result, Location at);
/* Makes `function`, whose parameters are complete, a kernel. */
Kernel *module_add_kernel(Module *module, Function *function, const char *symbol);

#endif
