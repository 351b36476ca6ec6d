/* Makes statements and their lists. */
#include "ir/build.h"
#include "ir/query.h"

void stmts_append(StmtList *list, Stmt *stmt) {
    stmt->next = NULL;
    stmts_splice(list, (StmtList){stmt, stmt});
}

void stmts_prepend(StmtList *list, Stmt *stmt) {
    stmt->next = list->first;
    list->first = stmt;
    if (!list->last)
        list->last = stmt;
}

void stmts_splice(StmtList *list, StmtList tail) {
    if (!tail.first)
        return;
    if (list->last)
        list->last->next = tail.first;
    else
        list->first = tail.first;
    list->last = tail.last;
}

void stmts_splice_front(StmtList *list, StmtList head) {
    stmts_splice(&head, *list);
    *list = head;
}

void stmts_remove(StmtList *list, const Stmt *stmt) {
    StmtList old = stmts_take_all(list);
    DRAIN_STMTS(other, old)
        if (other != stmt)
            stmts_append(list, other);
}

StmtList stmts_take_all(StmtList *list) {
    StmtList all = *list;
    *list = (StmtList){0};
    return all;
}

Stmt *stmts_take_first(StmtList *list) {
    Stmt *stmt = list->first;
    if (stmt) {
        list->first = stmt->next;
        if (!list->first)
            list->last = NULL;
        stmt->next = NULL;
    }
    return stmt;
}

Builder builder_into(const Builder *b, StmtList *list) {
    return (Builder){b->module, list, b->at};
}

Stmt *new_stmt(const Builder *b, StmtKind kind) {
    Stmt *stmt = NEW(b->module->arena, Stmt);
    stmt->kind = kind;
    stmt->at = b->at;
    return stmt;
}

Stmt *add_stmt(const Builder *b, StmtKind kind) {
    Stmt *stmt = new_stmt(b, kind);
    stmts_append(b->list, stmt);
    return stmt;
}

static Expr *converted(const Builder *b, Type *type, Expr *value) {
    return value && type_is_scalar(type) ? cast_expr(b, type, value) : value;
}

Stmt *add_declare(const Builder *b, Var *var, Expr *value) {
    Stmt *stmt = add_stmt(b, STMT_DECLARE);
    stmt->declare.var = var;
    stmt->declare.value = converted(b, var->type, value);
    return stmt;
}

Expr *add_temporary(const Builder *b, const char *name, Expr *value) {
    Var *var = new_var(b, name, value->type, STORAGE_LOCAL);
    var->is_temporary = true;
    add_declare(b, var, value);
    return var_expr(b, var);
}

Expr *add_unset_temporary(const Builder *b, const char *name, Type *type) {
    Expr *variable = new_local_expr(b, name, type);
    variable->var->is_temporary = true;
    add_declare(b, variable->var, NULL);
    return variable;
}

Expr *add_local(const Builder *b, const char *name, Expr *value) {
    Expr *local = new_local_expr(b, name, value->type);
    add_assign(b, local, value);
    return local;
}

Expr *in_local(const Builder *b, const char *name, Expr *value) {
    return value->kind == EXPR_INT || value->kind == EXPR_VAR ? value : add_local(b, name, value);
}

Stmt *add_assign(const Builder *b, Expr *target, Expr *value) {
    Stmt *stmt = add_stmt(b, STMT_ASSIGN);
    stmt->assign.target = target;
    stmt->assign.value = converted(b, target->type, value);
    return stmt;
}

Stmt *add_update(const Builder *b, Expr *target, BinaryOp op, Expr *operand) {
    return add_assign(b, target, op == OP_NONE ? operand : binary_expr(b, op, target, operand));
}

Stmt *add_call(const Builder *b, Expr *target, Expr *call) {
    Stmt *stmt = add_stmt(b, STMT_CALL);
    stmt->call.target = target;
    stmt->call.call = call;
    return stmt;
}

Stmt *add_bare_call(const Builder *b, const Builtin *builtin) {
    return add_call(b, NULL,
                    builtin_expr(b, builtin, scalar_type(b, SCALAR_VOID), (ExprVector){0}));
}

Stmt *add_barrier(const Builder *b) {
    return add_bare_call(b, builtin_for(BUILTIN_BARRIER));
}

void add_memcpy(const Builder *b, Expr *to, Expr *from, Expr *bytes) {
    add_call(b, NULL,
             builtin_expr(b, builtin_for(BUILTIN_MEMCPY), scalar_type(b, SCALAR_VOID),
                          EXPRS(b, to, from, bytes)));
}

void add_element_copy(const Builder *b, Expr *to, Expr *from, Expr *count) {
    Expr *size = int_expr(b, scalar_type(b, SCALAR_U64), (int64_t)to->type->size);
    add_memcpy(b, address_expr(b, to), address_expr(b, from), binary_expr(b, OP_MUL, count, size));
}

Stmt *add_return(const Builder *b, Expr *value) {
    Stmt *stmt = add_stmt(b, STMT_RETURN);
    stmt->value = value;
    return stmt;
}

Stmt *add_goto(const Builder *b, Label *label) {
    Stmt *stmt = add_stmt(b, STMT_GOTO);
    stmt->label = label;
    return stmt;
}

Stmt *add_label(const Builder *b, Label *label) {
    Stmt *stmt = add_stmt(b, STMT_LABEL);
    stmt->label = label;
    return stmt;
}

Stmt *add_if(const Builder *b, Expr *condition) {
    Stmt *stmt = add_stmt(b, STMT_IF);
    stmt->branch.condition = converted(b, scalar_type(b, SCALAR_BOOL), condition);
    return stmt;
}

Builder builder_under(const Builder *b, Expr *condition) {
    return expr_is_int(condition, 1) ? *b : builder_into(b, &add_if(b, condition)->body);
}

Expr *append_parameter(const Builder *b, Function *function, const char *name, Type *type) {
    Var *parameter = new_var(b, name, type, STORAGE_PARAMETER);
    PUSH(b->module->arena, function->parameters, parameter);
    return var_expr(b, parameter);
}

void add_return_if(const Builder *b, Expr *condition, Expr *value) {
    if (!expr_is_int(condition, 0))
        add_return(&(Builder){b->module, &add_if(b, condition)->body, b->at}, value);
}

Stmt *new_task(const Builder *b, TaskKind kind, const char *name, StmtList body) {
    Stmt *stmt = new_stmt(b, STMT_TASK);
    stmt->body = body;
    stmt->task = NEW(b->module->arena, Task);
    *stmt->task = (Task){kind, name, .cores = 1, .unroll = 1, .mpart = 1};
    return stmt;
}

void add_break_unless(const Builder *b, Expr *condition) {
    Builder leaving = builder_under(b, unary_expr(b, UNARY_NOT, condition));
    add_stmt(&leaving, STMT_BREAK);
}

Stmt *add_loop(const Builder *b, Expr *condition) {
    Stmt *stmt = add_stmt(b, STMT_LOOP);
    stmt->loop.condition = converted(b, scalar_type(b, SCALAR_BOOL), condition);
    return stmt;
}

Stmt *add_stepping_loop(const Builder *b, const char *name, Var *counter, Expr *start, Expr *end,
                        int stride) {
    Expr *count = var_expr(b, counter);
    add_declare(b, counter, NULL);
    add_assign(b, count, start);
    Stmt *loop = add_loop(b, binary_expr(b, OP_LT, count, end));
    loop->loop.name = name;
    Builder step = builder_into(b, &loop->loop.step);
    add_update(&step, count, OP_ADD, i32_expr(b, stride));
    return loop;
}

Stmt *add_counted_loop(const Builder *b, const char *name, Var *counter, Expr *end, int stride) {
    return add_stepping_loop(b, name, counter, i32_expr(b, 0), end, stride);
}

Arms add_arms(const Builder *b, Expr *condition) {
    Stmt *branch = add_if(b, condition);
    return (Arms){builder_into(b, &branch->body), builder_into(b, &branch->branch.otherwise)};
}
