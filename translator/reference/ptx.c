/* Replaces the inline PTX that has a plain meaning here. Any other is refused later. */
#include "translator/reference/unit.h"

#include <ctype.h>
#include <string.h>

/* The statement's text without its spaces and its last semicolon. */
static const char *ptx_of(Unit *unit, LLVMValueRef assembly) {
    size_t length, kept = 0;
    const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
    char *bare = arena_alloc(unit->arena, length + 1);
    for (size_t i = 0; i < length; i++)
        if (!isspace((unsigned char)text[i]))
            bare[kept++] = text[i];
    if (kept && bare[kept - 1] == ';')
        bare[kept - 1] = '\0';
    return bare;
}

/* `name` is a special register such as "laneid". Gives its Bits, or NULL. */
static LLVMValueRef read_register(Unit *unit, const char *name) {
    static const char *const NAMES[] = {"laneid",      "warpid",      "lanemask_eq", "lanemask_lt",
                                        "lanemask_le", "lanemask_gt", "lanemask_ge"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (strcmp(name, NAMES[i]) == 0)
            return call_runtime(unit, arena_printf(unit->arena, "cudac2c_reference_%s", name),
                                unit->bits, NULL, 0);
    return NULL;
}

static void map_statement(Unit *unit, LLVMValueRef call) {
    static const struct {
        const char *ptx, *primitive;
    } STATEMENTS[] = {{"trap", "__trap"},
                      {"bar.sync0", "__syncthreads"},
                      {"membar.cta", "__threadfence"},
                      {"membar.gl", "__threadfence"},
                      {"membar.sys", "__threadfence"}};
    if (!LLVMIsACallInst(call) || !LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
        return;
    const char *ptx = ptx_of(unit, LLVMGetCalledValue(call));
    LLVMTypeRef type = LLVMTypeOf(call);
    if (type == unit->word && (has_prefix(ptx, "mov.u32$0,%") || has_prefix(ptx, "mov.s32$0,%") ||
                               has_prefix(ptx, "mov.b32$0,%"))) {
        LLVMValueRef value = read_register(unit, strchr(ptx, '%') + 1);
        if (value)
            replace_instruction(call, from_bits(unit, value, type));
        return;
    }
    if (LLVMGetTypeKind(type) != LLVMVoidTypeKind)
        return;
    bool is_mapped = *ptx == '\0';
    for (size_t i = 0; i < COUNT_OF(STATEMENTS); i++)
        if (strcmp(ptx, STATEMENTS[i].ptx) == 0)
            is_mapped = call_runtime(unit, STATEMENTS[i].primitive, type, NULL, 0) != NULL;
    if (is_mapped)
        replace_instruction(call, NULL);
}

void map_inline_ptx(Unit *unit) {
    for_each_instruction(unit, map_statement);
}
