/* Integer expressions as sums: a constant, plus a constant multiple of each of some terms.
 *
 * A form equals its expression modulo 2^32, so two expressions that differ by a constant form are
 * different values. It is exact wherever nothing wraps. */
#ifndef PASSES_ANALYSIS_AFFINE_H
#define PASSES_ANALYSIS_AFFINE_H

#include "ir/walk.h"

typedef struct {
    Expr *value; /* a variable, or anything that is not linear */
    int64_t factor;
} AffineTerm;

typedef struct {
    VECTOR(AffineTerm) terms; /* distinct, and none with a factor of 0 */
    int64_t constant;
} Affine;

/* `definitions` maps variables to expressions that stand for them. It may be NULL. */
Affine affine_of(const Builder *b, Expr *expr, const Map *definitions);
/* The same, with products of sums multiplied out. */
Affine polynomial_of(const Builder *b, Expr *expr);
/* A polynomial that gives the expression's very value when it is worked out in the same type. A
 * widening cast is one term, and a remainder x % w is x - x / w * w. */
Affine exact_polynomial_of(const Builder *b, Expr *expr);

/* left - times * right */
Affine affine_difference(const Builder *b, const Affine *left, const Affine *right, int64_t times);
Expr *affine_expr(const Builder *b, const Affine *form, Type *type);
bool affine_is_constant(const Affine *form, int64_t value);

/* By how much the form grows when `var` does by 1. False if that is not a constant. */
bool affine_stride(const Affine *form, const Var *var, int64_t *stride);
bool affine_steps_by_one(const Builder *b, Expr *expr, const Var *var);
/* By how much `expr` grows when `var` does by 1. It mentions `var` unless `expr` is linear in it.
 */
Affine slope_of(const Builder *b, Expr *expr, Var *var);

/* Whether `left - right` is a constant, once products are multiplied out. */
bool constant_distance(const Builder *b, Expr *left, Expr *right, int64_t *distance);

/* Without the casts that leave its low `bytes` bytes as they are. */
Expr *low_part(const Expr *expr, uint64_t bytes);

/* Such as from `unsigned` to `long`. */
bool is_widening(const Expr *expr);
Expr *before_widening(Expr *expr); /* its operand if it is one, else itself */

#endif
