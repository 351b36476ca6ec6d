/* Texture fetches, through objects and through references, as the CUDA programming guide's
 * "Texture Fetching" defines them. There are no mipmaps, so every level of detail is the first. */
#ifndef CUDAC2C_DEVICE_TEXTURE_H
#define CUDAC2C_DEVICE_TEXTURE_H

#include "../texture_references.h"
#include "min_max.h"
#include "texel.h"

namespace cudac2c {

/* Along one axis: two neighbouring texels, and the weight of the second. */
struct Taps {
    int low, high;
    float weight;
};

struct Footprint {
    Taps x, y, z;
};

/* Where an index lands, or -1 for the border. Wrapped and mirrored ones are already near. */
CUDAC2C_FUNCTION int address_texel(int index, int size, int mode) {
    if (index >= 0 && index < size)
        return index;
    if (mode == cudaAddressModeBorder)
        return -1;
    if (mode == cudaAddressModeClamp)
        return index < 0 ? 0 : size - 1;
    if (mode == cudaAddressModeWrap)
        return index < 0 ? index + size : index - size;
    return index < 0 ? -1 - index : 2 * size - 1 - index;
}

CUDAC2C_FUNCTION Taps single_tap(int index) {
    Taps taps = {index, index, 0};
    return taps;
}

CUDAC2C_FUNCTION Taps taps_along(const Cudac2cTexture *image, int axis, int size, float place,
                                 bool blends) {
    int mode = image->address_mode[axis];
    bool is_outside = place < 0 || place >= 1;
    if (is_outside && mode == cudaAddressModeWrap)
        place -= floorf(place);
    if (is_outside && mode == cudaAddressModeMirror)
        place = fabsf(place - 2 * rintf(place / 2));
    if (image->normalized)
        place *= size;
    /* Farther out nothing changes, and the index could overflow. NaN counts as 0. */
    if (!(place >= -2 && place <= size + 2))
        place = place > 0 ? size + 2 : place < 0 ? -2 : 0;
    if (blends)
        place -= 0.5f;
    int index = (int)place - (place < (int)place);
    Taps taps = single_tap(address_texel(index, size, mode));
    if (blends) {
        taps.high = address_texel(index + 1, size, mode);
        /* The hardware keeps eight bits of the fraction. */
        taps.weight = (float)(int)((place - index) * 256 + 0.5f) / 256;
    }
    return taps;
}

CUDAC2C_FUNCTION int held_layer(const Cudac2cTexture *image, int layer) {
    return (int)min((unsigned)layer, (unsigned)image->layers - 1);
}

#define CUDAC2C_TAPS(axis, size, place)                                                            \
    taps_along(image, axis, image->size, place, image->filter_mode)

CUDAC2C_FUNCTION Footprint footprint_1d(const Cudac2cTexture *image, float x, int layer) {
    Footprint taps = {CUDAC2C_TAPS(0, width, x), single_tap(0),
                      single_tap(held_layer(image, layer))};
    return taps;
}

CUDAC2C_FUNCTION Footprint footprint_2d(const Cudac2cTexture *image, float x, float y, int layer) {
    Footprint taps = {CUDAC2C_TAPS(0, width, x), CUDAC2C_TAPS(1, height, y),
                      single_tap(held_layer(image, layer))};
    return taps;
}

CUDAC2C_FUNCTION Footprint footprint_3d(const Cudac2cTexture *image, float x, float y, float z) {
    Footprint taps = {CUDAC2C_TAPS(0, width, x), CUDAC2C_TAPS(1, height, y),
                      CUDAC2C_TAPS(2, depth, z)};
    return taps;
}

#undef CUDAC2C_TAPS

/* The longest component of the direction picks the face. */
CUDAC2C_FUNCTION Footprint footprint_cube(const Cudac2cTexture *image, float x, float y, float z,
                                          int layer) {
    int face = 4 + (z < 0);
    float major = fabsf(z), across = z < 0 ? -x : x, down = -y;
    if (fabsf(x) > fabsf(y) && fabsf(x) > major) {
        face = x < 0;
        major = fabsf(x);
        across = x < 0 ? z : -z;
    } else if (fabsf(y) > major) {
        face = 2 + (y < 0);
        major = fabsf(y);
        across = x;
        down = y < 0 ? -z : z;
    }
    float half_edge = image->normalized ? 0.5f : 0.5f * image->width;
    Footprint taps = footprint_2d(image, (across / major + 1) * half_edge,
                                  (down / major + 1) * half_edge, layer);
    taps.z = single_tap(6 * taps.z.low + face);
    return taps;
}

CUDAC2C_FUNCTION TexelPlace linear_place(const Cudac2cTexture *image, int index) {
    TexelPlace place = {index < image->width ? index : -1, 0, 0};
    return place;
}

/* Integers are never blended. */
CUDAC2C_FUNCTION unsigned read_integer(const Cudac2cTexture *image, Footprint taps, int channel) {
    TexelPlace place = {taps.x.low, taps.y.low, taps.z.low};
    return read_integer(image, place, channel);
}

/* A texel without weight is not read, so an infinity there does no harm. */
CUDAC2C_FUNCTION float read_row(const Cudac2cTexture *image, Taps x, int y, int z, int channel) {
    TexelPlace low = {x.low, y, z}, high = {x.high, y, z};
    float value = read_float(image, x.weight == 1 ? high : low, channel);
    if (x.weight == 0 || x.weight == 1)
        return value;
    return (1 - x.weight) * value + x.weight * read_float(image, high, channel);
}

CUDAC2C_FUNCTION float read_plane(const Cudac2cTexture *image, Taps x, Taps y, int z, int channel) {
    float value = read_row(image, x, y.weight == 1 ? y.high : y.low, z, channel);
    if (y.weight == 0 || y.weight == 1)
        return value;
    return (1 - y.weight) * value + y.weight * read_row(image, x, y.high, z, channel);
}

CUDAC2C_FUNCTION float read_float(const Cudac2cTexture *image, Footprint taps, int channel) {
    Taps z = taps.z;
    float value = read_plane(image, taps.x, taps.y, z.weight == 1 ? z.high : z.low, channel);
    if (z.weight == 0 || z.weight == 1)
        return value;
    return (1 - z.weight) * value + z.weight * read_plane(image, taps.x, taps.y, z.high, channel);
}

/* One channel of the four texels that blending would use, read as the four channels of one. */
struct Quad {
    Taps x, y;
    int channel;
};

CUDAC2C_FUNCTION Quad quad_at(const Cudac2cTexture *image, float x, float y, int channel) {
    Quad quad = {taps_along(image, 0, image->width, x, true),
                 taps_along(image, 1, image->height, y, true), channel & 3};
    return quad;
}

CUDAC2C_FUNCTION TexelPlace quad_corner(Quad quad, int corner) {
    TexelPlace place = {corner == 1 || corner == 2 ? quad.x.high : quad.x.low,
                        corner < 2 ? quad.y.high : quad.y.low, 0};
    return place;
}

CUDAC2C_FUNCTION unsigned read_integer(const Cudac2cTexture *image, Quad quad, int corner) {
    return read_integer(image, quad_corner(quad, corner), quad.channel);
}

CUDAC2C_FUNCTION float read_float(const Cudac2cTexture *image, Quad quad, int corner) {
    return read_float(image, quad_corner(quad, corner), quad.channel);
}

/* What a fetch through a reference gives, and what a gather does. */
template <class T, cudaTextureReadMode mode>
struct Fetched {
    typedef T Type;
};
template <class T>
struct Fetched<T, cudaReadModeNormalizedFloat> {
    typedef typename Texel<T>::Normalized Type;
};

template <class Channel>
struct Gathered {
    typedef char4 Type;
};
#define CUDAC2C_DEFINE(name, Channel)                                                              \
    template <>                                                                                    \
    struct Gathered<Channel> {                                                                     \
        typedef name##4 Type;                                                                      \
    };
CUDAC2C_VECTOR_FAMILIES(CUDAC2C_DEFINE)
#undef CUDAC2C_DEFINE

} // namespace cudac2c

#define CUDAC2C_LIST(...) __VA_ARGS__

/* A fetch's three forms: from an object, from an object into a pointer, and from a reference. */
#define CUDAC2C_OBJECT_FETCH(name, parameters, locate, ...)                                        \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER T name(cudaTextureObject_t object, CUDAC2C_LIST parameters) {                  \
        const Cudac2cTexture *image = __cudac2c_texture_of(object);                                \
        return cudac2c::read_texel<T>(image, cudac2c::locate(image, __VA_ARGS__));                 \
    }                                                                                              \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER void name(T *texel, cudaTextureObject_t object, CUDAC2C_LIST parameters) {     \
        const Cudac2cTexture *image = __cudac2c_texture_of(object);                                \
        *texel = cudac2c::read_texel<T>(image, cudac2c::locate(image, __VA_ARGS__));               \
    }
#define CUDAC2C_FETCH(name, kind, parameters, locate, ...)                                         \
    CUDAC2C_OBJECT_FETCH(name, parameters, locate, __VA_ARGS__)                                    \
    template <class T, cudaTextureReadMode mode,                                                   \
              class Result = typename cudac2c::Fetched<T, mode>::Type>                             \
    CUDAC2C_WRAPPER Result name(const texture<T, cudaTextureType##kind, mode> &reference,          \
                                CUDAC2C_LIST parameters) {                                         \
        const Cudac2cTexture *image = __cudac2c_texture_of(reference.handle);                      \
        return cudac2c::read_texel<Result>(image, cudac2c::locate(image, __VA_ARGS__));            \
    }
#define CUDAC2C_FETCHES(kind, Gradient, parameters, ...)                                           \
    CUDAC2C_FETCH(tex##kind, kind, parameters, __VA_ARGS__)                                        \
    CUDAC2C_FETCH(tex##kind##Lod, kind, (CUDAC2C_LIST parameters, float), __VA_ARGS__)             \
    CUDAC2C_FETCH(tex##kind##Grad, kind, (CUDAC2C_LIST parameters, Gradient, Gradient), __VA_ARGS__)

CUDAC2C_FETCH(tex1Dfetch, 1D, (int x), linear_place, x)
CUDAC2C_FETCHES(1D, float, (float x), footprint_1d, x, 0)
CUDAC2C_FETCHES(2D, float2, (float x, float y), footprint_2d, x, y, 0)
CUDAC2C_FETCHES(3D, float4, (float x, float y, float z), footprint_3d, x, y, z)
CUDAC2C_FETCHES(1DLayered, float, (float x, int layer), footprint_1d, x, layer)
CUDAC2C_FETCHES(2DLayered, float2, (float x, float y, int layer), footprint_2d, x, y, layer)
CUDAC2C_FETCHES(Cubemap, float4, (float x, float y, float z), footprint_cube, x, y, z, 0)
CUDAC2C_FETCHES(CubemapLayered, float4, (float x, float y, float z, int layer), footprint_cube, x,
                y, z, layer)
CUDAC2C_OBJECT_FETCH(tex2Dgather, (float x, float y, int channel = 0), quad_at, x, y, channel)

#undef CUDAC2C_FETCHES
#undef CUDAC2C_FETCH
#undef CUDAC2C_OBJECT_FETCH

template <
    class T, cudaTextureReadMode mode,
    class Channel = typename cudac2c::Texel<typename cudac2c::Fetched<T, mode>::Type>::Channel,
    class Result = typename cudac2c::Gathered<Channel>::Type>
CUDAC2C_WRAPPER Result tex2Dgather(const texture<T, cudaTextureType2D, mode> &reference, float x,
                                   float y, int channel = 0) {
    return tex2Dgather<Result>(reference.handle, x, y, channel);
}

#endif
