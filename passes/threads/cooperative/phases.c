/* Runs a cooperative grid on one core. A phase takes each block to its next grid barrier.
 *
 *   a; wait; b    =>    if (resumes_at == 0) { a; stops_at = 1; goto suspended; }
 *                       if (resumes_at == 1) resumes_at = 0;
 *                       if (resumes_at == 0) b;
 *
 * Barriers are numbered in source order. A block that resumes skips all code, and enters each
 * statement that holds its barrier, so loops keep their structure. A variable that lives across a
 * barrier gets a copy for each resident block. */
#include "passes/threads/cooperative/cooperative.h"

#include "ir/query.h"
#include "passes/analysis/flow.h"

#include <string.h>

/* The runtime's device has this many multiprocessors, and each holds up to 32 blocks. */
enum { PROCESSORS = 8, MOST_RESIDENT_BLOCKS = 32 * PROCESSORS, USUAL_STATE_BYTES = 64 << 10 };

typedef struct {
    Builder top; /* before the loop over phases */
    const Flow *flow;
    uint32_t resident_blocks;
    Expr *resident, *resumes_at, *stops_at;
    Map saved; /* a scalar Var to the Expr of this block's copy */
    Label *suspended;
    uint32_t barriers; /* that have been numbered */
} Resumer;

/* Flow nodes, inclusive. */
typedef struct {
    size_t first, last;
    bool is_confined; /* to a scope with no barrier */
} Lifetime;

typedef struct {
    const Flow *flow;
    const Place *place;
    Map lifetimes;
} Survey;

static bool holds_barrier(const Stmt *stmt) {
    return find_stmt(stmt, is_grid_barrier);
}

static void extend_lifetime(Var *var, unsigned uses, Expr *access, void *context) {
    (void)access;
    Survey *survey = context;
    const Place *place = survey->place, *widest = place;
    Lifetime *life = MAP_ENTRY(&survey->lifetimes, var, Lifetime);
    if (place->stmt->kind == STMT_DECLARE && place->stmt->declare.var == var) {
        life->is_confined = true;
        for (const Stmt *later = place->stmt; later; later = later->next)
            life->is_confined &= !holds_barrier(later);
    }
    if (uses == USE_DECLARE)
        return;
    for (const Place *loop = place; (loop = enclosing(loop, STMT_LOOP));)
        widest = loop;
    size_t last = uses & USE_ESCAPE ? survey->flow->exit->index : widest->after->index;
    if (!life->last)
        life->first = widest->before->index;
    life->last = last > life->last ? last : life->last;
}

static VarVector find_survivors(Arena *arena, const Flow *flow) {
    Survey survey = {flow, NULL, {flow->arena}};
    Places barriers = {0};
    FOR_EACH(Place, place, flow->places) {
        survey.place = place;
        visit_own_uses(place->stmt, extend_lifetime, &survey);
        if (is_grid_barrier(place->stmt))
            PUSH(flow->arena, barriers, place);
    }
    VarVector survivors = {0};
    FOR_EACH(Usage, usage, flow->usages.all) {
        const Lifetime *life = map_get(&survey.lifetimes, usage->var);
        bool survives = false;
        FOR_EACH(Place, barrier, barriers)
            survives |= register_of(flow, usage->var)
                            ? is_live_at(barrier->after, usage->var)
                            : life && !life->is_confined && life->first < barrier->work->index &&
                                  barrier->work->index < life->last;
        if (survives && usage->var->storage == STORAGE_LOCAL)
            PUSH(arena, survivors, usage->var);
    }
    return survivors;
}

/* The occupancy calls count blocks for each multiprocessor, so this is a multiple of those. */
static uint32_t count_resident_blocks(VarVector survivors, const PassOptions *options) {
    uint64_t bytes = 1;
    FOR_EACH(Var, var, survivors)
        bytes += var->type->size;
    uint64_t blocks = options->resident_blocks ? options->resident_blocks + PROCESSORS - 1
                                               : USUAL_STATE_BYTES / bytes;
    return blocks < PROCESSORS             ? PROCESSORS
           : blocks > MOST_RESIDENT_BLOCKS ? MOST_RESIDENT_BLOCKS
                                           : (uint32_t)blocks / PROCESSORS * PROCESSORS;
}

/* Gives this block's element of a new array. */
static Expr *add_block_copies(const Resumer *r, const Var *var) {
    const Builder *b = &r->top;
    Var *array = copy_var(b, var);
    array->name = arena_printf(b->module->arena, "%s_grid", var->name);
    array->type = type_array(&b->module->types, var->type, r->resident_blocks);
    array->is_slots = array->is_block_wide = array->hardware.is_tile = false;
    array->hardware.narrow_type = NULL;
    Banking *banks = array->hardware.banks;
    memmove(banks + 1, banks, (MAX_BANKED_DIMENSIONS - 1) * sizeof *banks);
    banks[0] = (Banking){BANK_NONE};
    add_declare(b, array, NULL);
    return index_expr(b, var_expr(b, array), r->resident);
}

static Expr *resumes(const Resumer *r, BinaryOp comparison, uint32_t barrier) {
    return binary_expr(&r->top, comparison, r->resumes_at, u32_expr(&r->top, barrier));
}

/* Scalars stay in registers during a phase. */
static void add_suspension(Resumer *r, const Builder *b, const Stmt *barrier, const Builder *runs) {
    uint32_t number = ++r->barriers;
    Builder wakes = builder_under(b, resumes(r, OP_EQ, number));
    FOR_EACH(Var, var, place_of(r->flow, barrier)->after->live) {
        Expr *copy = map_get(&r->saved, var);
        if (!copy)
            continue;
        add_assign(runs, copy, var_expr(b, var));
        add_assign(&wakes, var_expr(b, var), copy);
    }
    add_assign(runs, r->stops_at, u32_expr(b, number));
    add_goto(runs, r->suspended);
    add_assign(&wakes, r->resumes_at, u32_expr(b, 0));
}

static void make_resumable(Resumer *r, StmtList *list);

static void enter_construct(Resumer *r, const Builder *b, Stmt *stmt) {
    Expr *is_running = resumes(r, OP_EQ, 0);
    if (stmt->kind == STMT_SWITCH) {
        Expr *choice = add_block_copies(r, new_var(b, "choice", stmt->value->type, STORAGE_LOCAL));
        Builder chooses = builder_under(b, is_running);
        add_assign(&chooses, choice, stmt->value);
        stmt->value = choice;
    } else if (stmt->kind == STMT_LOOP && stmt->loop.condition) {
        stmt->loop.condition =
            binary_expr(b, OP_LOGICAL_OR, resumes(r, OP_NE, 0), stmt->loop.condition);
    }
    make_resumable(r, &stmt->body);
    if (stmt->kind == STMT_IF) {
        stmt->branch.condition =
            select_expr(b, is_running, stmt->branch.condition, resumes(r, OP_LE, r->barriers));
        make_resumable(r, &stmt->branch.otherwise);
    }
    Builder enters = builder_under(b, resumes(r, OP_LE, r->barriers));
    stmts_append(enters.list, stmt);
}

static void make_resumable(Resumer *r, StmtList *list) {
    StmtList source = stmts_take_all(list);
    Builder runs = {0};
    DRAIN_STMTS(stmt, source) {
        Builder b = {r->top.module, list, stmt->at};
        if (stmt->kind == STMT_LABEL || stmt->kind == STMT_CASE) {
            stmts_append(list, stmt);
            runs.list = NULL;
        } else if (!is_grid_barrier(stmt) && holds_barrier(stmt)) {
            enter_construct(r, &b, stmt);
            runs.list = NULL;
        } else {
            if (!runs.list)
                runs = builder_under(&b, resumes(r, OP_EQ, 0));
            if (is_grid_barrier(stmt)) {
                add_suspension(r, &b, stmt, &runs);
                runs.list = NULL;
            } else {
                stmts_append(runs.list, stmt);
            }
        }
    }
}

/* No jump may leave a loop's step, so one with a barrier joins the body. */
static bool move_step(const Builder *b, Stmt *loop, void *context) {
    (void)context;
    if (loop->kind != STMT_LOOP || !find_list_stmt(loop->loop.step, is_grid_barrier))
        return false;
    Builder body = builder_into(b, &loop->body);
    Label *step = new_label(b, "step");
    if (redirect_jumps(loop->body, STMT_CONTINUE, step))
        add_label(&body, step);
    stmts_splice(&loop->body, stmts_take_all(&loop->loop.step));
    return false;
}

/* The new guards would end the scopes of these. */
static Map declared_beside_barriers(Arena *arena, const Flow *flow) {
    Map vars = {arena};
    FOR_EACH(Place, place, flow->places)
        if (place->stmt->kind == STMT_DECLARE && find_list_stmt(*place->list, is_grid_barrier))
            set_add(&vars, place->stmt->declare.var);
    return vars;
}

/* A plain launch may have any number of blocks, since none of them will resume. */
static Expr *resident_number(const Builder *b) {
    const Module *module = b->module;
    Expr *number = u32_expr(b, 0);
    for (int axis = AXES; axis--;)
        number = binary_expr(b, OP_ADD,
                             binary_expr(b, OP_MUL, number, var_expr(b, module->grid_size[axis])),
                             var_expr(b, module->block_index[axis]));
    return select_expr(b, var_expr(b, module->launch.cooperative), number, u32_expr(b, 0));
}

static void make_coroutine(Resumer *r, Kernel *kernel, const PassOptions *options,
                           StmtList *block) {
    Module *module = r->top.module;
    expand_stmts(module, block, move_step, NULL);
    Flow *flow = flow_analyze(block);
    r->flow = flow;
    VarVector survivors = find_survivors(module->arena, flow);
    kernel->bound.resident_blocks = r->resident_blocks = count_resident_blocks(survivors, options);
    Map undeclared = declared_beside_barriers(module->arena, flow), arrays = {module->arena};
    FOR_EACH(Var, var, survivors) {
        map_put(register_of(flow, var) ? &r->saved : &arrays, var, add_block_copies(r, var));
        set_add(&undeclared, var);
    }
    make_resumable(r, block);
    flow_destroy(flow);
    drop_declarations(module, block, &undeclared);
    substitute_stmts(&r->top, *block, &arrays);
}

Phases add_phases(const Builder *b, Kernel *kernel, const PassOptions *options, StmtList *block) {
    Type *u32 = scalar_type(b, SCALAR_U32);
    Resumer r = {*b,
                 .resident = new_local_expr(b, "resident", u32),
                 .resumes_at = new_local_expr(b, "resumes_at", u32),
                 .stops_at = new_local_expr(b, "stops_at", u32),
                 .saved = {b->module->arena},
                 .suspended = new_label(b, "suspended")};
    make_coroutine(&r, kernel, options, block);
    Expr *waits_at = add_block_copies(&r, new_var(b, "waits_at", u32, STORAGE_LOCAL));
    Expr *no = bool_expr(b, false), *yes = bool_expr(b, true), *zero = u32_expr(b, 0);
    Expr *has_begun = add_local(b, "has_begun", no), *some_end = add_local(b, "some_end", no);
    Expr *some_wait = new_local_expr(b, "some_wait", no->type);

    StmtList work = stmts_take_all(block);
    Builder turn = builder_into(b, block);
    add_assign(&turn, r.resident, resident_number(b));
    add_assign(&turn, r.resumes_at, select_expr(b, has_begun, waits_at, zero));
    add_assign(&turn, r.stops_at, zero);
    stmts_splice(block, work);
    add_label(&turn, r.suspended);
    add_assign(&turn, waits_at, r.stops_at);
    Arms arms = add_arms(&turn, binary_expr(b, OP_NE, r.stops_at, zero));
    add_assign(&arms.then, some_wait, yes);
    add_assign(&arms.otherwise, some_end, yes);

    Expr *all_wait = binary_expr(b, OP_LOGICAL_AND, some_wait, unary_expr(b, UNARY_NOT, some_end));
    Stmt *phases = add_loop(
        b, binary_expr(b, OP_LOGICAL_AND, all_wait, var_expr(b, b->module->launch.cooperative)));
    phases->loop.name = "phases";
    phases->loop.test_last = true;
    phases->loop.hints.usual_trips = r.barriers + 1;
    Builder phase = builder_into(b, &phases->body), step = builder_into(b, &phases->loop.step);
    add_assign(&phase, some_wait, no);
    add_assign(&step, has_begun, yes);
    return (Phases){&phases->body, some_wait};
}
