/* Decides, for each array, which accesses go through tiles. The rest stay single accesses. */
#include "ir/query.h"
#include "passes/hls/wide/marks.h"
#include "passes/hls/wide/order.h"
#include "passes/hls/wide/shapes.h"

enum { MAX_ELEMENT_BYTES = 64, MAX_LEAST_BYTES = 64 * 1024 };

typedef VECTOR(Tile *) Tiles;

static const char *const IN_ORDER = "it must keep its order with a store to the same array";

static const char *const HAS_GAPS =
    "the elements that a block stores are not known to leave no gaps";

/* Of a pointer, or of a `__device__` array. */
static bool has_plain_elements(const Type *pointer) {
    const Type *element = pointer->element;
    return element && element->size <= MAX_ELEMENT_BYTES && element->kind != TYPE_ARRAY &&
           !type_is_empty(element) && (element->kind != TYPE_BOOL || pointer->kind == TYPE_POINTER);
}

static Tile *single_tile(Design *d, Access *access) {
    const Type *pointer = access->memory->type;
    Tile *tile = NULL;
    if (!has_plain_elements(pointer) ||
        (pointer->kind == TYPE_ARRAY && (access->is_store || access->is_volatile)))
        access->obstacle = "its type has no tiles";
    else if (access->is_partial && !access->cell)
        access->obstacle = "it stores only a member of its element";
    else if (!(tile = tile_for(d, access)))
        access->obstacle = "its address is irregular";
    else if (tile_elements(tile) * pointer->element->size > MAX_LEAST_BYTES)
        access->obstacle = "one block's tile would be too large";
    else
        return tile;
    return NULL;
}

static void add_tile(Design *d, Tiles *tiles, Tile *single) {
    for (size_t i = 0; i < tiles->count; i++)
        if (merge_tiles(d, tiles->at[i], single))
            return;
    PUSH(arena_of(d), *tiles, single);
}

static bool stores_always(Arena *arena, StmtList list, const Tile *tile, int64_t offset) {
    FOR_STMTS(stmt, list) {
        for (size_t i = 0; i < tile->accesses.count; i++) {
            const Access *access = tile->accesses.at[i];
            if (access->stmt == stmt && access->is_store && access->offsets[0] == offset)
                return true;
        }
        if (!is_self_contained(arena, stmt))
            return false;
        if (stmt->kind == STMT_IF && stores_always(arena, stmt->body, tile, offset) &&
            stores_always(arena, stmt->branch.otherwise, tile, offset))
            return true;
    }
    return false;
}

/* Whether no two threads have the same cell of it. */
static bool is_one_to_one(const Design *d, const Tile *tile) {
    size_t axes = 0;
    for (size_t i = 0; i < tile->rank; i++) {
        Terms terms = tile->dimensions[i].terms;
        if (terms.count > 1)
            return false;
        axes += terms.count && terms.at[0].iterator->kind == ITERATOR_AXIS;
    }
    return d->source.is_flat && axes == d->grid.iterators.count;
}

static bool is_guessed(const Tile *tile) {
    bool found = false;
    FOR_EACH(Access, access, tile->accesses)
        found |= access->fetched_in != NULL;
    return found;
}

static bool find_stored_box(Design *d, Tile *tile) {
    const Scope *scope = tile->accesses.at[0]->scope;
    for (size_t i = 1; i < tile->accesses.count; i++)
        scope = common_scope(scope, tile->accesses.at[i]->scope);
    bool is_covered = tile->kind == TILE_OUT && scope->list;
    for (int64_t at = tile->dimensions[0].low; is_covered && at <= tile->dimensions[0].high; at++)
        is_covered = stores_always(arena_of(d), *scope->list, tile, at);
    for (size_t i = 0; tile->kind == TILE_UPDATED && i < tile->accesses.count; i++)
        is_covered |= tile->accesses.at[i]->scope == scope;
    if (tile->kind == TILE_UPDATED && (tile->writes_changes = is_guessed(tile)))
        scope = scope_without_data(d, scope);
    const Cell *cell = tile->accesses.at[0]->cell;
    if (cell && cell->is_rewritten) {
        scope = cell->load->scope;
        is_covered = is_one_to_one(d, tile);
    }
    tile->stored_in = scope;
    Interval spans[MAX_TILE_DIMENSIONS];
    Expr *is_reached;
    bool can_be_checked = has_int_subscripts(tile) || with_exact_hull(d, tile, &(Tile){0});
    tile->stored_cases =
        is_covered && can_be_checked ? cases_of(d, scope, tile->level) : (Cases){0};
    FOR_EACH(const Scope, one, tile->stored_cases)
        if (!stored_box(d, tile, one, spans, &is_reached))
            return false;
    return tile->stored_cases.count;
}

/* A cell is loaded as its life starts, and stored as that ends. */
static Tile *tile_at_home(Design *d, Access *access) {
    Tile *tile = single_tile(d, access);
    if (!tile || !access->cell)
        return tile;
    const Loop *home = access->cell->home;
    tile->level = home ? home->level : &d->grid;
    tile->is_late = home && tile->level->loop != home
                        ? home->is_late
                        : access->is_store && tile->level->children.count;
    return tile;
}

static bool is_chained_within(const Level *inner, const Level *level) {
    while (inner != level && inner->parent && inner->parent->children.count == 1)
        inner = inner->parent;
    return inner == level;
}

/* What comes before a level's only loop is written in its first step, and the rest in its last. */
static bool are_written_in_turn(const Tile *earlier, const Tile *later) {
    if (earlier->level == later->level)
        return earlier->is_late == later->is_late ||
               (later->is_late && later->level->children.count == 1);
    return (!earlier->is_late && is_chained_within(later->level, earlier->level)) ||
           (later->is_late && is_chained_within(earlier->level, later->level));
}

/* Tiles are written in the order of their first stores. */
static bool keep_order(const Design *d, const Tile *earlier, const Tile *later) {
    for (size_t i = 0; i < earlier->accesses.count; i++)
        for (size_t j = 0; j < later->accesses.count; j++) {
            const Access *one = earlier->accesses.at[i], *other = later->accesses.at[j];
            if (!never_meet(d, one, other) && !are_in_sequence(one, other) &&
                (may_precede(other, one) || one->cell || other->cell ||
                 !are_written_in_turn(earlier, later)))
                return false;
        }
    return true;
}

static const char *tile_stores(Design *d, const Port *port, Tiles *tiles, bool may_mark) {
    if (!may_mark)
        add_cells(d, port);
    for (size_t i = 0; i < port->accesses.count; i++) {
        Access *store = port->accesses.at[i];
        if (!store->is_store)
            continue;
        for (size_t j = 0; j < port->accesses.count; j++) {
            const Access *load = port->accesses.at[j];
            if (!load->is_store &&
                (may_read_back(d, store, load) ||
                 (load->cell && load->cell != store->cell && !never_meet(d, store, load))))
                return IN_ORDER;
        }
        Tile *single = tile_at_home(d, store);
        if (!single)
            return store->obstacle;
        add_tile(d, tiles, single);
    }
    for (size_t i = 0; i < tiles->count; i++) {
        if (!find_stored_box(d, tiles->at[i]) && !(may_mark && give_marks(d, tiles->at[i])))
            return HAS_GAPS;
        if (!assume_rows_apart(d, tiles->at[i]))
            return "the rows that it stores overlap";
        for (size_t j = 0; j < i; j++)
            if (!keep_order(d, tiles->at[j], tiles->at[i]))
                return IN_ORDER;
    }
    return NULL;
}

/* A load under an unknown guard is safe where another, of the same element, always runs. */
static bool find_safe_scope(Design *d, Port *port, const Tile *tile, Access *load) {
    /* A loop makes its test at least once. */
    if (load->scope->loop && load->scope->loop->stmt == load->stmt && !load->stmt->loop.test_last)
        load->scope = load->scope->outer;
    if (has_exact_hull(d, tile, load))
        return true;
    for (size_t i = 0; i < port->accesses.count; i++) {
        const Access *other = port->accesses.at[i];
        Access moved = *load;
        moved.scope = load->cell && load->cell->store == other && other->tile
                          ? other->tile->stored_in
                          : other->scope;
        if (has_same_subscript(d, load, other) &&
            common_scope(moved.scope, load->scope) == moved.scope &&
            has_exact_hull(d, tile, &moved)) {
            load->scope = moved.scope;
            return true;
        }
    }
    if (guess_scope(d, port, tile, load) || (!load->cell && guess_ends(d, port, load)))
        return true;
    load->obstacle = "its guard is no range of the indices";
    return false;
}

static bool has_clamp(const Tile *tile) {
    bool found = false;
    for (size_t i = 0; i < tile->rank; i++)
        found |= is_clamped(&tile->dimensions[i]);
    return found;
}

/* The clamped ones go first, since a clamp fixes where its tile's coordinates start. False if a
 * cell's load has no tile. */
static bool tile_loads(Design *d, Port *port, Tiles *tiles) {
    Tiles singles = {0};
    for (size_t i = 0; i < port->accesses.count; i++) {
        Access *load = port->accesses.at[i];
        Tile *single = load->is_store || load->obstacle ? NULL : tile_at_home(d, load);
        if (single && find_safe_scope(d, port, single, load))
            PUSH(arena_of(d), singles, single);
        else if (!load->is_store && load->cell)
            return false;
    }
    for (int turn = 0; turn < 2; turn++)
        for (size_t i = 0; i < singles.count; i++)
            if (has_clamp(singles.at[i]) != turn)
                add_tile(d, tiles, singles.at[i]);
    return true;
}

static void link_tiles(Tiles tiles) {
    for (size_t i = 0; i < tiles.count; i++)
        for (size_t j = 0; j < tiles.at[i]->accesses.count; j++)
            tiles.at[i]->accesses.at[j]->tile = tiles.at[i];
}

/* The stores stay in place, and so does each load that may follow one of them. */
static void keep_stores(const Port *port, const char *obstacle) {
    for (size_t i = 0; i < port->accesses.count; i++) {
        Access *access = port->accesses.at[i];
        access->cell = NULL;
        access->tile = NULL;
        access->obstacle = access->is_store ? obstacle : NULL;
    }
}

static void keep_dependent_loads(Design *d, const Port *port) {
    for (size_t i = 0; i < port->accesses.count; i++)
        for (size_t j = 0; j < port->accesses.count; j++) {
            Access *store = port->accesses.at[i], *load = port->accesses.at[j];
            if (store->is_store && !load->is_store && may_read_back(d, store, load))
                load->obstacle = IN_ORDER;
        }
}

static bool lacks_tiles(const Port *port, Tiles tiles) {
    size_t served = 0;
    FOR_EACH(Tile, tile, tiles)
        served += tile->accesses.count;
    return served < port->accesses.count && has_plain_elements(port->memory->type);
}

static bool tile_with_marks(Design *d, const Port *port, Tiles *tiles) {
    size_t assumed = d->source.assumptions.count;
    keep_stores(port, NULL);
    *tiles = (Tiles){0};
    if (!tile_stores(d, port, tiles, true) && takes_way(d, WAY_MARKS_STORES))
        return true;
    d->source.assumptions.count = assumed;
    return false;
}

static Tiles tile_plain_port(Design *d, Port *port) {
    Tiles tiles = {0};
    const Scope **scopes = NEW_ARRAY(arena_of(d), const Scope *, port->accesses.count);
    for (size_t i = 0; i < port->accesses.count; i++)
        scopes[i] = port->accesses.at[i]->scope;
    const char *obstacle = tile_stores(d, port, &tiles, false);
    if (obstacle) {
        keep_stores(port, NULL);
        tiles = (Tiles){0};
        if (add_rewritten_cell(d, port) && !tile_stores(d, port, &tiles, false))
            obstacle = NULL;
    }
    if (obstacle == HAS_GAPS && tile_with_marks(d, port, &tiles))
        obstacle = NULL;
    link_tiles(tiles);
    if (!obstacle && tile_loads(d, port, &tiles)) {
        Tile *table = lacks_tiles(port, tiles) ? table_for(d, port) : NULL;
        if (table) {
            tiles = (Tiles){0};
            PUSH(arena_of(d), tiles, table);
        }
        return tiles;
    }
    for (size_t i = 0; i < port->accesses.count; i++)
        port->accesses.at[i]->scope = scopes[i];
    keep_stores(port, obstacle ? obstacle : IN_ORDER);
    keep_dependent_loads(d, port);
    tiles = (Tiles){0};
    tile_loads(d, port, &tiles);
    return tiles;
}

/* Atomics on elements that follow from the indices work on chip. */
static Tiles tile_atomics(Design *d, Port *port) {
    Tiles tiles = {0};
    bool is_possible = true;
    for (size_t i = 0; i < port->accesses.count && is_possible; i++) {
        Access *access = port->accesses.at[i];
        Tile *single = access->is_volatile && has_same_subscript(d, access, port->accesses.at[0])
                           ? single_tile(d, access)
                           : NULL;
        if (single && !has_exact_hull(d, single, access) && type_is_scalar(access->element->type))
            access->fetched_in = scope_without_data(d, access->scope);
        is_possible = single && has_exact_hull(d, single, access);
        if (is_possible) {
            single->kind = TILE_UPDATED;
            add_tile(d, &tiles, single);
        }
    }
    if (is_possible && tiles.count == 1 && find_stored_box(d, tiles.at[0]) &&
        assume_rows_apart(d, tiles.at[0])) {
        port->is_guessed = tiles.at[0]->writes_changes;
        return tiles;
    }
    for (size_t i = 0; i < port->accesses.count; i++)
        port->accesses.at[i]->obstacle = "its array has atomics or volatile accesses";
    return (Tiles){0};
}

/* Only a load that may follow an atomic or a volatile access can rely on another block's store. */
static bool may_follow_signal(const Design *d, const Port *port) {
    FOR_EACH(Access, load, port->accesses)
        FOR_EACH(Port, other, d->ports)
            FOR_EACH(Access, signal, other->accesses)
                if (!load->is_store && signal->is_volatile && may_precede(signal, load))
                    return true;
    return false;
}

static void assign_port(Design *d, Port *port) {
    bool is_volatile = false, is_stored = false;
    for (size_t i = 0; i < port->accesses.count; i++) {
        const Access *access = port->accesses.at[i];
        is_volatile |= access->is_volatile;
        is_stored |= access->is_store;
    }
    if (d->kernel->blocks_communicate && is_stored && !is_volatile && may_follow_signal(d, port))
        d->obstacle = "a block may read what another has stored";
    Tiles tiles = is_volatile ? tile_atomics(d, port) : tile_plain_port(d, port);
    link_tiles(tiles);
    for (size_t i = 0; i < tiles.count; i++)
        PUSH(arena_of(d), d->tiles, tiles.at[i]);
    for (size_t i = 0; i < port->accesses.count; i++) {
        const Access *access = port->accesses.at[i];
        if (access->cell && access->cell->store == access)
            PUSH(arena_of(d), d->cells, access->cell);
    }
}

void assign_tiles(Design *d) {
    for (size_t i = 0; i < d->ports.count; i++)
        assign_port(d, d->ports.at[i]);
    for (size_t i = 0; i < d->tiles.count; i++)
        for (Level *level = d->tiles.at[i]->level; level; level = level->parent)
            level->has_steps = true;
    d->grid.has_steps = true;
}
