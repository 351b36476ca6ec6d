/* An HLS project for one kernel, with one recorded launch as its test. */
#ifndef TRANSLATOR_SYNTH_PROJECT_H
#define TRANSLATOR_SYNTH_PROJECT_H

#include "cudac2c/rtl.h"
#include "synthesizer/design.h"
#include "translator/driver/file.h"
#include "translator/driver/status.h"
#include "translator/estimate/scheduled.h"
#include "translator/translate.h"

#define RECORDING_NAME "launch.recording"
#define TESTBENCH_NAME "testbench.c"
#define YOSYS_LOG "yosys.log"
#define NETLIST_NAME "netlist.json"
#define ROUTER_LOG "nextpnr.log"

/* recording.c. Its bytes point into `file`. */

typedef struct {
    uint64_t address;
    Contents before, after, checks;
} RecordedObject;

typedef struct {
    const char *symbol;
    uint64_t address;
} RecordedVariable;

typedef struct {
    Contents file;
    const char *source, *symbol, *name;
    uint64_t launch;
    uint32_t grid[AXES], block[AXES], shared_bytes;
    VECTOR(Contents) arguments;
    VECTOR(RecordedVariable) variables;
    VECTOR(RecordedObject) objects;
} Recording;

/* False after saying why. */
bool read_recording(Arena *arena, const char *path, Recording *recording);
/* The next of a survey, if it has one. An object's `before` may have a size and no bytes. */
bool take_surveyed_launch(Arena *arena, Contents *rest, Recording *recording);
/* The object that holds `address` or else ends at it, or NULL. */
const RecordedObject *recorded_object_at(const Recording *recording, uint64_t address);

/* arguments.c */

/* What the recorded launch passes for one of the entry's parameters: the bytes of its value, or of
 * its address if it is an array. NULL after an error. */
const unsigned char *recorded_argument(Module *module, const Kernel *kernel,
                                       const Recording *recording, const Var *parameter);

/* A fact that the kernel's design assumes and the recorded launch breaks, or NULL. */
const char *broken_fact(Module *module, const Kernel *kernel, const Recording *recording);

typedef enum { FLOW_IP, FLOW_XO } ProjectFlow;

typedef struct {
    const char *folder;
    const char *prefix; /* where cudac2c is installed */
    HlsTool tool;       /* whose C it is */
    bool names_tool;    /* --hls */
    bool is_builtin;    /* the built-in synthesizer takes the place of Vitis */
    ProjectFlow flow;
    const Device *device; /* NULL if only a part is given */
    const char *part;
    double clock;   /* nanoseconds */
    double timeout; /* seconds */
    const char *tolerance;
    StringVector tool_options;
    bool counts_cells; /* --yosys */
    bool routes;       /* --route */
    Cudac2cRtlSettings memory;
} SynthSettings;

bool is_for_ecp5(const SynthSettings *settings);

/* An argument of the top function. */
typedef struct {
    const char *name;
    const char *meaning;
    Type *type;             /* of a memory port, one element */
    bool is_memory;         /* it is an address */
    bool is_status;         /* the memory that takes the kernel's error code */
    HardwareHints hardware; /* its bundle */
    uint64_t rounding;      /* of its address, up to a multiple of this; or 0 */
    /* In the recorded launch: a value, or a memory port's object and offset. A memory port with a
     * value has that in its memory, and one with neither is not used. */
    const unsigned char *value;
    const RecordedObject *object;
    uint64_t offset;
    uint64_t depth;                                    /* of a memory port, in elements */
    enum { NO_CACHE, READ_CACHE, WRITE_BUFFER } cache; /* under Bambu */
} TopPort;

typedef struct {
    Arena *arena;
    const SynthSettings *settings;
    const Recording *recording;
    Translation translation;
    const Kernel *kernel;
    const Estimate *estimate;     /* NULL if the built-in synthesizer refuses the C */
    const char *entry, *top;      /* the kernel's function, and it or its wrapper */
    StringVector entry_arguments; /* with which the wrapper calls it */
    StringVector check_arguments; /* with which a host calls the header's check of a launch */
    const char *grid_width;       /* gridDim.x, in terms of the ports */
    VECTOR(TopPort) ports;
    bool returns_status;
    bool has_caches; /* on all its memory ports */
    VECTOR(OutputFile) files;
} Project;

/* design.c. Translates the recorded kernel, and fills in all but `files`. */
Status design_project(Project *project, Build *build, Module *module, TranslateOptions options);
/* How the design's header spells a scalar or a record. */
const char *project_type_name(const Project *project, const Type *type);
const char *port_declaration(const Project *project, const TopPort *port);

/* files.c */

void add_text_file(Project *project, const char *name, const char *text);
/* Closes the draft, and makes it the project's file of that name. */
void add_draft(Project *project, Draft *draft, const char *name);
const char *project_path(const Project *project, const char *name);
/* The C file that holds the top function. */
const char *top_file(const Project *project);
/* Where the built-in synthesizer or Bambu writes the design. */
const char *verilog_file(const Project *project);
/* Adds every file. */
void draft_project(Project *project);

/* testbench.c */
/* Vitis defines this in co-simulation, where each port has its own copy of memory. */
#define SEPARATE_PORTS_MACRO "__RTL_SIMULATION__"
bool has_overlapping_ports(const Project *project);
void draft_testbench(Project *project);
/* registers.c: the map of ports and registers, and the host's stub. */
void draft_interface(Project *project);
/* As much of a design as sets its registers. Each argument is named as its Verilog port is. */
Design register_layout(const Project *project);
/* control.c: those registers in Verilog, for Bambu. */
void draft_control(Project *project);

/* caches.c: for Bambu. */
void choose_caches(Project *project);
void print_cache_pragmas(const Project *project, FILE *out);
/* How much of a memory port the recorded launch may touch, in whole lines if it has a cache. */
uint64_t port_bytes(const TopPort *port);

/* cells.c */
void draft_cell_count(Project *project);
/* Runs Yosys on the design's Verilog. Gives NULL, or how it failed. */
const char *count_cells(const Project *project, Resources *resources);

/* route.c */
/* NULL if nextpnr is not installed. */
const char *find_router(Arena *arena);
/* After count_cells. Gives NULL, or how it failed. */
const char *place_and_route(const Project *project, const char **megahertz);

/* What a tool has measured. A text is NULL if the tool did not give it. */
typedef struct {
    const char *failure;   /* NULL if co-simulation passed */
    StringVector evidence; /* the log's lines about it */
    const char *cycles, *megahertz, *area;
} Measurement;

typedef struct {
    const char *name, *program, *log;
    void (*draft_scripts)(Project *project);
    StringVector (*command)(const Project *project); /* to run in the project's folder */
    StringVector (*reports)(const Project *project); /* which must not be an earlier run's */
    const char *(*stage)(const char *log);
    Measurement (*measure)(const Project *project, const char *log);
    /* Prints the figures of a run that has passed. NULL for the cycles and the estimates. */
    void (*show)(const Project *project, const char *log, Measurement result);
} Synthesizer;

extern const Synthesizer BAMBU_SYNTHESIZER, BUILTIN_SYNTHESIZER, VITIS_SYNTHESIZER;
const Synthesizer *synthesizer_for(const SynthSettings *settings);
/* The device as Bambu names it, or NULL if Bambu has no model of it. */
const char *bambu_device(const SynthSettings *settings);
unsigned bambu_address_bits(const Project *project);

/* tool.c */

/* Runs `command` in the project's folder, with its output in the file `log` there. Gives NULL, or
 * how it failed. `stage` may be NULL; it says from the log what the tool is doing. */
const char *run_in_project(const Project *project, StringVector command, const char *log,
                           const char *(*stage)(const char *log));
/* "" if it cannot be read. */
const char *project_text(const Project *project, const char *name);
/* The words as a shell would need them. */
const char *shell_line(Arena *arena, StringVector words);
/* The last lines of `text` that hold one of `marks`, a NULL-ended list. With no marks, its last. */
void add_evidence(Arena *arena, StringVector *lines, const char *text, const char *const *marks);
/* The first number after the last `label`, or NULL. */
const char *number_after(Arena *arena, const char *text, const char *label);

#endif
