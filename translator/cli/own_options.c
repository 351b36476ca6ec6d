/* The options that nvcc does not have: of translation, synthesis and the simulator. */
#include "passes/pipeline.h"
#include "translator/cli/option_actions.h"
#include "translator/driver/file.h"
#include "translator/report/tuning_file.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SHARED_BYTES = 96 * 1024, MAX_RESIDENT_BLOCKS = 256 };

Status bad_value(const char *name, const char *value, const char *wanted) {
    return fail(STATUS_USAGE, "%s takes %s, not '%s'", name, wanted, value);
}

APPLY(set_target) {
    bool verifies = options->command == COMMAND_VERIFY;
    BuildTarget end =
        options->command & (COMMAND_RUN | COMMAND_CC) ? BUILD_TARGETS : BUILD_REFERENCE;
    if (options->command == COMMAND_REPORT && !same_text(value, "hls") && !same_text(value, "cpu"))
        return bad_value(name, value, "hls or cpu");
    options->all_targets = verifies && same_text(value, "all");
    options->build.scope = CUDAC2C_ONE_TARGET;
    for (Cudac2cScope scope = CUDAC2C_ALL_TARGETS; scope <= CUDAC2C_ANY_TARGET; scope++)
        if (end == BUILD_TARGETS && same_text(value, scope_name(scope)))
            options->build.scope = scope;
    value = options->build.scope == CUDAC2C_ONE_TARGET ? value : build_target_name(BUILD_CPU);
    for (BuildTarget target = 0; target < end; target++) {
        if (options->all_targets || same_text(value, build_target_name(target))) {
            options->build.target = target;
            return STATUS_OK;
        }
    }

    if (end == BUILD_TARGETS)
        return bad_value(name, value, "cpu, hls, simt, rtl, reference, all or any");
    return bad_value(name, value,
                     verifies ? "hls, cpu, simt, rtl or all" : "hls, cpu, simt or rtl");
}

APPLY(set_hls_tool) {
    if (!same_text(value, "vitis") && !same_text(value, "bambu") && !same_text(value, "builtin"))
        return bad_value(name, value, "vitis, bambu or builtin");
    options->synth.names_tool = true;
    options->synth.is_builtin = same_text(value, "builtin");
    options->build.passes.tool = traits_of(same_text(value, "bambu") ? TOOL_BAMBU : TOOL_VITIS);
    return STATUS_OK;
}

/* Reads decimal digits up to `most`, and moves `text` past them. */
static bool read_number(const char **text, uint32_t most, uint32_t *number) {
    if (!isdigit((unsigned char)**text))
        return false;
    unsigned long long read = strtoull(*text, (char **)text, 10);
    *number = (uint32_t)read;
    return read <= most;
}

/* Reads X[,Y[,Z]], each from 1 to its limit, with a product of at most `most`. */
static bool read_extents(const char *at, const uint32_t limits[AXES], uint32_t most,
                         uint32_t extents[AXES]) {
    extents[0] = extents[1] = extents[2] = 1;
    for (int axis = 0;
         axis < AXES && read_number(&at, limits[axis], &extents[axis]) && extents[axis]; axis++)
        if (*at++ != ',')
            return !at[-1] && (double)extents[0] * extents[1] * extents[2] <= most;
    return false;
}

APPLY(set_block) {
    static const uint32_t MOST[AXES] = {CUDA_MAX_THREADS, CUDA_MAX_THREADS, CUDA_MAX_BLOCK_Z};
    if (read_extents(value, MOST, CUDA_MAX_THREADS, options->build.passes.block))
        return STATUS_OK;
    return bad_value(name, value, "X[,Y[,Z]], of 1 to 1024 threads in all and Z at most 64");
}

/* Moves `text` past a leading "KERNEL:", and gives that name; NULL if there is none. */
static const char *read_kernel_name(Arena *arena, const char **text) {
    const char *start = *text, *colon = strrchr(start, ':');
    *text = colon ? colon + 1 : start;
    return colon ? arena_strndup(arena, start, (size_t)(colon - start)) : NULL;
}

APPLY(set_grid) {
    Scenario *scenario = &options->scenario;
    const char *at = value, *kernel = read_kernel_name(options->build.arena, &at);
    if (kernel)
        PUSH(options->build.arena, scenario->shapes, (LaunchShape){kernel});
    uint32_t *grid = kernel ? scenario->shapes.at[scenario->shapes.count - 1].grid : scenario->grid;
    if (read_extents(at, (uint32_t[]){INT32_MAX, INT32_MAX, INT32_MAX}, INT32_MAX, grid))
        return STATUS_OK;
    return bad_value(name, value, "[KERNEL:]X[,Y[,Z]], of 1 to 2147483647 blocks in all");
}

APPLY(add_scalar_argument) {
    Arena *arena = options->build.arena;
    const char *at = value, *kernel = read_kernel_name(arena, &at), *sign = strchr(at, '=');
    char *end = NULL;
    int64_t number = sign ? strtoll(sign + 1, &end, 0) : 0;
    if (!sign || end == sign + 1 || *end)
        return bad_value(name, value, "[KERNEL:]NAME=INTEGER");
    ScalarArgument argument = {arena_strndup(arena, at, (size_t)(sign - at)), number, kernel};
    PUSH(arena, options->scenario.arguments, argument);
    return STATUS_OK;
}

APPLY(add_fixed_value) {
    Arena *arena = options->build.arena;
    const char *sign = strchr(value, '=');
    if (!sign || sign == value || !sign[1])
        return bad_value(name, value, "NAME=VALUE");
    FixedValue fixed = {arena_strndup(arena, value, (size_t)(sign - value)), sign + 1};
    PUSH(arena, options->build.passes.fixed, fixed);
    return STATUS_OK;
}

APPLY(set_confirm) {
    const char *at = value;
    bool is_count = read_number(&at, INT32_MAX, &options->confirm) && *at == '\0';
    return is_count ? STATUS_OK : bad_value(name, value, "a number of designs");
}

APPLY(set_device) {
    options->device = device_named(value);
    Arena *arena = options->build.arena;
    if (!options->device)
        return bad_value(name, value, arena_printf(arena, "one of %s", device_names(arena)));
    PassOptions *passes = &options->build.passes;
    passes->platform = with_device(passes->platform, options->device);
    /* What `explore` saves for Bambu must give the same design without the device. */
    if (options->command != COMMAND_EXPLORE)
        passes->dsp_blocks = passes->platform.dsp_blocks;
    return STATUS_OK;
}

APPLY(add_tuning) {
    (void)name;
    PUSH(options->build.arena, options->build.settings,
         read_file(options->build.arena, value).bytes);
    return read_tuning(options->build.diag, value, &options->build.passes) ? STATUS_OK
                                                                           : STATUS_REFUSED;
}

APPLY(set_shared_bytes) {
    const char *at = value;
    options->build.passes.has_shared_bytes = true;
    if (read_number(&at, MAX_SHARED_BYTES, &options->build.passes.shared_bytes) && *at == '\0')
        return STATUS_OK;
    return bad_value(name, value, "a number from 0 to 98304");
}

APPLY(set_resident_blocks) {
    const char *at = value;
    uint32_t *blocks = &options->build.passes.resident_blocks;
    if (read_number(&at, MAX_RESIDENT_BLOCKS, blocks) && *at == '\0' && *blocks)
        return STATUS_OK;
    return bad_value(name, value, "a number from 1 to 256");
}

APPLY(set_dump) {
    const char *names = "import";
    bool is_known = same_text(value, "import");
    for (size_t i = 0; pass_name(i); i++) {
        is_known |= same_text(value, pass_name(i));
        if (!same_text(pass_name(i), "import"))
            names = arena_printf(options->build.arena, "%s, %s", names, pass_name(i));
    }
    options->build.passes.dump_after = value;
    options->build.passes.dump_stream = stdout;
    return is_known
               ? STATUS_OK
               : bad_value(name, value, arena_printf(options->build.arena, "one of %s", names));
}

APPLY(set_tolerance) {
    char *end;
    double tolerance = strtod(value, &end);
    options->tolerance = value;
    return *end == '\0' && tolerance >= 0 && isfinite(tolerance)
               ? STATUS_OK
               : bad_value(name, value, "a number that is not negative");
}

/* Synthesis. */

/* The name goes into the tools' scripts. */
APPLY(set_part) {
    options->synth.part = value;
    for (const char *letter = value; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr("-_", *letter))
            return bad_value(name, value, "a part's name, such as xc7z020clg484-1");
    return STATUS_OK;
}

APPLY(set_duration) {
    bool is_clock = same_text(name, "--clock");
    char *end;
    double number = strtod(value, &end);
    if (is_clock && same_text(end, "MHz"))
        number = 1000 / number;
    else if (*end && !same_text(end, is_clock ? "ns" : "s"))
        number = 0;
    *(is_clock ? &options->synth.clock : &options->synth.timeout) = number;
    options->build.clock_ns = options->synth.clock;
    if (number > 0 && isfinite(number))
        return STATUS_OK;
    return bad_value(name, value,
                     is_clock ? "a period in nanoseconds, or such as 200MHz"
                              : "a number of seconds");
}

APPLY(set_launch) {
    const char *at = value;
    uint32_t number;
    options->launch = value;
    bool is_valid = read_number(&at, UINT32_MAX, &number) && *at == '\0' && number > 0;
    return is_valid ? STATUS_OK : bad_value(name, value, "a whole number above 0");
}

APPLY(set_flow) {
    options->synth.flow = same_text(value, "xo") ? FLOW_XO : FLOW_IP;
    return same_text(value, "ip") || same_text(value, "xo") ? STATUS_OK
                                                            : bad_value(name, value, "ip or xo");
}

/* Systems. */

APPLY(set_system_count) {
    bool is_cores = same_text(name, "--cores");
    uint32_t most = is_cores ? MAX_SYSTEM_CORES : MAX_MEMORY_PORTS, count;
    const char *at = value;
    if (!read_number(&at, most, &count) || *at || !count)
        return bad_value(name, value,
                         arena_printf(options->build.arena, "a number from 1 to %u", most));
    *(is_cores ? &options->system.cores : &options->system.ports) = count;
    return STATUS_OK;
}

APPLY(set_interconnect) {
    options->system.interconnect = same_text(value, "mesh") ? INTERCONNECT_MESH : INTERCONNECT_TREE;
    return same_text(value, "mesh") || same_text(value, "tree")
               ? STATUS_OK
               : bad_value(name, value, "tree or mesh");
}

APPLY(set_board) {
    Arena *arena = options->build.arena;
    options->board = board_named(value);
    return options->board
               ? STATUS_OK
               : bad_value(name, value, arena_printf(arena, "one of %s", board_names(arena)));
}

/* The simulator. */

APPLY(set_workload) {
    options->sim.is_large = same_text(value, "large");
    bool is_known = same_text(value, "small") || same_text(value, "large");
    return is_known ? STATUS_OK : bad_value(name, value, "small or large");
}

APPLY(set_cycle_limit) {
    char *end;
    options->sim.machine.cycle_limit = strtoull(value, &end, 10);
    return isdigit((unsigned char)*value) && *end == '\0' && options->sim.machine.cycle_limit
               ? STATUS_OK
               : bad_value(name, value, "a whole number above 0");
}
