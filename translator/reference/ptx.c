/* Replaces inline PTX with calls of the device library's function for each instruction. A statement
 * with any other instruction stays, and is refused later. */
#include "translator/ptx.h"
#include "translator/reference/unit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Unit *unit;
    Values registers; /* the Bits of $0, $1, ...: the outputs, the inputs, then the program's own */
    size_t output_count;
    StringVector constraints;
} Assembly;

static bool is_scalar(Unit *unit, LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind || kind == LLVMPointerTypeKind ||
           (kind == LLVMIntegerTypeKind && LLVMSizeOfTypeInBits(unit->layout, type) <= 64);
}

/* An input whose constraint is a number is the old value of that output. */
static bool bind_operands(Assembly *a, LLVMValueRef call) {
    size_t length;
    const char *text = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length);
    char *rest = arena_strndup(a->unit->arena, text, length);
    for (const char *constraint; (constraint = strsep(&rest, ",")) && !strchr("~", *constraint);) {
        if (strchr(constraint, '*'))
            return false;
        LLVMValueRef value = *constraint == '='
                                 ? constant_bits(a->unit, 0)
                                 : LLVMGetOperand(call, a->registers.count - a->output_count);
        if (!is_scalar(a->unit, LLVMTypeOf(value)))
            return false;
        bool is_immediate = strchr("ni", *constraint) && LLVMIsAConstantInt(value) &&
                            LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 1;
        value = is_immediate ? constant_bits(a->unit, LLVMConstIntGetSExtValue(value))
                             : to_bits(a->unit, value);
        a->output_count += *constraint == '=';
        PUSH(a->unit->arena, a->registers, value);
        PUSH(a->unit->arena, a->constraints, constraint);
        if (isdigit((unsigned char)*constraint))
            a->registers.at[strtoul(constraint, NULL, 10)] = value;
    }
    return true;
}

static bool is_real(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMFloatTypeKind ||
           LLVMGetTypeKind(type) == LLVMDoubleTypeKind;
}

static bool can_map(const Unit *unit, const PtxStep *step) {
    if (!step->function)
        return step->operands.at[0].kind != PTX_DECIMAL;
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, step->function);
    if (!function || LLVMCountParams(function) != step->operands.count)
        return false;
    for (unsigned i = 0; i < step->operands.count; i++)
        if (step->operands.at[i].kind == PTX_DECIMAL &&
            !is_real(LLVMTypeOf(LLVMGetParam(function, i))))
            return false;
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    return (LLVMGetTypeKind(result) == LLVMVoidTypeKind) == (step->result == PTX_NO_RESULT);
}

static LLVMValueRef read_operand(const Assembly *a, PtxOperand operand, LLVMTypeRef type) {
    if (operand.kind == PTX_DECIMAL)
        return LLVMConstReal(type, operand.decimal);
    return from_bits(a->unit,
                     operand.kind == PTX_BITS ? constant_bits(a->unit, operand.number)
                                              : a->registers.at[operand.number],
                     type);
}

static void map_step(const Assembly *a, const PtxStep *step) {
    Unit *unit = a->unit;
    if (!step->function) {
        a->registers.at[step->result] = read_operand(a, step->operands.at[0], unit->bits);
        return;
    }
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, step->function);
    LLVMValueRef *arguments = NEW_ARRAY(unit->arena, LLVMValueRef, step->operands.count + 1);
    for (unsigned i = 0; i < step->operands.count; i++)
        arguments[i] = read_operand(a, step->operands.at[i], LLVMTypeOf(LLVMGetParam(function, i)));
    LLVMValueRef value = LLVMBuildCall2(unit->builder, LLVMGlobalGetValueType(function), function,
                                        arguments, (unsigned)step->operands.count, "");
    if (step->result != PTX_NO_RESULT)
        a->registers.at[step->result] = to_bits(unit, value);
}

/* Several outputs are the members of a structure. */
static LLVMValueRef gather_outputs(const Assembly *a, LLVMTypeRef type) {
    if (a->output_count < 2)
        return a->output_count ? from_bits(a->unit, a->registers.at[0], type) : NULL;
    LLVMValueRef all = LLVMGetUndef(type);
    for (unsigned i = 0; i < a->output_count; i++) {
        LLVMValueRef one =
            from_bits(a->unit, a->registers.at[i], LLVMStructGetTypeAtIndex(type, i));
        all = LLVMBuildInsertValue(a->unit->builder, all, one, i, "");
    }
    return all;
}

/* Leaves the refusal a statement that starts with the instruction that is its cause. */
static void keep_only(Unit *unit, LLVMValueRef call, const char *instruction) {
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(unit->context), NULL, 0, false);
    LLVMValueRef text = LLVMGetInlineAsm(type, instruction, strlen(instruction), "", 0, true, false,
                                         LLVMInlineAsmDialectATT, false);
    LLVMBuildCall2(unit->builder, type, text, NULL, 0, "");
    replace_instruction(call, NULL);
}

static void map_statement(Unit *unit, LLVMValueRef call) {
    Assembly a = {unit};
    if (!is_inline_ptx(call) || !bind_operands(&a, call))
        return;
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length);
    PtxProgram program =
        read_ptx(unit->arena, arena_strndup(unit->arena, text, length), '$', a.constraints);
    for (size_t i = 0; i < program.steps.count && !program.refused; i++)
        if (!can_map(unit, &program.steps.at[i]))
            program.refused = program.steps.at[i].instruction;
    if (program.refused) {
        keep_only(unit, call, program.refused);
        return;
    }
    while (a.registers.count < program.register_count)
        PUSH(unit->arena, a.registers, constant_bits(unit, 0));
    LLVMValueRef *carry = &a.registers.at[program.carry];
    if (program.reads_carry)
        *carry = call_runtime(unit, "cudac2c_reference_carry", unit->bits, NULL, 0);
    for (size_t i = 0; i < program.steps.count; i++)
        map_step(&a, &program.steps.at[i]);
    if (program.writes_carry)
        call_runtime(unit, "cudac2c_reference_set_carry", LLVMVoidTypeInContext(unit->context),
                     carry, 1);
    replace_instruction(call, gather_outputs(&a, LLVMTypeOf(call)));
}

bool is_inline_ptx(LLVMValueRef instruction) {
    return LLVMIsACallInst(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

void map_inline_ptx(Unit *unit) {
    for_each_instruction(unit, map_statement);
}
