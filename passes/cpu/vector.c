#include "passes/cpu/vector.h"

static const Builtin BUILTINS[] = {
#define VECTOR_OP(op, name, effects) {BUILTIN_NATIVE, name, effects},
#include "passes/cpu/vector_ops.def"
#undef VECTOR_OP
};

Expr *vector_call(const Builder *b, VectorCall call, Type *result, ...) {
    VectorCall *kept = NEW(b->module->arena, VectorCall);
    *kept = call;
    kept->builtin = BUILTINS[call.op];
    ExprVector arguments = {0};
    va_list rest;
    va_start(rest, result);
    for (Expr *argument; (argument = va_arg(rest, Expr *));)
        PUSH(b->module->arena, arguments, argument);
    va_end(rest);
    return builtin_expr(b, &kept->builtin, result, arguments);
}

bool same_builtin(const Builtin *one, const Builtin *other) {
    if (!one || !other || one->op != BUILTIN_NATIVE || other->op != BUILTIN_NATIVE)
        return one == other;
    const VectorCall *a = (const VectorCall *)one, *b = (const VectorCall *)other;
    return a->op == b->op && a->lanes == b->lanes && a->element == b->element &&
           a->other == b->other && a->math == b->math;
}

Type *lane_type(const Builder *b, Type *type) {
    if (type->kind == TYPE_FLOAT)
        return type;
    if (type->size < 4)
        return scalar_type(b, SCALAR_I32);
    return type_integer(&b->module->types, type->size, type->is_signed);
}
