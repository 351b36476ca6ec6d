// Loads that have no tile, but whose neighbours are near; and sums at subscripts that are data.
#include "data.h"

struct Force {
    float x, y;
};

__global__ void copies_segments(const int *starts, const int *in, int *out, int w) {
    int x = GLOBAL_X;
    if (x < w)
        out[blockIdx.y * w + x] = in[starts[blockIdx.y] + x];
}
__global__ void repeats(const short *pattern, int *out, int period, int n) {
    int i = GLOBAL_X;
    if (i < n)
        out[i] = pattern[(3 * i + 1) % period];
}
// Its two loads are a cache's length apart, so each would evict the other's line.
__global__ void evicts(const int *starts, const int *in, int *out, int n) {
    int i = GLOBAL_X, at = starts[0] + i;
    if (i < n)
        out[i] = in[at] - 2 * in[at + 512];
}
__global__ void fetches(cudaTextureObject_t texture, float *out, int n) {
    int i = GLOBAL_X;
    if (i < n)
        out[i] = tex1Dfetch<float>(texture, i * 7 % n);
}
__global__ void gathers(const int *at, const int *in, int *out, int n) {
    int i = GLOBAL_X;
    if (i < n)
        out[i] = in[at[i]];
}
__global__ void adds_forces(const int *starts, const float *masses, Force *forces, int count) {
    Force *own = forces + starts[0];
    for (int j = 0; j < count; j++) {
        own[GLOBAL_X].x += masses[j];
        own[GLOBAL_X].y -= 2 * masses[j];
    }
}

static void launch_fetches(int n) {
    Floats texels(n);
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {texels, cudaCreateChannelDesc<float>(), n * sizeof(float)};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    fetches<<<blocks(n, 64), 64>>>(texture, Floats(n), n);
    cudaDeviceSynchronize();
    cudaDestroyTextureObject(texture);
}

static void launch_all(int w, int h) {
    const int n = w * h, farthest = 96;
    copies_segments<<<dim3(blocks(w, 64), h), 64>>>(Ints(h), Ints(w + farthest), Ints(n), w);
    repeats<<<blocks(n, 64), 64>>>((short *)Data<short>(w + 1) + 1, Ints(n), w, n);
    evicts<<<blocks(n, 64), 64>>>(Ints(1), Ints(n + farthest + 512), Ints(n), n);
    launch_fetches(n);
    gathers<<<blocks(n, 64), 64>>>(Ints(n), Ints(farthest + 1), Ints(n), n);
    adds_forces<<<2, 64>>>(Ints(1), Floats(h - 1), Data<Force, float>(128 + farthest), h - 1);
}

int main() {
    const int sizes[][2] = {{1, 1}, {3, 19}, {67, 9}, {701, 5}};
    for (const int *size : sizes)
        launch_all(size[0], size[1]);
    return cudaDeviceSynchronize();
}
