#include "passes/transform/promotion.h"

#include "ir/query.h"
#include "passes/analysis/loops.h"

/* One element, against the other accesses of its loop. */
typedef struct {
    const Builder *b;
    const PromotionPolicy *policy;
    const DependenceScope *scope;
    Expr *element;
    Var *root;
    Expr *is_alone;     /* the test that no other access reaches it */
    bool is_only_store; /* to memory that could hold it */
} Candidate;

typedef struct {
    VECTOR(Candidate) candidates;
    Expr *runs; /* whether the loop makes a trip, if that is known before its counter is set */
    const Var *counter;
} Plan;

static Expr *both(const Builder *b, Expr *left, Expr *right) {
    bool is_known = right->kind == EXPR_VAR && expr_mentions(left, right->var);
    return is_known ? left : binary_expr(b, OP_LOGICAL_AND, left, right);
}

static void note_conflict(const Conflict *conflict, void *context) {
    Candidate *c = context;
    if (conflict->lvalue && expr_equal(conflict->lvalue, c->element))
        return;
    bool can_test = conflict->dependence == DEPENDS_IF_ALIASED && c->policy->test_apart;
    c->is_alone =
        both(c->b, c->is_alone,
             can_test ? c->policy->test_apart(c->b, c->root, conflict->root, c->policy->context)
                      : bool_expr(c->b, false));
    c->is_only_store &= !conflict->is_store;
}

static bool is_element_or_member(const Expr *lvalue) {
    while (lvalue->kind == EXPR_MEMBER && !lvalue->member.field->bit_width &&
           !lvalue->member.base->type->is_union)
        lvalue = lvalue->member.base;
    return lvalue->kind == EXPR_INDEX;
}

/* Whether the statement adds to, or otherwise updates, the same element on every trip. */
static bool is_update(const Builder *b, const PromotionPolicy *policy, const DependenceScope *scope,
                      const Stmt *stmt) {
    const Flow *flow = scope->definitions->flow;
    Expr *element = stmt->kind == STMT_ASSIGN ? stmt->assign.target : NULL;
    const Var *root = element && is_element_or_member(element) ? memory_root(flow, element) : NULL;
    if (!root || !type_is_arithmetic(element->type) ||
        !(is_global_memory(root) ||
          (policy->includes_shared_memory && root->storage == STORAGE_SHARED)) ||
        !expr_mentions(stmt->assign.value, access_root(element)))
        return false;
    Expr *address = address_expr(b, element);
    FOR_EACH(Usage, usage, expr_usages(flow->arena, address).all) {
        const Var *var = usage->var;
        if ((var != root || var->type->kind == TYPE_POINTER) &&
            (uses_of(&scope->changing, var) & (USE_WRITE | USE_DECLARE) ||
             uses_of(&flow->usages, var) & USE_LEND))
            return false;
    }
    return !(expr_effects(address) & ~EFFECT_PER_THREAD) &&
           (!policy->admits || policy->admits(scope->definitions, element));
}

static bool is_part_of(const Expr *part, const Expr *whole) {
    while (part->kind == EXPR_MEMBER && !expr_equal(part, whole))
        part = part->member.base;
    return expr_equal(part, whole);
}

static bool is_suitable(const PromotionPolicy *policy, Stmt *loop) {
    return loop->kind == STMT_LOOP && loop->loop.condition && !loop->loop.test_last &&
           !(policy->innermost_loops_only && list_contains_kind(loop->body, STMT_LOOP)) &&
           !contains_jump(loop) && !contains_entry(loop) &&
           !(stmt_effects(loop) & (EFFECTS_IMPURE & ~EFFECT_WRITE));
}

static Plan *plan_loop(const Builder *b, const PromotionPolicy *policy, DependenceScope *scope,
                       const Place *place) {
    Arena *arena = scope->definitions->flow->arena;
    Stmt *loop = place->stmt;
    scope->changing = stmt_usages(arena, loop);
    Plan *plan = NEW(arena, Plan);
    FOR_STMTS(stmt, loop->body) {
        bool is_new = is_update(b, policy, scope, stmt);
        for (size_t i = 0; is_new && i < plan->candidates.count; i++)
            is_new = !expr_equal(plan->candidates.at[i].element, stmt->assign.target);
        if (!is_new)
            continue;
        Expr *element = stmt->assign.target;
        Candidate c = {b,
                       policy,
                       scope,
                       element,
                       memory_root(scope->definitions->flow, element),
                       bool_expr(b, true),
                       true};
        FOR_ALL_STMTS(inner, loop)
            visit_conflicts(scope, inner, element, note_conflict, &c);
        /* The register would take the element's place in its address too. */
        FOR_ALL_EXPRS(expr, loop)
            if (expr->kind == EXPR_ADDRESS && is_part_of(element, expr->unary.operand)) {
                c.is_alone = bool_expr(b, false);
                c.is_only_store = false;
            }
        if (expr_is_int(c.is_alone, 0) && policy->note_miss)
            policy->note_miss(element, policy->context);
        if (c.is_only_store || !expr_is_int(c.is_alone, 0))
            PUSH(arena, plan->candidates, c);
    }
    Counting counting;
    if (plan->candidates.count && policy->keeps_loops_unguarded &&
        is_counting_loop(arena, *place->list, loop, &counting) && counting.start &&
        is_invariant(counting.start, &scope->changing)) {
        plan->runs = with_value(b, loop->loop.condition, counting.counter, counting.start);
        plan->counter = counting.counter;
    }
    return plan->candidates.count ? plan : NULL;
}

/* Takes the counter's start off the list, if it is last, so that it can stay next to its loop. */
static StmtList take_start(StmtList *list, const Var *counter) {
    Stmt *start = list->last;
    if (!counter || !start || defined_var(start) != counter)
        return (StmtList){0};
    stmts_remove(list, start);
    return (StmtList){start, start};
}

/* Adds a copy of the loop. Unless it `runs`, the elements need not exist. If `are_apart`, every
 * test has passed. */
static void add_version(const Builder *b, Stmt *original, const Plan *plan, Expr *runs,
                        bool are_apart) {
    StmtList start = take_start(b->list, plan->counter), loop = {0}, stores = {0};
    Builder after = builder_into(b, &stores);
    stmts_append(&loop, copy_stmt(b, original));
    FOR_ITEMS(const Candidate, c, plan->candidates) {
        bool is_alone = c->is_alone->kind == EXPR_INT ? c->is_alone->integer.value : are_apart;
        if (!is_alone && !c->is_only_store)
            continue;
        Expr *sum = add_local(b, arena_printf(b->module->arena, "%s_sum", c->root->name),
                              select_expr(b, runs, c->element, zero_expr(b, c->element->type)));
        replace_expr(b, loop, c->element, sum);
        if (is_alone)
            add_assign(&after, c->element, sum);
        else
            store_each_update(b->module, &loop, c->element, sum);
    }
    stmts_splice(b->list, start);
    stmts_splice(b->list, loop);
    if (stores.first)
        stmts_splice(builder_under(b, runs).list, stores);
}

static bool promote_in_loop(const Builder *b, Stmt *loop, void *plans) {
    const Plan *plan = map_get(plans, loop);
    if (!plan)
        return false;
    Expr *always = bool_expr(b, true), *test = always;
    for (size_t i = 0; i < plan->candidates.count; i++)
        if (plan->candidates.at[i].is_alone->kind != EXPR_INT)
            test = both(b, test, plan->candidates.at[i].is_alone);
    Builder inner = plan->runs ? *b : builder_under(b, loop->loop.condition);
    Expr *runs = plan->runs ? plan->runs : always;
    if (test->kind == EXPR_INT) {
        add_version(&inner, loop, plan, runs, true);
        return true;
    }
    Arms apart = add_arms(&inner, test);
    add_version(&apart.then, loop, plan, runs, true);
    add_version(&apart.otherwise, loop, plan, runs, false);
    return true;
}

void promote_scalars(Module *module, StmtList *body, const ValueAnalysis *values,
                     const PromotionPolicy *policy) {
    if (!list_contains_kind(*body, STMT_LOOP))
        return;
    Flow *flow = flow_analyze(body);
    Definitions definitions = definitions_in(module, flow, NULL);
    DependenceScope scope = {policy->options, &definitions, values};
    Builder b = {module};
    Map plans = {flow->arena};
    FOR_EACH(Place, place, flow->places) {
        b.at = place->stmt->at;
        if (is_suitable(policy, place->stmt) && !enclosing(place, STMT_BURST))
            map_put(&plans, place->stmt, plan_loop(&b, policy, &scope, place));
    }
    expand_stmts(module, body, promote_in_loop, &plans);
    flow_destroy(flow);
}
