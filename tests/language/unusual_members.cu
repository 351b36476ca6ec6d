// CUB's merge sort and warp transfers, and WMMA on double and bfloat16, against the host's loops.
#include <algorithm>
#include <cstdio>
#include <cub/cub.cuh>
#include <cuda_bf16.h>
#include <mma.h>

using namespace nvcuda::wmma;

struct Less {
    __device__ bool operator()(int a, int b) const {
        return a < b;
    }
};

__global__ void sort(const int *in, int *out) {
    typedef cub::WarpLoad<int, 3, cub::WARP_LOAD_TRANSPOSE> Load;
    typedef cub::WarpStore<int, 3, cub::WARP_STORE_TRANSPOSE> Store;
    typedef cub::BlockMergeSort<int, 64, 3> Sort;
    __shared__ Load::TempStorage loading[2];
    __shared__ Store::TempStorage storing[2];
    __shared__ Sort::TempStorage sorting;
    int keys[3], warp = threadIdx.x / 32;
    Load(loading[warp]).Load(in + 96 * warp, keys);
    Store(storing[warp]).Store(out + 192 + 96 * warp, keys);
    __syncthreads();
    Sort(sorting).Sort(keys, Less());
    Store(storing[warp]).Store(out + 96 * warp, keys);
}

template <class In, class Out, int SIDE, int DEPTH>
__global__ void multiply(const In *a, const In *b, Out *c) {
    fragment<matrix_a, SIDE, SIDE, DEPTH, In, row_major> left;
    fragment<matrix_b, SIDE, SIDE, DEPTH, In, col_major> right;
    fragment<accumulator, SIDE, SIDE, DEPTH, Out> sum;
    fill_fragment(sum, (Out)1);
    load_matrix_sync(left, a, DEPTH);
    load_matrix_sync(right, b, DEPTH);
    mma_sync(sum, left, right, sum);
    store_matrix_sync(c, sum, SIDE, mem_row_major);
}

template <class In, class Out, int SIDE, int DEPTH>
static int count_wrong_products() {
    In *a, *b;
    Out *c;
    cudaMallocManaged(&a, SIDE * DEPTH * sizeof *a);
    cudaMallocManaged(&b, SIDE * DEPTH * sizeof *b);
    cudaMallocManaged(&c, SIDE * SIDE * sizeof *c);
    for (int i = 0; i < SIDE * DEPTH; i++)
        a[i] = (In)(float)(i % 7 - 3), b[i] = (In)(float)(i % 11 - 4);
    multiply<In, Out, SIDE, DEPTH><<<1, 32>>>(a, b, c);
    int wrong = cudaDeviceSynchronize();
    for (int i = 0; i < SIDE * SIDE; i++) {
        int sum = 1;
        for (int k = 0; k < DEPTH; k++)
            sum += ((i / SIDE * DEPTH + k) % 7 - 3) * ((i % SIDE * DEPTH + k) % 11 - 4);
        wrong += c[i] != sum;
    }
    return wrong;
}

int main() {
    int *in, *out;
    cudaMallocManaged(&in, 192 * sizeof *in);
    cudaMallocManaged(&out, 2 * 192 * sizeof *out);
    for (int i = 0; i < 192; i++)
        in[i] = i * 37 % 101 - 50;
    sort<<<1, 64>>>(in, out);
    int wrong = cudaDeviceSynchronize() || !std::equal(in, in + 192, out + 192);
    std::sort(in, in + 192);
    wrong += !std::equal(in, in + 192, out);
    wrong += count_wrong_products<double, double, 8, 4>();
    wrong += count_wrong_products<__nv_bfloat16, float, 16, 16>();
    puts(wrong ? "FAILED" : "PASSED");
    return wrong != 0;
}
