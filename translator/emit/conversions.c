#include "translator/emit/conversions.h"

Type *promoted(Emitter *em, Type *type) {
    return type_promoted(&em->module->types, type);
}

bool is_like(const Type *a, const Type *b) {
    return a->kind == b->kind && a->size == b->size && a->is_signed == b->is_signed;
}

bool meet_at(Emitter *em, Type *left, Type *right, Type *wanted) {
    left = promoted(em, left);
    right = promoted(em, right);
    bool left_wins = left->kind != right->kind   ? left->kind == TYPE_FLOAT
                     : left->size != right->size ? left->size > right->size
                                                 : right->is_signed;
    return is_like(left_wins ? left : right, promoted(em, wanted));
}

bool is_quiet_cast(const Expr *expr) {
    if (expr->kind != EXPR_CAST)
        return false;
    const Type *from = expr->unary.operand->type;
    return expr->type->kind == TYPE_FLOAT ||
           (expr->type->kind == TYPE_INT && type_is_integer(from));
}

bool is_narrow_bit_field(const Expr *expr) {
    return expr->kind == EXPR_MEMBER && expr->member.field->bit_width &&
           expr->member.field->bit_width < 32;
}

Type *bare_type(Emitter *em, const Expr *expr) {
    if (is_quiet_cast(expr))
        expr = expr->unary.operand;
    if (is_int_literal(expr) || is_narrow_bit_field(expr))
        return type_scalar(&em->module->types, SCALAR_I32);
    return expr->type;
}

bool keeps_value(Emitter *em, const Expr *expr) {
    const Type *from = bare_type(em, expr), *to = expr->type;
    if (!type_is_integer(from) || to->kind != TYPE_INT)
        return false;
    return is_int_literal(expr) || from->kind == TYPE_BOOL || is_like(from, to) ||
           (to->size > from->size && (to->is_signed || !from->is_signed));
}

/* A comparison of signed with unsigned deserves its cast. */
static bool hides_sign_change(Emitter *em, const Expr *expr) {
    return expr->type->kind == TYPE_INT && !expr->type->is_signed && !keeps_value(em, expr);
}

bool can_be_bare(Emitter *em, Expr *expr, bool shows_signs) {
    Type *type = expr->type;
    if (!type_is_arithmetic(type) || (type->size < 4 && is_quiet_cast(expr)))
        return false;
    return !(shows_signs && hides_sign_change(em, expr)) &&
           meet_at(em, bare_type(em, expr), type, type);
}
