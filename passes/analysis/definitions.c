#include "passes/analysis/definitions.h"

#include "ir/query.h"

/* Definitions that mention others twice would otherwise grow exponentially. */
enum { MAX_NODES = 256, MAX_DEPTH = 64 };

typedef struct {
    Expr *value;
} Entry;

typedef struct {
    Definitions *definitions;
    int depth;
} Expansion;

Definitions definitions_in(Module *module, const Flow *flow, DefinitionFilter *admits) {
    return (Definitions){module, flow, admits, NULL, {module->arena}};
}

bool is_of_modest_size(Expr *expr) {
    size_t nodes = 0;
    FOR_ALL_EXPRS(part, expr)
        if (++nodes > MAX_NODES)
            return false;
    return true;
}

static bool changes_while_live(const Flow *flow, const Var *input, const Var *var) {
    const Register *reg = register_of(flow, input);
    if (!reg)
        return uses_of(&flow->usages, input) & (USE_WRITE | USE_LEND);
    FOR_EACH(Place, definition, reg->definitions)
        if (is_live_at(definition->after, var))
            return true;
    return false;
}

static bool can_stand_for(const Flow *flow, Expr *value, const Var *var) {
    if (!is_of_modest_size(value) || expr_effects(value) & ~EFFECT_PER_THREAD)
        return false;
    FOR_EACH(Usage, usage, expr_usages(flow->arena, value).all)
        if (changes_while_live(flow, usage->var, var))
            return false;
    return true;
}

static Expr *expand(const Builder *b, Expr *expr, void *context);

static Expr *look_up(Definitions *d, const Var *var, int depth) {
    Entry *entry = map_get(&d->values, var);
    if (entry || !d->flow || depth == MAX_DEPTH)
        return entry ? entry->value : NULL;
    if (d->outer && !(uses_of(&d->flow->usages, var) & (USE_WRITE | USE_DECLARE)))
        return look_up(d->outer, var, depth);
    entry = MAP_ENTRY(&d->values, var, Entry);
    const Stmt *only = var->is_block_wide ? NULL : only_assignment(d->flow, var);
    if (!only)
        return NULL;
    Builder b = {d->module, NULL, only->at};
    Expr *value = rewrite_expr(&b, only->assign.value, expand, &(Expansion){d, depth + 1});
    if (can_stand_for(d->flow, value, var) && (!d->admits || d->admits(d->module, value)))
        entry->value = value;
    return entry->value;
}

static Expr *expand_call(const Builder *b, Expr *call, Expansion *e) {
    const Function *callee = call->call.function;
    if (!returned_expr(callee) || !type_is_integer(call->type) || callee->effects ||
        e->depth == MAX_DEPTH || !is_of_modest_size(call))
        return call;
    FOR_EACH(Var, parameter, callee->parameters)
        if (!type_is_arithmetic(parameter->type))
            return call;
    Definitions none = definitions_in(b->module, NULL, NULL);
    Expr *result =
        rewrite_expr(b, returned_expr(callee), expand, &(Expansion){&none, e->depth + 1});
    if (!is_of_modest_size(result) || expr_effects(result))
        return call;
    FOR_EACH(Usage, usage, expr_usages(b->module->arena, result).all)
        if (usage->uses & USE_LEND)
            return call;
    Map arguments = arguments_of(b->module->arena, call);
    return substitute(b, result, &arguments);
}

static Expr *expand(const Builder *b, Expr *expr, void *context) {
    Expansion *e = context;
    if (expr->kind == EXPR_CALL)
        return e->definitions->admits ? expr : expand_call(b, expr, e);
    Expr *value = expr->kind == EXPR_VAR ? look_up(e->definitions, expr->var, e->depth) : NULL;
    return value ? value : expr;
}

void find_all_definitions(Definitions *definitions) {
    FOR_EACH(Var, var, definitions->flow->register_vars)
        defining_value(definitions, var);
    definitions->flow = NULL;
}

Expr *defining_value(Definitions *definitions, const Var *var) {
    return look_up(definitions, var, 0);
}

Expr *forward_substituted(Definitions *definitions, Expr *expr) {
    Builder b = {definitions->module, NULL, expr->at};
    return rewrite_expr(&b, expr, expand, &(Expansion){definitions});
}

bool is_set_once(const Flow *flow, const Var *var) {
    const Stmt *only = only_assignment(flow, var);
    return only ? !var->is_block_wide && !enclosing(place_of(flow, only), STMT_LOOP)
                : !(uses_of(&flow->usages, var) & USE_WRITE);
}

bool keeps_one_value(const Flow *flow, Expr *expr) {
    FOR_ALL_EXPRS(part, expr)
        if (part->kind == EXPR_VAR && !is_set_once(flow, part->var))
            return false;
    return true;
}
