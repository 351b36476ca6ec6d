/* Runs a design on the launch's sizes and no data, scheduling each operator as early as it can go.
 * Integers that follow from the launch are known, and steer the loops; all else is unknown. */
#ifndef PASSES_ESTIMATE_MACHINE_H
#define PASSES_ESTIMATE_MACHINE_H

#include "passes/estimate/model.h"

typedef struct Memory Memory;

typedef struct Value {
    bool is_known;
    int64_t bits;           /* an integer, or a pointer's offset in bytes */
    double ready;           /* the cycle, and the share of it, when it has been computed */
    Memory *memory;         /* that an array or a pointer is in */
    struct Value *variable; /* that a pointer to a scalar points to */
    const uint32_t *axes;   /* of gridDim or blockDim */
} Value;

typedef struct {
    Model *model;
    Arena *arena;
    bool for_bambu;
    Map values, memories, effects; /* by Var, Store and StmtList */
    Memory *off_chip;              /* for Bambu, whose pointers all share its channels */
    Stage *stage;
    Value result; /* of the last `return` */

    /* The straight code under way began at `start`, and has work until `finish`. */
    double start, finish;
    uint64_t block;   /* counts such runs of code */
    bool is_flat;     /* in a pipeline or a small `if`, where branches do not end the run */
    double weight;    /* how many times the launch does what is now run once */
    double cycles;    /* so far, with weights */
    uint64_t samples; /* the most trips of a loop that are run; the rest are scaled from those */
    int64_t budget;   /* of operators; the run is abandoned when it is spent */
    bool has_skipped;
} Machine;

Value *value_in(Machine *machine, const Var *var);
Memory *memory_of(Machine *machine, const Var *var); /* NULL unless it is a Store */
/* Forgets what is known of a variable, or of an array's elements. */
void forget_value(Machine *machine, const Var *var);

Value run_expr(Machine *machine, const Expr *expr);
/* The same, without taking any time. */
Value foresee(Machine *machine, const Expr *expr);
void run_store(Machine *machine, const Expr *target, Value value);

/* Ends the straight code under way, and counts its cycles. */
void end_run(Machine *machine);
/* Counts cycles that are spent on their own. */
void spend_cycles(Machine *machine, double cycles);

Value run_call(Machine *machine, const Expr *call);

#endif
