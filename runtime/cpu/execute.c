/* Runs a grid on the pool, and turns a kernel's assertion or crash into CUDA's error for it. */
#include "runtime/cpu/execute.h"

#include "runtime/api/accelerator.h"
#include "runtime/api/call.h"
#include "runtime/cpu/grid_barrier.h"
#include "runtime/cpu/thread.h"

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

enum {
    STACK_MARGIN = 1 << 20, /* for calls, and the C library */
    CHUNK_TIME = 100 * MICROSECOND,
    LEAST_CHUNKS_PER_THREAD = 16,
    MOST_GROWTH = 8,
    BAD_VALUE = 3,      /* a top function's CUDAC2C_BAD_VALUE */
    ARRAY_TOO_LONG = 5, /* from its launcher */
    BAD_GRID_SYNC = 6,
};

/* Defined only in a program that AddressSanitizer checks, which explains a crash better. */
void __asan_init(void) __attribute__((weak));

/* A thread's share of a grid, and where the thread goes if the kernel stops. */
typedef struct {
    Grid *grid;
    const Task *task;
    bool has_yielded;
    GridBarrier *barrier; /* if set, the share is one block of a cooperative launch */
    uint64_t block;
    pthread_t thread;
    sigjmp_buf exit;
    volatile int signal_number; /* of a fault that was the grid's first failure */
    void *volatile fault_address;
} Share;

static _Thread_local Share *guard;
static Cudac2cSimulator *simulator;

static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
static struct sigaction earlier_actions[NSIG];

/* False if the grid had failed before. */
static bool fail_grid(Grid *grid, int error) {
    int none = cudaSuccess;
    return atomic_compare_exchange_strong(&grid->error, &none, error);
}

static void on_fault(int number, siginfo_t *info, void *context) {
    const struct sigaction *earlier = &earlier_actions[number];
    if (guard) {
        bool is_access = number == SIGSEGV || number == SIGBUS;
        if (fail_grid(guard->grid, is_access ? cudaErrorIllegalAddress : cudaErrorLaunchFailure)) {
            guard->signal_number = number;
            guard->fault_address = info->si_addr;
        }
        siglongjmp(guard->exit, 1);
    }
    if (earlier->sa_flags & SA_SIGINFO) {
        earlier->sa_sigaction(number, info, context);
    } else {
        sigaction(number, earlier, NULL);
        raise(number);
    }
}

static void catch_faults(void) {
    if (__asan_init)
        return;
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < sizeof(FAULTS) / sizeof(*FAULTS); i++)
        sigaction(FAULTS[i], &action, &earlier_actions[FAULTS[i]]);
}

void cudac2c_print_abort(const char *kernel, const char *condition, const char *file, unsigned line,
                         const char *function) {
    if (condition)
        cudac2c_print_error("kernel '%s' stopped: %s:%u: %s: Assertion `%s` failed.", kernel, file,
                            line, function, condition);
    else
        cudac2c_print_error("kernel '%s' stopped at __trap()", kernel);
}

void cudac2c_kernel_abort(const char *condition, const char *file, unsigned line,
                          const char *function) {
    if (fail_grid(guard->grid, condition ? cudaErrorAssert : cudaErrorLaunchFailure))
        cudac2c_print_abort(guard->grid->kernel->name, condition, file, line, function);
    siglongjmp(guard->exit, 1);
}

static void fail_at_barrier(Grid *grid) {
    if (!fail_grid(grid, cudaErrorLaunchFailure))
        return;
    if (grid->launch.is_cooperative)
        cudac2c_print_error("kernel '%s' deadlocks: a block has ended while others wait at a grid "
                            "barrier",
                            grid->kernel->name);
    else
        cudac2c_print_error("kernel '%s' reached a grid barrier, but its launch is not cooperative"
                            "\nnote: launch it with cudaLaunchCooperativeKernel",
                            grid->kernel->name);
}

void cudac2c_grid_barrier(void) {
    if (guard->barrier && cudac2c_meet_at(guard->barrier))
        return;
    fail_at_barrier(guard->grid);
    siglongjmp(guard->exit, 1);
}

static uint64_t at_most(uint64_t value, uint64_t limit) {
    return value < limit ? value : limit;
}

/* As many blocks as would take CHUNK_TIME at the last chunk's pace. Later blocks may be slower, so
 * no chunk is a large part of a thread's share, nor of what is left. */
static uint64_t next_chunk(const Share *share, uint64_t chunk, uint64_t time, uint64_t left) {
    uint64_t threads = share->task->width;
    double pace = (double)CHUNK_TIME / (double)(time + 1);
    chunk = (uint64_t)((double)chunk * (pace < MOST_GROWTH ? pace : MOST_GROWTH));
    if (threads > 1)
        chunk = at_most(at_most(chunk, left / threads),
                        share->grid->block_count / (LEAST_CHUNKS_PER_THREAD * threads));
    return chunk + 1;
}

static void run_range(Share *share, BlockRange *range) {
    Grid *grid = share->grid;
    uint64_t chunk = 1, start = 0;
    while (grid->error == cudaSuccess && !share->has_yielded && range->next < range->end) {
        uint64_t first = atomic_fetch_add_explicit(&range->next, chunk, memory_order_relaxed);
        if (first >= range->end)
            return;
        uint64_t end = at_most(first + chunk, range->end);
        if (start == 0 && end < range->end)
            start = cudac2c_now();
        grid->kernel->run_blocks(&grid->launch, first, end);
        if (end == range->end)
            return;
        uint64_t now = cudac2c_now();
        chunk = next_chunk(share, chunk, now - start, range->end - end);
        start = now;
        share->has_yielded = cudac2c_pool_should_yield(share->task);
    }
}

/* A processor begins with the same range in every launch, so that the data stays in its cache, and
 * then helps with the others. */
static void run_ranges(Share *share) {
    size_t count = share->grid->range_count, home = count > 1 ? cudac2c_processor_rank() : 0;
    BlockRange *ranges = share->grid->ranges;
    for (size_t i = 0; i < count && atomic_exchange(&ranges[home % count].has_owner, true); i++)
        home++;
    for (size_t i = 0; i < count; i++)
        run_range(share, &ranges[(home + i) % count]);
}

/* The reference gives CUDA's codes, having said why. Any other code is a refusal of the launch. */
static void run_whole_grid(Grid *grid) {
    int code = grid->kernel->run_grid(&grid->launch);
    if (code == 0)
        return;
    if (code == BAD_GRID_SYNC) {
        fail_at_barrier(grid);
        return;
    }
    if (code < cudaErrorIllegalAddress) {
        cudac2c_print_error("kernel '%s' refused its launch on target %s, with code %d",
                            grid->kernel->name, grid->module->target, code);
        if (code == BAD_VALUE)
            fputs("note: an argument or the grid is not the one that --fix gave\n", stderr);
        else if (code == ARRAY_TOO_LONG)
            fputs("note: its bursts need arrays of fewer than 2^31 elements; split the largest "
                  "allocation, or use --target cpu\n",
                  stderr);
        code = cudaErrorLaunchOutOfResources;
    }
    fail_grid(grid, code);
}

/* Sets the processor's flush-to-zero and denormals-are-zero modes, and gives what they were. The
 * translator asks for them on no other processor. */
static unsigned exchange_flush_modes(unsigned modes) {
#ifdef __x86_64__
    enum { BOTH = _MM_FLUSH_ZERO_MASK | _MM_DENORMALS_ZERO_MASK };
    unsigned control = _mm_getcsr();
    if ((control ^ modes) & BOTH)
        _mm_setcsr((control & ~BOTH) | (modes & BOTH));
    modes = control;
#endif
    return modes;
}

static void *run_guarded(void *data) {
    cudac2c_ensure_signal_stack();
    guard = data;
    const unsigned host_modes =
        exchange_flush_modes(guard->grid->kernel->flushes_subnormals ? ~0u : 0);
    if (sigsetjmp(guard->exit, 0) == 0) {
        if (guard->barrier)
            guard->grid->kernel->run_blocks(&guard->grid->launch, guard->block, guard->block + 1);
        else if (guard->grid->kernel->run_blocks)
            run_ranges(guard);
        else
            run_whole_grid(guard->grid);
    }
    exchange_flush_modes(host_modes);
    if (guard->barrier)
        cudac2c_abandon(guard->barrier);
    guard = NULL;
    return NULL;
}

static bool is_block_within(const Cudac2cKernel *kernel, Cudac2cExtent block) {
    Cudac2cExtent most = kernel->max_block;
    return block.x <= most.x && block.y <= most.y && block.z <= most.z &&
           block.x * block.y * block.z <= kernel->max_threads;
}

bool cudac2c_is_within_bounds(const Cudac2cKernel *kernel, const Cudac2cLaunch *launch) {
    return is_block_within(kernel, launch->block) &&
           launch->shared_bytes <= kernel->max_shared_bytes;
}

static void explain_bounds(const Cudac2cModule *module, const Cudac2cKernel *kernel,
                           const Cudac2cLaunch *launch) {
    Cudac2cExtent block = launch->block, most = kernel->max_block;
    if (is_block_within(kernel, block))
        cudac2c_print_error("kernel '%s' (%s) is launched with %u bytes of dynamic shared memory, "
                            "but was built for target %s with at most %u\n"
                            "note: raise the bound with --shared-bytes %u",
                            kernel->name, kernel->where, launch->shared_bytes, module->target,
                            kernel->max_shared_bytes, launch->shared_bytes);
    else
        cudac2c_print_error("kernel '%s' (%s) is launched with blocks of %ux%ux%u, but was built "
                            "for target %s with at most %ux%ux%u and %u threads\n"
                            "note: raise the bound with --block %u,%u,%u",
                            kernel->name, kernel->where, block.x, block.y, block.z, module->target,
                            most.x, most.y, most.z, kernel->max_threads, block.x, block.y, block.z);
}

cudaError_t cudac2c_check_runnable(const Cudac2cModule *module, const Cudac2cKernel *kernel,
                                   const Cudac2cLaunch *launch) {
    if (kernel->refusal) {
        cudac2c_print_error("kernel '%s' cannot run on target %s: %s", kernel->name, module->target,
                            kernel->refusal);
        return cudaErrorInvalidDeviceFunction;
    }
    if (cudac2c_is_within_bounds(kernel, launch))
        return cudaSuccess;
    explain_bounds(module, kernel, launch);
    return cudaErrorLaunchOutOfResources;
}

static void explain_signal(const Share *share) {
    const char *name = share->grid->kernel->name, *target = share->grid->module->target;
    if (share->grid->error == cudaErrorIllegalAddress)
        cudac2c_print_error("kernel '%s' crashed on target %s: illegal access to address %p", name,
                            target, share->fault_address);
    else
        cudac2c_print_error("kernel '%s' crashed on target %s: illegal instruction", name, target);
}

void cudac2c_set_simulator(Cudac2cSimulator *simulate) {
    simulator = simulate;
}

static uint64_t count_blocks(Cudac2cExtent grid) {
    return (uint64_t)grid.x * grid.y * grid.z;
}

/* Blocks that may wait for each other all run at once, on a thread each. */
static bool needs_residents(const Cudac2cKernel *kernel, const Cudac2cLaunch *launch) {
    return kernel->run_blocks && kernel->blocks_communicate && launch->is_cooperative;
}

static void run_residents(Grid *grid, const Task *task, size_t stack_bytes) {
    GridBarrier barrier = GRID_BARRIER(grid->block_count);
    Share *shares = cudac2c_resize(NULL, grid->block_count, sizeof *shares);
    for (uint64_t i = 0; i < grid->block_count; i++) {
        shares[i] = (Share){grid, task, .barrier = &barrier, .block = i};
        shares[i].thread = cudac2c_fork_thread(run_guarded, &shares[i], stack_bytes);
    }
    for (uint64_t i = 0; i < grid->block_count; i++) {
        pthread_join(shares[i].thread, NULL);
        if (shares[i].signal_number != 0)
            explain_signal(&shares[i]);
    }
    free(shares);
}

/* One range hands its blocks out in order, so that one which waits for an earlier one always gets
 * its answer. */
size_t cudac2c_count_ranges(const Cudac2cKernel *kernel, const Cudac2cLaunch *launch) {
    if (!kernel->run_blocks)
        return 0;
    return kernel->blocks_communicate ? 1
                                      : at_most(cudac2c_pool_size(), count_blocks(launch->grid));
}

/* Hardware runs one kernel at a time, and so do the simulator and the reference. */
void cudac2c_prepare_grid(Grid *grid, BlockRange *ranges, Task *task, const Cudac2cModule *module,
                          const Cudac2cKernel *kernel, const Cudac2cLaunch *launch) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static Lane whole_grids, simulated_grids;
    pthread_once(&once, catch_faults);
    *grid = (Grid){module,  kernel,
                   *launch, count_blocks(launch->grid),
                   ranges,  cudac2c_count_ranges(kernel, launch)};
    for (size_t i = 0, count = grid->range_count; i < count; i++) {
        atomic_init(&ranges[i].next, i > 0 ? ranges[i - 1].end : 0);
        ranges[i].end =
            ranges[i].next + grid->block_count / count + (i < grid->block_count % count);
    }
    if (kernel->run_blocks && !needs_residents(kernel, launch))
        task->width = at_most(cudac2c_pool_size(), grid->block_count);
    else if (!kernel->run_blocks)
        task->lane = kernel->run_grid ? &whole_grids : &simulated_grids;
}

bool cudac2c_run_grid(Grid *grid, const Task *task) {
    const Cudac2cKernel *kernel = grid->kernel;
    if (!kernel->run_blocks && !kernel->run_grid) {
        grid->error = simulator(grid->module, kernel, &grid->launch);
        return true;
    }
    /* A sanitizer pads every variable, and a compiler may keep several copies of one. */
    size_t stack_bytes = 2 * kernel->stack_bytes + STACK_MARGIN;
    if (needs_residents(kernel, &grid->launch)) {
        run_residents(grid, task, stack_bytes);
        return true;
    }
    Share share = {grid, task};
    cudac2c_call_with_stack(run_guarded, &share, stack_bytes);
    if (share.signal_number != 0)
        explain_signal(&share);
    return !share.has_yielded;
}

typedef struct {
    Task task;
    Grid grid;
    BlockRange ranges[];
} NestedGrid;

static bool run_nested_grid(Task *task) {
    return cudac2c_run_grid(&((NestedGrid *)task)->grid, task);
}

static cudaError_t run_here(const Cudac2cModule *module, const Cudac2cKernel *kernel,
                            const Cudac2cLaunch *launch) {
    TRY(cudac2c_check_runnable(module, kernel, launch));
    NestedGrid *nested = cudac2c_new_task(
        TASK_COMPUTE, sizeof(*nested) + cudac2c_count_ranges(kernel, launch) * sizeof(BlockRange));
    nested->task.run = run_nested_grid;
    cudac2c_prepare_grid(&nested->grid, nested->ranges, &nested->task, module, kernel, launch);
    if (nested->task.width > 1)
        cudac2c_pool_run_nested(&nested->task);
    while (nested->task.width == 1 && !run_nested_grid(&nested->task))
        continue;
    cudaError_t error = (cudaError_t)nested->grid.error;
    cudac2c_drop_task(&nested->task);
    return error;
}

cudaError_t cudac2c_run_kernel(const Cudac2cModule *module, const Cudac2cKernel *kernel,
                               const Cudac2cLaunch *launch) {
    return &cudac2c_accelerator ? cudac2c_accelerator.run(module, kernel, launch, run_here)
                                : run_here(module, kernel, launch);
}
