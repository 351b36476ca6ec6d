#include "synthesizer/estimate/platform.h"

#include "synthesizer/graph/graph.h"
#include "synthesizer/shell/shell.h"

#include <math.h>
#include <string.h>

/* Cycles through the masters' registers. */
enum {
    TO_SPLIT = 2,       /* from a request to its first burst */
    TO_MEMORY = 1,      /* from a read burst's split to the memory's taking it */
    FROM_MEMORY = 2,    /* from a beat to its item */
    DEEP_FIFO = 2,      /* more, in a FIFO of block RAM */
    SHALLOW_WORDS = 64, /* the most that any other holds */
    TO_ITEM = 2,        /* from a write burst's split to its first item's move */
    TO_BEATS = 3,       /* from its last item's move to its first beat */
    TO_DONE = 1,        /* from the memory's answer */
    WRITE_SLACK = 8,    /* items that can wait to move */
    CACHE_LOOKUP = 4,
    CACHE_READ = 4,
    MEMORY_IN_FLIGHT = 64,
    HISTORY = 512, /* more than any limit on bursts in flight or buffered beats */
};

enum { TALLY_REQUESTS, TALLY_ITEMS, TALLY_MEMORY, CHANNEL_TALLIES };

typedef struct {
    Request request;
    double time;
} Waiting;

typedef struct {
    uint64_t first_byte, items, moved; /* the first byte is an offset in its first beat */
    unsigned item_bytes, beats;
    bool ends_request;
    double start; /* a read's first beat; a write's split */
    double retired;
} Burst;

/* An item that a cache has been asked for. */
typedef struct {
    double time;
    bool is_miss;
} Lookup;

/* One direction of a master. Its counters number its bursts. */
typedef struct {
    const Bundle *bundle;
    size_t index;
    unsigned beat_bytes, window_beats, in_flight, beat_cycles, buffered_beats;
    VECTOR(Waiting) requests;
    size_t first_request;
    uint64_t split, finished, items, beats_sent;
    double last_split, last_move;
    Burst bursts[HISTORY];
    double moves[WRITE_SLACK], sent[HISTORY];
    VECTOR(double) dones;
    size_t first_done;
    VECTOR(Lookup) lookups;
    size_t first_lookup;
    double last_lookup, last_fill, last_hit;
} Master;

struct Platform {
    Arena *arena;
    const Hardware *hardware;
    const LaunchConditions *launch;
    double *demand, *traffic;
    uint64_t **tags; /* of each bus's cache; they last from run to run */
    VECTOR(Ports *) spare;
};

struct Ports {
    Platform *platform;
    double free_at[2];
    uint64_t reads;
    double answered[MEMORY_IN_FLIGHT];
    Master *masters; /* each bus's reader, and then its writer */
};

static size_t master_count(const Hardware *hardware) {
    return 2 * hardware->buses.count;
}

size_t shared_resource_count(const Hardware *hardware) {
    return 2 + master_count(hardware);
}

size_t traffic_tally_count(const Hardware *hardware) {
    return CHANNEL_TALLIES * master_count(hardware);
}

Platform *new_platform(Arena *arena, const Hardware *hardware, const LaunchConditions *launch,
                       double *demand, double *traffic) {
    Platform *platform = NEW(arena, Platform);
    *platform = (Platform){arena,  hardware, launch,
                           demand, traffic,  NEW_ARRAY(arena, uint64_t *, hardware->buses.count)};
    for (size_t i = 0; i < hardware->buses.count; i++)
        platform->tags[i] = NEW_ARRAY(arena, uint64_t, hardware->buses.at[i]->bundle.cache_lines);
    return platform;
}

static size_t master_index(const Platform *platform, const Bus *bus, bool writes) {
    size_t index = 0;
    while (platform->hardware->buses.at[index] != bus)
        index++;
    return 2 * index + writes;
}

double memory_cycles_of(const Platform *platform, const Bus *bus, bool writes) {
    return platform->traffic[CHANNEL_TALLIES * master_index(platform, bus, writes) + TALLY_MEMORY];
}

static Ports *new_ports(Platform *platform) {
    Ports *ports = NEW(platform->arena, Ports);
    ports->platform = platform;
    ports->masters = NEW_ARRAY(platform->arena, Master, master_count(platform->hardware));
    for (size_t i = 0; i < master_count(platform->hardware); i++) {
        Master *master = &ports->masters[i];
        const Bundle *bundle = &platform->hardware->buses.at[i / 2]->bundle;
        const Channel *channel = i % 2 ? &bundle->write : &bundle->read;
        master->bundle = bundle;
        master->index = i;
        if (!channel->is_used)
            continue;
        master->beat_bytes = bus_bits(bundle) / 8;
        master->window_beats = burst_beats(bundle, channel);
        master->in_flight = least(channel->outstanding, HISTORY - 1);
        master->beat_cycles = ceil_div(master->beat_bytes, platform->launch->memory_bytes);
        master->buffered_beats = i % 2 ? most(2 * master->window_beats, WRITE_SLACK)
                                       : master->window_beats * channel->outstanding;
    }
    return ports;
}

Ports *open_ports(Platform *platform) {
    Ports *ports =
        platform->spare.count ? platform->spare.at[--platform->spare.count] : new_ports(platform);
    ports->free_at[0] = ports->free_at[1] = 0;
    ports->reads = 0;
    for (size_t i = 0; i < master_count(platform->hardware); i++) {
        Master *master = &ports->masters[i];
        master->requests.count = master->first_request = 0;
        master->dones.count = master->first_done = 0;
        master->lookups.count = master->first_lookup = 0;
        master->split = master->finished = master->items = master->beats_sent = 0;
        master->last_split = master->last_move = master->last_lookup = 0;
        master->last_fill = master->last_hit = 0;
    }
    return ports;
}

void close_ports(Ports *ports) {
    PUSH(ports->platform->arena, ports->platform->spare, ports);
}

static double *traffic_of(const Ports *ports, const Master *master) {
    return &ports->platform->traffic[CHANNEL_TALLIES * master->index];
}

static Burst *burst_at(Master *master, uint64_t number) {
    return &master->bursts[number % HISTORY];
}

static unsigned fifo_delay(const Master *master) {
    return master->buffered_beats > SHALLOW_WORDS ? DEEP_FIFO : 0;
}

/* Infinite if the master must wait for the circuit. */
static double next_split(Master *master) {
    if (master->first_request == master->requests.count ||
        master->split - master->finished >= master->in_flight)
        return INFINITY;
    double time =
        fmax(master->requests.at[master->first_request].time + TO_SPLIT, master->last_split + 1);
    return master->split < master->in_flight
               ? time
               : fmax(time, burst_at(master, master->split - master->in_flight)->retired + 1);
}

static Burst *split_burst(Master *master, double time) {
    Request *request = &master->requests.at[master->first_request].request;
    uint64_t window = (uint64_t)master->window_beats * master->beat_bytes;
    uint64_t items =
        least(request->count, ceil_div(window - request->address % window, request->item_bytes));
    uint64_t first_byte = request->address % master->beat_bytes;
    Burst *burst = burst_at(master, master->split++);
    *burst =
        (Burst){first_byte,
                items,
                .item_bytes = request->item_bytes,
                .beats = ceil_div(first_byte + items * request->item_bytes, master->beat_bytes),
                .ends_request = items == request->count,
                .start = time};
    request->address += items * request->item_bytes;
    request->count -= items;
    master->last_split = time;
    master->first_request += burst->ends_request;
    if (master->first_request == master->requests.count)
        master->first_request = master->requests.count = 0;
    return burst;
}

/* Gives the time of the burst's first beat. */
static double occupy_memory(Ports *ports, const Master *master, const Burst *burst, double time) {
    size_t writes = master->index % 2;
    double cycles = (double)burst->beats * master->beat_cycles;
    double start = fmax(time, ports->free_at[writes]);
    ports->free_at[writes] = start + cycles;
    ports->platform->demand[writes] += cycles;
    traffic_of(ports, master)[TALLY_MEMORY] += cycles;
    return start;
}

/* Splits off the earliest read burst of any master, unless it is later than `limit`. */
static bool issue_read(Ports *ports, double limit) {
    Master *first = NULL;
    double time = INFINITY;
    for (size_t i = 0; i < master_count(ports->platform->hardware); i += 2) {
        double own = next_split(&ports->masters[i]);
        first = own < time ? &ports->masters[i] : first;
        time = fmin(time, own);
    }
    if (!first || time > limit)
        return false;
    Burst *burst = split_burst(first, time);
    double *answered = &ports->answered[ports->reads % MEMORY_IN_FLIGHT];
    double taken = fmax(time + TO_MEMORY, ports->reads++ < MEMORY_IN_FLIGHT ? 0 : *answered);
    burst->start =
        occupy_memory(ports, first, burst, taken + ports->platform->launch->memory_latency);
    *answered = ports->free_at[0];
    return true;
}

static uint64_t beat_of(const Master *master, const Burst *burst, uint64_t item) {
    return (burst->first_byte + item * burst->item_bytes) / master->beat_bytes;
}

/* Where a count was guessed, there may be no request for an item. That takes no time. */
static double read_item(Ports *ports, Master *master, double time) {
    while (issue_read(ports, master->finished == master->split && master->requests.count ? INFINITY
                                                                                         : time))
        continue;
    if (master->finished == master->split)
        return time;
    Burst *burst = burst_at(master, master->finished);
    double beat =
        burst->start + (double)beat_of(master, burst, burst->moved++) * master->beat_cycles;
    time = fmax(time, beat + FROM_MEMORY + fifo_delay(master));
    burst->retired = time - 1;
    master->finished += burst->moved == burst->items;
    return time;
}

static void send_burst(Ports *ports, Master *master, Burst *burst) {
    double start = occupy_memory(ports, master, burst, master->last_move + TO_BEATS);
    for (unsigned i = 0; i < burst->beats; i++)
        master->sent[master->beats_sent++ % HISTORY] = start + (double)i * master->beat_cycles;
    burst->retired = ports->free_at[1] - 1 + ports->platform->launch->memory_latency;
    if (burst->ends_request)
        PUSH(ports->platform->arena, master->dones, burst->retired + TO_DONE);
    master->finished++;
}

static double write_item(Ports *ports, Master *master, double time) {
    if (master->finished == master->split && master->requests.count)
        split_burst(master, next_split(master));
    if (master->finished == master->split)
        return time;
    double *move = &master->moves[master->items % WRITE_SLACK];
    time = master->items++ < WRITE_SLACK ? time : fmax(time, *move + 1);
    Burst *burst = burst_at(master, master->finished);
    uint64_t beat = master->beats_sent + beat_of(master, burst, burst->moved++);
    *move = fmax(fmax(time, master->last_move) + 1, burst->start + TO_ITEM);
    if (beat >= master->buffered_beats)
        *move = fmax(*move, master->sent[(beat - master->buffered_beats) % HISTORY]);
    master->last_move = *move;
    if (burst->moved == burst->items)
        send_burst(ports, master, burst);
    return time;
}

static double take_response(Master *master, double time) {
    if (master->first_done < master->dones.count)
        time = fmax(time, master->dones.at[master->first_done++]);
    if (master->first_done == master->dones.count)
        master->first_done = master->dones.count = 0;
    return time;
}

double await_responses(Ports *ports, const Resource *channel, double time) {
    Master *master = &ports->masters[master_index(ports->platform, channel->bus, true)];
    while (master->dones.count)
        time = take_response(master, time);
    return time + 1;
}

static void queue_request(Ports *ports, Master *master, Request request, double time) {
    PUSH(ports->platform->arena, master->requests, ((Waiting){request, time}));
}

/* An address that depends on data is taken to hit. */
static void look_up(Ports *ports, Master *master, Request request, double time) {
    uint64_t bytes = master->bundle->cache_line_bytes, line = request.address / bytes;
    uint64_t *tag = &ports->platform->tags[master->index / 2][line % master->bundle->cache_lines];
    bool is_miss = request.has_address && *tag != line;
    *tag = is_miss ? line : *tag;
    master->last_lookup = fmax(time + CACHE_LOOKUP, master->last_lookup + 1);
    PUSH(ports->platform->arena, master->lookups, ((Lookup){master->last_lookup, is_miss}));
    if (is_miss)
        queue_request(
            ports, master,
            (Request){line * bytes, ceil_div(bytes, master->beat_bytes), master->beat_bytes},
            master->last_lookup);
}

static double read_cached(Ports *ports, Master *master, double time) {
    if (master->first_lookup == master->lookups.count)
        return time;
    Lookup lookup = master->lookups.at[master->first_lookup++];
    if (master->first_lookup == master->lookups.count)
        master->first_lookup = master->lookups.count = 0;
    for (unsigned i = 0; lookup.is_miss && i < master->bundle->cache_line_bytes;
         i += master->beat_bytes)
        master->last_fill = read_item(ports, master, fmax(lookup.time, master->last_fill) + 1);
    double ready = fmax(fmax(lookup.time, master->last_hit), master->last_fill) + 1;
    time = fmax(time, ready + CACHE_READ);
    master->last_hit = time - CACHE_READ;
    return time;
}

static Master *master_for(Ports *ports, const Resource *channel) {
    return &ports->masters[master_index(ports->platform, channel->bus,
                                        channel->kind >= RESOURCE_WRITE_REQUEST)];
}

void make_request(Ports *ports, const Resource *channel, Request request, double time) {
    Master *master = master_for(ports, channel);
    traffic_of(ports, master)[TALLY_REQUESTS]++;
    if (!master->bundle->cache_lines) {
        queue_request(ports, master, request, time);
        return;
    }
    /* Of a long burst, the first items stand for all. */
    for (uint64_t i = 0; i < least(request.count, HISTORY);
         i++, request.address += request.item_bytes)
        look_up(ports, master, request, time);
}

double await_channel(Ports *ports, const Resource *channel, double time) {
    Master *master = master_for(ports, channel);
    if (channel->kind == RESOURCE_WRITE_RESPONSE)
        return take_response(master, time);
    traffic_of(ports, master)[TALLY_ITEMS]++;
    ports->platform->demand[2 + master->index]++;
    return channel->kind == RESOURCE_WRITE_DATA ? write_item(ports, master, time)
           : master->bundle->cache_lines        ? read_cached(ports, master, time)
                                                : read_item(ports, master, time);
}

/* The items of a request from before the stretch have gone, though some were split off already. */
void skip_traffic(Ports *ports, const double *rates, double periods) {
    for (size_t i = 0; i < master_count(ports->platform->hardware); i++, rates += CHANNEL_TALLIES) {
        Master *master = &ports->masters[i];
        if (rates[TALLY_REQUESTS] > 0 || !master->requests.count)
            continue;
        uint64_t *count = &master->requests.at[master->first_request].request.count;
        *count -= least(*count - 1, (uint64_t)llround(rates[TALLY_ITEMS] * periods));
    }
}
