/* Decides whether a thread loop gains from vectors, and how wide, and says why for `report`. */
#ifndef PASSES_CPU_SURVEY_H
#define PASSES_CPU_SURVEY_H

#include "passes/cpu/cpu.h"
#include "passes/cpu/shapes.h"

enum { FEWEST_LANES = 8, MOST_LANES = 32 };

/* Why the threads of this loop must each run to its end in turn; NULL if they need not. */
const char *why_in_order(const Stmt *threads);
/* Has each loop that only retries a compare-and-swap run a lane at a time. */
void serialize_retries(Shapes *shapes, StmtList *body);
/* The same cause, if any other loop may wait. */
const char *why_waiting(const Shapes *shapes, StmtList body);

typedef struct {
    size_t vector_nodes, serial_nodes;
    unsigned lanes; /* the most that suit it */
} Survey;

Survey survey_gang(Shapes *shapes, StmtList body);

void add_loop_note(Arena *arena, Kernel *kernel, LoopNote note);
/* Notes the loops, the serial statements and the slow accesses of a vector loop. */
void note_gang(Kernel *kernel, Shapes *shapes, StmtList body);
/* Notes a thread loop that stays scalar, and the loops in it. */
void note_scalar_loop(Arena *arena, Kernel *kernel, Stmt *threads, const char *cause);

#endif
