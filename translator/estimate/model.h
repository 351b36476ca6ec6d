/* What the parts of the estimator share. */
#ifndef TRANSLATOR_ESTIMATE_MODEL_H
#define TRANSLATOR_ESTIMATE_MODEL_H

#include "ir/map.h"
#include "passes/analysis/costs.h"
#include "passes/analysis/loops.h"
#include "translator/estimate/estimate.h"

enum { UNIT_KINDS = 32 };

/* The operators of one such kind. */
typedef struct {
    Cost cost;
    Stage *stage;     /* that has the first of them */
    uint64_t count;   /* in the code */
    unsigned busiest; /* the most that are under way at once */
} Unit;

/* The innermost loop round some code that is not unrolled, and what lies between the two. */
typedef struct {
    Stmt *loop;    /* NULL if there is none in the task */
    StmtList list; /* that holds it */
    bool is_conditional, is_repeated;
} Region;

/* An off-chip access, before it is known whether it is a burst. */
typedef struct {
    Expr *access; /* an lvalue, or a pointer given to memcpy */
    bool is_copy;
    Transfer transfer;
    Region region;
    const Map *definitions; /* of its function's integer locals that are set once */
} Touch;

typedef struct {
    Module *module;
    const Scenario *scenario;
    Estimate *estimate;
    Map stage_of;    /* Function to Stage */
    Map store_of;    /* Var to Store, for all but the parameters of callees */
    Map transfer_of; /* an off-chip lvalue, or a pointer given to memcpy, to its Transfer */
    Map unrolled;    /* the loops that are no loops in hardware */
    VECTOR(Touch) touches;
    Unit units[UNIT_KINDS];
} Model;

/* Finds the stages, stores and touches, and adds up the logic that is not shared. */
void survey_design(Model *model);
bool is_lut_memory(const Store *store, bool for_bambu);
/* Needs: the survey. */
void find_transfers(Model *model);
/* Needs: the transfers. Fills in cycles, calls and bytes. */
void count_cycles(Model *model);
/* Needs: the cycles. */
void total_resources(Model *model);

#endif
