/* Lays out a block's own memory for vector accesses. Nothing outside the block can see it, and
 * nothing is moved that has its address taken, other than as a whole. */
#include "ir/basics.h"
#include "ir/query.h"
#include "passes/cpu/cpu.h"
#include "passes/cpu/memory.h"

enum {
    CACHE_LINE = 64,
    WIDEST_VECTOR = 256,
    SKEW = 16, /* slots added to each row, so that no two rows are a page apart */
};

/* `element` with its first index taken out, and `array` in place of its variable. */
static Expr *without_first(const Builder *b, const Expr *element, Var *array, Expr **first) {
    if (element->index.base->kind == EXPR_VAR) {
        *first = element->index.index;
        return var_expr(b, array);
    }
    return index_expr(b, without_first(b, element->index.base, array, first), element->index.index);
}

static Expr *turn_access(const Builder *b, Expr *expr, void *turned) {
    bool is_element = expr->kind == EXPR_INDEX && type_is_scalar(expr->type);
    Var *array = is_element && lvalue_owner(expr) ? map_get(turned, lvalue_owner(expr)) : NULL;
    if (!array)
        return expr;
    Expr *first, *row = without_first(b, expr, array, &first);
    return rebuild_expr(b, expr, (Expr *[]){row, first});
}

/* Moves the first dimension of each of these arrays to the end, where that is possible. */
static void turn_arrays(const Builder *b, StmtList body, VarVector arrays, unsigned skew) {
    Arena *arena = b->module->arena;
    Types *types = &b->module->types;
    Map wholes = find_wholes(arena, body), turned = {arena};
    FOR_EACH(Var, var, arrays) {
        Type *type = var->type;
        if (!type_is_scalar(type_innermost(type)) || set_has(&wholes, var))
            continue;
        Var *array = copy_var(b, var);
        array->type = type_with_innermost(
            types, type->element, type_array(types, type_innermost(type), type->length + skew));
        map_put(&turned, var, array);
    }
    rewrite_exprs(b, body, turn_access, &turned);
}

static void align_to_line(Var *var) {
    if (var->alignment < CACHE_LINE && var->type->alignment < CACHE_LINE)
        var->alignment = CACHE_LINE;
}

void turn_slots(Module *module, const Kernel *kernel) {
    StmtList body = kernel->function->body;
    Usages usages = list_usages(module->arena, body);
    VarVector slots = {0};
    FOR_EACH(Usage, usage, usages.all) {
        Var *var = usage->var;
        if (var->is_slots || (var->storage == STORAGE_SHARED && var->type->kind == TYPE_ARRAY))
            align_to_line(var);
        /* Otherwise the slots are shaped like the block. */
        if (var->is_slots && var->type->length == kernel->bound.threads)
            PUSH(module->arena, slots, var);
    }
    turn_arrays(&(Builder){module}, body, slots, SKEW);
}

void add_lane_slots(const Builder *b, StmtList body, VarVector vars, Var *lane, unsigned lanes) {
    Map slots = {b->module->arena};
    VarVector arrays = {0};
    FOR_EACH(Var, var, vars) {
        Var *array = copy_var(b, var);
        array->type = type_array(&b->module->types, array->type, lanes);
        array->is_slots = true;
        array->slots_of = array->name;
        align_to_line(array);
        PUSH(b->module->arena, arrays, array);
        map_put(&slots, var, index_expr(b, var_expr(b, array), var_expr(b, lane)));
    }
    substitute_stmts(b, body, &slots);
    turn_arrays(b, body, arrays, 0);
}

/* Kernels share these types, so that their thread loops can share a function. */
static Type *padded_type(Module *module, const Var *var) {
    Types *types = &module->types;
    const char *name = arena_printf(types->arena, "padded_%s", var->name);
    CpuKernel *first = module->kernels.at[0]->cpu;
    FOR_EACH(Type, known, first->padded_types)
        if (known->fields.at[1]->type == var->type && same_text(known->name, name))
            return known;
    Type *margin = type_array(types, type_scalar(types, SCALAR_U8), WIDEST_VECTOR);
    Type *data = var->type;
    Type *padded = type_record(types, name, data->size + 2 * margin->size, data->alignment);
    type_add_field(types, padded, "before", margin, 0);
    type_add_field(types, padded, "at", data, margin->size);
    type_add_field(types, padded, "after", margin, margin->size + data->size);
    PUSH(module->arena, first->padded_types, padded);
    return padded;
}

void pad_arrays(const Builder *b, StmtList body, VarVector arrays) {
    Map places = {b->module->arena};
    FOR_EACH(Var, var, arrays) {
        Var *padded = copy_var(b, var);
        padded->type = padded_type(b->module, var);
        map_put(&places, var, member_expr(b, var_expr(b, padded), padded->type->fields.at[1]));
    }
    substitute_stmts(b, body, &places);
}
