/* The limits of the device that the runtime presents: those of compute capability 7.0. */
#ifndef RUNTIME_API_PROPERTIES_H
#define RUNTIME_API_PROPERTIES_H

#include <stdbool.h>

enum {
    WARP_SIZE = 32,
    MAX_BLOCK_THREADS = 1024,
    MAX_BLOCK_Z = 64,
    MAX_GRID_X = 0x7FFFFFFF,
    MAX_GRID_Y_OR_Z = 65535,
    DEFAULT_SHARED_BYTES = 48 * 1024,
    PROCESSORS = 8,
    PROCESSOR_SHARED_BYTES = 96 * 1024,
    PROCESSOR_THREADS = 2048,
    PROCESSOR_BLOCKS = 32,
};

/* Such as 70. */
int cudac2c_architecture(void);
/* Whether its blocks can wait for each other. */
bool cudac2c_can_cooperate(int device);

#endif
