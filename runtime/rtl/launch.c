/* A CUDA program as a design's host: its memory is the runtime's regions. */
#include "runtime/api/region.h"
#include "runtime/rtl/simulation.h"

/* Defined only in a program that verifies. */
void cudac2c_note_progress(void) __attribute__((weak));
void cudac2c_record_failure(const char *format, ...) __attribute__((weak));

static void find_allocated(uintptr_t address, size_t bytes, bool is_write, bool *is_allowed) {
    (void)is_write;
    cudac2c_mark_regions(address, bytes, is_allowed);
}

static void note_failure(const char *message) {
    if (cudac2c_record_failure)
        cudac2c_record_failure("%s", message);
}

int cudac2c_rtl_error(Failure failure) {
    static const cudaError_t ERRORS[] = {[FAILURE_ADDRESS] = cudaErrorIllegalAddress,
                                         [FAILURE_ALIGNMENT] = cudaErrorMisalignedAddress,
                                         [FAILURE_PROTOCOL] = cudaErrorLaunchFailure,
                                         [FAILURE_ASSERTION] = cudaErrorAssert,
                                         [FAILURE_FAULT] = cudaErrorLaunchFailure,
                                         [FAILURE_ENDLESS] = cudaErrorLaunchTimeout};
    return (int)ERRORS[failure];
}

/* Unless a verdict is to follow, standard output is the program's alone. */
Host cudac2c_rtl_cuda_host(void) {
    return (Host){find_allocated, cudac2c_note_progress, note_failure,
                  cudac2c_note_progress ? stdout : stderr, "launch"};
}

int cudac2c_rtl_launch(Cudac2cDesign *design, const void *const *arguments) {
    Host host = cudac2c_rtl_cuda_host();
    int status = 0;
    Failure failure = cudac2c_rtl_run(design, &host, arguments, &status);
    return failure ? cudac2c_rtl_error(failure) : status;
}
