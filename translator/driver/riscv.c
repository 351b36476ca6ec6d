/* Builds for the simulated core: NoCL programs, and the kernels of the simt target. */
#include "translator/driver/file.h"
#include "translator/driver/prefix.h"
#include "translator/driver/steps.h"

#include <elf.h>
#include <glob.h>
#include <string.h>

/* Debian's clang has no RV32 libraries. These have soft floats, and the same calling convention. */
static const char *const LIBRARIES[] = {
    "/usr/lib/picolibc/riscv64-unknown-elf/lib/rv32im/ilp32/libc.a",
    "/usr/lib/gcc/riscv64-unknown-elf/*/rv32im/ilp32/libgcc.a",
};

/* Those that are installed. */
static StringVector find_libraries(Arena *arena) {
    StringVector found = {0};
    for (size_t i = 0; i < COUNT_OF(LIBRARIES); i++) {
        glob_t matches;
        if (glob(LIBRARIES[i], 0, NULL, &matches) == 0)
            PUSH(arena, found, arena_strdup(arena, matches.gl_pathv[matches.gl_pathc - 1]));
        globfree(&matches);
    }
    return found;
}

const char *missing_for_simt(Arena *arena) {
    if (!is_file(llvm_tool(arena, "ld.lld")))
        return "lld-19";
    bool has_all = find_libraries(arena).count == COUNT_OF(LIBRARIES);
    return has_all ? NULL : "gcc-riscv64-unknown-elf and picolibc-riscv64-unknown-elf";
}

/* The hardware has no fused multiply-add. Unless functions are convergent, the optimizer may copy a
 * pop into two places, where the threads would not meet. */
static Command riscv_command(const Build *build) {
    Command command = tool_command(build, find_clang());
    ADD_WORDS(&command, "--target=riscv32-unknown-elf", "-march=rv32ima_zicsr_zfinx", "-mabi=ilp32",
              "-O2", "-gline-tables-only", "-nostdlibinc", "-fno-exceptions", "-fno-rtti",
              "-fno-threadsafe-statics", "-fno-c++-static-destructors", "-ffp-contract=off",
              "-fconvergent-functions", "-fno-strict-aliasing", "-fno-math-errno",
              "-ffunction-sections", "-fdata-sections");
    return command;
}

static Status link_riscv(Build *build, const char *script, StringVector words, const char *output) {
    Command command = tool_command(build, llvm_tool(build->arena, "ld.lld"));
    ADD_WORDS(&command, "-m", "elf32lriscv", "--nmagic", "--gc-sections", "--threads=1", "-T",
              installed_file(build, script), "-o", output);
    add_vector(&command, words);
    add_vector(&command, find_libraries(build->arena));
    Status status = run_tool(&command);
    const char *missing = status == STATUS_OK ? NULL : missing_for_simt(build->arena);
    return missing ? fail(STATUS_USAGE, "target simt needs %s", missing) : status;
}

/* CUDA's kernels. */

static const char *embedding(Arena *arena, const char *executable) {
    return arena_printf(arena,
                        "static const unsigned char cudac2c_executable[] = {\n#embed \"%s\"\n};\n",
                        base_name(executable));
}

Status build_simt_kernels(Build *build, const char *text, const char **definition) {
    const char *source = scratch_file(build, ".cpp"), *object = scratch_file(build, ".o");
    const char *executable = scratch_file(build, ".elf");

    if (!write_file(build->arena, source, text))
        return STATUS_REFUSED;
    Command command = riscv_command(build);
    ADD_WORDS(&command, "-std=c++17", "-ffreestanding", "-fsigned-char", "-w", "-isystem",
              installed_file(build, "include"), "-c", source, "-o", object);
    TRY_STEP(run_tool(&command));
    Command inputs = {.arena = build->arena};
    ADD_WORDS(&inputs, "--entry=0x08000400", object);
    *definition = embedding(build->arena, executable);
    return link_riscv(build, "nocl/kernels.ld", inputs.words, executable);
}

/* NoCL programs. */

static bool is_riscv_object(Arena *arena, const char *path) {
    Elf32_Ehdr header;
    Contents file = read_file(arena, path);
    if (file.size < sizeof(header))
        return false;
    memcpy(&header, file.bytes, sizeof(header));
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_RISCV;
}

static Command nocl_command(const Build *build) {
    Command command = riscv_command(build);
    ADD_WORDS(&command, "-fno-builtin", "-Wno-vla-cxx-extension", "-isystem",
              installed_file(build, "nocl/include"));
    add_vector(&command, build->preprocessor);
    return command;
}

static bool includes_nocl(Build *build, const char *source) {
    const char *rules = scratch_file(build, ".d");
    Command command = nocl_command(build);
    command.log = "/dev/null";
    ADD_WORDS(&command, "-x", "c++", "-M", "-MG", "-MF", rules, source);
    run_tool(&command);
    const char *text = read_file(build->arena, rules).bytes;
    return text && strstr(text, "nocl/console.h");
}

bool is_nocl_program(Build *build, InputVector inputs) {
    bool is_nocl = false;
    for (size_t i = 0; i < inputs.count && build->target == BUILD_SIMT; i++)
        if (inputs.at[i].kind == INPUT_CUDA)
            return false;
    for (size_t i = 0; i < inputs.count && build->target == BUILD_SIMT && !is_nocl; i++)
        is_nocl = inputs.at[i].kind == INPUT_FOR_LINKER
                      ? is_riscv_object(build->arena, inputs.at[i].text)
                      : includes_nocl(build, inputs.at[i].text);
    return is_nocl;
}

Status compile_nocl(Build *build, Input source, const char *object, StringVector extra) {
    Command command = nocl_command(build);
    if (build->standard && source.kind != INPUT_C)
        ADD_WORDS(&command, build->standard);
    add_vector(&command, extra);
    ADD_WORDS(&command, "-x", source.kind == INPUT_C ? "c" : "c++", "-c", source.text, "-o",
              object);
    return run_tool(&command);
}

static Status add_nocl_input(Build *build, Input input, StringVector *words) {
    const char *word = input.kind == INPUT_FOR_LINKER ? input.text : scratch_file(build, ".o");
    PUSH(build->arena, *words, word);
    return word == input.text ? STATUS_OK : compile_nocl(build, input, word, (StringVector){0});
}

Status link_nocl(Build *build, InputVector inputs, const char *output) {
    StringVector words = {0};
    TRY_STEP(
        add_nocl_input(build, (Input){installed_file(build, "nocl/start.cpp"), INPUT_CXX}, &words));
    for (size_t i = 0; i < build->library_folders.count; i++)
        PUSH(build->arena, words, arena_printf(build->arena, "-L%s", build->library_folders.at[i]));
    for (size_t i = 0; i < inputs.count; i++)
        TRY_STEP(add_nocl_input(build, inputs.at[i], &words));
    return link_riscv(build, "nocl/nocl.ld", words, output);
}
