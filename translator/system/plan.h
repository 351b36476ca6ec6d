/* All of a program's kernels as one system: what its launches are, and the hardware that each gets.
 */
#ifndef TRANSLATOR_SYSTEM_PLAN_H
#define TRANSLATOR_SYSTEM_PLAN_H

#include "synthesizer/system/system.h"
#include "translator/rtl/model.h"
#include "translator/synth/project.h"

#define SYSTEM_NAME "cudac2c_system"
#define SYSTEM_FILE "system.v"
#define SYSTEM_PAGE "system.html"

/* Launches that are alike in every argument. */
typedef struct {
    Recording recording;
    uint64_t count;
} SurveyedLaunch;

typedef VECTOR(SurveyedLaunch) Survey;

/* One core's hardware. */
typedef struct {
    TranslateOptions options;
    Module *module; /* with that kernel alone */
    Translation c;
    const Design *design;
    const char *broken_fact; /* for which it is the general design; or NULL */
    Area area;
    double cycles, memory_cycles; /* estimates for one such core, over all the launches */
} Core;

typedef struct {
    const char *name;       /* as the user would write it */
    const char *identifier; /* of its top function, which no other kernel's begins with */
    Module *source;         /* as imported */
    TranslateOptions request;
    size_t index; /* among that module's kernels */
    Survey launches;
    const char *absence; /* why it runs on the processor; NULL if it has cores */
    Platform budget;     /* that a core is sized for */
    Core core;
    unsigned cores;
} PlannedKernel;

typedef struct {
    unsigned cores; /* for each kernel; 0 to share the device by their times */
    Interconnect interconnect;
    unsigned ports;
    bool never_shares;
} SystemSettings;

typedef struct {
    Build *build;
    SystemSettings settings;
    const Device *device;
    Platform room; /* what the system may take of it */
    bool must_fit; /* the user has named the device */
    VECTOR(PlannedKernel *) kernels;
    VECTOR(PlannedKernel *) in_hardware; /* in the system's order */
    System system;
    uint64_t identity;
    const char *verilog; /* the top module, and the fixed ones */
} Plan;

/* survey.c */

Survey read_survey(Arena *arena, const char *path);
/* Imports the inputs' kernels, and gives each its launches. */
Status gather_kernels(Plan *plan, InputVector inputs, Survey survey);
double threads_launched(const PlannedKernel *kernel);
double launch_count(const PlannedKernel *kernel);

/* cores.c. Sets the kernel's `core` for its budget, or else its `absence`. */
void design_core(Build *build, PlannedKernel *kernel, bool in_parts);
bool blocks_communicate(const PlannedKernel *kernel);

/* shares.c */

/* Sets all the rest of the plan. Refuses kernels that do not fit a device that they must. */
Status share_device(Plan *plan);
Area kernel_area(const PlannedKernel *kernel); /* of all its cores */
Area system_area(const Plan *plan);
const char *area_text(Arena *arena, Area area);

/* host.c */

/* The system's Verilog and its cores' as one text, with directives that speed Verilator up. */
const char *whole_verilog(const Plan *plan);
/* A C file for each kernel, which sends its launches to the system. Call it only once. */
StringVector launcher_sources(Plan *plan);
/* And one that lists those. `backends` are names of Cudac2cBackend, and `simulated` may be NULL. */
const char *system_table(const Plan *plan, StringVector backends, const Model *simulated);

/* page.c. `totals` is what the simulation wrote to CUDAC2C_SYSTEM_TOTALS. */
const char *system_page(const Plan *plan, const char *title, const char *totals);

#endif
