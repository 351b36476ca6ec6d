/* What the files of the build driver share. */
#ifndef TRANSLATOR_DRIVER_STEPS_H
#define TRANSLATOR_DRIVER_STEPS_H

#include "translator/driver/build.h"
#include "translator/driver/overlay.h"
#include "translator/translate.h"

enum { UNIT_ID_LENGTH = sizeof("cudac2c_unit_") - 1 + 16 };

/* One CUDA file's device code. */
typedef struct {
    const char *id; /* a C identifier that differs between the files of a program */
    ImportOptions import;
    BuildTarget target;
    Cudac2cScope scope;
    bool verifies, shares_variables;
    unsigned architecture;
} Unit;

/* compiler.c */
Command tool_command(const Build *build, const char *program);
/* clang, ready to compile or preprocess `source`, but for what to do and where to put it. */
Command host_command(const Build *build, Input source);
/* The same for the device side of a CUDA file. */
Command device_command(const Build *build, const char *source);
/* Its __CUDA_ARCH__. */
unsigned chosen_architecture(const Build *build);
/* Makes one relocatable object of several. */
Status merge_objects(Build *build, StringVector objects, const char *output);

/* compile.c. Adds the source's objects to `objects`. */
Status compile_source(Build *build, Input source, StringVector extra, StringVector *objects);

/* unit.c */
const char *unit_id(Arena *arena, uint64_t hash);
Unit make_unit(const Build *build, const char *source);
/* For the reference target, `source` is empty and there is no module. */
Status translate_unit(Build *build, const Unit *unit, Translation *translation);
/* The same for `unit->target` alone, whatever its scope. */
Status translate_for_target(Build *build, const Unit *unit, Translation *translation);
/* Adds the objects that hold the unit's modules and register them. */
Status compile_unit(Build *build, const Unit *unit, const Translation *translation,
                    StringVector *objects);
/* Adds the object of C that we wrote. `module` may be NULL. */
Status compile_generated(Build *build, BuildTarget target, const char *text, const Module *module,
                         StringVector *objects);
/* For a program that may have no unit: adds an object that names its devices and gives a verdict.
 */
Status compile_stand_in(Build *build, StringVector *objects);

/* targets.c */
size_t count_targets(Arena *arena);
Unit unit_for_target(const Unit *unit, size_t index);
/* Gives a list of translations, one for each target. A kernel needs only one that takes it. */
Status translate_for_targets(Build *build, const Unit *unit, Translation *first);

/* separate.c */
/* Makes a host object from clang's -fgpu-rdc register with our runtime. */
Status adapt_separate_object(Build *build, const Unit *unit, const char *object,
                             const char *record);
/* The function that it calls for that. */
const char *linked_symbol(Arena *arena, const Unit *unit);
/* Compiles the units that `paths`, objects and archives, record and do not yet have. */
Status link_device_code(Build *build, StringVector paths, StringVector *objects);

/* riscv.c */
/* Builds translated kernels, and gives C that defines their executable as cudac2c_executable. */
Status build_simt_kernels(Build *build, const char *text, const char **definition);
Status compile_nocl(Build *build, Input source, const char *object, StringVector extra);
Status link_nocl(Build *build, InputVector inputs, const char *output);

/* dialect.c */
bool mentions_fcuda(Arena *arena, const char *path);
/* The flags that make clang take the FCUDA kernel files and the __shared__ objects in `source`;
 * none if it does. */
StringVector mark_device_code(Build *build, const char *source, CopyVector *copies);

/* nvcc's host compiler sees no device code, so that may use what only the device's side declares.
 * Shows `host` empty bodies for those in which its log has errors. False if there are none. */
bool hide_device_code(Command *host, CopyVector *copies);

/* startup.c. Edits a host object. */
Status register_before_constructors(Build *build, const char *path);

/* numbering.c. Refuses a file whose launches could be bound to the wrong kernels. */
Status check_local_types(Build *build, const char *source, const char *host_object);

#endif
