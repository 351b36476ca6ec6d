/* The function that callers see. It checks the launch against the bound before it does anything. */
#include "ir/query.h"
#include "passes/analysis/uses.h"
#include "passes/threads/grid/grid.h"

static Expr *either(const Builder *b, Expr *left, Expr *right) {
    return binary_expr(b, OP_LOGICAL_OR, left, right);
}

static Expr *exceeds(const Builder *b, Expr *value, uint32_t limit) {
    return binary_expr(b, OP_GT, value, u32_expr(b, limit));
}

Expr *block_count(const Builder *b) {
    Expr *count = u64_expr(b, 1);
    for (int axis = 0; axis < AXES; axis++)
        count = binary_expr(b, OP_MUL, count, axis_expr(b, b->module->launch.grid, axis));
    return count;
}

static Expr *is_grid_large(const Builder *b, const Kernel *kernel) {
    Expr *blocks = grid_extent(b, kernel, 0), *large;
    if (kernel->bound.is_exact || kernel->bound.extent[0] == 1) {
        large = exceeds(b, blocks, SMALL_GRID_THREADS / kernel->bound.extent[0]);
    } else {
        Expr *threads = binary_expr(b, OP_MUL, cast_expr(b, scalar_type(b, SCALAR_U64), blocks),
                                    axis_expr(b, b->module->launch.block, 0));
        large = exceeds(b, threads, SMALL_GRID_THREADS);
    }
    for (int axis = 1; axis < AXES; axis++)
        large = either(b, large, exceeds(b, grid_extent(b, kernel, axis), CUDA_MAX_GRID_YZ));
    return large;
}

Expr *is_shape_refused(const Builder *b, const Kernel *kernel) {
    Expr *refused = bool_expr(b, false), *threads = u32_expr(b, 1);
    uint64_t most = 1;
    for (int axis = 0; axis < AXES; axis++) {
        Expr *extent = axis_expr(b, b->module->launch.block, axis);
        if (kernel->checks_axis[axis])
            refused = either(b, refused,
                             binary_expr(b, kernel->bound.is_exact ? OP_NE : OP_GT, extent,
                                         u32_expr(b, kernel->bound.extent[axis])));
        if (kernel->bound.extent[axis] > 1)
            threads = binary_expr(b, OP_MUL, threads, extent);
        most *= kernel->bound.extent[axis];
    }
    if (most > kernel->bound.threads)
        refused = either(b, refused, exceeds(b, threads, kernel->bound.threads));
    return kernel->bound.needs_small_grid ? either(b, refused, is_grid_large(b, kernel)) : refused;
}

static Expr *has_empty_axis(const Builder *b, Var *dimensions) {
    Expr *empty = bool_expr(b, false);
    for (int axis = 0; axis < AXES; axis++)
        empty =
            either(b, empty, binary_expr(b, OP_EQ, axis_expr(b, dimensions, axis), u32_expr(b, 0)));
    return empty;
}

void check_launch(const Builder *b, const Kernel *kernel) {
    const Module *module = b->module;
    Expr *bad_shape = i32_expr(b, LAUNCH_BAD_SHAPE);
    add_return_if(b, is_shape_refused(b, kernel), bad_shape);
    add_return_if(b, has_empty_axis(b, module->launch.block), bad_shape);
    add_return_if(b, has_empty_axis(b, module->launch.grid), bad_shape);
    /* Hardware numbers its blocks in 32 bits, with room for a last round that is not full. */
    if (kernel->numbers_blocks)
        add_return_if(b, exceeds(b, block_count(b), INT32_MAX), bad_shape);
    if (kernel->bound.resident_blocks)
        add_return_if(b,
                      binary_expr(b, OP_LOGICAL_AND, var_expr(b, module->launch.cooperative),
                                  exceeds(b, block_count(b), kernel->bound.resident_blocks)),
                      bad_shape);
    if (kernel->uses_dynamic_shared)
        add_return_if(
            b, exceeds(b, var_expr(b, module->launch.shared_bytes), kernel->bound.shared_bytes),
            i32_expr(b, LAUNCH_TOO_MUCH_SHARED_MEMORY));
}

static uint64_t stack_bytes(Module *module, Function *entry) {
    uint64_t bytes = 0;
    FOR_EACH(Function, function, reachable_functions(module->arena, entry))
        FOR_EACH(Usage, usage, list_usages(module->arena, function->body).all) {
            const Var *var = usage->var;
            if (var->storage == STORAGE_LOCAL ||
                (var->storage == STORAGE_PARAMETER && var->type->kind == TYPE_RECORD))
                bytes += var->type->size;
        }
    return bytes;
}

void make_entry(Module *module, Kernel *kernel, const PassOptions *options) {
    Function *function = kernel->entry = kernel->function;
    kernel->stack_bytes = stack_bytes(module, function);
    function->comment =
        arena_printf(module->arena, "Runs the whole grid of %s.", kernel->display_name);
    if (kernel->uses_dynamic_shared && !options->fcuda.enabled)
        PUSH(module->arena, function->parameters, module->launch.shared_bytes);
    PUSH(module->arena, function->parameters, module->launch.grid);
    PUSH(module->arena, function->parameters, module->launch.block);
}
