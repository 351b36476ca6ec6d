#include "passes/analysis/alias.h"

bool is_global_memory(const Var *var) {
    return var->storage == STORAGE_DEVICE ||
           (var->storage == STORAGE_PARAMETER && var->type->element);
}

bool is_aliasable(const Var *memory, const PassOptions *options) {
    return !memory->is_restrict && !memory->is_constant && !options->no_alias;
}

unsigned memory_uses(const Usage *usage) {
    if (!is_global_memory(usage->var))
        return 0;
    if (usage->var->type->kind == TYPE_POINTER)
        return usage->uses & (USE_LOAD | USE_STORE);
    return (usage->uses & USE_READ ? USE_LOAD : 0) | (usage->uses & USE_WRITE ? USE_STORE : 0);
}

unsigned aliased_uses(const Usages *code, const Var *memory, const PassOptions *options) {
    unsigned uses = 0;
    for (size_t i = 0; i < code->all.count; i++) {
        const Var *other = code->all.at[i]->var;
        if (other == memory || (is_aliasable(other, options) && is_aliasable(memory, options)))
            uses |= memory_uses(code->all.at[i]);
    }
    return uses;
}
