/* What a trip stores and the next one loads stays in a register, so that neither waits for memory.
 *
 *   for (k = 1; k < n; k++) a[k] += a[k - 1];
 *   =>  if (1 < n) before = a[0];
 *       for (k = 1; k < n; k++) { value = a[k] + before; a[k] = value; before = value; } */
#include "ir/query.h"
#include "passes/analysis/dependences.h"
#include "passes/hls/wide/order.h"
#include "passes/transform/promotion.h"

typedef struct {
    Design *d;
    Definitions definitions;

} Carrier;

static bool is_element_of(const Expr *expr, const Var *memory) {
    return expr->kind == EXPR_INDEX && expr_is_var(expr->index.base, memory);
}

/* The one statement that stores to the array, if it runs on every trip and is a plain one. */
static bool is_only_store(const Stmt *loop, const Stmt *store, const Var *memory) {
    FOR_ALL_STMTS(stmt, loop)
        if (stmt != store && stmt_target(stmt) && access_root(stmt_target(stmt)) == memory)
            return false;
    FOR_ALL_EXPRS(expr, loop)
        if (expr->is_volatile || expr->kind == EXPR_ADDRESS)
            return false;
    return true;
}

static bool is_same_value(const Builder *b, Expr *one, Expr *other) {
    Affine left = exact_polynomial_of(b, one), right = exact_polynomial_of(b, other);
    Affine difference = affine_difference(b, &left, &right, 1);
    return !difference.terms.count && !difference.constant;
}

/* A load that every trip makes, up to its store, of what the trip before stored. */
static Expr *find_load(Carrier *c, const Stmt *loop, const Stmt *store, Expr *earlier) {
    const Var *memory = access_root(store->assign.target);
    for (const Stmt *stmt = loop->body.first; stmt != store->next; stmt = stmt->next) {
        if (stmt->kind != STMT_ASSIGN)
            continue;
        FOR_ALL_EXPRS(expr, stmt->assign.value) {

            if (expr_short_circuits(expr))
                SKIP_CHILDREN(expr);
            if (is_element_of(expr, memory) && expr->index.index->type == earlier->type &&
                is_same_value(&c->d->b, forward_substituted(&c->definitions, expr->index.index),
                              earlier))
                return expr;
        }
    }
    return NULL;
}

static bool moves_with_counter_alone(Arena *arena, Stmt *loop, Expr *index, Var *counter,
                                     const Builder *b) {
    Usages usages = stmt_usages(arena, loop);
    return is_invariant(with_value(b, index, counter, var_expr(b, copy_var(b, counter))), &usages);
}

static void carry(Carrier *c, const Builder *before, Stmt *loop, const Counting *counting,
                  Stmt *store) {
    Design *d = c->d;
    Expr *target = store->assign.target, *counter = var_expr(before, counting->counter);
    Var *memory = access_root(target);
    if (!memory || !is_global_memory(memory) || !is_element_of(target, memory) ||
        !type_is_scalar(target->type) || !is_only_store(loop, store, memory))
        return;
    Expr *index = forward_substituted(&c->definitions, target->index.index);
    Expr *back =
        binary_expr(before, counting->counts_down ? OP_ADD : OP_SUB, counter, counting->stride);
    Expr *earlier =
        with_value(before, index, counting->counter, cast_expr(before, counter->type, back));
    Expr *load =
        expr_mentions(index, counting->counter) ? find_load(c, loop, store, earlier) : NULL;
    Expr *own = load ? forward_substituted(&c->definitions, load->index.index) : NULL;
    if (!load || !moves_with_counter_alone(arena_of(d), loop, own, counting->counter, before) ||
        !moves_with_counter_alone(arena_of(d), loop, index, counting->counter, before))
        return;
    FOR_EACH(Usage, usage, stmt_usages(arena_of(d), loop).all)
        if (memory_uses(usage) & USE_STORE)
            assume_apart(d, memory, usage->var);

    const char *name = arena_printf(arena_of(d), "%s_before", memory->name);
    Expr *carried = add_local(before, name, zero_expr(before, target->type));
    Builder first = builder_under(
        before, with_value(before, loop->loop.condition, counting->counter, counting->start));
    add_assign(&first, carried,
               index_expr(before, load->index.base,
                          with_value(before, own, counting->counter, counting->start)));
    Stmt *after = store->next;
    for (Stmt *stmt = loop->body.first; stmt != after; stmt = stmt->next)
        if (stmt->kind == STMT_ASSIGN)
            stmt->assign.value = with_replaced(before, stmt->assign.value, load, carried);
    StmtList steps = {0};
    Builder inside = {before->module, &steps, store->at};
    add_assign(&inside, carried, store->assign.value);
    add_assign(&inside, target, carried)->next = after;
    *store = *steps.first;
    loop->body.last = after ? loop->body.last : steps.last;
}

static void carry_in(Carrier *c, StmtList *list) {
    Arena *arena = arena_of(c->d);
    Stmt *start = NULL;
    for (Stmt *stmt = list->first; stmt; start = stmt, stmt = stmt->next) {
        FOR_OWN_LISTS(inner, stmt)
            carry_in(c, inner);
        Counting counting;
        if (stmt->kind != STMT_LOOP || !is_counting_loop(arena, *list, stmt, &counting) ||
            !counting.is_canonical || counting.inductions.count != 1 || stmt->loop.test_last ||
            defined_var(start ? start : stmt) != counting.counter || !counting.start ||
            stmt_effects(stmt) & EFFECT_SYNC || !are_self_contained(arena, stmt->body))
            continue;

        StmtList loads = {0};
        Builder before = {c->d->b.module, &loads, stmt->at};
        FOR_STMTS(store, stmt->body)
            if (store->kind == STMT_ASSIGN)
                carry(c, &before, stmt, &counting, store);
        if (!loads.first)
            continue;
        /* They go before the counter is set. */
        stmts_append(&loads, copy_stmt(&before, start));
        loads.last->next = stmt;
        *start = *loads.first;
    }
}

void carry_stores_in_registers(Design *d) {
    Flow *flow = flow_analyze(&d->function->body);
    Carrier c = {d, definitions_in(d->b.module, flow, NULL)};
    find_all_definitions(&c.definitions);
    flow_destroy(flow);
    carry_in(&c, &d->function->body);
}

static bool is_loaded(const Flow *flow, const Var *var) {
    FOR_EACH(Place, place, flow->places)
        if (place->stmt->kind == STMT_ASSIGN && defined_var(place->stmt) == var &&
            find_expr(place->stmt->assign.value, is_off_chip_element))
            return true;
    return false;
}

static bool has_loaded_subscript(Definitions *definitions, Expr *element) {
    Expr *address = forward_substituted(definitions, element);
    FOR_EACH(Usage, usage, expr_usages(definitions->flow->arena, address).all)
        if (is_loaded(definitions->flow, usage->var))
            return true;
    return false;
}

static Expr *take_as_apart(const Builder *b, Var *one, Var *other, void *design) {
    assume_apart(design, one, other);
    return bool_expr(b, true);
}

void promote_gathered_sums(Design *d) {
    StmtList *body = &d->function->body;
    if (d->kernel->threads_communicate || !list_contains_kind(*body, STMT_LOOP))
        return;
    Flow *flow = flow_analyze(body);
    const ValueAnalysis *values = analyze_values(d->b.module, NULL, flow);
    flow_destroy(flow);
    promote_scalars(d->b.module, body, values,
                    &(PromotionPolicy){d->options, .keeps_loops_unguarded = true,
                                       .test_apart = take_as_apart, .admits = has_loaded_subscript,
                                       .context = d});
}
