/* One call of a design, made as a driver would make it: write the arguments, start, wait for the
 * interrupt, and read the result. The circuit is reset only once, and after a failure. */
#include "runtime/rtl/simulation.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The registers of the ap_ctrl_hs protocol, and their bits. */
enum { CONTROL = 0x00, GLOBAL_INTERRUPT = 0x04, INTERRUPT_ENABLE = 0x08, INTERRUPT_STATUS = 0x0c };
enum { CONTROL_START = 1, CONTROL_DONE = 2, INTERRUPT_ON_DONE = 1 };

enum { STATE_SEED = 1, CYCLES_BETWEEN_CHECKS = 4096, SECONDS_BETWEEN_NOTES = 10 };

void *cudac2c_rtl_allocate(size_t bytes) {
    void *memory = calloc(1, bytes + 1);
    if (memory)
        return memory;
    fputs("cudac2c: error: the simulator is out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
}

void cudac2c_rtl_fail(Simulation *sim, Failure failure, const char *format, ...) {
    if (sim->failure)
        return;
    sim->failure = failure;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sim->message, sizeof(sim->message), format, arguments);
    va_end(arguments);
}

/* The high half of Knuth's linear congruential generator. */
uint32_t cudac2c_rtl_random(Simulation *sim) {
    sim->random = sim->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(sim->random >> 32);
}

/* A short stall follows one transfer in four, and one long enough to fill queues one in 64. */
unsigned cudac2c_rtl_stall(Simulation *sim) {
    if (!sim->settings.stall_seed)
        return 0;
    uint32_t kind = cudac2c_rtl_random(sim) % 64;
    return kind >= 16 ? 0 : 1 + cudac2c_rtl_random(sim) % (kind == 0 ? 128 : 4);
}

void cudac2c_rtl_tick(Simulation *sim) {
    if (sim->is_running) {
        cudac2c_rtl_sample_probes(sim);
        if (sim->circuit.outputs->interrupt) {
            const char *master, *awaited;
            sim->interrupted = sim->cycle;
            sim->is_running = false;
            if (cudac2c_rtl_find_unanswered(sim, &master, &awaited))
                cudac2c_rtl_fail(sim, FAILURE_PROTOCOL, "the design is done, but port %s %s",
                                 master, awaited);
        }
    }
    for (Memory **memory = sim->memories; *memory; memory++)
        cudac2c_rtl_serve(*memory);
    cudac2c_rtl_clock(sim->clock);
    sim->cycle++;
}

/* The first design to run gets the file. Each other has its name before the extension. */
static char *name_waveform(const Simulation *sim) {
    static unsigned files;
    const char *path = sim->settings.waveform, *dot = path ? strrchr(path, '.') : NULL;
    char *name = NULL;
    if (!path || files++ == 0)
        return path ? strdup(path) : NULL;
    dot = dot && !strchr(dot, '/') ? dot : strchr(path, '\0');
    int length =
        asprintf(&name, "%.*s.%u.%s%s", (int)(dot - path), path, files, sim->design->name, dot);
    return length < 0 ? NULL : name;
}

void cudac2c_rtl_power_on(Simulation *sim) {
    char *waveform = name_waveform(sim);
    sim->circuit = sim->design->model->create(STATE_SEED, waveform);
    free(waveform);
    sim->clock = cudac2c_rtl_new_clock(sim);
    sim->memories = cudac2c_rtl_new_memories(sim);
    cudac2c_rtl_reset(sim);
    cudac2c_rtl_write(sim, GLOBAL_INTERRUPT, 1);
    cudac2c_rtl_write(sim, INTERRUPT_ENABLE, INTERRUPT_ON_DONE);
}

static void power_off(Simulation *sim) {
    sim->design->model->destroy(sim->circuit.instance);
    free(sim->clock);
    for (Memory **memory = sim->memories; *memory; memory++)
        free(*memory);
    free((void *)sim->memories);
    sim->memories = NULL;
    sim->is_running = false;
}

static size_t bytes_in_word(const Cudac2cRegister *value, uint32_t at) {
    return value->bytes - at < sizeof(uint32_t) ? value->bytes - at : sizeof(uint32_t);
}

static void write_argument(Simulation *sim, const Cudac2cRegister *argument, const char *value) {
    uintptr_t address = 0;
    if (argument->alignment)
        memcpy(&address, value, sizeof(address));
    if (argument->alignment && address % argument->alignment != 0)
        cudac2c_rtl_fail(sim, FAILURE_ALIGNMENT,
                         "'%s' is 0x%" PRIxPTR ", which is not aligned to the %" PRIu32
                         " bytes of its port; pass an aligned pointer and an offset",
                         argument->name, address, argument->alignment);
    for (uint32_t at = 0; at < argument->bytes; at += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, value + at, bytes_in_word(argument, at));
        cudac2c_rtl_write(sim, argument->offset + at, word);
    }
}

static void read_result(Simulation *sim, char *value) {
    const Cudac2cRegister *result = &sim->design->result;
    for (uint32_t at = 0; at < result->bytes; at += sizeof(uint32_t)) {
        uint32_t word = cudac2c_rtl_read(sim, result->offset + at);
        memcpy(value + at, &word, bytes_in_word(result, at));
    }
}

/* Finds a design that will never end. */
typedef struct {
    uint64_t start;
    void *state; /* as it was in the cycle `saved` */
    uint64_t saved;
    time_t noted;
} Watchdog;

/* With nothing to come from memory, a state that recurs will recur for ever. As in Brent's
 * algorithm, the state is saved at doubling intervals. */
static bool repeats_itself(const Simulation *sim, Watchdog *dog) {
    const Cudac2cCircuit *circuit = &sim->circuit;
    uint64_t settled = sim->last_transfer + sim->settings.memory_latency + CYCLES_BETWEEN_CHECKS;
    if (sim->cycle < settled)
        return false;
    if (dog->saved >= settled && memcmp(dog->state, circuit->state, circuit->state_bytes) == 0)
        return true;
    if (dog->saved >= settled && sim->cycle - dog->saved <= dog->saved - settled)
        return false;
    dog->state = dog->state ? dog->state : cudac2c_rtl_allocate(circuit->state_bytes);
    memcpy(dog->state, circuit->state, circuit->state_bytes);
    dog->saved = sim->cycle;
    return false;
}

static void stop_endless(Simulation *sim, const char *cause, uint64_t cycles, const char *remedy) {
    const char *master, *awaited;
    char *tasks = cudac2c_rtl_describe_tasks(sim), port[256] = "";
    if (cudac2c_rtl_find_unanswered(sim, &master, &awaited))
        snprintf(port, sizeof(port), "; port %s %s", master, awaited);
    cudac2c_rtl_fail(sim, FAILURE_ENDLESS, "%s %" PRIu64 " cycles%s%s%s", cause, cycles, remedy,
                     tasks ? tasks : "", port);
    free(tasks);
}

static void check_progress(Simulation *sim, Watchdog *dog) {
    static const char REMEDY[] = " (--cycle-limit or CUDAC2C_CYCLE_LIMIT sets the limit)";
    const Settings *settings = &sim->settings;
    uint64_t cycles = sim->cycle - dog->start;
    if (repeats_itself(sim, dog))
        stop_endless(sim, "it is in a deadlock or an endless loop after", cycles, "");
    else if (cycles >= settings->cycle_limit)
        stop_endless(sim, "it has not ended after", cycles, REMEDY);
    else if (sim->cycle - sim->last_write >= settings->quiet_limit)
        stop_endless(sim, "it has written nothing for", settings->quiet_limit, REMEDY);
    if (sim->host->note_progress)
        sim->host->note_progress();
    if (time(NULL) - dog->noted < SECONDS_BETWEEN_NOTES)
        return;
    dog->noted = time(NULL);
    fprintf(stderr, "cudac2c: still simulating '%s', at cycle %" PRIu64 "\n", sim->design->name,
            cycles);
}

uint64_t cudac2c_rtl_run_to_end(Simulation *sim) {
    cudac2c_rtl_begin_probes(sim);
    cudac2c_rtl_send(sim, CONTROL, CONTROL_START);
    Watchdog dog = {.start = sim->cycle, .noted = time(NULL)};
    sim->is_running = true;
    sim->last_transfer = sim->last_write = sim->cycle;
    cudac2c_rtl_await_response(sim);
    while (sim->is_running && !sim->failure) {
        uint64_t cycles = sim->cycle - dog.start;
        if (cycles % CYCLES_BETWEEN_CHECKS == 0 || cycles > sim->settings.cycle_limit)
            check_progress(sim, &dog);
        cudac2c_rtl_tick(sim);
    }
    free(dog.state);
    return (sim->is_running ? sim->cycle : sim->interrupted) - dog.start;
}

static void print_traffic(const Simulation *sim, size_t index, const char *verb, Traffic traffic) {
    const Cudac2cMaster *master = &sim->design->masters[index];
    if (traffic.bursts)
        fprintf(sim->host->report,
                "  port %s: %s %" PRIu64 " beat%s of %" PRIu32 " bits in %" PRIu64 " burst%s\n",
                master->name, verb, traffic.beats, traffic.beats == 1 ? "" : "s",
                8 * master->bus_bytes, traffic.bursts, traffic.bursts == 1 ? "" : "s");
}

static void print_report(Simulation *sim, uint64_t cycles) {
    bool is_full = sim->calls == 1 || sim->settings.reports_every_call;
    fprintf(sim->host->report, "%s, %s %" PRIu64 ", in simulated hardware:\ncycles: %" PRIu64 "\n",
            sim->design->name, sim->host->call, sim->calls, cycles);
    if (is_full)
        cudac2c_rtl_print_tasks(sim, cycles);
    uint64_t bytes = 0, burst_bytes = 0;
    for (size_t i = 0; is_full && i < sim->design->master_count; i++) {
        Traffic reads, writes;
        cudac2c_rtl_take_traffic(sim, i, &reads, &writes);
        print_traffic(sim, i, "reads", reads);
        print_traffic(sim, i, "writes", writes);
        bytes += reads.bytes + writes.bytes;
        burst_bytes += reads.burst_bytes + writes.burst_bytes;
    }
    if (bytes)
        fprintf(sim->host->report,
                "  memory: moves %" PRIu64 " bytes, %" PRIu64 " of them (%.0f%%) in bursts of "
                "several beats\n",
                bytes, burst_bytes, 100.0 * (double)burst_bytes / (double)bytes);
}

static void print_failure(const Simulation *sim, FILE *out, const char *label) {
    fprintf(out, "%s'%s', %s %" PRIu64 ": %s\n", label, sim->design->name, sim->host->call,
            sim->calls, sim->message);
}

static void write_journal(const Simulation *sim, uint64_t cycles) {
    const char *path = getenv(CUDAC2C_RTL_JOURNAL);
    FILE *journal = path ? fopen(path, "a") : NULL;
    if (!journal)
        return;
    if (sim->failure)
        print_failure(sim, journal, "");
    else
        fprintf(journal, "%" PRIu64 "\n", cycles);
    fclose(journal);
}

static Failure simulate(Simulation *sim, const void *const *arguments, void *result) {
    const Cudac2cDesign *design = sim->design;
    sim->failure = FAILURE_NONE;
    sim->calls++;
    if (!sim->memories)
        cudac2c_rtl_power_on(sim);
    for (size_t i = 0; i < design->argument_count; i++)
        write_argument(sim, &design->arguments[i], arguments[i]);
    uint64_t cycles = cudac2c_rtl_run_to_end(sim);
    if (!(cudac2c_rtl_read(sim, CONTROL) & CONTROL_DONE))
        cudac2c_rtl_fail(sim, FAILURE_PROTOCOL, "the design interrupts, but is not done");
    cudac2c_rtl_write(sim, INTERRUPT_STATUS, INTERRUPT_ON_DONE);
    read_result(sim, result);
    design->model->flush(sim->circuit.instance);
    write_journal(sim, cycles);
    if (!sim->failure) {
        print_report(sim, cycles);
        return FAILURE_NONE;
    }
    fflush(stdout);
    print_failure(sim, stderr, "cudac2c: error: ");
    if (sim->host->note_failure)
        sim->host->note_failure(sim->message);
    power_off(sim);
    return sim->failure;
}

Simulation *cudac2c_rtl_simulation_of(Cudac2cDesign *design, const Host *host) {
    if (!design->simulation) {
        Settings settings = cudac2c_rtl_settings(design);
        design->simulation = cudac2c_rtl_allocate(sizeof(Simulation));
        *design->simulation = (Simulation){design, .settings = settings};
        design->simulation->random = settings.stall_seed;
    }
    design->simulation->host = host;
    return design->simulation;
}

Failure cudac2c_rtl_run(Cudac2cDesign *design, const Host *host, const void *const *arguments,
                        void *result) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    Failure failure = simulate(cudac2c_rtl_simulation_of(design, host), arguments, result);
    pthread_mutex_unlock(&lock);
    return failure;
}
