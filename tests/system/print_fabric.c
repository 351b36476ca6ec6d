/* Prints a system of two kernels whose cores are empty, for a test to drive their masters.
 *
 *   print_fabric HOME tree|mesh CORES PORTS */
#include "ir/basics.h"
#include "synthesizer/shell/shell.h"
#include "synthesizer/system/system.h"

#include <stdlib.h>

/* So small that lines are often replaced. */
enum { CACHE_BYTES = 256 };

int main(int argc, char **argv) {
    if (argc != 5)
        return 2;
    Channel used = {true};
    Bundle bundles[] = {{"table", 128, .read = used},
                        {"words", 32, used, used},
                        {"lines", 128, used, used},
                        {"pairs", 64, .read = used},
                        {"halves", 64, .write = used}};
    Probe probe = {PROBE_BUSY, "core"};
    Design designs[] = {
        {"first", "first", .result_bytes = 4, .bundles = {bundles, 2}, .probes = {&probe, 1}},
        {"second", "second", .result_bytes = 4, .bundles = {bundles + 2, 3},
         .probes = {&probe, 1}}};
    SystemKernel kernels[] = {{&designs[0], (unsigned)strtoul(argv[3], NULL, 10), -1},
                              {&designs[1], 2, -1}};
    System system = {"fabric",
                     {kernels, COUNT_OF(kernels)},
                     same_text(argv[2], "mesh") ? INTERCONNECT_MESH : INTERCONNECT_TREE,
                     (unsigned)strtoul(argv[4], NULL, 10),
                     128,
                     CACHE_BYTES};
    Diagnostics diag = {arena_create(), stderr};
    connect_system(diag.arena, &system);
    const char *top = system_verilog(diag.arena, &system, UINT64_C(0x0123456789abcdef));
    const char *fixed = fixed_modules(top, argv[1], &diag);
    printf("%s%s", top, fixed ? fixed : "");
    for (size_t i = 0; i < COUNT_OF(designs); i++) {
        puts("// an empty core");
        print_shell_ports(diag.arena, &designs[i], stdout);
        puts("endmodule");
    }
    arena_destroy(diag.arena);
    return fixed ? 0 : 1;
}
