// libcu++'s barriers and pipelines, and the C primitives for them.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/pipeline>
#include <cuda_pipeline.h>

#include "expect.h"

namespace cg = cooperative_groups;

enum { THREADS = 48, BATCHES = 5, N = THREADS * BATCHES, PRODUCERS = 8 };

__global__ void own_stages(const int *in, int *out) {
    __shared__ alignas(8) int tile[2 * THREADS];
    auto pipe = cuda::make_pipeline();
    pipe.producer_acquire();
    cuda::memcpy_async(&tile[2 * threadIdx.x], &in[2 * threadIdx.x], cuda::aligned_size_t<8>(8),
                       pipe);
    pipe.producer_commit();
    cuda::pipeline_consumer_wait_prior<0>(pipe);
    __syncthreads();
    out[threadIdx.x] = tile[2 * THREADS - 1 - threadIdx.x];
    pipe.consumer_release();
}

__global__ void unified(const int *in, int *out) {
    __shared__ int tiles[2][THREADS];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cg::this_thread_block();
    auto pipe = cuda::make_pipeline(block, &state);
    int sum = 0;
    for (int batch = 0, fetched = 0; batch < BATCHES; batch++) {
        for (; fetched < BATCHES && fetched < batch + 2; fetched++) {
            pipe.producer_acquire();
            cuda::memcpy_async(block, tiles[fetched % 2], in + fetched * THREADS, sizeof tiles[0],
                               pipe);
            pipe.producer_commit();
        }
        pipe.consumer_wait();
        sum = 3 * sum + tiles[batch % 2][THREADS - 1 - threadIdx.x];
        pipe.consumer_release();
    }
    out[threadIdx.x] = sum;
}

// The producers come last, and share a warp with consumers.
__global__ void partitioned(const int *in, int *out) {
    __shared__ int tiles[2][THREADS];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    int t = threadIdx.x, producer = t - (THREADS - PRODUCERS), sum = 0;
    auto pipe = cuda::make_pipeline(cg::this_thread_block(), &state,
                                    producer >= 0 ? cuda::pipeline_role::producer
                                                  : cuda::pipeline_role::consumer);
    for (int batch = 0; batch < BATCHES; batch++) {
        if (producer >= 0) {
            pipe.producer_acquire();
            for (int i = producer; i < THREADS; i += PRODUCERS)
                cuda::memcpy_async(&tiles[batch % 2][i], &in[batch * THREADS + i], 4, pipe);
            pipe.producer_commit();
        } else {
            pipe.consumer_wait();
            sum = 3 * sum + tiles[batch % 2][THREADS - 1 - t];
            pipe.consumer_release();
        }
    }
    out[t] = sum;
}

// Threads drop out, eight after each batch.
__global__ void dwindling(const int *in, int *out) {
    __shared__ int tile[THREADS];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    int t = threadIdx.x, sum = 0;
    if (t == 0)
        init(&barrier, THREADS);
    __syncthreads();
    for (int batch = 0; batch < BATCHES; batch++) {
        cuda::memcpy_async(&tile[t], &in[batch * THREADS + t], sizeof(int), barrier);
        auto token = barrier.arrive();
        sum *= 3;
        barrier.wait(cuda::std::move(token));
        sum += tile[THREADS - 1 - t % 8];
        if (t / 8 == batch) {
            barrier.arrive_and_drop();
            break;
        }
        barrier.arrive_and_wait();
    }
    out[t] = sum;
}

__global__ void primitives(const int *in, int *out) {
    __shared__ int tile[THREADS];
    __shared__ __mbarrier_t barrier;
    if (threadIdx.x == 0)
        __mbarrier_init(&barrier, THREADS);
    __syncthreads();
    __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(int));
    __pipeline_arrive_on(&barrier);
    __mbarrier_token_t token = __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait(&barrier, token)) {
    }
    out[threadIdx.x] = tile[THREADS - 1 - threadIdx.x];
}

static int fold(const int *column, int batches) {
    return batches ? 3 * fold(column, batches - 1) + column[(batches - 1) * THREADS] : 0;
}

int main() {
    int *in = managed<int>(N), *out = managed<int>(5 * THREADS);
    for (int i = 0; i < N; i++)
        in[i] = random_word() % 1000;
    own_stages<<<1, THREADS>>>(in, out);
    unified<<<1, THREADS>>>(in, out + THREADS);
    partitioned<<<1, THREADS>>>(in, out + 2 * THREADS);
    dwindling<<<1, THREADS>>>(in, out + 3 * THREADS);
    primitives<<<1, THREADS>>>(in, out + 4 * THREADS);
    cudaDeviceSynchronize();
    for (int t = 0; t < THREADS; t++) {
        const int *mirror = &in[THREADS - 1 - t];
        EXPECT(out[t], mirror[THREADS]);
        EXPECT(out[THREADS + t], fold(mirror, BATCHES));
        EXPECT(out[2 * THREADS + t], t < THREADS - PRODUCERS ? fold(mirror, BATCHES) : 0);
        EXPECT(out[3 * THREADS + t], fold(&in[THREADS - 1 - t % 8], min(t / 8 + 1, +BATCHES)));
        EXPECT(out[4 * THREADS + t], *mirror);
    }
    return verdict();
}
