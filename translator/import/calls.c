/* Calls. `this` and references are pointers. A class that stays in place is passed as a pointer to
 * the caller's temporary, and returned through a last parameter. */
#include "translator/import/importer.h"

#include <string.h>

ExprVector one_expr(Frame *f, Expr *expr) {
    ExprVector vector = {0};
    PUSH(f->arena, vector, expr);
    return vector;
}

Expr *referent(Frame *f, Expr *reference) {
    return reference->type->kind == TYPE_POINTER ? deref_expr(&f->b, reference) : reference;
}

static void add_argument(Frame *f, const Node *node, ExprVector *earlier) {
    StmtList code = {0}, *outer = redirect(f, &code);
    Expr *value = node->is_glvalue                ? lower_address(f, node)
                  : stays_in_place(f, node->type) ? address_of(f, materialize(f, node, false))
                                                  : lower(f, node, USE_VALUE);
    redirect(f, outer);
    sequence_after(f, *earlier, code);
    PUSH(f->arena, *earlier, value);
}

ExprVector lower_arguments(Frame *f, const Node *node, size_t first, ExprVector earlier) {
    if (node->is_right_to_left) {
        add_argument(f, operand(node, 1), &earlier);
        add_argument(f, operand(node, 0), &earlier);
        Expr *right = earlier.at[0];
        earlier.at[0] = earlier.at[1];
        earlier.at[1] = right;
        return earlier;
    }
    for (size_t i = first; i < node->operands.count; i++)
        add_argument(f, operand(node, i), &earlier);
    return earlier;
}

Expr *finish_call(Frame *f, Expr *call, Use use) {
    bool is_impure = call_effects(call) & EFFECTS_IMPURE;
    if (call->type->kind == TYPE_VOID || use == USE_EFFECTS) {
        if (is_impure)
            add_call(&f->b, NULL, call);
        return NULL;
    }
    if (!is_impure && !type_holds_pointer(call->type))
        return call;
    Var *result = new_var(&f->b, "result", call->type, STORAGE_LOCAL);
    result->is_temporary = true;
    f->last_call_result = add_declare(&f->b, result, NULL);
    return add_call(&f->b, var_expr(&f->b, result), call)->call.target;
}

/* C allows a call that sees no prototype, and linked units may differ in what is complete. */
static ExprVector as_parameters(Frame *f, const Function *function, ExprVector arguments) {
    bool fits = arguments.count == function->parameters.count;
    for (size_t i = 0; fits && i < arguments.count; i++) {
        Type *type = function->parameters.at[i]->type;
        if (type_is_scalar(type) && type_is_scalar(arguments.at[i]->type))
            arguments.at[i] = cast_expr(&f->b, type, arguments.at[i]);
        fits = arguments.at[i]->type == type;
    }
    if (!fits)
        refuse(f, "declare the function with its parameters before this call",
               "the arguments do not match the definition of '%s'", function->name);
    return arguments;
}

Expr *call_function(Frame *f, Entity *function, ExprVector arguments, Use use, Expr *target) {
    const Routine *routine = routine_for(f, function);
    ExprVector passed = {0};
    for (size_t i = function->takes_object && !routine->takes_object; i < arguments.count; i++)
        PUSH(f->arena, passed, arguments.at[i]);
    if (routine->fills_result)
        PUSH(f->arena, passed, address_of(f, target));
    if (routine->carry)
        PUSH(f->arena, passed, address_of(f, carry_flag(f)));
    passed = as_parameters(f, routine->function, passed);
    Expr *value = finish_call(f, call_expr(&f->b, routine->function, passed), use);
    if (value && value->type->kind == TYPE_POINTER)
        value = cast_expr(&f->b, import_type(f, function->type), value);
    return value && function->type->kind == SOURCE_REFERENCE ? referent(f, value) : value;
}

static void check_callable(Frame *f, const Entity *function) {
    const char *refusal = annotation_of(function, "cudac2c_refuse:");
    if (refusal) {
        size_t length = strcspn(refusal, "|");
        refuse(f, refusal + length + (refusal[length] != '\0'), "%.*s is not supported ('%s')",
               (int)length, refusal, function->name);
    }
    if (function->is_kernel)
        refuse(f, "launch the kernel from the host", "device-side launch is not supported");
}

/* A function of the user's may have a primitive's name, in a namespace or in a linked file. */
static bool is_builtin(Frame *f, Entity *function) {
    if (function->is_defined || function->owner)
        return false;
    return starts_with(function->name, "__builtin_") ||
           (builtin_named(function->name) &&
            (function->is_library ||
             (function->is_at_file_scope && !find_definition(f->im, function))));
}

Expr *lower_call(Frame *f, const Node *node, Use use, Expr *target) {
    Entity *function = node->entity;
    if (!function) {
        if (operand(node, 0)->kind == NODE_UNSUPPORTED)
            lower(f, operand(node, 0), USE_VALUE);
        return lower_indirect_call(f, node, use, target);
    }
    check_callable(f, function);
    if (node->is_dispatched)
        return call_virtual(f, function, lower_arguments(f, node, 0, (ExprVector){0}), use, target);
    Expr *constant = folded_call(f, node);
    if (constant)
        return constant;
    if (is_builtin(f, function))
        return lower_builtin(f, node, use);
    Expr *value =
        call_function(f, function, lower_arguments(f, node, 0, (ExprVector){0}), use, target);
    /* clang does not fold `object.size()` unless the object is constant too. */
    const Stmt *first = node->may_be_constant && value && value->kind == EXPR_CALL
                            ? value->call.function->body.first
                            : NULL;
    return first && first->kind == STMT_RETURN && first->value->kind == EXPR_INT ? first->value
                                                                                 : value;
}
