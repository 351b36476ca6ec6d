#include "passes/hls/wide/wide.h"

#include "ir/query.h"
#include "passes/hls/tasks/tasks.h"
#include "passes/hls/wide/model.h"
#include "passes/hls/wide/order.h"
#include "passes/hls/wide/replicas.h"
#include "passes/hls/wide/shapes.h"
#include "passes/threads/grid/grid.h"
#include "passes/transform/finish/finish.h"

/* Those whose values no thread turned out to need are not fetched. */
static void drop_unused_tiles(Design *d) {
    Usages usages = list_usages(arena_of(d), d->function->body);
    size_t kept = 0;
    for (size_t i = 0; i < d->tiles.count; i++) {
        Tile *tile = d->tiles.at[i];
        if (uses_of(&usages, tile->copies.at[0]))
            d->tiles.at[kept++] = tile;
    }
    d->tiles.count = kept;
}

static void find_hulls(Design *d) {
    for (size_t i = 0; i < d->tiles.count; i++) {
        Tile *tile = d->tiles.at[i];
        if (tile->kind == TILE_OUT)
            continue;
        find_hull(d, tile, &tile->first, &tile->last);
        tile->first = named_invariant(d, tile->memory->name, "_first", tile->first);
        tile->last = named_invariant(d, tile->memory->name, "_last", tile->last);
    }
}

/* What the launch can reach through a port's tiles. Where it has other accesses too, that serves
 * only to check that subscripts of other types fit an int. */
static void publish_footprint(Design *d, const Port *port) {
    Footprint footprint = {port->memory, .is_guessed = port->is_guessed};
    Expr *first = NULL, *last = NULL;
    Map seen = {arena_of(d)};
    bool are_ints = true;
    FOR_EACH(Access, access, port->accesses) {
        Tile tile;
        footprint.is_partial |= access->tile && access->tile->is_marked;
        if (!access->tile || !with_exact_hull(d, access->tile, &tile)) {
            footprint.is_partial = true;
            continue;
        }
        are_ints &= has_int_subscript(access);
        footprint.is_unsigned |= !access->element->index.index->type->is_signed;
    }
    if (footprint.is_partial && are_ints && !port->is_guessed)
        return;
    FOR_EACH(Access, access, port->accesses) {
        Tile tile;
        if (!access->tile || !set_add(&seen, access->tile) ||
            !with_exact_hull(d, access->tile, &tile))
            continue;
        find_hull(d, &tile, &tile.first, &tile.last);
        first = first ? lesser(d, first, tile.first) : tile.first;
        last = last ? greater(d, last, tile.last) : tile.last;
    }
    if (!first)
        return;
    footprint.first = without_invariants(d, first);
    footprint.last = without_invariants(d, last);
    PUSH(arena_of(d), d->kernel->hls->footprints, footprint);
}

static void publish_port(Design *d, const Port *port) {
    if (port->is_cached) {
        publish_cache(d, port);
        return;
    }
    publish_footprint(d, port);
    if (port->width > 1)
        port->memory->hardware.port_bits =
            (unsigned)(8 * port->memory->type->element->size * port->width);
    for (size_t i = 0; i < port->accesses.count; i++) {
        const Access *access = port->accesses.at[i];
        const char *fact = arena_printf(arena_of(d), "this %s of '%s' is not a burst",
                                        access->is_store ? "write" : "read", port->memory->name);
        if (!access->tile)
            PUSH(arena_of(d), d->kernel->hls->remarks,
                 ((Remark){
                     access->element->at, fact, access->obstacle,
                     "make its subscript a sum of the indices, under guards that bound them"}));
    }
}

/* The general design takes such updates one at a time, and has no burst for them either. */
static bool has_scattered_updates(const Design *d, const Port *port) {
    const Iterator *along = iterator_along(d, 0);
    bool loads = false, scatters = false;
    FOR_EACH(Access, access, port->accesses) {
        if (access->is_volatile)
            return false;
        loads |= !access->is_store;
        scatters |=
            access->is_store && along && !affine_steps_by_one(&d->b, access->index, along->var);
    }
    return loads && scatters;
}

static bool reads_back(const Port *port) {
    FOR_EACH(Access, store, port->accesses)
        FOR_EACH(Access, load, port->accesses)
            if (store->is_store && !load->is_store && may_precede(store, load))
                return true;
    return false;
}

/* The general design must keep such accesses in order, and so waits for the memory at each. */
static bool loads_and_stores_singly(const Design *d) {
    bool is_single[2] = {false, false};
    FOR_EACH(Port, port, d->ports)
        FOR_EACH(Access, access, port->accesses)
            is_single[access->is_store] |= !access->tile && !access->is_volatile;
    return is_single[false] && is_single[true];
}

/* Even with no tile, single accesses are in a pipeline here, with many in flight. But the general
 * design can keep in a register what a thread reads back. */
static void weigh(Design *d) {
    bool gains = d->tiles.count || d->replicas.count, flows = d->ports.count;
    FOR_EACH(Port, port, d->ports) {
        gains |= has_scattered_updates(d, port);
        flows &= !reads_back(port);
    }
    if (!gains && !flows)
        d->obstacle = "none of its accesses can have a tile";
    /* With no constants for a tree's loop, the general design is otherwise the faster. */
    if (d->open_width && !loads_and_stores_singly(d))
        d->obstacle = UNKNOWN_BLOCK;
}

static const PassOptions *with_area(Arena *arena, const PassOptions *options, unsigned percent) {
    PassOptions *own = NEW(arena, PassOptions);
    *own = *options;
    uint64_t *amounts[] = {&own->platform.luts, &own->platform.dsp_blocks, &own->platform.brams};
    for (size_t i = 0; percent && i < COUNT_OF(amounts); i++)
        *amounts[i] = *amounts[i] * percent / 100;
    return own;
}

static Design *analyze(Module *module, Kernel *kernel, const PassOptions *options, Reshaped source,
                       Variant variant) {
    Arena *arena = module->arena;
    Design *d = NEW(arena, Design);
    /* Each design adds to vectors of its own. */
    source.assumptions.capacity = source.assumptions.count;
    source.apart.capacity = source.apart.count;
    *d = (Design){{module, NULL, kernel->function->at},
                  kernel,
                  options,
                  source,
                  NEW(arena, Function),
                  .variant = variant,
                  .iterator_of = {arena},
                  .loop_of = {arena},
                  .replica_of = {arena},
                  .definitions = {arena}};
    *d->function = *kernel->function;
    d->function->body = copy_stmts(&d->b, source.body);
    void (*const steps[])(Design *) = {prepare_body,
                                       carry_stores_in_registers,
                                       promote_gathered_sums,
                                       find_replicas,
                                       scan_body,
                                       assign_tiles,
                                       find_cached_ports,
                                       weigh,
                                       choose_strips};
    for (size_t i = 0; i < COUNT_OF(steps) && !d->obstacle; i++)
        steps[i](d);
    return d;
}

static bool has_same_strips(const Design *one, const Design *other) {
    bool is_same = true;
    for (size_t i = 0; is_same && i < one->iterators.count; i++)
        is_same = one->iterators.at[i]->strip == other->iterators.at[i]->strip;
    return is_same;
}

typedef struct {
    Design *design;
    double cost;
} Choice;

/* Tries the variant with tiles of several sizes. Gives the last design that it analyzed. */
static Design *try_tiles(Module *module, Kernel *kernel, const PassOptions *options,
                         Reshaped source, Variant variant, Choice *best) {
    static const double TILE_SHARES[] = {1.0 / 12, 1.0 / 24, 1.0 / 64};
    Design *last = NULL;
    for (size_t i = 0; i < COUNT_OF(TILE_SHARES) && !(last && last->obstacle); i++) {
        variant.tile_share = TILE_SHARES[i];
        Design *d = analyze(module, kernel, options, source, variant);
        if (!d->obstacle && !(last && has_same_strips(d, last))) {
            merge_blocks(d);
            drop_unused_tiles(d);
            Choice choice = {d, choose_gangs(d)};
            *best = !best->design || choice.cost < best->cost ? choice : *best;
        }
        last = d;
    }
    return last;
}

/* A design that is nearly as large as the device would pay for marks with half its lanes. */
static bool would_crowd(const Design *best, Way way) {
    static const double NEARLY_FULL = 0.75;
    return way == WAY_MARKS_STORES && best && best->fullness > NEARLY_FULL;
}

/* Gives the cheapest variant, or one with an obstacle if they all have. */
static Design *choose_design(Module *module, Kernel *kernel, const PassOptions *options) {
    Reshaped source = reshape_kernel(module, kernel, options);
    Choice best = {0};
    Design *first = try_tiles(module, kernel, options, source, (Variant){0}, &best);
    for (unsigned way = 1; way <= first->open_ways; way *= 2) {
        Variant variant = {way | (best.design ? best.design->variant.ways : 0)};
        if (first->open_ways & way && !would_crowd(best.design, way))
            try_tiles(module, kernel, options, source, variant, &best);
    }
    return best.design ? best.design : first;
}

void build_wide_design(Module *module, Kernel *kernel, const PassOptions *options) {
    if (!may_be_redesigned(kernel, options))
        return;
    Design *d = choose_design(module, kernel,
                              with_area(module->arena, options, tuning_of(kernel, options).area));
    if (d->obstacle) {
        PUSH(module->arena, kernel->hls->remarks,
             ((Remark){d->b.at, "its blocks are not merged, and its ports are narrow", d->obstacle,
                       "see the manual's page on the wide design"}));
        return;
    }
    form_gangs(d);
    size_replicas(d);
    find_hulls(d);
    FOR_EACH(Port, port, d->ports)
        publish_port(d, port);
    StmtList *body = &kernel->function->body;
    *body = build_stages(d);
    publish_replicas(d);
    publish_apart(d);
    publish_assumptions(d);
    resolve_sizes(&d->b, *body);
    flatten_scopes(module, body);
    remove_dead_code(module, body);
    kernel->hls->is_wide = kernel->hls->remarks_on_singles = true;
    kernel->hls->fullness = d->fullness;
}
