/* The platform's memory: one AXI4 slave that all masters share, over the program's own memory.
 *
 * Each way, it takes one request and moves one beat a cycle, and answers in the order of the
 * requests. A beat that is wider than the memory takes several cycles.
 *
 * AXI orders a read after a write only once the write is answered. So a read takes its data when
 * it is asked for, and a write takes effect when it is answered: a design that does not wait gets
 * stale data. With random stalls, half of each go the other way, to show the opposite hazard. */
#include "runtime/rtl/simulation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_IN_FLIGHT = 64, PAGE_BYTES = 4096, BURST_INCR = 1, JUNK = 0xA5 };

typedef struct {
    size_t master;
    uint64_t address; /* of its first beat, aligned */
    unsigned beats, beat_bytes;
    unsigned moved; /* beats */
    uint64_t due;   /* the first cycle in which it may be answered */
    bool is_early;  /* it uses memory as soon as it can, and not as late */
    bool is_allowed[PAGE_BYTES], is_written[PAGE_BYTES];
    uint8_t data[PAGE_BYTES];
} Burst;

/* A master's address channel. A request waits here for its turn. */
typedef struct {
    Cudac2cAddressPins refused; /* what was offered in the last cycle, and not taken */
    Cudac2cAddressPins request;
    uint64_t ready_at;
    Traffic traffic;
} AddressChannel;

typedef struct {
    AddressChannel address[2]; /* indexed by `is_write` */
    Cudac2cWritePins refused;
} Port;

/* Reads, or writes. The counters number its bursts. */
typedef struct {
    Burst bursts[MAX_IN_FLIGHT];
    uint64_t answered, filled, accepted; /* `filled` counts writes that have all their data */
    uint64_t beat_at, response_at;       /* the first cycles for the next of each */
    size_t turn;                         /* the master with the first claim */
} Direction;

struct Memory {
    Simulation *sim;
    size_t count;
    const Cudac2cMaster *masters;
    Cudac2cMasterInputs *in;
    const Cudac2cMasterOutputs *out;
    Direction reads, writes;
    Port ports[];
};

Memory **cudac2c_rtl_new_memories(Simulation *sim) {
    size_t masters = sim->design->master_count, each = sim->design->has_own_channels ? 1 : masters;
    Memory **memories = (Memory **)cudac2c_rtl_allocate((masters + 1) * sizeof(Memory *));
    for (size_t first = 0; first < masters; first += each) {
        Memory *memory = memories[first / each] =
            cudac2c_rtl_allocate(sizeof(Memory) + each * sizeof(Port));
        memory->sim = sim;
        memory->count = each;
        memory->masters = sim->design->masters + first;
        memory->in = (Cudac2cMasterInputs *)(sim->circuit.inputs + 1) + first;
        memory->out = (const Cudac2cMasterOutputs *)(sim->circuit.outputs + 1) + first;
    }
    return memories;
}

static void violate(Memory *memory, size_t master, const char *channel, const char *rule) {
    cudac2c_rtl_fail(memory->sim, FAILURE_PROTOCOL, "port %s breaks the AXI protocol on %s: %s",
                     memory->masters[master].name, channel, rule);
}

static void stray(Memory *memory, const Burst *burst, const char *verb, size_t offset) {
    cudac2c_rtl_fail(memory->sim, FAILURE_ADDRESS,
                     "port %s %s address 0x%" PRIx64 ", which is outside any allocation",
                     memory->masters[burst->master].name, verb, burst->address + offset);
}

static Burst *burst_at(Direction *direction, uint64_t number) {
    return &direction->bursts[number % MAX_IN_FLIGHT];
}

static uint8_t *host_bytes(const Burst *burst) {
    return (uint8_t *)(uintptr_t)burst->address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Requests. */

static uint64_t address_of(const Cudac2cAddressPins *pins) {
    return (uint64_t)pins->ADDR[1] << 32 | pins->ADDR[0];
}

/* NULL if it breaks none. */
static const char *broken_rule(const Cudac2cAddressPins *pins, const Cudac2cMaster *master) {
    uint64_t beat_bytes = 1U << pins->SIZE;
    if (beat_bytes > master->bus_bytes)
        return "its beats are wider than the bus";
    if (pins->BURST != BURST_INCR || pins->ID != 0)
        return "this memory takes only INCR bursts with ID 0";
    if (address_of(pins) % beat_bytes != 0)
        return "its address is not aligned to its beats";
    if (address_of(pins) % PAGE_BYTES + (pins->LEN + 1) * beat_bytes > PAGE_BYTES)
        return "its burst crosses a 4 KiB boundary";
    return NULL;
}

static void load(Burst *burst, size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        burst->data[i] = burst->is_allowed[i] ? host_bytes(burst)[i] : JUNK;
}

/* A master reads the whole word, or cache line, that holds what it wants, and no more. */
static void check_read(Memory *memory, const Burst *burst) {
    const Cudac2cMaster *master = &memory->masters[burst->master];
    size_t unit = master->line_bytes > burst->beat_bytes ? master->line_bytes : burst->beat_bytes;
    size_t bytes = (size_t)burst->beats * burst->beat_bytes;
    if (!memchr(burst->is_allowed, false, bytes))
        return;
    bool *is_allowed = cudac2c_rtl_allocate(unit);
    for (size_t offset = 0; offset < bytes; offset += burst->beat_bytes) {
        memset(is_allowed, false, unit);
        memory->sim->host->find_allocated((burst->address + offset) / unit * unit, unit, false,
                                          is_allowed);
        if (!memchr(is_allowed, true, unit))
            stray(memory, burst, "reads", offset);
    }
    free(is_allowed);
}

static void accept(Memory *memory, size_t master, bool is_write) {
    Simulation *sim = memory->sim;
    Direction *direction = is_write ? &memory->writes : &memory->reads;
    AddressChannel *channel = &memory->ports[master].address[is_write];
    Burst *burst = burst_at(direction, direction->accepted++);
    burst->master = master;
    burst->address = address_of(&channel->request);
    burst->beats = channel->request.LEN + 1;
    burst->beat_bytes = 1U << channel->request.SIZE;
    burst->moved = 0;
    burst->due = sim->cycle + sim->settings.memory_latency;
    burst->is_early = sim->settings.stall_seed ? cudac2c_rtl_random(sim) & 1 : !is_write;
    channel->request.VALID = false;
    channel->traffic.bursts++;
    channel->traffic.beats += burst->beats;
    size_t bytes = (size_t)burst->beats * burst->beat_bytes;
    channel->traffic.bytes += bytes;
    channel->traffic.burst_bytes += burst->beats > 1 ? bytes : 0;
    memset(burst->is_allowed, false, bytes);
    sim->host->find_allocated(burst->address, bytes, is_write, burst->is_allowed);
    if (!is_write)
        check_read(memory, burst);
    if (!is_write && burst->is_early)
        load(burst, 0, bytes);
}

static void watch_address(Memory *memory, size_t master, bool is_write, bool is_ready) {
    Simulation *sim = memory->sim;
    AddressChannel *channel = &memory->ports[master].address[is_write];
    const Cudac2cAddressPins *pins = is_write ? &memory->out[master].AW : &memory->out[master].AR;
    const char *name = is_write ? "AW" : "AR";
    if (channel->refused.VALID && memcmp(pins, &channel->refused, sizeof(*pins)) != 0)
        violate(memory, master, name, "it withdrew or changed a request before it was taken");
    channel->refused.VALID = false;
    if (!pins->VALID)
        return;
    const char *rule =
        sim->is_running ? broken_rule(pins, &memory->masters[master]) : "the design is idle";
    if (rule)
        violate(memory, master, name, rule);
    else
        *(is_ready ? &channel->request : &channel->refused) = *pins;
    if (!is_ready)
        return;
    channel->ready_at = sim->cycle + cudac2c_rtl_stall(sim);
    sim->last_transfer = sim->cycle;
}

/* The masters take turns. */
static void serve_addresses(Memory *memory, bool is_write) {
    Direction *direction = is_write ? &memory->writes : &memory->reads;
    size_t count = memory->count;
    bool has_room = direction->accepted - direction->answered < MAX_IN_FLIGHT;
    for (size_t i = 0, master = direction->turn; i < count; i++) {
        AddressChannel *channel = &memory->ports[master].address[is_write];
        uint32_t *ready = is_write ? &memory->in[master].AWREADY : &memory->in[master].ARREADY;
        size_t next = master + 1 < count ? master + 1 : 0;
        watch_address(memory, master, is_write, *ready);
        if (has_room && channel->request.VALID) {
            accept(memory, master, is_write);
            has_room = false;
            direction->turn = next;
        }
        *ready = !channel->request.VALID && channel->ready_at <= memory->sim->cycle;
        master = next;
    }
}

/* Beats. */

/* Where the next beat lies on the bus. */
static size_t first_lane(const Memory *memory, const Burst *burst) {
    return (burst->address + (size_t)burst->moved * burst->beat_bytes) %
           memory->masters[burst->master].bus_bytes;
}

static void count_beat(Memory *memory, Direction *direction, Burst *burst) {
    Simulation *sim = memory->sim;
    uint64_t width = sim->settings.memory_bytes;
    burst->moved++;
    direction->beat_at =
        sim->cycle + (burst->beat_bytes + width - 1) / width + cudac2c_rtl_stall(sim);
    sim->last_transfer = sim->cycle;
}

static void serve_read_data(Memory *memory) {
    Direction *reads = &memory->reads;
    Burst *burst = burst_at(reads, reads->answered);
    Cudac2cMasterInputs *in = &memory->in[burst->master];
    if (in->RVALID) {
        if (!memory->out[burst->master].RREADY)
            return;
        in->RVALID = false;
        memset(in->RDATA, JUNK, memory->masters[burst->master].bus_bytes);
        count_beat(memory, reads, burst);
        reads->answered += burst->moved == burst->beats;
        burst = burst_at(reads, reads->answered);
        in = &memory->in[burst->master];
    }
    uint64_t next = memory->sim->cycle + 1;
    if (reads->answered == reads->accepted || next < burst->due || next < reads->beat_at)
        return;
    size_t offset = (size_t)burst->moved * burst->beat_bytes;
    if (!burst->is_early)
        load(burst, offset, offset + burst->beat_bytes);
    memcpy((uint8_t *)in->RDATA + first_lane(memory, burst), burst->data + offset,
           burst->beat_bytes);
    in->RVALID = true;
    in->RLAST = burst->moved + 1 == burst->beats;
}

static void store(const Burst *burst) {
    for (size_t i = 0; i < (size_t)burst->beats * burst->beat_bytes; i++)
        if (burst->is_written[i] && burst->is_allowed[i])
            host_bytes(burst)[i] = burst->data[i];
}

static void take_write_beat(Memory *memory, Burst *burst) {
    const Cudac2cWritePins *pins = &memory->out[burst->master].W;
    size_t first = first_lane(memory, burst), offset = (size_t)burst->moved * burst->beat_bytes;
    for (size_t lane = 0; lane < memory->masters[burst->master].bus_bytes; lane++) {
        bool is_written = pins->STRB[lane / 32] >> lane % 32 & 1;
        size_t byte = offset + lane - first;
        if (lane >= first && lane < first + burst->beat_bytes) {
            burst->is_written[byte] = is_written;
            burst->data[byte] = ((const uint8_t *)pins->DATA)[lane];
            if (is_written && !burst->is_allowed[byte])
                stray(memory, burst, "writes", byte);
        } else if (is_written) {
            violate(memory, burst->master, "W", "WSTRB names a byte outside its beat");
        }
    }
    count_beat(memory, &memory->writes, burst);
    if (pins->LAST != (burst->moved == burst->beats))
        violate(memory, burst->master, "W", "WLAST does not mark the last beat of the burst");
    if (burst->moved < burst->beats)
        return;
    memory->writes.filled++;
    burst->due = memory->sim->cycle + memory->sim->settings.memory_latency;
    /* Writes with one ID take effect in order. */
    for (uint64_t i = memory->writes.answered; i < memory->writes.filled; i++) {
        const Burst *earlier = burst_at(&memory->writes, i);
        burst->is_early &= earlier->master != burst->master || earlier->is_early;
    }
    if (burst->is_early)
        store(burst);
}

static bool is_same_beat(const Cudac2cWritePins *a, const Cudac2cWritePins *b, size_t bytes) {
    return a->VALID == b->VALID && a->LAST == b->LAST &&
           memcmp(a->STRB, b->STRB, (bytes + 7) / 8) == 0 && memcmp(a->DATA, b->DATA, bytes) == 0;
}

static void serve_write_data(Memory *memory) {
    Direction *writes = &memory->writes;
    for (size_t master = 0; master < memory->count; master++) {
        const Cudac2cWritePins *pins = &memory->out[master].W;
        Cudac2cWritePins *refused = &memory->ports[master].refused;
        if (refused->VALID && !is_same_beat(pins, refused, memory->masters[master].bus_bytes))
            violate(memory, master, "W", "it withdrew or changed a beat before it was taken");
        refused->VALID = false;
        if (pins->VALID && memory->in[master].WREADY)
            take_write_beat(memory, burst_at(writes, writes->filled));
        else if (pins->VALID)
            *refused = *pins;
        memory->in[master].WREADY = false;
    }
    if (writes->filled < writes->accepted && writes->beat_at <= memory->sim->cycle + 1)
        memory->in[burst_at(writes, writes->filled)->master].WREADY = true;
}

static void serve_responses(Memory *memory) {
    Simulation *sim = memory->sim;
    Direction *writes = &memory->writes;
    Burst *burst = burst_at(writes, writes->answered);
    if (memory->in[burst->master].BVALID) {
        if (!memory->out[burst->master].BREADY)
            return;
        memory->in[burst->master].BVALID = false;
        writes->response_at = sim->cycle + cudac2c_rtl_stall(sim);
        sim->last_transfer = sim->last_write = sim->cycle;
        burst = burst_at(writes, ++writes->answered);
    }
    if (writes->answered == writes->filled || sim->cycle + 1 < burst->due ||
        sim->cycle < writes->response_at)
        return;
    if (!burst->is_early)
        store(burst);
    memory->in[burst->master].BVALID = true;
}

void cudac2c_rtl_serve(Memory *memory) {
    serve_addresses(memory, false);
    serve_addresses(memory, true);
    serve_read_data(memory);
    serve_write_data(memory);
    serve_responses(memory);
}

static bool find_unanswered(Memory *memory, const char **master, const char **awaited) {
    Direction *reads = &memory->reads, *writes = &memory->writes;
    const Burst *burst = NULL;
    if (reads->answered < reads->accepted) {
        burst = burst_at(reads, reads->answered);
        *awaited = "has not taken its read data";
    } else if (writes->answered < writes->filled) {
        burst = burst_at(writes, writes->answered);
        *awaited = "has not taken a write's response";
    } else if (writes->filled < writes->accepted) {
        burst = burst_at(writes, writes->filled);
        *awaited = "has not sent all of a write's data";
    }
    *master = burst ? memory->masters[burst->master].name : NULL;
    return burst;
}

bool cudac2c_rtl_find_unanswered(const Simulation *sim, const char **master, const char **awaited) {
    for (Memory **memory = sim->memories; *memory; memory++)
        if (find_unanswered(*memory, master, awaited))
            return true;
    return false;
}

void cudac2c_rtl_take_traffic(const Simulation *sim, size_t master, Traffic *reads,
                              Traffic *writes) {
    size_t each = sim->memories[0]->count;
    AddressChannel *channels = sim->memories[master / each]->ports[master % each].address;
    *reads = channels[false].traffic;
    *writes = channels[true].traffic;
    channels[false].traffic = channels[true].traffic = (Traffic){0};
}
