/* A port that has only single loads gets a cache, if neighbouring threads load neighbouring
 * elements. Its lines then come in bursts.
 *
 *   in[starts[blockIdx.x] + threadIdx.x]    table[i % n]    any texture
 *
 * A gather such as x[columns[j]] gets none, since each miss would fetch a line for one element. */
#include "ir/query.h"
#include "passes/analysis/dependences.h"
#include "passes/analysis/variance.h"
#include "passes/hls/memory/memory.h"
#include "passes/hls/wide/design.h"

#include <stdlib.h>

enum { LINE_BYTES = 64, LEAST_BEATS = 2, LINES = 32, TEXTURE_LINES = 128, MAX_ELEMENT_BYTES = 64 };

/* A value's spacing is how far apart it usually is in neighbouring threads: 0, or a power of two.
 * The analysis joins them with |, so the highest bit counts. This decides only speed. */
enum { FAR = 1 << 8, NEAR_BYTES = 16 };

static unsigned scaled(unsigned spacing, int64_t factor) {
    for (uint64_t reach = 1; reach < (uint64_t)llabs(factor) && spacing && spacing < FAR;
         reach *= 2)
        spacing *= 2;
    return spacing < FAR ? spacing : FAR;
}

static unsigned spacing_of(const Variance *v, Expr *expr);

static unsigned spacing_of_operation(const Variance *v, Expr *expr) {
    Expr *left = expr->binary.left, *right = expr->binary.right;
    unsigned first = spacing_of(v, left), second = spacing_of(v, right);
    BinaryOp op = expr->binary.op;
    if (op == OP_MUL && (left->kind == EXPR_INT || right->kind == EXPR_INT))
        return scaled(first | second,
                      (int32_t)(left->kind == EXPR_INT ? left : right)->integer.value);
    if (op == OP_SHL && right->kind == EXPR_INT)
        return scaled(first, 1 << (right->integer.value & 15));
    /* A quotient seldom changes. */
    if ((op == OP_DIV || op == OP_SHR) && first < FAR && !second)
        return 0;
    return (op == OP_MUL || op == OP_SHL) && (first | second) ? FAR : first | second;
}

static unsigned spacing_of(const Variance *v, Expr *expr) {
    if (expr->kind == EXPR_VAR)
        return expr->var->storage == STORAGE_LOCAL ? var_variance(v, expr->var)
                                                   : expr->var == v->module->thread_index[0];
    if (expr->kind == EXPR_BINARY)
        return spacing_of_operation(v, expr);
    unsigned spacing = 0;
    for (size_t i = expr->kind == EXPR_SELECT; i < expr_operand_count(expr); i++)
        spacing |= spacing_of(v, expr_operand(expr, i));
    const Expr *result = callee_of(expr) ? returned_expr(callee_of(expr)) : NULL;
    bool is_opaque = expr->kind == EXPR_INDEX ||
                     (expr->kind == EXPR_CALL && !(result && result->kind == EXPR_SELECT));
    return is_opaque && spacing ? FAR : spacing;
}

static unsigned spacing_of_statement(Variance *v, const Place *place, void *context) {
    (void)context;
    const Stmt *stmt = place->stmt;
    if (stmt->kind == STMT_CALL)
        return stmt_effects(place->stmt) & EFFECTS_IMPURE ? FAR : spacing_of(v, stmt->call.call);
    Expr *value = stmt->kind == STMT_ASSIGN    ? stmt->assign.value
                  : stmt->kind == STMT_DECLARE ? stmt->declare.value
                                               : NULL;
    return value ? spacing_of(v, value) : 0;
}

static bool is_near(const Variance *v, Expr *lvalue) {
    for (; lvalue->kind == EXPR_INDEX || lvalue->kind == EXPR_MEMBER;
         lvalue = expr_operand(lvalue, 0))
        if (lvalue->kind == EXPR_INDEX &&
            spacing_of(v, lvalue->index.index) / 2 * 2 * lvalue->type->size >= 2 * NEAR_BYTES)
            return false;
    return true;
}

/* Runs of loads that are far apart may fall on the same lines, and evict each other at each load.
 */
static bool is_one_run(const Design *d, const Port *port) {
    FOR_EACH(Access, access, port->accesses) {
        int64_t apart;
        if (!constant_distance(&d->b, access->index, port->accesses.at[0]->index, &apart) ||
            llabs((int32_t)apart) * access->element->type->size > LINES * LINE_BYTES / 4)
            return false;
        for (const Scope *scope = access->scope; scope; scope = scope->outer) {
            const Loop *loop = scope->loop;
            if (loop && (loop->iterator
                             ? loop->iterator->kind == ITERATOR_SHORT &&
                                   expr_mentions(access->index, loop->iterator->var) &&
                                   !affine_steps_by_one(&d->b, access->index, loop->iterator->var)
                             : loop->stmt->loop.hints.unroll == UNROLL_FULLY))
                return false;
        }
    }
    return true;
}

static bool has_locality(const Design *d, const Variance *v, const Port *port) {
    const Var *memory = port->memory;
    if (is_texture_port(memory))
        return true;
    FOR_EACH(Place, place, v->flow->places)
        FOR_EACH(Expr, access, own_accesses(arena_of(d), place->stmt))
            if (access_root(access) == memory && !is_near(v, access))
                return false;
    return is_one_run(d, port);
}

/* The pragma counts a line in elements, and bursts cannot share its port. */
static bool can_have_cache(const Port *port) {
    const Type *type = port->memory->type;
    uint64_t size = type->kind == TYPE_POINTER ? type->element->size : 0;
    bool can = size && size <= MAX_ELEMENT_BYTES && !(size & (size - 1));
    FOR_EACH(Access, access, port->accesses)
        can &= !access->tile && !access->is_store && !access->is_volatile;
    return can;
}

void find_cached_ports(Design *d) {
    Flow *flow = NULL;
    const Variance *spacings = NULL;
    FOR_EACH(Port, port, d->ports) {
        if (d->kernel->blocks_communicate || !can_have_cache(port))
            continue;
        if (!flow) {
            flow = flow_analyze(&d->kernel->function->body);
            spacings =
                classify_variance_by(d->b.module, d->kernel, flow, spacing_of_statement, NULL);
        }
        port->is_cached = has_locality(d, spacings, port);
    }
    if (flow)
        flow_destroy(flow);
}

void publish_cache(const Design *d, const Port *port) {
    unsigned bits = d->options->platform.memory_bits, least = LEAST_BEATS * bits / 8;
    HardwareHints *hints = &port->memory->hardware;
    hints->cache.lines = is_texture_port(port->memory) ? TEXTURE_LINES : LINES;
    hints->cache.depth =
        (unsigned)((least > LINE_BYTES ? least : LINE_BYTES) / port->memory->type->element->size);
    hints->cache.bits = bits;
}
