/* The C that ties a program to its system: the tables of cudac2c/system.h, and the launchers. */
#include "synthesizer/shell/shell.h"
#include "translator/emit/dialect.h"
#include "translator/emit/emit.h"
#include "translator/emit/snippet.h"
#include "translator/rtl/source.h"
#include "translator/system/plan.h"

#include <inttypes.h>
#include <math.h>

/* Handing a part out and filling a core's pipelines take a few hundred. */
enum { PART_CYCLES = 20000 };

const char *whole_verilog(const Plan *plan) {
    const Build *build = plan->build;
    const char *text = plan->verilog;
    FOR_EACH(const PlannedKernel, kernel, plan->in_hardware) {
        const char *own = verilog_of(kernel->core.design, build->prefix, build->diag);
        text =
            arena_printf(build->arena, "%s%s\n%s",
                         sharing_directives(build->arena, kernel->core.design, kernel->cores > 1),
                         text, own ? own : "");
    }
    return text;
}

static const char *module_symbol(Arena *arena, size_t number) {
    return arena_printf(arena, "cudac2c_system_kernel%zu", number);
}

static const char *cores_table(const Plan *plan, size_t number) {
    Arena *arena = plan->build->arena;
    const PlannedKernel *kernel = plan->in_hardware.at[number];
    const Design *design = kernel->core.design;
    uint64_t window = (number + 1) << plan->system.window_bits;
    const char *rows = "";
    for (size_t i = 0; i < design->arguments.count; i++) {
        const Argument *argument = &design->arguments.at[i];
        rows = arena_printf(
            arena, "%s    {%" PRIu64 ", %" PRIu64 ", %d, %d},\n", rows,
            window + argument_register(design, i), argument->bytes, argument->bundle >= 0,
            argument->bundle >= 0 && design->bundles.at[argument->bundle].write.is_used);
    }
    int part = plan->system.kernels.at[number].part;
    double threads = ceil(PART_CYCLES * threads_launched(kernel) / fmax(1, kernel->core.cycles));
    const char *fields =
        arena_printf(arena, "%zu, %u, %zu, cudac2c_arguments, %" PRIu64 ", %.0f", number,
                     kernel->cores, design->arguments.count,
                     part < 0 ? 0 : window + argument_register(design, (size_t)part + 1),
                     fmin(threads, INT32_MAX));
    return snippet_text(
        arena, "system_cores",
        BLANKS({"rows", rows}, {"fields", fields},
               {"name", simulated_design_name(arena, kernel->core.module->kernels.at[0])}));
}

StringVector launcher_sources(Plan *plan) {
    Arena *arena = plan->build->arena;
    StringVector sources = {0};
    for (size_t i = 0; i < plan->in_hardware.count; i++) {
        Core *core = &plan->in_hardware.at[i]->core;
        TranslateOptions options = core->options;
        options.module_symbol = module_symbol(arena, i);
        options.calls_simulator = options.calls_system = true;
        options.omits_fallbacks = false;
        core->module->kernels.at[0]->entry->body = (StmtList){0};
        PUSH(arena, sources,
             arena_printf(arena, "%s%s", cores_table(plan, i),
                          emit_c(core->module, &options).source));
    }
    return sources;
}

const char *system_table(const Plan *plan, StringVector backends, const Model *simulated) {
    Arena *arena = plan->build->arena;
    const char *declarations = "", *modules = "", *listed = "";
    for (size_t i = 0; i < plan->in_hardware.count; i++) {
        declarations = arena_printf(arena, "%sextern const Cudac2cModule %s;\n", declarations,
                                    module_symbol(arena, i));
        modules = arena_printf(arena, "%s&%s, ", modules, module_symbol(arena, i));
    }
    FOR_EACH(const char, backend, backends)
        listed = arena_printf(arena, "%s&%s, ", listed, backend);
    if (simulated)
        declarations =
            arena_printf(arena, "%s%s", declarations,
                         model_tables(plan->build, (ModelVector){(Model *)simulated, 1}));
    return snippet_text(
        arena, "system_table",
        BLANKS({"declarations", declarations}, {"name", plan->system.name},
               {"identity", arena_printf(arena, "0x%016" PRIx64, plan->identity)},
               {"bytes", arena_printf(arena, "%u", 1u << plan->system.outside.address_bits)},
               {"modules", modules}, {"backends", listed},
               {"simulated", simulated ? arena_printf(arena, "&%s", simulated->table) : "NULL"}));
}
