/* Small facts about nodes. */
#ifndef IR_QUERY_H
#define IR_QUERY_H

#include "ir/module.h"

bool expr_is_int(const Expr *expr, int64_t value);
bool expr_is_var(const Expr *expr, const Var *var);
bool expr_is_lvalue(const Expr *expr);
bool expr_is_operator(const Expr *expr, BinaryOp first, BinaryOp last); /* of those, inclusive */
/* A ?:, && or ||, whose first operand decides whether the others are evaluated. */
bool expr_short_circuits(const Expr *expr);
bool expr_calls(const Expr *expr, BuiltinOp op);
Expr *without_casts(const Expr *expr);
Expr *without_pointer_casts(const Expr *pointer); /* but for one from an integer */
bool expr_equal(const Expr *a, const Expr *b);
bool has_equal_expr(ExprVector exprs, const Expr *expr);
Function *callee_of(const Expr *expr);         /* NULL unless it calls a function */
Expr *returned_expr(const Function *function); /* NULL unless it only returns a value */
bool expr_mentions(Expr *expr, const Var *var);
bool stmt_mentions(Stmt *stmt, const Var *var);
bool list_mentions(StmtList list, const Var *var);

/* The variable that an lvalue is a part of; NULL if it is reached through a pointer. */
Var *lvalue_owner(const Expr *lvalue);
/* The array variable that `element` indexes, and in which dimension; NULL if there is none, or if
 * that dimension cannot have banks. */
Var *bankable_array(const Expr *element, int *dimension);
/* The variable that an lvalue or a pointer is an offset from: `a` in a[i].f, &a[i] and a + 1,
 * whether `a` is an array or a pointer. NULL if there is no single one. */
Var *access_root(const Expr *expr);

Expr *stmt_target(const Stmt *stmt);           /* what an ASSIGN or a CALL stores to; else NULL */
const Builtin *stmt_builtin(const Stmt *stmt); /* what a CALL calls, if a primitive */
bool stmt_is_builtin(const Stmt *stmt, BuiltinOp op);
bool stmt_needs_system(const Stmt *stmt); /* it prints or stops the program, as hardware cannot */
bool stmt_is_jump(const Stmt *stmt);
/* Whether it holds a `break` or a `case`, as `kind` says, of a loop or a switch round the list. */
bool has_loose(StmtList list, StmtKind kind);
bool ends_in_return(StmtList list); /* whichever way its last `if` goes */

/* The same comparison, for swapped operands. */
BinaryOp mirrored_comparison(BinaryOp op);
/* The comparison of integers that holds just when this one does not. */
BinaryOp opposite_comparison(BinaryOp op);

/* Constant folding of integers of `type`, with a GPU's results. A comparison gives 0 or 1, and any
 * other result is yet to be wrapped to the type. False for a division by zero. */
bool fold_constants(BinaryOp op, const Type *type, int64_t left, int64_t right, int64_t *result);

/* Effects, with those of callees. Reading threadIdx counts as EFFECT_PER_THREAD. */
unsigned call_effects(const Expr *call);
unsigned expr_effects(Expr *expr);
unsigned stmt_effects(Stmt *stmt);
unsigned list_effects(StmtList list);
/* Sets `effects` from the body. Callees come first. A recursive function is taken to read, write
 * and vary whatever its body shows. */
void function_update_effects(Function *function);

/* `root` and all that it can call, callees first. */
FunctionVector reachable_functions(Arena *arena, Function *root);
FunctionVector reachable_from_all(Arena *arena, FunctionVector roots);
/* Those that the kernels can call, and the entries; neither counts a refused kernel's. */
FunctionVector live_functions(Module *module);
FunctionVector live_entries(const Module *module);
bool is_entry(const Function *function);

#endif
