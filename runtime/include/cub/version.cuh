/* CUB's macros. Its interface here is that of the release that goes with Thrust. */
#ifndef CUB_VERSION
#define CUB_VERSION 101702
#define CUB_MAJOR_VERSION 1
#define CUB_MINOR_VERSION 17
#define CUB_SUBMINOR_VERSION 2

#define CUB_NS_QUALIFIER ::cub
#define CUB_NAMESPACE_BEGIN namespace cub {
#define CUB_NAMESPACE_END }
#define CUB_RUNTIME_FUNCTION __host__

#ifdef __CUDA_ARCH__
#define CUB_PTX_ARCH __CUDA_ARCH__
#else
#define CUB_PTX_ARCH 0
#endif
#define CUB_PTX_WARP_THREADS 32
#define CUB_PTX_LOG_WARP_THREADS 5

#define CUB_MAX(a, b) ((b) > (a) ? (b) : (a))
#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#endif
