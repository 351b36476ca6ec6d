/* SIMTight's sizes, control registers and custom instructions. */
#ifndef CUDAC2C_NOCL_MACHINE_H
#define CUDAC2C_NOCL_MACHINE_H

#include <stdint.h>

#define INLINE inline __attribute__((always_inline))

#define SIMTLogLanes 5
#define SIMTLanes 32
#define SIMTLogWarps 6
#define SIMTWarps 64
#define SIMTSRAMBanks 16

/* A warp's access coalesces only if lane 0's word is aligned so. */
#define simt_aligned __attribute__((aligned(4 * SIMTLanes)))
#define nocl_aligned simt_aligned

namespace nocl {

enum : uint32_t {
    THREADS = SIMTWarps * SIMTLanes,
    SHARED_BASE = 0xBFFF0000,
    SHARED_BYTES = 0x10000,
    CACHE_LINES = 512,
    CACHE_LINE_BYTES = 64,
};

enum Register {
    CAN_SEND_BYTE = 0x802,
    SEND_BYTE = 0x803,
    CAN_RECEIVE_BYTE = 0x804,
    RECEIVE_BYTE = 0x805,
    CAN_COMMAND = 0x820,
    START_KERNEL = 0x823,
    HAS_REPLY = 0x824,
    TAKE_REPLY = 0x825,
    SET_KERNEL_OBJECT = 0x826,
    SET_WARPS_PER_BLOCK = 0x827,
    ASK_COUNTER = 0x828,
    WARP_COMMAND = 0x830,
    KERNEL_OBJECT = 0x831,
    THREAD_ID = 0xF14,
};

enum WarpCommand { BARRIER = 0, TERMINATE_WITH_SUCCESS = 3 };

/* The hardware decodes only this form of a read. */
template <Register R>
INLINE uint32_t read() {
    uint32_t value;
    asm volatile("csrrw %0, %1, zero" : "=r"(value) : "i"(R) : "memory");
    return value;
}

template <Register R>
INLINE void write(uint32_t value) {
    asm volatile("csrrw zero, %0, %z1" : : "i"(R), "rJ"(value) : "memory");
}

template <Register R>
INLINE void await() {
    while (!read<R>()) {
    }
}

INLINE void fence() {
    asm volatile("fence rw, rw" : : : "memory");
}

/* The SIMT core does not see the CPU's data cache. */
inline void flush_cache() {
    for (uint32_t line = 0; line < CACHE_LINES; line++) {
        register uint32_t address asm("a0") = line * CACHE_LINE_BYTES;
        asm volatile(".word 0x00050008" : : "r"(address) : "memory");
    }
    fence();
}

template <Register R>
INLINE void command(uint32_t value) {
    await<CAN_COMMAND>();
    write<R>(value);
}

INLINE uint32_t reply() {
    await<HAS_REPLY>();
    return read<TAKE_REPLY>();
}

} // namespace nocl

#endif
