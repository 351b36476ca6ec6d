/* The two types of TRANSFER. */
#ifndef PRAGMA_TRANSFER_H
#define PRAGMA_TRANSFER_H

#include "pragma/kernel.h"

/* Whether the list has one item for each pointer; reports it if not. */
bool has_item_per_pointer(const Names *names, const Directive *directive, Key key);
/* A count of elements. NULL after an error. */
Expr *size_value(const Names *names, Key key, Tokens tokens);

/* Adds one to `pragmas->bursts` for each pointer, with no statement yet. */
void add_burst_items(KernelPragmas *pragmas, const Directive *directive);
/* Checks each statement against its pointer and direction. */
void check_bursts(const KernelPragmas *pragmas);

void add_streams(const Names *names, const Directive *directive, const char *name);
/* Puts the streams' sizes in terms of the kernel's parameters, blockDim and gridDim. */
void finish_streams(const Names *names);

#endif
