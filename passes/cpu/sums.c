/* Scalar promotion for gangs. In a whole program, the runtime can tell that two pointers are in
 * different allocations. */
#include "passes/cpu/cpu.h"
#include "passes/cpu/memory.h"
#include "passes/transform/promotion.h"

static Expr *test_apart(const Builder *b, Var *one, Var *other, void *context) {
    CpuKernel *kernel = context;
    FOR_ITEMS(const AliasTest, test, kernel->alias_tests)
        if (test->one == one && test->other == other)
            return var_expr(b, test->are_apart);
    const char *name = arena_printf(b->module->arena, "%s_apart_from_%s", one->name, other->name);
    Var *flag = new_var(b, name, scalar_type(b, SCALAR_BOOL), STORAGE_BUILTIN);
    PUSH(b->module->arena, kernel->alias_tests, ((AliasTest){one, other, flag}));
    return var_expr(b, flag);
}

void promote_sums(Module *module, Kernel *kernel, const PassOptions *options,
                  const ValueAnalysis *values, StmtList *body) {
    PromotionPolicy policy = {options, .innermost_loops_only = true,
                              .test_apart = options->whole_program ? test_apart : NULL,
                              .context = kernel->cpu};
    promote_scalars(module, body, values, &policy);
}
