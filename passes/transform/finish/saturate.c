/* On a GPU, a cast of a float to an integer saturates; in C it is undefined beyond the range.
 *
 *   (int)x    =>    float_to_int(x)
 *
 * This runs late, so that the analyses see plain casts. Vector code has its own form. */
#include "passes/transform/finish/saturate.h"

#include "ir/query.h"
#include "ir/walk.h"
#include "passes/transform/finish/finish.h"
#include "passes/transform/finish/helpers.h"

/* As PTX's cvt: a NaN gives 0 from a float to 32 bits, and otherwise only the top bit. */
Saturation saturation_of(const Builder *b, Type *integer, Type *real) {
    bool is_signed = integer->is_signed;
    Type *type = type_integer(&b->module->types, integer->size == 8 ? 8 : 4, is_signed);
    uint64_t top = (uint64_t)1 << (8 * type->size - 1);
    return (Saturation){type,
                        float_expr(b, real, is_signed ? -(double)top : 0),
                        float_expr(b, real, (double)top * (is_signed ? 1 : 2)),
                        int_expr(b, type, is_signed ? (int64_t)top : 0),
                        int_expr(b, type, is_signed ? (int64_t)(top - 1) : -1),
                        int_expr(b, type, type->size + real->size == 8 ? 0 : (int64_t)top)};
}

static Expr *converter_body(const Builder *b, Expr *const *parameters, const void *saturation) {
    Saturation s = *(const Saturation *)saturation;
    Expr *x = parameters[0];
    Expr *above_low =
        select_expr(b, binary_expr(b, OP_LT, x, s.high), cast_expr(b, s.integer, x), s.greatest);
    Expr *otherwise = expr_equal(s.least, s.of_nan)
                          ? s.least
                          : select_expr(b, binary_expr(b, OP_LE, x, s.low), s.least, s.of_nan);
    return select_expr(b, binary_expr(b, OP_GT, x, s.low), above_low, otherwise);
}

static Expr *saturate_cast(const Builder *b, Expr *expr, void *context) {
    (void)context;
    if (expr->kind != EXPR_CAST || expr->type->kind != TYPE_INT ||
        expr->unary.operand->type->kind != TYPE_FLOAT)
        return expr;
    Expr *value = expr->unary.operand;
    Saturation s = saturation_of(b, expr->type, value->type);
    GpuHelper converter = {
        arena_printf(b->module->arena, "%s_to_%s", type_word(value->type), type_word(s.integer)),
        "A cast that saturates, as on a GPU.", converter_body, &s};
    return cast_expr(b, expr->type, call_helper(b, converter, value, NULL));
}

void saturate_casts(Module *module, const PassOptions *options) {
    (void)options;
    rewrite_live_exprs(module, saturate_cast, NULL);
}
