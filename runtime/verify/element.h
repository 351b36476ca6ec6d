/* Names and types for the bytes of device memory, from the pointers that a kernel is given. */
#ifndef RUNTIME_VERIFY_ELEMENT_H
#define RUNTIME_VERIFY_ELEMENT_H

#include "runtime/verify/memory.h"

typedef struct {
    char text[256];
} Text;

/* A pointer into a watched object. */
typedef struct Binding {
    Text name;
    size_t offset;
    const Cudac2cLayout *layout; /* of what it points to, or NULL */
    struct Binding *next;
} Binding;

/* Watches what the arguments point to. */
void cudac2c_bind_arguments(const Cudac2cKernel *kernel, const Cudac2cLaunch *launch);
/* Also binds the watched objects that are reached through pointers in other objects. */
void cudac2c_bind_indirect_objects(void);

typedef struct {
    size_t offset, size;
    char kind; /* as in Cudac2cScalar; ' ' for padding; 0 if the type is not known */
} Element;

/* The scalar that holds the byte at `offset`. */
Element cudac2c_element_at(const Watch *watch, size_t offset);

/* Such as "points[3].x". Where the type is not known, elements are taken to
 * have `size` bytes. `offset` may be outside the object. */
Text cudac2c_name_element(const Watch *watch, ptrdiff_t offset, size_t size);

#endif
