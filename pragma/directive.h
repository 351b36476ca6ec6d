/* The syntax of `#pragma FCUDA KIND key=value ...`. */
#ifndef PRAGMA_DIRECTIVE_H
#define PRAGMA_DIRECTIVE_H

#include "pragma/macro.h"

typedef enum {
    DIRECTIVE_GRID,
    DIRECTIVE_COREINFO,
    DIRECTIVE_PORTMERGE,
    DIRECTIVE_COMPUTE,
    DIRECTIVE_TRANSFER,
    DIRECTIVE_SYNC,
    DIRECTIVE_BLOCKS,
    DIRECTIVE_END, /* `#pragma FCUDA end`, for a task of either kind */
    DIRECTIVE_UNKNOWN,
} DirectiveKind;

typedef enum {
#define KEY(id, name, kinds, form) KEY_##id,
#include "pragma/keys.def"
    KEY_COUNT,
} Key;

typedef struct {
    Key key;
    bool is_given;
    bool is_faulty; /* given, but with an error that is reported: it has no items */
    Location at;
    VECTOR(Tokens) items; /* none is empty; macros are expanded; just one unless it takes a list */
} Setting;

typedef struct {
    DirectiveKind kind;
    Location at;
    const char *text;
    bool begins, ends;
    bool is_faulty; /* an error is reported, so a missing key may only be misspelled */
    Setting settings[KEY_COUNT];
} Directive;

/* `tokens` are those after `#pragma`. */
bool is_fcuda_pragma(Tokens tokens);
DirectiveKind directive_kind(Tokens tokens);
/* Reports every fault of syntax, and keeps all that is sound. */
Directive *parse_directive(Diagnostics *diag, const Macros *macros, Tokens tokens, Location at);

const char *directive_name(DirectiveKind kind);
const char *key_name(Key key);
bool settings_equal(const Setting *a, const Setting *b);

#endif
