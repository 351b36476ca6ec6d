#include "passes/analysis/wraps.h"

#include "ir/query.h"
#include "ir/walk.h"
#include "passes/analysis/affine.h"
#include "passes/analysis/uses.h"

static bool is_natural(const Map *naturals, const Expr *expr);

static bool is_natural_operation(const Map *naturals, const Expr *expr) {
    BinaryOp op = expr->binary.op;
    if (op == OP_SUB)
        return false;
    bool left = is_natural(naturals, expr->binary.left),
         right = is_natural(naturals, expr->binary.right);
    return op == OP_AND ? left || right : left && right;
}

static bool is_natural(const Map *naturals, const Expr *expr) {
    if (!type_is_integer(expr->type))
        return false;
    if (expr->type->size < sizeof(int32_t))
        return !expr->type->is_signed;
    if (expr->kind == EXPR_INT)
        return expr->integer.value >= 0 && expr->integer.value <= INT32_MAX;
    if (expr->kind == EXPR_VAR)
        return expr->var->storage == STORAGE_BUILTIN || set_has(naturals, expr->var);
    if (expr->kind == EXPR_CAST)
        return is_natural(naturals, expr->unary.operand);
    if (expr->kind == EXPR_SELECT)
        return is_natural(naturals, expr->select.then) &&
               is_natural(naturals, expr->select.otherwise);
    return expr->kind == EXPR_BINARY && is_natural_operation(naturals, expr);
}

typedef struct {
    Map naturals;
    bool shrank;
} Sieve;

static bool strike_out(Stmt *stmt, void *context) {
    Sieve *sieve = context;
    const Var *var = defined_var(stmt);
    Expr **slots[MAX_STMT_PARTS];
    if (var && set_has(&sieve->naturals, var) && stmt_exprs(stmt, slots) &&
        !is_natural(&sieve->naturals, *slots[0])) {
        map_put(&sieve->naturals, var, NULL);
        sieve->shrank = true;
    }
    return true;
}

Map find_naturals(Arena *arena, StmtList body) {
    Sieve sieve = {{arena}};
    Usages usages = list_usages(arena, body);
    for (size_t i = 0; i < usages.all.count; i++) {
        const Usage *usage = usages.all.at[i];
        if (usage->var->storage == STORAGE_LOCAL && !(usage->uses & USE_LEND))
            set_add(&sieve.naturals, usage->var);
    }
    do {
        sieve.shrank = false;
        visit_stmts(body, (Visitor){strike_out, NULL, &sieve});
    } while (sieve.shrank);
    return sieve.naturals;
}

bool is_widening(const Expr *expr) {
    return expr->kind == EXPR_CAST && expr->type->kind == TYPE_INT &&
           expr->unary.operand->type->kind == TYPE_INT &&
           expr->unary.operand->type->size < expr->type->size;
}

/* Widening shows that an unsigned value has wrapped, whatever the sign of the result. */
static bool hides_no_wrap(const Map *naturals, Expr *expr, const Var *var) {
    if (is_widening(expr) && !expr->unary.operand->type->is_signed && expr_mentions(expr, var))
        return is_natural(naturals, expr);
    for (size_t i = 0, count = expr_operand_count(expr); i < count; i++)
        if (!hides_no_wrap(naturals, expr_operand(expr, i), var))
            return false;
    return true;
}

bool rises_by_one(const Builder *b, Expr *expr, const Var *var, const Map *naturals) {
    return affine_steps_by_one(b, expr, var) &&
           (expr->type->is_signed ? hides_no_wrap(naturals, expr, var)
                                  : is_natural(naturals, expr));
}
