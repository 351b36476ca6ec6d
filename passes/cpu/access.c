/* A gang's loads and stores. A lane that is off touches no memory, other than the block's own: one
 * worker has that to itself, so it may load a whole vector there and store back what it found. */
#include "ir/query.h"
#include "passes/cpu/gang.h"
#include "passes/cpu/memory.h"

#include <stdlib.h>

/* In memory a bool is a byte. Only a narrow integer's sign matters. */
static Type *stored_type(const Gang *g, Type *type) {
    if (type->kind == TYPE_BOOL)
        return scalar_type(&g->b, SCALAR_U8);
    return type->size < 4 ? type_integer(&g->b.module->types, type->size, type->is_signed)
                          : vector_type(g, type)->lane;
}

static VectorCall access_call(const Gang *g, VectorOp op, Type *type, Type *index) {
    return (VectorCall){.op = op, g->lanes, stored_type(g, type), index};
}

static Expr *as_loaded(Gang *g, Type *type, Expr *vector) {
    return type->kind == TYPE_BOOL ? convert(g, type, stored_type(g, type), vector) : vector;
}

static Expr *as_stored(Gang *g, Type *type, Expr *vector) {
    return type->kind == TYPE_BOOL ? convert(g, lane_type(&g->b, type), type, vector) : vector;
}

#define LOAD(g, op, type, index, ...)                                                              \
    VECTOR_CALL(&(g)->b, access_call(g, op, type, index), vector_type(g, type), __VA_ARGS__)
#define STORE(g, op, type, index, ...)                                                             \
    add_call(&(g)->b, NULL,                                                                        \
             VECTOR_CALL(&(g)->b, access_call(g, op, type, index),                                 \
                         scalar_type(&(g)->b, SCALAR_VOID), __VA_ARGS__))

Expr *load_adjacent(Gang *g, Expr *pointer) {
    Type *type = pointer->type->element;
    return as_loaded(g, type, LOAD(g, VECTOR_LOAD, type, NULL, pointer));
}

void store_adjacent(Gang *g, Expr *pointer, Expr *vector) {
    Type *type = pointer->type->element;
    STORE(g, VECTOR_STORE, type, NULL, pointer, as_stored(g, type, vector));
}

/* Lane i's element is `index[i] * scale` bytes from `base`. */
typedef struct {
    Expr *base; /* NULL if the index is the whole address */
    Expr *index;
    Type *index_type;
    uint64_t scale;
} Scatter;

static Expr *times(const Gang *g, Type *type, Expr *vector, uint64_t factor) {
    Expr *by = splat(g, int_expr(&g->b, type, (int64_t)factor));
    return factor == 1 ? vector : operate(g, VECTOR_MUL, type, vector, by, NULL);
}

static Expr *byte_offsets(Gang *g, const Scatter *s) {
    Type *wide = scalar_type(&g->b, SCALAR_I64);
    return times(g, wide, convert(g, wide, s->index_type, s->index), s->scale);
}

static void add_index(Gang *g, Scatter *s, Expr *index, Type *type, uint64_t scale, bool is_small) {
    Scatter more = {s->base, index, type, scale};
    if (s->index && is_small && type->size == 4 && s->index_type->size == 4 && scale &&
        s->scale % scale == 0) {
        more.index_type = scalar_type(&g->b, SCALAR_I32);
        more.index =
            operate(g, VECTOR_ADD, type, times(g, type, s->index, s->scale / scale), index, NULL);
    } else if (s->index) {
        Type *wide = scalar_type(&g->b, SCALAR_I64);
        Expr *sum = operate(g, VECTOR_ADD, wide, byte_offsets(g, s), byte_offsets(g, &more), NULL);
        more = (Scatter){s->base, sum, wide, 1};
    }
    *s = more;
}

static void add_bytes(Gang *g, Scatter *s, Expr *bytes) {
    Type *to_bytes = type_pointer(&g->b.module->types, scalar_type(&g->b, SCALAR_CHAR));
    if (expr_is_int(bytes, 0))
        return;
    if (s->base)
        s->base = binary_expr(&g->b, OP_ADD, cast_expr(&g->b, to_bytes, s->base), bytes);
    else
        add_index(g, s, splat(g, bytes), bytes->type, 1, false);
}

static Scatter scatter_of(Gang *g, Expr *lvalue) {
    const Builder *b = &g->b;
    if (reach_of(g->shapes, lvalue) == REACH_ONE) {
        while (lvalue->type->kind == TYPE_ARRAY)
            lvalue = index_expr(b, lvalue, i32_expr(b, 0));
        return (Scatter){address_expr(b, lvalue)};
    }
    Expr *base = expr_operand(lvalue, 0);
    Scatter s = {base};
    if (base->type->kind != TYPE_POINTER)
        s = scatter_of(g, base);
    else if (!is_uniform(g->shapes, base))
        s = (Scatter){NULL, vector_of(g, base), scalar_type(b, SCALAR_I64), 1};
    if (lvalue->kind == EXPR_MEMBER) {
        add_bytes(g, &s, i64_expr(&g->b, (int64_t)lvalue->member.field->offset));
        return s;
    }
    Expr *index = lvalue->index.index;
    Type *type = lane_type(b, index->type);
    const Var *owner = lvalue_owner(lvalue);
    if (is_uniform(g->shapes, index))
        add_bytes(g, &s,
                  binary_expr(b, OP_MUL, cast_expr(b, scalar_type(b, SCALAR_I64), index),
                              i64_expr(&g->b, (int64_t)lvalue->type->size)));
    else
        add_index(g, &s, vector_of(g, cast_expr(b, type, index)), type, lvalue->type->size,
                  owner && owner->type->size <= INT32_MAX);
    return s;
}

Expr *address_vector(Gang *g, Expr *lvalue) {
    Scatter s = scatter_of(g, lvalue);
    Expr *offsets = byte_offsets(g, &s);
    return s.base ? operate(g, VECTOR_ADD, s.base->type, splat(g, s.base), offsets, NULL) : offsets;
}

static Expr *base_of(const Gang *g, const Scatter *s) {
    Type *nowhere = type_pointer(&g->b.module->types, scalar_type(&g->b, SCALAR_VOID));
    return s->base ? s->base : zero_expr(&g->b, nowhere);
}

static Expr *end_lane(const Gang *g, VectorOp which) {
    Type *type = scalar_type(&g->b, SCALAR_I32);
    return VECTOR_CALL(&g->b, ((VectorCall){.op = which}), type, g->mask->bits);
}

static bool is_slot(Gang *g, Expr *lvalue) {
    const Var *owner = lvalue_owner(lvalue);
    return owner && owner->is_slots && lvalue->kind == EXPR_INDEX &&
           reach_of(g->shapes, lvalue->index.base) == REACH_ONE;
}

static bool is_in_shared_row(Gang *g, Expr *lvalue) {
    const Var *owner = lvalue_owner(lvalue);
    return owner && owner->storage == STORAGE_SHARED && lvalue->kind == EXPR_INDEX &&
           reach_of(g->shapes, lvalue->index.base) == REACH_ONE;
}

/* Where lane 0's element would be. If that lane is off, its own index may have wrapped round. In
 * an array as short as a shared one, it is right as an int. */
static Expr *start_of_run(Gang *g, Expr *lvalue) {
    const Builder *b = &g->b;
    if (!g->mask || is_slot(g, lvalue))
        return address_expr(b, lvalue);
    Type *to_bytes = type_pointer(&b->module->types, scalar_type(b, SCALAR_CHAR));
    bool is_adjacent = reach_of(g->shapes, lvalue) == REACH_ADJACENT;
    if (is_adjacent && is_in_shared_row(g, lvalue)) {
        Shape index = shape_of(g->shapes, lvalue->index.index);
        if (index.limit && !(index.assumes & ASSUMES_SMALL_GRID))
            return address_expr(b, lvalue);
        Expr *row = address_expr(b, index_expr(b, lvalue->index.base, i32_expr(b, 0)));
        return binary_expr(b, OP_ADD, add_local(b, "row", row),
                           cast_expr(b, scalar_type(b, SCALAR_I32), lvalue->index.index));
    }
    Expr *first = end_lane(g, VECTOR_FIRST), *address = address_expr(b, at_lane(g, lvalue, first));
    if (is_adjacent)
        return binary_expr(b, OP_SUB, address, first);
    return binary_expr(b, OP_SUB, cast_expr(b, to_bytes, address),
                       binary_expr(b, OP_MUL, address_shape(g->shapes, lvalue).stride, first));
}

/* Whether it is in a shared array, which then gets padding. */
static bool is_padded(Gang *g, const Expr *lvalue) {
    Var *root = memory_root(g->shapes->flow, lvalue);
    if (!root || root->storage != STORAGE_SHARED || root->is_external ||
        root->type->kind != TYPE_ARRAY || root->alignment > 256 || root->type->alignment > 256)
        return false;
    if (!HOLDS(*g->padded, root))
        PUSH(g->b.module->arena, *g->padded, root);
    return true;
}

static bool may_overrun(Gang *g, Expr *lvalue) {
    return !g->mask || is_slot(g, lvalue) || is_padded(g, lvalue);
}

static Expr *mask_on(const Gang *g) {
    return g->mask ? g->mask->vector : splat(g, bool_expr(&g->b, true));
}

static bool is_word_scatter(const Scatter *s, const Type *type) {
    return type->size == 4 && s->scale == 4 && s->index_type->size == 4 && s->base;
}

/* An index that comes straight from a table is seldom a run. */
static bool is_looked_up(const Expr *lvalue) {
    const Expr *index = lvalue->kind == EXPR_INDEX ? lvalue->index.index : lvalue;
    const Var *owner = index->kind == EXPR_INDEX ? lvalue_owner(index) : NULL;
    return index->kind == EXPR_INDEX && !(owner && owner->is_slots);
}

static Expr *load_run(Gang *g, Type *type, Expr *start) {
    if (!g->mask)
        return LOAD(g, VECTOR_LOAD, type, NULL, start);
    if (type->size < 4)
        return LOAD(g, VECTOR_LOAD_SOME, type, NULL, start, i64_expr(&g->b, (int64_t)type->size),
                    bits_on(g));
    return LOAD(g, VECTOR_LOAD_MASKED, type, NULL, start, mask_for(g, type, g->mask->vector));
}

static void store_masked_run(Gang *g, Type *type, Expr *start, Expr *value) {
    if (!g->mask)
        STORE(g, VECTOR_STORE, type, NULL, start, value);
    else if (type->size < 4)
        STORE(g, VECTOR_STORE_SOME, type, NULL, start, value, i64_expr(&g->b, (int64_t)type->size),
              bits_on(g));
    else
        STORE(g, VECTOR_STORE_MASKED, type, NULL, start, value, mask_for(g, type, g->mask->vector));
}

/* A branch on whether the lanes' elements turn out to be adjacent, from `start` on. */
typedef struct {
    Gang run, other;
    Expr *start; /* NULL if there is no such branch */
} RunTest;

static RunTest test_for_run(Gang *g, Expr *lvalue, Scatter *s) {
    const Builder *b = &g->b;
    RunTest test = {*g, *g};
    if (is_looked_up(lvalue) || reach_of(g->shapes, lvalue) != REACH_SCATTERED || !s->scale ||
        lvalue->type->size % s->scale)
        return test;
    s->index = in_local(b, "index", s->index);
    VectorCall call = {.op = VECTOR_STEPS_BY, g->lanes, s->index_type};
    Stmt *branch = add_if(b, VECTOR_CALL(b, call, scalar_type(b, SCALAR_BOOL), s->index,
                                         u32_expr(b, (uint32_t)(lvalue->type->size / s->scale))));
    test.run.b.list = &branch->body;
    test.other.b.list = &branch->branch.otherwise;
    Type *to_bytes = type_pointer(&b->module->types, scalar_type(b, SCALAR_CHAR));
    Expr *first = lane_value(g, s->index_type, s->index, u32_expr(b, 0));
    Expr *bytes = binary_expr(b, OP_MUL, cast_expr(b, scalar_type(b, SCALAR_I64), first),
                              i64_expr(b, (int64_t)s->scale));
    test.start = s->base ? binary_expr(b, OP_ADD, cast_expr(b, to_bytes, s->base), bytes)
                         : cast_expr(b, to_bytes, bytes);
    return test;
}

static Expr *load_each(Gang *g, Expr *lvalue, Scatter s) {
    Type *type = lvalue->type;
    RunTest test = test_for_run(g, lvalue, &s);
    Expr *each = LOAD(g, VECTOR_LOAD_EACH, type, s.index_type, base_of(g, &s), s.index,
                      i64_expr(&g->b, (int64_t)s.scale), bits_on(g));
    if (!test.start)
        return each;
    Expr *loaded = add_local(&test.other.b, "loaded", each);
    add_assign(&test.run.b, loaded, load_run(&test.run, type, test.start));
    return loaded;
}

static Expr *gather(Gang *g, Expr *lvalue) {
    Type *type = lvalue->type;
    Scatter s = scatter_of(g, lvalue);
    if (!is_word_scatter(&s, type))
        return load_each(g, lvalue, s);
    if (is_looked_up(lvalue) || reach_of(g->shapes, lvalue) == REACH_STRIDED)
        return LOAD(g, VECTOR_GATHER, type, s.index_type, s.base, s.index, mask_on(g));
    const Expr *array = expr_operand(lvalue, 0);
    if (is_in_shared_row(g, lvalue) && is_padded(g, lvalue))
        return LOAD(g, VECTOR_PERMUTE, type, s.index_type, s.base, s.index, mask_on(g),
                    u32_expr(&g->b, (uint32_t)array->type->length));
    return LOAD(g, VECTOR_GATHER_RUN, type, s.index_type, s.base, s.index, mask_on(g));
}

/* Whether the lanes' addresses are as far apart as their shape says: a test, or else true. */
static Expr *keeps_stride(Gang *g, Expr *lvalue, Reach reach) {
    const Builder *b = &g->b;
    bool relies_on_stride = reach == REACH_ADJACENT || (reach == REACH_STRIDED && !g->mask);
    if (!g->checks_runs || !relies_on_stride || !may_wrap_round(g->shapes, lvalue))
        return bool_expr(b, true);
    Type *wide = scalar_type(b, SCALAR_U64);
    Expr *last = address_expr(b, at_lane(g, lvalue, u32_expr(b, g->lanes - 1)));
    Expr *span = binary_expr(b, OP_SUB, cast_expr(b, wide, last),
                             cast_expr(b, wide, address_expr(b, lvalue)));
    Expr *stride = cast_expr(b, wide, address_shape(g->shapes, lvalue).stride);
    return binary_expr(b, OP_EQ, span, binary_expr(b, OP_MUL, stride, u32_expr(b, g->lanes - 1)));
}

/* Under a mask, a long stride could wrap right round between two lanes that are on. */
static bool has_short_stride(Gang *g, Expr *lvalue) {
    const Expr *stride = address_shape(g->shapes, lvalue).stride;
    return !g->checks_runs && stride && stride->kind == EXPR_INT &&
           llabs(stride->integer.value) <= INT32_MAX / g->lanes;
}

/* The same gang, writing one arm of a branch on keeps_stride. */
static Gang in_arm(const Gang *g, StmtList *list) {
    Gang arm = *g;
    arm.b.list = list;
    arm.checks_runs = false;
    return arm;
}

Expr *load_vector(Gang *g, Expr *lvalue) {
    for (size_t i = 0; g->tiles && i < g->tiles->loads.count; i++)
        if (expr_equal(g->tiles->loads.at[i], lvalue))
            return load_adjacent(g, g->tiles->rows.at[i]);
    Type *type = lvalue->type;
    Reach reach = reach_of(g->shapes, lvalue);
    Expr *test = keeps_stride(g, lvalue, reach), *loaded;
    if (!expr_is_int(test, 1)) {
        Stmt *branch = add_if(&g->b, test);
        Gang even = in_arm(g, &branch->body), uneven = in_arm(g, &branch->branch.otherwise);
        loaded = new_local_expr(&g->b, "loaded", vector_type(g, type));
        add_assign(&even.b, loaded, load_vector(&even, lvalue));
        add_assign(&uneven.b, loaded, as_loaded(&uneven, type, gather(&uneven, lvalue)));
        return loaded;
    }
    if (reach == REACH_ADJACENT && may_overrun(g, lvalue))
        loaded = LOAD(g, VECTOR_LOAD, type, NULL, start_of_run(g, lvalue));
    else if (reach == REACH_ADJACENT)
        loaded = load_run(g, type, start_of_run(g, lvalue));
    else if (reach == REACH_STRIDED && !g->mask)
        loaded = LOAD(g, VECTOR_LOAD_STRIDED, type, NULL, address_expr(&g->b, lvalue),
                      address_shape(g->shapes, lvalue).stride);
    else if (has_short_stride(g, lvalue))
        loaded = LOAD(g, VECTOR_LOAD_SOME, type, NULL, start_of_run(g, lvalue),
                      address_shape(g->shapes, lvalue).stride, bits_on(g));
    else
        loaded = gather(g, lvalue);
    return as_loaded(g, type, loaded);
}

static void store_run(Gang *g, Expr *lvalue, Expr *value) {
    Type *type = lvalue->type;
    Expr *start = start_of_run(g, lvalue);
    if (!may_overrun(g, lvalue)) {
        store_masked_run(g, type, start, value);
        return;
    }
    if (g->mask)
        value = choose(g, type, g->mask->vector, value, LOAD(g, VECTOR_LOAD, type, NULL, start));
    STORE(g, VECTOR_STORE, type, NULL, start, value);
}

static void scatter(Gang *g, Expr *lvalue, Expr *value) {
    Type *type = lvalue->type;
    Scatter s = scatter_of(g, lvalue);
    if (is_word_scatter(&s, type) && !is_looked_up(lvalue) &&
        reach_of(g->shapes, lvalue) != REACH_STRIDED) {
        STORE(g, is_padded(g, lvalue) ? VECTOR_UNPERMUTE : VECTOR_SCATTER_RUN, type, s.index_type,
              s.base, value, s.index, mask_on(g));
        return;
    }
    value = in_local(&g->b, "stored", value);
    RunTest test = test_for_run(g, lvalue, &s);
    if (test.start)
        store_masked_run(&test.run, type, test.start, value);
    STORE(&test.other, VECTOR_STORE_EACH, type, s.index_type, base_of(g, &s), value, s.index,
          i64_expr(&g->b, (int64_t)s.scale), bits_on(g));
}

void store_vector(Gang *g, Expr *lvalue, Expr *vector) {
    Type *type = lvalue->type;
    Reach reach = reach_of(g->shapes, lvalue);
    if (reach == REACH_ONE) {
        Expr *last = g->mask ? end_lane(g, VECTOR_LAST) : u32_expr(&g->b, g->lanes - 1);
        add_assign(&g->b, lvalue, lane_value(g, type, vector, last));
        return;
    }
    Expr *test = keeps_stride(g, lvalue, reach);
    if (!expr_is_int(test, 1)) {
        vector = in_local(&g->b, "stored", vector);
        Stmt *branch = add_if(&g->b, test);
        Gang even = in_arm(g, &branch->body), uneven = in_arm(g, &branch->branch.otherwise);
        store_vector(&even, lvalue, vector);
        scatter(&uneven, lvalue, as_stored(&uneven, type, vector));
        return;
    }
    vector = as_stored(g, type, vector);
    if (reach == REACH_ADJACENT)
        store_run(g, lvalue, vector);
    else if (reach == REACH_STRIDED && !g->mask)
        STORE(g, VECTOR_STORE_STRIDED, type, NULL, address_expr(&g->b, lvalue), vector,
              address_shape(g->shapes, lvalue).stride);
    else if (has_short_stride(g, lvalue))
        STORE(g, VECTOR_STORE_SOME, type, NULL, start_of_run(g, lvalue), vector,
              address_shape(g->shapes, lvalue).stride, bits_on(g));
    else
        scatter(g, lvalue, vector);
}
