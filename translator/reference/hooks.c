/* Sends the address of each memory access through one of `verify`'s hooks.
 *
 * A hook gives the address back, or a harmless one if the access is out of bounds. An access to a
 * local variable cannot race, so it has only its bounds checked, and only if its offset varies. */
#include "translator/reference/unit.h"

typedef struct {
    LLVMValueRef instruction;
    unsigned operand;  /* the one that is the address */
    LLVMValueRef size; /* as Bits */
    Site traits;
    LLVMValueRef value; /* for a write, as its form says; may be NULL */
} Access;

/* The type of the local variable or by-value parameter at `origin`, or NULL if it is neither. */
static LLVMTypeRef local_type(LLVMValueRef origin) {
    if (LLVMIsAAllocaInst(origin))
        return LLVMIsAConstantInt(LLVMGetOperand(origin, 0)) ? LLVMGetAllocatedType(origin) : NULL;
    if (!LLVMIsAArgument(origin))
        return NULL;
    LLVMValueRef function = LLVMGetParamParent(origin);
    unsigned index = 0;
    while (LLVMGetParam(function, index) != origin)
        index++;
    return byval_type(function, index);
}

/* A GPU moves at most 16 bytes at once, from an address that is a multiple of their number. */
static uint8_t low_bits_of(Access access) {
    enum { WIDEST = 16 };
    unsigned alignment = 1;
    if (!LLVMIsACallInst(access.instruction)) {
        alignment = LLVMGetAlignment(access.instruction);
    } else if (access.traits.kind == ACCESS_ATOMIC) {
        alignment = access.traits.width;
    } else {
        LLVMAttributeRef known = LLVMGetCallSiteEnumAttribute(
            access.instruction, access.operand + 1, attribute_kind("align"));
        alignment = known ? LLVMGetEnumAttributeValue(known) : 1;
    }
    return (alignment < WIDEST ? alignment : WIDEST) - 1;
}

static void hook_member(Unit *unit, LLVMValueRef element, LLVMValueRef const *access) {
    LLVMValueRef arguments[] = {
        access[0], access[1], access[2],
        LLVMBuildPointerCast(unit->builder, LLVMGetOperand(element, 0), unit->pointer, ""),
        constant_bits(unit, LLVMABISizeOfType(unit->layout, LLVMGetGEPSourceElementType(element)))};
    call_runtime(unit, "cudac2c_verify_member", LLVMVoidTypeInContext(unit->context), arguments,
                 COUNT_OF(arguments));
}

static LLVMValueRef load_field(Unit *unit, LLVMValueRef site, size_t offset) {
    LLVMValueRef index = constant_bits(unit, offset);
    LLVMValueRef field =
        LLVMBuildGEP2(unit->builder, LLVMInt8TypeInContext(unit->context), site, &index, 1, "");
    return LLVMBuildLoad2(unit->builder, unit->bits, field, "");
}

static const char WINDOWED_READ[] = "reference.read";

/* Its parameters are those of cudac2c_verify_read, then the logarithm of the site's step. Rotating
 * by that makes a misaligned offset too large for any window. */
static void define_windowed_read(Unit *unit, LLVMValueRef function) {
    enum { SITE, ADDRESS, SIZE, ORIGIN, STEP_BITS, PARAMETERS };
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef in[PARAMETERS];
    LLVMGetParams(function, in);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMAddAttributeAtIndex(
        function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
        LLVMCreateEnumAttribute(unit->context, attribute_kind("alwaysinline"), 0));
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    LLVMBasicBlockRef inside = LLVMAppendBasicBlockInContext(unit->context, function, "");
    LLVMBasicBlockRef outside = LLVMAppendBasicBlockInContext(unit->context, function, "");
    LLVMValueRef offset = LLVMBuildSub(builder, to_bits(unit, in[ADDRESS]),
                                       load_field(unit, in[SITE], offsetof(Site, window)), "");
    LLVMValueRef steps = call_runtime(unit, "llvm.fshr.i64", unit->bits,
                                      (LLVMValueRef[]){offset, offset, in[STEP_BITS]}, 3);
    LLVMValueRef is_inside = LLVMBuildICmp(
        builder, LLVMIntULT, steps, load_field(unit, in[SITE], offsetof(Site, window_steps)), "");
    LLVMTypeRef truth = LLVMTypeOf(is_inside);
    is_inside = call_runtime(unit, "llvm.expect.i1", truth,
                             (LLVMValueRef[]){is_inside, LLVMConstAllOnes(truth)}, 2);
    LLVMBuildCondBr(builder, is_inside, inside, outside);
    LLVMPositionBuilderAtEnd(builder, inside);
    LLVMBuildRet(builder, in[ADDRESS]);
    LLVMPositionBuilderAtEnd(builder, outside);
    LLVMBuildRet(builder, call_runtime(unit, "cudac2c_verify_read", unit->pointer, in, STEP_BITS));
}

static void hook(Unit *unit, Access access) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef address = LLVMGetOperand(access.instruction, access.operand);
    bool is_fixed = LLVMIsConstant(access.size);
    LLVMValueRef origin = origin_of(address, &is_fixed);
    LLVMTypeRef local = local_type(origin);
    if ((local && is_fixed) || is_index_variable(origin) || is_runtime_variable(origin))
        return;
    access.traits.low_bits = low_bits_of(access);
    access.traits.runs_once = is_outside_loops(unit, access.instruction);
    LLVMValueRef arguments[] = {
        add_site(unit, access.instruction, access.traits),
        LLVMBuildPointerCast(builder, address, unit->pointer, ""), access.size,
        LLVMBuildPointerCast(builder, origin, unit->pointer, ""),
        access.value ? to_bits(unit, access.value) : constant_bits(unit, 0)};
    LLVMValueRef element = member_element_of(unit, address);
    if (element)
        hook_member(unit, element, arguments);
    if (local)
        arguments[4] = constant_bits(unit, LLVMABISizeOfType(unit->layout, local));
    bool has_window = !local && !access.traits.is_write && access.traits.kind == ACCESS_PLAIN &&
                      LLVMIsConstant(access.size);
    if (has_window)
        arguments[4] = constant_bits(unit, __builtin_popcount(access.traits.low_bits));
    const char *name = local                    ? "cudac2c_verify_local"
                       : access.traits.is_write ? "cudac2c_verify_write"
                       : has_window             ? WINDOWED_READ
                                                : "cudac2c_verify_read";
    unsigned count = local || access.traits.is_write || has_window ? 5 : 4;
    LLVMValueRef checked = call_runtime(unit, name, unit->pointer, arguments, count);
    LLVMSetOperand(access.instruction, access.operand,
                   LLVMBuildPointerCast(builder, checked, LLVMTypeOf(address), ""));
}

static LLVMValueRef size_of(Unit *unit, LLVMValueRef value) {
    return constant_bits(unit, LLVMStoreSizeOfType(unit->layout, LLVMTypeOf(value)));
}

static ValueForm form_of(Unit *unit, LLVMValueRef value) {
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    if (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind)
        return VALUE_FLOAT;
    bool is_integer = kind == LLVMIntegerTypeKind || kind == LLVMPointerTypeKind;
    return is_integer && LLVMSizeOfTypeInBits(unit->layout, LLVMTypeOf(value)) <= 64
               ? VALUE_INTEGER
               : VALUE_UNKNOWN;
}

static AccessKind kind_of(LLVMValueRef load_or_store) {
    bool is_ordered = LLVMGetOrdering(load_or_store) != LLVMAtomicOrderingNotAtomic;
    return is_ordered || LLVMGetVolatile(load_or_store) ? ACCESS_VOLATILE : ACCESS_PLAIN;
}

static void hook_store(Unit *unit, LLVMValueRef store) {
    LLVMValueRef value = LLVMGetOperand(store, 0);
    Site traits = {.kind = kind_of(store), .form = form_of(unit, value), .is_write = true};
    traits.is_part_of_copy = !is_source_store(unit, store);
    if (traits.form != VALUE_UNKNOWN)
        traits.width = LLVMStoreSizeOfType(unit->layout, LLVMTypeOf(value));
    hook(unit, (Access){store, 1, size_of(unit, value), traits,
                        traits.form == VALUE_UNKNOWN ? NULL : value});
}

static ValueForm atomic_form(Unit *unit, LLVMValueRef atomic) {
    AtomicCall call;
    if (!find_atomic_call(unit, atomic, &call))
        return VALUE_UNKNOWN;
    if (call.number_kind == NUMBER_FLOAT)
        return call.operation == ATOMIC_ADD ? VALUE_FLOAT : VALUE_UNKNOWN;
    bool ignores_zero = call.operation == ATOMIC_ADD || call.operation == ATOMIC_SUB ||
                        call.operation == ATOMIC_OR || call.operation == ATOMIC_XOR;
    return ignores_zero && !LLVMGetFirstUse(atomic) ? VALUE_CHANGE : VALUE_UNKNOWN;
}

/* Its address is the first operand, and the second has the type of what is there. */
static void hook_atomic(Unit *unit, LLVMValueRef atomic) {
    LLVMValueRef operand = LLVMGetOperand(atomic, 1);
    Site traits = {.kind = ACCESS_ATOMIC,
                   .form = atomic_form(unit, atomic),
                   .width = LLVMStoreSizeOfType(unit->layout, LLVMTypeOf(operand)),
                   .is_write = true,
                   .uses_result = LLVMGetFirstUse(atomic) != NULL};
    hook(unit, (Access){atomic, 0, size_of(unit, operand), traits,
                        traits.form == VALUE_CHANGE ? operand : NULL});
}

/* memcpy and memset. A copy's source is checked first, since the write's hook reads it. */
static void hook_block_write(Unit *unit, LLVMValueRef call, ValueForm form) {
    LLVMValueRef size = to_bits(unit, LLVMGetOperand(call, 2));
    if (form == VALUE_COPY)
        hook(unit, (Access){call, 1, size});
    hook(unit, (Access){call, 0, size, {.form = form, .is_write = true}, LLVMGetOperand(call, 1)});
}

static void hook_instruction(Unit *unit, LLVMValueRef at) {
    AtomicCall unused;
    if (LLVMIsALoadInst(at))
        hook(unit, (Access){at, 0, size_of(unit, at), {.kind = kind_of(at)}});
    else if (LLVMIsAStoreInst(at))
        hook_store(unit, at);
    else if (LLVMIsAAtomicRMWInst(at) || LLVMIsAAtomicCmpXchgInst(at) ||
             find_atomic_call(unit, at, &unused))
        hook_atomic(unit, at);
    else if (LLVMIsAMemCpyInst(at) || LLVMIsAMemMoveInst(at) ||
             calls_primitive(unit, at, "memcpy") || calls_primitive(unit, at, "memmove"))
        hook_block_write(unit, at, VALUE_COPY);
    else if (LLVMIsAMemSetInst(at) || calls_primitive(unit, at, "memset"))
        hook_block_write(unit, at, VALUE_FILL);
}

void insert_access_hooks(Unit *unit) {
    if (!unit->options->checks_accesses)
        return;
    for (size_t i = 0; i < unit->kernels.count; i++)
        mark_stores_outside_loops(unit, unit->kernels.at[i].function);
    for_each_instruction(unit, hook_instruction);
    LLVMValueRef read = LLVMGetNamedFunction(unit->module, WINDOWED_READ);
    if (read)
        define_windowed_read(unit, read);
}
