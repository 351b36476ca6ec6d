/* Delinearization: a flat shared array gets the rows that a loop steps through, so that each row
 * can be a bank.
 *
 *   for (k = 0; k < 8; k++) sum += tile[8 * k + x];    =>    ... sum += tile[k][x];
 *
 * Sound because every subscript's column is proved to lie within its row. */
#include "ir/query.h"
#include "passes/analysis/values.h"
#include "passes/hls/wide/linear.h"

enum { MAX_TERM = 1 << 15 }; /* of a value, and of its factor: no sum of such terms wraps round */

typedef struct {
    Design *d;
    Flow *flow;
    Definitions definitions;
    const ValueAnalysis *values;
    Var *array, *rows;
    int64_t width;
} Splitter;

typedef struct {
    Affine row, column;
} Subscripts;

static bool is_element_of(const Expr *expr, const Var *array) {
    return expr->kind == EXPR_INDEX && expr_is_var(expr->index.base, array);
}

static Affine flat_subscript(Splitter *s, const Expr *element) {
    return affine_of(&s->d->b, forward_substituted(&s->definitions, element->index.index), NULL);
}

static Subscripts split(Splitter *s, const Expr *element) {
    Affine flat = flat_subscript(s, element);
    int64_t constant = (int32_t)flat.constant, column = constant & (s->width - 1);
    Subscripts parts = {constant_form((constant - column) / s->width), constant_form(column)};
    FOR_ITEMS(AffineTerm, term, flat.terms) {
        if (term->factor % s->width)
            PUSH(arena_of(s->d), parts.column.terms, *term);
        else
            PUSH(arena_of(s->d), parts.row.terms,
                 ((AffineTerm){term->value, term->factor / s->width}));
    }
    return parts;
}

static bool is_load(const Expr *expr) {
    return expr->kind == EXPR_INDEX || expr->kind == EXPR_CALL || expr->is_volatile;
}

static bool lies_within(const Splitter *s, const Place *place, const Affine *form, Range bounds) {
    Range sum = {form->constant, form->constant};
    FOR_ITEMS(AffineTerm, term, form->terms) {
        Range own = facts_at(s->values, place, term->value).range;
        if (find_expr(term->value, is_load) || own.low < -MAX_TERM || own.high > MAX_TERM ||
            term->factor < -MAX_TERM || term->factor > MAX_TERM)
            return false;
        sum.low += term->factor * (term->factor > 0 ? own.low : own.high);
        sum.high += term->factor * (term->factor > 0 ? own.high : own.low);
    }
    return sum.low >= bounds.low && sum.high <= bounds.high;
}

static bool has_rows(Splitter *s) {
    Range columns = {0, s->width - 1}, rows = {-MAX_TERM, MAX_TERM};
    size_t elements = 0;
    FOR_ALL_STMTS(stmt, s->d->function->body)
        FOR_OWN_EXPRS(slot, stmt)
            FOR_ALL_EXPRS(expr, *slot) {
                if (!is_element_of(expr, s->array))
                    continue;
                Subscripts parts = split(s, expr);
                const Place *place = place_of(s->flow, stmt);
                if (expr->is_volatile || stmt->kind == STMT_LOOP ||
                    !lies_within(s, place, &parts.column, columns) ||
                    !lies_within(s, place, &parts.row, rows))
                    return false;
                elements++;
            }
    return elements == mentions_of(&s->flow->usages, s->array);
}

/* The least power of two by which a counter moves a subscript that has other terms too; or 0. */
static int64_t row_width(Splitter *s, const Usages *steps) {
    int64_t width = 0;
    FOR_ALL_EXPRS(expr, s->d->function->body) {
        Affine flat = is_element_of(expr, s->array) ? flat_subscript(s, expr) : (Affine){0};
        FOR_ITEMS(AffineTerm, term, flat.terms) {
            const Expr *value = without_casts(term->value);
            int64_t by = term->factor;
            if (flat.terms.count > 1 && value->kind == EXPR_VAR &&
                uses_of(steps, value->var) & USE_WRITE && by > 1 && !(by & (by - 1)) &&
                s->array->type->length % (uint64_t)by == 0 && (!width || by < width))
                width = by;
        }
    }
    return width;
}

static Expr *in_rows(const Builder *b, Expr *expr, void *context) {
    Splitter *s = context;
    if (!is_element_of(expr, s->array))
        return expr;
    Subscripts parts = split(s, expr);
    return index_expr(b, index_expr(b, var_expr(b, s->rows), form_expr(s->d, &parts.row)),
                      form_expr(s->d, &parts.column));
}

static bool is_flat_shared_array(const Usage *usage) {
    const Var *var = usage->var;
    return var->storage == STORAGE_SHARED && !var->is_external && !var->is_exchange &&
           var->type->kind == TYPE_ARRAY && type_is_scalar(var->type->element) &&
           !(usage->uses & USE_LEND);
}

void delinearize_shared_arrays(Design *d) {
    Module *module = d->b.module;
    StmtList *body = &d->function->body;
    if (d->source.is_flat)
        return;
    Flow *flow = flow_analyze(body);
    Splitter s = {d, flow, definitions_in(module, flow, NULL)};
    find_all_definitions(&s.definitions);
    Usages steps = no_usages(flow->arena);
    FOR_ALL_STMTS(loop, *body)
        if (loop->kind == STMT_LOOP)
            FOR_STMTS(step, loop->loop.step)
                add_stmt_usages(&steps, step);
    FOR_EACH(Usage, usage, flow->usages.all) {
        s.array = usage->var;
        s.width = is_flat_shared_array(usage) ? row_width(&s, &steps) : 0;
        if (!s.width)
            continue;
        s.values = s.values ? s.values : analyze_values(module, d->kernel, flow);
        if (!has_rows(&s) || !takes_way(d, WAY_DELINEARIZES))
            continue;
        s.rows = copy_var(&d->b, s.array);
        Type *row = type_array(&module->types, s.array->type->element, (uint64_t)s.width);
        s.rows->type = type_array(&module->types, row, s.array->type->length / (uint64_t)s.width);
        rewrite_exprs(&d->b, *body, in_rows, &s);
    }
    flow_destroy(flow);
}
