/* A lane beyond the grid's edge computes, to no effect, on slots that nothing has set. Any bits are
 * a number, but not any are a bool, so reading one would be undefined. A slot of bool is therefore
 * a byte, of which only the lowest bit is read and so kept in hardware.
 *
 *   bool seen_block[8]; if (seen_block[x])   =>   uint8_t seen_block[8]; if (seen_block[x] & 1) */
#include "ir/query.h"
#include "passes/hls/wide/design.h"

static bool has_bool(const Type *type) {
    for (size_t i = 0; type->kind == TYPE_RECORD && i < type->fields.count; i++)
        if (has_bool(type->fields.at[i]->type))
            return true;
    return type->kind == TYPE_ARRAY ? has_bool(type->element) : type->kind == TYPE_BOOL;
}

bool has_fixed_bool(const Usages *all, const Usages *some) {
    FOR_EACH(Usage, usage, some->all) {
        const Var *var = usage->var;
        if (var->storage == STORAGE_LOCAL && has_bool(var->type) &&
            (type_innermost(var->type)->kind == TYPE_RECORD || uses_of(all, var) & USE_LEND))
            return true;
    }
    return false;
}

static Type *with_bytes(const Builder *b, Type *type) {
    return type->kind == TYPE_ARRAY
               ? type_array(&b->module->types, with_bytes(b, type->element), type->length)
               : scalar_type(b, SCALAR_U8);
}

static Expr *as_read(const Builder *b, Expr *expr, void *arrays);

/* `expr` as an lvalue. */
static Expr *as_place(const Builder *b, Expr *expr, void *arrays) {
    Var *owner = lvalue_owner(expr), *bytes = owner ? map_get(arrays, owner) : NULL;
    if (!bytes)
        return rewrite_operands(b, expr, as_read, arrays);
    return expr->kind == EXPR_VAR ? var_expr(b, bytes)
                                  : index_expr(b, as_place(b, expr->index.base, arrays),
                                               as_read(b, expr->index.index, arrays));
}

static Expr *as_read(const Builder *b, Expr *expr, void *arrays) {
    Expr *place = as_place(b, expr, arrays);
    if (place->type == expr->type)
        return place;
    return cast_expr(b, expr->type, binary_expr(b, OP_AND, place, i32_expr(b, 1)));
}

static bool use_bytes(const Builder *b, Stmt *stmt, void *arrays) {
    Expr *target = stmt_target(stmt), **own[MAX_STMT_PARTS];
    for (size_t i = 0, count = stmt_exprs(stmt, own); i < count; i++)
        if (*own[i] != target || (stmt->kind == STMT_ASSIGN && own[i] == &stmt->assign.value))
            *own[i] = as_read(b, *own[i], arrays);
    if (stmt->kind == STMT_DECLARE && map_get(arrays, stmt->declare.var))
        stmt->declare.var = map_get(arrays, stmt->declare.var);
    if (!target)
        return false;
    Expr *place = as_place(b, target, arrays);
    if (place->type == target->type) {
        *(stmt->kind == STMT_ASSIGN ? &stmt->assign.target : &stmt->call.target) = place;
        return false;
    }
    if (stmt->kind == STMT_CALL) {
        stmt->call.target = add_local(b, "result", bool_expr(b, false));
        stmts_append(b->list, stmt);
    }
    add_assign(b, place, stmt->kind == STMT_CALL ? stmt->call.target : stmt->assign.value);
    return true;
}

/* An element of a private array is read only by a lane that exists. */
static bool is_slot_of_bool(const Design *d, const Usage *usage) {
    uint64_t threads = d->block.bound.threads;
    const Var *var = usage->var;
    return var->is_slots && type_innermost(var->type)->kind == TYPE_BOOL &&
           var->type->size == threads && !(usage->uses & USE_LEND);
}

void keep_flags_in_bytes(Design *d) {
    Map arrays = {arena_of(d)};
    Usages usages = list_usages(arena_of(d), d->function->body);
    bool has_any = false;
    FOR_EACH(Usage, usage, usages.all) {
        if (!is_slot_of_bool(d, usage))
            continue;
        Var *bytes = copy_var(&d->b, usage->var);
        bytes->type = with_bytes(&d->b, bytes->type);
        map_put(&arrays, usage->var, bytes);
        has_any = true;
    }
    if (has_any && d->block.bound.thread_exists->kind != EXPR_INT)
        expand_stmts(d->b.module, &d->function->body, use_bytes, &arrays);
}
