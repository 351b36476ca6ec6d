/* Keeps the host's data layout on a core whose pointers have 32 bits and whose `char` is unsigned.
 *
 *   node->next = p;    =>    node->next = hostAddress(p);
 *   p = node->next;    =>    p = (Node *)node->next;
 *
 * Each type has a stored form, in which pointers are 64-bit integers, and a loaded form, which
 * differs only for a pointer itself. A device address is the low half of the host's. */
#include "ir/query.h"
#include "passes/analysis/uses.h"
#include "passes/simt/simt.h"

const Builtin NOCL_HOST_ADDRESS = {BUILTIN_NATIVE, "hostAddress", 0};
static const Builtin CORE_ADDRESS = {BUILTIN_NATIVE, "coreAddress", 0};

typedef struct {
    Module *module;
    bool has_host;
    Map twins;     /* record, field or variable => its replacement */
    Usages usages; /* of the function being rewritten */
} Retyper;

static Type *stored_type(Retyper *r, Type *type);

static Type *stored_record(Retyper *r, Type *record) {
    Types *types = &r->module->types;
    bool changes = false;
    FOR_EACH(Field, field, record->fields)
        changes |= stored_type(r, field->type) != field->type;
    if (!changes)
        return record;
    Type *twin = type_record(types, record->name, record->size, record->alignment);
    twin->is_union = record->is_union;
    FOR_EACH(Field, field, record->fields)
        map_put(&r->twins, field, type_copy_field(types, twin, field, stored_type(r, field->type)));
    return twin;
}

static Type *stored_type(Retyper *r, Type *type) {
    Types *types = &r->module->types;
    if (type->kind == TYPE_POINTER)
        return type_scalar(types, SCALAR_U64);
    if (type->kind == TYPE_ARRAY)
        return type_array(types, stored_type(r, type->element), type->length);
    if (type->kind != TYPE_RECORD)
        return type->scalar == SCALAR_CHAR ? type_scalar(types, SCALAR_I8) : type;
    if (!map_get(&r->twins, type))
        map_put(&r->twins, type, stored_record(r, type));
    return map_get(&r->twins, type);
}

static Type *loaded_type(Retyper *r, Type *type) {
    if (type->kind == TYPE_POINTER)
        return type_pointer(&r->module->types, stored_type(r, type->element));
    return stored_type(r, type);
}

static Expr *converted(const Retyper *r, const Builder *b, Type *type, Expr *value) {
    const Type *from = value->type;
    bool widens = from->kind == TYPE_POINTER && type->kind == TYPE_INT && type->size == 8;
    bool narrows = type->kind == TYPE_POINTER && from->kind == TYPE_INT && from->size == 8;
    if ((widens || narrows) && r->has_host && value->kind != EXPR_INT)
        value = builtin_expr(b, widens ? &NOCL_HOST_ADDRESS : &CORE_ADDRESS,
                             scalar_type(b, widens ? SCALAR_U64 : SCALAR_U32), EXPRS(b, value));
    return cast_expr(b, type, value);
}

static Expr *retyped(Retyper *r, Expr *expr);

static Expr *retyped_as(Retyper *r, Type *type, Expr *expr) {
    return converted(r, &(Builder){r->module, NULL, expr->at}, type, retyped(r, expr));
}

static Expr *loaded(Retyper *r, Expr *expr) {
    return retyped_as(r, loaded_type(r, expr->type), expr);
}

static bool is_address(const Expr *expr) {
    return expr->type->kind == TYPE_POINTER && expr->kind != EXPR_INT;
}

/* No constructor runs on this machine, and its linker has no 64-bit addresses. */
static void retype_table(Retyper *r, Var *table) {
    if (find_expr(table->initial, is_address)) {
        diag_error(r->module->diag, table->at,
                   "simt cannot initialize the constant '%s' with addresses", table->name);
        diag_note(r->module->diag, "make it a __device__ variable, or keep indices in it");
    }
    table->initial = retyped_as(r, table->type, table->initial);
    PUSH(r->module->arena, r->module->globals, table);
}

static Var *twin_of(Retyper *r, Var *var) {
    if (var->storage == STORAGE_BUILTIN)
        return var;
    if (map_get(&r->twins, var))
        return map_get(&r->twins, var);
    bool in_memory = var->storage == STORAGE_TABLE || uses_of(&r->usages, var) & USE_LEND;
    Var *twin = copy_var(&(Builder){r->module}, var);
    twin->type = in_memory ? stored_type(r, var->type) : loaded_type(r, var->type);
    map_put(&r->twins, var, twin);
    if (var->storage == STORAGE_TABLE && var->initial)
        retype_table(r, twin);
    return twin;
}

static Expr *retyped_items(Retyper *r, const Builder *b, const Expr *aggregate) {
    Expr *twin = new_expr(b, EXPR_AGGREGATE, stored_type(r, aggregate->type));
    for (size_t i = 0; i < aggregate->items.count; i++) {
        Expr *item = aggregate->items.at[i];
        item = retyped_as(r, stored_type(r, item->type), item);
        PUSH(r->module->arena, twin->items, item);
    }
    return twin;
}

static Expr *retyped_call(Retyper *r, const Builder *b, const Expr *call) {
    Function *callee = call->call.function;
    ExprVector arguments = {0};
    for (size_t i = 0; i < call->call.arguments.count; i++) {
        Expr *argument = call->call.arguments.at[i];
        if (callee)
            argument = retyped_as(r, callee->parameters.at[i]->type, argument);
        else if (argument->kind != EXPR_STRING)
            argument = loaded(r, argument);
        PUSH(r->module->arena, arguments, argument);
    }
    return callee ? call_expr(b, callee, arguments)
                  : builtin_expr(b, call->call.builtin, loaded_type(r, call->type), arguments);
}

static Expr *retyped_member(Retyper *r, const Builder *b, const Expr *member) {
    Expr *base = retyped(r, member->member.base);
    Field *twin = map_get(&r->twins, member->member.field);
    return member_expr(b, base, twin ? twin : member->member.field);
}

static Expr *load_operand(const Builder *b, Expr *operand, void *retyper) {
    (void)b;
    return loaded(retyper, operand);
}

static Expr *retyped_node(Retyper *r, const Builder *b, Expr *expr) {
    switch (expr->kind) {
    case EXPR_INT:
        return expr->type == loaded_type(r, expr->type)
                   ? expr
                   : int_expr(b, loaded_type(r, expr->type), expr->integer.value);
    case EXPR_FLOAT:
    case EXPR_STRING:
        return expr;
    case EXPR_VAR:
        return var_expr(b, twin_of(r, expr->var));
    case EXPR_MEMBER:
        return retyped_member(r, b, expr);
    case EXPR_ADDRESS:
        return address_expr(b, retyped(r, expr->unary.operand));
    case EXPR_CAST:
        return converted(r, b, loaded_type(r, expr->type), loaded(r, expr->unary.operand));
    case EXPR_CALL:
        return retyped_call(r, b, expr);
    case EXPR_AGGREGATE:
        return retyped_items(r, b, expr);
    case EXPR_INDEX:
    case EXPR_UNARY:
    case EXPR_BINARY:
    case EXPR_SELECT:
    case EXPR_BITCAST:
        break;
    }
    return rewrite_operands(b, expr, load_operand, r);
}

/* An lvalue stays one, in whichever form it is kept. */
static Expr *retyped(Retyper *r, Expr *expr) {
    Builder b = {r->module, NULL, expr->at};
    Expr *twin = retyped_node(r, &b, expr);
    return expr->is_volatile ? volatile_expr(&b, twin) : twin;
}

static void retype_call_stmt(Retyper *r, const Builder *b, const Stmt *stmt) {
    Expr *call = retyped(r, stmt->call.call);
    Expr *target = stmt->call.target ? retyped(r, stmt->call.target) : NULL;
    if (!target || target->type == call->type) {
        add_call(b, target, call);
        return;
    }
    Expr *result = add_unset_temporary(b, "result", call->type);
    add_call(b, result, call);
    add_assign(b, target, converted(r, b, target->type, result));
}

static bool retype_stmt(const Builder *b, Stmt *stmt, void *context) {
    Retyper *r = context;
    if (stmt->kind == STMT_CALL) {
        retype_call_stmt(r, b, stmt);
        return true;
    }
    if (stmt->kind == STMT_DECLARE) {
        stmt->declare.var = twin_of(r, stmt->declare.var);
        if (stmt->declare.value)
            stmt->declare.value = retyped_as(r, stmt->declare.var->type, stmt->declare.value);
    } else if (stmt->kind == STMT_ASSIGN) {
        stmt->assign.target = retyped(r, stmt->assign.target);
        stmt->assign.value = retyped_as(r, stmt->assign.target->type, stmt->assign.value);
    } else {
        FOR_OWN_EXPRS(slot, stmt)
            *slot = loaded(r, *slot);
    }
    return false;
}

static void retype_signature(Retyper *r, Function *function) {
    VarVector parameters = {0};
    r->usages = list_usages(r->module->arena, function->body);
    FOR_EACH(Var, parameter, function->parameters) {
        Var *twin = twin_of(r, parameter);
        PUSH(r->module->arena, parameters, twin);
    }
    function->parameters = parameters;
    function->result = loaded_type(r, function->result);
}

void keep_host_layout(Module *module, const PassOptions *options) {
    Retyper r = {module, options->whole_program, {module->arena}};
    FunctionVector functions = live_functions(module);
    FOR_EACH(Function, function, functions)
        retype_signature(&r, function);
    for (size_t i = 0; i < functions.count; i++) {
        r.usages = list_usages(module->arena, functions.at[i]->body);
        expand_stmts(module, &functions.at[i]->body, retype_stmt, &r);
    }
}
