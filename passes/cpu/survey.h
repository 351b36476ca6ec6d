/* Decides whether a thread loop gains from vectors, and how wide, and says why for `report`. */
#ifndef PASSES_CPU_SURVEY_H
#define PASSES_CPU_SURVEY_H

#include "passes/cpu/cpu.h"
#include "passes/cpu/shapes.h"

enum { FEWEST_LANES = 8, MOST_LANES = 32 };

/* Why the threads of this loop must each run to its end in turn; NULL if they need not. */
const char *why_in_order(const Stmt *threads);
/* Has each compare-and-swap loop run a lane at a time. Gives that cause if another loop may wait. */
const char *serialize_retries(Shapes *shapes, StmtList body);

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
