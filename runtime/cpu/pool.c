/* One mutex guards the tasks and the threads. The atomics are only hints, for threads that spin.
 *
 * Waking a thread costs more than a small kernel does. So an idle worker spins for a while before
 * it sleeps, and lets an offer stand for a moment, in case its maker comes to wait for it. */
#include "runtime/cpu/pool.h"

#include "runtime/api/call.h"
#include "runtime/cpu/thread.h"

#include <sched.h>
#include <stdlib.h>

enum {
    SPIN_TIME = 200 * MICROSECOND,
    OFFER_TIME = MICROSECOND,
    IDLE_LIFETIME = SECOND, /* else the workers would outlive a `main` that calls pthread_exit */
    TURN_TIME = MILLISECOND,
    STALL_TIME = 50 * MILLISECOND,
    TIGHT_POLL_GAP = 5 * MICROSECOND,
    TIGHT_POLLS = 64,
    NAP_TIME = 100 * MICROSECOND,
    WAKES_AT_ONCE = 4, /* each of them wakes more */
    SERVER_BITS = 8,
    WARM_CANDIDATES = 8,
};

typedef TAILQ_HEAD(TaskList, Task) TaskList;

/* Threads of one kind. */
typedef struct {
    pthread_cond_t wake;
    size_t count;
    size_t alert; /* idle, but sure to look for a task without being woken */
    size_t asleep, wakes_owed;
} Crew;

typedef struct Waiter {
    const Task *goal;
    pthread_cond_t wake;
    bool is_spinning, is_asleep;
    LIST_ENTRY(Waiter) link;
} Waiter;

typedef struct {
    pthread_mutex_t mutex;
    size_t size;
    uint64_t serial;
    TaskList offers[URGENCIES], calls;
    size_t seats;          /* how many more threads the offered tasks could use */
    size_t computing;      /* threads */
    size_t workers_busy;   /* those of them that are workers */
    size_t startable;      /* compute tasks that await no other, and are not done */
    uint64_t last_call_at; /* when one was last started */
    bool holds_calls;
    Crew workers, callers;
    LIST_HEAD(, Waiter) waiters;
    size_t waiters_asleep;
} Pool;

static Pool pool = {PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};

static struct {
    /* Odd while there is both a seat and a processor. It grows whenever that changes. */
    _Alignas(CACHE_LINE) atomic_uint offer;
    atomic_uint finished; /* tasks */
    _Alignas(CACHE_LINE) atomic_uint top_urgency;
} hints;

static _Thread_local const Task *running;

static void lock(void) {
    pthread_mutex_lock(&pool.mutex);
}

static bool has_offer(void) {
    return pool.seats > 0 && pool.computing < pool.size;
}

static unsigned peek(const atomic_uint *hint) {
    return atomic_load_explicit(hint, memory_order_relaxed);
}

static void post(atomic_uint *hint, unsigned value) {
    if (peek(hint) != value)
        atomic_store_explicit(hint, value, memory_order_relaxed);
}

/* 0 if nothing is offered. */
static unsigned top_urgency(void) {
    unsigned urgency = URGENCIES - 1;
    while (urgency > 0 && TAILQ_EMPTY(&pool.offers[urgency]))
        urgency--;
    return urgency;
}

static void post_hints(void) {
    unsigned offer = peek(&hints.offer);
    post(&hints.offer, offer + (offer % 2 != has_offer()));
    post(&hints.top_urgency, top_urgency());
}

static void unlock(void) {
    post_hints();
    pthread_mutex_unlock(&pool.mutex);
}

/* A child process has none of its parent's threads. */
static void forget_threads(void) {
    pool.mutex = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    pool.workers = pool.callers = (Crew){PTHREAD_COND_INITIALIZER};
    pool.computing = pool.workers_busy = pool.waiters_asleep = 0;
    LIST_INIT(&pool.waiters);
}

static void start_pool(void) {
    pool.size = cudac2c_count_processors();
    cudac2c_stay_loaded(&pool);
    for (size_t i = 0; i < URGENCIES; i++)
        TAILQ_INIT(&pool.offers[i]);
    TAILQ_INIT(&pool.calls);
    pool.workers = pool.callers = (Crew){PTHREAD_COND_INITIALIZER};
    pthread_atfork(lock, unlock, forget_threads);
}

size_t cudac2c_pool_size(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_pool);
    return pool.size;
}

/* Tasks. */

void *cudac2c_new_task(TaskKind kind, size_t bytes) {
    Task *task = cudac2c_new(bytes);
    task->kind = kind;
    task->width = 1;
    atomic_init(&task->references, 1);
    return task;
}

Task *cudac2c_keep_task(Task *task) {
    if (task)
        atomic_fetch_add_explicit(&task->references, 1, memory_order_relaxed);
    return task;
}

void cudac2c_drop_task(Task *task) {
    if (task && atomic_fetch_sub(&task->references, 1) == 1)
        free(task);
}

/* Keeps the task on offer just while another thread could join it. */
static void set_threads(Task *task, size_t threads) {
    TaskList *offers = &pool.offers[task->urgency];
    bool is_wanted = !task->is_exhausted && threads < task->width;
    if (task->is_offered)
        pool.seats -= task->width - task->threads;
    if (is_wanted)
        pool.seats += task->width - threads;
    if (task->is_offered && !is_wanted)
        TAILQ_REMOVE(offers, task, offer);
    else if (!task->is_offered && is_wanted && task->threads > 0)
        TAILQ_INSERT_HEAD(offers, task, offer);
    else if (!task->is_offered && is_wanted)
        TAILQ_INSERT_TAIL(offers, task, offer);
    task->is_offered = is_wanted;
    task->threads = threads;
}

static void enter_lane(Task *task) {
    Lane *lane = task->lane;
    if (lane && lane->first) {
        Task *ahead = lane->first;
        while (ahead->next && ahead->next->urgency >= task->urgency)
            ahead = ahead->next;
        task->next = ahead->next;
        ahead->next = task;
        return;
    }
    if (lane)
        lane->first = task;
    set_threads(task, 0);
}

static void leave_lane(const Task *task) {
    if (task->lane && (task->lane->first = task->next))
        set_threads(task->next, 0);
}

static void *make_calls(void *unused);

static void rouse(Crew *crew, void *(*body)(void *)) {
    crew->alert++;
    if (crew->asleep > 0) {
        crew->asleep--;
        crew->wakes_owed++;
        pthread_cond_signal(&crew->wake);
    } else {
        crew->count++;
        cudac2c_start_thread(body);
    }
}

/* Each caller that takes a call sees to the next. */
static void rouse_caller(void) {
    if (!TAILQ_EMPTY(&pool.calls) && !pool.holds_calls && pool.callers.alert == 0)
        rouse(&pool.callers, make_calls);
}

/* Notes that one of those that the task follows is done. A marker may then join `finished`. */
static void advance(Task *task, Task **finished) {
    if (--task->awaited > 0)
        return;
    switch (task->kind) {
    case TASK_MARKER:
        task->done_at = cudac2c_now();
        task->next = *finished;
        *finished = task;
        break;
    case TASK_COMPUTE:
        pool.startable++;
        enter_lane(task);
        break;
    case TASK_CALL:
        pool.last_call_at = cudac2c_now();
        TAILQ_INSERT_TAIL(&pool.calls, task, offer);
        rouse_caller();
        break;
    }
}

static void wake_waiters(void) {
    Waiter *waiter;
    LIST_FOREACH(waiter, &pool.waiters, link) {
        if (waiter->is_asleep && waiter->goal->is_done) {
            waiter->is_asleep = false;
            pool.waiters_asleep--;
            pthread_cond_signal(&waiter->wake);
        }
    }
}

/* Ends a list of tasks, and the markers that only they held back. */
static void finish(Task *finished) {
    while (finished) {
        Task *task = finished;
        finished = task->next;
        free(task->owned);
        atomic_store_explicit(&task->is_done, true, memory_order_release);
        if (task->follower)
            advance(task->follower, &finished);
        for (size_t i = 0; i < task->more_count; i++)
            advance(task->more_followers[i], &finished);
        free((void *)task->more_followers);
        cudac2c_drop_task(task);
    }
    post(&hints.finished, peek(&hints.finished) + 1);
    wake_waiters();
}

static void follow(Task *task, Task *earlier) {
    task->awaited++;
    if (!earlier->follower) {
        earlier->follower = task;
        return;
    }
    size_t count = earlier->more_count++;
    if ((count & (count - 1)) == 0)
        earlier->more_followers =
            cudac2c_resize((void *)earlier->more_followers, 2 * count + 1, sizeof(task));
    earlier->more_followers[count] = task;
}

/* Computing. */

static bool precedes(const Task *task, const Task *goal) {
    return task->serial <= goal->serial &&
           (task->queue == goal->queue || task->group & goal->covers);
}

/* The next task for a thread that awaits `goal`, or for a worker if that is NULL. */
static Task *find_task(const Task *goal) {
    Task *task = has_offer() ? TAILQ_FIRST(&pool.offers[top_urgency()]) : NULL;
    while (task && goal && !precedes(task, goal))
        task = TAILQ_NEXT(task, offer);
    return task;
}

/* Where to note which thread last served the task's queue. Queues may share a place. */
static const void **server_of(const Task *task) {
    static const void *servers[1 << SERVER_BITS];
    return &servers[(uintptr_t)task->queue * UINT64_C(0x9E3779B97F4A7C15) >> (64 - SERVER_BITS)];
}

/* Of the newest few offers, one whose queue's data is in this thread's cache; or NULL. */
static Task *find_warm_task(const Task *goal, unsigned urgency, const void *self) {
    Task *task = TAILQ_LAST(&pool.offers[urgency], TaskList);
    for (int i = 0; task && i < WARM_CANDIDATES; i++, task = TAILQ_PREV(task, TaskList, offer))
        if (*server_of(task) == self && (!goal || precedes(task, goal)))
            return task;
    return NULL;
}

/* As find_task, but the oldest offer gets a turn only now and then while there are warm ones. */
static Task *choose_task(const Task *goal) {
    static _Thread_local uint64_t next_turn;
    Task *task = find_task(goal);
    if (task && TAILQ_NEXT(task, offer)) {
        uint64_t now = cudac2c_now();
        Task *warm = now < next_turn ? find_warm_task(goal, task->urgency, &next_turn) : NULL;
        next_turn = warm ? next_turn : now + TURN_TIME;
        task = warm ? warm : task;
    }
    if (task)
        *server_of(task) = &next_turn;
    return task;
}

static void *work(void *unused);

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Has up to `most` threads on their way to the open seats. */
static void rouse_workers(size_t most) {
    if (!has_offer())
        return;
    size_t wanted = least(most, least(pool.seats, pool.size - pool.computing));
    const Waiter *waiter;
    LIST_FOREACH(waiter, &pool.waiters, link)
        wanted -= wanted > 0 && waiter->is_spinning && find_task(waiter->goal);
    while (pool.workers.alert < wanted && (pool.workers.asleep || pool.workers.count < pool.size))
        rouse(&pool.workers, work);
}

static bool run_unlocked(Task *task) {
    const Task *outer = running;
    running = task;
    unlock();
    bool is_exhausted = task->run(task);
    lock();
    running = outer;
    return is_exhausted;
}

static void join(Task *task) {
    pool.computing++;
    set_threads(task, task->threads + 1);
    rouse_workers(WAKES_AT_ONCE);
    bool is_exhausted = run_unlocked(task);
    pool.computing--;
    task->is_exhausted |= is_exhausted;
    set_threads(task, task->threads - 1);
    if (!task->is_exhausted || task->threads > 0)
        return;
    pool.startable--;
    leave_lane(task);
    task->next = NULL;
    finish(task);
}

bool cudac2c_pool_should_yield(const Task *task) {
    return peek(&hints.top_urgency) > task->urgency;
}

bool cudac2c_pool_is_running(TaskKind kind) {
    return running && running->kind == kind;
}

/* The pool's threads. Each starts alert. */

/* True, and alert, if the thread is wanted again. */
static bool sleep_in(Crew *crew) {
    post_hints();
    crew->asleep++;
    while (!crew->wakes_owed && cudac2c_wait_at_most(&crew->wake, &pool.mutex, IDLE_LIFETIME))
        continue;
    if (crew->wakes_owed > 0) {
        crew->wakes_owed--;
        return true;
    }
    crew->asleep--;
    crew->count--;
    return false;
}

/* Returns when one offer has stood for a moment, or none has come for a while. */
static void watch_offers(void) {
    unsigned seen = peek(&hints.offer);
    for (uint64_t since = cudac2c_now();;) {
        sched_yield();
        unsigned offer = peek(&hints.offer);
        uint64_t now = cudac2c_now();
        if (offer != seen)
            since = now;
        else if (now - since > (offer % 2 ? OFFER_TIME : SPIN_TIME))
            return;
        seen = offer;
    }
}

/* The host needs a processor too, unless it sleeps. If there is only one, they share it. */
static bool may_spin(void) {
    size_t awake = pool.workers_busy + pool.workers.alert;
    return awake == 0 || awake + (pool.waiters_asleep == 0) < pool.size;
}

/* True, and alert, if the worker is to look for a task. */
static bool idle(void) {
    if (!may_spin())
        return sleep_in(&pool.workers);
    pool.workers.alert++;
    unlock();
    watch_offers();
    bool saw_offer = peek(&hints.offer) % 2;
    lock();
    if (saw_offer || has_offer())
        return true;
    pool.workers.alert--;
    return sleep_in(&pool.workers);
}

static void *work(void *unused) {
    lock();
    do {
        pool.workers.alert--;
        pool.workers_busy++;
        for (Task *task; (task = choose_task(NULL));)
            join(task);
        pool.workers_busy--;
    } while (idle());
    unlock();
    return unused;
}

static void *make_calls(void *unused) {
    lock();
    do {
        for (Task *task; !pool.holds_calls && (task = TAILQ_FIRST(&pool.calls));) {
            TAILQ_REMOVE(&pool.calls, task, offer);
            pool.callers.alert--;
            rouse_caller();
            run_unlocked(task);
            pool.callers.alert++;
            finish(task);
            rouse_workers(1);
        }
        pool.callers.alert--;
    } while (sleep_in(&pool.callers));
    unlock();
    return unused;
}

/* The host's threads. */

static void add_task(Task *task, Task *const *after, size_t count) {
    Task *finished = NULL;
    task->serial = ++pool.serial;
    task->awaited = 1;
    for (size_t i = 0; i < count; i++)
        if (after[i] && !after[i]->is_done)
            follow(task, after[i]);
    advance(cudac2c_keep_task(task), &finished);
    if (finished)
        finish(finished);
}

void cudac2c_pool_submit(Task *task, Task *const *after, size_t count, bool is_awaited) {
    cudac2c_pool_size();
    lock();
    add_task(task, after, count);
    if (!is_awaited)
        rouse_workers(1);
    unlock();
}

/* A sanitizer sees the mutex in any build of the runtime, and the atomics only in its own. */
bool cudac2c_pool_is_done(const Task *task) {
    if (task && !task->is_done)
        return false;
    lock();
    pthread_mutex_unlock(&pool.mutex);
    return true;
}

void cudac2c_pool_note_poll(void) {
    static _Thread_local uint64_t last;
    static _Thread_local unsigned streak;
    streak = cudac2c_now() - last < TIGHT_POLL_GAP ? streak + 1 : 0;
    if (streak > 0 && streak % TIGHT_POLLS == 0) {
        lock();
        bool is_crowded = pool.computing + pool.seats >= pool.size;
        unlock();
        if (is_crowded)
            cudac2c_sleep(NAP_TIME);
        else
            sched_yield();
    }
    last = cudac2c_now();
}

/* False if nothing happened for a while. */
static bool spin(Waiter *waiter) {
    waiter->is_spinning = true;
    rouse_workers(1);
    post_hints();
    unsigned finished = peek(&hints.finished), offer = peek(&hints.offer);
    unlock();
    bool has_news = false;
    for (uint64_t since = cudac2c_now(); !has_news && cudac2c_now() - since < SPIN_TIME;) {
        sched_yield();
        has_news = peek(&hints.finished) != finished || peek(&hints.offer) != offer;
    }
    lock();
    waiter->is_spinning = false;
    return has_news || waiter->goal->is_done;
}

static void sleep_until_done(Waiter *waiter, Patience patience) {
    rouse_workers(WAKES_AT_ONCE);
    post_hints();
    waiter->is_asleep = true;
    pool.waiters_asleep++;
    if (patience == WAIT_ALWAYS)
        pthread_cond_wait(&waiter->wake, &pool.mutex);
    else
        cudac2c_wait_at_most(&waiter->wake, &pool.mutex, STALL_TIME);
    pool.waiters_asleep -= waiter->is_asleep;
    waiter->is_asleep = false;
}

static bool is_stalled(void) {
    return pool.startable == 0 && cudac2c_now() - pool.last_call_at > STALL_TIME;
}

/* If `insists`, the goal goes ahead of more urgent tasks, which may be waiting for its maker. */
static void await(Task *goal, Patience patience, bool insists) {
    Waiter waiter = {goal, PTHREAD_COND_INITIALIZER};
    LIST_INSERT_HEAD(&pool.waiters, &waiter, link);
    while (!goal->is_done && !(patience == WAIT_UNLESS_STALLED && is_stalled())) {
        Task *task = insists && goal->is_offered ? goal : choose_task(goal);
        if (task)
            join(task);
        else if (pool.computing >= pool.size || !spin(&waiter))
            sleep_until_done(&waiter, patience);
    }
    LIST_REMOVE(&waiter, link);
    pthread_cond_destroy(&waiter.wake);
}

void cudac2c_pool_wait(Task *task, Patience patience) {
    lock();
    pool.holds_calls &= patience == WAIT_UNLESS_STALLED;
    rouse_caller();
    if (task)
        await(task, patience, false);
    rouse_workers(1);
    unlock();
}

void cudac2c_pool_run_nested(Task *task) {
    lock();
    task->queue = task;
    task->urgency = URGENCIES - 1;
    pool.computing--;
    add_task(task, NULL, 0);
    await(task, WAIT_ALWAYS, true);
    pool.computing++;
    unlock();
}

bool cudac2c_pool_drain(unsigned seconds) {
    uint64_t deadline = cudac2c_now() + (uint64_t)seconds * SECOND;
    lock();
    pool.holds_calls = true;
    while (pool.startable > 0 && cudac2c_now() < deadline) {
        unlock();
        cudac2c_sleep(NAP_TIME);
        lock();
    }
    bool is_drained = pool.startable == 0;
    unlock();
    return is_drained;
}
