/* Runs a launch on the reference: lays out its shared memory, then runs its blocks. */
#include "runtime/reference/block.h"

#include "driver_types.h"
#include "runtime/api/call.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ReferenceRun cudac2c_reference;
uint8_t cudac2c_reference_unset;
Cudac2cExtent cudac2c_reference_threadIdx, cudac2c_reference_blockIdx;
Cudac2cExtent cudac2c_reference_blockDim, cudac2c_reference_gridDim;

static Cudac2cExtent index_in(Cudac2cExtent shape, uint64_t number) {
    return (Cudac2cExtent){number % shape.x, number / shape.x % shape.y,
                           number / shape.x / shape.y};
}

ThreadName cudac2c_thread_name(const Cudac2cLaunch *launch, uint64_t block, unsigned thread) {
    Cudac2cExtent t = index_in(launch->block, thread), b = index_in(launch->grid, block);
    ThreadName name;
    snprintf(name.text, sizeof name.text, "thread (%u,%u,%u) of block (%u,%u,%u)", t.x, t.y, t.z,
             b.x, b.y, b.z);
    return name;
}

uint64_t cudac2c_scramble(uint64_t bits) {
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15u + 1;
    return bits ^ bits >> 32;
}

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

Order cudac2c_order(unsigned kind, uint64_t count, uint64_t salt) {
    if (kind == ORDER_ASCENDING || count < 2)
        return (Order){count, 0, 1};
    if (kind == ORDER_DESCENDING)
        return (Order){count, count - 1, count - 1};
    uint64_t random = cudac2c_scramble(cudac2c_scramble(kind) + salt);
    Order order = {count, random % count, cudac2c_scramble(random) % count};
    while (common_divisor(order.stride, count) != 1)
        order.stride++;
    return order;
}

/* Unused bytes around each shared variable, so that an overrun lands in no other. */
enum { SHARED_GAP = 4096 };
enum { MAX_RESIDENT_BLOCKS = 512 };

static size_t shared_size(const SharedVariable *variable, const Cudac2cLaunch *launch) {
    return variable->is_dynamic ? launch->shared_bytes : variable->size;
}

static size_t aligned(size_t offset, size_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

/* Gives the bytes needed, and if `memory` is set, places the variables in it. All dynamic ones are
 * the same buffer. */
static size_t place_shared(const Program *program, const Cudac2cLaunch *launch, char *memory) {
    size_t end = SHARED_GAP + launch->shared_bytes;
    for (size_t i = 0; i < program->shared_count; i++) {
        const SharedVariable *variable = &program->shared[i];
        size_t offset = SHARED_GAP;
        if (!variable->is_dynamic) {
            offset = aligned(aligned(end + SHARED_GAP, 256), variable->alignment);
            end = offset + variable->size;
        }
        if (memory)
            *variable->address = memory + offset;
    }
    return aligned(end + SHARED_GAP, SHARED_GAP);
}

static bool allocate_shared(const Program *program, const Cudac2cLaunch *launch) {
    static char *memory;
    static size_t capacity;
    size_t needed = place_shared(program, launch, NULL);
    if (needed > capacity) {
        free(memory);
        memory = aligned_alloc(SHARED_GAP, needed);
        capacity = memory ? needed : 0;
    }
    place_shared(program, launch, memory);
    return memory != NULL;
}

bool cudac2c_is_shared_address(const void *address) {
    const Program *program = cudac2c_reference.program;
    for (size_t i = 0; i < program->shared_count; i++)
        if ((uintptr_t)address - (uintptr_t)*program->shared[i].address <
            shared_size(&program->shared[i], cudac2c_reference.launch))
            return true;
    return false;
}

static void begin_block(const Program *program, const Cudac2cLaunch *launch, uint64_t block) {
    for (size_t i = 0; i < program->shared_count; i++)
        memset(*program->shared[i].address, cudac2c_reference_unset,
               shared_size(&program->shared[i], launch));
    cudac2c_reference_blockIdx = index_in(launch->grid, block);
    if (cudac2c_reference.events)
        cudac2c_reference.events->block_begins(block);
    cudac2c_begin_block(block);
}

typedef enum { MEASURE, SUSPEND, RESUME } Move;

static size_t move_bytes(Move move, void *running, char *store, size_t used, size_t size) {
    if (move != MEASURE)
        memcpy(move == RESUME ? running : store + used, move == RESUME ? store + used : running,
               size);
    return used + size;
}

/* Moves the running block and its shared memory to or from `store`. Gives the bytes that it takes.
 */
static size_t move_block(const Program *program, const Cudac2cLaunch *launch, Move move,
                         char *store) {
    size_t used =
        move_bytes(move, &cudac2c_block, store, 0,
                   offsetof(Block, threads) + cudac2c_block.thread_count * sizeof(Thread));
    for (size_t i = 0; i < program->shared_count; i++)
        used = move_bytes(move, *program->shared[i].address, store, used,
                          shared_size(&program->shared[i], launch));
    cudac2c_reference_blockIdx = index_in(launch->grid, cudac2c_block.number);
    return used;
}

/* One pass over the blocks, which takes each to its end or to a grid barrier. */
typedef struct {
    const Program *program;
    const Cudac2cLaunch *launch;
    size_t size;   /* of a suspended block */
    Order order;   /* of the blocks that are yet to begin */
    char *resumed; /* or else, the next of those that waited in the last phase */
    char *waiting;
    size_t waiting_count;
    uint64_t ended; /* some block that has */
} Phase;

static void start_next_block(Phase *phase) {
    if (!phase->resumed) {
        begin_block(phase->program, phase->launch, phase->order.first);
        phase->order.first = order_after(&phase->order, phase->order.first);
        return;
    }
    phase->resumed += move_block(phase->program, phase->launch, RESUME, phase->resumed);
    cudac2c_block.grid_barrier = NULL;
    const Events *events = cudac2c_reference.events;
    if (events) {
        events->block_begins(cudac2c_block.number);
        events->block_resumes(cudac2c_block.history);
    }
}

static void retire_block(Phase *phase) {
    if (!cudac2c_block.grid_barrier || cudac2c_reference.error) {
        phase->ended = cudac2c_block.number;
        return;
    }
    if (cudac2c_reference.events)
        cudac2c_block.history = cudac2c_reference.events->block_suspends();
    if (!phase->waiting)
        phase->waiting = cudac2c_resize(NULL, phase->order.count, phase->size);
    move_block(phase->program, phase->launch, SUSPEND,
               phase->waiting + phase->waiting_count++ * phase->size);
    for (unsigned i = 0; i < cudac2c_block.thread_count; i++)
        cudac2c_block.threads[i].fiber = NULL;
}

/* Runs the next `count` blocks in turns, as a GPU's processors would. */
static void overlap_blocks(Phase *phase, size_t count) {
    size_t size = phase->size;
    char *stores = cudac2c_resize(NULL, count, size);
    for (size_t i = 0; i < count; i++) {
        start_next_block(phase);
        move_block(phase->program, phase->launch, SUSPEND, stores + i * size);
    }
    for (size_t i = 0; count && !cudac2c_reference.error; i = i + 1 < count ? i + 1 : 0) {
        move_block(phase->program, phase->launch, RESUME, stores + i * size);
        if (cudac2c_advance_block()) {
            move_block(phase->program, phase->launch, SUSPEND, stores + i * size);
        } else {
            retire_block(phase);
            memmove(stores + i * size, stores + --count * size, size);
        }
    }
    free(stores);
}

static void run_phase(Phase *phase) {
    uint64_t left = phase->order.count;
    /* Only the first few overlap. It is they that share out the work of a queue. */
    if (cudac2c_is_interleaved(cudac2c_reference.variation.block_order)) {
        size_t room = MAX_RESIDENT_THREADS / cudac2c_block.thread_count;
        room = room < MAX_RESIDENT_BLOCKS ? room : MAX_RESIDENT_BLOCKS;
        room = room < left ? room : left;
        overlap_blocks(phase, room);
        left -= room;
    }
    for (; left && !cudac2c_reference.error; left--) {
        for (start_next_block(phase); cudac2c_advance_block();)
            continue;
        retire_block(phase);
    }
}

static void run_blocks(const Program *program, const Cudac2cLaunch *launch) {
    const Variation *variation = &cudac2c_reference.variation;
    uint64_t count = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z;
    Phase phase = {program, launch, move_block(program, launch, MEASURE, NULL),
                   cudac2c_order(variation->block_order, count, count)};
    if (variation->has_leader && variation->block_order >= ORDER_SHUFFLED)
        phase.order.first = variation->leading_block;
    run_phase(&phase);
    while (phase.waiting_count == count && !cudac2c_reference.error) {
        if (cudac2c_reference.events)
            cudac2c_reference.events->grid_barrier();
        char *last = phase.waiting;
        phase = (Phase){program, launch, phase.size, phase.order, last};
        run_phase(&phase);
        free(last);
    }
    if (phase.waiting && !cudac2c_reference.error) {
        move_block(program, launch, RESUME, phase.waiting);
        cudac2c_fail_at_grid_barrier(phase.ended);
    }
    free(phase.waiting);
}

int cudac2c_reference_run(const Program *program, const Cudac2cLaunch *launch) {
    ReferenceRun *run = &cudac2c_reference;
    *run = (ReferenceRun){.observer = run->observer, .program = program, .launch = launch};
    if (run->observer) {
        run->variation = run->observer->variation;
        run->events = run->observer->events;
    }
    cudac2c_reference_unset = run->variation.unset;
    if (!allocate_shared(program, launch))
        return cudaErrorMemoryAllocation;
    cudac2c_reference_blockDim = launch->block;
    cudac2c_reference_gridDim = launch->grid;
    program->prepare();
    cudac2c_prepare_blocks(&launch->block);
    run_blocks(program, launch);
    if (run->error && !run->observer)
        fputs(run->failure, stderr);
    return run->error;
}
