/* A design in simulation: what the files of the simulator share. */
#ifndef RUNTIME_RTL_SIMULATION_H
#define RUNTIME_RTL_SIMULATION_H

#include "cudac2c/rtl.h"

#include <stdbool.h>
#include <stdio.h>

/* The program that calls a design. */
typedef struct {
    /* Sets `is_allowed` for those of these bytes that are in an allocation, and so may be used. */
    void (*find_allocated)(uintptr_t address, size_t bytes, bool is_write, bool *is_allowed);
    void (*note_progress)(void);               /* may be NULL */
    void (*note_failure)(const char *message); /* likewise */
    FILE *report;
    const char *call; /* its word for one: "launch" or "call" */
} Host;

typedef enum {
    FAILURE_NONE,
    FAILURE_ADDRESS,
    FAILURE_ALIGNMENT,
    FAILURE_PROTOCOL,
    FAILURE_ASSERTION,
    FAILURE_FAULT, /* any other that a probe raised */
    FAILURE_ENDLESS,
} Failure;

typedef struct {
    uint64_t memory_bytes; /* in a beat */
    uint64_t memory_latency, stall_seed;
    uint64_t cycle_limit, quiet_limit; /* for a call, and between two of its writes */
    const char *waveform;
    bool reports_every_call;
} Settings;

typedef struct Clock Clock;
typedef struct Memory Memory;

/* One call's use of a master. */
typedef struct {
    uint64_t bursts, beats;
    uint64_t bytes, burst_bytes; /* the second, in requests of more than one beat */
} Traffic;

typedef struct Cudac2cSimulation {
    const Cudac2cDesign *design;
    const Host *host;
    Settings settings;
    Cudac2cCircuit circuit;
    Clock *clock;
    Memory **memories; /* NULL until it is powered on; the last is NULL */
    uint64_t cycle, random;
    uint64_t last_transfer, last_write; /* cycles */
    uint64_t interrupted;               /* the cycle in which this call's interrupt rose, or 0 */
    uint64_t calls;
    bool is_running;
    uint32_t *probes;       /* as they were in the last cycle */
    uint64_t *probe_cycles; /* for how long each has been high in this call; see probes.c */
    Failure failure;
    char message[1024];
} Simulation;

/* simulation.c */

Simulation *cudac2c_rtl_simulation_of(Cudac2cDesign *design, const Host *host);
void cudac2c_rtl_power_on(Simulation *sim);
/* Starts the design, and gives the cycles to its interrupt. */
uint64_t cudac2c_rtl_run_to_end(Simulation *sim);
/* Runs the design once, and reports its cycles or its failure. */
Failure cudac2c_rtl_run(Cudac2cDesign *design, const Host *host, const void *const *arguments,
                        void *result);
/* Advances by one cycle. */
void cudac2c_rtl_tick(Simulation *sim);
/* Only the first failure counts. */
void cudac2c_rtl_fail(Simulation *sim, Failure failure, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Zeroed. Ends the program if there is none. */
void *cudac2c_rtl_allocate(size_t bytes);
uint32_t cudac2c_rtl_random(Simulation *sim);
/* How many cycles a channel is to stall for next. Always 0 unless the settings ask for stalls. */
unsigned cudac2c_rtl_stall(Simulation *sim);

/* launch.c */
Host cudac2c_rtl_cuda_host(void);
int cudac2c_rtl_error(Failure failure); /* as CUDA's */

/* settings.c. A bad one ends the program. */
Settings cudac2c_rtl_settings(const Cudac2cDesign *design);

/* clock.c */
Clock *cudac2c_rtl_new_clock(const Simulation *sim);
/* One rising edge. */
void cudac2c_rtl_clock(Clock *clock);

/* control.c: an AXI4-Lite master. Each call takes cycles. */
void cudac2c_rtl_reset(Simulation *sim);
void cudac2c_rtl_write(Simulation *sim, uint32_t offset, uint32_t word);
/* The two halves of a write. The first returns in the cycle after the design took the word. */
void cudac2c_rtl_send(Simulation *sim, uint32_t offset, uint32_t word);
void cudac2c_rtl_await_response(Simulation *sim);
uint32_t cudac2c_rtl_read(Simulation *sim, uint32_t offset);

/* memory.c: one AXI4 slave for all the masters, or one for each. */
Memory **cudac2c_rtl_new_memories(Simulation *sim);
/* Takes this cycle's transfers, and sets the inputs for the next. */
void cudac2c_rtl_serve(Memory *memory);
/* A master that has a request still unanswered, and what that awaits; false if there is none. */
bool cudac2c_rtl_find_unanswered(const Simulation *sim, const char **master, const char **awaited);
/* Gives a master's reads and writes since the last such call. */
void cudac2c_rtl_take_traffic(const Simulation *sim, size_t master, Traffic *reads,
                              Traffic *writes);

/* probes.c */
void cudac2c_rtl_begin_probes(Simulation *sim);
void cudac2c_rtl_sample_probes(Simulation *sim);
uint64_t cudac2c_rtl_cycles_high(const Simulation *sim, size_t probe); /* in this call */
/* Lists the running tasks, and what each waits for. The caller frees the text. */
char *cudac2c_rtl_describe_tasks(const Simulation *sim);
/* Each task's cycles, and its stalls by cause. */
void cudac2c_rtl_print_tasks(const Simulation *sim, uint64_t cycles);

#endif
