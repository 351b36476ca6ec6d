/* Has clang compile the device side to unoptimized LLVM IR, and finds the kernels in it. */
#include "translator/reference/unit.h"

#include "translator/driver/process.h"
#include "translator/ptx.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <string.h>
#include <unistd.h>

static bool run_clang(Unit *unit, LinkedSource source, const char *output) {
    const ReferenceOptions *options = unit->options;
    Command clang = {.arena = unit->arena};
    ADD_WORDS(&clang, options->clang, "-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_70",
              "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent", "-Xclang",
              "-target-sdk-version=11.0", "-std=c++17", "-w", "-D__CUDAC2C_REFERENCE__");
    ADD_WORDS(&clang, "-c", "-emit-llvm", "-O0", "-Xclang", "-disable-llvm-passes");
    /* What messages need. */
    ADD_WORDS(&clang, "-gline-tables-only", "-fdebug-compilation-dir=.",
              "-fno-discard-value-names");
    /* Every operation is done as written, and a slip in a kernel gives the optimizer no licence. */
    ADD_WORDS(&clang, "-ffp-contract=off", "-fwrapv", "-fno-strict-aliasing", "-fno-strict-return",
              "-fno-finite-loops", "-fno-strict-float-cast-overflow",
              "-ftrivial-auto-var-init=zero");
    ADD_WORDS(&clang, "-isystem", unit->include_folder, "-include", "cuda_runtime.h");
    add_vector(&clang, source.flags);
    /* clang's driver does not look for its input in an overlay. */
    bool is_gone = access(source.path, F_OK) != 0;
    if (is_gone)
        ADD_WORDS(&clang, "-include", source.path);
    ADD_WORDS(&clang, "-o", output, "--", is_gone ? "/dev/null" : source.path);
    if (run_tool(&clang) == STATUS_OK)
        return true;
    diag_error(unit->diag, (Location){0}, "the device code of %s does not compile", source.path);
    return false;
}

static LLVMModuleRef compile_to_module(Unit *unit, LinkedSource source) {
    const char *path = arena_printf(unit->arena, "%s.bc", unit->options->object);
    if (!run_clang(unit, source, path))
        return NULL;
    LLVMMemoryBufferRef bitcode;
    LLVMModuleRef module = NULL;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bitcode, &message)) {
        diag_error(unit->diag, (Location){0}, "cannot read %s: %s", path, message);
        LLVMDisposeMessage(message);
    } else {
        LLVMParseBitcodeInContext2(unit->context, bitcode, &module);
        LLVMDisposeMemoryBuffer(bitcode);
    }
    unlink(path);
    return module;
}

static const char *metadata_text(Unit *unit, LLVMValueRef node) {
    unsigned length = 0;
    const char *text = node ? LLVMGetMDString(node, &length) : NULL;
    return text ? arena_strndup(unit->arena, text, length) : "";
}

static Values metadata_operands(Unit *unit, LLVMValueRef node) {
    size_t count = LLVMGetMDNodeNumOperands(node);
    Values operands = {NEW_ARRAY(unit->arena, LLVMValueRef, count + 1), count, count};
    LLVMGetMDNodeOperands(node, operands.at);
    return operands;
}

/* The number that NVPTX's annotations give `function` under `key`, or 0. */
static unsigned annotation_of(Unit *unit, LLVMValueRef function, const char *key) {
    size_t count = LLVMGetNamedMetadataNumOperands(unit->module, "nvvm.annotations");
    LLVMValueRef *nodes = NEW_ARRAY(unit->arena, LLVMValueRef, count + 1);
    LLVMGetNamedMetadataOperands(unit->module, "nvvm.annotations", nodes);
    for (size_t i = 0; i < count; i++) {
        if (LLVMGetOperand(nodes[i], 0) != function)
            continue;
        Values triple = metadata_operands(unit, nodes[i]);
        if (triple.count >= 3 && strcmp(metadata_text(unit, triple.at[1]), key) == 0)
            return LLVMConstIntGetZExtValue(triple.at[2]);
    }
    return 0;
}

static const char *source_name(Unit *unit, LLVMValueRef function) {
    enum { NAME_OPERAND = 2 }; /* of a DISubprogram; the C API has no accessor for it */
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    if (!subprogram)
        return plain_name(unit, arena_strdup(unit->arena, value_name(function)));
    Values operands = metadata_operands(unit, LLVMMetadataAsValue(unit->context, subprogram));
    return metadata_text(unit, operands.at[NAME_OPERAND]);
}

static void find_kernels(Unit *unit) {
    for (LLVMValueRef function = LLVMGetFirstFunction(unit->module); function;
         function = LLVMGetNextFunction(function)) {
        bool is_kernel = LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv ||
                         annotation_of(unit, function, "kernel");
        if (!is_kernel || LLVMIsDeclaration(function))
            continue;
        DeviceKernel kernel = {function, arena_strdup(unit->arena, value_name(function)),
                               source_name(unit, function), function_location(unit, function),
                               .max_threads = annotation_of(unit, function, "maxntidx")};
        PUSH(unit->arena, unit->kernels, kernel);
    }
}

/* Keeps the marks of the library's refused functions, and drops the lists that keep code alive. */
static void take_annotations(Unit *unit, LLVMModuleRef module) {
    static const char MARK[] = "cudac2c_refuse:";
    LLVMValueRef list = LLVMGetNamedGlobal(module, "llvm.global.annotations");
    for (int i = 0; list && i < LLVMGetNumOperands(LLVMGetInitializer(list)); i++) {
        LLVMValueRef entry = LLVMGetOperand(LLVMGetInitializer(list), i);
        bool unused;
        size_t length;
        LLVMValueRef string = LLVMGetInitializer(origin_of(LLVMGetOperand(entry, 1), &unused));
        const char *text = LLVMIsConstantString(string) ? LLVMGetAsString(string, &length) : "";
        if (!starts_with(text, MARK))
            continue;
        const char *symbol = value_name(origin_of(LLVMGetOperand(entry, 0), &unused));
        PUSH(unit->arena, unit->refused_calls, arena_strdup(unit->arena, symbol));
        PUSH(unit->arena, unit->refused_calls, arena_strdup(unit->arena, text + strlen(MARK)));
    }
    static const char *const LISTS[] = {"llvm.global.annotations", "llvm.used",
                                        "llvm.compiler.used"};
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        if ((list = LLVMGetNamedGlobal(module, LISTS[i])))
            LLVMDeleteGlobal(list);
    /* The host may be the only user of a variable template's instance. */
    for (LLVMValueRef each = LLVMGetFirstGlobal(module); each; each = LLVMGetNextGlobal(each))
        if (LLVMIsExternallyInitialized(each) && LLVMGetLinkage(each) == LLVMLinkOnceODRLinkage)
            LLVMSetLinkage(each, LLVMWeakODRLinkage);
}

static bool lacks_definitions(Unit *unit) {
    for (LLVMValueRef function = LLVMGetFirstFunction(unit->module); function;
         function = LLVMGetNextFunction(function))
        if (LLVMIsDeclaration(function) && !is_supplied(unit, function))
            return true;
    return false;
}

/* Another file gives only what this one refers to. clang exports the static kernels and variables
 * that host code names, and those must not meet their namesakes. */
static void make_lazy(LLVMValueRef global) {
    if (LLVMIsDeclaration(global) || LLVMGetLinkage(global) != LLVMExternalLinkage)
        return;
    const char *symbol = value_name(global);
    bool is_static = starts_with(symbol, "_ZL") || strstr(symbol, "_GLOBAL__N_");
    LLVMSetLinkage(global, is_static ? LLVMInternalLinkage : LLVMLinkOnceAnyLinkage);
}

/* Names a linked file's static variable so that the runtime finds that file's own storage. */
static void name_by_file(Unit *unit, LLVMValueRef global, const char *source) {
    if (LLVMGetLinkage(global) != LLVMInternalLinkage)
        return;
    const char *name = arena_printf(unit->arena, "%s@%s", value_name(global), source);
    LLVMSetValueName2(global, name, strlen(name));
    LLVMSetLinkage(global, LLVMLinkOnceAnyLinkage);
}

/* Each function says whether it flushes subnormals, but so does a flag of its module, and the
 * linker refuses modules whose flags differ. */
static void clear_flush_flag(Unit *unit, LLVMModuleRef module) {
    size_t count = LLVMGetNamedMetadataNumOperands(module, "llvm.module.flags");
    LLVMValueRef *flags = NEW_ARRAY(unit->arena, LLVMValueRef, count + 1);
    LLVMGetNamedMetadataOperands(module, "llvm.module.flags", flags);
    for (size_t i = 0; i < count; i++)
        if (same_text(metadata_text(unit, metadata_operands(unit, flags[i]).at[1]),
                      "nvvm-reflect-ftz"))
            LLVMReplaceMDNodeOperandWith(flags[i], 2,
                                         LLVMValueAsMetadata(LLVMConstNull(unit->word)));
}

static bool link_source(Unit *unit, LLVMModuleRef other, const char *source) {
    for (LLVMValueRef at = LLVMGetFirstFunction(other); at; at = LLVMGetNextFunction(at))
        make_lazy(at);
    for (LLVMValueRef at = LLVMGetFirstGlobal(other); at; at = LLVMGetNextGlobal(at)) {
        make_lazy(at);
        name_by_file(unit, at, source);
    }
    clear_flush_flag(unit, unit->module);
    clear_flush_flag(unit, other);
    return !LLVMLinkModules2(unit->module, other);
}

/* A later file may call back into an earlier one, so this goes round once for each file. */
static bool link_sources(Unit *unit) {
    const LinkedSources *sources = &unit->options->linked_sources;
    LLVMModuleRef *modules = NEW_ARRAY(unit->arena, LLVMModuleRef, sources->count + 1);
    for (size_t i = 0; i < sources->count * sources->count && lacks_definitions(unit); i++) {
        LLVMModuleRef *other = &modules[i % sources->count];
        if (!*other && !(*other = compile_to_module(unit, sources->at[i % sources->count])))
            return false;
        take_annotations(unit, *other);
        if (!link_source(unit, LLVMCloneModule(*other), sources->at[i % sources->count].path))
            return false;
    }
    return true; /* the context owns the modules */
}

static bool has_inline_ptx(Unit *unit) {
    for (LLVMValueRef at = LLVMGetFirstFunction(unit->module); at; at = LLVMGetNextFunction(at)) {
        Values all = instructions_of(unit, at);
        for (size_t i = 0; i < all.count; i++)
            if (is_inline_ptx(all.at[i]))
                return true;
    }
    return false;
}

static bool link_ptx_library(Unit *unit) {
    const char *path = arena_printf(unit->arena, "%s/%s", unit->options->prefix, PTX_LIBRARY);
    LLVMModuleRef library = compile_to_module(unit, (LinkedSource){path});
    if (!library)
        return false;
    take_annotations(unit, library);
    clear_flush_flag(unit, unit->module);
    clear_flush_flag(unit, library);
    return !LLVMLinkModules2(unit->module, library);
}

bool load_device_code(Unit *unit) {
    unit->module =
        compile_to_module(unit, (LinkedSource){unit->options->source, unit->options->flags});
    if (!unit->module)
        return false;
    take_annotations(unit, unit->module);
    find_kernels(unit);
    return link_sources(unit) && (!has_inline_ptx(unit) || link_ptx_library(unit));
}
