/* The hls target's loop over blocks, with its cores and its dataflow pipeline. */
#include "ir/query.h"
#include "passes/hls/grid/grid.h"
#include "passes/hls/grid/overlap.h"
#include "passes/hls/grid/parts.h"
#include "passes/hls/hls.h"
#include "passes/threads/cooperative/cooperative.h"
#include "passes/threads/grid/grid.h"
#include "passes/transform/finish/finish.h"

/* Each core is a copy of the whole kernel. */
enum { MAX_CORES = 256 };

typedef struct {
    Module *module;
    Kernel *kernel;
    const PassOptions *options;
    StmtList block; /* one block's code */
    Map common;     /* see count_task_loops */
} Grid;

/* Exported arrays are parameters, in the order of their pragmas. */
static bool export_arrays(const Grid *grid) {
    bool any = false;
    FOR_ITEMS(PortMerge, merge, grid->kernel->merges) {
        Var *var = merge->var;
        if (var && var->storage == STORAGE_SHARED && var->is_external) {
            var->storage = STORAGE_PARAMETER;
            PUSH(grid->module->arena, grid->kernel->function->parameters, var);
            any = true;
        }
    }
    return any;
}

static void decline(const Grid *grid, Location at, const char *what, const char *cause) {
    diag_warning(grid->module->diag, at, "%s is not applied to '%s': %s", what,
                 grid->kernel->display_name, cause);
    diag_note(grid->module->diag, "the result is the same, but the tasks run one after another");
}

/* Why two blocks cannot be under way at once; NULL if they can. */
static const char *overlap_blocker(const Grid *grid, bool exports) {
    if (grid->kernel->blocks_communicate)
        return "its blocks communicate through atomics, fences or volatile global memory";
    return exports ? "its blocks share an array that PORTMERGE exports" : NULL;
}

static size_t count_cores(const Grid *grid, const char *blocker) {
    const Task *widest = NULL;
    FOR_ALL_STMTS(stmt, grid->block)
        if (stmt->kind == STMT_TASK && (!widest || stmt->task->cores > widest->cores))
            widest = stmt->task;
    uint64_t cores = widest ? widest->cores : 1;
    Location at = cores > 1 ? widest->begin : grid->kernel->coreinfo_at;
    /* Under FCUDA's ABI, num_cores counts instances of the whole function instead. */
    if (!grid->options->fcuda.enabled && grid->kernel->num_cores)
        cores *= grid->kernel->num_cores;
    if (cores > MAX_CORES)
        blocker = arena_printf(grid->module->arena, "the limit is %d", MAX_CORES);
    if (cores > 1 && blocker)
        decline(grid, at, "more than one core", blocker);
    return blocker ? 1 : (size_t)cores;
}

static void nest_axes(const Grid *grid, Builder b) {
    static const char *const NAMES[AXES] = {"blocks_x", "blocks_y", "blocks_z"};
    Map indices = {grid->module->arena};
    for (int axis = AXES; axis--;) {
        Var *index = new_block_index(&b, axis, "");
        map_put(&indices, grid->module->block_index[axis], var_expr(&b, index));
        b.list =
            &add_counted_loop(&b, NAMES[axis], index, grid_extent(&b, grid->kernel, axis), 1)->body;
    }
    substitute_stmts(&b, grid->block, &indices);
    *b.list = grid->block;
}

/* The top function returns the code, once it has a result. */
static void run_in_phases(Grid *grid, Builder b) {
    Phases phases = add_phases(&b, grid->kernel, grid->options, &grid->block);
    nest_axes(grid, builder_into(&b, phases.turn));
    grid->kernel->hls->is_stuck = phases.failed;
}

static BlockRange share_of(const Grid *grid, const Builder *b) {
    const Module *module = grid->module;
    Expr *count = u32_expr(b, 1);
    for (int axis = 0; axis < AXES; axis++)
        count = binary_expr(b, OP_MUL, count, grid_extent(b, grid->kernel, axis));
    Expr *end = add_local(b, "blocks", count);
    if (runs_in_parts(grid->kernel, grid->options))
        return (BlockRange){
            min_expr(b, cast_expr(b, end->type, var_expr(b, module->launch.part)), end), end,
            cast_expr(b, end->type, part_count(b))};
    if (!grid->options->fcuda.enabled)
        return (BlockRange){u32_expr(b, 0), end, u32_expr(b, 1)};
    return (BlockRange){cast_expr(b, end->type, var_expr(b, module->launch.core_id)), end,
                        cast_expr(b, end->type, var_expr(b, module->launch.num_cores))};
}

/* Each round gives every core a block, while they last. */
static Stmt *deal_blocks(const Grid *grid, Builder b, size_t count) {
    Arena *arena = grid->module->arena;
    BlockRange share = share_of(grid, &b);
    Expr *one = u32_expr(&b, 1);
    Expr *per_round = binary_expr(&b, OP_MUL, share.stride, u32_expr(&b, (uint32_t)count));
    Expr *reach = binary_expr(&b, OP_ADD, share.end, binary_expr(&b, OP_SUB, per_round, one));
    Expr *rounds =
        add_local(&b, "rounds",
                  binary_expr(&b, OP_DIV, binary_expr(&b, OP_SUB, reach, share.first), per_round));
    Var *round = new_index(&b, "this_round");
    Stmt *loop = add_counted_loop(&b, "rounds", round, rounds, 1);
    b.list = &loop->body;
    Core *cores = NEW_ARRAY(arena, Core, count);
    for (size_t i = 0; i < count; i++) {
        const char *suffix = i ? arena_printf(arena, "_core%zu", i) : "";
        Expr *turn = binary_expr(&b, OP_MUL, var_expr(&b, round), u32_expr(&b, (uint32_t)count));
        turn = binary_expr(&b, OP_ADD, turn, u32_expr(&b, (uint32_t)i));
        Expr *number = add_local(
            &b, arena_printf(arena, "block%s", suffix),
            binary_expr(&b, OP_ADD, share.first, binary_expr(&b, OP_MUL, turn, share.stride)));
        cores[i] =
            (Core){{arena}, i ? binary_expr(&b, OP_LT, number, share.end) : bool_expr(&b, true)};
        locate_block(&b, grid->kernel, number, &cores[i].variables, suffix);
    }
    interleave_cores(&b, grid->block, cores, count, &grid->common);
    return loop;
}

/* `outermost` is of the loops round the list. Says whether some loop has become a pipeline. */
static bool try_innermost_first(const Grid *grid, StmtList list, Stmt *outermost,
                                const char **cause) {
    bool succeeded = false;
    FOR_STMTS(stmt, list) {
        Stmt *outer = !outermost && stmt->kind == STMT_LOOP ? stmt : outermost;
        FOR_OWN_LISTS(inner, stmt)
            succeeded |= try_innermost_first(grid, *inner, outer, cause);
        if (stmt->kind == STMT_LOOP && stmt->loop.hints.dataflow) {
            stmt->loop.hints.dataflow = false;
            const char *blocker = build_dataflow(grid->module, grid->kernel->function, stmt, outer);
            succeeded |= !blocker;
            *cause = blocker ? blocker : *cause;
        }
    }
    return succeeded;
}

/* The innermost loops over tasks become pipelines; failing that, the loop over blocks. Gives NULL,
 * or why none did. */
static const char *pipeline_tasks(const Grid *grid, Stmt *rounds, const char *blocker) {
    const char *inner_blocker = NULL;
    if (try_innermost_first(grid, rounds->body, NULL, &inner_blocker))
        return NULL;
    if (!blocker)
        blocker = build_dataflow(grid->module, grid->kernel->function, rounds, NULL);
    return blocker && inner_blocker ? inner_blocker : blocker;
}

/* Makes the kernel's body from a copy of the block's code. Gives NULL, or why it has no pipeline.
 */
static const char *build_grid(Grid grid, size_t cores, bool pipelines, const char *blocker) {
    StmtList *body = &grid.kernel->function->body;
    *body = (StmtList){0};
    Builder b = {grid.module, body, grid.kernel->function->at};
    grid.block = copy_stmts(&b, grid.block);
    Stmt *rounds = NULL;
    if (pipelines) {
        remove_dead_code(grid.module, &grid.block);
        count_task_loops(grid.module, grid.kernel, &grid.block, cores > 1 ? &grid.common : NULL);
    }
    if (grid.kernel->has_grid_barriers)
        run_in_phases(&grid, b);
    else if (cores > 1 || pipelines)
        rounds = deal_blocks(&grid, b, cores);
    else if (!grid.options->fcuda.enabled && !runs_in_parts(grid.kernel, grid.options))
        nest_axes(&grid, b);
    else
        add_block_loop(b, grid.kernel, share_of(&grid, &b), grid.block);
    resolve_sizes(&b, *body);
    grid.kernel->numbers_blocks = rounds || runs_in_parts(grid.kernel, grid.options);
    remove_dead_code(grid.module, body);
    if (!pipelines)
        return NULL;
    blocker = pipeline_tasks(&grid, rounds, blocker);
    remove_dead_code(grid.module, body);
    return blocker;
}

void walk_blocks(Module *module, Kernel *kernel, const PassOptions *options) {
    Grid grid = {module, kernel, options, kernel->function->body, {module->arena}};
    declare_on_chip(module, kernel, &grid.block);
    const char *blocker = overlap_blocker(&grid, export_arrays(&grid));
    size_t cores = count_cores(&grid, blocker);
    if (kernel->has_grid_barriers && kernel->pipeline) {
        decline(&grid, kernel->coreinfo_at, "pipeline=yes", "its blocks wait for each other");
    } else if (!kernel->has_grid_barriers && (kernel->pipeline || kernel->hls->may_pipeline)) {
        blocker = kernel->keeps_pointers ? "its pointers cannot be traced"
                                         : build_grid(grid, cores, true, blocker);
        if (!blocker)
            return;
        if (kernel->pipeline)
            decline(&grid, kernel->coreinfo_at, "pipeline=yes", blocker);
        else
            PUSH(module->arena, kernel->hls->remarks,
                 ((Remark){kernel->function->at, "the transfers do not overlap the computation",
                           blocker,
                           "declare the pointers __restrict__, and access each in one place"}));
    }
    build_grid(grid, cores, false, NULL);
}
