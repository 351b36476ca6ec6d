/* Gathers the statements between two barriers into one thread loop. */
#ifndef PASSES_THREADS_SERIALIZE_STRETCH_H
#define PASSES_THREADS_SERIALIZE_STRETCH_H

#include "passes/threads/serialize/plan.h"

typedef struct Guard {
    Expr *condition;
    const struct Guard *outer;
} Guard;

typedef struct {
    const Plan *plan;
    Builder out;         /* where block-level code goes */
    const Guard *guards; /* conditions that a thread must meet to take part */
    Var *waiting;        /* private: 0 while a thread runs, else the place that it waits at */
    Expr *exists;        /* if set, `waiting` is to be trusted only where this holds */
    Map wait_numbers;
    bool someone_runs; /* it is certain that some thread takes part */

    /* The open thread loop. */
    StmtList rejoins; /* run by all threads, first */
    StmtList work;
    Label *next_thread;
    bool is_masked;
    Usages work_usages;
    unsigned work_effects;
    /* Block-level statements met since it opened. They will run before it, or after. */
    StmtList deferred;
    Usages deferred_usages;
    unsigned deferred_effects;
} Stretch;

Stretch stretch_start(const Plan *plan, StmtList *out, Location at);
/* Adds what each running thread does at `node`. */
void stretch_add_work(Stretch *s, Stmt *stmt, const FlowNode *node);
/* Adds a statement that only sets the block's variables. */
void stretch_add_uniform(Stretch *s, Stmt *stmt);
/* Ends the thread loop, as a barrier does. Gives that loop, or NULL if it had nothing to do. */
Stmt *stretch_close(Stretch *s);

/* The statement by which a thread starts to wait at `place`. */
Stmt *stretch_wait(Stretch *s, const FlowNode *place);
/* The threads that wait at `place` run again. */
void stretch_rejoin(Stretch *s, const FlowNode *place);
/* Sets `any` to whether some thread is running at `node`. */
void stretch_poll(Stretch *s, Var *any, const FlowNode *node);

#endif
