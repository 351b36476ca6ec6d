/* Gives function pointers and objects' table pointers the numbers that translated kernels give
 * them, so that memory can pass between the two. An indirect call looks its number up. */
#include "translator/code_number.h"
#include "translator/reference/unit.h"

static LLVMValueRef number_for(Unit *unit, const char *symbol, uint64_t place) {
    return LLVMConstIntToPtr(constant_bits(unit, code_number(symbol) + (place << 32)),
                             unit->pointer);
}

static Values users_of(Unit *unit, LLVMValueRef value) {
    Values users = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        PUSH(unit->arena, users, LLVMGetUser(use));
    return users;
}

/* A function of the C library is called by name, which lets later steps give it a GPU's results. */
static LLVMValueRef add_forwarder(Unit *unit, LLVMValueRef callee) {
    LLVMTypeRef type = LLVMGlobalGetValueType(callee);
    LLVMValueRef function = LLVMAddFunction(unit->module, "reference.forwarder", type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    unsigned count = LLVMCountParams(function);
    LLVMValueRef *arguments = NEW_ARRAY(unit->arena, LLVMValueRef, count + 1);
    LLVMGetParams(function, arguments);
    LLVMPositionBuilderAtEnd(unit->builder,
                             LLVMAppendBasicBlockInContext(unit->context, function, ""));
    LLVMBuildRet(unit->builder, LLVMBuildCall2(unit->builder, type, callee, arguments, count, ""));
    return function;
}

static void number_function(Unit *unit, LLVMValueRef function) {
    Values users = users_of(unit, function), calls = {0};
    bool is_taken = false;
    for (size_t i = 0; i < users.count; i++) {
        bool is_call = called_value(users.at[i]) == function && !contains(&calls, users.at[i]);
        if (is_call)
            PUSH(unit->arena, calls, users.at[i]);
        is_taken |= !is_call;
    }
    if (!is_taken || is_device_kernel(unit, function))
        return;
    LLVMValueRef number = number_for(unit, value_name(function), 0);
    LLVMReplaceAllUsesWith(function, number);
    for (size_t i = 0; i < calls.count; i++)
        LLVMSetOperand(calls.at[i], LLVMGetNumOperands(calls.at[i]) - 1, function);
    if (LLVMIsDeclaration(function) && is_math_function(unit, function))
        function = add_forwarder(unit, function);
    PUSH(unit->arena, unit->numbered_functions, function);
    PUSH(unit->arena, unit->numbered_functions, number);
}

/* A constructor stores an address within a table. Only a class with several bases has several. */
static void number_table(Unit *unit, LLVMValueRef store) {
    if (!LLVMIsAStoreInst(store) || !LLVMIsAConstantExpr(LLVMGetOperand(store, 0)))
        return;
    bool is_constant = true;
    LLVMValueRef address = LLVMGetOperand(store, 0), table = origin_of(address, &is_constant);
    if (!starts_with(value_name(table), "_ZTV"))
        return;
    Values *tables = &unit->numbered_tables;
    uint64_t place = 0;
    size_t i = 0;
    for (; i < tables->count && tables->at[i] != address; i += 2)
        place += origin_of(tables->at[i], &is_constant) == table;
    if (i == tables->count) {
        PUSH(unit->arena, *tables, address);
        PUSH(unit->arena, *tables, number_for(unit, value_name(table), place));
    }
    LLVMSetOperand(store, 0, tables->at[i + 1]);
}

static LLVMValueRef if_equal(Unit *unit, LLVMValueRef value, LLVMValueRef number, LLVMValueRef then,
                             LLVMValueRef otherwise) {
    LLVMValueRef test = LLVMBuildICmp(unit->builder, LLVMIntEQ, value, number, "");
    return LLVMBuildSelect(unit->builder, test, then, otherwise, "");
}

/* clang names each load of a table pointer "vtable". */
static void look_up_table(Unit *unit, LLVMValueRef load) {
    const Values *tables = &unit->numbered_tables;
    if (!LLVMIsALoadInst(load) || !starts_with(value_name(load), "vtable") || !tables->count ||
        LLVMTypeOf(load) != unit->pointer)
        return;
    LLVMValueRef number = LLVMBuildLoad2(unit->builder, unit->pointer, LLVMGetOperand(load, 0), "");
    LLVMValueRef address = number;
    for (size_t i = 0; i < tables->count; i += 2)
        address = if_equal(unit, number, tables->at[i + 1],
                           LLVMConstPointerCast(tables->at[i], unit->pointer), address);
    replace_instruction(load, address);
}

static void look_up_callee(Unit *unit, LLVMValueRef call) {
    if (!LLVMIsACallInst(call) || called_value(call) || is_inline_ptx(call))
        return;
    LLVMValueRef number = LLVMGetCalledValue(call), callee = number;
    for (size_t i = 0; i < unit->numbered_functions.count; i += 2) {
        LLVMValueRef function = unit->numbered_functions.at[i];
        if (LLVMGlobalGetValueType(function) == LLVMGetCalledFunctionType(call))
            callee = if_equal(unit, number, unit->numbered_functions.at[i + 1], function, callee);
    }
    LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, callee);
}

void number_code_addresses(Unit *unit) {
    for (LLVMValueRef at = LLVMGetFirstFunction(unit->module); at; at = LLVMGetNextFunction(at))
        number_function(unit, at);
    for_each_instruction(unit, number_table);
    for_each_instruction(unit, look_up_table);
    for_each_instruction(unit, look_up_callee);
}
