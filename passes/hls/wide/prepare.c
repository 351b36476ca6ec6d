/* Brings a copy of the kernel to the form that the scan reads, or says why it cannot be had. */
#include "ir/query.h"
#include "passes/hls/wide/box.h"
#include "passes/transform/finish/finish.h"
#include "passes/transform/inline/expand.h"

enum { MAX_INLINED_NODES = 20000 };

Iterator *new_iterator(Design *d, IteratorKind kind, Var *var, Interval range) {
    Iterator *iterator = NEW(arena_of(d), Iterator);
    *iterator = (Iterator){kind, var, range, constant_count(d, &range), 1, .axis = NO_AXIS};
    PUSH(arena_of(d), d->iterators, iterator);
    map_put(&d->iterator_of, var, iterator);
    return iterator;
}

void place_iterator(Design *d, Iterator *iterator, Level *level) {
    const char *name = iterator->var->name;
    if (!iterator->first) {
        Interval zero = interval_between(d, constant_form(0), constant_form(1));
        Interval past = interval_plus(d, &zero, &iterator->range, 1);
        iterator->first = named_invariant(d, name, "_first", low_expr(d, &iterator->range));
        iterator->end = named_invariant(d, name, "_end", high_expr(d, &past));
    }
    iterator->level = level;
    iterator->strip = level ? 1 : (uint32_t)iterator->count;
    iterator->origin = level ? new_placeholder(d, name, "_origin") : iterator->first;
    iterator->taken = level ? new_placeholder(d, name, "_count") : number(d, iterator->count);
    if (level)
        PUSH(arena_of(d), level->iterators, iterator);
}

typedef struct {
    Design *d;
    double nodes;
} Survey;

static bool survey_call(Expr *expr, void *context) {
    Survey *survey = context;
    const Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    const Builtin *builtin = expr->kind == EXPR_CALL ? expr->call.builtin : NULL;
    if (++survey->nodes > MAX_INLINED_NODES)
        survey->d->obstacle = "it is too large";
    else if (callee)
        visit_stmts(callee->body, (Visitor){NULL, survey_call, survey});
    else if (builtin && builtin->effects && builtin->op != BUILTIN_BARRIER &&
             builtin->op != BUILTIN_ASSERT_FAIL && builtin->op != BUILTIN_TRAP)
        survey->d->obstacle = arena_printf(arena_of(survey->d), "it calls %s", builtin->name);
    return !survey->d->obstacle;
}

/* A pipeline can take in a helper that only computes. The scan must see all else. */
static bool hides_loop_or_access(const Expr *call, void *context) {
    (void)context;
    Function *callee = call->call.function;
    for (size_t i = 0; i < callee->parameters.count; i++)
        if (callee->parameters.at[i]->type->element)
            return true;
    FunctionVector reached = reachable_functions(context, callee);
    for (size_t i = 0; i < reached.count; i++)
        if (!reached.at[i]->is_library && list_contains_kind(reached.at[i]->body, STMT_LOOP))
            return true;
    return false;
}

/* A row of any length runs as the longest, of which the first blockDim.x threads have work. */
static bool open_block(Design *d) {
    const Module *module = d->b.module;
    Usages usages = reachable_usages(arena_of(d), d->function);
    for (int axis = 1; axis < AXES; axis++)
        if (uses_of(&usages, module->thread_index[axis]) ||
            uses_of(&usages, module->block_size[axis]))
            return false;
    /* The merged block has a size of its own, so the value takes another name. */
    Expr *size = var_expr(&d->b, module->block_size[0]);
    d->open_width =
        named_invariant(d, "block", "_width",
                        operation(d, size, OP_AND, u32_expr(&d->b, 2 * CUDA_MAX_THREADS - 1)));
    StmtList work = stmts_take_all(&d->function->body);
    Expr *exists = operation(d, var_expr(&d->b, module->thread_index[0]), OP_LT, d->open_width);
    add_if(&(Builder){d->b.module, &d->function->body, d->b.at}, exists)->body = work;
    return true;
}

static void assume_exact_block(Design *d) {
    const Module *module = d->b.module;
    const Kernel *kernel = d->kernel;
    const BlockBound *bound = &kernel->bound;
    bool is_known =
        bound->is_exact || d->options->block[0] || kernel->grid_pragma[0] ||
        (kernel->block_is_constant && kernel->launches_are_alike && !kernel->launch_bounds);
    const uint32_t *extent = bound->extent, row[AXES] = {bound->extent[0], 1, 1};
    if (!is_known && kernel->block_is_constant && kernel->launches_are_alike)
        extent = kernel->launched.extent;
    else if (!is_known && !d->source.needs_exact_block && kernel->likely_block[0])
        extent = kernel->likely_block;
    else if (!is_known && !d->source.needs_exact_block && open_block(d))
        extent = row;
    else if (!is_known && !d->source.needs_exact_block)
        d->obstacle = UNKNOWN_BLOCK;
    Expr *holds = bool_expr(&d->b, true);
    Map sizes = {arena_of(d)};
    for (int axis = 0; axis < AXES; axis++) {
        d->extent[axis] = extent[axis] ? extent[axis] : 1;
        if (axis == 0 && d->open_width) {
            map_put(&sizes, module->block_size[axis], d->open_width);
            continue;
        }
        Expr *size = u32_expr(&d->b, d->extent[axis]);
        map_put(&sizes, module->block_size[axis], size);
        if (d->extent[axis] == 1)
            map_put(&sizes, module->thread_index[axis], u32_expr(&d->b, 0));
        if (!bound->is_exact && bound->extent[axis] > 1)
            holds = operation(d, holds, OP_LOGICAL_AND,
                              operation(d, var_expr(&d->b, module->block_size[axis]), OP_EQ, size));
    }
    assume(d, holds,
           d->open_width ? "the block is one row"
                         : arena_printf(arena_of(d), "the block is %u x %u x %u", d->extent[0],
                                        d->extent[1], d->extent[2]));
    substitute_stmts(&d->b, d->function->body, &sizes);
    for (int axis = 0; axis < AXES && d->source.space.index[axis]; axis++)
        d->source.space.extent[axis] = substitute(&d->b, d->source.space.extent[axis], &sizes);
}

static Iterator *count_from_zero(Design *d, IteratorKind kind, Var *var, Expr *count) {
    Linear form;
    if (!linear_of(d, count, &form))
        form.rest = form_of_value(d, count);
    form.rest.constant--;
    return new_iterator(d, kind, var, interval_between(d, constant_form(0), form.rest));
}

static void add_grid_iterators(Design *d) {
    const Module *module = d->b.module;
    const IndexSpace *space = &d->source.space;
    for (int axis = 0; axis < AXES && d->source.is_flat; axis++)
        if (space->index[axis])
            count_from_zero(d, ITERATOR_AXIS, space->index[axis], space->extent[axis])->axis = axis;
    if (d->source.is_flat)
        return;
    uint32_t spacing[AXES] = {d->extent[0], d->extent[1], d->extent[2]};
    bool has_warps = !d->open_width && split_warps(d);

    for (int axis = 0; axis < AXES; axis++)
        count_from_zero(d, ITERATOR_THREAD, module->thread_index[axis], number(d, d->extent[axis]))
            ->axis = d->extent[axis] > 1 ? axis : NO_AXIS;
    for (int axis = 0; axis < AXES; axis++) {
        Iterator *block = count_from_zero(d, ITERATOR_BLOCK, module->block_index[axis],
                                          var_expr(&d->b, module->grid_size[axis]));
        block->spacing = spacing[axis];
        /* Neighbouring blocks are merged along z, if their own threads leave that free. */
        bool merges =
            axis == 0 && d->extent[AXES - 1] == 1 && list_mentions(d->function->body, block->var);
        block->axis = merges ? AXES - 1 : NO_AXIS;
    }
    if (has_warps)
        simplify_warp_indices(d);
}

/* What is left of the guard, or of its opposite, once the iterators keep within it. */
static Expr *absorb(Design *d, Definitions *definitions, Expr *guard, bool truth) {
    if (guard->kind == EXPR_UNARY)
        return absorb(d, definitions, guard->unary.operand, !truth);
    if (guard->kind == EXPR_BINARY &&
        guard->binary.op == (truth ? OP_LOGICAL_AND : OP_LOGICAL_OR)) {
        Expr *left = absorb(d, definitions, guard->binary.left, truth);
        return operation(d, left, OP_LOGICAL_AND,
                         absorb(d, definitions, guard->binary.right, truth));
    }
    guard = truth ? guard : unary_expr(&d->b, UNARY_NOT, guard);
    return narrow_iterators(d, forward_substituted(definitions, guard)) ? bool_expr(&d->b, true)
                                                                        : guard;
}

/* Threads that fail a guard round all their work need not run at all. */
static void absorb_outer_guards(Design *d) {
    Flow *flow = flow_analyze(&d->function->body);
    Definitions definitions = definitions_in(d->b.module, flow, NULL);
    for (Stmt *stmt = d->function->body.first; stmt;) {
        Var *local = stmt->kind == STMT_ASSIGN ? lvalue_owner(stmt->assign.target) : NULL;
        if (stmt->kind == STMT_DECLARE || (local && local->storage == STORAGE_LOCAL)) {
            stmt = stmt->next;
        } else if (stmt->kind == STMT_IF && !stmt->next && !stmt->branch.otherwise.first) {
            stmt->branch.condition = absorb(d, &definitions, stmt->branch.condition, true);
            stmt = stmt->body.first;
        } else {
            break;
        }
    }
    flow_destroy(flow);
    remove_dead_code(d->b.module, &d->function->body);
}

static void place_grid_iterators(Design *d) {
    for (size_t i = 0; i < d->iterators.count; i++) {
        Iterator *iterator = d->iterators.at[i];
        iterator->count = constant_count(d, &iterator->range);
        place_iterator(d, iterator, iterator->kind == ITERATOR_THREAD ? NULL : &d->grid);
        if (d->open_width && iterator->kind == ITERATOR_THREAD && iterator->axis == 0)
            iterator->taken = cast_expr(&d->b, iterator->taken->type, d->open_width);
        Linear alone = {0};
        add_term(d, &alone.terms, iterator, 1);
        if (!assume_small(d, &alone))
            d->obstacle = "its grid is too large";
    }
}

void prepare_body(Design *d) {
    Module *module = d->b.module;
    StmtList *body = &d->function->body;
    visit_stmts(*body, (Visitor){NULL, survey_call, &(Survey){d}});
    if (!d->obstacle && (!d->source.is_flat || d->source.needs_exact_block))
        assume_exact_block(d);
    if (d->obstacle)
        return;
    expand_calls(module, d->function, hides_loop_or_access, module->arena);
    flatten_scopes(module, body);
    expand_trees(d);
    delinearize_shared_arrays(d);
    add_grid_iterators(d);
    absorb_outer_guards(d);
    group_neighbours(d);
    place_grid_iterators(d);
}
