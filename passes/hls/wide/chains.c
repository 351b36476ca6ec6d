/* A port answers in order. So if a load needs the answer to another of the same port, the next
 * thread's first load must wait for both. A barrier between them gives each a pipeline of its own.
 *
 *   v = next[next[i]];    =>    at = next[i];  __syncthreads();  v = next[at]; */
#include "ir/query.h"
#include "passes/analysis/dependences.h"
#include "passes/hls/wide/linear.h"

/* A bit for each port whose answer, in the present phase, something waits for. */
typedef uint64_t Waits;

typedef struct {
    Design *d;
    Map waits;     /* of each local */
    Waits control; /* of the branches round the statement */
} Splitter;

static bool is_single_load(const Expr *expr) {
    return expr->kind != EXPR_VAR && expr_is_lvalue(expr) && is_off_chip(access_root(expr));
}

static Waits port_bit(const Design *d, const Expr *load) {
    size_t i = 0;
    while (i < d->ports.count && d->ports.at[i]->memory != access_root(load))
        i++;
    return (Waits)1 << i % 64;
}

static Waits waits_of(Splitter *s, Expr *expr, Waits control, bool *is_chained);

static Waits waits_of_path(Splitter *s, Expr *lvalue, Waits control, bool *is_chained) {
    Waits waits = 0;
    for (; lvalue->kind == EXPR_INDEX || lvalue->kind == EXPR_MEMBER;
         lvalue = expr_operand(lvalue, 0))
        if (lvalue->kind == EXPR_INDEX)
            waits |= waits_of(s, lvalue->index.index, control, is_chained);
    return waits;
}

static Waits waits_of(Splitter *s, Expr *expr, Waits control, bool *is_chained) {
    if (expr->kind == EXPR_VAR) {
        const Waits *own = map_get(&s->waits, expr->var);
        return own ? *own : 0;
    }
    if (is_single_load(expr)) {
        Waits waits = control | waits_of_path(s, expr, control, is_chained);
        *is_chained |= (waits & port_bit(s->d, expr)) != 0;
        return waits | port_bit(s->d, expr);
    }
    Waits waits = 0;
    for (size_t i = 0; i < expr_operand_count(expr); i++) {
        waits |= waits_of(s, expr_operand(expr, i), control, is_chained);
        control |= i == 0 && expr_short_circuits(expr) ? waits : 0;
    }
    return waits;
}

static Expr *with_loads_apart(const Builder *b, Expr *expr, void *context);

static Expr *with_path_apart(const Builder *b, Expr *lvalue) {
    if (lvalue->kind != EXPR_INDEX && lvalue->kind != EXPR_MEMBER)
        return lvalue;
    Expr *operands[2] = {with_path_apart(b, expr_operand(lvalue, 0))};
    if (lvalue->kind == EXPR_INDEX)
        operands[1] = with_loads_apart(b, lvalue->index.index, NULL);
    return rebuild_expr(b, lvalue, operands);
}

/* Gives each load a statement of its own, under the conditions that it had. */
static Expr *with_loads_apart(const Builder *b, Expr *expr, void *context) {
    if (!find_expr(expr, is_single_load))
        return expr;
    if (is_single_load(expr))
        return add_local(b, arena_printf(b->module->arena, "%s_value", access_root(expr)->name),
                         with_path_apart(b, expr));
    if (expr_is_lvalue(expr))
        return with_path_apart(b, expr);
    if (!expr_short_circuits(expr))
        return rewrite_operands(b, expr, with_loads_apart, context);
    Expr *test = with_loads_apart(b, expr_operand(expr, 0), context);
    Expr *result = new_local_expr(b, expr->kind == EXPR_SELECT ? "chosen" : "holds", expr->type);
    Arms arms = add_arms(b, test);
    for (int is_then = 0; is_then < 2; is_then++) {
        const Builder *arm = is_then ? &arms.then : &arms.otherwise;
        Expr *value = expr->kind == EXPR_SELECT ? expr_operand(expr, 2 - is_then)
                      : (expr->binary.op == OP_LOGICAL_AND) == is_then ? expr->binary.right
                                                                       : bool_expr(b, is_then);
        add_assign(arm, result, with_loads_apart(arm, value, context));
    }
    return result;
}

static Expr **value_of(Stmt *stmt) {
    return stmt->kind == STMT_ASSIGN ? &stmt->assign.value
           : stmt->kind == STMT_IF   ? &stmt->branch.condition
                                     : NULL;
}

static Waits waits_of_statement(Splitter *s, Stmt *stmt, bool *is_chained) {
    Waits waits = s->control | waits_of(s, *value_of(stmt), s->control, is_chained);
    if (stmt->kind == STMT_ASSIGN)
        waits |= waits_of_path(s, stmt->assign.target, s->control, is_chained);
    return waits;
}

static void start_phase(Splitter *s) {
    s->waits = (Map){arena_of(s->d)};
    s->control = 0;
}

static void split_list(Splitter *s, StmtList *list);

static void split_arms(Splitter *s, Stmt *branch, Waits waits) {
    Waits outer = s->control;
    s->control = waits;
    split_list(s, &branch->body);
    split_list(s, &branch->branch.otherwise);
    s->control &= outer;
}

static void split_statement(Splitter *s, const Builder *b, Stmt *stmt) {
    bool has_own_chain = false, is_chained = false;
    waits_of_statement(&(Splitter){s->d, {arena_of(s->d)}}, stmt, &has_own_chain);
    if (has_own_chain) {
        StmtList loads = {0};
        Builder before = {b->module, &loads, stmt->at};
        *value_of(stmt) = with_loads_apart(&before, *value_of(stmt), NULL);
        if (stmt->kind == STMT_ASSIGN)
            stmt->assign.target = with_path_apart(&before, stmt->assign.target);
        split_list(s, &loads);
        stmts_splice(b->list, loads);
    }
    Waits waits = waits_of_statement(s, stmt, &is_chained);
    if (is_chained) {
        add_barrier(b);
        start_phase(s);
        waits = waits_of_statement(s, stmt, &is_chained);
    }
    stmts_append(b->list, stmt);
    if (stmt->kind == STMT_IF)
        split_arms(s, stmt, waits);
    else if (lvalue_owner(stmt->assign.target))
        *MAP_ENTRY(&s->waits, lvalue_owner(stmt->assign.target), Waits) |= waits;
}

static void split_list(Splitter *s, StmtList *list) {
    StmtList all = stmts_take_all(list);
    Builder b = builder_into(&s->d->b, list);
    DRAIN_STMTS(stmt, all) {
        if (value_of(stmt)) {
            split_statement(s, &b, stmt);
            continue;
        }
        stmts_append(list, stmt);
        bool is_rolled = stmt->kind == STMT_LOOP && stmt->loop.hints.unroll != UNROLL_FULLY;
        if (is_rolled) {
            start_phase(s);
            split_list(s, &stmt->body);
        }
        if (is_rolled || stmt_is_builtin(stmt, BUILTIN_BARRIER))
            start_phase(s);
    }
}

static bool is_volatile(const Expr *expr) {
    return expr->is_volatile;
}

/* An atomic, or a replica's update, must stay within one phase. */
void split_load_chains(Design *d) {
    StmtList *body = &d->function->body;
    if (!d->replicas.count && !find_list_expr(*body, is_volatile) &&
        !list_contains_kind(*body, STMT_GOTO) && !list_contains_kind(*body, STMT_SWITCH))
        split_list(&(Splitter){d, {arena_of(d)}}, body);
}
