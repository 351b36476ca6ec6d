/* Reads that need no history, because nothing that could race with them writes their object.
 *
 * That is a guess, made for a global object that the launch has not written yet, and for a shared
 * one that is all set and has not been written since the last barrier. A site then gets a window,
 * through which its kernel reads without a call. A write that proves a guess wrong stops the run,
 * which starts again and keeps that object's history. So no race is missed. */
#ifndef RUNTIME_VERIFY_WINDOW_H
#define RUNTIME_VERIFY_WINDOW_H

#include "runtime/verify/ordering.h"

/* Starts a run of the reference. */
void cudac2c_begin_windows(bool may_guess);
/* For a plain read that is within `site`'s object. False if the read must enter the history. */
bool cudac2c_open_window(Site *site, size_t offset, size_t size, bool keeps_history);
/* At each barrier and each block. */
void cudac2c_close_shared_windows(void);

/* Stops the run, since `watch` needs its history. */
_Noreturn void cudac2c_retract_guess(Watch *watch);
/* Stops the run if it may guess, before it does what cannot be undone. */
void cudac2c_stop_guessing(void);
typedef enum { RETRACTED_NONE, RETRACTED_ONE, RETRACTED_ALL } Retraction;
/* Why the last run stopped. */
Retraction cudac2c_retraction(void);

/* Accesses to `watch` before this epoch cannot race with the running thread's. */
static inline uint32_t horizon_of(const Watch *watch) {
    return watch->kind == WATCH_SHARED ? cudac2c_ordering.barrier : 1;
}

/* Precedes each write that enters the history. */
static inline void announce_write(Watch *watch) {
    if (watch->guessed_at >= horizon_of(watch))
        cudac2c_retract_guess(watch);
    watch->written_at = cudac2c_ordering.epoch;
}

#endif
