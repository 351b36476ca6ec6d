/* IEEE's four rounding modes. */
#ifndef CUDAC2C_DEVICE_ROUNDING_MODE_H
#define CUDAC2C_DEVICE_ROUNDING_MODE_H

namespace cudac2c {
enum Rounding { TO_NEAREST, TOWARD_ZERO, UPWARD, DOWNWARD };
}

/* Applies X(suffix, mode, ...) to each of the three directed modes. */
#define CUDAC2C_DIRECTED_MODES(X, ...)                                                             \
    X(rz, cudac2c::TOWARD_ZERO, __VA_ARGS__)                                                       \
    X(ru, cudac2c::UPWARD, __VA_ARGS__)                                                            \
    X(rd, cudac2c::DOWNWARD, __VA_ARGS__)

#endif
