/* Unrolls a short loop that takes its offsets from a constant table, so that each is a constant.
 *
 *   for (k = 0; k < 2; k++) s += a[x + dx[k]]    =>    s += a[x - 1];  s += a[x + 1] */
#include "ir/query.h"
#include "passes/analysis/definitions.h"
#include "passes/analysis/dependences.h"
#include "passes/analysis/loops.h"
#include "passes/transform/canonical/canonical.h"
#include "passes/transform/finish/finish.h"

enum { MAX_TRIPS = 32, MAX_UNROLLED_NODES = 2000 };

static bool is_table_element(const Expr *expr) {
    const Var *owner = expr->type->kind == TYPE_INT ? lvalue_owner(expr) : NULL;
    return owner && owner->storage == STORAGE_TABLE;
}

/* The initial value of a part of a table; NULL unless its subscripts are constants in range. */
static Expr *initial_part(const Builder *b, const Expr *part) {
    if (part->kind == EXPR_VAR)
        return part->var->initial;
    Expr *whole = part->kind == EXPR_INDEX ? initial_part(b, part->index.base) : NULL;
    if (!whole || whole->kind != EXPR_AGGREGATE || part->index.index->kind != EXPR_INT ||
        (uint64_t)part->index.index->integer.value >= whole->type->length)
        return NULL;
    return element_expr(b, whole, (uint64_t)part->index.index->integer.value);
}

static Expr *look_up(const Builder *b, Expr *expr, void *context) {
    (void)context;
    Expr *value = is_table_element(expr) && !expr->is_volatile ? initial_part(b, expr) : NULL;
    return value && value->kind == EXPR_INT ? value : expr;
}

/* Whether some subscript off chip has a table's element in it, which each trip settles. */
static bool has_offsets(const Builder *b, Definitions *definitions, Stmt *loop,
                        const Counting *counting) {
    FOR_ALL_EXPRS(expr, loop->body) {
        Expr *index =
            is_off_chip_element(expr) ? forward_substituted(definitions, expr->index.index) : NULL;
        if (!index || !find_expr(index, is_table_element))
            continue;
        index = rewrite_expr(b, with_value(b, index, counting->counter, counting->start), look_up,
                             NULL);
        if (!find_expr(index, is_table_element) && !(expr_effects(index) & ~EFFECT_PER_THREAD))
            return true;
    }
    return false;
}

/* A value cannot stand for the element there. */
static bool points_into_table(const Expr *expr) {
    return expr->kind == EXPR_ADDRESS && is_table_element(expr->unary.operand);
}

static bool can_unroll(const Flow *flow, const Place *place, Counting *counting, uint64_t *trips) {
    Stmt *loop = place->stmt;
    return loop->kind == STMT_LOOP && !loop->loop.hints.unroll &&
           is_counting_loop(flow->arena, *place->list, loop, counting) &&
           register_of(flow, counting->counter) && constant_trips(counting, trips) &&
           *trips <= MAX_TRIPS && counting->inductions.count == 1 && counting->is_canonical &&
           counting->steps_only_inductions &&
           *trips * count_nodes(loop->body) <= MAX_UNROLLED_NODES && !contains_jump(loop) &&
           !contains_entry(loop) && !contains_kind(loop, STMT_DECLARE) &&
           !contains_kind(loop, STMT_PRAGMA) && !find_stmt_expr(loop, points_into_table);
}

static StmtList unrolled(Module *module, Stmt *loop, const Counting *counting, uint64_t trips) {
    StmtList code = {0};
    Builder b = {module, &code, loop->at};
    Expr *value = counting->start;
    for (; trips--;
         value = with_value(&b, loop->loop.step.first->assign.value, counting->counter, value)) {
        StmtList body = copy_stmts(&b, loop->body);
        substitute_var(&b, body, counting->counter, value);
        rewrite_exprs(&b, body, look_up, NULL);
        stmts_splice(&code, body);
    }
    add_assign(&b, var_expr(&b, counting->counter), value);
    return code;
}

void unroll_table_loops(Module *module, Kernel *kernel, const PassOptions *options) {
    (void)options;
    StmtList *body = &kernel->function->body;
    if (!find_list_expr(*body, is_table_element) || list_contains_kind(*body, STMT_TASK))
        return;
    Flow *flow = flow_analyze(body);
    Definitions definitions = definitions_in(module, flow, NULL);
    Map replacements = {flow->arena};
    FOR_EACH(Place, place, flow->places) {
        Counting counting;
        uint64_t trips;
        if (can_unroll(flow, place, &counting, &trips) &&
            has_offsets(&(Builder){module}, &definitions, place->stmt, &counting))
            *MAP_ENTRY(&replacements, place->stmt, StmtList) =
                unrolled(module, place->stmt, &counting, trips);
    }
    replace_stmts(module, body, &replacements);
    flow_destroy(flow);
    remove_dead_code(module, body);
}
