/* The tensor-core interface, as plain arithmetic.
 *
 * CUDA leaves open which elements a lane holds. Here lane 4g + t holds the accumulator's rows g,
 * g + 8, ... at the columns 2t, 2t + 1, 2t + 8, ... It also holds the whole of those rows of A and
 * columns of B, so a product exchanges nothing between lanes. */
#ifndef CUDAC2C_MMA_H
#define CUDAC2C_MMA_H

#include "cudac2c/hide_macros.h"

#include "cuda_bf16.h"
#include "cuda_fp16.h"

#ifdef __CUDACC__
#include "cudac2c/device/lane.h"

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace experimental {
namespace precision {
#define CUDAC2C_LACKS(name)                                                                        \
    struct __attribute__((unavailable(                                                             \
        "cudac2c does not support WMMA on types of less than a byte: use signed char"))) name;
CUDAC2C_LACKS(u4)
CUDAC2C_LACKS(s4)
CUDAC2C_LACKS(b1)
#undef CUDAC2C_LACKS
} // namespace precision
} // namespace experimental

} // namespace wmma
} // namespace nvcuda

namespace cudac2c {

/* How an element of a fragment is stored, and the type in which it is multiplied and summed. */
template <class T>
struct MatrixElement {
    typedef T Stored;
    typedef decltype(T() + 0) Wide;
    static CUDAC2C_WRAPPER Wide widen(T x) {
        return x;
    }
};
#define CUDAC2C_AS_FLOAT(T, S, value)                                                              \
    template <>                                                                                    \
    struct MatrixElement<T> {                                                                      \
        typedef S Stored;                                                                          \
        typedef float Wide;                                                                        \
        static CUDAC2C_WRAPPER float widen(S x) {                                                  \
            return value;                                                                          \
        }                                                                                          \
    };
CUDAC2C_AS_FLOAT(__half, __half, __half2float(x))
CUDAC2C_AS_FLOAT(__nv_bfloat16, __nv_bfloat16, __bfloat162float(x))
CUDAC2C_AS_FLOAT(nvcuda::wmma::precision::tf32, float,
                 __uint_as_float(__float_as_uint(x) & 0xffffe000u))
#undef CUDAC2C_AS_FLOAT

CUDAC2C_WRAPPER unsigned fragment_row(int number) {
    return (unsigned)(own_lane() / 4 + 8 * number);
}
CUDAC2C_WRAPPER unsigned fragment_column(int number) {
    return (unsigned)(own_lane() % 4 * 2 + number % 2 + number / 2 * 8);
}
CUDAC2C_WRAPPER unsigned matrix_offset(unsigned row, unsigned column, unsigned stride,
                                       bool is_row_major) {
    return is_row_major ? row * stride + column : column * stride + row;
}

/* The place of a lane's row and column in its part of an accumulator of `m` rows. */
CUDAC2C_WRAPPER int accumulator_place(int m, int row, int column) {
    return column / 2 * (m / 4) + 2 * row + column % 2;
}

/* With `saturates`, a sum stays within its type's finite range, and a NaN is zero. */
CUDAC2C_WRAPPER void finish_sum(int &to, int start, int products, bool saturates) {
    long long sum = (long long)start + products;
    to = (int)(saturates ? min(max(sum, (long long)INT_MIN), (long long)INT_MAX) : sum);
}
CUDAC2C_WRAPPER float finite_sum(float sum, float greatest) {
    return sum != sum ? 0.0f : fminf(fmaxf(sum, -greatest), greatest);
}
CUDAC2C_WRAPPER void finish_sum(float &to, float start, float products, bool saturates) {
    to = saturates ? finite_sum(start + products, 0x1.fffffep127f) : start + products;
}
CUDAC2C_WRAPPER void finish_sum(__half &to, float start, float products, bool saturates) {
    to = __float2half(saturates ? finite_sum(start + products, 65504.0f) : start + products);
}
CUDAC2C_WRAPPER void finish_sum(double &to, double start, double products, bool) {
    to = start + products;
}

} // namespace cudac2c

namespace nvcuda {
namespace wmma {

template <class Use, int m, int n, int k, class T, class Layout = void>
struct fragment {
    static_assert(m % 8 == 0 && n % 8 == 0, "WMMA has no fragment of this shape");
    typedef T element_type;
    typedef typename cudac2c::MatrixElement<T>::Stored storage_element_type;
    enum {
        num_elements = __is_same(Use, matrix_a)   ? m / 8 * k
                       : __is_same(Use, matrix_b) ? n / 4 * k
                                                  : m * n / 32,
        num_storage_elements = num_elements
    };
    storage_element_type x[num_elements];
};

#define CUDAC2C_STORED typename cudac2c::MatrixElement<T>::Stored

/* To the nearest, with ties away from zero. */
CUDAC2C_WRAPPER float __float_to_tf32(float x) {
    return x != x ? x : __uint_as_float((__float_as_uint(x) + 0x1000u) & 0xffffe000u);
}

template <class Use, int m, int n, int k, class T, class Layout>
CUDAC2C_WRAPPER void fill_fragment(fragment<Use, m, n, k, T, Layout> &to, CUDAC2C_STORED value) {
    for (int i = 0; i < to.num_elements; i++)
        to.x[i] = value;
}

template <int m, int n, int k, class T, class Layout>
CUDAC2C_WRAPPER void load_matrix_sync(fragment<matrix_a, m, n, k, T, Layout> &to,
                                      const CUDAC2C_STORED *from, unsigned stride) {
    __syncwarp();
    for (int row = 0; row < m / 8; row++)
        for (int i = 0; i < k; i++)
            to.x[row * k + i] = from[cudac2c::matrix_offset(cudac2c::fragment_row(row), i, stride,
                                                            __is_same(Layout, row_major))];
    __syncwarp();
}

template <int m, int n, int k, class T, class Layout>
CUDAC2C_WRAPPER void load_matrix_sync(fragment<matrix_b, m, n, k, T, Layout> &to,
                                      const CUDAC2C_STORED *from, unsigned stride) {
    __syncwarp();
    for (int column = 0; column < n / 4; column++)
        for (int i = 0; i < k; i++)
            to.x[column * k + i] = from[cudac2c::matrix_offset(
                i, cudac2c::fragment_column(column), stride, __is_same(Layout, row_major))];
    __syncwarp();
}

#define CUDAC2C_EACH_SUM                                                                           \
    for (int row = 0; row < m / 8; row++)                                                          \
        for (int column = 0; column < n / 4; column++)
#define CUDAC2C_PLACE cudac2c::accumulator_place(m, row, column)
#define CUDAC2C_OFFSET                                                                             \
    cudac2c::matrix_offset(cudac2c::fragment_row(row), cudac2c::fragment_column(column), stride,   \
                           layout == mem_row_major)

template <int m, int n, int k, class T>
CUDAC2C_WRAPPER void load_matrix_sync(fragment<accumulator, m, n, k, T> &to,
                                      const CUDAC2C_STORED *from, unsigned stride,
                                      layout_t layout) {
    __syncwarp();
    CUDAC2C_EACH_SUM {
        to.x[CUDAC2C_PLACE] = from[CUDAC2C_OFFSET];
    }
    __syncwarp();
}

template <int m, int n, int k, class T>
CUDAC2C_WRAPPER void store_matrix_sync(CUDAC2C_STORED *to,
                                       const fragment<accumulator, m, n, k, T> &from,
                                       unsigned stride, layout_t layout) {
    __syncwarp();
    CUDAC2C_EACH_SUM {
        to[CUDAC2C_OFFSET] = from.x[CUDAC2C_PLACE];
    }
    __syncwarp();
}

/* d = a * b + c. The products are summed in order, in int, float or double, and then added to c. */
template <int m, int n, int k, class D, class T, class LayoutA, class LayoutB, class C>
CUDAC2C_WRAPPER void mma_sync(fragment<accumulator, m, n, k, D> &d,
                              const fragment<matrix_a, m, n, k, T, LayoutA> &a,
                              const fragment<matrix_b, m, n, k, T, LayoutB> &b,
                              const fragment<accumulator, m, n, k, C> &c, bool saturates = false) {
    typedef cudac2c::MatrixElement<T> Element;
    typename Element::Wide rows[m / 8 * k], columns[n / 4 * k];
    for (int i = 0; i < m / 8 * k; i++)
        rows[i] = Element::widen(a.x[i]);
    for (int i = 0; i < n / 4 * k; i++)
        columns[i] = Element::widen(b.x[i]);
    CUDAC2C_EACH_SUM {
        typename Element::Wide products = 0;
        for (int i = 0; i < k; i++)
            products += rows[row * k + i] * columns[column * k + i];
        cudac2c::finish_sum(d.x[CUDAC2C_PLACE],
                            cudac2c::MatrixElement<C>::widen(c.x[CUDAC2C_PLACE]), products,
                            saturates);
    }
}

#undef CUDAC2C_OFFSET
#undef CUDAC2C_PLACE
#undef CUDAC2C_EACH_SUM
#undef CUDAC2C_STORED

} // namespace wmma
} // namespace nvcuda
#endif

#include "cudac2c/restore_macros.h"

#endif
