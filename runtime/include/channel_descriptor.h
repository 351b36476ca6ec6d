/* The channel format of a C++ type. */
#ifndef CUDAC2C_CHANNEL_DESCRIPTOR_H
#define CUDAC2C_CHANNEL_DESCRIPTOR_H

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C++" {

namespace cudac2c {
template <class T>
struct Channels {
    enum { count = 0, bits = 0, kind = cudaChannelFormatKindNone };
};

#define CUDAC2C_CHANNELS(T, channels, Kind)                                                        \
    template <>                                                                                    \
    struct Channels<T> {                                                                           \
        enum {                                                                                     \
            count = channels,                                                                      \
            bits = 8 * sizeof(T) / count,                                                          \
            kind = cudaChannelFormatKind##Kind                                                     \
        };                                                                                         \
    };
#define CUDAC2C_CHANNEL_FAMILY(Scalar, vector, Kind)                                               \
    CUDAC2C_CHANNELS(Scalar, 1, Kind)                                                              \
    CUDAC2C_CHANNELS(vector##1, 1, Kind)                                                           \
    CUDAC2C_CHANNELS(vector##2, 2, Kind)                                                           \
    CUDAC2C_CHANNELS(vector##4, 4, Kind)
CUDAC2C_CHANNELS(char, 1, Signed)
CUDAC2C_CHANNEL_FAMILY(signed char, char, Signed)
CUDAC2C_CHANNEL_FAMILY(unsigned char, uchar, Unsigned)
CUDAC2C_CHANNEL_FAMILY(short, short, Signed)
CUDAC2C_CHANNEL_FAMILY(unsigned short, ushort, Unsigned)
CUDAC2C_CHANNEL_FAMILY(int, int, Signed)
CUDAC2C_CHANNEL_FAMILY(unsigned int, uint, Unsigned)
CUDAC2C_CHANNEL_FAMILY(float, float, Float)
#undef CUDAC2C_CHANNEL_FAMILY
#undef CUDAC2C_CHANNELS

inline cudaChannelFormatDesc channel_format(int count, int bits, int kind) {
    cudaChannelFormatDesc format = {bits, count > 1 ? bits : 0, count > 2 ? bits : 0,
                                    count > 3 ? bits : 0, cudaChannelFormatKind(kind)};
    return format;
}
} // namespace cudac2c

template <class T>
cudaChannelFormatDesc cudaCreateChannelDesc() {
    typedef cudac2c::Channels<T> Of;
    return cudac2c::channel_format(Of::count, Of::bits, Of::kind);
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() {
    return cudac2c::channel_format(1, 16, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() {
    return cudac2c::channel_format(2, 16, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() {
    return cudac2c::channel_format(4, 16, cudaChannelFormatKindFloat);
}
}
#endif

#endif
