/* Rewrites each access in terms of its objects' storage. A load that may reach several places
 * chooses among them, and a store branches.
 *
 *   *p = v    =>    if (p_in == 1) a[p_at] = v; else b[p_at] = v; */
#include "ir/query.h"
#include "passes/hls/memory/lowering.h"
#include "passes/transform/inline/tidy.h"

static bool is_out_of_bounds(Pointee place, const Type *type) {
    const Object *object = place.target->object;
    return object->kind == OBJECT_VARIABLE && !place.offset.last &&
           (place.offset.constant < 0 ||
            (uint64_t)place.offset.constant + type->size > object->var->type->size);
}

Pointees accessible_places(const Builder *b, Lowering *lowering, Expr *lvalue) {
    Pointees all = lvalue_places(b, lowering, lvalue), places = {0};
    bool is_bit_field = lvalue->kind == EXPR_MEMBER && lvalue->member.field->bit_width;
    for (size_t i = 0; i < all.count; i++) {
        bool is_beyond =
            all.count > 1 && !is_bit_field && is_out_of_bounds(all.at[i], lvalue->type);
        if (object_is_real(all.at[i].target->object) && !is_beyond)
            PUSH(b->module->arena, places, all.at[i]);
    }
    return places;
}

static FlatAccess flat_access(Lowering *lowering, Pointee place, const Expr *access) {
    const Field *field = access->kind == EXPR_MEMBER ? access->member.field : NULL;
    return (FlatAccess){place.target->object, place.offset, lowered_type(lowering, access->type),
                        field && field->bit_width ? field : NULL, access->is_volatile};
}

static Expr *typed_access(const Builder *b, Lowering *lowering, Pointee place, const Expr *access) {
    Expr *lvalue = place_lvalue(b, lowering, place);
    return access->is_volatile ? volatile_expr(b, lvalue) : lvalue;
}

static Expr *reinterpreted(const Builder *b, Type *type, Expr *value) {
    return type_is_arithmetic(type) ? bitcast_expr(b, type, value) : value;
}

Expr *load_place(const Builder *b, Lowering *lowering, Pointee place, const Expr *access) {
    Type *type = lowered_type(lowering, access->type);
    if (place.target->object->is_flat)
        return load_words(b, lowering, flat_access(lowering, place, access));
    return reinterpreted(b, type, typed_access(b, lowering, place, access));
}

static Expr *load(const Builder *b, Lowering *lowering, Expr *lvalue) {
    Pointees places = accessible_places(b, lowering, lvalue);
    if (places.count == 0)
        return zero_expr(b, lowered_type(lowering, lvalue->type));
    ExprVector values = {0};
    for (size_t i = 0; i < places.count; i++)
        PUSH(b->module->arena, values, load_place(b, lowering, places.at[i], lvalue));
    return choose_by_place(b, places, values);
}

static Expr *c_pointer_to(const Builder *b, Lowering *lowering, Pointee place, Type *type) {
    const Object *object = place.target->object;
    if (object->kind == OBJECT_UNKNOWN)
        memory_give_up(lowering->memory, "this pointer comes from global memory or from an integer",
                       "pass on an index in its place");
    if (!object_is_real(object))
        return zero_expr(b, type);
    return address_expr(b, object->is_flat ? word_at(b, object, place.offset)
                                           : place_lvalue(b, lowering, place));
}

/* Callees still take C's pointers. */
static Expr *lower_argument(const Builder *b, Lowering *lowering, Expr *argument) {
    if (argument->type->kind != TYPE_POINTER)
        return lower_expr(b, lowering, argument);
    Pointees places = pointer_places(b, lowering, argument);
    ExprVector values = {0};
    for (size_t i = 0; i < places.count; i++)
        PUSH(b->module->arena, values, c_pointer_to(b, lowering, places.at[i], argument->type));
    return choose_by_place(b, places, values);
}

static Expr *lower_operands(const Builder *b, Lowering *lowering, Expr *expr) {
    size_t count = expr_operand_count(expr);
    Expr **operands = NEW_ARRAY(b->module->arena, Expr *, count);
    Function *callee = callee_of(expr) ? map_get(lowering->callees, callee_of(expr)) : NULL;
    bool changed = callee || type_holds_pointer(expr->type);
    for (size_t i = 0; i < count; i++) {
        Expr *operand = expr_operand(expr, i);
        operands[i] = (expr->kind == EXPR_CALL ? lower_argument : lower_expr)(b, lowering, operand);
        changed |= operands[i] != operand;
    }
    if (!changed)
        return expr;
    Expr *model = copy_expr(b, expr);
    model->type = lowered_type(lowering, expr->type);
    if (callee)
        model->call.function = callee;
    if (expr->kind == EXPR_MEMBER)
        model->member.field = lowered_field(lowering, expr->member.base->type, expr->member.field);
    return rebuild_expr(b, model, operands);
}

/* A pointer gives the int64 that it is in memory. */
Expr *lower_expr(const Builder *b, Lowering *lowering, Expr *expr) {
    Builder here = {b->module, b->list, expr->at};
    if (expr->type->kind == TYPE_POINTER)
        return packed_pointer(&here, lowering, pointer_places(&here, lowering, expr));
    if (expr_is_lvalue(expr))
        return load(&here, lowering, expr);
    if (expr->kind == EXPR_BINARY && expr->binary.left->type->kind == TYPE_POINTER)
        return lower_pointer_operator(&here, lowering, expr);
    if (expr->kind == EXPR_CAST && expr->unary.operand->type->kind == TYPE_POINTER)
        return lower_pointer_cast(&here, lowering, expr);
    return lower_operands(&here, lowering, expr);
}

/* An array cannot be assigned a choice, so the assignment branches. */
static void add_typed_store(const Builder *b, Expr *target, Expr *value) {
    if (value->type->kind != TYPE_ARRAY || value->kind != EXPR_SELECT) {
        add_assign(b, target, reinterpreted(b, target->type, value));
        return;
    }
    Arms arms = add_arms(b, value->select.condition);
    add_typed_store(&arms.then, target, value->select.then);
    add_typed_store(&arms.otherwise, target, value->select.otherwise);
}

static void store_place(const Builder *b, Lowering *lowering, Pointee place, const Expr *access,
                        Expr *value) {
    if (place.target->object->is_flat)
        store_words(b, lowering, flat_access(lowering, place, access), value);
    else
        add_typed_store(b, typed_access(b, lowering, place, access), value);
}

/* `value` is lowered already. */
static void store(const Builder *b, Lowering *lowering, Expr *target, Expr *value) {
    Pointees places = accessible_places(b, lowering, target);
    if (places.count > 1 && type_is_scalar(value->type) && !expr_is_cheap(value))
        value = add_temporary(b, "value", value);
    Arms arms = {.otherwise = *b};
    for (size_t i = 0; i < places.count; i++) {
        bool is_last = i + 1 == places.count;
        arms = is_last ? (Arms){arms.otherwise} : add_arms(&arms.otherwise, places.at[i].when);
        store_place(&arms.then, lowering, places.at[i], target, value);
    }
}

static void lower_declaration(const Builder *b, Lowering *lowering, Var *var, Expr *value) {
    if (set_pointer_variable(b, lowering, var, value, true))
        return;
    Object *object = object_of(lowering->memory, var_expr(b, var));
    value = value ? lower_expr(b, lowering, value) : NULL;
    bool is_direct = value && !object->is_flat &&
                     (value->type->kind != TYPE_ARRAY || value->kind != EXPR_SELECT);
    add_declare(b, object->storage->var, is_direct ? value : NULL);
    if (value && !is_direct)
        store(b, lowering, object->source, value);
}

static bool is_one_flat_place(Pointees places) {
    return places.count == 1 && places.at[0].target->object->is_flat;
}

static bool copy_between_flat(const Builder *b, Lowering *lowering, Expr *target, Expr *value) {
    if (type_is_scalar(value->type) || !expr_is_lvalue(value))
        return false;
    Pointees to = accessible_places(b, lowering, target),
             from = accessible_places(b, lowering, value);
    return is_one_flat_place(to) && is_one_flat_place(from) &&
           copy_padded_words(b, lowering, flat_access(lowering, to.at[0], target),
                             flat_access(lowering, from.at[0], value));
}

static void lower_assignment(const Builder *b, Lowering *lowering, Expr *target, Expr *value) {
    if (copy_between_flat(b, lowering, target, value))
        return;
    if (target->kind != EXPR_VAR || !set_pointer_variable(b, lowering, target->var, value, false))
        store(b, lowering, target, lower_expr(b, lowering, value));
}

static void lower_call(const Builder *b, Lowering *lowering, Expr *target, Expr *call) {
    call = lower_operands(b, lowering, call);
    Expr *direct = target ? load(b, lowering, target) : NULL;
    if (!direct || expr_is_lvalue(direct)) {
        add_call(b, direct, call);
        return;
    }
    Expr *result = add_unset_temporary(b, "result", call->type);
    add_call(b, result, call);
    store(b, lowering, target, result);
}

static bool lower_stmt(const Builder *b, Stmt *stmt, void *context) {
    Lowering *lowering = context;
    lowering->memory->at = stmt->at;
    if (stmt->kind == STMT_DECLARE) {
        lower_declaration(b, lowering, stmt->declare.var, stmt->declare.value);
    } else if (stmt->kind == STMT_ASSIGN) {
        lower_assignment(b, lowering, stmt->assign.target, stmt->assign.value);
    } else if (stmt->kind == STMT_CALL) {
        lower_call(b, lowering, stmt->call.target, stmt->call.call);
    } else {
        FOR_OWN_EXPRS(slot, stmt)
            *slot = lower_expr(b, lowering, *slot);
        stmts_append(b->list, stmt);
    }
    return true;
}

/* Fills the words of each parameter that is accessed as another type. */
static void copy_flat_parameters(const Builder *b, Lowering *lowering) {
    FOR_EACH(Object, object, lowering->memory->objects) {
        Var *words = object->storage->kind == EXPR_VAR ? object->storage->var : NULL;
        if (words && words->storage == STORAGE_LOCAL && object->var->storage != STORAGE_LOCAL) {
            add_declare(b, words, NULL);
            store(b, lowering, object->source, object->source);
        }
    }
}

void rewrite_function(Lowering *lowering) {
    Function *function = lowering->function;
    split_pointer_variables(lowering);
    expand_stmts(lowering->module, &function->body, lower_stmt, lowering);
    StmtList entry = {0};
    copy_flat_parameters(&(Builder){lowering->module, &entry, function->at}, lowering);
    stmts_splice_front(&function->body, entry);
}
