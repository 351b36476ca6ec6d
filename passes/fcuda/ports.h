/* PORTMERGE: pointers become element offsets into shared memory ports. */
#ifndef PASSES_FCUDA_PORTS_H
#define PASSES_FCUDA_PORTS_H

#include "ir/build.h"

typedef struct {
    int id;
    const PortMerge *first;
    const Var *model; /* the pointer whose type the port has */
} Port;

typedef VECTOR(Port) PortVector;

/* The PORTMERGE that names a pointer parameter; NULL if there is none. */
const PortMerge *merge_of(const Kernel *kernel, const Var *parameter);
/* The ports of the kernel's entry, by rising id. */
PortVector ports_of(Arena *arena, const Kernel *kernel);
Var *new_port_parameter(const Builder *b, const Port *port, const char *name);
/* The first word of a port's element type, as the user wrote it. */
const char *element_word(Arena *arena, const Var *port);

Var *new_offset_parameter(const Builder *b, const PortMerge *merge);
/* The `p_addr` that the function has already; NULL if it has none. */
Var *offset_parameter(Arena *arena, const Function *function, const PortMerge *merge);

/* Makes `function` a top of synthesis, with each pointer, but no exported array, on a port. */
void make_top(Module *module, Function *function);

/* Rewrites the entry itself to take ports and offsets. */
void merge_entry_ports(Module *module, Kernel *kernel);

#endif
