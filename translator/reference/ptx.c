/* Replaces the inline PTX that has a plain meaning here: moves, special registers, integer
 * arithmetic, fences and the block barrier. Any other stays, and is refused later. */
#include "translator/reference/unit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Unit *unit;
    Values registers; /* the Bits of $0, $1, ...: the outputs, then the inputs */
    size_t output_count;
    StringVector words; /* of one instruction */
} Assembly;

static StringVector split(Unit *unit, const char *text, size_t length, const char *separators) {
    StringVector parts = {0};
    char *rest = arena_strndup(unit->arena, text, length);
    for (const char *part; (part = strsep(&rest, separators));)
        if (*part)
            PUSH(unit->arena, parts, part);
    return parts;
}

static bool is_scalar(Unit *unit, LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind || kind == LLVMPointerTypeKind ||
           (kind == LLVMIntegerTypeKind && LLVMSizeOfTypeInBits(unit->layout, type) <= 64);
}

/* An input whose constraint is a number is the old value of that output. */
static bool bind_operands(Assembly *a, LLVMValueRef call) {
    size_t length;
    const char *text = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length);
    StringVector constraints = split(a->unit, text, length, ",");
    for (size_t i = 0; i < constraints.count && constraints.at[i][0] != '~'; i++) {
        const char *constraint = constraints.at[i];
        if (strchr(constraint, '*'))
            return false;
        LLVMValueRef value = *constraint == '=' ? constant_bits(a->unit, 0)
                                                : LLVMGetOperand(call, i - a->output_count);
        if (!is_scalar(a->unit, LLVMTypeOf(value)))
            return false;
        value = to_bits(a->unit, value);
        a->output_count += *constraint == '=';
        PUSH(a->unit->arena, a->registers, value);
        if (isdigit((unsigned char)*constraint))
            a->registers.at[strtoul(constraint, NULL, 10)] = value;
    }
    return true;
}

/* The number in an operand such as "$2", or SIZE_MAX. */
static size_t register_number(const char *word) {
    char *end;
    size_t number = word[0] == '$' ? strtoul(word + 1, &end, 10) : SIZE_MAX;
    return number != SIZE_MAX && end > word + 1 && !*end ? number : SIZE_MAX;
}

/* Gives its Bits, or NULL. */
static LLVMValueRef read_operand(const Assembly *a, const char *word) {
#define NAME(constant, name) name,
    static const char *const SPECIAL[] = {SPECIAL_REGISTERS(NAME)};
#undef NAME
    if (register_number(word) < a->registers.count)
        return a->registers.at[register_number(word)];
    for (size_t i = 0; word[0] == '%' && i < COUNT_OF(SPECIAL); i++) {
        LLVMValueRef which = constant_bits(a->unit, i);
        if (strcmp(word + 1, SPECIAL[i]) == 0)
            return call_runtime(a->unit, "cudac2c_reference_special", a->unit->bits, &which, 1);
    }
    char *end;
    uint64_t number = strtoull(word, &end, 0);
    return *end ? NULL : constant_bits(a->unit, number);
}

/* The low bits of these results do not depend on the operands' width or sign. */
static LLVMValueRef compute(const Assembly *a, Values operands) {
    static const struct {
        const char *name;
        LLVMOpcode opcode;
    } OPERATIONS[] = {{"add.", LLVMAdd}, {"sub.", LLVMSub}, {"mul.lo.", LLVMMul},
                      {"and.", LLVMAnd}, {"or.", LLVMOr},   {"xor.", LLVMXor}};
    static const char *const TYPES[] = {"b32", "u32", "s32", "b64", "u64", "s64"};
    const char *name = a->words.at[0];
    if (starts_with(name, "mov.") && operands.count == 1)
        return operands.at[0];
    if (strcmp(name, "vabsdiff4.u32.u32.u32.add") == 0 && operands.count == 3)
        return call_runtime(a->unit, "cudac2c_reference_byte_distances", a->unit->bits, operands.at,
                            3);
    for (size_t i = 0; i < COUNT_OF(OPERATIONS) && operands.count == 2; i++)
        for (size_t t = 0; t < COUNT_OF(TYPES) && starts_with(name, OPERATIONS[i].name); t++)
            if (strcmp(name + strlen(OPERATIONS[i].name), TYPES[t]) == 0)
                return LLVMBuildBinOp(a->unit->builder, OPERATIONS[i].opcode, operands.at[0],
                                      operands.at[1], "");
    return NULL;
}

static const char *primitive_for(const StringVector *words) {
    if (words->count == 2 && !strcmp(words->at[0], "bar.sync") && !strcmp(words->at[1], "0"))
        return "__syncthreads";
    if (starts_with(words->at[0], "membar."))
        return "__threadfence";
    return strcmp(words->at[0], "trap") == 0 ? "__trap" : NULL;
}

static bool map_instruction(Assembly *a) {
    Unit *unit = a->unit;
    const char *primitive = primitive_for(&a->words);
    if (primitive)
        return call_runtime(unit, primitive, LLVMVoidTypeInContext(unit->context), NULL, 0) != NULL;
    size_t output = a->words.count > 1 ? register_number(a->words.at[1]) : SIZE_MAX;
    Values operands = {0};
    for (size_t i = 2; i < a->words.count; i++) {
        LLVMValueRef operand = read_operand(a, a->words.at[i]);
        if (!operand)
            return false;
        PUSH(unit->arena, operands, operand);
    }
    return output < a->output_count && (a->registers.at[output] = compute(a, operands));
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

static void map_statement(Unit *unit, LLVMValueRef call) {
    Assembly a = {unit};
    if (!LLVMIsACallInst(call) || !LLVMIsAInlineAsm(LLVMGetCalledValue(call)) ||
        !bind_operands(&a, call))
        return;
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length);
    StringVector instructions = split(unit, text, length, ";");
    for (size_t i = 0; i < instructions.count; i++) {
        a.words = split(unit, instructions.at[i], strlen(instructions.at[i]), " \t\n,{}");
        if (a.words.count && !map_instruction(&a))
            return;
    }
    replace_instruction(call, gather_outputs(&a, LLVMTypeOf(call)));
}

void map_inline_ptx(Unit *unit) {
    for_each_instruction(unit, map_statement);
}
