/* Checks the invariants that ir/node.h states. */
#ifndef IR_VALIDATE_H
#define IR_VALIDATE_H

#include "ir/module.h"

/* Checks types, lvalues, purity and the targets of jumps. Writes a line to `problems` for each
 * fault, and returns whether there was none. */
bool validate_function(const Function *function, FILE *problems);

#endif
