/* The device: its properties and settings. They are the same on every machine but for the size of
 * memory, so that programs choose the same grids everywhere. */
#include "runtime/api/properties.h"

#include "runtime/api/call.h"
#include "runtime/api/region.h"
#include "runtime/api/texture.h"
#include "runtime/api/work.h"

static const struct cudaDeviceProp PROPERTIES = {
    .name = "cudac2c device",
    .major = ARCHITECTURE / 10,
    .minor = ARCHITECTURE % 10,
    .multiProcessorCount = 8,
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
    .texturePitchAlignment = 32,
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
    /* Programs refuse to use streams without these, though overlap is never promised. */
    .deviceOverlap = 1,
    .asyncEngineCount = 1,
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
} Settings;

#define DEFAULT_SETTINGS                                                                           \
    {.banks = cudaSharedMemBankSizeFourByte, .limits = {1024, 1 << 20, 8 << 20, 2, 2048, 64, 0}}

static Settings settings = DEFAULT_SETTINGS;

cudaError_t cudaGetDeviceCount(int *count) {
    return API_ANSWER(count, 1);
}

cudaError_t cudaGetDevice(int *device) {
    return API_ANSWER(device, 0);
}

cudaError_t cudaSetDevice(int device) {
    return API_CALL(check_device(device));
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted) {
    return wanted ? API_ANSWER(device, 0) : API_CALL(cudaErrorInvalidValue);
}

static cudaError_t get_properties(struct cudaDeviceProp *properties, int device) {
    TRY(require(properties));
    TRY(check_device(device));
    *properties = PROPERTIES;
    properties->totalGlobalMem = cudac2c_total_memory();
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    return API_CALL(get_properties(properties, device));
}

static cudaError_t get_attribute(int *result, enum cudaDeviceAttr attribute, int device) {
    TRY(require(result));
    TRY(check_device(device));
    switch (attribute) {
#define CUDAC2C_ATTRIBUTE(name, value, member)                                                     \
    case name:                                                                                     \
        *result = (int)PROPERTIES.member;                                                          \
        return cudaSuccess;
#include "cudac2c/attributes.def"
#undef CUDAC2C_ATTRIBUTE
    }
    return cudaErrorInvalidValue;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    return API_CALL(get_attribute(value, attribute, device));
}

#define API_SET(is_valid, setting, value)                                                          \
    API_CALL((is_valid) ? ((setting) = (value), cudaSuccess) : cudaErrorInvalidValue)

cudaError_t cudaSetDeviceFlags(unsigned int flags) {
    return API_SET(flags <= DEVICE_FLAGS, settings.flags, flags);
}

cudaError_t cudaGetDeviceFlags(unsigned int *flags) {
    return API_ANSWER(flags, settings.flags | cudaDeviceMapHost);
}

static bool is_limit(enum cudaLimit limit) {
    return (unsigned)limit <= cudaLimitPersistingL2CacheSize;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    return API_SET(is_limit(limit), settings.limits[limit], value);
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
    return API_SET(value && is_limit(limit), *value, settings.limits[limit]);
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache config) {
    return API_SET((unsigned)config <= cudaFuncCachePreferEqual, settings.cache, config);
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *config) {
    return API_ANSWER(config, settings.cache);
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config) {
    return API_SET((unsigned)config <= cudaSharedMemBankSizeEightByte, settings.banks, config);
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *config) {
    return API_ANSWER(config, settings.banks);
}

cudaError_t cudaDeviceCanAccessPeer(int *can_access, int device, int peer) {
    return device == 0 && peer == 0 ? API_ANSWER(can_access, 0) : API_CALL(cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned int flags) {
    (void)peer, (void)flags;
    return API_CALL(cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    return API_CALL(peer == 0 ? cudaErrorPeerAccessNotEnabled : cudaErrorInvalidDevice);
}

cudaError_t cudaDriverGetVersion(int *version) {
    return API_ANSWER(version, CUDART_VERSION);
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    return API_ANSWER(version, CUDART_VERSION);
}

/* Taking the lock waits for any launch on another thread. */
cudaError_t cudaDeviceSynchronize(void) {
    return API_CALL(cudaSuccess);
}

cudaError_t cudaDeviceReset(void) {
    cudac2c_lock();
    cudac2c_release_all_regions();
    cudac2c_free_handles(HANDLE_ARRAY);
    cudac2c_free_handles(HANDLE_POOL);
    cudac2c_reset_streams();
    cudac2c_reset_references();
    cudac2c_reset_variables();
    settings = (Settings)DEFAULT_SETTINGS;
    cudac2c_set_sticky_error(cudaSuccess);
    cudaGetLastError();
    cudac2c_unlock();
    return cudaSuccess;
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
