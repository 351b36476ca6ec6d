/* Inlines the functions that are small enough, unless together they would be too much. */
#include "ir/query.h"
#include "ir/walk.h"
#include "passes/transform/inline/expand.h"

/* In expression nodes. */
enum { MAX_LIBRARY_FUNCTION = 80, MAX_USER_FUNCTION = 1500, MAX_GROWTH = 3000 };

typedef struct {
    Map sizes; /* Function to its size once its own calls are inlined */
    CallFilter *wanted;
    void *context;
} Sizes;

static size_t inlined_size(Sizes *sizes, const Expr *call);

static size_t callees_size(Sizes *sizes, const Function *function) {
    size_t nodes = 0;
    FOR_ALL_EXPRS(expr, function->body)
        nodes += callee_of(expr) ? inlined_size(sizes, expr) : 0;
    return nodes;
}

/* What the call brings in: 0 if it stays a call. */
static size_t inlined_size(Sizes *sizes, const Expr *call) {
    const Function *function = call->call.function;
    if (function->is_recursive || function->inline_hint == INLINE_NEVER ||
        (sizes->wanted ? !sizes->wanted(call, sizes->context)
                       : function->effects & EFFECT_EXTERNAL))
        return 0;
    size_t *known = map_get(&sizes->sizes, function);
    if (known)
        return *known;
    map_put(&sizes->sizes, function, known = NEW(sizes->sizes.arena, size_t));
    size_t nodes = count_nodes(function->body) + 1 + callees_size(sizes, function);
    if (nodes <= (function->is_library ? MAX_LIBRARY_FUNCTION : MAX_USER_FUNCTION))
        *known = nodes;
    return *known;
}

static bool is_small(const Expr *call, void *sizes) {
    return inlined_size(sizes, call) != 0;
}

void inline_small_calls(Module *module, Function *function, CallFilter *wanted, void *context) {
    Sizes sizes = {{module->arena}, wanted, context};
    size_t growth = callees_size(&sizes, function);
    if (growth && growth <= MAX_GROWTH + (wanted ? 0 : count_nodes(function->body)))
        expand_calls(module, function, is_small, &sizes);
}
