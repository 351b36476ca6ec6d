/* Counted loops and their induction variables, however they are written.
 *
 *   for (k = 0; n > k; k++)        while (p_at != end) { ... p_at += 4; }
 *   for (k = n; k >= 0; k--)       for (int k = 0; k + 1 < wide_n; k++)
 */
#ifndef PASSES_ANALYSIS_LOOPS_H
#define PASSES_ANALYSIS_LOOPS_H

#include "passes/analysis/uses.h"

/* A variable that one statement moves by an invariant stride, once on each trip. */
typedef struct {
    Var *var;
    Expr *start; /* as last assigned in the loop's own list; NULL if it is not there */
    Expr *stride;
    bool counts_down; /* var -= stride */
    Stmt *update;
} Induction;

/* A loop that goes on while `tested TEST limit`, unless a jump leaves it. */
typedef struct {
    Var *counter; /* with the next three, the induction variable that is tested */
    Expr *start, *stride;
    bool counts_down;
    Expr *tested; /* the counter plus something invariant, perhaps in another type */
    BinaryOp test;
    Expr *limit; /* invariant */
    /* It is written `counter TEST limit` with < <= > or >=, and its step moves the counter. */
    bool is_canonical;
    VECTOR(Induction) inductions; /* the counter among them */
    bool steps_only_inductions;   /* its step holds nothing else */
} Counting;

/* `v = v + stride` or `v = v - stride`, for an integer `v`. Fills in those three. */
bool is_increment(const Stmt *stmt, Counting *counting);
/* `list` holds the loop. Needs: no pointer reaches the locals that the loop tests or moves. */
bool is_counting_loop(Arena *arena, StmtList list, Stmt *loop, Counting *counting);
/* Whether it is canonical, with < or <=, and counts up by 1. */
bool counts_up_by_one(const Counting *counting);
/* False unless it is known at translation. */
bool constant_trips(const Counting *counting, uint64_t *trips);

/* The same, from the loop itself; 0 if it is not known. */
uint64_t known_trips(Arena *arena, StmtList list, Stmt *loop);

/* Whether `expr` reads no memory, and no variable that `code` writes. */
bool is_invariant(Expr *expr, const Usages *code);
/* Whether no jump in `stmt` leaves it. */
bool is_self_contained(Arena *arena, Stmt *stmt);
bool are_self_contained(Arena *arena, StmtList list); /* each statement, on its own */

#endif
