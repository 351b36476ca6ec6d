/* CUB's algorithms for a warp, a block or the whole device. */
#ifndef CUDAC2C_CUB_CUH
#define CUDAC2C_CUB_CUH

#include "../cudac2c/cub/histogram.h"
#include "../cudac2c/cub/items.h"
#include "../cudac2c/cub/reduce.h"
#include "../cudac2c/cub/select.h"
#include "../cudac2c/cub/sort.h"

/* Programs count on CUB to include these. */
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <iterator>
#include <limits>
#include <type_traits>
#include <utility>

namespace cub {
struct __attribute__((unavailable("cudac2c does not support it: use cudaMemcpyAsync"))) DeviceCopy {
};
struct __attribute__((
    unavailable("cudac2c does not support it: use cudaMemcpyAsync"))) DeviceMemcpy {};
struct __attribute__((unavailable("cudac2c does not support it: use cusparseSpMV"))) DeviceSpmv {};
struct __attribute__((
    unavailable("cudac2c does not support it: use thrust::transform"))) DeviceTransform {};
} // namespace cub

#endif
