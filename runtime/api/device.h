/* The simulated device, as the API and `verify` see it: its lock, its memory and its errors. */
#ifndef RUNTIME_API_DEVICE_H
#define RUNTIME_API_DEVICE_H

#include "cuda_runtime_api.h"
#include "cudac2c/unit.h"

#include <stdbool.h>

/* One recursive lock guards the API's state. Kernels run without it, but a unit's launcher has it
 * throughout, and so may call anything here from its own thread. */
void cudac2c_lock(void);
void cudac2c_unlock(void);

typedef enum {
    REGION_DEVICE,
    REGION_MANAGED,
    REGION_PINNED,
    REGION_REGISTERED, /* cudaHostRegister */
    REGION_ARRAY,      /* a cudaArray's texels */
    REGION_VARIABLE,   /* __device__, __constant__ or __managed__ */
    REGION_DESCRIPTOR, /* a Cudac2cTexture */
} Cudac2cRegionKind;

/* Where a region's bytes are up to date, in a program whose device has memory of its own. */
typedef enum { ON_HOST, ON_BOTH, ON_DEVICE } Residence;

/* Memory that a kernel may use. Regions do not overlap, and all but registered ones and managed
 * variables are 256-byte aligned. */
typedef struct {
    unsigned char *base;
    size_t size;
    Cudac2cRegionKind kind;
    const char *name;            /* a variable's, or NULL */
    const Cudac2cLayout *layout; /* of a variable's element, or NULL */
    void *block;                 /* to free with it; NULL if the program owns the memory */
    int device;                  /* whose reset frees it */
    bool is_doomed;              /* a stream is going to free it */
    Residence residence;
} Cudac2cRegion;

/* The region that follows by address: after NULL the first, and after the last NULL. Valid while
 * the lock is held and it is not freed. */
const Cudac2cRegion *cudac2c_next_region(const Cudac2cRegion *region);
#define FOR_REGIONS(region)                                                                        \
    for (const Cudac2cRegion *region = NULL; ((region) = cudac2c_next_region(region));)
/* The one that holds `address`, or NULL. Any thread may ask while the table stays as it is. */
const Cudac2cRegion *cudac2c_find_region(const void *address);

/* For a launcher: runs one target's kernel to its end, on a large enough stack. Gives cudaSuccess,
 * or prints why not and gives:
 *   cudaErrorInvalidDeviceFunction   the target refused the kernel; nothing ran
 *   cudaErrorLaunchOutOfResources    the launch is beyond the kernel's bounds; nothing ran
 *   cudaErrorAssert, cudaErrorLaunchFailure   cudac2c_kernel_abort was called
 *   cudaErrorIllegalAddress          the kernel crashed
 * It records no error: the API does that with what the launcher returns. The last three are sticky:
 * every later call fails until cudaDeviceReset. The first two end the program with status 1. */
cudaError_t cudac2c_run_kernel(const Cudac2cModule *module, const Cudac2cKernel *kernel,
                               const Cudac2cLaunch *launch);

/* If set, it is told of each launch that gets an error code instead of running. */
extern void (*cudac2c_on_rejected_launch)(const char *kernel,
                                          const struct cudaKernelNodeParams *request,
                                          cudaError_t error);

/* Prints "cudac2c: error: ..." to standard error. */
void cudac2c_print_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
