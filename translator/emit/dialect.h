/* Spells what the passes ask of hardware in the pragmas of one HLS tool. */
#ifndef TRANSLATOR_EMIT_DIALECT_H
#define TRANSLATOR_EMIT_DIALECT_H

#include "ir/module.h"
#include "translator/emit/text.h"

typedef struct {
    /* At the start of a function's body. `names` are its parameters'. With `exports_arrays`, a
     * top's array parameters are on-chip memories outside it, as in FCUDA's flows. */
    void (*function)(Text *out, const Function *function, StringVector names, bool exports_arrays);
    /* On the line before a loop, and at the start of its body. Either may be NULL. */
    void (*before_loop)(Text *out, const Stmt *loop);
    void (*loop)(Text *out, const Stmt *loop);
    /* After that, for each array of its `independent`. It may be NULL. */
    void (*independent)(Text *out, const char *name, unsigned distance);
    /* After a local's declaration. It may be NULL. */
    void (*variable)(Text *out, const Var *var, const char *name);
    /* The user's own `#pragma HLS`, and the output's name for its subject, if any. NULL drops it.
     */
    void (*user_pragma)(Text *out, const Stmt *pragma, const char *name);
    /* The directive that opens code which the tool must not see. */
    const char *if_software;
    /* The snippet that defines a math function that the tool lacks or gets wrong, or NULL.
     * It may be NULL itself. */
    const char *(*math_body)(const char *function);
} Dialect;

extern const Dialect VITIS_DIALECT, BAMBU_DIALECT, SIMULATOR_DIALECT, SYSTEM_DIALECT;

/* The Cudac2cDesign that SIMULATOR_DIALECT launches for a kernel. */
const char *simulated_design_name(Arena *arena, const Kernel *kernel);
/* The Cudac2cDeferredDesign of its general design. */
const char *deferred_design_name(Arena *arena, const Kernel *kernel);
/* The array of addresses that a launch of either takes. */
const char *simulated_arguments(Arena *arena, StringVector names);
/* The header's function that checks a launch of the entry with this name. */
const char *host_check_name(Arena *arena, const char *entry);

/* Whether a tool can count the trips for itself. */
bool has_constant_bounds(const Stmt *loop);

/* Of a pointer or an array that a top function takes. */
const char *bundle_name(Arena *arena, const HardwareHints *port);
typedef VECTOR(const HardwareHints *) PortVector;
const char *vitis_master_pragma(Arena *arena, const char *name, const HardwareHints *port,
                                PortVector all);

#endif
