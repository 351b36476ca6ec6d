/* Turns the calls of CUDA's body-less functions into calls of runtime/reference. */
#include "translator/reference/unit.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *runtime;     /* less "cudac2c_reference_" */
    int selector;            /* goes before the call's own arguments, unless it is NONE */
    unsigned argument_count; /* of its own that the runtime takes; the missing ones are zeros */
} Primitive;

enum { NONE = -1 };

static const char BLOCK_FENCE[] = "reference.block_fence";

static const Primitive PRIMITIVES[] = {
    {"__syncthreads", "barrier", BARRIER_PLAIN, 1},
    {"__syncthreads_count", "barrier", BARRIER_COUNT, 1},
    {"__syncthreads_and", "barrier", BARRIER_AND, 1},
    {"__syncthreads_or", "barrier", BARRIER_OR, 1},
    {"llvm.nvvm.barrier0", "barrier", BARRIER_PLAIN, 1},
    {"__cudac2c_grid_barrier", "grid_barrier", NONE, 0},
    {"__cudac2c_is_cooperative", "is_cooperative", NONE, 0},
    {"__syncwarp", "warp", WARP_BARRIER, 3},
    {"__ballot_sync", "warp", WARP_BALLOT, 3},
    {"__cudac2c_shuffle", "warp", WARP_SHUFFLE, 3},
    {"__threadfence", "fence", FENCE_DEVICE, 0},
    {BLOCK_FENCE, "fence", FENCE_BLOCK, 0},
    {"clock64", "clock", NONE, 0},
    {"__trap", "trap", NONE, 0},
    {"llvm.trap", "trap", NONE, 0},
    {"__assert_fail", "assert", NONE, 4},
    {"vprintf", "printf", NONE, 2},
    {"malloc", "malloc", NONE, 1},
    {"free", "free", NONE, 1},
    /* operator new and delete, for an object and for an array, and delete with a size */
    {"_Znwm", "malloc", NONE, 1},
    {"_Znam", "malloc", NONE, 1},
    {"_ZdlPv", "free", NONE, 1},
    {"_ZdaPv", "free", NONE, 1},
    {"_ZdlPvm", "free", NONE, 1},
    {"_ZdaPvm", "free", NONE, 1},
};

static const char *const ATOMICS[] = {
    [ATOMIC_ADD] = "atomicAdd", [ATOMIC_SUB] = "atomicSub", [ATOMIC_EXCHANGE] = "atomicExch",
    [ATOMIC_MIN] = "atomicMin", [ATOMIC_MAX] = "atomicMax", [ATOMIC_INC] = "atomicInc",
    [ATOMIC_DEC] = "atomicDec", [ATOMIC_AND] = "atomicAnd", [ATOMIC_OR] = "atomicOr",
    [ATOMIC_XOR] = "atomicXor", [ATOMIC_CAS] = "atomicCAS"};

/* The host's C library has these, and the math functions also with an 'f' on the end. */
static const char C_LIBRARY[] = " abs labs llabs memcpy memmove memset ";
static const char MATH_LIBRARY[] =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1"
    " fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log log10"
    " log1p log2 logb lrint lround modf nearbyint nextafter pow remainder remquo rint round scalbln"
    " scalbn sin sinh sqrt tan tanh tgamma trunc ";

static const char TEXTURE_HANDLE[] = "llvm.nvvm.texsurf.handle";

static const Primitive *find_primitive(const char *name) {
    for (size_t i = 0; i < COUNT_OF(PRIMITIVES); i++)
        if (strcmp(name, PRIMITIVES[i].name) == 0)
            return &PRIMITIVES[i];
    return NULL;
}

static int find_atomic(const char *name) {
    for (size_t i = 0; i < COUNT_OF(ATOMICS); i++)
        if (strcmp(name, ATOMICS[i]) == 0)
            return (int)i;
    return NONE;
}

static bool is_listed(Unit *unit, const char *list, const char *name, size_t length) {
    return strstr(list, arena_printf(unit->arena, " %.*s ", (int)length, name)) != NULL;
}

bool is_math_function(Unit *unit, LLVMValueRef function) {
    const char *symbol = value_name(function);
    size_t length = strlen(symbol);
    if (starts_with(symbol, "llvm."))
        return strstr(symbol, ".f32") || strstr(symbol, ".f64");
    return LLVMIsDeclaration(function) && (is_listed(unit, MATH_LIBRARY, symbol, length) ||
                                           (length && symbol[length - 1] == 'f' &&
                                            is_listed(unit, MATH_LIBRARY, symbol, length - 1)));
}

static bool is_in_c_library(Unit *unit, LLVMValueRef function) {
    const char *symbol = value_name(function);
    return is_listed(unit, C_LIBRARY, symbol, strlen(symbol)) ||
           (!starts_with(symbol, "llvm.") && is_math_function(unit, function));
}

bool is_supplied(Unit *unit, LLVMValueRef function) {
    const char *symbol = value_name(function), *name = plain_name(unit, symbol);
    if (starts_with(symbol, "llvm.") && !starts_with(symbol, "llvm.nvvm."))
        return true;
    return find_primitive(name) || find_atomic(name) != NONE || is_in_c_library(unit, function) ||
           starts_with(symbol, "cudac2c_reference_") || starts_with(symbol, "cudac2c_verify_") ||
           starts_with(symbol, TEXTURE_HANDLE) || strcmp(name, "__activemask") == 0;
}

bool find_atomic_call(Unit *unit, LLVMValueRef instruction, AtomicCall *call) {
    LLVMValueRef callee = called_value(instruction);
    if (!callee || !LLVMIsDeclaration(callee))
        return false;
    const char *symbol = value_name(callee);
    int operation = find_atomic(plain_name(unit, symbol));
    if (operation == NONE)
        return false;
    /* LLVM's integers have no sign, but the symbol ends with the letter of the operand's type. */
    char type = symbol[strlen(symbol) - 1];
    call->operation = (AtomicOperation)operation;
    call->number_kind = strchr("fd", type)     ? NUMBER_FLOAT
                        : strchr("silx", type) ? NUMBER_SIGNED
                                               : NUMBER_UNSIGNED;
    return true;
}

/* Calls the runtime with a site, `constants`, and `count` of the arguments of `call`. */
static void forward(Unit *unit, LLVMValueRef call, const char *runtime, const Bits *constants,
                    size_t constant_count, unsigned count) {
    Values arguments = {0};
    PUSH(unit->arena, arguments, add_site(unit, call, (Site){0}));
    for (size_t i = 0; i < constant_count; i++)
        PUSH(unit->arena, arguments, constant_bits(unit, constants[i]));
    for (unsigned i = 0; i < count; i++)
        PUSH(unit->arena, arguments,
             i < LLVMGetNumArgOperands(call) ? to_bits(unit, LLVMGetOperand(call, i))
                                             : constant_bits(unit, 0));
    const char *name = arena_printf(unit->arena, "cudac2c_reference_%s", runtime);
    LLVMValueRef result = call_runtime(unit, name, unit->bits, arguments.at, arguments.count);
    replace_instruction(call, from_bits(unit, result, LLVMTypeOf(call)));
}

static void lower_call(Unit *unit, LLVMValueRef call) {
    LLVMValueRef callee = called_value(call);
    if (!callee || !LLVMIsDeclaration(callee))
        return;
    const char *name = plain_name(unit, value_name(callee));
    const Primitive *primitive = find_primitive(name);
    LLVMTypeRef type = LLVMTypeOf(call);
    AtomicCall atomic;
    if (primitive) {
        Bits selector = (Bits)primitive->selector;
        forward(unit, call, primitive->runtime, &selector, primitive->selector != NONE,
                primitive->argument_count);
    } else if (find_atomic_call(unit, call, &atomic)) {
        Bits constants[] = {atomic.operation, atomic.number_kind,
                            LLVMStoreSizeOfType(unit->layout, type)};
        forward(unit, call, "atomic", constants, COUNT_OF(constants), 3);
    } else if (starts_with(name, TEXTURE_HANDLE)) {
        replace_instruction(call, LLVMBuildLoad2(unit->builder, type, LLVMGetOperand(call, 0), ""));
    }
}

/* The library gives every fence the device's scope, which would hide a race between blocks. */
void keep_block_fences(Unit *unit) {
    for (LLVMValueRef at = LLVMGetFirstFunction(unit->module); at; at = LLVMGetNextFunction(at))
        if (strcmp(plain_name(unit, value_name(at)), "__threadfence_block") == 0)
            LLVMReplaceAllUsesWith(
                at, LLVMAddFunction(unit->module, BLOCK_FENCE, LLVMGlobalGetValueType(at)));
}

void lower_primitives(Unit *unit) {
    for_each_instruction(unit, lower_call);
}
