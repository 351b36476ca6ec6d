/* The barrier at which the blocks of a cooperative launch meet, each on a thread of its own. */
#ifndef RUNTIME_CPU_GRID_BARRIER_H
#define RUNTIME_CPU_GRID_BARRIER_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t blocks;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t arrivals; /* at all of its meetings so far */
    bool is_abandoned;
} GridBarrier;

#define GRID_BARRIER(blocks) {(blocks), PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER}

/* False if some block will never come. */
bool cudac2c_meet_at(GridBarrier *barrier);
/* For a block that has ended. */
void cudac2c_abandon(GridBarrier *barrier);

#endif
