/* Recognizes loops that count. */
#ifndef PASSES_ANALYSIS_LOOPS_H
#define PASSES_ANALYSIS_LOOPS_H

#include "passes/analysis/uses.h"

/* for (counter = start; counter TEST limit; counter += stride), whose body changes none of them. */
typedef struct {
    Var *counter;
    Expr *start; /* as last assigned in the loop's own list; NULL if it is not there */
    BinaryOp test;
    Expr *limit, *stride;
    bool counts_down; /* counter -= stride */
} Counting;

/* `v = v + stride` or `v = v - stride`, for an integer `v`. Fills in those three. */
bool is_increment(const Stmt *stmt, Counting *counting);
bool is_counting_loop(Arena *arena, StmtList list, Stmt *loop, Counting *counting);
/* False unless it is known at translation. */
bool constant_trips(const Counting *counting, uint64_t *trips);

/* Whether `expr` reads no memory, and no variable that `code` writes. */
bool is_invariant(Expr *expr, const Usages *code);
/* Whether no jump in `stmt` leaves it. */
bool is_self_contained(Arena *arena, Stmt *stmt);

#endif
