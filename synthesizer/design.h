/* A synthesized design, as the simulator, the projects and the reports see it.
 *
 * The synthesizer makes a core, `NAME_core`. The shell, `NAME`, puts AXI4-Lite control registers
 * and an AXI4 master for each bundle round it. The core's ports are:
 *
 *   input  clk, rst            rst is synchronous and active high
 *   input  start               one cycle, while idle; the arguments then hold still until done
 *   output done                one cycle, after the last write's response
 *   input  arg_NAME            for each argument: 8 * bytes bits, as they lie in memory
 *   output result              if there is one: 8 * result_bytes bits, valid with done
 *   output probes              one bit for each Probe, the first lowest; there is at least one
 *
 * and, for a bundle B that reads, two valid/ready channels:
 *
 *   B_read_valid, B_read_ready, B_read_address[63:0], B_read_count[31:0], B_read_size[2:0]
 *   B_read_data_valid, B_read_data_ready, B_read_data[data_bits-1:0]
 *
 * and, for one that writes, three:
 *
 *   B_write_valid, B_write_ready, B_write_address[63:0], B_write_count[31:0], B_write_size[2:0]
 *   B_write_data_valid, B_write_data_ready, B_write_data[data_bits-1:0]
 *   B_write_done_valid, B_write_done_ready
 *
 * A request is for `count` adjacent items, at least one, of 2^size bytes each, from an address
 * that is a multiple of that size. An item fills the low bits of the data. Items move in the order
 * of their requests, and a write request gets one `done` once memory has answered all its bursts.
 * A write's first item comes with its request or after it.
 *
 * A core stalls as a whole, and raises its own valid and ready signals only in a cycle in which it
 * advances. So no valid or ready signal into the core may depend on one from it in the same cycle,
 * and each master must accept `queue` requests beyond those whose data, or `done`, the core has
 * taken. Memory may answer all ports in one order, so a master asks for no more than it can hold,
 * and starts no write burst whose data it lacks. */
#ifndef SYNTHESIZER_DESIGN_H
#define SYNTHESIZER_DESIGN_H

#include "ir/module.h"

/* One direction of an AXI4 master, from the options of `#pragma HLS interface`. */
typedef struct {
    bool is_used;
    unsigned max_burst;   /* beats */
    unsigned outstanding; /* bursts in flight */
    unsigned queue;
} Channel;

typedef struct {
    const char *name;   /* a Verilog identifier; its signals are m_axi_NAME_* */
    unsigned data_bits; /* a power of two, from 8 to 1024: the widest item */
    Channel read, write;
    /* `#pragma HLS cache`, on a bundle that only reads: powers of two, or 0 for none. It is
     * emptied at each start. */
    unsigned cache_lines, cache_line_bytes;
} Bundle;

/* A parameter of the top function. */
typedef struct {
    const char *name; /* as in the C; `arg_NAME` is a Verilog identifier */
    const Type *type;
    uint64_t bytes;     /* 8 for an address */
    int bundle;         /* of a pointer or an array; else -1 */
    uint64_t alignment; /* that the design assumes of an address: its port's widest item's */
} Argument;

/* A signal that simulation counts, and that says why a design has stopped. */
typedef struct {
    enum {
        PROBE_BUSY, /* the task is running */
        PROBE_WAIT, /* it is stalled, for this reason */
        PROBE_FAULT /* for one cycle: the results of this run are void, for this reason */
    } kind;
    const char *task;
    const char *reason; /* such as "read data from gmem0"; NULL for PROBE_BUSY */
    Location at;
} Probe;

typedef struct {
    const char *name;     /* the shell's module: the top function's, unless Verilog reserves that */
    const char *function; /* the top function's name */
    const char *source;   /* the C file */
    double clock_ns;
    VECTOR(Argument) arguments;
    uint64_t result_bytes; /* 0 for void */
    VECTOR(Bundle) bundles;
    VECTOR(Probe) probes;
    const char *core;                /* the Verilog of the core, and of the modules made for it */
    StringVector library_modules;    /* the fixed modules that those use, as files in verilog/ */
    StringVector repeated_modules;   /* the operators that have many instances */
    uint64_t operations;             /* in all its instances: a measure of the cost of simulating */
    uint64_t memory_bits;            /* on chip */
    const struct Hardware *hardware; /* its schedule */
    unsigned address_bits; /* of its control port, if its arguments do not decide that; else 0 */
} Design;

#endif
