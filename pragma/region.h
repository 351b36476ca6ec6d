/* Groups the statements between one pair of braces into tasks and bursts, as they arrive. */
#ifndef PRAGMA_REGION_H
#define PRAGMA_REGION_H

#include "pragma/kernel.h"

/* `(Region){pragmas, list, is_outermost}` is ready for use. */
typedef struct {
    KernelPragmas *pragmas; /* NULL in a device function, which takes no directive */
    StmtList *list;
    bool is_outermost;

    Stmt *task; /* the open one */
    const Directive *begin;
    const Task *outer_task;
    size_t first_item, end_item; /* the open TRANSFER's, in `pragmas->bursts` */
    size_t copies;               /* the statements that it has had */
    /* The last statement, while it is not known to be a copy rather than a barrier. */
    bool has_candidate;
    StmtList candidate;
    Location candidate_at;
} Region;

/* COMPUTE, TRANSFER or `end`. */
void region_directive(Region *region, const Directive *directive);
/* Gives the list for the next statement. One that cannot be a copy is no item of a burst. */
StmtList *region_statement(Region *region, bool may_be_copy, Location at);
void region_close(Region *region);

#endif
