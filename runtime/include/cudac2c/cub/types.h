/* The types, iterators and helpers that go with CUB's device-wide algorithms. */
#ifndef CUDAC2C_CUB_TYPES_H
#define CUDAC2C_CUB_TYPES_H

#include "../algorithms/work.h"
#include "../device/collectives.h"

#include "../hide_macros.h"

namespace cudac2c {

/* The arithmetic of an iterator that is a position in something fixed. Self has at(position). */
template <class Self, class T, class Reference = T>
struct Position : algorithms::Sequence<T> {
    typedef algorithms::Count Count;
    typedef Reference reference;

    CUDAC2C_ANYWHERE Reference operator[](Count i) const {
        return static_cast<const Self *>(this)->at(position + i);
    }
    CUDAC2C_ANYWHERE Reference operator*() const {
        return (*this)[0];
    }
    CUDAC2C_ANYWHERE Self &operator+=(Count steps) {
        position += steps;
        return *static_cast<Self *>(this);
    }
    CUDAC2C_ANYWHERE Self operator+(Count steps) const {
        Self moved = *static_cast<const Self *>(this);
        return moved += steps;
    }
    /* clang-format off */
    CUDAC2C_ANYWHERE Self &operator-=(Count steps) { return *this += -steps; }
    CUDAC2C_ANYWHERE Self operator-(Count steps) const { return *this + -steps; }
    CUDAC2C_ANYWHERE Self &operator++() { return *this += 1; }
    CUDAC2C_ANYWHERE Self operator++(int) { return (*this += 1) - 1; }
    CUDAC2C_ANYWHERE Count operator-(const Position &other) const { return position - other.position; }
    CUDAC2C_ANYWHERE bool operator==(const Position &other) const { return position == other.position; }
    CUDAC2C_ANYWHERE bool operator!=(const Position &other) const { return position != other.position; }
    /* clang-format on */

    Count position = 0;
};

struct Discarded {
    template <class T>
    CUDAC2C_ANYWHERE void operator=(const T &) const {}
};

} // namespace cudac2c

namespace cub {

template <class KeyType, class ValueType>
struct KeyValuePair {
    typedef KeyType Key;
    typedef ValueType Value;
    KeyValuePair() = default;
    CUDAC2C_ANYWHERE KeyValuePair(const Key &key, const Value &value) : key(key), value(value) {}
    CUDAC2C_ANYWHERE bool operator!=(const KeyValuePair &other) const {
        return key != other.key || value != other.value;
    }
    Key key;
    Value value;
};

/* Of equal values, the one with the smaller key wins. */
#define CUDAC2C_FUNCTOR(Name, beats)                                                               \
    struct Name {                                                                                  \
        template <class Key, class Value>                                                          \
        CUDAC2C_ANYWHERE KeyValuePair<Key, Value>                                                  \
        operator()(const KeyValuePair<Key, Value> &a, const KeyValuePair<Key, Value> &b) const {   \
            return b.value beats a.value || (b.value == a.value && b.key < a.key) ? b : a;         \
        }                                                                                          \
    };
CUDAC2C_FUNCTOR(ArgMin, <)
CUDAC2C_FUNCTOR(ArgMax, >)
#undef CUDAC2C_FUNCTOR

struct Difference {
    template <class T>
    CUDAC2C_ANYWHERE T operator()(const T &a, const T &b) const {
        return a - b;
    }
};

template <class To>
struct CastOp {
    template <class From>
    CUDAC2C_ANYWHERE To operator()(const From &from) const {
        return (To)from;
    }
};

template <class T>
struct DoubleBuffer {
    CUDAC2C_ANYWHERE DoubleBuffer(T *current = nullptr, T *alternate = nullptr)
        : d_buffers{current, alternate} {}
    CUDAC2C_ANYWHERE T *Current() {
        return d_buffers[selector];
    }
    CUDAC2C_ANYWHERE T *Alternate() {
        return d_buffers[selector ^ 1];
    }
    T *d_buffers[2];
    int selector = 0;
};

/* A scan's initial value that is read when the scan runs. */
template <class T, class Iterator = T *>
struct FutureValue {
    explicit CUDAC2C_ANYWHERE FutureValue(Iterator place) : place(place) {}
    CUDAC2C_ANYWHERE operator T() const {
        return *place;
    }
    Iterator place;
};

template <class T, class Offset = ptrdiff_t>
struct CountingInputIterator : cudac2c::Position<CountingInputIterator<T, Offset>, T> {
    CUDAC2C_ANYWHERE CountingInputIterator(const T &first) {
        this->position = (long long)first;
        fraction = first - (T)this->position;
    }
    CUDAC2C_ANYWHERE T at(long long i) const {
        return (T)i + fraction;
    }
    T fraction;
};

template <class T, class Offset = ptrdiff_t>
struct ConstantInputIterator : cudac2c::Position<ConstantInputIterator<T, Offset>, T> {
    CUDAC2C_ANYWHERE ConstantInputIterator(T value, Offset first = 0) : value(value) {
        this->position = first;
    }
    CUDAC2C_ANYWHERE T at(long long) const {
        return value;
    }
    T value;
};

template <class T, class Convert, class In, class Offset = ptrdiff_t>
struct TransformInputIterator
    : cudac2c::Position<TransformInputIterator<T, Convert, In, Offset>, T> {
    CUDAC2C_ANYWHERE TransformInputIterator(In in, Convert convert) : in(in), convert(convert) {}
    CUDAC2C_ANYWHERE T at(long long i) const {
        return convert(in[i]);
    }
    In in;
    mutable Convert convert;
};

template <class In, class Offset = ptrdiff_t, class T = cudac2c::algorithms::ItemOf<In>>
struct ArgIndexInputIterator
    : cudac2c::Position<ArgIndexInputIterator<In, Offset, T>, KeyValuePair<Offset, T>> {
    CUDAC2C_ANYWHERE ArgIndexInputIterator(In in, Offset first = 0) : in(in) {
        this->position = first;
    }
    CUDAC2C_ANYWHERE KeyValuePair<Offset, T> at(long long i) const {
        return KeyValuePair<Offset, T>((Offset)i, in[i]);
    }
    In in;
};

template <class Offset = ptrdiff_t>
struct DiscardOutputIterator
    : cudac2c::Position<DiscardOutputIterator<Offset>, void *, cudac2c::Discarded> {
    typedef void value_type;
    CUDAC2C_ANYWHERE DiscardOutputIterator(Offset first = 0) {
        this->position = first;
    }
    CUDAC2C_ANYWHERE cudac2c::Discarded at(long long) const {
        return {};
    }
};

/* It keeps nothing, since cudaMalloc is cheap here. */
struct CachingDeviceAllocator {
    static const unsigned INVALID_BIN = ~0u;
    static const size_t INVALID_SIZE = ~(size_t)0;
    static const int INVALID_DEVICE_ORDINAL = -1;

    template <class... Tuning>
    CachingDeviceAllocator(Tuning...) {}
    cudaError_t DeviceAllocate(void **pointer, size_t bytes, cudaStream_t = 0) {
        return cudaMalloc(pointer, bytes);
    }
    cudaError_t DeviceAllocate(int, void **pointer, size_t bytes, cudaStream_t = 0) {
        return cudaMalloc(pointer, bytes);
    }
    cudaError_t DeviceFree(void *pointer) {
        return cudaFree(pointer);
    }
    cudaError_t DeviceFree(int, void *pointer) {
        return cudaFree(pointer);
    }
    cudaError_t SetMaxCachedBytes(size_t) {
        return cudaSuccess;
    }
    cudaError_t FreeAllCached() {
        return cudaSuccess;
    }
};

inline cudaError_t Debug(cudaError_t status, const char *file, int line, bool speaks = false) {
    cudaGetLastError();
    if (status && speaks)
        fprintf(stderr, "%s:%d: CUDA error %d: %s\n", file, line, status,
                cudaGetErrorString(status));
    return status;
}

} // namespace cub

#ifdef CUB_STDERR
#define CubDebug(call) cub::Debug((cudaError_t)(call), __FILE__, __LINE__, true)
#else
#define CubDebug(call) cub::Debug((cudaError_t)(call), __FILE__, __LINE__)
#endif
#define CubDebugExit(call)                                                                         \
    if (CubDebug(call)) {                                                                          \
        exit(1);                                                                                   \
    }

/* The first and last parameters of each algorithm. CUB's last once asked for a trace. */
#define CUDAC2C_STORAGE void *storage, size_t &bytes
#define CUDAC2C_STREAM cudaStream_t stream = 0, bool = false

namespace cudac2c {
namespace algorithms {

/* Given no storage, an algorithm only says how much it needs. */
template <class Steps>
cudaError_t run_in(CUDAC2C_STORAGE, cudaStream_t stream, Count count, Steps steps) {
    if (count < 0)
        return cudaErrorInvalidValue;
    Work trial(nullptr, stream), work(storage, stream);
    steps(trial);
    if (!storage)
        bytes = trial.bytes();
    else if (bytes < trial.bytes())
        return cudaErrorInvalidValue;
    else
        steps(work);
    return work.status;
}

} // namespace algorithms
} // namespace cudac2c

/* The body of an algorithm, whose steps are calls on `work`. */
#define CUDAC2C_RUN(count, ...)                                                                    \
    using namespace cudac2c::algorithms;                                                           \
    namespace kernels = cudac2c::algorithms;                                                       \
    return run_in(storage, bytes, stream, count, [&](Work &work) { __VA_ARGS__; })

#include "../restore_macros.h"

#endif
