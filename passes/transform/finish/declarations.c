/* A local is declared just before the first statement that mentions it, in the innermost list
 * that holds all its mentions. It moves outwards while a value flows in from there, and while a
 * jump would bypass it, which C++ forbids. An aggregate's old declaration counts as a mention,
 * since that is all that is known of its life. */
#include "ir/query.h"
#include "passes/analysis/flow.h"
#include "passes/transform/finish/finish.h"

#include <string.h>

typedef struct {
    Var *var;
    Place *first, *last; /* statements of one list */
} Scope;

typedef VECTOR(Scope *) Scopes;

typedef struct {
    Builder b;
    Flow *flow;
    Place *current;
    Map scope_of, opening; /* Var to Scope; Stmt to the Scopes that start at it */
    Scopes scopes;
    Places entrances; /* gotos and cases */
    Map merged;       /* Var to the Expr of the namesake that takes its place */
} Placer;

static bool list_covers(const Flow *flow, const Place *member, const FlowNode *node) {
    return place_of(flow, member->list->first)->before->index <= node->index &&
           node->index <= place_of(flow, member->list->last)->after->index;
}

static void note_mention(Var *var, unsigned uses, Expr *access, void *context) {
    (void)access;
    Placer *p = context;
    if (var->storage != STORAGE_LOCAL || (uses == USE_DECLARE && register_of(p->flow, var)))
        return;
    Scope *scope = MAP_ENTRY(&p->scope_of, var, Scope);
    if (!scope->var) {
        *scope = (Scope){var, p->current};
        PUSH(p->flow->arena, p->scopes, scope);
    }
    while (!list_covers(p->flow, scope->first, p->current->work))
        scope->first = scope->first->parent;
    scope->last = ancestor_in(p->current, scope->first->list);
}

static bool is_bypassed(const Placer *p, const Place *first) {
    size_t start = first->before->index, end = place_of(p->flow, first->list->last)->after->index;
    FOR_EACH(Place, entrance, p->entrances) {
        bool is_case = entrance->stmt->kind == STMT_CASE;
        size_t from = (is_case ? entrance->target : entrance)->work->index;
        size_t to = (is_case ? entrance->before : entrance->destination)->index;
        if (start <= to && to <= end && (from < start || from > end))
            return true;
    }
    return false;
}

/* A value flows in, other than the garbage of a declaration in this same list. */
static bool receives_value(const Placer *p, const Scope *scope) {
    const Place *start = place_of(p->flow, scope->first->list->first);
    if (register_of(p->flow, scope->var))
        return is_live_at(scope->first->before, scope->var) &&
               (is_live_at(start->before, scope->var) || scope->first != start);
    return !(uses_of(&p->flow->usages, scope->var) & USE_DECLARE);
}

static void widen(const Placer *p, Scope *scope) {
    for (;;) {
        Place *first = scope->first, *start = place_of(p->flow, first->list->first);
        bool in_step = first->parent && first->parent->stmt->kind == STMT_LOOP &&
                       first->list == &first->parent->stmt->loop.step;
        if (!in_step && !receives_value(p, scope) && !is_bypassed(p, first))
            return;
        if (first != start && !in_step)
            scope->first = start;
        else if (first->parent)
            scope->first = scope->last = first->parent;
        else
            return;
    }
}

static bool is_initializer(const Stmt *stmt, const Var *var) {
    return stmt && stmt->kind == STMT_ASSIGN && defined_var(stmt) == var &&
           !expr_mentions(stmt->assign.value, var) &&
           (var->type->kind != TYPE_ARRAY || stmt->assign.value->kind == EXPR_AGGREGATE);
}

/* A counter that only the next statement, a loop, uses. */
static bool is_loop_counter(const Scope *scope) {
    const Stmt *loop = scope->last->stmt;
    return loop == scope->first->stmt->next && loop->kind == STMT_LOOP && !loop->loop.test_last &&
           is_initializer(scope->first->stmt, scope->var) && steps_var(loop, scope->var);
}

/* Webs of one variable that follow each other in a list become one variable again. */
static bool merge_with_namesake(Placer *p, Map *open, const Scope *scope) {
    Scopes *earlier = map_get(open, scope->first->list);
    if (!earlier || defined_var(scope->first->stmt) != scope->var)
        return false;
    for (size_t i = earlier->count; i--;) {
        Scope *other = earlier->at[i];
        if (other->var->name != scope->var->name || other->var->type != scope->var->type ||
            other->var->hardware.narrow_type != scope->var->hardware.narrow_type)
            continue;
        if (other->last->before->index > scope->first->before->index ||
            is_live_at(scope->first->after, other->var))
            return false;
        other->last = scope->last;
        map_put(&p->merged, scope->var, var_expr(&p->b, other->var));
        return true;
    }
    return false;
}

static void append_scope(Arena *arena, Map *map, const void *key, Scope *scope) {
    Scopes *scopes = MAP_ENTRY(map, key, Scopes);
    PUSH(arena, *scopes, scope);
}

static void choose_scopes(Placer *p) {
    Arena *arena = p->flow->arena;
    Map open = {arena};
    FOR_EACH(Scope, scope, p->scopes) {
        widen(p, scope);
        if (register_of(p->flow, scope->var) && !is_loop_counter(scope) && !p->entrances.count) {
            if (merge_with_namesake(p, &open, scope))
                continue;
            append_scope(arena, &open, scope->first->list, scope);
        }
        append_scope(arena, &p->opening, scope->first->stmt, scope);
    }
}

/* Returns whether the declaration has absorbed the statement that it stands before. */
static bool declare(const Builder *b, const Placer *p, const Scope *scope, Stmt *stmt) {
    Var *var = scope->var;
    if (is_initializer(stmt, var)) {
        if (is_loop_counter(scope)) {
            Builder into_header = builder_into(b, &(StmtList){0});
            scope->last->stmt->loop.counter = add_declare(&into_header, var, stmt->assign.value);
        } else {
            add_declare(b, var, stmt->assign.value);
        }
        return true;
    }
    /* A path that seems to read garbage would draw a warning from the C compiler. */
    bool needs_zero =
        register_of(p->flow, var) && (stmt->kind != STMT_CALL || defined_var(stmt) != var);
    add_declare(b, var, needs_zero ? zero_expr(b, var->type) : NULL);
    return false;
}

static void declare_in(Placer *p, StmtList *list) {
    StmtList placed = {0};
    for (Stmt *stmt = list->first, *next; stmt; stmt = next) {
        next = stmt->next;
        FOR_OWN_LISTS(inner, stmt)
            declare_in(p, inner);
        Builder b = {p->b.module, &placed, stmt->at};
        const Scopes *scopes = map_get(&p->opening, stmt);
        const Scope *own = NULL;
        for (size_t i = 0; scopes && i < scopes->count; i++)
            if (scopes->at[i]->var == defined_var(stmt))
                own = scopes->at[i];
            else
                declare(&b, p, scopes->at[i], stmt);
        if (own && stmt->kind == STMT_DECLARE && is_initializer(next, own->var) &&
            !map_get(&p->opening, next)) {
            add_declare(&b, own->var, next->assign.value);
            next = next->next;
        } else if (!(own && declare(&b, p, own, stmt)) && stmt->kind != STMT_DECLARE) {
            stmts_append(&placed, stmt);
        }
    }
    *list = placed;
}

void place_declarations(Module *module, StmtList *body) {
    Flow *flow = flow_analyze(body);
    Placer p = {{module}, flow, NULL, {flow->arena}, {flow->arena}, .merged = {flow->arena}};
    FOR_EACH(Place, place, flow->places) {
        p.current = place;
        visit_own_uses(p.current->stmt, note_mention, &p);
        if (p.current->stmt->kind == STMT_GOTO || p.current->stmt->kind == STMT_CASE)
            PUSH(flow->arena, p.entrances, p.current);
    }
    choose_scopes(&p);
    declare_in(&p, body);
    substitute_stmts(&p.b, *body, &p.merged);
    flow_destroy(flow);
}
