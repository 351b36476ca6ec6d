/* A burst runs its statement for threadIdx.x in [0, size). If both sides step by one element, that
 * is one memcpy for each row of threads, and a guard on the index clips its length:
 *
 *   if (base + x < n) a[x] = p[base + x]    =>    memcpy(&a[0], &p[base], min(size, n - base)) */
#include "ir/query.h"
#include "passes/analysis/affine.h"
#include "passes/analysis/definitions.h"
#include "passes/analysis/regions.h"
#include "passes/transform/boxes.h"
#include "passes/transform/finish/finish.h"
#include "passes/transform/tasks/tasks.h"

#include <inttypes.h>

typedef struct {
    Builder b;
    const Kernel *kernel;
    const ValueAnalysis *values;
    Stmt *loop;
    Var *x;
    Definitions *along_x; /* each private value that depends on x, in terms of x */
} Burst;

static Expr *resolved(const Burst *burst, Expr *expr) {
    return forward_substituted(burst->along_x, expr);
}

static bool mentions_x(const Module *module, Expr *value) {
    return expr_mentions(value, module->thread_index[0]);
}

static bool is_definition(const Stmt *stmt) {
    const Var *var = stmt->kind == STMT_ASSIGN ? defined_var(stmt) : NULL;
    return var && var->storage == STORAGE_LOCAL && type_is_scalar(var->type);
}

/* The statement after the definitions from `stmt` on. One that varies along the row must have a
 * value to stand for it. */
static Stmt *skip_definitions(const Burst *burst, Stmt *stmt) {
    while (stmt && is_definition(stmt) &&
           (defining_value(burst->along_x, defined_var(stmt)) ||
            !expr_mentions(resolved(burst, stmt->assign.value), burst->x)))
        stmt = stmt->next;
    return stmt;
}

/* The last element of the array that a burst certainly reaches. */
static int64_t last_index(const Burst *burst, Expr *index, int64_t last_thread) {
    if (index->kind == EXPR_BINARY && index->binary.op == OP_DIV &&
        index->binary.right->kind == EXPR_INT && index->binary.right->integer.value > 0)
        return last_index(burst, index->binary.left, last_thread) /
               index->binary.right->integer.value;
    Affine form = affine_of(&burst->b, index, NULL);
    int64_t stride;
    if (!affine_stride(&form, burst->x, &stride) || stride == 0 || stride != (int32_t)stride)
        return 0;
    int64_t span = last_thread * (stride < 0 ? -stride : stride);
    return form.terms.count == 1 && stride > 0 ? span + (int32_t)form.constant : span;
}

static void check_element(const Burst *burst, Expr *expr) {
    const Var *array = lvalue_owner(expr);
    int64_t size = burst->loop->threads.width->integer.value;
    int64_t last = last_index(burst, expr->index.index, (size < INT32_MAX ? size : INT32_MAX) - 1);
    uint64_t length = expr->index.base->type->length;
    if (array && !array->is_slots && last >= (int64_t)length) {
        diag_error(burst->b.module->diag, burst->loop->at,
                   "a burst of size %" PRId64 " overruns '%s': it reaches index %" PRId64
                   " of %" PRIu64,
                   size, array->name, last, length);
        diag_note(burst->b.module->diag, "make 'size' smaller, or the array larger");
    }
}

static void check_overrun(const Burst *burst, Expr *side) {
    FOR_ALL_EXPRS(expr, resolved(burst, side))
        if (expr->kind == EXPR_INDEX && expr->index.base->type->kind == TYPE_ARRAY)
            check_element(burst, expr);
        else if (expr_short_circuits(expr))
            SKIP_CHILDREN(expr);
}

static const Var *slots_used(const Burst *burst) {
    FOR_EACH(Usage, usage, list_usages(burst->b.module->arena, burst->loop->body).all)
        if (usage->var->is_slots)
            return usage->var;
    return NULL;
}

/* GRID is only a bound, so the file's own launches say more. */
static bool is_block_width(const Burst *burst, const Expr *size) {
    const Kernel *kernel = burst->kernel;
    if (expr_is_var(size->kind == EXPR_CAST ? size->unary.operand : size,
                    burst->b.module->block_size[0]))
        return true;
    bool is_launched = kernel->block_is_constant && kernel->launched.threads;
    if (is_launched && !kernel->bound.is_exact)
        return expr_is_int(size, kernel->launched.extent[0]);
    return expr_is_int(size, kernel->bound.extent[0]) || expr_is_int(size, kernel->grid_pragma[0]);
}

static void check_size(const Burst *burst, const Var *slots) {
    Diagnostics *diag = burst->b.module->diag;
    const Expr *size = burst->loop->threads.width;
    uint32_t width = burst->kernel->bound.extent[0];
    if (slots && size->kind == EXPR_INT && size->integer.value > width) {
        diag_error(diag, burst->loop->at,
                   "a burst of size %" PRId64 " needs '%s' beyond the block's %u threads, where it "
                   "cannot be recomputed",
                   size->integer.value, slots->slots_of, width);
        diag_note(diag, "use size=[BLOCKDIM], or stage the values in a __shared__ array");
    } else if (!is_block_width(burst, size)) {
        diag_warning(diag, burst->loop->at,
                     "the size of this burst %s the block's width, so nvcc would compute something "
                     "else",
                     size->kind == EXPR_INT ? "is not" : "may not be");
        diag_note(diag,
                  "the statement runs for threadIdx.x from 0 to size - 1%s; "
                  "size=[BLOCKDIM] keeps CUDA's meaning",
                  slots ? ", but only in threads that exist" : "");
    }
}

static bool is_contiguous(const Burst *burst, const Expr *element) {
    return element->kind == EXPR_INDEX && !element->is_volatile &&
           !expr_mentions(element->index.base, burst->x) &&
           affine_steps_by_one(&burst->b, element->index.index, burst->x) &&
           !has_wrapping_part(burst->values, element->index.index, burst->x);
}

static bool is_on_chip(const Expr *element) {
    const Var *owner = lvalue_owner(element);
    return owner && (owner->storage == STORAGE_SHARED || owner->storage == STORAGE_LOCAL);
}

static bool is_off_chip(const Expr *element) {
    const Var *root = access_root(element);
    return root && (root->storage == STORAGE_PARAMETER || root->storage == STORAGE_DEVICE);
}

/* Keeps the definitions that are the same along the row. */
static void keep_row_definitions(const Burst *burst, const Builder *b, Stmt *stmt) {
    for (; is_definition(stmt); stmt = stmt->next)
        if (!defining_value(burst->along_x, defined_var(stmt)))
            add_assign(b, stmt->assign.target, resolved(burst, stmt->assign.value));
}

static size_t count_accesses(const Burst *burst, const Var *var) {
    Usages usages = list_usages(burst->b.module->arena, burst->loop->body);
    return mentions_of(&usages, var);
}

/* All of a box's guard is evaluated, so no part of it may rely on another to keep it safe. */
static bool find_box(const Burst *burst, const ThreadSpace *row, const Stmt *guard,
                     ThreadBox *box) {
    Expr *condition = resolved(burst, guard->branch.condition);
    bool is_whole = !expr_mentions(condition, burst->x) ||
                    (condition->kind == EXPR_BINARY && condition->binary.op < OP_LOGICAL_AND);
    return !guard->branch.otherwise.first && (is_whole || !may_fault(condition)) &&
           narrow_box(row, box, condition);
}

static void try_memcpy(const Burst *burst, Stmt *rest) {
    Expr *width = burst->loop->threads.width;
    ThreadSpace space = {burst->b, burst->values, {width}};
    ThreadBox box = whole_box(&space);
    Stmt *guard = rest->kind == STMT_IF ? rest : NULL;
    Stmt *copy = guard ? skip_definitions(burst, guard->body.first) : rest;
    if (!copy || copy->kind != STMT_ASSIGN || copy->next || rest->next)
        return;
    Expr *to = resolved(burst, copy->assign.target), *from = resolved(burst, copy->assign.value);
    if (!is_contiguous(burst, to) || !is_contiguous(burst, from) ||
        !((is_on_chip(to) && is_off_chip(from)) || (is_off_chip(to) && is_on_chip(from))) ||
        count_accesses(burst, access_root(to)) != 1 ||
        (guard && !find_box(burst, &space, guard, &box)))
        return;

    StmtList row = {0};
    Builder b = builder_into(&burst->b, &row);
    keep_row_definitions(burst, &b, burst->loop->body.first);
    if (range_of(burst->values, width).low <= 0 && !slots_used(burst))
        b = builder_under(&b, binary_expr(&b, OP_GT, width, u32_expr(&b, 0)));
    BoxCorners run = enter_box(&b, &space, &box);
    if (guard)
        keep_row_definitions(burst, &b, guard->body.first);
    add_element_copy(&b, with_value(&b, to, burst->x, run.first[0]),
                     with_value(&b, from, burst->x, run.first[0]),
                     binary_expr(&b, OP_SUB, run.end[0], run.first[0]));
    burst->loop->body = row;
    burst->loop->threads.width = u32_expr(&b, 1);
}

static Expr *thread_count(const Burst *burst, const Var *slots) {
    const Builder *b = &burst->b;
    Expr *size = burst->loop->threads.width, *zero = i32_expr(b, 0);
    if (size->type->is_signed)
        size = max_expr(b, size, zero);
    size = cast_expr(b, scalar_type(b, SCALAR_U32), size);
    Expr *threads = block_extent(b, burst->kernel, 0);
    if (!slots)
        return size;
    return expr_is_int(size, burst->kernel->bound.extent[0]) ? threads : min_expr(b, size, threads);
}

static bool form_burst(const Builder *b, Stmt *loop, void *context) {
    if (loop->kind != STMT_THREADS || !loop->threads.is_burst)
        return false;
    const Burst *common = context;
    Flow *flow = flow_analyze(&loop->body);
    Definitions along_x = definitions_in(b->module, flow, mentions_x);
    Burst burst = {*b, common->kernel, common->values, loop, b->module->thread_index[0], &along_x};
    const Var *slots = slots_used(&burst);
    Stmt *rest = skip_definitions(&burst, loop->body.first);
    unsigned errors = b->module->diag->errors;
    if (rest && rest->kind == STMT_ASSIGN && loop->threads.width->kind == EXPR_INT) {
        check_overrun(&burst, rest->assign.target);
        check_overrun(&burst, rest->assign.value);
    }
    if (b->module->diag->errors == errors)
        check_size(&burst, slots);
    loop->threads.width = thread_count(&burst, slots);
    if (loop->threads.width->kind != EXPR_INT && loop->threads.width->kind != EXPR_VAR)
        loop->threads.width = add_temporary(b, "burst_size", loop->threads.width);
    if (rest)
        try_memcpy(&burst, rest);
    flow_destroy(flow);
    return false;
}

static bool is_burst(const Stmt *stmt) {
    return stmt->kind == STMT_THREADS && stmt->threads.is_burst;
}

void form_bursts(Module *module, Kernel *kernel, const PassOptions *options) {
    (void)options;
    StmtList *body = &kernel->function->body;
    if (find_list_stmt(*body, is_burst)) {
        const ValueAnalysis *values = analyze_kernel_values(module, kernel, true);
        expand_stmts(module, body, form_burst, &(Burst){.kernel = kernel, values});
    }
    flatten_scopes(module, body);
    remove_dead_code(module, body);
}
