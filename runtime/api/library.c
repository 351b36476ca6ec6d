#include "runtime/api/library.h"

#include "runtime/api/accelerator.h"
#include "runtime/api/region.h"
#include "runtime/api/stream.h"

static cudaError_t submit(cudaStream_t stream, LibraryWork work, bool waits) {
    cudaStream_t resolved = stream;
    if (waits)
        TRY(cudac2c_resolve_uncaptured(&resolved));
    return cudac2c_submit(stream, &(Work){.kind = WORK_LIBRARY, .library = work}, waits);
}

cudaError_t cudac2c_submit_library_work(cudaStream_t stream, LibraryWork work, bool waits) {
    return API_CALL(submit(stream, work, waits));
}

void cudac2c_finish_library_work(void) {
    cudac2c_lock();
    cudac2c_wait_for_all();
    cudac2c_unlock();
}

cudaError_t cudac2c_fetch_operand(const char *function, const void *start, size_t bytes) {
    if (bytes == 0)
        return cudaSuccess;
    Cudac2cRegion region = cudac2c_copy_region(start);
    if (!region.base) {
        cudac2c_print_error("%s was given %p, which is not in device memory", function, start);
        return cudaErrorIllegalAddress;
    }
    size_t room = region.size - (size_t)((const unsigned char *)start - region.base);
    if (bytes > room) {
        cudac2c_print_error("%s needs %zu bytes at %p, where the allocation has only %zu", function,
                            bytes, start, room);
        return cudaErrorIllegalAddress;
    }
    return &cudac2c_accelerator ? cudac2c_accelerator.before_reading(start, bytes) : cudaSuccess;
}

cudaError_t cudac2c_commit_operand(const void *start, size_t bytes) {
    return &cudac2c_accelerator && bytes ? cudac2c_accelerator.after_writing(start, bytes)
                                         : cudaSuccess;
}

void *cudac2c_new_object(ObjectKind kind, size_t bytes) {
    cudac2c_lock();
    ObjectKind *object = cudac2c_new_handle(HANDLE_LIBRARY, bytes);
    *object = kind;
    cudac2c_unlock();
    return object;
}

bool cudac2c_is_object(ObjectKind kind, const void *handle) {
    cudac2c_lock();
    bool is_live = cudac2c_check_handle(HANDLE_LIBRARY, handle) == cudaSuccess &&
                   *(const ObjectKind *)handle == kind;
    cudac2c_unlock();
    return is_live;
}

bool cudac2c_free_object(ObjectKind kind, const void *handle) {
    cudac2c_lock();
    bool is_live = cudac2c_is_object(kind, handle);
    if (is_live)
        cudac2c_free_handle(HANDLE_LIBRARY, (void *)handle);
    cudac2c_unlock();
    return is_live;
}

bool cudac2c_version_part(int major, int minor, int part, int *value) {
    const int parts[] = {major, minor, 0};
    if (!value || part < 0 || part > 2)
        return false;
    *value = parts[part];
    return true;
}
