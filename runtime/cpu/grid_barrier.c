#include "runtime/cpu/grid_barrier.h"

bool cudac2c_meet_at(GridBarrier *barrier) {
    pthread_mutex_lock(&barrier->lock);
    uint64_t goal = (barrier->arrivals++ / barrier->blocks + 1) * barrier->blocks;
    if (barrier->arrivals == goal)
        pthread_cond_broadcast(&barrier->changed);
    while (barrier->arrivals < goal && !barrier->is_abandoned)
        pthread_cond_wait(&barrier->changed, &barrier->lock);
    bool has_met = barrier->arrivals >= goal;
    pthread_mutex_unlock(&barrier->lock);
    return has_met;
}

void cudac2c_abandon(GridBarrier *barrier) {
    pthread_mutex_lock(&barrier->lock);
    barrier->is_abandoned = true;
    pthread_cond_broadcast(&barrier->changed);
    pthread_mutex_unlock(&barrier->lock);
}
