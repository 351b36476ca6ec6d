/* cudac2c rtl: the built-in synthesizer alone, and co-simulation with a testbench. */
#include "translator/cli/commands.h"
#include "translator/driver/file.h"
#include "translator/rtl/deferred.h"
#include "translator/rtl/source.h"
#include "translator/rtl/testbench.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int run_on_simulator(const Options *options, const char *program, FILE *verdict) {
    Arena *arena = options->build.arena;
    const char *path = arena_printf(arena, "%s/journal", options->build.scratch);
    const char *call = options->command == COMMAND_RTL ? "call" : "launch";
    setenv(CUDAC2C_RTL_JOURNAL, path, true);
    int status = run_program(options, program, NULL);
    Contents journal = read_file(arena, path);
    char *rest = arena_strdup(arena, journal.bytes ? journal.bytes : "");
    unsigned long long calls = 0, cycles = 0;
    const char *line;
    while ((line = strtok_r(rest, "\n", &rest)) && isdigit((unsigned char)*line)) {
        calls++;
        cycles += strtoull(line, NULL, 10);
    }
    if (line)
        fprintf(verdict, "\nFAILED: %s\n", line);
    else if (status != 0)
        fprintf(verdict, "\nFAILED: the program exited with status %d\n", status);
    else if (calls == 0)
        fprintf(verdict, "\nFAILED: the program made no %s, so nothing was simulated\n", call);
    else
        fprintf(verdict,
                "\nPASSED: the program exited with status 0, after %llu %s%s of %llu cycles%s\n",
                calls, call,
                calls == 1                        ? ""
                : options->command == COMMAND_RTL ? "s"
                                                  : "es",
                cycles, calls == 1 ? "" : " in all");
    return status != 0 ? status : line || calls == 0 ? STATUS_REFUSED : STATUS_OK;
}

static Status write_verilog(const Options *options, const Design *design, StringVector read) {
    const Build *build = &options->build;
    const char *output = options->output;
    if (!output &&
        (options->rtl.testbenches.count || options->rtl.prints_schedule || options->rtl.model))
        return STATUS_OK;
    if (!output)
        output = with_extension(build->arena, base_name(options->inputs.at[0].text), ".v");
    TRY_STEP(check_output(options, output));
    TRY_STEP(check_not_read(output, read, "-o"));
    const char *verilog = verilog_of(design, build->prefix, build->diag);
    if (verilog && same_text(output, "-"))
        return fputs(verilog, stdout) < 0 ? STATUS_REFUSED : STATUS_OK;
    return verilog && write_file(build->arena, output, verilog) ? STATUS_OK : STATUS_REFUSED;
}

static Status check_usage(const Options *options) {
    bool simulates = options->rtl.testbenches.count > 0;
    if (!options->rtl.top)
        return fail(STATUS_USAGE, "no top function\nnote: name it with --top NAME");
    if (options->inputs.count == options->rtl.testbenches.count)
        return fail(STATUS_USAGE, "there is a testbench, but no file to synthesize");
    if (options->inputs.at[0].kind == INPUT_CUDA)
        return fail(STATUS_USAGE,
                    "'rtl' takes C, and '%s' is CUDA\nnote: use 'cudac2c %s --target rtl'",
                    options->inputs.at[0].text, options->inputs.at[0].text);
    if (options->inputs.at[0].kind == INPUT_FOR_LINKER)
        return fail(STATUS_USAGE, "the first file must be the C to synthesize");
    if (!simulates && options->inputs.count > 1)
        return fail(STATUS_USAGE, "one file is synthesized at a time\n"
                                  "note: name a testbench with --testbench");
    if (!simulates && !options->rtl.model &&
        (options->program_arguments.count || options->build.rtl.waveform))
        return fail(STATUS_USAGE, "nothing is simulated without --testbench");
    return simulates ? require_verilator(options->build.arena) : STATUS_OK;
}

static Status synthesize_and_build(Options *options, const char *program) {
    Build *build = &options->build;
    SourceFacts facts = {0};
    DesignSource source = {options->inputs.at[0].text,
                           build->preprocessor,
                           options->rtl.top,
                           build->clock_ns,
                           build->prefix,
                           &facts};
    const Design *design = synthesize_source(build->arena, build->diag, &source);
    if (!design)
        return STATUS_REFUSED;
    if (options->rtl.prints_schedule)
        print_schedule(stdout, design);
    TRY_STEP(write_verilog(options, design, facts.dependencies));
    if (options->rtl.model) {
        TRY_STEP(check_output(options, options->rtl.model));
        TRY_STEP(build_model_library(build, design, options->rtl.model));
    }
    if (!options->rtl.testbenches.count)
        return finish_output();
    return build_testbench(build, design, facts.result, options->inputs, program);
}

int rtl_command(Options *options) {
    TRY_STEP(check_usage(options));
    const char *program =
        arena_printf(options->build.arena, "%s/testbench", options->build.scratch);
    Status status = synthesize_and_build(options, program);
    if (!options->rtl.testbenches.count)
        return status;
    if (status == STATUS_OK)
        return run_on_simulator(options, program, stdout) == 0 ? STATUS_OK : STATUS_REFUSED;
    puts("FAILED: the simulation does not build");
    return status;
}
