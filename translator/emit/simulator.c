/* The host's side of hardware. A top function's body is empty but for a call of the runtime. */
#include "translator/emit/dialect.h"

const char *simulated_design_name(Arena *arena, const Kernel *kernel) {
    return arena_printf(arena, "cudac2c_design_%s", kernel->symbol);
}

const char *deferred_design_name(Arena *arena, const Kernel *kernel) {
    return arena_printf(arena, "cudac2c_deferred_%s", kernel->symbol);
}

const char *simulated_arguments(Arena *arena, StringVector names) {
    const char *addresses = "";
    for (size_t i = 0; i < names.count; i++)
        addresses = arena_printf(arena, "%s&%s, ", addresses, names.at[i]);
    return arena_printf(arena, "(const void *const[]){%sNULL}", addresses);
}

static void print_call(Text *out, const char *callee, const Function *function,
                       StringVector names) {
    if (function->role == ROLE_TOP)
        text_directive(out, "    return %s(&%s, %s);", callee,
                       simulated_design_name(out->arena, function->kernel),
                       simulated_arguments(out->arena, names));
}

static void call_simulator(Text *out, const Function *function, StringVector names,
                           bool exports_arrays) {
    (void)exports_arrays;
    print_call(out, "cudac2c_rtl_launch", function, names);
}

static void call_system(Text *out, const Function *function, StringVector names,
                        bool exports_arrays) {
    (void)exports_arrays;
    print_call(out, "cudac2c_system_launch", function, names);
}

const Dialect SIMULATOR_DIALECT = {call_simulator, .if_software = "#if 1"};
const Dialect SYSTEM_DIALECT = {call_system, .if_software = "#if 1"};
