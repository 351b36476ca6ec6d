/* A loop cannot wait for another thread unless its end depends on an ordered read that it makes.
 * That is a taint analysis of the loop's body, through data and through control. Run again from
 * what the loop itself changes, it shows whether the loop only spins.
 *
 * What is stored through one parameter may be loaded through another. That can keep a loop going
 * only if no counter bounds it, so `for (e = first[v]; e < first[v + 1]; e++)` never waits. */
#include "passes/analysis/loops.h"
#include "passes/analysis/values.h"
#include "passes/threads/proof/proof.h"

typedef struct {
    Facts *facts;
    const Flow *flow;
    const Place *loop;
    Places places;         /* the loop, and the statements within it */
    Footprint *footprints; /* of each */
    bool has_fence;        /* which older code relies on to make plain loads fresh */
} Body;

typedef struct {
    const Body *body;
    Referents objects;
    bool *nodes; /* from the loop's first: whether getting there depends on a tainted value */
    bool follows_aliases;
    bool changed, reaches_exit;
} Taint;

static Body body_of(Facts *facts, const Flow *flow, const Place *loop) {
    Body body = {facts, flow, loop};
    for (size_t i = loop->work->index; i < loop->after->index; i++)
        if (flow->nodes.at[i]->place)
            PUSH(flow->arena, body.places, flow->nodes.at[i]->place);
    body.footprints = NEW_ARRAY(flow->arena, Footprint, body.places.count);
    for (size_t i = 0; i < body.places.count; i++) {
        add_to_footprint(facts, flow->arena, &body.footprints[i], body.places.at[i]->stmt);
        body.has_fence |= stmt_is_builtin(body.places.at[i]->stmt, BUILTIN_FENCE);
    }
    return body;
}

static Taint no_taint(const Body *body) {
    size_t count = body->loop->after->index - body->loop->work->index;
    return (Taint){body, .nodes = NEW_ARRAY(body->flow->arena, bool, count)};
}

static void taint_nodes(Taint *t, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        bool *node = &t->nodes[i - t->body->loop->work->index];
        t->changed |= !*node;
        *node = true;
    }
}

static void taint_objects(Taint *t, Referents objects) {
    for (size_t i = 0; i < objects.count; i++)
        t->changed |= add_referent(t->body->flow->arena, &t->objects, objects.at[i]);
}

static void taint_jump(Taint *t, const Place *jump) {
    const Place *loop = t->body->loop;
    size_t to = jump->destination->index;
    if (to <= loop->work->index || to >= loop->after->index)
        t->reaches_exit = true;
    else if (jump->stmt->kind == STMT_CONTINUE)
        taint_nodes(t, jump->work->index, to);
    else if (jump->stmt->kind == STMT_BREAK)
        taint_nodes(t, jump->target->work->index, to);
    else
        taint_nodes(t, loop->work->index + 1, to < jump->work->index ? jump->work->index : to);
}

static void taint_statement(Taint *t, size_t index) {
    const Place *place = t->body->places.at[index];
    taint_objects(t, t->body->footprints[index].writes);
    if (place == t->body->loop)
        t->reaches_exit = true;
    else if (place->destination)
        taint_jump(t, place);
    else if (controlling_expr(place->stmt))
        taint_nodes(t, place->work->index, place->after->index);
}

/* An access to memory that is not known cannot be to a variable whose address is never taken. */
static bool reads_taint(const Taint *t, Referents reads) {
    for (size_t i = 0; i < reads.count; i++)
        for (size_t j = 0; j < t->objects.count; j++) {
            Referent read = reads.at[i], tainted = t->objects.at[j];
            Referent known = read.object ? read : tainted;
            bool is_hidden = known.spaces == SPACE_PRIVATE && known.object &&
                             !(uses_of(&t->body->flow->usages, known.object) & USE_LEND);
            if (read.spaces & tainted.spaces && (is_same_object(read, tainted) ||
                                                 ((!read.object || !tainted.object) && !is_hidden)))
                return true;
        }
    return t->follows_aliases && may_share_memory(reads, t->objects);
}

static bool decides_exit(Taint *t) {
    const Body *body = t->body;
    do {
        t->changed = false;
        for (size_t i = 0; i < body->places.count; i++)
            if (t->nodes[body->places.at[i]->work->index - body->loop->work->index] ||
                reads_taint(t, body->footprints[i].reads))
                taint_statement(t, i);
    } while (t->changed && !t->reaches_exit);
    return t->reaches_exit;
}

/* Whether the step moves `expr` one way, and nothing else does. A signed counter cannot go round
 * for ever, since CUDA leaves that undefined. An unsigned one must meet the end of its type. */
static bool runs_out(const Body *body, Expr *expr, bool is_strict) {
    const Stmt *loop = body->loop->stmt;
    Arena *arena = body->flow->arena;
    uint64_t width = expr->type->size;
    if (expr->kind == EXPR_CAST && expr->type->kind == TYPE_INT &&
        width >= expr->unary.operand->type->size)
        expr = expr->unary.operand;
    if (expr->kind != EXPR_VAR || !register_of(body->flow, expr->var))
        return false;
    Counting step = {0};
    FOR_STMTS(stmt, loop->loop.step)
        if (defined_var(stmt) == expr->var)
            is_increment(stmt, &step);
    Usages usages = stmt_usages(arena, body->loop->stmt);
    if (!step.counter || changes_of(&usages, expr->var) != 1 || !is_invariant(step.stride, &usages))
        return false;
    const Facts *facts = body->facts;
    const ValueAnalysis *values =
        analyze_values(facts->module, facts->function->kernel, body->flow);
    Range stride = range_of(values, step.stride);
    return stride.low > 0 && expr->type->size >= sizeof(int32_t) &&
           (expr->type->is_signed || (is_strict && stride.high == 1 && width == expr->type->size));
}

static bool is_bounded_by_counter(const Body *body, const Expr *test) {
    if (!test || test->kind != EXPR_BINARY)
        return false;
    Expr *left = test->binary.left, *right = test->binary.right;
    if (test->binary.op == OP_LOGICAL_AND)
        return is_bounded_by_counter(body, left) || is_bounded_by_counter(body, right);
    bool is_strict = test->binary.op == OP_LT || test->binary.op == OP_GT;
    return test->binary.op >= OP_LT && test->binary.op <= OP_GE &&
           (runs_out(body, left, is_strict) || runs_out(body, right, is_strict));
}

static bool watches_others(const Body *body) {
    Taint t = no_taint(body);
    if (body->has_fence)
        add_referent(body->flow->arena, &t.objects, (Referent){SPACE_SHARED | SPACE_GLOBAL});
    for (size_t i = 0; i < body->places.count; i++)
        if (is_ordered_read(body->places.at[i]->stmt))
            taint_statement(&t, i);
    if (decides_exit(&t))
        return true;
    t.follows_aliases = true;
    return decides_exit(&t) && !is_bounded_by_counter(body, body->loop->stmt->loop.condition);
}

/* Whether doing it again with the same operands changes nothing. */
static bool is_idempotent(const Stmt *atomic) {
    BuiltinOp op = stmt_builtin(atomic)->op;
    const Expr *operand = argument_of(atomic, 1);
    if (op == BUILTIN_ATOMIC_ADD || op == BUILTIN_ATOMIC_SUB || op == BUILTIN_ATOMIC_XOR)
        return expr_is_int(operand, 0) || (operand->kind == EXPR_FLOAT && operand->real == 0);
    return op != BUILTIN_ATOMIC_INC && op != BUILTIN_ATOMIC_DEC;
}

static bool makes_own_progress(const Body *body) {
    Taint t = no_taint(body);
    for (size_t i = 0; i < body->places.count; i++) {
        const Stmt *stmt = body->places.at[i]->stmt;
        const Var *var = defined_var(stmt);
        bool is_register = var && register_of(body->flow, var);
        if (is_register && stmt->kind != STMT_DECLARE && is_live_at(body->loop->work, var) &&
            is_live_at(body->loop->before, var))
            add_referent(body->flow->arena, &t.objects, (Referent){SPACE_PRIVATE, var});
        bool is_pure_poll =
            is_atomic(stmt) && is_idempotent(stmt) && (is_register || !stmt->call.target);
        if (!is_pure_poll && (!is_register || stmt->kind == STMT_CALL))
            taint_objects(&t, body->footprints[i].writes);
    }
    return decides_exit(&t);
}

static bool has_ordered_read(const Flow *flow, const FlowNode *first, const FlowNode *last) {
    for (size_t i = first->index; i <= last->index; i++) {
        const Place *place = flow->nodes.at[i]->place;
        if (place && (is_ordered_read(place->stmt) || stmt_is_builtin(place->stmt, BUILTIN_FENCE)))
            return true;
    }
    return false;
}

Wait classify_wait(Facts *facts, const Flow *flow, const Place *place) {
    if (jumps_backwards(place)) {
        /* The cycle goes through each loop that the goto leaves. */
        const FlowNode *last = place->work;
        for (const Place *outer = place; outer && !place_covers(outer, place->destination);
             outer = outer->parent)
            last = outer->after;
        return has_ordered_read(flow, place->destination, last) ? WAIT_MAYBE : WAIT_NEVER;
    }
    if (place->stmt->kind != STMT_LOOP || !has_ordered_read(flow, place->work, place->after))
        return WAIT_NEVER;
    const Expr *condition = place->stmt->loop.condition;
    Body body = body_of(facts, flow, place);
    if ((condition && expr_is_int(condition, 0)) || !watches_others(&body) ||
        is_obstruction_free(flow, place))
        return WAIT_NEVER;
    return makes_own_progress(&body) ? WAIT_MAYBE : WAIT_SPIN;
}
