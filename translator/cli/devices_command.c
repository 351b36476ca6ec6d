/* cudac2c devices: what can be used on this machine. */
#include "translator/cli/commands.h"
#include "translator/driver/prefix.h"
#include "translator/rtl/model.h"
#include "translator/synth/project.h"

#include <inttypes.h>

static void print_tool(const char *name, const char *path, const char *purpose) {
    printf("  %-10s %s (%s)\n", name, path ? path : "not found", purpose);
}

static void print_fpgas(void) {
    printf("FPGAs, for --device:\n  %-10s", "");
    for (Resource kind = 0; kind < RESOURCE_KINDS; kind++)
        printf(" %8s", resource_name(kind));
    puts("     URAM  Memory ports");
    const Device *device;
    for (size_t i = 0; (device = device_at(i)); i++) {
        printf("  %-10s", device->name);
        for (Resource kind = 0; kind < RESOURCE_KINDS; kind++)
            printf(" %8" PRIu64, device->capacity.of[kind]);
        printf(" %8u", device->urams);
        if (device->memory_ports)
            printf("  %u of %u bits", device->memory_ports, device->memory_port_bits);
        putchar('\n');
    }
}

int devices_command(Options *options) {
    Arena *arena = options->build.arena;
    const char *clang = find_program(arena, find_clang());
    const char *missing = missing_for_simt(arena);
    size_t processors = count_processors();
    printf("Targets%s:\n", clang ? "" : " (without clang, they translate but do not run)");
    printf("  hls        C99 for Vitis HLS; programs run it on one processor\n"
           "  cpu        blocks on a pool of threads; %zu processor%s here\n"
           "  simt       a simulated SIMTight core%s%s\n"
           "  rtl        the built-in synthesizer's Verilog, in Verilator%s\n"
           "  reference  the untranslated kernels, which 'verify' compares with\n"
           "Tools:\n",
           processors, processors == 1 ? "" : "s", missing ? "; install " : "",
           missing ? missing : "", find_verilator(arena) ? "" : "; install verilator");
    print_tool("clang", clang, "builds whole programs");
    print_tool("verilator", find_verilator(arena), "simulates Verilog");
    print_tool("vitis-run", find_program(arena, "vitis-run"), "used by 'synth'");
    print_tool("bambu", find_program(arena, "bambu"), "used by 'synth --hls bambu'");
    print_tool("yosys", find_program(arena, "yosys"), "used by 'synth --yosys'");
    print_tool("nextpnr", find_router(arena), "used by 'synth --route'");
    print_fpgas();
    return STATUS_OK;
}
