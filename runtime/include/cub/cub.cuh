/* Of CUB, the reductions and scans of a block or a warp. Its device-wide algorithms are refused. */
#include "../cudac2c/device/collectives.h"
