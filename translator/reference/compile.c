/* The reference's pipeline: from clang's IR for the GPU to an object for the host.
 *
 * The two agree on the layout of every type, and only this module's own functions call each other,
 * so retargeting is a matter of changing the labels. */
#include "translator/reference/unit.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

static bool report(Unit *unit, const char *message) {
    diag_error(unit->diag, (Location){0}, "cannot build the reference for %s: %s",
               unit->options->source, message);
    return false;
}

static void report_diagnostic(LLVMDiagnosticInfoRef info, void *unit) {
    char *message = LLVMGetDiagInfoDescription(info);
    if (LLVMGetDiagInfoSeverity(info) == LLVMDSError)
        report(unit, message);
    LLVMDisposeMessage(message);
}

/* Takes the result of one of LLVM's functions that is true on failure, and its message. */
static bool succeeded(Unit *unit, LLVMBool failed, char **message) {
    if (failed)
        report(unit, *message);
    LLVMDisposeMessage(*message);
    *message = NULL;
    return !failed;
}

static LLVMTargetMachineRef create_host_machine(Unit *unit) {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    char *triple = LLVMGetDefaultTargetTriple(), *message = NULL;
    LLVMTargetRef target;
    LLVMTargetMachineRef machine = NULL;
    if (succeeded(unit, LLVMGetTargetFromTriple(triple, &target, &message), &message)) {
        LLVMCodeGenOptLevel level =
            unit->options->is_unoptimized ? LLVMCodeGenLevelNone : LLVMCodeGenLevelLess;
        machine = LLVMCreateTargetMachine(target, triple, "", "", level, LLVMRelocPIC,
                                          LLVMCodeModelDefault);
        LLVMSetTarget(unit->module, triple);
        LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
        LLVMSetModuleDataLayout(unit->module, layout);
        LLVMDisposeTargetData(layout);
        unit->layout = LLVMGetModuleDataLayout(unit->module);
    }
    LLVMDisposeMessage(triple);
    return machine;
}

bool is_device_kernel(const Unit *unit, LLVMValueRef function) {
    for (size_t i = 0; i < unit->kernels.count; i++)
        if (unit->kernels.at[i].function == function)
            return true;
    return false;
}

static bool is_refused(const Unit *unit, LLVMValueRef function) {
    for (size_t i = 0; i < unit->refused_calls.count; i += 2)
        if (strcmp(unit->refused_calls.at[i], value_name(function)) == 0)
            return true;
    return false;
}

/* Library functions are always inlined, so that what they do can be traced to the user's line. */
static void retarget_function(Unit *unit, LLVMValueRef function) {
    static const char *const GPU_KEYS[] = {"target-cpu", "target-features", "frame-pointer"};
    LLVMAttributeIndex itself = (LLVMAttributeIndex)LLVMAttributeFunctionIndex;
    for (size_t i = 0; i < COUNT_OF(GPU_KEYS); i++)
        LLVMRemoveStringAttributeAtIndex(function, itself, GPU_KEYS[i], strlen(GPU_KEYS[i]));
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    if (LLVMIsDeclaration(function))
        return;
    LLVMSetLinkage(function,
                   is_device_kernel(unit, function) ? LLVMExternalLinkage : LLVMInternalLinkage);
    if (is_refused(unit, function))
        return;
    LLVMRemoveEnumAttributeAtIndex(function, itself, attribute_kind("optnone"));
    LLVMRemoveEnumAttributeAtIndex(function, itself, attribute_kind("noinline"));
    if (is_library_file(unit, function_location(unit, function).file))
        LLVMAddAttributeAtIndex(
            function, itself,
            LLVMCreateEnumAttribute(unit->context, attribute_kind("alwaysinline"), 0));
}

static bool run_passes(Unit *unit, LLVMTargetMachineRef machine, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(unit->module, passes, machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!error)
        return true;
    char *message = LLVMGetErrorMessage(error);
    report(unit, message);
    LLVMDisposeErrorMessage(message);
    return false;
}

/* Until the hooks are in, LLVM only inlines and keeps local variables in registers. So the hooks
 * see each access that the source makes to memory that threads share. */
static bool build_object(Unit *unit, LLVMTargetMachineRef machine) {
    for (LLVMValueRef at = LLVMGetFirstFunction(unit->module); at; at = LLVMGetNextFunction(at))
        retarget_function(unit, at);
    number_code_addresses(unit);
    adopt_gpu_library(unit);
    adopt_gpu_arithmetic(unit);
    map_inline_ptx(unit);
    insert_lock_steps(unit);
    if (unit->options->checks_accesses) {
        keep_block_fences(unit);
        open_choices(unit);
        mark_source_accesses(unit);
    }
    if (!run_passes(unit, machine,
                    "function(sroa),always-inline,cgscc(inline,function(sroa)),globaldce"))
        return false;
    refuse_unsupported_calls(unit);
    insert_access_hooks(unit);
    lower_primitives(unit);
    LLVMStripModuleDebugInfo(unit->module);
    relocate_variables(unit);
    define_module_table(unit);

    char *message = NULL;
    return succeeded(unit, LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &message),
                     &message) &&
           run_passes(unit, machine,
                      unit->options->is_unoptimized ? "globaldce" : "globaldce,default<O1>") &&
           succeeded(unit,
                     LLVMTargetMachineEmitToFile(machine, unit->module, unit->options->object,
                                                 LLVMObjectFile, &message),
                     &message);
}

bool compile_reference(Arena *arena, Diagnostics *diag, const ReferenceOptions *options) {
    LLVMContextRef context = LLVMContextCreate();
    Unit unit = {.arena = arena,
                 .diag = diag,
                 .options = options,
                 .include_folder = arena_printf(arena, "%s/lib/cudac2c/include", options->prefix),
                 .context = context,
                 .builder = LLVMCreateBuilderInContext(context),
                 .pointer = LLVMPointerTypeInContext(context, SPACE_GENERIC),
                 .bits = LLVMInt64TypeInContext(context),
                 .word = LLVMInt32TypeInContext(context)};
    LLVMContextSetDiagnosticHandler(context, report_diagnostic, &unit);
    LLVMTargetMachineRef machine = load_device_code(&unit) ? create_host_machine(&unit) : NULL;
    bool is_built = machine && build_object(&unit, machine);
    if (machine)
        LLVMDisposeTargetMachine(machine);
    LLVMDisposeBuilder(unit.builder);
    LLVMContextDispose(context);
    return is_built;
}
