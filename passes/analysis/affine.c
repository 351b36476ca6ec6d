#include "passes/analysis/affine.h"

#include "ir/query.h"

/* Definitions that mention others twice would otherwise take exponential time. */
enum { MAX_EXPANSIONS = 256, MAX_PRODUCTS = 16, MAX_PRODUCT_TERMS = 64 };

typedef struct {
    const Builder *b;
    const Map *definitions;
    int expansions;
    Affine form;
    bool multiplies_out;
    bool is_exact;
    uint64_t width; /* in bytes: the form is right modulo that size */
} Sum;

static int64_t wrapping_product(int64_t left, int64_t right) {
    return (int64_t)((uint64_t)left * (uint64_t)right);
}

static int64_t wrapping_sum(int64_t left, int64_t right) {
    return (int64_t)((uint64_t)left + (uint64_t)right);
}

static bool is_product(const Expr *expr) {
    return expr->kind == EXPR_BINARY && expr->binary.op == OP_MUL;
}

Expr *low_part(const Expr *expr, uint64_t bytes) {
    while (expr->kind == EXPR_CAST && expr->type->kind == TYPE_INT && expr->type->size >= bytes &&
           expr->unary.operand->type->kind == TYPE_INT && expr->unary.operand->type->size >= bytes)
        expr = expr->unary.operand;
    return (Expr *)expr;
}

/* How often `factor` is among the factors of `term`; or, if it is NULL, how many there are. */
static size_t count_factor(const Expr *term, const Expr *factor, uint64_t width) {
    term = low_part(term, width);
    if (is_product(term))
        return count_factor(term->binary.left, factor, width) +
               count_factor(term->binary.right, factor, width);
    return !factor || expr_equal(term, factor);
}

/* Whether each factor of `part` is as often in `one` as in `other`. */
static bool shares_factors(const Expr *part, const Expr *one, const Expr *other, uint64_t width) {
    part = low_part(part, width);
    if (is_product(part))
        return shares_factors(part->binary.left, one, other, width) &&
               shares_factors(part->binary.right, one, other, width);
    return count_factor(one, part, width) == count_factor(other, part, width);
}

static bool is_same_term(const Expr *one, const Expr *other, uint64_t width) {
    return expr_equal(one, other) ||
           (is_product(one) && count_factor(one, NULL, width) == count_factor(other, NULL, width) &&
            shares_factors(one, one, other, width));
}

static void add_term(Sum *sum, Expr *value, int64_t factor) {
    FOR_ITEMS(AffineTerm, term, sum->form.terms)
        if (is_same_term(term->value, value, sum->width)) {
            term->factor = wrapping_sum(term->factor, factor);
            return;
        }
    PUSH(sum->b->module->arena, sum->form.terms, ((AffineTerm){value, factor}));
}

static void add_scaled(Sum *sum, Expr *expr, int64_t factor);

static Affine without_zeros(Affine form) {
    size_t kept = 0;
    for (size_t i = 0; i < form.terms.count; i++)
        if (form.terms.at[i].factor)
            form.terms.at[kept++] = form.terms.at[i];
    form.terms.count = kept;
    return form;
}

static Affine form_of(Sum sum, Expr *expr) {
    sum.form = (Affine){0};
    add_scaled(&sum, expr, 1);
    return without_zeros(sum.form);
}

static void add_product(Sum *sum, Expr *product, int64_t factor) {
    const Builder *b = sum->b;
    Affine left = form_of(*sum, product->binary.left), right = form_of(*sum, product->binary.right);
    if (left.terms.count * right.terms.count > MAX_PRODUCT_TERMS) {
        add_term(sum, product, factor);
        return;
    }
    FOR_ITEMS(const AffineTerm, x, left.terms) {
        int64_t scale = wrapping_product(factor, x->factor);
        add_term(sum, x->value, wrapping_product(scale, right.constant));
        for (size_t j = 0; j < right.terms.count; j++)
            add_term(sum,
                     binary_expr(b, OP_MUL, cast_expr(b, product->type, x->value),
                                 cast_expr(b, product->type, right.terms.at[j].value)),
                     wrapping_product(scale, right.terms.at[j].factor));
    }
    int64_t scale = wrapping_product(factor, left.constant);
    for (size_t j = 0; j < right.terms.count; j++)
        add_term(sum, right.terms.at[j].value, wrapping_product(scale, right.terms.at[j].factor));
    sum->form.constant = wrapping_sum(sum->form.constant, wrapping_product(scale, right.constant));
}

/* The multiple of the divisor that `x % w` or `x & (w - 1)` takes from x; else NULL. */
static Expr *whole_part(const Builder *b, const Expr *expr) {
    Expr *left = expr->binary.left, *right = expr->binary.right;
    if (expr->binary.op == OP_REM)
        return binary_expr(b, OP_MUL, binary_expr(b, OP_DIV, left, right), right);
    int64_t mask = expr->binary.op == OP_AND && right->kind == EXPR_INT ? right->integer.value : 0;
    if (mask <= 0 || mask >= 1 << 30 || mask & (mask + 1))
        return NULL;
    Expr *bits = i32_expr(b, __builtin_ctzll((uint64_t)mask + 1));
    return binary_expr(b, OP_SHL, binary_expr(b, OP_SHR, left, bits), bits);
}

static bool add_operation(Sum *sum, Expr *expr, int64_t factor) {
    Expr *left = expr->binary.left, *right = expr->binary.right;
    BinaryOp op = expr->binary.op;
    if (left->type->kind != TYPE_INT)
        return false;
    Expr *whole = sum->is_exact && sum->expansions < MAX_PRODUCTS ? whole_part(sum->b, expr) : NULL;
    if (whole) {
        sum->expansions++;
        add_scaled(sum, left, factor);
        add_scaled(sum, whole, wrapping_product(factor, -1));
    } else if (op == OP_ADD || op == OP_SUB) {
        add_scaled(sum, left, factor);
        add_scaled(sum, right, wrapping_product(factor, op == OP_ADD ? 1 : -1));
    } else if (op == OP_MUL && left->kind == EXPR_INT) {
        add_scaled(sum, right, wrapping_product(factor, left->integer.value));
    } else if (op == OP_MUL && right->kind == EXPR_INT) {
        add_scaled(sum, left, wrapping_product(factor, right->integer.value));
    } else if (op == OP_SHL && right->kind == EXPR_INT && (uint64_t)right->integer.value < 31) {
        add_scaled(sum, left, wrapping_product(factor, (int64_t)1 << right->integer.value));
    } else if (op == OP_MUL && sum->multiplies_out && sum->expansions++ < MAX_PRODUCTS) {
        add_product(sum, expr, factor);
    } else {
        return false;
    }
    return true;
}

static void add_scaled(Sum *sum, Expr *expr, int64_t factor) {
    expr = low_part(expr, sum->width);
    Expr *definition =
        expr->kind == EXPR_VAR && sum->definitions ? map_get(sum->definitions, expr->var) : NULL;
    if (definition && sum->expansions++ < MAX_EXPANSIONS)
        add_scaled(sum, definition, factor);
    else if (expr->kind == EXPR_INT)
        sum->form.constant =
            wrapping_sum(sum->form.constant, wrapping_product(factor, expr->integer.value));
    else if (expr->kind == EXPR_UNARY && expr->unary.op == UNARY_NEGATE)
        add_scaled(sum, expr->unary.operand, wrapping_product(factor, -1));
    else if (expr->kind != EXPR_BINARY || !add_operation(sum, expr, factor))
        add_term(sum, expr, factor);
}

Affine affine_of(const Builder *b, Expr *expr, const Map *definitions) {
    return form_of((Sum){b, definitions, .width = sizeof(int32_t)}, expr);
}

Affine polynomial_of(const Builder *b, Expr *expr) {
    return form_of((Sum){b, .multiplies_out = true, .width = sizeof(int32_t)}, expr);
}

Affine exact_polynomial_of(const Builder *b, Expr *expr) {
    Affine form = form_of(
        (Sum){b, .multiplies_out = true, .is_exact = true, .width = expr->type->size}, expr);
    const Type *same_size = type_integer(&b->module->types, expr->type->size, true);
    form.constant = type_wrapped(same_size, form.constant);
    for (size_t i = 0; i < form.terms.count; i++)
        form.terms.at[i].factor = type_wrapped(same_size, form.terms.at[i].factor);
    return without_zeros(form);
}

Affine affine_difference(const Builder *b, const Affine *left, const Affine *right, int64_t times) {
    Sum sum = {b, .width = sizeof(int32_t)};
    sum.form.constant = wrapping_sum(left->constant, wrapping_product(right->constant, -times));
    for (size_t i = 0; i < left->terms.count; i++)
        add_term(&sum, left->terms.at[i].value, left->terms.at[i].factor);
    for (size_t i = 0; i < right->terms.count; i++)
        add_term(&sum, right->terms.at[i].value,
                 wrapping_product(right->terms.at[i].factor, -times));
    return without_zeros(sum.form);
}

static Expr *plus(const Builder *b, Expr *total, Expr *value, int64_t factor) {
    bool subtracts = factor < 0 && !expr_is_int(total, 0);
    Expr *size = int_expr(b, total->type, wrapping_product(factor, subtracts ? -1 : 1));
    return binary_expr(b, subtracts ? OP_SUB : OP_ADD, total,
                       binary_expr(b, OP_MUL, size, cast_expr(b, total->type, value)));
}

Expr *affine_expr(const Builder *b, const Affine *form, Type *type) {
    Expr *total = int_expr(b, type, 0);
    for (size_t i = 0; i < form->terms.count; i++)
        total = plus(b, total, form->terms.at[i].value, form->terms.at[i].factor);
    return plus(b, total, i32_expr(b, 1), form->constant);
}

bool affine_stride(const Affine *form, const Var *var, int64_t *stride) {
    *stride = 0;
    FOR_ITEMS(const AffineTerm, term, form->terms) {
        if (expr_is_var(term->value, var))
            *stride = term->factor;
        else if (expr_mentions(term->value, var))
            return false;
    }
    return true;
}

bool affine_steps_by_one(const Builder *b, Expr *expr, const Var *var) {
    Affine form = affine_of(b, expr, NULL);
    int64_t stride;
    return affine_stride(&form, var, &stride) && stride == 1;
}

bool affine_is_constant(const Affine *form, int64_t value) {
    return !form->terms.count && form->constant == value;
}

Affine slope_of(const Builder *b, Expr *expr, Var *var) {
    Expr *next = binary_expr(b, OP_ADD, var_expr(b, var), i32_expr(b, 1));
    Affine here = polynomial_of(b, expr), there = polynomial_of(b, with_value(b, expr, var, next));
    return affine_difference(b, &there, &here, 1);
}

bool constant_distance(const Builder *b, Expr *left, Expr *right, int64_t *distance) {
    Affine one = polynomial_of(b, left), other = polynomial_of(b, right);
    Affine rest = affine_difference(b, &one, &other, 1);
    *distance = rest.constant;
    return rest.terms.count == 0;
}

bool is_widening(const Expr *expr) {
    return expr->kind == EXPR_CAST && expr->type->kind == TYPE_INT &&
           expr->unary.operand->type->kind == TYPE_INT &&
           expr->unary.operand->type->size < expr->type->size;
}

Expr *before_widening(Expr *expr) {
    return is_widening(expr) ? expr->unary.operand : expr;
}
