// WMMA against plain loops, and 8-bit floats against their definition.
#include <cuda_fp8.h>
#include <mma.h>

#include "expect.h"

using namespace nvcuda;

enum { STRIDE = 32 };

template <int M, int N, int K, class Kind, class T, class Sum, class LayoutB>
__global__ void product(const T *a, const T *b, Sum *c) {
    wmma::fragment<wmma::matrix_a, M, N, K, Kind, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, M, N, K, Kind, LayoutB> right;
    wmma::fragment<wmma::accumulator, M, N, K, Sum> sum, old;
    wmma::fill_fragment(sum, 1);
    wmma::load_matrix_sync(left, a, STRIDE);
    wmma::load_matrix_sync(right, b, STRIDE);
    wmma::load_matrix_sync(old, c, STRIDE, wmma::mem_col_major);
    wmma::mma_sync(sum, left, right, sum);
    for (int i = 0; i < sum.num_elements; i++)
        sum.x[i] += 2 * old.x[i];
    wmma::store_matrix_sync(c + STRIDE * STRIDE, sum, STRIDE, wmma::mem_row_major);
}

template <int M, int N, int K, class Kind, class T, class Sum, class LayoutB>
void check_product() {
    T *a = managed<T>(STRIDE * STRIDE), *b = managed<T>(STRIDE * STRIDE);
    Sum *c = managed<Sum>(2 * STRIDE * STRIDE);
    for (int i = 0; i < STRIDE * STRIDE; i++) {
        a[i] = (int)(random_word() % 31) - 15;
        b[i] = (int)(random_word() % 31) - 15;
        c[i] = i;
    }
    product<M, N, K, Kind, T, Sum, LayoutB><<<1, 32>>>(a, b, c);
    cudaDeviceSynchronize();
    bool by_rows = __is_same(LayoutB, wmma::row_major);
    for (int row = 0; row < STRIDE; row++)
        for (int column = 0; column < STRIDE; column++) {
            float want = 1 + 2 * (column * STRIDE + row);
            for (int i = 0; i < K; i++)
                want += (float)a[row * STRIDE + i] *
                        (float)b[by_rows ? i * STRIDE + column : column * STRIDE + i];
            EXPECT(c[(STRIDE + row) * STRIDE + column], row < M && column < N ? want : 0);
        }
}

__global__ void convert(const float *in, float *out) {
    float x = in[threadIdx.x];
    out[2 * threadIdx.x] = (float)__nv_fp8_e4m3(x);
    out[2 * threadIdx.x + 1] = ((float2)__nv_fp8x2_e5m2(make_float2(0, x))).y;
}

static double nearest(double x, int fraction, int least_exponent, double greatest) {
    double step = ldexp(1, max(x ? ilogb(x) : least_exponent, least_exponent) - fraction);
    return fmin(fmax(rint(x / step) * step, -greatest), greatest);
}

static void check_8_bit_floats() {
    float *in = managed<float>(512), *out = managed<float>(1024);
    for (int i = 0; i < 512; i++)
        in[i] = ldexp((int)(random_word() % 128) - 64, i % 36 - 23);
    convert<<<1, 512>>>(in, out);
    cudaDeviceSynchronize();
    for (int i = 0; i < 512; i++) {
        EXPECT(out[2 * i], nearest(in[i], 3, -6, 448));
        EXPECT(out[2 * i + 1], nearest(in[i], 2, -14, 57344));
    }
    EXPECT(__nv_cvt_float_to_fp8(1e6f, __NV_NOSAT, __NV_E5M2), 0x7c);
    EXPECT((float)__nv_fp8_e4m3(17 + 1e-12), 18);
    EXPECT((float)__nv_fp8_e8m0(1025), 2048);
}

int main() {
    check_product<16, 16, 16, half, half, float, wmma::col_major>();
    check_product<8, 32, 16, signed char, signed char, int, wmma::row_major>();
    check_product<16, 16, 8, wmma::precision::tf32, float, float, wmma::row_major>();
    check_8_bit_floats();
    return verdict();
}
