/* Chooses the calls that a kernel must inline, and gives it its own shared variables. */
#include "passes/transform/inline/inline.h"

#include "ir/query.h"
#include "ir/walk.h"
#include "passes/analysis/uses.h"
#include "passes/transform/inline/expand.h"

/* What each function does, itself or through its callees. */
typedef struct {
    Map synchronizes, uses_shared;
} Needs;

/* Repeats, since in a recursion callees cannot all come first. */
static Needs find_needs(Arena *arena, FunctionVector functions) {
    Needs needs = {{arena}, {arena}};
    for (size_t known = SIZE_MAX; known != needs.synchronizes.count + needs.uses_shared.count;) {
        known = needs.synchronizes.count + needs.uses_shared.count;
        FOR_EACH(Function, function, functions) {
            if (function->effects & EFFECT_SYNC)
                set_add(&needs.synchronizes, function);
            FOR_ALL_EXPRS(expr, function->body) {
                const Function *callee = callee_of(expr);
                if ((expr->kind == EXPR_VAR && expr->var->storage == STORAGE_SHARED) ||
                    (callee && set_has(&needs.uses_shared, callee)))
                    set_add(&needs.uses_shared, function);
                if (callee && set_has(&needs.synchronizes, callee))
                    set_add(&needs.synchronizes, function);
            }
        }
    }
    return needs;
}

static bool refuse_recursion(Diagnostics *diag, FunctionVector functions, const Needs *needs) {
    bool is_refused = false;
    FOR_EACH(Function, function, functions) {
        bool synchronizes = set_has(&needs->synchronizes, function);
        if (!function->is_recursive || !(synchronizes || set_has(&needs->uses_shared, function)))
            continue;
        diag_error(diag, function->at, "recursive function '%s' %s", function->name,
                   synchronizes ? "synchronizes threads" : "uses a __shared__ variable");
        diag_note(diag, synchronizes ? "write the recursion as a loop"
                                     : "pass it a pointer to the variable, or write a loop");
        is_refused = true;
    }
    return is_refused;
}

static bool is_always_inlined(const Expr *call, void *context) {
    (void)context;
    return call->call.function->inline_hint == INLINE_ALWAYS;
}

static bool belongs_in_kernel(const Expr *call, void *context) {
    const Needs *needs = context;
    const Function *callee = call->call.function;
    return is_always_inlined(call, NULL) || (callee->effects & EFFECT_ORDER) ||
           set_has(&needs->synchronizes, callee) || set_has(&needs->uses_shared, callee);
}

static Var *own_shared(const Builder *b, Kernel *kernel, const Var *var) {
    Var *copy = copy_var(b, var);
    if (var == b->module->dynamic_shared) {
        Type *word = var->type->element;
        uint64_t words = (kernel->bound.shared_bytes + word->size - 1) / word->size;
        copy->type = type_array(&b->module->types, word, words ? words : 1);
        kernel->uses_dynamic_shared = true;
        kernel->dynamic_shared = copy;
    } else {
        kernel->static_shared_bytes += var->type->size;
    }
    FOR_ITEMS(PortMerge, merge, kernel->merges)
        if (merge->var == var)
            merge->var = copy;
    return copy;
}

static void own_shared_variables(Module *module, Kernel *kernel) {
    Builder b = {module, NULL, kernel->function->at};
    Map copies = {module->arena};
    FOR_EACH(Usage, usage, list_usages(module->arena, kernel->function->body).all)
        if (usage->var->storage == STORAGE_SHARED)
            map_put(&copies, usage->var, var_expr(&b, own_shared(&b, kernel, usage->var)));
    substitute_stmts(&b, kernel->function->body, &copies);
}

void inline_calls(Module *module, Kernel *kernel, const PassOptions *options) {
    (void)options;
    FunctionVector functions = reachable_functions(module->arena, kernel->function);
    Needs needs = find_needs(module->arena, functions);
    if (refuse_recursion(module->diag, functions, &needs) ||
        !expand_calls(module, kernel->function, belongs_in_kernel, &needs))
        return;
    own_shared_variables(module, kernel);

    functions = reachable_functions(module->arena, kernel->function);
    FOR_EACH(Function, function, functions) {
        if (function != kernel->function &&
            !expand_calls(module, function, is_always_inlined, NULL))
            return;
        function_update_effects(function);
    }
}
