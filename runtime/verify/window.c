#include "runtime/verify/window.h"

#include "runtime/reference/block.h"
#include "runtime/verify/verdict.h"

/* A window grows by steps, each of which shows that the run is not hanging. */
enum { STEP_BYTES = 4096 };

static bool is_guessing;
static Retraction retraction;
static Site **shared_sites; /* those with a window on shared memory */
static size_t shared_count, shared_capacity;

void cudac2c_begin_windows(bool may_guess) {
    is_guessing = may_guess;
    retraction = RETRACTED_NONE;
    cudac2c_close_shared_windows();
}

void cudac2c_close_shared_windows(void) {
    while (shared_count)
        shared_sites[--shared_count]->window_steps = 0;
}

static _Noreturn void retract(Retraction what) {
    retraction = what;
    cudac2c_fail(cudaErrorLaunchFailure, NULL, "must run again");
}

void cudac2c_retract_guess(Watch *watch) {
    watch->needs_history = true;
    retract(RETRACTED_ONE);
}

void cudac2c_stop_guessing(void) {
    if (is_guessing)
        retract(RETRACTED_ALL);
}

Retraction cudac2c_retraction(void) {
    return retraction;
}

/* Whether the running block has written every byte. The search goes on from where it stopped. */
static bool is_all_set(Watch *watch) {
    uint32_t start = cudac2c_ordering.block_start;
    if (watch->set_in != start)
        watch->set_bytes = 0;
    watch->set_in = start;
    while (watch->pages && watch->set_bytes < watch->size) {
        const Page *page = watch->pages[watch->set_bytes / PAGE_BYTES];
        if (!page || write_at(page, watch->set_bytes)->epoch < start)
            break;
        watch->set_bytes += (size_t)1 << page->shift;
    }
    return watch->set_bytes >= watch->size;
}

static bool guess(Site *site) {
    Watch *watch = site->watch;
    if (!is_guessing || watch->needs_history || watch->written_at >= horizon_of(watch))
        return false;
    if (watch->kind == WATCH_SHARED && !is_all_set(watch))
        return false;
    if (watch->kind == WATCH_SHARED && !site->window_steps) {
        if (shared_count == shared_capacity) {
            shared_capacity = 2 * shared_capacity + 64;
            shared_sites = cudac2c_resize((void *)shared_sites, shared_capacity, sizeof site);
        }
        shared_sites[shared_count++] = site;
    }
    watch->guessed_at = cudac2c_ordering.epoch;
    return true;
}

/* Makes the object's range of windows cover these bytes. */
static void extend_range(Watch *watch, size_t offset, size_t size) {
    size_t start = offset / STEP_BYTES * STEP_BYTES;
    size_t end = (offset + size + STEP_BYTES - 1) / STEP_BYTES * STEP_BYTES;
    end = end < watch->size ? end : watch->size;
    if (start < watch->window_start || end > watch->window_end)
        cudac2c_note_progress();
    if (start < watch->window_start || !watch->window_end)
        watch->window_start = start;
    if (end > watch->window_end)
        watch->window_end = end;
}

bool cudac2c_open_window(Site *site, size_t offset, size_t size, bool keeps_history) {
    Watch *watch = site->watch;
    if (keeps_history && watch->kind != WATCH_UNCHECKED && !guess(site)) {
        site->refused_at = cudac2c_ordering.barrier;
        return false;
    }
    extend_range(watch, offset, size);
    site->window = (uintptr_t)watch->base + watch->window_start;
    site->window_steps =
        (watch->window_end - watch->window_start - size) / (site->low_bits + 1) + 1;
    return true;
}
