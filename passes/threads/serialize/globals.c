/* Lambda lifting: what a function uses from outside becomes parameters, and its callers pass them.
 * An array goes by reference, another device variable by pointer, and an index by value. */
#include "ir/query.h"
#include "passes/analysis/uses.h"
#include "passes/threads/serialize/serialize.h"

typedef struct {
    Module *module;
    const PassOptions *options;
    Map needs; /* Function to the Usages of the globals that it takes */
} Lifter;

static bool is_streamed(const Module *module, const Var *var) {
    FOR_EACH(Kernel, kernel, module->kernels)
        FOR_ITEMS(Stream, stream, kernel->streams)
            if (stream->local == var)
                return true;
    return false;
}

static bool is_lifted(const Lifter *lifter, const Function *function, const Var *var) {
    if (var->storage == STORAGE_BUILTIN)
        return function->role != ROLE_KERNEL;
    return var->storage == STORAGE_DEVICE &&
           (!lifter->options->fcuda.enabled || is_streamed(lifter->module, var));
}

static VarVector *globals_of(const Lifter *lifter, Function *function) {
    Arena *arena = lifter->module->arena;
    Usages usages = no_usages(arena);
    FunctionVector reached = reachable_functions(arena, function);
    for (size_t i = reached.count; i--;)
        FOR_STMTS(stmt, reached.at[i]->body)
            add_stmt_usages(&usages, stmt);
    if (function->role == ROLE_KERNEL)
        FOR_ITEMS(Stream, stream, function->kernel->streams)
            add_expr_usages(&usages, var_expr(&(Builder){lifter->module}, stream->local));
    VarVector *globals = NEW(arena, VarVector);
    FOR_EACH(Usage, usage, usages.all)
        if (is_lifted(lifter, function, usage->var))
            PUSH(arena, *globals, usage->var);
    return globals;
}

static bool goes_by_pointer(const Var *global) {
    return global->storage == STORAGE_DEVICE && global->type->kind != TYPE_ARRAY;
}

static Expr *pass_arguments(const Builder *b, Expr *expr, void *context) {
    const Lifter *lifter = context;
    if (expr->kind != EXPR_CALL || !expr->call.function)
        return expr;
    const VarVector *globals = map_get(&lifter->needs, expr->call.function);
    ExprVector arguments = {0};
    PUSH_ALL(b->module->arena, arguments, expr->call.arguments);
    for (size_t i = 0; i < globals->count; i++) {
        Expr *global = var_expr(b, globals->at[i]);
        PUSH(b->module->arena, arguments,
             goes_by_pointer(globals->at[i]) ? address_expr(b, global) : global);
    }
    return call_expr(b, expr->call.function, arguments);
}

static Var *parameter_for(const Builder *b, const Function *function, Var *global) {
    Type *type = global->type;
    Var *parameter = new_var(b, global->name,
                             goes_by_pointer(global) ? type_pointer(&b->module->types, type) : type,
                             STORAGE_PARAMETER);
    parameter->at = global->at;
    parameter->hardware.requests = global->hardware.requests;
    parameter->is_constant = parameter->points_to_const = global->is_constant;
    if (function->role == ROLE_KERNEL) {
        Expr *whole = var_expr(b, global);
        parameter->binding =
            address_expr(b, goes_by_pointer(global) ? whole : index_expr(b, whole, i32_expr(b, 0)));
    }
    return parameter;
}

static void lift(Lifter *lifter, Function *function) {
    Builder b = {lifter->module, NULL, function->at};
    const VarVector *globals = map_get(&lifter->needs, function);
    rewrite_exprs(&b, function->body, pass_arguments, lifter);
    Map replacements = {lifter->module->arena};
    for (size_t i = 0; i < globals->count; i++) {
        Var *parameter = parameter_for(&b, function, globals->at[i]);
        Expr *value = var_expr(&b, parameter);
        map_put(&replacements, globals->at[i],
                goes_by_pointer(globals->at[i]) ? deref_expr(&b, value) : value);
        PUSH(lifter->module->arena, function->parameters, parameter);
    }
    substitute_stmts(&b, function->body, &replacements);
    function_update_effects(function);
}

void pass_globals(Module *module, const PassOptions *options) {
    Lifter lifter = {module, options, {module->arena}};
    FunctionVector functions = live_functions(module);
    FOR_EACH(Function, function, functions)
        map_put(&lifter.needs, function, globals_of(&lifter, function));
    for (size_t i = 0; i < functions.count; i++)
        lift(&lifter, functions.at[i]);
}
