/* What the parts of the estimator share. */
#ifndef PASSES_ESTIMATE_MODEL_H
#define PASSES_ESTIMATE_MODEL_H

#include "ir/map.h"
#include "passes/estimate/estimate.h"

typedef struct {
    Module *module;
    const Scenario *scenario;
    Estimate *estimate;
    Map stage_of;    /* Function to Stage */
    Map store_of;    /* Var to Store, for all but the parameters of callees */
    Map transfer_of; /* an off-chip lvalue, or a pointer given to memcpy, to its Transfer */
} Model;

/* What one operator takes. A delay under 1 is a share of a 10 ns cycle, which others can chain in.
 */
typedef struct {
    double delay;
    unsigned luts, dsps;
} Cost;

/* Of the node itself, without its operands. A load and a call of a function cost nothing here. */
Cost cost_of(const Expr *expr, bool for_bambu);

/* Finds the stages, stores and transfers, and adds up the resources. */
void survey_design(Model *model);
/* Needs: the survey. Fills in cycles, calls and bytes. */
void count_cycles(Model *model);

#endif
