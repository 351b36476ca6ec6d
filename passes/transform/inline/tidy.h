/* Removes the copies and the indirection that inlining leaves behind. */
#ifndef PASSES_TRANSFORM_INLINE_TIDY_H
#define PASSES_TRANSFORM_INLINE_TIDY_H

#include "ir/walk.h"

/* Prunes dead code and runs the two steps below, until none of those applies. */
void simplify_function(Module *module, Function *function);

/* Each says whether it changed anything. */
bool propagate_definitions(Module *module, Function *function);
bool split_records(Module *module, Function *function);

bool is_few_integers(const Type *type); /* a small record of them, such as an iterator */

/* Whether repeating `expr` costs no arithmetic, other than on an address, and no memory access. */
bool expr_is_cheap(const Expr *expr);

/* C has no array values, so one that is chosen by ?: or is an item of an aggregate becomes a list
 * of its elements. */
void list_array_values(Module *module, StmtList body);
Expr *listed_elements(const Builder *b, Expr *value); /* any value but an array stays as it is */

/* Whether a statement in `list` is the target of a jump that may come from outside it. */
bool stmts_have_entry(StmtList list);

#endif
