/* Asks the cache for what the next block along x will touch.
 *
 * A 2-D block visits a short piece of each of many rows, which the CPU's own prefetcher does not
 * follow. A prefetch cannot fault, so the address need only be a good guess. */
#include "ir/query.h"
#include "passes/analysis/affine.h"
#include "passes/cpu/gang.h"
#include "passes/cpu/memory.h"

#include <stdlib.h>

enum { CACHE_LINE = 64, MAX_PREFETCHED = 6 };

static bool is_near_earlier(const Gang *g, const Expr *element) {
    FOR_EACH(const Expr, earlier, *g->prefetched) {
        int64_t gap;
        if (expr_equal(earlier->index.base, element->index.base) &&
            constant_distance(&g->b, element->index.index, earlier->index.index, &gap) &&
            llabs(gap) * element->type->size < CACHE_LINE)
            return true;
    }
    return false;
}

static void prefetch_access(Expr *lvalue, void *context) {
    Gang *g = context;
    const Module *module = g->b.module;
    if (lvalue->kind != EXPR_INDEX || lvalue_owner(lvalue) || may_fault(lvalue->index.index) ||
        may_fault(lvalue->index.base) || reach_of(g->shapes, lvalue) != REACH_ADJACENT ||
        g->prefetched->count == MAX_PREFETCHED)
        return;
    Expr *element = forward_substituted(g->definitions, lvalue);
    Var *block = module->block_index[0];
    if (element->kind != EXPR_INDEX || !expr_mentions(element, block) ||
        !expr_mentions(element, module->thread_index[1]) || is_near_earlier(g, element))
        return;
    PUSH(module->arena, *g->prefetched, element);
    Expr *next = binary_expr(&g->b, OP_ADD, var_expr(&g->b, block), u32_expr(&g->b, 1));
    VectorCall call = {.op = VECTOR_PREFETCH,
                       g->lanes,
                       type_integer(&g->b.module->types, lvalue->type->size, true)};
    add_call(&g->b, NULL,
             VECTOR_CALL(&g->b, call, scalar_type(&g->b, SCALAR_VOID),
                         address_expr(&g->b, with_value(&g->b, element, block, next))));
}

/* A longer loop would evict what it had fetched before the next block came to it. */
static bool is_brief(const Flow *flow, const Stmt *stmt) {
    enum { MAX_BRIEF_END = 64 };
    const Place *loop = enclosing(place_of(flow, stmt), STMT_LOOP);
    if (!loop)
        return true;
    const Expr *test = loop->stmt->loop.condition;
    return test->kind == EXPR_BINARY && test->binary.op == OP_LT &&
           test->binary.right->kind == EXPR_INT &&
           test->binary.right->integer.value <= MAX_BRIEF_END && !enclosing(loop, STMT_LOOP);
}

void prefetch_next_block(Gang *g, Stmt *stmt) {
    if (g->definitions && !g->mask && stmt->kind == STMT_ASSIGN && is_brief(g->shapes->flow, stmt))
        visit_own_accesses(stmt, prefetch_access, g);
}
