#include "passes/finish/finish.h"

#include "ir/map.h"
#include "ir/query.h"

static void finish_function(Module *module, Function *function) {
    flatten_scopes(module, &function->body);
    remove_dead_code(module, &function->body);
    simplify_jumps(module, &function->body);
    place_declarations(module, &function->body);
}

void finish_functions(Module *module, const PassOptions *options) {
    (void)options;
    Map finished = {module->arena};
    for (size_t i = 0; i < module->functions.count; i++) {
        Function *root = module->functions.at[i];
        if ((root->role != ROLE_ENTRY && root->role != ROLE_TOP) ||
            (root->kernel && root->kernel->refusal))
            continue;
        FunctionVector reached = reachable_functions(module->arena, root);
        for (size_t j = 0; j < reached.count; j++)
            if (set_add(&finished, reached.at[j]))
                finish_function(module, reached.at[j]);
    }
}
