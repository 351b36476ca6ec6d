/* The table of all memory that kernels may use, sorted by address. */
#include "runtime/api/region.h"

#include "runtime/api/call.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Defined only in a program that AddressSanitizer checks. */
void __asan_poison_memory_region(const volatile void *address, size_t bytes) __attribute__((weak));

static Cudac2cRegion *regions;
static size_t region_count, region_capacity, used_bytes;

const Cudac2cRegion *cudac2c_regions(size_t *count) {
    *count = region_count;
    return regions;
}

/* The index of the first region that ends after `address`. */
static size_t first_ending_after(const void *address) {
    size_t low = 0, high = region_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)regions[middle].base + regions[middle].size > (uintptr_t)address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

const Cudac2cRegion *cudac2c_find_region(const void *address) {
    size_t index = first_ending_after(address);
    bool is_inside = index < region_count && (uintptr_t)regions[index].base <= (uintptr_t)address;
    return is_inside ? &regions[index] : NULL;
}

size_t cudac2c_bytes_from(const void *address) {
    const Cudac2cRegion *region = cudac2c_find_region(address);
    return region ? (size_t)(region->base + region->size - (const unsigned char *)address) : 0;
}

size_t cudac2c_total_memory(void) {
    static size_t total;
    if (total == 0)
        total = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    return total;
}

size_t cudac2c_used_memory(void) {
    return used_bytes;
}

bool cudac2c_adopt_region(Cudac2cRegion region) {
    size_t index = first_ending_after(region.base);
    if (index < region_count &&
        (uintptr_t)regions[index].base < (uintptr_t)region.base + region.size)
        return false;
    if (region_count == region_capacity) {
        region_capacity = 2 * region_capacity + 16;
        regions = cudac2c_resize(regions, region_capacity, sizeof(*regions));
    }
    memmove(&regions[index + 1], &regions[index], (region_count - index) * sizeof(*regions));
    regions[index] = region;
    region_count++;
    used_bytes += region.block ? region.size : 0;
    return true;
}

void *cudac2c_allocate_region(Cudac2cRegion region) {
    if (region.size > cudac2c_total_memory() - used_bytes)
        return NULL;
    size_t block_size = region.size + 3 * (size_t)REGION_ALIGNMENT;
    unsigned char *block = calloc(1, block_size);
    if (!block)
        return NULL;
    size_t lead = 2 * (size_t)REGION_ALIGNMENT - (uintptr_t)block % REGION_ALIGNMENT;
    region.block = block;
    region.base = block + lead;
    /* This fails if the program freed registered memory without unregistering it. */
    while (!cudac2c_adopt_region(region))
        cudac2c_release_region(regions[first_ending_after(region.base)].base, REGION_REGISTERED);
    if (__asan_poison_memory_region) {
        __asan_poison_memory_region(block, lead);
        __asan_poison_memory_region(region.base + region.size, block_size - lead - region.size);
    }
    return region.base;
}

bool cudac2c_release_region(const void *base, Cudac2cRegionKind kind) {
    const Cudac2cRegion *region = cudac2c_find_region(base);
    if (!region || region->base != base || region->kind != kind)
        return false;
    size_t index = (size_t)(region - regions);
    used_bytes -= region->block ? region->size : 0;
    free(region->block);
    region_count--;
    memmove(&regions[index], &regions[index + 1], (region_count - index) * sizeof(*regions));
    return true;
}

void cudac2c_release_all_regions(void) {
    for (size_t i = 0; i < region_count; i++)
        free(regions[i].block);
    region_count = 0;
    used_bytes = 0;
}
