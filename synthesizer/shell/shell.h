/* The shell round a core: AXI4-Lite control registers, and an AXI4 master for each bundle.
 *
 * Its module is `design->name`, and its ports have the names that Vitis HLS gives them:
 *
 *   input  ap_clk, ap_rst_n       the reset is synchronous and active low
 *   output interrupt              Verilator's C++ calls it __SYM__interrupt
 *   output probes                 the core's, only if PROBES_MACRO is defined
 *
 *   s_axi_control_   input  AWVALID AWADDR  WVALID WDATA[31:0] WSTRB[3:0]  BREADY
 *                           ARVALID ARADDR  RREADY
 *                    output AWREADY  WREADY  BVALID BRESP[1:0]
 *                           ARREADY  RVALID RDATA[31:0] RRESP[1:0]
 *
 *   m_axi_NAME_      output AWVALID AWADDR[63:0] AWID AWLEN[7:0] AWSIZE[2:0] AWBURST[1:0] AWLOCK
 *                           AWCACHE[3:0] AWPROT[2:0] AWQOS[3:0], and the same for AR
 *                           WVALID WDATA WSTRB WLAST  BREADY  RREADY
 *                    input  AWREADY  WREADY  BVALID BID BRESP[1:0]
 *                           ARREADY  RVALID RID RDATA RRESP[1:0] RLAST
 *
 * A control address has control_address_bits() bits, and a master's data bus_bits(). Every master
 * has all five channels; those of a direction that it does not use stay idle. Its ID is 0, and its
 * bursts are INCR, of whole beats, from addresses aligned to a beat. So it reads the whole beat, or
 * the whole cache line, that holds an item, and it writes only the bytes that WSTRB names.
 * No output depends on an input in the same cycle. */
#ifndef SYNTHESIZER_SHELL_SHELL_H
#define SYNTHESIZER_SHELL_SHELL_H

#include "synthesizer/design.h"

#define PROBES_MACRO "CUDAC2C_PROBES"
/* Below the prefix. It holds the folders verilog/ and arithmetic/. */
#define SYNTHESIZER_HOME "lib/cudac2c/synthesizer"

/* Offsets of the 32-bit registers of the `ap_ctrl_hs` protocol. */
enum {
    REGISTER_CONTROL = 0x00,
    REGISTER_GLOBAL_INTERRUPT = 0x04, /* bit 0 enables the line */
    REGISTER_INTERRUPT_ENABLE = 0x08, /* bit 0 for done, bit 1 for ready */
    REGISTER_INTERRUPT_STATUS = 0x0c, /* the same bits; writing 1 toggles one */
    REGISTER_RESULT = 0x10            /* if there is one; then come the arguments */
};

/* Bits of REGISTER_CONTROL. The last three are ours, and hold until the next start. */
enum {
    CONTROL_START = 1 << 0,
    CONTROL_DONE = 1 << 1, /* reading clears it */
    CONTROL_IDLE = 1 << 2,
    CONTROL_READY = 1 << 3, /* likewise */
    CONTROL_AUTO_RESTART = 1 << 7,
    CONTROL_INTERRUPT = 1 << 9,
    CONTROL_BUS_ERROR = 1 << 16, /* memory answered with SLVERR or DECERR */
    CONTROL_FAULT = 1 << 17,     /* a PROBE_FAULT was raised */
    CONTROL_MISALIGNED = 1 << 18 /* an address lacks its argument's alignment */
};

/* The offset of an argument's first register, which has its lowest bytes; for the count of
 * arguments, the end of them all. */
uint64_t argument_register(const Design *design, size_t index);
unsigned control_address_bits(const Design *design);
/* The fixed module of those registers, with its parameters: the start of an instance. */
const char *control_module(Arena *arena, const Design *design);

/* The width of a master's RDATA and WDATA: its widest item's, but at least 32. */
unsigned bus_bits(const Bundle *bundle);
/* The beats of its longest burst: `max_burst`, cut to a power of two that fills at most 4 KiB. */
unsigned burst_beats(const Bundle *bundle, const Channel *channel);

/* The module `design->name` alone. */
const char *shell_verilog(Arena *arena, const Design *design);

/* Its start, up to the end of its ports; and what it drives on the signals of a master that never
 * change. */
void print_shell_ports(Arena *arena, const Design *design, FILE *out);
void print_master_ties(Arena *arena, const Design *design, const Bundle *bundle, FILE *out);

/* One self-contained file: the shell, the core, and the fixed modules that they use, directly or
 * not. Module M is read from `home`/verilog/M.v. NULL after reporting an error. */
const char *design_verilog(const Design *design, const char *home, Diagnostics *diag);
/* The fixed modules that `text` has instances of, read in the same way. */
const char *fixed_modules(const char *text, const char *home, Diagnostics *diag);

#endif
