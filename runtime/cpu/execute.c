/* Runs a grid on the pool, and turns a kernel's assertion or crash into CUDA's error for it. */
#include "runtime/cpu/execute.h"

#include "runtime/cpu/pool.h"

#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    STACK_MARGIN = 1 << 20, /* for calls, and the C library */
    SIGNAL_STACK_BYTES = 64 << 10,
    CHUNKS_PER_THREAD = 8,
};

/* Defined only in a program that AddressSanitizer checks, which explains a crash better. */
void __asan_init(void) __attribute__((weak));

typedef struct {
    const Cudac2cModule *module;
    const Cudac2cKernel *kernel;
    const Cudac2cLaunch *launch;
    uint64_t block_count, chunk;
    _Atomic uint64_t next_block;
    atomic_int error; /* the first */
    int signal_number;
    void *fault_address;
} Job;

/* Where a thread that is inside a kernel goes if the kernel stops. */
typedef struct {
    Job *job;
    sigjmp_buf exit;
} Guard;

static _Thread_local Guard *guard;
static Cudac2cSimulator *simulator;

static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
static struct sigaction earlier_actions[NSIG];

/* False if the job had failed before. */
static bool fail_job(Job *job, int error) {
    int none = cudaSuccess;
    return atomic_compare_exchange_strong(&job->error, &none, error);
}

static void on_fault(int number, siginfo_t *info, void *context) {
    const struct sigaction *earlier = &earlier_actions[number];
    if (guard) {
        bool is_access = number == SIGSEGV || number == SIGBUS;
        if (fail_job(guard->job, is_access ? cudaErrorIllegalAddress : cudaErrorLaunchFailure)) {
            guard->job->signal_number = number;
            guard->job->fault_address = info->si_addr;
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
    static bool is_done;
    if (is_done || __asan_init)
        return;
    is_done = true;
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
    if (fail_job(guard->job, condition ? cudaErrorAssert : cudaErrorLaunchFailure))
        cudac2c_print_abort(guard->job->kernel->name, condition, file, line, function);
    siglongjmp(guard->exit, 1);
}

/* Chunks go out in order, so a block that waits for an earlier one always gets its answer. */
static void run_chunks(Job *job) {
    while (job->error == cudaSuccess) {
        uint64_t first = atomic_fetch_add(&job->next_block, job->chunk);
        if (first >= job->block_count)
            return;
        uint64_t left = job->block_count - first;
        job->kernel->run_blocks(job->launch, first,
                                first + (left < job->chunk ? left : job->chunk));
    }
}

/* The reference gives CUDA's codes, having said why. Any other code is a refusal of the launch. */
static void run_whole_grid(Job *job) {
    int code = job->kernel->run_grid(job->launch);
    if (code == 0)
        return;
    if (code < cudaErrorIllegalAddress) {
        cudac2c_print_error("kernel '%s' refused its launch on target %s, with code %d",
                            job->kernel->name, job->module->target, code);
        code = cudaErrorLaunchOutOfResources;
    }
    fail_job(job, code);
}

static void run_guarded(void *data) {
    char signal_stack[SIGNAL_STACK_BYTES];
    stack_t earlier_stack;
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof(signal_stack)}, &earlier_stack);
    Guard own = {.job = data};
    guard = &own;
    if (sigsetjmp(own.exit, 0) == 0) {
        if (own.job->kernel->run_blocks)
            run_chunks(own.job);
        else
            run_whole_grid(own.job);
    }
    guard = NULL;
    sigaltstack(&earlier_stack, NULL);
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

static void explain_bounds(const Job *job) {
    const Cudac2cKernel *kernel = job->kernel;
    Cudac2cExtent block = job->launch->block, most = kernel->max_block;
    if (is_block_within(kernel, block))
        cudac2c_print_error("kernel '%s' (%s) is launched with %u bytes of dynamic shared memory, "
                            "but was built for target %s with at most %u\n"
                            "note: raise the bound with --shared-bytes %u",
                            kernel->name, kernel->where, job->launch->shared_bytes,
                            job->module->target, kernel->max_shared_bytes,
                            job->launch->shared_bytes);
    else
        cudac2c_print_error("kernel '%s' (%s) is launched with blocks of %ux%ux%u, but was built "
                            "for target %s with at most %ux%ux%u and %u threads\n"
                            "note: raise the bound with --block %u,%u,%u",
                            kernel->name, kernel->where, block.x, block.y, block.z,
                            job->module->target, most.x, most.y, most.z, kernel->max_threads,
                            block.x, block.y, block.z);
}

static void explain_signal(const Job *job) {
    const char *name = job->kernel->name, *target = job->module->target;
    if (job->error == cudaErrorIllegalAddress)
        cudac2c_print_error("kernel '%s' crashed on target %s: illegal access to address %p", name,
                            target, job->fault_address);
    else
        cudac2c_print_error("kernel '%s' crashed on target %s: %s", name, target,
                            job->signal_number == SIGFPE ? "integer division by zero or overflow"
                                                         : "illegal instruction");
}

void cudac2c_set_simulator(Cudac2cSimulator *simulate) {
    simulator = simulate;
}

cudaError_t cudac2c_run_kernel(const Cudac2cModule *module, const Cudac2cKernel *kernel,
                               const Cudac2cLaunch *launch) {
    Job job = {module, kernel, launch,
               .block_count = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z};
    if (kernel->refusal) {
        cudac2c_print_error("kernel '%s' cannot run on target %s: %s", kernel->name, module->target,
                            kernel->refusal);
        return cudaErrorInvalidDeviceFunction;
    }
    if (!cudac2c_is_within_bounds(kernel, launch)) {
        explain_bounds(&job);
        return cudaErrorLaunchOutOfResources;
    }
    if (!kernel->run_blocks && !kernel->run_grid)
        return simulator(module, kernel, launch);
    size_t threads = kernel->run_blocks ? cudac2c_pool_size() : 1;
    if (threads > job.block_count)
        threads = job.block_count;
    job.chunk = job.block_count / (threads * CHUNKS_PER_THREAD) + 1;
    catch_faults();
    /* A sanitizer pads every variable, and a compiler may keep several copies of one. */
    cudac2c_pool_run(run_guarded, &job, threads, 2 * kernel->stack_bytes + STACK_MARGIN);
    if (job.signal_number != 0)
        explain_signal(&job);
    return (cudaError_t)job.error;
}
