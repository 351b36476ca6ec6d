/* Where neighbouring threads share an element, one thread does the work of them all.
 *
 *   for x: out[x] = in[x / 2]
 *   =>  for x: for (part = 0; part < 2; part++) out[2 * x + part] = in[x] */
#include "ir/query.h"
#include "passes/analysis/dependences.h"
#include "passes/hls/wide/linear.h"

enum { MAX_GROUP = 4 };

typedef enum { NO_PART, QUOTIENT, REMAINDER, ROUNDED_DOWN } Part;

typedef struct {
    const Design *d;
    const Iterator *iterator;
    int64_t size;
    Expr *group, *member;
} Grouping;

/* The part of the iterator that it is, for groups of `size`. */
static Part part_of(const Grouping *g, const Expr *expr, int64_t size) {
    if (expr->kind != EXPR_BINARY || expr->binary.right->kind != EXPR_INT ||
        as_iterator(g->d, expr->binary.left) != g->iterator)
        return NO_PART;
    int64_t by = expr->binary.right->integer.value;
    switch (expr->binary.op) {
    case OP_DIV:
        return by == size ? QUOTIENT : NO_PART;
    case OP_SHR:
        return by == __builtin_ctzll((uint64_t)size) ? QUOTIENT : NO_PART;
    case OP_REM:
        return by == size ? REMAINDER : NO_PART;
    case OP_AND:
        return by == size - 1 ? REMAINDER : (int32_t)by == -size ? ROUNDED_DOWN : NO_PART;
    default:
        return NO_PART;
    }
}

static int64_t group_size(const Grouping *g) {
    FOR_ALL_EXPRS(element, g->d->function->body) {
        if (element->kind != EXPR_INDEX || !is_off_chip_element(element))
            continue;
        FOR_ALL_EXPRS(expr, element->index.index)
            for (int64_t size = 2; size <= MAX_GROUP; size *= 2)
                if (part_of(g, expr, size) == QUOTIENT || part_of(g, expr, size) == ROUNDED_DOWN)
                    return size;
    }
    return 0;
}

static Expr *in_parts(const Builder *b, Expr *expr, void *context) {
    const Grouping *g = context;
    Part part = part_of(g, expr, g->size);
    Expr *value = part == REMAINDER      ? g->member
                  : part == ROUNDED_DOWN ? times(g->d, g->group, number(g->d, g->size))
                                         : g->group;
    return part ? cast_expr(b, expr->type, value) : expr;
}

static void group_along(Design *d, Iterator *iterator, Grouping *g) {
    const Builder *b = &d->b;
    Var *index = iterator->var;
    StmtList work = stmts_take_all(&d->function->body);
    g->group = var_expr(b, copy_var(b, index));
    g->member = new_local_expr(b, arena_printf(arena_of(d), "%s_part", index->name), index->type);
    PUSH(arena_of(d), d->parts, g->member->var);
    rewrite_exprs(b, work, in_parts, g);
    Expr *value = plus(d, times(d, g->group, number(d, g->size)), g->member);
    substitute_var(b, work, index, value);

    Expr *shift = number(d, __builtin_ctzll((uint64_t)g->size));
    Expr *low = named_invariant(d, index->name, "_least", low_expr(d, &iterator->range));
    Expr *high = named_invariant(d, index->name, "_most", high_expr(d, &iterator->range));
    Stmt *loop = add_counted_loop(&(Builder){b->module, &d->function->body, b->at}, "parts",
                                  g->member->var, number(d, g->size), 1);
    Expr *is_within = operation(d, value, OP_LE, high);
    if (low->kind != EXPR_INT || low->integer.value % g->size)
        is_within = operation(d, operation(d, value, OP_GE, low), OP_LOGICAL_AND, is_within);
    add_if(&(Builder){b->module, &loop->body, b->at}, is_within)->body = work;
    iterator->spacing *= (double)g->size;
    iterator->var = g->group->var;
    map_put(&d->iterator_of, iterator->var, iterator);
    iterator->range = interval_between(d, form_of_value(d, operation(d, low, OP_SHR, shift)),
                                       form_of_value(d, operation(d, high, OP_SHR, shift)));
}

void group_neighbours(Design *d) {
    FOR_EACH(Iterator, iterator, d->iterators) {
        Grouping g = {d, iterator};
        Linear alone = {0};
        add_term(d, &alone.terms, iterator, 1);
        g.size = iterator->kind == ITERATOR_AXIS ? group_size(&g) : 0;
        if (g.size && takes_way(d, WAY_GROUPS_NEIGHBOURS) && assume_small(d, &alone))
            group_along(d, iterator, &g);
    }
}
