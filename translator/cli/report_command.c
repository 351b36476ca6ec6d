/* cudac2c report FILE.cu: explains the hardware that a translation describes. */
#include "passes/pipeline.h"
#include "translator/cli/commands.h"
#include "translator/cli/estimating.h"
#include "translator/driver/file.h"
#include "translator/emit/emit.h"
#include "translator/report/report.h"

#include <stdlib.h>
#include <string.h>

static bool has_integer_parameter(const Module *module, const char *name) {
    for (size_t i = 0; i < module->kernels.count; i++) {
        VarVector parameters = module->kernels.at[i]->source_parameters;
        for (size_t j = 0; j < parameters.count; j++)
            if (type_is_integer(parameters.at[j]->type) &&
                strcmp(parameters.at[j]->name, name) == 0)
                return true;
    }
    return false;
}

Status import_for_estimates(Options *options, TranslateOptions *request, Module **module) {
    Build *build = &options->build;
    if (options->inputs.count > 1)
        return fail(STATUS_USAGE, "this command takes one file at a time");
    const char *source = options->inputs.at[0].text;
    *request = (TranslateOptions){import_options(build, source), build->passes,
                                  with_extension(build->arena, base_name(source), ".h")};
    request->passes.target = TARGET_HLS;
    *module = import_source(build->arena, build->diag, &request->import);
    if (!*module)
        return STATUS_REFUSED;
    if ((*module)->kernels.count == 0)
        return fail(
            STATUS_REFUSED,
            "'%s' has no kernel\nnote: a template is a kernel once it is launched or instantiated",
            source);
    Scenario *scenario = &options->scenario;
    scenario->for_bambu = build->passes.hls_tool == TOOL_BAMBU;
    for (int axis = 0; axis < AXES; axis++)
        scenario->grid[axis] += scenario->grid[axis] == 0;
    for (size_t i = 0; i < scenario->arguments.count; i++)
        if (!has_integer_parameter(*module, scenario->arguments.at[i].name))
            return fail(STATUS_USAGE, "no kernel has an integer parameter '%s'\nnote: check --arg",
                        scenario->arguments.at[i].name);
    return STATUS_OK;
}

static Status write_page(const Options *options, const Report *report, StringVector read) {
    TRY_STEP(check_output(options, options->html));
    for (size_t i = 0; i < read.count; i++)
        if (is_same_file(options->html, read.at[i]))
            return fail(STATUS_USAGE, "the output '%s' is a file that the source includes",
                        options->html);
    char *page = NULL;
    size_t size;
    FILE *stream = open_memstream(&page, &size);
    if (!stream)
        return fail(STATUS_REFUSED, "out of memory");
    print_report_html(stream, report);
    bool is_written = fclose(stream) == 0 && write_file(report->arena, options->html, page);
    free(page);
    return is_written ? STATUS_OK : STATUS_REFUSED;
}

int report_command(Options *options) {
    Build *build = &options->build;
    if (options->wants_json && options->html)
        return fail(STATUS_USAGE, "give only one of --json and --html");
    TranslateOptions request;
    Module *module;
    TRY_STEP(import_for_estimates(options, &request, &module));
    run_passes(module, &request.passes);
    if (build->diag->errors)
        return STATUS_REFUSED;
    Report report = {build->arena, options->inputs.at[0].text, NULL, &options->scenario,
                     options->device ? options->device : device_at(0)};
    for (size_t i = 0; i < module->kernels.count; i++)
        add_kernel_report(&report,
                          estimate_kernel(module, module->kernels.at[i], &options->scenario));
    report.translation = emit_c(module, &request).source;
    if (build->diag->errors)
        return STATUS_REFUSED;

    if (options->html)
        TRY_STEP(write_page(options, &report, module->dependencies));
    else if (options->wants_json)
        print_report_json(stdout, &report);
    else
        print_report_text(stdout, &report);
    if (fflush(stdout) != 0)
        return fail(STATUS_REFUSED, "cannot write standard output");
    for (size_t i = 0; options->device && i < report.kernels.count; i++)
        check_fit(build->diag, report.kernels.at[i].estimate, options->device);
    return build->diag->errors ? STATUS_REFUSED : STATUS_OK;
}
