// Threads that cooperate: barriers, shared memory, warps and atomics, in blocks that the data does
// not fill.
#include "data.h"

const unsigned ALL = 0xffffffff;

__global__ void tree(const int *in, int *sums, int n) {
    __shared__ int part[64];
    int t = threadIdx.x, i = GLOBAL_X;
    part[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        if (t < step)
            part[t] += part[t + step];
        __syncthreads();
    }
    if (t == 0)
        sums[blockIdx.x] = part[0];
}
__global__ void uneven_tree(const int *in, int *sums, int n) {
    extern __shared__ int part[];
    int t = threadIdx.x, i = 2 * blockIdx.x * blockDim.x + t;
    part[t] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0);
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        if (t % (2 * step) == 0 && t + step < blockDim.x)
            part[t] += part[t + step];
    }
    if (t == 0)
        sums[blockIdx.x] = part[0];
}
__global__ void scans_in_place(short *a, int n) {
    __shared__ short part[64];
    int t = threadIdx.x, i = GLOBAL_X;
    part[t] = i < n ? a[i] : 0;
    for (int step = 1; step < 64; step <<= 1) {
        __syncthreads();
        short before = t >= step ? part[t - step] : 0;
        __syncthreads();
        part[t] += before;
    }
    if (i < n)
        a[i] = part[t];
}
__global__ void shares_a_scalar(const int *in, int *out, int n) {
    __shared__ int pivot;
    int i = GLOBAL_X;
    if (blockIdx.x * blockDim.x >= n)
        return;
    if (threadIdx.x == 0)
        pivot = in[i] * in[i] % 13;
    __syncthreads();
    if (i < n)
        out[i] = in[i] - pivot;
}
__global__ void counts(const int *in, int *out, int n) {
    int i = GLOBAL_X;
    int count = __syncthreads_count(i < n && in[i] > 50);
    if (i < n)
        out[i] = count;
}
__global__ void exchanges_through_memory(const int *in, int *scratch, int *out) {
    int first = blockIdx.x * blockDim.x, t = threadIdx.x;
    scratch[first + t] = in[first + t];
    __syncthreads();
    out[first + t] = scratch[first + blockDim.x - 1 - t];
}
__global__ void reverses_in_place(int *a) {
    int first = blockIdx.x * blockDim.x, t = threadIdx.x;
    int value = a[first + blockDim.x - 1 - t];
    __syncthreads();
    a[first + t] = value;
}
__global__ void overwrites_a_neighbour(const int *in, int *out) {
    int first = blockIdx.x * blockDim.x, t = threadIdx.x;
    out[first + t] = in[first + t];
    __syncthreads();
    if (t > 0 && t < 20)
        out[first + t - 1] = -t;
}
__global__ void shares_sums_through_memory(const int *in, int *sums, int *out, int m) {
    int first = blockIdx.x * blockDim.x, t = threadIdx.x, total = 0;
    for (int k = 0; k < m; k++)
        sums[first + t] += in[k];
    __syncthreads();
    for (int k = 0; k < m; k++)
        total += sums[first + k];
    out[first + t] = total;
}
__global__ void steps_in_time(const int *in, int *out, int n, int steps) {
    __shared__ unsigned cells[64];
    int t = threadIdx.x, i = GLOBAL_X;
    cells[t] = i < n ? in[i] : 0;
    for (int step = 0; step < steps; step++) {
        __syncthreads();
        unsigned next = cells[(t + 1) % 64] + 2 * cells[t];
        __syncthreads();
        cells[t] = next;
        if (i < n)
            out[step * n + i] = next;
    }
}
__global__ void block_for_each_row(const short *in, int *out, int m) {
    __shared__ int part[32];
    int t = threadIdx.x, most = 0;
    const short *row = in + blockIdx.x * m;
    for (int k = t; k < m; k += blockDim.x)
        most = max(most, row[k]);
    part[t] = most;
    __syncthreads();
    for (int k = 0; k < 32; k++)
        most = max(most, part[k]);
    for (int k = t; k < m; k += blockDim.x)
        out[blockIdx.x * m + k] = most - row[k];
}
__global__ void square_blocks(const int *in, int *out, int w, int h) {
    __shared__ int part[4][8];
    int x = GLOBAL_X, y = GLOBAL_Y;
    part[threadIdx.y][threadIdx.x] = x < w && y < h ? in[y * w + x] : 0;
    __syncthreads();
    if (threadIdx.y < 2)
        part[threadIdx.y][threadIdx.x] += part[threadIdx.y + 2][7 - threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0 && threadIdx.y == 0)
        out[blockIdx.y * gridDim.x + blockIdx.x] = part[0][0] - part[1][5];
}

__global__ void warp_sums(const int *in, int *out, int n) {
    int i = GLOBAL_X, sum = i < n ? in[i] : 0;
    for (int step = 16; step > 0; step /= 2)
        sum += __shfl_down_sync(ALL, sum, step);
    if (i % 32 == 0 && i < n)
        out[i / 32] = sum;
}
__global__ void warp_scans(const int *in, int *out, int n) {
    int i = GLOBAL_X, sum = i < n ? in[i] : 0;
    for (int step = 1; step < 32; step *= 2) {
        int before = __shfl_up_sync(ALL, sum, step);
        if (threadIdx.x % 32 >= step)
            sum += before;
    }
    if (i < n)
        out[i] = sum;
}
__global__ void warp_for_each_row(const float *in, float *out, int n, int m) {
    int row = GLOBAL_X >> 5, lane = threadIdx.x & 31;
    if (row >= n)
        return;
    float sum = 0;
    for (int k = lane; k < m; k += 32)
        sum += in[row * m + k];
    for (int step = 16; step > 0; step >>= 1)
        sum += __shfl_xor_sync(ALL, sum, step);
    if (lane == 31)
        out[row] = sum;
}
__global__ void votes(const unsigned char *in, unsigned *out, int n) {
    int i = GLOBAL_X;
    unsigned mask = __ballot_sync(ALL, i < n);
    if (i < n)
        out[i] = __ballot_sync(mask, in[i] & 1) + __shfl_sync(mask, in[i], 0);
}
__global__ void half_a_warp_over(const int *in, int *out, int n) {
    int i = GLOBAL_X, value = i < n ? in[i] : 0;
    value += __shfl_xor_sync(threadIdx.x < 32 ? ALL : 0xffff, value, 5);
    if (i < n)
        out[i] = value;
}

__global__ void total(const int *in, int *sum, int n) {
    int own = 0;
    for (int i = GLOBAL_X; i < n; i += gridDim.x * blockDim.x)
        own += in[i];
    atomicAdd(sum, own);
}
__global__ void extremes(const int *in, int *ends, int n) {
    int i = GLOBAL_X;
    if (i < n) {
        atomicMin(&ends[0], in[i] - i);
        atomicMax(&ends[1], in[i] + i);
    }
}
__global__ void counts_matches(const int *in, int *count, int n) {
    int i = GLOBAL_X;
    if (i < n && in[i] > 50)
        atomicAdd(count, 1);
}
__global__ void column_totals(const int *in, int *sums, int w, int h) {
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x < w && y < h)
        atomicAdd(&sums[x], in[y * w + x]);
}
__global__ void diagonal_totals(const int *in, int *sums, int n, int m) {
    int i = GLOBAL_X;
    for (int k = 0; i < n && k < m; k++)
        atomicAdd(&sums[i + k], in[i] * k);
}
__global__ void moving_window(const int *in, int *out) {
    __shared__ int starts[64];
    for (int k = 0; k < 3; k++) {
        starts[threadIdx.x] = k + threadIdx.x;
        __syncthreads();
        (out + blockIdx.x * 66 + starts[0])[threadIdx.x] = in[threadIdx.x] + k;
        __syncthreads();
    }
}
__device__ int digits(int x) {
    int count = 0;
    for (; x; x /= 3)
        count++;
    return count;
}
__global__ void operands_with_loops(const unsigned char *in, int *out) {
    __shared__ int most, passed, counts[8];
    int t = threadIdx.x, x = in[GLOBAL_X];
    if (t < 8)
        counts[t] = 0;
    if (t == 0)
        most = passed = 0;
    __syncthreads();
    atomicMax(&most, digits(x) * 256 + x);
    atomicAdd(&counts[7], atomicExch(&passed, digits(x)));
    atomicAdd(&counts[6], atomicAdd(&counts[digits(x) % 6], 1));
    __syncthreads();
    out[GLOBAL_X] = t == 7 ? counts[7] + passed : t < 7 ? counts[t] : most;
}
__global__ void count_then_loop(const unsigned char *in, int *count, int *out, int n, int h) {
    int i = GLOBAL_X, x = i;
    if (i >= n)
        return;
    for (int j = 0; j < h; j++) {
        atomicAdd(count, 1);
        while (x % 7 != in[i] % 7)
            x += 2;
    }
    out[i] = x;
}
__global__ void scatters(const unsigned char *in, int *bins, int n) {
    int i = GLOBAL_X;
    if (i < n)
        atomicAdd(&bins[in[i]], i);
}
__global__ void histogram(const unsigned char *in, int *bins, int n) {
    __shared__ int own[97];
    for (int bin = threadIdx.x; bin < 97; bin += blockDim.x)
        own[bin] = 0;
    __syncthreads();
    for (int i = GLOBAL_X; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[in[i]], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin < 97; bin += blockDim.x)
        atomicAdd(&bins[bin], own[bin]);
}
__global__ void takes_tickets(const int *in, int *next, int *marks, int n) {
    int i = GLOBAL_X;
    if (i < n && in[i] & 1)
        marks[atomicAdd(next, 1)] = -1;
}

__global__ void overlapping_blocks(const int *in, int *out, int w, int h, int halo) {
    __shared__ int tile[8][8];
    int step = 8 - 2 * halo, tx = threadIdx.x, ty = threadIdx.y;
    int x = step * blockIdx.x - halo + tx, y = step * blockIdx.y - halo + ty;
    bool is_inside = x >= 0 && x <= w - 1 && y >= 0 && h > y;
    tile[ty][tx] = is_inside ? in[y * w + x] * (tx + 1) : 0;
    __syncthreads();
    if (is_inside && tx >= halo && tx < 8 - halo && ty >= halo && ty < 8 - halo)
        out[y * w + x] = tile[ty - halo][tx + halo] - tile[ty + halo][tx];
}
__global__ void windows_with_a_hop(const short *in, int *out, int n, int hop, int length) {
    int sum = 0;
    for (int k = 0; k < length; k++)
        if ((unsigned)(GLOBAL_X * hop + k) < n)
            sum += in[GLOBAL_X * hop + k] * (k + 1);
    out[GLOBAL_X] = sum;
}
__global__ void compacts(const int *in, int *out, int *count, int n) {
    if (GLOBAL_X < n && in[GLOBAL_X] > 60)
        out[atomicAdd(count, 1)] = 7;
}
__global__ void adds_where_marked(const int *marks, float *sums, int w, int h) {
    if (GLOBAL_X < w && GLOBAL_Y < h && marks[GLOBAL_Y * w + GLOBAL_X] & 1)
        atomicAdd(&sums[GLOBAL_X], 2.0f);
}
__global__ void inverts_members(uchar4 *image, int n) {
    if (GLOBAL_X < n) {
        image[GLOBAL_X].x = 255 - image[GLOBAL_X].y;
        image[GLOBAL_X].z = image[GLOBAL_X].w + image[GLOBAL_X].z;
        image[GLOBAL_X].y = image[GLOBAL_X].x / 2;
    }
}
__global__ void has_an_assigned_block(const int *in, int *out) {
    __shared__ int tile[64];
    tile[threadIdx.x] = in[GLOBAL_X] % 7;
    __syncthreads();
    out[GLOBAL_X] = tile[tile[threadIdx.x]];
}
// Gangs of several widths reach different numbers of the blocks that a short batch lacks.
__device__ int nth_lane(unsigned mask, unsigned n) {
    for (n %= __popc(mask); n; n--)
        mask &= mask - 1;
    return __ffs(mask) - 1;
}
__global__ void absent_blocks_keep_no_loop_going(unsigned *out, const unsigned *in, unsigned n) {
    const unsigned threads = blockDim.x * blockDim.y, me = threadIdx.y * blockDim.x + threadIdx.x;
    const unsigned lane = me % 32, first = me - lane, mine = blockIdx.x * threads + me;
    const unsigned warp = threads - first >= 32 ? ~0u : (1u << (threads - first)) - 1;
    unsigned v = in[mine], w = me;
    bool is_member = v % 3 == 0;
    unsigned mask = __ballot_sync(warp, is_member);
    if (is_member) {
        v += (unsigned)(__shfl_sync(mask, (v ^ w) * 0x100000001ull, nth_lane(mask, n)) >> 9);
    } else {
        mask ^= warp;
        w ^= __all_sync(mask, me % 16);
    }
    v = v * 5 + w;
    out[mine] = v * 31 + w;
}
// The same, with the flag in a record.
struct Member {
    unsigned value;
    bool is_in;
};
__global__ void absent_blocks_read_no_flag(unsigned *out, const unsigned *in, unsigned n) {
    const unsigned mine = blockIdx.x * 24 + threadIdx.y * 8 + threadIdx.x;
    Member member = {in[mine], in[mine] % 3 == 0};
    unsigned mask = __ballot_sync(0xffffff, member.is_in);
    if (member.is_in)
        member.value += __shfl_sync(mask, member.value, nth_lane(mask, n));
    out[mine] = member.value + member.is_in;
}
__global__ void first_lane_skips_a_read(const float *a, const float *b, float *c, int n) {
    __shared__ float tile[8];
    int t = threadIdx.x, i = GLOBAL_X;
    tile[t + 2] = i < n ? a[i] : 0;
    if (t < 2)
        tile[t] = i - 2 >= 0 && i - 2 < n ? a[i - 2] : 0;
    if (t >= 2)
        tile[t + 4] = b[0];
    __syncthreads();
    float sum = 0;
    for (int k = -2; k <= 2; k++)
        sum = sum * 2 + tile[t + 2 + k];
    if (i < n)
        c[i] = sum;
}

// Their tests widen the counter.
__global__ void strides_to_a_long(const int *in, int *out, long n) {
    __shared__ int total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    for (int i = GLOBAL_X; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&total, in[i]);
    __syncthreads();
    out[GLOBAL_X] = total;
}
__global__ void strides_to_a_size(const int *in, int *out, size_t last) {
    __shared__ int part[64];
    int sum = 0;
    for (int i = threadIdx.x; i <= last; i += 64)
        sum += in[i] * blockIdx.x;
    part[threadIdx.x] = sum;
    __syncthreads();
    out[GLOBAL_X] = part[63 - threadIdx.x];
}

static void launch_all(int n, int grid) {
    int m = n % 61, h = n % 11, all = 64 * grid;
    const dim3 square(8, 4);
    dim3 plane(blocks(m, 8), blocks(h, 4));
    tree<<<grid, 64>>>(Ints(n), Ints(grid), n);
    uneven_tree<<<grid, 24, 24 * sizeof(int)>>>(Ints(n), Ints(grid), n);
    strides_to_a_long<<<grid, 64>>>(Ints(n), Ints(all), n - 2);
    strides_to_a_size<<<grid, 64>>>(Ints(n + 1), Ints(all), n);
    scans_in_place<<<grid, 64>>>(Data<short>(n), n);
    shares_a_scalar<<<grid, 64>>>(Ints(n), Ints(n), n);
    counts<<<grid, 64>>>(Ints(n), Ints(n), n);
    exchanges_through_memory<<<grid, 64>>>(Ints(all), Ints(all), Ints(all));
    reverses_in_place<<<grid, 64>>>(Ints(all));
    overwrites_a_neighbour<<<grid, 64>>>(Ints(all), Ints(all));
    shares_sums_through_memory<<<grid, 64>>>(Ints(m), Ints(all), Ints(all), m);
    steps_in_time<<<grid, 64>>>(Ints(n), Ints(h * n), n, h);
    block_for_each_row<<<h + 1, 32>>>(Data<short>((h + 1) * n), Ints((h + 1) * n), n);
    square_blocks<<<plane, square>>>(Ints(m * h), Ints(plane.x * plane.y), m, h);
    warp_sums<<<grid, 64>>>(Ints(n), Ints((n + 31) / 32), n);
    warp_scans<<<grid, 64>>>(Ints(n), Ints(n), n);
    warp_for_each_row<<<blocks(h, 3), 96>>>(Floats(h * n), Floats(h), h, n);
    votes<<<grid, 64>>>(Bytes(n), Data<unsigned>(n), n);
    half_a_warp_over<<<grid, 48>>>(Ints(n), Ints(n), n);
    total<<<grid, 32>>>(Ints(n), Ints(1), n);
    extremes<<<grid, 64>>>(Ints(n), Ints(2), n);
    counts_matches<<<grid, 64>>>(Ints(n), Ints(1), n);
    column_totals<<<plane, square>>>(Ints(m * h), Ints(m), m, h);
    diagonal_totals<<<grid, 64>>>(Ints(n), Ints(n + h - 1), n, h);
    moving_window<<<3, 64>>>(Ints(64), Ints(3 * 66));
    operands_with_loops<<<3, 64>>>(Bytes(3 * 64), Ints(3 * 64));
    count_then_loop<<<grid, 64>>>(Bytes(n), Ints(1), Ints(n), n, h);
    scatters<<<grid, 64>>>(Bytes(n), Ints(97), n);
    histogram<<<grid, 32>>>(Bytes(n), Ints(97), n);
    takes_tickets<<<grid, 64>>>(Ints(n), Ints(1), Ints(n + 97), n);
    int halo = n % 4;
    dim3 covering(blocks(m, 8 - 2 * halo), blocks(h, 8 - 2 * halo));
    overlapping_blocks<<<covering, dim3(8, 8)>>>(Ints(m * h), Ints(m * h), m, h, halo);
    windows_with_a_hop<<<grid, 64>>>(Data<short>(n), Ints(all), n, n % 5, h);
    compacts<<<grid, 64>>>(Ints(n), Ints(n + 97), Ints(1), n);
    adds_where_marked<<<plane, square>>>(Ints(m * h), Floats(m), m, h);
    inverts_members<<<grid, 64>>>(Data<uchar4, unsigned char>(n), n);
    first_lane_skips_a_read<<<blocks(n, 4), 4>>>(Floats(n), Floats(1), Floats(n), n);
    dim3 assigned;
    assigned.x = 64;
    has_an_assigned_block<<<grid, assigned>>>(Ints(all), Ints(all));
    absent_blocks_keep_no_loop_going<<<grid, dim3(8, 3)>>>(Data<unsigned>(all), Data<unsigned>(all),
                                                           45);
    absent_blocks_read_no_flag<<<grid, dim3(8, 3)>>>(Data<unsigned>(all), Data<unsigned>(all), 45);
}

int main() {
    for (int n : {0, 1, 31, 64, 65, 257, 1030, 2101})
        launch_all(n, blocks(n, 64));
    launch_all(100, 19);
    launch_all(700, 2);
    return cudaDeviceSynchronize();
}
