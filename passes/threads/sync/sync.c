/* Reduces barriers with results, warp operations, waits and lock-step volatile code to plain code
 * over shared variables, and plain barriers.
 *
 * The serializer runs a block's active threads from one barrier to the next. So a barrier may stand
 * in divergent code, where it joins only the threads that are there. Wherever that is not proven to
 * be what CUDA means, the threads first become state machines. */
#include "passes/threads/sync/sync.h"

#include "passes/threads/machine/machine.h"
#include "passes/threads/sync/stages.h"

void add_cut(const Builder *b) {
    if (!b->list->last || !stmt_is_builtin(b->list->last, BUILTIN_BARRIER))
        add_barrier(b);
}

static void note_communication(Facts *facts, Kernel *kernel) {
    unsigned spaces = 0;
    FOR_ALL_STMTS(stmt, facts->function->body)
        if (is_atomic(stmt))
            spaces |= pointee_of(facts, argument_of(stmt, 0)).spaces;
        else if (stmt_is_builtin(stmt, BUILTIN_FENCE) ||
                 stmt_is_builtin(stmt, BUILTIN_GRID_BARRIER))
            spaces |= SPACE_GLOBAL;
    FOR_ALL_EXPRS(expr, facts->function->body)
        spaces |= expr->is_volatile ? referent_of(facts, expr).spaces : 0;
    kernel->threads_communicate |= (spaces & ~SPACE_PRIVATE) != 0;
    kernel->blocks_communicate |= (spaces & SPACE_GLOBAL) != 0;
}

/* Only recursion keeps such a function from being inlined, and a call stack cannot be suspended. */
static void refuse_waits(Facts *facts, Function *function) {
    Flow *flow = flow_analyze(&function->body);
    FOR_EACH(Place, place, flow->places) {
        if (classify_wait(facts, flow, place) == WAIT_NEVER)
            continue;
        diag_error(facts->module->diag, place->stmt->at,
                   "this loop may wait for another thread, which a thread cannot do within a "
                   "recursive call");
        diag_note(facts->module->diag,
                  "move the loop out of the recursion, or write that as a loop");
    }
    flow_destroy(flow);
}

void lower_synchronization(Module *module, Kernel *kernel, const PassOptions *options) {
    (void)options;
    FOR_EACH(Function, function, reachable_functions(module->arena, kernel->function)) {
        function_update_effects(function);
        if (!(function->effects & (EFFECT_SYNC | EFFECT_ORDER)))
            continue;
        Facts facts = gather_facts(module, function);
        note_communication(&facts, kernel);
        if (function != kernel->function) {
            refuse_waits(&facts, function);
            continue;
        }
        step_round_volatiles(&facts, function);
        use_state_machines(module, kernel);
        lower_collectives(module, kernel);
        function_update_effects(function);
    }
}
