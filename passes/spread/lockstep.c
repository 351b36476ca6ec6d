/* Writes out each statement for every lane before the next one, with all its loads before its
 * stores. Sound because threads are unordered between barriers.
 *
 *   if (i < n) b[i] = f(a[i])   =>   if (any) { load each; f of each; store each }
 *
 * Lanes that a condition turns off still compute, but touch no memory off chip and store nothing.
 * Only those accesses get two versions: a straight one for a full group, and a guarded one. */
#include "passes/analysis/affine.h"
#include "passes/spread/group.h"

enum { MAX_INLINED_NODES = 48 };

/* An expression for each lane. As a mask, each is a bool that nothing changes while it is in use.
 */
typedef struct {
    Expr *at[MAX_LANES];
} Lanes;

typedef struct {
    const Group *group;
    Stance stance;
    Map values[MAX_LANES]; /* what each varying variable is in the lane */
} Spreader;

#define FOR_ACTIVE_LANES(lane, s, mask)                                                            \
    for (unsigned(lane) = 0; (lane) < (s)->stance.lanes; (lane)++)                                 \
        if (!expr_is_int((mask)->at[lane], 0))

static void add_list(Spreader *s, const Builder *outer, StmtList list, const Lanes *mask);

static Expr *in_lane(const Spreader *s, const Builder *b, Expr *expr, unsigned lane) {
    return substitute(b, expr, &s->values[lane]);
}

static Expr *lane_temporary(const Builder *b, const char *name, unsigned lane, Type *type) {
    Var *var = new_var(b, arena_printf(b->module->arena, "%s_%u", name, lane), type, STORAGE_LOCAL);
    var->is_temporary = true;
    return var_expr(b, var);
}

/* Masks */

static bool is_certain(const Spreader *s, const Lanes *mask) {
    FOR_ACTIVE_LANES(lane, s, mask)
        if (mask->at[lane]->kind != EXPR_INT)
            return false;
    return true;
}

static bool repeats_earlier(const Lanes *lanes, unsigned lane, unsigned *earlier) {
    for (*earlier = 0; *earlier < lane; ++*earlier)
        if (lanes->at[*earlier] && expr_equal(lanes->at[*earlier], lanes->at[lane]))
            return true;
    return false;
}

/* Joins the lanes that can be on at all, with && or ||. */
static Expr *combined(const Spreader *s, const Builder *b, const Lanes *mask, BinaryOp op) {
    Expr *result = bool_expr(b, op == OP_LOGICAL_AND);
    unsigned earlier;
    FOR_ACTIVE_LANES(lane, s, mask)
        if (!repeats_earlier(mask, lane, &earlier))
            result = binary_expr(b, op, result, mask->at[lane]);
    return result;
}

/* Gives each value that is not a constant a variable, one for equal values. */
static Lanes saved(const Spreader *s, const Builder *b, const char *name, const Lanes *values) {
    Lanes result = *values;
    for (unsigned lane = 0, earlier; lane < s->stance.lanes; lane++) {
        Expr *value = values->at[lane];
        if (!value || value->kind == EXPR_INT || value->kind == EXPR_FLOAT)
            continue;
        if (repeats_earlier(values, lane, &earlier)) {
            result.at[lane] = result.at[earlier];
        } else {
            result.at[lane] = lane_temporary(b, name, lane, value->type);
            add_assign(b, result.at[lane], value);
        }
    }
    return result;
}

static Builder only_if(const Builder *b, Expr *condition) {
    return expr_is_int(condition, 1) ? *b : builder_into(b, &add_if(b, condition)->body);
}

/* Assigns in the lanes that are on. `otherwise`, if not NULL, is what the others get. */
static void add_guarded(const Spreader *s, const Builder *b, const Lanes *targets,
                        const Lanes *values, const Lanes *mask, Expr *otherwise) {
    Builder full = *b, partial = *b;
    if (!is_certain(s, mask)) {
        Stmt *branch = add_if(b, combined(s, b, mask, OP_LOGICAL_AND));
        full.list = &branch->body;
        partial.list = &branch->branch.otherwise;
        FOR_ACTIVE_LANES(lane, s, mask) {
            Builder on = otherwise ? partial : only_if(&partial, mask->at[lane]);
            add_assign(&on, targets->at[lane],
                       otherwise ? select_expr(b, mask->at[lane], values->at[lane], otherwise)
                                 : values->at[lane]);
        }
    }
    FOR_ACTIVE_LANES(lane, s, mask)
        add_assign(&full, targets->at[lane], values->at[lane]);
}

/* Values */

static bool is_within(const Spreader *s, const Builder *b, Expr *index, uint64_t length) {
    Affine form = affine_of(b, index, NULL);
    int64_t least = form.constant, most = form.constant;
    for (size_t i = 0; i < form.terms.count; i++) {
        const AffineTerm *term = &form.terms.at[i];
        const Expr *maximum =
            term->value->kind == EXPR_VAR ? map_get(s->stance.maxima, term->value->var) : NULL;
        if (!maximum || term->factor != (int16_t)term->factor)
            return false;
        *(term->factor < 0 ? &least : &most) += term->factor * maximum->integer.value;
    }
    return least >= 0 && most < (int64_t)length;
}

/* An index that is right if the lane is on, and within the array if it is not. */
static Expr *confined(const Spreader *s, const Builder *b, Expr *index, uint64_t length, Expr *on) {
    if (is_within(s, b, index, length))
        return index;
    if ((length & (length - 1)) == 0)
        return binary_expr(b, OP_AND, index, i32_expr(b, (int32_t)length - 1));
    return select_expr(b, on, index, zero_expr(b, index->type));
}

static Lanes substituted(const Spreader *s, const Builder *b, Expr *expr, const Lanes *mask) {
    Lanes result = {0};
    FOR_ACTIVE_LANES(lane, s, mask)
        result.at[lane] = in_lane(s, b, expr, lane);
    return result;
}

static Lanes evaluated_if_on(const Spreader *s, const Builder *b, Expr *expr, const Lanes *mask) {
    Lanes values = substituted(s, b, expr, mask), result = {0};
    FOR_ACTIVE_LANES(lane, s, mask)
        result.at[lane] = lane_temporary(b, "loaded", lane, expr->type);
    add_guarded(s, b, &result, &values, mask, zero_expr(b, expr->type));
    return result;
}

static bool evaluates_every_operand(const Expr *expr) {
    return expr->kind != EXPR_SELECT && expr->kind != EXPR_ADDRESS &&
           expr->kind != EXPR_AGGREGATE &&
           !(expr->kind == EXPR_BINARY && expr->binary.op >= OP_LOGICAL_AND);
}

/* Expressions that are safe in every lane, and right in those that are on. At least one is. */
static Lanes evaluated(const Spreader *s, const Builder *b, Expr *expr, const Lanes *mask) {
    enum { MAX_OPERANDS = 3 };
    if (is_certain(s, mask) || !differs_by_lane(s->group, expr) || is_harmless(expr))
        return substituted(s, b, expr, mask);
    size_t count = expr_operand_count(expr);
    bool is_element =
        expr->kind == EXPR_INDEX && is_on_chip_element(expr) && expr->index.base->type->length;
    if (!is_element &&
        (!is_harmless_operation(expr) || !evaluates_every_operand(expr) || count > MAX_OPERANDS ||
         (expr_is_lvalue(expr) && !is_on_chip_element(expr))))
        return evaluated_if_on(s, b, expr, mask);
    Lanes parts[MAX_OPERANDS], result = {0};
    for (size_t i = 0; i < count; i++)
        parts[i] = evaluated(s, b, expr_operand(expr, i), mask);
    FOR_ACTIVE_LANES(lane, s, mask) {
        Expr *operands[MAX_OPERANDS];
        for (size_t i = 0; i < count; i++)
            operands[i] = parts[i].at[lane];
        if (is_element && differs_by_lane(s->group, expr->index.index))
            operands[1] =
                confined(s, b, operands[1], expr->index.base->type->length, mask->at[lane]);
        result.at[lane] = rebuild_expr(b, expr, operands);
    }
    return result;
}

/* Statements */

static size_t node_count(const Expr *expr) {
    size_t nodes = 1;
    for (size_t i = 0, count = expr_operand_count(expr); i < count; i++)
        nodes += node_count(expr_operand(expr, i));
    return nodes;
}

static bool is_set_once(const Group *group, const Var *var) {
    const Stmt *only = register_of(group->flow, var) ? only_assignment(group->flow, var) : NULL;
    return only && !enclosing(place_of(group->flow, only), STMT_LOOP);
}

static bool is_steady(const Group *group, const Expr *expr) {
    if (expr->kind == EXPR_VAR && (uses_of(&group->flow->usages, expr->var) & USE_WRITE))
        return is_lane_private(group, expr->var) && is_set_once(group, expr->var);
    for (size_t i = 0, count = expr_operand_count(expr); i < count; i++)
        if (!is_steady(group, expr_operand(expr, i)))
            return false;
    return true;
}

/* An index that is set once becomes its value, so that constants fold in each lane. */
static bool inline_index(Spreader *s, const Builder *b, const Stmt *stmt) {
    const Var *var = defined_var(stmt);
    Expr *value = stmt->assign.value;
    if (!var || !type_is_integer(var->type) || !is_set_once(s->group, var) || !is_harmless(value) ||
        !is_steady(s->group, value) ||
        node_count(in_lane(s, b, value, s->stance.lanes - 1)) > MAX_INLINED_NODES)
        return false;
    for (unsigned lane = 0; lane < s->stance.lanes; lane++)
        map_put(&s->values[lane], var, in_lane(s, b, value, lane));
    return true;
}

static void add_private_assignment(Spreader *s, const Builder *b, const Stmt *stmt,
                                   const Lanes *mask) {
    const Var *var = defined_var(stmt);
    if (!set_has(&s->group->varying, var)) {
        add_assign(b, in_lane(s, b, stmt->assign.target, 0), in_lane(s, b, stmt->assign.value, 0));
        return;
    }
    if (inline_index(s, b, stmt))
        return;
    Lanes values = evaluated(s, b, stmt->assign.value, mask);
    bool keeps_old = set_has(&s->group->escaping, var);
    if (keeps_old && !is_certain(s, mask))
        values = saved(s, b, "next", &values);
    FOR_ACTIVE_LANES(lane, s, mask) {
        Expr *target = in_lane(s, b, stmt->assign.target, lane);
        add_assign(b, target,
                   keeps_old ? select_expr(b, mask->at[lane], values.at[lane], target)
                             : values.at[lane]);
    }
}

static void add_store(Spreader *s, const Builder *b, const Stmt *stmt, const Lanes *mask) {
    Expr *target = stmt->assign.target, *value = stmt->assign.value;
    if (!differs_by_lane(s->group, target) && !differs_by_lane(s->group, value)) {
        add_assign(b, in_lane(s, b, target, 0), in_lane(s, b, value, 0));
        return;
    }
    Lanes targets = substituted(s, b, target, mask);
    if (value->type->kind == TYPE_ARRAY) {
        Lanes arrays = substituted(s, b, value, mask);
        add_guarded(s, b, &targets, &arrays, mask, NULL);
        return;
    }
    Lanes values = evaluated(s, b, value, mask);
    if (value->kind != EXPR_VAR || !is_lane_private(s->group, value->var))
        values = saved(s, b, "value", &values);
    add_guarded(s, b, &targets, &values, mask, NULL);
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
            stmt->kind == STMT_ASSIGN ? is_lane_private(group, defined_var(stmt)) &&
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

/* Runs `list` under `mask`, if any of its lanes is on. */
static void add_masked(Spreader *s, const Builder *b, StmtList list, Lanes mask) {
    Expr *any = combined(s, b, &mask, OP_LOGICAL_OR);
    if (!list.first || expr_is_int(any, 0))
        return;
    if (is_cheap_to_idle(s->group, list)) {
        add_list(s, b, list, &mask);
        return;
    }
    Builder inner = only_if(b, any);
    if (expr_equal(any, combined(s, b, &mask, OP_LOGICAL_AND)))
        FOR_ACTIVE_LANES(lane, s, &mask)
            mask.at[lane] = bool_expr(b, true);
    add_list(s, &inner, list, &mask);
}

static void add_branch(Spreader *s, const Builder *b, const Stmt *stmt, const Lanes *mask) {
    Expr *condition = stmt->branch.condition;
    if (!differs_by_lane(s->group, condition)) {
        Stmt *branch = add_if(b, in_lane(s, b, condition, 0));
        add_list(s, &(Builder){b->module, &branch->body, b->at}, stmt->body, mask);
        add_list(s, &(Builder){b->module, &branch->branch.otherwise, b->at}, stmt->branch.otherwise,
                 mask);
        return;
    }
    Lanes truths = evaluated(s, b, condition, mask);
    Lanes then = narrowed(s, b, mask, &truths, true);
    then = saved(s, b, "on", &then);
    add_masked(s, b, stmt->body, then);
    add_masked(s, b, stmt->branch.otherwise, narrowed(s, b, mask, &then, false));
}

/* Goes round until every lane has left. */
static void add_uneven_loop(Spreader *s, const Builder *b, const Stmt *stmt, const Lanes *mask) {
    Lanes looping = *mask;
    FOR_ACTIVE_LANES(lane, s, mask) {
        looping.at[lane] = lane_temporary(b, "looping", lane, mask->at[lane]->type);
        add_assign(b, looping.at[lane], mask->at[lane]);
    }
    Stmt *loop = add_loop(b, NULL);
    loop->loop.name = stmt->loop.name;
    Builder body = builder_into(b, &loop->body);
    Lanes truths = evaluated(s, &body, stmt->loop.condition, &looping);
    truths = narrowed(s, b, &looping, &truths, true);
    FOR_ACTIVE_LANES(lane, s, mask)
        add_assign(&body, looping.at[lane], truths.at[lane]);
    Builder leave =
        only_if(&body, unary_expr(b, UNARY_NOT, combined(s, b, &looping, OP_LOGICAL_OR)));
    add_stmt(&leave, STMT_BREAK);
    add_list(s, &body, stmt->body, &looping);
    add_list(s, &body, stmt->loop.step, &looping);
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
        if (is_lane_private(s->group, var) && register_of(s->group->flow, var))
            add_private_assignment(s, b, stmt, mask);
        else if (stmt->kind == STMT_ASSIGN)
            add_store(s, b, stmt, mask);
        else if (stmt->kind == STMT_IF)
            add_branch(s, b, stmt, mask);
        else if (stmt->kind == STMT_LOOP && stmt->loop.condition &&
                 differs_by_lane(s->group, stmt->loop.condition))
            add_uneven_loop(s, b, stmt, mask);
        else if (stmt->kind == STMT_LOOP)
            add_common_loop(s, b, stmt, mask);
    }
}

/* A lane that sits out a first assignment keeps its old value, which must then be a defined one. */
static void make_lane_variables(Spreader *s, const Builder *b, unsigned lane) {
    const Group *group = s->group;
    s->values[lane] = (Map){b->module->arena};
    map_put(&s->values[lane], group->index,
            binary_expr(b, OP_ADD, s->stance.first, int_expr(b, s->stance.first->type, lane)));
    for (size_t i = 0; i < group->flow->usages.all.count; i++) {
        const Var *var = group->flow->usages.all.at[i]->var;
        if (var == group->index || !set_has(&group->varying, var))
            continue;
        Expr *copy = lane_temporary(b, var->name, lane, var->type);
        map_put(&s->values[lane], var, copy);
        if (register_of(group->flow, var))
            add_assign(b, copy, zero_expr(b, var->type));
        else
            add_declare(b, copy->var, NULL);
    }
}

void add_in_lock_step(const Builder *b, const Group *group, Stance stance) {
    Spreader s = {group, stance};
    Lanes mask = {0};
    for (unsigned lane = 0; lane < stance.lanes; lane++) {
        make_lane_variables(&s, b, lane);
        mask.at[lane] =
            stance.end && lane
                ? binary_expr(b, OP_LT, map_get(&s.values[lane], group->index), stance.end)
                : bool_expr(b, true);
    }
    mask = saved(&s, b, "exists", &mask);
    add_list(&s, b, group->body, &mask);
}
