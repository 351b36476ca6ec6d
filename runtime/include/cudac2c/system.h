/* The contract between a system, which is all of a program's kernels as one design, and the runtime
 * that drives it. `cudac2c system` writes the tables. docs/systems.md describes the registers. */
#ifndef CUDAC2C_SYSTEM_H
#define CUDAC2C_SYSTEM_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The dispatcher's registers. The first four are those of ap_ctrl_hs. */
enum {
    CUDAC2C_SYSTEM_CONTROL = 0x00,
    CUDAC2C_SYSTEM_GLOBAL_INTERRUPT = 0x04,
    CUDAC2C_SYSTEM_INTERRUPT_ENABLE = 0x08,
    CUDAC2C_SYSTEM_INTERRUPT_STATUS = 0x0c,
    CUDAC2C_SYSTEM_RESULT = 0x10,
    CUDAC2C_SYSTEM_CYCLES = 0x14,
    CUDAC2C_SYSTEM_KERNEL = 0x18,
    CUDAC2C_SYSTEM_PARTS = 0x1c,
    CUDAC2C_SYSTEM_BASE = 0x20, /* 64 bits */
    CUDAC2C_SYSTEM_PAGES = 0x28,
    CUDAC2C_SYSTEM_IDENTITY = 0x30, /* 64 bits */
};

/* Cores see the device's memory at addresses from 0, and may use all of it but the first page. */
enum { CUDAC2C_PAGE_BYTES = 4096, CUDAC2C_MOST_PAGES = (1 << 20) - 1 };

typedef struct {
    uint32_t offset, bytes; /* of its registers */
    uint8_t is_address, is_written;
} Cudac2cCoreArgument;

/* What the cores of one kernel have in common. Offsets are the system's. */
typedef struct {
    uint32_t number, cores;
    size_t argument_count;
    const Cudac2cCoreArgument *arguments;
    uint32_t parts_offset;     /* 0 if a core runs a whole launch */
    uint64_t threads_per_part; /* that make it long enough to be worth handing out */
} Cudac2cCores;

/* One piece of memory that is contiguous for the device, and begins at a page. */
typedef struct {
    uint64_t address, bytes;
} Cudac2cDeviceMemory;

struct Cudac2cSystem;

/* A way to reach a system. Each call gives 0; or prints why it failed, and gives CUDA's error. None
 * waits for ever. Calls come from one thread at a time. */
typedef struct {
    const char *name;
    /* `where` is what follows the colon in CUDAC2C_DEVICE=NAME:WHERE, or NULL. */
    int (*open)(const struct Cudac2cSystem *system, const char *where, Cudac2cDeviceMemory *memory);
    int (*read)(uint32_t offset, uint32_t *word);
    int (*write)(uint32_t offset, uint32_t word);
    /* These take an offset into the memory, and synchronize any cache. */
    int (*upload)(uint64_t offset, const void *from, size_t bytes);
    int (*download)(uint64_t offset, void *to, size_t bytes);
    /* Returns when the system may have interrupted, and within about a second in any case. */
    int (*wait)(void);
} Cudac2cBackend;

extern const Cudac2cBackend cudac2c_verilator_backend, cudac2c_serial_backend, cudac2c_uio_backend,
    cudac2c_xrt_backend;

enum { CUDAC2C_BAUD = 3000000 }; /* of a serial line */

typedef struct Cudac2cSystem {
    const char *name;  /* of its top module */
    uint64_t identity; /* a hash of its Verilog */
    uint32_t register_bytes;
    const Cudac2cModule *const *modules;   /* one for each kernel, and then NULL */
    const Cudac2cBackend *const *backends; /* the default first, and NULL last */
    void *simulated;                       /* its Cudac2cDesign, or NULL */
} Cudac2cSystem;

extern const Cudac2cSystem cudac2c_system;

/* These are for the kernels' launchers. The first says which fact a launch breaks, if any. */
enum { CUDAC2C_SYSTEM_REFUSAL = 719 }; /* cudaErrorLaunchFailure */
int cudac2c_system_refuses(const Cudac2cAssumptions *assumed, int code);
int cudac2c_system_launch(const Cudac2cCores *cores, const void *const *arguments);

/* If this variable names a file, a simulated system writes a line there for each of its kernels,
 * and then for each of its probes: a count of launches or of cycles, and of cycles. */
#define CUDAC2C_SYSTEM_TOTALS "CUDAC2C_SYSTEM_TOTALS"

#ifdef __cplusplus
}
#endif

#endif
