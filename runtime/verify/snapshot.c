#include "runtime/verify/snapshot.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LARGE_BYTES = 1 << 20,
    FRAMES_PER_SYSTEM_CALL = 8, /* copying and comparing this many costs as much as protecting */
    MAX_PROTECTED_RUNS = 2048,  /* the system limits how many mappings a process has */
};

static size_t frame_bytes;
static struct sigaction previous_handler;
static bool is_guarding;

/* Frames are numbered from the one that holds the object's first byte. */
static size_t frame_of(const Watch *watch, size_t offset) {
    return ((uintptr_t)watch->base % frame_bytes + offset) / frame_bytes;
}

static size_t frame_count(const Watch *watch) {
    return frame_of(watch, watch->size - 1) + 1;
}

static size_t offset_of(const Watch *watch, size_t frame) {
    size_t offset = frame ? frame * frame_bytes - (uintptr_t)watch->base % frame_bytes : 0;
    return offset < watch->size ? offset : watch->size;
}

static void save_frame(Watch *watch, size_t frame) {
    size_t start = offset_of(watch, frame);
    if (!watch->saved_frames[frame])
        memcpy(watch->before + start, watch->base + start, offset_of(watch, frame + 1) - start);
    watch->saved_frames[frame] = true;
}

void cudac2c_begin_snapshot(Watch *watch, bool is_protectable) {
    watch->before = cudac2c_reserve(watch->size);
    if (!is_protectable || watch->size < LARGE_BYTES) {
        memcpy(watch->before, watch->base, watch->size);
        return;
    }
    frame_bytes = (size_t)sysconf(_SC_PAGESIZE);
    watch->saved_frames = cudac2c_scratch(frame_count(watch));
    /* These two hold other objects' bytes as well, so they are never protected. */
    save_frame(watch, 0);
    save_frame(watch, frame_count(watch) - 1);
}

void cudac2c_snapshot_page(const Page *page) {
    if (page->watch->saved_frames)
        save_frame(page->watch, frame_of(page->watch, page->offset));
}

static bool protect(const Watch *watch, size_t first, size_t end, int access) {
    return mprotect(watch->base + offset_of(watch, first), (end - first) * frame_bytes, access) ==
           0;
}

static void unprotect(const Watch *watch) {
    protect(watch, 1, frame_count(watch) - 1, PROT_READ | PROT_WRITE);
}

static void save_all_frames(Watch *watch) {
    for (size_t frame = 0, count = frame_count(watch); frame < count; frame++)
        save_frame(watch, frame);
    unprotect(watch);
}

/* Several of the target's threads can come here at once. */
static void on_fault(int signal, siginfo_t *info, void *context) {
    static atomic_flag is_busy = ATOMIC_FLAG_INIT;
    Watch *watch = cudac2c_find_watch(info->si_addr);
    if (watch && watch->saved_frames) {
        while (atomic_flag_test_and_set(&is_busy))
            ;
        save_all_frames(watch);
        atomic_flag_clear(&is_busy);
    } else if (previous_handler.sa_flags & SA_SIGINFO) {
        previous_handler.sa_sigaction(signal, info, context);
    } else {
        sigaction(SIGSEGV, &previous_handler, NULL); /* the fault will happen again */
    }
}

static size_t count_unsaved_runs(const Watch *watch) {
    size_t runs = 0;
    for (size_t frame = 1, count = frame_count(watch); frame < count; frame++)
        runs += watch->saved_frames[frame - 1] && !watch->saved_frames[frame];
    return runs;
}

static bool protect_unsaved_frames(const Watch *watch) {
    size_t runs = count_unsaved_runs(watch), count = frame_count(watch);
    if (runs > MAX_PROTECTED_RUNS || runs * FRAMES_PER_SYSTEM_CALL > count)
        return false;
    for (size_t first = 1; first < count; first++) {
        size_t end = first;
        while (!watch->saved_frames[end])
            end++;
        if (end > first && !protect(watch, first, end, PROT_READ))
            return false;
        first = end;
    }
    return true;
}

void cudac2c_guard_snapshots(void) {
    for (Watch *watch = cudac2c_all_watches(); watch; watch = watch->next) {
        if (!watch->saved_frames)
            continue;
        is_guarding = true;
        if (!protect_unsaved_frames(watch))
            save_all_frames(watch);
    }
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    if (is_guarding)
        sigaction(SIGSEGV, &action, &previous_handler);
}

void cudac2c_unguard_snapshots(void) {
    if (!is_guarding)
        return;
    for (const Watch *watch = cudac2c_all_watches(); watch; watch = watch->next)
        if (watch->saved_frames)
            unprotect(watch);
    sigaction(SIGSEGV, &previous_handler, NULL);
    is_guarding = false;
}

static void find_stray_writes_in(Watch *watch, size_t start, size_t end) {
    for (size_t at = start; at < end; at += PAGE_BYTES) {
        const Page *page = watch->pages ? watch->pages[at / PAGE_BYTES] : NULL;
        size_t size = end - at < PAGE_BYTES ? end - at : PAGE_BYTES;
        if (!(page && page->versions) && memcmp(watch->base + at, watch->before + at, size) != 0)
            cudac2c_mark_dirty(page_at(watch, at));
    }
}

void cudac2c_find_stray_writes(void) {
    for (Watch *watch = cudac2c_all_watches(); watch; watch = watch->next) {
        if (watch->before && !watch->saved_frames)
            find_stray_writes_in(watch, 0, watch->size);
        for (size_t frame = watch->saved_frames ? frame_count(watch) : 0; frame-- > 0;)
            if (watch->saved_frames[frame])
                find_stray_writes_in(watch, offset_of(watch, frame), offset_of(watch, frame + 1));
    }
}
