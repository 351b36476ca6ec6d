/* The files for AMD's tools: a Zynq's block design and device-tree overlay, or a card's kernel. */
#include "translator/emit/snippet.h"
#include "translator/system/board/board.h"

#include <inttypes.h>
#include <math.h>

enum { LEAST_REGISTER_BYTES = 0x10000, XRT_REGISTER_BYTES = 0x10000, FIRST_AFI_PAGE = 0xf8008 };

static const char *hexadecimal(Arena *arena, uint64_t number) {
    return arena_printf(arena, "0x%" PRIx64, number);
}

/* Linux sets the width of each of a Zynq-7000's HP ports. */
static const char *port_nodes(Arena *arena, unsigned ports) {
    const char *nodes = "";
    for (unsigned port = 0; port < ports; port++)
        nodes = arena_printf(
            arena, "%s%s", nodes,
            snippet_text(arena, "zynq_port_node",
                         BLANKS({"address", arena_printf(arena, "%x000", FIRST_AFI_PAGE + port)})));
    return nodes;
}

static void add_snippets(Arena *arena, BoardFiles *files, const char *name,
                         const char *const *snippets, Blank *blanks) {
    const char *text = "";
    for (; *snippets; snippets++)
        text = arena_printf(arena, "%s%s%s", text, *text ? "\n" : "",
                            snippet_text(arena, *snippets, blanks));
    PUSH(arena, *files, ((OutputFile){name, text_contents(text)}));
}

#define SNIPPETS(...) ((const char *const[]){__VA_ARGS__, NULL})

Status add_vivado_files(const Mounting *mounting, BoardFiles *files) {
    const Board *board = mounting->board;
    const Plan *plan = mounting->plan;
    Arena *arena = plan->build->arena;
    bool is_zynq = board->family == FAMILY_ZYNQ;
    double range = fmax(LEAST_REGISTER_BYTES, ldexp(1, (int)plan->system.outside.address_bits));
    if (board->family == FAMILY_ALVEO && range > XRT_REGISTER_BYTES)
        return conclude_failed("the system has more registers than the 64 KiB that XRT reaches; "
                               "name fewer kernels with --kernel");
    Blank *blanks =
        BLANKS({"board", board->name}, {"system", plan->system.name},
               {"part", board->part ? board->part : plan->device->part},
               {"vendor_name", board->vendor_name}, {"bank", board->bank ? board->bank : ""},
               {"sources", verilog_files(plan) + 1},
               {"ports", arena_printf(arena, "%u", plan->system.ports)},
               {"megahertz", arena_printf(arena, "%g", mounting->megahertz)},
               {"hertz", arena_printf(arena, "%.0f", 1e6 * mounting->megahertz)},
               {"address", is_zynq ? "43c00000" : "a0000000"},
               {"range", hexadecimal(arena, (uint64_t)range)},
               {"memory_bytes", hexadecimal(arena, board->memory_bytes)},
               {"architecture", is_zynq ? "zynq" : "zynqmp"},
               {"port_nodes", port_nodes(arena, plan->system.ports)});
    if (board->family == FAMILY_ALVEO) {
        add_snippets(arena, files, "vivado.tcl", SNIPPETS("vivado_core", "vivado_kernel"), blanks);
        add_snippets(arena, files, "link.cfg", SNIPPETS("vitis_link"), blanks);
        return STATUS_OK;
    }
    add_snippets(arena, files, "vivado.tcl",
                 SNIPPETS("vivado_core", "vivado_project",
                          is_zynq ? "vivado_zynq" : "vivado_zynqmp", "vivado_design"),
                 blanks);
    add_snippets(arena, files, "system.dtso", SNIPPETS(is_zynq ? "zynq_overlay" : "zynqmp_overlay"),
                 blanks);
    return STATUS_OK;
}
