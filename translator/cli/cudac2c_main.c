/* The cudac2c command: picks a subcommand, reads its options, and runs it. */
#include "translator/cli/commands.h"
#include "translator/cli/toolkit.h"
#include "translator/cli/words.h"
#include "translator/driver/file.h"
#include "translator/driver/prefix.h"

#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "cudac2c turns CUDA kernels into C for high-level synthesis, and runs and checks the result.\n"
    "\n"
    "Usage:\n"
    "  cudac2c FILE.cu... [-o OUT.c] [--target hls|cpu|simt|rtl]\n"
    "      Translate the kernels to OUT.c and OUT.h, or for simt to a NoCL source. The default\n"
    "      target is hls. With rtl, the built-in synthesizer then turns OUT.c into OUT.v.\n"
    "  cudac2c run FILE... [--target cpu|hls|simt|rtl|reference|all] [-- ARGS]\n"
    "      Build a whole program and run it. The default target is cpu. With simt, it may be\n"
    "      a NoCL program, and the options of 'sim' apply.\n"
    "  cudac2c verify FILE... [--target hls|cpu|simt|rtl|all] [--tolerance X] [-- ARGS]\n"
    "      Run each launch on the target and on the reference, and compare. The default\n"
    "      target is hls. The last line begins with PASSED or FAILED.\n"
    "  cudac2c cc [NVCC FLAGS] FILE... [--target cpu|hls|simt|rtl|reference|all|any] [--verify]\n"
    "      Stand in for nvcc. With --verify, the program that is built checks each launch.\n"
    "  cudac2c rtl FILE.c --top NAME [-o OUT.v] [--schedule] [--testbench TB.c]... [-- ARGS]\n"
    "      Turn HLS C into Verilog. With a testbench, run its calls of NAME on that Verilog.\n"
    "      The last line then begins with PASSED or FAILED.\n"
    "  cudac2c sim PROGRAM.elf [--workload small|large] [--stats] [--stats-json FILE]\n"
    "                          [--cycle-limit N] [--untimed] [--extended]\n"
    "      Run a SIMTight executable in the simulator.\n"
    "  cudac2c synth FILE... -o DIR [--hls vitis|bambu|builtin] [--device NAME | --part PART]\n"
    "                [--clock NS] [--kernel NAME] [--launch N] [--flow ip|xo] [--timeout S]\n"
    "                [--tolerance X] [--tool-option OPTION] [--yosys] [--route] [-- ARGS]\n"
    "      Write an HLS project that replays a recorded launch, and run the tool: by default\n"
    "      Vitis, or else the built-in one. With --route, place and route it on an ECP5.\n"
    "      The last line begins with PASSED or FAILED.\n"
    "  cudac2c system FILE... -o DIR [--device NAME | --board NAME] [--cores N]\n"
    "                 [--interconnect tree|mesh] [--memory-ports N] [--no-sharing]\n"
    "                 [--no-bitstream] [--timeout S] [-ccbin CXX] [-- ARGS]\n"
    "      Make all of a program's kernels one design, build its host to drive that, and run\n"
    "      it in simulation. With --board, also write that board's files and its host, and for\n"
    "      the ulx3s a bitstream. The last line begins with PASSED or FAILED.\n"
    "  cudac2c report FILE.cu [--target hls|cpu] [--json | --html OUT] [--device NAME]\n"
    "      Explain the hardware: its distance from the limit, what holds it back, its tasks\n"
    "      and bursts.\n"
    "  cudac2c explore FILE... --device NAME [-o OUT.tuning] [--confirm N [-- ARGS]]\n"
    "      Search lanes, banks and cores for the fastest design that fits. Both estimate the\n"
    "      launch that --grid [KERNEL:]X[,Y[,Z]] and --arg [KERNEL:]NAME=INTEGER describe,\n"
    "      or with --run [--launch N] [-- ARGS] each kernel's own, from a run of the program.\n"
    "  cudac2c devices\n"
    "      List the targets and tools that this machine can use, and the FPGAs.\n"
    "\n"
    "Options:\n"
    "  -I DIR, -D NAME[=VALUE], -U NAME, -include FILE, -std=c++NN\n"
    "                       As for a C++ compiler.\n"
    "  -p DIR               Take those flags from DIR/compile_commands.json.\n"
    "  -MD, -MF FILE        Also write the output's dependencies for make (default: OUT.d).\n"
    "  --kernel NAME        Translate only this kernel. May be repeated.\n"
    "  --block X[,Y[,Z]]    The largest block that the hardware is to accept.\n"
    "  --resident-blocks N  The most blocks that it is to hold at a grid-wide barrier.\n"
    "  --shared-bytes N     The most dynamic shared memory that it is to accept.\n"
    "  --exact-block        Accept only the shape that --block gives, for simpler hardware.\n"
    "  --fix NAME=VALUE     Build hardware for one value of a scalar argument, or of gridDim.x.\n"
    "  --no-alias           Assume that a kernel's pointer arguments never overlap.\n"
    "  --general            Build slower hardware that assumes nothing of overlap or alignment.\n"
    "  --hls vitis|bambu    The HLS tool to write for. The default is vitis.\n"
    "  --clock NS           The period that hardware is scheduled for. The default is 10.\n"
    "  --device NAME        The FPGA that hardware is sized for. The default is xc7z020.\n"
    "  --memory-width BITS, --memory-latency CYCLES\n"
    "                       The memory that it is made for and simulated with: 128 and 40.\n"
    "  --random-stalls SEED Stall every channel of its simulated buses at random.\n"
    "  --waveform FILE.vcd  Record its signals.\n"
    "  --tuning FILE        Use the lanes, banks and cores that 'explore' chose.\n"
    "  --dump-after PASS    Print the intermediate form after a pass.\n"
    "  -march=CPU           The processor to build for. The default for cpu is the local one.\n"
    "  --kernel-compiler CC The C compiler for the translated kernels. The default is clang.\n"
    "  --fmad=true|false, --use_fast_math\n"
    "                       Whether the cpu target may fuse multiply-adds.\n"
    "  -ftz=true|false      Whether subnormal floats become zero. --use_fast_math implies it.\n"
    "  -arch=sm_NN          Sets __CUDA_ARCH__. The default is sm_70.\n"
    "  --sanitize           Build the program with AddressSanitizer and UBSan.\n"
    "  -v                   Print the commands that build the program.\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 for success, 1 for refused input or FAILED, 2 for wrong usage or a missing\n"
    "tool. 'run' gives the program's own.\n";

typedef struct {
    const char *name;
    CommandKind kind;
    BuildTarget target; /* by default */
    int (*run)(Options *options);
} Subcommand;

static const Subcommand TRANSLATE = {"", COMMAND_TRANSLATE, BUILD_HLS, translate_command};

static const Subcommand SUBCOMMANDS[] = {
    {"run", COMMAND_RUN, BUILD_CPU, run_command},
    {"verify", COMMAND_VERIFY, BUILD_HLS, verify_command},
    {"cc", COMMAND_CC, BUILD_CPU, cc_command},
    {"synth", COMMAND_SYNTH, BUILD_HLS, synth_command},
    {"system", COMMAND_SYSTEM, BUILD_RTL, system_command},
    {"rtl", COMMAND_RTL, BUILD_CPU, rtl_command},
    {"report", COMMAND_REPORT, BUILD_HLS, report_command},
    {"explore", COMMAND_EXPLORE, BUILD_HLS, explore_command},
    {"sim", COMMAND_SIM, BUILD_CPU, sim_command},
    {"devices", COMMAND_DEVICES, BUILD_CPU, devices_command},
};

static const Subcommand *find_subcommand(const char *name) {
    for (size_t i = 0; i < COUNT_OF(SUBCOMMANDS); i++)
        if (strcmp(name, SUBCOMMANDS[i].name) == 0)
            return &SUBCOMMANDS[i];
    return &TRANSLATE;
}

/* A bare word that names no file was meant as a command. */
static bool is_unknown_command(const char *word) {
    return word[0] && word[0] != '-' && !strpbrk(word, "./") && !is_file(word);
}

static Options default_options(Arena *arena, Diagnostics *diag, const Subcommand *subcommand) {
    Options options = {.command = subcommand->kind,
                       .build = {.arena = arena,
                                 .diag = diag,
                                 .target = subcommand->target,
                                 .passes.platform = default_platform(),
                                 .verifies = subcommand->kind == COMMAND_VERIFY}};
    PUSH(arena, options.build.settings, subcommand->name);
    if (subcommand->kind & (COMMAND_RUN | COMMAND_VERIFY | COMMAND_SYNTH | COMMAND_SYSTEM |
                            COMMAND_REPORT | COMMAND_EXPLORE | COMMAND_RTL)) {
        PUSH(arena, options.build.host_flags, "-O1");
        PUSH(arena, options.build.host_flags, "-w");
    }
    return options;
}

typedef struct {
    const Subcommand *subcommand;
    Options *options;
} Invocation;

static int run_in_folder(const char *folder, void *data) {
    const Invocation *invocation = data;
    Build *build = &invocation->options->build;
    build->scratch = folder;
    build->is_nocl = !(invocation->subcommand->kind & (COMMAND_REPORT | COMMAND_EXPLORE)) &&
                     is_nocl_program(build, invocation->options->inputs);
    if (build->is_nocl && build->verifies)
        return fail(STATUS_USAGE,
                    "a NoCL program has no CUDA kernels to verify\nnote: use 'cudac2c run'");
    return invocation->subcommand->run(invocation->options);
}

static int print_information(const Options *options) {
    if (options->wants_help)
        fputs(HELP, stdout);
    else if (options->listed_architectures)
        print_architectures(options->listed_architectures);
    else
        puts("cudac2c " CUDAC2C_VERSION);
    if (options->wants_version && !options->wants_help && options->command == COMMAND_CC)
        print_toolkit_release();
    return finish_output();
}

static int run(Arena *arena, int argc, char **argv) {
    bool is_nvcc = strcmp(base_name(argv[0]), "nvcc") == 0;
    const char *word = argc > 1 ? argv[1] : "";
    const Subcommand *subcommand = find_subcommand(is_nvcc ? "cc" : word);
    if (subcommand == &TRANSLATE && is_unknown_command(word))
        return fail(STATUS_USAGE,
                    "this version of cudac2c has no command '%s'\nnote: see 'cudac2c --help'",
                    word);
    StringVector arguments = {0};
    for (int i = is_nvcc || subcommand == &TRANSLATE ? 1 : 2; i < argc; i++)
        PUSH(arena, arguments, argv[i]);
    if (subcommand->kind == COMMAND_CC)
        TRY_STEP(gather_compiler_arguments(arena, &arguments));

    Diagnostics diag = {.arena = arena, .stream = stderr};
    Options options = default_options(arena, &diag, subcommand);
    TRY_STEP(parse_options(&options, arguments));
    if (options.wants_help || options.wants_version || options.listed_architectures)
        return print_information(&options);
    options.build.prefix = find_prefix(arena);
    if (!options.build.prefix)
        return STATUS_USAGE;
    /* CMake asks with a file that does not exist. */
    if (subcommand->kind == COMMAND_CC && options.build.is_verbose)
        describe_toolkit(&options.build);
    TRY_STEP(check_inputs(&options));
    if (subcommand->kind & (COMMAND_TRANSLATE | COMMAND_SIM | COMMAND_DEVICES))
        return subcommand->run(&options);
    return with_scratch_folder(arena, run_in_folder, &(Invocation){subcommand, &options});
}

int main(int argc, char **argv) {
    Arena *arena = arena_create();
    int status = run(arena, argc, argv);
    arena_destroy(arena);
    return status;
}
