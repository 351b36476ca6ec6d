/* The groups that are not confined to a warp: a block, the grid, and a group of unknown kind. */
#ifndef CUDAC2C_DEVICE_BLOCK_GROUPS_H
#define CUDAC2C_DEVICE_BLOCK_GROUPS_H

#include "all.h"

namespace cudac2c {

CUDAC2C_WRAPPER unsigned threads_in_block() {
    return blockDim.x * blockDim.y * blockDim.z;
}

/* How many of the lanes in `mask` come before this thread. */
CUDAC2C_WRAPPER unsigned rank_in_mask(unsigned mask) {
    return __popc(mask & ((1u << own_lane()) - 1));
}

} // namespace cudac2c

namespace cooperative_groups {

class thread_group {
  public:
    /* A mask of 0 stands for the whole block. */
    CUDAC2C_WRAPPER explicit thread_group(unsigned mask) : lanes(mask) {}

    CUDAC2C_WRAPPER void sync() const {
        if (lanes)
            __syncwarp(lanes);
        else
            __syncthreads();
    }
    CUDAC2C_WRAPPER unsigned long long size() const {
        return lanes ? __popc(lanes) : cudac2c::threads_in_block();
    }
    CUDAC2C_WRAPPER unsigned long long num_threads() const {
        return size();
    }
    CUDAC2C_WRAPPER unsigned long long thread_rank() const {
        return lanes ? cudac2c::rank_in_mask(lanes) : cudac2c::rank_in_block();
    }

    unsigned lanes;
};

/* A barrier in two halves does all of its work in the second. */
#define CUDAC2C_SPLIT_BARRIER                                                                      \
    typedef unsigned arrival_token;                                                                \
    static CUDAC2C_WRAPPER arrival_token barrier_arrive() {                                        \
        return 0;                                                                                  \
    }                                                                                              \
    static CUDAC2C_WRAPPER void barrier_wait(arrival_token && = 0) {                               \
        sync();                                                                                    \
    }

class thread_block {
  public:
    static CUDAC2C_WRAPPER void sync() {
        __syncthreads();
    }
    CUDAC2C_SPLIT_BARRIER
    static CUDAC2C_WRAPPER unsigned size() {
        return cudac2c::threads_in_block();
    }
    static CUDAC2C_WRAPPER unsigned num_threads() {
        return size();
    }
    static CUDAC2C_WRAPPER unsigned thread_rank() {
        return cudac2c::rank_in_block();
    }
    static CUDAC2C_WRAPPER dim3 group_index() {
        return dim3(blockIdx.x, blockIdx.y, blockIdx.z);
    }
    static CUDAC2C_WRAPPER dim3 thread_index() {
        return dim3(threadIdx.x, threadIdx.y, threadIdx.z);
    }
    static CUDAC2C_WRAPPER dim3 group_dim() {
        return dim3(blockDim.x, blockDim.y, blockDim.z);
    }
    static CUDAC2C_WRAPPER dim3 dim_threads() {
        return group_dim();
    }
    CUDAC2C_WRAPPER operator thread_group() const {
        return thread_group(0);
    }
};

class grid_group {
  public:
    static CUDAC2C_WRAPPER void sync() {
        __syncthreads();
        __cudac2c_grid_barrier();
        __syncthreads();
    }
    CUDAC2C_SPLIT_BARRIER

    /* Whether the grid can synchronize. */
    static CUDAC2C_WRAPPER bool is_valid() {
        return __cudac2c_is_cooperative();
    }
    static CUDAC2C_WRAPPER unsigned long long num_blocks() {
        return (unsigned long long)gridDim.x * gridDim.y * gridDim.z;
    }
    static CUDAC2C_WRAPPER unsigned long long block_rank() {
        return blockIdx.x + gridDim.x * (blockIdx.y + (unsigned long long)gridDim.y * blockIdx.z);
    }
    static CUDAC2C_WRAPPER unsigned long long size() {
        return num_blocks() * cudac2c::threads_in_block();
    }
    static CUDAC2C_WRAPPER unsigned long long num_threads() {
        return size();
    }
    static CUDAC2C_WRAPPER unsigned long long thread_rank() {
        return block_rank() * cudac2c::threads_in_block() + cudac2c::rank_in_block();
    }
    static CUDAC2C_WRAPPER dim3 block_index() {
        return thread_block::group_index();
    }
    static CUDAC2C_WRAPPER dim3 group_dim() {
        return dim3(gridDim.x, gridDim.y, gridDim.z);
    }
    static CUDAC2C_WRAPPER dim3 dim_blocks() {
        return group_dim();
    }
};

#undef CUDAC2C_SPLIT_BARRIER

CUDAC2C_WRAPPER thread_block this_thread_block() {
    return thread_block();
}
CUDAC2C_WRAPPER grid_group this_grid() {
    return grid_group();
}

/* Scratch space for tiles wider than a warp, which have their own here. */
template <unsigned max_block_size = 1024>
struct block_tile_memory {
    int unused;
};

template <unsigned max_block_size>
CUDAC2C_WRAPPER thread_block this_thread_block(block_tile_memory<max_block_size> &) {
    return thread_block();
}

typedef grid_group multi_grid_group, cluster_group;
CUDAC2C_REFUSE("a group of several grids", "launch one grid and use this_grid()")
__device__ multi_grid_group this_multi_grid();
CUDAC2C_REFUSE("a thread block cluster", "exchange data between blocks through global memory")
__device__ cluster_group this_cluster();

} // namespace cooperative_groups

#endif
