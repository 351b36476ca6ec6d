/* Launches, and what a program can ask about a kernel. */
#include "runtime/api/call.h"
#include "runtime/api/properties.h"
#include "runtime/api/registry.h"
#include "runtime/api/stream.h"
#include "runtime/cpu/execute.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ARGUMENT_ALIGNMENT = 64, MAX_NESTED_LAUNCHES = 32 };

/* CUDA has no error that a program would take to mean "not translated", and most programs check for
 * none, so this ends the program. */
static void require_translation(const HostKernel *kernel) {
    if (!kernel->unit) {
        cudac2c_print_error("kernel '%s' was compiled with -dc or -rdc, and its device code was "
                            "never linked\nnote: link with 'cudac2c cc', or add the object that "
                            "'cudac2c cc -dlink' makes",
                            kernel->symbol);
        exit(EXIT_FAILURE);
    }
    for (size_t i = 0; i < kernel->versions.count; i++) {
        const Cudac2cModule *module = kernel->versions.modules[i];
        if (kernel->versions.kernels[i])
            continue;
        cudac2c_print_error("kernel '%s' of %s has no translation for target %s\nnote: --kernel "
                            "left it out, or __CUDA_ARCH__ hides it from the device",
                            kernel->symbol, module->source, module->target);
        exit(EXIT_FAILURE);
    }
}

/* Which of the kernel's versions runs on the current device; their count if none does. */
static size_t version_of(const HostKernel *kernel) {
    size_t count = kernel->versions.count, wanted = cudac2c_current_module();
    if (kernel->unit->scope != CUDAC2C_ONE_TARGET)
        return wanted < count ? wanted : count;
    return cudac2c_device_count() == 1 ||
                   cudac2c_module_index(kernel->versions.modules[0]) == wanted
               ? 0
               : count;
}

static cudaError_t find_kernel(HostKernel **kernel, const void *stub) {
    *kernel = cudac2c_find_kernel(stub, NULL);
    if (!*kernel)
        return cudaErrorInvalidDeviceFunction;
    require_translation(*kernel);
    if (version_of(*kernel) < (*kernel)->versions.count)
        return cudaSuccess;
    cudac2c_print_error(
        "kernel '%s' was not built for target %s\nnote: compile %s with --target all",
        (*kernel)->versions.kernels[0]->name, cudac2c_device_target(cudac2c_current_device()),
        (*kernel)->versions.modules[0]->source);
    return cudaErrorNoKernelImageForDevice;
}

static const Cudac2cKernel *translation_of(const HostKernel *kernel) {
    return kernel->versions.kernels[version_of(kernel)];
}

static size_t max_dynamic_shared(const HostKernel *kernel) {
    if (kernel->max_shared_bytes >= 0)
        return (size_t)kernel->max_shared_bytes;
    uint32_t taken = translation_of(kernel)->static_shared_bytes;
    return taken < DEFAULT_SHARED_BYTES ? DEFAULT_SHARED_BYTES - taken : 0;
}

static bool is_within(dim3 extent, unsigned x, unsigned y, unsigned z) {
    return extent.x >= 1 && extent.x <= x && extent.y >= 1 && extent.y <= y && extent.z >= 1 &&
           extent.z <= z;
}

static bool is_valid_shape(dim3 grid, dim3 block) {
    return is_within(grid, MAX_GRID_X, MAX_GRID_Y_OR_Z, MAX_GRID_Y_OR_Z) &&
           is_within(block, MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, MAX_BLOCK_Z) &&
           block.x * block.y * block.z <= MAX_BLOCK_THREADS;
}

/* Each file's translation of a template is bounded by that file's launches. */
static const HostKernel *choose_translation(const HostKernel *first, const Cudac2cLaunch *launch) {
    for (const HostKernel *kernel = first; kernel;
         kernel = cudac2c_find_kernel(first->stub, kernel)) {
        require_translation(kernel);
        if (version_of(kernel) < kernel->versions.count &&
            cudac2c_is_within_bounds(translation_of(kernel), launch))
            return kernel;
    }
    return first;
}

/* A program with several devices can try another. A launcher has its own way to report this. */
static cudaError_t check_runnable(const LaunchWork *work) {
    const Cudac2cVersions *versions = &work->kernel->versions;
    if (work->kernel->unit->launcher)
        return cudaSuccess;
    cudaError_t error = cudac2c_check_runnable(versions->modules[work->version],
                                               versions->kernels[work->version], &work->launch);
    if (error != cudaSuccess && cudac2c_device_count() == 1)
        exit(EXIT_FAILURE);
    return error == cudaErrorInvalidDeviceFunction ? cudaErrorNoKernelImageForDevice : error;
}

static cudaError_t make_launch(Work *work, const struct cudaKernelNodeParams *request) {
    HostKernel *kernel;
    TRY(require(request && !request->extra));
    TRY(find_kernel(&kernel, request->func));
    dim3 grid = request->gridDim, block = request->blockDim;
    if (!is_valid_shape(grid, block))
        return cudaErrorInvalidConfiguration;
    unsigned allowed = translation_of(kernel)->launch_bounds;
    TRY(require(!allowed || block.x * block.y * block.z <= allowed));
    TRY(require(request->sharedMemBytes <= max_dynamic_shared(kernel)));
    TRY(require(request->kernelParams || translation_of(kernel)->parameter_count == 0));
    Cudac2cLaunch launch = {{grid.x, grid.y, grid.z},
                            {block.x, block.y, block.z},
                            request->sharedMemBytes,
                            request->kernelParams};
    const HostKernel *chosen = choose_translation(kernel, &launch);
    *work = (Work){.kind = WORK_LAUNCH, .launch = {chosen, version_of(chosen), launch}};
    return check_runnable(&work->launch);
}

void (*cudac2c_on_rejected_launch)(const char *, const struct cudaKernelNodeParams *,
                                   cudaError_t) = NULL;

cudaError_t cudac2c_make_launch(Work *work, const struct cudaKernelNodeParams *request) {
    cudaError_t error = make_launch(work, request);
    if (error != cudaSuccess && request && cudac2c_on_rejected_launch) {
        const HostKernel *kernel = cudac2c_find_kernel(request->func, NULL);
        cudac2c_on_rejected_launch(kernel ? kernel->versions.kernels[0]->name : "?", request,
                                   error);
    }
    return error;
}

static size_t padded(size_t bytes) {
    return bytes + -bytes % ARGUMENT_ALIGNMENT;
}

void **cudac2c_copy_arguments(const LaunchWork *work) {
    const Cudac2cKernel *kernel = work->kernel->versions.kernels[work->version];
    if (kernel->parameter_count == 0)
        return NULL;
    size_t table_bytes = kernel->parameter_count * sizeof(void *), total = padded(table_bytes);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        total += padded(kernel->parameters[i].layout->size);
    void **table = (void **)cudac2c_resize(NULL, total + ARGUMENT_ALIGNMENT, 1);
    char *next = (char *)table + padded(table_bytes);
    next += -(uintptr_t)next % ARGUMENT_ALIGNMENT;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        size_t size = kernel->parameters[i].layout->size;
        table[i] = memcpy(next, work->launch.arguments[i], size);
        next += padded(size);
    }
    return table;
}

static cudaError_t submit_launch(const struct cudaKernelNodeParams *request, cudaStream_t stream) {
    Work work;
    TRY(cudac2c_make_launch(&work, request));
    return cudac2c_submit(stream, &work, false);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream) {
    unsigned bytes = shared_bytes > UINT_MAX ? UINT_MAX : (unsigned)shared_bytes;
    struct cudaKernelNodeParams request = {(void *)kernel, grid, block, bytes, arguments, NULL};
    return API_CALL(submit_launch(&request, stream));
}

/* <<<...>>> pushes its configuration, then evaluates the arguments, which may launch kernels. */

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
} Configuration;

static _Thread_local Configuration configurations[MAX_NESTED_LAUNCHES];
static _Thread_local size_t pushed; /* a ring, as an argument that throws leaves its entry behind */

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
    configurations[pushed++ % MAX_NESTED_LAUNCHES] =
        (Configuration){grid, block, shared_bytes, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream) {
    Configuration popped = {0};
    if (pushed > 0)
        popped = configurations[--pushed % MAX_NESTED_LAUNCHES];
    *grid = popped.grid;
    *block = popped.block;
    *shared_bytes = popped.shared_bytes;
    *stream = popped.stream;
    return cudaSuccess;
}

cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
    return (cudaError_t)__cudaPushCallConfiguration(grid, block, shared_bytes, stream);
}

/* Attributes. */

static int max_threads(const HostKernel *kernel) {
    uint32_t bound = translation_of(kernel)->max_threads,
             allowed = translation_of(kernel)->launch_bounds;
    bound = allowed && allowed < bound ? allowed : bound;
    return bound > 0 && bound < MAX_BLOCK_THREADS ? (int)bound : MAX_BLOCK_THREADS;
}

static cudaError_t get_attributes(struct cudaFuncAttributes *attributes, const void *stub) {
    HostKernel *kernel;
    TRY(require(attributes));
    TRY(find_kernel(&kernel, stub));
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = translation_of(kernel)->static_shared_bytes,
        .maxThreadsPerBlock = max_threads(kernel),
        .numRegs = 32, /* the most that never limits occupancy */
        .ptxVersion = cudac2c_architecture(),
        .binaryVersion = cudac2c_architecture(),
        .maxDynamicSharedSizeBytes = (int)max_dynamic_shared(kernel),
        .preferredShmemCarveout = kernel->carveout,
    };
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel) {
    return API_CALL(get_attributes(attributes, kernel));
}

static cudaError_t set_attribute(const void *stub, enum cudaFuncAttribute attribute, int value) {
    HostKernel *kernel;
    TRY(find_kernel(&kernel, stub));
    switch (attribute) {
    case cudaFuncAttributeMaxDynamicSharedMemorySize:
        TRY(require(value >= 0 && (size_t)value + translation_of(kernel)->static_shared_bytes <=
                                      PROCESSOR_SHARED_BYTES));
        kernel->max_shared_bytes = value;
        return cudaSuccess;
    case cudaFuncAttributePreferredSharedMemoryCarveout:
        TRY(require(value >= cudaSharedmemCarveoutDefault &&
                    value <= cudaSharedmemCarveoutMaxShared));
        kernel->carveout = value;
        return cudaSuccess;
    }
    return cudaErrorInvalidValue;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value) {
    return API_CALL(set_attribute(kernel, attribute, value));
}

/* A CPU has no use for a preference about caches or banks. */
static cudaError_t check_preference(const void *stub, bool is_valid) {
    return cudac2c_find_kernel(stub, NULL) ? require(is_valid) : cudaErrorInvalidDeviceFunction;
}

cudaError_t cudaFuncSetCacheConfig(const void *kernel, enum cudaFuncCache config) {
    return API_CALL(check_preference(kernel, (unsigned)config <= cudaFuncCachePreferEqual));
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, enum cudaSharedMemConfig config) {
    return API_CALL(check_preference(kernel, (unsigned)config <= cudaSharedMemBankSizeEightByte));
}

/* Occupancy, and the cooperative launches that it sizes. */

static size_t at_most(size_t value, size_t limit) {
    return value < limit ? value : limit;
}

static size_t blocks_on_processor(const HostKernel *kernel, size_t threads, size_t shared_bytes) {
    size_t warps = (threads + WARP_SIZE - 1) / WARP_SIZE;
    size_t blocks = at_most(PROCESSOR_THREADS / WARP_SIZE / warps, PROCESSOR_BLOCKS);
    shared_bytes += translation_of(kernel)->static_shared_bytes;
    return shared_bytes ? at_most(blocks, PROCESSOR_SHARED_BYTES / shared_bytes) : blocks;
}

static size_t blocks_in_hardware(const HostKernel *kernel) {
    size_t blocks = SIZE_MAX;
    for (size_t i = 0; i < kernel->versions.count; i++)
        if (kernel->versions.kernels[i]->resident_blocks)
            blocks = at_most(blocks, kernel->versions.kernels[i]->resident_blocks);
    return blocks;
}

static cudaError_t count_resident(int *blocks, const void *stub, int block_size,
                                  size_t shared_bytes) {
    HostKernel *kernel;
    TRY(require(blocks && block_size > 0));
    TRY(find_kernel(&kernel, stub));
    *blocks = 0;
    if (block_size <= max_threads(kernel) && shared_bytes <= max_dynamic_shared(kernel))
        *blocks = (int)at_most(blocks_on_processor(kernel, (size_t)block_size, shared_bytes),
                               blocks_in_hardware(kernel) / PROCESSORS);
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int block_size, size_t shared_bytes) {
    return API_CALL(count_resident(blocks, kernel, block_size, shared_bytes));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int block_size,
                                                                   size_t shared_bytes,
                                                                   unsigned int flags) {
    return API_CALL(flags <= cudaOccupancyDisableCachingOverride
                        ? count_resident(blocks, kernel, block_size, shared_bytes)
                        : cudaErrorInvalidValue);
}

static cudaError_t check_resident(const LaunchWork *work) {
    Cudac2cExtent grid = work->launch.grid, block = work->launch.block;
    uint64_t blocks = (uint64_t)grid.x * grid.y * grid.z;
    size_t room = PROCESSORS * blocks_on_processor(work->kernel, block.x * block.y * block.z,
                                                   work->launch.shared_bytes);
    size_t held = blocks_in_hardware(work->kernel);
    if (blocks <= at_most(room, held))
        return cudaSuccess;
    /* A GPU has more multiprocessors, so a program with a fixed grid may not test for the error. */
    cudac2c_print_error("kernel '%s' is launched cooperatively with %" PRIu64 " blocks, but only "
                        "%zu can be resident\nnote: size the grid with "
                        "cudaOccupancyMaxActiveBlocksPerMultiprocessor%s",
                        translation_of(work->kernel)->name, blocks, at_most(room, held),
                        blocks <= room ? ", or give the hardware more with --resident-blocks" : "");
    return cudaErrorCooperativeLaunchTooLarge;
}

static cudaError_t submit_cooperative(const struct cudaKernelNodeParams *request,
                                      cudaStream_t stream) {
    Work work;
    TRY(cudac2c_make_launch(&work, request));
    work.launch.launch.is_cooperative = cudac2c_can_cooperate(cudac2c_current_device());
    cudaError_t error = check_resident(&work.launch);
    if (error == cudaSuccess)
        return cudac2c_submit(stream, &work, false);
    if (cudac2c_on_rejected_launch)
        cudac2c_on_rejected_launch(translation_of(work.launch.kernel)->name, request, error);
    return error;
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
    unsigned bytes = (unsigned)at_most(shared_bytes, UINT_MAX);
    struct cudaKernelNodeParams request = {(void *)kernel, grid, block, bytes, arguments, NULL};
    return API_CALL(submit_cooperative(&request, stream));
}

/* A launch with attributes. */

static cudaError_t read_attribute(const cudaLaunchAttribute *attribute, bool *is_cooperative) {
    const cudaLaunchAttributeValue *value = &attribute->val;
    switch (attribute->id) {
    case cudaLaunchAttributeCooperative:
        *is_cooperative = value->cooperative != 0;
        return cudaSuccess;
    case cudaLaunchAttributeClusterDimension:
        if (value->clusterDim.x == 1 && value->clusterDim.y == 1 && value->clusterDim.z == 1)
            return cudaSuccess;
        cudac2c_print_error("thread block clusters are not supported\nnote: leave out "
                            "cudaLaunchAttributeClusterDimension");
        return cudaErrorNotSupported;
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeProgrammaticStreamSerialization:
    case cudaLaunchAttributePriority:
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
        return cudaSuccess;
    }
    return cudaErrorInvalidValue;
}

static cudaError_t submit_configured(const cudaLaunchConfig_t *config, const void *kernel,
                                     void **arguments) {
    TRY(require(config && (config->attrs || !config->numAttrs)));
    bool is_cooperative = false;
    for (unsigned i = 0; i < config->numAttrs; i++)
        TRY(read_attribute(&config->attrs[i], &is_cooperative));
    struct cudaKernelNodeParams request = {
        (void *)kernel,   config->gridDim,
        config->blockDim, (unsigned)at_most(config->dynamicSmemBytes, UINT_MAX),
        arguments,        NULL};
    return (is_cooperative ? submit_cooperative : submit_launch)(&request, config->stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments) {
    return API_CALL(submit_configured(config, kernel, arguments));
}
