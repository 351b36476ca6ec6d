#include "translator/estimate/fit.h"

#include "passes/hls/launch/launch.h"
#include "passes/hls/tasks/tasks.h"
#include "passes/pipeline.h"
#include "synthesizer/estimate/forecast.h"
#include "translator/driver/overlay.h"
#include "translator/emit/emit.h"
#include "translator/rtl/source.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_ROUNDS = 6 };

/* A design that the passes think is smaller than this is not worth the time to synthesize. */
static const double LEAST_DOUBTFUL = 0.3;
/* Margins for the error in the count of LUTs: of operators of known size, and of the rest. */
static const double MEASURED_MARGIN = 1.01, ESTIMATED_MARGIN = 1.12;
static const double LEAST_STEP = 0.97;

typedef struct {
    unsigned area;   /* as in Tuning */
    bool is_settled; /* it fits, or is not ours to shrink */
    double share;    /* of the scarcest resource, at the last count */
} Fit;

double share_of_platform(Area area, Platform platform) {
    double luts =
        MEASURED_MARGIN * area.measured_luts + ESTIMATED_MARGIN * (area.luts - area.measured_luts);
    return fmax(luts / (double)platform.luts, fmax(area.dsps / fmax(1, (double)platform.dsp_blocks),
                                                   area.brams / fmax(1, (double)platform.brams)));
}

/* The other kernels are left out of the C, or each count would parse all of them again. */
static void count_share(Module *module, const TranslateOptions *options, const Kernel *kernel,
                        Fit *fit) {
    FOR_EACH(Kernel, other, module->kernels)
        if (other != kernel)
            other->refusal = "it is not being counted";
    module->diag = &(Diagnostics){module->arena};
    Translation translation = emit_c(module, &(TranslateOptions){options->import, options->passes});
    DesignSource source = {.path = memory_file(module->arena, translation.source),
                           .top = map_get(&translation.names, kernel->entry),
                           .prefix = options->import.prefix};
    const Design *design =
        source.top ? synthesize_source(module->arena, module->diag, &source) : NULL;
    if (design)
        fit->share = share_of_platform(whole_area(design), options->passes.platform);
}

/* Printing changes the module, so a child process does it. `fit` is shared with that. */
static void count_in_child(Module *module, const TranslateOptions *options, const Kernel *kernel,
                           Fit *fit) {
    pid_t child = fork_dependent();
    if (child == 0) {
        count_share(module, options, kernel, fit);
        _exit(EXIT_SUCCESS);
    }
    await_process(child);
}

static bool is_doubtful(const Kernel *kernel, const PassOptions *options) {
    return !kernel->refusal && kernel->hls->fullness > LEAST_DOUBTFUL &&
           !tuning_of(kernel, options).area;
}

/* Gives a smaller area to each kernel that is too large. False if none is. */
static bool shrink(Module *module, const TranslateOptions *options, Fit *fits) {
    bool shrinks = false;
    for (size_t i = 0; i < module->kernels.count; i++) {
        Fit *fit = &fits[i];
        fit->share = 0;
        if (!fit->is_settled)
            count_in_child(module, options, module->kernels.at[i], fit);
        double fullness = module->kernels.at[i]->hls->fullness;
        /* If the passes overfilled the area, they have no smaller design. */
        fit->is_settled = fit->share <= 1 || fullness > 1;
        if (!fit->is_settled)
            fit->area = (unsigned)fmax(1, (fit->area ? fit->area : 100) * fullness *
                                              fmin(LEAST_STEP, 1 / fit->share));
        shrinks |= !fit->is_settled;
    }
    return shrinks;
}

static PassOptions with_areas(const Module *module, PassOptions options, const Fit *fits) {
    options.tunings.capacity = options.tunings.count;
    for (size_t i = 0; i < module->kernels.count; i++)
        if (fits[i].area)
            PUSH(module->arena, options.tunings,
                 ((Tuning){module->kernels.at[i]->display_name, .area = fits[i].area}));
    return options;
}

/* The first run has said all that concerns the user, so this one must refuse nothing new. */
static bool run_again(Module *module, Module *source, PassOptions options) {
    Module *again = spare_module(source);
    again->diag = &(Diagnostics){module->arena};
    run_passes(again, &options);
    for (size_t i = 0; i < module->kernels.count; i++)
        if (again->kernels.at[i]->refusal && !module->kernels.at[i]->refusal)
            return false;
    again->diag = module->diag;
    *module = *again;
    return true;
}

void run_fitted_passes(Module *module, const TranslateOptions *options) {
    const PassOptions *passes = &options->passes;
    bool may_be_wide = passes->target == TARGET_HLS && !passes->general && !passes->fcuda.enabled;
    Module *source = may_be_wide ? spare_module(module) : NULL;
    run_passes(module, passes);
    bool has_doubts = false;
    for (size_t i = 0; source && i < module->kernels.count; i++)
        has_doubts |= is_doubtful(module->kernels.at[i], passes);
    size_t bytes = module->kernels.count * sizeof(Fit);
    Fit *fits = has_doubts
                    ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)
                    : MAP_FAILED;
    if (fits == MAP_FAILED)
        return;
    for (size_t i = 0; i < module->kernels.count; i++)
        fits[i].is_settled = !is_doubtful(module->kernels.at[i], passes);
    for (int round = 0; round < MAX_ROUNDS && shrink(module, options, fits); round++)
        if (!run_again(module, source, with_areas(module, *passes, fits)))
            break;
    munmap(fits, bytes);
}
