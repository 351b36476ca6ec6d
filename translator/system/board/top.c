/* Writes the module round a system that a host reaches over a serial line. */
#include "cudac2c/system.h"
#include "synthesizer/shell/shell.h"
#include "translator/emit/snippet.h"
#include "translator/system/board/board.h"

#include <inttypes.h>
#include <math.h>

/* Of the ULX3S's oscillator, and of the PLL that multiplies it. */
enum { INPUT_MEGAHERTZ = 25, VCO_MEGAHERTZ = 600, MOST_MEGAHERTZ = 400, MOST_DIVISOR = 5 };

/* A board that is only simulated has the fastest line, and a memory that is quick to set up. */
enum { LEAST_BIT_CYCLES = 4, MOST_SIMULATED_BYTES = 16 << 20 };

enum { DATA = -1, STROBES = -2 };

/* The signals of a memory port that cudac2c_block_memory has. */
static const struct {
    const char *name;
    int bits;
} SIGNALS[] = {
    {"ARVALID", 1}, {"ARREADY", 1},  {"ARADDR", 64}, {"ARLEN", 8},    {"RVALID", 1},
    {"RREADY", 1},  {"RDATA", DATA}, {"RLAST", 1},   {"AWVALID", 1},  {"AWREADY", 1},
    {"AWADDR", 64}, {"WVALID", 1},   {"WREADY", 1},  {"WDATA", DATA}, {"WSTRB", STROBES},
    {"WLAST", 1},   {"BVALID", 1},   {"BREADY", 1},
};

typedef struct {
    unsigned multiplier, divisor;
} Ratio;

static double megahertz_of(Ratio ratio) {
    return (double)INPUT_MEGAHERTZ * ratio.multiplier / ratio.divisor;
}

static Ratio best_ratio(double wanted) {
    Ratio best = {0, 1};
    for (unsigned divisor = 1; divisor <= MOST_DIVISOR; divisor++) {
        double most = fmin(wanted, MOST_MEGAHERTZ) * divisor / INPUT_MEGAHERTZ;
        Ratio ratio = {(unsigned)(most + 1e-6), divisor};
        best = megahertz_of(ratio) > megahertz_of(best) ? ratio : best;
    }
    return best;
}

double reachable_megahertz(double wanted) {
    double megahertz = megahertz_of(best_ratio(wanted));
    return megahertz >= INPUT_MEGAHERTZ ? megahertz : 0;
}

double bit_cycles(const Mounting *mounting) {
    return mounting->board->family == FAMILY_ECP5 ? 1e6 * mounting->megahertz / CUDAC2C_BAUD
                                                  : LEAST_BIT_CYCLES;
}

static const char *number(Arena *arena, double value) {
    return arena_printf(arena, "%.10g", value);
}

static const char *clock_source(Arena *arena, const Mounting *mounting) {
    if (mounting->board->family != FAMILY_ECP5)
        return snippet_text(arena, "board_direct_clock", NULL);
    Ratio ratio = best_ratio(mounting->megahertz);
    double output_divisor = round(VCO_MEGAHERTZ / mounting->megahertz);
    return snippet_text(arena, "board_pll",
                        BLANKS({"megahertz", number(arena, mounting->megahertz)},
                               {"divisor", number(arena, ratio.divisor)},
                               {"multiplier", number(arena, ratio.multiplier)},
                               {"output_divisor", number(arena, output_divisor)},
                               {"phase", number(arena, floor(output_divisor / 2))}));
}

typedef struct {
    Text wires, masters, slaves;
} Wiring;

static void wire_memory(Wiring *wiring, const System *system) {
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        const char *name = SIGNALS[i].name;
        unsigned bits = SIGNALS[i].bits == DATA      ? system->bits
                        : SIGNALS[i].bits == STROBES ? system->bits / 8
                                                     : (unsigned)SIGNALS[i].bits;
        text_directive(&wiring->wires, "    wire [%u:0] memory_%s;", system->ports * bits - 1,
                       name);
        text_directive(&wiring->slaves, "        .%s(memory_%s),", name, name);
        for (unsigned port = 0; port < system->ports; port++)
            text_directive(&wiring->masters, "        .m_axi_memory%u_%s(memory_%s[%u+:%u]),", port,
                           name, name, port * bits, bits);
    }
    for (unsigned port = 0; port < system->ports; port++)
        for (const char *channel = "RB"; *channel; channel++)
            text_directive(&wiring->masters,
                           "        .m_axi_memory%u_%cID(1'b0), .m_axi_memory%u_%cRESP(2'b00),",
                           port, *channel, port, *channel);
}

const char *board_verilog(const Mounting *mounting) {
    const Build *build = mounting->plan->build;
    const System *system = &mounting->plan->system;
    Arena *arena = build->arena;
    Wiring wiring = {{arena}, {arena}, {arena}};
    wire_memory(&wiring, system);
    double bytes = fmin((double)mounting->board->memory_bytes, MOST_SIMULATED_BYTES);
    const char *top = snippet_text(
        arena, "board_top",
        BLANKS({"module", BOARD_MODULE}, {"system", system->name},
               {"clock", clock_source(arena, mounting)}, {"bytes", number(arena, bytes)},
               {"step", number(arena, round(65536 / bit_cycles(mounting)))},
               {"last_address_bit", number(arena, system->outside.address_bits - 1)},
               {"bits", number(arena, system->bits)}, {"ports", number(arena, system->ports)},
               {"wires", text_string(&wiring.wires)}, {"masters", text_string(&wiring.masters)},
               {"slaves", text_string(&wiring.slaves)}));
    const char *fixed =
        fixed_modules(top, arena_printf(arena, "%s/" SYNTHESIZER_HOME, build->prefix), build->diag);
    return fixed ? arena_printf(arena, "%s%s", top, fixed) : NULL;
}
