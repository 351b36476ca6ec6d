#include "translator/rtl/kernels.h"

#include "ir/basics.h"
#include "ir/query.h"
#include "ir/walk.h"
#include "translator/driver/file.h"
#include "translator/driver/steps.h"
#include "translator/emit/dialect.h"
#include "translator/emit/emit.h"
#include "translator/rtl/deferred.h"
#include "translator/rtl/source.h"

#include <sys/stat.h>

/* Those that the translation printed. */
static FunctionVector top_functions(const Translation *translation) {
    const Module *module = translation->module;
    FunctionVector tops = {0};
    FOR_EACH(Function, function, module->functions) {
        if (function->role == ROLE_TOP && map_get(&translation->names, function))
            PUSH(module->arena, tops, function);
    }
    return tops;
}

Design *synthesize_kernel(const Build *build, const Translation *translation, const Function *top,
                          const char *path) {
    DesignSource source = {.path = path,
                           .top = map_get(&translation->names, top),
                           .clock_ns = build->clock_ns,
                           .prefix = build->prefix};
    Design *design = synthesize_source(build->arena, build->diag, &source);
    if (!design)
        diag_error(build->diag, top->kernel->function->at, "the C of '%s' cannot be synthesized",
                   top->kernel->display_name);
    return design;
}

Status synthesize_kernels(const Build *build, const Translation *translation, const char *path,
                          ModelVector *models) {
    FunctionVector tops = top_functions(translation);
    Status status = STATUS_OK;
    for (size_t i = 0; i < tops.count; i++) {
        const Kernel *kernel = tops.at[i]->kernel;
        Model model = {synthesize_kernel(build, translation, tops.at[i], path),
                       kernel->display_name, simulated_design_name(build->arena, kernel)};
        if (model.design)
            PUSH(build->arena, *models, model);
        else
            status = STATUS_REFUSED;
    }
    return status;
}

/* Those in our own headers guard against misuse, which `verify` finds. */
static const Stmt *find_omission(const Build *build, Function *top) {
    FOR_EACH(Function, function, reachable_functions(build->arena, top))
        FOR_ALL_STMTS(stmt, function->body)
            if (stmt_needs_system(stmt) && stmt->at.file &&
                !starts_with(stmt->at.file, installed_file(build, "")))
                return stmt;
    return NULL;
}

/* The C hides them under __SYNTHESIS__, and a program that runs would never show that. */
void warn_of_omissions(const Build *build, Function *top) {
    const Stmt *omitted = find_omission(build, top);
    if (!omitted)
        return;
    diag_warning(build->diag, omitted->at,
                 "the hardware of '%s' leaves out printf, assert and __trap",
                 top->kernel->display_name);
    diag_note(build->diag, "run with --target hls to see their effects");
}

bool translate_for_simulator(Build *build, const TranslateOptions *options, Translation *result) {
    unsigned errors = build->diag->errors;
    Module *module = import_source(build->arena, build->diag, &options->import);
    TranslateOptions plain = *options, simulated = *options;
    plain.module_symbol = NULL;
    plain.omits_fallbacks = true;
    simulated.calls_simulator = true;
    if (!translate_module(module, errors, &plain, result))
        return false;
    Translation *hardware = NEW(build->arena, Translation);
    *hardware = *result;
    FunctionVector tops = top_functions(hardware);
    for (size_t i = 0; i < tops.count; i++) {
        warn_of_omissions(build, tops.at[i]);
        tops.at[i]->body = (StmtList){0};
    }
    *result = emit_c(module, &simulated);
    result->hardware = hardware;
    return build->diag->errors == errors;
}

/* The C has the name that translation would give it, since messages and the Verilog cite it. */
const char *write_translation(Build *build, const Translation *translation) {
    Arena *arena = build->arena;
    const char *folder = scratch_file(build, "");
    const char *path =
        arena_printf(arena, "%s/%s", folder,
                     with_extension(arena, base_name(translation->module->source), ".c"));
    mkdir(folder, S_IRWXU);
    return write_file(arena, path, translation->source) ? path : NULL;
}

Status build_kernel_models(Build *build, const Translation *translation, const char *owner,
                           StringVector *objects, const char **tables) {
    TRY_STEP(require_verilator(build->arena));
    const char *path = write_translation(build, translation->hardware);
    if (!path)
        return STATUS_REFUSED;
    ModelVector models = {0};
    if (synthesize_kernels(build, translation->hardware, path, &models) != STATUS_OK) {
        build->refusal = build->refusal ? build->refusal : build->diag->last_error;
        return STATUS_REFUSED;
    }
    TRY_STEP(build_models(build, models, owner, objects));
    *tables = arena_printf(build->arena, "%s%s", model_tables(build, models),
                           deferred_tables(build, translation->hardware));
    return STATUS_OK;
}
