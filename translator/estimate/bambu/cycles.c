/* Counts a launch's cycles by running the design, as closely as a budget of work allows. */
#include "translator/estimate/bambu/statements.h"

#include <string.h>

enum { BUDGET = 200000, LAST_BUDGET = 100 * BUDGET, MAX_SAMPLES = 256 };
enum { CLOCK_NS = 10 }; /* that the operators' delays are for */

static void set_arguments(Machine *machine) {
    const Module *module = machine->model->module;
    const Scenario *scenario = machine->model->scenario;
    const Kernel *kernel = machine->model->estimate->kernel;
    uint32_t *block = NEW_ARRAY(machine->arena, uint32_t, AXES);
    largest_block(kernel, block);
    value_in(machine, module->launch.block)->axes = block;
    value_in(machine, module->launch.grid)->axes = scenario->grid;
    *value_in(machine, module->launch.shared_bytes) = (Value){true, kernel->bound.shared_bytes};
    *value_in(machine, module->launch.cooperative) = (Value){true, 1};
    FOR_EACH(Var, parameter, kernel->entry->parameters)
        for (size_t j = 0; j < scenario->arguments.count; j++)
            if (type_is_integer(parameter->type) &&
                strcmp(parameter->name, scenario->arguments.at[j].name) == 0)
                *value_in(machine, parameter) = (Value){true, scenario->arguments.at[j].value};
}

typedef enum { RUN_EXACT, RUN_SAMPLED, RUN_ABANDONED } Outcome;

static Outcome run_design(Model *model, uint64_t samples, int64_t budget) {
    Estimate *estimate = model->estimate;
    FOR_EACH(Stage, stage, estimate->stages)
        stage->cycles = stage->calls = 0;
    FOR_EACH(Transfer, transfer, estimate->transfers)
        transfer->bytes = 0;
    estimate->guessed_loops.count = 0;
    Arena *arena = arena_create();
    Machine machine = {model,           arena,
                       {arena},         {arena},
                       {arena},         .stage = estimate->stages.at[0],
                       .weight = 1,     .samples = samples,
                       .budget = budget};
    machine.stage->calls = 1;
    set_arguments(&machine);
    run_from(&machine, estimate->kernel->entry->body.first);
    end_run(&machine);
    estimate->cycles = machine.cycles;
    arena_destroy(arena);
    return machine.budget <= 0 ? RUN_ABANDONED : machine.has_skipped ? RUN_SAMPLED : RUN_EXACT;
}

/* Takes as many samples as the budget allows. */
static void count_cycles(Model *model) {
    for (uint64_t samples = 2; samples <= MAX_SAMPLES; samples *= 2) {
        Outcome outcome = run_design(model, samples, BUDGET);
        if (outcome == RUN_ABANDONED)
            run_design(model, samples / 2, LAST_BUDGET);
        if (outcome != RUN_SAMPLED)
            return;
    }
}

Estimate *estimate_for_bambu(Module *module, const Kernel *kernel, const Scenario *scenario) {
    Arena *arena = module->arena;
    Model model = {module, scenario, NEW(arena, Estimate), {arena}, {arena}, {arena}, {arena}};
    *model.estimate = (Estimate){kernel, .clock_ns = CLOCK_NS};
    survey_design(&model);
    count_cycles(&model);
    total_resources(&model);
    return model.estimate;
}
