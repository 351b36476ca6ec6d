/* Neighbouring threads that access neighbouring elements share a tile, which bursts fill before
 * their loop or empty after it. Loads that differ by a constant, or by whole rows, share one tile
 * with a halo. Cell [r][c] stands for the element at origin + r * pitch + c.
 *
 * Each row's burst runs from the first to the last element that some thread takes from it, so it
 * never leaves the memory that the kernel uses. */
#include "ir/query.h"
#include "passes/infer/accesses.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_HALO = 32, MAX_TILE_BYTES = 64 * 1024 };
enum { COLUMNS, ROWS };

/* An address as base + x + y * pitch, and the box of offsets that loops add to it. */
typedef struct {
    const Access *access;
    Affine base, pitch;
    bool follows[PLANE_AXES]; /* it moves with threadIdx.x, .y */
    int64_t low[PLANE_AXES], high[PLANE_AXES];
    Expr *swept[PLANE_AXES]; /* the loops' share of the offset */
} Shape;

typedef struct {
    VECTOR(Shape) shapes; /* whose offsets are from the first one's base */
    int64_t low[PLANE_AXES], high[PLANE_AXES];
} Tile;

static bool is_zero(const Affine *form) {
    return !form->terms.count && !form->constant;
}

static bool is_fixed(const Affine *form, const Sweep *sweeps) {
    for (size_t i = 0; i < form->terms.count; i++) {
        if (expr_effects(form->terms.at[i].value))
            return false;
        for (const Sweep *sweep = sweeps; sweep; sweep = sweep->outer)
            if (expr_mentions(form->terms.at[i].value, sweep->counter))
                return false;
    }
    return true;
}

/* How much `index` grows when `var` does by 1. */
static Affine slope(const Builder *b, Expr *index, Var *var) {
    Expr *value = var_expr(b, var);
    Affine here = polynomial_of(b, index);
    Affine next =
        polynomial_of(b, with_value(b, index, var, binary_expr(b, OP_ADD, value, i32_expr(b, 1))));
    return affine_difference(b, &next, &here, 1);
}

static bool add_sweep(const Builder *b, Shape *shape, const Sweep *sweep) {
    Affine step = slope(b, shape->access->index, sweep->counter);
    if (is_zero(&step))
        return true;
    Affine against_pitch = affine_difference(b, &step, &shape->pitch, 1);
    int axis = !step.terms.count && step.constant == 1 ? COLUMNS : ROWS;
    if (shape->access->is_store || (axis == ROWS && !is_zero(&against_pitch)))
        return false;
    shape->high[axis] += sweep->trips - 1;
    Expr *counter = cast_expr(b, scalar_type(b, SCALAR_I32), var_expr(b, sweep->counter));
    Expr *trip =
        binary_expr(b, sweep->start < 0 ? OP_ADD : OP_SUB, counter,
                    i32_expr(b, (int32_t)(sweep->start < 0 ? -sweep->start : sweep->start)));
    shape->swept[axis] = binary_expr(b, OP_ADD, shape->swept[axis], trip);
    return true;
}

/* The index for the thread at (x, y), on the first trip of each loop. */
static Expr *index_at(const Builder *b, const Access *access, Expr *x, Expr *y) {
    Map values = {b->module->arena};
    map_put(&values, b->module->thread_index[COLUMNS], x);
    map_put(&values, b->module->thread_index[ROWS], y);
    for (const Sweep *sweep = access->sweeps; sweep; sweep = sweep->outer)
        map_put(&values, sweep->counter, int_expr(b, sweep->counter->type, sweep->start));
    return substitute(b, access->index, &values);
}

static uint64_t tile_extent(const Inference *in, const Shape *shape, int axis, int64_t halo) {
    return (shape->follows[axis] ? in->kernel->bound.extent[axis] : 1) + (uint64_t)halo;
}

static uint64_t tile_bytes(const Inference *in, const Shape *shape, const int64_t low[PLANE_AXES],
                           const int64_t high[PLANE_AXES]) {
    return shape->access->element->type->size *
           tile_extent(in, shape, COLUMNS, high[COLUMNS] - low[COLUMNS]) *
           tile_extent(in, shape, ROWS, high[ROWS] - low[ROWS]);
}

/* NULL, or why the access has no shape. */
static const char *find_shape(const Inference *in, const Access *access, Shape *shape) {
    const Builder *b = &in->b;
    Affine stride = slope(b, access->index, b->module->thread_index[COLUMNS]);
    *shape = (Shape){access, polynomial_of(b, index_at(b, access, u32_expr(b, 0), u32_expr(b, 0))),
                     slope(b, access->index, b->module->thread_index[ROWS]),
                     .swept = {i32_expr(b, 0), i32_expr(b, 0)}};
    shape->follows[COLUMNS] = !is_zero(&stride);
    shape->follows[ROWS] = !is_zero(&shape->pitch);
    if (stride.terms.count || (stride.constant != 1 && (stride.constant || access->is_store)))
        return "neighbouring threads do not access neighbouring elements";
    if (!is_fixed(&shape->pitch, access->sweeps))
        return "the rows of threads are not evenly spaced in memory";
    for (const Sweep *sweep = access->sweeps; sweep; sweep = sweep->outer)
        if (!add_sweep(b, shape, sweep))
            return "a loop round it steps by neither one element nor one row";
    if (access->is_store && access->sweeps)
        return "it is in a loop";
    if (tile_bytes(in, shape, shape->low, shape->high) > MAX_TILE_BYTES)
        return "its tile would be too large for the block's bound";
    return NULL;
}

static bool can_tile(const Inference *in, const Access *access) {
    Shape shape;
    const char *obstacle = find_shape(in, access, &shape);
    if (obstacle)
        remark_on_access(in, access, obstacle,
                         "let threadIdx.x step through memory one element at a time, in a block of "
                         "known size, and rearrange the data in a __shared__ tile");
    return !obstacle;
}

/* Finds rows and columns, both small, such that `distance` is rows * pitch + columns. */
static bool split_distance(const Builder *b, const Affine *distance, const Affine *pitch,
                           int64_t offset[PLANE_AXES]) {
    bool found = false;
    int64_t reach = is_zero(pitch) ? 0 : MAX_HALO;
    for (int64_t rows = -reach; rows <= reach; rows++) {
        Affine rest = affine_difference(b, distance, pitch, rows);
        int64_t columns = (int32_t)rest.constant;
        if (rest.terms.count || llabs(columns) > MAX_HALO ||
            (found && llabs(columns) + llabs(rows) >= llabs(offset[COLUMNS]) + llabs(offset[ROWS])))
            continue;
        offset[COLUMNS] = columns;
        offset[ROWS] = rows;
        found = true;
    }
    return found;
}

static bool join_tile(const Inference *in, Tile *tile, Shape shape) {
    const Builder *b = &in->b;
    const Shape *first = &tile->shapes.at[0];
    Affine distance = affine_difference(b, &shape.base, &first->base, 1);
    Affine skew = affine_difference(b, &shape.pitch, &first->pitch, 1);
    int64_t offset[PLANE_AXES], low[PLANE_AXES], high[PLANE_AXES];
    if (shape.access->is_store || first->access->is_store ||
        shape.access->memory != first->access->memory || shape.access->box != first->access->box ||
        shape.follows[COLUMNS] != first->follows[COLUMNS] || !is_zero(&skew) ||
        !split_distance(b, &distance, &first->pitch, offset))
        return false;
    for (int axis = 0; axis < PLANE_AXES; axis++) {
        shape.low[axis] += offset[axis];
        shape.high[axis] += offset[axis];
        low[axis] = shape.low[axis] < tile->low[axis] ? shape.low[axis] : tile->low[axis];
        high[axis] = shape.high[axis] > tile->high[axis] ? shape.high[axis] : tile->high[axis];
    }
    if (tile_bytes(in, first, low, high) > MAX_TILE_BYTES)
        return false;
    memcpy(tile->low, low, sizeof low);
    memcpy(tile->high, high, sizeof high);
    PUSH(b->module->arena, tile->shapes, shape);
    return true;
}

static Expr *plus(const Builder *b, Expr *value, int64_t offset) {
    return binary_expr(b, offset < 0 ? OP_SUB : OP_ADD, value, i32_expr(b, (int32_t)llabs(offset)));
}

static Expr *named(const Builder *b, const char *name, Expr *value) {
    if (value->kind == EXPR_INT || value->kind == EXPR_VAR)
        return value;
    Expr *var = var_expr(b, new_var(b, name, value->type, STORAGE_LOCAL));
    add_assign(b, var, value);
    return var;
}

static Expr *cell(const Builder *b, Var *array, Expr *row, Expr *column) {
    Expr *whole = var_expr(b, array);
    bool has_rows = array->type->element->kind == TYPE_ARRAY;
    return index_expr(b, has_rows ? index_expr(b, whole, row) : whole, column);
}

/* The columns of the halo that the threads take from one row of the tile. */
typedef struct {
    Expr *left, *right;
} Reach;

static bool takes_same_rows(const Shape *a, const Shape *b) {
    return a->low[ROWS] == b->low[ROWS] && a->high[ROWS] == b->high[ROWS];
}

/* Widens `band` over the later shapes that take the same rows. False if an earlier one does. */
static bool find_band(const Tile *tile, size_t index, Shape *band) {
    *band = tile->shapes.at[index];
    for (size_t i = 0; i < tile->shapes.count; i++) {
        const Shape *other = &tile->shapes.at[i];
        if (!takes_same_rows(other, band))
            continue;
        if (i < index)
            return false;
        if (other->low[COLUMNS] < band->low[COLUMNS])
            band->low[COLUMNS] = other->low[COLUMNS];
        if (other->high[COLUMNS] > band->high[COLUMNS])
            band->high[COLUMNS] = other->high[COLUMNS];
    }
    return true;
}

static Reach reach_in_row(const Builder *b, const Tile *tile, const Box *box, Expr *row) {
    int64_t width = tile->high[COLUMNS] - tile->low[COLUMNS];
    bool is_even = true;
    for (size_t i = 0; i < tile->shapes.count; i++)
        is_even &= takes_same_rows(&tile->shapes.at[i], &tile->shapes.at[0]);
    if (is_even)
        return (Reach){i32_expr(b, 0), i32_expr(b, (int32_t)width)};
    Type *type = scalar_type(b, SCALAR_I32);
    Reach reach = {var_expr(b, new_var(b, "left", type, STORAGE_LOCAL)),
                   var_expr(b, new_var(b, "right", type, STORAGE_LOCAL))};
    add_assign(b, reach.left, i32_expr(b, (int32_t)width + 1));
    add_assign(b, reach.right, i32_expr(b, -1));
    for (size_t i = 0; i < tile->shapes.count; i++) {
        Shape band;
        if (!find_band(tile, i, &band))
            continue;
        Expr *from = plus(b, box->first[ROWS], band.low[ROWS] - tile->low[ROWS]);
        Expr *to = plus(b, box->end[ROWS], band.high[ROWS] - tile->low[ROWS]);
        Expr *is_used =
            expr_is_int(from, 0) ? bool_expr(b, true) : binary_expr(b, OP_GE, row, from);
        is_used = binary_expr(b, OP_LOGICAL_AND, is_used, binary_expr(b, OP_LT, row, to));
        Builder used = builder_into(b, &add_if(b, is_used)->body);
        Expr *left = i32_expr(b, (int32_t)(band.low[COLUMNS] - tile->low[COLUMNS]));
        Expr *right = i32_expr(b, (int32_t)(band.high[COLUMNS] - tile->low[COLUMNS]));
        add_assign(&used, reach.left, i ? min_expr(b, reach.left, left) : left);
        add_assign(&used, reach.right,
                   i ? select_expr(b, binary_expr(b, OP_GT, reach.right, right), reach.right, right)
                     : right);
    }
    return reach;
}

static void move_row(Builder b, const Tile *tile, Var *array, const Box *box, Expr *origin,
                     Expr *row) {
    const Shape *first = &tile->shapes.at[0];
    Type *type = origin->type;
    Reach reach = reach_in_row(&b, tile, box, row);
    Expr *columns =
        binary_expr(&b, OP_ADD, binary_expr(&b, OP_SUB, box->end[COLUMNS], box->first[COLUMNS]),
                    binary_expr(&b, OP_SUB, reach.right, reach.left));
    /* A row that no thread uses has no address worth forming. */
    if (reach.left->kind != EXPR_INT)
        b.list = &add_if(&b, binary_expr(&b, OP_LE, reach.left, reach.right))->body;
    Expr *rows =
        binary_expr(&b, OP_SUB, cast_expr(&b, type, row), cast_expr(&b, type, box->first[ROWS]));
    Expr *index = binary_expr(&b, OP_MUL, plus(&b, rows, tile->low[ROWS]),
                              affine_expr(&b, &first->pitch, type));
    index = binary_expr(&b, OP_ADD, binary_expr(&b, OP_ADD, origin, index),
                        cast_expr(&b, type, reach.left));
    Expr *off_chip =
        index_expr(&b, first->access->element->index.base, plus(&b, index, tile->low[COLUMNS]));
    Expr *on_chip = cell(&b, array, row, binary_expr(&b, OP_ADD, box->first[COLUMNS], reach.left));
    if (first->access->is_store)
        add_element_copy(&b, off_chip, on_chip, columns);
    else
        add_element_copy(&b, on_chip, off_chip, columns);
}

static StmtList move_tile(const Inference *in, const Tile *tile, Var *array) {
    static const char *const NAMES[PLANE_AXES][2] = {{"first_x", "end_x"}, {"first_y", "end_y"}};
    const Shape *first = &tile->shapes.at[0];
    StmtList code = {0};
    Builder b = {in->b.module, &code, first->access->stmt->at};
    Box box = *first->access->box;
    for (int axis = 0; axis < PLANE_AXES; axis++) {
        box.first[axis] = named(&b, NAMES[axis][0], box.first[axis]);
        box.end[axis] = named(&b, NAMES[axis][1], box.end[axis]);
        if (!expr_is_int(box.first[axis], 0) ||
            !expr_equal(box.end[axis], block_extent(&b, in->kernel, axis)))
            box.condition = binary_expr(&b, OP_LOGICAL_AND, box.condition,
                                        binary_expr(&b, OP_LT, box.first[axis], box.end[axis]));
    }
    b.list = &add_if(&b, box.condition)->body;
    Expr *origin = index_at(&b, first->access, box.first[COLUMNS], box.first[ROWS]);
    origin = cast_expr(&b, type_promoted(&b.module->types, origin->type), origin);
    for (int axis = 0; axis < PLANE_AXES; axis++) {
        if (!first->follows[axis]) {
            box.first[axis] = u32_expr(&b, 0);
            box.end[axis] = u32_expr(&b, 1);
        }
    }
    Expr *row = u32_expr(&b, 0);
    if (first->follows[ROWS]) {
        origin = named(&b, "origin", origin);
        row = var_expr(&b, new_var(&b, "row", row->type, STORAGE_LOCAL));
        Stmt *loop =
            add_stepping_loop(&b, "rows", row->var, box.first[ROWS],
                              plus(&b, box.end[ROWS], tile->high[ROWS] - tile->low[ROWS]), 1);
        loop->loop.hints.max_trips = array->type->length;
        b.list = &loop->body;
    }
    move_row(b, tile, array, &box, origin, row);
    return code;
}

static Expr *swap_element(const Builder *b, Expr *expr, void *context) {
    (void)b;
    Expr **elements = context;
    return expr == elements[0] ? elements[1] : expr;
}

static void redirect(const Builder *b, const Tile *tile, const Shape *shape, Var *array) {
    Expr *at[PLANE_AXES];
    for (int axis = 0; axis < PLANE_AXES; axis++) {
        Expr *thread =
            shape->follows[axis] ? var_expr(b, b->module->thread_index[axis]) : i32_expr(b, 0);
        at[axis] = plus(b, binary_expr(b, OP_ADD, thread, shape->swept[axis]),
                        shape->low[axis] - tile->low[axis]);
    }
    const Access *access = shape->access;
    Expr *elements[] = {access->element, cell(b, array, at[ROWS], at[COLUMNS])};
    if (access->is_store) {
        access->stmt->assign.target = elements[1];
        return;
    }
    Expr **slots[MAX_STMT_PARTS];
    stmt_exprs(access->stmt, slots);
    *slots[0] = rewrite_expr(b, *slots[0], swap_element, (void *)elements);
}

static Var *new_tile(const Inference *in, const Tile *tile) {
    const Shape *first = &tile->shapes.at[0];
    Builder b = {in->b.module, NULL, first->access->stmt->at};
    Type *type = first->access->element->type;
    for (int axis = 0; axis < PLANE_AXES; axis++)
        if (axis == COLUMNS || first->follows[axis])
            type = type_array(&b.module->types, type,
                              tile_extent(in, first, axis, tile->high[axis] - tile->low[axis]));
    const char *name = arena_printf(b.module->arena, "%s_%s", first->access->memory->name,
                                    first->access->is_store ? "result" : "tile");
    return new_var(&b, name, type, STORAGE_SHARED);
}

void stage_through_tiles(const Inference *in, Stmt *threads, Transfers *transfers) {
    Arena *arena = in->b.module->arena;
    Accesses accesses = find_movable_accesses(in, threads, can_tile);
    VECTOR(Tile) tiles = {0};
    for (size_t i = accesses.count; i--;) {
        Shape shape;
        find_shape(in, &accesses.at[i], &shape);
        size_t home = 0;
        while (home < tiles.count && !join_tile(in, &tiles.at[home], shape))
            home++;
        if (home < tiles.count)
            continue;
        Tile tile = {.high = {shape.high[COLUMNS], shape.high[ROWS]}};
        PUSH(arena, tile.shapes, shape);
        PUSH(arena, tiles, tile);
    }
    StmtList writes = {0};
    for (size_t i = 0; i < tiles.count; i++) {
        const Tile *tile = &tiles.at[i];
        Var *array = new_tile(in, tile);
        stmts_splice(tile->shapes.at[0].access->is_store ? &writes : &transfers->fetches,
                     move_tile(in, tile, array));
        for (size_t j = 0; j < tile->shapes.count; j++)
            redirect(&in->b, tile, &tile->shapes.at[j], array);
    }
    stmts_splice(&writes, transfers->writes);
    transfers->writes = writes;
}
