#include "passes/analysis/polynomials.h"

#include "ir/query.h"

enum { ATOM_BITS = 16, MAX_ATOMS = 4096, MAX_TERMS = 32 };

static const Polynomial LOST = {.is_lost = true};

Polynomial term_polynomial(Algebra *a, Summand term) {
    Summand *copy = NEW(a->arena, Summand);
    *copy = term;
    return term.factor == INT64_MIN ? LOST : (Polynomial){copy, term.factor != 0};
}

Polynomial constant_polynomial(Algebra *a, int64_t value) {
    return term_polynomial(a, (Summand){0, value});
}

bool polynomials_equal(Polynomial one, Polynomial other) {
    if (one.is_lost || other.is_lost || one.count != other.count)
        return false;
    for (size_t i = 0; i < one.count; i++)
        if (one.terms[i].monomial != other.terms[i].monomial ||
            one.terms[i].factor != other.terms[i].factor)
            return false;
    return true;
}

static bool is_same_atom(const Atom *one, const Atom *other) {
    if (one->kind != other->kind || one->type != other->type)
        return false;
    if (one->kind == ATOM_OPAQUE)
        return expr_equal(one->expr, other->expr);
    bool commutes = one->kind == ATOM_MINIMUM || one->kind == ATOM_MAXIMUM;
    return (polynomials_equal(one->left, other->left) &&
            polynomials_equal(one->right, other->right)) ||
           (commutes && polynomials_equal(one->left, other->right) &&
            polynomials_equal(one->right, other->left));
}

Polynomial atom_polynomial(Algebra *a, Atom atom) {
    size_t i = 0;
    while (i < a->atoms.count && !is_same_atom(&a->atoms.at[i], &atom))
        i++;
    if (i == MAX_ATOMS || atom.left.is_lost || atom.right.is_lost)
        return LOST;
    if (i == a->atoms.count)
        PUSH(a->arena, a->atoms, atom);
    return term_polynomial(a, (Summand){i + 1, 1});
}

Polynomial var_polynomial(Algebra *a, Var *var) {
    return atom_polynomial(a, (Atom){ATOM_OPAQUE, var->type, var_expr(&a->b, var)});
}

const Atom *atom_numbered(const Algebra *a, unsigned number) {
    return &a->atoms.at[number - 1];
}

Polynomial plus_times(Algebra *a, Polynomial left, int64_t times, Polynomial right) {
    if (left.is_lost || right.is_lost)
        return LOST;
    Summand *terms = NEW_ARRAY(a->arena, Summand, left.count + right.count + 1);
    size_t count = 0;
    for (size_t i = 0, j = 0; i < left.count || j < right.count;) {
        bool takes_left = j == right.count ||
                          (i < left.count && left.terms[i].monomial <= right.terms[j].monomial);
        Monomial monomial = takes_left ? left.terms[i].monomial : right.terms[j].monomial;
        ExactInt factor = takes_left ? left.terms[i++].factor : 0;
        if (j < right.count && right.terms[j].monomial == monomial)
            factor += (ExactInt)times * right.terms[j++].factor;
        if (factor > INT64_MAX || factor < -INT64_MAX)
            return LOST;
        if (factor)
            terms[count++] = (Summand){monomial, (int64_t)factor};
    }
    return count > MAX_TERMS ? LOST : (Polynomial){terms, count};
}

Polynomial plus_constant(Algebra *a, Polynomial left, int64_t constant) {
    return plus_times(a, left, constant, (Polynomial){&(Summand){0, 1}, 1});
}

Polynomial subtracted(Algebra *a, Polynomial left, Polynomial right) {
    return plus_times(a, left, -1, right);
}

size_t monomial_atoms(Monomial monomial, unsigned atoms[MAX_DEGREE]) {
    size_t count = 0;
    for (; monomial; monomial >>= ATOM_BITS)
        atoms[count++] = (uint16_t)monomial;
    return count;
}

bool multiply_monomials(Monomial left, Monomial right, Monomial *product) {
    *product = 0;
    for (unsigned degree = 0; left || right; degree++) {
        if (degree == MAX_DEGREE)
            return false;
        Monomial *least = !right || (left && (uint16_t)left < (uint16_t)right) ? &left : &right;
        *product |= (Monomial)(uint16_t)*least << degree * ATOM_BITS;
        *least >>= ATOM_BITS;
    }
    return true;
}

static bool divide_monomials(Monomial dividend, Monomial divisor, Monomial *quotient) {
    *quotient = 0;
    for (unsigned degree = 0; dividend; dividend >>= ATOM_BITS) {
        if ((uint16_t)dividend == (uint16_t)divisor)
            divisor >>= ATOM_BITS;
        else
            *quotient |= (Monomial)(uint16_t)dividend << degree++ * ATOM_BITS;
    }
    return !divisor;
}

Polynomial multiplied(Algebra *a, Polynomial left, Polynomial right) {
    Polynomial product = {.is_lost = left.is_lost || right.is_lost};
    for (size_t i = 0; i < left.count; i++) {
        for (size_t j = 0; j < right.count; j++) {
            Summand term = right.terms[j];
            if (!multiply_monomials(left.terms[i].monomial, term.monomial, &term.monomial))
                return LOST;
            product = plus_times(a, product, left.terms[i].factor, (Polynomial){&term, 1});
        }
    }
    return product;
}

Polynomial wrapped_polynomial(Algebra *a, Polynomial p, const Type *type) {
    const Type *same_size = type_integer(&a->b.module->types, type->size, true);
    Summand *terms = NEW_ARRAY(a->arena, Summand, p.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < p.count; i++) {
        terms[count] = (Summand){p.terms[i].monomial, type_wrapped(same_size, p.terms[i].factor)};
        count += terms[count].factor != 0;
    }
    return (Polynomial){terms, count, p.is_lost};
}

bool is_constant_polynomial(Polynomial p) {
    return !p.is_lost && (!p.count || !p.terms[p.count - 1].monomial);
}

int64_t coefficient_of(Polynomial p, Monomial monomial) {
    for (size_t i = 0; i < p.count; i++)
        if (p.terms[i].monomial == monomial)
            return p.terms[i].factor;
    return 0;
}

void divide_terms(Algebra *a, Polynomial p, Summand divisor, Polynomial *quotient,
                  Polynomial *rest) {
    *quotient = *rest = (Polynomial){.is_lost = p.is_lost};
    for (size_t i = 0; i < p.count; i++) {
        Summand part = {.factor = p.terms[i].factor / divisor.factor};
        if (p.terms[i].factor % divisor.factor == 0 &&
            divide_monomials(p.terms[i].monomial, divisor.monomial, &part.monomial))
            *quotient = plus_times(a, *quotient, 1, (Polynomial){&part, 1});
        else
            *rest = plus_times(a, *rest, 1, (Polynomial){&p.terms[i], 1});
    }
}

bool is_linear_in(Algebra *a, Polynomial p, Var *var, Polynomial *slope, Polynomial *rest) {
    Polynomial unknown = var_polynomial(a, var);
    if (unknown.is_lost || p.is_lost)
        return false;
    divide_terms(a, p, unknown.terms[0], slope, rest);
    return !polynomial_mentions(a, *slope, var) && !polynomial_mentions(a, *rest, var);
}

bool has_leaf(const Algebra *a, Polynomial p, LeafTest *test, const void *context) {
    for (size_t i = 0; i < p.count; i++) {
        unsigned atoms[MAX_DEGREE];
        for (size_t j = monomial_atoms(p.terms[i].monomial, atoms); j--;) {
            const Atom *atom = atom_numbered(a, atoms[j]);
            if (atom->kind == ATOM_OPAQUE ? test(atom->expr, context)
                                          : has_leaf(a, atom->left, test, context) ||
                                                has_leaf(a, atom->right, test, context))
                return true;
        }
    }
    return p.is_lost;
}

static bool mentions(Expr *leaf, const void *var) {
    return expr_mentions(leaf, var);
}

bool polynomial_mentions(const Algebra *a, Polynomial p, const Var *var) {
    return has_leaf(a, p, mentions, var);
}

bool is_launch_constant(const Module *module, Expr *expr) {
    if (expr->kind == EXPR_VAR) {
        for (int axis = 0; axis < AXES; axis++)
            if (expr->var == module->block_size[axis] || expr->var == module->grid_size[axis])
                return true;
        return expr->var->storage == STORAGE_PARAMETER && !expr->type->element;
    }
    for (size_t i = 0, count = expr_operand_count(expr); i < count; i++)
        if (!is_launch_constant(module, expr_operand(expr, i)))
            return false;
    return expr->kind != EXPR_CALL && expr->kind != EXPR_INDEX && expr->kind != EXPR_ADDRESS;
}

static bool varies(Expr *leaf, const void *module) {
    return !is_launch_constant(module, leaf);
}

bool is_fixed_by_launch(const Algebra *a, Polynomial p) {
    return !has_leaf(a, p, varies, a->b.module);
}

Polynomial part_fixed_by_launch(Algebra *a, Polynomial p) {
    Polynomial part = {.is_lost = p.is_lost};
    for (size_t i = 0; i < p.count; i++)
        if (is_fixed_by_launch(a, (Polynomial){&p.terms[i], 1}))
            part = plus_times(a, part, 1, (Polynomial){&p.terms[i], 1});
    return part;
}

static Expr *atom_expr(Algebra *a, unsigned number) {
    const Builder *b = &a->b;
    Atom atom = *atom_numbered(a, number);
    if (atom.kind == ATOM_OPAQUE)
        return atom.expr;
    Expr *left = polynomial_expr(a, atom.left, atom.type);
    Expr *right = polynomial_expr(a, atom.right, atom.type);
    if (atom.kind == ATOM_MINIMUM || atom.kind == ATOM_MAXIMUM)
        return (atom.kind == ATOM_MINIMUM ? min_expr : max_expr)(b, left, right);
    int64_t divisor = right->kind == EXPR_INT ? right->integer.value : 0;
    if (divisor <= 0 || divisor & (divisor - 1))
        return binary_expr(b, atom.kind == ATOM_QUOTIENT ? OP_DIV : OP_REM, left, right);
    return atom.kind == ATOM_QUOTIENT
               ? binary_expr(b, OP_SHR, left, i32_expr(b, __builtin_ctzll((uint64_t)divisor)))
               : binary_expr(b, OP_AND, left, int_expr(b, atom.type, divisor - 1));
}

/* The atom to take out of the products: one that the launch fixes, if any, and in the most. */
static unsigned common_factor(const Algebra *a, Polynomial p) {
    unsigned best = 0;
    size_t best_score = 0;
    for (size_t i = 0; i < p.count; i++) {
        unsigned atoms[MAX_DEGREE];
        size_t degree = monomial_atoms(p.terms[i].monomial, atoms);
        for (size_t j = 0; degree > 1 && j < degree; j++) {
            size_t score =
                MAX_TERMS * is_fixed_by_launch(a, (Polynomial){&(Summand){atoms[j], 1}, 1});
            for (size_t k = 0; k < p.count; k++)
                score += divide_monomials(p.terms[k].monomial, atoms[j], &(Monomial){0});
            if (score > best_score)
                best = atoms[j], best_score = score;
        }
    }
    return best;
}

static Expr *with_term(Algebra *a, Expr *sum, Summand term) {
    const Builder *b = &a->b;
    bool subtracts = term.factor < 0 && !expr_is_int(sum, 0);
    Expr *value = int_expr(b, sum->type, subtracts ? -term.factor : term.factor);
    if (term.monomial) {
        Expr *atom = cast_expr(b, sum->type, atom_expr(a, (unsigned)term.monomial));
        value = term.factor == -1 && !subtracts ? unary_expr(b, UNARY_NEGATE, atom)
                                                : binary_expr(b, OP_MUL, atom, value);
    }
    return binary_expr(b, subtracts ? OP_SUB : OP_ADD, sum, value);
}

/* Horner's rule. What is added comes before what is subtracted, and a constant after each. */
static Expr *with_terms(Algebra *a, Expr *sum, Polynomial p) {
    const Builder *b = &a->b;
    for (unsigned common; (common = common_factor(a, p));) {
        Polynomial quotient;
        divide_terms(a, p, (Summand){common, 1}, &quotient, &p);
        sum = binary_expr(b, OP_ADD, sum,
                          binary_expr(b, OP_MUL, polynomial_expr(a, quotient, sum->type),
                                      cast_expr(b, sum->type, atom_expr(a, common))));
    }
    int64_t constant = coefficient_of(p, 0);
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (size_t i = 0; i < p.count; i++)
            if (p.terms[i].monomial && (p.terms[i].factor > 0) == (sign > 0))
                sum = with_term(a, sum, p.terms[i]);
        if (sign < 0 || (constant > 0 && expr_is_int(sum, 0)))
            sum = with_term(a, sum, (Summand){0, constant}), constant = 0;
    }
    return sum;
}

Expr *polynomial_expr(Algebra *a, Polynomial p, Type *type) {
    Type *promoted = type_promoted(&a->b.module->types, type);
    return cast_expr(&a->b, type, with_terms(a, int_expr(&a->b, promoted, 0), p));
}
