/* Turns each operation of a block or a warp into: publish, barrier, read, barrier.
 *
 * A thread that has exited or is in another branch publishes nothing, so it does not count. The
 * last barrier lets the next operation use the same shared variable. */
#include "passes/threads/sync/stages.h"
#include "passes/threads/sync/warps.h"

typedef struct {
    const Kernel *kernel;
    Expr *tally, *votes;
    Map exchanges; /* a value's type => the array that shuffles of it go through */
} Collectives;

static void finish(const Builder *b, const Stmt *stmt, Expr *result) {
    add_cut(b);
    if (stmt->call.target)
        add_assign(b, stmt->call.target, result);
    add_cut(b);
}

static void lower_predicate(Collectives *c, const Builder *b, const Stmt *stmt, BuiltinOp op) {
    if (!c->tally)
        c->tally = new_block_cell(b, "barrier_tally", scalar_type(b, SCALAR_I32));
    Expr *tally = c->tally, *predicate = argument_of(stmt, 0);
    add_assign(b, tally, i32_expr(b, op == BUILTIN_BARRIER_AND));
    add_cut(b);
    Builder vote = builder_under(b, op == BUILTIN_BARRIER_AND ? unary_expr(b, UNARY_NOT, predicate)
                                                              : predicate);
    if (op == BUILTIN_BARRIER_COUNT)
        add_update(&vote, volatile_expr(b, tally), OP_ADD, i32_expr(b, 1));
    else
        add_assign(&vote, tally, i32_expr(b, op == BUILTIN_BARRIER_OR));
    finish(b, stmt, tally);
}

/* `mask` may be NULL for all lanes. */
static void lower_ballot(Collectives *c, const Builder *b, const Stmt *stmt, Expr *mask,
                         Expr *predicate) {
    if (!c->votes)
        c->votes = new_warp_cell(b, c->kernel, "warp_votes", scalar_type(b, SCALAR_U32));
    Expr *votes = c->votes;
    add_assign(b, votes, u32_expr(b, 0));
    add_cut(b);
    Builder vote = builder_under(b, predicate);
    add_update(&vote, volatile_expr(b, votes), OP_OR, lane_bit(b, c->kernel));
    finish(b, stmt,
           mask && !expr_is_int(mask, UINT32_MAX) ? binary_expr(b, OP_AND, votes, mask) : votes);
}

static void lower_shuffle(Collectives *c, const Builder *b, const Stmt *stmt) {
    Expr *mask = argument_of(stmt, 0), *value = argument_of(stmt, 1), *lane = argument_of(stmt, 2);
    if (!map_get(&c->exchanges, value->type))
        map_put(&c->exchanges, value->type, new_lane_array(b, c->kernel, "shuffled", value->type));
    Expr *exchange = map_get(&c->exchanges, value->type);
    exchange->var->is_exchange = true;
    if (expr_effects(mask) & EFFECT_READ)
        mask = add_temporary(b, "mask", mask);
    if (expr_effects(lane) & EFFECT_READ)
        lane = add_temporary(b, "source_lane", lane);
    add_assign(b, index_expr(b, exchange, thread_number(b, c->kernel)), value);
    finish(b, stmt, zero_outside_mask(b, mask, lane, lane_element(b, c->kernel, exchange, lane)));
}

static bool lower_collective(const Builder *b, Stmt *stmt, void *context) {
    const Builtin *builtin = stmt_builtin(stmt);
    if (!builtin || !(builtin->effects & EFFECT_SYNC))
        return false;
    Expr **arguments = stmt->call.call->call.arguments.at;
    if (builtin->op == BUILTIN_BARRIER || builtin->op == BUILTIN_WARP_BARRIER || !stmt->call.target)
        add_cut(b);
    else if (builtin->op == BUILTIN_BALLOT)
        lower_ballot(context, b, stmt, arguments[0], arguments[1]);
    else if (builtin->op == BUILTIN_ACTIVE_MASK)
        lower_ballot(context, b, stmt, NULL, bool_expr(b, true));
    else if (builtin->op == BUILTIN_SHUFFLE)
        lower_shuffle(context, b, stmt);
    else
        lower_predicate(context, b, stmt, builtin->op);
    return true;
}

void lower_collectives(Module *module, Kernel *kernel) {
    Collectives collectives = {kernel, .exchanges = {module->arena}};
    expand_stmts(module, &kernel->function->body, lower_collective, &collectives);
}
