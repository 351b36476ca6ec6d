/* Makes each top function run its launch as a system's cores would, in parts, the last one first.
 * So `verify` judges how designs are cut into parts, with no simulator. PARTS gives their number.
 */
#include "ir/walk.h"
#include "passes/options.h"

#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming) */
KernelPass __real_build_top_function, __wrap_build_top_function;
bool __wrap_runs_in_parts(const Kernel *kernel, const PassOptions *options);

bool __wrap_runs_in_parts(const Kernel *kernel, const PassOptions *options) {
    (void)options;
    return !kernel->blocks_communicate;
}

void __wrap_build_top_function(Module *module, Kernel *kernel, const PassOptions *options) {
    StmtList work = stmts_take_all(&kernel->function->body);
    Builder b = {module, &kernel->function->body, kernel->function->at};
    const char *given = getenv("PARTS");
    int32_t parts = kernel->blocks_communicate || !given ? 1 : (int32_t)strtol(given, NULL, 10);
    Expr *turn = new_local_expr(&b, "turn", scalar_type(&b, SCALAR_I32));
    b.list = &add_counted_loop(&b, "parts", turn->var, i32_expr(&b, parts), 1)->body;
    Type *type = module->launch.part->type;
    Expr *part = binary_expr(&b, OP_SUB, i32_expr(&b, parts - 1), turn);
    substitute_var(&b, work, module->launch.part, add_local(&b, "own", cast_expr(&b, type, part)));
    substitute_var(&b, work, module->launch.parts, add_local(&b, "all", int_expr(&b, type, parts)));
    stmts_splice(b.list, work);
    __real_build_top_function(module, kernel, options);
}
/* NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming) */
