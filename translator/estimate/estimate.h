/* Estimates a translated kernel's cycles and resources. Nothing here is a measurement. */
#ifndef TRANSLATOR_ESTIMATE_ESTIMATE_H
#define TRANSLATOR_ESTIMATE_ESTIMATE_H

#include "ir/module.h"
#include "translator/estimate/device.h"

typedef struct {
    const char *name;
    int64_t value;
} ScalarArgument;

/* What a pointer parameter of the entry reaches as the launch begins. */
typedef struct {
    const Var *parameter;
    const void *bytes;
    uint64_t size;
} MemoryArgument;

/* The launch that an estimate is for. Its block is the kernel's bound. */
typedef struct {
    bool for_bambu; /* else for Vitis */
    uint32_t grid[AXES];
    VECTOR(ScalarArgument) arguments;
    VECTOR(MemoryArgument) memories; /* if the launch was recorded */
} Scenario;

/* An on-chip array, or what a pointer parameter of the entry reaches. */
typedef struct {
    const Var *var;
    bool is_off_chip, is_registers;
    unsigned banks, buffers;
    Resources resources;
} Store;

typedef struct {
    const Store *store;
    bool reads, writes;
} StoreUse;

/* A function that is a task, or the entry. Its figures leave out those of the tasks that it calls.
 */
typedef struct {
    const Function *function;
    double cycles, calls;
    Resources resources;
    VECTOR(StoreUse) uses;
    bool overlaps; /* it is, or is in, a stage of a dataflow loop */
} Stage;

/* A place in the code that reads or writes off-chip memory. */
typedef struct {
    Location at;
    const Stage *stage;
    const Store *store;
    bool writes;
    const char *obstacle, *remedy; /* NULL if it is a burst */
    double bytes;                  /* over the whole launch */
} Transfer;

typedef struct {
    const Kernel *kernel;
    double cycles;
    Resources resources;
    uint64_t on_chip_bytes;
    VECTOR(Stage *) stages; /* in the order of their first calls, so the entry is first */
    VECTOR(Store *) stores;
    VECTOR(Transfer *) transfers;
    VECTOR(Location) guessed_loops; /* their trips depend on data, or on arguments not given */
} Estimate;

enum { GUESSED_TRIPS = 16 };

/* Needs: all of the passes, for the hls target. */
Estimate *estimate_kernel(Module *module, const Kernel *kernel, const Scenario *scenario);

/* The resource that the design overruns by most; RESOURCE_KINDS if it fits. */
Resource scarcest_resource(Resources needed, const Device *device);

#endif
