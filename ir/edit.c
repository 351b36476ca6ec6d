/* Small edits that several passes make. */
#include "ir/query.h"
#include "ir/walk.h"

typedef struct {
    Expr *old, *replacement;
} Replacement;

static Expr *replace_if_equal(const Builder *b, Expr *expr, void *context) {
    (void)b;
    const Replacement *pair = context;
    return expr_equal(expr, pair->old) ? pair->replacement : expr;
}

Expr *with_replaced(const Builder *b, Expr *expr, Expr *old, Expr *replacement) {
    return rewrite_expr(b, expr, replace_if_equal, &(Replacement){old, replacement});
}

void replace_expr(const Builder *b, StmtList list, Expr *old, Expr *replacement) {
    rewrite_exprs(b, list, replace_if_equal, &(Replacement){old, replacement});
}

static bool store_after_update(const Builder *b, Stmt *stmt, void *context) {
    const Replacement *pair = context;
    if (!stmt_target(stmt) || !expr_is_var(stmt_target(stmt), pair->replacement->var))
        return false;
    stmts_append(b->list, stmt);
    add_assign(b, pair->old, pair->replacement);
    return true;
}

void store_each_update(Module *module, StmtList *list, Expr *original, Expr *copy) {
    expand_stmts(module, list, store_after_update, &(Replacement){original, copy});
}

Var *use_local_copy(const Builder *b, Var *parameter, Expr *value) {
    Expr *local = new_local_expr(b, parameter->name, parameter->type);
    substitute_var(b, *b->list, parameter, local);
    stmts_prepend(b->list,
                  add_declare(&(Builder){b->module, &(StmtList){0}, b->at}, local->var, value));
    return local->var;
}

static bool drop_if_listed(const Builder *b, Stmt *stmt, void *vars) {
    (void)b;
    return stmt->kind == STMT_DECLARE && map_get(vars, stmt->declare.var);
}

void drop_declarations(Module *module, StmtList *list, const Map *vars) {
    expand_stmts(module, list, drop_if_listed, (void *)vars);
}

static bool drop_if_passes(const Builder *b, Stmt *stmt, void *test) {
    (void)b;
    return (*(StmtTest **)test)(stmt);
}

void remove_stmts(Module *module, StmtList *list, StmtTest *test) {
    expand_stmts(module, list, drop_if_passes, (void *)&test);
}

bool redirect_jumps(StmtList body, StmtKind kind, Label *label) {
    bool any = false;
    FOR_ALL_STMTS(stmt, body) {
        if (stmt->kind == kind) {
            stmt->kind = STMT_GOTO;
            stmt->label = label;
            any = true;
        } else if ((stmt->kind == STMT_LOOP && kind != STMT_RETURN) ||
                   (stmt->kind == STMT_SWITCH && kind == STMT_BREAK)) {
            SKIP_CHILDREN(stmt);
        }
    }
    return any;
}

Map arguments_of(Arena *arena, const Expr *call) {
    Map arguments = {arena};
    for (size_t i = 0; i < call->call.function->parameters.count; i++)
        map_put(&arguments, call->call.function->parameters.at[i], call->call.arguments.at[i]);
    return arguments;
}

void substitute_stmt(const Builder *b, Stmt *stmt, const Map *values) {
    Stmt *next = stmt->next;
    stmt->next = NULL;
    substitute_stmts(b, (StmtList){stmt, stmt}, values);
    stmt->next = next;
}

static bool replace_if_listed(const Builder *b, Stmt *stmt, void *replacements) {
    const StmtList *list = map_get(replacements, stmt);
    if (list)
        stmts_splice(b->list, *list);
    return list;
}

void replace_stmts(Module *module, StmtList *list, const Map *replacements) {
    expand_stmts(module, list, replace_if_listed, (void *)replacements);
}

void rewrite_live_exprs(Module *module, ExprRewrite *rewrite, void *context) {
    FOR_EACH(Function, function, live_functions(module))
        rewrite_exprs(&(Builder){module}, function->body, rewrite, context);
}
