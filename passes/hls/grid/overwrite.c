/* A ping-pong buffer does not keep the last trip's contents. That is harmless if every trip writes
 * the same elements: the others were then never written at all. */
#include "ir/query.h"
#include "passes/analysis/variance.h"
#include "passes/hls/grid/overlap.h"

typedef struct {
    const Var *array;
    const Usages *changing;
    const Flow *flow;         /* of the code */
    const Variance *variance; /* between runs, as if they were threads */
} Proof;

static bool may_differ(const Proof *proof, Expr *expr) {
    if (expr->kind == EXPR_VAR && uses_of(&proof->flow->usages, expr->var) & USE_WRITE &&
        register_of(proof->flow, expr->var))
        return var_variance(proof->variance, expr->var);
    if (expr->kind == EXPR_VAR)
        return uses_of(proof->changing, expr->var) & USE_WRITE;
    bool differs = expr_effects(expr) & EFFECT_READ;
    for (size_t i = 0, count = expr_operand_count(expr); i < count && !differs; i++)
        differs = may_differ(proof, expr_operand(expr, i));
    return differs;
}

static bool own_exprs_differ(const Proof *proof, Stmt *stmt) {
    return stmt_input(stmt) && may_differ(proof, stmt_input(stmt));
}

/* Later stages may read a scalar too, so it differs wherever the control round its setting does. */
static unsigned differs_between_runs(Variance *variance, const Place *place, void *proof) {
    ((Proof *)proof)->variance = variance;
    bool differs = own_exprs_differ(proof, place->stmt);
    while ((place = place->parent))
        differs |= divergence_of(variance, place) != NULL;
    return differs ? VARIES_ANYHOW : UNIFORM;
}

static bool is_same_place(const Proof *proof, const Expr *place) {
    if (place->kind == EXPR_INDEX)
        return !may_differ(proof, place->index.index) && is_same_place(proof, place->index.base);
    return place->kind == EXPR_MEMBER ? is_same_place(proof, place->member.base)
                                      : expr_is_var(place, proof->array);
}

/* The one element that `list` stores to, whichever way its conditions go; else NULL. */
static const Expr *certain_store(const Proof *proof, StmtList list) {
    const Expr *store = NULL;
    FOR_STMTS(stmt, list) {
        if (!stmt_mentions(stmt, proof->array))
            continue;
        if (store || (stmt->kind != STMT_ASSIGN && stmt->kind != STMT_IF))
            return NULL;
        store = stmt->kind == STMT_ASSIGN ? stmt->assign.target : certain_store(proof, stmt->body);
        const Expr *other =
            stmt->kind == STMT_IF ? certain_store(proof, stmt->branch.otherwise) : store;
        if (!store || !other || !expr_equal(store, other) || !is_same_place(proof, store))
            return NULL;
    }
    return store;
}

static bool stores_alike(const Proof *proof, StmtList list);

static bool stmt_stores_alike(const Proof *proof, Stmt *stmt) {
    if (stmt_target(stmt))
        return is_same_place(proof, stmt_target(stmt));
    if (stmt_is_builtin(stmt, BUILTIN_MEMCPY)) {
        const ExprVector *arguments = &stmt->call.call->call.arguments;
        return arguments->at[0]->kind == EXPR_ADDRESS &&
               is_same_place(proof, arguments->at[0]->unary.operand) &&
               !may_differ(proof, arguments->at[2]);
    }
    if (stmt->kind == STMT_IF && own_exprs_differ(proof, stmt)) {
        Stmt alone = *stmt;
        alone.next = NULL;
        return certain_store(proof, (StmtList){&alone, &alone});
    }
    bool alike = stmt->kind != STMT_CALL && !own_exprs_differ(proof, stmt);
    FOR_OWN_LISTS(inner, stmt)
        alike &= stores_alike(proof, *inner);
    return alike;
}

static bool stores_alike(const Proof *proof, StmtList list) {
    FOR_STMTS(stmt, list)
        if (stmt_mentions(stmt, proof->array) && !stmt_stores_alike(proof, stmt))
            return false;
    return true;
}

bool overwrites_same_elements(Module *module, StmtList code, const Var *array,
                              const Usages *changing) {
    if (find_list_stmt(code, stmt_is_jump))
        return false;
    Flow *flow = flow_analyze(&code);
    Proof proof = {array, changing, flow};
    classify_variance_by(module, NULL, flow, differs_between_runs, &proof);
    bool overwrites =
        !(uses_of(&flow->usages, array) & (USE_READ | USE_ESCAPE)) && stores_alike(&proof, code);
    flow_destroy(flow);
    return overwrites;
}
