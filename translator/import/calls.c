/* Calls. `this` and references are pointers. A class that stays in place is passed as a pointer to
 * the caller's temporary, and returned through a last parameter. */
#include "translator/import/importer.h"

#include <string.h>

ExprVector one_expr(Frame *f, Expr *expr) {
    ExprVector vector = {0};
    PUSH(f->arena, vector, expr);
    return vector;
}

_Noreturn void refuse_function_pointer(Frame *f) {
    refuse(f, "pass the function as a template argument or a functor, or choose it with a switch",
           "a function pointer is not supported in device code");
}

static Expr *lower_argument(Frame *f, CXCursor parameter, CXCursor argument) {
    if (!is_present(parameter))
        return lower(f, argument, USE_VALUE);
    if (!is_present(argument) || is_default_argument(argument))
        argument = clang_Cursor_getVarDeclInitializer(parameter);
    if (!is_present(argument))
        refuse(f, "pass the argument", "the default of '%s' cannot be found",
               cursor_name(f->arena, parameter));
    CXType type = type_of(parameter);
    if (is_array(type) || type.kind == CXType_FunctionProto) {
        Expr *pointer = lower(f, argument, USE_VALUE);
        return cast_expr(&f->b, type_for(f, parameter),
                         pointer->type->kind == TYPE_ARRAY ? first_element(f, pointer) : pointer);
    }
    Expr *value = initializer_value(f, type, argument);
    return stays_in_place(f, type) ? address_of(f, value) : value;
}

ExprVector lower_arguments(Frame *f, CXCursor function, CursorVector arguments,
                           ExprVector earlier) {
    CursorVector parameters = arguments_of(f->arena, function);
    for (size_t i = 0; i < arguments.count || i < parameters.count; i++) {
        StmtList code = {0}, *outer = redirect(f, &code);
        Expr *value =
            lower_argument(f, i < parameters.count ? parameters.at[i] : clang_getNullCursor(),
                           i < arguments.count ? arguments.at[i] : clang_getNullCursor());
        redirect(f, outer);
        sequence_after(f, earlier, code);
        PUSH(f->arena, earlier, value);
    }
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

Expr *call_function(Frame *f, CXCursor function, ExprVector arguments, Use use, Expr *target) {
    const Routine *routine = routine_for(f, function);
    CXType result = result_type_of(function);
    ExprVector passed = {0};
    for (size_t i = takes_object(function) && !routine->takes_object; i < arguments.count; i++)
        PUSH(f->arena, passed, arguments.at[i]);
    if (!routine->fills_result) {
        Expr *call = call_expr(&f->b, routine->function, passed), *value = NULL;
        /* Hardware cannot recurse, but a call with constant arguments need not. */
        if (routine->function->is_recursive && !is_recursive(f) && call->type->kind != TYPE_VOID)
            value = run_constant_code(&f->b, (StmtList){0}, call);
        if (!value)
            value = finish_call(f, call, use);
        return value && is_reference(result) ? deref_expr(&f->b, value) : value;
    }
    Expr *object = target ? target : new_temporary(f, "temporary", import_type(f, result));
    PUSH(f->arena, passed, address_of(f, object));
    finish_call(f, call_expr(&f->b, routine->function, passed), use);
    if (!target)
        destroy_later(f, object, result);
    return object;
}

/* The function that a constant expression names; the null cursor if it is chosen at run time. */
static CXCursor named_function(CXCursor callee) {
    callee = stripped(callee);
    enum CXUnaryOperatorKind op = clang_getCursorUnaryOperatorKind(callee);
    if (op == CXUnaryOperator_AddrOf || op == CXUnaryOperator_Deref)
        return named_function(last_operand(callee));
    if (callee.kind != CXCursor_DeclRefExpr && callee.kind != CXCursor_MemberRefExpr)
        return clang_getNullCursor();
    CXCursor declaration = clang_getCursorReferenced(callee);
    if (is_function(declaration))
        return declaration;
    CXType type = type_of(declaration);
    bool is_fixed = declaration.kind == CXCursor_VarDecl &&
                    (is_const(type) || without_reference(type).kind == CXType_FunctionProto);
    CXCursor value = clang_Cursor_getVarDeclInitializer(declaration);
    return is_fixed && is_present(value) &&
                   !clang_equalCursors(clang_getCursorReferenced(stripped(value)), declaration)
               ? named_function(value)
               : clang_getNullCursor();
}

static Expr *object_address(Frame *f, CXCursor object, CXCursor method) {
    CXCursor owner = clang_getTypeDeclaration(type_of(clang_getCursorSemanticParent(method)));
    if (!is_present(object)) {
        if (!f->in.object)
            refuse_node(f, method);
        return address_of(f, base_object(f, f->in.object, f->in.object_record, owner));
    }
    if (type_of(object).kind == CXType_Record)
        return bind_reference(f, object);
    /* The pointer is not null, so the way to a base needs no test. */
    while (is_present(implicit_operand(object)) &&
           type_of(implicit_operand(object)).kind == CXType_Pointer &&
           !is_glvalue(implicit_operand(object)))
        object = implicit_operand(object);
    CXType type = type_of(object);
    const Record *record = record_for(f, is_array(type) ? type : clang_getPointeeType(type));
    return address_of(
        f, base_object(f, deref_expr(&f->b, lower(f, object, USE_VALUE)), record, owner));
}

static bool is_trivial_assignment(Frame *f, CXCursor method) {
    return clang_CXXMethod_isDefaulted(method) &&
           (clang_CXXMethod_isCopyAssignmentOperator(method) ||
            clang_CXXMethod_isMoveAssignmentOperator(method)) &&
           !record_for(f, type_of(clang_getCursorSemanticParent(method)))->has_assignment;
}

static Expr *lower_trivial_assignment(Frame *f, CXCursor method, CXCursor object, CXCursor source,
                                      Use use) {
    Expr *value = lower(f, source, USE_VALUE);
    StmtList later = {0}, *outer = redirect(f, &later);
    Expr *target = is_present(object) && type_of(object).kind == CXType_Record && is_glvalue(object)
                       ? lower(f, object, USE_PLACE)
                       : deref_expr(&f->b, object_address(f, object, method));
    redirect(f, outer);
    value = is_glvalue(source) ? keep_place(f, value, later) : keep_value(f, value, later);
    stmts_splice(outer, later);
    if (use != USE_EFFECTS)
        target = fixed_place(f, target);
    assign_object(f, target, value, record_for(f, type_of(clang_getCursorSemanticParent(method))));
    return target;
}

static bool is_assignment_operator(const char *name) {
    static const char *const COMPARISONS[] = {
        "operator==", "operator!=", "operator<=", "operator>="};
    for (size_t i = 0; i < COUNT_OF(COMPARISONS); i++)
        if (same_text(name, COMPARISONS[i]))
            return false;
    return name[strlen(name) - 1] == '=';
}

static Expr *lower_method_call(Frame *f, CXCursor cursor, CXCursor method, Use use, Expr *target) {
    CursorVector arguments = arguments_of(f->arena, cursor);
    CXCursor callee = stripped(operands_of(f->arena, cursor).at[0]), object = member_base(callee);
    bool is_infix = (int)arguments.count > clang_Cursor_getNumArguments(method);
    if (is_infix) {
        object = arguments.at[0];
        arguments.at++;
        arguments.count--;
    }
    CXType owner = type_of(clang_getCursorSemanticParent(method));
    if (clang_CXXMethod_isVirtual(method))
        refuse(f, "pass the derived class as a template argument, or switch on a tag",
               "a call of the virtual function '%s' is not supported",
               cursor_name(f->arena, method));
    if (is_trivial_assignment(f, method))
        return lower_trivial_assignment(f, method, object, arguments.at[0], use);
    if (method.kind == CXCursor_Destructor) {
        destroy(f, deref_expr(&f->b, object_address(f, object, method)), owner);
        return NULL;
    }
    if (!is_infix || !is_assignment_operator(cursor_name(f->arena, method))) {
        ExprVector self = one_expr(f, object_address(f, object, method));
        return call_function(f, method, lower_arguments(f, method, arguments, self), use, target);
    }
    ExprVector right = lower_arguments(f, method, arguments, (ExprVector){0});
    StmtList later = {0}, *outer = redirect(f, &later);
    ExprVector all = one_expr(f, object_address(f, object, method));
    redirect(f, outer);
    sequence_after(f, right, later);
    PUSH(f->arena, all, right.at[0]);
    return call_function(f, method, all, use, target);
}

/* clang treats these as casts, and instantiates no body for them. */
static Expr *lower_standard_cast(Frame *f, CXCursor cursor, CXCursor function) {
    static const char *const NAMES[] = {"move",     "forward",   "move_if_noexcept",
                                        "as_const", "addressof", "__addressof"};
    if (clang_Cursor_getNumArguments(cursor) != 1 || !is_in_std(f->arena, function))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (same_text(cursor_name(f->arena, function), NAMES[i])) {
            Expr *address = bind_reference(f, clang_Cursor_getArgument(cursor, 0));
            return is_reference(result_type_of(function)) ? deref_expr(&f->b, address) : address;
        }
    return NULL;
}

static void check_callable(Frame *f, CXCursor function) {
    const char *refusal = annotation_of(f->arena, function, "cudac2c_refuse:");
    if (refusal) {
        size_t length = strcspn(refusal, "|");
        refuse(f, refusal + length + (refusal[length] != '\0'), "%.*s is not supported ('%s')",
               (int)length, refusal, cursor_name(f->arena, function));
    }
    if (is_kernel(function))
        refuse(f, "launch the kernel from the host", "device-side launch is not supported");
}

/* A constexpr call with constant arguments, and no effects, is its value. */
static Expr *folded_call(Frame *f, CXCursor cursor, Expr *value) {
    if (!value || value->kind != EXPR_CALL || !type_is_arithmetic(value->type) ||
        call_effects(value))
        return value;
    for (size_t i = 0; i < value->call.arguments.count; i++)
        if (!is_constant_tree(value->call.arguments.at[i]))
            return value;
    Expr *constant = evaluated(f, cursor);
    return constant ? constant : value;
}

/* An operator's first operand comes before its name. */
static bool is_operator_call(Frame *f, CXCursor cursor) {
    CursorVector operands = operands_of(f->arena, cursor);
    CursorVector arguments = arguments_of(f->arena, cursor);
    return arguments.count && operands.count > 1 &&
           clang_equalRanges(clang_getCursorExtent(operands.at[0]),
                             clang_getCursorExtent(arguments.at[0])) &&
           is_function(clang_getCursorReferenced(cursor));
}

static CXCursor callee_of(Frame *f, CXCursor cursor) {
    return is_operator_call(f, cursor) ? clang_getCursorReferenced(cursor)
                                       : named_function(operands_of(f->arena, cursor).at[0]);
}

/* `a += b` evaluates b first, even where it calls a function. */
static ExprVector lower_operands(Frame *f, CXCursor cursor, CXCursor function) {
    CursorVector arguments = arguments_of(f->arena, cursor);
    if (!is_assignment_operator(cursor_name(f->arena, function)) || !is_operator_call(f, cursor))
        return lower_arguments(f, function, arguments, (ExprVector){0});
    ExprVector right =
        one_expr(f, lower_argument(f, clang_Cursor_getArgument(function, 1), arguments.at[1]));
    StmtList later = {0}, *outer = redirect(f, &later);
    ExprVector both =
        one_expr(f, lower_argument(f, clang_Cursor_getArgument(function, 0), arguments.at[0]));
    redirect(f, outer);
    sequence_after(f, right, later);
    PUSH(f->arena, both, right.at[0]);
    return both;
}

Expr *lower_call(Frame *f, CXCursor cursor, Use use, Expr *target) {
    if (is_present(constructor_of(cursor)) ||
        !clang_equalCursors(initializer_core(cursor), cursor)) {
        Expr *value = initial_value(f, type_of(cursor), cursor);
        return value ? value : materialize(f, cursor);
    }
    CXCursor function = callee_of(f, cursor),
             callee = stripped(operands_of(f->arena, cursor).at[0]);
    bool is_member = is_present(member_base(callee));
    if (!is_present(function) && is_member && !is_present(clang_getCursorReferenced(callee)))
        return lower(f, member_base(callee), USE_EFFECTS); /* the destructor of a scalar */
    if (!is_present(function))
        refuse_function_pointer(f);
    check_callable(f, function);
    if (takes_object(function))
        return lower_method_call(f, cursor, function, use, target);
    if (is_member && clang_equalCursors(clang_getCursorReferenced(callee), function))
        lower(f, member_base(callee), USE_EFFECTS);
    Expr *cast = lower_standard_cast(f, cursor, function);
    if (cast)
        return cast;
    if (!is_present(clang_getCursorDefinition(function))) {
        const char *name = cursor_name(f->arena, function);
        if (builtin_named(name) || starts_with(name, "__builtin_"))
            return lower_builtin(f, cursor, function, use);
    }
    ExprVector arguments = lower_operands(f, cursor, function);
    return folded_call(f, cursor, call_function(f, function, arguments, use, target));
}
