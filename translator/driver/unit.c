/* One CUDA file's device code to objects: its modules, and the constructor that registers them. */
#include "translator/driver/cross.h"
#include "translator/driver/file.h"
#include "translator/driver/prefix.h"
#include "translator/driver/steps.h"
#include "translator/emit/snippet.h"
#include "translator/reference/reference.h"
#include "translator/rtl/kernels.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

const char *unit_id(Arena *arena, uint64_t hash) {
    return arena_printf(arena, "cudac2c_unit_%016" PRIx64, hash);
}

/* One file may be compiled twice into a program, with different macros. */
Unit make_unit(const Build *build, const char *source) {
    uint64_t hash = hash_text(EMPTY_HASH, absolute_path(build->arena, source));
    for (size_t i = 0; i < build->preprocessor.count; i++)
        hash = hash_text(hash, build->preprocessor.at[i]);
    return (Unit){.id = unit_id(build->arena, hash),
                  .import = import_options(build, source),
                  .target = build->target,
                  .scope = build->scope,
                  .verifies = build->verifies,
                  .shares_variables = build->links_separately,
                  .architecture = chosen_architecture(build)};
}

static const char *module_symbol(Arena *arena, const Unit *unit, BuildTarget target) {
    return arena_printf(arena, "%s_%s", unit->id, build_target_name(target));
}

static const char *begin_verifying(Arena *arena, BuildTarget target) {
    return arena_printf(arena, "    cudac2c_begin_verifying(\"%s\");\n", build_target_name(target));
}

static const char *constructor(Arena *arena, const char *body) {
    return snippet_text(arena, "unit_constructor", BLANKS({"body", body}));
}

/* For the file of the last of the unit's `count` translations. */
static const char *registration(Arena *arena, const Unit *unit, size_t count) {
    const char *modules = "", *addresses = "";
    count += unit->verifies;
    for (size_t i = 0; i < count; i++) {
        BuildTarget target = unit->scope != CUDAC2C_ONE_TARGET ? unit_for_target(unit, i).target
                             : i == 0                          ? unit->target
                                                               : BUILD_REFERENCE;
        const char *symbol = module_symbol(arena, unit, target), *comma = i ? ", " : "";
        modules = arena_printf(arena, "%s%s%s", modules, comma, symbol);
        addresses = arena_printf(arena, "%s%s&%s", addresses, comma, symbol);
    }
    const char *fields = arena_printf(
        arena, "\"%s\", %zu, {%s}, %d, %s, %d", unit->id, count, addresses, unit->shares_variables,
        unit->verifies ? "cudac2c_launch_verified" : "0", (int)unit->scope);
    const char *body = snippet_text(
        arena, "unit_registration",
        BLANKS({"modules", modules}, {"fields", fields},
               {"verifying", unit->verifies ? begin_verifying(arena, unit->target) : ""}));
    if (unit->architecture > DEFAULT_ARCHITECTURE)
        body = arena_printf(arena, "%s    cudac2c_require_architecture(%u);\n", body,
                            unit->architecture / 10);
    if (unit->target == BUILD_SIMT)
        body = arena_printf(
            arena, "%s    cudac2c_%s_simt(&%s, cudac2c_executable, sizeof cudac2c_executable);\n",
            body, unit->scope == CUDAC2C_ANY_TARGET ? "offer" : "register",
            module_symbol(arena, unit, BUILD_SIMT));
    return body;
}

/* Only the cpu target is about speed: the others' code runs on any processor. */
static void add_processor_flags(Command *command, const Build *build, BuildTarget target) {
    if (build->processor)
        ADD_WORDS(command, arena_printf(build->arena, "-march=%s", build->processor));
    else if (target == BUILD_CPU && !build->cross)
        ADD_WORDS(command, "-march=native");
}

/* As in nvcc, --use_fast_math implies --fmad=true. */
static bool fuses_multiply_adds(const Build *build, BuildTarget target) {
    const PassOptions *passes = &build->passes;
    bool is_asked = passes->fmad == FMAD_UNSAID ? passes->fast_math : passes->fmad == FMAD_TRUE;
    return is_asked && target == BUILD_CPU;
}

/* CUDA never fuses these. Once they are inlined, the C compiler cannot tell them from * and +. */
static bool rounds_each_operation(const Module *module) {
    static const char *const PATTERNS[] = {"__[fd]add_rn*", "__[fd]sub_rn*", "__[fd]mul_rn*"};
    for (size_t i = 0; module && i < module->functions.count; i++)
        for (size_t k = 0; k < COUNT_OF(PATTERNS); k++)
            if (fnmatch(PATTERNS[k], module->functions.at[i]->name, 0) == 0)
                return true;
    return false;
}

static bool compiles_with_clang(const Build *build) {
    return !build->kernel_compiler || strstr(base_name(build->kernel_compiler), "clang");
}

/* Whether the runtime can have the processor flush subnormals for the target's kernels. */
static bool has_flush_mode(const Build *build, BuildTarget target) {
#ifdef __x86_64__
    enum { HAS_MODE = true };
#else
    enum { HAS_MODE = false };
#endif
    return HAS_MODE && !build->cross && target == BUILD_CPU && compiles_with_clang(build);
}

/* If the processor is to flush subnormals, so must the compiler where it folds constants. */
static void add_float_flags(Command *command, const Build *build, BuildTarget target,
                            const Module *module) {
    bool fuses = fuses_multiply_adds(build, target) && !rounds_each_operation(module);
    ADD_WORDS(command, fuses ? "-ffp-contract=fast" : "-ffp-contract=off");
    if (module && module->needs_flush_mode)
        ADD_WORDS(command, "-Xclang", "-fdenormal-fp-math-f32=preserve-sign");
}

Status compile_generated(Build *build, BuildTarget target, const char *text, const Module *module,
                         StringVector *objects) {
    const char *source = scratch_file(build, ".c"), *object = scratch_file(build, ".o");
    if (!write_file(build->arena, source, text))
        return STATUS_REFUSED;
    Command command =
        tool_command(build, build->kernel_compiler ? build->kernel_compiler : find_clang());
    ADD_WORDS(&command, "-std=c11", "-O2", "-fPIC", "-fno-strict-aliasing", "-fno-math-errno",
              "-fno-trapping-math", "-fstack-clash-protection", "-w", "-isystem",
              installed_file(build, "include"));
    /* clang 19 probes a large frame through r11, even where a late prologue finds that in use. */
    if (compiles_with_clang(build)) {
        ADD_WORDS(&command, "-mllvm", "-enable-shrink-wrap=false");
        /* Its scheduler would put the parts of a vector one after another, each a long chain. */
        if (target == BUILD_CPU && !build->cross)
            ADD_WORDS(&command, "-mllvm", "-enable-misched=false");
        add_vector(&command, build->cross_flags);
    } else if (build->cross) {
        ADD_WORDS(&command, "-fsigned-char");
    }
    add_float_flags(&command, build, target, module);
    /* A gang's lanes that are off may have addresses outside their array. */
    if (target == BUILD_CPU)
        ADD_WORDS(&command, "-fno-strict-overflow");
    /* A fresh buffer in hardware is not the last one again, as it would be on the stack. */
    if (build->verifies && target == BUILD_HLS)
        ADD_WORDS(&command, "-ftrivial-auto-var-init=pattern");
    add_processor_flags(&command, build, target);
    add_vector(&command, build->kernel_flags);
    ADD_WORDS(&command, "-c", source, "-o", object);
    PUSH(build->arena, *objects, object);
    return run_tool(&command);
}

static const char *first_refusal(const Module *module) {
    FOR_EACH(Kernel, kernel, module->kernels)
        if (kernel->refusal)
            return arena_printf(module->arena, "kernel '%s': %s", kernel->display_name,
                                kernel->refusal);
    return NULL;
}

Status translate_for_target(Build *build, const Unit *unit, Translation *translation) {
    *translation = (Translation){.source = ""};
    if (unit->target == BUILD_REFERENCE)
        return STATUS_OK;
    TranslateOptions options = {.import = unit->import,
                                .passes = build->passes,
                                .module_symbol = module_symbol(build->arena, unit, unit->target),
                                .keeps_going = unit->scope != CUDAC2C_ONE_TARGET};
    options.passes.target = pass_target(unit->target);
    options.passes.whole_program = true;
    options.passes.has_flush_mode = has_flush_mode(build, unit->target);
    options.passes.has_narrow_pointers = build->cross && build->cross->is_32_bit;
    if (unit->target == BUILD_RTL ? translate_for_simulator(build, &options, translation)
                                  : translate(build->arena, build->diag, &options, translation))
        return STATUS_OK;
    if (translation->module && !build->refusal)
        build->refusal = first_refusal(translation->module);
    return STATUS_REFUSED;
}

Status translate_unit(Build *build, const Unit *unit, Translation *translation) {
    return unit->scope == CUDAC2C_ONE_TARGET ? translate_for_target(build, unit, translation)
                                             : translate_for_targets(build, unit, translation);
}

static Status add_reference(Build *build, const Unit *unit, StringVector *objects) {
    ReferenceOptions options = {.source = unit->import.source,
                                .linked_sources = unit->import.linked_sources,
                                .flags = unit->import.flags,
                                .prefix = build->prefix,
                                .clang = find_clang(),
                                .module_symbol = module_symbol(build->arena, unit, BUILD_REFERENCE),
                                .object = scratch_file(build, ".o"),
                                .checks_accesses = unit->verifies,
                                .target_fuses = fuses_multiply_adds(build, unit->target)};
    options.is_unoptimized = is_unoptimized(build);
    unsigned errors_before = build->diag->errors;
    PUSH(build->arena, *objects, options.object);
    bool is_written = compile_reference(build->arena, build->diag, &options);
    return is_written && build->diag->errors == errors_before ? STATUS_OK : STATUS_REFUSED;
}

/* `translation` is number `index` in its list. */
static Status compile_module(Build *build, const Unit *unit, const Translation *translation,
                             size_t index, StringVector *objects) {
    const char *executable = "", *designs = "";
    if (unit->target == BUILD_RTL)
        TRY_STEP(build_kernel_models(build, translation, unit->id, objects, &designs));
    if (unit->target == BUILD_SIMT)
        TRY_STEP(build_simt_kernels(build, translation->device_source, &executable));
    if (unit->target == BUILD_REFERENCE || unit->verifies)
        TRY_STEP(add_reference(build, unit, objects));
    Arena *arena = build->arena;
    const char *text = arena_printf(arena, "%s%s\n%s", designs, translation->source, executable);
    if (!translation->next)
        text = arena_printf(
            arena, "%s%s%s", text, constructor(arena, registration(arena, unit, index + 1)),
            unit->shares_variables
                ? snippet_text(arena, "unit_linked", BLANKS({"name", linked_symbol(arena, unit)}))
                : "");
    return compile_generated(build, unit->target, text, translation->module, objects);
}

Status compile_unit(Build *build, const Unit *unit, const Translation *translation,
                    StringVector *objects) {
    if (build->cross && build->cross->is_32_bit)
        TRY_STEP(check_for_32_bit_host(build, &unit->import));
    for (size_t i = 0; translation; i++, translation = translation->next) {
        Unit one = unit->scope == CUDAC2C_ONE_TARGET ? *unit : unit_for_target(unit, i);
        TRY_STEP(compile_module(build, &one, translation, i, objects));
    }
    return STATUS_OK;
}

Status compile_stand_in(Build *build, StringVector *objects) {
    Arena *arena = build->arena;
    Unit unit = {"cudac2c_no_unit", .target = build->target, .scope = build->scope};
    size_t count = unit.scope == CUDAC2C_ONE_TARGET ? 1 : count_targets(arena);
    const char *text = snippet_text(arena, "no_unit", NULL);
    for (size_t i = 0; i < count; i++) {
        unit = unit.scope == CUDAC2C_ONE_TARGET ? unit : unit_for_target(&unit, i);
        text =
            arena_printf(arena, "%sstatic const Cudac2cModule %s = {\"%s\"};\n", text,
                         module_symbol(arena, &unit, unit.target), build_target_name(unit.target));
    }
    const char *first = build->verifies ? begin_verifying(arena, build->target) : "";
    text = arena_printf(
        arena, "%s%s", text,
        constructor(arena, arena_printf(arena, "%s%s", first, registration(arena, &unit, count))));
    return compile_generated(build, build->target, text, NULL, objects);
}
