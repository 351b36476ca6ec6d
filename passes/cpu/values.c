/* An expression's value in every lane. */
#include "ir/query.h"
#include "passes/cpu/flags.h"
#include "passes/cpu/gang.h"
#include "passes/cpu/guards.h"
#include "passes/transform/finish/saturate.h"

#include <assert.h>
#include <float.h>
#include <math.h>

Type *vector_type(const Gang *g, Type *scalar) {
    Type *lane = lane_type(&g->b, scalar);
    if (lane->kind == TYPE_INT)
        lane = type_integer(&g->b.module->types, lane->size, true);
    return type_vector(&g->b.module->types, lane, g->lanes);
}

static Type *integer_like(const Gang *g, const Type *type) {
    return scalar_type(&g->b, type->size == 8 ? SCALAR_I64 : SCALAR_I32);
}

static bool minds_sign(VectorOp op) {
    return (op >= VECTOR_DIV && op <= VECTOR_REMAINDER_RUN) || op == VECTOR_SHR ||
           op == VECTOR_LT || op == VECTOR_LE;
}

static VectorCall call_on(const Gang *g, VectorOp op, Type *type) {
    Type *element = minds_sign(op) ? lane_type(&g->b, type) : vector_type(g, type)->lane;
    return (VectorCall){.op = op, .lanes = g->lanes, .element = element};
}

Expr *operate(const Gang *g, VectorOp op, Type *element, Expr *first, Expr *second, Expr *third) {
    return VECTOR_CALL(&g->b, call_on(g, op, element), vector_type(g, element), first, second,
                       third);
}

Expr *splat(const Gang *g, Expr *scalar) {
    Type *type = scalar->type;
    if (type->kind == TYPE_BOOL)
        scalar = unary_expr(&g->b, UNARY_NEGATE, scalar);
    return operate(g, VECTOR_SPLAT, type, cast_expr(&g->b, lane_type(&g->b, type), scalar), NULL,
                   NULL);
}

static Expr *constant(const Gang *g, Type *type, int64_t value) {
    return splat(g, int_expr(&g->b, lane_type(&g->b, type), value));
}

static Expr *convert_lanes(const Gang *g, Type *to, Type *from, Expr *vector) {
    if (vector_type(g, to) == vector_type(g, from))
        return vector;
    VectorCall call = {
        .op = VECTOR_CONVERT, g->lanes, lane_type(&g->b, to), lane_type(&g->b, from)};
    return VECTOR_CALL(&g->b, call, vector_type(g, to), vector);
}

Expr *mask_for(const Gang *g, const Type *type, Expr *mask) {
    return convert_lanes(g, integer_like(g, type), mask->type->lane, mask);
}

Expr *compare(const Gang *g, VectorOp op, Type *type, Expr *left, Expr *right) {
    Expr *mask = VECTOR_CALL(&g->b, call_on(g, op, type), vector_type(g, integer_like(g, type)),
                             left, right);
    return mask_for(g, scalar_type(&g->b, SCALAR_I32), mask);
}

Expr *choose(const Gang *g, Type *type, Expr *mask, Expr *then, Expr *otherwise) {
    return operate(g, VECTOR_SELECT, type, mask_for(g, type, mask), then, otherwise);
}

Expr *invert(const Gang *g, Expr *mask) {
    return operate(g, VECTOR_XOR, mask->type->lane, mask, constant(g, mask->type->lane, -1), NULL);
}

/* Wraps 32-bit lanes to a narrower type. */
static Expr *narrow(const Gang *g, Type *type, Expr *vector) {
    int64_t width = 8 * (int64_t)type->size;
    if (!type->is_signed)
        return operate(g, VECTOR_AND, type, vector, constant(g, type, (1 << width) - 1), NULL);
    Expr *count = constant(g, type, 32 - width);
    return operate(g, VECTOR_SHR, type, operate(g, VECTOR_SHL, type, vector, count, NULL), count,
                   NULL);
}

/* No lane that is out of range reaches C's own cast. */
static Expr *saturated(const Gang *g, Type *to, Type *from, Expr *vector) {
    Saturation s = saturation_of(&g->b, to, from);
    if (from->size == 4 && s.integer->size == 4)
        return VECTOR_CALL(&g->b, ((VectorCall){.op = VECTOR_SATURATE, g->lanes, s.integer, from}),
                           vector_type(g, to), vector);
    Expr *x = in_local(&g->b, "real", vector), *low = splat(g, s.low), *high = splat(g, s.high);
    Expr *is_above = in_local(&g->b, "is_above", compare(g, VECTOR_LT, from, low, x));
    Expr *fits = operate(g, VECTOR_AND, is_above->type->lane, is_above,
                         compare(g, VECTOR_LT, from, x, high), NULL);
    fits = in_local(&g->b, "fits", fits);
    Expr *plain = convert_lanes(g, s.integer, from,
                                choose(g, from, fits, x, splat(g, zero_expr(&g->b, from))));
    Expr *beyond = choose(g, s.integer, compare(g, VECTOR_LE, from, x, low), splat(g, s.least),
                          splat(g, s.of_nan));
    beyond = choose(g, s.integer, is_above, splat(g, s.greatest), beyond);
    return choose(g, s.integer, fits, plain, beyond);
}

Expr *convert(Gang *g, Type *to, Type *from, Expr *vector) {
    if (to == from)
        return vector;
    if (to->kind == TYPE_BOOL)
        return compare(g, VECTOR_NE, from, vector, splat(g, zero_expr(&g->b, from)));
    if (from->kind == TYPE_BOOL)
        vector = operate(g, VECTOR_AND, from, vector, constant(g, from, 1), NULL);
    bool saturates = from->kind == TYPE_FLOAT && to->kind == TYPE_INT;
    vector = (saturates ? saturated : convert_lanes)(g, to, from, vector);
    return to->size < 4 ? narrow(g, to, vector) : vector;
}

Expr *vector_variable(Gang *g, const Var *var) {
    Expr *vector = map_get(&g->vectors, var);
    assert(vector && "every private variable has a vector");
    return vector;
}

Expr *lane_value(const Gang *g, Type *type, Expr *vector, Expr *lane) {
    VectorCall call = call_on(g, VECTOR_LANE, type);
    return cast_expr(&g->b, type, VECTOR_CALL(&g->b, call, call.element, vector, lane));
}

typedef struct {
    Gang *g;
    Expr *lane;
} Lane;

static Expr *move_to_lane(const Builder *b, Expr *expr, void *context) {
    const Lane *at = context;
    if (expr->kind != EXPR_VAR)
        return expr;
    Shape shape = *var_shape(at->g->shapes, expr->var);
    if (shape.kind == SHAPE_UNIFORM)
        return expr;
    if (shape.kind != SHAPE_LINEAR)
        return lane_value(at->g, expr->type, vector_variable(at->g, expr->var), at->lane);
    Type *wraps = unsigned_like(b, expr->type);
    Expr *step =
        binary_expr(b, OP_MUL, cast_expr(b, wraps, at->lane), cast_expr(b, wraps, shape.stride));
    return cast_expr(b, expr->type, binary_expr(b, OP_ADD, expr, step));
}

Expr *at_lane(Gang *g, Expr *expr, Expr *lane) {
    return rewrite_expr(&g->b, expr, move_to_lane, &(Lane){g, lane});
}

/* The test that `condition` is `truth` in every lane, if `expr` is to have a version for that. */
static Expr *settled_when(Gang *g, Expr *condition, bool truth, Expr *expr) {
    size_t size = count_exprs(expr, NULL);
    if (g->mask || !may_fault(expr) || may_fault(condition) || size > *g->spare)
        return bool_expr(&g->b, false);
    Expr *test = surely(g->shapes, condition, truth);
    *g->spare -= expr_is_int(test, 0) ? 0 : size;
    return test;
}

/* Sets `value` to `expr` if the test passes. Gives the gang that goes on if it fails. */
static Gang add_settled_value(Gang *g, Expr *test, Expr *value, Expr *expr) {
    Gang arm = *g;
    if (expr_is_int(test, 0))
        return arm;
    Stmt *branch = add_if(&g->b, test);
    arm.b.list = &branch->body;
    add_assign(&arm.b, value, vector_of(&arm, expr));
    arm.b.list = &branch->branch.otherwise;
    return arm;
}

/* Evaluates `expr` only for the lanes where `condition` holds. The others get anything. */
static Expr *vector_where(Gang *g, Expr *condition, Expr *expr) {
    if (!may_fault(expr))
        return vector_of(g, expr);
    Expr *value = add_local(&g->b, "value", splat(g, zero_expr(&g->b, expr->type)));
    Mask mask = narrowed(g, condition);
    Gang some = if_any(g, &mask);
    add_assign(&some.b, value, vector_of(&some, expr));
    return value;
}

static Expr *masked_choice(Gang *g, const Expr *choice) {
    Expr *mask = in_local(&g->b, "holds", vector_of(g, choice->select.condition));
    Expr *first = vector_where(g, mask, choice->select.then),
         *second = vector_where(g, invert(g, mask), choice->select.otherwise);
    return choose(g, choice->type, mask, first, second);
}

static Expr *vector_choice(Gang *g, const Expr *choice) {
    Expr *condition = choice->select.condition, *otherwise = choice->select.otherwise;
    Expr *value = new_local_expr(&g->b, "chosen", vector_type(g, choice->type));
    if (is_uniform(g->shapes, condition)) {
        Gang rest = add_settled_value(g, condition, value, choice->select.then);
        add_assign(&rest.b, value, vector_of(&rest, otherwise));
        return value;
    }
    Gang rest = add_settled_value(g, settled_when(g, condition, true, choice->select.then), value,
                                  choice->select.then);
    rest = add_settled_value(&rest, settled_when(&rest, condition, false, otherwise), value,
                             otherwise);
    if (rest.b.list == g->b.list)
        return masked_choice(g, choice);
    add_assign(&rest.b, value, masked_choice(&rest, choice));
    return value;
}

static Expr *masked_logic(Gang *g, const Expr *expr) {
    bool is_and = expr->binary.op == OP_LOGICAL_AND;
    Expr *left = vector_of(g, expr->binary.left);
    if (may_fault(expr->binary.right))
        left = in_local(&g->b, "holds", left);
    Expr *right = vector_where(g, is_and ? left : invert(g, left), expr->binary.right);
    return operate(g, is_and ? VECTOR_AND : VECTOR_OR, expr->type, left, right, NULL);
}

static Expr *vector_logic(Gang *g, const Expr *expr) {
    Expr *right = expr->binary.right;
    Expr *test = settled_when(g, expr->binary.left, expr->binary.op == OP_LOGICAL_AND, right);
    if (expr_is_int(test, 0))
        return masked_logic(g, expr);
    Expr *value = new_local_expr(&g->b, "holds", vector_type(g, expr->type));
    Gang rest = add_settled_value(g, test, value, right);
    add_assign(&rest.b, value, masked_logic(&rest, expr));
    return value;
}

/* Such as a flat index over a row's length. */
static bool divides_run(Gang *g, const Expr *expr) {
    Shape dividend = shape_of(g->shapes, expr->binary.left);
    return expr->type->size == 4 && dividend.kind == SHAPE_LINEAR &&
           expr_is_int(dividend.stride, 1) && is_uniform(g->shapes, expr->binary.right);
}

static Expr *vector_division(Gang *g, const Expr *expr, Expr *left, Expr *right) {
    Type *type = expr->type;
    const Expr *divisor = expr->binary.right;
    bool is_plain =
        type->kind == TYPE_FLOAT || (divisor->kind == EXPR_INT && divisor->integer.value > 0);
    VectorOp op = is_plain ? VECTOR_DIV : VECTOR_DIVIDE;
    if (!is_plain && divides_run(g, expr))
        return operate(g, expr->binary.op == OP_DIV ? VECTOR_DIVIDE_RUN : VECTOR_REMAINDER_RUN,
                       type, expr->binary.left, expr->binary.right, NULL);
    if (expr->binary.op == OP_DIV)
        return operate(g, op, type, left, right, NULL);
    left = in_local(&g->b, "dividend", left);
    right = in_local(&g->b, "divisor", right);
    Expr *whole =
        operate(g, VECTOR_MUL, type, operate(g, op, type, left, right, NULL), right, NULL);
    Expr *rest = operate(g, VECTOR_SUB, type, left, whole, NULL);
    if (is_plain)
        return rest;
    Expr *by_zero = compare(g, VECTOR_EQ, type, right, constant(g, type, 0));
    return choose(g, type, by_zero, constant(g, type, -1), rest);
}

static Expr *pointer_arithmetic(Gang *g, const Expr *expr, Expr *left, Expr *right) {
    Type *wide = scalar_type(&g->b, SCALAR_I64), *other = expr->binary.right->type;
    uint64_t bytes = expr->binary.left->type->element->size;
    Expr *size = constant(g, wide, bytes ? (int64_t)bytes : 1);
    if (other->kind == TYPE_POINTER)
        return operate(g, VECTOR_DIV, wide, operate(g, VECTOR_SUB, wide, left, right, NULL), size,
                       NULL);
    Expr *offset = operate(g, VECTOR_MUL, wide, convert(g, wide, other, right), size, NULL);
    return operate(g, expr->binary.op == OP_ADD ? VECTOR_ADD : VECTOR_SUB, wide, left, offset,
                   NULL);
}

static Expr *vector_binary(Gang *g, const Expr *expr) {
    static const VectorOp OPS[] = {
        [OP_ADD] = VECTOR_ADD, [OP_SUB] = VECTOR_SUB, [OP_MUL] = VECTOR_MUL, [OP_SHL] = VECTOR_SHL,
        [OP_SHR] = VECTOR_SHR, [OP_AND] = VECTOR_AND, [OP_OR] = VECTOR_OR,   [OP_XOR] = VECTOR_XOR,
        [OP_EQ] = VECTOR_EQ,   [OP_NE] = VECTOR_NE,   [OP_LT] = VECTOR_LT,   [OP_LE] = VECTOR_LE,
        [OP_GT] = VECTOR_LT,   [OP_GE] = VECTOR_LE};
    BinaryOp op = expr->binary.op;
    if (op >= OP_LOGICAL_AND)
        return vector_logic(g, expr);
    Type *type = expr->binary.left->type;
    Expr *left = vector_of(g, expr->binary.left), *right = vector_of(g, expr->binary.right);
    if (op >= OP_EQ && type->kind == TYPE_BOOL) {
        left = convert(g, lane_type(&g->b, type), type, left);
        right = convert(g, lane_type(&g->b, type), type, right);
    }
    if (op >= OP_EQ)
        return op >= OP_GT ? compare(g, OPS[op], type, right, left)
                           : compare(g, OPS[op], type, left, right);
    if (type->kind == TYPE_POINTER)
        return pointer_arithmetic(g, expr, left, right);
    if (op == OP_DIV || op == OP_REM)
        return vector_division(g, expr, left, right);
    return operate(g, OPS[op], type, left, convert(g, type, expr->binary.right->type, right), NULL);
}

static Expr *vector_unary(Gang *g, const Expr *expr) {
    Type *type = expr->type;
    Expr *operand = vector_of(g, expr->unary.operand);
    if (expr->unary.op != UNARY_NEGATE)
        return invert(g, operand);
    Expr *zero = type->kind == TYPE_FLOAT ? float_expr(&g->b, type, -0.0) : zero_expr(&g->b, type);
    if (type->kind != TYPE_FLOAT)
        return operate(g, VECTOR_SUB, type, splat(g, zero), operand, NULL);
    return operate(g, VECTOR_XOR, type, operand, splat(g, zero), NULL);
}

static Expr *vector_bitcast(Gang *g, const Expr *expr) {
    VectorCall call = call_on(g, VECTOR_BITCAST, expr->type);
    call.other = vector_type(g, expr->unary.operand->type)->lane;
    return VECTOR_CALL(&g->b, call, vector_type(g, expr->type), vector_of(g, expr->unary.operand));
}

/* The float that a double is known to equal; NULL if there is none. */
static Expr *as_float(const Builder *b, Expr *value, Type *type) {
    if (value->kind == EXPR_CAST && value->unary.operand->type == type)
        return value->unary.operand;
    bool is_exact = value->kind == EXPR_FLOAT && fabs(value->real) <= FLT_MAX &&
                    (float)value->real == value->real;
    return is_exact ? float_expr(b, type, value->real) : NULL;
}

/* One operation on two floats has the same result in float as in double and then rounded. */
static Expr *vector_cast(Gang *g, const Expr *cast) {
    Expr *from = cast->unary.operand;
    if (cast->type == scalar_type(&g->b, SCALAR_F32) &&
        from->type == scalar_type(&g->b, SCALAR_F64) && expr_is_operator(from, OP_ADD, OP_DIV)) {
        Expr *left = as_float(&g->b, from->binary.left, cast->type);
        Expr *right = as_float(&g->b, from->binary.right, cast->type);
        if (left && right)
            return vector_of(g, binary_expr(&g->b, from->binary.op, left, right));
    }
    return convert(g, cast->type, from->type, vector_of(g, from));
}

Expr *vector_of(Gang *g, Expr *expr) {
    Shape shape = shape_of(g->shapes, expr);
    if (shape.kind == SHAPE_UNIFORM)
        return splat(g, expr);
    if (shape.kind == SHAPE_LINEAR)
        return operate(g, VECTOR_RAMP, expr->type, expr, cast_expr(&g->b, expr->type, shape.stride),
                       NULL);
    switch (expr->kind) {
    case EXPR_VAR:
        return vector_variable(g, expr->var);
    case EXPR_INDEX:
    case EXPR_MEMBER:
        return load_vector(g, expr);
    case EXPR_ADDRESS:
        return address_vector(g, expr->unary.operand);
    case EXPR_UNARY:
        return vector_unary(g, expr);
    case EXPR_BINARY:
        return vector_binary(g, expr);
    case EXPR_SELECT:
        return vector_choice(g, expr);
    case EXPR_CAST:
        return vector_cast(g, expr);
    case EXPR_BITCAST:
        return vector_bitcast(g, expr);
    case EXPR_CALL:
        return vector_math(g, expr);
    case EXPR_INT:
    case EXPR_FLOAT:
    case EXPR_STRING:
    case EXPR_AGGREGATE:
        break;
    }
    assert(!"constants are uniform, and aggregates are serial");
    return NULL;
}
