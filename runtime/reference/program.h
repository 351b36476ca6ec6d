/* The contract between a kernel compiled for the reference and the runtime that runs it.
 *
 * translator/reference fills these structures, and calls these functions by name. */
#ifndef RUNTIME_REFERENCE_PROGRAM_H
#define RUNTIME_REFERENCE_PROGRAM_H

#include "runtime/include/cudac2c/module.h"

#include <stdbool.h>

typedef enum { ACCESS_PLAIN, ACCESS_VOLATILE, ACCESS_ATOMIC } AccessKind;

/* What a write's `value` holds. */
typedef enum {
    VALUE_UNKNOWN,
    VALUE_INTEGER, /* the bits that are stored */
    VALUE_FLOAT,   /* likewise */
    VALUE_COPY,    /* the address of the bytes that are stored */
    VALUE_FILL,    /* the byte that is repeated */
    VALUE_CHANGE,  /* an operand of 0 makes this atomic do nothing */
} ValueForm;

/* One operation in the user's source. */
typedef struct {
    const char *file;
    uint32_t line;
    uint8_t kind;     /* AccessKind */
    uint8_t form;     /* ValueForm */
    uint8_t width;    /* in bytes, if it writes one scalar; otherwise 0 */
    uint8_t low_bits; /* those of the address that a GPU needs to be zeros */
    bool is_write;
    bool is_part_of_copy; /* of a whole record, so it may cover padding */
    bool runs_once;       /* at most, in each thread */
    bool uses_result;     /* of an atomic */
    /* The rest starts as zeros, and belongs to `verify`. */
    bool precedes_atomic;
    bool is_simple; /* plain, and in a run that keeps history */
    uint32_t number;
    uint32_t barrier; /* the epoch of the one after which it last ran */
    uintptr_t base;   /* of the object that it last touched */
    size_t size;
    struct Watch *watch;
    /* A read needs no hook if its address is fewer than `window_steps` steps from `window`. A step
     * is `low_bits + 1` bytes. Only a read of a constant size may rely on that. */
    uintptr_t window;
    uint64_t window_steps;
    uint32_t refused_at; /* the epoch of the barrier after which it was last refused a window */
} Site;

typedef struct {
    const char *name;
    size_t size, alignment;
    bool is_dynamic;
    void **address; /* the runtime stores the storage's address here */
} SharedVariable;

/* A string literal, a table of constants or the like. */
typedef struct {
    const void *base;
    size_t size;
    const void **address; /* of the copy that kernels use, which `verify` may change; or NULL */
} ConstantData;

typedef struct {
    const char *name;
    void (*prepare)(void); /* completes the initializers that hold addresses */
    void (*thread)(void *const *arguments);
    size_t shared_count;
    const SharedVariable *shared;
    size_t constant_count;
    const ConstantData *constants;
} Program;

/* A kernel's `run_grid`. Gives a cudaError_t. */
int cudac2c_reference_run(const Program *program, const Cudac2cLaunch *launch);

extern Cudac2cExtent cudac2c_reference_threadIdx, cudac2c_reference_blockIdx;
extern Cudac2cExtent cudac2c_reference_blockDim, cudac2c_reference_gridDim;

/* The primitives take each operand as 64 bits, zero-extended, so all are called the same way. */
typedef uint64_t Bits;

typedef enum { BARRIER_PLAIN, BARRIER_COUNT, BARRIER_AND, BARRIER_OR } BarrierKind;
Bits cudac2c_reference_barrier(const Site *site, Bits kind, Bits predicate);
/* Makes the block wait for all others after its next barrier. */
Bits cudac2c_reference_grid_barrier(const Site *site);
Bits cudac2c_reference_is_cooperative(const Site *site);

typedef enum { WARP_BARRIER, WARP_BALLOT, WARP_SHUFFLE } WarpOperation;
Bits cudac2c_reference_warp(const Site *site, Bits operation, Bits mask, Bits value, Bits lane);

typedef enum {
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_EXCHANGE,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_INC,
    ATOMIC_DEC,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_CAS,
} AtomicOperation;
typedef enum { NUMBER_UNSIGNED, NUMBER_SIGNED, NUMBER_FLOAT } NumberKind;
Bits cudac2c_reference_atomic(const Site *site, Bits operation, Bits number_kind, Bits size,
                              Bits address, Bits operand, Bits replacement);

typedef enum { FENCE_DEVICE, FENCE_BLOCK } FenceScope;
Bits cudac2c_reference_fence(const Site *site, Bits scope);
Bits cudac2c_reference_clock(const Site *site);
Bits cudac2c_reference_trap(const Site *site);
Bits cudac2c_reference_assert(const Site *site, Bits condition, Bits file, Bits line,
                              Bits function);
Bits cudac2c_reference_malloc(const Site *site, Bits size);
Bits cudac2c_reference_free(const Site *site, Bits address);
/* `arguments` points to the promoted values, each at its natural alignment. */
Bits cudac2c_reference_printf(const Site *site, Bits format, Bits arguments);

/* PTX's carry flag. */
Bits cudac2c_reference_carry(void);
void cudac2c_reference_set_carry(Bits carry);

/* Lock step. Positions grow along a function's text, and a loop's last one is its back edge. So a
 * warp reconverges if the lanes that are furthest behind always go first. */

/* Waits for the lanes behind, and gives the mask of those that go on together. */
Bits cudac2c_reference_step(Bits position);
/* These go around a call of a function that has steps. */
Bits cudac2c_reference_enter(Bits position);
Bits cudac2c_reference_leave(void);
/* Follows a volatile read. A thread that keeps seeing the same lets the others run. */
Bits cudac2c_reference_polled(const Site *site, Bits address, Bits value);

/* The hooks of `verify`. Each comes before an access, and gives the address to use for it.
 * `origin` is the pointer from which `address` was computed. */
void *cudac2c_verify_read(Site *site, void *address, Bits size, const void *origin);
void *cudac2c_verify_write(Site *site, void *address, Bits size, const void *origin, Bits value);
/* For an access to the local variable at `origin`, which has `extent` bytes. */
void *cudac2c_verify_local(Site *site, void *address, Bits size, const void *origin, Bits extent);
/* Also for an access through a record's member array, which is at `array`. */
void cudac2c_verify_member(Site *site, const void *address, Bits size, const void *array,
                           Bits extent);
/* A copy to `record` is about to leave `size` bytes of padding at `offset`. */
void cudac2c_verify_padding(const void *record, Bits offset, Bits size);

/* What `verify` varies from run to run: the byte that fills memory which nothing has set, and a
 * float of `size` bytes that a right target may round otherwise, by up to `ulps`. */
extern uint8_t cudac2c_reference_unset;
Bits cudac2c_reference_inexact(Bits value, Bits size, Bits ulps);

#endif
