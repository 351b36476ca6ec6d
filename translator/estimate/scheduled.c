/* Puts the synthesizer's forecast, which is of the C, in terms of the CUDA source. */
#include "translator/estimate/scheduled.h"

#include "ir/basics.h"
#include "passes/hls/hls.h"
#include "passes/hls/launch/launch.h"
#include "translator/emit/emit.h"
#include "translator/rtl/kernels.h"

#include <math.h>

typedef struct {
    Arena *arena;
    const Translation *translation;
    Estimate *estimate;
    Map made; /* a ModuleForecast to its Stage, and a MemoryForecast to its Store */
} Adapter;

static const void *argument_bytes(const Module *module, const Kernel *kernel,
                                  const Scenario *scenario, const Var *parameter) {
    if (parameter == module->launch.grid)
        return scenario->grid;
    if (parameter == module->launch.shared_bytes)
        return &kernel->bound.shared_bytes;
    if (parameter == module->launch.cooperative)
        return &parameter->binding->integer.value;
    if (parameter == module->launch.block)
        return scenario->block;
    return type_is_integer(parameter->type) ? given_argument(scenario, parameter->name) : NULL;
}

static LaunchConditions launch_conditions(const Module *module, const Kernel *kernel,
                                          const Scenario *scenario, Platform platform) {
    VarVector parameters = kernel->entry->parameters;
    const void **arguments = NEW_ARRAY(module->arena, const void *, parameters.count);
    for (size_t i = 0; i < parameters.count; i++)
        arguments[i] = argument_bytes(module, kernel, scenario, parameters.at[i]);
    return (LaunchConditions){arguments, platform.memory_bits / 8, platform.memory_latency};
}

static Resources resources_of(Area area) {
    return (Resources){{(uint64_t)llround(area.luts), (uint64_t)llround(area.flip_flops),
                        (uint64_t)llround(area.dsps), (uint64_t)llround(area.brams)}};
}

static Location origin_of(const Adapter *adapter, Location at) {
    const Translation *translation = adapter->translation;
    bool is_known = at.line < translation->origins.count && translation->origins.at[at.line].line;
    return is_known ? translation->origins.at[at.line] : adapter->estimate->kernel->function->at;
}

static const Function *function_named(const Adapter *adapter, const char *name) {
    FOR_EACH(Function, function, adapter->translation->module->functions) {
        const char *printed = map_get(&adapter->translation->names, function);
        if (printed && same_text(printed, name))
            return function;
    }
    Function *helper = NEW(adapter->arena, Function); /* one that the emitter wrote */
    *helper = (Function){name, .at = adapter->estimate->kernel->function->at};
    return helper;
}

static void add_store(Adapter *adapter, const MemoryForecast *memory) {
    Var *var = NEW(adapter->arena, Var);
    *var = (Var){.name = memory->name, .type = memory->type};
    Store *store = NEW(adapter->arena, Store);
    *store = (Store){var, memory->is_off_chip, .banks = memory->banks, .buffers = memory->buffers,
                     .resources = resources_of(memory->area)};
    if (!memory->is_off_chip)
        adapter->estimate->on_chip_bytes += memory->type->size * memory->buffers;
    map_put(&adapter->made, memory, store);
    PUSH(adapter->arena, adapter->estimate->stores, store);
}

static void add_stage(Adapter *adapter, const ModuleForecast *module) {
    Stage *stage = NEW(adapter->arena, Stage);
    *stage = (Stage){function_named(adapter, module->function), module->cycles, module->calls,
                     resources_of(module->area), .overlaps = module->overlaps};
    for (size_t i = 0; i < module->uses.count; i++) {
        MemoryUse use = module->uses.at[i];
        PUSH(adapter->arena, stage->uses,
             ((StoreUse){map_get(&adapter->made, use.memory), use.reads, use.writes}));
    }
    map_put(&adapter->made, module, stage);
    PUSH(adapter->arena, adapter->estimate->stages, stage);
}

static void add_request(Adapter *adapter, const RequestForecast *request) {
    const char *cause = request->cause ? request->cause : "it is not in every trip of a loop";
    Transfer transfer = {
        origin_of(adapter, request->at),          map_get(&adapter->made, request->module),
        map_get(&adapter->made, request->memory), request->writes,
        request->is_burst ? NULL : cause,         request->item_bits};
    Transfer *whole = note_transfer(adapter->arena, adapter->estimate, transfer);
    if (request->bytes > whole->bytes)
        whole->stage = transfer.stage;
    if (transfer.obstacle &&
        (!whole->obstacle || request->bytes > whole->bytes - whole->burst_bytes))
        whole->obstacle = transfer.obstacle;
    whole->bytes += request->bytes;
    whole->burst_bytes += request->is_burst ? request->bytes : 0;
}

static void add_scheduled_loop(Adapter *adapter, const LoopForecast *loop) {
    Location at = origin_of(adapter, loop->at);
    PUSH(adapter->arena, adapter->estimate->loops,
         ((ScheduledLoop){loop->name, at, map_get(&adapter->made, loop->module), loop->interval,
                          loop->depth, loop->cause, loop->trips, loop->cycles}));
    if (loop->is_guessed)
        note_guess(adapter->arena, adapter->estimate, at);
}

static void add_port(Adapter *adapter, const Design *design, const PortForecast *forecast) {
    MemoryPort port = {forecast->bundle->name, .bits = forecast->bundle->data_bits,
                       .read_cycles = forecast->busy[0], .write_cycles = forecast->busy[1],
                       .resources = resources_of(forecast->area)};
    FOR_ITEMS(const Argument, argument, design->arguments)
        if (argument->bundle >= 0 &&
            same_text(design->bundles.at[argument->bundle].name, port.name))
            PUSH(adapter->arena, port.pointers, argument->name);
    PUSH(adapter->arena, adapter->estimate->ports, port);
}

/* The design would return this code at once, so its cycles say nothing of the launch. */
static void refuse_launch(Diagnostics *diag, const Kernel *kernel, uint64_t code) {
    StringVector facts = assumed_facts(diag->arena, kernel);
    diag_error(diag, kernel->function->at, "the hardware of '%s' cannot take this launch",
               kernel->display_name);
    if (code - FIRST_FACT < facts.count)
        diag_note(diag, "it assumes that %s; with --general it assumes nothing",
                  facts.at[code - FIRST_FACT]);
    else
        diag_note(diag, "it returns the code %u, which its C explains; check --block and --fix",
                  (unsigned)code);
}

static Estimate *estimate_design(const Translation *translation, const Kernel *kernel,
                                 const Design *design, LaunchConditions launch) {
    Arena *arena = translation->module->arena;
    const Forecast *forecast = forecast_design(arena, design, &launch);
    if (forecast->result) {
        refuse_launch(translation->module->diag, kernel, forecast->result);
        return NULL;
    }
    Adapter adapter = {arena, translation, NEW(arena, Estimate), {arena}};
    *adapter.estimate =
        (Estimate){kernel, forecast->cycles, design->clock_ns, resources_of(forecast->area)};
    for (size_t i = 0; i < forecast->memories.count; i++)
        add_store(&adapter, forecast->memories.at[i]);
    for (size_t i = 0; i < forecast->modules.count; i++)
        add_stage(&adapter, forecast->modules.at[i]);
    for (size_t i = 0; i < forecast->requests.count; i++)
        add_request(&adapter, &forecast->requests.at[i]);
    for (size_t i = 0; i < forecast->loops.count; i++)
        add_scheduled_loop(&adapter, &forecast->loops.at[i]);
    for (size_t i = 0; i < forecast->ports.count; i++)
        add_port(&adapter, design, &forecast->ports.at[i]);
    return adapter.estimate;
}

static bool is_translated(const Kernel *kernel) {
    return kernel->entry && !kernel->refusal;
}

Estimates emit_and_estimate(Build *build, Module *module, const TranslateOptions *options,
                            const Scenario *scenario) {
    Kernel **kernels = module->kernels.at;
    Estimates all = {.of_kernel = NEW_ARRAY(module->arena, Estimate *, module->kernels.count)};
    for (size_t i = 0; scenario->for_bambu && i < module->kernels.count; i++) {
        if (!is_translated(kernels[i]))
            continue;
        const Scenario *launch = launch_of(module->arena, scenario, kernels[i]);
        all.of_kernel[i] = estimate_for_bambu(module, kernels[i], launch);
        if (all.of_kernel[i])
            all.of_kernel[i]->launch = launch;
    }
    all.translation = emit_c(module, options);
    const char *path = scenario->for_bambu ? NULL : write_translation(build, &all.translation);
    for (size_t i = 0; path && i < module->kernels.count; i++) {
        const Design *design =
            is_translated(kernels[i])
                ? synthesize_kernel(build, &all.translation, kernels[i]->entry, path)
                : NULL;
        if (!design)
            continue;
        const Scenario *launch = launch_of(module->arena, scenario, kernels[i]);
        all.of_kernel[i] = estimate_design(
            &all.translation, kernels[i], design,
            launch_conditions(module, kernels[i], launch, options->passes.platform));
        if (all.of_kernel[i])
            all.of_kernel[i]->launch = launch;
    }
    return all;
}
