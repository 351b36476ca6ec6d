/* cudac2c report FILE.cu: explains the hardware that a translation describes, or its vector loops.
 */
#include "passes/pipeline.h"
#include "translator/cli/commands.h"
#include "translator/cli/estimating.h"
#include "translator/driver/file.h"
#include "translator/estimate/fit.h"
#include "translator/report/report.h"
#include "translator/report/vector_report.h"

#include <stdlib.h>

static Status write_page(const Options *options, const Report *report, StringVector read) {
    TRY_STEP(check_output(options, options->html));
    TRY_STEP(check_not_read(options->html, read, "--html"));
    Draft page;
    print_report_html(open_draft(&page), report);
    return write_file(report->arena, options->html, close_draft(report->arena, &page))
               ? STATUS_OK
               : STATUS_REFUSED;
}

/* The loops are those of the code that `run` builds. */
static Status report_vectors(const Options *options, Module *module, PassOptions passes) {
    passes.target = TARGET_CPU;
    passes.whole_program = true;
    run_passes(module, &passes);
    if (module->diag->errors)
        return STATUS_REFUSED;
    (options->wants_json ? print_vector_json : print_vector_text)(stdout, module);
    return finish_output();
}

/* A limit is that of the source, which the passes have changed, so it is imported again. Bambu's
 * memory is not the platform's, so there no limit is given. */
static Status add_kernel_reports(Report *report, const ImportOptions *import,
                                 Estimate *const *estimates, size_t count) {
    Diagnostics quiet = {report->arena};
    const Module *source =
        report->scenario->for_bambu ? NULL : import_source(report->arena, &quiet, import);
    for (size_t i = 0; i < count && estimates[i]; i++)
        add_kernel_report(
            report, estimates[i],
            source && i < source->kernels.count
                ? find_limit(source, source->kernels.at[i], estimates[i]->launch, report->platform)
                : (Limit){0});
    return report->kernels.count == count ? STATUS_OK : STATUS_REFUSED;
}

int report_command(Options *options) {
    Build *build = &options->build;
    if (options->wants_json && options->html)
        return fail(STATUS_USAGE, "give only one of --json and --html");
    if (options->inputs.count > 1 && !options->runs_program)
        return fail(STATUS_USAGE, "'report' takes one file at a time\nnote: with --run, the files "
                                  "after the first are the rest of its program");
    if (build->target == BUILD_CPU && (options->html || options->device))
        return fail(STATUS_USAGE, "--html and --device describe hardware\nnote: with --target cpu, "
                                  "the report is text or --json");
    ImportedVector sources = {0};
    TRY_STEP(import_for_estimates(options, 1, &sources));
    TranslateOptions request = sources.at[0].request;
    Module *module = sources.at[0].module;
    if (build->target == BUILD_CPU)
        return report_vectors(options, module, request.passes);
    run_fitted_passes(module, &request);
    if (build->diag->errors)
        return STATUS_REFUSED;
    Estimates estimates = emit_and_estimate(build, module, &request, &options->scenario);
    if (build->diag->errors)
        return STATUS_REFUSED;
    Report report = {build->arena,
                     options->inputs.at[0].text,
                     estimates.translation.source,
                     &options->scenario,
                     options->device ? options->device : device_at(0),
                     request.passes.platform};
    TRY_STEP(
        add_kernel_reports(&report, &request.import, estimates.of_kernel, module->kernels.count));

    if (options->html)
        TRY_STEP(write_page(options, &report, module->dependencies));
    else if (options->wants_json)
        print_report_json(stdout, &report);
    else
        print_report_text(stdout, &report);
    TRY_STEP(finish_output());
    for (size_t i = 0; options->device && i < report.kernels.count; i++)
        check_fit(build->diag, report.kernels.at[i].estimate, options->device);
    return build->diag->errors ? STATUS_REFUSED : STATUS_OK;
}
