#include "runtime/verify/trial.h"

#include "runtime/verify/access.h"
#include "runtime/verify/barriers.h"
#include "runtime/verify/printed.h"
#include "runtime/verify/residents.h"
#include "runtime/verify/window.h"

/* A choice is varied until this many runs in a row have explained no difference. */
enum { FRUITLESS_RERUNS = 18, MAX_RERUNS = 256 };
/* After this many restarts of a first run, it keeps the history of every object. */
enum { MAX_WRONG_GUESSES = 6 };

static void begin_block(uint64_t block) {
    cudac2c_order_begin_block(block);
    cudac2c_barriers_begin_block();
    cudac2c_close_shared_windows();
}

static void release_barrier(void) {
    cudac2c_barriers_release();
    cudac2c_order_barrier();
    cudac2c_close_shared_windows();
}

static const Events EVENTS = {.block_begins = begin_block,
                              .thread_ends = cudac2c_barriers_end_thread,
                              .arrives = cudac2c_barriers_arrive,
                              .barrier = release_barrier,
                              .warp_meets = cudac2c_order_warp,
                              .reads_absent_lane = cudac2c_found_absent_lane,
                              .fence = cudac2c_order_release,
                              .block_suspends = cudac2c_suspend_history,
                              .grid_barrier = cudac2c_order_grid_barrier,
                              .block_resumes = cudac2c_resume_history};

static void *allocate_block(size_t size) {
    cudac2c_stop_guessing();
    return cudac2c_heap_allocate(size);
}

static void release_block(const Site *site, void *address) {
    cudac2c_stop_guessing();
    if (address && !cudac2c_heap_release(address) && cudac2c_reference.events)
        cudac2c_found_bad_free(site);
    cudac2c_forget_objects();
}

cudaError_t cudac2c_run_side(const Trial *trial, int side) {
    cudac2c_listen_to_prints(side == TARGET                       ? cudac2c_match_print
                             : cudac2c_reference.observer->events ? cudac2c_expect_print
                                                                  : cudac2c_ignore_print);
    cudac2c_heap_begin_run();
    cudac2c_begin_run(side == TARGET);
    cudaError_t error = cudac2c_run_kernel(trial->versions->modules[side],
                                           trial->versions->kernels[side], trial->launch);
    cudac2c_end_run();
    cudac2c_listen_to_prints(NULL);
    return error;
}

static cudaError_t run_reference(Trial *trial, Variation variation, const Events *events,
                                 bool may_guess) {
    const Observer observer = {variation, events, cudac2c_note_progress, allocate_block,
                               release_block};
    cudac2c_reference = (ReferenceRun){&observer};
    cudac2c_begin_accesses(events != NULL);
    cudac2c_begin_windows(may_guess);
    cudaError_t error = cudac2c_run_side(trial, REFERENCE);
    cudac2c_reference.observer = NULL;
    if (cudac2c_retraction() == RETRACTED_NONE)
        trial->heap = cudac2c_heap_end_run();
    return error;
}

cudaError_t cudac2c_run_first(Trial *trial) {
    cudaError_t error;
    for (unsigned guesses = MAX_WRONG_GUESSES;;) {
        cudac2c_order_begin_launch();
        error = run_reference(trial, (Variation){0}, &EVENTS, guesses != 0);
        if (cudac2c_retraction() == RETRACTED_NONE)
            break;
        guesses = cudac2c_retraction() == RETRACTED_ALL ? 0 : guesses - 1;
        cudac2c_restore(VERSION_BEFORE);
        cudac2c_forget_history();
        cudac2c_clear_findings();
        cudac2c_forget_prints();
    }
    trial->depends_on_order = cudac2c_reference.depends_on_order;
    trial->is_inexact = cudac2c_reference.is_inexact;
    return error;
}

/* Runs the reference from the start. False if that gave no result. */
static bool rerun(Trial *trial, Variation variation) {
    cudac2c_restore(VERSION_BEFORE);
    variation.block_order = trial->needs_block_order ? ORDER_ASCENDING : variation.thread_order;
    if (run_reference(trial, variation, NULL, false) == cudaSuccess)
        return true;
    if (variation.block_order == ORDER_ASCENDING)
        return false;
    trial->needs_block_order = true;
    return rerun(trial, variation);
}

static bool depends_on_absent_lane(Trial *trial, const Site *site) {
    for (unsigned value = 1; value <= SPOILED_VALUES; value++) {
        cudac2c_note_suspect(site ? site : cudac2c_absent_lane_site(0),
                             "a shuffle from an absent lane");
        if (!rerun(trial, (Variation){.spoiled_value = value, .spoiled_site = site}) ||
            cudac2c_has_differences())
            return true;
    }
    return false;
}

void cudac2c_try_absent_lanes(Trial *trial) {
    if (!cudac2c_absent_lane_site(0) || !depends_on_absent_lane(trial, NULL))
        return;
    const Site *site = cudac2c_absent_lane_site(0);
    for (size_t i = 1; cudac2c_absent_lane_site(i) && !depends_on_absent_lane(trial, site); i++)
        site = cudac2c_absent_lane_site(i);
    cudac2c_blame_absent_lane(site);
}

void cudac2c_try_descending_order(Trial *trial) {
    if (trial->depends_on_order && rerun(trial, (Variation){ORDER_DESCENDING}))
        trial->exempt.order += cudac2c_exempt_differences();
}

/* A bit that follows all three fills is a copy. One that is computed from unset memory does not. */
void cudac2c_try_unset_memory(Trial *trial) {
    static const uint8_t FILLS[] = {0xff, 0x5a, 0xa5};
    for (size_t i = 0; i < sizeof FILLS && (i == 0 || trial->exempt.unset); i++) {
        bool has_run = rerun(trial, (Variation){.unset = FILLS[i]});
        trial->exempt.unset = has_run ? cudac2c_narrow_unset_bits(FILLS[i], i == 0) : 0;
    }
    if (!trial->exempt.unset)
        cudac2c_forget_unset_bits();
}

/* Unset bits are zeros in the first run. */
static bool may_be_unset(const Differences *differences) {
    for (size_t i = 0; i < differences->count; i++)
        if (!(differences->at[i].expected & ~differences->at[i].actual))
            return true;
    return false;
}

/* Whoever wrote an element that is in doubt goes first, and so gets some of the work that atomics
 * share out. */
static Variation shuffled(unsigned order, const Difference *doubt) {
    const Page *page = doubt->watch->pages[doubt->element.offset / PAGE_BYTES];
    Record write = page ? cudac2c_last_write(page, doubt->element.offset) : (Record){0};
    if (!write.epoch || order % 2)
        return (Variation){order};
    return (Variation){order, .has_leader = true, cudac2c_block_at(write.epoch), write.thread};
}

static size_t explain_by_reruns(Trial *trial, Differences *differences, bool is_reordered) {
    size_t bytes = 0;
    for (unsigned run = 1, fruitless = 0;
         differences->count && fruitless < FRUITLESS_RERUNS && run < MAX_RERUNS; run++) {
        size_t count = differences->count;
        if (!rerun(trial, !is_reordered ? (Variation){.rounding = run}
                          : run < ORDER_SHUFFLED
                              ? (Variation){run}
                              : shuffled(run, &differences->at[run / 2 % count])))
            break;
        bytes += cudac2c_explain_by_rerun(differences, is_reordered);
        fruitless = differences->count < count ? 0 : fruitless + 1;
    }
    return bytes;
}

void cudac2c_explain_differences(Trial *trial, Differences *differences) {
    bool is_reordered = trial->depends_on_order && !trial->findings.has_race;
    if (is_reordered)
        trial->exempt.order += cudac2c_explain_by_permutation(differences);
    if (!differences->count || trial->heap.frees_old_blocks)
        return;
    cudac2c_save(VERSION_ACTUAL);
    if (may_be_unset(differences)) {
        cudac2c_try_unset_memory(trial);
        cudac2c_restore(VERSION_ACTUAL);
        differences->count = 0;
        cudac2c_list_differences(differences);
    }
    if (trial->is_inexact)
        trial->exempt.rounding += explain_by_reruns(trial, differences, false);
    if (is_reordered)
        trial->exempt.order += explain_by_reruns(trial, differences, true);
    cudac2c_restore(VERSION_ACTUAL);
    if (is_reordered)
        trial->exempt.order += cudac2c_explain_by_permutation(differences);
}
