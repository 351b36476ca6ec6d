/* Calls that cudac2c does not have. Using one is an error that names the feature. */
#ifndef CUDAC2C_UNSUPPORTED_CALLS_H
#define CUDAC2C_UNSUPPORTED_CALLS_H

#if defined(__clang__) && defined(__cplusplus)
#define CUDAC2C_LACKS(feature, name)                                                               \
    extern "C++" template <class... Arguments>                                                     \
    cudaError_t name(Arguments...)                                                                 \
        __attribute__((unavailable("cudac2c does not support " feature)));
#elif defined(__clang__)
#define CUDAC2C_LACKS(feature, name)                                                               \
    cudaError_t name() __attribute__((unavailable("cudac2c does not support " feature)));
#else
#define CUDAC2C_LACKS(feature, name)
#endif

/* clang-format off */
CUDAC2C_LACKS("OpenGL, Direct3D and Vulkan interoperation", cudaGraphicsMapResources)
CUDAC2C_LACKS("OpenGL, Direct3D and Vulkan interoperation", cudaGraphicsUnmapResources)
CUDAC2C_LACKS("OpenGL, Direct3D and Vulkan interoperation", cudaGraphicsUnregisterResource)
CUDAC2C_LACKS("OpenGL, Direct3D and Vulkan interoperation", cudaGraphicsResourceGetMappedPointer)
CUDAC2C_LACKS("OpenGL, Direct3D and Vulkan interoperation", cudaGraphicsSubResourceGetMappedArray)
CUDAC2C_LACKS("OpenGL, Direct3D and Vulkan interoperation", cudaGraphicsGLRegisterBuffer)
CUDAC2C_LACKS("OpenGL, Direct3D and Vulkan interoperation", cudaGraphicsGLRegisterImage)
CUDAC2C_LACKS("OpenGL, Direct3D and Vulkan interoperation", cudaGLSetGLDevice)
CUDAC2C_LACKS("OpenGL, Direct3D and Vulkan interoperation", cudaGLRegisterBufferObject)
CUDAC2C_LACKS("OpenGL, Direct3D and Vulkan interoperation", cudaGLMapBufferObject)
CUDAC2C_LACKS("OpenGL, Direct3D and Vulkan interoperation", cudaGLUnmapBufferObject)
CUDAC2C_LACKS("OpenGL, Direct3D and Vulkan interoperation", cudaImportExternalMemory)
CUDAC2C_LACKS("OpenGL, Direct3D and Vulkan interoperation", cudaImportExternalSemaphore)
CUDAC2C_LACKS("memory shared between processes", cudaIpcGetMemHandle)
CUDAC2C_LACKS("memory shared between processes", cudaIpcOpenMemHandle)
CUDAC2C_LACKS("memory shared between processes", cudaIpcCloseMemHandle)
CUDAC2C_LACKS("memory shared between processes", cudaIpcGetEventHandle)
CUDAC2C_LACKS("memory shared between processes", cudaIpcOpenEventHandle)
CUDAC2C_LACKS("memory shared between processes", cudaMemPoolExportToShareableHandle)
CUDAC2C_LACKS("mipmapped arrays", cudaMallocMipmappedArray)
CUDAC2C_LACKS("mipmapped arrays", cudaFreeMipmappedArray)
CUDAC2C_LACKS("mipmapped arrays", cudaGetMipmappedArrayLevel)
CUDAC2C_LACKS("a launch on several devices", cudaLaunchCooperativeKernelMultiDevice)
CUDAC2C_LACKS("stream attributes", cudaStreamSetAttribute)
CUDAC2C_LACKS("stream attributes", cudaStreamGetAttribute)
CUDAC2C_LACKS("this kind of graph node", cudaGraphAddNode)
CUDAC2C_LACKS("this kind of graph node", cudaGraphAddChildGraphNode)
CUDAC2C_LACKS("this kind of graph node", cudaGraphAddMemAllocNode)
CUDAC2C_LACKS("this kind of graph node", cudaGraphAddMemFreeNode)
CUDAC2C_LACKS("this kind of graph node", cudaGraphAddEventRecordNode)
CUDAC2C_LACKS("this kind of graph node", cudaGraphAddEventWaitNode)
CUDAC2C_LACKS("this kind of graph node", cudaGraphConditionalHandleCreate)
CUDAC2C_LACKS("the driver API", cuInit)
CUDAC2C_LACKS("the driver API", cuDeviceGet)
CUDAC2C_LACKS("the driver API", cuDeviceGetCount)
CUDAC2C_LACKS("the driver API", cuDeviceGetAttribute)
CUDAC2C_LACKS("the driver API", cuCtxCreate)
CUDAC2C_LACKS("the driver API", cuCtxDestroy)
CUDAC2C_LACKS("the driver API", cuCtxSynchronize)
CUDAC2C_LACKS("the driver API", cuDeviceGetName)
CUDAC2C_LACKS("the driver API", cuDeviceComputeCapability)
CUDAC2C_LACKS("the driver API", cuDeviceTotalMem)
CUDAC2C_LACKS("the driver API", cuModuleLoad)
CUDAC2C_LACKS("the driver API", cuModuleLoadData)
CUDAC2C_LACKS("the driver API", cuModuleGetFunction)
CUDAC2C_LACKS("the driver API", cuLaunchKernel)
CUDAC2C_LACKS("the driver API", cuMemAlloc)
CUDAC2C_LACKS("the driver API", cuMemFree)
CUDAC2C_LACKS("the driver API", cuMemcpyHtoD)
CUDAC2C_LACKS("the driver API", cuMemcpyDtoH)
/* clang-format on */
#undef CUDAC2C_LACKS

#endif
