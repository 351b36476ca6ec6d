/* The parts of the emitter that write C++ for SIMTight's NoCL library. */
#ifndef TRANSLATOR_EMIT_NOCL_H
#define TRANSLATOR_EMIT_NOCL_H

#include "translator/emit/emitter.h"

/* Takes NoCL's names, and names the built-in variables. */
void start_nocl(Emitter *em);
void print_nocl_class(Emitter *em, const Function *function);
/* The entries by which the runtime starts each kernel's threads. */
void print_nocl_entries(Emitter *em);
/* What the file starts with, once all the rest is printed. */
void print_nocl_prelude(const Emitter *em, Text *out);

/* A call of a primitive. */
const char *nocl_call_text(Emitter *em, Expr *call);

#endif
