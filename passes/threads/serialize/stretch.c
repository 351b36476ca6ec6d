#include "passes/threads/serialize/stretch.h"

#include "ir/query.h"

static Arena *scratch(const Stretch *s) {
    return s->plan->flow->arena;
}

static void clear_deferred(Stretch *s) {
    s->deferred = (StmtList){0};
    s->deferred_usages = no_usages(scratch(s));
    s->deferred_effects = 0;
}

static void clear_work(Stretch *s) {
    s->rejoins = s->work = (StmtList){0};
    s->next_thread = NULL;
    s->is_masked = false;
    s->work_usages = no_usages(scratch(s));
    s->work_effects = 0;
}

Stretch stretch_start(const Plan *plan, StmtList *out, Location at) {
    Stretch s = {plan, {plan->module, out, at}, .wait_numbers = {plan->flow->arena}};
    size_t places = 2 * plan->variance->divergences.count;
    for (size_t i = 0; i < plan->variance->divergences.count; i++)
        places += plan->variance->divergences.at[i]->waits.count;
    Scalar width = places < UINT8_MAX ? SCALAR_U8 : SCALAR_U32;
    s.waiting = new_var(&s.out, "waiting", scalar_type(&s.out, width), STORAGE_LOCAL);
    s.someone_runs = true;
    clear_work(&s);
    clear_deferred(&s);
    return s;
}

static Expr *wait_number(Stretch *s, const FlowNode *place) {
    Expr *number = map_get(&s->wait_numbers, place);
    if (!number) {
        number = i32_expr(&s->out, (int32_t)s->wait_numbers.count + 1);
        map_put(&s->wait_numbers, place, number);
    }
    return number;
}

Stmt *stretch_wait(Stretch *s, const FlowNode *place) {
    StmtList list = {0};
    Builder b = builder_into(&s->out, &list);
    return add_assign(&b, var_expr(&b, s->waiting), wait_number(s, place));
}

static Expr *waits_at(const Stretch *s, Expr *number) {
    return binary_expr(&s->out, OP_EQ, var_expr(&s->out, s->waiting), number);
}

static Expr *is_running(const Stretch *s) {
    Expr *runs = waits_at(s, i32_expr(&s->out, 0));
    return s->exists ? binary_expr(&s->out, OP_LOGICAL_AND, s->exists, runs) : runs;
}

void stretch_rejoin(Stretch *s, const FlowNode *place) {
    if (s->work.first || s->deferred.first)
        stretch_close(s);
    Builder b = builder_into(&s->out, &s->rejoins);
    b = builder_under(&b, waits_at(s, wait_number(s, place)));
    add_assign(&b, var_expr(&b, s->waiting), i32_expr(&b, 0));
}

/* Recomputes what `usages` reads of earlier thread loops' values, each after its own inputs. */
static void recompute(const Stretch *s, const Builder *b, const Usages *usages, Map *present) {
    FOR_EACH(const Usage, usage, usages->all) {
        const Recipe *recipe = map_get(&s->plan->recipes, usage->var);
        if (!recipe || usage->uses & USE_WRITE || !set_add(present, usage->var))
            continue;
        Usages inputs = expr_usages(scratch(s), recipe->definition->assign.value);
        recompute(s, b, &inputs, present);
        stmts_append(b->list, copy_stmt(b, recipe->definition));
    }
}

static Builder under_guards(const Stretch *s, Builder b, const Guard *guard, Map *present) {
    if (!guard)
        return b;
    b = under_guards(s, b, guard->outer, present);
    Usages usages = expr_usages(scratch(s), guard->condition);
    recompute(s, &b, &usages, present);
    return builder_under(&b, guard->condition);
}

/* A variable that is set under a guard in one thread loop, and read under it in another, would seem
 * to be live from the kernel's start. A declaration says that it is not. */
static void start_lives(const Stretch *s, const Builder *b) {
    const Flow *flow = s->plan->flow;
    FOR_ALL_STMTS(stmt, s->work) {
        const Place *place = place_of(flow, stmt);
        const Register *reg =
            place && defined_var(stmt) ? register_of(flow, defined_var(stmt)) : NULL;
        if (reg && reg->definitions.at[0] == place && !enclosing(place, STMT_LOOP) &&
            !map_get(&s->plan->recipes, defined_var(stmt)))
            add_declare(b, defined_var(stmt), NULL);
    }
}

static Stmt *add_thread_loop(Stretch *s) {
    Builder b = s->out;
    b.at = (s->work.first ? s->work : s->rejoins).first->at;
    Stmt *loop = add_stmt(&b, STMT_THREADS);
    loop->body = s->rejoins;
    if (!s->work.first)
        return loop;
    Builder top = builder_into(&b, &loop->body);
    if (s->is_masked || s->guards)
        start_lives(s, &top);
    b = s->is_masked ? builder_under(&top, is_running(s)) : top;
    Map present = {scratch(s)};
    b = under_guards(s, b, s->guards, &present);
    recompute(s, &b, &s->work_usages, &present);
    stmts_splice(b.list, s->work);
    if (s->next_thread)
        add_label(&top, s->next_thread);
    return loop;
}

Stmt *stretch_close(Stretch *s) {
    Stmt *loop = s->work.first || s->rejoins.first ? add_thread_loop(s) : NULL;
    stmts_splice(s->out.list, s->deferred);
    clear_work(s);
    clear_deferred(s);
    return loop;
}

static bool is_set_by(const Usages *uniform, const Var *var) {
    return uses_of(uniform, var) & (USE_WRITE | USE_DECLARE);
}

/* Whether thread code and the deferred statements must keep their order. */
static bool depends_on_deferred(const Stretch *s, const Usages *usages, unsigned effects) {
    if (!s->deferred.first)
        return false;
    FOR_EACH(Usage, usage, usages->all) {
        const Recipe *recipe = map_get(&s->plan->recipes, usage->var);
        for (size_t j = 0; recipe && j < recipe->inputs.count; j++)
            if (is_set_by(&s->deferred_usages, recipe->inputs.at[j]))
                return true;
        if (is_set_by(&s->deferred_usages, usage->var))
            return true;
    }
    return effects & EFFECTS_IMPURE && s->deferred_effects & EFFECT_READ;
}

static bool leave_thread_loop(const Builder *b, Stmt *stmt, void *context) {
    Stretch *s = context;
    const Place *place = place_of(s->plan->flow, stmt);
    if (!place || !is_parting_jump(s->plan, place))
        return false;
    if (!s->next_thread)
        s->next_thread = new_label(b, "next_thread");
    stmts_append(b->list, stretch_wait(s, place->destination));
    add_goto(b, s->next_thread);
    s->someone_runs = false;
    return true;
}

void stretch_add_work(Stretch *s, Stmt *stmt, const FlowNode *node) {
    Usages usages = stmt_usages(scratch(s), stmt);
    unsigned effects = stmt_effects(stmt);
    /* With nothing deferred, no thread loop can end between an atomic's load and its store. */
    if (depends_on_deferred(s, &usages, effects) || (effects & EFFECT_ORDER && s->deferred.first)) {
        if (depends_on_deferred(s, &s->work_usages, s->work_effects)) {
            stretch_close(s);
        } else {
            stmts_splice(s->out.list, s->deferred);
            clear_deferred(s);
        }
    }
    if (!s->work.first)
        s->is_masked = s->plan->waiters[node->index] > 0;
    add_stmt_usages(&s->work_usages, stmt);
    s->work_effects |= effects;
    StmtList alone = {0};
    stmts_append(&alone, stmt);
    expand_stmts(s->plan->module, &alone, leave_thread_loop, s);
    stmts_splice(&s->work, alone);
}

void stretch_add_uniform(Stretch *s, Stmt *stmt) {
    add_stmt_usages(&s->deferred_usages, stmt);
    s->deferred_effects |= stmt_effects(stmt);
    stmts_append(&s->deferred, stmt);
}

void stretch_poll(Stretch *s, Var *any, const FlowNode *node) {
    if (s->work.first || s->deferred.first)
        stretch_close(s);
    add_assign(&s->out, var_expr(&s->out, any), bool_expr(&s->out, false));
    Builder b = builder_into(&s->out, &s->work);
    add_assign(&b, var_expr(&b, any), bool_expr(&b, true));
    s->is_masked = s->plan->waiters[node->index] > 0;
    stretch_close(s);
}
