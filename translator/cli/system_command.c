/* cudac2c system: all of a program's kernels as one design, and its unchanged host to drive it. */
#include "cudac2c/system.h"
#include "runtime/verify/recording.h"
#include "translator/cli/commands.h"
#include "translator/cli/recorder.h"
#include "translator/driver/steps.h"
#include "translator/report/report.h"
#include "translator/rtl/kernels.h"
#include "translator/rtl/source.h"

#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT_SECONDS = 3600 };

typedef struct {
    Options *options;
    Plan plan;
    Recorder
        recorder; /* its build has the program's objects, for the cpu target and the reference */
    VECTOR(OutputFile) files;
    StringVector launchers; /* their C */
    Mounting mounting;      /* with --board */
} Making;

static Status start_plan(Options *options, Plan *plan) {
    *plan =
        (Plan){&options->build, options->system, options->device ? options->device : device_at(0),
               options->build.passes.platform, options->device != NULL};
    plan->settings.ports += !plan->settings.ports;
    if (!options->output)
        return fail(STATUS_USAGE, "'system' needs a folder for the design\nnote: give -o DIR");
    return require_verilator(options->build.arena);
}

static bool makes_bitstream(const Options *options) {
    return options->board && options->board->family == FAMILY_ECP5 && !options->omits_bitstream;
}

static Status start_board(Making *m) {
    const Options *options = m->options;
    TRY_STEP(mount_plan(options->board, &m->plan, options->host_compiler, &m->mounting));
    TRY_STEP(require_host_tools(&m->mounting));
    return makes_bitstream(options) ? require_open_tools(options->build.arena) : STATUS_OK;
}

static Status survey_program(Making *m, Survey *survey) {
    Status status = build_recorder(m->options, &m->recorder);
    if (status != STATUS_OK) {
        conclude_failed("the program does not build");
        return status;
    }
    setenv(SURVEY_FILE_VARIABLE, m->recorder.path, true);
    int code = run_program(&m->recorder.options, m->recorder.program, m->recorder.log);
    unsetenv(SURVEY_FILE_VARIABLE);
    *survey = read_survey(m->plan.build->arena, m->recorder.path);
    if (code == 0 && survey->count)
        return STATUS_OK;
    show_recorder_log(&m->recorder, code);
    return conclude_failed(survey->count ? "the program fails on the processor, so it has no system"
                                         : "the program launched no kernel");
}

static const char *name_of_count(unsigned count) {
    return count == 1 ? "core" : "cores";
}

static void show_kernels(const Plan *plan) {
    Arena *arena = plan->build->arena;
    FOR_EACH(const PlannedKernel, kernel, plan->kernels) {
        if (kernel->absence) {
            printf("kernel %s: runs on cpu, since %s\n", kernel->name, kernel->absence);
            continue;
        }
        printf("kernel %s: %u %s, an estimated %s\n", kernel->name, kernel->cores,
               name_of_count(kernel->cores), area_text(arena, kernel_area(kernel)));
        if (plan->settings.cores > kernel->cores)
            puts("  its blocks communicate through atomics or fences, so one core runs them in "
                 "order");
        if (kernel->core.broken_fact)
            printf("  it has the slower general design, since the usual one assumes that %s\n",
                   kernel->core.broken_fact);
        fflush(stdout);
        warn_of_omissions(plan->build, kernel->core.module->kernels.at[0]->entry);
    }
}

static const char *path_in_folder(const Making *m, const char *name) {
    return arena_printf(m->plan.build->arena, "%s/%s", m->options->output, name);
}

static Status add_file(Making *m, const char *name, Contents contents, bool is_program) {
    const char *path = path_in_folder(m, name);
    TRY_STEP(check_output(m->options, path));
    FOR_EACH(const PlannedKernel, kernel, m->plan.in_hardware)
        TRY_STEP(check_not_read(path, kernel->source->dependencies, "-o"));
    PUSH(m->plan.build->arena, m->files, ((OutputFile){path, contents, is_program}));
    return contents.bytes ? STATUS_OK : STATUS_REFUSED;
}

static Status add_design_files(Making *m) {
    const Build *build = m->plan.build;
    TRY_STEP(add_file(m, SYSTEM_FILE, text_contents(m->plan.verilog), false));
    FOR_EACH(const PlannedKernel, kernel, m->plan.in_hardware) {
        const Core *core = &kernel->core;
        const char *verilog = verilog_of(core->design, build->prefix, build->diag);
        const char *stem = arena_printf(build->arena, "cores/%s", core->design->function);
        if (!verilog)
            return STATUS_REFUSED;
        TRY_STEP(add_file(m, arena_printf(build->arena, "%s.c", stem),
                          text_contents(core->c.source), false));
        TRY_STEP(
            add_file(m, arena_printf(build->arena, "%s.v", stem), text_contents(verilog), false));
    }
    return STATUS_OK;
}

/* The host that drives the Verilog in Verilator, and checks each launch against the reference. */
static Status build_simulated_host(Making *m, const char **program) {
    Build *build = m->plan.build;
    Model model = {&m->plan.system.outside, SYSTEM_NAME, "cudac2c_simulated",
                   .verilog = whole_verilog(&m->plan), .has_own_channels = true};
    StringVector objects = {0}, backends = {0};
    TRY_STEP(build_models(build, (ModelVector){&model, 1}, SYSTEM_NAME, &objects));
    PUSH(build->arena, backends, "cudac2c_verilator_backend");
    TRY_STEP(compile_generated(build, BUILD_RTL, system_table(&m->plan, backends, &model), NULL,
                               &objects));
    FOR_EACH(const char, source, m->launchers)
        TRY_STEP(compile_generated(build, BUILD_RTL, source, NULL, &objects));
    Options linked = m->recorder.options;
    linked.build.scratch_files = build->scratch_files;
    linked.inputs.capacity = linked.inputs.count;
    FOR_EACH(const char, object, objects)
        PUSH(build->arena, linked.inputs, ((Input){object, INPUT_FOR_LINKER}));
    Status status = build_program(&linked, program);
    build->scratch_files = linked.build.scratch_files;
    return status;
}

static Status add_program(Making *m, const char *name, const char *program) {
    return add_file(m, name, read_file(m->plan.build->arena, program), true);
}

static Status add_board_files(Making *m) {
    const Mounting *mounting = &m->mounting;
    Build *build = &m->recorder.options.build;
    const char *verilog = board_verilog(mounting), *program;
    BoardFiles files = {0};
    if (!verilog)
        return conclude_failed("the board's design cannot be written");
    if (mounting->board->family == FAMILY_ECP5) {
        PUSH(build->arena, files, ((OutputFile){BOARD_FILE, text_contents(verilog)}));
        add_open_tool_files(mounting, &files);
    } else {
        TRY_STEP(add_vivado_files(mounting, &files));
    }
    FOR_ITEMS(const OutputFile, file, files)
        TRY_STEP(add_file(m, file->path, file->contents, false));
    build->scratch_files = m->plan.build->scratch_files;
    Status status = build_board_host(mounting, build, m->options->inputs, m->launchers, &program);
    if (status != STATUS_OK) {
        conclude_failed("the host for the %s does not build", mounting->board->name);
        return status;
    }
    TRY_STEP(add_program(m, "host", program));
    if (build_simulated_board(mounting, build, verilog, &program) != STATUS_OK)
        return conclude_failed("the simulated board does not build");
    m->plan.build->scratch_files = build->scratch_files;
    return add_program(m, "board", program);
}

static void show_board(const Making *m) {
    const Board *board = m->mounting.board;
    printf("board: %s at %g MHz, with %s KiB of memory; its host is %s\n", board->name,
           m->mounting.megahertz,
           with_commas(m->plan.build->arena, (double)board->memory_bytes / 1024),
           path_in_folder(m, "host"));
}

static Status simulate(Making *m, const char *program) {
    Arena *arena = m->plan.build->arena;
    const char *path =
        arena_printf(arena, "%s/totals", absolute_path(arena, m->plan.build->scratch));
    setenv(CUDAC2C_SYSTEM_TOTALS, path, true);
    unsetenv("CUDAC2C_DEVICE");
    fflush(stdout);
    int code = run_program(m->options, program, NULL);
    const char *title = base_name(m->plan.in_hardware.at[0]->source->source);
    const char *page =
        system_page(&m->plan, title, is_file(path) ? read_file(arena, path).bytes : "");
    if (!write_file(arena, path_in_folder(m, SYSTEM_PAGE), page))
        return conclude_failed("the page of results could not be written");
    if (code > STATUS_REFUSED)
        return conclude_failed("the simulation ended with status %d", code);
    return code == 0 ? STATUS_OK : STATUS_REFUSED;
}

static Status plan_system(Making *m, Survey survey) {
    Plan *plan = &m->plan;
    fputs("cudac2c: sharing the device among the kernels\n", stderr);
    Status status = gather_kernels(plan, m->options->inputs, survey);
    if (status != STATUS_OK) {
        conclude_failed("the kernels cannot be read");
        return status;
    }
    if (share_device(plan) != STATUS_OK)
        return conclude_failed("the kernels do not make a system on the %s", plan->device->name);
    show_kernels(plan);
    if (!plan->in_hardware.count)
        return conclude_failed("no kernel can be hardware");
    printf("interconnect: a %s, an estimated %s\n",
           plan->settings.interconnect == INTERCONNECT_MESH ? "mesh" : "tree",
           area_text(plan->build->arena, interconnect_area(&plan->system)));
    printf("system: %s, an estimated %s\n", path_in_folder(m, SYSTEM_FILE),
           area_text(plan->build->arena, system_area(plan)));
    fflush(stdout);
    return STATUS_OK;
}

int system_command(Options *options) {
    Making m = {options};
    Build *build = &options->build;
    Survey survey;
    const char *program;
    TRY_STEP(start_plan(options, &m.plan));
    if (options->board)
        TRY_STEP(start_board(&m));
    TRY_STEP(survey_program(&m, &survey));
    build->scratch_files = m.recorder.options.build.scratch_files;
    TRY_STEP(plan_system(&m, survey));
    TRY_STEP(add_design_files(&m));
    TRY_STEP(check_output(options, path_in_folder(&m, SYSTEM_PAGE)));
    m.launchers = launcher_sources(&m.plan);
    if (options->board)
        TRY_STEP(add_board_files(&m));
    if (build_simulated_host(&m, &program) != STATUS_OK)
        return conclude_failed("the simulated system does not build");
    TRY_STEP(add_program(&m, options->board ? "simulated" : "host", program));
    if (!write_files_in_folders(build->arena, m.files.at, m.files.count))
        return conclude_failed("the system could not be written");
    if (options->board) {
        /* An earlier run's would be another design's. */
        unlink(path_in_folder(&m, BITSTREAM_FILE));
        show_board(&m);
    }
    TRY_STEP(simulate(&m, program));
    double timeout = options->synth.timeout > 0 ? options->synth.timeout : DEFAULT_TIMEOUT_SECONDS;
    if (makes_bitstream(options))
        return make_bitstream(&m.mounting, options->output, timeout);
    return STATUS_OK;
}
