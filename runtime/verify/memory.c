#include "runtime/verify/memory.h"

#include "runtime/api/device.h"
#include "runtime/verify/counterpart.h"
#include "runtime/verify/heap.h"
#include "runtime/verify/snapshot.h"
#include "runtime/verify/verdict.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Scratch memory is kept from one launch to the next, since fresh pages cost more than the rest. */
typedef struct Chunk {
    struct Chunk *next;
    size_t size, used;
    max_align_t data[];
} Chunk;

enum { CHUNK_BYTES = 4 << 20 };

static Chunk *spare_chunks, *used_chunks;

static void prefer_huge_pages(void *memory, size_t bytes) {
    size_t lead = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)memory - lead, lead + bytes, MADV_HUGEPAGE);
}

static Chunk *take_chunk(size_t bytes) {
    Chunk **link = &spare_chunks;
    while (*link && ((*link)->size < bytes || (*link)->size / 2 > bytes))
        link = &(*link)->next;
    Chunk *chunk = *link;
    if (chunk) {
        *link = chunk->next;
    } else {
        chunk = cudac2c_resize(NULL, 1, sizeof(Chunk) + bytes);
        if (used_chunks) /* a small launch would only pay to clear them */
            prefer_huge_pages(chunk, bytes);
        chunk->size = bytes;
    }
    chunk->used = 0;
    chunk->next = used_chunks;
    return used_chunks = chunk;
}

static Chunk *open_chunk;

void *cudac2c_reserve(size_t bytes) {
    bytes = (bytes + sizeof(max_align_t) - 1) / sizeof(max_align_t) * sizeof(max_align_t);
    if (bytes > CHUNK_BYTES / 2)
        return take_chunk(bytes)->data;
    if (!open_chunk || open_chunk->size - open_chunk->used < bytes)
        open_chunk = take_chunk(CHUNK_BYTES);
    open_chunk->used += bytes;
    return (char *)open_chunk->data + open_chunk->used - bytes;
}

void *cudac2c_scratch(size_t bytes) {
    return memset(cudac2c_reserve(bytes), 0, bytes);
}

/* Chunks of odd sizes that a whole launch had no use for are given back. */
static void recycle_chunks(void) {
    while (spare_chunks) {
        Chunk *chunk = spare_chunks;
        spare_chunks = chunk->next;
        if (chunk->size == CHUNK_BYTES) {
            chunk->next = used_chunks;
            used_chunks = chunk;
        } else {
            free(chunk);
        }
    }
    spare_chunks = used_chunks;
    used_chunks = open_chunk = NULL;
}

static void *watch_tree;
static Watch *watches;
static Page *dirty_pages;

/* Objects that overlap are equal, so a one-byte key finds the one that holds it. */
static int compare_watches(const void *left, const void *right) {
    const Watch *a = left, *b = right;
    uintptr_t a_base = (uintptr_t)a->base, b_base = (uintptr_t)b->base;
    return a_base + a->size <= b_base ? -1 : b_base + b->size <= a_base;
}

static bool holds(const void *base, size_t size, const void *address) {
    return (uintptr_t)address - (uintptr_t)base < size;
}

static bool find_in_program(const void *address, Watch *found) {
    const Program *program = cudac2c_reference.program;
    for (size_t i = 0; i < program->shared_count; i++) {
        const SharedVariable *variable = &program->shared[i];
        size_t size =
            variable->is_dynamic ? cudac2c_reference.launch->shared_bytes : variable->size;
        *found = (Watch){*variable->address, size, WATCH_SHARED, variable->name};
        if (holds(found->base, size, address))
            return true;
    }
    const ConstantData *data = cudac2c_find_constant(address);
    if (data)
        *found = (Watch){(unsigned char *)data->base, data->size, WATCH_UNCHECKED, "a constant"};
    return data && holds(data->base, data->size, address);
}

static bool find_object(const void *address, Watch *found) {
    const Cudac2cRegion *region = cudac2c_find_region(address);
    if (region) {
        WatchKind kind = region->kind == REGION_DESCRIPTOR ? WATCH_UNCHECKED : WATCH_GLOBAL;
        *found = (Watch){region->base, region->size, kind, region->name, region->layout};
        return holds(region->base, region->size, address);
    }
    const HeapBlock *block = cudac2c_heap_find(address);
    if (block) {
        *found = (Watch){block->base, block->size, WATCH_GLOBAL};
        return holds(block->base, block->size, address);
    }
    return cudac2c_reference.program && find_in_program(address, found);
}

Watch *cudac2c_find_watch(const void *address) {
    Watch **node = tfind(&(Watch){(unsigned char *)address, 1}, &watch_tree, compare_watches);
    return node && holds((*node)->base, (*node)->size, address) ? *node : NULL;
}

Watch *cudac2c_watch(const void *address) {
    Watch *watch = cudac2c_find_watch(address), found;
    if (watch || !find_object(address, &found))
        return watch;
    watch = cudac2c_reserve(sizeof *watch);
    *watch = found;
    const HeapBlock *block = cudac2c_heap_find(address);
    const Cudac2cRegion *region = cudac2c_find_region(address);
    watch->needs_history = block != NULL; /* there may be very many, so a guess does not pay */
    if (watch->kind == WATCH_GLOBAL && !(block && block->is_new))
        cudac2c_begin_snapshot(
            watch, region && (region->kind == REGION_DEVICE || region->kind == REGION_ARRAY));
    tsearch(watch, &watch_tree, compare_watches);
    watch->next = watches;
    return watches = watch;
}

Watch *cudac2c_all_watches(void) {
    return watches;
}

static size_t entry_count(const Page *page) {
    return ((page_size(page) - 1) >> page->shift) + 1;
}

Page *cudac2c_add_page(Watch *watch, size_t offset) {
    if (!watch->pages)
        watch->pages = cudac2c_scratch((watch->size / PAGE_BYTES + 1) * sizeof(Page *));
    Page *page = cudac2c_reserve(sizeof *page);
    *page = (Page){watch, offset / PAGE_BYTES * PAGE_BYTES, .shift = WORD_SHIFT};
    page->writes = cudac2c_scratch(entry_count(page) * sizeof(Record));
    cudac2c_note_progress();
    return watch->pages[offset / PAGE_BYTES] = page;
}

void cudac2c_add_reads(Page *page) {
    page->reads = cudac2c_scratch(entry_count(page) * sizeof(Reads));
}

void cudac2c_split_page(Page *page) {
    Page words = *page;
    page->shift = 0;
    page->writes = cudac2c_reserve(page_size(page) * sizeof(Record));
    page->reads = words.reads ? cudac2c_reserve(page_size(page) * sizeof(Reads)) : NULL;
    for (size_t i = 0; i < page_size(page); i++) {
        page->writes[i] = *write_at(&words, i);
        if (words.reads)
            page->reads[i] = *reads_at(&words, i);
    }
}

void cudac2c_forget_history(void) {
    for (Watch *watch = watches; watch; watch = watch->next) {
        watch->written_at = watch->guessed_at = watch->set_in = 0;
        watch->window_start = watch->window_end = 0;
        for (size_t i = 0; watch->pages && i <= watch->size / PAGE_BYTES; i++) {
            const Page *page = watch->pages[i];
            if (page)
                memset(page->writes, 0, entry_count(page) * sizeof(Record));
            if (page && page->reads)
                memset(page->reads, 0, entry_count(page) * sizeof(Reads));
        }
    }
}

/* A copy of a constant size is several times as fast. */
static inline void copy_page(void *to, const void *from, const Page *page) {
    if (page_size(page) == PAGE_BYTES)
        memcpy(to, from, PAGE_BYTES);
    else
        memcpy(to, from, page_size(page));
}

/* A page that only a later run writes is expected to stay as it was. */
void cudac2c_mark_dirty(Page *page) {
    cudac2c_snapshot_page(page);
    page->versions = cudac2c_scratch(sizeof(Versions));
    copy_page(page->versions->expected, page->watch->before + page->offset, page);
    page->next_dirty = dirty_pages;
    dirty_pages = page;
}

Page *cudac2c_dirty_pages(void) {
    return dirty_pages;
}

static unsigned char *version_of(const Page *page, Version version) {
    if (version == VERSION_EXPECTED)
        return page->versions->expected;
    if (version == VERSION_ACTUAL && page->versions->actual)
        return page->versions->actual;
    return page->watch->before + page->offset;
}

void cudac2c_save(Version version) {
    for (Page *page = dirty_pages; page; page = page->next_dirty) {
        if (version == VERSION_ACTUAL)
            page->versions->actual = cudac2c_reserve(PAGE_BYTES);
        copy_page(version_of(page, version), page->watch->base + page->offset, page);
    }
}

void cudac2c_restore(Version version) {
    for (Page *page = dirty_pages; page; page = page->next_dirty)
        copy_page(page->watch->base + page->offset, version_of(page, version), page);
}

void cudac2c_drop_freed_memory(void) {
    for (Watch *watch = watches; watch; watch = watch->next) {
        const HeapBlock *block = cudac2c_heap_find(watch->base);
        if (block && block->is_doomed)
            watch->before = NULL;
    }
    for (Page **link = &dirty_pages; *link;)
        if ((*link)->watch->before)
            link = &(*link)->next_dirty;
        else
            *link = (*link)->next_dirty;
}

static void keep(void *watch) {
    (void)watch;
}

void cudac2c_forget_memory(void) {
    tdestroy(watch_tree, keep);
    watch_tree = NULL;
    watches = NULL;
    dirty_pages = NULL;
    recycle_chunks();
}
