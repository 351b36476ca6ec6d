#include "passes/analysis/loops.h"

#include "ir/query.h"
#include "passes/analysis/affine.h"

/* `i += blockDim.x` goes through unsigned, which changes none of the variable's bits. */
bool is_increment(const Stmt *stmt, Counting *counting) {
    Var *var = stmt->kind == STMT_ASSIGN ? defined_var(stmt) : NULL;
    if (!var || var->type->kind != TYPE_INT || var->storage != STORAGE_LOCAL)
        return false;
    const Expr *value = low_part(stmt->assign.value, var->type->size);
    if (value->kind != EXPR_BINARY || (value->binary.op != OP_ADD && value->binary.op != OP_SUB))
        return false;
    bool is_on_left = expr_is_var(low_part(value->binary.left, var->type->size), var);
    if (!is_on_left && (value->binary.op == OP_SUB ||
                        !expr_is_var(low_part(value->binary.right, var->type->size), var)))
        return false;
    counting->counter = var;
    counting->stride = is_on_left ? value->binary.right : value->binary.left;
    counting->counts_down = value->binary.op == OP_SUB;
    return true;
}

bool is_invariant(Expr *expr, const Usages *code) {
    return !(expr_effects(expr) & ~EFFECT_PER_THREAD) &&
           !(uses_of_any(code, expr_usages(code->by_var.arena, expr)) & (USE_WRITE | USE_DECLARE));
}

static Stmt *last_to_mention(Stmt *first, const Stmt *end, const Var *var) {
    Stmt *found = NULL;
    for (Stmt *stmt = first; stmt != end; stmt = stmt->next)
        if (contains_entry(stmt) || stmt_mentions(stmt, var))
            found = stmt;
    return found;
}

static Expr *starting_value(Arena *arena, StmtList list, const Stmt *loop, const Var *counter) {
    /* It is nearly always set just before the loop, which spares a search of all the list. */
    Stmt *previous = list.first;
    while (previous != loop && previous->next != loop)
        previous = previous->next;
    Stmt *last_mention = last_to_mention(previous, loop, counter);
    if (!last_mention)
        last_mention = last_to_mention(list.first, previous, counter);
    if (!last_mention || last_mention->kind != STMT_ASSIGN || defined_var(last_mention) != counter)
        return NULL;
    Usages since = no_usages(arena);
    for (Stmt *stmt = last_mention; stmt != loop; stmt = stmt->next)
        add_stmt_usages(&since, stmt);
    return is_invariant(last_mention->assign.value, &since) ? last_mention->assign.value : NULL;
}

/* Gives whether each of the statements is the update of an induction variable. */
static bool add_inductions(StmtList list, Stmt *loop, StmtList stmts, const Usages *whole,
                           Counting *counting) {
    Arena *arena = whole->by_var.arena;
    bool are_all = true;
    FOR_STMTS(stmt, stmts) {
        Counting step;
        if (is_increment(stmt, &step) && changes_of(whole, step.counter) == 1 &&
            is_invariant(step.stride, whole))
            PUSH(arena, counting->inductions,
                 ((Induction){step.counter, starting_value(arena, list, loop, step.counter),
                              step.stride, step.counts_down, stmt}));
        else
            are_all = false;
    }
    return are_all;
}

/* Whether it is the variable plus something invariant, in the variable's own width. */
static bool follows(Expr *expr, const Var *var, const Usages *loop) {
    if (expr->type->kind != TYPE_INT || expr->type->size != var->type->size)
        return false;
    if (expr->kind == EXPR_CAST)
        return follows(expr->unary.operand, var, loop);
    if (expr->kind != EXPR_BINARY || (expr->binary.op != OP_ADD && expr->binary.op != OP_SUB))
        return expr_is_var(expr, var);
    Expr *left = expr->binary.left, *right = expr->binary.right;
    return is_invariant(right, loop)
               ? follows(left, var, loop)
               : expr->binary.op == OP_ADD && is_invariant(left, loop) && follows(right, var, loop);
}

static bool find_counter(const Stmt *loop, const Usages *whole, Counting *counting) {
    const Expr *test = loop->loop.condition;
    bool is_mirrored = is_invariant(test->binary.left, whole);
    counting->tested = is_mirrored ? test->binary.right : test->binary.left;
    counting->limit = is_mirrored ? test->binary.left : test->binary.right;
    counting->test = is_mirrored ? mirrored_comparison(test->binary.op) : test->binary.op;
    FOR_ITEMS(const Induction, own, counting->inductions) {
        if (!follows(before_widening(counting->tested), own->var, whole))
            continue;
        counting->counter = own->var;
        counting->start = own->start;
        counting->stride = own->stride;
        counting->counts_down = own->counts_down;
        FOR_STMTS(stmt, loop->loop.step)
            counting->is_canonical |= stmt == own->update && counting->test != OP_NE &&
                                      expr_is_var(test->binary.left, own->var);
    }
    return counting->counter && is_invariant(counting->limit, whole);
}

bool is_counting_loop(Arena *arena, StmtList list, Stmt *loop, Counting *counting) {
    const Expr *test = loop->loop.condition;
    if (!test || loop->loop.test_last || test->kind != EXPR_BINARY || test->binary.op < OP_NE ||
        test->binary.op > OP_GE)
        return false;
    Usages whole = stmt_usages(arena, loop);
    *counting = (Counting){0};
    counting->steps_only_inductions = add_inductions(list, loop, loop->loop.step, &whole, counting);
    if (!contains_kind(loop, STMT_CONTINUE) && !contains_kind(loop, STMT_GOTO))
        add_inductions(list, loop, loop->body, &whole, counting);
    return find_counter(loop, &whole, counting);
}

static bool stays_within(Stmt *stmt, const Map *labels, bool can_break, bool can_continue) {
    if (stmt->kind == STMT_GOTO)
        return set_has(labels, stmt->label);
    if (stmt_is_jump(stmt) || stmt->kind == STMT_CASE)
        return stmt->kind == STMT_CONTINUE ? can_continue : stmt->kind != STMT_RETURN && can_break;
    can_continue |= stmt->kind == STMT_LOOP;
    can_break |= stmt->kind == STMT_LOOP || stmt->kind == STMT_SWITCH;
    FOR_OWN_LISTS(nested, stmt)
        FOR_STMTS(inner, *nested)
            if (!stays_within(inner, labels, can_break, can_continue))
                return false;
    return true;
}

bool is_self_contained(Arena *arena, Stmt *stmt) {
    Map labels = {arena};
    FOR_ALL_STMTS(inner, stmt)
        if (inner->kind == STMT_LABEL)
            set_add(&labels, inner->label);
    return stays_within(stmt, &labels, false, false);
}

bool are_self_contained(Arena *arena, StmtList list) {
    FOR_STMTS(stmt, list)
        if (!is_self_contained(arena, stmt))
            return false;
    return true;
}
