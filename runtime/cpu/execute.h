/* Running a kernel's translation. runtime/api/device.h declares cudac2c_run_kernel. */
#ifndef RUNTIME_CPU_EXECUTE_H
#define RUNTIME_CPU_EXECUTE_H

#include "runtime/api/device.h"

/* Whether the launch is no larger than the one that the kernel was translated for. */
bool cudac2c_is_within_bounds(const Cudac2cKernel *kernel, const Cudac2cLaunch *launch);

/* Gives cudac2c_run_kernel a way to run kernels that have no host code. */
typedef cudaError_t Cudac2cSimulator(const Cudac2cModule *module, const Cudac2cKernel *kernel,
                                     const Cudac2cLaunch *launch);
void cudac2c_set_simulator(Cudac2cSimulator *simulate);

/* Reports a failed assertion, or __trap() when `condition` is NULL. */
void cudac2c_print_abort(const char *kernel, const char *condition, const char *file, unsigned line,
                         const char *function);

#endif
