/* What a simulated kernel asks of the host: printf, a failed assertion, malloc and free. */
#ifndef RUNTIME_SIMT_HOST_CALLS_H
#define RUNTIME_SIMT_HOST_CALLS_H

#include "runtime/api/device.h"
#include "runtime/sim/sim.h"

typedef struct {
    const char *kernel_name;
    cudaError_t error; /* set, and reported, if a call ends the launch */
} HostCallState;

/* Its data is a HostCallState. */
Cudac2cSimHostCall cudac2c_serve_host_call;

#endif
