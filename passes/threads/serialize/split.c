/* Splits a kernel into thread loops at its barriers.
 *
 * Uniform control stays outside the loops. Where threads part company round a barrier, the block
 * runs every side in turn, and the threads that are not on that side sit it out: they fail a guard
 * that each loop tests again, or they wait, as their `waiting` number says, for a later place.
 * No one thread ever decides for the block, since it may be among those. */
#include "ir/query.h"
#include "passes/threads/serialize/serialize.h"
#include "passes/threads/serialize/stretch.h"
#include "passes/transform/finish/finish.h"

/* Past this, the next test for a running thread follows the last rather than nest within it. */
enum { MAX_NESTED_POLLS = 3 };

static void split_list(Stretch *s, StmtList list);

static const Place *place_in(const Stretch *s, const Stmt *stmt) {
    return place_of(s->plan->flow, stmt);
}

/* What is known of a block-level statement, from the statements within it. */
typedef struct {
    bool needs_threads; /* it holds more than the block's own arithmetic */
    bool loses_threads; /* some may jump beyond it */
    bool is_continued;  /* by the whole block */
    bool is_broken;     /* by only some threads */
} Survey;

static Survey survey_of(const Stretch *s, Stmt *stmt) {
    const Place *whole = place_in(s, stmt);
    Survey survey = {0};
    FOR_ALL_STMTS(inner, stmt) {
        const Place *place = place_in(s, inner);
        bool leaves = place->destination && !place_covers(whole, place->destination);
        survey.needs_threads |= !is_block_level(s->plan, place) || is_sync_stmt(inner) || leaves ||
                                inner->kind == STMT_LABEL ||
                                divergence_of(s->plan->variance, place);
        if (is_parting_jump(s->plan, place)) {
            survey.loses_threads |= leaves;
            survey.is_broken |= place->destination == whole->after;
        } else if (place->destination) {
            survey.is_continued |= place->destination == whole->middle;
        }
    }
    return survey;
}

static bool is_hazard(const Expr *expr) {
    return hazard_of(expr) & ~HAZARD_CONVERSION || expr->kind == EXPR_CALL;
}

/* Whether running this for no thread at all could fault, or never end. */
static bool is_hazardous(Stmt *stmt, bool with_contents) {
    if (with_contents)
        return contains_kind(stmt, STMT_LOOP) || find_stmt_expr(stmt, is_hazard);
    return stmt->kind == STMT_LOOP || (stmt_input(stmt) && find_expr(stmt_input(stmt), is_hazard));
}

static Var *new_poll(const Stretch *s) {
    Var *any = new_var(&s->out, "any_running", scalar_type(&s->out, SCALAR_BOOL), STORAGE_LOCAL);
    any->is_block_wide = true;
    return any;
}

static void split_into(Stretch *s, StmtList *list) {
    StmtList *outer = s->out.list, source = stmts_take_all(list);
    s->out.list = list;
    split_list(s, source);
    stretch_close(s);
    s->out.list = outer;
}

static void rejoin_if_awaited(Stretch *s, const FlowNode *node) {
    if (set_has(&s->plan->awaited, node))
        stretch_rejoin(s, node);
}

/* Running threads for which `condition` is false go and wait at `place`. */
static void wait_unless(Stretch *s, Expr *condition, const FlowNode *place, const FlowNode *at) {
    Stmt *test = new_stmt(&s->out, STMT_IF);
    test->branch.condition = unary_expr(&s->out, UNARY_NOT, condition);
    stmts_append(&test->body, stretch_wait(s, place));
    stretch_add_work(s, test, at);
}

static void split_side(Stretch *s, StmtList side) {
    s->someone_runs = false;
    split_list(s, side);
}

static void split_guarded(Stretch *s, Expr *condition, StmtList side) {
    stretch_close(s);
    Guard guard = {condition, s->guards};
    s->guards = &guard;
    split_side(s, side);
    stretch_close(s);
    s->guards = guard.outer;
}

static void split_divergent_if(Stretch *s, const Place *place) {
    const Stmt *stmt = place->stmt;
    Expr *condition = stmt->branch.condition;
    if (set_has(&s->plan->guards, place)) {
        split_guarded(s, condition, stmt->body);
        split_guarded(s, unary_expr(&s->out, UNARY_NOT, condition), stmt->branch.otherwise);
        return;
    }
    bool has_else = stmt->branch.otherwise.first;
    wait_unless(s, condition, has_else ? place->middle : place->after, place->before);
    stretch_close(s);
    split_side(s, stmt->body);
    if (has_else) {
        stretch_add_work(s, stretch_wait(s, place->after), place->middle);
        stretch_rejoin(s, place->middle);
        split_side(s, stmt->branch.otherwise);
    }
    stretch_rejoin(s, place->after);
}

/* Every thread goes to wait at its own case, and the block then runs through all of them. */
static void split_divergent_switch(Stretch *s, const Place *place) {
    Stmt *dispatch = new_stmt(&s->out, STMT_SWITCH);
    dispatch->value = place->stmt->value;
    Builder b = builder_into(&s->out, &dispatch->body);
    bool has_default = false;
    FOR_STMTS(stmt, place->stmt->body) {
        if (stmt->kind != STMT_CASE)
            continue;
        has_default |= !stmt->value;
        add_stmt(&b, STMT_CASE)->value = stmt->value;
        stmts_append(b.list, stretch_wait(s, place_in(s, stmt)->before));
        add_stmt(&b, STMT_BREAK);
    }
    if (!has_default) {
        add_stmt(&b, STMT_CASE);
        stmts_append(b.list, stretch_wait(s, place->after));
    }
    stretch_add_work(s, dispatch, place->before);
    stretch_close(s);
    /* A `break` that the whole block takes needs something to leave. */
    Stmt *once = add_loop(&s->out, bool_expr(&s->out, false));
    once->loop.test_last = true;
    once->body = place->stmt->body;
    s->someone_runs = false;
    split_into(s, &once->body);
    stretch_rejoin(s, place->after);
}

static bool is_uniform_step(const Stretch *s, StmtList step) {
    FOR_STMTS(stmt, step)
        if (stmt->kind != STMT_ASSIGN || !is_block_level(s->plan, place_in(s, stmt)) ||
            (!s->someone_runs && is_hazardous(stmt, true)))
            return false;
    return true;
}

/* The block goes round until the condition fails, or no thread is left in the loop. */
static void split_loop(Stretch *s, const Place *place, const Survey *survey) {
    Stmt *loop = place->stmt;
    Expr *varying = divergence_of(s->plan->variance, place) ? loop->loop.condition : NULL;
    Var *any = varying || survey->loses_threads || survey->is_broken ? new_poll(s) : NULL;
    StmtList *outer = s->out.list, body = loop->body, step = loop->loop.step;
    loop->body = loop->loop.step = (StmtList){0};
    if (any && !loop->loop.test_last) {
        if (varying)
            wait_unless(s, varying, place->after, place->before);
        stretch_poll(s, any, place->middle);
    }
    stretch_close(s);
    stmts_append(outer, loop);

    s->out.list = &loop->body;
    s->someone_runs = true;
    split_list(s, body);
    s->someone_runs = !any;
    if (survey->is_continued) {
        stretch_close(s);
        s->out.list = &loop->loop.step;
    }
    rejoin_if_awaited(s, place->middle);
    if (!varying && is_uniform_step(s, step)) {
        if (any)
            stretch_poll(s, any, place->middle);
        stretch_close(s);
        stmts_splice(&loop->loop.step, step);
    } else {
        split_list(s, step);
        if (varying)
            wait_unless(s, varying, place->after, place->middle);
        if (any)
            stretch_poll(s, any, place->middle);
        stretch_close(s);
    }
    s->out.list = outer;

    if (any) {
        Expr *running = var_expr(&s->out, any), *uniform = varying ? NULL : loop->loop.condition;
        loop->loop.condition =
            uniform ? binary_expr(&s->out, OP_LOGICAL_AND, running, uniform) : running;
    }
    if (varying || survey->is_broken)
        stretch_rejoin(s, place->after);
}

static void split_burst(Stretch *s, const Place *place) {
    Stmt *burst = place->stmt;
    stretch_close(s);
    DRAIN_STMTS(stmt, burst->body)
        stretch_add_work(s, stmt, place->before);
    Stmt *loop = stretch_close(s);
    if (loop) {
        loop->threads.is_burst = true;
        loop->threads.width = burst->burst.size;
    }
}

static void split_uniform_construct(Stretch *s, const Place *place) {
    bool someone_runs = s->someone_runs;
    stretch_close(s);
    stmts_append(s->out.list, place->stmt);
    FOR_OWN_LISTS(inner, place->stmt) {
        s->someone_runs = someone_runs;
        split_into(s, inner);
    }
    rejoin_if_awaited(s, place->after);
}

static void split_construct(Stretch *s, const Place *place, const Survey *survey) {
    StmtKind kind = place->stmt->kind;
    bool diverges = divergence_of(s->plan->variance, place);
    bool someone_runs = s->someone_runs;
    if (stmt_is_builtin(place->stmt, BUILTIN_BARRIER))
        stretch_close(s);
    else if (kind == STMT_LOOP)
        split_loop(s, place, survey);
    else if (kind == STMT_BURST)
        split_burst(s, place);
    else if (kind == STMT_IF && diverges)
        split_divergent_if(s, place);
    else if (kind == STMT_SWITCH && diverges)
        split_divergent_switch(s, place);
    else
        split_uniform_construct(s, place);
    s->someone_runs = someone_runs && !survey->loses_threads;
}

static void split_label(Stretch *s, const Place *place) {
    bool is_divergent_case = place->target && divergence_of(s->plan->variance, place->target);
    stretch_close(s);
    if (!is_divergent_case)
        stmts_append(s->out.list, place->stmt);
    if (is_divergent_case || set_has(&s->plan->awaited, place->before))
        stretch_rejoin(s, place->before);
    s->someone_runs = !s->guards && !s->plan->waiters[place->after->index];
}

/* What follows runs only if there is a thread to run it for. */
static void require_someone(Stretch *s, const Place *place) {
    Var *any = new_poll(s);
    stretch_poll(s, any, place->before);
    s->out.list = &add_if(&s->out, var_expr(&s->out, any))->body;
    s->someone_runs = true;
}

static void split_block_stmt(Stretch *s, const Place *place) {
    Stmt *stmt = place->stmt;
    Survey survey = survey_of(s, stmt);
    bool tests_threads = divergence_of(s->plan->variance, place);
    if (!s->someone_runs &&
        (!tests_threads || stmt->kind == STMT_BURST || stmt->kind == STMT_LOOP) &&
        is_hazardous(stmt, !survey.needs_threads))
        require_someone(s, place);
    if (survey.needs_threads)
        split_construct(s, place, &survey);
    else
        stretch_add_uniform(s, stmt);
}

static void split_list(Stretch *s, StmtList list) {
    StmtList *home = s->out.list;
    unsigned polls = 0;
    DRAIN_STMTS(stmt, list) {
        const Place *place = place_in(s, stmt);
        s->out.at = stmt->at;
        if (stmt->kind == STMT_PRAGMA && !s->work.first) {
            stmts_append(s->out.list, stmt);
        } else if (!is_block_level(s->plan, place)) {
            stretch_add_work(s, stmt, place->before);
        } else if (stmt->kind == STMT_LABEL || stmt->kind == STMT_CASE) {
            stretch_close(s);
            s->out.list = home;
            split_label(s, place);
        } else {
            if (polls >= MAX_NESTED_POLLS && !s->someone_runs) {
                stretch_close(s);
                s->out.list = home;
            }
            const StmtList *before = s->out.list;
            split_block_stmt(s, place);
            polls = s->out.list == home ? 0 : before == home ? 1 : polls + (s->out.list != before);
        }
    }
    if (s->out.list != home) {
        stretch_close(s);
        s->out.list = home;
        s->someone_runs = false;
    }
}

static void start_all_running(const Stretch *s, StmtList *body) {
    Stmt *loop = new_stmt(&s->out, STMT_THREADS);
    if (body->first && body->first->kind == STMT_THREADS && !body->first->threads.is_burst)
        loop = stmts_take_first(body);
    StmtList start = {0};
    Builder b = builder_into(&s->out, &start);
    stmts_prepend(&loop->body, add_assign(&b, var_expr(&b, s->waiting), i32_expr(&b, 0)));
    stmts_prepend(body, loop);
}

void build_thread_loops(Module *module, Kernel *kernel, const PassOptions *options) {
    (void)options;
    StmtList *body = &kernel->function->body;
    Flow *flow = flow_analyze(body);
    const Variance *variance = classify_variance(module, kernel, flow);
    const Plan *plan = plan_serialization(module, variance);
    if (plan) {
        Stretch s = stretch_start(plan, NULL, kernel->function->at);
        s.exists = kernel->bound.thread_exists;
        split_into(&s, body);
        start_all_running(&s, body);
        remove_dead_code(module, body);
    }
    flow_destroy(flow);
}
