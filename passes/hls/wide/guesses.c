/* Guards on data say nothing of an array's length. A tile may hold all that the other guards allow,
 * if each launch is checked to have that many elements. */
#include "ir/query.h"
#include "passes/hls/wide/order.h"
#include "passes/hls/wide/shapes.h"

static bool is_about_data(const Design *d, Expr *guard) {
    bool is_data = false;
    FOR_ALL_EXPRS(expr, guard) {
        if (expr->kind == EXPR_INDEX)
            SKIP_CHILDREN(expr);
        else if (expr->type->kind == TYPE_POINTER)
            return false;
        is_data |= expr->kind == EXPR_INDEX || is_unknown(d, expr);
    }
    return is_data;
}

static Expr *without_data(const Design *d, Expr *guard) {
    if (!expr_is_operator(guard, OP_LOGICAL_AND, OP_LOGICAL_AND))
        return is_about_data(d, guard) ? bool_expr(&d->b, true) : guard;
    return operation(d, without_data(d, guard->binary.left), OP_LOGICAL_AND,
                     without_data(d, guard->binary.right));
}

const Scope *scope_without_data(const Design *d, const Scope *scope) {
    if (!scope)
        return NULL;
    Scope *wider = NEW(arena_of(d), Scope);
    *wider = *scope;
    wider->outer = scope_without_data(d, scope->outer);
    wider->guard = scope->guard ? without_data(d, scope->guard) : NULL;
    return wider;
}

bool guess_scope(Design *d, Port *port, const Tile *tile, Access *load) {
    bool has_twin = false;
    FOR_EACH(Port, other, d->ports)
        FOR_EACH(Access, twin, other->accesses)
            has_twin |= has_same_subscript(d, load, twin) && !load->cell &&
                        common_scope(twin->scope, load->scope) == twin->scope &&
                        has_exact_hull(d, tile, &(Access){.scope = twin->scope});
    Access guessed = *load;
    guessed.scope = scope_without_data(d, load->scope);
    if (!has_twin || !has_exact_hull(d, tile, &guessed))
        return false;
    load->fetched_in = guessed.scope;
    return port->is_guessed = true;
}
