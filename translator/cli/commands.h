/* The commands of cudac2c. Each gives the exit status. */
#ifndef TRANSLATOR_CLI_COMMANDS_H
#define TRANSLATOR_CLI_COMMANDS_H

#include "translator/cli/options.h"

int translate_command(Options *options);
int report_command(Options *options);
int explore_command(Options *options);
int devices_command(Options *options);
int sim_command(Options *options);

/* Runs the SIMTight executable at `path` as `sim` does. */
int simulate_file(Options *options, const char *path);

/* These need the build's scratch folder. */
int run_command(Options *options);
int verify_command(Options *options);
int cc_command(Options *options);
int synth_command(Options *options);
int system_command(Options *options);
int rtl_command(Options *options);

/* Builds the whole program in the scratch folder. */
Status build_program(Options *options, const char **program);
/* Gives its exit status. Its standard output goes to the file `output`, unless that is NULL. */
int run_program(const Options *options, const char *program, const char *output);
/* Likewise for one with simulated designs, and then prints PASSED or FAILED. */
int run_on_simulator(const Options *options, const char *program, FILE *verdict);

#endif
