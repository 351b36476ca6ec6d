/* Shares the device among the kernels: first the size of each one's core, and then their number. */
#include "passes/hls/hls.h"
#include "synthesizer/shell/shell.h"
#include "translator/estimate/fit.h"
#include "translator/report/report.h"
#include "translator/rtl/source.h"
#include "translator/system/plan.h"

#include <math.h>

/* With --cores, a core has this size however many there are, unless they would not fit. */
static const Platform SMALL_CORE = {10000, 40, 48};

enum {
    MOST_ROUNDS = 4,
    MOST_CHOSEN_CORES = 16,
    SERIAL_CYCLES = 1500, /* of a launch, which more cores do not shorten */
    LARGE_CACHE_BYTES = 64 * 1024,
    LARGE_CACHE_BRAMS = 200, /* that a device must have for it; else the cache is a quarter */
};

static const double FOR_CORES = 0.88; /* of the device, which leaves room for the interconnect */
static const double LEAST_CHANGE = 1.3, LEAST_GAIN = 0.1;

static void add_area(Area *sum, Area part, double times) {
    sum->luts += part.luts * times;
    sum->measured_luts += part.measured_luts * times;
    sum->flip_flops += part.flip_flops * times;
    sum->dsps += part.dsps * times;
    sum->brams += part.brams * times;
}

Area kernel_area(const PlannedKernel *kernel) {
    Area area = {0};
    add_area(&area, kernel->core.area, kernel->cores);
    return area;
}

Area system_area(const Plan *plan) {
    Area area = interconnect_area(&plan->system);
    FOR_EACH(const PlannedKernel, kernel, plan->in_hardware)
        add_area(&area, kernel_area(kernel), 1);
    return area;
}

const char *area_text(Arena *arena, Area area) {
    return arena_printf(arena, "%s LUT, %s DSP, %s BRAM18", with_commas(arena, area.luts),
                        with_commas(arena, area.dsps), with_commas(arena, area.brams));
}

static int part_argument(const Core *core) {
    VarVector parameters = core->module->kernels.at[0]->entry->parameters;
    for (size_t i = 0; i < parameters.count; i++)
        if (parameters.at[i]->binding == core->module->launch.part->binding)
            return (int)i;
    return -1;
}

/* Gives the share of the room that the system then takes. */
static double connect_cores(Plan *plan) {
    Build *build = plan->build;
    unsigned cache = LARGE_CACHE_BYTES / (plan->room.brams >= LARGE_CACHE_BRAMS ? 1 : 4);
    plan->system = (System){SYSTEM_NAME,
                            .interconnect = plan->settings.interconnect,
                            .ports = plan->settings.ports,
                            .memory_bits = plan->room.memory_bits,
                            .cache_bytes = plan->settings.never_shares ? 0 : cache,
                            .clock_ns = build->clock_ns ? build->clock_ns : DEFAULT_CLOCK_NS};
    plan->in_hardware.count = 0;
    FOR_EACH(PlannedKernel, kernel, plan->kernels) {
        if (kernel->absence)
            continue;
        PUSH(build->arena, plan->in_hardware, kernel);
        PUSH(build->arena, plan->system.kernels,
             ((SystemKernel){kernel->core.design, kernel->cores, part_argument(&kernel->core)}));
    }
    connect_system(build->arena, &plan->system);
    return share_of_platform(system_area(plan), plan->room);
}

static Platform scaled(Platform platform, double share) {
    uint64_t *amounts[] = {&platform.luts, &platform.dsp_blocks, &platform.brams};
    for (size_t i = 0; i < COUNT_OF(amounts); i++)
        *amounts[i] = (uint64_t)fmax(1, (double)*amounts[i] * share);
    return platform;
}

static void redesign(Plan *plan, PlannedKernel *kernel, Platform budget) {
    kernel->budget = budget;
    design_core(plan->build, kernel, kernel->cores > 1);
}

/* Only the wide design has a size to choose. If it overfills its budget, it is as small as it gets.
 */
static double fullness_of(const PlannedKernel *kernel) {
    return kernel->core.module->kernels.at[0]->hls->fullness;
}

static double weight_of(const Plan *plan, const PlannedKernel *kernel) {
    return sqrt(kernel->core.cycles * share_of_platform(kernel->core.area, plan->room));
}

/* If each kernel's speed goes with its area, the whole time is least when their shares go with the
 * roots of the products of the two. */
static void share_by_time(Plan *plan) {
    double wanted = 0, all = 0;
    FOR_EACH(const PlannedKernel, kernel, plan->kernels)
        wanted += !kernel->absence;
    FOR_EACH(PlannedKernel, kernel, plan->kernels) {
        kernel->cores = 1;
        if (!kernel->absence)
            redesign(plan, kernel, scaled(plan->room, FOR_CORES / wanted));
        all += kernel->absence ? 0 : weight_of(plan, kernel);
    }
    FOR_EACH(PlannedKernel, kernel, plan->kernels) {
        if (kernel->absence || !fullness_of(kernel))
            continue;
        double share = weight_of(plan, kernel) / all, change = share * wanted;
        bool is_cramped =
            fullness_of(kernel) > 0.5 && change > LEAST_CHANGE * fmax(1, fullness_of(kernel));
        if (is_cramped || (change * LEAST_CHANGE < fullness_of(kernel) && fullness_of(kernel) <= 1))
            redesign(plan, kernel, scaled(plan->room, FOR_CORES * share));
    }
}

/* A kernel that must stay on one core gets the area of several, as lanes. */
static void give_each_its_cores(Plan *plan) {
    Platform small = plan->room;
    small.luts = SMALL_CORE.luts;
    small.dsp_blocks = SMALL_CORE.dsp_blocks;
    small.brams = SMALL_CORE.brams;
    FOR_EACH(PlannedKernel, kernel, plan->kernels) {
        kernel->cores = plan->settings.cores;
        if (!kernel->absence)
            redesign(plan, kernel, small);
        if (kernel->absence || kernel->cores == 1 || !blocks_communicate(kernel))
            continue;
        double most = FOR_CORES * (double)plan->room.luts / (double)small.luts;
        double times = fmin(kernel->cores, most);
        kernel->cores = 1;
        if (fullness_of(kernel) && times > 1)
            redesign(plan, kernel, scaled(small, times));
    }
}

static bool can_shrink(const PlannedKernel *kernel) {
    return fullness_of(kernel) > 0 && fullness_of(kernel) <= 1;
}

static void shrink_to_fit(Plan *plan) {
    double taken;
    for (int round = 0; round < MOST_ROUNDS && (taken = connect_cores(plan)) > 1; round++) {
        Area elastic = {0};
        FOR_EACH(const PlannedKernel, kernel, plan->in_hardware)
            add_area(&elastic, kernel_area(kernel), can_shrink(kernel));
        double share = share_of_platform(elastic, plan->room);
        double factor = share > 0 ? fmax(0.25, 0.93 * (1 - (taken - 1) / share)) : 1;
        FOR_EACH(PlannedKernel, kernel, plan->in_hardware)
            if (can_shrink(kernel))
                redesign(plan, kernel, scaled(kernel->budget, factor * fullness_of(kernel)));
    }
}

static double time_on(const Plan *plan, const PlannedKernel *kernel, unsigned cores) {
    double cycles = kernel->core.cycles,
           serial = fmin(cycles, SERIAL_CYCLES * launch_count(kernel));
    return fmin(cycles, serial + fmax((cycles - serial) / cores,
                                      kernel->core.memory_cycles / plan->settings.ports));
}

/* Doubles the cores of the kernel that gains most, if they fit and that shortens the whole run. */
static bool add_cores(Plan *plan) {
    double whole = 0;
    FOR_EACH(const PlannedKernel, kernel, plan->in_hardware)
        whole += time_on(plan, kernel, kernel->cores);
    double most = LEAST_GAIN * whole;
    PlannedKernel *best = NULL;
    for (size_t i = 0; i < plan->in_hardware.count; i++) {
        PlannedKernel *kernel = plan->in_hardware.at[i];
        double gain =
            time_on(plan, kernel, kernel->cores) - time_on(plan, kernel, 2 * kernel->cores);
        if (gain <= most || blocks_communicate(kernel) || kernel->cores == MOST_CHOSEN_CORES)
            continue;
        kernel->cores *= 2;
        bool fits = connect_cores(plan) <= FOR_CORES;
        kernel->cores /= 2;
        best = fits ? kernel : best;
        most = fits ? gain : most;
    }
    if (best)
        best->cores *= 2;
    return best;
}

static Status check_fit_together(const Plan *plan, double taken) {
    Arena *arena = plan->build->arena;
    if (taken <= 1)
        return STATUS_OK;
    Area room = {(double)plan->room.luts, 0, (double)plan->room.dsp_blocks,
                 (double)plan->room.brams};
    const char *text = arena_printf(arena,
                                    "the kernels do not fit the %s together: they need an "
                                    "estimated %s, and a margin; it has %s",
                                    plan->device->name, area_text(arena, system_area(plan)),
                                    area_text(arena, room));
    FOR_EACH(const PlannedKernel, kernel, plan->in_hardware)
        text = arena_printf(arena, "%s\nnote: '%s' takes %s, on %u core%s", text, kernel->name,
                            area_text(arena, kernel_area(kernel)), kernel->cores,
                            kernel->cores == 1 ? "" : "s");
    text =
        arena_printf(arena,
                     "%s\nnote: the interconnect takes %s\nnote: give a larger --device or fewer "
                     "--cores, or name the kernels for hardware with --kernel",
                     text, area_text(arena, interconnect_area(&plan->system)));
    if (plan->must_fit)
        return fail(STATUS_REFUSED, "%s", text);
    warn_user("%s", text);
    return STATUS_OK;
}

/* The identity is that of all the rest of the Verilog. */
static Status print_system(Plan *plan) {
    Build *build = plan->build;
    plan->identity = hash_text(EMPTY_HASH, system_verilog(build->arena, &plan->system, 0));
    FOR_EACH(const PlannedKernel, kernel, plan->in_hardware)
        plan->identity = hash_text(plan->identity, kernel->core.design->core);
    const char *top = system_verilog(build->arena, &plan->system, plan->identity);
    const char *fixed = fixed_modules(
        top, arena_printf(build->arena, "%s/" SYNTHESIZER_HOME, build->prefix), build->diag);
    plan->verilog =
        arena_printf(build->arena,
                     "// A program's kernels as one system. It needs the files in cores/.\n"
                     "// Written by cudac2c.\n// verilator lint_off DECLFILENAME\n\n%s%s",
                     top, fixed ? fixed : "");
    return fixed ? STATUS_OK : STATUS_REFUSED;
}

Status share_device(Plan *plan) {
    (plan->settings.cores ? give_each_its_cores : share_by_time)(plan);
    if (plan->must_fit || !plan->settings.cores)
        shrink_to_fit(plan);
    connect_cores(plan);
    if (!plan->settings.cores) {
        while (add_cores(plan))
            continue;
        FOR_EACH(PlannedKernel, kernel, plan->in_hardware)
            if (kernel->cores > 1)
                redesign(plan, kernel, kernel->budget);
    }
    double taken = connect_cores(plan);
    if (!plan->in_hardware.count)
        return STATUS_OK;
    TRY_STEP(check_fit_together(plan, taken));
    return print_system(plan);
}
