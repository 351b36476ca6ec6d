/* What a program that drives a system adds to the runtime. In any other, its address is NULL. */
#ifndef RUNTIME_API_ACCELERATOR_H
#define RUNTIME_API_ACCELERATOR_H

#include "runtime/api/device.h"

typedef struct {
    /* Gives the unit that is to be registered in this one's place. */
    const Cudac2cUnit *(*adopt)(const Cudac2cUnit *unit);
    /* Runs a launch in hardware, or else by `run_here`. Needs: the lock. */
    cudaError_t (*run)(const Cudac2cModule *module, const Cudac2cKernel *kernel,
                       const Cudac2cLaunch *launch,
                       cudaError_t (*run_here)(const Cudac2cModule *, const Cudac2cKernel *,
                                               const Cudac2cLaunch *));
    /* The runtime is about to read this memory, or has just written it. */
    cudaError_t (*before_reading)(const void *start, size_t bytes);
    cudaError_t (*after_writing)(const void *start, size_t bytes);
} Accelerator;

extern const Accelerator cudac2c_accelerator __attribute__((weak));

#endif
