/* Estimates the cells of a system's dispatcher, adapters, links and ports, on the high side. */
#include "synthesizer/shell/shell.h"
#include "synthesizer/system/system.h"

#include <math.h>

enum { REQUEST_BITS = 40, BRAM_BITS = 18 * 1024 };

/* For each bit: of a shallow FIFO, and of one more input to a multiplexer. */
static const double STORED = 0.7, CHOSEN = 0.45;

static double flit_bits(const System *system, bool reads, bool writes) {
    return reads * (system->bits + REQUEST_BITS) + writes * (1.125 * system->bits + REQUEST_BITS);
}

Area interconnect_area(const System *system) {
    double bits = system->bits;
    Area area = {650, 560};
    FOR_ITEMS(const SystemKernel, kernel, system->kernels) {
        area.luts += 35 * kernel->cores;
        area.flip_flops += 6 * kernel->cores;
    }
    FOR_ITEMS(const Master, master, system->masters) {
        const Bundle *bundle = bundle_of(system, master);
        bool reads = bundle->read.is_used, writes = bundle->write.is_used;
        bool packs = bus_bits(bundle) < system->bits;
        area.luts += CHOSEN * (reads * REQUEST_BITS + flit_bits(system, false, writes)) +
                     writes * 50 + packs * (reads * (bits + 70) + writes * (0.6 * bits + 40));
        area.flip_flops += 8 + packs * (reads * 30 + writes * 1.125 * bits);
    }
    FOR_EACH(const Link, link, system->links) {
        area.luts +=
            STORED * flit_bits(system, link->reads, link->writes) +
            CHOSEN * (link->reads * REQUEST_BITS + flit_bits(system, false, link->writes)) +
            25 * (link->reads + link->writes);
        area.flip_flops += 12 * (link->reads + link->writes);
    }
    for (unsigned port = 0; port < system->ports; port++) {
        const Bundle *bundle = &system->outside.bundles.at[port];
        double beats = cache_beats(system, port);
        area.luts += STORED * flit_bits(system, bundle->read.is_used, bundle->write.is_used) +
                     200 * (bundle->read.is_used + bundle->write.is_used) +
                     (beats ? bits + 300 : 0);
        area.flip_flops += 60 + (beats ? bits + 250 : 0);
        area.brams += beats ? ceil(beats * (bits + 32) / BRAM_BITS) + 2 : 0;
    }
    return area;
}
