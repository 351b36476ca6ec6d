/* cudac2c sim: runs a SIMTight executable, with its console on standard input and output. */
#include "translator/cli/commands.h"
#include "translator/driver/file.h"

#include <stdlib.h>
#include <string.h>

static const char FAILED_TEST[] = "Self test: FAILED";

/* A NoCL program has no exit status, so its verdict is read from what it prints. */
typedef struct {
    size_t matched;
    bool has_failed;
} Console;

static ssize_t write_console(void *cookie, const char *bytes, size_t size) {
    Console *console = cookie;
    for (size_t i = 0; i < size && !console->has_failed; i++) {
        bool continues = bytes[i] == FAILED_TEST[console->matched];
        console->matched = continues ? console->matched + 1 : bytes[i] == FAILED_TEST[0];
        console->has_failed = console->matched == strlen(FAILED_TEST);
    }
    size_t written = fwrite(bytes, 1, size, stdout);
    return fflush(stdout) == 0 ? (ssize_t)written : 0;
}

static Status run_machine(Cudac2cSim *sim, bool is_large) {
    Console console = {0};
    FILE *output = fopencookie(&console, "w", (cookie_io_functions_t){.write = write_console});
    if (!output)
        return fail(STATUS_REFUSED, "cannot write standard output");
    setvbuf(output, NULL, _IOLBF, 0);
    Cudac2cSimOutcome outcome = cudac2c_sim_run(sim, is_large ? 0 : 1, stdin, output);
    if (fclose(output) != 0 || ferror(stdout))
        return fail(STATUS_REFUSED, "cannot write standard output");
    if (outcome != SIM_FINISHED)
        fprintf(stderr, "%s\n", cudac2c_sim_error(sim));
    return outcome == SIM_FINISHED && !console.has_failed ? STATUS_OK : STATUS_REFUSED;
}

static bool write_json(Arena *arena, Cudac2cSim *sim, const char *path) {
    Draft stats;
    cudac2c_sim_print_stats(sim, open_draft(&stats), true);
    return write_file(arena, path, close_draft(arena, &stats));
}

int simulate_file(Options *options, const char *path) {
    Arena *arena = options->build.arena;
    const SimOptions *wanted = &options->sim;
    if (wanted->stats_file)
        TRY_STEP(check_output(options, wanted->stats_file));
    Contents file = read_file(arena, path);
    if (!file.bytes)
        return fail(STATUS_REFUSED, "cannot read '%s'", path);
    const char *error;
    Cudac2cSim *sim = cudac2c_sim_create(file.bytes, file.size, &wanted->machine, &error);
    if (!sim)
        return fail(STATUS_REFUSED,
                    "cannot run '%s': %s\nnote: 'cudac2c cc --target simt' builds for this machine",
                    path, error);
    Status status = run_machine(sim, wanted->is_large);
    if (wanted->prints_stats)
        cudac2c_sim_print_stats(sim, stderr, false);
    if (wanted->stats_file && !write_json(arena, sim, wanted->stats_file))
        status = STATUS_REFUSED;
    cudac2c_sim_destroy(sim);
    return status;
}

int sim_command(Options *options) {
    if (options->inputs.count != 1)
        return fail(STATUS_USAGE, "'sim' takes one executable");
    return simulate_file(options, options->inputs.at[0].text);
}
