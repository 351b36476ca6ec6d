/* The back end for a simulated system. Its memory is apart from the host's mirror, as a board's is.
 */
#include "runtime/api/region.h"
#include "runtime/rtl/simulation.h"
#include "runtime/system/system.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct {
    uint64_t launches, cycles;
} Total;

static Simulation *sim;
static unsigned char *memory;
static uint32_t kernel;
static Total *kernel_totals;
static uint64_t *probe_totals;

static void find_allocated(uintptr_t address, size_t bytes, bool is_write, bool *is_allowed) {
    (void)is_write;
    cudac2c_mark_regions(address - (uintptr_t)memory + (uintptr_t)cudac2c_mirror(), bytes,
                         is_allowed);
}

static const char *kernel_name(size_t number) {
    return cudac2c_system.modules[number]->kernels->name;
}

static void write_totals(FILE *file) {
    for (size_t i = 0; cudac2c_system.modules[i]; i++)
        fprintf(file, "%" PRIu64 " %" PRIu64 "\n", kernel_totals[i].launches,
                kernel_totals[i].cycles);
    for (size_t i = 0; i < sim->design->probe_count; i++)
        fprintf(file, "%" PRIu64 "\n", probe_totals[i]);
    fclose(file);
}

static void print_totals(void) {
    const char *path = getenv(CUDAC2C_SYSTEM_TOTALS);
    FILE *file = path ? fopen(path, "w") : NULL, *out = sim->host->report;
    if (file)
        write_totals(file);
    uint64_t cycles = 0, moved[2] = {0}, burst_bytes = 0;
    for (size_t i = 0; cudac2c_system.modules[i]; i++)
        cycles += kernel_totals[i].cycles;
    if (!cycles)
        return;
    fprintf(out, "\ncycles: %" PRIu64 "\n", cycles);
    for (size_t i = 0; cudac2c_system.modules[i]; i++)
        fprintf(out, "  kernel %s: %" PRIu64 " in %" PRIu64 " launch%s\n", kernel_name(i),
                kernel_totals[i].cycles, kernel_totals[i].launches,
                kernel_totals[i].launches == 1 ? "" : "es");
    for (size_t i = 0; i < sim->design->master_count; i++) {
        Traffic traffic[2];
        cudac2c_rtl_take_traffic(sim, i, &traffic[0], &traffic[1]);
        for (int writes = 0; writes < 2; writes++) {
            moved[writes] += traffic[writes].bytes;
            burst_bytes += traffic[writes].burst_bytes;
        }
    }
    fprintf(out, "  off chip: reads %" PRIu64 " bytes and writes %" PRIu64 ", %.0f%% in bursts\n",
            moved[0], moved[1],
            burst_bytes ? 100.0 * (double)burst_bytes / (double)(moved[0] + moved[1]) : 0);
}

static int outcome(void) {
    if (!sim->failure)
        return cudaSuccess;
    cudac2c_print_error("kernel '%s', in the simulated system: %s", kernel_name(kernel),
                        sim->message);
    sim->host->note_failure(sim->message);
    return (int)cudac2c_rtl_error(sim->failure);
}

static int open_simulation(const Cudac2cSystem *system, const char *where,
                           Cudac2cDeviceMemory *own) {
    static Host host;
    (void)where;
    own->bytes = (uint64_t)CUDAC2C_MOST_PAGES * CUDAC2C_PAGE_BYTES;
    memory = mmap(NULL, own->bytes, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        cudac2c_print_error("cannot reserve the simulated device's memory");
        return cudaErrorMemoryAllocation;
    }
    own->address = (uintptr_t)memory;
    host = cudac2c_rtl_cuda_host();
    host.find_allocated = find_allocated;
    sim = cudac2c_rtl_simulation_of(system->simulated, &host);
    size_t kernels = 0;
    while (system->modules[kernels])
        kernels++;
    kernel_totals = cudac2c_new(kernels * sizeof *kernel_totals);
    probe_totals = cudac2c_new(sim->design->probe_count * sizeof *probe_totals);
    cudac2c_rtl_power_on(sim);
    atexit(print_totals);
    return outcome();
}

static int read_register(uint32_t offset, uint32_t *word) {
    *word = cudac2c_rtl_read(sim, offset);
    return outcome();
}

/* A start runs to its interrupt, so there is never anything to wait for. */
static int write_register(uint32_t offset, uint32_t word) {
    kernel = offset == CUDAC2C_SYSTEM_KERNEL ? word : kernel;
    if (offset != CUDAC2C_SYSTEM_CONTROL) {
        cudac2c_rtl_write(sim, offset, word);
        return outcome();
    }
    uint64_t cycles = cudac2c_rtl_run_to_end(sim);
    sim->design->model->flush(sim->circuit.instance);
    kernel_totals[kernel].launches++;
    kernel_totals[kernel].cycles += cycles;
    for (size_t i = 0; i < sim->design->probe_count; i++)
        probe_totals[i] += cudac2c_rtl_cycles_high(sim, i);
    if (sim->settings.reports_every_call && !sim->failure)
        fprintf(sim->host->report, "%s, launch %" PRIu64 ": %" PRIu64 " cycles\n",
                kernel_name(kernel), kernel_totals[kernel].launches, cycles);
    return outcome();
}

static int upload(uint64_t offset, const void *from, size_t bytes) {
    memcpy(memory + offset, from, bytes);
    return cudaSuccess;
}

static int download(uint64_t offset, void *to, size_t bytes) {
    memcpy(to, memory + offset, bytes);
    return cudaSuccess;
}

const Cudac2cBackend cudac2c_verilator_backend = {
    "verilator", open_simulation, read_register, write_register, upload, download, outcome};
