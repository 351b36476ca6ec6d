/* Makes a port of each pointer that cannot change during a launch: one inside a by-value record or
 * inside a device variable that the kernel leaves alone, and a texture's texels.
 *
 *   k(Matrix m) { m.data[i] }    =>    k(Matrix m, float *m_data = m.data) { m_data[i] }
 *
 * In a helper's variant a call takes the place of the launch, and the caller evaluates bindings. */
#include "ir/query.h"
#include "passes/analysis/uses.h"
#include "passes/hls/memory/lowering.h"
#include "passes/transform/inline/def_use.h"
#include "passes/transform/inline/tidy.h"

/* A choice among more pointers or textures than this is not worth a port for each. */
enum { MAX_ALTERNATIVES = 16 };

typedef struct {
    Function *function;
    DefUses *definitions;
    Usages usages; /* with those of its callees */
} Binder;

static Expr *replace_bound(const Builder *b, Expr *expr, void *context) {
    (void)b;
    (void)context;
    return expr->kind == EXPR_VAR && expr->var->binding ? expr->var->binding : expr;
}

Expr *in_source_terms(const Builder *b, Expr *expr) {
    return rewrite_expr(b, expr, replace_bound, NULL);
}

static bool is_fixed(const Binder *binder, const Var *var) {
    return var && (var->storage == STORAGE_PARAMETER || var->storage == STORAGE_DEVICE) &&
           !changes_of(&binder->usages, var);
}

/* Adds each value that `expr` may have, in terms of what the launch fixes. False if it may have
 * others. */
static bool add_fixed_values(const Builder *b, const Binder *binder, Expr *expr,
                             ExprVector *values) {
    Arena *arena = b->module->arena;
    if (expr->kind == EXPR_VAR && is_fixed(binder, expr->var)) {
        PUSH(arena, *values, expr);
        return values->count <= MAX_ALTERNATIVES;
    }
    if (expr->kind == EXPR_VAR) {
        Expr *definition = sole_value(def_use_of(binder->definitions, expr->var));
        return definition && add_fixed_values(b, binder, definition, values);
    }
    if (expr->kind == EXPR_SELECT)
        return add_fixed_values(b, binder, expr->select.then, values) &&
               add_fixed_values(b, binder, expr->select.otherwise, values);
    bool is_element = expr->kind == EXPR_INDEX && expr->index.base->type->kind == TYPE_ARRAY;
    ExprVector bases = {0};
    if ((!is_element && expr->kind != EXPR_MEMBER && expr->kind != EXPR_CAST) ||
        !add_fixed_values(b, binder, expr_operand(expr, 0), &bases))
        return false;
    bool varies = is_element && expr->index.index->kind != EXPR_INT;
    uint64_t length = varies ? expr->index.base->type->length : 1;
    for (uint64_t i = 0; i < bases.count * length && values->count <= MAX_ALTERNATIVES; i++) {
        Expr *operands[2] = {bases.at[i / length], is_element ? expr->index.index : NULL};
        if (varies)
            operands[1] = i32_expr(b, (int32_t)(i % length));
        PUSH(arena, *values, rebuild_expr(b, expr, operands));
    }
    return values->count > 0 && values->count <= MAX_ALTERNATIVES;
}

static const char *path_name(Arena *arena, const Expr *path) {
    if (path->kind == EXPR_VAR)
        return path->var->name;
    const char *base = path_name(arena, expr_operand(path, 0));
    if (path->kind == EXPR_MEMBER)
        return arena_printf(arena, "%s_%s", base, path->member.field->name);
    if (path->kind == EXPR_INDEX)
        return arena_printf(arena, "%s_%lld", base, (long long)path->index.index->integer.value);
    return base;
}

static Expr *bound_parameter(const Builder *b, Function *function, const char *name, Expr *value) {
    Expr *binding = in_source_terms(b, value);
    FOR_EACH(Var, parameter, function->parameters)
        if (parameter->binding && expr_equal(parameter->binding, binding))
            return var_expr(b, parameter);
    Expr *added = append_parameter(b, function, name, value->type);
    added->var->binding = binding;
    return added;
}

static bool is_texture_call(const Expr *expr) {
    return expr_calls(expr, BUILTIN_TEXTURE);
}

/* The descriptor becomes a by-value record, whose `data` then becomes a port like any other. */
static Expr *bind_texture(const Builder *b, Expr *expr, void *context) {
    Binder *binder = context;
    if (!is_texture_call(expr))
        return expr;
    Arena *arena = b->module->arena;
    Expr *handle = expr->call.arguments.at[0], *chosen = NULL;
    ExprVector handles = {0};
    if (!add_fixed_values(b, binder, handle, &handles))
        return expr;
    for (size_t i = 0; i < handles.count; i++) {
        const Var *owner = lvalue_owner(handles.at[i]);
        bool is_reference =
            owner && owner->storage == STORAGE_DEVICE && owner->type->kind == TYPE_RECORD;
        const char *name = arena_printf(
            arena, "%s_texture", is_reference ? owner->name : path_name(arena, handles.at[i]));
        Expr *descriptor = deref_expr(b, rebuild_expr(b, expr, &handles.at[i]));
        Expr *one = address_expr(b, bound_parameter(b, binder->function, name, descriptor));
        chosen = chosen ? select_expr(b, binary_expr(b, OP_EQ, handle, handles.at[i]), one, chosen)
                        : one;
    }
    return chosen;
}

/* The outermost step of a path whose subscript is not a constant; NULL if there is none. */
static Expr *variable_step(Expr *path) {
    if (path->kind == EXPR_VAR)
        return NULL;
    Expr *outer = variable_step(expr_operand(path, 0));
    return !outer && path->kind == EXPR_INDEX && path->index.index->kind != EXPR_INT ? path : outer;
}

static uint64_t alternatives(const Expr *path) {
    if (path->kind == EXPR_VAR)
        return 1;
    bool varies = path->kind == EXPR_INDEX && path->index.index->kind != EXPR_INT;
    return alternatives(expr_operand(path, 0)) * (varies ? path->index.base->type->length : 1);
}

static Expr *with_subscript(const Builder *b, Expr *path, const Expr *step, Expr *index) {
    if (path == step)
        return index_expr(b, path->index.base, index);
    Expr *operands[2] = {with_subscript(b, expr_operand(path, 0), step, index),
                         path->kind == EXPR_INDEX ? path->index.index : NULL};
    return rebuild_expr(b, path, operands);
}

static Expr *port_for(const Builder *b, Binder *binder, Expr *path) {
    Expr *step = variable_step(path);
    if (!step)
        return bound_parameter(b, binder->function, path_name(b->module->arena, path), path);
    ExprVector ports = {0};
    for (uint64_t i = 0; i < step->index.base->type->length; i++) {
        Expr *port = port_for(b, binder, with_subscript(b, path, step, i32_expr(b, (int32_t)i)));
        PUSH(b->module->arena, ports, port);
    }
    Expr *chosen = ports.at[ports.count - 1];
    for (size_t i = ports.count - 1; i-- > 0;)
        chosen = select_expr(b, binary_expr(b, OP_EQ, step->index.index, i32_expr(b, (int32_t)i)),
                             ports.at[i], chosen);
    return chosen;
}

/* The value at a path in a fixed variable, with ports for its pointers. */
static Expr *with_ports(const Builder *b, Binder *binder, Expr *path) {
    Type *type = path->type;
    uint64_t count = alternatives(path);
    if (!type_holds_pointer(type) || type->is_union || count == 0 || count > MAX_ALTERNATIVES ||
        type->length > MAX_ALTERNATIVES)
        return path;
    if (type->kind == TYPE_POINTER)
        return path->kind == EXPR_VAR && path->var->storage == STORAGE_PARAMETER
                   ? path
                   : port_for(b, binder, path);
    Expr *parts = new_expr(b, EXPR_AGGREGATE, type);
    for (size_t i = 0; i < type->length + type->fields.count; i++) {
        Expr *part = with_ports(b, binder, part_expr(b, path, i));
        PUSH(b->module->arena, parts->items, part);
    }
    return parts;
}

static Expr *bind_pointer(const Builder *b, Expr *expr, void *binder) {
    if (expr->kind == EXPR_MEMBER && expr->member.base->kind == EXPR_SELECT &&
        type_holds_pointer(expr->type)) {
        Expr *choice = expr->member.base,
             *arms[2] = {choice->select.then, choice->select.otherwise};
        for (size_t i = 0; i < COUNT_OF(arms); i++)
            arms[i] = bind_pointer(b, member_expr(b, arms[i], expr->member.field), binder);
        return select_expr(b, choice->select.condition, arms[0], arms[1]);
    }
    bool is_bound = expr->type->kind == TYPE_POINTER && is_fixed(binder, lvalue_owner(expr));
    return is_bound ? with_ports(b, binder, expr) : expr;
}

static Expr *bind_value(const Builder *b, Expr *value, void *binder) {
    if (is_fixed(binder, lvalue_owner(value)))
        return with_ports(b, binder, value);
    if (!type_holds_pointer(value->type) ||
        (value->kind != EXPR_SELECT && value->kind != EXPR_AGGREGATE))
        return value;
    return rewrite_operands(b, value, bind_value, binder);
}

static bool bind_copy(const Builder *b, Stmt *stmt, void *binder) {
    if (stmt->kind == STMT_ASSIGN)
        stmt->assign.value = bind_value(b, stmt->assign.value, binder);
    else if (stmt->kind == STMT_DECLARE && stmt->declare.value)
        stmt->declare.value = bind_value(b, stmt->declare.value, binder);
    return false;
}

bool is_texture_port(const Var *port) {
    return port->binding && find_expr(port->binding, is_texture_call);
}

void allow_unbound_textures(Module *module, Function *kernel) {
    Builder b = {module, NULL, kernel->at};
    FOR_EACH(Var, parameter, kernel->parameters) {
        Expr **binding = &parameter->binding;
        const Expr *fetch = *binding ? find_expr(*binding, is_texture_call) : NULL;
        if (fetch)
            *binding = select_expr(&b, fetch->call.arguments.at[0], *binding,
                                   zero_expr(&b, (*binding)->type));
    }
}

void copy_changed_parameters(Module *module, Function *function) {
    Usages usages = list_usages(module->arena, function->body);
    Builder b = {module, &function->body, function->at};
    for (size_t i = function->parameters.count; i--;) {
        Var *parameter = function->parameters.at[i];
        if (type_holds_pointer(parameter->type) && changes_of(&usages, parameter))
            use_local_copy(&b, parameter, var_expr(&b, parameter))->is_temporary = true;
    }
}

void rename_moved_pointers(Module *module, Function *function) {
    Usages usages = list_usages(module->arena, function->body);
    Map latest = {module->arena};
    bool has_labels = stmts_have_entry(function->body);
    for (Stmt *stmt = function->body.first; stmt && !has_labels; stmt = stmt->next) {
        Builder b = {module, NULL, stmt->at};
        Expr *target = stmt->kind == STMT_ASSIGN ? stmt->assign.target : NULL;
        substitute_stmt(&b, stmt, &latest);
        if (!target || target->kind != EXPR_VAR || target->type->kind != TYPE_POINTER ||
            target->var->storage != STORAGE_LOCAL || uses_of(&usages, target->var) & USE_LEND)
            continue;
        Var *renamed = copy_var(&b, target->var);
        Expr *value = stmt->assign.value;
        stmt->kind = STMT_DECLARE;
        stmt->declare.var = renamed;
        stmt->declare.value = value;
        map_put(&latest, target->var, var_expr(&b, renamed));
    }
}

static Binder new_binder(Module *module, Function *function) {
    copy_changed_parameters(module, function);
    simplify_function(module, function);
    DefUses *definitions = NEW(module->arena, DefUses);
    *definitions = find_def_uses(module->arena, &function->body);
    return (Binder){function, definitions, reachable_usages(module->arena, function)};
}

void bind_ports(Module *module, Function *function) {
    Builder b = {module, NULL, function->at};
    Binder binder = new_binder(module, function);
    rewrite_exprs(&b, function->body, bind_texture, &binder);
    simplify_function(module, function);

    binder = new_binder(module, function);
    rewrite_exprs(&b, function->body, bind_pointer, &binder);
    expand_stmts(module, &function->body, bind_copy, &binder);
    list_array_values(module, function->body);
}
