/* Neighbouring threads that access neighbouring elements share a tile, which bursts fill before
 * their loop or empty after it. Loads that differ by a constant, or by whole rows, share one tile
 * with a halo. Cell [r][c] stands for the element at origin + r * pitch + c.
 *
 * Each row's burst runs from the first to the last element that some thread takes from it, so it
 * never leaves the memory that the kernel uses. */
#include "ir/query.h"
#include "passes/hls/infer/tiling.h"
#include "passes/transform/boxes.h"

#include <stdlib.h>

static const int64_t MAX_HALO[AXES] = {32, 32, 4};

typedef struct {
    AccessRegion whole;  /* the first part, with the offsets of them all */
    AccessRegions parts; /* whose offsets are from the first one's base */
    Var *array;
} Tile;

/* Where a tile's transfer has got to. Coordinates count cells. */
typedef struct {
    const Tile *tile;
    Expr *thread[AXES];            /* the box's first */
    Expr *first[AXES], *end[AXES]; /* of the coordinates, without the halo */
    Expr *at[AXES];                /* the present row and plane */
    Expr *origin;                  /* the subscript of that thread, unless it is clamped */
} Transfer;

static int64_t reach_along(const AccessRegion *region, int axis) {
    return is_used_axis(&region->axes[axis]) ? MAX_HALO[axis] : 0;
}

static int64_t length_of(const int64_t offset[AXES]) {
    return llabs(offset[COLUMNS]) + llabs(offset[ROWS]) + llabs(offset[PLANES]);
}

/* Finds the shortest offset, within the halo, that moves by `distance`. */
static bool split_distance(const Builder *b, const Affine *distance, const AccessRegion *region,
                           int64_t best[AXES]) {
    bool found = false;
    for (int64_t planes = -reach_along(region, PLANES); planes <= reach_along(region, PLANES);
         planes++) {
        Affine in_plane = affine_difference(b, distance, &region->axes[PLANES].pitch, planes);
        for (int64_t rows = -reach_along(region, ROWS); rows <= reach_along(region, ROWS); rows++) {
            Affine rest = affine_difference(b, &in_plane, &region->axes[ROWS].pitch, rows);
            int64_t offset[AXES] = {(int32_t)rest.constant, rows, planes};
            if (rest.terms.count || llabs(offset[COLUMNS]) > MAX_HALO[COLUMNS] ||
                (found && length_of(offset) >= length_of(best)))
                continue;
            for (int axis = 0; axis < AXES; axis++)
                best[axis] = offset[axis];
            found = true;
        }
    }
    return found;
}

static bool are_parallel(const Builder *b, const RegionAxis *one, const RegionAxis *other) {
    Affine skew = affine_difference(b, &one->pitch, &other->pitch, 1);
    return affine_is_constant(&skew, 0) && one->thread_axis == other->thread_axis &&
           expr_equal(one->cut_low, other->cut_low) && expr_equal(one->cut_high, other->cut_high);
}

/* A tile's addresses are worked out in the first index's type, which may not hold another's. */
static bool join_tile(const Inference *in, Tile *tile, AccessRegion part) {
    const Builder *b = &in->b;
    AccessRegion whole = tile->whole;
    const ThreadAccess *first = whole.access, *access = part.access;
    Affine distance = affine_difference(b, &part.base, &whole.base, 1);
    int64_t offset[AXES];
    if (access->is_store || first->is_store || part.is_clamped || whole.is_clamped ||
        access->memory != first->memory || access->box != first->box ||
        access->index->type != first->index->type || !split_distance(b, &distance, &whole, offset))
        return false;
    for (int i = 0; i < AXES; i++) {
        RegionAxis *own = &part.axes[i], *all = &whole.axes[i];
        if (!are_parallel(b, own, all))
            return false;
        own->low += offset[i];
        own->high += offset[i];
        all->low = own->low < all->low ? own->low : all->low;
        all->high = own->high > all->high ? own->high : all->high;
    }
    if (tile_bytes(in, &whole) > MAX_TILE_BYTES)
        return false;
    tile->whole = whole;
    PUSH(b->module->arena, tile->parts, part);
    return true;
}

static Expr *plus(const Builder *b, Expr *value, int64_t offset) {
    return binary_expr(b, offset < 0 ? OP_SUB : OP_ADD, value, i32_expr(b, (int32_t)llabs(offset)));
}

/* The same count, with its constants gathered. */
static Expr *simplified(const Builder *b, Expr *count) {
    Affine form = affine_of(b, count, NULL);
    return affine_expr(b, &form, count->type);
}

static Expr *cell(const Builder *b, const Tile *tile, Expr *const at[AXES]) {
    Expr *part = var_expr(b, tile->array);
    for (int axis = AXES; axis--;)
        if (is_used_axis(&tile->whole.axes[axis]))
            part = index_expr(b, part, at[axis]);
    return part;
}

static bool takes_same_rows(const AccessRegion *a, const AccessRegion *b) {
    for (int axis = ROWS; axis < AXES; axis++)
        if (a->axes[axis].low != b->axes[axis].low || a->axes[axis].high != b->axes[axis].high)
            return false;
    return true;
}

/* Widens `band` over the later parts that take the same rows. False if an earlier one does. */
static bool find_band(const Tile *tile, size_t index, AccessRegion *band) {
    *band = tile->parts.at[index];
    RegionAxis *columns = &band->axes[COLUMNS];
    for (size_t i = 0; i < tile->parts.count; i++) {
        const RegionAxis *other = &tile->parts.at[i].axes[COLUMNS];
        if (!takes_same_rows(&tile->parts.at[i], band))
            continue;
        if (i < index)
            return false;
        columns->low = other->low < columns->low ? other->low : columns->low;
        columns->high = other->high > columns->high ? other->high : columns->high;
    }
    return true;
}

static Expr *takes_present_row(const Builder *b, const Transfer *t, const AccessRegion *band) {
    Expr *takes = bool_expr(b, true);
    for (int axis = ROWS; axis < AXES && is_used_axis(&band->axes[axis]); axis++) {
        int64_t least = t->tile->whole.axes[axis].low;
        Expr *from = plus(b, t->first[axis], band->axes[axis].low - least);
        Expr *to = plus(b, t->end[axis], band->axes[axis].high - least);
        if (!expr_is_int(from, 0))
            takes = binary_expr(b, OP_LOGICAL_AND, takes, binary_expr(b, OP_GE, t->at[axis], from));
        takes = binary_expr(b, OP_LOGICAL_AND, takes, binary_expr(b, OP_LT, t->at[axis], to));
    }
    return takes;
}

/* The columns of the halo that the threads take from one row of the tile. */
typedef struct {
    Expr *left, *right;
} RowHalo;

static RowHalo halo_of_row(const Builder *b, const Transfer *t) {
    const Tile *tile = t->tile;
    int64_t least = tile->whole.axes[COLUMNS].low, width = tile->whole.axes[COLUMNS].high - least;
    bool is_even = true;
    for (size_t i = 0; i < tile->parts.count; i++)
        is_even &= takes_same_rows(&tile->parts.at[i], &tile->parts.at[0]);
    if (is_even)
        return (RowHalo){i32_expr(b, 0), i32_expr(b, (int32_t)width)};

    RowHalo halo;
    halo.left = add_local(b, "left", i32_expr(b, (int32_t)width + 1));
    halo.right = add_local(b, "right", i32_expr(b, -1));
    for (size_t i = 0; i < tile->parts.count; i++) {
        AccessRegion band;
        if (!find_band(tile, i, &band))
            continue;
        Builder used = builder_under(b, takes_present_row(b, t, &band));
        Expr *left = i32_expr(b, (int32_t)(band.axes[COLUMNS].low - least));
        Expr *right = i32_expr(b, (int32_t)(band.axes[COLUMNS].high - least));
        add_assign(&used, halo.left, i ? min_expr(b, halo.left, left) : left);
        add_assign(&used, halo.right, i ? max_expr(b, halo.right, right) : right);
    }
    return halo;
}

/* The subscript of the present row, in the column of the box's first thread. Along a clamped axis
 * there is no one pitch, so it is the subscript of a thread that stands in that row. */
static Expr *row_subscript(const Builder *b, const Transfer *t) {
    const AccessRegion *whole = &t->tile->whole;
    Expr *thread[AXES] = {t->thread[0], t->thread[1], t->thread[2]};
    for (int axis = ROWS; axis < AXES; axis++)
        if (whole->axes[axis].clamp)
            thread[whole->axes[axis].thread_axis] = t->at[axis];
    Expr *index =
        t->origin ? t->origin
                  : promoted_expr(b, on_first_trip(b, whole->access, whole->access->index, thread));
    for (int i = ROWS; i < AXES; i++) {
        const RegionAxis *axis = &whole->axes[i];
        if (axis->clamp || !is_used_axis(axis))
            continue;
        Expr *steps = cast_expr(b, index->type, t->at[i]);
        if (axis->thread_axis != NO_THREAD_AXIS)
            steps =
                binary_expr(b, OP_SUB, steps, cast_expr(b, index->type, thread[axis->thread_axis]));
        index = binary_expr(
            b, OP_ADD, index,
            binary_expr(b, OP_MUL, plus(b, steps, axis->low), pitch_expr(b, axis, index->type)));
    }
    return index;
}

/* The cell of a clamped column counts from where the block's first thread is clamped to. */
static Expr *clamped_column(const Builder *b, const AccessRegion *region, Expr *coordinate) {
    Expr *zero = u32_expr(b, 0), *thread[AXES] = {zero, zero, zero};
    const RegionAxis *columns = &region->axes[COLUMNS];
    Expr *start = on_first_trip(b, region->access, columns->clamp, thread), *own = columns->clamp;
    thread[columns->thread_axis] = coordinate;
    return binary_expr(b, OP_SUB, coordinate ? on_first_trip(b, region->access, own, thread) : own,
                       start);
}

static void move_row(Builder b, Transfer *t) {
    const AccessRegion *whole = &t->tile->whole;
    const RegionAxis *columns = &whole->axes[COLUMNS];
    RowHalo halo = halo_of_row(&b, t);
    /* A row that no thread uses has no address worth forming. */
    if (halo.left->kind != EXPR_INT)
        b = builder_under(&b, binary_expr(&b, OP_LE, halo.left, halo.right));
    Expr *first = binary_expr(&b, OP_ADD, t->first[COLUMNS], halo.left);
    Expr *end = binary_expr(&b, OP_ADD, t->end[COLUMNS], halo.right);
    if (columns->clamp) {
        first = add_local(&b, "first_cell", clamped_column(&b, whole, first));
        end = plus(&b, clamped_column(&b, whole, simplified(&b, plus(&b, end, -1))), 1);
    }
    Expr *count = simplified(&b, binary_expr(&b, OP_SUB, end, first));
    Expr *index = row_subscript(&b, t);
    Expr *skipped = binary_expr(&b, OP_ADD, cast_expr(&b, index->type, halo.left),
                                cast_expr(&b, index->type, columns->cut_low));
    index = plus(&b, binary_expr(&b, OP_ADD, index, skipped), columns->low);
    Expr *off_chip = index_expr(&b, whole->access->element->index.base, index);
    t->at[COLUMNS] = first;
    if (whole->access->is_store)
        add_element_copy(&b, off_chip, cell(&b, t->tile, t->at), count);
    else
        add_element_copy(&b, cell(&b, t->tile, t->at), off_chip, count);
}

static StmtList move_tile(const Inference *in, const ThreadSpace *space, const Tile *tile) {
    static const char *const NAMES[AXES][2] = {[ROWS] = {"rows", "row"}, {"planes", "plane"}};
    const AccessRegion *whole = &tile->whole;
    StmtList code = {0};
    Builder b = {in->b.module, &code, whole->access->stmt->at};
    BoxCorners box = enter_box(&b, space, whole->access->box);
    Transfer t = {tile, {box.first[0], box.first[1], box.first[2]}};
    if (!whole->is_clamped)
        t.origin =
            promoted_expr(&b, on_first_trip(&b, whole->access, whole->access->index, t.thread));
    if (t.origin && is_used_axis(&whole->axes[ROWS]))
        t.origin = in_local(&b, "origin", t.origin);
    for (int i = AXES; i--;) {
        const RegionAxis *axis = &whole->axes[i];
        int along = axis->thread_axis;
        bool has_threads = along != NO_THREAD_AXIS;
        t.first[i] = binary_expr(&b, OP_ADD, has_threads ? box.first[along] : u32_expr(&b, 0),
                                 axis->cut_low);
        t.end[i] =
            binary_expr(&b, OP_SUB, has_threads ? box.end[along] : u32_expr(&b, 1), axis->cut_high);
        if (i == COLUMNS || !is_used_axis(axis))
            continue;
        t.at[i] = var_expr(&b, new_index(&b, NAMES[i][1]));
        Expr *end = simplified(&b, plus(&b, t.end[i], axis->high - axis->low));
        Stmt *loop = add_stepping_loop(&b, NAMES[i][0], t.at[i]->var, t.first[i], end, 1);
        loop->loop.hints.max_trips = tile_extent(in, axis);
        b.list = &loop->body;
    }
    move_row(b, &t);
    return code;
}

static Expr *swap_element(const Builder *b, Expr *expr, void *context) {
    (void)b;
    Expr **elements = context;
    return expr == elements[0] ? elements[1] : expr;
}

static void redirect(const Builder *b, const Tile *tile, const AccessRegion *part) {
    Expr *at[AXES];
    for (int i = 0; i < AXES; i++) {
        const RegionAxis *axis = &part->axes[i];
        Expr *thread = axis->thread_axis == NO_THREAD_AXIS
                           ? i32_expr(b, 0)
                           : var_expr(b, b->module->thread_index[axis->thread_axis]);
        at[i] = plus(b, binary_expr(b, OP_ADD, thread, axis->past_low),
                     axis->low - tile->whole.axes[i].low);
    }
    if (part->axes[COLUMNS].clamp)
        at[COLUMNS] = clamped_column(b, part, NULL);
    const ThreadAccess *access = part->access;
    Expr *elements[] = {access->element, cell(b, tile, at)};
    if (access->is_store) {
        access->stmt->assign.target = elements[1];
        return;
    }
    Expr **slots[MAX_STMT_PARTS];
    stmt_exprs(access->stmt, slots);
    *slots[0] = rewrite_expr(b, *slots[0], swap_element, (void *)elements);
}

static Var *new_tile_array(const Inference *in, const AccessRegion *whole) {
    const ThreadAccess *access = whole->access;
    Builder b = {in->b.module, NULL, access->stmt->at};
    Type *type = access->element->type;
    for (int axis = 0; axis < AXES; axis++)
        if (is_used_axis(&whole->axes[axis]))
            type = type_array(&b.module->types, type, tile_extent(in, &whole->axes[axis]));
    const char *name = arena_printf(b.module->arena, "%s_%s", access->memory->name,
                                    access->is_store ? "result" : "tile");
    Var *array = new_var(&b, name, type, STORAGE_SHARED);
    array->hardware.is_tile = true;
    return array;
}

void stage_through_tiles(const Inference *in, Stmt *threads, Transfers *transfers) {
    Arena *arena = in->b.module->arena;
    Flow *flow = flow_analyze(&threads->body);
    AccessScope scope = scope_of(in, flow, NULL);
    AccessRegions regions = choose_tiled(in, &scope, find_thread_accesses(&scope, threads->body));
    flow_destroy(flow);
    VECTOR(Tile) tiles = {0};
    for (size_t i = regions.count; i--;) {
        size_t home = 0;
        while (home < tiles.count && !join_tile(in, &tiles.at[home], regions.at[i]))
            home++;
        if (home < tiles.count)
            continue;
        Tile tile = {regions.at[i]};
        PUSH(arena, tile.parts, regions.at[i]);
        PUSH(arena, tiles, tile);
    }

    StmtList writes = {0};
    FOR_ITEMS(Tile, tile, tiles) {
        tile->array = new_tile_array(in, &tile->whole);
        stmts_splice(tile->whole.access->is_store ? &writes : &transfers->fetches,
                     move_tile(in, &scope.space, tile));
        for (size_t j = 0; j < tile->parts.count; j++)
            redirect(&in->b, tile, &tile->parts.at[j]);
    }
    stmts_splice_front(&transfers->writes, writes);
}
