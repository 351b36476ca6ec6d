/* Turns a region's code into the cases of one `switch`, as a coroutine is compiled.
 *
 *   a; __syncthreads(); b    =>    case 0: a; state = 1; status = AWAITS_BLOCK; goto suspended;
 *                                  case 1: b; status = HAS_FINISHED;
 *
 * A statement that holds a suspension, or that a jump enters, is flattened into forward gotos. Any
 * other keeps its form. Going back to the top of a flattened loop goes through the `switch`, so the
 * control flow stays reducible. */
#include "passes/threads/machine/machine.h"

#include "passes/threads/cooperative/cooperative.h"
#include "passes/threads/sync/warps.h"

/* A loop that gets somewhere by itself makes this many trips in a turn, unless in lock step. */
enum { TRIPS_PER_TURN = 1024 };

typedef struct {
    Machine *machine;
    const Flow *flow;
    const Map *waits;
    const Builder *declarations;
    Map flattened; /* Places */
    Map labels;    /* the FlowNode that a jump goes to, to its Label */
    Map restarts;  /* the Place of a label that a goto goes back to, to its state */
    Label *suspended, *next_trip;
    int32_t states, positions;
    bool is_in_spin;
} Flattener;

Expr *add_machine_variable(const Builder *b, const char *name, Scalar type, int64_t initial) {
    Var *var = new_var(b, name, scalar_type(b, type), STORAGE_LOCAL);
    add_declare(b, var, int_expr(b, var->type, initial));
    return var_expr(b, var);
}

Expr *has_status(const Builder *b, const Machine *machine, Status status) {
    return binary_expr(b, OP_EQ, machine->status, i32_expr(b, (int32_t)status));
}

static Wait wait_at(const Flattener *f, const Place *place) {
    const Wait *wait = map_get(f->waits, place);
    return wait ? *wait : WAIT_NEVER;
}

static bool is_synchronizing(const Stmt *stmt) {
    return stmt_builtin(stmt) && stmt_builtin(stmt)->effects & EFFECT_SYNC;
}

/* Gives the machine the parts that the statement needs, and marks what must be flattened. */
static bool survey_stmt(Stmt *stmt, void *context) {
    Flattener *f = context;
    Machine *m = f->machine;
    const Builder *b = f->declarations;
    const Place *place = place_of(f->flow, stmt), *resumed = NULL;
    if (is_synchronizing(stmt) || stmt->kind == STMT_TASK ||
        (stmt->kind == STMT_LOOP && wait_at(f, place)))
        resumed = place;
    else if (jumps_backwards(place))
        map_put(&f->restarts, resumed = place->target, i32_expr(b, ++f->states));
    else if (is_irregular_jump(place))
        resumed = (stmt->kind == STMT_CASE ? place : place->target)->parent;
    while (resumed && set_add(&f->flattened, resumed))
        resumed = resumed->parent;

    m->has_barriers |= is_block_barrier(stmt) || stmt->kind == STMT_TASK;
    m->has_tasks |= stmt->kind == STMT_TASK;
    m->has_votes |= is_block_barrier(stmt) && stmt->call.target;
    m->has_returns |= stmt->kind == STMT_RETURN;
    if (!m->offer && (m->has_votes || is_warp_operation(stmt))) {
        m->offer = add_machine_variable(b, "offer", SCALAR_U32, 0);
        m->result = add_machine_variable(b, "result", SCALAR_U32, 0);
    }
    if (stmt_is_builtin(stmt, BUILTIN_SHUFFLE) &&
        stmt->call.call->type->size > m->offer->type->size) {
        m->offer = add_machine_variable(b, "offer", SCALAR_U64, 0);
        m->result = add_machine_variable(b, "result", SCALAR_U64, 0);
    }
    if (!m->mask && is_warp_operation(stmt)) {
        m->mask = add_machine_variable(b, "mask", SCALAR_U32, 0);
        m->source = add_machine_variable(b, "source_lane", SCALAR_U32, 0);
    }
    if (!m->position && is_lock_step(stmt))
        m->position = add_machine_variable(b, "position", SCALAR_U32, 0);
    if (!m->group && is_lock_step(stmt) && stmt->call.target)
        m->group = new_warp_cell(b, m->kernel, "lanes_in_step", scalar_type(b, SCALAR_U32));
    if (!m->awaits_grid && is_grid_barrier(stmt))
        m->awaits_grid = new_block_cell(b, "awaits_grid", scalar_type(b, SCALAR_BOOL));
    if (!m->idle_turns && wait_at(f, place) == WAIT_SPIN) {
        m->idle_turns = new_block_cell(b, "idle_turns", scalar_type(b, SCALAR_U32));
        m->spins_at = stmt->at;
    }
    return true;
}

static Label *label_at(Flattener *f, const Builder *b, const FlowNode *node, const char *name) {
    if (!map_get(&f->labels, node))
        map_put(&f->labels, node, new_label(b, name));
    return map_get(&f->labels, node);
}

/* Every jump to a node comes before it. */
static void add_label_if_used(const Flattener *f, const Builder *b, const FlowNode *node) {
    if (map_get(&f->labels, node))
        add_label(b, map_get(&f->labels, node));
}

static void jump_unless(Flattener *f, const Builder *b, Expr *condition, const FlowNode *node,
                        const char *name) {
    Builder then = builder_under(b, unary_expr(b, UNARY_NOT, condition));
    add_goto(&then, label_at(f, b, node, name));
}

static Expr *new_state(Flattener *f, const Builder *b) {
    return i32_expr(b, ++f->states);
}

static void add_case(const Builder *b, Expr *state) {
    add_stmt(b, STMT_CASE)->value = state;
}

static void end_turn(const Flattener *f, const Builder *b, Status status) {
    if (status != AWAITS_TURN)
        add_assign(b, f->machine->status, i32_expr(b, (int32_t)status));
    add_goto(b, f->suspended);
}

static void set_state(Flattener *f, const Builder *b, Expr *state, bool may_wait) {
    add_assign(b, f->machine->state, state);
    if (f->machine->position)
        add_assign(b, f->machine->position, i32_expr(b, 2 * ++f->positions + may_wait));
}

static void suspend(Flattener *f, const Builder *b, Status status) {
    Expr *state = new_state(f, b);
    set_state(f, b, state, false);
    end_turn(f, b, status);
    add_case(b, state);
}

static void note_progress(const Flattener *f, const Builder *b) {
    if (f->machine->idle_turns && !f->is_in_spin)
        add_assign(b, f->machine->idle_turns, u32_expr(b, 0));
}

static void go_back(Flattener *f, const Builder *b, Expr *state, Wait wait) {
    note_progress(f, b);
    set_state(f, b, state, wait != WAIT_NEVER);
    if (wait != WAIT_MAYBE || f->machine->position) {
        end_turn(f, b, AWAITS_TURN);
        return;
    }
    if (!f->next_trip)
        f->next_trip = new_label(b, "next_trip");
    add_goto(b, f->next_trip);
}

static void add_barrier_wait(Flattener *f, const Builder *b, const Stmt *stmt) {
    const Machine *m = f->machine;
    BuiltinOp op = stmt_builtin(stmt)->op;
    Expr *target = stmt->call.target;
    if (m->has_votes) {
        Expr *vote = op == BUILTIN_BARRIER
                         ? bool_expr(b, false)
                         : cast_expr(b, scalar_type(b, SCALAR_BOOL), argument_of(stmt, 0));
        add_assign(b, m->offer, op == BUILTIN_BARRIER_AND ? unary_expr(b, UNARY_NOT, vote) : vote);
    }
    suspend(f, b, AWAITS_BLOCK);
    if (target && op == BUILTIN_BARRIER_COUNT)
        add_assign(b, target, m->result);
    else if (target)
        add_assign(
            b, target,
            binary_expr(b, op == BUILTIN_BARRIER_AND ? OP_EQ : OP_NE, m->result, i32_expr(b, 0)));
}

static void add_warp_wait(Flattener *f, const Builder *b, const Stmt *stmt) {
    const Machine *m = f->machine;
    BuiltinOp op = stmt_builtin(stmt)->op;
    Type *type = stmt->call.call->type;
    add_assign(b, m->mask, argument_of(stmt, 0));
    add_assign(b, m->source, op == BUILTIN_SHUFFLE ? argument_of(stmt, 2) : i32_expr(b, WARP_SIZE));
    if (op == BUILTIN_SHUFFLE)
        add_assign(b, m->offer, bitcast_expr(b, unsigned_like(b, type), argument_of(stmt, 1)));
    else if (op == BUILTIN_BALLOT)
        add_assign(b, m->offer, cast_expr(b, scalar_type(b, SCALAR_BOOL), argument_of(stmt, 1)));
    suspend(f, b, AWAITS_WARP);
    if (stmt->call.target)
        add_assign(b, stmt->call.target,
                   bitcast_expr(b, type, cast_expr(b, unsigned_like(b, type), m->result)));
}

static void add_lock_step(Flattener *f, const Builder *b, const Stmt *stmt) {
    suspend(f, b, AWAITS_TURN);
    if (stmt->call.target)
        add_assign(b, stmt->call.target, f->machine->group);
}

/* Within a statement that keeps its form. */
static bool redirect_jump(const Builder *b, Stmt *stmt, void *context) {
    Flattener *f = context;
    const Place *place = place_of(f->flow, stmt);
    bool has_flat_target = place->target && set_has(&f->flattened, place->target);
    if (stmt->kind == STMT_RETURN)
        end_turn(f, b, HAS_RETURNED);
    else if (is_grid_barrier(stmt))
        add_assign(b, volatile_expr(b, f->machine->awaits_grid), bool_expr(b, true));
    else if (jumps_backwards(place))
        go_back(f, b, map_get(&f->restarts, place->target), wait_at(f, place));
    else if (stmt->kind == STMT_CASE && has_flat_target)
        add_label_if_used(f, b, place->before);
    else if (stmt->kind != STMT_GOTO && has_flat_target)
        add_goto(b, label_at(f, b, place->destination, stmt->kind == STMT_BREAK ? "end" : "next"));
    else
        return false;
    return true;
}

static void flatten_list(Flattener *f, const Builder *outer, StmtList list);

static void flatten_if(Flattener *f, const Builder *b, const Place *place) {
    StmtList otherwise = place->stmt->branch.otherwise;
    jump_unless(f, b, place->stmt->branch.condition, otherwise.first ? place->middle : place->after,
                otherwise.first ? "otherwise" : "end");
    flatten_list(f, b, place->stmt->body);
    if (otherwise.first)
        add_goto(b, label_at(f, b, place->after, "end"));
    add_label_if_used(f, b, place->middle);
    flatten_list(f, b, otherwise);
}

static void flatten_loop(Flattener *f, const Builder *b, const Place *place) {
    const Stmt *loop = place->stmt;
    Expr *condition = loop->loop.condition, *top = new_state(f, b);
    bool was_in_spin = f->is_in_spin;
    note_progress(f, b);
    f->is_in_spin |= wait_at(f, place) == WAIT_SPIN;
    add_case(b, top);
    if (condition && !loop->loop.test_last)
        jump_unless(f, b, condition, place->after, "end");
    flatten_list(f, b, loop->body);
    add_label_if_used(f, b, place->middle);
    flatten_list(f, b, loop->loop.step);
    if (condition && loop->loop.test_last)
        jump_unless(f, b, condition, place->after, "end");
    go_back(f, b, top, wait_at(f, place));
    f->is_in_spin = was_in_spin;
}

static void flatten_switch(Flattener *f, const Builder *b, const Place *place) {
    Stmt *dispatch = add_stmt(b, STMT_SWITCH);
    dispatch->value = place->stmt->value;
    Builder cases = builder_into(b, &dispatch->body);
    for (size_t i = place->work->index; i < place->after->index; i++) {
        const Place *inner = f->flow->nodes.at[i]->place;
        if (inner && inner->target == place && inner->stmt->kind == STMT_CASE) {
            add_case(&cases, inner->stmt->value);
            add_goto(&cases, label_at(f, b, inner->before, "choice"));
        }
    }
    add_goto(b, label_at(f, b, place->after, "end"));
    flatten_list(f, b, place->stmt->body);
}

static void flatten_stmt(Flattener *f, const Builder *b, const Place *place) {
    Stmt *stmt = place->stmt;
    if (stmt->kind == STMT_IF) {
        flatten_if(f, b, place);
    } else if (stmt->kind == STMT_LOOP) {
        flatten_loop(f, b, place);
    } else if (stmt->kind == STMT_SWITCH) {
        flatten_switch(f, b, place);
    } else if (stmt->kind == STMT_LABEL) {
        add_case(b, map_get(&f->restarts, place));
        stmts_append(b->list, stmt);
    } else if (stmt->kind == STMT_TASK) {
        suspend(f, b, AWAITS_TASK);
        flatten_list(f, b, stmt->task->disabled ? (StmtList){0} : stmt->body);
        suspend(f, b, AWAITS_TASK);
    } else if (is_block_barrier(stmt)) {
        add_barrier_wait(f, b, stmt);
    } else if (is_warp_operation(stmt)) {
        add_warp_wait(f, b, stmt);
    } else {
        add_lock_step(f, b, stmt);
    }
    add_label_if_used(f, b, place->after);
}

static void flatten_list(Flattener *f, const Builder *outer, StmtList list) {
    DRAIN_STMTS(stmt, list) {
        Builder b = {outer->module, outer->list, stmt->at};
        const Place *place = place_of(f->flow, stmt);
        if (set_has(&f->flattened, place)) {
            flatten_stmt(f, &b, place);
        } else if (stmt->kind == STMT_DECLARE) {
            stmts_append(f->declarations->list, stmt); /* since it lives from turn to turn */
        } else if (stmt->kind != STMT_PRAGMA) {
            StmtList alone = {0};
            stmts_append(&alone, stmt);
            expand_stmts(b.module, &alone, redirect_jump, f);
            stmts_splice(b.list, alone);
        }
    }
}

StmtList build_states(const Builder *b, Machine *machine, const Flow *flow, const Map *waits,
                      StmtList region) {
    Map empty = {flow->arena};
    Flattener f = {machine, flow, waits, b, empty, empty, empty, new_label(b, "suspended")};
    machine->state = add_machine_variable(b, "state", SCALAR_I32, 0);
    machine->status = add_machine_variable(b, "status", SCALAR_U8, AWAITS_TURN);
    visit_stmts(region, (Visitor){survey_stmt, NULL, &f});

    Stmt *dispatch = new_stmt(b, STMT_SWITCH);
    dispatch->value = machine->state;
    Builder cases = builder_into(b, &dispatch->body);
    add_case(&cases, i32_expr(b, 0));
    flatten_list(&f, &cases, region);
    end_turn(&f, &cases, HAS_FINISHED);

    StmtList turn = {0};
    Builder whole = builder_into(b, &turn), trip = whole;
    if (f.next_trip)
        trip.list =
            &add_counted_loop(&whole, "trips", new_index(b, "trip"), u32_expr(b, TRIPS_PER_TURN), 1)
                 ->body;
    stmts_append(trip.list, dispatch);
    if (f.next_trip)
        add_label(&trip, f.next_trip);
    add_label(&whole, f.suspended);
    return turn;
}
