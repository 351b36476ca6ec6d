/* Splits the copies off each thread loop, stages its other accesses through tiles, and gathers what
 * results into named tasks. Needs: slots, and no task of the user's. */
#include "passes/hls/infer/infer.h"

#include "ir/query.h"
#include "passes/analysis/loops.h"
#include "passes/hls/hls.h"
#include "passes/hls/infer/steps.h"
#include "passes/transform/finish/finish.h"

#include "ir/basics.h"
#include "passes/threads/cooperative/cooperative.h"

static const char FETCH[] = "fetch", COMPUTE[] = "compute", WRITE[] = "write";

static bool follows_from_shape(const Module *module, Expr *expr) {
    if (expr->kind == EXPR_VAR)
        return expr->var == module->block_size[0] || expr->var == module->block_size[1] ||
               expr->var == module->block_size[2];
    for (size_t i = 0, count = expr_operand_count(expr); i < count; i++)
        if (!follows_from_shape(module, expr_operand(expr, i)))
            return false;
    return expr->kind == EXPR_INT || expr->kind == EXPR_CAST || expr->kind == EXPR_BINARY;
}

Inference start_inference(Module *module, Kernel *kernel, const PassOptions *options) {
    Flow *flow = flow_analyze(&kernel->function->body);
    ValueAnalysis *values = analyze_values(module, kernel, flow);
    allow_small_grid(values, kernel);
    Definitions *sizes = NEW(module->arena, Definitions);
    *sizes = definitions_in(module, flow, follows_from_shape);
    find_all_definitions(sizes);
    flow_destroy(flow);
    return (Inference){{module}, kernel, options, values, sizes};
}

void add_remark(const Inference *in, Location at, const char *fact, const char *cause,
                const char *remedy) {
    FOR_ITEMS(const Remark, old, in->kernel->hls->remarks)
        if (old->at.line == at.line && same_text(old->fact, fact))
            return;
    PUSH(in->b.module->arena, in->kernel->hls->remarks, ((Remark){at, fact, cause, remedy}));
}

/* A task's lines are those of its stores and calls: the addresses come from all over. */
static void cover_lines(Task *task, StmtList body) {
    task->end.line = 0;
    FOR_ALL_STMTS(stmt, body) {
        if (stmt->at.file != task->begin.file ||
            (stmt->kind != STMT_CALL && (stmt->kind != STMT_ASSIGN || defined_var(stmt))))
            continue;
        if (!task->end.line || stmt->at.line < task->begin.line)
            task->begin = stmt->at;
        if (stmt->at.line > task->end.line)
            task->end = stmt->at;
    }
    if (!task->end.line)
        task->end = task->begin;
}

Stmt *new_inferred_task(const Builder *b, TaskKind kind, const char *name, StmtList body) {
    Stmt *stmt = new_task(b, kind, name, body);
    stmt->task->begin = stmt->task->end = b->at;
    stmt->task->is_inferred = true;
    return stmt;
}

static void add_task(const Builder *b, TaskKind kind, const char *name, StmtList body) {
    if (body.first)
        stmts_append(b->list, new_inferred_task(b, kind, name, body));
}

/* Global atomics need each access in its place. */
bool takes_tiles(const Kernel *kernel) {
    return !kernel->blocks_communicate && !kernel->keeps_pointers;
}

static bool split_transfers(const Builder *b, Stmt *threads, void *context) {
    const Inference *in = context;
    if (threads->kind != STMT_THREADS || in->kernel->keeps_pointers)
        return false;
    Transfers transfers = {0};
    split_off_copies(in, threads, &transfers);
    if (takes_tiles(in->kernel))
        stage_through_tiles(in, threads, &transfers);
    add_task(b, TASK_TRANSFER, FETCH, transfers.fetches);
    stmts_append(b->list, threads);
    add_task(b, TASK_TRANSFER, WRITE, transfers.writes);
    return true;
}

static bool is_computation(Arena *arena, Stmt *stmt) {
    return contains_kind(stmt, STMT_THREADS) && !contains_kind(stmt, STMT_TASK) &&
           !find_stmt(stmt, is_grid_barrier) && is_self_contained(arena, stmt);
}

/* Makes the largest statements without transfers compute tasks, and joins like neighbours. */
static void group_tasks(Module *module, StmtList *list) {
    StmtList old = stmts_take_all(list), between = {0};
    DRAIN_STMTS(stmt, old) {
        if (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_DECLARE) {
            stmts_append(&between, stmt);
            continue;
        }
        if (is_computation(module->arena, stmt)) {
            /* A loop's counter starts with it. */
            StmtList body = {0};
            Stmt *start = between.last;
            if (stmt->kind == STMT_LOOP && start && start->kind == STMT_ASSIGN) {
                stmts_remove(&between, start);
                stmts_append(&body, start);
            }
            stmts_append(&body, stmt);
            stmt =
                new_inferred_task(&(Builder){module, NULL, stmt->at}, TASK_COMPUTE, COMPUTE, body);
        }
        Stmt *last = list->last;
        bool joins = stmt->kind == STMT_TASK && last && last->kind == STMT_TASK &&
                     last->task->name == stmt->task->name;
        stmts_splice(joins ? &last->body : list, stmts_take_all(&between));
        if (joins) {
            stmts_splice(&last->body, stmt->body);
            continue;
        }
        stmts_append(list, stmt);
        FOR_OWN_LISTS(inner, stmt)
            if (stmt->kind != STMT_TASK && stmt->kind != STMT_THREADS)
                group_tasks(module, inner);
    }
    stmts_splice(list, between);
}

/* Gives how many are transfers. */
static unsigned number_tasks(Arena *arena, StmtList body) {
    unsigned fetches = 0, computes = 0, writes = 0;
    FOR_ALL_STMTS(stmt, body) {
        if (stmt->kind != STMT_TASK)
            continue;
        Task *task = stmt->task;
        unsigned *count = task->name == FETCH   ? &fetches
                          : task->name == WRITE ? &writes
                                                : &computes;
        if (++*count > 1)
            task->name = arena_printf(arena, "%s%u", task->name, *count);
        cover_lines(task, stmt->body);
        SKIP_CHILDREN(stmt);
    }
    return fetches + writes;
}

static bool is_empty_task(const Stmt *stmt) {
    return stmt->kind == STMT_TASK && !stmt->body.first;
}

void infer_tasks(Module *module, Kernel *kernel, const PassOptions *options) {
    StmtList *body = &kernel->function->body;
    if (list_contains_kind(*body, STMT_TASK))
        return;
    Inference inference = start_inference(module, kernel, options);
    expand_stmts(module, body, split_transfers, &inference);
    remove_dead_code(module, body);
    remove_stmts(module, body, is_empty_task);
    group_tasks(module, body);
    kernel->hls->may_pipeline = number_tasks(module->arena, *body) &&
                                !options->tool.lacks_pipelines && !kernel->coreinfo_at.file;
}
