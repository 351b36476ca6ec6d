/* Unroll-and-jam of a block's rows.
 *
 *   for y: for k: s += f(y, k)    =>    for y by 2: for k: { s += f(y, k); s2 += f(y + 1, k); }
 *
 * A sum is a chain of additions, each of which waits for the last, and a narrow gang has too few
 * chains to keep the processor busy. Sound because threads may interleave between barriers. If a
 * guard on the row does not hold for them all, they run one after another as before. */
#include "passes/cpu/jam.h"

#include "ir/query.h"
#include "passes/cpu/vector.h"

enum {
    MOST_ROWS = 4,
    BYTES_IN_FLIGHT = 256, /* of sums: half of AVX2's registers */
    MAX_LOOP_NODES = 150,
    MAX_JAMMED_NODES = 2000,
};

typedef struct {
    Builder b;
    const Usages *outside;
    const Var *first;
    Map by_row; /* the variables whose values may differ between rows */
    unsigned rows;
    Map names[MOST_ROWS]; /* of those, in each row */
    Expr *is_done;        /* NULL until a guard needs it */
} Jammer;

static bool is_own(const Jammer *j, const Var *var) {
    return var->storage == STORAGE_LOCAL && var != j->first && !uses_of(j->outside, var);
}

static bool differs(const Jammer *j, Expr *value) {
    FOR_ALL_EXPRS(expr, value)
        if (expr->kind == EXPR_VAR && set_has(&j->by_row, expr->var))
            return true;
    return expr_effects(value) & ~EFFECT_PER_THREAD;
}

static bool is_jammable(const Jammer *j, const Stmt *stmt) {
    return stmt->kind == STMT_LOOP && stmt->loop.condition && !stmt->loop.test_last &&
           !differs(j, stmt->loop.condition) && !has_loose(stmt->body, STMT_BREAK) &&
           !(list_effects(stmt->body) & EFFECT_ORDER);
}

static bool is_guard(const Stmt *stmt) {
    return stmt->kind == STMT_IF && !stmt->next && list_contains_kind(stmt->body, STMT_LOOP);
}

static void mark_all(Jammer *j, Stmt *stmt) {
    FOR_EACH(Usage, usage, stmt_usages(j->by_row.arena, stmt).all)
        if (usage->uses & (USE_WRITE | USE_LEND | USE_DECLARE) && is_own(j, usage->var))
            set_add(&j->by_row, usage->var);
}

/* Whether the rows share one copy of the statement. */
static bool is_common(const Jammer *j, const Stmt *stmt) {
    const Var *var = stmt->kind == STMT_CALL ? NULL : defined_var(stmt);
    return var && is_own(j, var) && !set_has(&j->by_row, var) &&
           (type_is_scalar(var->type) || var->type->lanes) &&
           !(stmt_input(stmt) && differs(j, stmt_input(stmt)));
}

static bool is_prefetch(const Stmt *stmt) {
    const Builtin *builtin = stmt_builtin(stmt);
    return builtin && builtin->op == BUILTIN_NATIVE &&
           ((const VectorCall *)builtin)->op == VECTOR_PREFETCH;
}

/* Whether running it a second time does no harm. */
static bool is_repeatable(const Jammer *j, Stmt *stmt) {
    return is_prefetch(stmt) || (defined_var(stmt) && is_own(j, defined_var(stmt)) &&
                                 !(stmt_effects(stmt) & EFFECTS_IMPURE));
}

typedef struct {
    uint64_t bytes; /* of the sums of the jammed loop that has the most */
    bool has_large_loop;
} Sums;

static void weigh_loop(const Stmt *loop, Sums *sums) {
    uint64_t bytes = 0;
    FOR_STMTS(stmt, loop->body) {
        const Var *var = stmt->kind == STMT_ASSIGN ? defined_var(stmt) : NULL;
        if (var && var->type->lanes && var->type->lane->kind == TYPE_FLOAT &&
            expr_mentions(stmt->assign.value, var))
            bytes += var->type->size;
    }
    sums->bytes = bytes > sums->bytes ? bytes : sums->bytes;
    sums->has_large_loop |= bytes && count_nodes(loop->body) > MAX_LOOP_NODES;
}

/* Walks the code as add_jammed will. While `is_fresh`, the rows can still start again. */
static void classify(Jammer *j, StmtList list, bool is_fresh, Sums *sums) {
    FOR_STMTS(stmt, list) {
        if (is_jammable(j, stmt)) {
            weigh_loop(stmt, sums);
            classify(j, stmt->body, false, sums);
            classify(j, stmt->loop.step, false, sums);
        } else if (is_fresh && is_guard(stmt)) {
            classify(j, stmt->body, true, sums);
        } else if (!is_common(j, stmt)) {
            mark_all(j, stmt);
        }
        is_fresh &= is_repeatable(j, stmt);
    }
}

static void add_copies(const Jammer *j, const Builder *b, Stmt *stmt) {
    for (unsigned row = 0; row < j->rows; row++) {
        Stmt *copy = copy_stmt(b, stmt);
        substitute_stmt(b, copy, &j->names[row]);
        stmts_append(b->list, copy);
    }
}

static void add_jammed(Jammer *j, const Builder *b, StmtList list, bool is_fresh);

static void add_guarded(Jammer *j, const Builder *b, const Stmt *guard) {
    Expr *all = bool_expr(b, true), *condition = guard->branch.condition;
    for (unsigned row = 0; row < (differs(j, condition) ? j->rows : 1); row++)
        all = binary_expr(b, OP_LOGICAL_AND, all, substitute(b, condition, &j->names[row]));
    if (!j->is_done)
        j->is_done = new_local_expr(b, "rows_are_done", all->type);
    Stmt *branch = add_if(b, all);
    Builder then = builder_into(b, &branch->body);
    add_assign(&then, j->is_done, bool_expr(b, true));
    add_jammed(j, &then, guard->body, true);
    add_assign(&(Builder){b->module, &branch->branch.otherwise, b->at}, j->is_done,
               bool_expr(b, false));
}

static void add_jammed(Jammer *j, const Builder *b, StmtList list, bool is_fresh) {
    FOR_STMTS(stmt, list) {
        if (is_jammable(j, stmt)) {
            Stmt *loop = add_loop(b, stmt->loop.condition);
            loop->loop.name = stmt->loop.name;
            add_jammed(j, &(Builder){b->module, &loop->body, b->at}, stmt->body, false);
            add_jammed(j, &(Builder){b->module, &loop->loop.step, b->at}, stmt->loop.step, false);
        } else if (is_fresh && is_guard(stmt)) {
            add_guarded(j, b, stmt);
        } else if (is_common(j, stmt)) {
            stmts_append(b->list, copy_stmt(b, stmt));
        } else {
            add_copies(j, b, stmt);
        }
        is_fresh &= is_repeatable(j, stmt);
    }
}

static void name_rows(Jammer *j, StmtList body) {
    const Builder *b = &j->b;
    Var *y = b->module->thread_index[1];
    Usages usages = list_usages(j->by_row.arena, body);
    for (unsigned row = 0; row < j->rows; row++) {
        j->names[row] = (Map){j->by_row.arena};
        FOR_EACH(Usage, usage, usages.all)
            if (is_own(j, usage->var) && set_has(&j->by_row, usage->var))
                map_put(&j->names[row], usage->var, var_expr(b, copy_var(b, usage->var)));
        map_put(&j->names[row], y, binary_expr(b, OP_ADD, var_expr(b, y), u32_expr(b, row)));
    }
}

static void add_rows_in_turn(const Jammer *j, const Builder *b, StmtList body) {
    Var *y = b->module->thread_index[1], *row = new_index(b, "row");
    Builder undone = builder_under(b, unary_expr(b, UNARY_NOT, j->is_done));
    Stmt *loop = add_counted_loop(&undone, "rows", row, u32_expr(b, j->rows), 1);
    loop->loop.hints.unroll = 1;
    substitute_var(b, body, y, binary_expr(b, OP_ADD, var_expr(b, y), var_expr(b, row)));
    loop->body = body;
}

unsigned jam_rows(const Builder *b, StmtList *body, const Usages *outside, const Var *first,
                  uint32_t height) {
    Jammer j = {*b, outside, first, {b->module->arena}, MOST_ROWS};
    set_add(&j.by_row, b->module->thread_index[1]);
    Sums sums;
    size_t known;
    do {
        known = j.by_row.count;
        sums = (Sums){0};
        classify(&j, *body, true, &sums);
    } while (j.by_row.count != known);
    while (j.rows > 1 && (height % j.rows || j.rows * sums.bytes > BYTES_IN_FLIGHT))
        j.rows /= 2;
    if (j.rows == 1 || !sums.bytes || sums.has_large_loop)
        return 1;
    StmtList jammed = {0};
    Builder into = builder_into(b, &jammed);
    name_rows(&j, *body);
    add_jammed(&j, &into, *body, true);
    if (count_nodes(jammed) > MAX_JAMMED_NODES)
        return 1;
    if (j.is_done)
        add_rows_in_turn(&j, &into, *body);
    *body = jammed;
    return j.rows;
}
