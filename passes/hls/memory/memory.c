/* Drives the lowering of pointers.
 *
 * A helper is lowered on its own if it can be, with each pointer parameter as an object. Its
 * interface and meaning stay the same, so every kernel can go on calling it. One that needs more
 * parameters gets a variant, which only lowered code calls. Any other helper is
 * inlined, as is any call whose arguments do not suit the helper's view of them. Each function is
 * lowered as a copy, which replaces it only if nothing stood in the way. */
#include "passes/hls/memory/memory.h"

#include "ir/query.h"
#include "passes/analysis/uses.h"
#include "passes/hls/memory/lowering.h"
#include "passes/transform/inline/expand.h"
#include "passes/transform/inline/tidy.h"

typedef struct {
    Module *module;
    const PassOptions *options;
    Map tried;    /* helpers */
    Map callable; /* a helper to what calls of it use instead: itself, or its variant */
    Map lowered;  /* a variant to its lowered copy; the variant stays as it is, to be inlined */
    Map moved;    /* pointer parameters that reach beyond their first element */
} Pass;

typedef struct {
    Pass *pass;
    Memory *memory;
    Map calls;
} Misfits;

/* Whether a callee that walks from this address stays in the innermost array. A row may be the
 * start of several, so it does not count. */
static bool is_in_field_array(const Expr *argument) {
    const Expr *element = argument->kind == EXPR_ADDRESS ? argument->unary.operand : NULL;
    return element && element->kind == EXPR_INDEX && element->index.base->kind == EXPR_MEMBER;
}

static bool argument_fits(Misfits *misfits, Expr *argument, const Var *parameter) {
    PointsTo set = points_to(misfits->memory, argument);
    if (set.targets.count != 1)
        return false;
    const Part *target = set.targets.at[0];
    if (!object_is_real(target->object))
        return target->object->kind == OBJECT_NULL;
    if (target->object->is_flat || target->type != parameter->type->element)
        return false;
    if (!set_has(&misfits->pass->moved, parameter))
        return true;
    target->object->is_moved = true;
    return !target->field && (target->dimensions <= 1 || is_in_field_array(argument));
}

static bool mentions_flat_device_variable(const Memory *memory, Function *helper) {
    FOR_EACH(Object, object, memory->objects) {
        if (!object->is_flat || !object->var || object->var->storage != STORAGE_DEVICE)
            continue;
        Usages usages = reachable_usages(memory->module->arena, helper);
        if (uses_of(&usages, object->var))
            return true;
    }
    return false;
}

static void note_misfit(Misfits *misfits, Expr *expr) {
    Function *callee = expr->call.function;
    if (callee->is_recursive) {
        memory_give_up(misfits->memory, "a function is recursive", "write it as a loop");
        return;
    }
    bool fits = !mentions_flat_device_variable(misfits->memory, callee);
    for (size_t i = 0; fits && i < callee->parameters.count; i++)
        fits = callee->parameters.at[i]->type->kind != TYPE_POINTER ||
               argument_fits(misfits, expr->call.arguments.at[i], callee->parameters.at[i]);
    if (!fits)
        set_add(&misfits->calls, expr);
}

static bool is_misfit(const Expr *call, void *misfits) {
    return set_has(&((Misfits *)misfits)->calls, call);
}

static Function *callable_for(Pass *pass, Function *helper);

static bool needs_its_caller(const Expr *call, void *pass) {
    return !callable_for(pass, call->call.function);
}

static Expr *redirect_call(const Builder *b, Expr *expr, void *pass) {
    Function *callee = callee_of(expr);
    Function *callable = callee && !callee->is_recursive ? callable_for(pass, callee) : NULL;
    return callable && callable != callee ? call_variant(b, expr, callable) : expr;
}

static bool resolve_calls(Pass *pass, Function *function) {
    if (!expand_calls(pass->module, function, needs_its_caller, pass))
        return false;
    rewrite_exprs(&(Builder){pass->module}, function->body, redirect_call, pass);
    return true;
}

/* Inlines until every call that is left can stay. NULL if that is refused. */
static Memory *prepare(Pass *pass, Function *function) {
    Module *module = pass->module;
    for (;;) {
        if (!resolve_calls(pass, function))
            return NULL;
        expand_memory_primitives(module, function);
        bind_ports(module, function);
        copy_changed_parameters(module, function);
        rename_moved_pointers(module, function);
        simplify_function(module, function);
        keep_rows(module, function);

        Misfits misfits = {pass, analyze_memory(module, function), {module->arena}};
        FOR_ALL_EXPRS(expr, function->body)
            if (callee_of(expr))
                note_misfit(&misfits, expr);
        if (misfits.calls.count == 0)
            return misfits.memory;
        if (!expand_calls(module, function, is_misfit, &misfits))
            return NULL;
    }
}

static Function *copy_function(Module *module, const Function *function) {
    Function *copy = NEW(module->arena, Function);
    *copy = *function;
    copy->body = copy_stmts(&(Builder){module}, function->body);
    copy->parameters = (VarVector){0};
    PUSH_ALL(module->arena, copy->parameters, function->parameters);
    return copy;
}

/* Ports that were bound for a copy of a record may have turned out to be dead. */
static void drop_unused_ports(Module *module, Function *function, size_t declared) {
    Usages usages = list_usages(module->arena, function->body);
    size_t kept = declared;
    for (size_t i = declared; i < function->parameters.count; i++)
        if (uses_of(&usages, function->parameters.at[i]))
            function->parameters.at[kept++] = function->parameters.at[i];
    function->parameters.count = kept;
}

/* The lowered copy of a prepared function; NULL if `memory` has, or gets, an obstacle. */
static Function *lower_prepared(Pass *pass, const Function *function, Memory *memory,
                                Kernel *kernel) {
    Module *module = pass->module;
    Function *copy = copy_function(module, function);
    Lowering lowering = {module, pass->options,  copy,           kernel,
                         memory, &pass->lowered, {module->arena}};
    if (!memory->obstacle.cause)
        lay_out_objects(&lowering);
    if (!memory->obstacle.cause)
        rewrite_function(&lowering);
    if (memory->obstacle.cause)
        return NULL;
    list_array_values(module, copy->body);
    simplify_function(module, copy);
    function_update_effects(copy);
    FOR_EACH(const Object, object, memory->objects) {
        if (object->kind == OBJECT_PORT && (object->is_moved || object->is_flat))
            set_add(&pass->moved, object->var);
    }
    return copy;
}

static bool has_same_parameters(const Function *a, const Function *b) {
    for (size_t i = 0; i < a->parameters.count; i++)
        if (a->parameters.count != b->parameters.count ||
            a->parameters.at[i] != b->parameters.at[i])
            return false;
    return a->parameters.count == b->parameters.count;
}

static Function *lower_helper(Pass *pass, Function *helper) {
    Function *copy = copy_function(pass->module, helper);
    Function *variant = resolve_calls(pass, copy) ? by_value_variant(pass->module, copy) : NULL;
    Memory *memory = variant ? prepare(pass, variant) : NULL;
    Function *lowered = memory ? lower_prepared(pass, variant, memory, NULL) : NULL;
    if (!lowered)
        return NULL;
    if (has_same_parameters(helper, lowered)) {
        *helper = *lowered;
        return helper;
    }
    PUSH(pass->module->arena, pass->module->functions, lowered);
    map_put(&pass->lowered, variant, lowered);
    set_add(&pass->tried, variant);
    map_put(&pass->callable, variant, variant);
    return variant;
}

/* NULL if the helper must be inlined. */
static Function *callable_for(Pass *pass, Function *helper) {
    if (set_add(&pass->tried, helper))
        map_put(&pass->callable, helper, lower_helper(pass, helper));
    return map_get(&pass->callable, helper);
}

static void update_merges(Kernel *kernel, const Memory *memory) {
    FOR_ITEMS(PortMerge, merge, kernel->merges) {
        const Object *object = merge->var ? map_get(&memory->by_source, merge->var) : NULL;
        if (object)
            merge->var = access_root(object->storage);
    }
}

void lower_pointers(Module *module, Kernel *kernel, const PassOptions *options) {
    Map empty = {module->arena};
    Pass pass = {module, options, empty, empty, empty, empty};
    Function *prepared = copy_function(module, kernel->function);
    Memory *memory = prepare(&pass, prepared);
    if (!memory)
        return;
    Function *lowered = lower_prepared(&pass, prepared, memory, kernel);
    if (lowered) {
        drop_unused_ports(module, lowered, kernel->function->parameters.count);
        allow_unbound_textures(module, lowered);
        *kernel->function = *lowered;
        update_merges(kernel, memory);
        return;
    }
    kernel->keeps_pointers = true;
    diag_warning(module->diag, memory->obstacle.at,
                 "%s, so the C for '%s' runs but cannot be synthesized", memory->obstacle.cause,
                 kernel->display_name);
    diag_note(module->diag, "%s", memory->obstacle.remedy);
}
