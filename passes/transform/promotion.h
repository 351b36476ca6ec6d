/* Scalar promotion: an element that a loop updates is kept in a register.
 *
 *   for k: c[i] += a[k]    =>    s = c[i]; for k: s += a[k];  c[i] = s
 *
 * If the loop also loads what may be c[i], it still stores on every trip, but no longer loads. If a
 * test at run time can rule that out, the loop gets both versions. */
#ifndef PASSES_TRANSFORM_PROMOTION_H
#define PASSES_TRANSFORM_PROMOTION_H

#include "passes/analysis/dependences.h"

typedef struct {
    const PassOptions *options;
    bool innermost_loops_only;
    bool includes_shared_memory;
    /* The load is `runs ? c[i] : 0`, so that a counted loop stays where it is, under no new `if`.
     */
    bool keeps_loops_unguarded;
    /* Gives a flag that is true if the two are in different allocations. NULL if there is none. */
    Expr *(*test_apart)(const Builder *b, Var *one, Var *other, void *context);
    /* Chooses among the elements. NULL takes them all. */
    bool (*admits)(Definitions *definitions, Expr *element);
    /* Is told of each element that may still be stored on every trip. May be NULL. */
    void (*note_miss)(const Expr *element, void *context);
    void *context;
} PromotionPolicy;

/* `values` are those of the function that holds `body`. */
void promote_scalars(Module *module, StmtList *body, const ValueAnalysis *values,
                     const PromotionPolicy *policy);

#endif
