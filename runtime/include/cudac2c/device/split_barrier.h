/* A barrier whose arrival and wait are apart: cuda::barrier, and the __mbarrier functions. Threads
 * count their arrivals with atomics, and wait in a loop for the phase to change. */
#ifndef CUDAC2C_DEVICE_SPLIT_BARRIER_H
#define CUDAC2C_DEVICE_SPLIT_BARRIER_H

#include "all.h"

namespace cudac2c {

struct NoCompletion {
    CUDAC2C_WRAPPER void operator()() const {}
};

struct SplitBarrier {
    unsigned expected, pending, phase;

    CUDAC2C_WRAPPER void reset(unsigned count) {
        expected = pending = count;
        phase = 0;
    }
    CUDAC2C_WRAPPER unsigned current_phase() const {
        return atomicAdd(const_cast<unsigned *>(&phase), 0u);
    }
    /* Gives the phase that it arrived in. The last to arrive begins the next. */
    template <class Completion>
    CUDAC2C_WRAPPER unsigned arrive(unsigned count, Completion &&complete) {
        unsigned arrived_in = current_phase();
        __threadfence();
        if (atomicSub(&pending, count) == count) {
            __threadfence();
            complete();
            atomicExch(&pending, atomicAdd(&expected, 0u));
            __threadfence();
            atomicAdd(&phase, 1u);
        }
        return arrived_in;
    }
    CUDAC2C_WRAPPER void drop() {
        atomicSub(&expected, 1u);
    }
    /* `bits` are those of the phase that count. */
    CUDAC2C_WRAPPER bool has_ended(unsigned awaited, unsigned bits = ~0u) const {
        bool ended = ((current_phase() ^ awaited) & bits) != 0;
        __threadfence();
        return ended;
    }
    CUDAC2C_WRAPPER void wait(unsigned awaited, unsigned bits = ~0u) const {
        while (((current_phase() ^ awaited) & bits) == 0) {
        }
        __threadfence();
    }
};

} // namespace cudac2c

#endif
