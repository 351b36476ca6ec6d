/* Makes conversions and operators, folding where the result is certain. */
#include "ir/build.h"
#include "ir/query.h"

#include <assert.h>

static Expr *new_unary(const Builder *b, ExprKind kind, Type *type, Expr *operand) {
    Expr *expr = new_expr(b, kind, type);
    expr->unary.operand = operand;
    return expr;
}

static Expr *new_binary(const Builder *b, BinaryOp op, Type *type, Expr *left, Expr *right) {
    Expr *expr = new_expr(b, EXPR_BINARY, type);
    expr->binary.op = op;
    expr->binary.left = left;
    expr->binary.right = right;
    return expr;
}

static Expr *cast_constant(const Builder *b, Type *type, const Expr *constant) {
    int64_t value = constant->integer.value;
    if (type->kind == TYPE_FLOAT) {
        /* Straight to float: rounding to double first could round twice. */
        if (constant->type->is_signed)
            return float_expr(b, type, type->size == 4 ? (float)value : (double)value);
        uint64_t bits = (uint64_t)value;
        return float_expr(b, type, type->size == 4 ? (float)bits : (double)bits);
    }
    Expr *cast = int_expr(b, type, value);
    cast->integer.is_hex = constant->integer.is_hex;
    if (cast->integer.value == value && type->kind == TYPE_INT && (value >= 0 || type->is_signed))
        cast->integer.name = constant->integer.name;
    return cast;
}

/* Whether converting to `via` on the way to `to` changes nothing. */
static bool is_needless_stop(const Type *from, const Type *via, const Type *to) {
    if (from->kind == TYPE_POINTER)
        return via->kind == TYPE_POINTER && to->kind == TYPE_POINTER;
    if (!type_is_integer(from) || via->kind != TYPE_INT || !type_is_integer(to))
        return false;
    bool keeps_value =
        from->kind == TYPE_BOOL || (via->size > from->size && (via->is_signed || !from->is_signed));
    return keeps_value || (to->kind == TYPE_INT && via->size >= to->size);
}

Expr *cast_expr(const Builder *b, Type *type, Expr *operand) {
    if (operand->type == type)
        return operand;
    assert(type_is_scalar(type) && type_is_scalar(operand->type));
    if (operand->kind == EXPR_INT && (type->kind != TYPE_POINTER || operand->integer.value == 0))
        return cast_constant(b, type, operand);
    if (operand->kind == EXPR_FLOAT && type->kind == TYPE_FLOAT)
        return float_expr(b, type, operand->real);
    if (operand->kind == EXPR_CAST &&
        is_needless_stop(operand->unary.operand->type, operand->type, type))
        return cast_expr(b, type, operand->unary.operand);
    return new_unary(b, EXPR_CAST, type, operand);
}

Expr *bitcast_expr(const Builder *b, Type *type, Expr *operand) {
    assert(type->size == operand->type->size);
    if (operand->kind == EXPR_BITCAST)
        operand = operand->unary.operand;
    if (type == operand->type || (type_is_integer(type) && type_is_integer(operand->type)))
        return cast_expr(b, type, operand);
    return new_unary(b, EXPR_BITCAST, type, operand);
}

static Expr *truth(const Builder *b, Expr *expr) {
    return cast_expr(b, scalar_type(b, SCALAR_BOOL), expr);
}

Expr *promoted_expr(const Builder *b, Expr *expr) {
    return cast_expr(b, type_promoted(&b->module->types, expr->type), expr);
}

static bool is_comparison(BinaryOp op) {
    return op >= OP_EQ && op <= OP_GE;
}

static Expr *negation(const Builder *b, Expr *operand) {
    if (operand->kind == EXPR_INT)
        return bool_expr(b, !operand->integer.value);
    if (operand->kind == EXPR_UNARY && operand->unary.op == UNARY_NOT)
        return operand->unary.operand;
    /* With NaN, !(a < b) is not a >= b. */
    if (operand->kind == EXPR_BINARY && is_comparison(operand->binary.op) &&
        operand->binary.left->type->kind != TYPE_FLOAT)
        return new_binary(b, opposite_comparison(operand->binary.op), operand->type,
                          operand->binary.left, operand->binary.right);
    Expr *expr = new_unary(b, EXPR_UNARY, operand->type, operand);
    expr->unary.op = UNARY_NOT;
    return expr;
}

Expr *unary_expr(const Builder *b, UnaryOp op, Expr *operand) {
    if (op == UNARY_NOT)
        return negation(b, truth(b, operand));
    operand = promoted_expr(b, operand);
    if (operand->kind == EXPR_INT) {
        uint64_t bits = (uint64_t)operand->integer.value;
        Expr *folded = int_expr(b, operand->type, (int64_t)(op == UNARY_NEGATE ? -bits : ~bits));
        folded->integer.is_hex = op == UNARY_COMPLEMENT && !operand->type->is_signed;
        return folded;
    }
    if (operand->kind == EXPR_FLOAT)
        return float_expr(b, operand->type, -operand->real);
    Expr *expr = new_unary(b, EXPR_UNARY, operand->type, operand);
    expr->unary.op = op;
    return expr;
}

/* C's usual arithmetic conversions. */
static Type *common_type(const Builder *b, Type *left, Type *right) {
    left = type_promoted(&b->module->types, left);
    right = type_promoted(&b->module->types, right);
    if (left->kind != right->kind)
        return left->kind == TYPE_FLOAT ? left : right;
    if (left->size != right->size)
        return left->size > right->size ? left : right;
    return right->is_signed ? left : right;
}

static bool fold_comparison(BinaryOp op, const Type *type, int64_t left, int64_t right) {
    bool less = type->is_signed ? left < right : (uint64_t)left < (uint64_t)right;
    if (left == right)
        return op == OP_EQ || op == OP_LE || op == OP_GE;
    return op == OP_NE || (less ? op == OP_LT || op == OP_LE : op == OP_GT || op == OP_GE);
}

static uint64_t fold_division(BinaryOp op, const Type *type, int64_t left, int64_t right) {
    if (!type->is_signed)
        return op == OP_DIV ? (uint64_t)left / (uint64_t)right : (uint64_t)left % (uint64_t)right;
    if (right == -1)
        return op == OP_DIV ? -(uint64_t)left : 0;
    return (uint64_t)(op == OP_DIV ? left / right : left % right);
}

/* A GPU takes a count of 32 bits, and shifts every bit out when that is too large. */
static uint64_t fold_shift(BinaryOp op, const Type *type, int64_t left, uint32_t count) {
    bool fills_ones = op == OP_SHR && type->is_signed && left < 0;
    if (count >= 8 * type->size)
        return fills_ones ? UINT64_MAX : 0;
    if (op == OP_SHL)
        return (uint64_t)left << count;
    return fills_ones ? ~(~(uint64_t)left >> count) : (uint64_t)left >> count;
}

/* NULL for a division by zero. */
bool fold_constants(BinaryOp op, const Type *type, int64_t left, int64_t right, int64_t *result) {
    uint64_t x = (uint64_t)left, y = (uint64_t)right, bits;
    if (is_comparison(op)) {
        bits = fold_comparison(op, type, left, right);
    } else if (op == OP_DIV || op == OP_REM) {
        if (right == 0)
            return false;
        bits = fold_division(op, type, left, right);
    } else if (op == OP_SHL || op == OP_SHR) {
        bits = fold_shift(op, type, left, (uint32_t)y);
    } else if (op <= OP_MUL) {
        bits = op == OP_ADD ? x + y : op == OP_SUB ? x - y : x * y;
    } else {
        bits = op == OP_AND || op == OP_LOGICAL_AND ? x & y : op == OP_XOR ? x ^ y : x | y;
    }
    *result = (int64_t)bits;
    return true;
}

/* NULL for a division by zero. */
static Expr *fold_integers(const Builder *b, BinaryOp op, const Expr *left, const Expr *right) {
    int64_t value;
    if (!fold_constants(op, left->type, left->integer.value, right->integer.value, &value))
        return NULL;
    if (is_comparison(op))
        return bool_expr(b, value);
    Expr *folded = int_expr(b, left->type, value);
    folded->integer.is_hex = left->integer.is_hex || right->integer.is_hex;
    return folded;
}

/* The result if one operand decides it or changes nothing; else NULL. */
static Expr *integer_identity(const Builder *b, BinaryOp op, Expr *left, Expr *right) {
    bool zero_is_neutral = op == OP_ADD || op == OP_OR || op == OP_XOR;
    if (expr_is_int(right, 0) && (zero_is_neutral || op == OP_SUB || op == OP_SHL || op == OP_SHR))
        return left;
    if (expr_is_int(right, 1) && (op == OP_MUL || op == OP_DIV))
        return left;
    if ((expr_is_int(left, 0) && zero_is_neutral) || (expr_is_int(left, 1) && op == OP_MUL))
        return right;
    if (((op == OP_MUL || op == OP_AND) && (expr_is_int(left, 0) || expr_is_int(right, 0))) ||
        (op == OP_REM && expr_is_int(right, 1)))
        return int_expr(b, left->type, 0);
    return NULL;
}

static Expr *logical(const Builder *b, BinaryOp op, Expr *left, Expr *right) {
    bool neutral = op == OP_LOGICAL_AND;
    if (left->kind == EXPR_INT)
        return left->integer.value == neutral ? right : left;
    if (right->kind == EXPR_INT)
        return right->integer.value == neutral ? left : right;
    return new_binary(b, op, left->type, left, right);
}

static Expr *pointer_operation(const Builder *b, BinaryOp op, Expr *left, Expr *right) {
    if (left->type->kind != TYPE_POINTER) {
        if (op == OP_ADD)
            return pointer_operation(b, op, right, left);
        left = cast_expr(b, right->type, left);
    }
    if (is_comparison(op))
        return new_binary(b, op, scalar_type(b, SCALAR_BOOL), left,
                          cast_expr(b, left->type, right));
    if (right->type->kind == TYPE_POINTER)
        return new_binary(b, op, scalar_type(b, SCALAR_I64), left, right);
    return expr_is_int(right, 0) ? left
                                 : new_binary(b, op, left->type, left, promoted_expr(b, right));
}

Expr *binary_expr(const Builder *b, BinaryOp op, Expr *left, Expr *right) {
    assert(op != OP_NONE);
    if (op == OP_LOGICAL_AND || op == OP_LOGICAL_OR)
        return logical(b, op, truth(b, left), truth(b, right));
    if (left->type->kind == TYPE_POINTER || right->type->kind == TYPE_POINTER)
        return pointer_operation(b, op, left, right);
    if (op == OP_SHL || op == OP_SHR) {
        left = promoted_expr(b, left);
        right = promoted_expr(b, right);
    } else {
        Type *common = common_type(b, left->type, right->type);
        left = cast_expr(b, common, left);
        right = cast_expr(b, common, right);
    }
    Expr *simpler = NULL;
    if (left->kind == EXPR_INT && right->kind == EXPR_INT)
        simpler = fold_integers(b, op, left, right);
    else if (left->type->kind == TYPE_INT)
        simpler = integer_identity(b, op, left, right);
    Type *type = is_comparison(op) ? scalar_type(b, SCALAR_BOOL) : left->type;
    return simpler ? simpler : new_binary(b, op, type, left, right);
}

Expr *select_expr(const Builder *b, Expr *condition, Expr *then, Expr *otherwise) {
    if (then->type != otherwise->type) {
        Type *common = then->type->kind == TYPE_POINTER ? then->type
                       : otherwise->type->kind == TYPE_POINTER
                           ? otherwise->type
                           : common_type(b, then->type, otherwise->type);
        then = cast_expr(b, common, then);
        otherwise = cast_expr(b, common, otherwise);
    }
    condition = truth(b, condition);
    if (condition->kind == EXPR_INT)
        return condition->integer.value ? then : otherwise;
    Expr *expr = new_expr(b, EXPR_SELECT, then->type);
    expr->select.condition = condition;
    expr->select.then = then;
    expr->select.otherwise = otherwise;
    return expr;
}

Expr *min_expr(const Builder *b, Expr *left, Expr *right) {
    if (expr_equal(left, right))
        return left;
    return select_expr(b, binary_expr(b, OP_LT, left, right), left, right);
}

Expr *max_expr(const Builder *b, Expr *left, Expr *right) {
    return select_expr(b, binary_expr(b, OP_GT, left, right), left, right);
}
