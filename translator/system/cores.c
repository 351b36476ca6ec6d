/* Translates and synthesizes one kernel for its budget, and estimates its launches. */
#include "ir/query.h"
#include "ir/walk.h"
#include "passes/hls/launch/launch.h"
#include "passes/pipeline.h"
#include "translator/emit/emit.h"
#include "translator/rtl/kernels.h"
#include "translator/system/plan.h"

#include <math.h>
#include <string.h>

enum { MOST_ESTIMATED_LAUNCHES = 8 };

bool blocks_communicate(const PlannedKernel *kernel) {
    return kernel->core.module->kernels.at[0]->blocks_communicate;
}

/* Its messages are kept, and not printed: a kernel that hardware cannot run has the processor. */
static Module *translated(Arena *arena, const PlannedKernel *kernel, const PassOptions *passes) {
    Module *module = spare_module(kernel->source);
    module->diag = NEW(arena, Diagnostics);
    module->diag->arena = arena;
    module->kernels.at += kernel->index;
    module->kernels.count = module->kernels.capacity = 1;
    module->kernels.at[0]->function->name = kernel->identifier;
    run_passes(module, passes);
    return module;
}

static bool is_printing(const Expr *expr) {
    return expr_calls(expr, BUILTIN_PRINTF);
}

static const char *obstacle_of(const Module *module) {
    const Kernel *kernel = module->kernels.at[0];
    if (kernel->refusal || module->diag->errors)
        return kernel->refusal ? kernel->refusal : module->diag->last_error;
    if (kernel->keeps_pointers)
        return "it needs pointers that hardware does not have";
    FOR_EACH(Function, function, reachable_functions(module->arena, kernel->entry))
        if (find_list_expr(function->body, is_printing))
            return "it calls printf, which hardware would leave out";
    return NULL;
}

static const char *first_broken_fact(Module *module, Survey launches) {
    const char *fact = NULL;
    for (size_t i = 0; !fact && i < launches.count; i++)
        fact = broken_fact(module, module->kernels.at[0], &launches.at[i].recording);
    return fact;
}

/* A launch that stands for `weight` of them. */
typedef struct {
    const void **arguments;
    double weight;
} Sample;

static size_t take_samples(Module *module, Survey launches, Sample *samples) {
    const Kernel *kernel = module->kernels.at[0];
    VarVector parameters = kernel->entry->parameters;
    size_t count =
        launches.count < MOST_ESTIMATED_LAUNCHES ? launches.count : MOST_ESTIMATED_LAUNCHES;
    for (size_t i = 0; i < count; i++) {
        size_t first = i * launches.count / count, end = (i + 1) * launches.count / count;
        samples[i] = (Sample){NEW_ARRAY(module->arena, const void *, parameters.count)};
        for (size_t k = first; k < end; k++)
            samples[i].weight += (double)launches.at[k].count;
        for (size_t k = 0; k < parameters.count; k++)
            if (!parameters.at[k]->type->element)
                samples[i].arguments[k] = recorded_argument(
                    module, kernel, &launches.at[(first + end) / 2].recording, parameters.at[k]);
    }
    return count;
}

static void add_estimate(Arena *arena, Core *core, Sample sample) {
    Platform platform = core->options.passes.platform;
    const Forecast *forecast = forecast_design(
        arena, core->design,
        &(LaunchConditions){sample.arguments, platform.memory_bits / 8, platform.memory_latency});
    double busy[2] = {0};
    FOR_ITEMS(const PortForecast, port, forecast->ports)
        for (int writes = 0; writes < 2; writes++)
            busy[writes] += port->busy[writes];
    core->cycles += sample.weight * forecast->cycles;
    core->memory_cycles += sample.weight * fmax(busy[0], busy[1]);
}

static const char *synthesize_core(Build *build, Core *core, Survey launches) {
    Sample samples[MOST_ESTIMATED_LAUNCHES];
    size_t count = take_samples(core->module, launches, samples);
    core->c = emit_c(core->module, &core->options);
    Build quiet = *build;
    quiet.diag = &(Diagnostics){build->arena};
    const char *path = write_translation(build, &core->c);
    if (path)
        core->design =
            synthesize_kernel(&quiet, &core->c, core->module->kernels.at[0]->entry, path);
    if (!core->design)
        return "the built-in synthesizer refuses its C; --target rtl says why";
    core->area = whole_area(core->design);
    for (size_t i = 0; i < count; i++)
        add_estimate(build->arena, core, samples[i]);
    return NULL;
}

void design_core(Build *build, PlannedKernel *kernel, bool in_parts) {
    Core core = {kernel->request, .broken_fact = kernel->core.broken_fact};
    PassOptions *passes = &core.options.passes;
    core.options.omits_fallbacks = true;
    passes->platform = kernel->budget;
    passes->dsp_blocks = kernel->budget.dsp_blocks;
    passes->in_parts = in_parts;
    passes->general |= core.broken_fact != NULL;
    core.module = translated(build->arena, kernel, passes);
    kernel->absence = obstacle_of(core.module);
    if (!kernel->absence && !passes->general &&
        (core.broken_fact = first_broken_fact(core.module, kernel->launches))) {
        passes->general = true;
        core.module = translated(build->arena, kernel, passes);
        kernel->absence = obstacle_of(core.module);
    }
    if (!kernel->absence)
        kernel->absence = synthesize_core(build, &core, kernel->launches);
    kernel->core = core;
}
