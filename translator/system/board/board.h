/* Boards: the files that take a system to one, and the programs that drive it and stand for it. */
#ifndef TRANSLATOR_SYSTEM_BOARD_BOARD_H
#define TRANSLATOR_SYSTEM_BOARD_BOARD_H

#include "translator/driver/cross.h"
#include "translator/system/plan.h"

#define BOARD_MODULE "cudac2c_board"
#define BOARD_FILE "board.v"
#define BITSTREAM_FILE "system.bit"

typedef enum { FAMILY_ECP5, FAMILY_ZYNQ, FAMILY_ZYNQMP, FAMILY_ALVEO } BoardFamily;

typedef struct {
    const char *name, *device;
    BoardFamily family;
    const char *part;        /* NULL for the device's usual one */
    const char *vendor_name; /* Vivado's board part, or Vitis's platform */
    const char *bank;        /* of a card's memory, as v++ names it */
    const char *compiler;    /* for its own processor; or NULL */
    uint64_t memory_bytes;   /* that kernels may have */
} Board;

/* A file's `path` is its name within the output folder. */
typedef VECTOR(OutputFile) BoardFiles;

/* A plan's place on a board. */
typedef struct {
    const Board *board;
    const Plan *plan;
    double megahertz;
    const CrossHost *host; /* NULL for this machine */
    const char *compiler;  /* that named it */
} Mounting;

/* boards.c */
const Board *board_named(const char *name); /* NULL if there is none */
const char *board_names(Arena *arena);
/* Sets the device, the room, the memory and the clock of a plan that is not yet shared out.
 * `compiler` is -ccbin, or NULL. */
Status mount_plan(const Board *board, Plan *plan, const char *compiler, Mounting *mounting);
/* The system's files of Verilog, each after a space. */
const char *verilog_files(const Plan *plan);

/* top.c. The module that has the system, a bridge to a serial line, and block RAM. It is an ECP5
 * board's top level, and stands for any other board in simulation. */
const char *board_verilog(const Mounting *mounting); /* NULL after an error */
double bit_cycles(const Mounting *mounting);
/* The fastest clock that an ECP5's PLL makes, up to this one; 0 if there is none. */
double reachable_megahertz(double wanted);

/* bitstream.c, for an ECP5 */
Status require_open_tools(Arena *arena);
void add_open_tool_files(const Mounting *mounting, BoardFiles *files);
/* Works on the files in `folder`, and prints the verdict. `timeout` is each tool's, in seconds. */
Status make_bitstream(const Mounting *mounting, const char *folder, double timeout);

/* vivado.c, for the others */
Status add_vivado_files(const Mounting *mounting, BoardFiles *files);

/* programs.c. `build` is for the cpu target. */
Status require_host_tools(const Mounting *mounting);
Status build_board_host(const Mounting *mounting, Build *build, InputVector inputs,
                        StringVector launchers, const char **program);
Status build_simulated_board(const Mounting *mounting, Build *build, const char *verilog,
                             const char **program);

#endif
