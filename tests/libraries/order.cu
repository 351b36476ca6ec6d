// Kernels and the four libraries take turns with one array of device memory, with no wait between.
#include "check.h"

#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <cusparse.h>

const int N = 8;

__global__ void turn(unsigned *bits) {
    bits[threadIdx.x] ^= threadIdx.x << 20;
}

int main() {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    float *x, *y, *two, got[N], wanted[N], factor = 2, one = 1;
    int *zeros;
    cudaMalloc(&x, sizeof got), cudaMalloc(&y, sizeof got), cudaMalloc(&two, 4),
        cudaMalloc(&zeros, 4);
    cudaMemcpy(two, &factor, 4, cudaMemcpyHostToDevice), cudaMemset(zeros, 0, 4);
    cudaDeviceSynchronize();

    curandGenerator_t generator, twin;
    cublasHandle_t blas;
    cufftHandle plan;
    cusparseHandle_t sparse;
    cusparseSpMatDescr_t corner;
    cusparseDnVecDescr_t xs, ys;
    CHECK(!curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT) &&
          !curandSetStream(generator, stream));
    CHECK(!cublasCreate(&blas) && !cublasSetStream(blas, stream));
    CHECK(!cufftPlan1d(&plan, 2, CUFFT_C2C, 1) && !cufftSetStream(plan, stream));
    CHECK(!cusparseCreate(&sparse) && !cusparseSetStream(sparse, stream));
    cusparseCreateCoo(&corner, N, N, 1, zeros, zeros, two, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    cusparseCreateDnVec(&xs, N, x, CUDA_R_32F), cusparseCreateDnVec(&ys, N, y, CUDA_R_32F);

    cudaGraph_t graph;
    cudaGraphExec_t executable;
    auto launch = [&] { turn<<<1, N, 0, stream>>>((unsigned *)x); };
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    CHECK(!cublasSscal(blas, N / 2, &factor, x, 2));
    factor = 0;
    launch();
    CHECK(!cudaStreamEndCapture(stream, &graph) &&
          !cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));

    CHECK(!curandGenerateUniform(generator, x, N));
    launch();
    cudaGraphLaunch(executable, stream);
    cudaGraphLaunch(executable, stream);
    CHECK(!cufftExecC2C(plan, (cufftComplex *)x, (cufftComplex *)x, CUFFT_FORWARD));
    launch();
    CHECK(!cublasScopy(blas, N, x, 1, y, 1));
    CHECK(!cusparseSpMV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, corner, ys, &one, xs,
                        CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, nullptr));
    launch();
    float sum;
    CHECK(!cublasSasum(blas, N, x, 1, &sum));
    cudaMemcpy(got, x, sizeof got, cudaMemcpyDeviceToHost);

    auto imitate = [&] {
        for (unsigned i = 0, bits; i < N; i++)
            memcpy(&bits, &wanted[i], 4), bits ^= i << 20, memcpy(&wanted[i], &bits, 4);
    };
    curandCreateGeneratorHost(&twin, CURAND_RNG_PSEUDO_DEFAULT);
    curandGenerateUniform(twin, wanted, N);
    imitate();
    for (int round = 0; round < 2; round++, imitate())
        for (int i = 0; i < N; i += 2)
            wanted[i] *= 2;
    for (int i = 0; i < 2; i++) {
        float first = wanted[i], second = wanted[i + 2];
        wanted[i] = first + second, wanted[i + 2] = first - second;
    }
    imitate();
    wanted[0] *= 3;
    imitate();
    float wantedSum = 0;
    for (int i = 0; i < N; i++) {
        CHECK(got[i] == wanted[i]);
        wantedSum += fabsf(wanted[i]);
    }
    CHECK(fabsf(sum - wantedSum) < 1e-4f);
    return verdict();
}
