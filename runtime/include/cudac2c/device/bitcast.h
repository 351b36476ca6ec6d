/* The primitive that gives the same bits as another scalar type of the same size.
 * Host code has it too, whatever compiles it. */
#ifndef CUDAC2C_DEVICE_BITCAST_H
#define CUDAC2C_DEVICE_BITCAST_H

#include "base.h"

#ifdef __CUDAC2C_TRANSLATE__
template <class To, class From>
__host__ __device__ To __cudac2c_bitcast(From from);
#else
template <class To, class From>
__host__ __device__ inline To __cudac2c_bitcast(From from) {
    return __builtin_bit_cast(To, from);
}
#endif

#endif
