/* Makes variables, constants, accesses and calls. Operators are in build_operator.c. */
#include "ir/build.h"
#include "ir/query.h"

#include <assert.h>

Type *scalar_type(const Builder *b, Scalar scalar) {
    return type_scalar(&b->module->types, scalar);
}

Type *unsigned_like(const Builder *b, const Type *type) {
    return type_integer(&b->module->types, type->size, false);
}

Var *new_var(const Builder *b, const char *name, Type *type, Storage storage) {
    return copy_var(b, &(Var){.name = name, .type = type, .storage = storage, .at = b->at});
}

Var *new_index(const Builder *b, const char *name) {
    return new_var(b, name, scalar_type(b, SCALAR_U32), STORAGE_LOCAL);
}

Var *copy_var(const Builder *b, const Var *var) {
    Var *copy = NEW(b->module->arena, Var);
    *copy = *var;
    return copy;
}

Label *new_label(const Builder *b, const char *name) {
    Label *label = NEW(b->module->arena, Label);
    label->name = name;
    return label;
}

Expr *new_expr(const Builder *b, ExprKind kind, Type *type) {
    Expr *expr = NEW(b->module->arena, Expr);
    expr->kind = kind;
    expr->type = type;
    expr->at = b->at;
    return expr;
}

Expr *copy_expr(const Builder *b, const Expr *expr) {
    Expr *copy = NEW(b->module->arena, Expr);
    *copy = *expr;
    return copy;
}

Expr *int_expr(const Builder *b, Type *type, int64_t value) {
    assert(type_is_integer(type) || type->kind == TYPE_POINTER);
    Expr *expr = new_expr(b, EXPR_INT, type);
    expr->integer.value = type_wrapped(type, value);
    return expr;
}

Expr *i32_expr(const Builder *b, int32_t value) {
    return int_expr(b, scalar_type(b, SCALAR_I32), value);
}

Expr *u32_expr(const Builder *b, uint32_t value) {
    return int_expr(b, scalar_type(b, SCALAR_U32), value);
}

Expr *i64_expr(const Builder *b, int64_t value) {
    return int_expr(b, scalar_type(b, SCALAR_I64), value);
}

Expr *u64_expr(const Builder *b, uint64_t value) {
    return int_expr(b, scalar_type(b, SCALAR_U64), (int64_t)value);
}

Expr *bool_expr(const Builder *b, bool value) {
    return int_expr(b, scalar_type(b, SCALAR_BOOL), value);
}

Expr *float_expr(const Builder *b, Type *type, double value) {
    Expr *expr = new_expr(b, EXPR_FLOAT, type);
    expr->real = type->size == 4 ? (float)value : value;
    return expr;
}

Expr *zero_expr(const Builder *b, Type *type) {
    if (type->kind == TYPE_FLOAT)
        return float_expr(b, type, 0);
    return type_is_scalar(type) ? int_expr(b, type, 0) : new_expr(b, EXPR_AGGREGATE, type);
}

Expr *var_expr(const Builder *b, Var *var) {
    Expr *expr = new_expr(b, EXPR_VAR, var->type);
    expr->var = var;
    return expr;
}

Expr *new_local_expr(const Builder *b, const char *name, Type *type) {
    return var_expr(b, new_var(b, name, type, STORAGE_LOCAL));
}

/* Whether (&a[0])[index] is a[index]. A pointer into a row may go on into the next. */
static bool stays_in_array(const Expr *first, const Expr *index) {
    if (first->kind != EXPR_INDEX || !expr_is_int(first->index.index, 0))
        return false;
    const Expr *array = first->index.base;
    bool is_row = array->kind == EXPR_INDEX && array->type->kind == TYPE_ARRAY;
    return !is_row ||
           (index->kind == EXPR_INT && (uint64_t)index->integer.value < array->type->length);
}

Expr *index_expr(const Builder *b, Expr *base, Expr *index) {
    assert(base->type->element && type_is_integer(index->type));
    if (expr_is_int(index, 0)) {
        if (base->kind == EXPR_ADDRESS)
            return base->unary.operand;
        if (base->kind == EXPR_BINARY && base->binary.op == OP_ADD)
            return index_expr(b, base->binary.left, base->binary.right);
    }
    if (base->kind == EXPR_ADDRESS && stays_in_array(base->unary.operand, index))
        base = base->unary.operand->index.base;
    Expr *expr = new_expr(b, EXPR_INDEX, base->type->element);
    expr->index.base = base;
    expr->index.index = index;
    expr->is_volatile = base->type->kind == TYPE_ARRAY && base->is_volatile;
    return expr;
}

Expr *deref_expr(const Builder *b, Expr *pointer) {
    return index_expr(b, pointer, i32_expr(b, 0));
}

Expr *member_expr(const Builder *b, Expr *base, Field *field) {
    assert(base->type->kind == TYPE_RECORD);
    if (base->kind == EXPR_AGGREGATE && !base->type->is_union && !field->bit_width)
        for (size_t i = 0; i < base->type->fields.count; i++)
            if (base->type->fields.at[i] == field)
                return i < base->items.count ? base->items.at[i] : zero_expr(b, field->type);
    Expr *expr = new_expr(b, EXPR_MEMBER, field->type);
    expr->member.base = base;
    expr->member.field = field;
    expr->is_volatile = base->is_volatile;
    return expr;
}

Expr *axis_expr(const Builder *b, Var *dimensions, int axis) {
    return member_expr(b, var_expr(b, dimensions), b->module->dim3->fields.at[axis]);
}

Expr *block_extent(const Builder *b, const Kernel *kernel, int axis) {
    uint32_t bound = kernel->bound.extent[axis];
    return kernel->bound.is_exact || bound == 1 ? u32_expr(b, bound)
                                                : var_expr(b, b->module->block_size[axis]);
}

Expr *thread_number(const Builder *b, const Kernel *kernel) {
    Expr *number = u32_expr(b, 0);
    for (int axis = AXES; axis--;) {
        if (kernel->bound.extent[axis] <= 1)
            continue;
        number = binary_expr(b, OP_MUL, number, var_expr(b, b->module->block_size[axis]));
        number = binary_expr(b, OP_ADD, number, var_expr(b, b->module->thread_index[axis]));
    }
    return number;
}

Expr *address_expr(const Builder *b, Expr *lvalue) {
    if (lvalue->kind == EXPR_INDEX && lvalue->index.base->type->kind == TYPE_POINTER &&
        expr_is_int(lvalue->index.index, 0))
        return lvalue->index.base;
    Expr *expr = new_expr(b, EXPR_ADDRESS, type_pointer(&b->module->types, lvalue->type));
    expr->unary.operand = lvalue;
    return expr;
}

Expr *volatile_expr(const Builder *b, Expr *lvalue) {
    if (lvalue->is_volatile || !expr_is_lvalue(lvalue))
        return lvalue;
    Expr *expr = copy_expr(b, lvalue);
    expr->is_volatile = true;
    return expr;
}

ExprVector expr_vector(const Builder *b, Expr *const *items, size_t count) {
    ExprVector vector = {NEW_ARRAY(b->module->arena, Expr *, count), count, count};
    for (size_t i = 0; i < count; i++)
        vector.at[i] = items[i];
    return vector;
}

Expr *call_expr(const Builder *b, Function *function, ExprVector arguments) {
    Expr *expr = new_expr(b, EXPR_CALL, function->result);
    expr->call.function = function;
    expr->call.arguments = arguments;
    return expr;
}

Expr *builtin_expr(const Builder *b, const Builtin *builtin, Type *result, ExprVector arguments) {
    Expr *expr = new_expr(b, EXPR_CALL, result);
    expr->call.builtin = builtin;
    expr->call.arguments = arguments;
    return expr;
}

Expr *element_expr(const Builder *b, Expr *array, uint64_t index) {
    if (array->kind == EXPR_SELECT)
        return select_expr(b, array->select.condition, element_expr(b, array->select.then, index),
                           element_expr(b, array->select.otherwise, index));
    if (array->kind != EXPR_AGGREGATE)
        return index_expr(b, array, i32_expr(b, (int32_t)index));
    return index < array->items.count ? array->items.at[index] : zero_expr(b, array->type->element);
}

Expr *part_expr(const Builder *b, Expr *whole, size_t index) {
    if (whole->type->kind == TYPE_ARRAY)
        return element_expr(b, whole, index);
    if (whole->kind != EXPR_SELECT)
        return member_expr(b, whole, whole->type->fields.at[index]);
    return select_expr(b, whole->select.condition, part_expr(b, whole->select.then, index),
                       part_expr(b, whole->select.otherwise, index));
}

Expr *with_array(const Builder *b, const Expr *element, Var *array) {
    if (element->kind == EXPR_VAR)
        return var_expr(b, array);
    return index_expr(b, with_array(b, element->index.base, array), element->index.index);
}
