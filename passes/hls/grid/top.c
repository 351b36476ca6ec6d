/* The top function of synthesis. It checks the launch against the bound before anything else. */
#include "passes/hls/fix.h"
#include "passes/hls/grid/grid.h"
#include "passes/hls/grid/parts.h"
#include "passes/hls/hls.h"
#include "passes/hls/launch/launch.h"
#include "passes/threads/grid/grid.h"

/* FCUDA's functions return nothing, so in software a block that is too large stops the program. */
static void check_fcuda_launch(const Builder *b, const Kernel *kernel) {
    Builder inner = builder_into(b, &add_if(b, is_shape_refused(b, kernel))->body);
    add_bare_call(&inner, builtin_for(BUILTIN_TRAP));
    add_return(&inner, NULL);
}

void build_top_function(Module *module, Kernel *kernel, const PassOptions *options) {
    make_entry(module, kernel, options);
    Function *function = kernel->function;
    StmtList work = stmts_take_all(&function->body);
    Builder b = {module, &function->body, function->at};
    if (options->fcuda.enabled) {
        PUSH(module->arena, function->parameters, module->launch.num_cores);
        PUSH(module->arena, function->parameters, module->launch.core_id);
        function->role = ROLE_ENTRY;
        check_fcuda_launch(&b, kernel);
        stmts_splice(b.list, work);
    } else {
        if (runs_in_parts(kernel, options)) {
            PUSH(module->arena, function->parameters, module->launch.part);
            PUSH(module->arena, function->parameters, module->launch.parts);
        }
        function->role = ROLE_TOP;
        function->result = scalar_type(&b, SCALAR_I32);
        check_launch(&b, kernel);
        add_return_if(&b, breaks_fixed_values(&b, kernel, options), i32_expr(&b, LAUNCH_BAD_VALUE));
        merge_assumed_ranges(module, kernel);
        check_assumptions(&b, kernel);
        stmts_splice(b.list, work);
        if (kernel->hls->is_stuck)
            add_return_if(&b, kernel->hls->is_stuck, i32_expr(&b, LAUNCH_BAD_GRID_SYNC));
        add_return(&b, i32_expr(&b, LAUNCH_OK));
    }
}
