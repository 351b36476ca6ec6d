/* The devices: their properties and settings()-> They are the same on every machine but for the
 * size of memory, so that programs choose the same grids everywhere. */
#include "runtime/api/properties.h"

#include "runtime/api/call.h"
#include "runtime/api/graph_memory.h"
#include "runtime/api/heap.h"
#include "runtime/api/region.h"
#include "runtime/api/stream.h"
#include "runtime/api/texture.h"

#include <stdio.h>
#include <string.h>

static const struct cudaDeviceProp PROPERTIES = {
    .multiProcessorCount = PROCESSORS,
    .warpSize = WARP_SIZE,
    .clockRate = 1000000,
    .maxThreadsPerBlock = MAX_BLOCK_THREADS,
    .maxThreadsDim = {MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, MAX_BLOCK_Z},
    .maxGridSize = {MAX_GRID_X, MAX_GRID_Y_OR_Z, MAX_GRID_Y_OR_Z},
    .maxThreadsPerMultiProcessor = PROCESSOR_THREADS,
    .maxBlocksPerMultiProcessor = PROCESSOR_BLOCKS,
    .regsPerBlock = 65536,
    .regsPerMultiprocessor = 65536,
    .totalConstMem = 65536,
    .memPitch = INT_MAX,
    .sharedMemPerBlock = DEFAULT_SHARED_BYTES,
    .sharedMemPerBlockOptin = PROCESSOR_SHARED_BYTES,
    .sharedMemPerMultiprocessor = PROCESSOR_SHARED_BYTES,
    .memoryClockRate = 1000000,
    .memoryBusWidth = 128,
    .l2CacheSize = 1 << 20,
    .globalL1CacheSupported = 1,
    .localL1CacheSupported = 1,
    .textureAlignment = REGION_ALIGNMENT,
    .texturePitchAlignment = TEXTURE_PITCH_ALIGNMENT,
    .surfaceAlignment = REGION_ALIGNMENT,
    .maxTexture1D = 131072,
    .maxTexture1DLinear = 1 << 28,
    .maxTexture1DLayered = {32768, 2048},
    .maxTexture2D = {131072, 65536},
    .maxTexture2DLinear = {131072, 65000, 2097120},
    .maxTexture2DLayered = {32768, 32768, 2048},
    .maxTexture3D = {16384, 16384, 16384},
    .maxTextureCubemap = 32768,
    .maxSurface1D = 32768,
    .maxSurface2D = {131072, 65536},
    .maxSurface3D = {16384, 16384, 16384},
    .deviceOverlap = 1,
    .asyncEngineCount = 2,
    .concurrentKernels = 1,
    .streamPrioritiesSupported = 1,
    .canMapHostMemory = 1,
    .unifiedAddressing = 1,
    .managedMemory = 1,
    .concurrentManagedAccess = 1,
    .hostRegisterSupported = 1,
    .canUseHostPointerForRegisteredMem = 1,
    .memoryPoolsSupported = 1,
    .singleToDoublePrecisionPerfRatio = 2,
};

enum { DEVICE_FLAGS = 0x1F };

/* A program can set these and read them back. None has an effect on a CPU. */
typedef struct {
    unsigned flags;
    enum cudaFuncCache cache;
    enum cudaSharedMemConfig banks;
    size_t limits[cudaLimitPersistingL2CacheSize + 1];
    bool is_peer[MAX_DEVICES];
} Settings;

#define DEFAULT_SETTINGS                                                                           \
    {.banks = cudaSharedMemBankSizeFourByte,                                                       \
     .limits = {1024, 1 << 20, DEFAULT_HEAP_BYTES, 2, 2048, 64, 0}}

static Settings *settings(void) {
    static Settings all[MAX_DEVICES] = {DEFAULT_SETTINGS, DEFAULT_SETTINGS, DEFAULT_SETTINGS};
    return &all[cudac2c_current_device()];
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted) {
    return wanted ? API_ANSWER(device, 0) : API_CALL(cudaErrorInvalidValue);
}

static _Atomic int architecture = 70;

int cudac2c_architecture(void) {
    return architecture;
}

void cudac2c_require_architecture(int capability) {
    if (capability > architecture)
        architecture = capability;
}

bool cudac2c_can_cooperate(int device) {
    return strcmp(cudac2c_device_target(device), "simt") != 0;
}

static cudaError_t get_properties(struct cudaDeviceProp *properties, int device) {
    TRY(require(properties));
    TRY(check_device(device));
    *properties = PROPERTIES;
    snprintf(properties->name, sizeof(properties->name), "cudac2c %s",
             cudac2c_device_target(device));
    properties->major = architecture / 10;
    properties->minor = architecture % 10;
    properties->cooperativeLaunch = cudac2c_can_cooperate(device);
    properties->pciDeviceID = device;
    properties->uuid.bytes[0] = (char)device;
    properties->totalGlobalMem = cudac2c_total_memory();
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    return API_ALWAYS(get_properties(properties, device));
}

static cudaError_t get_attribute(int *result, enum cudaDeviceAttr attribute, int device) {
    TRY(require(result));
    struct cudaDeviceProp properties;
    TRY(get_properties(&properties, device));
    switch (attribute) {
#define CUDAC2C_ATTRIBUTE(name, value, member)                                                     \
    case name:                                                                                     \
        *result = (int)properties.member;                                                          \
        return cudaSuccess;
#include "cudac2c/attributes.def"
#undef CUDAC2C_ATTRIBUTE
    }
    return cudaErrorInvalidValue;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    return API_ALWAYS(get_attribute(value, attribute, device));
}

#define API_SET(is_valid, setting, value)                                                          \
    API_CALL((is_valid) ? ((setting) = (value), cudaSuccess) : cudaErrorInvalidValue)

cudaError_t cudaSetDeviceFlags(unsigned int flags) {
    return API_SET(flags <= DEVICE_FLAGS, settings()->flags, flags);
}

cudaError_t cudaGetDeviceFlags(unsigned int *flags) {
    return API_ANSWER(flags, settings()->flags | cudaDeviceMapHost);
}

static bool is_limit(enum cudaLimit limit) {
    return (unsigned)limit <= cudaLimitPersistingL2CacheSize;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    return API_SET(limit == cudaLimitMallocHeapSize ? cudac2c_set_heap_size(value)
                                                    : is_limit(limit),
                   settings()->limits[limit], value);
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
    return API_SET(value && is_limit(limit), *value, settings()->limits[limit]);
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache config) {
    return API_SET((unsigned)config <= cudaFuncCachePreferEqual, settings()->cache, config);
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *config) {
    return API_ANSWER(config, settings()->cache);
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config) {
    return API_SET((unsigned)config <= cudaSharedMemBankSizeEightByte, settings()->banks, config);
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *config) {
    return API_ANSWER(config, settings()->banks);
}

cudaError_t cudaDeviceCanAccessPeer(int *can_access, int device, int peer) {
    return cudac2c_is_device(device) && cudac2c_is_device(peer)
               ? API_ANSWER(can_access, device != peer)
               : API_CALL(cudaErrorInvalidDevice);
}

/* Every device reaches all memory anyway. */
static cudaError_t set_peer(int peer, bool is_peer) {
    TRY(check_device(peer));
    if (is_peer && peer == cudac2c_current_device())
        return cudaErrorInvalidDevice;
    if (settings()->is_peer[peer] == is_peer)
        return is_peer ? cudaErrorPeerAccessAlreadyEnabled : cudaErrorPeerAccessNotEnabled;
    settings()->is_peer[peer] = is_peer;
    return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned int flags) {
    return API_CALL(flags == 0 ? set_peer(peer, true) : cudaErrorInvalidValue);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    return API_CALL(set_peer(peer, false));
}

cudaError_t cudaDriverGetVersion(int *version) {
    return API_ANSWER(version, CUDART_VERSION);
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    return API_ANSWER(version, CUDART_VERSION);
}

static cudaError_t synchronize_device(void) {
    TRY(cudac2c_check_uncaptured_device());
    return cudac2c_wait_for_device(cudac2c_current_device());
}

cudaError_t cudaDeviceSynchronize(void) {
    return API_CALL(synchronize_device());
}

/* Other devices may be using this one's memory, and other threads may submit more meanwhile. */
static cudaError_t reset_device(void) {
    TRY(cudac2c_check_may_wait());
    do
        cudac2c_wait_for_all();
    while (!cudac2c_is_idle(cudac2c_current_device()));
    cudac2c_reset_references();
    cudac2c_release_device_regions();
    cudac2c_reset_graph_memory();
    cudac2c_reset_heap();
    cudac2c_free_handles(HANDLE_ARRAY, NULL);
    cudac2c_free_handles(HANDLE_POOL, NULL);
    cudac2c_reset_streams();
    cudac2c_reset_events();
    cudac2c_reset_variables();
    *settings() = (Settings)DEFAULT_SETTINGS;
    cudac2c_clear_failure();
    cudaGetLastError();
    return cudaSuccess;
}

cudaError_t cudaDeviceReset(void) {
    return API_ALWAYS(reset_device());
}

/* Names that CUDA has removed. */

cudaError_t cudaThreadSynchronize(void) {
    return cudaDeviceSynchronize();
}

cudaError_t cudaThreadExit(void) {
    return cudaDeviceReset();
}

cudaError_t cudaThreadSetLimit(enum cudaLimit limit, size_t value) {
    return cudaDeviceSetLimit(limit, value);
}

cudaError_t cudaThreadGetLimit(size_t *value, enum cudaLimit limit) {
    return cudaDeviceGetLimit(value, limit);
}

cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache config) {
    return cudaDeviceSetCacheConfig(config);
}

cudaError_t cudaThreadGetCacheConfig(enum cudaFuncCache *config) {
    return cudaDeviceGetCacheConfig(config);
}
