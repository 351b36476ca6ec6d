/* Copy propagation. Replaces a temporary or a pointer that is set once by its value.
 *
 *   float *row = tile[y + 1]; row[k]    =>    int row_at = y + 1; (&tile[row_at][0])[k]
 *
 * Sound because no operand of the value changes before the last read. A subscript that would, or
 * that is costly to repeat, gets a variable of its own. */
#include "ir/query.h"
#include "passes/analysis/uses.h"
#include "passes/transform/inline/def_use.h"
#include "passes/transform/inline/tidy.h"

typedef struct {
    Module *module;
    DefUses usages;
    Map values;     /* Var to Expr */
    Map subscripts; /* a replaced definition to the StmtList that takes its place */
} Propagation;

/* One definition that is being considered. */
typedef struct {
    DefUses *usages;
    const Var *var;
    const DefUse *usage;
} Candidate;

static bool is_pointer(const Expr *expr) {
    return expr->type->kind == TYPE_POINTER;
}

static bool address_is_cheap(const Expr *lvalue) {
    if (lvalue->kind == EXPR_MEMBER)
        return address_is_cheap(lvalue->member.base);
    if (lvalue->kind != EXPR_INDEX)
        return true;
    const Expr *base = lvalue->index.base;
    return expr_is_cheap(lvalue->index.index) &&
           (is_pointer(base) ? expr_is_cheap(base) : address_is_cheap(base));
}

/* Whether only its own function can change it. An array parameter is a device variable. */
static bool is_private(const Var *var) {
    if (var->storage == STORAGE_PARAMETER)
        return var->type->kind != TYPE_ARRAY || var->is_constant;
    return var->storage != STORAGE_SHARED && var->storage != STORAGE_DEVICE;
}

bool expr_is_cheap(const Expr *expr) {
    if (expr->is_volatile)
        return false;
    switch (expr->kind) {
    case EXPR_INT:
    case EXPR_FLOAT:
    case EXPR_STRING:
        return true;
    case EXPR_VAR:
        return is_private(expr->var);
    case EXPR_MEMBER:
        return expr_is_cheap(expr->member.base);
    case EXPR_INDEX:
        return !is_pointer(expr->index.base) && expr->index.index->kind == EXPR_INT &&
               expr_is_cheap(expr->index.base);
    case EXPR_ADDRESS:
        return address_is_cheap(expr->unary.operand);
    case EXPR_CAST:
        return expr->type->kind == expr->unary.operand->type->kind &&
               expr_is_cheap(expr->unary.operand);
    case EXPR_BINARY:
        return is_pointer(expr) && expr_is_cheap(expr->binary.left) &&
               expr_is_cheap(expr->binary.right);
    case EXPR_UNARY:
    case EXPR_SELECT:
    case EXPR_BITCAST:
    case EXPR_CALL:
    case EXPR_AGGREGATE:
        break;
    }
    return false;
}

static bool is_stable(const Candidate *candidate, const Expr *expr);

static bool address_is_stable(const Candidate *candidate, const Expr *lvalue) {
    if (lvalue->kind == EXPR_MEMBER)
        return address_is_stable(candidate, lvalue->member.base);
    if (lvalue->kind != EXPR_INDEX)
        return true;
    const Expr *base = lvalue->index.base;
    return is_stable(candidate, lvalue->index.index) &&
           (is_pointer(base) ? is_stable : address_is_stable)(candidate, base);
}

/* Of a cheap expression. */
static bool is_stable(const Candidate *candidate, const Expr *expr) {
    if (expr->kind == EXPR_VAR)
        return !changes_before_last_read(candidate->usages, expr->var, candidate->usage);
    if (expr->kind == EXPR_ADDRESS)
        return address_is_stable(candidate, expr->unary.operand);
    for (size_t i = 0, count = expr_operand_count(expr); i < count; i++)
        if (!is_stable(candidate, expr_operand(expr, i)))
            return false;
    return true;
}

static bool is_repeatable(const Candidate *candidate, const Expr *expr) {
    return expr_is_cheap(expr) && is_stable(candidate, expr);
}

/* An offset from a pointer is kept at the width at which it will be added to others. */
static Expr *pin_subscript(const Builder *b, const Candidate *candidate, Expr *base, Expr *index) {
    if (is_repeatable(candidate, index))
        return index;
    Var *root = access_root(base);
    if (is_pointer(base) && (!root || root->type->kind != TYPE_ARRAY))
        index = cast_expr(b, scalar_type(b, SCALAR_I64), index);
    return add_temporary(b, arena_printf(b->module->arena, "%s_at", candidate->var->name), index);
}

static Expr *pin_pointer(const Builder *b, const Candidate *candidate, Expr *pointer);

static Expr *pin_lvalue(const Builder *b, const Candidate *candidate, Expr *lvalue) {
    if (lvalue->kind == EXPR_VAR)
        return lvalue;
    if (lvalue->kind != EXPR_MEMBER && lvalue->kind != EXPR_INDEX)
        return NULL;
    Expr *base = expr_operand(lvalue, 0);
    Expr *operands[2] = {(is_pointer(base) ? pin_pointer : pin_lvalue)(b, candidate, base)};
    if (!operands[0])
        return NULL;
    if (lvalue->kind == EXPR_INDEX)
        operands[1] = pin_subscript(b, candidate, base, lvalue->index.index);
    return rebuild_expr(b, lvalue, operands);
}

/* The pointer in a form that can be repeated, with its subscripts saved; NULL if there is none. */
static Expr *pin_pointer(const Builder *b, const Candidate *candidate, Expr *pointer) {
    if (is_repeatable(candidate, pointer))
        return pointer;
    if (pointer->kind != EXPR_ADDRESS && pointer->kind != EXPR_CAST && pointer->kind != EXPR_BINARY)
        return NULL;
    Expr *base = expr_operand(pointer, 0);
    Expr *operands[2] = {0};
    if (pointer->kind == EXPR_ADDRESS)
        operands[0] = pin_lvalue(b, candidate, base);
    else if (is_pointer(base))
        operands[0] = pin_pointer(b, candidate, base);
    if (!operands[0])
        return NULL;
    if (pointer->kind == EXPR_BINARY)
        operands[1] = pin_subscript(b, candidate, base, pointer->binary.right);
    return rebuild_expr(b, pointer, operands);
}

/* By the next statement, which has no call. */
static bool is_read_only_by_next(const Candidate *candidate, Expr *value) {
    const DefUse *usage = candidate->usage;
    const Stmt *next = usage->definition->next;
    return usage->reads == 1 && usage->last_read == usage->writes.at[0] + 1 && !usage->last_loop &&
           next && next->kind != STMT_CALL && next->kind != STMT_BURST &&
           !(expr_effects(value) & EFFECT_ORDER);
}

/* What can stand for the variable at each read; NULL if nothing can. */
static Expr *replacement(const Builder *b, const Candidate *candidate, Expr *value) {
    if (is_pointer(value))
        return pin_pointer(b, candidate, value);
    if (!candidate->var->is_temporary)
        return NULL;
    if (is_repeatable(candidate, value))
        return value;
    return type_is_scalar(value->type) && is_read_only_by_next(candidate, value) ? value : NULL;
}

static void consider(Propagation *pass, Stmt *stmt, Var *var) {
    Candidate candidate = {&pass->usages, var, def_use_of(&pass->usages, var)};
    Expr *value = sole_value(candidate.usage);
    if (!value || candidate.usage->definition != stmt || candidate.usage->reads == 0)
        return;
    StmtList *subscripts = NEW(pass->module->arena, StmtList);
    Builder here = {pass->module, subscripts, stmt->at};
    value = replacement(&here, &candidate, substitute(&here, value, &pass->values));
    if (value) {
        map_put(&pass->values, var, value);
        map_put(&pass->subscripts, stmt, subscripts);
    }
}

static bool drop_definition(const Builder *b, Stmt *stmt, void *context) {
    Propagation *pass = context;
    StmtList *subscripts = map_get(&pass->subscripts, stmt);
    if (subscripts)
        stmts_splice(b->list, *subscripts);
    return stmt->kind != STMT_CALL && defined_var(stmt) &&
           map_get(&pass->values, defined_var(stmt));
}

bool propagate_definitions(Module *module, Function *function) {
    Arena *arena = module->arena;
    Builder b = {module, NULL, function->at};
    Propagation pass = {module, find_def_uses(arena, &function->body), {arena}, {arena}};
    FOR_ALL_STMTS(stmt, function->body)
        if (defined_var(stmt) && defined_var(stmt)->storage == STORAGE_LOCAL)
            consider(&pass, stmt, defined_var(stmt));
    if (pass.values.count == 0)
        return false;
    expand_stmts(module, &function->body, drop_definition, &pass);
    substitute_stmts(&b, function->body, &pass.values);
    return true;
}
