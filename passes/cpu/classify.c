/* Finds each variable's shape, and the statements that must run one lane at a time. The divergence
 * analysis drives it, and says which variables control flow makes varying. */
#include "ir/query.h"
#include "passes/analysis/variance.h"
#include "passes/cpu/memory.h"
#include "passes/cpu/shapes.h"

/* A gather costs a vector loop about what this many operations save it. */
enum { GATHER_COST = 12 };

/* Says whether the variable's shape has changed. */
static bool widen(Shapes *s, const Var *var, Shape shape) {
    if (!set_has(&s->privates, var))
        return false;
    bool is_new = !map_get(&s->by_var, var);
    Shape *known = var_shape(s, var), old = *known;
    *known = is_new ? shape : join_shapes(old, shape);
    return is_new || old.kind != known->kind || old.zeros != known->zeros ||
           old.limit != known->limit || old.assumes != known->assumes;
}

static const char *call_obstacle(const Shapes *s, const Expr *call) {
    const char *name = call->call.function ? call->call.function->name : call->call.builtin->name;
    return arena_printf(s->b.module->arena, "it calls '%s'", name);
}

static const char *own_obstacle(Shapes *s, Expr *expr) {
    if (expr->is_volatile && !(expr->kind == EXPR_VAR && set_has(&s->privates, expr->var)))
        return "its access is atomic or volatile";
    if (expr->kind == EXPR_CALL && !has_vector_form(expr) &&
        (call_effects(expr) & EFFECTS_IMPURE || !is_uniform(s, expr)))
        return call_obstacle(s, expr);
    if (expr->kind == EXPR_MEMBER && expr->member.field->bit_width)
        return "it uses a bit-field";
    if ((expr->kind == EXPR_MEMBER || expr->kind == EXPR_INDEX) && !expr_is_lvalue(expr) &&
        !is_uniform(s, expr))
        return "it uses a whole structure or array";
    return NULL;
}

static const char *obstacle_in(Shapes *s, Stmt *stmt) {
    FOR_OWN_EXPRS(slot, stmt)
        FOR_ALL_EXPRS(expr, *slot) {
            const char *cause = own_obstacle(s, expr);
            if (cause)
                return cause;
        }
    if (stmt_target(stmt) && !type_is_scalar(stmt_target(stmt)->type))
        return "it copies a whole structure or array";
    return stmt->kind == STMT_CALL && !stmt->call.target ? call_obstacle(s, stmt->call.call) : NULL;
}

static bool is_within_serial(const Shapes *s, const Place *place) {
    return place->parent &&
           (map_get(&s->serial, place->parent->stmt) || is_within_serial(s, place->parent));
}

/* Gives whether the lanes may part at a condition. A serial statement counts as such a place. */
static unsigned classify_stmt(Variance *variance, const Place *place, void *context) {
    Shapes *s = context;
    Stmt *stmt = place->stmt;
    const Var *var = defined_var(stmt);
    if (set_has(&s->privates, var) && var_variance(variance, var))
        variance->changed |= widen(s, var, (Shape){SHAPE_VARYING});
    if (is_within_serial(s, place))
        return UNIFORM;
    const char *cause = map_get(&s->serial, stmt) ? NULL : obstacle_in(s, stmt);
    if (cause)
        map_put(&s->serial, stmt, (void *)cause);
    if (map_get(&s->serial, stmt))
        return !var || is_live_at(place->after, var) ? VARIES_X : UNIFORM;
    if (var)
        variance->changed |= widen(s, var, shape_of(s, stmt_input(stmt)));
    return controlling_expr(stmt) && !is_uniform(s, controlling_expr(stmt)) ? VARIES_X : UNIFORM;
}

/* Threads that each walk their own list, and do little else, are faster alone. */
static bool is_list_walk(Shapes *s, Stmt *loop) {
    size_t gathers = 0, runs = 0, operations = 0;
    FOR_ALL_STMTS(stmt, loop)
        FOR_EACH(Expr, lvalue, own_accesses(s->flow->arena, stmt)) {
            const Var *owner = lvalue_owner(lvalue);
            if (lvalue->is_volatile || (owner && owner->storage != STORAGE_PARAMETER))
                continue;
            gathers += reach_of(s, lvalue) == REACH_SCATTERED;
            runs += reach_of(s, lvalue) == REACH_ADJACENT;
        }
    FOR_ALL_EXPRS(expr, loop)
        operations += expr->kind == EXPR_CALL ? GATHER_COST : expr->kind == EXPR_BINARY;
    return gathers >= 2 && gathers > runs && gathers * GATHER_COST > 3 * operations;
}

void classify_shapes(Shapes *s, StmtList body, const Var *first, const Var *lane) {
    Expr *one = i64_expr(&s->b, 1);
    *var_shape(s, first) =
        (Shape){SHAPE_LINEAR, one, (unsigned)__builtin_ctz(s->lanes), CUDA_MAX_THREADS};
    *var_shape(s, lane) = (Shape){SHAPE_LINEAR, one, 32, s->lanes};
    classify_variance_by(s->b.module, NULL, s->flow, classify_stmt, s);
    FOR_ALL_STMTS(stmt, body) {
        if (!map_get(&s->serial, stmt) && stmt->kind == STMT_LOOP &&
            !is_uniform(s, stmt->loop.condition) && is_list_walk(s, stmt)) {
            /* Such lists are short, and an unrolled loop has a second exit to mispredict. */
            stmt->loop.hints.unroll = 1;
            map_put(&s->serial, stmt,
                    "each thread walks its own part of memory, and computes little");
        }
        if (map_get(&s->serial, stmt))
            SKIP_CHILDREN(stmt);
    }
    /* Only what the settled shapes rest on need be assumed. */
    s->assumed = 0;
    classify_variance_by(s->b.module, NULL, s->flow, classify_stmt, s);
}
