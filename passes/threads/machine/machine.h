/* Runs threads as resumable state machines wherever thread loops are not proven right.
 *
 * A region of the kernel becomes a loop of rounds. In each, every thread that can go on runs from
 * its state to its next suspension, and a scheduler then completes the barriers and warp operations
 * at which all have arrived. The result is ordinary code with plain barriers that all threads reach
 * together, so the serializer gives it its thread loops and its slots. */
#ifndef PASSES_THREADS_MACHINE_MACHINE_H
#define PASSES_THREADS_MACHINE_MACHINE_H

#include "passes/threads/proof/proof.h"

/* Needs: a lock step round each volatile access. */
void use_state_machines(Module *module, Kernel *kernel);

/* What a suspended thread waits for. */
typedef enum {
    AWAITS_TURN,
    AWAITS_BLOCK,
    AWAITS_WARP,
    AWAITS_TASK,
    HAS_FINISHED,
    HAS_RETURNED
} Status;

/* What a thread's states and the scheduler share. A part that the region has no use for is NULL. */
typedef struct {
    const Kernel *kernel;
    bool has_barriers, has_tasks, has_votes, has_returns;

    /* Private. */
    Expr *state, *status;
    Expr *position;       /* in the source, for lock step; odd at the end of a loop that may wait */
    Expr *offer, *result; /* the bits that a thread brings to a meeting, and takes away */
    Expr *mask, *source;  /* of a warp operation; a source past the last lane asks for the votes */

    /* Shared. */
    Expr *group;       /* the warp's lanes that take this turn, for __activemask */
    Expr *awaits_grid; /* the next barrier is also the grid's */
    Expr *idle_turns;  /* since a thread last did anything but spin */
    Location spins_at;
} Machine;

/* Gives one turn of a thread: a `switch` on its state. Declarations go to `b`. `waits` maps each
 * Place that may wait to its Wait. */
StmtList build_states(const Builder *b, Machine *machine, const Flow *flow, const Map *waits,
                      StmtList region);

/* Appends the loop of rounds. */
void add_scheduler(const Builder *b, const Machine *machine, StmtList turn);

/* A private variable of the machine, declared and set. */
Expr *add_machine_variable(const Builder *b, const char *name, Scalar type, int64_t initial);
Expr *has_status(const Builder *b, const Machine *machine, Status status);

#endif
