/* The hooks: each access is checked against its object's bounds and its words' history. */
#include "runtime/verify/access.h"

#include "runtime/reference/fiber.h"
#include "runtime/verify/barriers.h"
#include "runtime/verify/finding.h"
#include "runtime/verify/heap.h"
#include "runtime/verify/window.h"

#include <string.h>

#define INLINED static inline __attribute__((always_inline))

static bool keeps_history;
static Site **sites; /* those that this run has used, by their numbers */
static size_t site_count, site_capacity;

enum { MAX_SITES = 1 << 20 };

void cudac2c_forget_objects(void) {
    for (size_t i = 0; i < site_count; i++)
        sites[i]->size = sites[i]->window_steps = 0;
}

void cudac2c_begin_accesses(bool is_first_run) {
    keeps_history = is_first_run;
    cudac2c_forget_objects();
    if (is_first_run)
        site_count = 0;
}

static void number_site(Site *site) {
    if ((site->number < site_count && sites[site->number] == site) || site_count == MAX_SITES)
        return;
    if (site_count == site_capacity) {
        site_capacity = 2 * site_capacity + 64;
        sites = cudac2c_resize(sites, site_capacity, sizeof *sites);
    }
    site->number = site_count;
    site->barrier = 0;
    sites[site_count++] = site;
}

Record cudac2c_last_write(const Page *page, size_t offset) {
    Reads reads = page->reads ? *reads_at(page, offset) : (Reads){0};
    return reads.last.is_atomic      ? reads.last
           : reads.earlier.is_atomic ? reads.earlier
                                     : *write_at(page, offset);
}

const Site *cudac2c_writer_of(const Page *page, size_t offset) {
    Record record = cudac2c_last_write(page, offset);
    return record.epoch ? sites[record.site] : NULL;
}

/* Where an access that is out of bounds goes instead. It reads as zeros. */
static void *harmless_memory(size_t size) {
    static _Alignas(64) unsigned char memory[4096];
    return size <= sizeof memory ? memset(memory, 0, size) : cudac2c_scratch(size);
}

/* Points `site` at the object for an access, or reports that there is none. */
static __attribute__((noinline)) bool find_object(Site *site, const void *address, size_t size,
                                                  const void *origin) {
    number_site(site);
    Watch *watch = cudac2c_watch(address);
    Watch *intended = origin == address ? watch : cudac2c_watch(origin);
    const HeapBlock *block = cudac2c_heap_find(address);
    bool is_freed = block && block->is_freed;
    if (!watch || (intended && intended != watch) || is_freed ||
        size > watch->size - (size_t)((const unsigned char *)address - watch->base)) {
        if (keeps_history)
            cudac2c_found_stray_access(site, address, size, intended ? intended : watch, is_freed);
        return false;
    }
    site->base = (uintptr_t)watch->base;
    site->size = watch->size;
    site->watch = watch;
    site->window_steps = site->refused_at = 0;
    site->is_simple = keeps_history && site->kind == ACCESS_PLAIN && watch->kind != WATCH_UNCHECKED;
    return true;
}

/* `earlier` is not ordered before this access, and at least one of the two writes. */
static __attribute__((noinline)) void conflict(Record earlier, Site *site, size_t offset,
                                               size_t size, bool is_silent) {
    const Site *other = sites[earlier.site];
    if (other->kind != ACCESS_PLAIN && site->kind != ACCESS_PLAIN)
        return;
    bool is_volatile = other->kind == ACCESS_VOLATILE || site->kind == ACCESS_VOLATILE;
    if (is_volatile && is_in_this_warp(earlier))
        return; /* the warp is in lock step */
    Race race = {site->watch,
                 offset,
                 size,
                 other,
                 site,
                 earlier,
                 site->is_write ? is_silent : earlier.is_silent};
    cudac2c_found_race(&race);
}

/* Of the older reads, one is kept that a later write could still race with. */
INLINED void add_read(Reads *reads, Record now, bool is_shared) {
    Record last = reads->last;
    if ((last.is_atomic && !now.is_atomic && !reads->earlier.is_atomic) ||
        (is_ordered(reads->earlier, is_shared) && !is_ordered(last, is_shared)))
        reads->earlier = last;
    reads->last = now;
}

/* A volatile read, or an atomic whose result is used, may be receiving another thread's signal. */
static void exchange_signals(const Site *site, const void *address) {
    bool is_shared = site->watch->kind == WATCH_SHARED;
    if (!site->is_write || site->uses_result)
        cudac2c_order_acquire(address, is_shared);
    if (site->is_write)
        cudac2c_order_signal(address, is_shared);
}

/* All threads that make a store outside every loop should have passed the same barriers. */
static void check_phase(Site *site) {
    const Ordering *now = &cudac2c_ordering;
    if (site->barrier >= now->block_start && site->barrier != now->barrier)
        cudac2c_barriers_late_store(site);
    site->barrier = now->barrier;
}

/* A variable's own alignment is the compiler's choice, so the offset must be misaligned too. */
static bool is_misaligned(const Site *site, const void *address, const Watch *object) {
    uintptr_t at = (uintptr_t)address;
    bool is_bad = at & site->low_bits && (at - (uintptr_t)object->base) & site->low_bits;
    if (is_bad && keeps_history)
        cudac2c_found_misalignment(site, address, object);
    return is_bad;
}

INLINED void check_read(Record *write, Reads *reads, Site *site, Record now, size_t offset,
                        size_t size) {
    bool is_shared = site->watch->kind == WATCH_SHARED;
    if (is_shared && write->epoch < cudac2c_ordering.block_start)
        cudac2c_found_unwritten_read(site, offset, size);
    if (!is_ordered(*write, is_shared))
        conflict(*write, site, offset, size, false);
    if (reads->last.is_atomic && !is_ordered(reads->last, is_shared))
        conflict(reads->last, site, offset, size, false);
    if (reads->earlier.is_atomic && !is_ordered(reads->earlier, is_shared))
        conflict(reads->earlier, site, offset, size, false);
    add_read(reads, now, is_shared);
}

INLINED void check_write(Record *write, Reads *reads, Site *site, Record now, size_t offset,
                         size_t size) {
    bool is_shared = site->watch->kind == WATCH_SHARED;
    if (is_shared && write->epoch < cudac2c_ordering.block_start)
        now.is_silent = false; /* what was there is not a value */
    if (!is_ordered(reads->last, is_shared))
        conflict(reads->last, site, offset, size, now.is_silent);
    if (!is_ordered(reads->earlier, is_shared))
        conflict(reads->earlier, site, offset, size, now.is_silent);
    if (!is_ordered(*write, is_shared)) {
        conflict(*write, site, offset, size, now.is_silent);
        now.is_silent &= write->is_silent; /* a reader could see the value before both */
    }
    *write = now;
}

static void check_atomic(Record *write, Reads *reads, Site *site, Record now, size_t offset,
                         size_t size) {
    bool is_shared = site->watch->kind == WATCH_SHARED;
    Record last = reads->last;
    if (!last.is_atomic && last.thread == now.thread &&
        last.epoch >= cudac2c_ordering.block_start && last.epoch >= cudac2c_ordering.barrier)
        sites[last.site]->precedes_atomic = true;
    if (!is_ordered(*write, is_shared))
        conflict(*write, site, offset, size, false);
    if (!last.is_atomic && !is_ordered(last, is_shared))
        conflict(last, site, offset, size, false);
    if (!reads->earlier.is_atomic && !is_ordered(reads->earlier, is_shared))
        conflict(reads->earlier, site, offset, size, false);
    add_read(reads, now, is_shared);
    /* A thread that sees the result comes after the word's earlier atomics. That is how the last to
     * take a ticket may reset the counter. */
    if (site->uses_result && reads->earlier.is_atomic)
        reads->earlier = (Record){0};
}

static bool changes_nothing(const Site *site, const unsigned char *address, size_t size,
                            Bits value) {
    switch ((ValueForm)site->form) {
    case VALUE_INTEGER:
    case VALUE_FLOAT:
        return size == 4 ? memcmp(address, &value, 4) == 0 : memcmp(address, &value, size) == 0;
    case VALUE_COPY:
        return memcmp(address, (const void *)(uintptr_t)value, size) == 0;
    case VALUE_FILL:
        return address[0] == (unsigned char)value && memcmp(address, address + 1, size - 1) == 0;
    case VALUE_CHANGE:
    case VALUE_UNKNOWN:
        break;
    }
    return false;
}

static __attribute__((noinline)) void *check(Site *site, void *address, size_t size,
                                             const void *origin, Bits value) {
    bool is_write = site->is_write;
    size_t offset = (uintptr_t)address - site->base;
    if (offset >= site->size || size > site->size - offset) {
        if (size == 0 || (uintptr_t)address - cudac2c_reference.stack_base < FIBER_STACK_BYTES)
            return address;
        if (!find_object(site, address, size, origin))
            return harmless_memory(size);
        offset = (uintptr_t)address - site->base;
    }
    Watch *watch = site->watch;
    if (size && is_misaligned(site, address, watch))
        return harmless_memory(size);
    if (size == 0 || (site->form == VALUE_CHANGE && !value))
        return address;
    if (!is_write && site->kind == ACCESS_PLAIN &&
        cudac2c_open_window(site, offset, size, keeps_history))
        return address;
    if (watch->kind == WATCH_UNCHECKED)
        return address;
    if (keeps_history && is_write)
        announce_write(watch);
    if (keeps_history && site->kind != ACCESS_PLAIN)
        exchange_signals(site, address);
    if (keeps_history && site->runs_once)
        check_phase(site);
    Record now = {cudac2c_ordering.epoch, cudac2c_reference.thread, .site = site->number};
    if (is_write) {
        now.is_atomic = site->kind == ACCESS_ATOMIC;
        now.is_silent = !now.is_atomic && changes_nothing(site, address, size, value);
    }
    for (size_t at = offset; at < offset + size;) {
        Page *page = page_at(watch, at);
        if (is_write && !page->versions && watch->before)
            cudac2c_mark_dirty(page);
        if (!keeps_history) {
            at = page->offset + PAGE_BYTES;
            continue;
        }
        if ((offset | size) % (1 << WORD_SHIFT) && page->shift)
            cudac2c_split_page(page);
        if (!page->reads && (!is_write || now.is_atomic))
            cudac2c_add_reads(page);
        Reads none = {0}, *reads = page->reads ? reads_at(page, at) : &none;
        Record *write = write_at(page, at);
        if (!is_write)
            check_read(write, reads, site, now, at, size);
        else if (now.is_atomic)
            check_atomic(write, reads, site, now, at, size);
        else
            check_write(write, reads, site, now, at, size);
        at += (size_t)1 << page->shift;
    }
    return address;
}

/* Nearly all accesses are plain, to whole words that are in the history already, and ordered by
 * barriers alone. The two hooks settle those without a call, and leave any other to `check`. */

INLINED const Page *familiar_page(const Site *site, size_t offset, size_t size) {
    if (offset >= site->size || size > site->size - offset || (offset | size) % (1 << WORD_SHIFT) ||
        offset % PAGE_BYTES + size > PAGE_BYTES || offset & site->low_bits || !site->is_simple ||
        !site->watch->pages)
        return NULL;
    const Page *page = site->watch->pages[offset / PAGE_BYTES];
    return page && page->shift ? page : NULL;
}

/* Copies whole words, since storing the fields one by one would stall the next load. */
INLINED void set_record(Record *record, const Site *site, bool is_silent) {
    Record now = {cudac2c_ordering.epoch, cudac2c_reference.thread, .is_silent = is_silent,
                  .site = site->number};
    uint64_t bits;
    memcpy(&bits, &now, sizeof bits);
    memcpy(record, &bits, sizeof bits);
}

INLINED bool is_settled(Record earlier) {
    const Ordering *now = &cudac2c_ordering;
    return earlier.epoch >= now->block_start &&
           (earlier.epoch < now->barrier || earlier.thread == cudac2c_reference.thread);
}

/* As is_ordered, but a warp operation or a fence does not count. */
INLINED bool is_harmless(Record earlier, bool is_shared) {
    return earlier.epoch <
               (is_shared ? cudac2c_ordering.block_start : cudac2c_ordering.grid_barrier) ||
           is_settled(earlier);
}

void *cudac2c_verify_read(Site *site, void *address, Bits size, const void *origin) {
    size_t offset = (uintptr_t)address - site->base, word = offset % PAGE_BYTES >> WORD_SHIFT;
    const Page *page = familiar_page(site, offset, size);
    if (!page || !page->reads || site->refused_at != cudac2c_ordering.barrier)
        return check(site, address, size, origin, 0);
    bool is_shared = site->watch->kind == WATCH_SHARED;
    for (size_t end = word + (size >> WORD_SHIFT); word != end; word++) {
        Record write = page->writes[word];
        Reads *reads = &page->reads[word];
        if (!((!is_shared && write.epoch < cudac2c_ordering.grid_barrier) || is_settled(write)) ||
            reads->last.is_atomic || reads->earlier.is_atomic)
            return check(site, address, size, origin, 0);
        if (is_harmless(reads->earlier, is_shared))
            reads->earlier = reads->last;
        else if (cudac2c_ordering.has_more_than_barriers)
            return check(site, address, size, origin, 0);
        set_record(&reads->last, site, false);
    }
    return address;
}

void *cudac2c_verify_write(Site *site, void *address, Bits size, const void *origin, Bits value) {
    size_t offset = (uintptr_t)address - site->base, word = offset % PAGE_BYTES >> WORD_SHIFT;
    const Page *page = size == sizeof(uint32_t) ? familiar_page(site, offset, size) : NULL;
    if (!page || site->width != size ||
        (site->runs_once && site->barrier != cudac2c_ordering.barrier))
        return check(site, address, size, origin, value);
    Watch *watch = site->watch;
    bool is_shared = watch->kind == WATCH_SHARED;
    Record *write = &page->writes[word];
    if ((!is_shared && !page->versions) || !is_harmless(*write, is_shared) ||
        (page->reads && (!is_harmless(page->reads[word].last, is_shared) ||
                         !is_harmless(page->reads[word].earlier, is_shared))))
        return check(site, address, size, origin, value);
    announce_write(watch);
    set_record(write, site,
               memcmp(address, &(uint32_t){(uint32_t)value}, sizeof(uint32_t)) == 0 &&
                   (!is_shared || write->epoch >= cudac2c_ordering.block_start));
    return address;
}

static bool is_within(const void *address, Bits size, const void *base, Bits extent) {
    size_t offset = (uintptr_t)address - (uintptr_t)base;
    return offset <= extent && size <= extent - offset;
}

void *cudac2c_verify_local(Site *site, void *address, Bits size, const void *origin, Bits extent) {
    bool is_inside = is_within(address, size, origin, extent);
    if (is_inside && !((uintptr_t)address & site->low_bits))
        return address;
    Watch local = {(unsigned char *)origin, extent, WATCH_UNCHECKED, "a local variable"};
    if (is_inside && !is_misaligned(site, address, &local))
        return address;
    if (!is_inside && keeps_history)
        cudac2c_found_stray_access(site, address, size, &local, false);
    return harmless_memory(size);
}

void cudac2c_verify_member(Site *site, const void *address, Bits size, const void *array,
                           Bits extent) {
    if (!is_within(address, size, array, extent) && keeps_history)
        cudac2c_found_stray_access(
            site, address, size,
            &(Watch){(unsigned char *)array, extent, WATCH_UNCHECKED, "a member array"}, false);
}

void cudac2c_verify_padding(const void *record, Bits offset, Bits size) {
    Watch *watch = keeps_history ? cudac2c_watch(record) : NULL;
    if (!watch || !watch->before)
        return;
    offset += (uintptr_t)record - (uintptr_t)watch->base;
    for (size_t at = offset; at < offset + size && at < watch->size; at++) {
        Page *page = page_at(watch, at);
        if (!page->versions)
            cudac2c_mark_dirty(page);
        page->versions->padding[at % PAGE_BYTES / 8] |= 1 << at % 8;
    }
}
