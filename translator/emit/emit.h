/* Prints what the passes leave as C99 that is also C++. */
#ifndef TRANSLATOR_EMIT_EMIT_H
#define TRANSLATOR_EMIT_EMIT_H

#include "translator/translate.h"

/* Prints the entries and all that they call. It rewrites their bodies where C has no way to say
 * what the IR does, and reports what it cannot print to the module's diagnostics. */
Translation emit_c(Module *module, const TranslateOptions *options);

#endif
