/* Builds the pipeline of a level: a dataflow loop whose stages fetch, compute and write successive
 * steps at once, through ping-pong tiles.
 *
 * The strips of a level's only loop are steps of the same pipeline, so it never drains between
 * merged blocks. The code before that loop then runs in the first of its steps, and the code after
 * it in the last. Loops that follow each other each get a pipeline of their own. */
#include "ir/query.h"
#include "passes/hls/infer/steps.h"
#include "passes/hls/wide/marks.h"
#include "passes/hls/wide/steps.h"
#include "passes/hls/wide/transfers.h"
#include "passes/transform/finish/finish.h"

typedef struct {
    Design *d;
    const Level *head;
    Iterators moving;
    Expr *step;
    Builder before; /* the loop */
    Builder region; /* its body */
} Stager;

static bool is_in_pipeline(const Stager *s, const Level *level) {
    return level && level->has_steps && pipeline_of(level) == s->head;
}

/* Whether the step is the first, or the last, of all the strips of the loops inside `level`. */
static Expr *is_at_end(const Design *d, const Level *level, bool is_last) {
    Expr *is_there = bool_expr(&d->b, true);
    for (level = chained_child(level); level; level = chained_child(level)) {
        const Iterator *iterator = level->loop->iterator;
        if (has_one_strip(iterator))
            continue;
        Expr *own = is_last ? operation(d, plus(d, iterator->origin, iterator->stride), OP_GE,
                                        iterator->end)
                            : operation(d, iterator->origin, OP_EQ, iterator->first);
        is_there = operation(d, is_there, OP_LOGICAL_AND, own);
    }
    return is_there;
}

static void locate(const Stager *s, const Builder *b, const Iterator *iterator, Expr *origin,
                   Map *places) {
    const Design *d = s->d;
    Expr *taken = has_one_strip(iterator) ? number(d, iterator->count) : iterator->stride;
    origin = in_local(b, iterator->origin->var->name, origin);
    if (iterator->count ? !has_one_strip(iterator) && iterator->count % iterator->strip
                        : iterator->strip > 1 || iterator->kind == ITERATOR_LOOP)
        taken = add_local(b, iterator->taken->var->name,
                          lesser(d, minus(d, iterator->end, origin), taken));
    map_put(places, iterator->origin->var, origin);
    map_put(places, iterator->taken->var, taken);
}

/* Each stage counts its own way through the strips, which spares it a division. */
static Expr *add_position(const Stager *s, const char *stage) {
    const Design *d = s->d;
    Type *type = type_array(&d->b.module->types, scalar_type(&d->b, SCALAR_I32), s->moving.count);
    Var *position = new_registers(&d->b, arena_printf(arena_of(d), "%s_at", stage), type);
    add_declare(&s->before, position, NULL);
    for (size_t i = 0; i < s->moving.count; i++)
        add_assign(&s->before, element_expr(&d->b, var_expr(&d->b, position), i),
                   s->moving.at[i]->start);
    return var_expr(&d->b, position);
}

static void add_advance(const Stager *s, Builder b, Expr *position, const Map *places) {
    const Design *d = s->d;
    for (size_t i = 0; i < s->moving.count; i++) {
        const Iterator *iterator = s->moving.at[i];
        Expr *next = plus(d, map_get(places, iterator->origin->var), iterator->stride);
        Expr *own = element_expr(&b, position, i);
        if (i + 1 == s->moving.count) {
            add_assign(&b, own, next);
            return;
        }
        Stmt *branch = add_if(&b, operation(d, next, OP_LT, iterator->end));
        add_assign(&(Builder){b.module, &branch->body, b.at}, own, next);
        b.list = &branch->branch.otherwise;
        add_assign(&b, own, iterator->first);
    }
}

static void add_stage(const Stager *s, TaskKind kind, const char *name, StmtList work) {
    const Design *d = s->d;
    if (!work.first)
        return;
    StmtList code = {0};
    Builder b = {d->b.module, &code, kind == TASK_TRANSFER ? work.first->at : d->b.at};
    Expr *position = s->moving.count > 1 ? add_position(s, name) : NULL;
    Map places = {arena_of(d)};
    for (size_t i = 0; i < s->moving.count; i++) {
        const Iterator *iterator = s->moving.at[i];
        locate(s, &b, iterator,
               position ? element_expr(&b, position, i)
                        : plus(d, iterator->start, times(d, s->step, iterator->stride)),
               &places);
    }
    for (size_t i = 0; i < d->iterators.count; i++) {
        const Iterator *iterator = d->iterators.at[i];
        if (is_in_pipeline(s, iterator->level) && has_one_strip(iterator))
            locate(s, &b, iterator, iterator->first, &places);
    }
    if (position)
        add_advance(s, b, position, &places);
    substitute_stmts(&b, work, &places);
    stmts_splice(&code, work);
    Stmt *task = new_inferred_task(&b, kind, name, code);
    task->task->inline_hint = INLINE_NEVER;
    stmts_append(s->region.list, task);
}

static Location location_of(const Tile *tile) {
    size_t i = 0;
    while (!tile->accesses.at[i]->element)
        i++;
    return tile->accesses.at[i]->element->at;
}

static void add_transfers(const Stager *s, const Builder *b, const Var *memory, bool writes,
                          bool in_place) {
    Design *d = s->d;
    for (size_t i = 0; i < d->tiles.count; i++) {
        const Tile *tile = d->tiles.at[i];
        if (!is_in_pipeline(s, tile->level) || tile->is_resident ||
            (memory && tile->memory != memory) || tile->kind == (writes ? TILE_IN : TILE_OUT) ||
            is_moved_in_place(d, tile) != in_place)
            continue;
        Location kernel = d->b.at;
        d->b.at = location_of(tile);
        Builder due = builder_under(&(Builder){b->module, b->list, d->b.at},
                                    is_at_end(d, tile->level, tile->is_late));
        (writes ? add_write : add_fetch)(d, &due, tile);
        d->b.at = kernel;
    }
}

static void add_clears(const Stager *s, const Builder *b) {
    FOR_EACH(Tile, tile, s->d->tiles) {
        if (!tile->is_marked || !is_in_pipeline(s, tile->level))
            continue;
        Builder due = builder_under(b, is_at_end(s->d, tile->level, tile->is_late));
        clear_marks(s->d, &due, tile);
    }
}

static void declare_copies(const Builder *b, Tile *tile) {
    FOR_EACH(Var, copy, tile->copies) {
        copy->storage = STORAGE_LOCAL;
        copy->is_external = false;
        add_declare(b, copy, NULL);
    }
    if (tile->writes_changes) {
        tile->as_fetched = copy_var(b, tile->copies.at[0]);
        tile->as_fetched->name =
            arena_printf(b->module->arena, "%s_as_fetched", tile->memory->name);
        add_declare(b, tile->as_fetched, NULL);
    }
}

static void declare_tiles(const Stager *s, const Builder *b, bool in_place) {
    for (size_t i = 0; i < s->d->tiles.count; i++) {
        Tile *tile = s->d->tiles.at[i];
        if (!is_in_pipeline(s, tile->level) || tile->is_resident ||
            is_moved_in_place(s->d, tile) != in_place)
            continue;
        declare_copies(b, tile);
    }
}

static void add_port_stages(const Stager *s, bool writes, const char *suffix) {
    for (size_t i = 0; i < s->d->ports.count; i++) {
        const Var *memory = s->d->ports.at[i]->memory;
        StmtList work = {0};
        add_transfers(s, &(Builder){s->d->b.module, &work, s->d->b.at}, memory, writes, false);
        add_stage(s, TASK_TRANSFER,
                  arena_printf(arena_of(s->d), "%s_%s%s", writes ? "write" : "fetch", memory->name,
                               suffix),
                  work);
    }
}

static StmtList build_pipeline(Design *d, const Level *head, StmtList code, VarVector kept);

/* Makes the code round the chained loop run only in its first and last steps. */
static void share_out(Design *d, const Level *level, StmtList *list) {
    Level *chained = chained_child(level);
    for (size_t i = 0; !chained && i < level->children.count; i++) {
        Level *child = level->children.at[i];
        if (child->has_steps)
            child->code->body = build_pipeline(d, child, child->code->body, (VarVector){0});
    }
    if (!chained)
        return;
    StmtList all = *list;
    *list = (StmtList){0};
    Builder b = builder_into(&d->b, list), side = builder_under(&b, is_at_end(d, level, false));
    DRAIN_STMTS(stmt, all) {
        stmts_append(stmt == chained->code ? list : side.list, stmt);
        if (stmt == chained->code)
            side = builder_under(&b, is_at_end(d, level, true));
    }
    share_out(d, chained, &chained->loop->stmt->body);
}

static StmtList build_pipeline(Design *d, const Level *head, StmtList code, VarVector kept) {
    StmtList whole = {0}, inside = {0}, work = {0};
    Stager s = {d, head, .before = builder_into(&d->b, &whole)};
    Expr *steps = count_steps(d, head, &s.moving);
    s.step = var_expr(&d->b, new_var(&d->b, "step", steps->type, STORAGE_LOCAL));
    Stmt *loop =
        add_counted_loop(&(Builder){d->b.module, &inside, d->b.at}, "steps", s.step->var, steps, 1);
    s.region = builder_into(&d->b, &loop->body);
    const char *suffix =
        head->loop ? arena_printf(arena_of(d), "_%s", head->loop->counter->name) : "";
    share_out(d, head, head->loop ? &head->loop->stmt->body : &code);

    Builder compute = builder_into(&d->b, &work);
    for (size_t i = 0; i < kept.count; i++)
        add_declare(chained_child(head) ? &s.before : &compute, kept.at[i], NULL);
    declare_tiles(&s, &s.region, false);
    declare_tiles(&s, &compute, true);
    add_transfers(&s, &compute, NULL, false, true);
    add_clears(&s, &compute);
    stmts_splice(&work, code);
    add_transfers(&s, &compute, NULL, true, true);

    add_port_stages(&s, false, suffix);
    add_stage(&s, TASK_COMPUTE, arena_printf(arena_of(d), "compute%s", suffix), work);
    add_port_stages(&s, true, suffix);
    size_t stages = 0;
    FOR_STMTS(stmt, loop->body)
        stages += stmt->kind == STMT_TASK;
    loop->loop.hints.dataflow = stages > 1;
    Stmt *group = new_inferred_task(&d->b, TASK_GROUP,
                                    arena_printf(arena_of(d), "pipeline%s", suffix), inside);
    group->task->comment = "The stages work on successive steps at once, through ping-pong tiles.";
    group->task->inline_hint = INLINE_NEVER;
    stmts_append(&whole, group);
    return whole;
}

static StmtList fetch_residents(Design *d) {
    StmtList code = {0};
    Builder b = builder_into(&d->b, &code);
    FOR_EACH(Port, port, d->ports) {
        StmtList work = {0};
        FOR_EACH(Tile, tile, d->tiles) {
            if (!tile->is_resident || tile->memory != port->memory)
                continue;
            declare_copies(&b, tile);
            add_fetch(d, &(Builder){b.module, &work, location_of(tile)}, tile);
        }
        if (work.first)
            stmts_append(
                &code,
                new_inferred_task(&b, TASK_TRANSFER,
                                  arena_printf(arena_of(d), "fetch_%s", port->memory->name), work));
    }
    return code;
}

StmtList build_stages(Design *d) {
    StmtList body = d->function->body;
    Usages usages = list_usages(arena_of(d), body);
    VarVector kept = {0};
    Map declared = {arena_of(d)};
    for (size_t i = 0; i < usages.all.count; i++) {
        Var *var = usages.all.at[i]->var;
        if (!var->is_slots && (var->storage != STORAGE_SHARED || var->is_external))
            continue;
        var->storage = STORAGE_LOCAL;
        set_add(&declared, var);
        PUSH(arena_of(d), kept, var);
    }
    drop_declarations(d->b.module, &body, &declared);
    StmtList pipeline = fetch_residents(d);
    Builder top = builder_into(&d->b, &pipeline);
    start_replicas(d, &top);
    stmts_splice(&pipeline, build_pipeline(d, &d->grid, body, kept));
    flush_replicas(d, &top);
    StmtList whole = d->invariants;
    FOR_STMTS(stmt, whole)
        stmt->assign.target->var->storage = STORAGE_LOCAL;
    stmts_splice(&whole, pipeline);
    return whole;
}
