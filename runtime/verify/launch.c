/* Verifies one launch: runs the reference, puts memory back, runs the target, and compares. */
#include "runtime/verify/access.h"
#include "runtime/verify/counterpart.h"
#include "runtime/verify/printed.h"
#include "runtime/verify/snapshot.h"
#include "runtime/verify/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FULLY_WATCHED_LAUNCHES = 16, ALWAYS_WATCHED_BYTES = 1 << 20, COST_OF_A_REGION = 4096 };

static const char *describe_error(cudaError_t error) {
    switch (error) {
    case cudaErrorInvalidDeviceFunction:
        return "it was refused";
    case cudaErrorLaunchOutOfResources:
        return "its launch is beyond the bounds that it was built for";
    case cudaErrorAssert:
        return "an assertion failed";
    case cudaErrorIllegalAddress:
        return "it crashed";
    default:
        return "it was stopped";
    }
}

/* A kernel's failure begins "file:line: error: kernel 'K' ", and the verdict wants what follows. */
static void report_reference_failure(cudaError_t error) {
    const char *text = cudac2c_reference.failure, *cause = strstr(text, "' ");
    fputs(text, stderr);
    if (cause)
        cudac2c_record_failure("it %.*s", (int)strcspn(cause + 2, "\n"), cause + 2);
    else
        cudac2c_report_error(NULL, "%s on the reference", describe_error(error));
}

static void note_pragmas(const Cudac2cKernel *kernel) {
    const char *pragmas = kernel->pragmas ? kernel->pragmas : "";
    if (*pragmas)
        cudac2c_explain_failure("; a pragma may be the cause: %.*s", (int)strcspn(pragmas, "\n"),
                                pragmas);
    while (*pragmas) {
        int length = (int)strcspn(pragmas, "\n");
        cudac2c_report_note(NULL,
                            "the reference ignores this pragma, which can change a result: %.*s",
                            length, pragmas);
        pragmas += length + (pragmas[length] != '\0');
    }
}

/* A kernel's differences and pragmas are shown only for the first of its launches to fail. */
static const Cudac2cKernel **failed_kernels;
static size_t failed_count;

static bool has_failed_before(const Trial *trial) {
    for (size_t i = 0; i < failed_count; i++)
        if (failed_kernels[i] == trial->versions->kernels[TARGET])
            return true;
    return false;
}

static void note_failed_kernel(const Cudac2cKernel *kernel) {
    note_pragmas(kernel);
    failed_kernels = cudac2c_resize((void *)failed_kernels, failed_count + 1, sizeof kernel);
    failed_kernels[failed_count++] = kernel;
}

/* After an error of the kernel's own, differences are to be expected, and are only notes. */
static void compare(Trial *trial) {
    Differences differences = {0};
    cudac2c_drop_freed_memory();
    cudac2c_find_stray_writes();
    cudac2c_list_differences(&differences);
    cudac2c_explain_differences(trial, &differences);
    if (trial->heap.keeps_new_blocks && !trial->depends_on_order && !trial->is_inexact)
        cudac2c_list_heap_differences(&differences);
    trial->has_failed |= differences.count != 0;
    if (differences.count && !has_failed_before(trial)) {
        cudac2c_report_differences(&differences, trial->versions->modules[TARGET]->target,
                                   trial->findings.has_error ? cudac2c_report_note
                                                             : cudac2c_report_error);
        cudac2c_note_unwritten_read();
    }
    free(differences.at);
}

/* Simulated hardware prints nothing. */
static void compare_prints(Trial *trial) {
    const char *target = trial->versions->modules[TARGET]->target;
    if (!trial->has_failed && !trial->depends_on_order && !trial->is_inexact &&
        !trial->findings.has_race && !cudac2c_absent_lane_site(0) && strcmp(target, "rtl") != 0)
        trial->has_failed = cudac2c_report_prints(target);
}

/* The host may be writing to the other kinds meanwhile. */
static bool is_only_for_kernels(const Cudac2cRegion *region) {
    return (region->kind == REGION_VARIABLE && region->block) || region->kind == REGION_DEVICE ||
           region->kind == REGION_ARRAY;
}

static bool is_among_first_launches(const Cudac2cKernel *kernel) {
    static struct {
        const Cudac2cKernel *kernel;
        uint64_t launches;
    } *counts;
    static size_t kernel_count;
    size_t index = 0;
    while (index < kernel_count && counts[index].kernel != kernel)
        index++;
    if (index == kernel_count) {
        counts = cudac2c_resize(counts, ++kernel_count, sizeof *counts);
        counts[index].kernel = kernel;
        counts[index].launches = 0;
    }
    return counts[index].launches++ < FULLY_WATCHED_LAUNCHES;
}

/* A faulty target could write to memory that the reference never touched. Watching much of it costs
 * too much for programs of many launches, so that is done only for each kernel's first few. */
static void watch_other_memory(const Cudac2cKernel *kernel) {
    size_t cost = 0;
    FOR_REGIONS(region) {
        cost += is_only_for_kernels(region) ? region->size + COST_OF_A_REGION : 0;
        if (cost > ALWAYS_WATCHED_BYTES)
            break;
    }
    if (!is_among_first_launches(kernel) && cost > ALWAYS_WATCHED_BYTES)
        return;
    FOR_REGIONS(region)
        if (is_only_for_kernels(region))
            cudac2c_watch(region->base);
}

static void report_findings(Trial *trial) {
    trial->findings = cudac2c_report_findings();
    trial->has_failed = trial->findings.has_error;
}

static cudaError_t run_both(Trial *trial) {
    cudaError_t error = cudac2c_run_first(trial);
    cudac2c_bind_indirect_objects();
    report_findings(trial);
    if (error)
        report_reference_failure(error);
    else if (trial->findings.is_misaligned)
        error = cudaErrorMisalignedAddress;
    if (error || (trial->findings.endangers_target && trial->fate != LAUNCH_RECORDED))
        return error;
    cudac2c_save(VERSION_EXPECTED);
    cudac2c_try_absent_lanes(trial);
    report_findings(trial);
    cudac2c_try_descending_order(trial);
    if (trial->fate == LAUNCH_RECORDED)
        cudac2c_try_unset_memory(trial);

    cudac2c_restore(VERSION_BEFORE);
    if (trial->fate == LAUNCH_RECORDED)
        cudac2c_write_recording(trial->versions->modules[TARGET], trial->versions->kernels[TARGET],
                                trial->launch);
    watch_other_memory(trial->versions->kernels[TARGET]);
    cudac2c_guard_snapshots();
    error = cudac2c_run_side(trial, TARGET);
    cudac2c_unguard_snapshots();
    if (error) {
        cudac2c_report_error(NULL, "%s on %s", describe_error(error),
                             trial->versions->modules[TARGET]->target);
        return error;
    }
    compare(trial);
    compare_prints(trial);
    if (trial->heap.keeps_new_blocks)
        cudac2c_restore(VERSION_EXPECTED);
    return cudaSuccess;
}

int cudac2c_launch_verified(const Cudac2cVersions *versions, const Cudac2cLaunch *launch) {
    Trial trial = {versions, launch, cudac2c_fate_of(versions->kernels[TARGET])};
    cudac2c_begin_launch(versions->kernels[TARGET]->name);
    if (trial.fate == LAUNCH_ONLY_RUN) {
        cudac2c_survey_launch(versions->modules[TARGET], versions->kernels[TARGET], launch);
        cudaError_t error =
            cudac2c_run_kernel(versions->modules[TARGET], versions->kernels[TARGET], launch);
        cudac2c_end_launch(error != cudaSuccess, (Exemptions){0});
        return error;
    }
    cudac2c_reference = (ReferenceRun){0};
    cudac2c_heap_begin_launch();
    cudac2c_adopt_constants();
    cudac2c_bind_arguments(versions->kernels[TARGET], launch);
    cudaError_t error = run_both(&trial);
    trial.has_failed |= error != cudaSuccess;
    if (trial.has_failed && !has_failed_before(&trial))
        note_failed_kernel(versions->kernels[TARGET]);
    cudac2c_end_launch(trial.has_failed, trial.exempt);
    cudac2c_clear_findings();
    cudac2c_forget_objects();
    cudac2c_forget_memory();
    cudac2c_forget_prints();
    cudac2c_heap_end_launch();
    return error;
}
