/* Outlining and identical code folding, for a kernel with many barriers or shuffles.
 *
 * A C compiler's time grows faster than the number of loops in a function. So each thread loop of
 * such a kernel becomes a function, and those that differ only in their variables share one. If
 * many differ in their constants too, those become parameters. So it goes too for the many
 * instances of one template, most of whose thread loops are alike. */
#include "passes/cpu/regions.h"

#include "ir/query.h"
#include "ir/walk.h"
#include "passes/cpu/cpu.h"
#include "passes/cpu/vector.h"

enum { MAX_INLINE_REGIONS = 24, MAX_INLINE_INSTANCES = 8, MAX_VARIANTS = 5 };

static size_t count_instances(const Module *module, const Kernel *kernel) {
    Location at = kernel->function->at;
    size_t count = 0;
    FOR_EACH(const Kernel, other, module->kernels)
        count += other->function->at.line == at.line && other->function->at.column == at.column &&
                 other->function->at.file == at.file;
    return count;
}

bool has_many_regions(const Module *module, const Kernel *kernel) {
    size_t count = 0;
    FOR_ALL_STMTS(stmt, kernel->function->body)
        count += stmt->kind == STMT_THREADS;
    return count > MAX_INLINE_REGIONS ||
           (count > 1 && count_instances(module, kernel) > MAX_INLINE_INSTANCES);
}

Builder add_region(const Builder *b, const Stmt *threads) {
    Stmt *region = new_task(b, TASK_GROUP, "threads", (StmtList){0});
    region->task->inline_hint = INLINE_NEVER;
    region->task->comment = arena_printf(
        b->module->arena, "The block's threads, from line %u to a barrier.", threads->at.line);
    stmts_append(b->list, region);
    return builder_into(b, &region->body);
}

/* A one-to-one map between the variables and labels of two pieces of code. */
typedef struct {
    Map forward, backward;
    bool ignores_constants; /* integers, other than the values of cases */
} Renaming;

static bool pair_up(Renaming *r, void *one, void *other) {
    if (map_get(&r->forward, one) || map_get(&r->backward, other))
        return map_get(&r->forward, one) == other;
    map_put(&r->forward, one, other);
    map_put(&r->backward, other, one);
    return true;
}

static bool same_var(Renaming *r, Var *one, Var *other) {
    if (one->storage != STORAGE_LOCAL && one->storage != STORAGE_PARAMETER)
        return one == other;
    return one->storage == other->storage && one->type == other->type &&
           one->alignment == other->alignment && one->is_restrict == other->is_restrict &&
           one->points_to_const == other->points_to_const && pair_up(r, one, other);
}

static bool same_operator(const Expr *one, const Expr *other) {
    if (one->kind == EXPR_CALL)
        return one->call.function == other->call.function &&
               same_builtin(one->call.builtin, other->call.builtin);
    if (one->kind == EXPR_MEMBER)
        return one->member.field == other->member.field;
    if (one->kind == EXPR_UNARY)
        return one->unary.op == other->unary.op;
    if (one->kind == EXPR_BINARY)
        return one->binary.op == other->binary.op;
    return expr_operand_count(one) || expr_equal(one, other);
}

static bool is_integer_constant(const Expr *expr) {
    return expr->kind == EXPR_INT && expr->type->kind == TYPE_INT;
}

static bool same_expr(Renaming *r, const Expr *one, const Expr *other) {
    size_t count = expr_operand_count(one);
    if (one->kind != other->kind || one->type != other->type ||
        one->is_volatile != other->is_volatile || count != expr_operand_count(other))
        return false;
    if (one->kind == EXPR_VAR)
        return same_var(r, one->var, other->var);
    if (r->ignores_constants && is_integer_constant(one))
        return true;
    for (size_t i = 0; i < count; i++)
        if (!same_expr(r, expr_operand(one, i), expr_operand(other, i)))
            return false;
    return same_operator(one, other);
}

static bool same_stmt(Renaming *r, Stmt *one, Stmt *other);

/* What a statement has besides its expressions and its lists. */
static bool same_header(Renaming *r, Stmt *one, Stmt *other) {
    if (one->kind == STMT_DECLARE)
        return same_var(r, one->declare.var, other->declare.var);
    if (one->kind == STMT_GOTO || one->kind == STMT_LABEL)
        return pair_up(r, one->label, other->label);
    if (one->kind == STMT_CASE)
        return !one->value || expr_equal(one->value, other->value);
    if (one->kind == STMT_LOOP)
        return one->loop.test_last == other->loop.test_last &&
               same_stmt(r, one->loop.counter, other->loop.counter);
    return one->kind != STMT_TASK && one->kind != STMT_BURST && one->kind != STMT_THREADS;
}

static bool same_list(Renaming *r, StmtList one, StmtList other) {
    Stmt *twin = other.first;
    FOR_STMTS(stmt, one) {
        if (!same_stmt(r, stmt, twin))
            return false;
        twin = twin->next;
    }
    return !twin;
}

static bool same_stmt(Renaming *r, Stmt *one, Stmt *other) {
    if (!one || !other)
        return one == other;
    Expr **exprs[2][MAX_STMT_PARTS];
    size_t count = stmt_exprs(one, exprs[0]);
    if (one->kind != other->kind || count != stmt_exprs(other, exprs[1]) ||
        !same_header(r, one, other))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!same_expr(r, *exprs[0][i], *exprs[1][i]))
            return false;
    StmtList *lists[2][MAX_STMT_PARTS];
    count = stmt_lists(one, lists[0]);
    stmt_lists(other, lists[1]);
    for (size_t i = 0; i < count; i++)
        if (!same_list(r, *lists[0][i], *lists[1][i]))
            return false;
    return true;
}

bool is_same_code(Arena *arena, StmtList one, StmtList other) {
    return same_list(&(Renaming){{arena}, {arena}, true}, one, other);
}

static bool is_same_function(const Function *one, const Function *other, Renaming r) {
    if (one->parameters.count != other->parameters.count)
        return false;
    for (size_t i = 0; i < one->parameters.count; i++)
        if (!same_var(&r, one->parameters.at[i], other->parameters.at[i]))
            return false;
    return same_list(&r, one->body, other->body);
}

/* The calls of regions that differ only in their constants. */
typedef struct {
    VECTOR(Stmt *) calls;
    FunctionVector variants;
} Family;

typedef VECTOR(Family *) Families;

static Function *find_alike(Arena *arena, FunctionVector known, const Function *region,
                            bool ignores_constants) {
    FOR_EACH(Function, earlier, known)
        if (is_same_function(earlier, region, (Renaming){{arena}, {arena}, ignores_constants}))
            return earlier;
    return NULL;
}

static void redirect(Module *module, Stmt *call, Function *callee, ExprVector arguments) {
    call->call.call = call_expr(&(Builder){module, NULL, call->at}, callee, arguments);
}

static void join_family(Module *module, Families *families, Stmt *call) {
    Arena *arena = module->arena;
    Function *region = callee_of(call->call.call);
    Family *own = NULL;
    FOR_EACH(Family, family, *families)
        if (!own && find_alike(arena, (FunctionVector){family->variants.at, 1}, region, true))
            own = family;
    if (!own)
        PUSH(arena, *families, own = NEW(arena, Family));
    PUSH(arena, own->calls, call);
    if (own->variants.count > MAX_VARIANTS)
        return;
    Function *twin = find_alike(arena, own->variants, region, false);
    if (twin)
        redirect(module, call, twin, call->call.call->call.arguments);
    else
        PUSH(arena, own->variants, region);
}

/* Lists a region's integer constants in order, and puts `replacements`, if any, in their places. */
typedef struct {
    ExprVector found, replacements;
} Constants;

static Expr *visit_constant(const Builder *b, Expr *expr, void *context) {
    Constants *c = context;
    if (!is_integer_constant(expr))
        return expr;
    PUSH(b->module->arena, c->found, expr);
    return c->replacements.count ? c->replacements.at[c->found.count - 1] : expr;
}

static ExprVector constants_of(const Builder *b, const Function *region, ExprVector replacements) {
    Constants c = {.replacements = replacements};
    rewrite_exprs(b, region->body, visit_constant, &c);
    return c.found;
}

static void pass_constants(Module *module, const Family *family) {
    Function *common = family->variants.at[0];
    Builder b = {module, NULL, common->at};
    ExprVector none = {0}, own = constants_of(&b, common, none),
               now = constants_of(&b, common, none);
    ExprVector *lists = NEW_ARRAY(module->arena, ExprVector, family->calls.count);
    for (size_t k = 0; k < family->calls.count; k++) {
        lists[k] = constants_of(&b, callee_of(family->calls.at[k]->call.call), none);
        for (size_t i = 0; i < own.count; i++)
            if (!expr_equal(own.at[i], lists[k].at[i]))
                now.at[i] = NULL;
    }
    for (size_t i = 0; i < own.count; i++)
        if (!now.at[i])
            now.at[i] = append_parameter(&b, common, "constant", own.at[i]->type);
    constants_of(&b, common, now);
    for (size_t k = 0; k < family->calls.count; k++) {
        ExprVector arguments = {0};
        PUSH_ALL(module->arena, arguments, family->calls.at[k]->call.call->call.arguments);
        for (size_t i = 0; i < own.count; i++)
            if (now.at[i] != own.at[i])
                PUSH(module->arena, arguments, lists[k].at[i]);
        redirect(module, family->calls.at[k], common, arguments);
    }
}

void fold_regions(Module *module, const PassOptions *options) {
    (void)options;
    Families families = {0};
    FOR_EACH(Function, function, live_functions(module))
        FOR_ALL_STMTS(stmt, function->body) {
            const Function *callee = stmt->kind == STMT_CALL ? callee_of(stmt->call.call) : NULL;
            if (callee && is_region(callee))
                join_family(module, &families, stmt);
        }
    FOR_EACH(const Family, family, families)
        if (family->variants.count > MAX_VARIANTS)
            pass_constants(module, family);
}

bool is_region(const Function *function) {
    return function->task && function->task->kind == TASK_GROUP &&
           function->inline_hint == INLINE_NEVER;
}
