/* libcu++'s barrier, pipeline and memcpy_async, for device code. Each copy is done at once, so a
 * thread waits only for other threads. <cuda/barrier> includes the standard headers for it. */
#ifndef CUDAC2C_DEVICE_PIPELINES_H
#define CUDAC2C_DEVICE_PIPELINES_H

#include "split_barrier.h"

namespace cuda {

enum thread_scope {
    thread_scope_system,
    thread_scope_device,
    thread_scope_block,
    thread_scope_thread = 10
};

template <size_t Alignment>
struct aligned_size_t {
    static constexpr size_t align = Alignment;
    size_t value;

    CUDAC2C_ANYWHERE constexpr explicit aligned_size_t(size_t bytes) : value(bytes) {}
    CUDAC2C_ANYWHERE constexpr operator size_t() const {
        return value;
    }
};

template <thread_scope Scope, class Completion = cudac2c::NoCompletion>
class barrier {
  public:
    typedef uint64_t arrival_token;

    barrier() = default;
    barrier(const barrier &) = delete;
    barrier &operator=(const barrier &) = delete;
    CUDAC2C_WRAPPER barrier(ptrdiff_t count, Completion completion = Completion())
        : complete(completion) {
        counts.reset((unsigned)count);
    }

    friend CUDAC2C_WRAPPER void init(barrier *unset, ptrdiff_t count) {
        unset->counts.reset((unsigned)count);
    }
    friend CUDAC2C_WRAPPER void init(barrier *unset, ptrdiff_t count, Completion completion) {
        ::new (static_cast<void *>(unset)) barrier(count, completion);
    }
    static CUDAC2C_ANYWHERE constexpr ptrdiff_t max() {
        return (1 << 20) - 1;
    }

    CUDAC2C_WRAPPER arrival_token arrive(ptrdiff_t count = 1) {
        return counts.arrive((unsigned)count, complete);
    }
    CUDAC2C_WRAPPER void wait(arrival_token &&token) const {
        counts.wait((unsigned)token);
    }
    CUDAC2C_WRAPPER void wait_parity(bool parity) const {
        counts.wait(parity, 1);
    }
    CUDAC2C_WRAPPER void arrive_and_wait() {
        wait(arrive());
    }
    CUDAC2C_WRAPPER void arrive_and_drop() {
        counts.drop();
        arrive();
    }

  private:
    cudac2c::SplitBarrier counts;
    Completion complete;
};

enum class pipeline_role { producer, consumer };

} // namespace cuda

namespace cudac2c {

/* The counts only grow, so no thread has to reset a stage for its next batch. */
struct PipelineStage {
    unsigned commits, releases;
};

struct PipelineMembers {
    unsigned producers, consumers, remaining;
};

/* A thread's place in the ring of stages. */
struct PipelineCursor {
    unsigned stage, lap;

    CUDAC2C_WRAPPER void advance(unsigned stages) {
        stage = stage + 1 == stages ? 0 : stage + 1;
        lap += stage == 0;
    }
};

CUDAC2C_WRAPPER void await_count(unsigned *count, unsigned goal) {
    while ((int)(atomicAdd(count, 0u) - goal) < 0) {
    }
    __threadfence();
}

CUDAC2C_WRAPPER void raise_count(unsigned *count) {
    __threadfence();
    atomicAdd(count, 1u);
}

/* Whole elements where it can, so that hardware keeps its arrays' types. */
template <class T>
CUDAC2C_WRAPPER void copy_share(T *to, const T *from, size_t bytes, size_t rank, size_t threads) {
    size_t count = bytes / sizeof(T);
    for (size_t i = rank; i < count; i += threads)
        to[i] = from[i];
    if (bytes % sizeof(T) != 0 && rank == 0)
        memcpy(to + count, from + count, bytes % sizeof(T));
}
CUDAC2C_WRAPPER void copy_share(void *to, const void *from, size_t bytes, size_t rank,
                                size_t threads) {
    copy_share((unsigned char *)to, (const unsigned char *)from, bytes, rank, threads);
}

} // namespace cudac2c

namespace cuda {

template <thread_scope Scope, uint8_t Stages>
struct pipeline_shared_state {
    cudac2c::PipelineMembers members;
    cudac2c::PipelineStage stages[Stages];
};

template <thread_scope Scope>
class pipeline {
  public:
    template <uint8_t Stages>
    CUDAC2C_WRAPPER explicit pipeline(pipeline_shared_state<Scope, Stages> *state)
        : members(&state->members), stages(state->stages), stage_count(Stages) {}
    pipeline(pipeline &&) = default;

    CUDAC2C_WRAPPER void producer_acquire() {
        cudac2c::await_count(&stages[head.stage].releases, head.lap * members->consumers);
    }
    CUDAC2C_WRAPPER void producer_commit() {
        cudac2c::raise_count(&stages[head.stage].commits);
        head.advance(stage_count);
    }
    CUDAC2C_WRAPPER void consumer_wait() {
        cudac2c::await_count(&stages[tail.stage].commits, (tail.lap + 1) * members->producers);
    }
    CUDAC2C_WRAPPER void consumer_release() {
        cudac2c::raise_count(&stages[tail.stage].releases);
        tail.advance(stage_count);
    }
    /* True for the last thread to leave. */
    CUDAC2C_WRAPPER bool quit() {
        __threadfence();
        return atomicSub(&members->remaining, 1u) == 1;
    }

  private:
    cudac2c::PipelineMembers *members;
    cudac2c::PipelineStage *stages;
    unsigned stage_count;
    cudac2c::PipelineCursor head = {}, tail = {};
};

template <>
class pipeline<thread_scope_thread> {
  public:
    CUDAC2C_WRAPPER void producer_acquire() {}
    CUDAC2C_WRAPPER void producer_commit() {}
    CUDAC2C_WRAPPER void consumer_wait() {}
    CUDAC2C_WRAPPER void consumer_release() {}
    CUDAC2C_WRAPPER bool quit() {
        return true;
    }
};

CUDAC2C_WRAPPER pipeline<thread_scope_thread> make_pipeline() {
    return pipeline<thread_scope_thread>();
}

/* The first barrier lets every thread finish with an earlier pipeline in the same state. */
template <class Group, thread_scope Scope, uint8_t Stages>
CUDAC2C_WRAPPER pipeline<Scope> open_pipeline(const Group &group,
                                              pipeline_shared_state<Scope, Stages> *state,
                                              unsigned producers, unsigned consumers) {
    group.sync();
    if (group.thread_rank() == 0) {
        state->members = {producers, consumers, (unsigned)group.size()};
        for (unsigned i = 0; i < Stages; i++)
            state->stages[i] = {0, 0};
    }
    group.sync();
    return pipeline<Scope>(state);
}

template <class Group, thread_scope Scope, uint8_t Stages>
CUDAC2C_WRAPPER pipeline<Scope> make_pipeline(const Group &group,
                                              pipeline_shared_state<Scope, Stages> *state) {
    return open_pipeline(group, state, group.size(), group.size());
}

template <class Group, thread_scope Scope, uint8_t Stages>
CUDAC2C_WRAPPER pipeline<Scope>
make_pipeline(const Group &group, pipeline_shared_state<Scope, Stages> *state, size_t producers) {
    return open_pipeline(group, state, producers, group.size() - producers);
}

template <class Group, thread_scope Scope, uint8_t Stages>
CUDAC2C_WRAPPER pipeline<Scope>
make_pipeline(const Group &group, pipeline_shared_state<Scope, Stages> *state, pipeline_role role) {
    pipeline<Scope> made = open_pipeline(group, state, 0, 0);
    if (role == pipeline_role::producer)
        atomicAdd(&state->members.producers, 1u);
    else
        atomicAdd(&state->members.consumers, 1u);
    group.sync();
    return made;
}

template <uint8_t Prior>
CUDAC2C_WRAPPER void pipeline_consumer_wait_prior(pipeline<thread_scope_thread> &) {}

template <thread_scope Scope, class Completion>
CUDAC2C_WRAPPER void pipeline_producer_commit(pipeline<thread_scope_thread> &,
                                              barrier<Scope, Completion> &) {}

enum class async_contract_fulfillment { none, async };

/* `Meeting` is a barrier or a pipeline. */
template <class To, class From, class Meeting>
CUDAC2C_WRAPPER async_contract_fulfillment memcpy_async(To *to, From *from, size_t bytes,
                                                        Meeting &) {
    memcpy(to, from, bytes);
    return async_contract_fulfillment::none;
}

template <class Group, class To, class From, class Meeting>
CUDAC2C_WRAPPER async_contract_fulfillment memcpy_async(const Group &group, To *to, From *from,
                                                        size_t bytes, Meeting &) {
    cudac2c::copy_share(to, from, bytes, group.thread_rank(), group.size());
    return async_contract_fulfillment::none;
}

} // namespace cuda

#endif
