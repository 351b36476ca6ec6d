/* Says why a run stopped: the source line, the cause, the thread and its pc, then the remedy. */
#include "runtime/sim/machine.h"

#include <inttypes.h>
#include <stdarg.h>

static void print_thread(FILE *text, const Cudac2cSim *sim, const Warp *warp, unsigned lane) {
    if (warp->number == CPU) {
        fputs("on the CPU", text);
        return;
    }
    if (sim->kernel.grid) {
        Cudac2cExtent t = cudac2c_sim_thread_index(&sim->kernel, warp, lane);
        Cudac2cExtent b = cudac2c_sim_block_index(&sim->kernel, warp);
        fprintf(text, "in thread (%u,%u,%u) of block (%u,%u,%u)", t.x, t.y, t.z, b.x, b.y, b.z);
    } else {
        fprintf(text, "in thread %u (warp %u, lane %u)", warp->number * LANES + lane, warp->number,
                lane);
    }
    fprintf(text, " of kernel '%s'", sim->kernel.stats->name);
}

void cudac2c_sim_report(Cudac2cSim *sim, const Warp *warp, unsigned lane, const char *remedy,
                        const char *format, ...) {
    FILE *text = fmemopen(sim->error, sizeof sim->error - 1, "w");
    if (!text)
        return;
    SourceLine at = cudac2c_sim_line_at(sim, warp->pc);
    if (at.file)
        fprintf(text, "%s%s%s:%u: error: ", at.folder, *at.folder ? "/" : "", at.file, at.line);
    else
        fputs("cudac2c: error: ", text);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(text, format, arguments);
    va_end(arguments);
    fputs(", ", text);
    print_thread(text, sim, warp, lane);
    fprintf(text, " at pc 0x%08x", warp->pc);
    if (remedy)
        fprintf(text, "\nnote: %s", remedy);
    fclose(text);
}

void cudac2c_sim_stop_runaway(Cudac2cSim *sim, const Warp *warp) {
    bool starves = warp->active != warp->live;
    STOP(sim, warp, lowest(warp->active | 1ull << 31),
         starves ? "other lanes of its warp wait for this one, so if it waits for them, that is a "
                   "deadlock; if it only needs longer, raise --cycle-limit"
                 : "look for an endless loop, or raise --cycle-limit",
         "still running after %" PRIu64 " cycles", sim->options.cycle_limit);
}

void cudac2c_sim_stop_deadlock(Cudac2cSim *sim) {
    Warp *warp = &sim->warps[lowest(sim->kernel.live)];
    for (uint64_t left = sim->kernel.live; left && !warp->at_warp_op; left &= left - 1)
        if (sim->warps[lowest(left)].at_warp_op)
            warp = &sim->warps[lowest(left)];
    unsigned lane = lowest(warp->at_warp_op ? warp->at_warp_op : warp->at_barrier);
    warp->pc = warp->pcs.lane[lane] - 4;
    if (warp->at_warp_op)
        STOP(sim, warp, lane, "every lane in the mask must reach a warp operation with that mask",
             "this warp operation can never be met");
    STOP(sim, warp, lane, "every warp of a block must reach each barrier, or use extended mode",
         "this barrier can never be met");
}
