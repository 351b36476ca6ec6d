/* CUDA's device library: what every .cu file can use without an #include.
 *
 * primitives.h declares the few functions that each target implements. All the rest is CUDA code
 * on top of them, which the translator reads like the user's own and prints as C, for hardware
 * too. So it has no compiler builtin, pointer cast, recursion or function pointer. */
#ifndef CUDAC2C_DEVICE_ALL_H
#define CUDAC2C_DEVICE_ALL_H

#include "primitives.h"

#include "math_overloads.h"
#include "min_max.h"

#include "standard_library.h"

#endif
