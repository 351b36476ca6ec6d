/* Work as the pool's tasks. */
#include "runtime/api/work.h"

#include "runtime/api/accelerator.h"
#include "runtime/api/call.h"
#include "runtime/api/registry.h"
#include "runtime/cpu/execute.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Task task;
    int device;
    Work work;
    Grid grid; /* of a launch */
    BlockRange ranges[];
} WorkTask;

/* A launcher reads and restores whole allocations, so no other work may run beside it. */
static Lane launcher_lane;

static void note_outcome(const WorkTask *own, cudaError_t error) {
    bool is_refused =
        error == cudaErrorInvalidDeviceFunction || error == cudaErrorLaunchOutOfResources;
    if (is_refused && cudac2c_device_count() == 1)
        exit(EXIT_FAILURE);
    if (error != cudaSuccess)
        cudac2c_fail_device(own->device, error);
}

static bool run_launch(WorkTask *own) {
    const HostKernel *kernel = own->work.launch.kernel;
    if (!kernel->unit->launcher) {
        bool is_exhausted = cudac2c_run_grid(&own->grid, &own->task);
        note_outcome(own, (cudaError_t)own->grid.error);
        return is_exhausted;
    }
    cudac2c_lock();
    int error = kernel->unit->launcher(&kernel->versions, &own->work.launch.launch);
    cudac2c_unlock();
    note_outcome(own, (cudaError_t)error);
    return true;
}

/* From its first byte to its last. */
static size_t span_of(Box box, struct cudaExtent extent) {
    if (!extent.width || !extent.height || !extent.depth)
        return 0;
    return (extent.depth - 1) * box.slice_pitch + (extent.height - 1) * box.row_pitch +
           extent.width;
}

/* A device's memory moves in whole spans, so the gaps in one that is written are fetched first. */
static cudaError_t move_bytes(const Work *work) {
    bool copies = work->kind == WORK_COPY;
    const Accelerator *device = &cudac2c_accelerator;
    Box to = copies ? work->copy.to : work->fill.to;
    struct cudaExtent extent = copies ? work->copy.extent : work->fill.extent;
    size_t span = span_of(to, extent);
    if (device && copies)
        TRY(device->before_reading(work->copy.from.start, span_of(work->copy.from, extent)));
    if (device && span != extent.width * extent.height * extent.depth)
        TRY(device->before_reading(to.start, span));
    if (copies)
        cudac2c_do_copy(&work->copy);
    else
        cudac2c_do_fill(&work->fill);
    return device ? device->after_writing(to.start, span) : cudaSuccess;
}

static bool run_work(Task *task) {
    WorkTask *own = (WorkTask *)task;
    const Work *work = &own->work;
    cudaError_t failure = cudac2c_failure_of(own->device);
    if (failure != cudaSuccess && work->kind != WORK_CALLBACK && work->kind != WORK_FREE)
        return true;
    switch (work->kind) {
    case WORK_NOTHING:
    case WORK_GRAPH_ALLOCATE:
    case WORK_GRAPH_FREE:
        break;
    case WORK_COPY:
    case WORK_FILL:
        note_outcome(own, move_bytes(work));
        break;
    case WORK_LAUNCH:
        return run_launch(own);
    case WORK_HOST:
        work->host.fn(work->host.userData);
        break;
    case WORK_CALLBACK:
        work->callback.function(work->callback.stream, failure, work->callback.data);
        break;
    case WORK_LIBRARY:
        note_outcome(own, work->library.run(work->library.call));
        break;
    case WORK_FREE:
        cudac2c_do_free(work->doomed);
        break;
    }
    return true;
}

static void prepare_launch(WorkTask *own) {
    LaunchWork *work = &own->work.launch;
    const Cudac2cVersions *versions = &work->kernel->versions;
    work->launch.arguments = own->task.owned = (void *)cudac2c_copy_arguments(work);
    if (!work->kernel->unit->launcher)
        cudac2c_prepare_grid(&own->grid, own->ranges, &own->task, versions->modules[work->version],
                             versions->kernels[work->version], &work->launch);
}

static void stage_source(WorkTask *own) {
    CopyWork *copy = &own->work.copy;
    own->task.owned = cudac2c_resize(NULL, copy->extent.width, 1);
    copy->from.start = memcpy(own->task.owned, copy->from.start, copy->extent.width);
}

void *cudac2c_copy_call(const LibraryWork *work) {
    return memcpy(cudac2c_new(work->bytes), work->call, work->bytes);
}

static size_t count_ranges(const Work *work) {
    if (work->kind != WORK_LAUNCH)
        return 0;
    const LaunchWork *launch = &work->launch;
    return cudac2c_count_ranges(launch->kernel->versions.kernels[launch->version], &launch->launch);
}

Task *cudac2c_task_for(const Work *work, int device) {
    bool is_call = work->kind == WORK_HOST || work->kind == WORK_CALLBACK;
    WorkTask *own = cudac2c_new_task(is_call ? TASK_CALL : TASK_COMPUTE,
                                     sizeof(*own) + count_ranges(work) * sizeof(BlockRange));
    own->task.run = run_work;
    own->device = device;
    own->work = *work;
    if (work->kind == WORK_LAUNCH)
        prepare_launch(own);
    if (work->kind == WORK_COPY && work->copy.is_staged)
        stage_source(own);
    if (work->kind == WORK_LIBRARY)
        own->work.library.call = own->task.owned = cudac2c_copy_call(&work->library);
    if (cudac2c_has_launcher() && !is_call)
        own->task.lane = &launcher_lane;
    return &own->task;
}

/* Only the cpu target's atomics are the processor's own, and the reference does not say which it
 * has. */
bool cudac2c_needs_quiet_host(const Work *work) {
    if (cudac2c_has_launcher() || work->kind != WORK_LAUNCH)
        return cudac2c_has_launcher();
    const Cudac2cVersions *versions = &work->launch.kernel->versions;
    const Cudac2cKernel *kernel = versions->kernels[work->launch.version];
    if (strcmp(versions->modules[work->launch.version]->target, "reference") == 0)
        return true;
    return kernel->has_system_atomics && (!kernel->run_blocks || cudac2c_device_count() > 1);
}
