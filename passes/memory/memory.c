/* Drives the lowering of pointers.
 *
 * A helper is lowered on its own if it can be, with each pointer parameter as an object. Its
 * interface and meaning stay the same, so every kernel can go on calling it. Any other helper is
 * inlined, as is any call whose arguments do not suit the helper's view of them. Each function is
 * lowered as a copy, which replaces it only if nothing stood in the way. */
#include "passes/memory/memory.h"

#include "ir/query.h"
#include "passes/inline/expand.h"
#include "passes/inline/tidy.h"
#include "passes/inline/usage.h"
#include "passes/memory/lowering.h"

typedef struct {
    Module *module;
    const PassOptions *options;
    Map tried, lowered; /* helpers */
    Map moved;          /* their pointer parameters that reach beyond the first element */
} Pass;

static Memory *lower_function(Pass *pass, Function *function, Kernel *kernel);

static bool has_plain_interface(const Function *helper) {
    for (size_t i = 0; i < helper->parameters.count; i++) {
        const Type *type = helper->parameters.at[i]->type;
        if (type_holds_pointer(type->kind == TYPE_POINTER ? type->element : type))
            return false;
    }
    return !type_holds_pointer(helper->result);
}

static bool lower_helper(Pass *pass, Function *helper) {
    if (set_add(&pass->tried, helper) && has_plain_interface(helper)) {
        Memory *memory = lower_function(pass, helper, NULL);
        if (memory && !memory->obstacle.cause)
            set_add(&pass->lowered, helper);
    }
    return set_has(&pass->lowered, helper);
}

static bool needs_its_caller(const Expr *call, void *pass) {
    return !lower_helper(pass, call->call.function);
}

typedef struct {
    Pass *pass;
    Memory *memory;
    Map calls;
} Misfits;

/* Whether a callee that walks from this address stays inside the innermost array. */
static bool stays_in_array(const Builder *b, Expr *argument) {
    Expr *element = argument->kind == EXPR_ADDRESS ? argument->unary.operand : NULL;
    if (!element || element->kind != EXPR_INDEX)
        return false;
    return element->index.base->kind == EXPR_MEMBER ||
           (expr_is_int(element->index.index, 0) && spanning_pointer(b, argument) == argument);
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
    return !target->field &&
           (target->dimensions <= 1 || stays_in_array(&(Builder){misfits->pass->module}, argument));
}

static bool mentions_flat_device_variable(const Memory *memory, Function *helper) {
    Arena *arena = memory->module->arena;
    for (size_t i = 0; i < memory->objects.count; i++) {
        const Object *object = memory->objects.at[i];
        if (!object->is_flat || !object->var || object->var->storage != STORAGE_DEVICE)
            continue;
        FunctionVector functions = reachable_functions(arena, helper);
        for (size_t j = 0; j < functions.count; j++)
            FOR_STMTS(stmt, functions.at[j]->body)
                if (stmt_mentions(stmt, object->var))
                    return true;
    }
    return false;
}

static bool note_misfit(Expr *expr, void *context) {
    Misfits *misfits = context;
    Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    if (!callee)
        return true;
    if (callee->is_recursive) {
        memory_give_up(misfits->memory, "a function is recursive", "write it as a loop");
        return true;
    }
    bool fits = !mentions_flat_device_variable(misfits->memory, callee);
    for (size_t i = 0; fits && i < callee->parameters.count; i++)
        fits = callee->parameters.at[i]->type->kind != TYPE_POINTER ||
               argument_fits(misfits, expr->call.arguments.at[i], callee->parameters.at[i]);
    if (!fits)
        set_add(&misfits->calls, expr);
    return true;
}

static bool is_misfit(const Expr *call, void *misfits) {
    return set_has(&((Misfits *)misfits)->calls, call);
}

/* Inlines until every call that is left can stay. NULL if that is refused. */
static Memory *prepare(Pass *pass, Function *function, bool is_kernel) {
    Module *module = pass->module;
    for (;;) {
        if (!expand_calls(module, function, needs_its_caller, pass))
            return NULL;
        expand_memory_primitives(module, function);
        if (is_kernel)
            bind_ports(module, function);
        copy_changed_parameters(module, function);
        tidy_function(module, function);

        Misfits misfits = {pass, analyze_memory(module, function), {module->arena}};
        visit_stmts(function->body, (Visitor){NULL, note_misfit, &misfits});
        if (misfits.calls.count == 0)
            return misfits.memory;
        if (!expand_calls(module, function, is_misfit, &misfits))
            return NULL;
    }
}

static Function working_copy(Module *module, const Function *function) {
    Function copy = *function;
    copy.body = copy_stmts(&(Builder){module}, function->body);
    copy.parameters = (VarVector){0};
    for (size_t i = 0; i < function->parameters.count; i++)
        PUSH(module->arena, copy.parameters, function->parameters.at[i]);
    return copy;
}

/* Ports that were bound for a copy of a record may have turned out to be dead. */
static void drop_unused_ports(Module *module, Function *function, size_t declared) {
    Usages usages = find_usages(module->arena, &function->body);
    size_t kept = declared;
    for (size_t i = declared; i < function->parameters.count; i++) {
        const Usage *usage = usage_of(&usages, function->parameters.at[i]);
        if (usage->reads || usage->writes.count)
            function->parameters.at[kept++] = function->parameters.at[i];
    }
    function->parameters.count = kept;
}

static void note_results(Pass *pass, const Memory *memory, Kernel *kernel) {
    for (size_t i = 0; i < memory->objects.count; i++) {
        const Object *object = memory->objects.at[i];
        if (object->kind == OBJECT_PORT && object->is_moved)
            set_add(&pass->moved, object->var);
        for (size_t j = 0; kernel && object->var && j < kernel->merges.count; j++)
            if (kernel->merges.at[j].var == object->var)
                kernel->merges.at[j].var = access_root(object->storage);
    }
}

/* Gives the analysis, which has any obstacle; NULL if an error was reported. */
static Memory *lower_function(Pass *pass, Function *function, Kernel *kernel) {
    Module *module = pass->module;
    Function copy = working_copy(module, function);
    Memory *memory = prepare(pass, &copy, kernel != NULL);
    if (!memory || memory->obstacle.cause)
        return memory;
    Lowering lowering = {module, pass->options,   &copy,          kernel,
                         memory, {module->arena}, {module->arena}};
    lay_out_objects(&lowering);
    if (!memory->obstacle.cause)
        rewrite_function(&lowering);
    if (memory->obstacle.cause)
        return memory;

    list_array_values(module, copy.body);
    tidy_function(module, &copy);
    drop_unused_ports(module, &copy, function->parameters.count);
    function_update_effects(&copy);
    *function = copy;
    note_results(pass, memory, kernel);
    return memory;
}

void lower_pointers(Module *module, Kernel *kernel, const PassOptions *options) {
    Pass pass = {module, options, {module->arena}, {module->arena}, {module->arena}};
    const Memory *memory = lower_function(&pass, kernel->function, kernel);
    if (!memory || !memory->obstacle.cause)
        return;
    kernel->keeps_pointers = true;
    diag_warning(module->diag, memory->obstacle.at,
                 "%s, so the C for '%s' runs but cannot be synthesized", memory->obstacle.cause,
                 kernel->display_name);
    diag_note(module->diag, "%s", memory->obstacle.remedy);
}
