/* Chooses how many copies of a body are worth their area.
 *
 * Area is counted in 32-bit multipliers, of three DSP blocks each. A thread loop's budget is what
 * an xc7z020, with 220 blocks, has left after addresses. Bambu shares floating-point units between
 * loops but not integer multipliers, so on a named device the loops divide those among them. */
#include "passes/analysis/costs.h"
#include "passes/analysis/loops.h"
#include "passes/hls/spread/group.h"

enum {
    BUDGET = 64,
    DSP_PER_MULTIPLIER = 3,
    DSP_FOR_ADDRESSES = 28,
    UNSHARED = 8, /* a longer body takes many cycles, which share its operators */
    SHARING = 4,
    MAX_NODES = 2400, /* of all the copies; the tool's run time grows faster than this */
    MAX_KERNEL_NODES = 8000,
    MAX_UNROLLING = 16,
    SHORT_ROW = 8,
    UNBANKED_LANES = 4,
};

typedef struct {
    uint64_t area, nodes;
    bool calls_loop, multiplies_integers;
} Effort;

static Effort list_effort(const Group *group, StmtList list, bool counts_all);

/* What all lanes share is computed once, so it counts only with `counts_all`. */
static void add_effort(const Group *group, const Expr *expr, bool counts_all, Effort *effort) {
    if (!counts_all && !differs_by_lane(group, expr))
        return;
    effort->nodes++;
    effort->area += area_in_multipliers(expr);
    effort->multiplies_integers |= expr->type->kind == TYPE_INT && area_in_multipliers(expr);
    if (expr->kind == EXPR_CALL && expr->call.function) {
        Effort callee = list_effort(group, expr->call.function->body, true);
        effort->area += callee.area;
        effort->nodes += callee.nodes;
        effort->calls_loop |= callee.calls_loop;
        effort->multiplies_integers |= callee.multiplies_integers;
    }
    for (size_t i = 0, count = expr_operand_count(expr); i < count; i++)
        add_effort(group, expr_operand(expr, i), counts_all, effort);
}

static uint64_t copies_of(const Group *group, StmtList list, Stmt *stmt) {
    unsigned unroll = stmt->kind == STMT_LOOP ? stmt->loop.hints.unroll : 0;
    if (unroll != UNROLL_FULLY)
        return unroll ? unroll : 1;
    uint64_t trips = known_trips(group->module->arena, list, stmt);
    return trips && trips < MAX_NODES ? trips : 1;
}

static Effort list_effort(const Group *group, StmtList list, bool counts_all) {
    Effort effort = {0};
    FOR_STMTS(stmt, list) {
        FOR_OWN_EXPRS(slot, stmt)
            add_effort(group, *slot, counts_all, &effort);
        effort.calls_loop |= counts_all && stmt->kind == STMT_LOOP;
        FOR_OWN_LISTS(nested, stmt) {
            Effort inner = list_effort(group, *nested, counts_all);
            effort.area += inner.area * copies_of(group, list, stmt);
            effort.nodes += inner.nodes * copies_of(group, list, stmt);
            effort.calls_loop |= inner.calls_loop;
            effort.multiplies_integers |= inner.multiplies_integers;
        }
    }
    return effort;
}

static uint64_t affordable_copies(Effort effort, unsigned multipliers) {
    uint64_t area =
        effort.area <= UNSHARED ? effort.area : UNSHARED + (effort.area - UNSHARED) / SHARING;
    uint64_t budget = effort.multiplies_integers ? multipliers : BUDGET;
    uint64_t by_area = budget / (area ? area : 1), by_size = MAX_NODES / (effort.nodes + 1);
    return effort.calls_loop ? 1 : by_area < by_size ? by_area : by_size;
}

unsigned multipliers_for_each(Module *module, StmtList kernel_body, uint64_t dsp_blocks) {
    if (dsp_blocks <= DSP_FOR_ADDRESSES)
        return BUDGET;
    unsigned sharers = 0;
    FOR_ALL_STMTS(stmt, kernel_body) {
        Group group;
        if (stmt->kind == STMT_THREADS &&
            open_group(&group, module, stmt->body, module->thread_index[0])) {
            sharers += list_effort(&group, group.body, false).multiplies_integers;
            close_group(&group);
        }
    }
    uint64_t share =
        (dsp_blocks - DSP_FOR_ADDRESSES) / DSP_PER_MULTIPLIER / (sharers ? sharers : 1);
    return share < BUDGET ? (unsigned)share : BUDGET;
}

/* A short row goes whole, so that each lane knows its index. Lanes along a diagonal seldom keep to
 * one bank each, so more of them would only wait for the ports. */
unsigned affordable_lanes(const Group *group, uint64_t most) {
    uint64_t limit = MAX_LANES;
    FOR_ALL_EXPRS(expr, group->body)
        if (expr->kind == EXPR_INDEX && is_on_chip_element(expr) &&
            expr->index.base->kind == EXPR_INDEX && differs_by_lane(group, expr->index.index) &&
            differs_by_lane(group, expr->index.base->index.index))
            limit = UNBANKED_LANES;
    uint64_t affordable =
        affordable_copies(list_effort(group, group->body, false), group->multipliers);
    limit = group->most_lanes < limit ? group->most_lanes : limit;
    affordable = affordable < limit ? affordable : limit;
    if (most && most <= affordable)
        return (unsigned)most;
    unsigned lanes = USUAL_LANES;
    while (lanes > 1 && lanes > affordable)
        lanes /= 2;
    return lanes;
}

unsigned lanes_within_size(StmtList kernel_body) {
    size_t nodes = count_nodes(kernel_body) + 1;
    return nodes < MAX_KERNEL_NODES ? (unsigned)(MAX_KERNEL_NODES / nodes) : 1;
}

static unsigned unrolling_of(const Group *group, const Place *place, unsigned lanes,
                             unsigned asked) {
    Stmt *loop = place->stmt;
    uint64_t trips = known_trips(group->module->arena, *place->list, loop);
    if (!trips || list_contains_kind(loop->body, STMT_LOOP))
        return 1;
    Effort effort = list_effort(group, loop->body, lanes == 1);
    uint64_t factor = affordable_copies(effort, group->multipliers) / lanes;
    /* A copy is as fast as the memory's channels, which one full group keeps busy. */
    if (find_list_expr(loop->body, is_off_chip_element) && !effort.area &&
        factor > USUAL_LANES / lanes)
        factor = USUAL_LANES / lanes;
    factor = asked ? asked : factor < MAX_UNROLLING ? factor : MAX_UNROLLING;
    while (factor > 1 && trips % factor)
        factor--;
    return factor ? (unsigned)factor : 1;
}

void choose_unrolling(const Group *group, unsigned lanes, unsigned asked) {
    FOR_EACH(Place, place, group->flow->places)
        if (place->stmt->kind == STMT_LOOP && !place->stmt->loop.hints.unroll)
            place->stmt->loop.hints.unroll = unrolling_of(group, place, lanes, asked);
}

void unroll_short_rows(Arena *arena, Stmt *loop) {
    if (loop->kind != STMT_LOOP || !loop->loop.hints.max_trips ||
        loop->loop.condition->binary.right->kind != EXPR_INT)
        return;
    FOR_STMTS(stmt, loop->body)
        if (stmt->kind != STMT_ASSIGN && stmt->kind != STMT_DECLARE)
            return;
    Usages usages = stmt_usages(arena, loop);
    unsigned off_chip = 0;
    FOR_ALL_EXPRS(expr, loop->body) {
        off_chip += is_off_chip_element(expr);
        if ((expr->kind == EXPR_CALL || area_in_multipliers(expr)) && !is_invariant(expr, &usages))
            return;
    }
    if (!off_chip || off_chip > SHORT_ROW)
        return;
    loop->loop.hints.unroll = MAX_LANES / off_chip;
    while (loop->loop.hints.max_trips % loop->loop.hints.unroll)
        loop->loop.hints.unroll--;
}
