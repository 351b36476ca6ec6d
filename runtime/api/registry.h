/* The kernels and device variables that host code registers, bound to their translations. */
#ifndef RUNTIME_API_REGISTRY_H
#define RUNTIME_API_REGISTRY_H

#include "runtime/api/context.h"

/* One source file's registration. */
typedef struct Binary Binary;

typedef struct HostKernel {
    const void *stub; /* what host code calls the kernel's address */
    const char *symbol;
    const Cudac2cUnit *unit; /* NULL if the file's device code was never linked */
    Cudac2cVersions versions;
    int max_shared_bytes, carveout; /* from cudaFuncSetAttribute; -1 if never set */
    struct HostKernel *next;
} HostKernel;

typedef struct DeviceVariable {
    const Binary *owner; /* NULL if files share it */
    const char *symbol, *name;
    void *shadow; /* the host's variable of the same name, or NULL */
    const Cudac2cLayout *layout;
    bool is_managed;
    size_t size;
    size_t copies; /* one for each target, if its file was built for several */
    unsigned char *storage[MAX_DEVICES];
    struct DeviceVariable *next;
} DeviceVariable;

/* The next kernel with that stub, or the first if `after` is NULL. Each file that instantiates a
 * template registers the one stub for its own translation. */
HostKernel *cudac2c_find_kernel(const void *stub, const HostKernel *after);

/* By its shadow's address, or by name. NULL if there is none. */
const DeviceVariable *cudac2c_find_variable(const void *symbol);

/* The current device's copy. */
unsigned char *cudac2c_storage_of(const DeviceVariable *variable);

/* Gives variables new storage with their initial values, after the device's was released. */
void cudac2c_reset_variables(void);

#endif
