/* From each thread's arrival at a grid barrier to the block's one wait. */
#include "passes/threads/cooperative/cooperative.h"

#include "ir/query.h"
#include "ir/walk.h"

bool is_grid_barrier(const Stmt *stmt) {
    return stmt_is_builtin(stmt, BUILTIN_GRID_BARRIER);
}

static bool is_launch_query(const Stmt *stmt) {
    return stmt_is_builtin(stmt, BUILTIN_IS_COOPERATIVE);
}

static bool answer_query(const Builder *b, Stmt *stmt, void *answer) {
    if (is_launch_query(stmt) && stmt->call.target)
        add_assign(b, stmt->call.target, answer);
    return is_launch_query(stmt);
}

static void answer_queries(Module *module, Function *function, Expr *answer) {
    expand_stmts(module, &function->body, answer_query, answer);
    function_update_effects(function);
}

static void refuse_barrier(Module *module, const Kernel *kernel, const char *cause,
                           const char *remedy) {
    const Stmt *barrier = find_list_stmt(kernel->function->body, is_grid_barrier);
    if (!barrier)
        return;
    diag_error(module->diag, barrier->at, "grid-wide synchronization is not supported %s", cause);
    diag_note(module->diag, "split the kernel in two at this point, or %s", remedy);
}

void refuse_grid_barriers(Module *module, Kernel *kernel, const PassOptions *options) {
    refuse_barrier(module, kernel,
                   options->fcuda.enabled ? "under FCUDA's ABI, whose cores cannot meet"
                                          : "on a core that cannot hold all blocks at once",
                   "use cudac2c with --target hls or cpu");
    answer_queries(module, kernel->function, i32_expr(&(Builder){module}, 0));
}

void accept_grid_barriers(Module *module, Kernel *kernel, const PassOptions *options) {
    Function *function = kernel->function;
    if (options->fcuda.enabled) {
        refuse_grid_barriers(module, kernel, options);
        return;
    }
    FOR_ALL_STMTS(stmt, function->body) {
        const Stmt *barrier = stmt->kind == STMT_TASK ? find_stmt(stmt, is_grid_barrier) : NULL;
        if (!barrier)
            continue;
        diag_error(module->diag, barrier->at, "a task cannot wait for the rest of the grid");
        diag_note(module->diag, "end the task before this line, and begin another after it");
        return;
    }
    kernel->has_grid_barriers = find_list_stmt(function->body, is_grid_barrier);
    if (!kernel->has_grid_barriers && !find_list_stmt(function->body, is_launch_query))
        return;
    PUSH(module->arena, function->parameters, module->launch.cooperative);
    answer_queries(module, function, var_expr(&(Builder){module}, module->launch.cooperative));
}

/* Other blocks write through the same pointers during the wait, which C's `restrict` forbids. */
void accept_hosted_grid_barriers(Module *module, Kernel *kernel, const PassOptions *options) {
    if (!options->whole_program)
        refuse_barrier(module, kernel, "in C for a CPU that stands alone, which has no threads",
                       "build the whole program with 'cudac2c cc'");
    accept_grid_barriers(module, kernel, options);
    FOR_EACH(Var, parameter, kernel->function->parameters)
        parameter->is_restrict &= !kernel->has_grid_barriers;
}

static bool note_arrival(const Builder *b, Stmt *stmt, void *has_arrived) {
    if (is_grid_barrier(stmt))
        add_assign(b, has_arrived, bool_expr(b, true));
    return is_grid_barrier(stmt);
}

static void hoist(const Builder *b, Stmt *threads, const Task *task, void *context) {
    (void)task, (void)context;
    Stmt *arrival = find_stmt(threads, is_grid_barrier);
    if (!arrival) {
        stmts_append(b->list, threads);
    } else if (threads->body.first == arrival && !arrival->next) {
        stmts_splice(b->list, threads->body);
    } else {
        Expr *has_arrived = add_local(b, "has_arrived", bool_expr(b, false));
        has_arrived->var->is_block_wide = true;
        expand_stmts(b->module, &threads->body, note_arrival, has_arrived);
        stmts_append(b->list, threads);
        Builder waits = builder_under(b, has_arrived);
        add_bare_call(&waits, stmt_builtin(arrival))->at = arrival->at;
    }
}

void hoist_grid_barriers(Module *module, Kernel *kernel, const PassOptions *options) {
    (void)options;
    if (kernel->has_grid_barriers)
        replace_thread_loops(module, &kernel->function->body, hoist, NULL);
}
