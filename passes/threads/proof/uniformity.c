/* An integer that equals the lane's number modulo 32 is a base plus that number, and only the
 * variance of the base is kept for it. An operation that discards the low five bits then gives a
 * value that varies only as the base does. */
#include "passes/threads/proof/uniformity.h"

#include "passes/analysis/values.h"
#include "passes/threads/sync/warps.h"

enum { MAX_FOLLOWED_CALLS = 3 };

/* Modulo the warp size. The first is the lattice's bottom: no definition has been seen yet. */
typedef enum { RESIDUE_UNSEEN, RESIDUE_ZERO, RESIDUE_LANE, RESIDUE_ANY } WarpResidue;

typedef struct {
    WarpResidue residue;
    unsigned varying; /* of the base, if the residue is the lane */
} Value;

typedef struct {
    Facts *facts;
    const Kernel *kernel;
    const Flow *flow;
    Premises premises;
    const ValueAnalysis *ranges; /* made when first wanted */
    Variance *variance;          /* NULL while the residues are being found */
    Map values;                  /* a local to its Value; a register's `varying` is in `variance` */
    Map results;                 /* a call to the expression that it returns */
    Map declarations;            /* a local to the Place that declares it */
    bool *has_acquired;          /* by node: an ordered read may have come since the last barrier */
    const Place *place;
    int depth;
} Uniformity;

static Value evaluate(Uniformity *u, Expr *expr);

static unsigned whole_variance(Value value) {
    return value.varying | (value.residue == RESIDUE_LANE ? VARIES_BY_LANE : 0);
}

static Value unknown(unsigned varying) {
    return (Value){RESIDUE_ANY, varying};
}

static Value *value_of_local(Uniformity *u, const Var *var) {
    Value *value = map_get(&u->values, var);
    if (!value) {
        map_put(&u->values, var, value = NEW(u->flow->arena, Value));
        if (!register_of(u->flow, var))
            *value = unknown(uses_of(&u->flow->usages, var) & USE_ESCAPE ? VARIES_BY_THREAD : 0);
    }
    return value;
}

static Value evaluate_variable(Uniformity *u, const Var *var) {
    const Module *module = u->facts->module;
    const uint32_t *extent = u->kernel->bound.extent;
    bool has_whole_warps = u->premises.has_whole_warps;
    if (var == module->thread_index[0] && (has_whole_warps || extent[1] * extent[2] == 1))
        return (Value){RESIDUE_LANE, VARIES_BY_WARP};
    for (int axis = 0; axis < AXES; axis++)
        if (var == module->thread_index[axis])
            return unknown(has_whole_warps ? VARIES_BY_WARP : VARIES_BY_THREAD);
    if (var == module->block_size[0] && has_whole_warps)
        return (Value){RESIDUE_ZERO};
    if (var->storage != STORAGE_LOCAL)
        return unknown(0);
    Value value = *value_of_local(u, var);
    if (u->variance && register_of(u->flow, var))
        value.varying = var_variance(u->variance, var);
    return value;
}

static bool has_low_bits(const Expr *expr, int64_t bits) {
    return expr->kind == EXPR_INT && (expr->integer.value & (WARP_SIZE - 1)) == bits;
}

static bool is_wide_shift(const Expr *count) {
    return count->kind == EXPR_INT && count->integer.value >= LOG_WARP_SIZE;
}

/* Division rounds towards zero, which would split a run of 32 negative values. */
static bool divides_naturals(Uniformity *u, const Expr *expr, BinaryOp op, Value left) {
    if (expr->binary.op != op || left.residue != RESIDUE_LANE || !expr->type->is_signed)
        return expr->binary.op == op;
    if (!u->ranges)
        u->ranges = analyze_values(u->facts->module, u->kernel, u->flow);
    return range_of(u->ranges, expr->binary.left).low >= 0;
}

/* An operand in the domain of the value analysis, which has the arithmetic of residues. */
static IntegerFacts operand_facts(const Expr *operand, Value value) {
    if (operand->kind == EXPR_INT)
        return integer_between(exact_value(operand), exact_value(operand));
    return (IntegerFacts){type_range(operand->type),
                          {value.residue == RESIDUE_ZERO ? LOG_WARP_SIZE : 0}};
}

static WarpResidue binary_residue(Uniformity *u, const Expr *expr, Value left, Value right) {
    BinaryOp op = expr->binary.op;
    if (left.residue == RESIDUE_UNSEEN || right.residue == RESIDUE_UNSEEN)
        return RESIDUE_UNSEEN;
    if (expr->type->kind != TYPE_INT || expr->binary.left->type->kind != TYPE_INT)
        return RESIDUE_ANY;
    IntegerFacts result = exact_result(op, operand_facts(expr->binary.left, left),
                                       operand_facts(expr->binary.right, right), expr->type);
    if (known_zeros(result.residue) >= LOG_WARP_SIZE)
        return RESIDUE_ZERO;
    if (op == OP_ADD && left.residue == RESIDUE_ZERO)
        return right.residue;
    bool keeps_left = op == OP_ADD || op == OP_SUB || divides_naturals(u, expr, OP_REM, left);
    if ((keeps_left && right.residue == RESIDUE_ZERO) ||
        (op == OP_AND && has_low_bits(expr->binary.right, WARP_SIZE - 1)))
        return left.residue;
    return RESIDUE_ANY;
}

/* Whether `lanes OP other` is the same for the 32 values from a multiple of 32. */
static bool discards_lane(BinaryOp op, Value lanes, Value other, const Expr *other_expr) {
    if (lanes.residue != RESIDUE_LANE)
        return false;
    if (op == OP_LT || op == OP_GE || op == OP_AND)
        return other.residue == RESIDUE_ZERO;
    if (op == OP_GT || op == OP_LE)
        return has_low_bits(other_expr, WARP_SIZE - 1);
    if (op == OP_SUB)
        return other.residue == RESIDUE_LANE;
    return op == OP_SHR && is_wide_shift(other_expr);
}

static Value evaluate_binary(Uniformity *u, const Expr *expr) {
    BinaryOp op = expr->binary.op;
    Value left = evaluate(u, expr->binary.left), right = evaluate(u, expr->binary.right);
    Value result = {binary_residue(u, expr, left, right)};
    bool uses_bases = result.residue == RESIDUE_LANE ||
                      (left.residue == RESIDUE_LANE && right.residue == RESIDUE_ZERO &&
                       divides_naturals(u, expr, OP_DIV, left)) ||
                      discards_lane(op, left, right, expr->binary.right) ||
                      (op >= OP_LT && op <= OP_GE &&
                       discards_lane(mirrored_comparison(op), right, left, expr->binary.left));
    result.varying =
        uses_bases ? left.varying | right.varying : whole_variance(left) | whole_variance(right);
    return result;
}

/* For a function that only returns an expression, that expression; else the call. */
static Expr *result_of(Uniformity *u, Expr *call) {
    const Function *callee = call->call.function;
    if (!returned_expr(callee) || call->type->kind != TYPE_INT ||
        callee->effects & ~EFFECT_PER_THREAD || u->depth == MAX_FOLLOWED_CALLS)
        return call;
    if (!map_get(&u->results, call)) {
        Map arguments = arguments_of(u->flow->arena, call);
        map_put(&u->results, call,
                substitute(&(Builder){u->facts->module}, returned_expr(callee), &arguments));
    }
    return map_get(&u->results, call);
}

static unsigned argument_variance(Uniformity *u, const Expr *call, size_t index) {
    return whole_variance(evaluate(u, call->call.arguments.at[index]));
}

static unsigned collective_variance(Uniformity *u, const Expr *call) {
    BuiltinOp op = call->call.builtin->op;
    if (op <= BUILTIN_BARRIER_OR)
        return 0;
    if (!u->premises.runs_in_step)
        return VARIES_BY_THREAD;
    if (op == BUILTIN_SHUFFLE)
        return argument_variance(u, call, 1) & (argument_variance(u, call, 2) | VARIES_BY_WARP);
    return VARIES_BY_WARP | (op == BUILTIN_BALLOT ? argument_variance(u, call, 0) : 0);
}

/* Without races, one address gives all threads one value, unless they came by a lock or a flag. A
 * volatile load from the block's own memory is made in lock step, with no store in between. */
static bool is_racing_load(Uniformity *u, Expr *expr) {
    if (expr->kind == EXPR_CALL)
        return call_effects(expr) & EFFECT_PER_THREAD ||
               (call_effects(expr) & EFFECT_READ && u->has_acquired[u->place->work->index]);
    unsigned spaces = expr_is_lvalue(expr) ? referent_of(u->facts, expr).spaces : 0;
    if (!(spaces & ~SPACE_PRIVATE))
        return false;
    if (expr->is_volatile)
        return spaces != SPACE_SHARED || !u->premises.runs_in_step;
    return u->has_acquired[u->place->work->index];
}

static Value evaluate(Uniformity *u, Expr *expr) {
    if (expr->kind == EXPR_INT)
        return (Value){has_low_bits(expr, 0) ? RESIDUE_ZERO : RESIDUE_ANY};
    if (expr->kind == EXPR_BINARY)
        return evaluate_binary(u, expr);
    if (expr->kind == EXPR_CAST && expr->type->kind == TYPE_INT &&
        expr->unary.operand->type->kind == TYPE_INT)
        return evaluate(u, expr->unary.operand);
    if (expr->kind == EXPR_CALL && expr->call.builtin && call_effects(expr) & EFFECT_SYNC)
        return unknown(collective_variance(u, expr));
    if (expr->kind == EXPR_CALL && result_of(u, expr) != expr) {
        Expr *result = result_of(u, expr);
        u->depth++;
        Value value = evaluate(u, result);
        u->depth--;
        return value;
    }
    if (is_racing_load(u, expr))
        return unknown(VARIES_BY_THREAD);
    if (expr->kind == EXPR_VAR)
        return evaluate_variable(u, expr->var);
    unsigned varying = 0;
    for (size_t i = 0, count = expr_operand_count(expr); i < count; i++)
        varying |= whole_variance(evaluate(u, expr_operand(expr, i)));
    return unknown(varying);
}

static Value evaluate_statement(Uniformity *u, const Place *place) {
    u->place = place;
    return evaluate(u, stmt_input(place->stmt));
}

static void find_residues(Uniformity *u) {
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH(Place, place, u->flow->places) {
            const Var *var = stmt_target(place->stmt) ? defined_var(place->stmt) : NULL;
            if (!var || !register_of(u->flow, var))
                continue;
            Value *known = value_of_local(u, var), old = *known;
            Value value = evaluate_statement(u, place);
            if (value.residue != RESIDUE_UNSEEN && value.residue != old.residue)
                known->residue = old.residue == RESIDUE_UNSEEN ? value.residue : RESIDUE_ANY;
            changed |= known->residue != old.residue;
        }
    }
}

static void find_acquires(Uniformity *u) {
    u->has_acquired = NEW_ARRAY(u->flow->arena, bool, u->flow->nodes.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < u->flow->nodes.count; i++) {
            const FlowNode *node = u->flow->nodes.at[i];
            Stmt *stmt = node->place ? node->place->stmt : NULL;
            if (u->has_acquired[i] || (stmt && is_block_barrier(stmt)))
                continue;
            u->has_acquired[i] = stmt && (is_ordered_read(stmt) ||
                                          (!u->premises.runs_in_step && is_warp_operation(stmt)));
            FOR_EACH(FlowNode, previous, node->previous)
                u->has_acquired[i] |= u->has_acquired[previous->index];
            changed |= u->has_acquired[i];
        }
    }
}

/* How the threads that skip a statement, and go on to use the variable, differ from the others. */
static unsigned control_variance(const Uniformity *u, const Var *var) {
    size_t at = u->place->work->index;
    const Place *declaration = map_get(&u->declarations, var);
    unsigned varying = 0;
    FOR_EACH(const Divergence, divergence, u->variance->divergences) {
        bool is_inner = declaration && divergence->first < declaration->work->index;
        if (divergence->first <= at && at <= divergence->last && !is_inner &&
            divergence->cause->stmt->kind != STMT_RETURN)
            varying |= divergence->varying;
    }
    return varying;
}

/* An array, a record or a scalar whose address is taken varies as all the stores to it do. */
static void note_store(Var *var, unsigned uses, Expr *access, void *context) {
    Uniformity *u = context;
    if (!(uses & USE_WRITE) || var->storage != STORAGE_LOCAL || register_of(u->flow, var))
        return;
    unsigned varying = whole_variance(evaluate_statement(u, u->place)) |
                       whole_variance(evaluate(u, access)) | control_variance(u, var);
    Value *known = value_of_local(u, var);
    u->variance->changed |= (varying & ~known->varying) != 0;
    known->varying |= varying;
}

static unsigned statement_variance(Variance *variance, const Place *place, void *context) {
    Uniformity *u = context;
    u->variance = variance;
    Value value = evaluate_statement(u, place);
    visit_own_uses(place->stmt, note_store, u);
    const Var *var = defined_var(place->stmt);
    bool keeps_base = var && var->storage == STORAGE_LOCAL && value.residue == RESIDUE_LANE &&
                      value_of_local(u, var)->residue == RESIDUE_LANE;
    unsigned varying = keeps_base ? value.varying : whole_variance(value);
    return u->kernel->bound.threads <= WARP_SIZE ? varying & VARIES_BY_LANE : varying;
}

const Variance *classify_uniformity(Facts *facts, const Kernel *kernel, const Flow *flow,
                                    Premises premises) {
    Arena *arena = flow->arena;
    Uniformity *u = NEW(arena, Uniformity);
    *u = (Uniformity){facts, kernel, flow, premises, NULL, NULL, {arena}, {arena}, {arena}};
    FOR_EACH(Place, place, flow->places)
        if (place->stmt->kind == STMT_DECLARE)
            map_put(&u->declarations, place->stmt->declare.var, place);
    find_acquires(u);
    find_residues(u);
    return classify_variance_by(facts->module, kernel, flow, statement_variance, u);
}
