#include "runtime/simt/placement.h"

#include "runtime/api/call.h"
#include "runtime/simt/window.h"

#include <stdlib.h>
#include <string.h>

enum { UNMAPPED_ADDRESS = 16 };

static void *duplicate(const void *bytes, size_t size) {
    void *copy = cudac2c_new(size);
    return size ? memcpy(copy, bytes, size) : copy;
}

static Cudac2cSimRange place_region(const Cudac2cRegion *region, unsigned char **original) {
    if (cudac2c_is_in_window(region->base))
        return (Cudac2cSimRange){(uint32_t)(uintptr_t)region->base, (uint32_t)region->size};
    uint32_t copy =
        region->size <= UINT32_MAX ? cudac2c_window_heap_allocate((uint32_t)region->size) : 0;
    if (!copy) {
        cudac2c_print_error("%zu bytes of host memory do not fit the simulated core\n"
                            "note: allocate them with cudaMallocHost or cudaMallocManaged",
                            region->size);
        exit(EXIT_FAILURE);
    }
    *original = duplicate(region->base, region->size);
    memcpy(cudac2c_window() + copy, *original, region->size);
    return (Cudac2cSimRange){copy, (uint32_t)region->size};
}

Placement cudac2c_place_memory(void) {
    Placement placement = {0};
    size_t block_count;
    const Cudac2cSimRange *blocks = cudac2c_window_heap_blocks(&block_count);
    FOR_REGIONS(region)
        placement.region_count++;
    Cudac2cRegion *regions = cudac2c_new(placement.region_count * sizeof(*regions)),
                  *next = regions;
    FOR_REGIONS(region)
        *next++ = *region;
    placement.regions = regions;
    placement.originals = cudac2c_new(placement.region_count * sizeof(*placement.originals));
    placement.range_count = placement.region_count + block_count;
    placement.ranges = cudac2c_new(placement.range_count * sizeof(*placement.ranges));
    for (size_t i = 0; i < block_count; i++)
        placement.ranges[placement.region_count + i] = blocks[i];
    for (size_t i = 0; i < placement.region_count; i++)
        placement.ranges[i] = place_region(&regions[i], &placement.originals[i]);
    return placement;
}

/* Others may have written the rest since, and registered memory may be read-only. */
static void write_changes(const Cudac2cRegion *region, const unsigned char *before,
                          const unsigned char *after) {
    if (memcmp(before, after, region->size) == 0)
        return;
    for (size_t i = 0; i < region->size; i++)
        if (before[i] != after[i])
            region->base[i] = after[i];
}

void cudac2c_return_memory(Placement placement) {
    for (size_t i = 0; i < placement.region_count; i++) {
        if (!placement.originals[i])
            continue;
        write_changes(&placement.regions[i], placement.originals[i],
                      cudac2c_window() + placement.ranges[i].base);
        cudac2c_window_heap_free(placement.ranges[i].base);
        free(placement.originals[i]);
    }
    free((void *)placement.originals);
    free(placement.regions);
    free(placement.ranges);
}

/* The low half of an unknown pointer might fall in an allocation, so it becomes an address that the
 * simulator is sure to stop at. The end of one region may be the start of another. */
uint32_t cudac2c_core_address(const Placement *placement, uintptr_t pointer) {
    if (pointer <= UINT32_MAX || cudac2c_is_in_window((void *)pointer))
        return (uint32_t)pointer;
    for (size_t i = placement->region_count; i-- > 0;) {
        uintptr_t offset = pointer - (uintptr_t)placement->regions[i].base;
        if (offset <= placement->regions[i].size)
            return placement->ranges[i].base + (uint32_t)offset;
    }
    return UNMAPPED_ADDRESS;
}

uintptr_t cudac2c_host_address(const Placement *placement, uint32_t address) {
    for (size_t i = 0; i < placement->region_count; i++) {
        uint32_t offset = address - placement->ranges[i].base;
        if (placement->originals[i] && offset <= placement->ranges[i].size)
            return (uintptr_t)placement->regions[i].base + offset;
    }
    return (uintptr_t)cudac2c_window() + address;
}
