/* Each kernel's figures, and the source lines behind its costs. */
#include "runtime/sim/machine.h"

#include <ctype.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

enum { TOP_LINES = 5, FORMAT_VERSION = 1 };

static const struct {
    const char *key, *heading;
} COST_NAMES[COSTS] = {
    [COST_DIVERGENCE] = {"divergence", "branches that parted a warp"},
    [COST_CONFLICTS] = {"conflicts", "cycles lost to bank conflicts"},
    [COST_UNCOALESCED] = {"uncoalesced", "extra passes of uncoalesced accesses"},
};

static char *copy_text(const char *text, size_t length) {
    return memcpy(cudac2c_sim_allocate(length + 1, 1), text, length);
}

/* NoCL's entry is a template of the kernel's class, so its symbol is _Z<n>name I<n>class ... */
static char *name_of_entry(const char *symbol) {
    char *rest;
    if (strncmp(symbol, "_Z", 2) == 0) {
        size_t length = strtoul(symbol + 2 + strspn(symbol + 2, "L"), &rest, 10);
        if (length < strlen(rest) && rest[length] == 'I' &&
            isdigit((unsigned char)rest[length + 1]))
            length = strtoul(rest + length + 1, &rest, 10);
        if (length && length <= strlen(rest))
            return copy_text(rest, length);
    }
    return copy_text(symbol, strlen(symbol));
}

KernelStats *cudac2c_sim_stats_for(Cudac2cSim *sim, uint32_t entry, const char *name) {
    KernelStats **link = &sim->stats;
    while (*link && (*link)->entry != entry)
        link = &(*link)->next;
    if (*link)
        return *link;
    KernelStats *stats = *link = cudac2c_sim_allocate(1, sizeof *stats);
    const char *symbol = cudac2c_sim_function_at(&sim->program, entry);
    stats->entry = entry;
    stats->name = name ? copy_text(name, strlen(name)) : name_of_entry(symbol ? symbol : "kernel");
    if (sim->options.keeps_lines)
        stats->costs = cudac2c_sim_allocate(sim->code_count + 1, sizeof *stats->costs);
    return stats;
}

void cudac2c_sim_add_counters(KernelStats *stats, const Counters *counters) {
    stats->launches++;
    stats->counters.cycles += counters->cycles;
    stats->counters.instructions += counters->instructions;
    stats->counters.issues += counters->issues;
    stats->counters.retries += counters->retries;
    stats->counters.dram_beats += counters->dram_beats;
    stats->counters.bank_conflicts += counters->bank_conflicts;
}

/* A source line, or an instruction that has none. */
typedef struct {
    SourceLine at;
    uint32_t pc;
    uint64_t amount;
} Culprit;

static bool is_same_line(SourceLine a, SourceLine b) {
    return a.file && b.file && a.line == b.line && strcmp(a.file, b.file) == 0 &&
           strcmp(a.folder, b.folder) == 0;
}

static int by_falling_amount(const void *left, const void *right) {
    const Culprit *a = left, *b = right;
    if (a->amount != b->amount)
        return a->amount > b->amount ? -1 : 1;
    return a->pc < b->pc ? -1 : 1;
}

static size_t find_culprits(Cudac2cSim *sim, const KernelStats *stats, Cost cost,
                            Culprit top[TOP_LINES]) {
    Culprit *all = cudac2c_sim_allocate(sim->code_count, sizeof *all);
    size_t count = 0;
    for (uint32_t i = 0; stats->costs && i < sim->code_count; i++) {
        if (!stats->costs[i].of[cost])
            continue;
        uint32_t pc = sim->code_base + 4 * i;
        SourceLine at = cudac2c_sim_line_at(sim, pc);
        size_t found = 0;
        while (found < count && !is_same_line(all[found].at, at))
            found++;
        if (found == count)
            all[count++] = (Culprit){at, pc, 0};
        all[found].amount += stats->costs[i].of[cost];
    }
    qsort(all, count, sizeof *all, by_falling_amount);
    count = count < TOP_LINES ? count : TOP_LINES;
    memcpy(top, all, count * sizeof *all);
    free(all);
    return count;
}

static double ratio(uint64_t part, uint64_t whole) {
    return whole ? (double)part / (double)whole : 0;
}

static void print_text(Cudac2cSim *sim, const KernelStats *stats, FILE *out) {
    Counters c = stats->counters;
    fprintf(out, "kernel %s, %" PRIu64 " launch%s%s\n", stats->name, stats->launches,
            stats->launches == 1 ? "" : "es", sim->options.is_extended ? " (extended mode)" : "");
    fprintf(out, "  instructions    %" PRIu64 "\n  active lanes    %.1f of 32\n", c.instructions,
            ratio(c.instructions, c.issues));
    if (sim->options.is_untimed)
        return;
    fprintf(out, "  cycles          %" PRIu64 "\n  IPC             %.2f\n", c.cycles,
            ratio(c.instructions, c.cycles));
    fprintf(out, "  retries         %" PRIu64 "\n  DRAM accesses   %" PRIu64 "\n", c.retries,
            c.dram_beats);
    fprintf(out, "  bank conflicts  %" PRIu64 "\n", c.bank_conflicts);
    for (Cost cost = 0; cost < COSTS; cost++) {
        Culprit top[TOP_LINES];
        size_t count = find_culprits(sim, stats, cost, top);
        if (count)
            fprintf(out, "  %s:\n", COST_NAMES[cost].heading);
        for (const Culprit *culprit = top; culprit < top + count; culprit++) {
            SourceLine at = culprit->at;
            fprintf(out, "  %12" PRIu64 "  ", culprit->amount);
            if (at.file)
                fprintf(out, "%s%s%s:%u\n", at.folder, *at.folder ? "/" : "", at.file, at.line);
            else
                fprintf(out, "pc 0x%08x\n", culprit->pc);
        }
    }
}

static void print_escaped(const char *text, FILE *out) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        fprintf(out, *at < ' ' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
}

static void print_json_culprit(Culprit culprit, FILE *out) {
    fprintf(out, "{\"count\": %" PRIu64 ", \"pc\": %u", culprit.amount, culprit.pc);
    if (culprit.at.file) {
        fprintf(out, ", \"line\": %u, \"file\": \"", culprit.at.line);
        print_escaped(culprit.at.folder, out);
        fputs(*culprit.at.folder ? "/" : "", out);
        print_escaped(culprit.at.file, out);
        fputc('"', out);
    }
    fputc('}', out);
}

static void print_json(Cudac2cSim *sim, const KernelStats *stats, FILE *out) {
    Counters c = stats->counters;
    fputs("{\"name\": \"", out);
    print_escaped(stats->name, out);
    fprintf(out,
            "\", \"launches\": %" PRIu64 ", \"instructions\": %" PRIu64 ", \"active_lanes\": %.2f",
            stats->launches, c.instructions, ratio(c.instructions, c.issues));
    if (!sim->options.is_untimed)
        fprintf(out,
                ", \"cycles\": %" PRIu64 ", \"ipc\": %.2f, \"retries\": %" PRIu64
                ", \"dram_accesses\": %" PRIu64 ", \"bank_conflicts\": %" PRIu64,
                c.cycles, ratio(c.instructions, c.cycles), c.retries, c.dram_beats,
                c.bank_conflicts);
    for (Cost cost = 0; stats->costs && cost < COSTS; cost++) {
        Culprit top[TOP_LINES];
        size_t count = find_culprits(sim, stats, cost, top);
        fprintf(out, ", \"%s\": [", COST_NAMES[cost].key);
        for (size_t i = 0; i < count; i++) {
            fputs(i ? ", " : "", out);
            print_json_culprit(top[i], out);
        }
        fputc(']', out);
    }
    fputc('}', out);
}

void cudac2c_sim_print_stats(Cudac2cSim *sim, FILE *stream, bool as_json) {
    /* The program may have chosen a locale with a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), chosen = uselocale(plain);
    if (as_json)
        fprintf(stream, "{\"version\": %d, \"mode\": \"%s\", \"kernels\": [", FORMAT_VERSION,
                sim->options.is_extended ? "extended" : "strict");
    for (const KernelStats *stats = sim->stats; stats; stats = stats->next) {
        fputs(as_json && stats != sim->stats ? ", " : "", stream);
        (as_json ? print_json : print_text)(sim, stats, stream);
    }
    fputs(as_json ? "]}\n" : "", stream);
    uselocale(chosen);
    freelocale(plain);
}
