/* Directed rounding without a floating-point environment, which hardware does not have: compute
 * the nearest result, find the side on which the exact one lies, and step if need be. */
#ifndef CUDAC2C_DEVICE_DIRECTED_H
#define CUDAC2C_DEVICE_DIRECTED_H

#include "math_overloads.h"
#include "rounding_mode.h"

namespace cudac2c {

/* `excess` has the sign of the exact result less `nearest`. Zero or NaN means no error. */
template <class Real>
CUDAC2C_FUNCTION Real round_directed(Real nearest, double excess, Rounding mode) {
    if (mode == TOWARD_ZERO)
        mode = signbit(nearest) ? UPWARD : DOWNWARD;
    if (mode == UPWARD && excess > 0)
        return nextafter(nearest, (Real)INFINITY);
    if (mode == DOWNWARD && excess < 0)
        return nextafter(nearest, -(Real)INFINITY);
    return nearest;
}

CUDAC2C_FUNCTION float narrow_directed(double x, Rounding mode) {
    float nearest = (float)x;
    return round_directed(nearest, x - nearest, mode);
}

} // namespace cudac2c

#endif
