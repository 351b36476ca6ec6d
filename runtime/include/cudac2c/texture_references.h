/* The texture and surface references of CUDA 11 and earlier, and the C++ calls that bind them. */
#ifndef CUDAC2C_TEXTURE_REFERENCES_H
#define CUDAC2C_TEXTURE_REFERENCES_H

#include "../channel_descriptor.h"

/* Makes each variable of the class a device variable, with no __device__ on its declaration. */
#ifdef __CUDA__
#define CUDAC2C_REFERENCE_CLASS(kind) __attribute__((device_builtin_##kind##_type))
#else
#define CUDAC2C_REFERENCE_CLASS(kind)
#endif

extern "C++" {

template <class T, int Type = cudaTextureType1D, cudaTextureReadMode Mode = cudaReadModeElementType>
struct CUDAC2C_REFERENCE_CLASS(texture) texture : textureReference {
#if !defined(__CUDA_ARCH__) && !defined(__CUDAC2C_TRANSLATE__)
    texture() : textureReference() {
        addressMode[0] = addressMode[1] = addressMode[2] = cudaAddressModeClamp;
        channelDesc = cudaCreateChannelDesc<T>();
    }
#endif
};

template <class T, int Type = cudaSurfaceType1D>
struct CUDAC2C_REFERENCE_CLASS(surface) surface : surfaceReference {};

inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference,
                                   const void *pointer, const cudaChannelFormatDesc &format,
                                   size_t bytes = UINT_MAX) {
    return cudaBindTexture(offset, &reference, pointer, &format, bytes);
}
inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference,
                                   const void *pointer, size_t bytes = UINT_MAX) {
    return cudaBindTexture(offset, &reference, pointer, &reference.channelDesc, bytes);
}
inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference,
                                     const void *pointer, const cudaChannelFormatDesc &format,
                                     size_t width, size_t height, size_t pitch) {
    return cudaBindTexture2D(offset, &reference, pointer, &format, width, height, pitch);
}
inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference,
                                     const void *pointer, size_t width, size_t height,
                                     size_t pitch) {
    return cudaBindTexture2D(offset, reference, pointer, reference.channelDesc, width, height,
                             pitch);
}
inline cudaError_t cudaBindTextureToArray(const textureReference &reference,
                                          cudaArray_const_t array,
                                          const cudaChannelFormatDesc &format) {
    return cudaBindTextureToArray(&reference, array, &format);
}
inline cudaError_t cudaBindTextureToArray(const textureReference &reference,
                                          cudaArray_const_t array) {
    return cudaBindTextureToArray(&reference, array, 0);
}
inline cudaError_t cudaUnbindTexture(const textureReference &reference) {
    return cudaUnbindTexture(&reference);
}
inline cudaError_t cudaBindSurfaceToArray(const surfaceReference &reference,
                                          cudaArray_const_t array,
                                          const cudaChannelFormatDesc &format) {
    return cudaBindSurfaceToArray(&reference, array, &format);
}
inline cudaError_t cudaBindSurfaceToArray(const surfaceReference &reference,
                                          cudaArray_const_t array) {
    return cudaBindSurfaceToArray(&reference, array, 0);
}
}

#undef CUDAC2C_REFERENCE_CLASS

#endif
