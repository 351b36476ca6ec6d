/* How SIMTight serves one memory instruction of a warp: as passes to DRAM or the SRAM's banks. */
#ifndef RUNTIME_SIM_COALESCE_H
#define RUNTIME_SIM_COALESCE_H

#include "runtime/sim/lanes.h"

#include <stdbool.h>

/* A pass is its beats of DRAM, or this plus its cycles in the banks. */
enum { PASS_SRAM = 64 };

typedef struct {
    uint8_t passes[LANES];
    uint8_t count, served;
    uint8_t warp;
    bool has_reply;
} MemoryRequest;

/* Fills in the passes for accesses of `width` bytes at physical addresses. */
void cudac2c_sim_coalesce(MemoryRequest *request, const Lanes *address, uint32_t active,
                          unsigned width, bool is_load);

#endif
