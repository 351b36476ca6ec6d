/* On a GPU, a shift by the width or more shifts everything out; in C it is undefined. Bit packing
 * relies on the GPU's rule when its offset is 0:
 *
 *   x << (32 - n)    =>    32 - n < 32 ? x << (32 - n) : 0
 *
 * Only counts of that form are guarded, so that other shifts stay as the user wrote them. */
#include "ir/query.h"
#include "ir/walk.h"
#include "passes/finish/finish.h"

static bool is_complement(const Expr *count, int32_t width) {
    while (count->kind == EXPR_CAST)
        count = count->unary.operand;
    return count->kind == EXPR_BINARY && count->binary.op == OP_SUB &&
           expr_is_int(count->binary.left, width);
}

static Expr *guard_shift(const Builder *b, Expr *expr, void *context) {
    (void)context;
    if (expr->kind != EXPR_BINARY || (expr->binary.op != OP_SHL && expr->binary.op != OP_SHR))
        return expr;
    Expr *value = expr->binary.left, *count = expr->binary.right;
    int32_t width = 8 * (int32_t)value->type->size;
    if (!is_complement(count, width) || expr_effects(count) & EFFECT_ORDER)
        return expr;
    Expr *emptied = expr->binary.op == OP_SHR && value->type->is_signed
                        ? binary_expr(b, OP_SHR, value, i32_expr(b, width - 1))
                        : zero_expr(b, value->type);
    Expr *distance = cast_expr(b, scalar_type(b, SCALAR_U32), count);
    return select_expr(b, binary_expr(b, OP_LT, distance, u32_expr(b, width)), expr, emptied);
}

void guard_shifts(Module *module, const PassOptions *options) {
    (void)options;
    for (size_t i = 0; i < module->functions.count; i++)
        rewrite_exprs(&(Builder){module}, module->functions.at[i]->body, guard_shift, NULL);
}
