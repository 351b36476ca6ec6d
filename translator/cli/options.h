/* The command line, as every command of cudac2c reads it. */
#ifndef TRANSLATOR_CLI_OPTIONS_H
#define TRANSLATOR_CLI_OPTIONS_H

#include "runtime/sim/sim.h"
#include "translator/driver/build.h"
#include "translator/estimate/estimate.h"
#include "translator/system/board/board.h"

/* Bits, so that an option can name the commands that take it. */
typedef enum {
    COMMAND_TRANSLATE = 1,
    COMMAND_RUN = 2,
    COMMAND_VERIFY = 4,
    COMMAND_CC = 8,
    COMMAND_DEVICES = 16,
    COMMAND_SYNTH = 32,
    COMMAND_RTL = 64,
    COMMAND_SYSTEM = 128,
    COMMAND_REPORT = 256,
    COMMAND_EXPLORE = 512,
    COMMAND_SIM = 1024,
} CommandKind;

typedef struct {
    Cudac2cSimOptions machine;
    bool is_large; /* --workload */
    bool prints_stats;
    const char *stats_file; /* for JSON */
} SimOptions;

typedef enum {
    STOP_AFTER_LINK,
    STOP_AFTER_COMPILE,
    STOP_AFTER_PREPROCESS,
    STOP_AFTER_SOURCE_FILE, /* -cuda */
} Stop;

typedef struct {
    CommandKind command;
    bool wants_help, wants_version;
    Build build;
    bool all_targets;
    InputVector inputs;
    const char *output, *output_folder;
    StringVector program_arguments;
    const char *tolerance;
    const char *compile_commands; /* -p */
    SimOptions sim;

    struct {
        const char *mode; /* "-M", "-MM", "-MD", "-MMD" or NULL */
        const char *file, *target;
        bool has_phony_targets;
    } dependencies;

    /* For `report` and `explore`. */
    const Device *device;
    Scenario scenario;
    bool runs_program; /* to take each kernel's launch from it */
    uint32_t confirm;  /* how many designs to synthesize */
    bool wants_json;
    const char *html;

    /* For `synth`. */
    SynthSettings synth;
    const char *launch;

    /* For `system`. */
    SystemSettings system;
    const Board *board; /* or NULL */
    bool omits_bitstream;

    const char *host_compiler; /* -ccbin, for `cc` and for a board's host */

    /* For `rtl`. The testbenches are among the inputs too, after the others. */
    struct {
        const char *top, *model;
        StringVector testbenches;
        bool prints_schedule;
    } rtl;

    /* For `cc`. */
    Stop stop;
    LinkKind link;
    const char *language; /* -x */
    bool runs_output;     /* -run */
    const char
        *listed_architectures; /* "compute" or "sm", if a list of those is all that is asked */
} Options;

/* `options` has its command and its defaults. Reports what is wrong with the arguments. */
Status parse_options(Options *options, StringVector arguments);
/* Then finds each input's kind, and adds the flags that -p recorded for them. */
Status check_inputs(Options *options);
/* For -run: the input, if it is a program already; or NULL. */
const char *program_to_run(const Options *options);

/* Refuses an output that would replace one of the inputs. */
Status check_output(const Options *options, const char *output);
/* Likewise for the files that were read. `option` names the output. */
Status check_not_read(const char *output, StringVector read, const char *option);

#endif
