/* Running a kernel's translation. runtime/api/device.h declares cudac2c_run_kernel. */
#ifndef RUNTIME_CPU_EXECUTE_H
#define RUNTIME_CPU_EXECUTE_H

#include "runtime/api/device.h"

/* Whether the launch is no larger than the one that the kernel was translated for. */
bool cudac2c_is_within_bounds(const Cudac2cKernel *kernel, const Cudac2cLaunch *launch);

#endif
