// Stores under guards that make no box, and arrays of bool.
#include "data.h"

__global__ void keeps_large(const int *in, int *out, int least, int n) {
    int i = GLOBAL_X;
    if (i < n && in[i] >= least)
        out[i] = 2 * in[i];
}
__global__ void paints(const unsigned char *in, unsigned char *out, int least, int w, int h) {
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x < w && y < h && in[y * w + x] >= least)
        out[y * w + x] = 255;
}
__global__ void paints_a_disc(short *out, int w, int h) {
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x < w && y < h && x * x + y * y < w * h)
        out[y * w + w - 1 - x] = x - y;
}
__global__ void fills_by_rows_of_blocks(int *out, unsigned n) {
    unsigned i = (blockIdx.y * gridDim.x + blockIdx.x) * 64 + threadIdx.x;
    if (i < n)
        out[i] = i * i;
}
__global__ void trims_halo(const int *in, int *out, int halo, int w, int h) {
    __shared__ int tile[8][16];
    int x = (16 - 2 * halo) * blockIdx.x - halo + threadIdx.x;
    int y = (8 - 2 * halo) * blockIdx.y - halo + threadIdx.y;
    bool is_inside = x >= 0 && x < w && y >= 0 && y < h;
    tile[threadIdx.y][threadIdx.x] = is_inside ? in[y * w + x] : 0;
    __syncthreads();
    bool is_own = false;
    if (threadIdx.x >= halo && threadIdx.x < 16 - halo && threadIdx.y >= halo &&
        threadIdx.y < 8 - halo)
        is_own = is_inside;
    if (is_own)
        out[y * w + x] =
            tile[threadIdx.y - halo][threadIdx.x] - tile[threadIdx.y][threadIdx.x + halo];
}
__global__ void stores_either_of_a_pair(const int *in, int *out, int n) {
    int i = GLOBAL_X;
    if (i >= n)
        return;
    if (in[i] % 3)
        out[2 * i] = 1;
    if (in[i] % 5)
        out[2 * i + 1] = 2;
}
__global__ void notes_records(const int *in, int *out, int *last, int w, int h) {
    int x = GLOBAL_X, best = -1;
    if (x >= w)
        return;
    for (int y = 0; y < h; y++) {
        if (in[y * w + x] > best) {
            out[y * w + x] = best = in[y * w + x];
            last[x] = y;
        }
    }
}
__global__ void moves_some(const int2 *in, int2 *out, int n) {
    int i = GLOBAL_X;
    if (i < n && in[i].x > in[i].y)
        out[i] = in[i];
}
__global__ void flags_at_least(const int *in, bool *flags, int least, int n) {
    int i = GLOBAL_X;
    if (i < n)
        flags[i] = in[i] >= least;
}
__global__ void advances_frontier(bool *next, bool *frontier, bool *goes_on, int n) {
    int i = GLOBAL_X;
    if (i < n && next[i]) {
        frontier[i] = true;
        *goes_on = true;
        next[i] = false;
    }
}
__global__ void selects(const bool *mask, const float *in, float *out, int n) {
    int i = GLOBAL_X;
    if (i < n)
        out[i] = mask[i] ? in[i] : -1;
}

static void launch_all(int w, int h, int least) {
    int n = w * h, halo = least % 3;
    const dim3 block(16, 8), grid(blocks(w, 16), blocks(h, 8));
    keeps_large<<<blocks(n, 64), 64>>>(Ints(n), Ints(n), least, n);
    paints<<<grid, block>>>(Bytes(n), Bytes(n), least, w, h);
    paints_a_disc<<<grid, block>>>(Data<short>(n), w, h);
    fills_by_rows_of_blocks<<<dim3(3, blocks(n, 3 * 64)), 64>>>(Ints(n), n);
    trims_halo<<<dim3(blocks(w, 16 - 2 * halo), blocks(h, 8 - 2 * halo)), block>>>(Ints(n), Ints(n),
                                                                                   halo, w, h);
    stores_either_of_a_pair<<<blocks(n, 64), 64>>>(Ints(n), Ints(2 * n), n);
    notes_records<<<blocks(w, 64), 64>>>(Ints(n), Ints(n), Ints(w), w, h);
    moves_some<<<blocks(n, 64), 64>>>(Data<int2, int>(n), Data<int2, int>(n), n);
    Data<bool> flags(n);
    flags_at_least<<<blocks(n, 64), 64>>>(Ints(n), flags, least, n);
    selects<<<blocks(n, 64), 64>>>(flags, Floats(n), Floats(n), n);
    advances_frontier<<<blocks(n, 64), 64>>>(flags, Data<bool>(n), Data<bool>(1), n);
}

int main() {
    const int sizes[][3] = {{1, 1, 0},   {1, 19, 50},  {21, 1, 0},  {3, 70, 97},
                            {17, 9, 94}, {67, 35, 50}, {259, 5, 0}, {130, 70, 1}};
    for (const int *size : sizes)
        launch_all(size[0], size[1], size[2]);
    return cudaDeviceSynchronize();
}
