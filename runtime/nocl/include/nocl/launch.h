/* A part of NoCL.h: the mapper, the CPU's side of a launch, and each thread's walk over blocks. */
#ifndef CUDAC2C_NOCL_LAUNCH_H
#define CUDAC2C_NOCL_LAUNCH_H

namespace nocl {

/* The largest power of two that is at most either. */
inline int fit(int room, int wanted) {
    return 1 << log2floor(room < wanted ? room : wanted);
}

/* Greedy: hardware threads go to a block's x and y, then to the grid's x, then to its y. */
inline void map_blocks(Kernel &kernel) {
    Dim3 block = kernel.blockDim, grid = kernel.gridDim;
    assert(block.z == 1, "NoCL: blockDim.z != 1 (3D thread blocks not yet supported)");
    assert(grid.z == 1, "NoCL: gridDim.z != 1 (3D grids not yet supported)");
    assert(isOneHot(block.x) && isOneHot(block.y),
           "NoCL: blockDim.x or blockDim.y is not a power of two");
    uint32_t block_bits = log2floor(block.x) + log2floor(block.y);
    assert(block_bits >= SIMTLogLanes, "NoCL: warp size does not divide evenly into block size");
    assert(block_bits <= SIMTLogLanes + SIMTLogWarps,
           "NoCL: block size is too large (exceeds SIMT thread count)");
    int resident = THREADS >> block_bits;
    assert(grid.x > 0 && grid.y > 0 && int64_t(grid.x) * grid.y >= resident,
           "NoCL: unused SIMT threads (more SIMT threads than CUDA threads)");

    Mapping &mapping = kernel.noclMapping;
    mapping.resident_x = fit(resident, grid.x);
    mapping.resident_y = fit(resident / mapping.resident_x, grid.y);
    assert(grid.x % mapping.resident_x == 0,
           "gridDim.x is not a multiple of threads available in X dimension");
    assert(grid.y % mapping.resident_y == 0,
           "gridDim.y is not a multiple of threads available in Y dimension");
    mapping.thread_y_shift = log2floor(block.x);
    mapping.slot_shift = block_bits;
    mapping.block_y_shift = block_bits + log2floor(mapping.resident_x);
    mapping.shared_bytes = SHARED_BYTES / resident;
}

inline int launch(const Kernel &kernel, const void *object, void (*entry)()) {
    command<SET_WARPS_PER_BLOCK>((kernel.blockDim.x * kernel.blockDim.y / SIMTLanes) % SIMTWarps);
    command<SET_KERNEL_OBJECT>(uintptr_t(object));
    flush_cache();
    command<START_KERNEL>(uintptr_t(entry));
    return reply();
}

inline void print_counter(const char *name, uint32_t counter) {
    command<ASK_COUNTER>(counter);
    printf("%s: %x\n", name, reply());
}

inline void print_outcome(int result) {
    if (result != 0)
        puts(result == 1 ? "Kernel failed\n" : "Kernel failed due to exception\n");
    print_counter("Cycles", 0);
    print_counter("Instrs", 1);
    print_counter("Susps", 6);
    print_counter("Retries", 5);
    print_counter("DRAMAccs", 9);
}

/* With kernel() inlined, the thread's copy of the object can stay in registers. The mapper has
 * checked that every thread has a block, so the loops test at their ends. */
template <typename K>
__attribute__((noreturn, flatten)) void run_thread() {
    noclPush();
    K object = *reinterpret_cast<K *>(read<KERNEL_OBJECT>());
    Kernel &base = object;
    const Mapping mapping = base.noclMapping;
    uint32_t thread = read<THREAD_ID>(), slot = thread >> mapping.slot_shift;
    int first_x = slot & (mapping.resident_x - 1);
    base.threadIdx = Dim3(thread & (base.blockDim.x - 1),
                          (thread >> mapping.thread_y_shift) & (base.blockDim.y - 1), 0);
    base.blockIdx = Dim3(first_x, thread >> mapping.block_y_shift);
    base.shared.top = reinterpret_cast<char *>(SHARED_BASE + slot * mapping.shared_bytes);
    object.init();
    const SharedLocalMem after_init = base.shared;
    do {
        do {
            noclConverge();
            base.shared = after_init;
            object.kernel();
            __syncthreads();
        } while ((base.blockIdx.x += mapping.resident_x) < base.gridDim.x);
        base.blockIdx.x = first_x;
    } while ((base.blockIdx.y += mapping.resident_y) < base.gridDim.y);
    fence();
    write<WARP_COMMAND>(TERMINATE_WITH_SUCCESS);
    __builtin_unreachable();
}

/* Every thread has the same stack pointer: the hardware interleaves the stacks. */
template <typename K>
__attribute__((naked)) void enter_thread() {
    asm("li sp, -16\n"
        "j %0"
        :
        : "s"(run_thread<K>));
}

} // namespace nocl

#endif
