/* The flags with which each compiler and parser reads the user's sources. */
#include "translator/driver/cross.h"
#include "translator/driver/file.h"
#include "translator/driver/overlay.h"
#include "translator/driver/steps.h"

/* What nvcc and gcc accept, with a warning at most, and clang by default does not. */
static const char *const LENIENT_CXX[] = {
    "-Wno-c++11-narrowing",
    "-Wno-register",
    "-Wno-cuda-compat",
    "-Wno-non-pod-varargs",
    "-Wno-reserved-user-defined-literal",
    "-Wno-writable-strings",
    "-Wno-address-of-temporary",
    "-Wno-vla-cxx-extension",
    "-Wno-dynamic-exception-spec",
    NULL,
};

static const char *const LENIENT_C[] = {
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-function-pointer-types",
    "-Wno-error=return-mismatch",
    "-fcommon",
    NULL,
};

const char *build_target_name(BuildTarget target) {
    static const char *const NAMES[BUILD_TARGETS] = {"hls", "cpu", "simt", "rtl", "reference"};
    return NAMES[target];
}

Target pass_target(BuildTarget target) {
    static const Target TARGETS[BUILD_TARGETS] = {TARGET_HLS, TARGET_CPU, TARGET_SIMT, TARGET_HLS};
    return TARGETS[target];
}

const char *scratch_file(Build *build, const char *extension) {
    return arena_printf(build->arena, "%s/%u%s", build->scratch, build->scratch_files++, extension);
}

const char *installed_file(const Build *build, const char *name) {
    return arena_printf(build->arena, "%s/lib/cudac2c/%s", build->prefix, name);
}

Command tool_command(const Build *build, const char *program) {
    Command command = {
        .arena = build->arena, .scratch = build->scratch, .is_echoed = build->is_verbose};
    ADD_WORDS(&command, program);
    return command;
}

static void add_header_folder(Command *command, const Build *build, const char *folder) {
    ADD_WORDS(command, "-isystem", arena_printf(build->arena, "%s/%s", build->prefix, folder));
}

/* Of those that are given, the latest that runs on the default device; or else the earliest. */
unsigned chosen_architecture(const Build *build) {
    size_t count = build->architectures.count;
    while (count > 1 && build->architectures.at[count - 1] > DEFAULT_ARCHITECTURE)
        count--;
    return count ? build->architectures.at[count - 1] : DEFAULT_ARCHITECTURE;
}

/* What nvcc defines for both sides of a CUDA file, by its options. */
static void add_mode_macros(Command *command, const Build *build) {
    const char *list = "";
    for (size_t i = 0; i < build->architectures.count; i++)
        list = arena_printf(build->arena, "%s%s%u", list, i ? "," : "", build->architectures.at[i]);
    if (*list)
        ADD_WORDS(command, "-D", arena_printf(build->arena, "__CUDA_ARCH_LIST__=%s", list));
    if (build->links_separately)
        ADD_WORDS(command, "-D", "__CUDACC_RDC__");
}

static void add_device_flags(Command *command, const Build *build) {
    unsigned architecture = chosen_architecture(build);
    if (architecture != DEFAULT_ARCHITECTURE)
        ADD_WORDS(command, "-U", "__CUDA_ARCH__", "-D",
                  arena_printf(build->arena, "__CUDA_ARCH__=%u", architecture));
    if (build->flushes_subnormals)
        ADD_WORDS(command, FLUSH_FLAG);
}

static void add_source_flags(Command *command, const Build *build, Input source) {
    InputKind kind = source.kind;
    if (kind == INPUT_CUDA)
        add_mode_macros(command, build);
    add_vector(command, build->preprocessor);
    add_source_overlay(command, source.text);
    add_header_folder(command, build, "lib/cudac2c/include");
    add_header_folder(command, build, "include");
    add_header_folder(command, build, "lib/cudac2c/absent");
    ADD_WORDS(command, "-idirafter", installed_file(build, "absent/last"));
    add_words(command, kind == INPUT_C ? LENIENT_C : LENIENT_CXX);
    if (build->standard && kind != INPUT_C)
        ADD_WORDS(command, build->standard);
}

ImportOptions import_options(const Build *build, const char *source) {
    Command flags = {.arena = build->arena};
    add_source_flags(&flags, build, (Input){source, INPUT_CUDA});
    add_device_flags(&flags, build);
    return (ImportOptions){.source = source,
                           .flags = flags.words,
                           .kernel_names = build->kernel_names,
                           .prefix = build->prefix};
}

Command host_command(const Build *build, Input source) {
    Command command = clang_command(build);
    if (source.kind == INPUT_CUDA)
        ADD_WORDS(&command, "-x", "cuda", "--cuda-host-only", "--cuda-gpu-arch=sm_70", "-nocudainc",
                  "-nocudalib", "--cuda-path=/nonexistent", "-Xclang", "-target-sdk-version=11.0",
                  "-include", "cuda_runtime.h");
    else
        ADD_WORDS(&command, "-x", source.kind == INPUT_C ? "c" : "c++");
    ADD_WORDS(&command, "-fno-strict-return", "-fno-strict-aliasing", "-ffp-contract=off",
              "-Qunused-arguments", "-Wno-unknown-warning-option");
    add_source_flags(&command, build, source);
    add_vector(&command, build->host_flags);
    ADD_WORDS(&command, "-Wno-unknown-pragmas", "-Wno-pass-failed", source.text);
    return command;
}

Command device_command(const Build *build, const char *source) {
    Command command = host_command(build, (Input){source, INPUT_CUDA});
    ADD_WORDS(&command, "--cuda-device-only");
    add_device_flags(&command, build);
    return command;
}

static Status run_preprocessor(Build *build, Command *command, const char **text) {
    const char *output = scratch_file(build, ".ii");
    ADD_WORDS(command, "-E", "-o", output);
    TRY_STEP(run_tool(command));
    *text = is_file(output) ? read_file(build->arena, output).bytes : "";
    return STATUS_OK;
}

Status preprocess(Build *build, Input source, StringVector extra, bool shows_device,
                  const char **text) {
    Command host = host_command(build, source);
    add_vector(&host, extra);
    TRY_STEP(run_preprocessor(build, &host, text));
    if (!shows_device || source.kind != INPUT_CUDA)
        return STATUS_OK;
    Command device = device_command(build, source.text);
    const char *device_text;
    ADD_WORDS(&device, "-w");
    TRY_STEP(run_preprocessor(build, &device, &device_text));
    *text =
        arena_printf(build->arena, "%s#if 0 /* the device side */\n%s#endif\n", *text, device_text);
    return STATUS_OK;
}

Status merge_objects(Build *build, StringVector objects, const char *output) {
    Command command = clang_command(build);
    ADD_WORDS(&command, "-r", "-o", output);
    add_vector(&command, objects);
    return run_tool(&command);
}
