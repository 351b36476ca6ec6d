/* Inlines calls. Every argument but an array is first copied to a variable, which is always right;
 * tidying then removes the copies that it can. */
#include "passes/transform/inline/expand.h"

#include "ir/query.h"
#include "passes/analysis/uses.h"
#include "passes/transform/inline/tidy.h"

enum { MAX_INLINED_NODES = 1000 * 1000 };

typedef struct {
    Module *module;
    CallFilter *filter;
    void *context;
    size_t nodes;         /* that were copied in */
    const Expr *too_much; /* the call that went beyond the limit */
} Expansion;

static bool expand_stmt(const Builder *b, Stmt *stmt, void *context);
static Expr *expand_expr(const Builder *b, Expr *expr, void *context);

static bool is_chosen(const Expansion *pass, const Expr *expr) {
    return expr->kind == EXPR_CALL && expr->call.function && !expr->call.function->is_recursive &&
           !pass->too_much && pass->filter(expr, pass->context);
}

static bool has_chosen(const Expansion *pass, const Expr *expr) {
    FOR_ALL_EXPRS(part, expr)
        if (is_chosen(pass, part))
            return true;
    return false;
}

static void charge(Expansion *pass, const Expr *call) {
    pass->nodes += 1 + count_nodes(call->call.function->body);
    FOR_ALL_STMTS(stmt, call->call.function->body)
        pass->nodes++;
    if (pass->nodes > MAX_INLINED_NODES && !pass->too_much)
        pass->too_much = call;
}

static Expr *move_expr(const Builder *b, Expr *expr, void *at) {
    Expr *moved = copy_expr(b, expr);
    moved->at = *(Location *)at;
    return moved;
}

/* Library code takes the place of its call, so that diagnostics point at the user's line. */
static StmtList copy_body(const Builder *b, const Function *callee) {
    StmtList body = copy_stmts(b, callee->body);
    if (callee->is_library) {
        Location at = b->at;
        FOR_ALL_STMTS(stmt, body)
            stmt->at = at;
        rewrite_exprs(b, body, move_expr, &at);
    }
    return body;
}

static Var *rename_var(const Builder *b, const Function *callee, Var *var, Map *renamed) {
    Var *copy = copy_var(b, var);
    if (var->storage == STORAGE_PARAMETER)
        *copy = (Var){var->name, var->type, STORAGE_LOCAL, var->at, var->alignment, true};
    if (callee->is_library) {
        copy->at = b->at;
        copy->is_temporary = true;
    }
    map_put(renamed, var, var_expr(b, copy));
    return copy;
}

/* The arguments have no chosen call in them. */
static void add_body(const Builder *b, Expansion *pass, Expr *call, Expr *result) {
    Function *callee = call->call.function;
    charge(pass, call);
    Map renamed = {b->module->arena};
    for (size_t i = 0; i < callee->parameters.count; i++) {
        Var *parameter = callee->parameters.at[i];
        Expr *argument = call->call.arguments.at[i];
        if (parameter->type->kind == TYPE_ARRAY) /* it names its caller's memory */
            map_put(&renamed, parameter, argument);
        else
            add_declare(b, rename_var(b, callee, parameter, &renamed), argument);
    }
    StmtList body = copy_body(b, callee);
    FOR_EACH(Usage, usage, list_usages(b->module->arena, body).all)
        if (usage->var->storage == STORAGE_LOCAL)
            rename_var(b, callee, usage->var, &renamed);
    substitute_stmts(b, body, &renamed);
    expand_stmts(b->module, &body, expand_stmt, pass);
    add_without_returns(b, body, result, callee->name);
}

/* A function that only returns an expression needs no statement, unless an argument would then be
 * computed twice. NULL if it does. */
static Expr *as_expression(const Builder *b, Expansion *pass, Expr *call) {
    Function *callee = call->call.function;
    if (!returned_expr(callee))
        return NULL;
    Usages usages = list_usages(b->module->arena, callee->body);
    Map values = arguments_of(b->module->arena, call);
    FOR_EACH(Var, parameter, callee->parameters) {
        Expr *argument = map_get(&values, parameter);
        bool can_move = mentions_of(&usages, parameter) <= 1 && type_is_scalar(argument->type);
        if (argument->type->kind != TYPE_ARRAY &&
            (changes_of(&usages, parameter) || !(can_move || expr_is_cheap(argument))))
            return NULL;
    }
    charge(pass, call);
    return expand_expr(b, substitute(b, copy_body(b, callee).first->value, &values), pass);
}

/* Statements that come from an operand of ?:, && or || run only if that operand would. */
static Expr *expand_choice(const Builder *b, Expansion *pass, Expr *expr) {
    Expr *operands[3] = {expand_expr(b, expr_operand(expr, 0), pass)};
    StmtList lists[2] = {0};
    Builder arms[2] = {builder_into(b, &lists[0]), builder_into(b, &lists[1])};
    for (size_t i = 1; i < expr_operand_count(expr); i++)
        operands[i] = expand_expr(&arms[i - 1], expr_operand(expr, i), pass);
    if (!lists[0].first && !lists[1].first)
        return rebuild_expr(b, expr, operands);

    Expr *result = add_unset_temporary(b, "chosen", expr->type);
    Expr *condition = operands[0];
    if (expr->kind == EXPR_SELECT) {
        add_assign(&arms[1], result, operands[2]);
    } else {
        add_assign(b, result, condition);
        condition = expr->binary.op == OP_LOGICAL_AND ? result : unary_expr(b, UNARY_NOT, result);
    }
    add_assign(&arms[0], result, operands[1]);
    Stmt *branch = add_if(b, condition);
    branch->body = lists[0];
    branch->branch.otherwise = lists[1];
    return result;
}

/* Calls in an expression are pure, so they can run before the rest of it. */
static Expr *expand_expr(const Builder *b, Expr *expr, void *context) {
    Expansion *pass = context;
    if (!has_chosen(pass, expr))
        return expr;
    if (expr_short_circuits(expr))
        return expand_choice(b, pass, expr);
    bool is_call = is_chosen(pass, expr);
    expr = rewrite_operands(b, expr, expand_expr, pass);
    if (!is_call)
        return expr;
    Expr *value = as_expression(b, pass, expr);
    if (!value) {
        const char *name = arena_printf(b->module->arena, "%s_result", expr->call.function->name);
        value = add_unset_temporary(b, name, expr->type);
        add_body(b, pass, expr, value);
    }
    return value;
}

/* What a loop's condition needs runs before each test. */
static void expand_condition(const Builder *b, Expansion *pass, Stmt *loop) {
    StmtList before = {0};
    Builder test = builder_into(b, &before);
    Expr *condition = expand_expr(&test, loop->loop.condition, pass);
    if (!before.first) {
        loop->loop.condition = condition;
    } else if (loop->loop.test_last) {
        loop->loop.condition = add_unset_temporary(b, "again", condition->type);
        add_assign(&test, loop->loop.condition, condition);
        stmts_splice(&loop->loop.step, before);
    } else {
        add_break_unless(&test, condition);
        stmts_splice_front(&loop->body, before);
        loop->loop.condition = NULL;
    }
}

static bool expand_call_stmt(const Builder *b, Expansion *pass, Stmt *stmt) {
    bool is_inlined = is_chosen(pass, stmt->call.call);
    if (stmt->call.target)
        stmt->call.target = expand_expr(b, stmt->call.target, pass);
    stmt->call.call = rewrite_operands(b, stmt->call.call, expand_expr, pass);
    if (is_inlined)
        add_body(b, pass, stmt->call.call, stmt->call.target);
    return is_inlined;
}

static bool expand_stmt(const Builder *b, Stmt *stmt, void *context) {
    Expansion *pass = context;
    if (stmt->kind == STMT_CALL)
        return expand_call_stmt(b, pass, stmt);
    FOR_OWN_EXPRS(slot, stmt) {
        if (stmt->kind == STMT_LOOP)
            expand_condition(b, pass, stmt);
        else
            *slot = expand_expr(b, *slot, pass);
    }
    return false;
}

bool expand_calls(Module *module, Function *function, CallFilter *filter, void *context) {
    Expansion pass = {module, filter, context};
    StmtList body = copy_stmts(&(Builder){module}, function->body);
    expand_stmts(module, &body, expand_stmt, &pass);
    if (pass.too_much) {
        diag_error(module->diag, pass.too_much->at,
                   "inlining '%s' makes '%s' larger than %d operations",
                   pass.too_much->call.function->name, function->name, MAX_INLINED_NODES);
        diag_note(module->diag, "a function that synchronizes, or uses shared memory or atomics, "
                                "is copied at every call: turn repeated calls into a loop");
        return false;
    }
    function->body = body;
    simplify_function(module, function);
    return true;
}
