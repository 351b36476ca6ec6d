#include "ir/builtin.h"

#include "ir/arena.h"

#include <string.h>

static const Builtin BUILTINS[] = {
#define BUILTIN(op, name, effects) {BUILTIN_##op, name, effects},
#include "ir/builtins.def"
#undef BUILTIN
};

const Builtin *builtin_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(BUILTINS); i++)
        if (strcmp(BUILTINS[i].name, name) == 0)
            return &BUILTINS[i];
    return NULL;
}

const Builtin *builtin_for(BuiltinOp op) {
    const Builtin *builtin = BUILTINS;
    while (builtin->op != op)
        builtin++;
    return builtin;
}
