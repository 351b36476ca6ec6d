/* Visits, rewrites and copies nodes. */
#ifndef IR_WALK_H
#define IR_WALK_H

#include "ir/build.h"
#include "ir/cursor.h"
#include "ir/map.h"

/* An expression's operands, in order of evaluation. */
size_t expr_operand_count(const Expr *expr);
Expr *expr_operand(const Expr *expr, size_t index);

/* Where a statement keeps its own expressions, and its nested lists. Both give a count. */
enum { MAX_STMT_PARTS = 2 };
size_t stmt_exprs(Stmt *stmt, Expr **slots[MAX_STMT_PARTS]);
size_t stmt_lists(Stmt *stmt, StmtList *lists[MAX_STMT_PARTS]);

/* The first of those expressions: the value, the call or the condition. NULL if there is none. */
Expr *stmt_input(const Stmt *stmt);

/* Loop over the same parts, as `Expr **slot` and `StmtList *list`. */
#define FOR_OWN_EXPRS(slot, stmt)                                                                  \
    for (Expr * *slot##s[MAX_STMT_PARTS],                                                          \
         ***slot##_at = slot##s, ***slot##_end = slot##s + stmt_exprs((stmt), slot##s), **(slot);  \
         slot##_at != slot##_end && ((slot) = *slot##_at, true); slot##_at++)
#define FOR_OWN_LISTS(list, stmt)                                                                  \
    for (StmtList * list##s[MAX_STMT_PARTS],                                                       \
         **list##_at = list##s, **list##_end = list##s + stmt_lists((stmt), list##s), *(list);     \
         list##_at != list##_end && ((list) = *list##_at, true); list##_at++)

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

/* Searches, at any depth and in the visitors' order. Each gives the first node that passes the
 * test, or NULL. */
typedef bool ExprTest(const Expr *expr);
typedef bool StmtTest(const Stmt *stmt);

Expr *find_expr(const Expr *expr, ExprTest *test);
Expr *find_stmt_expr(const Stmt *stmt, ExprTest *test);
Expr *find_list_expr(StmtList list, ExprTest *test);
Stmt *find_stmt(const Stmt *stmt, StmtTest *test);
Stmt *find_list_stmt(StmtList list, StmtTest *test);

size_t count_nodes(StmtList list);                    /* of expressions */
size_t count_exprs(const Expr *expr, ExprTest *test); /* that pass; all, if `test` is NULL */

/* Children come first. The callback gets each node with its operands already rewritten, and
 * returns it or a replacement. Changed nodes are rebuilt by the builder, so they fold, and take
 * their types from their new operands. */
typedef Expr *ExprRewrite(const Builder *b, Expr *expr, void *context);

Expr *rewrite_expr(const Builder *b, Expr *expr, ExprRewrite *rewrite, void *context);
/* Calls it on the node's own operands alone, so that the callback can go from the top down. */
Expr *rewrite_operands(const Builder *b, Expr *expr, ExprRewrite *rewrite, void *context);
void rewrite_stmt_exprs(const Builder *b, Stmt *stmt, ExprRewrite *rewrite, void *context);
void rewrite_exprs(const Builder *b, StmtList list, ExprRewrite *rewrite, void *context);
void rewrite_live_exprs(Module *module, ExprRewrite *rewrite, void *context); /* of all functions */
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
/* Such a map, from the parameters of the function that `call` calls to its arguments. */
Map arguments_of(Arena *arena, const Expr *call);
Expr *with_value(const Builder *b, Expr *expr, Var *var, Expr *value);
void substitute_stmts(const Builder *b, StmtList list, const Map *values);
void substitute_stmt(const Builder *b, Stmt *stmt, const Map *values); /* with its nested ones */

void substitute_var(const Builder *b, StmtList list, Var *var, Expr *value);

/* Each replaces whatever equals `old`. */
Expr *with_replaced(const Builder *b, Expr *expr, Expr *old, Expr *replacement);
void replace_expr(const Builder *b, StmtList list, Expr *old, Expr *replacement);
/* Follows each statement that sets the variable `copy` with `original = copy`. */
void store_each_update(Module *module, StmtList *list, Expr *original, Expr *copy);
/* In the builder's list, replaces a parameter by a new local that starts with `value`. */
Var *use_local_copy(const Builder *b, Var *parameter, Expr *value);
/* Removes the declarations of the variables that are keys of `vars`. */
void drop_declarations(Module *module, StmtList *list, const Map *vars);
/* Makes each `return`, or each `break` or `continue` of a construct with this body, a jump to
 * `label`. False if there is none. */
bool redirect_jumps(StmtList body, StmtKind kind, Label *label);
/* `replacements` maps a statement to the StmtList that takes its place. */
void replace_stmts(Module *module, StmtList *list, const Map *replacements);
/* Removes each statement that passes the test, at any depth. */
void remove_stmts(Module *module, StmtList *list, StmtTest *test);

/* A deep copy with the same variables. Labels defined inside it, and tasks, are new. */
StmtList copy_stmts(const Builder *b, StmtList list);
Stmt *copy_stmt(const Builder *b, Stmt *stmt);

#endif
