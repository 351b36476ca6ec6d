/* Operations on vectors, which hold a value for each thread of a gang. They are calls of native
 * builtins, and the emitter defines those that are used.
 *
 * A vector holds 32-bit or 64-bit lanes. A narrower integer is extended to 32 bits, a pointer is a
 * 64-bit integer, and a bool is a mask: all ones or all zeros. No operation on values can fault,
 * whatever is in the lanes that are off. */
#ifndef PASSES_CPU_VECTOR_H
#define PASSES_CPU_VECTOR_H

#include "ir/build.h"

typedef enum {
#define VECTOR_OP(op, ...) VECTOR_##op,
#include "passes/cpu/vector_ops.def"
#undef VECTOR_OP
} VectorOp;

typedef struct {
    Builtin builtin; /* first, so that a call's builtin leads here */
    VectorOp op;
    unsigned lanes;
    Type *element;    /* the scalar type that it works on */
    Type *other;      /* what it converts from, or its index's type; else NULL */
    const char *math; /* the C function that it applies, or NULL */
} VectorCall;

/* The arguments end with NULL. */
Expr *vector_call(const Builder *b, VectorCall call, Type *result, ...);
#define VECTOR_CALL(b, call, result, ...) vector_call(b, call, result, __VA_ARGS__, (Expr *)NULL)

/* Either may be NULL, or no operation on vectors. */
bool same_builtin(const Builtin *one, const Builtin *other);

/* What a lane holds for a value of this type. */
Type *lane_type(const Builder *b, Type *type);

#endif
