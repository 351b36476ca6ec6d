/* Math functions on vectors. */
#include "passes/cpu/gang.h"

#include <string.h>

/* The functions of libmvec that keep within CUDA's error bounds. */
static const char WITHIN_BOUNDS[] = " cosf erfcf erff exp2f pow powf sinf tanhf ";
/* Its float versions of these do not, so they are computed in double and rounded. Other functions
 * of doubles come from the C library, a lane at a time. */
static const char THROUGH_DOUBLE[] =
    " acosf acoshf asinf asinhf atan2f atanf atanhf cbrtf coshf expm1f hypotf log10f log1pf log2f "
    "logf sinhf tanf ";
static const char ROUNDINGS[] =
    " ceil ceilf floor floorf trunc truncf rint rintf nearbyint nearbyintf ";

static bool is_among(const Gang *g, const char *name, const char *names) {
    return strstr(names, arena_printf(g->shapes->flow->arena, " %s ", name));
}

bool has_vector_form(const Expr *call) {
    if (!call->call.builtin || call->call.builtin->op != BUILTIN_MATH)
        return false;
    for (size_t i = 0; i < call->call.arguments.count; i++)
        if (call->call.arguments.at[i]->type != call->type)
            return false;
    return true;
}

static Expr *apply(const Gang *g, VectorOp op, Type *type, const char *name, Expr *const *values) {
    VectorCall call = {.op = op, g->lanes, type, NULL, name};
    return VECTOR_CALL(&g->b, call, vector_type(g, type), values[0], values[1], values[2]);
}

/* A NaN loses to a number. */
static Expr *extreme(const Gang *g, Type *type, bool is_least, Expr *a, Expr *b) {
    a = in_local(&g->b, "one", a);
    b = in_local(&g->b, "other", b);
    Expr *wins = compare(g, VECTOR_LT, type, is_least ? b : a, is_least ? a : b);
    wins = operate(g, VECTOR_OR, wins->type->lane, wins, compare(g, VECTOR_NE, type, a, a), NULL);
    return choose(g, type, wins, b, a);
}

static Expr *sign_of(const Gang *g, Type *type, Expr *value) {
    return operate(g, VECTOR_AND, type, value, splat(g, float_expr(&g->b, type, -0.0)), NULL);
}

static Expr *magnitude(const Gang *g, Type *type, Expr *value) {
    value = in_local(&g->b, "signed_value", value);
    if (type->kind == TYPE_FLOAT)
        return operate(g, VECTOR_XOR, type, value, sign_of(g, type, value), NULL);
    Expr *zero = splat(g, zero_expr(&g->b, type));
    return choose(g, type, compare(g, VECTOR_LT, type, value, zero),
                  operate(g, VECTOR_SUB, type, zero, value, NULL), value);
}

Expr *vector_math(Gang *g, const Expr *call) {
    const char *name = call->call.builtin->name;
    Type *type = call->type;
    Expr *values[3] = {0};
    for (size_t i = 0; i < call->call.arguments.count; i++)
        values[i] = vector_of(g, call->call.arguments.at[i]);
    if (is_among(g, name, " abs labs llabs fabs fabsf "))
        return magnitude(g, type, values[0]);
    if (is_among(g, name, " copysign copysignf "))
        return operate(g, VECTOR_OR, type, magnitude(g, type, values[0]),
                       sign_of(g, type, values[1]), NULL);
    if (is_among(g, name, " fmin fminf fmax fmaxf "))
        return extreme(g, type, strstr(name, "min"), values[0], values[1]);
    bool is_exp = is_among(g, name, " expf "), is_loose = is_among(g, name, THROUGH_DOUBLE);
    if (is_exp && !g->fast_math)
        return apply(g, VECTOR_EXP, type, name, values);
    if (is_loose && !g->fast_math)
        return apply(g, values[1] ? VECTOR_WIDENED2 : VECTOR_WIDENED1, type, name, values);
    VectorOp op = values[1] ? VECTOR_EACH2 : VECTOR_EACH1;
    if (is_among(g, name, " sqrt sqrtf "))
        op = VECTOR_SQRT;
    else if (is_among(g, name, " fma fmaf "))
        op = VECTOR_FMA;
    else if (is_among(g, name, ROUNDINGS))
        op = VECTOR_ROUND;
    else if (is_exp || is_loose || is_among(g, name, WITHIN_BOUNDS))
        op = values[1] ? VECTOR_LIBRARY2 : VECTOR_LIBRARY1;
    return apply(g, op, type, name, values);
}
