/* Each source file's kernels are an executable with a simulator of its own. */
#ifndef RUNTIME_SIMT_PROGRAM_H
#define RUNTIME_SIMT_PROGRAM_H

#include "runtime/api/device.h"
#include "runtime/sim/sim.h"

/* The module's simulator, with its executable in the window. */
Cudac2cSim *cudac2c_load_simulator(const Cudac2cModule *module);

/* launch.c */
cudaError_t cudac2c_simulate_kernel(const Cudac2cModule *module, const Cudac2cKernel *kernel,
                                    const Cudac2cLaunch *launch);

#endif
