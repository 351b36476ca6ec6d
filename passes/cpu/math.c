/* Math functions on vectors. */
#include "ir/query.h"
#include "ir/walk.h"
#include "passes/cpu/cpu.h"
#include "passes/cpu/gang.h"
#include "passes/transform/finish/library.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { NARROWEST_VECTOR = 8 };

/* The functions of libmvec that keep within CUDA's error bounds. */
static const char WITHIN_BOUNDS[] = " cosf erfcf erff exp2f pow powf sinf tanhf ";
/* Its float versions of these do not, so they are computed in double and rounded. Other functions
 * of doubles come from the C library, a lane at a time. */
static const char THROUGH_DOUBLE[] =
    " acosf acoshf asinf asinhf atan2f atanf atanhf cbrtf coshf expm1f hypotf log10f log1pf log2f "
    "sinhf tanf ";
static const char ROUNDINGS[] =
    " ceil ceilf floor floorf trunc truncf rint rintf nearbyint nearbyintf ";

bool has_vector_form(const Expr *call) {
    if (!call->call.builtin || call->call.builtin->op != BUILTIN_MATH)
        return false;
    FOR_EACH(Expr, argument, call->call.arguments)
        if (argument->type != call->type)
            return false;
    return true;
}

static Expr *apply(const Gang *g, VectorOp op, Type *type, const char *name, Expr *const *values) {
    VectorCall call = {.op = op, g->lanes, type, NULL, name};
    return VECTOR_CALL(&g->b, call, vector_type(g, type), values[0], values[1], values[2]);
}

/* A NaN loses to a number, and -0 is less than +0. */
static Expr *extreme(const Gang *g, const Expr *call, Expr *const *values) {
    bool is_least = strstr(call->call.builtin->name, "min");
    Type *type = call->type;
    size_t last = call->call.arguments.at[0]->kind != EXPR_FLOAT;
    const Expr *limit = call->call.arguments.at[last];
    Expr *a = in_local(&g->b, "one", values[!last]), *b = in_local(&g->b, "other", values[last]);
    bool is_fixed = limit->kind == EXPR_FLOAT && !isnan(limit->real);
    Expr *wins = compare(g, is_fixed && loses_tie(limit, is_least) ? VECTOR_LE : VECTOR_LT, type,
                         is_least ? a : b, is_least ? b : a);
    if (is_fixed)
        return choose(g, type, wins, a, b);
    wins = operate(g, VECTOR_OR, wins->type->lane, wins, compare(g, VECTOR_NE, type, b, b), NULL);
    Expr *tie = operate(g, is_least ? VECTOR_OR : VECTOR_AND, type, a, b, NULL);
    return choose(g, type, compare(g, VECTOR_EQ, type, a, b), tie, choose(g, type, wins, a, b));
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

static Expr *flushed(const Gang *g, Type *type, Expr *value) {
    value = in_local(&g->b, "real", value);
    Expr *is_tiny = compare(g, VECTOR_LT, type, magnitude(g, type, value),
                            splat(g, float_expr(&g->b, type, FLT_MIN)));
    return choose(g, type, is_tiny, sign_of(g, type, value), value);
}

static VectorOp operation_for(const Expr *call, bool fast_math) {
    bool is_binary = call->call.arguments.count == 2;
    bool is_loose = calls_math(call, THROUGH_DOUBLE);
    if (calls_math(call, " expf logf "))
        return calls_math(call, " expf ") ? VECTOR_EXP : VECTOR_LOG;
    if (is_loose && !fast_math)
        return is_binary ? VECTOR_WIDENED2 : VECTOR_WIDENED1;
    if (is_loose || calls_math(call, WITHIN_BOUNDS))
        return is_binary ? VECTOR_LIBRARY2 : VECTOR_LIBRARY1;
    if (calls_math(call, " sqrt sqrtf "))
        return VECTOR_SQRT;
    if (calls_math(call, " fma fmaf "))
        return VECTOR_FMA;
    if (calls_math(call, ROUNDINGS))
        return VECTOR_ROUND;
    return is_binary ? VECTOR_EACH2 : VECTOR_EACH1;
}

Expr *vector_math(Gang *g, const Expr *call) {
    Type *type = call->type;
    Expr *values[3] = {0};
    for (size_t i = 0; i < call->call.arguments.count; i++)
        values[i] = vector_of(g, call->call.arguments.at[i]);
    if (calls_math(call, " abs labs llabs fabs fabsf "))
        return magnitude(g, type, values[0]);
    if (calls_math(call, " copysign copysignf "))
        return operate(g, VECTOR_OR, type, magnitude(g, type, values[0]),
                       sign_of(g, type, values[1]), NULL);
    if (calls_math(call, " fmin fminf fmax fmaxf "))
        return extreme(g, call, values);
    if (calls_math(call, " " FLUSH_NAME " "))
        return flushed(g, type, values[0]);
    return apply(g, operation_for(call, g->fast_math), type, call->call.builtin->name, values);
}

/* libmvec's last bit may not be the C library's, so scalar code takes one lane of the same call. */
static Expr *as_in_gangs(const Builder *b, Expr *expr, void *options) {
    if (!calls_math(expr, " expf logf ") && !calls_math(expr, THROUGH_DOUBLE) &&
        !calls_math(expr, WITHIN_BOUNDS))
        return expr;
    Gang g = {*b, .lanes = NARROWEST_VECTOR};
    Expr *values[3] = {0};
    for (size_t i = 0; i < expr->call.arguments.count; i++)
        values[i] = splat(&g, expr->call.arguments.at[i]);
    VectorOp op = operation_for(expr, ((const PassOptions *)options)->fast_math);
    return lane_value(&g, expr->type, apply(&g, op, expr->type, expr->call.builtin->name, values),
                      u32_expr(b, 0));
}

void use_vector_math(Module *module, const PassOptions *options) {
    rewrite_live_exprs(module, as_in_gangs, (void *)options);
}
