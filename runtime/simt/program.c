#include "runtime/simt/program.h"

#include "cudac2c/simt_unit.h"
#include "runtime/api/call.h"
#include "runtime/cpu/execute.h"
#include "runtime/simt/window.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct Program {
    const Cudac2cModule *module;
    const void *executable;
    size_t executable_bytes;
    Cudac2cSim *sim;      /* NULL before its first launch */
    unsigned char *image; /* its segments: all are linked at one address, so they take turns */
    size_t image_bytes;
    struct Program *next;
} Program;

static Program *programs, *loaded;

void cudac2c_offer_simt(const Cudac2cModule *module, const void *executable, size_t bytes) {
    Program *program = cudac2c_new(sizeof(*program));
    cudac2c_lock();
    *program = (Program){module, executable, bytes, .next = programs};
    programs = program;
    cudac2c_set_simulator(cudac2c_simulate_kernel);
    cudac2c_unlock();
}

static void print_all_stats(FILE *stream, bool as_json) {
    for (Program *program = programs; program; program = program->next)
        if (program->sim)
            cudac2c_sim_print_stats(program->sim, stream, as_json);
}

static void report_stats(void) {
    const char *path = getenv("CUDAC2C_STATS_JSON");
    fflush(stdout);
    if (getenv("CUDAC2C_STATS"))
        print_all_stats(stderr, false);
    if (!path)
        return;
    FILE *file = fopen(path, "w");
    if (file)
        print_all_stats(file, true);
    if (file && !(ferror(file) | fclose(file)))
        return;
    cudac2c_print_error("cannot write '%s': %s", path, strerror(errno));
    struct stat status;
    if (file && lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        remove(path);
}

/* The report is registered this early so that it follows the launches that are pending at exit. */
void cudac2c_register_simt(const Cudac2cModule *module, const void *executable, size_t bytes) {
    static bool will_report;
    cudac2c_lock();
    cudac2c_offer_simt(module, executable, bytes);
    cudac2c_window();
    if (!will_report)
        atexit(report_stats);
    will_report = true;
    cudac2c_unlock();
}

/* The cycle model costs time, so it runs only if its figures are wanted. */
static Cudac2cSimOptions simulator_options(void) {
    const char *limit = getenv("CUDAC2C_CYCLE_LIMIT");
    bool wants_stats = getenv("CUDAC2C_STATS") || getenv("CUDAC2C_STATS_JSON");
    return (Cudac2cSimOptions){.is_extended = true,
                               .is_untimed = !wants_stats,
                               .keeps_lines = wants_stats,
                               .cycle_limit = limit ? strtoull(limit, NULL, 10) : 0,
                               .window = cudac2c_window()};
}

static void start_simulator(Program *program) {
    const char *error;
    Cudac2cSimOptions options = simulator_options();
    program->sim =
        cudac2c_sim_create(program->executable, program->executable_bytes, &options, &error);
    if (!program->sim) {
        cudac2c_print_error("cannot load the kernels of %s: %s", program->module->source, error);
        exit(EXIT_FAILURE);
    }
    program->image_bytes = cudac2c_sim_symbol(program->sim, "cudac2c_image_end") - SIM_CODE;
    program->image = cudac2c_new(program->image_bytes);
}

Cudac2cSim *cudac2c_load_simulator(const Cudac2cModule *module) {
    Program *program = programs;
    while (program->module != module)
        program = program->next;
    if (program == loaded)
        return program->sim;
    unsigned char *segments = cudac2c_window() + SIM_CODE;
    if (loaded) {
        memcpy(loaded->image, segments, loaded->image_bytes);
        memset(segments, 0, loaded->image_bytes);
    }
    if (program->sim)
        memcpy(segments, program->image, program->image_bytes);
    else
        start_simulator(program);
    loaded = program;
    return program->sim;
}
