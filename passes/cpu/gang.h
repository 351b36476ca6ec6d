/* Writes one thread's code for a whole gang. What its files share.
 *
 * A variable that is uniform or linear stays a scalar, and holds lane 0's value. A varying one is a
 * vector, and an address is both. Code that could fault runs only if some lane is on. */
#ifndef PASSES_CPU_GANG_H
#define PASSES_CPU_GANG_H

#include "passes/analysis/definitions.h"
#include "passes/cpu/shapes.h"
#include "passes/cpu/vector.h"

/* The lanes that are on. NULL stands for all of them. */
typedef struct Mask {
    Expr *vector, *bits;
    const FlowNode *waits[2]; /* where the lanes that it turned off go on; either may be NULL */
    const struct Mask *outer;
    bool has_one_lane; /* a guess, for the cost model */
} Mask;

/* Loads that were made early, and where each one's vector for this trip is. */
typedef struct {
    ExprVector loads, rows;
} Tiles;

typedef struct {
    Builder b;
    Shapes *shapes;
    unsigned lanes;
    const Mask *mask;
    Map vectors;       /* a variable to the Expr of its vector */
    VarVector *padded; /* the shared arrays that it may overrun */
    size_t *spare;     /* nodes that may still be spent on versions with every lane on */
    bool fast_math;
    bool checks_runs; /* an array may be so long that an index wraps round between two lanes */
    Definitions *definitions; /* NULL if nothing is to be prefetched */
    ExprVector *prefetched;
    const Tiles *tiles; /* or NULL */
} Gang;

/* values.c */

Type *vector_type(const Gang *g, Type *scalar);
Expr *vector_of(Gang *g, Expr *expr);
Expr *vector_variable(Gang *g, const Var *var);
/* An operation whose result is a vector of `element`. Unused operands are NULL. */
Expr *operate(const Gang *g, VectorOp op, Type *element, Expr *first, Expr *second, Expr *third);
Expr *splat(const Gang *g, Expr *scalar);
Expr *convert(Gang *g, Type *to, Type *from, Expr *vector);
Expr *compare(const Gang *g, VectorOp op, Type *type, Expr *left, Expr *right);
Expr *choose(const Gang *g, Type *type, Expr *mask, Expr *then, Expr *otherwise);
Expr *mask_for(const Gang *g, const Type *type, Expr *mask); /* as wide as that type's lanes */
Expr *invert(const Gang *g, Expr *mask);
Expr *lane_value(const Gang *g, Type *type, Expr *vector, Expr *lane);
/* A uniform, linear or address expression, for one lane. */
Expr *at_lane(Gang *g, Expr *expr, Expr *lane);

/* math.c */

Expr *vector_math(Gang *g, const Expr *call);

/* access.c */

Expr *address_vector(Gang *g, Expr *lvalue);
Expr *load_vector(Gang *g, Expr *lvalue);
void store_vector(Gang *g, Expr *lvalue, Expr *vector);
/* With every lane on, at a pointer to adjacent elements. */
Expr *load_adjacent(Gang *g, Expr *pointer);
void store_adjacent(Gang *g, Expr *pointer, Expr *vector);

/* control.c */

Expr *bits_on(const Gang *g);
/* The lanes that are on, and for which `condition`, a vector, holds. */
Mask narrowed(Gang *g, Expr *condition);
/* The same gang under that mask, in code that is skipped if no lane is on. */
Gang if_any(const Gang *g, const Mask *mask);
void add_gang_code(Gang *g, StmtList list);

/* prefetch.c */

void prefetch_next_block(Gang *g, Stmt *stmt);

/* rows.c */

/* Makes the trips of a uniform loop that can load their rows by the tile, if any can. */
void add_tiled_trips(Gang *g, const Stmt *loop);

/* sparse.c */

/* Whether add_serial_code can run these statements, and would be faster than masked vectors. */
bool is_faster_by_lanes(const Gang *g, Stmt *first, const Stmt *last);
/* Such as `threadIdx.x == 0`. */
bool picks_one_lane(Shapes *shapes, Expr *condition);

/* serial.c */

/* Runs the statements from `first` to `last` for one lane after another. */
void add_serial_code(Gang *g, Stmt *first, Stmt *last);

#endif
