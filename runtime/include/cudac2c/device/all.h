/* CUDA's device library: what every .cu file can use without an #include.
 *
 * primitives.h declares the few functions that each target implements. All the rest is CUDA code
 * on top of them, which the translator reads like the user's own and prints as C, for hardware
 * too. So it has no compiler builtin, pointer cast, recursion or function pointer. */
#ifndef CUDAC2C_DEVICE_ALL_H
#define CUDAC2C_DEVICE_ALL_H

#include "primitives.h"

#include "bits.h"
#include "math_overloads.h"
#include "min_max.h"

/* The reference judges the other targets, so it has its own version of what is easy to get wrong.
 */
#ifdef __CUDAC2C_REFERENCE__
#include "reference.h"
#else
#include "conversion.h"
#include "integer.h"
#include "rounding.h"
#include "shuffle.h"
#endif

#include "extremes.h"
#include "math_elementary.h"
#include "math_special.h"
#include "memory.h"
#include "ordered_atomics.h"
#include "packed.h"
#include "surface.h"
#include "texture.h"
#include "warp.h"

#include "standard_library.h"

#endif
