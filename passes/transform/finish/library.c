/* Gives a GPU's result to the functions of the C library that promise less in C.
 *
 *   fminf(x, y)    =>    float_min(x, y)       which takes -0 to be less than +0
 *   llrintf(x)     =>    (long long)rintf(x)   which saturates, as casts do
 *   ilogbf(x)      =>    float_ilogb(x)        which gives INT_MIN for zero and for NaN
 *   n = printf(f, x, y)    =>    printf(f, x, y); n = 2
 *
 * This runs late, so that the analyses see plain calls. Vector code has its own forms. */
#include "passes/transform/finish/library.h"

#include "ir/query.h"
#include "ir/walk.h"
#include "passes/transform/finish/finish.h"
#include "passes/transform/finish/helpers.h"

#include <math.h>
#include <string.h>

bool calls_math(const Expr *expr, const char *names) {
    if (!expr_calls(expr, BUILTIN_MATH))
        return false;
    const char *name = expr->call.builtin->name;
    for (const char *at = names; (at = strstr(at, name)); at++)
        if (at[-1] == ' ' && at[strlen(name)] == ' ')
            return true;
    return false;
}

static Expr *math_expr(const Builder *b, const char *name, Type *result, Expr *x) {
    return builtin_expr(b, builtin_named(name), result, EXPRS(b, x));
}

Expr *flush_expr(const Builder *b, Expr *value) {
    if (value->kind != EXPR_FLOAT)
        return math_expr(b, FLUSH_NAME, value->type, value);
    bool is_subnormal = fpclassify((float)value->real) == FP_SUBNORMAL;
    return is_subnormal ? float_expr(b, value->type, signbit(value->real) ? -0.0 : 0.0) : value;
}

Expr *flushing_sum(const Builder *b, Expr *old, Expr *value) {
    return flush_expr(b, binary_expr(b, OP_ADD, flush_expr(b, old), flush_expr(b, value)));
}

static Expr *bits_of(const Builder *b, Expr *real) {
    return bitcast_expr(b, unsigned_like(b, real->type), real);
}

static Expr *mask_expr(const Builder *b, uint32_t bits) {
    Expr *mask = u32_expr(b, bits);
    mask->integer.is_hex = true;
    return mask;
}

static Expr *flush_body(const Builder *b, Expr *const *parameters, const void *context) {
    (void)context;
    Expr *x = parameters[0];
    Expr *bits = add_temporary(b, "bits", bits_of(b, x));
    Expr *zero = bitcast_expr(b, x->type, binary_expr(b, OP_AND, bits, mask_expr(b, 0x80000000)));
    return select_expr(b, binary_expr(b, OP_AND, bits, mask_expr(b, 0x7F800000)), x, zero);
}

/* Equal values differ at most in the sign of zero. */
static Expr *extreme_body(const Builder *b, Expr *const *parameters, const void *context) {
    bool is_least = *(const bool *)context;
    Expr *x = parameters[0], *y = parameters[1];
    Expr *tie = binary_expr(b, is_least ? OP_OR : OP_AND, bits_of(b, x), bits_of(b, y));
    Expr *x_wins = binary_expr(b, OP_LOGICAL_OR, binary_expr(b, is_least ? OP_LT : OP_GT, x, y),
                               binary_expr(b, OP_NE, y, y));
    return select_expr(b, binary_expr(b, OP_EQ, x, y), bitcast_expr(b, x->type, tie),
                       select_expr(b, x_wins, x, y));
}

bool loses_tie(const Expr *constant, bool is_least) {
    return constant->real == 0 && !signbit(constant->real) == is_least;
}

static Expr *extreme(const Builder *b, bool is_least, Expr *x, Expr *y) {
    if (x->kind == EXPR_FLOAT && y->kind != EXPR_FLOAT)
        return extreme(b, is_least, y, x);
    if (x->kind == EXPR_VAR && !x->is_volatile && y->kind == EXPR_FLOAT && !isnan(y->real)) {
        BinaryOp test = loses_tie(y, is_least) ? OP_LE : OP_LT;
        return select_expr(b, binary_expr(b, is_least ? test : mirrored_comparison(test), x, y), x,
                           y);
    }
    const char *name =
        arena_printf(b->module->arena, "%s_%s", type_word(x->type), is_least ? "min" : "max");
    return call_helper(b,
                       (GpuHelper){name,
                                   "As on a GPU, a NaN loses to a number, and -0 is less than +0.",
                                   extreme_body, &is_least},
                       x, y);
}

static Expr *ilogb_body(const Builder *b, Expr *const *parameters, const void *context) {
    (void)context;
    Expr *x = parameters[0];
    Expr *has_none = binary_expr(b, OP_LOGICAL_OR, binary_expr(b, OP_EQ, x, zero_expr(b, x->type)),
                                 binary_expr(b, OP_NE, x, x));
    return select_expr(
        b, has_none, i32_expr(b, INT32_MIN),
        math_expr(b, x->type->size == 4 ? "ilogbf" : "ilogb", scalar_type(b, SCALAR_I32), x));
}

/* `extremes` names the minima and maxima that the target gets wrong. */
static Expr *adopt_call(const Builder *b, Expr *expr, void *extremes) {
    if (!expr_calls(expr, BUILTIN_MATH))
        return expr;
    const char *name = expr->call.builtin->name;
    Expr *x = expr->call.arguments.at[0];
    bool is_single = x->type->size == 4;
    if (calls_math(expr, extremes))
        return extreme(b, strstr(name, "min"), x, expr->call.arguments.at[1]);
    if (calls_math(expr, " lrint lrintf llrint llrintf "))
        return cast_expr(b, expr->type, math_expr(b, is_single ? "rintf" : "rint", x->type, x));
    if (calls_math(expr, " lround lroundf llround llroundf "))
        return cast_expr(b, expr->type, math_expr(b, is_single ? "roundf" : "round", x->type, x));
    if (calls_math(expr, " ilogb ilogbf "))
        return call_helper(b,
                           (GpuHelper){is_single ? "float_ilogb" : "double_ilogb",
                                       "As on a GPU, zero and NaN give INT_MIN.", ilogb_body},
                           x, NULL);
    if (calls_math(expr, " " FLUSH_NAME " "))
        return call_helper(b,
                           (GpuHelper){"flushed",
                                       "A subnormal number becomes zero, and keeps its sign.",
                                       flush_body},
                           x, NULL);
    return expr;
}

/* A format that is not a literal is taken to use all of the arguments. */
static int32_t count_parsed(const Expr *call) {
    const Expr *format = call->call.arguments.at[0];
    if (format->kind != EXPR_STRING)
        return (int32_t)call->call.arguments.count - 1;
    int32_t count = 0;
    for (const char *at = format->string.bytes; (at = strchr(at, '%')); at += *at != '\0') {
        for (at++; *at && strchr("#0- +.*123456789hljzt", *at); at++)
            count += *at == '*';
        count += *at && *at != '%';
    }
    return count;
}

static bool count_arguments(const Builder *b, Stmt *stmt, void *context) {
    (void)context;
    if (!stmt_is_builtin(stmt, BUILTIN_PRINTF) || !stmt->call.target)
        return false;
    add_call(b, NULL, stmt->call.call);
    add_assign(b, stmt->call.target, i32_expr(b, count_parsed(stmt->call.call)));
    return true;
}

static void adopt_calls(Module *module, const char *extremes) {
    rewrite_live_exprs(module, adopt_call, (void *)extremes);
    FOR_EACH(Function, function, live_functions(module))
        expand_stmts(module, &function->body, count_arguments, NULL);
}

void match_gpu_library(Module *module, const PassOptions *options) {
    (void)options;
    adopt_calls(module, " fmin fminf fmax fmaxf ");
}

void match_gpu_library_on_riscv(Module *module, const PassOptions *options) {
    (void)options;
    adopt_calls(module, " fmin fmax ");
}
