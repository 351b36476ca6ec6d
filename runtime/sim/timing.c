/* The cycle model: SIMTight's scheduler, pipeline, shared units, memory path and barrier scan.
 *
 * It decides only when things happen. A warp's private instructions are run ahead in batches, and
 * leave the units that they use. An instruction that other warps could notice runs in its own
 * cycle, so memory sees the hardware's order. Sets of warps are masks. */
#include "runtime/sim/machine.h"

enum {
    TO_EXECUTE = 7,     /* cycles from selection */
    TO_READY = 2,       /* from execution, or from the last register write */
    DIVIDE_CYCLES = 36, /* from execution */
    DRAM_LATENCY = 37,  /* from the coalescer, plus the beats */
    SRAM_LATENCY = 8,   /* from the coalescer, plus the cycles in the banks */
    REQUEST_QUEUE = 32,
    LOAD_BEATS = 32, /* in flight */
    BATCH = 94,
    RING = 128, /* longer than any queue or wait */
    NONE = 0,   /* where a byte holds a warp or a request, it holds one more than its number */
};

typedef struct {
    uint8_t units[BATCH + MAX_RUN], next, count;
} Batch;

typedef struct {
    struct {
        uint64_t due;
        uint8_t warp, beats;
    } at[RING];
    unsigned head, tail;
} Replies;

typedef struct {
    MemoryRequest requests[64];
    uint64_t used; /* the set of those */
    uint8_t queue[REQUEST_QUEUE];
    unsigned head, tail;
    uint32_t stages; /* four bytes, the last stage highest */
    uint64_t dram_free, banks_free, unpacked;
    unsigned load_beats;
    Replies dram, sram;
    uint8_t awaited[WARPS]; /* replies */
} MemoryPath;

typedef struct {
    uint64_t snapshot, releasing;
    unsigned slot, warps_left;
    enum { SCAN_SNAPSHOT, SCAN_TEST, SCAN_RELEASE } state;
} BarrierScan;

typedef struct {
    Cudac2cSim *sim;
    uint64_t now, last_issue;
    uint64_t ready, history;
    uint64_t waking[4];  /* by cycle */
    uint64_t pipeline;   /* a byte for each stage up to execution */
    bool is_writing;     /* an ordinary result has the register file this cycle */
    bool has_resumption; /* and then `resumed` is its warp, or empty if more replies are to come */
    uint64_t resumed;
    uint32_t multiplying, multiplied; /* an operand latch and three stages; a queue of two */
    uint64_t dividing, divided_at;
    uint64_t floating[RING], floated; /* by the cycle that they end in, and ended */
    unsigned floats;
    BarrierScan scan;
    MemoryPath memory;
    Batch batches[WARPS];
} Timing;

FLAT void wake(Timing *t, uint64_t warps, unsigned delay) {
    t->waking[(t->now + delay) % 4] |= warps;
}

/* The lowest ready warp that has not had its turn. */
FLAT void schedule(Timing *t) {
    t->ready |= t->waking[t->now % 4];
    t->waking[t->now % 4] = 0;
    if (!t->ready)
        return;
    if (!(t->ready & ~t->history))
        t->history = 0;
    unsigned warp = lowest(t->ready & ~t->history);
    t->history |= 1ull << warp;
    t->ready &= ~(1ull << warp);
    t->pipeline |= (uint64_t)(warp + 1) << 8 * TO_EXECUTE;
}

FLAT bool has_due_reply(const Timing *t, const Replies *replies) {
    return replies->head != replies->tail && replies->at[replies->head % RING].due <= t->now;
}

/* DRAM's replies are unpacked one after another. */
FLAT bool take_reply(Timing *t) {
    MemoryPath *m = &t->memory;
    unsigned warp, beats = m->dram.at[m->dram.head % RING].beats;
    if (has_due_reply(t, &m->dram) && m->unpacked + beats + 1 <= t->now) {
        warp = m->dram.at[m->dram.head++ % RING].warp;
        m->unpacked = t->now;
        m->load_beats -= beats;
    } else if (has_due_reply(t, &m->sram)) {
        warp = m->sram.at[m->sram.head++ % RING].warp;
    } else {
        return false;
    }
    t->resumed = --m->awaited[warp] ? 0 : 1ull << warp;
    return true;
}

FLAT bool take_resumption(Timing *t) {
    if (t->multiplied) {
        t->resumed = 1ull << ((t->multiplied & 0xff) - 1);
        t->multiplied >>= 8;
    } else if (t->dividing && t->divided_at <= t->now) {
        t->resumed = t->dividing;
        t->dividing = 0;
    } else if (!take_reply(t)) {
        t->resumed = t->floated & -t->floated;
        t->floated ^= t->resumed;
        return t->resumed;
    }
    return true;
}

FLAT void resume(Timing *t) {
    if (t->has_resumption && !t->is_writing) {
        wake(t, t->resumed, TO_READY);
        t->has_resumption = false;
    }
    if (!t->has_resumption)
        t->has_resumption = take_resumption(t);
    t->is_writing = false;
}

FLAT void advance_arithmetic(Timing *t, bool can_multiply) {
    if (t->floats) {
        uint64_t *ending = &t->floating[t->now % RING];
        t->floats -= __builtin_popcountll(*ending);
        t->floated |= *ending;
        *ending = 0;
    }
    if (can_multiply) {
        t->multiplied |= (t->multiplying & 0xff) << (t->multiplied ? 8 : 0);
        t->multiplying >>= 8;
    }
}

FLAT void add_reply(Replies *replies, uint64_t due, unsigned warp, unsigned beats) {
    unsigned index = replies->tail++ % RING;
    replies->at[index].due = due;
    replies->at[index].warp = warp;
    replies->at[index].beats = beats;
}

FLAT bool send_pass(Timing *t, const MemoryRequest *request) {
    MemoryPath *m = &t->memory;
    unsigned pass = request->passes[request->served];
    if (pass >= PASS_SRAM) {
        if (m->banks_free > t->now)
            return false;
        m->banks_free = t->now + pass - PASS_SRAM;
        if (request->has_reply)
            add_reply(&m->sram, m->banks_free + SRAM_LATENCY, request->warp, 0);
        return true;
    }
    if (m->dram_free > t->now || (request->has_reply && m->load_beats + pass > LOAD_BEATS))
        return false;
    m->dram_free = t->now + (!request->has_reply && pass == 2 ? 3 : 2);
    t->sim->kernel.counters.dram_beats += pass;
    if (request->has_reply) {
        m->load_beats += pass;
        add_reply(&m->dram, t->now + DRAM_LATENCY + pass, request->warp, pass);
    }
    return true;
}

/* A request with passes left goes round again, ahead of new ones. */
FLAT void advance_coalescer(Timing *t) {
    MemoryPath *m = &t->memory;
    unsigned entering = m->stages >> 24;
    if (entering != NONE) {
        MemoryRequest *request = &m->requests[entering - 1];
        if (!send_pass(t, request))
            return;
        if (++request->served == request->count) {
            m->used &= ~(1ull << (entering - 1));
            entering = NONE;
        }
    }
    if (entering == NONE && m->head != m->tail)
        entering = m->queue[m->head++ % REQUEST_QUEUE];
    m->stages = m->stages << 8 | entering;
}

static void scan_barriers(Timing *t) {
    BarrierScan *scan = &t->scan;
    Kernel *kernel = &t->sim->kernel;
    if (scan->state == SCAN_SNAPSHOT) {
        *scan = (BarrierScan){.snapshot = kernel->waiting, .state = SCAN_TEST};
    } else if (scan->state == SCAN_TEST && !scan->snapshot) {
        scan->state = SCAN_SNAPSHOT;
    } else if (scan->state == SCAN_TEST) {
        scan->releasing = cudac2c_sim_release(t->sim, scan->slot, scan->snapshot);
        scan->snapshot &= ~cudac2c_sim_warps_of(kernel, scan->slot++);
        scan->warps_left = kernel->warps_per_block;
        scan->state = SCAN_RELEASE;
    } else {
        unsigned warp = scan->slot * kernel->warps_per_block - scan->warps_left;
        wake(t, warp < WARPS ? scan->releasing & 1ull << warp : 0, 1);
        if (--scan->warps_left == 0)
            scan->state = SCAN_TEST;
    }
}

/* Runs the warp's next instructions. False if the first is for memory, whose queue is full. */
FLAT bool run_batch(Timing *t, Warp *warp, Batch *batch) {
    MemoryPath *m = &t->memory;
    unsigned index = lowest(~m->used);
    MemoryRequest *request = &m->requests[index];
    bool is_for_memory = instruction_at(t->sim, warp->pc)->unit == UNIT_MEMORY;
    if (is_for_memory && m->tail - m->head == REQUEST_QUEUE)
        return false;
    batch->next = 0;
    batch->count = cudac2c_sim_execute(t->sim, warp, BATCH, &(Trace){batch->units, request});
    t->last_issue = t->now;
    if (!is_for_memory)
        return true;
    request->warp = warp->number;
    request->served = 0;
    m->used |= 1ull << index;
    m->queue[m->tail++ % REQUEST_QUEUE] = index + 1;
    m->awaited[warp->number] = request->has_reply ? request->count : 0;
    if (!request->has_reply)
        batch->units[0] = UNIT_NONE;
    return true;
}

/* False if the unit cannot take it. */
FLAT bool occupy(Timing *t, unsigned unit, unsigned warp, bool can_multiply) {
    uint64_t self = 1ull << warp;
    if (unit <= UNIT_WRITE) {
        t->is_writing = unit == UNIT_WRITE;
        wake(t, self, TO_READY + unit);
    } else if (unit == UNIT_MULTIPLIER) {
        t->multiplying |= can_multiply ? (warp + 1) << 24 : 0;
        return can_multiply;
    } else if (unit == UNIT_DIVIDER) {
        if (t->dividing)
            return false;
        t->dividing = self;
        t->divided_at = t->now + DIVIDE_CYCLES;
    } else if (unit > UNIT_FPU) {
        t->floating[(t->now + unit - UNIT_FPU) % RING] |= self;
        t->floats++;
    }
    return true;
}

FLAT void issue(Timing *t, unsigned number, bool can_multiply) {
    Batch *batch = &t->batches[number];
    Warp *warp = &t->sim->warps[number];
    bool is_new = batch->next == batch->count;
    if ((is_new && !run_batch(t, warp, batch)) ||
        !occupy(t, batch->units[batch->next], number, can_multiply)) {
        t->sim->kernel.counters.retries++;
        wake(t, 1ull << number, TO_READY);
        return;
    }
    batch->next++;
    if (is_new && !warp->active) { /* it waits or has ended, so nothing is to wake it */
        for (unsigned cycle = 0; cycle < 4; cycle++)
            t->waking[cycle] &= ~(1ull << number);
        wake(t, cudac2c_sim_refill(t->sim, warp->slot), TO_READY);
    }
}

/* Nothing else in the machine takes this long. */
enum { SILENCE = 1 << 16 };

static void check_progress(Cudac2cSim *sim, uint64_t now, uint64_t last_issue) {
    const Warp *running = NULL;
    for (uint64_t left = sim->kernel.live; left && !running; left &= left - 1)
        running = sim->warps[lowest(left)].active ? &sim->warps[lowest(left)] : NULL;
    if (running && now >= sim->options.cycle_limit)
        cudac2c_sim_stop_runaway(sim, running);
    if (!running && now - last_issue > SILENCE)
        cudac2c_sim_stop_deadlock(sim);
}

VECTORIZED static void run_cycles(Cudac2cSim *sim) {
    Timing timing = {.sim = sim, .ready = sim->kernel.live}, *t = &timing;
    for (; sim->kernel.live; t->now++) {
        bool can_multiply = t->multiplied <= 0xff; /* its queue was not full as the cycle began */
        resume(t);
        advance_arithmetic(t, can_multiply);
        if (t->memory.used)
            advance_coalescer(t);
        if (sim->kernel.waiting || t->scan.state != SCAN_SNAPSHOT)
            scan_barriers(t);
        schedule(t);
        unsigned executing = t->pipeline & 0xff;
        t->pipeline >>= 8;
        if (executing != NONE)
            issue(t, executing - 1, can_multiply);
        if (t->now % 1024 == 0)
            check_progress(sim, t->now, t->last_issue);
    }
    sim->kernel.counters.cycles = t->now;
    /* Stores that are still on their way count too. */
    for (uint64_t left = t->memory.used; left; left &= left - 1) {
        const MemoryRequest *request = &t->memory.requests[lowest(left)];
        for (unsigned i = request->served; i < request->count; i++)
            sim->kernel.counters.dram_beats +=
                request->passes[i] < PASS_SRAM ? request->passes[i] : 0;
    }
}

void cudac2c_sim_run_timed(Cudac2cSim *sim) {
    run_cycles(sim);
}
