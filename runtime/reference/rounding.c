/* Arithmetic with directed rounding, done by the host's floating-point unit. The device side of
 * these functions is cudac2c/device/reference.h.
 *
 * The operands and the result are volatile to keep the arithmetic between the changes of mode. */
#include <fenv.h>
#include <math.h>

/* `mode` is the last letter of an intrinsic's name. */
static void set_rounding(int mode) {
    fesetround(mode == 'z'   ? FE_TOWARDZERO
               : mode == 'u' ? FE_UPWARD
               : mode == 'd' ? FE_DOWNWARD
                             : FE_TONEAREST);
}

#define DEFINE_ARITHMETIC(Type, square_root, multiply_add)                                         \
    Type cudac2c_reference_round_##Type(int mode, int operation, Type x, Type y, Type z) {         \
        volatile Type a = x, b = y, c = z;                                                         \
        set_rounding(mode);                                                                        \
        volatile Type result = operation == '+'   ? a + b                                          \
                               : operation == '-' ? a - b                                          \
                               : operation == '*' ? a * b                                          \
                               : operation == '/' ? a / b                                          \
                               : operation == 'r' ? square_root(a)                                 \
                                                  : multiply_add(a, b, c);                         \
        set_rounding('n');                                                                         \
        return result;                                                                             \
    }

DEFINE_ARITHMETIC(float, sqrtf, fmaf)
DEFINE_ARITHMETIC(double, sqrt, fma)

/* A long double holds every 64-bit integer, so only the second conversion rounds. */
#define DEFINE_CONVERSION(name, To, From)                                                          \
    To cudac2c_reference_##name(int mode, From from) {                                             \
        volatile long double exact = from;                                                         \
        set_rounding(mode);                                                                        \
        volatile To result = (To)exact;                                                            \
        set_rounding('n');                                                                         \
        return result;                                                                             \
    }

DEFINE_CONVERSION(signed_to_float, float, long long)
DEFINE_CONVERSION(signed_to_double, double, long long)
DEFINE_CONVERSION(unsigned_to_float, float, unsigned long long)
DEFINE_CONVERSION(unsigned_to_double, double, unsigned long long)
DEFINE_CONVERSION(double_to_float, float, double)
