/* The contract between translated kernels and the runtime.
 *
 * Each source file gives one module for each target that it is built for. The module is a
 * constant with external linkage, which the build driver ties to that file's host code. */
#ifndef CUDAC2C_MODULE_H
#define CUDAC2C_MODULE_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t x, y, z;
} Cudac2cExtent;

typedef struct {
    Cudac2cExtent grid, block;
    uint32_t shared_bytes;
    void *const *arguments; /* the address of each argument, as cudaLaunchKernel takes them */
    int32_t is_cooperative;
} Cudac2cLaunch;

/* One scalar of a type. `verify` uses it to name an element and to compare floats as floats. */
typedef struct {
    const char *path; /* "" for a scalar, else such as ".pos.x" */
    uint32_t offset, size;
    uint32_t count; /* above 1 for an array of scalars */
    char kind;      /* 'i' signed, 'u' unsigned, 'f' floating point, 'p' pointer */
    const struct Cudac2cLayout *pointee; /* for 'p'; NULL if unknown */
} Cudac2cScalar;

typedef struct Cudac2cLayout {
    size_t size;
    size_t scalar_count;
    const Cudac2cScalar *scalars;
} Cudac2cLayout;

typedef struct {
    const char *name;
    const Cudac2cLayout *layout;
} Cudac2cParameter;

typedef struct {
    const char *symbol;  /* mangled, as the device side spells it */
    const char *name;    /* as the user would write it */
    const char *where;   /* "file:line:col" */
    const char *refusal; /* why this target cannot run the kernel, or NULL */
    const char *pragmas; /* lines "file:line: text" of pragmas that can change its result */
    size_t parameter_count;
    const Cudac2cParameter *parameters;
    Cudac2cExtent max_block;
    uint32_t max_threads;
    uint32_t max_shared_bytes; /* dynamic */
    uint32_t static_shared_bytes;
    size_t stack_bytes; /* shared memory and per-thread slots live on the caller's stack */
    /* One of the two is set, except for "simt". Blocks are numbered with x fastest. */
    int (*run_grid)(const Cudac2cLaunch *launch); /* 0, or an error code having done nothing */
    void (*run_blocks)(const Cudac2cLaunch *launch, uint64_t first, uint64_t end);
    uint16_t has_system_atomics; /* the host or another device may race with it */
    uint16_t launch_bounds;      /* the threads that __launch_bounds__ allows, or 0 */
    uint16_t blocks_communicate; /* so they must start in order */
    uint16_t flushes_subnormals; /* the processor must, while `run_blocks` runs */
    uint32_t resident_blocks; /* that its hardware can hold at a grid barrier; 0 for any number */
} Cudac2cKernel;

/* A __device__ or __constant__ variable. The runtime owns its storage. */
typedef struct {
    const char *symbol; /* "SYMBOL@SOURCE" for a static variable of a linked source */
    const char *name;
    size_t size, alignment;
    const Cudac2cLayout *layout; /* of one element, if it is an array */
    const void *initial;         /* `size` bytes, or NULL for zeros */
    int is_external;             /* has external linkage, so other files' modules may share it */
    void **address;              /* the runtime stores the storage's address here */
} Cudac2cVariable;

typedef struct {
    const char *target; /* "hls", "cpu", "simt", "rtl" or "reference" */
    const char *source;
    size_t kernel_count;
    const Cudac2cKernel *kernels;
    size_t variable_count;
    const Cudac2cVariable *variables;
    /* NULL, or completes initial values that hold addresses. Called after `address` is stored. */
    void (*initialize)(void);
} Cudac2cModule;

/* Whether the two point into different allocations or variables. Any thread may ask. */
int cudac2c_are_apart(const void *a, const void *b);
/* Whether no allocation or variable has more than this many bytes. Any thread may ask. */
int cudac2c_are_short(uint64_t bytes);

/* The addresses at which a pointer's allocation or variable starts and ends. Memory that the
 * runtime does not know may be anywhere. Any thread may ask, as for the next. */
uint64_t cudac2c_array_start(const void *pointer);
uint64_t cudac2c_array_end(const void *pointer);
/* Whether the whole words that hold its array can be read. */
int cudac2c_is_padded(const void *pointer);

/* What a kernel's design assumes of a launch. */
typedef struct {
    const char *kernel;
    const char *const *facts;
    int has_noted;
} Cudac2cAssumptions;

/* Whether a launch whose check gave `code` takes the general design. Says why, the first time. */
int cudac2c_needs_general(Cudac2cAssumptions *assumed, int code);

/* A kernel's malloc and free, which keep within cudaLimitMallocHeapSize. */
void *cudac2c_malloc(size_t bytes);
void cudac2c_free(void *block);

/* A kernel's printf, which `verify` can listen to. */
int cudac2c_printf(const char *format, ...);

/* Waits for all other blocks of the launch, or stops the kernel if they cannot come. */
void cudac2c_grid_barrier(void);

/* Stops the running kernel: a failed assert, or __trap() when `condition` is NULL. */
void cudac2c_kernel_abort(const char *condition, const char *file, unsigned line,
                          const char *function);

#endif
