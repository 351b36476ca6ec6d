/* One round of a region's state machines has up to four phases, with a barrier after each:
 *
 *   run:      each thread whose turn it is goes on to its next suspension;
 *   tally:    the threads say what they wait for;
 *   release:  a barrier opens if all wait at one, and a warp operation if all in its mask do;
 *   choose:   in lock step, the lanes that are furthest behind in their warp get the next turn.
 *
 * A thread that has left the region counts for nothing. Lock step would starve a lane that the
 * others of its warp wait for. So once a lane has been passed over for long enough, the end of a
 * loop that may wait ranks behind all else until the next barrier. */
#include "passes/threads/machine/machine.h"

#include "passes/threads/sync/stages.h"
#include "passes/threads/sync/warps.h"

#include <string.h>

enum { PATIENCE = 1024 };
static const uint32_t LAST_RANK = UINT32_MAX - 1, MAX_IDLE_TURNS = 1U << 31;

/* A builder for each phase. `clear` ends the run phase, and readies what `tally` adds to. */
typedef struct {
    const Machine *machine;
    Builder start, clear, tally, release, choose;
} Round;

/* The threads of a block add to a cell in any order, but one at a time. */
static void accumulate(const Builder *b, Expr *cell, BinaryOp op, Expr *operand) {
    add_update(b, volatile_expr(b, cell), op, operand);
}

static void stop_if(const Builder *outer, const Machine *m, Expr *condition, const char *cause) {
    Builder b = builder_under(outer, condition);
    const char *texts[] = {cause, b.at.file ? b.at.file : "", NULL, m->kernel->display_name};
    ExprVector arguments = {0};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Expr *argument = u32_expr(&b, b.at.line);
        if (texts[i]) {
            argument = new_expr(&b, EXPR_STRING,
                                type_pointer(&b.module->types, scalar_type(&b, SCALAR_CHAR)));
            argument->string.bytes = texts[i];
            argument->string.length = strlen(texts[i]);
        }
        PUSH(b.module->arena, arguments, argument);
    }
    add_call(&b, NULL,
             builtin_expr(&b, builtin_for(BUILTIN_ASSERT_FAIL), scalar_type(&b, SCALAR_VOID),
                          arguments));
}

static Expr *both(const Builder *b, Expr *left, Expr *right) {
    return binary_expr(b, OP_LOGICAL_AND, left, right);
}

/* The end of one of FCUDA's tasks joins only the threads that come to it. So once all have stopped,
 * those at the earliest such end go on. Gives whether there are none. */
static Expr *schedule_tasks(Round *r, const Builder *all_stopped) {
    const Machine *m = r->machine;
    const Builder *b = &r->start;
    Expr *earliest = new_block_cell(b, "earliest_task", m->state->type),
         *none = i32_expr(b, INT32_MAX);
    add_assign(&r->clear, earliest, none);
    Builder waiter = builder_under(&r->tally, has_status(b, m, AWAITS_TASK));
    add_assign(&waiter, volatile_expr(b, earliest),
               min_expr(b, volatile_expr(b, earliest), m->state));
    Builder first = builder_under(all_stopped, binary_expr(b, OP_EQ, m->state, earliest));
    add_assign(&first, m->status, i32_expr(b, AWAITS_TURN));
    return binary_expr(b, OP_EQ, earliest, none);
}

/* Gives the builder of what a thread does as the barrier opens. */
static Builder schedule_barriers(Round *r) {
    const Machine *m = r->machine;
    const Builder *b = &r->start;
    Expr *all_arrived = new_block_cell(b, "all_arrived", scalar_type(b, SCALAR_BOOL));
    Expr *is_elsewhere = unary_expr(b, UNARY_NOT, has_status(b, m, AWAITS_BLOCK));
    if (m->has_tasks)
        is_elsewhere =
            both(b, is_elsewhere, unary_expr(b, UNARY_NOT, has_status(b, m, AWAITS_TASK)));
    add_assign(&r->clear, all_arrived, bool_expr(b, true));
    Builder missing = builder_under(&r->tally, is_elsewhere);
    add_assign(&missing, all_arrived, bool_expr(b, false));
    Builder opens = builder_under(&r->release, all_arrived);
    if (m->has_tasks)
        opens = builder_under(&opens, schedule_tasks(r, &opens));
    add_assign(&opens, m->status, i32_expr(b, AWAITS_TURN));
    if (m->awaits_grid) {
        Expr *awaits_grid = volatile_expr(b, m->awaits_grid);
        add_assign(b, awaits_grid, bool_expr(b, false));
        Builder first = builder_under(&opens, awaits_grid);
        add_assign(&first, awaits_grid, bool_expr(b, false));
        add_bare_call(&first, builtin_for(BUILTIN_GRID_BARRIER));
    }
    if (m->has_votes) {
        Expr *ayes = new_block_cell(b, "barrier_votes", scalar_type(b, SCALAR_U32));
        add_assign(&r->clear, ayes, u32_expr(b, 0));
        accumulate(&r->tally, ayes, OP_ADD, cast_expr(b, ayes->type, m->offer));
        add_assign(&opens, m->result, ayes);
    }
    return opens;
}

/* Whether each live lane in the mask waits with that same mask. */
static Expr *add_mask_test(const Builder *b, const Machine *m, Expr *members, Expr *masks) {
    Expr *agree = add_machine_variable(b, "masks_agree", SCALAR_BOOL, true);
    Expr *lane = var_expr(b, new_index(b, "lane"));
    Builder each = builder_into(
        b, &add_counted_loop(b, "members", lane->var, u32_expr(b, WARP_SIZE), 1)->body);
    Expr *is_member =
        cast_expr(b, agree->type,
                  binary_expr(b, OP_AND, binary_expr(b, OP_SHR, members, lane), u32_expr(b, 1)));
    Expr *differs = binary_expr(b, OP_NE, lane_element(b, m->kernel, masks, lane), m->mask);
    Builder stranger = builder_under(&each, both(b, is_member, differs));
    add_assign(&stranger, agree, bool_expr(b, false));
    return agree;
}

static void schedule_warp_operations(Round *r) {
    const Machine *m = r->machine;
    const Builder *b = &r->start;
    Type *word = scalar_type(b, SCALAR_U32);
    Expr *live = new_warp_cell(b, m->kernel, "live_lanes", word);
    Expr *arrived = new_warp_cell(b, m->kernel, "arrived_lanes", word);
    Expr *votes = new_warp_cell(b, m->kernel, "warp_votes", word);
    Expr *masks = new_lane_array(b, m->kernel, "masks", word);
    Expr *offers = new_lane_array(b, m->kernel, "offers", m->offer->type);
    Expr *bit = lane_bit(b, m->kernel), *thread = thread_number(b, m->kernel);
    Expr *zero = u32_expr(b, 0);
    add_assign(&r->clear, live, zero);
    add_assign(&r->clear, arrived, zero);
    add_assign(&r->clear, votes, zero);

    accumulate(&r->tally, live, OP_OR, bit);
    Builder waiter = builder_under(&r->tally, has_status(b, m, AWAITS_WARP));
    accumulate(&waiter, arrived, OP_OR, bit);
    accumulate(&waiter, votes, OP_OR, select_expr(b, m->offer, bit, zero));
    add_assign(&waiter, index_expr(b, masks, thread), m->mask);
    add_assign(&waiter, index_expr(b, offers, thread), m->offer);

    Expr *members = binary_expr(b, OP_AND, m->mask, live);
    Expr *missing = binary_expr(b, OP_AND, members, unary_expr(b, UNARY_COMPLEMENT, arrived));
    Builder full = builder_under(
        &r->release, both(b, has_status(b, m, AWAITS_WARP), binary_expr(b, OP_EQ, missing, zero)));
    Builder completes = builder_under(&full, add_mask_test(&full, m, members, masks));
    add_assign(&completes, m->status, i32_expr(b, AWAITS_TURN));
    add_assign(&completes, m->result,
               select_expr(b, binary_expr(b, OP_LT, m->source, u32_expr(b, WARP_SIZE)),
                           zero_outside_mask(b, m->mask, m->source,
                                             lane_element(b, m->kernel, offers, m->source)),
                           binary_expr(b, OP_AND, votes, m->mask)));
}

/* Only a warp operation can leave every thread blocked. */
static void detect_deadlock(Round *r) {
    const Builder *b = &r->start;
    Expr *can_go_on = new_block_cell(b, "can_go_on", scalar_type(b, SCALAR_BOOL));
    add_assign(&r->tally, can_go_on, bool_expr(b, false));
    Builder ready = builder_under(&r->release, has_status(b, r->machine, AWAITS_TURN));
    add_assign(&ready, can_go_on, bool_expr(b, true));
    stop_if(&r->choose, r->machine, unary_expr(b, UNARY_NOT, can_go_on),
            "deadlock: a warp operation waits for a lane that never joins it");
}

static void detect_endless_spin(Round *r) {
    const Machine *m = r->machine;
    Builder b = {r->clear.module, r->clear.list, m->spins_at};
    add_assign(&r->start, m->idle_turns, u32_expr(&b, 0));
    accumulate(&b, m->idle_turns, OP_ADD, u32_expr(&b, 1));
    stop_if(&b, m, binary_expr(&b, OP_GT, m->idle_turns, u32_expr(&b, MAX_IDLE_TURNS)),
            "deadlock: no running thread writes what this loop waits for (a block cannot wait for "
            "a later one)");
}

/* Gives whether it is the thread's turn. */
static Expr *schedule_lock_step(Round *r, const Builder *barrier_opens) {
    const Machine *m = r->machine;
    const Builder *b = &r->start;
    Expr *has_turn = add_machine_variable(b, "has_turn", SCALAR_BOOL, true);
    Expr *rank = add_machine_variable(b, "rank", SCALAR_U32, 0);
    Expr *passed_over = add_machine_variable(b, "passed_over", SCALAR_U32, 0);
    Expr *lowest = new_warp_cell(b, m->kernel, "lowest_rank", rank->type);
    Expr *is_starving = new_block_cell(b, "is_starving", has_turn->type);
    Expr *is_ready = has_status(b, m, AWAITS_TURN), *one = u32_expr(b, 1);
    add_assign(b, is_starving, bool_expr(b, false));
    if (barrier_opens)
        add_assign(barrier_opens, is_starving, bool_expr(b, false));
    add_assign(&r->tally, lowest, u32_expr(b, UINT32_MAX));

    Builder ready = builder_under(&r->release, is_ready);
    Expr *may_wait = cast_expr(b, has_turn->type, binary_expr(b, OP_AND, m->position, one));
    add_assign(&ready, rank,
               select_expr(b, both(b, may_wait, is_starving), u32_expr(b, LAST_RANK), m->position));
    lowest = volatile_expr(b, lowest);
    add_assign(&ready, lowest, min_expr(b, lowest, rank));

    add_assign(&r->choose, has_turn, both(b, is_ready, binary_expr(b, OP_EQ, rank, lowest)));
    add_assign(&r->choose, passed_over,
               select_expr(b, both(b, is_ready, unary_expr(b, UNARY_NOT, has_turn)),
                           binary_expr(b, OP_ADD, passed_over, binary_expr(b, OP_AND, lowest, one)),
                           u32_expr(b, 0)));
    Builder starves =
        builder_under(&r->choose, binary_expr(b, OP_GT, passed_over, u32_expr(b, PATIENCE)));
    add_assign(&starves, is_starving, bool_expr(b, true));
    if (m->group) {
        add_assign(&r->tally, m->group, u32_expr(b, 0));
        Builder chosen = builder_under(&r->choose, has_turn);
        accumulate(&chosen, m->group, OP_OR, lane_bit(b, m->kernel));
    }
    return has_turn;
}

void add_scheduler(const Builder *b, const Machine *machine, StmtList turn) {
    StmtList clear = {0}, phases[3] = {0};
    Round r = {machine,
               *b,
               builder_into(b, &clear),
               builder_into(b, &phases[0]),
               builder_into(b, &phases[1]),
               builder_into(b, &phases[2])};
    Builder barrier_opens = machine->has_barriers ? schedule_barriers(&r) : *b;
    if (machine->mask) {
        schedule_warp_operations(&r);
        detect_deadlock(&r);
    }
    if (machine->idle_turns)
        detect_endless_spin(&r);
    Expr *has_turn = machine->position
                         ? schedule_lock_step(&r, machine->has_barriers ? &barrier_opens : NULL)
                         : has_status(b, machine, AWAITS_TURN);

    Stmt *rounds = add_loop(b, NULL);
    rounds->loop.name = "rounds";
    Builder round = builder_into(b, &rounds->body);
    add_if(&round, has_turn)->body = turn;
    add_break_unless(&round, binary_expr(b, OP_LT, machine->status, i32_expr(b, HAS_FINISHED)));
    stmts_splice(round.list, clear);
    add_cut(&round);
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        stmts_splice(round.list, phases[i]);
        add_cut(&round);
    }
    if (machine->has_returns) {
        Builder returns = builder_under(b, has_status(b, machine, HAS_RETURNED));
        add_return(&returns, NULL);
    }
}
