/* A gang's statements. Control that may diverge is predicated. A guard that the first lane and
 * the last can settle also gets a version with no mask. */
#include "ir/query.h"
#include "passes/cpu/flags.h"
#include "passes/cpu/gang.h"
#include "passes/cpu/guards.h"
#include "passes/transform/predicate.h"

Expr *bits_on(const Gang *g) {
    return g->mask ? g->mask->bits : u32_expr(&g->b, UINT32_MAX >> (32 - g->lanes));
}

static Expr *bits_of(const Gang *g, Expr *mask) {
    VectorCall call = {.op = VECTOR_BITS, g->lanes, mask->type->lane};
    return VECTOR_CALL(&g->b, call, scalar_type(&g->b, SCALAR_U32), mask);
}

static Expr *among_on(const Gang *g, Expr *condition) {
    Type *type = condition->type->lane;
    if (g->mask)
        condition = operate(g, VECTOR_AND, type, g->mask->vector, condition, NULL);
    return operate(g, VECTOR_MASK, type, condition, NULL, NULL);
}

Mask narrowed(Gang *g, Expr *condition) {
    Mask mask = {add_local(&g->b, "mask", among_on(g, condition)), .outer = g->mask};
    mask.bits = add_local(&g->b, "on", bits_of(g, mask.vector));
    return mask;
}

static Gang inside(const Gang *g, StmtList *list, const Mask *mask) {
    Gang inner = *g;
    inner.b.list = list;
    inner.mask = mask;
    return inner;
}

static Expr *is_any_on(const Builder *b, const Mask *mask) {
    return binary_expr(b, OP_NE, mask->bits, u32_expr(b, 0));
}

Gang if_any(const Gang *g, const Mask *mask) {
    return inside(g, &add_if(&g->b, is_any_on(&g->b, mask))->body, mask);
}

static bool is_awaited(const Mask *mask, const Var *var) {
    for (; mask; mask = mask->outer)
        for (size_t i = 0; i < COUNT_OF(mask->waits); i++)
            if (mask->waits[i] && is_live_at(mask->waits[i], var))
                return true;
    return false;
}

static void add_assignment(Gang *g, Expr *target, Expr *value) {
    if (target->kind != EXPR_VAR || !set_has(&g->shapes->privates, target->var)) {
        if (reach_of(g->shapes, target) == REACH_ONE && is_uniform(g->shapes, value))
            add_assign(&g->b, target, value);
        else
            store_vector(g, target, vector_of(g, value));
        return;
    }
    ShapeKind kind = var_shape(g->shapes, target->var)->kind;
    if (kind >= SHAPE_ADDRESS) {
        Expr *variable = vector_variable(g, target->var), *vector = vector_of(g, value);
        if (is_awaited(g->mask, target->var))
            vector = choose(g, target->type, g->mask->vector, vector, variable);
        add_assign(&g->b, variable, vector);
    }
    if (kind != SHAPE_VARYING)
        add_assign(&g->b, target, value);
}

/* Whether it is little work, and harmless with no lane on. */
static bool is_slight(void *gang, StmtList list) {
    enum { MAX_SLIGHT_NODES = 40 };
    const Gang *g = gang;
    FOR_STMTS(stmt, list)
        if (stmt->kind != STMT_DECLARE &&
            (stmt->kind != STMT_ASSIGN || map_get(&g->shapes->serial, stmt) || !defined_var(stmt) ||
             !set_has(&g->shapes->privates, defined_var(stmt)) || may_fault(stmt->assign.value)))
            return false;
    return count_nodes(list) <= MAX_SLIGHT_NODES;
}

/* The test for a version of `list` with no mask; false if there is to be none. */
static Expr *unmasked_when(Gang *g, Expr *condition, bool value, StmtList list) {
    Expr *test = surely(g->shapes, condition, value);
    if (!list.first || expr_is_int(test, 0))
        return test;
    size_t size = count_nodes(list);
    if (g->mask || size > *g->spare || is_slight(g, list))
        return bool_expr(&g->b, false);
    *g->spare -= size;
    return test;
}

/* For predication, a mask is the gang that runs under it. */

static Gang writing_to(const Builder *b, const Gang *g) {
    return inside(g, b->list, g->mask);
}

static Gang *under_mask(Gang *g, Expr *holds, const FlowNode *after, const FlowNode *other_arm,
                        bool picks_one) {
    Arena *arena = g->b.module->arena;
    Mask *mask = NEW(arena, Mask);
    *mask = narrowed(g, holds);
    mask->waits[0] = after;
    mask->waits[1] = other_arm;
    mask->has_one_lane = picks_one || (g->mask && g->mask->has_one_lane);
    Gang *some = NEW(arena, Gang);
    *some = inside(g, g->b.list, mask);
    return some;
}

static void *narrow_gang(const Builder *b, void *on, Expr *condition, const Stmt *cause) {
    Gang g = writing_to(b, on);
    const Place *place = place_of(g.shapes->flow, cause);
    return under_mask(&g, vector_of(&g, condition), place->after,
                      cause->kind == STMT_IF ? place->middle : NULL,
                      picks_one_lane(g.shapes, condition));
}

static void *complement_gang(const Builder *b, void *on, void *taken, const Stmt *cause) {
    Gang g = writing_to(b, on);
    return under_mask(&g, invert(&g, ((Gang *)taken)->mask->vector),
                      place_of(g.shapes->flow, cause)->after, NULL, false);
}

static void retest_gang(const Builder *b, void *on, Expr *condition) {
    Gang g = writing_to(b, on);
    add_assign(b, g.mask->vector, among_on(&g, vector_of(&g, condition)));
    add_assign(b, g.mask->bits, bits_of(&g, g.mask->vector));
}

static Expr *any_in_gang(const Builder *b, void *on) {
    return is_any_on(b, ((Gang *)on)->mask);
}

static void add_masked_code(const Builder *b, void *on, StmtList code) {
    Gang g = writing_to(b, on);
    if (code.first && is_faster_by_lanes(&g, code.first, code.last))
        add_serial_code(&g, code.first, code.last);
    else
        add_gang_code(&g, code);
}

static const Predication VECTOR_MASKS = {narrow_gang, complement_gang, retest_gang,
                                         any_in_gang, is_slight,       add_masked_code};

/* Gives the gang that goes on if the test fails. */
static Gang add_settled_arm(Gang *g, Expr *test, StmtList arm) {
    if (expr_is_int(test, 0))
        return *g;
    Stmt *branch = add_if(&g->b, test);
    Gang all = inside(g, &branch->body, g->mask);
    add_gang_code(&all, arm);
    return inside(g, &branch->branch.otherwise, g->mask);
}

static void add_branch(Gang *g, const Stmt *stmt) {
    Expr *condition = stmt->branch.condition;
    StmtList then = stmt->body, otherwise = stmt->branch.otherwise;
    if (is_uniform(g->shapes, condition)) {
        Gang rest = add_settled_arm(g, condition, then);
        add_gang_code(&rest, otherwise);
        return;
    }
    Gang rest = add_settled_arm(g, unmasked_when(g, condition, true, then), then);
    rest = add_settled_arm(&rest, unmasked_when(g, condition, false, otherwise), otherwise);
    predicate_branch(&VECTOR_MASKS, &rest.b, &rest, stmt);
}

static void add_settled_loop(Gang *g, Expr *test, const Stmt *stmt) {
    Stmt *loop = add_loop(&g->b, test);
    loop->loop.name = stmt->loop.name;
    Gang inner = inside(g, &loop->body, g->mask);
    add_gang_code(&inner, stmt->body);
    add_gang_code(&inner, stmt->loop.step);
}

static void add_gang_loop(Gang *g, const Stmt *stmt) {
    Expr *condition = stmt->loop.condition;
    if (is_uniform(g->shapes, condition)) {
        add_tiled_trips(g, stmt);
        add_settled_loop(g, condition, stmt);
        return;
    }
    Expr *all_go_on = stmt->body.first ? unmasked_when(g, condition, true, stmt->body) : NULL;
    if (all_go_on && !expr_is_int(all_go_on, 0))
        add_settled_loop(g, all_go_on, stmt);
    Gang rest = add_settled_arm(g, surely(g->shapes, condition, false), (StmtList){0});
    predicate_loop(&VECTOR_MASKS, &rest.b, &rest, stmt);
}

static bool goes_by_lanes(Gang *g, Stmt *stmt) {
    return map_get(&g->shapes->serial, stmt) ||
           (stmt->kind == STMT_ASSIGN && !defined_var(stmt) && is_faster_by_lanes(g, stmt, stmt));
}

void add_gang_code(Gang *g, StmtList list) {
    FOR_STMTS(stmt, list) {
        g->b.at = g->shapes->b.at = stmt->at;
        if (goes_by_lanes(g, stmt)) {
            Stmt *first = stmt;
            for (Stmt *next = stmt->next;
                 next && (next->kind == STMT_DECLARE || goes_by_lanes(g, next)); next = next->next)
                stmt = next;
            add_serial_code(g, first, stmt);
        } else if (stmt->kind == STMT_IF) {
            add_branch(g, stmt);
        } else if (stmt->kind == STMT_LOOP) {
            add_gang_loop(g, stmt);
        } else if (stmt_target(stmt)) {
            prefetch_next_block(g, stmt);
            add_assignment(g, stmt_target(stmt), stmt_input(stmt));
        }
    }
}
