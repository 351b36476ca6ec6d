/* CUB's algorithms for a block or a warp. Its device-wide algorithms are refused. */
#include "../cudac2c/device/collectives.h"

/* Programs count on CUB to include these. */
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <iterator>
#include <limits>
#include <type_traits>
#include <utility>
