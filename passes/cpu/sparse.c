/* A cost model for masked code. Strided and scattered elements are reached a lane at a time anyway.
 * If there is little else to do, vectors only add the cost of packing them, for lanes that are off
 * too. */
#include "ir/query.h"
#include "passes/cpu/gang.h"

/* In scalar operations for each lane. */
enum { PACKING_COST = 4, SLOW_OPERATION = 6 };

typedef struct {
    Shapes *shapes;
    size_t packing, arithmetic; /* what scalar code saves, and what it adds */
    bool has_spread_store, has_loop;
} Costs;

static void weigh_expr(Costs *c, Expr *value) {
    FOR_ALL_EXPRS(expr, value) {
        if (expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER) {
            Reach reach = reach_of(c->shapes, expr);
            c->packing += reach >= REACH_STRIDED ? PACKING_COST : 0;
            c->arithmetic += reach == REACH_STRIDED ? 0 : reach == REACH_ONE ? 1 : 2;
            SKIP_CHILDREN(expr);
        } else if (expr->kind == EXPR_CALL || expr_is_operator(expr, OP_DIV, OP_REM)) {
            c->arithmetic += SLOW_OPERATION;
        } else if (expr->kind == EXPR_BINARY || expr->kind == EXPR_SELECT) {
            c->arithmetic++;
        }
    }
}

static void weigh_stmt(Costs *c, Stmt *stmt) {
    c->has_loop |= stmt->kind == STMT_LOOP;
    Expr *target = stmt_target(stmt);
    c->has_spread_store |= target && reach_of(c->shapes, target) == REACH_STRIDED;
    FOR_OWN_EXPRS(slot, stmt)
        weigh_expr(c, *slot);
    FOR_OWN_LISTS(list, stmt)
        FOR_STMTS(inner, *list)
            weigh_stmt(c, inner);
}

/* Scalar code can leave a value only in a variable that is a vector. */
static bool leaves_only_vectors(Shapes *s, Stmt *first, const Stmt *last) {
    const FlowNode *after = place_of(s->flow, last)->after;
    for (Stmt *stmt = first; stmt != last->next; stmt = stmt->next)
        FOR_ALL_STMTS(inner, stmt) {
            const Var *var = defined_var(inner);
            if (set_has(&s->privates, var) && is_live_at(after, var) &&
                var_shape(s, var)->kind != SHAPE_VARYING)
                return false;
        }
    return true;
}

bool is_faster_by_lanes(const Gang *g, Stmt *first, const Stmt *last) {
    if (!g->mask)
        return false;
    Costs c = {g->shapes};
    for (Stmt *stmt = first; stmt != last->next; stmt = stmt->next)
        weigh_stmt(&c, stmt);
    /* In a loop, the lanes' trips overlap only if the lanes take turns at each. */
    bool is_faster = g->mask->has_one_lane
                         ? c.packing
                         : c.has_spread_store && !c.has_loop && c.packing >= c.arithmetic;
    return is_faster && leaves_only_vectors(g->shapes, first, last);
}

bool picks_one_lane(Shapes *shapes, Expr *condition) {
    if (expr_is_operator(condition, OP_LOGICAL_AND, OP_LOGICAL_AND))
        return picks_one_lane(shapes, condition->binary.left) ||
               picks_one_lane(shapes, condition->binary.right);
    return expr_is_operator(condition, OP_EQ, OP_EQ) &&
           shape_of(shapes, condition->binary.left).kind == SHAPE_LINEAR &&
           is_uniform(shapes, condition->binary.right);
}
