/* Forward substitution: a scalar that is set once stands for its value, wherever it is read.
 *
 *   row = y * n;  i = row + x;  a[i]    =>    a[y * n + x]
 *
 * Sound because the value reads no memory, and none of its inputs is set while the scalar is live.
 * An integer helper that is one `return`, such as `min`, stands for its value too. */
#ifndef PASSES_ANALYSIS_DEFINITIONS_H
#define PASSES_ANALYSIS_DEFINITIONS_H

#include "passes/analysis/flow.h"

typedef bool DefinitionFilter(const Module *module, Expr *value);

typedef struct Definitions {
    Module *module;
    const Flow *flow;
    DefinitionFilter *admits;  /* sees each value with its inputs substituted; NULL admits all */
    struct Definitions *outer; /* for the variables that `flow` does not set; or NULL */
    Map values;                /* the cache */
} Definitions;

Definitions definitions_in(Module *module, const Flow *flow, DefinitionFilter *admits);
/* Fills the cache, which then outlives the flow. */
void find_all_definitions(Definitions *definitions);

Expr *defining_value(Definitions *definitions, const Var *var); /* NULL if it has none */
Expr *forward_substituted(Definitions *definitions, Expr *expr);

/* Whether the code sets the variable at most once each time that it runs. */
bool is_set_once(const Flow *flow, const Var *var);
/* Whether that is so of each variable of `expr`, which then keeps the value that it first has. */
bool keeps_one_value(const Flow *flow, Expr *expr);

/* Whether it has no more nodes than an address is worth analyzing for. */
bool is_of_modest_size(Expr *expr);

#endif
