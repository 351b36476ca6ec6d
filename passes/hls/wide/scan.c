/* Walks one thread's code, and notes each loop and each access to global memory with its scope. */
#include "ir/basics.h"
#include "ir/query.h"
#include "passes/analysis/dependences.h"
#include "passes/hls/wide/choices.h"
#include "passes/hls/wide/loops.h"

/* A loop of so few trips has no strips: its level's tiles hold all that it reaches. */
enum { WHOLE_TRIPS = 64, WHOLE_ROUNDING = 8 };
enum { MAX_CHOICES = 128 };

typedef struct {
    Design *d;
    Flow *flow;
    Definitions definitions;
    Map counters; /* each to its value, in terms of the iterators */
    unsigned order, barriers;
    unsigned choices; /* that have been split */
    bool has_jumps, has_lifted_loops;
    size_t farthest_jump; /* the index of the last node that a jump so far goes to */
} Scanner;

typedef struct {
    Scanner *s;
    const Scope *scope;
    Level *level;
    Loop *loop;                              /* the innermost that is not unrolled */
    double copies;                           /* that unrolling makes */
    bool is_opaque, is_unrolled, may_repeat; /* the last: in a loop whose trips are not known */
    bool is_choice;
    Stmt *stmt;
} Context;

static Expr *expanded(const Context *c, Expr *expr) {
    return substitute(&c->s->d->b, forward_substituted(&c->s->definitions, expr), &c->s->counters);
}

static Context within(Context c, Scope scope) {
    Scope *inner = NEW(arena_of(c.s->d), Scope);
    *inner = scope;
    inner->outer = c.scope;
    c.scope = inner;
    c.is_opaque |= scope.is_opaque;
    return c;
}

static Context under(const Context *c, Expr *condition, bool truth, const StmtList *list) {
    Expr *guard = expanded(c, condition);
    guard = truth ? guard : unary_expr(&c->s->d->b, UNARY_NOT, guard);
    return within(*c, (Scope){.list = list, .guard = guard});
}

static Port *port_of(Design *d, Var *memory) {
    for (size_t i = 0; i < d->ports.count; i++)
        if (d->ports.at[i]->memory == memory)
            return d->ports.at[i];
    Port *port = NEW(arena_of(d), Port);
    *port = (Port){memory, .width = 1};
    PUSH(arena_of(d), d->ports, port);
    return port;
}

static Expr *scan_expr(const Context *c, Expr *expr);

/* Copies the chain of subscripts and members, and notes its first link. */
static Expr *scan_chain(const Context *c, Expr *lvalue, Access *access) {
    access->is_volatile |= lvalue->is_volatile;
    if (lvalue->kind == EXPR_VAR)
        return lvalue;
    if (lvalue->kind != EXPR_INDEX && lvalue->kind != EXPR_MEMBER)
        return scan_expr(c, lvalue);
    Expr *copy = copy_expr(&c->s->d->b, lvalue);
    if (lvalue->kind == EXPR_MEMBER) {
        copy->member.base = scan_chain(c, lvalue->member.base, access);
        return copy;
    }
    copy->index.base = scan_chain(c, lvalue->index.base, access);
    copy->index.index = scan_expr(c, lvalue->index.index);
    if (copy->index.base->kind == EXPR_VAR)
        access->element = copy;
    return copy;
}

static Expr *scan_access(const Context *c, Expr *lvalue, bool is_store) {
    Design *d = c->s->d;
    Access *access = NEW(arena_of(d), Access);
    *access = (Access){NULL,
                       c->stmt,
                       access_root(lvalue),
                       is_store,
                       .is_choice = c->is_choice,
                       .scope = c->scope,
                       .level = c->level,
                       c->level->children.count > 0};
    Expr *copy = scan_chain(c, lvalue, access);
    if (access->is_volatile && c->may_repeat && !map_get(&d->replica_of, access->memory))
        d->obstacle = "a loop of unknown length has atomics or volatile accesses";
    if (!is_off_chip(access->memory) || !access->element)
        return copy;
    access->part = copy;
    access->is_partial = is_store && copy != access->element;
    access->order = c->s->order++;
    access->barriers = c->s->barriers;
    access->index = expanded(c, access->element->index.index);
    Port *port = port_of(d, access->memory);
    PUSH(arena_of(d), port->accesses, access);
    return copy;
}

static Expr *scan_operand(const Context *c, Expr *expr, size_t i) {
    Expr *operand = expr_operand(expr, i);
    bool is_logical = expr->kind == EXPR_BINARY && expr->binary.op >= OP_LOGICAL_AND;
    if (!i || (!is_logical && expr->kind != EXPR_SELECT))
        return scan_expr(c, operand);
    Context side = under(c, expr_operand(expr, 0),
                         is_logical ? expr->binary.op == OP_LOGICAL_AND : i == 1, NULL);
    return scan_expr(&side, operand);
}

static Expr *split_choice(const Context *c, Expr *load) {
    Design *d = c->s->d;
    if (load->kind != EXPR_INDEX || load->index.base->kind != EXPR_VAR || load->is_volatile ||
        load->type->element || !is_off_chip(load->index.base->var) || c->is_opaque ||
        c->s->choices == MAX_CHOICES)
        return NULL;
    size_t assumed = d->source.assumptions.count;
    Expr *choice = as_choice_of_loads(&(Chooser){d, &c->s->definitions, &c->s->counters}, load);
    if (!choice || !takes_way(d, WAY_SPLITS_CHOICES)) {
        d->source.assumptions.count = assumed;
        return NULL;
    }
    c->s->choices++;
    return choice;
}

static Expr *scan_expr(const Context *c, Expr *expr) {
    Design *d = c->s->d;
    bool is_whole = expr->kind == EXPR_ADDRESS || (expr->kind == EXPR_VAR && expr->type->element);
    if (is_whole && is_off_chip(access_root(expr)))
        d->obstacle = "it passes a pointer to global memory on";
    Expr *choice = split_choice(c, expr);
    if (choice) {
        Context chosen = *c;
        chosen.is_choice = true;
        return scan_expr(&chosen, choice);
    }
    if (expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER)
        return scan_access(c, expr, false);
    if (expr->kind == EXPR_BINARY && expr->binary.op == OP_MUL && expr->type->kind == TYPE_FLOAT)
        *(c->loop ? &c->loop->multiplications : &d->multiplications) += c->copies;
    size_t count = expr_operand_count(expr);
    Expr **operands = NEW_ARRAY(arena_of(d), Expr *, count + 1);
    bool has_changed = false;
    for (size_t i = 0; i < count; i++)
        has_changed |= (operands[i] = scan_operand(c, expr, i)) != expr_operand(expr, i);
    return has_changed ? rebuild_expr(&d->b, expr, operands) : expr;
}

static void scan_list(Context c, StmtList *list);

static bool find_break(Stmt *stmt, void *found) {
    *(bool *)found |= stmt->kind == STMT_BREAK;
    return stmt->kind != STMT_LOOP && stmt->kind != STMT_SWITCH;
}

/* As in `int i` against `size_t n`, the test may widen the counter. */
static bool tests_counter(const Stmt *loop, const Counting *counting) {
    return counting->is_canonical ||
           (is_widening(counting->tested) &&
            expr_is_var(counting->tested->unary.operand, counting->counter) &&
            loop->loop.step.last && defined_var(loop->loop.step.last) == counting->counter);
}

static bool is_regular(const Context *c, Stmt *stmt, const Counting *counting) {
    bool breaks = false;
    visit_stmts(stmt->body, (Visitor){find_break, NULL, &breaks});
    const Var *counter = counting->counter;
    return !breaks && !c->is_opaque && tests_counter(stmt, counting) && counting->start &&
           !counting->counts_down && (counting->test == OP_LT || counting->test == OP_LE) &&
           counter->type->size >= 4 && is_self_contained(arena_of(c->s->d), stmt) &&
           register_of(c->s->flow, counter) &&
           !is_live_at(place_of(c->s->flow, stmt)->after, counter) &&
           defined_var(stmt->loop.step.last) == counter;
}

static void add_level(Design *d, Loop *loop, Level *parent) {
    Level *level = NEW(arena_of(d), Level);
    *level = (Level){parent, .loop = loop};
    PUSH(arena_of(d), parent->children, level);
    loop->level = level;
    place_iterator(d, loop->iterator, level);
}

static void place_loop(const Context *c, Loop *loop) {
    Design *d = c->s->d;
    Iterator *iterator = loop->iterator;
    int64_t count = iterator->count;
    if (count && (c->is_unrolled || is_short_loop(arena_of(d), loop->stmt, loop->counter, count))) {
        iterator->kind = ITERATOR_SHORT;
        place_iterator(d, iterator, NULL);
    } else if (count && count <= WHOLE_TRIPS && unrolled_copies(arena_of(d), loop->stmt->body) &&
               unrolled_copies(arena_of(d), loop->stmt->body) < WHOLE_ROUNDING + 2) {
        place_iterator(d, iterator, NULL);
        iterator->strip = (uint32_t)round_up(count, WHOLE_ROUNDING);
    } else {
        add_level(d, loop, c->level);
    }
}

static void scan_opaque_loop(Context c, Stmt *stmt, const Counting *counting) {
    Design *d = c.s->d;
    uint64_t trips = 0;
    if (counting && constant_trips(counting, &trips) &&
        (c.is_unrolled || is_short_loop(arena_of(d), stmt, counting->counter, trips))) {
        stmt->loop.hints.unroll = UNROLL_FULLY;
        c.is_unrolled = true;
        c.copies *= (double)trips;
    } else {
        c.s->has_lifted_loops = c.may_repeat = true;
    }
    Loop *loop = NEW(arena_of(d), Loop);
    *loop = (Loop){stmt, .has_barrier = stmt_effects(stmt) & EFFECT_SYNC, .level = c.level,
                   .outer = c.loop};
    c = within(c, (Scope){.loop = loop, .is_opaque = true});
    if (!c.is_unrolled) {
        PUSH(arena_of(d), d->loops, c.loop = loop);
        map_put(&d->loop_of, stmt, loop);
    }
    if (stmt->loop.condition)
        stmt->loop.condition = scan_expr(&c, stmt->loop.condition);
    scan_list(c, &stmt->body);
    scan_list(c, &stmt->loop.step);
}

static void scan_loop(Context c, const StmtList *list, Stmt *stmt) {
    Design *d = c.s->d;
    Counting counting;
    bool counts = is_counting_loop(arena_of(d), *list, stmt, &counting);
    Loop *loop = NEW(arena_of(d), Loop);
    *loop = (Loop){stmt,
                   .counter = counts ? counting.counter : NULL,
                   .has_barrier = stmt_effects(stmt) & EFFECT_SYNC,
                   .level = c.level,
                   .is_late = c.level->children.count > 0,
                   .outer = c.loop};
    if (counts && is_regular(&c, stmt, &counting))
        find_iterator(d, loop,
                      (LoopBounds){expanded(&c, counting.start), expanded(&c, counting.stride),
                                   expanded(&c, counting.limit), counting.test});
    if (loop->iterator && c.is_unrolled && !loop->iterator->count) {
        d->iterators.count--;
        loop->iterator = NULL;
    }
    if (!loop->iterator) {
        scan_opaque_loop(c, stmt, counts ? &counting : NULL);
        return;
    }
    place_loop(&c, loop);
    /* A jump from one arm of an `if` passes over the loops of the other. */
    c.s->has_lifted_loops |= loop->iterator->kind == ITERATOR_LOOP &&
                             place_of(c.s->flow, stmt)->before->index < c.s->farthest_jump;
    PUSH(arena_of(d), d->loops, loop);
    map_put(&d->loop_of, stmt, loop);
    map_put(&c.s->counters, loop->counter, loop->value);
    c.level = loop->level;
    c.is_unrolled = loop->iterator->kind == ITERATOR_SHORT;
    c.copies *= c.is_unrolled ? (double)loop->iterator->count : 1;
    c.loop = c.is_unrolled ? c.loop : loop;
    c = within(c, (Scope){.list = &stmt->body, .guard = loop->test, .loop = loop});
    loop->inside = c.scope;
    scan_list(c, &stmt->body);
    scan_list(within(c, (Scope){.is_opaque = true}), &stmt->loop.step);
}

static void scan_stmt(Context c, const StmtList *list, Stmt *stmt) {
    Scanner *s = c.s;
    c.stmt = stmt;
    s->barriers += stmt_is_builtin(stmt, BUILTIN_BARRIER);
    s->has_jumps |= stmt->kind == STMT_GOTO || stmt->kind == STMT_SWITCH;
    const Place *place = place_of(s->flow, stmt);
    if (stmt->kind == STMT_GOTO &&
        (place->destination->index < place->work->index ||
         !place_covers(place->target->parent ? place->target->parent : place, place->work)))
        s->d->obstacle = "it jumps backwards, or into a statement";
    if (stmt->kind == STMT_GOTO && place->destination->index > s->farthest_jump)
        s->farthest_jump = place->destination->index;
    if (stmt->kind == STMT_LOOP) {
        scan_loop(c, list, stmt);
    } else if (stmt->kind == STMT_IF) {
        Expr *condition = stmt->branch.condition;
        stmt->branch.condition = scan_expr(&c, condition);
        scan_list(under(&c, condition, true, &stmt->body), &stmt->body);
        scan_list(under(&c, condition, false, &stmt->branch.otherwise), &stmt->branch.otherwise);
    } else {
        Expr **slots[MAX_STMT_PARTS];
        for (size_t i = stmt_exprs(stmt, slots); i--;) {
            bool is_target =
                stmt_target(stmt) &&
                slots[i] == (stmt->kind == STMT_CALL ? &stmt->call.target : &stmt->assign.target);
            if (!is_target)
                *slots[i] = scan_expr(&c, *slots[i]);
        }
        if (stmt_target(stmt))
            *(stmt->kind == STMT_CALL ? &stmt->call.target : &stmt->assign.target) =
                scan_access(&c, stmt_target(stmt), true);
        scan_list(within(c, (Scope){.is_opaque = true}), &stmt->body);
    }
}

static bool stays_in_list(Arena *arena, const Stmt *first, const Stmt *last) {
    Stmt run = {STMT_BLOCK, .body = {(Stmt *)first, (Stmt *)last}};
    Stmt *after = last->next;
    ((Stmt *)last)->next = NULL;
    bool stays = is_self_contained(arena, &run);
    ((Stmt *)last)->next = after;
    return stays;
}

/* After a jump, nothing is sure to run until every label that was jumped to has passed. */
static void scan_list(Context c, StmtList *list) {
    Arena *arena = arena_of(c.s->d);
    Context skipped = within(c, (Scope){.is_opaque = true});
    const Stmt *jump = NULL;
    FOR_STMTS(stmt, *list) {
        scan_stmt(jump ? skipped : c, list, stmt);
        if (!jump && !is_self_contained(arena, stmt))
            jump = stmt;
        else if (jump && stmt->kind == STMT_LABEL && stays_in_list(arena, jump, stmt))
            jump = NULL;
    }
}

void scan_body(Design *d) {
    StmtList *body = &d->function->body;
    Flow *flow = flow_analyze(body);
    Scanner s = {d, flow, definitions_in(d->b.module, flow, NULL), {arena_of(d)}};
    find_all_definitions(&s.definitions);
    scan_list(within((Context){&s, .level = &d->grid, .copies = 1}, (Scope){.list = body}), body);
    if (s.has_jumps && (s.barriers || s.has_lifted_loops))
        d->obstacle = "it has jumps, as well as barriers or loops of unknown length";
    flow_destroy(flow);
}
