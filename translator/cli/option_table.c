#include "translator/cli/option_table.h"

enum {
    CC = COMMAND_CC,
    SYSTEM = COMMAND_SYSTEM,
    PROGRAMS = COMMAND_RUN | COMMAND_VERIFY | COMMAND_CC | COMMAND_SYNTH | SYSTEM,
    WRITERS = COMMAND_TRANSLATE | COMMAND_CC,
    ESTIMATORS = COMMAND_REPORT | COMMAND_EXPLORE,
    RUNNERS = PROGRAMS | ESTIMATORS, /* the estimators build a program for --run */
    SOURCES = COMMAND_TRANSLATE | RUNNERS,
    SIMULATORS = COMMAND_RUN | COMMAND_VERIFY | COMMAND_SIM,
    RTL = COMMAND_RTL,
    RTL_SIMULATORS = COMMAND_RUN | COMMAND_VERIFY | CC | RTL | SYSTEM,
    EVERY = SOURCES | RTL | COMMAND_SIM | COMMAND_DEVICES,
};

#define SETS(member)                                                                               \
    NULL,                                                                                          \
        _Generic(((Options *)NULL)->member,                                                        \
        bool: SETS_SWITCH,                                                                         \
        const char *: SETS_TEXT,                                                                   \
        StringVector: ADDS_TEXT),                                                                  \
        offsetof(Options, member)

static const Option OPTIONS[] = {
    {"--help -h", NO_VALUE, EVERY, SETS(wants_help)},
    {"--version -V", NO_VALUE, EVERY, SETS(wants_version)},
    {"--verbose -v", NO_VALUE, PROGRAMS | RTL, SETS(build.is_verbose)},
    {"--verify", NO_VALUE, CC, SETS(build.verifies)},
    {"--exact-block", NO_VALUE, SOURCES, SETS(build.passes.exact_block)},
    {"--no-alias", NO_VALUE, SOURCES, SETS(build.passes.no_alias)},
    {"--general", NO_VALUE, SOURCES, SETS(build.passes.general)},
    {"--target", VALUE, SOURCES & ~(COMMAND_EXPLORE | COMMAND_SYNTH | SYSTEM), set_target},
    {"--hls", VALUE, SOURCES & ~SYSTEM, set_hls_tool},
    {"--kernel", VALUE, SOURCES, SETS(build.kernel_names)},
    {"--block", VALUE, SOURCES, set_block},
    {"--fix", VALUE, SOURCES, add_fixed_value},
    {"--resident-blocks", VALUE, SOURCES, set_resident_blocks},
    {"--shared-bytes", VALUE, SOURCES, set_shared_bytes},
    {"--dump-after", VALUE, SOURCES & ~COMMAND_EXPLORE, set_dump},
    {"--tuning", VALUE, SOURCES & ~COMMAND_EXPLORE, add_tuning},
    {"--device", VALUE, SOURCES, set_device},
    {"--part", VALUE, COMMAND_SYNTH, set_part},
    {"--clock", VALUE, ESTIMATORS | COMMAND_SYNTH | COMMAND_TRANSLATE | RTL_SIMULATORS,
     set_duration},
    {"--timeout", VALUE, COMMAND_SYNTH | COMMAND_EXPLORE | SYSTEM, set_duration},
    {"--launch", VALUE, COMMAND_SYNTH | ESTIMATORS, set_launch},
    {"--flow", VALUE, COMMAND_SYNTH, set_flow},
    {"--tool-option", VALUE, COMMAND_SYNTH, SETS(synth.tool_options)},
    {"--yosys", NO_VALUE, COMMAND_SYNTH, SETS(synth.counts_cells)},
    {"--route", NO_VALUE, COMMAND_SYNTH, SETS(synth.routes)},
    {"--cores", VALUE, SYSTEM, set_system_count},
    {"--memory-ports", VALUE, SYSTEM, set_system_count},
    {"--interconnect", VALUE, SYSTEM, set_interconnect},
    {"--no-sharing", NO_VALUE, SYSTEM, SETS(system.never_shares)},
    {"--board", VALUE, SYSTEM, set_board},
    {"--no-bitstream", NO_VALUE, SYSTEM, SETS(omits_bitstream)},
    {"--grid", VALUE, ESTIMATORS, set_grid},
    {"--arg", VALUE, ESTIMATORS, add_scalar_argument},
    {"--run", NO_VALUE, ESTIMATORS, SETS(runs_program)},
    {"--confirm", VALUE, COMMAND_EXPLORE, set_confirm},
    {"--json", NO_VALUE, COMMAND_REPORT, SETS(wants_json)},
    {"--html", VALUE, COMMAND_REPORT, SETS(html)},
    {"--tolerance", VALUE, COMMAND_VERIFY | COMMAND_SYNTH | SYSTEM, set_tolerance},
    {"--sanitize", NO_VALUE, PROGRAMS, add_sanitizers},
    {"--workload", VALUE, SIMULATORS, set_workload},
    {"--cycle-limit", VALUE, SIMULATORS | RTL | SYSTEM, set_cycle_limit},
    {"--extended", NO_VALUE, SIMULATORS, SETS(sim.machine.is_extended)},
    {"--untimed", NO_VALUE, SIMULATORS, SETS(sim.machine.is_untimed)},
    {"--stats", NO_VALUE, SIMULATORS | RTL | SYSTEM, SETS(sim.prints_stats)},
    {"--stats-json", VALUE, SIMULATORS, SETS(sim.stats_file)},
    {"--top", VALUE, RTL, set_top},
    {"--testbench", VALUE, RTL, SETS(rtl.testbenches)},
    {"--model", VALUE, RTL, SETS(rtl.model)},
    {"--schedule", NO_VALUE, RTL, SETS(rtl.prints_schedule)},
    {"--memory-width", VALUE, SOURCES | RTL, set_simulated_memory},
    {"--memory-latency", VALUE, SOURCES | RTL, set_simulated_memory},
    {"--random-stalls", VALUE, RTL_SIMULATORS | COMMAND_SYNTH, set_simulated_memory},
    {"--waveform", VALUE, RTL_SIMULATORS, set_waveform},
    {"-o --output-file", VALUE, RTL | COMMAND_SYNTH | SYSTEM | WRITERS | COMMAND_EXPLORE,
     SETS(output)},
    {"-odir --output-directory", VALUE, CC, SETS(output_folder)},

    {"-I --include-path", JOINED_LIST, SOURCES | RTL, add_preprocessor},
    {"-isystem --system-include", JOINED_LIST, SOURCES | RTL, add_preprocessor},
    {"-include --pre-include", JOINED_LIST, SOURCES | RTL, add_preprocessor},
    {"-D --define-macro", JOINED_VALUE, SOURCES | RTL, add_definitions},
    {"-U --undefine-macro", JOINED_LIST, SOURCES | RTL, add_preprocessor},
    {"-p --compile-commands", VALUE, SOURCES, SETS(compile_commands)},
    {"-std --std", VALUE, SOURCES, set_standard},
    {"-x --x", VALUE, PROGRAMS, set_language},
    {"-M --generate-dependencies", NO_VALUE, CC, set_dependency_mode},
    {"-MM --generate-nonsystem-dependencies", NO_VALUE, CC, set_dependency_mode},
    {"-MD --generate-dependencies-with-compile", NO_VALUE, WRITERS, set_dependency_mode},
    {"-MMD --generate-nonsystem-dependencies-with-compile", NO_VALUE, CC, set_dependency_mode},
    {"-MF --dependency-output", VALUE, WRITERS, SETS(dependencies.file)},
    {"-MT --dependency-target-name", VALUE, WRITERS, SETS(dependencies.target)},
    {"-MP --generate-dependency-targets", NO_VALUE, WRITERS, SETS(dependencies.has_phony_targets)},

    {"-O --optimize", JOINED_VALUE, RUNNERS | RTL, set_optimization},
    {"-march", VALUE, PROGRAMS, pass_value_to_host},
    {"-ccbin --compiler-bindir", VALUE, PROGRAMS, SETS(host_compiler)},
    {"--kernel-compiler", VALUE, PROGRAMS, SETS(build.kernel_compiler)},
    {"--fmad -fmad", VALUE, SOURCES, set_fmad},
    {"--use_fast_math -use_fast_math", NO_VALUE, SOURCES, set_fast_math},
    {"-ftz --ftz", VALUE, SOURCES, set_ftz},
    {"-arch --gpu-architecture", VALUE, SOURCES, add_architecture},
    {"-gencode --generate-code", VALUE, SOURCES, add_architecture},
    {"-G --device-debug", NO_VALUE, PROGRAMS, define_mode},
    {"--extended-lambda -extended-lambda --expt-extended-lambda -expt-extended-lambda", NO_VALUE,
     SOURCES, define_mode},
    {"--expt-relaxed-constexpr -expt-relaxed-constexpr", NO_VALUE, SOURCES, define_mode},
    {"-g --debug", NO_VALUE, PROGRAMS, pass_to_host},
    {"-w --disable-warnings", NO_VALUE, PROGRAMS, pass_to_host},
    {"-pg --profile", NO_VALUE, CC, pass_to_host},
    {"-fPIC", NO_VALUE, CC, pass_to_host},
    {"-Wall", NO_VALUE, CC, pass_to_host},
    {"-fopenmp", NO_VALUE, RUNNERS, pass_to_host},
    {"-Xcompiler --compiler-options", VALUE, RUNNERS, add_host_flags},
    {"-rdc --relocatable-device-code", VALUE, SOURCES, set_separate},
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
    {"-optix-ir --optix-ir", NO_VALUE, CC, refuse_gpu_output},
    {"-ltoir --ltoir", NO_VALUE, CC, refuse_gpu_output},
    {"-dryrun --dryrun", NO_VALUE, CC, refuse_option},
    {"-clean --clean-targets", NO_VALUE, CC, refuse_option},
    {"-r --relocatable-link", NO_VALUE, CC, refuse_option},
    {"-nodlink --no-device-link", NO_VALUE, CC, refuse_option},
    {"-fdevice-syntax-only --fdevice-syntax-only", NO_VALUE, CC, refuse_option},
    {"-astoolspatch --compile-as-tools-patch", NO_VALUE, CC, refuse_option},
    {"-aug-hls --augment-host-linker-script", NO_VALUE, CC, refuse_option},
    {"--no-align-double", NO_VALUE, CC, refuse_option},
    {"-hls --host-linker-script", VALUE, CC, refuse_option},
    {"-sanitize", VALUE, CC, refuse_option},
    {"-time --time", VALUE, CC, refuse_option},
    {"-fdevice-time-trace --fdevice-time-trace", VALUE, CC, refuse_option},
    {"-arch-ls --list-gpu-arch", NO_VALUE, CC, list_architectures},
    {"-code-ls --list-gpu-code", NO_VALUE, CC, list_architectures},
    {"-run --run", NO_VALUE, CC, SETS(runs_output)},
    {"-run-args --run-args", JOINED_LIST, CC, SETS(program_arguments)},
    {"-ftemplate-depth --ftemplate-depth", VALUE, PROGRAMS, pass_value_to_host},
    {"-cudart --cudart", VALUE, PROGRAMS, set_runtime},

    {"-l --library", JOINED_LIST, RUNNERS | RTL, add_library},
    {"-L --library-path", JOINED_LIST, RUNNERS | RTL, SETS(build.library_folders)},
    {"-Xlinker --linker-options", VALUE, RUNNERS, add_linker_flags},

    /* These choose or tune GPU code and nvcc's own tools, or allow what is always allowed here. */
    {"-code --gpu-code "
     "-Xptxas --ptxas-options -Xnvlink --nvlink-options -Xfatbin -Xcudafe -maxrregcount "
     "--maxrregcount -prec-div --prec-div -prec-sqrt --prec-sqrt "
     "-cudadevrt --cudadevrt -Werror "
     "--Werror -diag-suppress --diag-suppress -keep-dir --keep-dir --machine -dopt --dopt",
     VALUE, PROGRAMS, NULL},
    {"-lineinfo --generate-line-info -m64 -keep "
     "--keep -link --link -pthread -restrict --restrict "
     "-res-usage --resource-usage -Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets "
     "-Wno-deprecated-declarations --Wno-deprecated-declarations -allow-unsupported-compiler "
     "--allow-unsupported-compiler -forward-unknown-to-host-compiler "
     "--forward-unknown-to-host-compiler -src-in-ptx --source-in-ptx -extra-device-vectorization "
     "--extra-device-vectorization",
     NO_VALUE, PROGRAMS, NULL},
    {"-t --threads", JOINED_VALUE, PROGRAMS, NULL},
    {"-arbin --archiver-binary -ldir --libdevice-directory -target-dir --target-directory "
     "-opt-info --optimization-info -Ofc --Ofast-compile -ftemplate-backtrace-limit "
     "--ftemplate-backtrace-limit -m -Xarchive --archive-options -static-global-template-stub "
     "--static-global-template-stub -device-entity-has-hidden-visibility "
     "--device-entity-has-hidden-visibility -split-compile --split-compile -split-compile-extended "
     "--split-compile-extended -idp --input-drive-prefix -ddp --dependency-drive-prefix -dp "
     "--drive-prefix -e --entries -diag-error --diag-error -diag-warn --diag-warn -brief-diag "
     "--brief-diagnostics -jtd --jump-table-density -device-stack-protector "
     "--device-stack-protector -compress-mode --compress-mode -frandom-seed --frandom-seed",
     VALUE, PROGRAMS, NULL},
    {"--m64 -objtemp --objdir-as-tempdir -use-local-env --use-local-env -force-cl-env-setup "
     "--force-cl-env-setup -dlto --dlink-time-opt -lto --lto -gen-opt-lto --gen-opt-lto -noeh "
     "--no-exceptions -nohdinitlist --no-host-device-initializer-list -nohdmoveforward "
     "--no-host-device-move-forward -forward-unknown-to-host-linker "
     "--forward-unknown-to-host-linker -forward-unknown-opts --forward-unknown-opts -noprof "
     "--dont-use-profile -save-temps --save-temps -keep-device-functions --keep-device-functions "
     "-Wreorder --Wreorder -Wdefault-stream-launch --Wdefault-stream-launch "
     "-Wmissing-launch-bounds "
     "--Wmissing-launch-bounds -Wext-lambda-captures-this --Wext-lambda-captures-this -ewp "
     "--extensible-whole-program -no-compress --no-compress -qpp-config --qpp-config -err-no "
     "--display-error-number -no-err-no --no-display-error-number -reloc-ptx --relocatable-ptx "
     "-jobserver --jobserver",
     NO_VALUE, PROGRAMS, NULL},
};

const Option *option_at(size_t index) {
    return index < COUNT_OF(OPTIONS) ? &OPTIONS[index] : NULL;
}
