/* Names the one thing that keeps a design from its limit, from where its schedule spends the
 * cycles: the memory if that is always busy, or else the busiest loop of the slowest task. */
#include "ir/basics.h"
#include "translator/driver/file.h"
#include "translator/report/report.h"

#include <math.h>
#include <string.h>

enum { BUSY_PERCENT = 85, SHORT_LAUNCH_LATENCIES = 8 };

static const double NEAR_LIMIT = 1.25; /* times it */
static const double NEAR_SLOWEST = 0.9;
static const double NEAR_LEAST = 4; /* times the cycles of the shortest launch */

typedef struct {
    Arena *arena;
    const Report *report;
    const Estimate *estimate;
    Limit limit;
} Diagnosis;

const char *bottleneck_name(BottleneckKind kind) {
    static const char *const NAMES[] = {"limit", "recurrence", "resource", "port", "latency"};
    return NAMES[kind];
}

static const char *place_of(const Diagnosis *d, Location at) {
    if (!at.file || is_same_file(at.file, d->report->source))
        return arena_printf(d->arena, "line %u", at.line);
    return arena_printf(d->arena, "line %u of %s", at.line, base_name(at.file));
}

static Bottleneck at_limit(const Diagnosis *d) {
    if (d->limit.cause == BOUND_BY_MULTIPLIERS)
        return (Bottleneck){BOTTLENECK_LIMIT, "the device's multipliers, which set the limit",
                            "multiply less, or integers of 16 bits, or give a larger --device"};
    return (Bottleneck){BOTTLENECK_LIMIT, "the memory's rate, which sets the limit",
                        "move fewer bytes, by narrower types or by merging kernels, or give a "
                        "wider --memory-width"};
}

/* The memory. */

static double port_cycles(const MemoryPort *port, bool writes) {
    return writes ? port->write_cycles : port->read_cycles;
}

static double memory_cycles(const Estimate *estimate, bool writes) {
    double cycles = 0;
    for (size_t i = 0; i < estimate->ports.count; i++)
        cycles += port_cycles(&estimate->ports.at[i], writes);
    return cycles;
}

/* Its time is wasted on narrow beats, or on bytes that move more than once. */
static Bottleneck busy_memory(const Diagnosis *d, bool writes) {
    const Estimate *estimate = d->estimate;
    const MemoryPort *busiest = estimate->ports.at;
    for (size_t i = 0; i < estimate->ports.count; i++)
        if (port_cycles(&estimate->ports.at[i], writes) > port_cycles(busiest, writes))
            busiest = &estimate->ports.at[i];
    double moved = 0, beats = memory_cycles(estimate, writes);
    FOR_EACH(Transfer, transfer, estimate->transfers)
        moved += transfer->writes == writes ? transfer->bytes : 0;
    double needed = writes ? d->limit.needs.bytes_written : d->limit.needs.bytes_read;
    unsigned width = d->report->platform.memory_bits;
    const char *busy = arena_printf(
        d->arena, "the memory, which is %s in %.0f%% of the cycles, most of them through %s",
        writes ? "written" : "read", fmin(percent(beats, estimate->cycles), 100),
        port_pointers(d->arena, busiest));
    if (needed == 0 || beats * width / (8 * moved) >= moved / needed)
        return (Bottleneck){BOTTLENECK_PORT,
                            arena_printf(d->arena, "%s; a beat carries %.0f bits of its %u", busy,
                                         8 * moved / beats, width),
                            "let neighbouring threads use neighbouring elements, so that a port "
                            "can move whole words; more lanes or cores cannot help"};
    return (Bottleneck){BOTTLENECK_PORT,
                        arena_printf(d->arena, "%s; it moves %s times the bytes that it must", busy,
                                     ratio_text(d->arena, moved / needed)),
                        "let a block use each byte more often, by a larger block or tile; more "
                        "lanes or cores cannot help"};
}

/* The tasks. */

static double issue_cycles(const ScheduledLoop *loop) {
    return loop->trips * loop->interval;
}

static const ScheduledLoop *busiest_pipeline(const Estimate *estimate, const Stage *stage) {
    const ScheduledLoop *busiest = NULL;
    for (const ScheduledLoop *loop = estimate->loops.at;
         loop < estimate->loops.at + estimate->loops.count; loop++)
        if (loop->stage == stage && loop->interval && (!busiest || loop->cycles > busiest->cycles))
            busiest = loop;
    return busiest;
}

static double busy_cycles(const Estimate *estimate, const Stage *stage) {
    const ScheduledLoop *loop = busiest_pipeline(estimate, stage);
    return loop ? issue_cycles(loop) : 0;
}

/* Tasks that wait for each other take about as long, so of those it is the one that waits least. */
static const Stage *slowest_stage(const Estimate *estimate) {
    const Stage *slowest = estimate->stages.at[0];
    FOR_EACH(Stage, stage, estimate->stages)
        slowest = stage->cycles > slowest->cycles ? stage : slowest;
    double longest = slowest->cycles;
    FOR_EACH(Stage, stage, estimate->stages)
        if (stage->cycles >= NEAR_SLOWEST * longest &&
            busy_cycles(estimate, stage) > busy_cycles(estimate, slowest))
            slowest = stage;
    return slowest;
}

/* The one that moves most; NULL if the task stays on chip. */
static const Transfer *main_transfer(const Estimate *estimate, const Stage *stage) {
    const Transfer *most = NULL;
    FOR_EACH(Transfer, transfer, estimate->transfers)
        if (transfer->stage == stage && transfer->bytes > (most ? most->bytes : 0))
            most = transfer;
    return most;
}

static Bottleneck waiting(const Diagnosis *d, const Stage *stage, const ScheduledLoop *loop) {
    const Transfer *transfer = main_transfer(d->estimate, stage);
    if (transfer)
        return (Bottleneck){BOTTLENECK_LATENCY,
                            arena_printf(d->arena, "it waits for the memory, in %s of '%s' on %s",
                                         is_burst(transfer) ? "short bursts" : "single accesses",
                                         transfer->store->var->name, place_of(d, transfer->at)),
                            is_burst(transfer)
                                ? "make the rows longer, by a block that is wider along x"
                                : "make that access a burst, as its missed optimization says"};
    if (!loop)
        return (Bottleneck){BOTTLENECK_LATENCY, "it has no pipelined loop",
                            "give its inner loops constant bounds, or --fix their arguments"};
    return (Bottleneck){
        BOTTLENECK_LATENCY,
        arena_printf(d->arena,
                     "its pipelines, such as the %u stages on %s, fill and drain too often",
                     loop->depth, place_of(d, loop->at)),
        "use fewer barriers or a larger block, or --fix the bounds of short inner loops"};
}

/* The scheduler's cause is a lack of ports, or else something that a trip takes from the last. */
static Bottleneck long_interval(const Diagnosis *d, const ScheduledLoop *loop) {
    const char *fact =
        arena_printf(d->arena, "the loop on %s starts a trip every %u cycles, because of %s%s",
                     place_of(d, loop->at), loop->interval, loop->cause,
                     strstr(loop->cause, "line") ? ", in the C" : "");
    if (strstr(loop->cause, " accesses to "))
        return (Bottleneck){BOTTLENECK_PORT, fact,
                            "load each element once, into a variable, or try more banks with "
                            "'cudac2c explore'"};
    if (loop->interval >= d->report->platform.memory_latency &&
        main_transfer(d->estimate, loop->stage))
        return (Bottleneck){BOTTLENECK_RECURRENCE, fact,
                            "keep that element in a variable during the loop; if the pointers "
                            "never overlap, declare them __restrict__ or give --no-alias"};
    return (Bottleneck){BOTTLENECK_RECURRENCE, fact,
                        "shorten the work that one trip passes to the next, or share it among "
                        "more threads"};
}

static const MemoryPort *port_of(const Estimate *estimate, const Store *store) {
    for (size_t i = 0; i < estimate->ports.count; i++)
        for (size_t j = 0; j < estimate->ports.at[i].pointers.count; j++)
            if (same_text(estimate->ports.at[i].pointers.at[j], store->var->name))
                return &estimate->ports.at[i];
    return NULL;
}

/* A loop that only copies goes at its port's rate, whatever the lanes. */
static Bottleneck full_port(const Diagnosis *d, const Transfer *transfer, const MemoryPort *port) {
    unsigned width = d->report->platform.memory_bits;
    const char *name = transfer->store->var->name;
    if (port->bits < width)
        return (Bottleneck){
            BOTTLENECK_PORT,
            arena_printf(d->arena, "the port of '%s' moves %u bits a cycle, of the memory's %u",
                         name, port->bits, width),
            "let neighbouring threads use neighbouring elements, so that it can move whole words"};
    return (Bottleneck){
        BOTTLENECK_PORT,
        arena_printf(d->arena, "it moves %s bytes of '%s', and its port rests between the bursts",
                     with_commas(d->arena, transfer->bytes), name),
        "make the rows longer, and their length in bytes a multiple of the memory's width"};
}

static Bottleneck full_pipeline(const Diagnosis *d, const ScheduledLoop *loop, double issuing) {
    const Device *device = d->report->device;
    Resources twice = d->estimate->resources;
    for (Resource kind = 0; kind < RESOURCE_KINDS; kind++)
        twice.of[kind] += loop->stage->resources.of[kind];
    Resource scarce = scarcest_resource(twice, device);
    const char *fact =
        2 * issue_cycles(loop) < issuing
            ? "its many loops run at full rate"
            : arena_printf(d->arena, "the loop on %s makes %s trips at full rate",
                           place_of(d, loop->at), with_commas(d->arena, loop->trips));
    if (scarce == RESOURCE_KINDS)
        return (Bottleneck){BOTTLENECK_RESOURCE,
                            arena_printf(d->arena, "%s, so it has too few lanes", fact),
                            "the device has room for more, which 'cudac2c explore' tries"};
    return (Bottleneck){BOTTLENECK_RESOURCE,
                        arena_printf(d->arena, "%s, and twice the lanes would need %s %s, of %s",
                                     fact, with_commas(d->arena, (double)twice.of[scarce]),
                                     resource_name(scarce),
                                     with_commas(d->arena, (double)device->capacity.of[scarce])),
                        "use cheaper operations or narrower types, or give a larger --device"};
}

static Bottleneck within_stage(const Diagnosis *d, const Stage *stage) {
    if (d->report->scenario->for_bambu)
        return main_transfer(d->estimate, stage)
                   ? (Bottleneck){BOTTLENECK_PORT, "it moves data to or from off-chip memory",
                                  "keep what is used again in a __shared__ array"}
                   : (Bottleneck){BOTTLENECK_RESOURCE, "all its work is on chip",
                                  "try more lanes and banks with 'cudac2c explore'"};
    double issuing = 0;
    for (size_t i = 0; i < d->estimate->loops.count; i++)
        if (d->estimate->loops.at[i].stage == stage)
            issuing += issue_cycles(&d->estimate->loops.at[i]);
    const ScheduledLoop *loop = busiest_pipeline(d->estimate, stage);
    if (!loop || 2 * issuing < stage->cycles)
        return waiting(d, stage, loop);
    if (loop->cause)
        return long_interval(d, loop);
    const Transfer *transfer = main_transfer(d->estimate, stage);
    const MemoryPort *port = transfer ? port_of(d->estimate, transfer->store) : NULL;
    return port && same_text(stage_kind(stage), "transfer") ? full_port(d, transfer, port)
                                                            : full_pipeline(d, loop, issuing);
}

/* A launch, however small, goes down each pipeline of the tasks that compute, and waits for its
 * first read and its last write. */
static double least_cycles(const Diagnosis *d) {
    double cycles = d->estimate->ports.count ? 2.0 * d->report->platform.memory_latency : 0;
    FOR_ITEMS(const ScheduledLoop, loop, d->estimate->loops)
        if (loop->trips > 0 && !same_text(stage_kind(loop->stage), "transfer"))
            cycles += loop->depth;
    return cycles;
}

Bottleneck find_bottleneck(const Report *report, const Estimate *estimate, Limit limit) {
    Diagnosis d = {report->arena, report, estimate, limit};
    if (estimate->cycles <= NEAR_LIMIT * limit.cycles)
        return at_limit(&d);
    bool writes = memory_cycles(estimate, true) > memory_cycles(estimate, false);
    if (percent(memory_cycles(estimate, writes), estimate->cycles) >= BUSY_PERCENT)
        return busy_memory(&d, writes);
    unsigned latency = report->platform.memory_latency;
    if (estimate->ports.count > 0 && estimate->cycles < SHORT_LAUNCH_LATENCIES * latency)
        return (Bottleneck){
            BOTTLENECK_LATENCY,
            arena_printf(d.arena,
                         "the memory's latency, of %u cycles each way, in so short "
                         "a launch",
                         latency),
            "do more in each launch, or describe a larger one with --grid or --run"};
    double least = least_cycles(&d);
    if (least > limit.cycles && estimate->cycles < NEAR_LEAST * least)
        return (Bottleneck){
            BOTTLENECK_LATENCY,
            arena_printf(d.arena,
                         "latency, in so short a launch: one pass through the memory and through "
                         "each pipeline takes %s cycles, which is more than the limit",
                         with_commas(d.arena, least)),
            "do more in each launch, or describe a larger one with --grid or --run"};
    const Stage *stage = slowest_stage(estimate);
    Bottleneck found = within_stage(&d, stage);
    found.fact =
        arena_printf(d.arena, "%s, which runs for %.0f%% of the cycles: %s", stage->function->name,
                     fmin(percent(stage->cycles, estimate->cycles), 100), found.fact);
    return found;
}
