#ifndef IR_BUILTIN_H
#define IR_BUILTIN_H

/* What running a call can do or depend on, besides its arguments' values. */
typedef enum {
    EFFECT_READ = 1 << 0,       /* reads memory that is not the function's own locals */
    EFFECT_WRITE = 1 << 1,      /* writes such memory */
    EFFECT_SYNC = 1 << 2,       /* waits for other threads */
    EFFECT_ORDER = 1 << 3,      /* atomics, fences, volatile: threads talk between barriers */
    EFFECT_EXTERNAL = 1 << 4,   /* must happen even if nothing uses the result */
    EFFECT_PER_THREAD = 1 << 5, /* equal arguments may give threads different results */

    EFFECTS_ATOMIC = EFFECT_READ | EFFECT_WRITE | EFFECT_ORDER | EFFECT_PER_THREAD,
    /* A call with any of these is a statement, never part of an expression. */
    EFFECTS_IMPURE = EFFECT_WRITE | EFFECT_SYNC | EFFECT_ORDER | EFFECT_EXTERNAL,
} Effect;

typedef enum {
    BUILTIN_BARRIER,
    BUILTIN_BARRIER_COUNT,
    BUILTIN_BARRIER_AND,
    BUILTIN_BARRIER_OR,
    BUILTIN_GRID_BARRIER,
    BUILTIN_IS_COOPERATIVE,
    BUILTIN_WARP_BARRIER,
    BUILTIN_BALLOT,
    BUILTIN_ACTIVE_MASK,
    BUILTIN_SHUFFLE,
    BUILTIN_ATOMIC_ADD,
    BUILTIN_ATOMIC_SUB,
    BUILTIN_ATOMIC_EXCHANGE,
    BUILTIN_ATOMIC_MIN,
    BUILTIN_ATOMIC_MAX,
    BUILTIN_ATOMIC_INC,
    BUILTIN_ATOMIC_DEC,
    BUILTIN_ATOMIC_AND,
    BUILTIN_ATOMIC_OR,
    BUILTIN_ATOMIC_XOR,
    BUILTIN_ATOMIC_CAS,
    BUILTIN_FENCE,
    BUILTIN_BITCAST,
    BUILTIN_TEXTURE,
    BUILTIN_MEMCPY,
    BUILTIN_MEMSET,
    BUILTIN_MALLOC,
    BUILTIN_FREE,
    BUILTIN_PRINTF,
    BUILTIN_ASSERT_FAIL,
    BUILTIN_TRAP,
    BUILTIN_CLOCK,
    BUILTIN_MATH,
    BUILTIN_NATIVE, /* a target's own function, which only its passes call; not in the table */
} BuiltinOp;

typedef struct {
    BuiltinOp op;
    const char *name;
    unsigned effects;
} Builtin;

const Builtin *builtin_named(const char *name); /* NULL if there is none */
const Builtin *builtin_for(BuiltinOp op);       /* the first row with that operation */

#endif
