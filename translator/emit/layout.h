/* Describes types to the runtime, as the Cudac2cLayout tables that `verify` reads. */
#ifndef TRANSLATOR_EMIT_LAYOUT_H
#define TRANSLATOR_EMIT_LAYOUT_H

#include "ir/type.h"
#include "translator/emit/text.h"

typedef struct Layouts Layouts;

/* All the layouts are one object, `name`, so that they can point to each other. */
Layouts *layouts_create(Arena *arena, const char *name);
/* A constant expression for the address of the type's layout. */
const char *layout_address(Layouts *layouts, Type *type);
void print_layouts(Layouts *layouts, Text *out);

#endif
