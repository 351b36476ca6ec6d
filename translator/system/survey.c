/* Finds the program's kernels, and what one run of it launches them with. */
#include "translator/system/plan.h"

#include <string.h>

Survey read_survey(Arena *arena, const char *path) {
    enum { RECENT = 64 };
    Survey survey = {0};
    Contents rest = is_file(path) ? read_file(arena, path) : (Contents){0};
    /* The number of a launch is not recorded, so a repeated one has the same bytes. */
    for (Recording next; rest.size && take_surveyed_launch(arena, &rest, &next);) {
        SurveyedLaunch *same = NULL;
        for (size_t age = 1; !same && age <= survey.count && age <= RECENT; age++) {
            size_t i = survey.count - age;
            Contents known = survey.at[i].recording.file;
            if (known.size == next.file.size && !memcmp(known.bytes, next.file.bytes, known.size))
                same = &survey.at[i];
        }
        if (same)
            same->count++;
        else
            PUSH(arena, survey, ((SurveyedLaunch){next, 1}));
    }
    return survey;
}

double launch_count(const PlannedKernel *kernel) {
    double count = 0;
    FOR_ITEMS(const SurveyedLaunch, launch, kernel->launches)
        count += (double)launch->count;
    return count;
}

double threads_launched(const PlannedKernel *kernel) {
    double all = 0;
    FOR_ITEMS(const SurveyedLaunch, launch, kernel->launches) {
        double threads = (double)launch->count;
        for (int axis = 0; axis < AXES; axis++)
            threads *= (double)launch->recording.grid[axis] * launch->recording.block[axis];
        all += threads;
    }
    return all;
}

/* Hardware is built for the blocks that were seen, unless the user names a bound. */
static void bound_by_launches(PlannedKernel *kernel) {
    PassOptions *passes = &kernel->request.passes, given = *passes;
    const uint32_t *first = kernel->launches.at[0].recording.block;
    passes->exact_block |= !given.block[0];
    passes->has_shared_bytes = true;
    FOR_ITEMS(const SurveyedLaunch, launch, kernel->launches) {
        const Recording *seen = &launch->recording;
        for (int axis = 0; !given.block[0] && axis < AXES; axis++) {
            passes->exact_block &= seen->block[axis] == first[axis];
            if (seen->block[axis] > passes->block[axis])
                passes->block[axis] = seen->block[axis];
        }
        if (!given.has_shared_bytes && seen->shared_bytes > passes->shared_bytes)
            passes->shared_bytes = seen->shared_bytes;
    }
}

static bool clashes(Arena *arena, const char *one, const char *other) {
    return same_text(one, other) || starts_with(one, arena_printf(arena, "%s_", other)) ||
           starts_with(other, arena_printf(arena, "%s_", one));
}

/* A core's modules are named after it. */
static void name_cores(Plan *plan) {
    Arena *arena = plan->build->arena;
    for (size_t i = 0; i < plan->kernels.count; i++) {
        PlannedKernel *kernel = plan->kernels.at[i];
        const char *name = kernel->source->kernels.at[kernel->index]->function->name;
        bool is_unique = !starts_with(name, "cudac2c");
        FOR_EACH(const PlannedKernel, other, plan->kernels)
            is_unique &=
                other == kernel || other->absence ||
                !clashes(arena, name, other->source->kernels.at[other->index]->function->name);
        kernel->identifier = is_unique ? name : arena_printf(arena, "kernel%zu_%s", i, name);
    }
}

static bool is_chosen(const Build *build, const Kernel *kernel, bool *is_known) {
    bool chosen = !build->kernel_names.count;
    for (size_t i = 0; i < build->kernel_names.count; i++)
        if (names_kernel(build->kernel_names.at[i], kernel))
            chosen = is_known[i] = true;
    return chosen;
}

static void add_kernel(Plan *plan, PlannedKernel added, Survey survey, bool *is_known) {
    Arena *arena = plan->build->arena;
    const Kernel *kernel = added.source->kernels.at[added.index];
    FOR_ITEMS(const SurveyedLaunch, launch, survey)
        if (same_text(launch->recording.symbol, kernel->symbol) &&
            is_same_file(launch->recording.source, added.request.import.source))
            PUSH(arena, added.launches, *launch);
    added.name = kernel->display_name;
    added.absence = !is_chosen(plan->build, kernel, is_known) ? "--kernel leaves it out"
                    : !added.launches.count                   ? "this run did not launch it"
                                                              : NULL;
    if (!added.absence) {
        bound_by_launches(&added);
        added.source->source = added.launches.at[0].recording.source;
    }
    PlannedKernel *own = NEW(arena, PlannedKernel);
    *own = added;
    PUSH(arena, plan->kernels, own);
}

/* Those of libraries, and of objects that were compiled earlier. */
static void add_foreign_kernels(Plan *plan, Survey survey) {
    Arena *arena = plan->build->arena;
    StringVector symbols = {0};
    FOR_EACH(const PlannedKernel, kernel, plan->kernels)
        if (kernel->launches.count)
            add_new_text(arena, &symbols, kernel->launches.at[0].recording.symbol);
    FOR_ITEMS(const SurveyedLaunch, launch, survey) {
        if (!add_new_text(arena, &symbols, launch->recording.symbol))
            continue;
        PlannedKernel *own = NEW(arena, PlannedKernel);
        *own = (PlannedKernel){launch->recording.name, .absence = "its source is not an input"};
        PUSH(arena, plan->kernels, own);
    }
}

Status gather_kernels(Plan *plan, InputVector inputs, Survey survey) {
    Build *build = plan->build;
    bool *is_known = NEW_ARRAY(build->arena, bool, build->kernel_names.count + 1);
    FOR_ITEMS(const Input, input, inputs) {
        if (input->kind != INPUT_CUDA)
            continue;
        TranslateOptions request = {import_options(build, input->text), build->passes};
        request.import.kernel_names = (StringVector){0};
        request.passes.target = TARGET_HLS;
        request.passes.whole_program = true;
        add_linked_sources(build, inputs, &request.import);
        Module *module = import_any_dialect(build, &request.import);
        if (!module)
            return STATUS_REFUSED;
        for (size_t i = 0; i < module->kernels.count; i++)
            add_kernel(plan, (PlannedKernel){.source = module, request, i}, survey, is_known);
    }
    for (size_t i = 0; i < build->kernel_names.count; i++)
        if (!is_known[i])
            return fail(STATUS_USAGE, "there is no kernel '%s'\nnote: check --kernel",
                        build->kernel_names.at[i]);
    name_cores(plan);
    add_foreign_kernels(plan, survey);
    return STATUS_OK;
}
