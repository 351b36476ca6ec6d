/* cudac2c explore FILE... --device NAME: finds the fastest design that fits, and saves its tuning.
 */
#include "passes/pipeline.h"
#include "translator/cli/commands.h"
#include "translator/cli/estimating.h"
#include "translator/driver/file.h"
#include "translator/driver/prefix.h"
#include "translator/report/report.h"
#include "translator/report/search.h"
#include "translator/report/tuning_file.h"
#include "translator/rtl/model.h"

#include <inttypes.h>

static const char *factor_text(Arena *arena, unsigned factor) {
    return factor ? arena_printf(arena, "%u", factor) : "auto";
}

static void print_front(Arena *arena, DesignPoints front, size_t tried, const DesignPoint *chosen) {
    printf("\n%s: the Pareto front of %zu designs\n", front.at[0].tuning.kernel, tried);
    printf("  %5s %5s %5s %5s %14s", "Lanes", "Banks", "Inner", "Cores", "Cycles");
    for (Resource kind = 0; kind < RESOURCE_KINDS; kind++)
        printf(" %8s", resource_name(kind));
    printf(" %6s\n", "Device");
    FOR_ITEMS(const DesignPoint, point, front) {
        const Tuning *tuning = &point->tuning;
        printf("  %5s %5s %5s %5s %14s", factor_text(arena, tuning->lanes),
               factor_text(arena, tuning->banks), factor_text(arena, tuning->inner),
               factor_text(arena, tuning->cores), with_commas(arena, point->cycles));
        for (Resource kind = 0; kind < RESOURCE_KINDS; kind++)
            printf(" %8" PRIu64, point->resources.of[kind]);
        printf(" %5.0f%%%s%s\n", percent(point->share, 1),
               !point->is_wide ? ""
               : tuning->area  ? arena_printf(arena, "  wide, area=%u", tuning->area)
                               : "  wide",
               point == chosen    ? "  chosen"
               : point->share > 1 ? "  too large"
                                  : "");
    }
    if (front.at[0].is_guess)
        puts(
            "  Some loop's trips are guessed. 'cudac2c report' names it, and --arg may settle it.");
}

static const DesignPoint *fastest_that_fits(DesignPoints front) {
    for (size_t i = 0; i < front.count; i++)
        if (front.at[i].share <= 1)
            return &front.at[i];
    return NULL;
}

/* Runs the passes here at last, on each kernel's smallest design, to say what stands in the way. */
static Status explain_failure(Options *options, Module *module, TranslateOptions request,
                              const DesignPoints *points) {
    for (size_t i = 0; i < module->kernels.count; i++) {
        DesignPoints front = pareto_front(module->arena, points[i]);
        if (front.count > 0)
            PUSH(module->arena, request.passes.tunings, front.at[front.count - 1].tuning);
    }
    run_passes(module, &request.passes);
    Estimates estimates = emit_and_estimate(&options->build, module, &request, &options->scenario);
    for (size_t i = 0; i < module->kernels.count; i++)
        if (estimates.of_kernel[i])
            check_fit(module->diag, estimates.of_kernel[i], options->device);
    return STATUS_REFUSED;
}

typedef VECTOR(Tuning) Choices;

static Status explore_source(Options *options, Imported source, const char *output,
                             Choices *choices) {
    Arena *arena = options->build.arena;
    Module *module = source.module;
    const DesignPoints *points = search_designs(&options->build, module, &source.request,
                                                &options->scenario, options->device);
    bool all_fit = module->diag->errors == 0;
    printf("%s on the %s. %s\n", module->source, options->device->name,
           estimate_caveat(&options->scenario));
    for (size_t i = 0; i < module->kernels.count; i++) {
        DesignPoints front = pareto_front(arena, points[i]);
        const DesignPoint *chosen = fastest_that_fits(front);
        all_fit &= chosen != NULL;
        if (front.count > 0)
            print_front(arena, front, points[i].count, options->confirm ? NULL : chosen);
        if (chosen && options->confirm) {
            chosen = confirm_points(
                options, front,
                arena_printf(arena, "%s.runs/%s", output, module->kernels.at[i]->function->name));
            if (!chosen)
                return STATUS_REFUSED;
        }
        if (chosen)
            PUSH(arena, *choices, chosen->tuning);
    }
    fflush(stdout);
    return all_fit ? STATUS_OK : explain_failure(options, module, source.request, points);
}

int explore_command(Options *options) {
    Arena *arena = options->build.arena;
    if (!options->device)
        return fail(STATUS_USAGE, "'explore' needs a device\nnote: give --device with one of %s",
                    device_names(arena));
    HlsTool tool = options->build.passes.tool.id;
    const char *program = synthesizer_for(&(SynthSettings){.tool = tool})->program;
    bool may_use_builtin =
        options->synth.is_builtin || (!options->synth.names_tool && find_verilator(arena));
    if (options->confirm && !may_use_builtin && !find_program(arena, program))
        return fail(STATUS_USAGE,
                    "--confirm needs '%s' on the PATH\nnote: install it, or leave --confirm out",
                    program);
    const char *output =
        options->output ? options->output
                        : with_extension(arena, base_name(options->inputs.at[0].text), ".tuning");
    TRY_STEP(check_output(options, output));
    ImportedVector sources = {0};
    TRY_STEP(import_for_estimates(options, options->inputs.count, &sources));
    Choices choices = {0};
    for (size_t i = 0; i < sources.count; i++)
        TRY_STEP(explore_source(options, sources.at[i], output, &choices));
    const char *comment =
        arena_printf(arena, "Chosen for --device %s --hls %s.", options->device->name,
                     tool == TOOL_BAMBU ? "bambu" : "vitis");
    if (!write_file(arena, output, tuning_text(arena, choices.at, choices.count, comment)))
        return STATUS_REFUSED;
    printf("\nWrote %s. Give it to the other commands with --tuning, and the same --device.\n",
           output);
    return finish_output();
}
