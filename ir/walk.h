/* Visits, rewrites and copies nodes. */
#ifndef IR_WALK_H
#define IR_WALK_H

#include "ir/build.h"
#include "ir/map.h"

/* An expression's operands, in order of evaluation. */
size_t expr_operand_count(const Expr *expr);
Expr *expr_operand(const Expr *expr, size_t index);

/* Where a statement keeps its own expressions, and its nested lists. Both give a count. */
enum { MAX_STMT_PARTS = 2 };
size_t stmt_exprs(Stmt *stmt, Expr **slots[MAX_STMT_PARTS]);
size_t stmt_lists(Stmt *stmt, StmtList *lists[MAX_STMT_PARTS]);

/* Parents come before their children. A callback may be NULL; returning false skips the
 * children. A loop's `counter` counts as a statement before the loop. */
typedef struct {
    bool (*stmt)(Stmt *stmt, void *context);
    bool (*expr)(Expr *expr, void *context);
    void *context;
} Visitor;

void visit_expr(Expr *expr, Visitor visitor);
void visit_stmt(Stmt *stmt, Visitor visitor);
void visit_stmts(StmtList list, Visitor visitor);

size_t count_nodes(StmtList list); /* of expressions */

/* Children come first. The callback gets each node with its operands already rewritten, and
 * returns it or a replacement. Changed nodes are rebuilt by the builder, so they fold, and take
 * their types from their new operands. */
typedef Expr *ExprRewrite(const Builder *b, Expr *expr, void *context);

Expr *rewrite_expr(const Builder *b, Expr *expr, ExprRewrite *rewrite, void *context);
void rewrite_stmt_exprs(const Builder *b, Stmt *stmt, ExprRewrite *rewrite, void *context);
void rewrite_exprs(const Builder *b, StmtList list, ExprRewrite *rewrite, void *context);
/* `expr` with other operands. */
Expr *rebuild_expr(const Builder *b, Expr *expr, Expr **operands);

/* Calls `expand` on each statement, innermost first. If it returns true, what it appended to the
 * builder takes the statement's place; it may append the statement itself. */
typedef bool StmtExpand(const Builder *b, Stmt *stmt, void *context);

void expand_stmts(Module *module, StmtList *list, StmtExpand *expand, void *context);

/* Replaces each outermost thread loop with what `expand` appends. `task` is the one that the loop
 * is in, or NULL. */
typedef void ThreadsExpand(const Builder *b, Stmt *threads, const Task *task, void *context);

void replace_thread_loops(Module *module, StmtList *list, ThreadsExpand *expand, void *context);

/* `values` maps a Var to the Expr that replaces it. A variable that is replaced by another is
 * replaced in its declaration too. */
Expr *substitute(const Builder *b, Expr *expr, const Map *values);
Expr *with_value(const Builder *b, Expr *expr, Var *var, Expr *value);
void substitute_stmts(const Builder *b, StmtList list, const Map *values);

/* Replaces whatever equals `old`. */
void replace_expr(const Builder *b, StmtList list, Expr *old, Expr *replacement);
/* Follows each statement that sets the variable `copy` with `original = copy`. */
void store_each_update(Module *module, StmtList *list, Expr *original, Expr *copy);
/* Removes the declarations of the variables that are keys of `vars`. */
void drop_declarations(Module *module, StmtList *list, const Map *vars);
/* Makes each `continue` of a loop with this body a jump to `label`. False if there is none. */
bool continue_by_goto(StmtList body, Label *label);

/* A deep copy with the same variables. Labels defined inside it, and tasks, are new. */
StmtList copy_stmts(const Builder *b, StmtList list);
Stmt *copy_stmt(const Builder *b, Stmt *stmt);

#endif
