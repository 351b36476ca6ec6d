/* Memories, and the shell's fixed modules. */
#include "synthesizer/estimate/area.h"

#include "synthesizer/graph/graph.h"
#include "synthesizer/optimize/banks.h"
#include "synthesizer/shell/shell.h"

#include <math.h>

enum { BRAM_BITS = 16 * 1024, SHALLOW_FIFO = 64, REQUEST_BITS = 64 + 32 + 3 };

/* The costs by which Yosys chooses. */
static const double BRAM_COST = 129, LUT_COST = 2, ROM_BIT_COST = 1.0 / 16;

typedef struct {
    unsigned used, readers, writers;
} Ports;

static const Ports SIMPLE = {2, 1, 1};

void add_area(Area *sum, Area part, double copies) {
    sum->luts += copies * part.luts;
    sum->flip_flops += copies * part.flip_flops;
    sum->dsps += copies * part.dsps;
    sum->brams += copies * part.brams;
    sum->measured_luts += copies * part.measured_luts;
}

/* Four LUTs hold 32 words of 6 bits, or 64 of 3, for one reader. */
static double distributed_luts(uint64_t width, uint64_t words) {
    uint64_t rows = ceil_div(words, 64);
    return (double)(4 * ceil_div(width, words <= 32 ? 6 : 3) * rows +
                    ceil_div(width * (rows - 1), 3));
}

/* A block's port has 1, 2, 4, 9 or 18 bits, or 36 if one port only reads and the other only writes.
 */
static double block_count(uint64_t width, uint64_t words, bool is_simple) {
    uint64_t fewest = UINT64_MAX;
    for (uint64_t bits = 1; bits <= (is_simple ? 32U : 16U); bits *= 2)
        fewest =
            least(fewest, ceil_div(width, bits + bits / 8) * ceil_div(words, BRAM_BITS / bits));
    return (double)fewest;
}

Area fifo_area(uint64_t width, uint64_t depth) {
    double index = address_bits(most(depth, 2));
    Area area = {6 + 5 * index, 2 + 2 * index};
    if (depth <= SHALLOW_FIFO)
        area.luts += distributed_luts(width, depth);
    else
        add_area(&area, (Area){4, (double)width + 2, 0, block_count(width, depth, true)}, 1);
    return area;
}

static Area channel_area(const Bundle *bundle, const Channel *channel, bool writes) {
    unsigned bus = bus_bits(bundle), beats = burst_beats(bundle, channel);
    unsigned offset = address_bits(bus / 8 * beats);
    Area area = writes ? (Area){330 + 1.4 * bus, 170 + 1.1 * bus} : (Area){280 + 1.15 * bus, 140};
    add_area(&area, fifo_area(REQUEST_BITS + address_bits(bus / 8), channel->queue), 1);
    add_area(&area, fifo_area(64 + 8, writes ? 8 : 2), 1);
    add_area(&area, fifo_area(2 * offset + 4, writes ? 2 : channel->outstanding), 1);
    add_area(&area, fifo_area(bundle->data_bits, writes ? 8 : 2), 1);
    add_area(&area,
             writes ? fifo_area(bus + bus / 8 + 1, most(2 * beats, 8))
                    : fifo_area(bus, beats * channel->outstanding),
             1);
    return area;
}

/* As Yosys chooses: the cheapest of flip-flops, distributed RAM and block RAM. */
static Area ram_area(uint64_t width, uint64_t words, Ports ports) {
    double bits = (double)(width * words), outputs = (double)(width * ports.readers);
    double blocks = block_count(width, words, false) * (double)ceil_div(ports.used, 2);
    if (ports.writers <= 1)
        blocks = fmin(blocks, block_count(width, words, true) * ports.readers);
    double luts = ports.readers * distributed_luts(width, words);
    double logic_cost = ports.writers ? bits : bits * ROM_BIT_COST;
    double lut_cost = ports.writers == 1 ? luts * LUT_COST : logic_cost + 1;
    if (blocks * BRAM_COST < logic_cost && blocks * BRAM_COST < lut_cost)
        return (Area){.brams = blocks};
    if (lut_cost < logic_cost)
        return (Area){luts, outputs};
    if (!ports.writers)
        return (Area){outputs * (double)ceil_div(words, 64), outputs};
    return (Area){bits * (ports.writers - 1) + outputs * (double)(words - 1) / 3, bits + outputs};
}

static Area cache_area(const Bundle *bundle) {
    unsigned bus = bus_bits(bundle), bytes = bundle->cache_lines * bundle->cache_line_bytes;
    enum { TURN_BITS = 8 };
    Area area = {350 + 1.15 * bus, 385 + bus};
    add_area(&area, fifo_area(2 * TURN_BITS + address_bits(8 * bytes / bus), SHALLOW_FIFO), 1);
    add_area(&area, fifo_area(REQUEST_BITS, bundle->read.queue), 1);
    add_area(&area, fifo_area(1 + address_bits(bytes), SHALLOW_FIFO), 1);
    add_area(&area, fifo_area(bundle->data_bits, 2), 1);
    add_area(&area, ram_area(65 - address_bits(bytes) + TURN_BITS, bundle->cache_lines, SIMPLE), 1);
    add_area(&area, ram_area(bus, ceil_div(8 * bytes, bus), SIMPLE), 1);
    return area;
}

Area master_area(const Bundle *bundle) {
    Area area = {0};
    if (bundle->read.is_used)
        add_area(&area, channel_area(bundle, &bundle->read, false), 1);
    if (bundle->write.is_used)
        add_area(&area, channel_area(bundle, &bundle->write, true), 1);
    if (bundle->read.is_used && bundle->cache_lines)
        add_area(&area, cache_area(bundle), 1);
    return area;
}

Area control_area(const Design *design) {
    double bits = 8.0 * (double)design->result_bytes;
    for (size_t i = 0; i < design->arguments.count; i++)
        bits += 8.0 * (double)design->arguments.at[i].bytes;
    return (Area){60 + 0.6 * bits, 60 + 2 * bits};
}

static void add_ports(Ports *ports, const Resource *side) {
    for (size_t i = 0; i < side->units.count; i++) {
        const Unit *unit = &side->units.at[i];
        ports->used += unit->users > 0;
        ports->readers += unit->users > unit->writers;
        ports->writers += unit->writers > 0;
    }
}

/* The bits that some word of a table sets. */
static unsigned word_bits(const Object *object) {
    uint64_t set = 0;
    for (uint64_t i = 0; object->kind == OBJECT_ROM && i < object->type->size; i++)
        set |= (uint64_t)object->initial[i] << 8 * (i % object->word_bytes);
    return object->kind == OBJECT_ROM ? (unsigned)__builtin_popcountll(set)
                                      : 8 * object->word_bytes;
}

/* The first of a bank's sides stands for it. */
static Area bank_area(const Object *object, const Resource *first) {
    Ports ports = {0};
    bool has_begun = false;
    FOR_EACH(Resource, side, object->banks) {
        if (side->bank != first->bank || side->home != first->home)
            continue;
        if (!has_begun && side != first)
            return (Area){0};
        has_begun = true;
        add_ports(&ports, side);
    }
    return ports.readers ? ram_area(word_bits(object), stored_words(object), ports) : (Area){0};
}

Area memory_area(const Object *object, const Circuit *home) {
    Area area = {0};
    if (object->kind == OBJECT_FIFO)
        return home ? area
                    : fifo_area(8 * object->word_bytes + fifo_index_bits(object), object->depth);
    FOR_EACH(Resource, side, object->banks)
        if (home ? side->home == home : !side->home->is_library)
            add_area(&area, bank_area(object, side), 1);
    return area;
}
