/* Division and the rarer float operations, which run a lane at a time. */
#include "runtime/sim/machine.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

#define CANONICAL_NAN 0x7fc00000u

static uint32_t divide(Op op, uint32_t a, uint32_t b) {
    bool is_quotient = op == OP_DIV || op == OP_DIVU;
    if (b == 0)
        return is_quotient ? ~0u : a;
    if (op == OP_DIVU || op == OP_REMU)
        return is_quotient ? a / b : a % b;
    if (b == ~0u) /* which may overflow */
        return is_quotient ? -a : 0;
    return is_quotient ? (int32_t)a / (int32_t)b : (int32_t)a % (int32_t)b;
}

static float as_float(uint32_t word) {
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static uint32_t as_word(float value) {
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    return isnan(value) ? CANONICAL_NAN : word;
}

/* Saturates, and takes NaN as large. */
static uint32_t to_integer(float value, Rounding rounding, double least, double most) {
    static float (*const ROUND[])(float) = {rintf, truncf, floorf, ceilf, roundf};
    double whole = rounding == ROUND_ZERO ? value : ROUND[rounding](value);
    return (uint32_t)(int64_t)(whole < least ? least : whole <= most ? whole : most);
}

/* A number beats NaN, and -0 is below +0. */
static uint32_t extreme(uint32_t a, uint32_t b, bool is_max) {
    float x = as_float(a), y = as_float(b);
    if (x == y)
        return is_max ? a & b : a | b;
    return as_word(isnan(y) || (is_max ? x > y : x < y) ? x : y);
}

static uint32_t class_of(uint32_t word) {
    uint32_t size = word & 0x7fffffff;
    if (size > 0x7f800000)
        return size & 0x400000 ? 1u << 9 : 1u << 8;
    unsigned from_zero = size == 0 ? 0 : size < 0x800000 ? 1 : size < 0x7f800000 ? 2 : 3;
    return word >> 31 ? 8u >> from_zero : 16u << from_zero;
}

static uint32_t float_result(const Instruction *in, uint32_t a, uint32_t b, uint32_t c) {
    float x = as_float(a), y = as_float(b), z = as_float(c);
    /* clang-format off */
    switch ((FloatOp)in->detail) {
    case FLOAT_ADD: return as_word(x + y);
    case FLOAT_SUB: return as_word(x - y);
    case FLOAT_MUL: return as_word(x * y);
    case FLOAT_DIV: return as_word(x / y);
    case FLOAT_SQRT: return x < 0 ? CANONICAL_NAN : as_word(sqrtf(x));
    case FLOAT_MIN: case FLOAT_MAX: return extreme(a, b, in->detail == FLOAT_MAX);
    case FLOAT_TO_INT: return to_integer(x, in->rounding, INT32_MIN, INT32_MAX);
    case FLOAT_TO_UNSIGNED: return to_integer(x, in->rounding, 0, UINT32_MAX);
    case FLOAT_FROM_INT: return as_word((float)(int32_t)a);
    case FLOAT_FROM_UNSIGNED: return as_word((float)(int64_t)a);
    case FLOAT_CLASS: return class_of(a);
    case FLOAT_MADD: return as_word(fmaf(x, y, z));
    case FLOAT_MSUB: return as_word(fmaf(x, y, -z));
    case FLOAT_NMSUB: return as_word(fmaf(-x, y, z));
    case FLOAT_NMADD: return as_word(fmaf(-x, y, -z));
    }
    /* clang-format on */
    return CANONICAL_NAN;
}

/* Not inlined, so that its arithmetic stays between the changes of rounding mode. */
__attribute__((noinline)) static void run_floats(Warp *warp, const Instruction *in) {
    Lanes *x = warp->x;
    FOR_LANES(i, warp->active)
        x[in->rd].lane[i] =
            float_result(in, x[in->rs1].lane[i], x[in->rs2].lane[i], x[in->rs3].lane[i]);
}

void cudac2c_sim_lanewise(Warp *warp, const Instruction *in) {
    /* The host cannot round ties away from zero, and CUDA asks that only of conversions. */
    static const int MODES[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};
    Lanes *x = warp->x;
    if (in->op != OP_FLOAT) {
        FOR_LANES(i, warp->active)
            x[in->rd].lane[i] = divide(in->op, x[in->rs1].lane[i], x[in->rs2].lane[i]);
    } else if (in->rounding == ROUND_NEAREST || in->detail == FLOAT_TO_INT ||
               in->detail == FLOAT_TO_UNSIGNED) {
        run_floats(warp, in);
    } else {
        int before = fegetround();
        fesetround(MODES[in->rounding]);
        run_floats(warp, in);
        fesetround(before);
    }
}
