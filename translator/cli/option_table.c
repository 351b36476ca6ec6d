#include "translator/cli/option_table.h"

#include "passes/pipeline.h"
#include "translator/driver/file.h"
#include "translator/report/tuning_file.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CC = COMMAND_CC,
    PROGRAMS = COMMAND_RUN | COMMAND_VERIFY | COMMAND_CC | COMMAND_SYNTH,
    WRITERS = COMMAND_TRANSLATE | COMMAND_CC,
    ESTIMATORS = COMMAND_REPORT | COMMAND_EXPLORE,
    SOURCES = COMMAND_TRANSLATE | PROGRAMS | ESTIMATORS,
    SIMULATORS = COMMAND_RUN | COMMAND_VERIFY | COMMAND_SIM,
    EVERY = SOURCES | COMMAND_SIM | COMMAND_DEVICES,
    MAX_SHARED_BYTES = 96 * 1024,
};

#define APPLY(function)                                                                            \
    static Status function(Options *options, const char *name, const char *value)

static Status bad_value(const char *name, const char *value, const char *wanted) {
    return fail(STATUS_USAGE, "%s takes %s, not '%s'", name, wanted, value);
}

/* Options of our own. */

APPLY(set_switch) {
    (void)value;
    options->wants_help |= same_text(name, "--help");
    options->wants_version |= same_text(name, "--version");
    options->build.is_verbose |= same_text(name, "--verbose");
    options->build.verifies |= same_text(name, "--verify");
    options->build.passes.exact_block |= same_text(name, "--exact-block");
    options->build.passes.no_alias |= same_text(name, "--no-alias");
    options->build.passes.fast_math |= same_text(name, "--use_fast_math");
    options->wants_json |= same_text(name, "--json");
    options->synth.counts_cells |= same_text(name, "--yosys");
    options->dependencies.has_phony_targets |= same_text(name, "-MP");
    return STATUS_OK;
}

APPLY(set_text) {
    if (same_text(name, "-o"))
        options->output = value;
    else if (same_text(name, "-p"))
        options->compile_commands = value;
    else if (same_text(name, "--html"))
        options->html = value;
    else if (same_text(name, "--kernel-compiler"))
        options->build.kernel_compiler = value;
    else if (same_text(name, "-odir"))
        options->output_folder = value;
    else if (same_text(name, "-MF"))
        options->dependencies.file = value;
    else
        options->dependencies.target = value;
    return STATUS_OK;
}

APPLY(set_target) {
    bool verifies = options->command == COMMAND_VERIFY;
    BuildTarget end = options->command & (COMMAND_RUN | CC) ? BUILD_TARGETS : BUILD_REFERENCE;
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
        return bad_value(name, value, "cpu, hls, simt, reference, all or any");
    return bad_value(name, value, verifies ? "hls, cpu, simt or all" : "hls, cpu or simt");
}

APPLY(set_hls_tool) {
    if (!same_text(value, "vitis") && !same_text(value, "bambu"))
        return bad_value(name, value, "vitis or bambu");
    options->build.passes.hls_tool = same_text(value, "bambu") ? TOOL_BAMBU : TOOL_VITIS;
    return STATUS_OK;
}

APPLY(add_kernel) {
    (void)name;
    PUSH(options->build.arena, options->build.kernel_names, value);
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

APPLY(set_block) {
    static const uint32_t MOST[AXES] = {CUDA_MAX_THREADS, CUDA_MAX_THREADS, CUDA_MAX_BLOCK_Z};
    uint32_t *block = options->build.passes.block;
    block[0] = block[1] = block[2] = 1;
    const char *at = value;
    for (int axis = 0; axis < AXES && read_number(&at, MOST[axis], &block[axis]); axis++) {
        uint32_t threads = block[0] * block[1] * block[2];
        if (*at == '\0' && threads >= 1 && threads <= CUDA_MAX_THREADS)
            return STATUS_OK;
        if (*at++ != ',')
            break;
    }
    return bad_value(name, value, "X[,Y[,Z]], of 1 to 1024 threads in all and Z at most 64");
}

APPLY(set_grid) {
    uint32_t *grid = options->scenario.grid;
    grid[0] = grid[1] = grid[2] = 1;
    const char *at = value;
    for (int axis = 0; axis < AXES && read_number(&at, INT32_MAX, &grid[axis]) && grid[axis];
         axis++) {
        if (*at == '\0' && (double)grid[0] * grid[1] * grid[2] <= INT32_MAX)
            return STATUS_OK;
        if (*at++ != ',')
            break;
    }
    return bad_value(name, value, "X[,Y[,Z]], of 1 to 2147483647 blocks in all");
}

APPLY(add_scalar_argument) {
    Arena *arena = options->build.arena;
    const char *sign = strchr(value, '=');
    char *end = NULL;
    int64_t number = sign ? strtoll(sign + 1, &end, 0) : 0;
    if (!sign || end == sign + 1 || *end)
        return bad_value(name, value, "NAME=INTEGER");
    ScalarArgument argument = {arena_strndup(arena, value, (size_t)(sign - value)), number};
    PUSH(arena, options->scenario.arguments, argument);
    return STATUS_OK;
}

APPLY(set_confirm) {
    const char *at = value;
    bool is_count = read_number(&at, INT32_MAX, &options->confirm) && *at == '\0';
    return is_count ? STATUS_OK : bad_value(name, value, "a number of designs");
}

APPLY(set_device) {
    options->device = device_named(value);
    /* What `explore` saves must give the same design without the device. */
    if (options->device && options->command != COMMAND_EXPLORE)
        options->build.passes.dsp_blocks = options->device->capacity.of[RESOURCE_DSP];
    Arena *arena = options->build.arena;
    return options->device
               ? STATUS_OK
               : bad_value(name, value, arena_printf(arena, "one of %s", device_names(arena)));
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

APPLY(add_tool_option) {
    (void)name;
    PUSH(options->build.arena, options->synth.tool_options, value);
    return STATUS_OK;
}

/* The simulator. */

APPLY(set_sim_switch) {
    SimOptions *sim = &options->sim;
    sim->machine.is_extended |= same_text(name, "--extended");
    sim->machine.is_untimed |= same_text(name, "--untimed");
    sim->prints_stats |= same_text(name, "--stats");
    sim->stats_file = same_text(name, "--stats-json") ? value : sim->stats_file;
    sim->machine.keeps_lines = (sim->prints_stats || sim->stats_file) && !sim->machine.is_untimed;
    return STATUS_OK;
}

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

/* The preprocessor. */

/* Makefiles name a CUDA toolkit's headers, which would come before ours. */
static bool is_toolkit_folder(Arena *arena, const char *folder) {
    return is_file(arena_printf(arena, "%s/cuda_runtime_api.h", folder));
}

APPLY(add_preprocessor) {
    Build *build = &options->build;
    if ((same_text(name, "-I") || same_text(name, "-isystem")) &&
        is_toolkit_folder(build->arena, value))
        return STATUS_OK;
    PUSH(build->arena, build->preprocessor, name);
    PUSH(build->arena, build->preprocessor, value);
    return STATUS_OK;
}

APPLY(set_standard) {
    static const char *const YEARS[] = {"98", "03", "0x", "11", "14", "17", "20", "23"};
    const char *year = starts_with(value, "c++")     ? value + strlen("c++")
                       : starts_with(value, "gnu++") ? value + strlen("gnu++")
                                                     : "";
    for (size_t i = 0; i < COUNT_OF(YEARS); i++) {
        if (same_text(year, YEARS[i])) {
            /* Our device headers are C++11. */
            options->build.standard =
                arena_printf(options->build.arena, "-std=gnu++%s", i < 3 ? "11" : year);
            return STATUS_OK;
        }
    }
    return bad_value(name, value, "c++03, c++11, c++14, c++17, c++20 or c++23");
}

APPLY(set_language) {
    options->language = value;
    bool is_known = same_text(value, "cu") || same_text(value, "c") || same_text(value, "c++");
    return is_known ? STATUS_OK : bad_value(name, value, "cu, c or c++");
}

APPLY(set_dependency_mode) {
    (void)value;
    options->dependencies.mode = name;
    if (!strchr(name, 'D'))
        options->stop = STOP_AFTER_PREPROCESS;
    return STATUS_OK;
}

/* The compilers. */

/* The choice of processor, and what a debugger or a sanitizer needs, apply to the translated
 * kernels too. */
static Status add_host_flag(Options *options, const char *flag) {
    Build *build = &options->build;
    if (flag[0] == '-' && flag[1] && strchr("DUI", flag[1]) && flag[2])
        return add_preprocessor(options, arena_strndup(build->arena, flag, 2), flag + 2);
    if (starts_with(flag, "-std=") && strstr(flag, "++"))
        return set_standard(options, "-std", flag + strlen("-std="));
    PUSH(build->arena, build->host_flags, flag);
    if (same_text(flag, "-O0") || same_text(flag, "-g") || starts_with(flag, "-fsanitize") ||
        starts_with(flag, "-fno-sanitize") || starts_with(flag, "-mno-") ||
        starts_with(flag, "-mtune=") || starts_with(flag, "-mprefer-vector-width="))
        PUSH(build->arena, build->kernel_flags, flag);
    if (starts_with(flag, "-march="))
        build->processor = flag + strlen("-march=");
    return STATUS_OK;
}

/* Cuts the next flag from a list. A comma separates flags only before a dash, as a flag's own value
 * may hold commas. */
static char *next_flag(char **rest) {
    char *flag = *rest + strspn(*rest, " ,\""), *end = flag;
    bool passes_on = starts_with(flag, "-Wl,") || starts_with(flag, "-Wp,");
    while (*end && *end != ' ' && *end != '"' && (passes_on || !starts_with(end, ",-")))
        end++;
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return *flag ? flag : NULL;
}

APPLY(add_host_flags) {
    (void)name;
    char *rest = arena_strdup(options->build.arena, value);
    for (const char *flag; (flag = next_flag(&rest));)
        TRY_STEP(add_host_flag(options, flag));
    return STATUS_OK;
}

APPLY(pass_to_host) {
    (void)value;
    return add_host_flag(options, name);
}

APPLY(set_optimization) {
    if (value[1] != '\0' || !strchr("0123456789s", value[0]))
        return bad_value(name, value, "a level from 0 to 3");
    char level = isdigit((unsigned char)value[0]) && value[0] > '3' ? '3' : value[0];
    return add_host_flag(options, arena_printf(options->build.arena, "-O%c", level));
}

APPLY(set_processor) {
    return add_host_flag(options, arena_printf(options->build.arena, "%s=%s", name, value));
}

APPLY(set_fmad) {
    options->build.passes.fmad = same_text(value, "true") ? FMAD_TRUE : FMAD_FALSE;
    bool is_known = same_text(value, "true") || same_text(value, "false");
    return is_known ? STATUS_OK : bad_value(name, value, "true or false");
}

APPLY(add_sanitizers) {
    (void)value;
    return add_host_flags(options, name,
                          "-g -fsanitize=address,undefined -fno-sanitize-recover=all");
}

APPLY(set_separate) {
    options->build.links_separately = same_text(value, "true");
    bool is_known = same_text(value, "true") || same_text(value, "false");
    return is_known ? STATUS_OK : bad_value(name, value, "true or false");
}

APPLY(set_phase) {
    (void)value;
    options->build.links_separately |= same_text(name, "-dc");
    if (same_text(name, "-E"))
        options->stop = STOP_AFTER_PREPROCESS;
    else if (same_text(name, "-cuda"))
        options->stop = STOP_AFTER_SOURCE_FILE;
    else if (same_text(name, "-dlink"))
        options->link = LINK_DEVICE_CODE;
    else if (same_text(name, "-lib"))
        options->link = LINK_ARCHIVE;
    else if (same_text(name, "-shared"))
        options->link = options->link == LINK_PROGRAM ? LINK_SHARED : options->link;
    else if (options->stop == STOP_AFTER_LINK)
        options->stop = STOP_AFTER_COMPILE;
    return STATUS_OK;
}

APPLY(set_default_stream) {
    if (same_text(value, "per-thread"))
        return add_preprocessor(options, "-D", "CUDA_API_PER_THREAD_DEFAULT_STREAM=1");
    bool is_known = same_text(value, "legacy") || same_text(value, "null");
    return is_known ? STATUS_OK : bad_value(name, value, "legacy or per-thread");
}

APPLY(refuse_gpu_output) {
    (void)options, (void)value;
    return fail(STATUS_USAGE,
                "%s asks for GPU code, which cudac2c does not make\n"
                "note: 'cudac2c FILE.cu' writes the kernels as C",
                name);
}

/* The linker. */

static void add_linker_word(Options *options, const char *word) {
    PUSH(options->build.arena, options->inputs, ((Input){word, INPUT_FOR_LINKER}));
}

APPLY(add_library) {
    static const char *const SUPPLIED[] = {"cuda",      "cudart",  "cudart_static",
                                           "cudadevrt", "culibos", "nvToolsExt"};
    static const char *const CLOSED[] = {"cublas", "cufft", "curand", "cusparse", "cusolver",
                                         "cudnn",  "npp",   "nvrtc",  "nvjpeg",   "nccl"};
    for (size_t i = 0; i < COUNT_OF(SUPPLIED); i++)
        if (same_text(value, SUPPLIED[i]))
            return STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(CLOSED); i++) {
        if (starts_with(value, CLOSED[i])) {
            warn_user("-l%s is left out: it is a closed library, which needs a GPU", value);
            return STATUS_OK;
        }
    }
    add_linker_word(options, arena_printf(options->build.arena, "%s%s", name, value));
    return STATUS_OK;
}

APPLY(add_library_folder) {
    (void)name;
    PUSH(options->build.arena, options->build.library_folders, value);
    return STATUS_OK;
}

APPLY(add_linker_flags) {
    (void)name;
    char *rest = arena_strdup(options->build.arena, value);
    for (const char *flag; (flag = strtok_r(rest, ", ", &rest));)
        add_linker_word(options, arena_printf(options->build.arena, "-Wl,%s", flag));
    return STATUS_OK;
}

static const Option OPTIONS[] = {
    {"--help -h", NO_VALUE, EVERY, set_switch},
    {"--version -V", NO_VALUE, EVERY, set_switch},
    {"--verbose -v", NO_VALUE, PROGRAMS, set_switch},
    {"--verify", NO_VALUE, CC, set_switch},
    {"--exact-block", NO_VALUE, SOURCES, set_switch},
    {"--no-alias", NO_VALUE, SOURCES, set_switch},
    {"--target", VALUE, SOURCES & ~(COMMAND_EXPLORE | COMMAND_SYNTH), set_target},
    {"--hls", VALUE, SOURCES, set_hls_tool},
    {"--kernel", VALUE, SOURCES, add_kernel},
    {"--block", VALUE, SOURCES, set_block},
    {"--shared-bytes", VALUE, SOURCES, set_shared_bytes},
    {"--dump-after", VALUE, SOURCES & ~COMMAND_EXPLORE, set_dump},
    {"--tuning", VALUE, SOURCES & ~COMMAND_EXPLORE, add_tuning},
    {"--device", VALUE, ESTIMATORS | COMMAND_SYNTH, set_device},
    {"--part", VALUE, COMMAND_SYNTH, set_part},
    {"--clock", VALUE, COMMAND_SYNTH, set_duration},
    {"--timeout", VALUE, COMMAND_SYNTH | COMMAND_EXPLORE, set_duration},
    {"--launch", VALUE, COMMAND_SYNTH | COMMAND_EXPLORE, set_launch},
    {"--flow", VALUE, COMMAND_SYNTH, set_flow},
    {"--tool-option", VALUE, COMMAND_SYNTH, add_tool_option},
    {"--yosys", NO_VALUE, COMMAND_SYNTH, set_switch},
    {"--grid", VALUE, ESTIMATORS, set_grid},
    {"--arg", VALUE, ESTIMATORS, add_scalar_argument},
    {"--confirm", VALUE, COMMAND_EXPLORE, set_confirm},
    {"--json", NO_VALUE, COMMAND_REPORT, set_switch},
    {"--html", VALUE, COMMAND_REPORT, set_text},
    {"--tolerance", VALUE, COMMAND_VERIFY | COMMAND_SYNTH, set_tolerance},
    {"--sanitize", NO_VALUE, PROGRAMS, add_sanitizers},
    {"--workload", VALUE, SIMULATORS, set_workload},
    {"--cycle-limit", VALUE, SIMULATORS, set_cycle_limit},
    {"--extended", NO_VALUE, SIMULATORS, set_sim_switch},
    {"--untimed", NO_VALUE, SIMULATORS, set_sim_switch},
    {"--stats", NO_VALUE, SIMULATORS, set_sim_switch},
    {"--stats-json", VALUE, SIMULATORS, set_sim_switch},
    {"-o --output-file", VALUE, COMMAND_SYNTH | WRITERS | COMMAND_EXPLORE, set_text},
    {"-odir --output-directory", VALUE, CC, set_text},

    {"-I --include-path", JOINED_LIST, SOURCES, add_preprocessor},
    {"-isystem --system-include", JOINED_LIST, SOURCES, add_preprocessor},
    {"-include --pre-include", JOINED_LIST, SOURCES, add_preprocessor},
    {"-D --define-macro", JOINED_VALUE, SOURCES, add_preprocessor},
    {"-U --undefine-macro", JOINED_LIST, SOURCES, add_preprocessor},
    {"-p --compile-commands", VALUE, SOURCES, set_text},
    {"-std --std", VALUE, SOURCES, set_standard},
    {"-x --x", VALUE, PROGRAMS, set_language},
    {"-M --generate-dependencies", NO_VALUE, CC, set_dependency_mode},
    {"-MM --generate-nonsystem-dependencies", NO_VALUE, CC, set_dependency_mode},
    {"-MD --generate-dependencies-with-compile", NO_VALUE, WRITERS, set_dependency_mode},
    {"-MMD --generate-nonsystem-dependencies-with-compile", NO_VALUE, CC, set_dependency_mode},
    {"-MF --dependency-output", VALUE, WRITERS, set_text},
    {"-MT --dependency-target-name", VALUE, WRITERS, set_text},
    {"-MP --generate-dependency-targets", NO_VALUE, WRITERS, set_switch},

    {"-O --optimize", JOINED_VALUE, PROGRAMS, set_optimization},
    {"-march", VALUE, PROGRAMS, set_processor},
    {"--kernel-compiler", VALUE, PROGRAMS, set_text},
    {"--fmad -fmad", VALUE, SOURCES, set_fmad},
    {"--use_fast_math -use_fast_math", NO_VALUE, SOURCES, set_switch},
    {"-g --debug", NO_VALUE, PROGRAMS, pass_to_host},
    {"-w --disable-warnings", NO_VALUE, PROGRAMS, pass_to_host},
    {"-pg --profile", NO_VALUE, CC, pass_to_host},
    {"-fPIC", NO_VALUE, CC, pass_to_host},
    {"-Wall", NO_VALUE, CC, pass_to_host},
    {"-fopenmp", NO_VALUE, PROGRAMS, pass_to_host},
    {"-Xcompiler --compiler-options", VALUE, PROGRAMS, add_host_flags},
    {"-rdc --relocatable-device-code", VALUE, PROGRAMS, set_separate},
    {"-default-stream --default-stream", VALUE, PROGRAMS, set_default_stream},
    {"-c --compile -dw --device-w", NO_VALUE, CC, set_phase},
    {"-dc --device-c", NO_VALUE, CC, set_phase},
    {"-dlink --device-link", NO_VALUE, CC, set_phase},
    {"-E --preprocess", NO_VALUE, CC, set_phase},
    {"-lib --lib", NO_VALUE, CC, set_phase},
    {"-shared --shared", NO_VALUE, CC, set_phase},
    {"-cuda --cuda", NO_VALUE, CC, set_phase},
    {"-ptx --ptx", NO_VALUE, CC, refuse_gpu_output},
    {"-cubin --cubin", NO_VALUE, CC, refuse_gpu_output},
    {"-fatbin --fatbin", NO_VALUE, CC, refuse_gpu_output},

    {"-l --library", JOINED_LIST, PROGRAMS, add_library},
    {"-L --library-path", JOINED_LIST, PROGRAMS, add_library_folder},
    {"-Xlinker --linker-options", VALUE, PROGRAMS, add_linker_flags},

    /* These choose or tune GPU code and nvcc's own tools, or allow what is always allowed here. */
    {"-arch --gpu-architecture -code --gpu-code -gencode --generate-code -ccbin --compiler-bindir "
     "-Xptxas --ptxas-options -Xnvlink --nvlink-options -Xfatbin -Xcudafe -maxrregcount "
     "--maxrregcount -ftz --ftz -prec-div --prec-div -prec-sqrt --prec-sqrt -cudart "
     "--cudart -cudadevrt --cudadevrt -t --threads -Werror "
     "--Werror -diag-suppress --diag-suppress -keep-dir --keep-dir --machine -dopt --dopt",
     VALUE, PROGRAMS, NULL},
    {"-G --device-debug -lineinfo --generate-line-info -m64 -keep "
     "--keep -link --link -pthread -extended-lambda --extended-lambda -expt-extended-lambda "
     "--expt-extended-lambda -expt-relaxed-constexpr --expt-relaxed-constexpr -restrict --restrict "
     "-res-usage --resource-usage -Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets "
     "-Wno-deprecated-declarations --Wno-deprecated-declarations -allow-unsupported-compiler "
     "--allow-unsupported-compiler -forward-unknown-to-host-compiler "
     "--forward-unknown-to-host-compiler -src-in-ptx --source-in-ptx -extra-device-vectorization "
     "--extra-device-vectorization",
     NO_VALUE, PROGRAMS, NULL},
};

const Option *option_at(size_t index) {
    return index < COUNT_OF(OPTIONS) ? &OPTIONS[index] : NULL;
}
