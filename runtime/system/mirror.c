/* Keeps the host's mirror and the device's memory alike, wherever either is about to be used.
 *
 * Only the runtime reaches the device's own memory, so that stays where it was last written. The
 * program may touch any other kind, which is lent for one launch at a time. */
#include "runtime/api/region.h"
#include "runtime/system/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Memory that the program owns lies outside the mirror, so a copy stands in for it. */
typedef struct {
    Cudac2cRegion region;
    unsigned char *stand_in, *block;
    bool is_written;
} Loan;

static unsigned char *mirror;
static uint64_t mirror_bytes;
static Loan *loans;
static size_t loan_count;

void cudac2c_reserve_mirror(uint64_t bytes) {
    mirror_bytes = bytes < SIZE_MAX / 4 ? bytes : SIZE_MAX / 4;
    mirror_bytes = mirror_bytes > CUDAC2C_PAGE_BYTES ? mirror_bytes : CUDAC2C_PAGE_BYTES;
    mirror = mmap(NULL, (size_t)mirror_bytes, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mirror == MAP_FAILED) {
        cudac2c_print_error("cannot reserve a mirror of the device's memory: %s", strerror(errno));
        exit(EXIT_FAILURE);
    }
    cudac2c_allocate_within(mirror + CUDAC2C_PAGE_BYTES, (size_t)mirror_bytes - CUDAC2C_PAGE_BYTES);
}

unsigned char *cudac2c_mirror(void) {
    return mirror;
}

static uint64_t offset_of(const void *pointer) {
    return (uintptr_t)pointer - (uintptr_t)mirror;
}

static cudaError_t upload(const unsigned char *start, size_t bytes) {
    const Cudac2cBackend *backend = cudac2c_backend();
    return backend ? cudac2c_checked(backend->upload(offset_of(start), start, bytes))
                   : cudaErrorNoDevice;
}

static cudaError_t download(unsigned char *start, size_t bytes) {
    const Cudac2cBackend *backend = cudac2c_backend();
    return backend ? cudac2c_checked(backend->download(offset_of(start), start, bytes))
                   : cudaErrorNoDevice;
}

static bool is_devices_own(const Cudac2cRegion *region) {
    return region->kind == REGION_DEVICE || region->kind == REGION_ARRAY;
}

/* A pointer may be just past its array's end. */
static const Cudac2cRegion *region_of(const unsigned char *pointer) {
    const Cudac2cRegion *region = cudac2c_find_region(pointer);
    return region || !pointer ? region : cudac2c_find_region(pointer - 1);
}

static cudaError_t find_loan(Cudac2cRegion region, Loan **loan) {
    for (*loan = loans; *loan < loans + loan_count; ++*loan)
        if ((*loan)->region.base == region.base)
            return cudaSuccess;
    Loan added = {region, region.base};
    if (offset_of(region.base) >= mirror_bytes) {
        size_t lead = (uintptr_t)region.base % REGION_ALIGNMENT;
        added.block = cudac2c_allocate_region(
            (Cudac2cRegion){.size = lead + region.size, .kind = REGION_PINNED});
        if (!added.block) {
            cudac2c_print_error("the device has no room for %zu bytes of the host's", region.size);
            return cudaErrorLaunchFailure;
        }
        added.stand_in = memcpy(added.block + lead, region.base, region.size);
    }
    loans = cudac2c_resize(loans, loan_count + 1, sizeof *loans);
    *(*loan = &loans[loan_count++]) = added;
    return upload(added.stand_in, region.size);
}

/* A pointer far from all memory becomes null, at which a core stops if it is followed. */
cudaError_t cudac2c_lend(const void *pointer, bool is_written, uint64_t *address) {
    const Cudac2cRegion *region = region_of(pointer);
    int64_t offset = (intptr_t)offset_of(pointer);
    *address = pointer && llabs(offset) <= (int64_t)mirror_bytes ? (uint64_t)offset : 0;
    if (!region || is_devices_own(region))
        return cudaSuccess;
    Loan *loan;
    TRY(find_loan(*region, &loan));
    loan->is_written |= is_written;
    *address = offset_of(loan->stand_in + ((const unsigned char *)pointer - loan->region.base));
    return cudaSuccess;
}

/* Of the device's own regions, those in `state` come to be in `next`. */
static cudaError_t change_all(Residence state, Residence next, bool moves) {
    FOR_REGIONS(region) {
        if (!is_devices_own(region) || region->residence != state)
            continue;
        if (moves)
            TRY(state == ON_HOST ? upload(region->base, region->size)
                                 : download(region->base, region->size));
        cudac2c_set_residence(region, next);
    }
    return cudaSuccess;
}

/* A pointer need not be within the array that it is used for, so no region is left out. */
cudaError_t cudac2c_before_hardware(void) {
    return change_all(ON_HOST, ON_BOTH, true);
}

cudaError_t cudac2c_after_hardware(void) {
    cudaError_t error = change_all(ON_BOTH, ON_DEVICE, false);
    for (const Loan *loan = loans; loan < loans + loan_count; loan++) {
        if (loan->is_written && !error)
            error = download(loan->stand_in, loan->region.size);
        if (loan->block && loan->is_written && !error)
            memcpy(loan->region.base, loan->stand_in, loan->region.size);
        cudac2c_release_region(loan->block, REGION_PINNED);
    }
    loan_count = 0;
    return error;
}

cudaError_t cudac2c_download_all(void) {
    return change_all(ON_DEVICE, ON_BOTH, true);
}

void cudac2c_after_software(void) {
    change_all(ON_BOTH, ON_HOST, false);
}

cudaError_t cudac2c_before_reading(const void *start, size_t bytes) {
    cudac2c_lock();
    const Cudac2cRegion *region = cudac2c_find_region(start);
    cudaError_t error = cudaSuccess;
    if (region && region->residence == ON_DEVICE) {
        error = download(mirror + offset_of(start), bytes);
        cudac2c_set_residence(region, bytes == region->size ? ON_BOTH : ON_DEVICE);
    }
    cudac2c_unlock();
    return error;
}

cudaError_t cudac2c_after_writing(const void *start, size_t bytes) {
    cudac2c_lock();
    const Cudac2cRegion *region = cudac2c_find_region(start);
    cudaError_t error = cudac2c_backend() ? cudaSuccess : cudaErrorNoDevice;
    if (region && region->residence != ON_HOST) {
        error = upload(start, bytes);
        cudac2c_set_residence(region, bytes == region->size ? ON_BOTH : region->residence);
    }
    cudac2c_unlock();
    return error;
}
