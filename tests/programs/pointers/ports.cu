// Pointers that a launch fixes, ports that are null or alias, and pointers in shared memory.
#include "../checks.h"

#include <stdint.h>

enum { N = 12 };

struct Matrix {
    int width;
    float *data;
};

struct Job {
    Matrix in, out;
    float *extras[3];
    short scale[2];
};

__device__ float &at(const Matrix &m, int y, int x) {
    return m.data[y * m.width + x];
}

__global__ void by_value(Job job) {
    int t = threadIdx.x;
    Matrix in = job.in;
    in.data += 1;
    float *extra = job.extras[t % 3];
    at(job.out, t / 4, t % 4) = at(in, t % 2, t / 4) * job.scale[t % 2] + (extra ? extra[t] : -1);
}

__constant__ Matrix fixed;
__device__ float *planes[2];
__device__ int counts[3][4];

__device__ int corner() {
    return counts[2][3];
}

__global__ void from_variables() {
    int t = threadIdx.x;
    int *all = &counts[0][0];
    all[t] = t * t;
    __syncthreads();
    planes[t % 2][t] = fixed.data[t] + fixed.width + corner();
}

__global__ void optional(int *out, const int *bias, const int *other) {
    int t = threadIdx.x;
    out[t] = (bias != NULL ? bias[t] : 5) + 10000 * (other == out) + 20000 * (other + 1 > out) +
             40000 * ((uintptr_t)(other + t) % 16 == 0) + 100000 * (int)(other - out);
}

__global__ void untyped(void *out, const char *in, size_t pitch, void *unused) {
    int t = threadIdx.x;
    ((float *)out)[t] = ((const float *)(in + t / 4 * pitch))[t % 4] + (unused == nullptr);
}

__global__ void scalars_of_vectors(float4 *v, float4 add) {
    ((float *)v)[threadIdx.x] += (&add.x)[threadIdx.x % 4];
}

// The pointers are only copied, so they must arrive bit for bit.
__global__ void reverse(Matrix *out, const Matrix *in) {
    Matrix m = in[threadIdx.x];
    m.width += m.data == nullptr;
    out[1 - threadIdx.x] = m;
}

__global__ void through_shared(int *a, int *b) {
    __shared__ int *rows[N], stage[2][N];
    __shared__ int *current;
    extern __shared__ float pool[];
    int t = threadIdx.x;
    double *wide = (double *)pool;
    char *narrow = (char *)(wide + blockDim.x);
    stage[0][t] = t;
    stage[1][t] = -t;
    wide[t] = t * 0.5;
    narrow[t] = (char)(t - 3);
    rows[t] = t % 2 ? a + t : &stage[1][t];
    if (t == 0)
        current = stage[0];
    __syncthreads();
    b[t] = *rows[N - 1 - t] + current[t / 2] + (int)(wide[(t + 1) % N] * 2) * narrow[(t + 2) % N];
}

struct Images {
    cudaTextureObject_t layers[2];
};

__device__ float fetch(cudaTextureObject_t image, int i) {
    return tex1Dfetch<float>(image, i);
}

__global__ void textures(float *out, cudaTextureObject_t first, Images images,
                         cudaTextureObject_t absent) {
    int t = threadIdx.x;
    cudaTextureObject_t chosen = t < 4 ? first : images.layers[t % 2];
    out[t] = fetch(first, t) + 2 * fetch(images.layers[1], t) + 4 * tex1Dfetch<float>(chosen, t);
    if (absent)
        out[t] = fetch(absent, t);
}

static cudaTextureObject_t texture_over(float *texels) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear.devPtr = texels;
    resource.res.linear.desc = cudaCreateChannelDesc<float>();
    resource.res.linear.sizeInBytes = N * sizeof(float);
    cudaTextureDesc reading = {};
    cudaTextureObject_t image = 0;
    cudaCreateTextureObject(&image, &resource, &reading, nullptr);
    return image;
}

static void check_textures() {
    Buffer<float, N> a(1), b(2), c(3), out(4);
    cudaTextureObject_t first = texture_over(a.device);
    Images images = {{texture_over(b.device), texture_over(c.device)}};
    textures<<<1, N>>>(out.device, first, images, 0);
    for (int t = 0; t < N; t++)
        out[t] = a[t] + 2 * c[t] + 4 * (t < 4 ? a : t % 2 ? c : b)[t];
    out.check("textures");
}

static void check_records() {
    Buffer<float, N> in(1), out(2), extra(3), even(4), odd(5);
    by_value<<<1, N>>>(
        {{5, in.device}, {4, out.device}, {extra.device, nullptr, in.device}, {2, 3}});
    for (int t = 0; t < N; t++)
        out[t] = in[1 + t % 2 * 5 + t / 4] * (2 + t % 2) + (t % 3 == 0   ? extra[t]
                                                            : t % 3 == 1 ? -1
                                                                         : in[t]);
    out.check("by_value");

    Matrix m = {7, in.device};
    float *both[2] = {even.device, odd.device};
    cudaMemcpyToSymbol(fixed, &m, sizeof m);
    cudaMemcpyToSymbol(planes, both, sizeof both);
    from_variables<<<1, N>>>();
    for (int t = 0; t < N; t++)
        (t % 2 ? odd : even)[t] = in[t] + 7 + 121;
    even.check("from_variables, even");
    odd.check("from_variables, odd");

    Matrix given[2] = {{1, in.device}, {2, nullptr}}, got[2], *device;
    cudaMalloc(&device, 2 * sizeof given);
    cudaMemcpy(device, given, sizeof given, cudaMemcpyHostToDevice);
    reverse<<<1, 2>>>(device + 2, device);
    cudaMemcpy(got, device + 2, sizeof got, cudaMemcpyDeviceToHost);
    cudaFree(device);
    wrong_buffers +=
        got[0].width != 3 || got[0].data || got[1].width != 1 || got[1].data != in.device;
}

static void check_ports() {
    Buffer<int, 2 * N> out(1), bias(2);
    for (int shift = -1; shift < 2; shift++) {
        optional<<<1, N>>>(out.device + 4, shift ? bias.device : nullptr, out.device + 4 + shift);
        for (int t = 0; t < N; t++)
            out[4 + t] = (shift ? bias[t] : 5) + 10000 * (shift == 0) + 20000 * (shift >= 0) +
                         40000 * ((shift + t) % 4 == 0) + 100000 * shift;
        out.check("optional");
    }

    Buffer<float, 2 * N> from(3), to(4);
    untyped<<<1, N>>>(to.device, (char *)from.device, 8 * sizeof(float), nullptr);
    scalars_of_vectors<<<1, N>>>((float4 *)to.device, make_float4(1, 2, 3, 4));
    for (int t = 0; t < N; t++)
        to[t] = from[t / 4 * 8 + t % 4] + 1 + (t % 4 + 1);
    to.check("untyped");
}

static void check_shared() {
    Buffer<int, N> a(1), b(2);
    through_shared<<<1, N, N * (sizeof(double) + 1)>>>(a.device, b.device);
    for (int t = 0; t < N; t++) {
        int other = N - 1 - t;
        b[t] = (other % 2 ? a[other] : -other) + t / 2 + (t + 1) % N * ((t + 2) % N - 3);
    }
    b.check("through_shared");
}

int main() {
    check_records();
    check_ports();
    check_shared();
    check_textures();
    return verdict();
}
