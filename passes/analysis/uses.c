#include "passes/analysis/uses.h"

#include "ir/query.h"

typedef struct {
    UseCallback *callback;
    void *context;
} Observer;

static void use_value(const Observer *observer, Expr *expr);
static void use_place(const Observer *observer, Expr *place, unsigned uses, Expr *access);

/* `uses` applies to what `pointer` points at. */
static void use_pointee(const Observer *observer, Expr *pointer, unsigned uses, Expr *access) {
    if (pointer->kind == EXPR_ADDRESS) {
        use_place(observer, pointer->unary.operand, uses | USE_LEND, access);
    } else if (pointer->kind == EXPR_VAR) {
        unsigned through = (uses & USE_READ ? USE_LOAD : 0) | (uses & USE_WRITE ? USE_STORE : 0);
        observer->callback(pointer->var, USE_READ | through, access, observer->context);
    } else if (pointer->kind == EXPR_BINARY) {
        use_pointee(observer, pointer->binary.left, uses, access);
        use_value(observer, pointer->binary.right);
    } else if (pointer->kind == EXPR_SELECT) {
        use_value(observer, pointer->select.condition);
        use_pointee(observer, pointer->select.then, uses, access);
        use_pointee(observer, pointer->select.otherwise, uses, access);
    } else if (pointer->kind == EXPR_CAST && pointer->unary.operand->type->kind == TYPE_POINTER) {
        use_pointee(observer, pointer->unary.operand, uses, access);
    } else {
        use_value(observer, pointer);
    }
}

static void use_place(const Observer *observer, Expr *place, unsigned uses, Expr *access) {
    if (place->kind == EXPR_VAR) {
        observer->callback(place->var, uses, access, observer->context);
    } else if (place->kind == EXPR_MEMBER) {
        use_place(observer, place->member.base, uses, access);
    } else if (place->kind == EXPR_INDEX) {
        use_value(observer, place->index.index);
        if (place->index.base->type->kind == TYPE_ARRAY)
            use_place(observer, place->index.base, uses, access);
        else
            use_pointee(observer, place->index.base, uses, access);
    } else {
        use_value(observer, place);
    }
}

/* Whether a callee has somewhere to put a pointer that it is given. */
static bool may_keep_pointers(const Expr *call) {
    if (call->call.builtin)
        return false;
    bool keeps = call->call.function->leaks_pointers || type_holds_pointer(call->type);
    FOR_EACH(Expr, argument, call->call.arguments) {
        const Type *pointee = argument->type->element;
        keeps |= pointee && (type_holds_pointer(pointee) || pointee->kind == TYPE_VOID);
    }
    return keeps;
}

static unsigned argument_uses(const Expr *call, size_t index) {
    const Builtin *builtin = call->call.builtin;
    if (builtin && (builtin->op == BUILTIN_MEMCPY || builtin->op == BUILTIN_MEMSET))
        return index == 0 ? USE_WRITE : USE_READ;
    if (may_keep_pointers(call))
        return USE_READ | USE_WRITE | USE_ESCAPE;
    bool is_const = !builtin && index < call->call.function->parameters.count &&
                    call->call.function->parameters.at[index]->is_constant;
    return call_effects(call) & EFFECT_WRITE && !is_const ? USE_READ | USE_WRITE : USE_READ;
}

static void use_arguments(const Observer *observer, Expr *call) {
    for (size_t i = 0; i < call->call.arguments.count; i++) {
        Expr *argument = call->call.arguments.at[i];
        if (argument->type->kind == TYPE_POINTER)
            use_pointee(observer, argument, argument_uses(call, i), argument);
        else if (argument->type->kind == TYPE_ARRAY)
            use_place(observer, argument, argument_uses(call, i) | USE_LEND, argument);
        else
            use_value(observer, argument);
    }
}

static void use_value(const Observer *observer, Expr *expr) {
    if (expr->kind == EXPR_VAR || expr->kind == EXPR_MEMBER || expr->kind == EXPR_INDEX)
        use_place(observer, expr, USE_READ, expr);
    else if (expr->kind == EXPR_ADDRESS)
        use_pointee(observer, expr, USE_READ | USE_WRITE | USE_ESCAPE, expr);
    else if (expr->kind == EXPR_CALL)
        use_arguments(observer, expr);
    else
        for (size_t i = 0, count = expr_operand_count(expr); i < count; i++)
            use_value(observer, expr_operand(expr, i));
}

void visit_own_uses(Stmt *stmt, UseCallback *callback, void *context) {
    Observer observer = {callback, context};
    if (stmt_input(stmt))
        use_value(&observer, stmt_input(stmt));
    Expr *target = stmt_target(stmt);
    /* These return their first argument. */
    if (target && (stmt_is_builtin(stmt, BUILTIN_MEMCPY) || stmt_is_builtin(stmt, BUILTIN_MEMSET)))
        use_value(&observer, stmt->call.call->call.arguments.at[0]);
    if (target)
        use_place(&observer, target, USE_WRITE, target);
    if (stmt->kind == STMT_DECLARE)
        callback(stmt->declare.var, stmt->declare.value ? USE_WRITE : USE_DECLARE, NULL, context);
}

Usages no_usages(Arena *arena) {
    return (Usages){{arena}};
}

static void record(Var *var, unsigned uses, Expr *access, void *context) {
    (void)access;
    Usages *usages = context;
    Usage *usage = MAP_ENTRY(&usages->by_var, var, Usage);
    if (!usage->var) {
        usage->var = var;
        PUSH(usages->by_var.arena, usages->all, usage);
    }
    usage->uses |= uses;
    usage->mentions += uses != USE_DECLARE;
    usage->changes += (uses & (USE_WRITE | USE_DECLARE | USE_LEND)) != 0;
}

void add_expr_usages(Usages *usages, Expr *expr) {
    use_value(&(Observer){record, usages}, expr);
}

void add_stmt_usages(Usages *usages, Stmt *stmt) {
    FOR_ALL_STMTS(inner, stmt)
        visit_own_uses(inner, record, usages);
}

Usages expr_usages(Arena *arena, Expr *expr) {
    Usages usages = no_usages(arena);
    add_expr_usages(&usages, expr);
    return usages;
}

Usages own_usages(Arena *arena, Stmt *stmt) {
    Usages usages = no_usages(arena);
    visit_own_uses(stmt, record, &usages);
    return usages;
}

Usages stmt_usages(Arena *arena, Stmt *stmt) {
    Usages usages = no_usages(arena);
    add_stmt_usages(&usages, stmt);
    return usages;
}

Usages list_usages(Arena *arena, StmtList list) {
    Usages usages = no_usages(arena);
    FOR_STMTS(stmt, list)
        add_stmt_usages(&usages, stmt);
    return usages;
}

Usages reachable_usages(Arena *arena, Function *function) {
    Usages usages = no_usages(arena);
    FOR_EACH(Function, reached, reachable_functions(arena, function))
        FOR_STMTS(stmt, reached->body)
            add_stmt_usages(&usages, stmt);
    return usages;
}

unsigned uses_of(const Usages *usages, const Var *var) {
    const Usage *usage = map_get(&usages->by_var, var);
    return usage ? usage->uses : 0;
}

size_t mentions_of(const Usages *usages, const Var *var) {
    const Usage *usage = map_get(&usages->by_var, var);
    return usage ? usage->mentions : 0;
}

size_t changes_of(const Usages *usages, const Var *var) {
    const Usage *usage = map_get(&usages->by_var, var);
    return usage ? usage->changes : 0;
}

unsigned uses_of_any(const Usages *code, Usages vars) {
    unsigned uses = 0;
    FOR_EACH(Usage, usage, vars.all)
        uses |= uses_of(code, usage->var);
    return uses;
}

Var *defined_var(const Stmt *stmt) {
    if (stmt->kind == STMT_DECLARE)
        return stmt->declare.var;
    const Expr *target = stmt_target(stmt);
    return target && target->kind == EXPR_VAR ? target->var : NULL;
}

bool steps_var(const Stmt *loop, const Var *var) {
    FOR_STMTS(stmt, loop->loop.step)
        if (defined_var(stmt) == var)
            return true;
    return false;
}

bool contains_kind(Stmt *stmt, StmtKind kind) {
    FOR_ALL_STMTS(inner, stmt)
        if (inner->kind == kind)
            return true;
    return false;
}

bool list_contains_kind(StmtList list, StmtKind kind) {
    FOR_STMTS(stmt, list)
        if (contains_kind(stmt, kind))
            return true;
    return false;
}

bool contains_jump(Stmt *stmt) {
    return find_stmt(stmt, stmt_is_jump);
}

static bool is_entry_point(const Stmt *stmt) {
    return stmt->kind == STMT_LABEL || stmt->kind == STMT_CASE;
}

bool contains_entry(const Stmt *stmt) {
    return find_stmt(stmt, is_entry_point);
}

void add_stmts_within(Map *set, StmtList list, StmtKind kind) {
    FOR_ALL_STMTS(stmt, list)
        if (stmt->kind == kind) {
            FOR_OWN_LISTS(own, stmt)
                FOR_ALL_STMTS(inner, *own)
                    set_add(set, inner);
            SKIP_CHILDREN(stmt);
        }
}

unsigned hazard_of(const Expr *expr) {
    if (expr->kind == EXPR_INDEX || callee_of(expr))
        return expr->kind == EXPR_INDEX ? HAZARD_ACCESS : HAZARD_CALL;
    if (expr->type->kind != TYPE_INT)
        return 0;
    if (expr->kind == EXPR_CAST)
        return expr->unary.operand->type->kind == TYPE_FLOAT ? HAZARD_CONVERSION : 0;
    if (!expr_is_operator(expr, OP_DIV, OP_SHR) ||
        (expr->binary.right->kind == EXPR_INT && expr->binary.right->integer.value > 0))
        return 0;
    return expr->binary.op <= OP_REM ? HAZARD_DIVISION : HAZARD_SHIFT;
}

static bool can_fault(const Expr *expr) {
    return hazard_of(expr) & (HAZARD_ACCESS | HAZARD_DIVISION | HAZARD_CALL);
}

bool may_fault(Expr *expr) {
    return find_expr(expr, can_fault);
}
