/* Makes the code of a merged block: accesses use their tiles, and loops go outside the threads.
 *
 *   if (i < n) { s = 0; for (k...) s += a[i * m + k]; y[i] = s; }
 *   =>  threads: if (active) s = 0;
 *       for k in its strip: threads: if (active) s += a_tile[threadIdx.x][k];
 *       threads: if (active) y_tile[threadIdx.x] = s;
 *
 * A barrier at the head of each loop is all that the serializer needs to do that. */
#include "ir/basics.h"
#include "ir/query.h"
#include "passes/hls/wide/marks.h"
#include "passes/threads/serialize/serialize.h"
#include "passes/transform/finish/finish.h"

typedef struct {
    Design *d;
    Map replacements; /* each access's element to its place on chip */
    Map flags;        /* each Cell to the Expr that says whether it has been stored to */
    Map movable;      /* the assignments that may run for threads that fail their guards */
    Map values;       /* each iterator's Var to its value in the merged block */
    Usages usages;
    bool has_jumps;
    Expr *exists; /* whether the thread is within the grid */
} Merger;

static void locate_iterator(Merger *m, Iterator *iterator) {
    Design *d = m->d;
    Type *integer = scalar_type(&d->b, SCALAR_I32);
    if (iterator->level && !iterator->level->has_steps) {
        Expr *count = minus(d, iterator->end, iterator->first);
        map_put(&m->values, iterator->origin->var, iterator->first);
        iterator->origin = iterator->first;
        Expr *taken = named_invariant(d, iterator->var->name, "_count", count);
        map_put(&m->values, iterator->taken->var, taken);
        iterator->taken = taken;
    }
    if (iterator->kind >= ITERATOR_LOOP) {
        const char *name = arena_printf(arena_of(d), "%s_step", iterator->var->name);
        bool is_itself = expr_is_int(iterator->origin, 0) && !iterator->scale;
        iterator->within = var_expr(
            &d->b, new_var(&d->b, is_itself ? iterator->var->name : name, integer, STORAGE_LOCAL));
    } else if (iterator->axis == NO_AXIS || iterator->strip == 1) {
        iterator->within = number(d, 0);
    } else {
        iterator->within =
            cast_expr(&d->b, integer, var_expr(&d->b, d->b.module->thread_index[iterator->axis]));
    }
    Expr *value = plus(d, iterator->origin, iterator->within);
    value = iterator->scale ? times(d, value, iterator->scale) : value;
    if (iterator->kind != ITERATOR_THREAD)
        map_put(&m->values, iterator->var, cast_expr(&d->b, iterator->var->type, value));
}

/* Where each block of a batch has its own run of columns, a row for each lets lanes take a block
 * each. */
static uint64_t fold_of(const Design *d, const Tile *tile) {
    Dimension rest = tile->dimensions[0];
    const Iterator *batch = iterator_along(d, AXES - 1);
    int64_t fold = batch && batch->kind == ITERATOR_BLOCK && batch->strip > 1
                       ? factor_of(rest.terms, batch)
                       : 0;
    if (fold < port_of_tile(d, tile)->width || fold < 2 || fold & (fold - 1) ||
        tile->rank == MAX_TILE_DIMENSIONS)
        return 0;
    add_term(d, &rest.terms, (Iterator *)batch, -fold);
    return full_length(&rest) <= (uint64_t)fold ? (uint64_t)fold : 0;
}

static void add_array(Design *d, Tile *tile) {
    tile->fold = fold_of(d, tile);
    static const char *const SUFFIXES[] = {"in", "out", "on_chip"};
    Type *type = tile->is_marked ? marked_cell_type(d, tile) : held_type(d, tile);
    for (size_t i = 0; i < tile->rank; i++) {
        uint64_t length = full_length(&tile->dimensions[i]);
        if (i == 0)
            length = round_up(length, tile->fold ? tile->fold : port_of_tile(d, tile)->width);
        if (i == 0 && tile->fold) {
            type = type_array(&d->b.module->types, type, tile->fold);
            length /= tile->fold;
        }
        if (i == 0 || length > 1)
            type = type_array(&d->b.module->types, type, length);
    }
    const char *name = arena_printf(arena_of(d), "%s_%s", tile->memory->name, SUFFIXES[tile->kind]);
    Var *array = new_var(&d->b, name, type, STORAGE_SHARED);
    if (tile->is_marked && tile_elements(tile) == 1)
        array->hardware.banks[0] = (Banking){BANK_COMPLETE};
    array->is_constant = tile->is_table;
    array->is_external = true; /* its stores are not dead */
    PUSH(arena_of(d), tile->copies, array);
}

static Expr *tile_element(const Merger *m, const Access *access) {
    const Design *d = m->d;
    const Tile *tile = access->tile;
    Expr *element = var_expr(&d->b, tile->copies.at[0]);
    for (size_t i = tile->rank; i--;) {
        const Dimension *dimension = &tile->dimensions[i];
        Expr *at = access->entry ? access->entry : number(d, 0);
        int64_t offset = (access->entry ? 0 : access->offsets[i]) - dimension->low;
        for (size_t j = 0; j < dimension->terms.count; j++) {
            Term term = dimension->terms.at[j];
            if (i == 0 && tile->fold && term.iterator->kind == ITERATOR_BLOCK &&
                term.iterator->strip > 1) {
                element = index_expr(&d->b, element, term.iterator->within);
                continue;
            }
            at = plus(d, at, times(d, term.iterator->within, number(d, term.factor)));
            offset -= term.factor < 0 ? term.factor * (term.iterator->strip - 1) : 0;
        }
        if (i == 0 || full_length(dimension) > 1)
            element = index_expr(&d->b, element, plus(d, at, number(d, offset)));
    }
    if (tile->is_marked)
        return part_expr(&d->b, element, CELL_VALUE);
    return access->is_volatile ? volatile_expr(&d->b, element)
                               : cast_expr(&d->b, tile->memory->type->element, element);
}

static Expr *replace_element(const Builder *b, Expr *expr, void *context) {
    (void)b;
    Expr *replacement = map_get(&((Merger *)context)->replacements, expr);
    return replacement ? replacement : expr;
}

static bool note_store(const Builder *b, Stmt *stmt, void *context) {
    const Merger *m = context;
    Expr *flag = defined_var(stmt) ? map_get(&m->flags, defined_var(stmt)) : NULL;
    const Tile *tile =
        stmt_target(stmt) ? tile_held_by(m->d, access_root(stmt_target(stmt))) : NULL;
    if (tile && tile->is_marked)
        flag = part_expr(b, stmt_target(stmt)->member.base, CELL_MARK);
    if (!flag)
        return false;
    stmts_append(b->list, stmt);
    add_assign(b, flag, bool_expr(b, true));
    return true;
}

static void use_tiles(Merger *m) {
    Design *d = m->d;
    for (size_t i = 0; i < d->tiles.count; i++) {
        Tile *tile = d->tiles.at[i];
        add_array(d, tile);
        for (size_t j = 0; j < tile->accesses.count; j++) {
            const Access *access = tile->accesses.at[j];
            if (access->element)
                map_put(&m->replacements, access->element,
                        access->cell ? var_expr(&d->b, access->cell->value)
                                     : tile_element(m, access));
        }
    }
    for (size_t i = 0; i < d->cells.count; i++) {
        const Cell *cell = d->cells.at[i];
        const Scope *scope = cell->store->tile->stored_in;
        while (scope && !scope->loop && (!scope->guard || expr_is_int(scope->guard, 1)))
            scope = scope->outer;
        if (!scope || cell->is_rewritten || (cell->home && scope == cell->home->inside))
            continue;
        Var *flag = new_var(&d->b, arena_printf(arena_of(d), "%s_is_set", cell->value->name),
                            scalar_type(&d->b, SCALAR_BOOL), STORAGE_LOCAL);
        flag->is_temporary = true;
        map_put(&m->flags, cell->value, var_expr(&d->b, flag));
    }
    rewrite_exprs(&d->b, d->function->body, replace_element, m);
    expand_stmts(d->b.module, &d->function->body, note_store, m);
}

/* Puts the loads and the stores of the cells that live for this body round it. */
static void hold_cells(const Merger *m, const Loop *home, StmtList *body) {
    const Design *d = m->d;
    StmtList start = {0};
    Builder before = builder_into(&d->b, &start), after = builder_into(&d->b, body);
    for (size_t i = 0; i < d->cells.count; i++) {
        const Cell *cell = d->cells.at[i];
        if (cell->home != home)
            continue;
        Expr *value = var_expr(&d->b, cell->value), *flag = map_get(&m->flags, cell->value);
        if (cell->load)
            add_assign(&before, value, tile_element(m, cell->load));
        if (flag)
            add_assign(&before, flag, bool_expr(&d->b, false));
        Builder stored = builder_under(&after, flag ? flag : bool_expr(&d->b, true));
        add_assign(&stored, tile_element(m, cell->store), value);
    }
    stmts_splice(&start, *body);
    *body = start;
}

/* for (within = 0; within < taken; within++) { counter = value; if (test) body } */
static bool count_within(const Builder *b, Stmt *stmt, void *context) {
    Merger *m = context;
    const Loop *loop = map_get(&m->d->loop_of, stmt);
    if (!loop || !loop->iterator) {
        if (loop && !loop->has_barrier)
            stmts_prepend(&stmt->body, add_barrier(&(Builder){b->module, &(StmtList){0}, b->at}));
        return false;
    }
    StmtList work = stmt->body, step = stmt->loop.step;
    Builder inside = builder_into(b, &work);
    Label *next = new_label(b, "next_trip");
    if (redirect_jumps(work, STMT_CONTINUE, next))
        add_label(&inside, next);
    DRAIN_STMTS(update, step)
        if (defined_var(update) != loop->counter)
            stmts_append(&work, update);
    hold_cells(m, loop, &work);
    Map counter = {b->module->arena};
    map_put(&counter, loop->counter, loop->value);
    drop_declarations(b->module, &work, &counter);
    substitute_stmts(b, work, &counter);

    Expr *within = loop->iterator->within;
    add_assign(b, within, i32_expr(b, 0));
    stmt->loop.condition = binary_expr(b, OP_LT, within, loop->iterator->taken);
    stmt->body = stmt->loop.step = (StmtList){0};
    stmt->loop.hints =
        (LoopHints){.unroll = loop->iterator->kind == ITERATOR_SHORT ? UNROLL_FULLY : 0};
    add_update(&(Builder){b->module, &stmt->loop.step, b->at}, within, OP_ADD, i32_expr(b, 1));
    Builder tested = builder_under(&(Builder){b->module, &stmt->body, b->at}, loop->test);
    stmts_splice(tested.list, work);
    stmts_append(b->list, stmt);
    return true;
}

static bool is_lifted(const Merger *m, const Stmt *stmt) {
    const Loop *loop = map_get(&m->d->loop_of, stmt);
    return loop && loop->iterator && loop->iterator->kind == ITERATOR_LOOP;
}

static bool joins_threads(const Merger *m, const Stmt *stmt) {
    if (stmt->kind != STMT_IF)
        return is_lifted(m, stmt) || stmt_is_builtin(stmt, BUILTIN_BARRIER);
    FOR_STMTS(inner, stmt->body)
        if (joins_threads(m, inner))
            return true;
    FOR_STMTS(inner, stmt->branch.otherwise)
        if (joins_threads(m, inner))
            return true;
    return false;
}

static Expr *add_flag(const Builder *b, Expr *active, Expr *condition) {
    Expr *value = binary_expr(b, OP_LOGICAL_AND, active, condition);
    if (value->kind == EXPR_INT)
        return value;
    Expr *flag = add_local(b, "active", value);
    flag->var->is_temporary = true;
    return flag;
}

static bool is_risky(const Expr *expr) {
    const Var *root = expr->kind == EXPR_INDEX ? access_root(expr) : NULL;
    if (expr->kind == EXPR_CALL)
        return call_effects(expr) || (expr->call.function && !expr->call.function->is_library);
    /* An atomic's read must have the guard of its write, or a thread loop may end between them. */
    if (expr->is_volatile)
        return true;
    /* A tile's subscripts are within it for every lane, but a table's come from the source's
     * locals. */
    return expr->kind == EXPR_INDEX &&
           !(root && root->is_external && root->storage == STORAGE_SHARED && !root->is_constant);
}

static bool leaves_a_trace(const Stmt *stmt) {
    const Var *owner = stmt_target(stmt) ? lvalue_owner(stmt_target(stmt)) : NULL;
    return (stmt_target(stmt) && (!owner || owner->storage != STORAGE_LOCAL)) ||
           stmt_is_jump(stmt) || stmt->kind == STMT_LABEL ||
           (stmt->kind == STMT_LOOP && stmt->loop.hints.unroll != UNROLL_FULLY);
}

/* Whether a lane beyond the grid's edge may run it too, on whatever its tiles hold. */
static bool is_harmless(const Merger *m, const Stmt *stmt) {
    Usages usages = stmt_usages(arena_of(m->d), (Stmt *)stmt);
    return !m->has_jumps && !find_stmt(stmt, leaves_a_trace) && !find_stmt_expr(stmt, is_risky) &&
           !has_fixed_bool(&m->usages, &usages);
}

static bool needs_a_thread(const Merger *m, Expr *expr) {
    Usages usages = expr_usages(arena_of(m->d), expr);
    return may_fault(expr) || has_fixed_bool(&m->usages, &usages);
}

/* Every thread passes each barrier, and takes each trip of a loop that goes outside the threads. So
 * the guards round those move to the code between them. */
static void sink_guards(const Merger *m, const Builder *b, StmtList list, Expr *active) {
    Builder guarded = {0};
    bool needs_thread = false;
    DRAIN_STMTS(stmt, list) {
        bool starts_loop = list.first && is_lifted(m, list.first); /* it sets the counter */
        if (!joins_threads(m, stmt) && !starts_loop &&
            !(set_has(&m->movable, stmt) && !guarded.list)) {
            bool is_safe = is_harmless(m, stmt) && !(list.first && list.first->kind == STMT_LOOP &&
                                                     !is_harmless(m, list.first));
            if (!guarded.list || (!needs_thread && !is_safe)) {
                needs_thread = !is_safe;
                guarded = builder_under(
                    b, needs_thread ? binary_expr(b, OP_LOGICAL_AND, m->exists, active) : active);
            }
            stmts_append(guarded.list, stmt);
            continue;
        }
        guarded.list = NULL;
        if (stmt->kind == STMT_IF) {
            Expr *test = stmt->branch.condition;
            test = needs_a_thread(m, test) ? binary_expr(b, OP_LOGICAL_AND, m->exists, test) : test;
            Expr *then = add_flag(b, active, test);
            Expr *otherwise = add_flag(b, active, unary_expr(b, UNARY_NOT, then));
            sink_guards(m, b, stmt->body, then);
            sink_guards(m, b, stmt->branch.otherwise, otherwise);
            continue;
        }
        stmts_append(b->list, stmt);
        if (stmt->kind == STMT_LOOP) {
            StmtList body = stmts_take_all(&stmt->body);
            Builder inside = builder_into(b, &stmt->body);
            add_barrier(&inside);
            sink_guards(m, &inside, body, active);
        }
    }
}

static void find_movable(Merger *m) {
    Flow *flow = flow_analyze(&m->d->function->body);
    for (size_t i = 0; i < flow->register_vars.count; i++) {
        Stmt *only = only_assignment(flow, flow->register_vars.at[i]);
        if (only && !needs_a_thread(m, only->assign.value) &&
            !(stmt_effects(only) & ~EFFECT_PER_THREAD))
            set_add(&m->movable, only);
    }
    for (size_t i = 0; i < flow->places.count; i++)
        if (flow->places.at[i]->stmt->kind == STMT_DECLARE)
            set_add(&m->movable, flow->places.at[i]->stmt);
    flow_destroy(flow);
}

/* Each block of a batch has its own copy of each shared variable. */
static void batch_shared_variables(Merger *m) {
    Design *d = m->d;
    const Iterator *batch = iterator_along(d, AXES - 1);
    bool is_batched = batch && batch->kind == ITERATOR_BLOCK && batch->strip > 1;
    Usages usages = list_usages(arena_of(d), d->function->body);
    for (size_t i = 0; i < usages.all.count; i++) {
        Var *var = usages.all.at[i]->var;
        if (var->storage != STORAGE_SHARED || var->is_external)
            continue;
        Var *copy = copy_var(&d->b, var);
        if (is_batched)
            copy->type = type_array(&d->b.module->types, var->type, batch->strip);
        Expr *whole = var_expr(&d->b, copy);
        map_put(&m->values, var, is_batched ? index_expr(&d->b, whole, batch->within) : whole);
    }
}

static Expr *thread_exists(const Design *d) {
    Expr *exists = bool_expr(&d->b, true);
    for (size_t i = 0; i < d->grid.iterators.count; i++) {
        const Iterator *iterator = d->grid.iterators.at[i];
        if (iterator->strip > 1 && !(iterator->count && iterator->count % iterator->strip == 0))
            exists = operation(d, exists, OP_LOGICAL_AND,
                               operation(d, iterator->within, OP_LT, iterator->taken));
    }
    return exists;
}

static void serialize(Design *d) {
    d->block = *d->kernel;
    d->block.function = d->function;
    d->block.bound = (BlockBound){.is_exact = true, .threads = 1};
    for (int axis = 0; axis < AXES; axis++) {
        const Iterator *along = iterator_along(d, axis);
        d->block.bound.threads *= d->block.bound.extent[axis] = along ? along->strip : 1;
    }
    d->block.bound.least_width = d->block.bound.extent[0];
    d->block.bound.thread_exists = thread_exists(d);
    remove_dead_code(d->b.module, &d->function->body);
    build_thread_loops(d->b.module, &d->block, d->options);
    privatize_variables(d->b.module, &d->block, d->options);
    keep_flags_in_bytes(d);
}

/* A block keeps each loop together with the start of its counter, whatever becomes of them. */
static bool enclose_loop(const Builder *b, Stmt *stmt, void *context) {
    Loop *loop = map_get(&((Design *)context)->loop_of, stmt);
    if (!loop || !loop->iterator || loop->iterator->kind != ITERATOR_LOOP)
        return false;
    loop->iterator->within = stmt->loop.step.last->assign.target;
    Stmt *block = add_stmt(b, STMT_BLOCK);
    add_assign(&(Builder){b->module, &block->body, b->at}, loop->iterator->within, i32_expr(b, 0));
    stmts_append(&block->body, stmt);
    if (loop->level->loop == loop)
        loop->level->code = block;
    return true;
}

void merge_blocks(Design *d) {
    Arena *arena = arena_of(d);
    Merger m = {d, {arena}, {arena}, {arena}, {arena}};
    StmtList *body = &d->function->body;
    for (size_t i = 0; i < d->iterators.count; i++)
        locate_iterator(&m, d->iterators.at[i]);
    use_tiles(&m);
    expand_stmts(d->b.module, body, count_within, &m);
    hold_cells(&m, NULL, body);
    batch_shared_variables(&m);
    substitute_stmts(&d->b, *body, &m.values);
    remove_dead_code(d->b.module, body);
    split_load_chains(d);
    m.usages = list_usages(arena, *body);
    find_movable(&m);
    StmtList work = *body;
    *body = (StmtList){0};
    Builder b = builder_into(&d->b, body);
    m.has_jumps = list_contains_kind(work, STMT_GOTO);
    m.exists = add_flag(&b, thread_exists(d), bool_expr(&b, true));
    sink_guards(&m, &b, work, bool_expr(&b, true));
    serialize(d);
    expand_stmts(d->b.module, body, enclose_loop, d);
}
