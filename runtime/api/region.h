/* Changes to the table of regions. */
#ifndef RUNTIME_API_REGION_H
#define RUNTIME_API_REGION_H

#include "runtime/api/device.h"

enum { REGION_ALIGNMENT = 256 };

/* Makes all later allocations come from this zeroed, page-aligned span, not the C library. */
void cudac2c_allocate_within(unsigned char *start, size_t bytes);

size_t cudac2c_total_memory(void);
size_t cudac2c_used_memory(void);

/* A region that is not a variable's belongs to the current device. */

/* Gives `region`, whose size is not 0, zeroed memory with a gap on each side. NULL if there is not
 * enough. */
void *cudac2c_allocate_region(Cudac2cRegion region);
/* Adds memory that the program owns. False if it overlaps a region. */
bool cudac2c_adopt_region(Cudac2cRegion region);
/* False if no region of that kind begins at `base`. */
bool cudac2c_release_region(const void *base, Cudac2cRegionKind kind);
/* All that a reset of the current device frees. */
void cudac2c_release_device_regions(void);
/* Marks device or managed memory as about to be freed. False if no such region begins at `base`, or
 * it is marked already. */
bool cudac2c_doom_region(const void *base);

/* `region` is in the table. */
void cudac2c_set_residence(const Cudac2cRegion *region, Residence residence);

enum cudaMemoryType cudac2c_memory_type(const void *pointer);
/* How many bytes of its region lie at and after `address`; 0 if it is in none. */
size_t cudac2c_bytes_from(const void *address);

/* The region that holds `address`, or zeros. Any thread may ask. */
Cudac2cRegion cudac2c_copy_region(const void *address);
/* Sets the marks of those of these bytes that lie in a region. Any thread may ask. */
void cudac2c_mark_regions(uintptr_t address, size_t bytes, bool *marks);

#endif
