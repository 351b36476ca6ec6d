/* Ties one source file's host code to its modules. The build driver writes the registration. */
#ifndef CUDAC2C_UNIT_H
#define CUDAC2C_UNIT_H

#include "module.h"

enum { CUDAC2C_MAX_TARGETS = 4 };

/* One kernel as each of its file's modules has it, in the unit's order. */
typedef struct {
    size_t count;
    const Cudac2cModule *modules[CUDAC2C_MAX_TARGETS];
    const Cudac2cKernel *kernels[CUDAC2C_MAX_TARGETS]; /* NULL where a module lacks it */
} Cudac2cVersions;

/* Runs a launch whose configuration CUDA accepts. Returns a cudaError_t. */
typedef int Cudac2cLauncher(const Cudac2cVersions *versions, const Cudac2cLaunch *launch);

typedef enum {
    CUDAC2C_ONE_TARGET,
    /* These have modules for cpu, hls and, if it is installed, simt, in that order. */
    CUDAC2C_ALL_TARGETS, /* each is a device */
    CUDAC2C_ANY_TARGET,  /* a library, which runs on whichever devices the program has */
} Cudac2cScope;

typedef struct {
    const char *id; /* the first line of the "GPU binary" that the host code registers */
    size_t module_count;
    const Cudac2cModule *modules[CUDAC2C_MAX_TARGETS];
    int shares_variables;      /* -rdc: external variables are one across files */
    Cudac2cLauncher *launcher; /* NULL runs the device's kernel */
    Cudac2cScope scope;
    const char *managed, *managed_end; /* its program's or library's __managed__ variables */
} Cudac2cUnit;

/* Called by a constructor that runs before the host code's own. */
void cudac2c_register_unit(const Cudac2cUnit *unit);

/* Likewise, for a file that needs a later compute capability than 70. The devices then report it.
 */
void cudac2c_require_architecture(int capability);

/* A verifying program has two modules to a unit: the target's, then the reference's. Its
 * constructors call the first of these, of which only one call counts, and its launcher is the
 * second. */
void cudac2c_begin_verifying(const char *target);
Cudac2cLauncher cudac2c_launch_verified;

#endif
