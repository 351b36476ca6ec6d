/* The table of all memory that kernels may use. */
#include "runtime/api/region.h"

#include "runtime/api/call.h"
#include "runtime/api/region_tree.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Defined only in a program that AddressSanitizer checks. */
void __asan_poison_memory_region(const volatile void *address, size_t bytes) __attribute__((weak));

/* Changes hold this as well as the API's lock, so that kernels can read without that one. */
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static RegionTree *regions;
static size_t used_bytes;
static _Atomic size_t largest_size;
static unsigned char *span;
static size_t span_bytes;

const Cudac2cRegion *cudac2c_next_region(const Cudac2cRegion *region) {
    return cudac2c_tree_search(regions, region ? (uintptr_t)region->base + region->size : 0);
}

static Cudac2cRegion *region_at(const void *address) {
    Cudac2cRegion *region = cudac2c_tree_search(regions, (uintptr_t)address);
    return region && (uintptr_t)region->base <= (uintptr_t)address ? region : NULL;
}

const Cudac2cRegion *cudac2c_find_region(const void *address) {
    return region_at(address);
}

Cudac2cRegion cudac2c_copy_region(const void *address) {
    pthread_rwlock_rdlock(&table_lock);
    const Cudac2cRegion *found = cudac2c_find_region(address);
    Cudac2cRegion region = found ? *found : (Cudac2cRegion){0};
    pthread_rwlock_unlock(&table_lock);
    return region;
}

int cudac2c_are_apart(const void *a, const void *b) {
    pthread_rwlock_rdlock(&table_lock);
    const Cudac2cRegion *first = cudac2c_find_region(a), *second = cudac2c_find_region(b);
    pthread_rwlock_unlock(&table_lock);
    return first && second && first != second;
}

void cudac2c_mark_regions(uintptr_t address, size_t bytes, bool *marks) {
    pthread_rwlock_rdlock(&table_lock);
    for (const Cudac2cRegion *region = cudac2c_tree_search(regions, address);
         region && (uintptr_t)region->base < address + bytes;
         region = cudac2c_next_region(region)) {
        uintptr_t base = (uintptr_t)region->base;
        size_t first = base > address ? base - address : 0, end = base + region->size - address;
        memset(marks + first, true, (end < bytes ? end : bytes) - first);
    }
    pthread_rwlock_unlock(&table_lock);
}

int cudac2c_are_short(uint64_t bytes) {
    return largest_size <= bytes;
}

enum cudaMemoryType cudac2c_memory_type(const void *pointer) {
    const Cudac2cRegion *region = cudac2c_find_region(pointer);
    if (!region)
        return cudaMemoryTypeUnregistered;
    if (region->kind == REGION_PINNED || region->kind == REGION_REGISTERED)
        return cudaMemoryTypeHost;
    bool is_managed_variable = region->kind == REGION_VARIABLE && !region->block;
    return region->kind == REGION_MANAGED || is_managed_variable ? cudaMemoryTypeManaged
                                                                 : cudaMemoryTypeDevice;
}

size_t cudac2c_bytes_from(const void *address) {
    const Cudac2cRegion *region = cudac2c_find_region(address);
    return region ? (size_t)(region->base + region->size - (const unsigned char *)address) : 0;
}

void cudac2c_allocate_within(unsigned char *start, size_t bytes) {
    span = start;
    span_bytes = bytes;
}

static bool is_in_span(const void *address) {
    return (uintptr_t)address - (uintptr_t)span < span_bytes;
}

/* The first gap between the span's regions that is large enough. */
static unsigned char *find_gap(size_t bytes) {
    size_t offset = cudac2c_tree_find_gap(regions, (uintptr_t)span, bytes) - (uintptr_t)span;
    return offset <= span_bytes && bytes <= span_bytes - offset ? span + offset : NULL;
}

/* The span's free parts stay zero, and whole pages of them go back to the system. */
static void free_block(const Cudac2cRegion *region) {
    if (!is_in_span(region->block)) {
        free(region->block);
        return;
    }
    size_t page = (size_t)sysconf(_SC_PAGESIZE), head = -(uintptr_t)region->base % page;
    size_t pages = region->size > head ? (region->size - head) / page * page : 0;
    if (pages == 0 || madvise(region->base + head, pages, MADV_DONTNEED) != 0)
        head = pages = 0;
    memset(region->base, 0, head);
    memset(region->base + head + pages, 0, region->size - head - pages);
}

size_t cudac2c_total_memory(void) {
    static size_t total;
    if (total == 0)
        total = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    return span && span_bytes < total ? span_bytes : total;
}

size_t cudac2c_used_memory(void) {
    return used_bytes;
}

bool cudac2c_adopt_region(Cudac2cRegion region) {
    if (region.size == 0)
        return true;
    const Cudac2cRegion *next = cudac2c_tree_search(regions, (uintptr_t)region.base);
    if (next && (uintptr_t)next->base < (uintptr_t)region.base + region.size)
        return false;
    if (region.kind != REGION_VARIABLE)
        region.device = cudac2c_current_device();
    pthread_rwlock_wrlock(&table_lock);
    cudac2c_tree_insert(&regions, region);
    largest_size = cudac2c_tree_largest_size(regions);
    pthread_rwlock_unlock(&table_lock);
    used_bytes += region.block ? region.size : 0;
    return true;
}

void *cudac2c_allocate_region(Cudac2cRegion region) {
    if (region.size > cudac2c_total_memory() - used_bytes)
        return NULL;
    size_t block_size = region.size + 3 * (size_t)REGION_ALIGNMENT;
    unsigned char *block = span ? find_gap(block_size) : calloc(1, block_size);
    if (!block)
        return NULL;
    size_t lead = 2 * (size_t)REGION_ALIGNMENT - (uintptr_t)block % REGION_ALIGNMENT;
    region.block = block;
    region.base = block + lead;
    /* This fails if the program freed registered memory without unregistering it. */
    while (!cudac2c_adopt_region(region))
        cudac2c_release_region(cudac2c_tree_search(regions, (uintptr_t)region.base)->base,
                               REGION_REGISTERED);
    if (__asan_poison_memory_region && !span) {
        __asan_poison_memory_region(block, lead);
        __asan_poison_memory_region(region.base + region.size, block_size - lead - region.size);
    }
    return region.base;
}

static void release(const Cudac2cRegion *region) {
    used_bytes -= region->block ? region->size : 0;
    free_block(region);
    pthread_rwlock_wrlock(&table_lock);
    cudac2c_tree_remove(&regions, region);
    largest_size = cudac2c_tree_largest_size(regions);
    pthread_rwlock_unlock(&table_lock);
}

bool cudac2c_release_region(const void *base, Cudac2cRegionKind kind) {
    const Cudac2cRegion *region = cudac2c_find_region(base);
    if (!region || region->base != base || region->kind != kind)
        return false;
    release(region);
    return true;
}

void cudac2c_release_device_regions(void) {
    for (const Cudac2cRegion *region = cudac2c_next_region(NULL), *next; region; region = next) {
        next = cudac2c_next_region(region);
        if (cudac2c_is_reset_with(region->device))
            release(region);
    }
}

bool cudac2c_doom_region(const void *base) {
    Cudac2cRegion *region = region_at(base);
    if (!region || region->base != base || region->is_doomed ||
        (region->kind != REGION_DEVICE && region->kind != REGION_MANAGED))
        return false;
    region->is_doomed = true;
    return true;
}

void cudac2c_set_residence(const Cudac2cRegion *region, Residence residence) {
    region_at(region->base)->residence = residence;
}
