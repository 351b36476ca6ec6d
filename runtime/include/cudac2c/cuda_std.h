/* libcu++'s cuda::std, as the C++ library itself. Device code may call what is constexpr there. */
#ifndef CUDAC2C_CUDA_STD_H
#define CUDAC2C_CUDA_STD_H

#include <type_traits>

#include "hide_macros.h"

#include "../host_defines.h"

namespace cuda {
namespace std {
using namespace ::std;

/* libcu++ has this before C++20. */
struct identity {
    template <class T>
    __host__ __device__ constexpr T &&operator()(T &&item) const noexcept {
        return static_cast<T &&>(item);
    }
};
} // namespace std

#define CUDAC2C_FUNCTOR(name, result)                                                              \
    template <class T = void>                                                                      \
    struct name {                                                                                  \
        __host__ __device__ constexpr T operator()(const T &a, const T &b) const {                 \
            return result;                                                                         \
        }                                                                                          \
    };                                                                                             \
    template <>                                                                                    \
    struct name<void> {                                                                            \
        template <class A, class B>                                                                \
        __host__ __device__ constexpr typename ::std::common_type<A, B>::type                      \
        operator()(const A &a, const B &b) const {                                                 \
            return result;                                                                         \
        }                                                                                          \
    };
CUDAC2C_FUNCTOR(maximum, a < b ? b : a)
CUDAC2C_FUNCTOR(minimum, a < b ? a : b)
#undef CUDAC2C_FUNCTOR
} // namespace cuda

#include "restore_macros.h"

#endif
