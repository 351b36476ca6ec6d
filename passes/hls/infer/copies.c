/* A copy is a statement that moves data between global and on-chip memory and computes nothing
 * but addresses. Giving it a thread loop of its own keeps each thread's order of accesses. */
#include "ir/query.h"
#include "passes/analysis/flow.h"
#include "passes/hls/infer/steps.h"

typedef struct {
    Builder b;
    const Flow *flow; /* of the thread loop's body */
    Map addresses;    /* scalars that any thread loop can work out again */
    bool has_bursts; /* without them, a value that its own thread uses is best left in a register */
} Splitter;

static bool is_available(const Splitter *s, const Var *var) {
    return set_has(&s->addresses, var) ||
           (var->storage != STORAGE_SHARED && !is_global_memory(var) &&
            !(uses_of(&s->flow->usages, var) & (USE_WRITE | USE_DECLARE)));
}

static bool can_repeat(const Splitter *s, Expr *expr) {
    FOR_EACH(Usage, usage, expr_usages(s->flow->arena, expr).all)
        if (!is_available(s, usage->var))
            return false;
    return true;
}

static void find_addresses(Splitter *s) {
    FOR_EACH(Place, place, s->flow->places) {
        const Var *var = defined_var(place->stmt);
        if (var && type_is_integer(var->type) && only_assignment(s->flow, var) &&
            is_set_once(s->flow, var) && !enclosing(place, STMT_SWITCH) &&
            can_repeat(s, place->stmt->assign.value))
            set_add(&s->addresses, var);
    }
}

static bool computes(const Expr *expr) {
    return expr->kind == EXPR_CALL || (expr->kind == EXPR_BINARY && expr->type->kind == TYPE_FLOAT);
}

/* A scalar that is loaded is data, not an address. */
static bool works_on_data(const Stmt *stmt) {
    return stmt->kind == STMT_ASSIGN &&
           (defined_var(stmt) ? expr_effects(stmt->assign.value) & EFFECT_READ
                              : without_casts(stmt->assign.value)->kind == EXPR_BINARY);
}

static bool is_copy(const Splitter *s, Stmt *stmt, bool fetches) {
    bool moves = false;
    if (find_stmt(stmt, works_on_data) || find_stmt_expr(stmt, computes))
        return false;
    Usages usages = stmt_usages(s->flow->arena, stmt);
    FOR_EACH(const Usage, usage, usages.all) {
        const Var *var = usage->var;
        bool fits;
        if (is_global_memory(var)) {
            fits = memory_uses(usage) == (fetches ? USE_LOAD : USE_STORE);
            moves = true;
        } else if (var->storage == STORAGE_SHARED || (var->is_slots && !fetches)) {
            fits = usage->uses == (fetches ? USE_WRITE : USE_READ) &&
                   (s->has_bursts || uses_of(&s->flow->usages, var) == usage->uses);
        } else if (usage->uses & (USE_WRITE | USE_DECLARE)) {
            fits = register_of(s->flow, var) && !var->is_block_wide &&
                   usage->mentions == mentions_of(&s->flow->usages, var);
        } else {
            fits = is_available(s, var);
        }
        if (!fits)
            return false;
    }
    return moves;
}

static bool is_guard(const Splitter *s, const Stmt *stmt) {
    return stmt->kind == STMT_IF && !stmt->branch.otherwise.first &&
           can_repeat(s, stmt->branch.condition);
}

/* The first statement with effects, or else the last statement if it has some. */
static Stmt *next_to_move(StmtList list, bool fetches) {
    FOR_STMTS(stmt, list)
        if (stmt_effects(stmt) & ~EFFECT_PER_THREAD && (fetches || !stmt->next))
            return stmt;
    return NULL;
}

/* Moves the first, or the last, statement that has effects to `out` if it is a copy, together with
 * the addresses and guards that lead to it. */
static bool take_copy(const Splitter *s, StmtList *list, bool fetches, StmtList *out) {
    Stmt *found = next_to_move(*list, fetches);
    if (!found)
        return false;
    for (Stmt *stmt = list->first; stmt != found; stmt = stmt->next)
        if (stmt->kind == STMT_ASSIGN && defined_var(stmt) &&
            set_has(&s->addresses, defined_var(stmt)))
            stmts_append(out, copy_stmt(&s->b, stmt));
    StmtList inner = {0};
    if (is_guard(s, found) && take_copy(s, &found->body, fetches, &inner)) {
        add_if(&(Builder){s->b.module, out, found->at}, found->branch.condition)->body = inner;
        return true;
    }
    if (!is_copy(s, found, fetches))
        return false;
    stmts_remove(list, found);
    stmts_append(out, found);
    return true;
}

static Stmt *as_burst(const Inference *in, StmtList body) {
    Stmt *innermost = body.last;
    while (innermost->kind == STMT_IF && innermost->body.last)
        innermost = innermost->body.last;
    Builder b = {in->b.module, NULL, innermost->at};
    Stmt *burst = new_stmt(&b, STMT_THREADS);
    burst->body = body;
    burst->threads.is_burst = true;
    burst->threads.width = block_extent(&b, in->kernel, 0);
    return burst;
}

static bool take_whole_copy(const Splitter *s, const Inference *in, Stmt *threads, bool fetches,
                            StmtList *out) {
    Stmt *loop = next_to_move(threads->body, fetches);
    if (!loop || loop->kind != STMT_LOOP)
        return false;
    for (Stmt *stmt = threads->body.first; stmt != loop; stmt = stmt->next)
        if (contains_jump(stmt))
            return false;
    Definitions definitions = definitions_in(s->b.module, s->flow, NULL);
    definitions.outer = in->sizes;
    if (!as_whole_copy(in, threads, loop, &definitions, fetches, out))
        return false;
    stmts_remove(&threads->body, loop);
    return true;
}

static Stmt *take_transfer(const Splitter *s, const Inference *in, Stmt *threads, bool fetches) {
    StmtList transfer = {0}, copy = {0};
    if (!take_whole_copy(s, in, threads, fetches, &transfer) &&
        take_copy(s, &threads->body, fetches, &copy))
        stmts_append(&transfer, as_burst(in, copy));
    return transfer.first;
}

void split_off_copies(const Inference *in, Stmt *threads, Transfers *transfers) {
    if (contains_kind(threads, STMT_GOTO) || in->kernel->threads_communicate)
        return;
    Flow *flow = flow_analyze(&threads->body);
    Splitter s = {in->b, flow, {flow->arena}, !in->options->tool.lacks_bursts};
    find_addresses(&s);
    for (Stmt *fetch; (fetch = take_transfer(&s, in, threads, true));)
        stmts_append(&transfers->fetches, fetch);
    for (Stmt *write; (write = take_transfer(&s, in, threads, false));)
        stmts_prepend(&transfers->writes, write);
    flow_destroy(flow);
}
