#include "passes/analysis/dependences.h"

#include "ir/query.h"
#include "passes/analysis/affine.h"
#include "passes/analysis/loops.h"

bool is_global_memory(const Var *var) {
    return var->storage == STORAGE_DEVICE ||
           (var->storage == STORAGE_PARAMETER && var->type->element);
}

bool is_on_chip_element(const Expr *expr) {
    const Var *owner = lvalue_owner(expr);
    return owner && owner->storage != STORAGE_PARAMETER && owner->storage != STORAGE_DEVICE;
}

bool is_off_chip_element(const Expr *expr) {
    return expr->kind == EXPR_INDEX && !is_on_chip_element(expr);
}

bool is_aliasable(const Var *memory, const PassOptions *options) {
    return !memory->is_restrict && !memory->is_constant && !options->no_alias;
}

unsigned memory_uses(const Usage *usage) {
    if (!is_global_memory(usage->var))
        return 0;
    if (usage->var->type->kind == TYPE_POINTER)
        return usage->uses & (USE_LOAD | USE_STORE);
    return (usage->uses & USE_READ ? USE_LOAD : 0) | (usage->uses & USE_WRITE ? USE_STORE : 0);
}

enum { MAX_FOLLOWED_POINTERS = 16 };

static Var *place_root(const Flow *flow, const Expr *lvalue, int depth);

static Var *pointer_root(const Flow *flow, const Expr *pointer, int depth) {
    if (pointer->type->kind != TYPE_POINTER || depth > MAX_FOLLOWED_POINTERS)
        return NULL;
    if (pointer->kind == EXPR_ADDRESS)
        return place_root(flow, pointer->unary.operand, depth);
    if (pointer->kind == EXPR_CAST || pointer->kind == EXPR_BINARY)
        return pointer_root(flow, expr_operand(pointer, 0), depth);
    if (pointer->kind != EXPR_VAR)
        return NULL;
    if (pointer->var->storage == STORAGE_PARAMETER)
        return pointer->var;
    const Register *reg = register_of(flow, pointer->var);
    const Stmt *only =
        reg && !is_live_at(flow->entry, pointer->var) ? only_assignment(flow, pointer->var) : NULL;
    return only ? pointer_root(flow, only->assign.value, depth + 1) : NULL;
}

static Var *place_root(const Flow *flow, const Expr *lvalue, int depth) {
    if (lvalue->kind != EXPR_INDEX && lvalue->kind != EXPR_MEMBER)
        return lvalue->kind == EXPR_VAR ? lvalue->var : NULL;
    const Expr *base = expr_operand(lvalue, 0);
    return (base->type->kind == TYPE_POINTER ? pointer_root : place_root)(flow, base, depth);
}

Var *memory_root(const Flow *flow, const Expr *lvalue) {
    return place_root(flow, lvalue, 0);
}

/* The accesses that finding an lvalue's address makes. */
static void visit_path(Expr *lvalue, AccessVisitor *visit, void *context) {
    if (lvalue->kind == EXPR_INDEX)
        visit_accesses(lvalue->index.index, visit, context);
    if (lvalue->kind == EXPR_VAR)
        return;
    Expr *base = expr_operand(lvalue, 0);
    (base->type->kind == TYPE_POINTER ? visit_accesses : visit_path)(base, visit, context);
}

void visit_accesses(Expr *expr, AccessVisitor *visit, void *context) {
    if (expr->kind == EXPR_ADDRESS) {
        visit_path(expr->unary.operand, visit, context);
    } else if (expr_is_lvalue(expr)) {
        if (expr->kind != EXPR_VAR || !type_is_scalar(expr->type))
            visit(expr, context);
        visit_path(expr, visit, context);
    } else {
        for (size_t i = 0, count = expr_operand_count(expr); i < count; i++)
            visit_accesses(expr_operand(expr, i), visit, context);
    }
}

void visit_own_accesses(Stmt *stmt, AccessVisitor *visit, void *context) {
    FOR_OWN_EXPRS(slot, stmt)
        visit_accesses(*slot, visit, context);
}

typedef struct {
    Arena *arena;
    ExprVector found;
} Listing;

static void list_access(Expr *lvalue, void *context) {
    Listing *listing = context;
    PUSH(listing->arena, listing->found, lvalue);
}

ExprVector accesses_in(Arena *arena, Expr *expr) {
    Listing listing = {arena};
    visit_accesses(expr, list_access, &listing);
    return listing.found;
}

ExprVector own_accesses(Arena *arena, Stmt *stmt) {
    Listing listing = {arena};
    visit_own_accesses(stmt, list_access, &listing);
    return listing.found;
}

static bool subscripts_differ(const DependenceScope *scope, Expr *one, Expr *other) {
    IntegerFacts a = facts_at(scope->values, NULL, one), b = facts_at(scope->values, NULL, other);
    Residue gap = exact_result(OP_SUB, a, b, one->type).residue;
    if (a.range.high < b.range.low || b.range.high < a.range.low || gap.remainder)
        return true;
    one = forward_substituted(scope->definitions, one);
    other = forward_substituted(scope->definitions, other);
    if (!is_invariant(one, &scope->changing) || !is_invariant(other, &scope->changing))
        return false;
    Builder *builder = &(Builder){scope->definitions->module, NULL, one->at};
    int64_t distance;
    return constant_distance(builder, one, other, &distance) && (uint32_t)distance;
}

/* Whether both come from one variable by the same steps, but for subscripts and last fields. */
static bool are_parallel(const Expr *one, const Expr *other) {
    if (one->kind != other->kind || one->type != other->type)
        return false;
    if (one->kind == EXPR_INDEX)
        return (one->index.base->kind == EXPR_VAR || one->index.base->type->kind == TYPE_ARRAY) &&
               are_parallel(one->index.base, other->index.base);
    if (one->kind == EXPR_MEMBER)
        return one->member.field == other->member.field &&
               are_parallel(one->member.base, other->member.base);
    return one->kind == EXPR_VAR && one->var == other->var &&
           (one->type->kind != TYPE_POINTER || one->var->storage == STORAGE_PARAMETER);
}

static bool are_disjoint(const DependenceScope *scope, Expr *one, Expr *other) {
    if (one->kind != other->kind || (one->kind != EXPR_INDEX && one->kind != EXPR_MEMBER))
        return false;
    Expr *base = expr_operand(one, 0), *other_base = expr_operand(other, 0);
    if (one->kind == EXPR_INDEX)
        return are_parallel(one, other) &&
               (subscripts_differ(scope, one->index.index, other->index.index) ||
                are_disjoint(scope, base, other_base));
    const Field *field = one->member.field, *other_field = other->member.field;
    bool fields_differ = field != other_field && !base->type->is_union && !field->bit_width &&
                         !other_field->bit_width;
    if (are_parallel(base, other_base))
        return fields_differ || are_disjoint(scope, base, other_base);
    Builder *builder = &(Builder){scope->definitions->module, NULL, one->at};
    return fields_differ && expr_is_lvalue(base) && expr_equal(base, other_base) &&
           is_invariant(address_expr(builder, base), &scope->changing);
}

static Dependence dependence_of_roots(const PassOptions *options, const Var *one,
                                      const Var *other) {
    if (!one || !other || one == other)
        return MAY_DEPEND;
    return is_global_memory(one) && is_global_memory(other) && is_aliasable(one, options) &&
                   is_aliasable(other, options)
               ? DEPENDS_IF_ALIASED
               : INDEPENDENT;
}

Dependence dependence_between(const DependenceScope *scope, Expr *one, Expr *other) {
    const Flow *flow = scope->definitions->flow;
    Dependence dependence =
        dependence_of_roots(scope->options, memory_root(flow, one), memory_root(flow, other));
    return dependence == MAY_DEPEND && are_disjoint(scope, one, other) ? INDEPENDENT : dependence;
}

typedef struct {
    const DependenceScope *scope;
    Expr *element;
    const Expr *target; /* of the statement, once that is being visited */
    ConflictVisitor *visit;
    void *context;
} Search;

static void compare_access(Expr *lvalue, void *context) {
    const Search *s = context;
    Conflict conflict = {lvalue, memory_root(s->scope->definitions->flow, lvalue),
                         lvalue == s->target, dependence_between(s->scope, s->element, lvalue)};
    if (conflict.dependence != INDEPENDENT)
        s->visit(&conflict, s->context);
}

static void compare_object(const Search *s, Var *root, bool may_store) {
    const Var *own = memory_root(s->scope->definitions->flow, s->element);
    Conflict conflict = {NULL, root, may_store, dependence_of_roots(s->scope->options, own, root)};
    if (conflict.dependence == INDEPENDENT)
        return;
    s->visit(&conflict, s->context);
    conflict.is_store = false;
    if (may_store)
        s->visit(&conflict, s->context);
}

/* A callee reaches all of what its arguments point into. It may reach anything through a pointer
 * in memory or a texture, or under FCUDA's ABI, whose device variables stay global. */
static void compare_call(const Search *s, Expr *call) {
    unsigned effects = call->kind == EXPR_CALL ? call_effects(call) : 0;
    if (!(effects & (EFFECT_READ | EFFECT_WRITE)))
        return;
    const Builtin *builtin = call->call.builtin;
    bool is_unbounded =
        builtin ? builtin->op == BUILTIN_TEXTURE
                : s->scope->options->fcuda.enabled || call->call.function->leaks_pointers;
    for (size_t i = 0; i < call->call.arguments.count; i++) {
        const Expr *argument = call->call.arguments.at[i];
        const Type *pointee = argument->type->element;
        const Flow *flow = s->scope->definitions->flow;
        bool is_source = builtin && builtin->op == BUILTIN_MEMCPY && i > 0;
        is_unbounded |= type_holds_pointer(pointee ? pointee : argument->type);
        if (pointee)
            compare_object(s,
                           argument->type->kind == TYPE_ARRAY ? memory_root(flow, argument)
                                                              : pointer_root(flow, argument, 0),
                           effects & EFFECT_WRITE && !is_source);
    }
    if (is_unbounded)
        compare_object(s, NULL, effects & EFFECT_WRITE);
}

void visit_conflicts(const DependenceScope *scope, Stmt *stmt, Expr *element,
                     ConflictVisitor *visit, void *context) {
    Search search = {scope, element, NULL, visit, context};
    Expr **slots[MAX_STMT_PARTS];
    for (size_t i = 0, count = stmt_exprs(stmt, slots); i < count; i++) {
        search.target = i == 1 ? stmt_target(stmt) : NULL;
        visit_accesses(*slots[i], compare_access, &search);
        FOR_ALL_EXPRS(expr, *slots[i])
            compare_call(&search, expr);
    }
}

static void add_use(const Conflict *conflict, void *uses) {
    *(unsigned *)uses |= conflict->is_store ? USE_STORE : USE_LOAD;
}

unsigned conflicting_uses(const DependenceScope *scope, Stmt *stmt, Expr *element) {
    unsigned uses = 0;
    visit_conflicts(scope, stmt, element, add_use, &uses);
    return uses;
}
