/* The boards that --board names, and what each leaves for a system. */
#include "translator/system/board/board.h"

#include <strings.h>

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)

static const Board BOARDS[] = {
    {"ulx3s", "ecp5-85", FAMILY_ECP5, .memory_bytes = 256 * KIB},
    {"pynq-z2", "xc7z020", FAMILY_ZYNQ, "xc7z020clg400-1", "tul.com.tw:pynq-z2:part0",
     .compiler = "arm-linux-gnueabihf-g++", 64 * MIB},
    {"kv260", "kv260", FAMILY_ZYNQMP, NULL, "xilinx.com:kv260_som:part0",
     .compiler = "aarch64-linux-gnu-g++", 256 * MIB},
    {"u50", "u50", FAMILY_ALVEO, NULL, "xilinx_u50_gen3x16_xdma_5_202210_1", "HBM[0]", NULL,
     256 * MIB},
    {"u55c", "u55c", FAMILY_ALVEO, NULL, "xilinx_u55c_gen3x16_xdma_3_202210_1", "HBM[0]", NULL,
     256 * MIB},
    {"u200", "u200", FAMILY_ALVEO, NULL, "xilinx_u200_gen3x16_xdma_2_202110_1", "DDR[0]", NULL,
     256 * MIB},
    {"u250", "u250", FAMILY_ALVEO, NULL, "xilinx_u250_gen3x16_xdma_4_1_202210_1", "DDR[0]", NULL,
     256 * MIB},
    {"u280", "u280", FAMILY_ALVEO, NULL, "xilinx_u280_gen3x16_xdma_1_202211_1", "HBM[0]", NULL,
     256 * MIB},
};

/* The shares of a device that a system may take, as our estimates count them. An ECP5's LUTs have
 * four inputs, not six, and its multipliers are narrower. A card's share is about one die's. */
static const struct {
    double luts, dsp_blocks, brams;
    double megahertz;
    unsigned most_ports;
} FAMILIES[] = {
    [FAMILY_ECP5] = {0.4, 0.5, 1, 40, 1},
    [FAMILY_ZYNQ] = {0.8, 1, 0.95, 100, 4},
    [FAMILY_ZYNQMP] = {0.8, 1, 0.95, 100, 4},
    [FAMILY_ALVEO] = {0.2, 0.2, 0.2, 100, 1},
};

enum { BRAM_BYTES = 2048, ECP5_MEMORY_BITS = 32 };

/* Cores are scheduled for this share of an ECP5's period, since routes in a full chip are long. */
static const double SCHEDULED_SHARE = 0.6;

const Board *board_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(BOARDS); i++)
        if (strcasecmp(name, BOARDS[i].name) == 0)
            return &BOARDS[i];
    return NULL;
}

const char *board_names(Arena *arena) {
    const char *names = BOARDS[0].name;
    for (size_t i = 1; i < COUNT_OF(BOARDS); i++)
        names = arena_printf(arena, "%s, %s", names, BOARDS[i].name);
    return names;
}

static Status choose_clock(Mounting *mounting, Build *build) {
    BoardFamily family = mounting->board->family;
    double wanted = build->clock_ns ? 1000 / build->clock_ns : FAMILIES[family].megahertz;
    bool has_pll = family == FAMILY_ECP5;
    mounting->megahertz = has_pll ? reachable_megahertz(wanted) : wanted;
    if (!mounting->megahertz)
        return fail(STATUS_USAGE,
                    "the %s's serial line needs a clock of 25 MHz or more\n"
                    "note: give a shorter --clock",
                    mounting->board->name);
    build->clock_ns = (has_pll ? SCHEDULED_SHARE : 1) * 1000 / mounting->megahertz;
    return STATUS_OK;
}

static Platform room_on(const Board *board, const Device *device, Platform platform) {
    platform = with_device(platform, device);
    platform.brams -= board->family == FAMILY_ECP5 ? board->memory_bytes / BRAM_BYTES : 0;
    platform.luts = (uint64_t)(FAMILIES[board->family].luts * (double)platform.luts);
    platform.dsp_blocks =
        (uint64_t)(FAMILIES[board->family].dsp_blocks * (double)platform.dsp_blocks);
    platform.brams = (uint64_t)(FAMILIES[board->family].brams * (double)platform.brams);
    return platform;
}

Status mount_plan(const Board *board, Plan *plan, const char *compiler, Mounting *mounting) {
    Build *build = plan->build;
    *mounting = (Mounting){board, plan, .compiler = board->compiler};
    if (plan->must_fit && plan->device != device_named(board->device))
        return fail(STATUS_USAGE, "the %s's device is the %s\nnote: leave --device out",
                    board->name, board->device);
    unsigned most = FAMILIES[board->family].most_ports;
    if (plan->settings.ports > most)
        return fail(STATUS_USAGE, "a system on the %s can have only %u memory port%s", board->name,
                    most, most == 1 ? "" : "s");
    TRY_STEP(choose_clock(mounting, build));
    mounting->compiler = compiler ? compiler : board->compiler;
    TRY_STEP(find_cross_host(mounting->compiler, &mounting->host));
    plan->device = device_named(board->device);
    plan->must_fit = true;
    if (!build->rtl.memory_width)
        build->rtl.memory_width =
            board->family == FAMILY_ECP5 ? ECP5_MEMORY_BITS : plan->device->memory_port_bits;
    build->passes.platform.memory_bits = (unsigned)build->rtl.memory_width;
    plan->room = build->passes.platform = room_on(board, plan->device, build->passes.platform);
    return STATUS_OK;
}

const char *verilog_files(const Plan *plan) {
    const char *names = " " SYSTEM_FILE;
    FOR_EACH(const PlannedKernel, kernel, plan->in_hardware)
        names =
            arena_printf(plan->build->arena, "%s cores/%s.v", names, kernel->core.design->function);
    return names;
}
