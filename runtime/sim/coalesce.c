#include "runtime/sim/coalesce.h"

#include "runtime/sim/sim.h"

enum { BANKS = 16, LOW_HALF = 0xffff };

FLAT uint32_t lanes_at(const Lanes *address, uint32_t wanted) {
    return LANES_WHERE(address->part[p] == wanted);
}

/* The lanes that are at their own element of the aligned block of 32 that holds `lead`. Only the
 * word set asks for the leader's offset within an element. */
FLAT uint32_t lanes_in_block(const Lanes *address, uint32_t lead, unsigned width) {
    uint32_t ignored = width == 2;
    uint32_t base = lead & ~(31 * width) & ~ignored;
    return LANES_WHERE((address->part[p] & ~ignored) == base + PART_NUMBERS(p) * width);
}

FLAT bool joins_leader(uint32_t set, uint32_t leader) {
    return set & leader && set != leader;
}

/* Each port offers its lower lane first, and each bank takes its lowest offering port. */
FLAT unsigned bank_cycles(const Lanes *address, uint32_t pending) {
    uint32_t lead = address->lane[lowest(pending)] - 4 * lowest(pending);
    if (!(pending & ~LANES_WHERE(address->part[p] == lead + 4 * PART_NUMBERS(p))))
        return pending & pending >> BANKS ? 2 : 1;

    uint32_t of_bank[BANKS];
    unsigned banks = 0, cycles = 0;
    for (uint32_t left = pending; left; left &= ~of_bank[banks++]) {
        uint32_t bank = address->lane[lowest(left)] & 0x3c;
        of_bank[banks] = left & LANES_WHERE((address->part[p] & 0x3c) == bank);
    }
    if (banks == 1)
        return size_of(pending);
    for (; pending; cycles++) {
        uint32_t offered = pending & ~(pending << BANKS);
        for (unsigned bank = 0; bank < banks; bank++) {
            uint32_t lanes = offered & of_bank[bank];
            uint32_t ports = (lanes | lanes >> BANKS) & LOW_HALF, port = ports & -ports;
            pending &= ~(lanes & (port | port << BANKS));
        }
    }
    return cycles;
}

VECTORIZED static void form_passes(MemoryRequest *request, const Lanes *address, uint32_t pending,
                                   unsigned width, bool is_load) {
    /* Only a lane that is at its own element can lead a block. */
    uint32_t in_place = LANES_WHERE((address->part[p] >> 2 & 31) == PART_NUMBERS(p));
    if (width < 4)
        in_place |= LANES_WHERE((address->part[p] >> width / 2 & 31) == PART_NUMBERS(p));
    unsigned count = 0;
    while (pending) {
        uint32_t leader = pending & -pending, lead = address->lane[lowest(pending)], served;
        unsigned pass = 1;
        if (lead - SIM_SHARED < SIM_SHARED_BYTES) {
            served = pending & LANES_WHERE(address->part[p] - SIM_SHARED < SIM_SHARED_BYTES);
            bool is_broadcast = is_load && !(served & ~lanes_at(address, lead));
            pass = PASS_SRAM + (is_broadcast ? 1 : bank_cycles(address, served));
        } else if (!joins_leader(in_place & pending, leader)) {
            served = lanes_at(address, lead);
        } else if (served = pending & lanes_in_block(address, lead, 4),
                   joins_leader(served, leader)) {
            pass = 2;
        } else {
            served = width == 4 ? 0 : pending & lanes_in_block(address, lead, width);
            if (!joins_leader(served, leader))
                served = pending & lanes_at(address, lead);
        }
        request->passes[count++] = pass;
        pending &= ~served;
    }
    request->count = count;
}

void cudac2c_sim_coalesce(MemoryRequest *request, const Lanes *address, uint32_t active,
                          unsigned width, bool is_load) {
    form_passes(request, address, active, width, is_load);
}
