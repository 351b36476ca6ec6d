/* Proves that a retry loop needs no other thread, by symbolic execution with value numbering.
 *
 *   do { assumed = old; old = atomicCAS(p, assumed, f(assumed)); } while (old != assumed);
 *
 * From any state, a thread that runs alone must leave within a few trips, on every path. */
#include "passes/analysis/loops.h"
#include "passes/threads/proof/proof.h"

enum { MAX_TRIPS = 3, MAX_EXECUTED = 2000 };

/* Equal numbers are equal bits. */
typedef const void *Number;

typedef struct Binding {
    const Var *var;
    Number number;
    const struct Binding *earlier;
} Binding;

typedef struct {
    const Flow *flow;
    const Place *loop;
    Expr *address; /* of the cell that the loop swaps */
    size_t swaps, executed;
    char yes, no; /* their addresses are the numbers of true and false */
} Retry;

typedef struct {
    Retry *retry;
    const Binding *bindings;
    Number cell;
    int trips;
} Path;

static Number fresh(const Path *path) {
    return NEW(path->retry->flow->arena, char);
}

static Number truth(const Path *path, bool holds) {
    return holds ? &path->retry->yes : &path->retry->no;
}

static bool is_truth(const Path *path, Number number) {
    return number == truth(path, true) || number == truth(path, false);
}

static bool is_cell(const Path *path, const Expr *lvalue) {
    const Expr *swapped = path->retry->address, *address = without_pointer_casts(swapped);
    if (!expr_is_lvalue(lvalue) || lvalue->type->size != swapped->type->element->size)
        return false;
    Expr plain = *lvalue;
    plain.is_volatile = false;
    if (lvalue->kind == EXPR_INDEX && expr_is_int(lvalue->index.index, 0) &&
        expr_equal(without_pointer_casts(lvalue->index.base), address))
        return true;
    return address->kind == EXPR_ADDRESS && expr_equal(address->unary.operand, &plain);
}

static bool keeps_bits(const Expr *conversion) {
    const Type *from = conversion->unary.operand->type, *to = conversion->type;
    return conversion->kind == EXPR_BITCAST ||
           (type_is_integer(from) && to->kind == TYPE_INT &&
            (to->size == from->size || (to->size > from->size && !from->is_signed)));
}

static Number number_of(const Path *path, const Expr *expr);

static Number number_of_binary(const Path *path, const Expr *expr) {
    BinaryOp op = expr->binary.op;
    Number left = number_of(path, expr->binary.left), right = number_of(path, expr->binary.right);
    if (op == OP_LOGICAL_AND || op == OP_LOGICAL_OR) {
        Number decisive = truth(path, op == OP_LOGICAL_OR);
        if (left == decisive || right == decisive)
            return decisive;
        return left == right ? left : fresh(path);
    }
    if ((op == OP_EQ || op == OP_NE) && left == right && type_is_integer(expr->binary.left->type))
        return truth(path, op == OP_EQ);
    return fresh(path);
}

static Number number_of(const Path *path, const Expr *expr) {
    if (is_cell(path, expr))
        return path->cell;
    if (expr->kind == EXPR_VAR && register_of(path->retry->flow, expr->var)) {
        const Binding *binding = path->bindings;
        while (binding && binding->var != expr->var)
            binding = binding->earlier;
        return binding ? binding->number : expr->var;
    }
    if (expr->kind == EXPR_INT && (expr_is_int(expr, 0) || expr_is_int(expr, 1)))
        return truth(path, expr->integer.value);
    if (expr->kind == EXPR_BINARY)
        return number_of_binary(path, expr);
    if (expr->kind != EXPR_CAST && expr->kind != EXPR_BITCAST && expr->kind != EXPR_UNARY)
        return fresh(path);
    Number operand = number_of(path, expr->unary.operand);
    if (expr->kind == EXPR_UNARY)
        return expr->unary.op == UNARY_NOT && is_truth(path, operand)
                   ? truth(path, operand == truth(path, false))
                   : fresh(path);
    bool keeps_truth = expr->type->kind == TYPE_BOOL && is_truth(path, operand);
    return keeps_truth || keeps_bits(expr) ? operand : fresh(path);
}

static Path with_binding(Path path, const Var *var, Number number) {
    Binding *binding = NEW(path.retry->flow->arena, Binding);
    *binding = (Binding){var, number, path.bindings};
    path.bindings = binding;
    return path;
}

/* Each of these says whether every way on from there leaves the loop. */
static bool leaves_from(Path path, const Place *place);
static bool leaves_after_list(Path path, const Place *owner, const StmtList *list);

static bool leaves_list(Path path, const Place *owner, const StmtList *list) {
    return list->first ? leaves_from(path, place_of(path.retry->flow, list->first))
                       : leaves_after_list(path, owner, list);
}

static bool leaves_after(Path path, const Place *place) {
    return place->stmt->next ? leaves_from(path, place_of(path.retry->flow, place->stmt->next))
                             : leaves_after_list(path, place->parent, place->list);
}

static bool leaves_after_list(Path path, const Place *owner, const StmtList *list) {
    const Stmt *loop = path.retry->loop->stmt;
    if (list == &loop->body)
        return leaves_list(path, owner, &loop->loop.step);
    if (list != &loop->loop.step)
        return leaves_after(path, owner);
    if (loop->loop.condition && number_of(&path, loop->loop.condition) == truth(&path, false))
        return true;
    return ++path.trips < MAX_TRIPS && leaves_list(path, owner, &loop->body);
}

static bool leaves_after_swap(Path path, const Place *swap) {
    const Var *result = defined_var(swap->stmt);
    Number expected = number_of(&path, argument_of(swap->stmt, 1));
    if (expected != path.cell && !leaves_after(with_binding(path, result, path.cell), swap))
        return false;
    path.cell = fresh(&path);
    return leaves_after(with_binding(path, result, expected), swap);
}

/* Forgets all that a statement may change. */
static Path after_effects(Path path, Stmt *stmt) {
    FOR_EACH(Usage, usage, stmt_usages(path.retry->flow->arena, stmt).all)
        if (usage->uses & (USE_WRITE | USE_DECLARE))
            path = with_binding(path, usage->var, fresh(&path));
    if (stmt_effects(stmt) & EFFECT_WRITE)
        path.cell = fresh(&path);
    return path;
}

static bool leaves_from(Path path, const Place *place) {
    Retry *retry = path.retry;
    Stmt *stmt = place->stmt;
    if (++retry->executed > MAX_EXECUTED)
        return false;
    if (stmt->kind == STMT_CONTINUE)
        return leaves_list(path, retry->loop, &retry->loop->stmt->loop.step);
    if (place->destination)
        return place->destination->index >= retry->loop->after->index;
    if (stmt->kind == STMT_IF) {
        Number condition = number_of(&path, stmt->branch.condition);
        return (condition == truth(&path, false) || leaves_list(path, place, &stmt->body)) &&
               (condition == truth(&path, true) ||
                leaves_list(path, place, &stmt->branch.otherwise));
    }
    const Var *var = defined_var(stmt);
    if (stmt_is_builtin(stmt, BUILTIN_ATOMIC_CAS) && var)
        return leaves_after_swap(path, place);
    if (stmt->kind == STMT_ASSIGN && var && register_of(retry->flow, var))
        return leaves_after(with_binding(path, var, number_of(&path, stmt->assign.value)), place);
    return is_self_contained(retry->flow->arena, stmt) &&
           leaves_after(after_effects(path, stmt), place);
}

bool is_obstruction_free(const Flow *flow, const Place *loop) {
    Retry retry = {flow, loop};
    FOR_ALL_STMTS(stmt, loop->stmt)
        if (stmt_is_builtin(stmt, BUILTIN_ATOMIC_CAS)) {
            retry.address = argument_of(stmt, 0);
            retry.swaps++;
        }
    Usages usages = stmt_usages(flow->arena, loop->stmt);
    if (retry.swaps != 1 || !is_invariant(retry.address, &usages))
        return false;
    Path path = {&retry};
    path.cell = fresh(&path);
    return leaves_list(path, loop, &loop->stmt->body);
}
