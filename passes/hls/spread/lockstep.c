/* Writes out each statement for every lane before the next one, with all its loads before its
 * stores. Sound because threads are unordered between barriers.
 *
 *   if (i < n) b[i] = f(a[i])   =>   if (any) { load each; f of each; store each } */
#include "passes/analysis/definitions.h"
#include "passes/hls/spread/lanes.h"
#include "passes/transform/predicate.h"

enum { MAX_INLINED_NODES = 48 };

static void add_list(Spreader *s, const Builder *outer, StmtList list, const Lanes *mask);

/* An index that is set once becomes its value, so that constants fold in each lane. */
static bool inline_index(Spreader *s, const Builder *b, const Stmt *stmt) {
    const Var *var = defined_var(stmt);
    Expr *value = stmt->assign.value;
    if (!type_is_integer(var->type) || !is_set_once(s->group->flow, var) || !is_harmless(value) ||
        !keeps_one_value(s->group->flow, value) ||
        count_exprs(in_lane(s, b, value, s->position.lanes - 1), NULL) > MAX_INLINED_NODES)
        return false;
    for (unsigned lane = 0; lane < s->position.lanes; lane++)
        map_put(&s->values[lane], var, in_lane(s, b, value, lane));
    return true;
}

static void add_private_assignment(Spreader *s, const Builder *b, const Stmt *stmt,
                                   const Lanes *mask) {
    const Var *var = defined_var(stmt);
    if (!var_variance(s->group->variance, var)) {
        add_assign(b, in_lane(s, b, stmt->assign.target, 0), in_lane(s, b, stmt->assign.value, 0));
        return;
    }
    if (inline_index(s, b, stmt))
        return;
    Lanes values = evaluated_in_lanes(s, b, stmt->assign.value, mask);
    bool keeps_old = outlives_branch(s->group, var);
    if (keeps_old && !is_certain_mask(s, mask))
        values = saved_in_lanes(s, b, "next", &values);
    FOR_ACTIVE_LANES(lane, s, mask) {
        Expr *target = in_lane(s, b, stmt->assign.target, lane);
        add_assign(b, target,
                   keeps_old ? select_expr(b, mask->at[lane], values.at[lane], target)
                             : values.at[lane]);
    }
}

/* The lanes of `mask` in which `truths` is `wanted`. */
static Lanes narrowed(const Spreader *s, const Builder *b, const Lanes *mask, const Lanes *truths,
                      bool wanted) {
    Lanes result = *mask;
    FOR_ACTIVE_LANES(lane, s, mask)
        result.at[lane] =
            binary_expr(b, OP_LOGICAL_AND, mask->at[lane],
                        wanted ? truths->at[lane] : unary_expr(b, UNARY_NOT, truths->at[lane]));
    return result;
}

static bool is_cheap_to_idle(const Group *group, StmtList list) {
    FOR_STMTS(stmt, list) {
        bool is_cheap =
            stmt->kind == STMT_ASSIGN ? is_lane_private(group->flow, defined_var(stmt)) &&
                                            stmt->assign.value->type->kind != TYPE_FLOAT &&
                                            is_harmless(stmt->assign.value)
            : stmt->kind == STMT_IF
                ? is_harmless(stmt->branch.condition) && is_cheap_to_idle(group, stmt->body) &&
                      is_cheap_to_idle(group, stmt->branch.otherwise)
                : stmt->kind == STMT_DECLARE;
        if (!is_cheap)
            return false;
    }
    return true;
}

/* For predication, a mask is a flag for each lane. */
typedef struct {
    Spreader *s;
    Lanes flags;
} Mask;

static Mask *new_mask(Spreader *s, Lanes flags) {
    Mask *mask = NEW(s->group->flow->arena, Mask);
    *mask = (Mask){s, flags};
    return mask;
}

static Lanes where(const Builder *b, const Mask *on, Expr *condition) {
    Lanes truths = evaluated_in_lanes(on->s, b, condition, &on->flags);
    return narrowed(on->s, b, &on->flags, &truths, true);
}

/* Lanes leave a loop one by one, so there no two can share a flag. */
static void *narrow_lanes(const Builder *b, void *context, Expr *condition, const Stmt *cause) {
    const Mask *on = context;
    Lanes flags = where(b, on, condition);
    if (cause->kind == STMT_IF)
        return new_mask(on->s, saved_in_lanes(on->s, b, "on", &flags));
    FOR_ACTIVE_LANES(lane, on->s, &on->flags) {
        flags.at[lane] = lane_temporary(b, "looping", lane, condition->type);
        add_assign(b, flags.at[lane], on->flags.at[lane]);
    }
    return new_mask(on->s, flags);
}

static void *complement_lanes(const Builder *b, void *context, void *taken, const Stmt *cause) {
    (void)cause;
    const Mask *on = context;
    return new_mask(on->s, narrowed(on->s, b, &on->flags, &((Mask *)taken)->flags, false));
}

static void retest_lanes(const Builder *b, void *context, Expr *condition) {
    const Mask *on = context;
    Lanes flags = where(b, on, condition);
    FOR_ACTIVE_LANES(lane, on->s, &on->flags)
        add_assign(b, on->flags.at[lane], flags.at[lane]);
}

static Expr *any_lane(const Builder *b, void *on) {
    return combined_lanes(((Mask *)on)->s, b, &((Mask *)on)->flags, OP_LOGICAL_OR);
}

static bool is_cheap_arm(void *on, StmtList arm) {
    return is_cheap_to_idle(((Mask *)on)->s->group, arm);
}

/* Lanes that share one flag are all on, once it has been tested. */
static void add_masked(const Builder *b, void *context, StmtList code) {
    Mask on = *(Mask *)context;
    if (!is_cheap_arm(&on, code) &&
        expr_equal(any_lane(b, &on), combined_lanes(on.s, b, &on.flags, OP_LOGICAL_AND)))
        FOR_ACTIVE_LANES(lane, on.s, &on.flags)
            on.flags.at[lane] = bool_expr(b, true);
    add_list(on.s, b, code, &on.flags);
}

static const Predication LANE_FLAGS = {narrow_lanes, complement_lanes, retest_lanes,
                                       any_lane,     is_cheap_arm,     add_masked};

static void add_common_branch(Spreader *s, const Builder *b, const Stmt *stmt, const Lanes *mask) {
    Arms arms = add_arms(b, in_lane(s, b, stmt->branch.condition, 0));
    add_list(s, &arms.then, stmt->body, mask);
    add_list(s, &arms.otherwise, stmt->branch.otherwise, mask);
}

static void add_common_loop(Spreader *s, const Builder *b, const Stmt *stmt, const Lanes *mask) {
    Stmt *loop = add_loop(b, stmt->loop.condition ? in_lane(s, b, stmt->loop.condition, 0) : NULL);
    loop->loop.name = stmt->loop.name;
    loop->loop.hints = stmt->loop.hints;
    Builder inner = builder_into(b, &loop->body);
    add_list(s, &inner, stmt->body, mask);
    FOR_STMTS(step, stmt->loop.step) {
        bool is_common =
            step->kind == STMT_ASSIGN && !differs_by_lane(s->group, step->assign.target);
        if (is_common && !step->next)
            inner.list = &loop->loop.step;
        Stmt alone = *step;
        alone.next = NULL;
        add_list(s, &inner, (StmtList){&alone, &alone}, mask);
    }
}

static void add_list(Spreader *s, const Builder *outer, StmtList list, const Lanes *mask) {
    FOR_STMTS(stmt, list) {
        const Builder *b = &(Builder){outer->module, outer->list, stmt->at};
        const Var *var = stmt->kind == STMT_ASSIGN ? defined_var(stmt) : NULL;
        if (is_lane_private(s->group->flow, var) && register_of(s->group->flow, var))
            add_private_assignment(s, b, stmt, mask);
        else if (stmt->kind == STMT_ASSIGN)
            add_lane_stores(s, b, stmt, mask);
        else if (controlling_expr(stmt) && differs_by_lane(s->group, controlling_expr(stmt)))
            (stmt->kind == STMT_IF ? predicate_branch : predicate_loop)(&LANE_FLAGS, b,
                                                                        new_mask(s, *mask), stmt);
        else if (stmt->kind == STMT_IF)
            add_common_branch(s, b, stmt, mask);
        else if (stmt->kind == STMT_LOOP)
            add_common_loop(s, b, stmt, mask);
    }
}

/* A lane that sits out a first assignment keeps its old value, which must then be a defined one. */
static void make_lane_variables(Spreader *s, const Builder *b, unsigned lane) {
    const Group *group = s->group;
    s->values[lane] = (Map){b->module->arena};
    map_put(&s->values[lane], group->index,
            binary_expr(b, OP_ADD, s->position.first, int_expr(b, s->position.first->type, lane)));
    FOR_EACH(Usage, usage, group->flow->usages.all) {
        const Var *var = usage->var;
        if (var == group->index || !var_variance(group->variance, var))
            continue;
        Expr *copy = lane_temporary(b, var->name, lane, var->type);
        map_put(&s->values[lane], var, copy);
        if (register_of(group->flow, var))
            add_assign(b, copy, zero_expr(b, var->type));
        else
            add_declare(b, copy->var, NULL);
    }
}

void add_in_lock_step(const Builder *b, const Group *group, GroupPosition position) {
    Spreader s = {group, position};
    Lanes mask = {0};
    for (unsigned lane = 0; lane < position.lanes; lane++) {
        make_lane_variables(&s, b, lane);
        mask.at[lane] =
            position.end && lane
                ? binary_expr(b, OP_LT, map_get(&s.values[lane], group->index), position.end)
                : bool_expr(b, true);
    }
    mask = saved_in_lanes(&s, b, "exists", &mask);
    add_list(&s, b, group->body, &mask);
}
