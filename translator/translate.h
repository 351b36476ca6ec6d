/* One source file to C text: import, the passes, and the emitters. */
#ifndef TRANSLATOR_TRANSLATE_H
#define TRANSLATOR_TRANSLATE_H

#include "translator/import/import.h"

#include "ir/map.h"
#include "passes/options.h"

typedef enum { TOOL_VITIS, TOOL_BAMBU } HlsTool;

/* Their `id` is the HlsTool. */
ToolTraits traits_of(HlsTool tool);

typedef struct {
    ImportOptions import;
    PassOptions passes;
    const char *module_symbol; /* if set, `source` also defines a Cudac2cModule of this name */
    bool calls_simulator;      /* with that, each top function only calls its simulated design */
    bool calls_system;         /* with that, it calls a system instead, and has no fallback */
    bool omits_fallbacks; /* general designs are hardware too, and go into a file of their own */
    bool keeps_going; /* a kernel that a pass refuses is only a warning, and has its `refusal` */
} TranslateOptions;

typedef struct Translation {
    const char *source;
    const char *header;        /* NULL under FCUDA's ABI and with `module_symbol` */
    const char *device_source; /* for TARGET_SIMT with `module_symbol`: the kernels, as C++ */
    const struct Translation *hardware; /* with `calls_simulator`: the C of those designs */
    const struct Translation *general;  /* with `omits_fallbacks`: that file, if there is one */
    const Module *module;
    Map names;                      /* Var, Function or Type => its identifier in the output */
    VECTOR(Location) origins;       /* by line of `source`: the statement that it is from */
    const struct Translation *next; /* the same file for another target, or NULL */
} Translation;

/* Returns false after reporting every error that it can find. */
bool translate(Arena *arena, Diagnostics *diag, const TranslateOptions *options,
               Translation *result);

/* All that follows the import, before which there were `earlier_errors`. `module` may be NULL. */
bool translate_module(Module *module, unsigned earlier_errors, const TranslateOptions *options,
                      Translation *result);

#endif
