/* Constructors for the structures that describe three-dimensional memory. */
#ifndef CUDAC2C_DRIVER_FUNCTIONS_H
#define CUDAC2C_DRIVER_FUNCTIONS_H

#include "driver_types.h"

static __inline__ struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
    struct cudaExtent extent = {width, height, depth};
    return extent;
}

static __inline__ struct cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
    struct cudaPos position = {x, y, z};
    return position;
}

static __inline__ struct cudaPitchedPtr make_cudaPitchedPtr(void *data, size_t pitch, size_t width,
                                                            size_t height) {
    struct cudaPitchedPtr pointer = {data, pitch, width, height};
    return pointer;
}

#endif
