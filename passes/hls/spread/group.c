/* What the lanes of a group have in common, and what a lane that is off may still evaluate. */
#include "passes/hls/spread/group.h"

bool differs_by_lane(const Group *group, const Expr *expr) {
    return operand_variance(group->variance, (Expr *)expr) != UNIFORM;
}

static bool may_not_end(const Stmt *stmt) {
    return stmt->kind == STMT_LOOP || stmt->kind == STMT_GOTO;
}

static bool is_harmful_operation(const Expr *expr) {
    return !is_harmless_operation(expr);
}

/* Hardware has no recursion, so this ends. */
bool is_harmless_operation(const Expr *expr) {
    const Function *callee = callee_of(expr);
    return callee ? !find_list_stmt(callee->body, may_not_end) &&
                        !find_list_expr(callee->body, is_harmful_operation)
                  : !hazard_of(expr);
}

bool is_harmless(const Expr *expr) {
    return !find_expr(expr, is_harmful_operation);
}

static bool is_irregular(const Stmt *stmt) {
    if (stmt->kind == STMT_LOOP)
        return stmt->loop.test_last;
    if (stmt->kind == STMT_DECLARE)
        return stmt->declare.value;
    return stmt->kind != STMT_ASSIGN && stmt->kind != STMT_IF && stmt->kind != STMT_PRAGMA;
}

bool outlives_branch(const Group *group, const Var *var) {
    const Places *definitions = &register_of(group->flow, var)->definitions;
    for (size_t i = 0; i < definitions->count; i++)
        for (const Place *outer = definitions->at[i]; (outer = outer->parent);)
            if (divergence_of(group->variance, outer) &&
                (is_live_at(outer->before, var) || is_live_at(outer->after, var)))
                return true;
    return false;
}

bool open_group(Group *group, Module *module, StmtList body, Var *index) {
    if (find_list_stmt(body, is_irregular))
        return false;
    *group = (Group){module, body, index};
    group->flow = flow_analyze(&group->body);
    group->variance = classify_lanes(module, group->flow, index);
    return true;
}

void close_group(Group *group) {
    flow_destroy(group->flow);
}
