/* A cudaArray: packed rows of texels, which textures and surfaces address. */
#ifndef RUNTIME_API_ARRAY_H
#define RUNTIME_API_ARRAY_H

#include "runtime/api/work.h"

struct cudaArray {
    struct cudaChannelFormatDesc format;
    struct cudaExtent requested; /* with 0 for each dimension that it lacks */
    struct cudaExtent extent;    /* in texels, each at least 1; layers and faces are depth */
    unsigned flags;
    size_t texel_bytes;
    Box texels;
};

/* 1, 2 or 4; or 0 if no texture can have that format. */
int cudac2c_count_channels(const struct cudaChannelFormatDesc *format);

#endif
