/* Counts the cycles as closely as a budget of work allows, and gathers them with the areas. */
#include "synthesizer/elaborate/elaborate.h"
#include "synthesizer/estimate/area.h"
#include "synthesizer/estimate/plan.h"
#include "synthesizer/optimize/accesses.h"
#include "synthesizer/optimize/banks.h"
#include "synthesizer/optimize/optimize.h"

#include <math.h>

enum { BUDGET = 2000000, LAST_BUDGET = 50 * BUDGET, MAX_SAMPLES = 256 };
enum { CONTROL_CYCLES = 3 }; /* from the host's start to the core's, and from its done */

typedef struct {
    Arena *arena;
    const Counter *counter;
    Forecast *forecast;
    Map memory_of; /* Object to MemoryForecast */
} Gatherer;

static Counter *count_cycles(const Hardware *hardware, const LaunchConditions *launch,
                             unsigned samples) {
    Arena *arena = arena_create();
    Counter *counter = NEW(arena, Counter);
    *counter = (Counter){arena,
                         hardware,
                         launch,
                         .plans = {arena},
                         .words = {arena},
                         .samples = samples,
                         .budget = samples == 1 ? LAST_BUDGET : BUDGET};
    make_plans(counter);
    run_circuit(counter, plan_of(counter, hardware->top));
    return counter;
}

static Counter *closest_count(const Hardware *hardware, const LaunchConditions *launch) {
    Counter *best = count_cycles(hardware, launch, 1);
    while (best->has_skipped && best->samples < MAX_SAMPLES && best->budget > 0) {
        Counter *next = count_cycles(hardware, launch, 4 * best->samples);
        if (next->budget <= 0) {
            arena_destroy(next->arena);
            break;
        }
        arena_destroy(best->arena);
        best = next;
    }
    return best;
}

static const MemoryForecast *memory_for(Gatherer *gatherer, const Object *object) {
    MemoryForecast *memory = map_get(&gatherer->memory_of, object);
    if (memory)
        return memory;
    memory = NEW(gatherer->arena, MemoryForecast);
    *memory = (MemoryForecast){object->name, object->type, object->bus != NULL, 1, 1};
    if (!object->bus) {
        memory->banks = object->kind == OBJECT_FIFO ? 1 : bank_count(object);
        memory->buffers = object->kind == OBJECT_RAM && object->is_channel ? object->depth : 1;
        memory->area = memory_area(object, NULL);
    }
    map_put(&gatherer->memory_of, object, memory);
    PUSH(gatherer->arena, gatherer->forecast->memories, memory);
    return memory;
}

static void note_use(Arena *arena, ModuleForecast *module, const MemoryForecast *memory,
                     bool writes) {
    size_t i = 0;
    while (i < module->uses.count && module->uses.at[i].memory != memory)
        i++;
    if (i == module->uses.count)
        PUSH(arena, module->uses, (MemoryUse){memory});
    *(writes ? &module->uses.at[i].writes : &module->uses.at[i].reads) = true;
}

/* A request that may be for any of several arguments counts for the first on its bus. */
static const Object *requested_object(const Hardware *hardware, const Node *request) {
    const Object *object = request->accesses.at[0]->object;
    FOR_EACH(Object, parameter, hardware->top->frame->own)
        FOR_EACH(Object, target, parameter->contents)
            object = !object && target->bus == request->bus ? target : object;
    return object;
}

static void gather_request(Gatherer *gatherer, const Plan *plan, ModuleForecast *module,
                           const Node *node) {
    const Node *size = operand(node, 3);
    RequestForecast request = {
        node->at,
        module,
        memory_for(gatherer, requested_object(gatherer->counter->hardware, node)),
        node->resource->kind == RESOURCE_WRITE_REQUEST,
        .is_burst = !is_value(operand(node, 2), 1) || node->resource->bus->bundle.cache_lines,
        .cause = node->reason,
        .item_bits = 8U << size->facts.max,
        .bytes = gatherer->counter->tallies[plan->tally_of[node->id]]};
    note_use(gatherer->arena, module, request.memory, request.writes);
    PUSH(gatherer->arena, gatherer->forecast->requests, request);
}

static void gather_accesses(Gatherer *gatherer, const Plan *plan, ModuleForecast *module) {
    FOR_EACH(Region, region, plan->circuit->regions) {
        FOR_EACH(Node, node, region->operations) {
            if (is_request(node))
                gather_request(gatherer, plan, module, node);
            else if (node->resource && node->resource->object)
                note_use(gatherer->arena, module, memory_for(gatherer, node->resource->object),
                         node->kind == NODE_STORE || node->resource->kind == RESOURCE_PUSH);
        }
    }
}

/* A flattened nest has the names of all its loops, and the place of the innermost. */
static void gather_loop(Gatherer *gatherer, const LoopPlan *plan, const ModuleForecast *module) {
    const Region *header = plan->loop->header;
    const double *tallies = gatherer->counter->tallies;
    LoopForecast loop = {plan->loop->name,
                         plan->loop->at,
                         module,
                         .cause = header->cause,
                         .trips = tallies[plan->trips],
                         .cycles = tallies[plan->cycles],
                         .is_guessed = plan->is_guessed};
    for (const Loop *inner = plan->loop->inner; inner; inner = inner->inner) {
        loop.name = arena_printf(gatherer->arena, "%s/%s", loop.name, inner->name);
        loop.at = inner->at;
    }
    if (can_pipeline(plan->loop) && !plan->loop->directions->is_dataflow) {
        loop.interval = header->interval;
        loop.depth = header->stages;
    }
    PUSH(gatherer->arena, gatherer->forecast->loops, loop);
}

static void gather_module(Gatherer *gatherer, const Circuit *circuit, bool overlaps) {
    const Plan *plan = plan_of(gatherer->counter, circuit);
    const Function *function = circuit->function;
    ModuleForecast *module = NEW(gatherer->arena, ModuleForecast);
    *module = (ModuleForecast){function->name,
                               function->at,
                               overlaps || circuit->dataflow,
                               gatherer->counter->tallies[plan->calls],
                               gatherer->counter->tallies[plan->own],
                               circuit_area(circuit)};
    if (!circuit->parent)
        add_area(&module->area, control_area(circuit->hardware->design), 1);
    PUSH(gatherer->arena, gatherer->forecast->modules, module);
    gather_accesses(gatherer, plan, module);
    FOR_EACH(LoopPlan, loop, plan->loops)
        gather_loop(gatherer, loop, module);
    FOR_EACH(Circuit, child, circuit->children)
        if (!child->is_library)
            gather_module(gatherer, child, module->overlaps);
}

Forecast *forecast_design(Arena *arena, const Design *design, const LaunchConditions *launch) {
    const Hardware *hardware = design->hardware;
    Counter *counter = closest_count(hardware, launch);
    Forecast *forecast = NEW(arena, Forecast);
    forecast->cycles = round(plan_of(counter, hardware->top)->last.cycles) + CONTROL_CYCLES;
    forecast->area = whole_area(design);
    Known result = plan_of(counter, hardware->top)->last.result;
    forecast->result = result.is_known ? result.bits : 0;
    gather_module(&(Gatherer){arena, counter, forecast, {arena}}, hardware->top, false);
    FOR_EACH(Bus, bus, hardware->buses) {
        PortForecast port = {&bus->bundle,
                             {memory_cycles_of(counter->platform, bus, false),
                              memory_cycles_of(counter->platform, bus, true)},
                             master_area(&bus->bundle)};
        PUSH(arena, forecast->ports, port);
    }
    if (counter->budget <= 0) {
        FOR_EACH(ModuleForecast, module, forecast->modules)
            forecast->cycles = fmax(forecast->cycles, round(module->cycles));
        diag_warning(hardware->diag, (Location){0},
                     "counting the cycles of '%s' took too long, so its figures cover only a part",
                     design->function);
        diag_note(hardware->diag, "measure them with --target rtl");
    }
    arena_destroy(counter->arena);
    return forecast;
}

static void add_circuits(Area *sum, const Circuit *circuit) {
    add_area(sum, circuit_area(circuit), 1);
    FOR_EACH(Circuit, child, circuit->children)
        if (!child->is_library)
            add_circuits(sum, child);
}

Area whole_area(const Design *design) {
    const Hardware *hardware = design->hardware;
    Area area = control_area(design);
    add_circuits(&area, hardware->top);
    FOR_EACH(Object, memory, hardware->memories)
        add_area(&area, memory_area(memory, NULL), 1);
    FOR_EACH(Bus, bus, hardware->buses)
        add_area(&area, master_area(&bus->bundle), 1);
    return area;
}
