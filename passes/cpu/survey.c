#include "passes/cpu/survey.h"

#include "ir/query.h"
#include "passes/analysis/loops.h"
#include "passes/cpu/cpu.h"
#include "passes/cpu/guards.h"
#include "passes/cpu/memory.h"
#include "passes/cpu/rows.h"
#include "passes/threads/proof/proof.h"

#include <string.h>

enum { CACHE_LINE = 64, MAX_WIDE_SUMS = 2, MAX_WIDE_VALUES = 12 };

/* An atomic whose result nothing uses, in either of its forms. */
static bool is_blind_update(const Stmt *stmt) {
    if (stmt->kind == STMT_CALL)
        return !stmt->call.target;
    return stmt->kind == STMT_ASSIGN && stmt->assign.target->is_volatile;
}

static bool has_ordered_read(const Stmt *stmt) {
    return stmt_input(stmt) && expr_effects(stmt_input(stmt)) & EFFECT_ORDER &&
           !is_blind_update(stmt);
}

static bool may_wait(const Stmt *stmt) {
    return stmt->kind == STMT_LOOP && find_stmt(stmt, has_ordered_read);
}

static bool is_external_call(const Expr *expr) {
    return expr->kind == EXPR_CALL && call_effects(expr) & EFFECT_EXTERNAL &&
           !expr_calls(expr, BUILTIN_ASSERT_FAIL) && !expr_calls(expr, BUILTIN_TRAP);
}

const char *why_in_order(const Stmt *threads) {
    if (threads->threads.is_burst)
        return "it is a burst";

    return find_list_expr(threads->body, is_external_call)
               ? "it prints, allocates, recurses, reads the clock or has a fence"
               : NULL;
}

void serialize_retries(Shapes *shapes, StmtList *body) {
    if (!find_list_stmt(*body, may_wait))
        return;
    Flow *flow = flow_analyze(body);
    FOR_ALL_STMTS(stmt, *body)
        if (may_wait(stmt) && is_self_contained(flow->arena, stmt) &&
            is_obstruction_free(flow, place_of(flow, stmt))) {
            stmt->loop.hints.unroll = 1;
            map_put(&shapes->serial, stmt, "it retries a compare-and-swap");
        }
    flow_destroy(flow);
}

const char *why_waiting(const Shapes *shapes, StmtList body) {
    FOR_ALL_STMTS(stmt, body) {
        if (map_get(&shapes->serial, stmt))
            SKIP_CHILDREN(stmt);
        else if (may_wait(stmt))
            return "a loop reads an atomic or volatile value, so it may wait for another thread";
    }
    return NULL;
}

typedef struct {
    Shapes *shapes;
    Survey survey;
    int depth;       /* of loops */
    bool is_guarded; /* by a test that lets whole gangs skip the code */
    bool walks_rows, has_tiles;
} Surveyor;

static void at_most(Survey *survey, unsigned lanes) {
    if (survey->lanes > lanes)
        survey->lanes = lanes;
}

static void survey_access(Expr *lvalue, void *context) {
    Surveyor *s = context;
    if (!s->depth || reach_of(s->shapes, lvalue) != REACH_STRIDED || lvalue_owner(lvalue))
        return;
    const Expr *stride = address_shape(s->shapes, lvalue).stride;
    s->walks_rows |= stride->kind != EXPR_INT || stride->integer.value > CACHE_LINE;
}

static bool is_operation(const Expr *expr) {
    return expr->kind != EXPR_VAR && expr->kind != EXPR_INT && expr->kind != EXPR_CAST;
}

/* Such as `threadIdx.x < 32`, unlike `i < n`. */
static bool picks_few_threads(Shapes *shapes, Expr *condition) {
    return expr_is_operator(condition, OP_EQ, OP_GE) && condition->binary.right->kind == EXPR_INT &&
           shape_of(shapes, condition->binary.left).kind == SHAPE_LINEAR;
}

/* Such as `threadIdx.x < 16` round a loop, which half a gang would run with no mask. */
static bool halves_gang(Shapes *shapes, Stmt *stmt) {
    Expr *test = stmt->kind == STMT_IF ? stmt->branch.condition : NULL;
    return test && picks_few_threads(shapes, test) && contains_kind(stmt, STMT_LOOP) &&
           (test->binary.op == OP_LT || test->binary.op == OP_GE) &&
           test->binary.right->integer.value % MOST_LANES == MOST_LANES / 2;
}

static size_t count_sums(Shapes *shapes, const Stmt *loop) {
    size_t count = 0;
    FOR_STMTS(stmt, loop->body) {
        const Var *var = stmt->kind == STMT_ASSIGN ? defined_var(stmt) : NULL;
        if (var && var_shape(shapes, var)->kind == SHAPE_VARYING &&
            is_live_at(place_of(shapes->flow, loop)->work, var) &&
            expr_mentions(stmt->assign.value, var))
            count += var->type->size > 4 ? 2 : 1;
    }
    return count;
}

static void survey_list(Surveyor *s, StmtList list) {
    FOR_STMTS(stmt, list) {
        if (map_get(&s->shapes->serial, stmt)) {
            /* In a vector loop, it at least goes through memory in a better order. */
            size_t nodes = 0;
            if (!s->depth && !s->is_guarded &&
                !(stmt->kind == STMT_LOOP && stmt->loop.hints.unroll == 1))
                FOR_ALL_EXPRS(expr, stmt)
                    nodes += is_operation(expr);
            s->survey.serial_nodes += contains_kind(stmt, STMT_LOOP) ? 8 * nodes : nodes;
            continue;
        }
        bool is_loop = stmt->kind == STMT_LOOP;
        s->has_tiles |= is_loop && find_row_walks(s->shapes, stmt).count;
        /* The gang goes on as long as its slowest lane. */
        if (is_loop && expr_is_int(surely(s->shapes, stmt->loop.condition, true), 0))
            at_most(&s->survey, MOST_LANES / 2);
        /* Many sums of a full gang would leave no register for anything else. */
        if (is_loop ? count_sums(s->shapes, stmt) > MAX_WIDE_SUMS : halves_gang(s->shapes, stmt))
            at_most(&s->survey, MOST_LANES / 2);
        int depth = s->depth;
        bool is_guarded = s->is_guarded;
        s->is_guarded |=
            stmt->kind == STMT_IF && picks_few_threads(s->shapes, stmt->branch.condition);
        s->depth += is_loop && depth < 4;
        FOR_OWN_EXPRS(slot, stmt)
            s->survey.vector_nodes += count_exprs(*slot, is_operation) << 3 * s->depth;
        visit_own_accesses(stmt, survey_access, s);
        FOR_OWN_LISTS(inner, stmt)
            survey_list(s, *inner);
        s->depth = depth;
        s->is_guarded = is_guarded;
    }
}

/* Register pressure: the most vectors that are live at once. */
static size_t most_live_vectors(Shapes *shapes) {
    size_t most = 0;
    FOR_EACH(const FlowNode, node, shapes->flow->nodes) {
        size_t count = 0;
        FOR_EACH(const Var, var, node->live)
            count += var_shape(shapes, var)->kind == SHAPE_VARYING;
        most = count > most ? count : most;
    }
    return most;
}

Survey survey_gang(Shapes *shapes, StmtList body) {
    Surveyor s = {shapes, {.lanes = MOST_LANES}};
    survey_list(&s, body);
    /* Code with many values at hand has parallel work of its own, and would spill wide ones. */
    size_t live = most_live_vectors(shapes);
    if (live > MAX_WIDE_VALUES)
        at_most(&s.survey, live > 2 * (size_t)MAX_WIDE_VALUES ? FEWEST_LANES : 2 * FEWEST_LANES);
    /* Each lane of a walk along rows holds a cache line, and often all are in one set. */
    if (s.walks_rows)
        at_most(&s.survey, s.has_tiles ? 2 * FEWEST_LANES : FEWEST_LANES);
    return s.survey;
}

void add_loop_note(Arena *arena, Kernel *kernel, LoopNote note) {
    FOR_ITEMS(const LoopNote, old, kernel->cpu->loop_notes)
        if (old->kind == note.kind && old->at.file == note.at.file &&
            old->at.line == note.at.line && old->lanes == note.lanes &&
            strcmp(old->detail, note.detail) == 0)
            return;
    PUSH(arena, kernel->cpu->loop_notes, note);
}

static void note_scalar_loops(Arena *arena, Kernel *kernel, Stmt *code, const char *cause) {
    FOR_ALL_STMTS(stmt, code)
        if (stmt->kind == STMT_LOOP)
            add_loop_note(arena, kernel, (LoopNote){NOTE_LOOP, stmt->at, 1, cause});
}

static void note_access(Kernel *kernel, Shapes *shapes, Location at, Expr *lvalue) {
    Arena *arena = shapes->b.module->arena;
    Reach reach = reach_of(shapes, lvalue);
    const Var *root = memory_root(shapes->flow, lvalue);
    if (reach < REACH_STRIDED || (root && root->is_temporary))
        return;
    const char *name =
        root ? arena_printf(arena, "'%s'", root->slots_of ? root->slots_of : root->name) : "memory";
    const char *detail =
        arena_printf(arena, "neighbouring threads %s in %s",
                     reach == REACH_STRIDED ? "are a stride apart" : "may be anywhere", name);
    add_loop_note(arena, kernel, (LoopNote){NOTE_ACCESS, at, 1, detail});
}

void note_gang(Kernel *kernel, Shapes *shapes, StmtList body) {
    Arena *arena = shapes->b.module->arena;
    FOR_ALL_STMTS(stmt, body) {
        const char *cause = map_get(&shapes->serial, stmt);
        if (cause) {
            if (stmt->kind != STMT_LOOP)
                add_loop_note(arena, kernel, (LoopNote){NOTE_STATEMENT, stmt->at, 1, cause});
            note_scalar_loops(arena, kernel, stmt, cause);
            SKIP_CHILDREN(stmt);
            continue;
        }
        if (stmt->kind == STMT_LOOP)
            add_loop_note(arena, kernel,
                          (LoopNote){NOTE_LOOP, stmt->at, shapes->lanes,
                                     is_uniform(shapes, stmt->loop.condition)
                                         ? "the threads make each trip together"
                                         : "threads that have left it are masked off"});
        FOR_EACH(Expr, lvalue, own_accesses(arena, stmt))
            note_access(kernel, shapes, stmt->at, lvalue);
    }
}

void note_scalar_loop(Arena *arena, Kernel *kernel, Stmt *threads, const char *cause) {
    add_loop_note(arena, kernel, (LoopNote){NOTE_THREADS, threads->at, 1, cause});
    note_scalar_loops(arena, kernel, threads, "the thread loop round it is scalar");
}
