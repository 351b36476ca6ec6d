/* The order in which a function reads and writes each variable, for copy propagation. It needs no
 * flow graph, and so takes records too, and code whose scopes are still as written. */
#ifndef PASSES_TRANSFORM_INLINE_DEF_USE_H
#define PASSES_TRANSFORM_INLINE_DEF_USE_H

#include "ir/map.h"
#include "ir/module.h"

/* Positions number the statements in the order of the text. */
typedef struct {
    size_t begin, end; /* `end` is 0 until the loop has been passed */
} Span;

typedef struct {
    VECTOR(size_t) writes; /* to any part of it, by name */
    size_t reads;
    bool escapes; /* the address of some part is taken */

    const StmtList *declared_in;
    Stmt *definition;       /* see sole_value */
    const Span *defined_in; /* the innermost loop around that */
    size_t last_read;
    const Span *last_loop; /* the last that reads it and begins after its definition */
} DefUse;

typedef struct {
    Map vars;
    size_t repeats_from; /* the first label that a goto jumps back to; else SIZE_MAX */
} DefUses;

DefUses find_def_uses(Arena *arena, const StmtList *body);
DefUse *def_use_of(DefUses *usages, const Var *var);

/* The value of a local that is set once, whole, before every read; else NULL. */
Expr *sole_value(const DefUse *usage);
/* Whether `operand` may change between the definition of `defined` and a read of it. */
bool changes_before_last_read(DefUses *usages, const Var *operand, const DefUse *defined);

#endif
