/* Evaluates expressions, and counts their multiplications. */
#include "ir/basics.h"
#include "ir/query.h"
#include "translator/estimate/needs/tracer.h"

static const Range NARROW = {INT16_MIN, UINT16_MAX};

Traced trace_steering(Tracer *tracer, const Expr *expr) {
    bool was_steering = tracer->is_steering;
    tracer->is_steering = true;
    Traced value = trace_expr(tracer, expr);
    tracer->is_steering = was_steering;
    return value;
}

static Traced element_at(Traced base, Range index, ExactInt stride) {
    if (stride < 0)
        return offset_by(base, (Range){index.high * stride, index.low * stride});
    return offset_by(base, (Range){index.low * stride, index.high * stride});
}

Traced trace_address(Tracer *tracer, const Expr *lvalue) {
    if (lvalue->kind == EXPR_VAR)
        return variable_address(tracer, lvalue->var);
    if (lvalue->kind == EXPR_MEMBER) {
        uint64_t offset = lvalue->member.field->offset;
        return offset_by(trace_address(tracer, lvalue->member.base), (Range){offset, offset});
    }
    if (lvalue->kind != EXPR_INDEX)
        return trace_expr(tracer, lvalue);
    const Expr *base = lvalue->index.base;
    Traced start =
        base->type->kind == TYPE_POINTER ? trace_expr(tracer, base) : trace_address(tracer, base);
    return element_at(start, trace_steering(tracer, lvalue->index.index).range, lvalue->type->size);
}

static Traced wrapped(Traced value, const Type *type) {
    if (range_within(value.range, type_range(type)))
        return value;
    if (!is_known(value))
        return unknown_value(type, value.is_data);
    int64_t bits = type_wrapped(type, (int64_t)value.range.low);
    return known_integer(type->is_signed ? (ExactInt)bits : (ExactInt)(uint64_t)bits);
}

static Traced convert(Traced value, const Type *from, const Type *to) {
    if (from->kind == TYPE_POINTER && to->kind == TYPE_POINTER)
        return value;
    if (from->kind == TYPE_POINTER && to->kind == TYPE_BOOL && value.object)
        return known_integer(true);
    if (!type_is_integer(from) || !type_is_integer(to))
        return unknown_value(to, value.is_data || from->kind == TYPE_FLOAT);
    return to->kind == TYPE_BOOL && is_known(value) ? known_integer(value.range.low != 0)
                                                    : wrapped(value, to);
}

static void count_multiplication(Tracer *tracer, bool is_narrow) {
    *(is_narrow ? &tracer->needs.narrow_multiplications : &tracer->needs.multiplications) +=
        tracer->weight * tracer->likelihood;
}

static bool is_shift_factor(const Expr *factor) {
    return factor->kind == EXPR_INT && __builtin_popcountll((uint64_t)factor->integer.value) <= 1;
}

static void count_product(Tracer *tracer, const Expr *product, Traced a, Traced b) {
    if (product->type->kind == TYPE_FLOAT)
        count_multiplication(tracer, false);
    else if ((!tracer->is_steering || a.is_data || b.is_data) &&
             !is_shift_factor(product->binary.left) && !is_shift_factor(product->binary.right))
        count_multiplication(tracer,
                             range_within(a.range, NARROW) && range_within(b.range, NARROW));
}

static Traced combine_integers(const Expr *expr, Traced a, Traced b) {
    BinaryOp op = expr->binary.op;
    const Type *type = expr->binary.left->type;
    int64_t result;
    if (is_known(a) && is_known(b) &&
        fold_constants(op, type, (int64_t)a.range.low, (int64_t)b.range.low, &result))
        return wrapped(known_integer(result), expr->type);
    if (op >= OP_EQ)
        return unknown_value(expr->type, a.is_data || b.is_data);
    IntegerFacts facts = exact_result(op, integer_between(a.range.low, a.range.high),
                                      integer_between(b.range.low, b.range.high), type);
    return wrapped((Traced){facts.range, .is_data = a.is_data || b.is_data}, type);
}

static Traced combine_pointers(Tracer *tracer, const Expr *expr, Traced a) {
    BinaryOp op = expr->binary.op;
    ExactInt stride = expr->binary.left->type->element->size;
    Traced b = trace_steering(tracer, expr->binary.right);
    if (expr->type->kind == TYPE_POINTER)
        return a.object ? element_at(a, b.range, op == OP_SUB ? -stride : stride) : a;
    int64_t result;
    if (!a.object || a.object != b.object || !is_known(a) || !is_known(b) ||
        !fold_constants(op, expr->type, (int64_t)a.range.low, (int64_t)b.range.low, &result))
        return unknown_value(expr->type, true);
    return known_integer(op == OP_SUB && stride > 0 ? result / stride : result);
}

/* The left operand decides it if it equals `decisive`. */
static Traced trace_logical(Tracer *tracer, const Expr *expr, Traced a, bool decisive) {
    if (is_known(a) && a.range.low == decisive)
        return a;
    Traced b = trace_expr(tracer, expr->binary.right);
    return is_known(a) || (is_known(b) && b.range.low == decisive) ? b : a;
}

static Traced trace_binary(Tracer *tracer, const Expr *expr) {
    BinaryOp op = expr->binary.op;
    const Type *type = expr->binary.left->type;
    Traced a = trace_expr(tracer, expr->binary.left);
    if (op >= OP_LOGICAL_AND)
        return trace_logical(tracer, expr, a, op == OP_LOGICAL_OR);
    if (type->kind == TYPE_POINTER)
        return combine_pointers(tracer, expr, a);
    Traced b =
        (op == OP_SHL || op == OP_SHR ? trace_steering : trace_expr)(tracer, expr->binary.right);
    if (op == OP_MUL)
        count_product(tracer, expr, a, b);
    return type_is_integer(type) ? combine_integers(expr, a, b) : unknown_value(expr->type, true);
}

static Traced trace_unary(Tracer *tracer, const Expr *expr) {
    Traced a = trace_expr(tracer, expr->unary.operand);
    if (!type_is_integer(expr->type))
        return a;
    ExactInt from = expr->unary.op == UNARY_NOT ? 1 : expr->unary.op == UNARY_NEGATE ? 0 : -1;
    a.range = (Range){from - a.range.high, from - a.range.low};
    return wrapped(a, expr->type);
}

static Traced trace_select(Tracer *tracer, const Expr *expr) {
    Traced condition = trace_steering(tracer, expr->select.condition);
    if (is_known(condition))
        return trace_expr(tracer, condition.range.low ? expr->select.then : expr->select.otherwise);
    Traced a = trace_expr(tracer, expr->select.then);
    Traced b = trace_expr(tracer, expr->select.otherwise);
    if (!type_is_scalar(expr->type))
        return unknown_value(expr->type, true);
    return (Traced){range_hull(a.range, b.range), a.object ? a.object : b.object,
                    a.is_data || b.is_data || condition.is_data};
}

static Traced trace_aggregate(Tracer *tracer, const Expr *expr) {
    Traced temporary = temporary_for(tracer, expr);
    const Type *type = expr->type;
    for (size_t i = 0; i < expr->items.count; i++) {
        const Expr *item = expr->items.at[i];
        uint64_t offset =
            type->kind == TYPE_ARRAY ? i * type->element->size : type->fields.at[i]->offset;
        store_traced(tracer, offset_by(temporary, (Range){offset, offset}), item->type,
                     trace_expr(tracer, item));
    }
    return temporary;
}

static Traced trace_builtin(Tracer *tracer, const Expr *call, const Traced *arguments) {
    const Builtin *builtin = call->call.builtin;
    if (builtin->effects == EFFECTS_ATOMIC) {
        reach_bytes(tracer, arguments[0], call->type->size, false);
        reach_bytes(tracer, arguments[0], call->type->size, true);
    } else if ((builtin->op == BUILTIN_MEMCPY || builtin->op == BUILTIN_MEMSET) &&
               is_known(arguments[2])) {
        if (builtin->op == BUILTIN_MEMCPY)
            reach_bytes(tracer, arguments[1], (uint64_t)arguments[2].range.low, false);
        reach_bytes(tracer, arguments[0], (uint64_t)arguments[2].range.low, true);
        forget_contents_at(arguments[0]);
    } else if (same_text(builtin->name, "fmaf") || same_text(builtin->name, "fma")) {
        count_multiplication(tracer, false);
    } else if (same_text(builtin->name, "abs") && is_known(arguments[0])) {
        ExactInt value = arguments[0].range.low;
        return wrapped(known_integer(value < 0 ? -value : value), call->type);
    }
    return unknown_value(call->type, true);
}

static Traced trace_call(Tracer *tracer, const Expr *call) {
    const Function *callee = call->call.function;
    size_t count = call->call.arguments.count;
    Traced arguments[count + 1];
    for (size_t i = 0; i < count; i++) {
        bool steers = callee && set_has(&tracer->steering, callee->parameters.at[i]);
        arguments[i] = (steers ? trace_steering : trace_expr)(tracer, call->call.arguments.at[i]);
    }
    if (!callee)
        return trace_builtin(tracer, call, arguments);
    for (size_t i = 0; i < count; i++)
        store_traced(tracer, variable_address(tracer, callee->parameters.at[i]),
                     callee->parameters.at[i]->type, arguments[i]);
    tracer->result = unknown_value(call->type, true);
    trace_function(tracer, callee->body);
    if (type_is_scalar(call->type) || call->type->kind == TYPE_VOID)
        return tracer->result;
    Traced temporary = temporary_for(tracer, call);
    store_traced(tracer, temporary, call->type, tracer->result);
    return temporary;
}

Traced trace_expr(Tracer *tracer, const Expr *expr) {
    tracer->budget--;
    switch (expr->kind) {
    case EXPR_INT:
        return known_integer(exact_value(expr));
    case EXPR_FLOAT:
    case EXPR_STRING:
        return unknown_value(expr->type, false);
    case EXPR_VAR:
    case EXPR_INDEX:
    case EXPR_MEMBER:
        return load_traced(tracer, trace_address(tracer, expr), expr->type);
    case EXPR_ADDRESS:
        return trace_address(tracer, expr->unary.operand);
    case EXPR_UNARY:
        return trace_unary(tracer, expr);
    case EXPR_BINARY:
        return trace_binary(tracer, expr);
    case EXPR_SELECT:
        return trace_select(tracer, expr);
    case EXPR_CAST:
    case EXPR_BITCAST:
        return convert(trace_expr(tracer, expr->unary.operand), expr->unary.operand->type,
                       expr->type);
    case EXPR_CALL:
        return trace_call(tracer, expr);
    case EXPR_AGGREGATE:
        return trace_aggregate(tracer, expr);
    }
    return unknown_value(expr->type, true);
}
