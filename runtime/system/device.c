/* The dispatcher's protocol, over whichever back end reaches it. */
#include "runtime/system/system.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    START = 1 << 0,
    DONE = 1 << 1,
    IDLE = 1 << 2,
    BUS_ERROR = 1 << 16,
    FAULT = 1 << 17,
    MISALIGNED = 1 << 18,
};

enum { DEFAULT_PATIENCE_SECONDS = 600 };

static const Cudac2cBackend *backend;

const Cudac2cBackend *cudac2c_backend(void) {
    return backend;
}

cudaError_t cudac2c_checked(int error) {
    backend = error ? NULL : backend;
    return (cudaError_t)error;
}

static cudaError_t read_word(uint32_t offset, uint32_t *word) {
    return cudac2c_checked(backend->read(offset, word));
}

static cudaError_t write_word(uint32_t offset, uint64_t word) {
    return cudac2c_checked(backend->write(offset, (uint32_t)word));
}

static const Cudac2cBackend *choose_backend(const char **where) {
    const char *wanted = getenv("CUDAC2C_DEVICE");
    if (!wanted || !*wanted)
        return cudac2c_system.backends[0];
    size_t length = strcspn(wanted, ":");
    *where = wanted[length] ? wanted + length + 1 : NULL;
    char names[128] = "";
    for (const Cudac2cBackend *const *each = cudac2c_system.backends; *each; each++) {
        if (strlen((*each)->name) == length && memcmp((*each)->name, wanted, length) == 0)
            return *each;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", used ? " or " : "", (*each)->name);
    }
    cudac2c_print_error("CUDAC2C_DEVICE is '%s', but this program reaches its system by %s", wanted,
                        names);
    return NULL;
}

/* Nothing is written until this has passed, since another design's registers may mean anything. */
static cudaError_t check_identity(void) {
    uint32_t words[2];
    TRY(read_word(CUDAC2C_SYSTEM_IDENTITY, &words[0]));
    TRY(read_word(CUDAC2C_SYSTEM_IDENTITY + sizeof *words, &words[1]));
    uint64_t found = (uint64_t)words[1] << 32 | words[0];
    if (found == cudac2c_system.identity)
        return cudaSuccess;
    cudac2c_print_error("the device has another design than this program's '%s': its identity is "
                        "%016" PRIx64 ", not %016" PRIx64 "\n"
                        "note: load the design that 'cudac2c system' wrote beside this program",
                        cudac2c_system.name, found, cudac2c_system.identity);
    exit(EXIT_FAILURE);
}

static cudaError_t prepare(Cudac2cDeviceMemory *memory) {
    const char *where = NULL;
    backend = choose_backend(&where);
    TRY(cudac2c_checked(backend ? backend->open(&cudac2c_system, where, memory)
                                : cudaErrorNoDevice));
    TRY(check_identity());
    uint32_t control, status;
    TRY(read_word(CUDAC2C_SYSTEM_CONTROL, &control));
    if (!(control & IDLE)) {
        cudac2c_print_error("the device is still running another program's launch\n"
                            "note: wait for its end, or load the design again");
        return cudac2c_checked(cudaErrorDevicesUnavailable);
    }
    uint64_t pages = memory->bytes / CUDAC2C_PAGE_BYTES;
    pages = pages < CUDAC2C_MOST_PAGES ? pages : CUDAC2C_MOST_PAGES;
    memory->bytes = pages * CUDAC2C_PAGE_BYTES;
    TRY(write_word(CUDAC2C_SYSTEM_BASE, memory->address));
    TRY(write_word(CUDAC2C_SYSTEM_BASE + sizeof(uint32_t), memory->address >> 32));
    TRY(write_word(CUDAC2C_SYSTEM_PAGES, pages));
    TRY(read_word(CUDAC2C_SYSTEM_INTERRUPT_STATUS, &status));
    TRY(write_word(CUDAC2C_SYSTEM_INTERRUPT_STATUS, status));
    TRY(write_word(CUDAC2C_SYSTEM_INTERRUPT_ENABLE, 1));
    return write_word(CUDAC2C_SYSTEM_GLOBAL_INTERRUPT, 1);
}

/* A program with no device still has its variables to place. */
void cudac2c_open_system(void) {
    enum { LEAST_MIRROR = 1 << 28 };
    Cudac2cDeviceMemory memory = {0};
    cudaError_t error = prepare(&memory);
    cudac2c_reserve_mirror(error ? LEAST_MIRROR : memory.bytes);
    cudac2c_fail_device(0, error);
    cudac2c_surface_failure(0);
}

static cudaError_t await_end(const char *kernel, uint32_t *control) {
    const char *given = getenv("CUDAC2C_TIMEOUT");
    double patience = given ? strtod(given, NULL) : DEFAULT_PATIENCE_SECONDS;
    for (time_t start = time(NULL);;) {
        TRY(cudac2c_checked(backend->wait()));
        TRY(read_word(CUDAC2C_SYSTEM_CONTROL, control));
        if (*control & DONE)
            return write_word(CUDAC2C_SYSTEM_INTERRUPT_STATUS, 1);
        if (patience <= 0 || difftime(time(NULL), start) <= patience)
            continue;
        cudac2c_print_error("kernel '%s' has not ended after %g seconds on the device\n"
                            "note: CUDAC2C_TIMEOUT sets the limit, and 0 lifts it",
                            kernel, patience);
        return cudac2c_checked(cudaErrorLaunchTimeout);
    }
}

cudaError_t cudac2c_run_cores(const char *kernel, uint32_t number, uint32_t parts) {
    uint32_t control, code;
    TRY(write_word(CUDAC2C_SYSTEM_KERNEL, number));
    TRY(write_word(CUDAC2C_SYSTEM_PARTS, parts));
    TRY(write_word(CUDAC2C_SYSTEM_CONTROL, START));
    TRY(await_end(kernel, &control));
    TRY(read_word(CUDAC2C_SYSTEM_RESULT, &code));
    const char *cause = control & BUS_ERROR
                            ? "a bus error, or an address outside the device's memory"
                        : control & MISALIGNED ? "a pointer that is not aligned for its port"
                        : control & FAULT      ? "a fault that a core found in its own run"
                                               : NULL;
    if (cause) {
        cudac2c_print_error("kernel '%s' stopped on the device, at %s", kernel, cause);
        return control & BUS_ERROR    ? cudaErrorIllegalAddress
               : control & MISALIGNED ? cudaErrorMisalignedAddress
                                      : cudaErrorLaunchFailure;
    }
    return (cudaError_t)cudac2c_system_refuses(&(Cudac2cAssumptions){kernel}, (int)code);
}
