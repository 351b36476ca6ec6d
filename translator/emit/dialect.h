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
    /* After a local's declaration. It may be NULL. */
    void (*variable)(Text *out, const Var *var, const char *name);
    /* The user's own `#pragma HLS`. NULL drops it. */
    void (*user_pragma)(Text *out, const char *pragma);
} Dialect;

extern const Dialect VITIS_DIALECT, BAMBU_DIALECT;

/* Whether a tool can count the trips for itself. */
bool has_constant_bounds(const Stmt *loop);

#endif
