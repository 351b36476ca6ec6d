/* Applies a kernel's directives to its IR. */
#ifndef PRAGMA_KERNEL_H
#define PRAGMA_KERNEL_H

#include "pragma/value.h"

/* One statement of a burst TRANSFER, as the pragma describes it. */
typedef struct {
    Var *pointer; /* NULL after an error */
    Expr *size;   /* likewise */
    enum { DIRECTION_READ, DIRECTION_WRITE, DIRECTION_UNSTATED } direction;
    Location pointer_at, direction_at;
    Stmt *stmt; /* the STMT_BURST, once its statement has come */
} BurstItem;

/* `(KernelPragmas){names}` is ready for use. */
typedef struct {
    const Names *names;
    bool has_grid, has_coreinfo;
    const Task *open_task;
    StringVector task_names;
    VECTOR(BurstItem) bursts;
} KernelPragmas;

/* GRID, COREINFO, PORTMERGE, SYNC or BLOCKS, from before the kernel. */
void apply_kernel_directive(KernelPragmas *pragmas, const Directive *directive);
/* PORTMERGE in the body, once the array that it names is declared. */
void apply_export(KernelPragmas *pragmas, const Directive *directive);
/* Checks the pragmas against the complete body. */
void finish_kernel_pragmas(KernelPragmas *pragmas);

/* Records that a directive can make the kernel compute something that nvcc would not. */
void note_result_changing(const KernelPragmas *pragmas, const Directive *directive);

#endif
