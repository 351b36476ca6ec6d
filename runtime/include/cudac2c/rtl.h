/* The contract between a design's Verilated model and the simulator. The build driver writes the
 * tables, and a bench that ties the design's ports to the pins. */
#ifndef CUDAC2C_RTL_H
#define CUDAC2C_RTL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Pins. Each signal starts a word, and has its AXI name. The bench has a register on every input,
 * so an input that is set before a clock edge holds for the cycle after it. */

enum { CUDAC2C_MAX_BUS_BYTES = 128 };

typedef struct {
    uint32_t VALID, ADDR[2], LEN, SIZE, BURST, ID;
} Cudac2cAddressPins;

typedef struct {
    uint32_t VALID, LAST, STRB[CUDAC2C_MAX_BUS_BYTES / 32], DATA[CUDAC2C_MAX_BUS_BYTES / 4];
} Cudac2cWritePins;

typedef struct {
    Cudac2cAddressPins AR, AW;
    Cudac2cWritePins W;
    uint32_t BREADY, RREADY;
} Cudac2cMasterOutputs;

typedef struct {
    uint32_t ARREADY, AWREADY, WREADY, BVALID, RVALID, RLAST, RDATA[CUDAC2C_MAX_BUS_BYTES / 4];
} Cudac2cMasterInputs;

typedef struct {
    uint32_t ap_rst_n, AWVALID, AWADDR, WVALID, WDATA, WSTRB, BREADY, ARVALID, ARADDR, RREADY;
} Cudac2cControlInputs;

typedef struct {
    uint32_t interrupt, AWREADY, WREADY, BVALID, BRESP, ARREADY, RVALID, RDATA, RRESP;
} Cudac2cControlOutputs;

typedef struct {
    void *instance;
    Cudac2cControlInputs *inputs;         /* then those of each master */
    const Cudac2cControlOutputs *outputs; /* likewise, and then the probes */
    const void *state;                    /* every register and RAM */
    size_t state_bytes;
} Cudac2cCircuit;

typedef struct {
    /* Registers and RAMs start with random bits. `waveform` is a file to write, or NULL. */
    Cudac2cCircuit (*create)(int seed, const char *waveform);
    void (*tick)(void *instance);
    void (*flush)(void *instance); /* its waveform */
    void (*destroy)(void *instance);
} Cudac2cModel;

/* Tables. */

typedef struct {
    const char *name;
    uint32_t offset, bytes; /* of its registers */
    uint32_t alignment;     /* that an address must have; 0 for any other value */
} Cudac2cRegister;

typedef struct {
    const char *name;
    uint32_t bus_bytes;
    uint32_t line_bytes; /* of its cache; 0 if it has none */
} Cudac2cMaster;

typedef struct {
    enum { CUDAC2C_PROBE_BUSY, CUDAC2C_PROBE_WAIT, CUDAC2C_PROBE_FAULT } kind;
    const char *task, *reason;
    const char *where; /* "file:line" */
} Cudac2cProbe;

/* What is zero comes from the environment, or else has its default. */
typedef struct {
    uint64_t memory_width, memory_latency;
    uint64_t stall_seed; /* for random stalls on every channel */
    const char *waveform;
} Cudac2cRtlSettings;

#define CUDAC2C_MEMORY_WIDTHS "a power of two from 8 to 1024 bits"
#define CUDAC2C_MEMORY_LATENCIES "from 1 to 100000 cycles"

enum { CUDAC2C_DEFAULT_MEMORY_WIDTH = 128, CUDAC2C_DEFAULT_MEMORY_LATENCY = 40 };

static inline int cudac2c_is_memory_width(uint64_t bits) {
    return bits >= 8 && bits <= 1024 && (bits & (bits - 1)) == 0;
}

static inline int cudac2c_is_memory_latency(uint64_t cycles) {
    return cycles >= 1 && cycles <= 100000;
}

typedef struct {
    const char *name;
    const Cudac2cModel *model;
    Cudac2cRtlSettings settings;
    size_t argument_count;
    const Cudac2cRegister *arguments;
    Cudac2cRegister result;
    size_t master_count;
    const Cudac2cMaster *masters;
    size_t probe_count;
    const Cudac2cProbe *probes;
    struct Cudac2cSimulation *simulation; /* the runtime's; it lasts from one call to the next */
    int has_own_channels;                 /* each master has a channel of the memory to itself */
} Cudac2cDesign;

/* Calls. `arguments` has the address of each. */

/* Runs a kernel's top function. Gives its result, or says why it stopped and gives CUDA's error. */
int cudac2c_rtl_launch(Cudac2cDesign *design, const void *const *arguments);
/* Runs a testbench's call, in a program that has AddressSanitizer. A failure ends the program. */
void cudac2c_rtl_call(Cudac2cDesign *design, const void *const *arguments, void *result);

/* If this variable names a file, each call adds a line to it: its cycles, or why it failed. */
#define CUDAC2C_RTL_JOURNAL "CUDAC2C_RTL_JOURNAL"

#ifdef __cplusplus
}
#endif

#endif
