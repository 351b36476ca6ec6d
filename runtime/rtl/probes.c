/* Counts the cycles in which each probe is high, and says what the tasks were doing.
 *
 * Only changes cost time: a counter loses the cycle's number when its probe rises, and gains it
 * when that falls. */
#include "runtime/rtl/simulation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BITS = 32 };

static size_t count_words(const Simulation *sim) {
    return (sim->design->probe_count + WORD_BITS - 1) / WORD_BITS;
}

static bool is_high(const Simulation *sim, size_t probe) {
    return sim->probes[probe / WORD_BITS] >> probe % WORD_BITS & 1;
}

uint64_t cudac2c_rtl_cycles_high(const Simulation *sim, size_t probe) {
    return sim->probe_cycles[probe] + (is_high(sim, probe) ? sim->cycle : 0);
}

void cudac2c_rtl_begin_probes(Simulation *sim) {
    size_t count = sim->design->probe_count;
    free(sim->probes);
    free(sim->probe_cycles);
    sim->probes = cudac2c_rtl_allocate(count_words(sim) * sizeof(*sim->probes));
    sim->probe_cycles = cudac2c_rtl_allocate(count * sizeof(*sim->probe_cycles));
}

static void note_change(Simulation *sim, size_t index) {
    const Cudac2cProbe *probe = &sim->design->probes[index];
    sim->probe_cycles[index] += is_high(sim, index) ? -sim->cycle : sim->cycle;
    if (probe->kind == CUDAC2C_PROBE_FAULT)
        cudac2c_rtl_fail(sim, strstr(probe->reason, "assert") ? FAILURE_ASSERTION : FAILURE_FAULT,
                         "task '%s' stopped (%s): %s", probe->task, probe->where, probe->reason);
}

void cudac2c_rtl_sample_probes(Simulation *sim) {
    const Cudac2cMasterOutputs *masters = (const Cudac2cMasterOutputs *)(sim->circuit.outputs + 1);
    const uint32_t *pins = (const uint32_t *)(masters + sim->design->master_count);
    for (size_t word = 0; word < count_words(sim); word++) {
        uint32_t changes = pins[word] ^ sim->probes[word];
        sim->probes[word] = pins[word];
        for (; changes; changes &= changes - 1)
            note_change(sim, word * WORD_BITS + (size_t)__builtin_ctz(changes));
    }
}

static bool is_wait_of(const Cudac2cProbe *probe, const Cudac2cProbe *task) {
    return probe->kind == CUDAC2C_PROBE_WAIT && strcmp(probe->task, task->task) == 0;
}

char *cudac2c_rtl_describe_tasks(const Simulation *sim) {
    const Cudac2cProbe *probes = sim->design->probes;
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (size_t task = 0; out && task < sim->design->probe_count; task++) {
        if (probes[task].kind != CUDAC2C_PROBE_BUSY || !is_high(sim, task))
            continue;
        bool waits = false;
        fprintf(out, "; task '%s'", probes[task].task);
        for (size_t i = 0; i < sim->design->probe_count; i++) {
            if (!is_wait_of(&probes[i], &probes[task]) || !is_high(sim, i))
                continue;
            fprintf(out, " %s %s (%s)", waits ? "and" : "waits for", probes[i].reason,
                    probes[i].where);
            waits = true;
        }
        if (!waits)
            fprintf(out, " is running (%s)", probes[task].where);
    }
    if (out)
        fclose(out);
    return text;
}

static double percent(uint64_t part, uint64_t whole) {
    return part < whole ? 100.0 * (double)part / (double)whole : 100;
}

void cudac2c_rtl_print_tasks(const Simulation *sim, uint64_t cycles) {
    const Cudac2cProbe *probes = sim->design->probes;
    for (size_t task = 0; task < sim->design->probe_count; task++) {
        if (probes[task].kind != CUDAC2C_PROBE_BUSY || cudac2c_rtl_cycles_high(sim, task) == 0)
            continue;
        fprintf(sim->host->report, "  task %s: active for %" PRIu64 " (%.0f%%)\n",
                probes[task].task, cudac2c_rtl_cycles_high(sim, task),
                percent(cudac2c_rtl_cycles_high(sim, task), cycles));
        for (size_t i = 0; i < sim->design->probe_count; i++)
            if (is_wait_of(&probes[i], &probes[task]) && cudac2c_rtl_cycles_high(sim, i) > 0)
                fprintf(sim->host->report, "    stalled for %" PRIu64 " (%.0f%%) on %s (%s)\n",
                        cudac2c_rtl_cycles_high(sim, i),
                        percent(cudac2c_rtl_cycles_high(sim, i), cycles), probes[i].reason,
                        probes[i].where);
    }
}
