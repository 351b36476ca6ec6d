/* Expands macros in a pragma, which the C preprocessor leaves alone and libclang has no call for.
 */
#ifndef PRAGMA_MACRO_H
#define PRAGMA_MACRO_H

#include "pragma/token.h"

typedef struct {
    bool is_function, is_variadic;
    StringVector parameters;
    Tokens body;
} Macro;

typedef struct {
    Arena *arena;
    const Macro *(*find)(void *context, const char *name); /* NULL if it is not defined */
    void *context;
} Macros;

/* `definition` is what follows `#define`, from the name on. */
Macro *parse_macro(Arena *arena, Tokens definition);

/* Tokens from a macro's body take the place of its name. Expansion stops, leaving names as they
 * are, once it is absurdly long or deep. */
Tokens expand_macros(const Macros *macros, Tokens tokens);

#endif
