/* Sends a launch to its cores, or keeps it on the processor if its kernel has none. */
#include "runtime/api/accelerator.h"
#include "runtime/system/system.h"

#include <string.h>

/* As in the translator's passes/hls/launch/launch.h and passes/threads/grid/grid.h. */
enum { BAD_SHAPE = 1, TOO_MUCH_SHARED_MEMORY, BAD_VALUE, BAD_ALIGNMENT, FIRST_FACT = 16 };
enum { ARRAY_TOO_LONG = 5, MOST_PARTS_FOR_A_CORE = 8 };

/* Defined only in a program that verifies. */
void cudac2c_note_progress(void) __attribute__((weak));

static struct {
    const Cudac2cKernel *kernel;
    const Cudac2cLaunch *launch;
} current;

int cudac2c_system_refuses(const Cudac2cAssumptions *assumed, int code) {
    Cudac2cExtent block = current.launch->block;
    if (code == BAD_SHAPE)
        cudac2c_print_error("the system was not built for this launch of '%s', with blocks of "
                            "%ux%ux%u\nnote: build it with arguments that make such a launch, or "
                            "give --block",
                            assumed->kernel, block.x, block.y, block.z);
    else if (code == TOO_MUCH_SHARED_MEMORY)
        cudac2c_print_error("the system was not built for this launch of '%s', with %u bytes of "
                            "dynamic shared memory\nnote: give --shared-bytes",
                            assumed->kernel, current.launch->shared_bytes);
    else if (code)
        cudac2c_print_error(
            "the system was not built for this launch of '%s': it assumes that %s\n"
            "note: build it with arguments that make such a launch, or give --general",
            assumed->kernel,
            code == BAD_VALUE                      ? "each value is the one that --fix gave"
            : code == BAD_ALIGNMENT                ? "each pointer is aligned for its accesses"
            : code == ARRAY_TOO_LONG               ? "each array has fewer than 2^31 elements"
            : assumed->facts && code >= FIRST_FACT ? assumed->facts[code - FIRST_FACT]
                                                   : "the facts above its C hold");
    return code ? CUDAC2C_SYSTEM_REFUSAL : 0;
}

/* Short parts would each pay for filling a core's pipelines. */
static uint32_t count_parts(const Cudac2cCores *cores) {
    Cudac2cExtent grid = current.launch->grid, block = current.launch->block;
    double threads = (double)grid.x * grid.y * grid.z * block.x * block.y * block.z;
    double each = threads / cores->cores / (double)cores->threads_per_part;
    if (!cores->parts_offset)
        return 1;
    return cores->cores * (each < 1                       ? 1
                           : each < MOST_PARTS_FOR_A_CORE ? (uint32_t)each
                                                          : MOST_PARTS_FOR_A_CORE);
}

static cudaError_t write_argument(const Cudac2cCoreArgument *argument, const void *value) {
    uint64_t address;
    if (argument->is_address) {
        TRY(cudac2c_lend(*(const void *const *)value, argument->is_written, &address));
        value = &address;
    }
    for (uint32_t at = 0; at < argument->bytes; at += sizeof(uint32_t)) {
        uint32_t word = 0, left = argument->bytes - at;
        memcpy(&word, (const char *)value + at, left < sizeof word ? left : sizeof word);
        TRY(cudac2c_checked(cudac2c_backend()->write(argument->offset + at, word)));
    }
    return cudaSuccess;
}

static cudaError_t run_on_cores(const Cudac2cCores *cores, const void *const *arguments) {
    uint32_t parts = count_parts(cores);
    TRY(cudac2c_before_hardware());
    for (size_t i = 0; i < cores->argument_count; i++)
        TRY(write_argument(&cores->arguments[i], cores->arguments[i].offset == cores->parts_offset
                                                     ? &parts
                                                     : arguments[i]));
    return cudac2c_run_cores(current.kernel->name, cores->number, parts);
}

/* A verifier compares the mirror. */
int cudac2c_system_launch(const Cudac2cCores *cores, const void *const *arguments) {
    cudaError_t error = run_on_cores(cores, arguments), taken_back = cudac2c_after_hardware();
    error = error ? error : taken_back;
    return (int)(error || !cudac2c_note_progress ? error : cudac2c_download_all());
}

static const Cudac2cModule *hardware_for(const Cudac2cModule *module, const Cudac2cKernel *kernel) {
    for (const Cudac2cModule *const *each = cudac2c_system.modules; *each; each++)
        if (strcmp((*each)->kernels->symbol, kernel->symbol) == 0 &&
            strcmp((*each)->source, module->source) == 0)
            return *each;
    return NULL;
}

static void share_variables(const Cudac2cModule *hardware, const Cudac2cModule *module) {
    for (size_t i = 0; i < hardware->variable_count; i++)
        for (size_t k = 0; k < module->variable_count; k++)
            if (strcmp(hardware->variables[i].symbol, module->variables[k].symbol) == 0)
                *hardware->variables[i].address = *module->variables[k].address;
}

static cudaError_t
run(const Cudac2cModule *module, const Cudac2cKernel *kernel, const Cudac2cLaunch *launch,
    cudaError_t (*run_here)(const Cudac2cModule *, const Cudac2cKernel *, const Cudac2cLaunch *)) {
    if (strcmp(module->target, "reference") == 0)
        return run_here(module, kernel, launch);
    if (!cudac2c_backend())
        return cudaErrorNoDevice;
    const Cudac2cModule *hardware = hardware_for(module, kernel);
    if (!hardware) {
        TRY(cudac2c_download_all());
        cudac2c_after_software();
        return run_here(module, kernel, launch);
    }
    if (hardware->kernels->resident_blocks && !launch->is_cooperative) {
        cudac2c_print_error("kernel '%s' has a grid barrier, so a system takes it only from "
                            "cudaLaunchCooperativeKernel",
                            kernel->name);
        return cudaErrorLaunchFailure;
    }
    share_variables(hardware, module);
    current.kernel = kernel;
    current.launch = launch;
    int code = hardware->kernels->run_grid(launch);
    if (code == ARRAY_TOO_LONG)
        code = cudac2c_system_refuses(&(Cudac2cAssumptions){kernel->name}, code);
    return (cudaError_t)code;
}

static int launch_first_version(const Cudac2cVersions *versions, const Cudac2cLaunch *launch) {
    return (int)cudac2c_run_kernel(versions->modules[0], versions->kernels[0], launch);
}

/* With a launcher, one piece of work runs at a time, while the host waits. */
static const Cudac2cUnit *adopt(const Cudac2cUnit *unit) {
    if (!cudac2c_mirror())
        cudac2c_open_system();
    Cudac2cUnit *own = memcpy(cudac2c_new(sizeof *own), unit, sizeof *own);
    Cudac2cModule *first = memcpy(cudac2c_new(sizeof *first), unit->modules[0], sizeof *first);
    first->target = "system";
    own->modules[0] = first;
    own->launcher = unit->launcher ? unit->launcher : launch_first_version;
    return own;
}

const Accelerator cudac2c_accelerator = {adopt, run, cudac2c_before_reading, cudac2c_after_writing};
