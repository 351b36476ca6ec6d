/* The shape of an expression, from those of its variables. */
#include "passes/cpu/shapes.h"

#include "ir/query.h"
#include "passes/analysis/affine.h"
#include "passes/analysis/definitions.h"
#include "passes/analysis/integers.h"

enum { ALL_ZEROS = 64 };

static const Shape VARYING = {SHAPE_VARYING};

/* The range is that of every lane, and the residue is lane 0's. */
static IntegerFacts facts_of(const Shapes *s, Shape shape) {
    Range any = type_range(scalar_type(&s->b, SCALAR_I64));
    return (IntegerFacts){shape.limit ? (Range){0, shape.limit - 1} : any, {shape.zeros}};
}

static Shape with_facts(Shape shape, IntegerFacts facts) {
    shape.zeros = known_zeros(facts.residue);
    shape.limit = range_within(facts.range, (Range){0, INT32_MAX - 1}) ? facts.range.high + 1 : 0;
    return shape;
}

/* `shape`, with the range and the residue of `left OP right`. */
static Shape with_result(const Shapes *s, Shape shape, BinaryOp op, Shape left,
                         IntegerFacts right) {
    return with_facts(shape,
                      exact_result(op, facts_of(s, left), right, scalar_type(&s->b, SCALAR_I64)));
}

static Expr *stride_of(const Shapes *s, Shape shape) {
    return shape.stride ? shape.stride : i64_expr(&s->b, 0);
}

/* A stride, or a factor of one, counts modulo its type's range. The nearest to zero is taken. */
static Expr *as_stride(const Shapes *s, Expr *value, const Type *type) {
    Type *same_size = type_integer(&s->b.module->types, type->size, true);
    return cast_expr(&s->b, scalar_type(&s->b, SCALAR_I64), cast_expr(&s->b, same_size, value));
}

static Shape settled(const Shapes *s, Shape shape, const Type *type) {
    if (shape.kind == SHAPE_VARYING)
        return VARYING;
    if (shape.kind == SHAPE_UNIFORM) {
        shape.stride = NULL;
    } else if (shape.stride->kind == EXPR_INT) {
        shape.stride = as_stride(s, shape.stride, type);
        if (expr_is_int(shape.stride, 0))
            return shape.kind == SHAPE_LINEAR ? (Shape){SHAPE_UNIFORM} : VARYING;
    }
    return shape;
}

Shape *var_shape(Shapes *s, const Var *var) {
    Shape *shape = map_get(&s->by_var, var);
    if (shape)
        return shape;
    shape = MAP_ENTRY(&s->by_var, var, Shape);
    for (int axis = 0; axis < AXES; axis++)
        if (var == s->b.module->block_size[axis] || var == s->b.module->thread_index[axis])
            shape->limit = CUDA_MAX_THREADS + 1;
    if (expr_is_var(s->row, var)) {
        shape->zeros = (unsigned)__builtin_ctz(s->lanes);
        shape->assumes = ASSUMES_WHOLE_GANGS;
    }
    return shape;
}

static Shape constant_shape(int64_t value) {
    return with_facts((Shape){SHAPE_UNIFORM}, integer_between(value, value));
}

Shape join_shapes(Shape one, Shape other) {
    if (one.kind == SHAPE_VARYING || other.kind == SHAPE_VARYING || !one.stride != !other.stride ||
        (one.stride && !expr_equal(one.stride, other.stride)))
        return VARYING;
    return (Shape){one.kind > other.kind ? one.kind : other.kind, one.stride,
                   one.zeros < other.zeros ? one.zeros : other.zeros,
                   other.limit && other.limit <= one.limit ? one.limit : 0,
                   one.assumes | other.assumes};
}

static Shape sum_shape(const Shapes *s, BinaryOp op, Shape left, Shape right, const Type *type) {
    if (left.kind == SHAPE_VARYING || right.kind == SHAPE_VARYING)
        return VARYING;
    Shape sum = {left.kind > right.kind ? left.kind : right.kind,
                 binary_expr(&s->b, op, stride_of(s, left), stride_of(s, right)),
                 .assumes = left.assumes | right.assumes};
    return settled(s, with_result(s, sum, op, left, facts_of(s, right)), type);
}

/* Whether it has one value all through the gang's code, and can be evaluated anywhere there. */
static bool is_fixed(const Shapes *s, Expr *expr) {
    return !may_fault(expr) && !(expr_effects(expr) & ~EFFECT_PER_THREAD) &&
           keeps_one_value(s->flow, expr);
}

static bool is_block_start(const Shapes *s, Expr *index, Expr *size) {
    size = low_part(size, sizeof(int32_t));
    return expr_is_var(low_part(index, sizeof(int32_t)), s->b.module->block_index[0]) &&
           (s->row->kind == EXPR_INT ? expr_is_int(size, s->row->integer.value)
                                     : expr_equal(size, s->row));
}

/* `by` is the shape of `factor`, and is uniform. */
static Shape product_shape(const Shapes *s, Shape shape, Expr *factor, Shape by, const Type *type) {
    if (shape.kind == SHAPE_VARYING || (shape.stride && !is_fixed(s, factor)))
        return VARYING;
    if (shape.stride)
        shape.stride = binary_expr(&s->b, OP_MUL, shape.stride, as_stride(s, factor, type));
    shape.assumes |= by.assumes;
    return settled(s, with_result(s, shape, OP_MUL, shape, facts_of(s, by)), type);
}

static Shape scaled(const Shapes *s, Shape shape, int64_t factor, const Type *type) {
    return product_shape(s, shape, i64_expr(&s->b, factor), constant_shape(factor), type);
}

/* The low bits in which the lanes of a linear value differ, if no carry leaves them; else -1. */
static int lane_bits(const Shapes *s, Shape shape) {
    if (shape.kind != SHAPE_LINEAR || shape.stride->kind != EXPR_INT ||
        shape.stride->integer.value < 0 || shape.stride->integer.value > UINT16_MAX)
        return -1;
    int bits = ALL_ZEROS - __builtin_clzll(shape.stride->integer.value * (s->lanes - 1));
    return (unsigned)bits <= shape.zeros ? bits : -1;
}

/* `x >> count` and `x & mask`, such as a warp's number and a thread's lane in it. */
static Shape field_shape(Shapes *s, BinaryOp op, Shape shape, uint64_t operand) {
    int bits = shape.kind == SHAPE_UNIFORM ? 0 : lane_bits(s, shape);
    if (bits < 0)
        return VARYING;
    uint64_t low = ((uint64_t)1 << bits) - 1, kept = op == OP_AND ? operand & low : 0;
    if (op == OP_SHR ? operand < (uint64_t)bits : kept && kept != low)
        return VARYING;
    s->assumed |= bits ? shape.assumes : 0;
    Shape field = kept ? shape : (Shape){SHAPE_UNIFORM, .assumes = shape.assumes};
    return with_result(s, field, op, shape, integer_between((int64_t)operand, (int64_t)operand));
}

/* `x | y`, where the uniform `y` has none of the bits in which the lanes of `x` differ. */
static Shape joined_shape(Shapes *s, Shape x, Shape y) {
    int bits = lane_bits(s, x);
    if (bits < 0 || (unsigned)bits > y.zeros)
        return VARYING;
    x.assumes |= y.assumes;
    s->assumed |= x.assumes;
    return with_result(s, x, OP_OR, x, facts_of(s, y));
}

static Shape constant_operation(Shapes *s, const Expr *expr, Shape left, uint64_t constant) {
    BinaryOp op = expr->binary.op;
    bool is_count = constant < 8 * expr->type->size - 1;
    bool is_power = constant && !(constant & (constant - 1)) && constant <= INT32_MAX &&
                    (!expr->type->is_signed || left.limit);
    if (op == OP_SHL && is_count)
        return scaled(s, left, (int64_t)1 << constant, expr->type);
    if (op == OP_AND || (op == OP_SHR && is_count))
        return field_shape(s, op, left, constant);
    if (op == OP_DIV && is_power)
        return field_shape(s, OP_SHR, left, (uint64_t)__builtin_ctzll(constant));
    if (op == OP_REM && is_power)
        return field_shape(s, OP_AND, left, constant - 1);
    return left.kind == SHAPE_UNIFORM ? (Shape){SHAPE_UNIFORM} : VARYING;
}

static Shape moved(const Shapes *s, Shape address, BinaryOp op, Shape index, uint64_t size) {
    Type *type = scalar_type(&s->b, SCALAR_I64);
    Shape sum = sum_shape(s, op, address, scaled(s, index, (int64_t)size, type), type);
    return (Shape){sum.kind == SHAPE_LINEAR ? SHAPE_ADDRESS : sum.kind, sum.stride};
}

static void note_wrapping(Shapes *s, uint64_t size) {
    if (size && (!s->wrapping_size || size < s->wrapping_size))
        s->wrapping_size = size;
}

/* An index's stride is exact within its own width only. `base` is a pointer or an array. */
static Shape index_shape(Shapes *s, Expr *index, const Type *base) {
    Shape shape = shape_of(s, index);
    if (!shape.stride)
        return shape;
    bool is_bounded = shape.limit && !(shape.assumes & ASSUMES_SMALL_GRID);
    bool may_wrap = shape.kind == SHAPE_ADDRESS || (index->type->size < 8 && !is_bounded);
    bool is_short = base->kind == TYPE_ARRAY && base->length > 1 && base->length < SHORT_ARRAY;
    if (may_wrap && !is_short)
        note_wrapping(s, base->element->size);
    shape.kind = SHAPE_ADDRESS;
    shape.stride = as_stride(s, shape.stride, index->type);
    return shape;
}

static Shape binary_shape(Shapes *s, Expr *expr) {
    BinaryOp op = expr->binary.op;
    Expr *l = expr->binary.left, *r = expr->binary.right;
    if (expr->type->kind == TYPE_POINTER)
        return moved(s, shape_of(s, l), op, index_shape(s, r, expr->type),
                     expr->type->element->size);
    Shape left = shape_of(s, l), right = shape_of(s, r);
    if (expr->type->kind == TYPE_INT && l->type->kind == TYPE_INT) {
        if (op == OP_ADD || op == OP_SUB)
            return sum_shape(s, op, left, right, expr->type);
        if (op == OP_MUL && (is_block_start(s, l, r) || is_block_start(s, r, l)))
            return (Shape){SHAPE_UNIFORM, NULL, left.zeros + right.zeros, SMALL_GRID,
                           left.assumes | right.assumes | ASSUMES_SMALL_GRID};
        if (op == OP_MUL && right.kind == SHAPE_UNIFORM)
            return product_shape(s, left, r, right, expr->type);
        if (op == OP_MUL && left.kind == SHAPE_UNIFORM)
            return product_shape(s, right, l, left, expr->type);
        if (op == OP_OR && (left.kind == SHAPE_UNIFORM) != (right.kind == SHAPE_UNIFORM))
            return left.kind == SHAPE_UNIFORM ? joined_shape(s, right, left)
                                              : joined_shape(s, left, right);
        if (r->kind == EXPR_INT)
            return constant_operation(s, expr, left, (uint64_t)r->integer.value);
    }
    return left.kind == SHAPE_UNIFORM && right.kind == SHAPE_UNIFORM ? (Shape){SHAPE_UNIFORM}
                                                                     : VARYING;
}

static bool is_word(const Type *type) {
    return (type->kind == TYPE_INT || type->kind == TYPE_POINTER) && type->size >= 4;
}

static Shape cast_shape(Shapes *s, Expr *cast) {
    Expr *from = cast->unary.operand;
    Shape shape = shape_of(s, from);
    if (!is_word(cast->type) || !is_word(from->type))
        return shape.kind == SHAPE_UNIFORM ? (Shape){SHAPE_UNIFORM} : VARYING;
    if (!shape.stride)
        return shape;
    if (cast->type->size > from->type->size) {
        shape.stride = as_stride(s, shape.stride, from->type);
        if (shape.kind == SHAPE_LINEAR && shape.limit)
            s->assumed |= shape.assumes & ASSUMES_SMALL_GRID;
        else
            shape = (Shape){SHAPE_ADDRESS, shape.stride};
    }
    if (cast->type->kind == TYPE_POINTER && from->type->kind != TYPE_POINTER)
        note_wrapping(s, 1);
    if (cast->type->kind == TYPE_POINTER)
        shape = (Shape){SHAPE_ADDRESS, shape.stride};
    return settled(s, shape, cast->type);
}

/* The whole gang takes one side, so what the sides have in common holds. */
static Shape choice_shape(Shapes *s, Expr *choice) {
    if (!is_uniform(s, choice->select.condition))
        return VARYING;
    Shape shape =
        join_shapes(shape_of(s, choice->select.then), shape_of(s, choice->select.otherwise));
    return shape.kind == SHAPE_ADDRESS ? VARYING : shape;
}

Shape address_shape(Shapes *s, Expr *lvalue) {
    if (lvalue->kind == EXPR_VAR)
        return (Shape){SHAPE_UNIFORM};
    if (lvalue->kind == EXPR_MEMBER)
        return address_shape(s, lvalue->member.base);
    if (lvalue->kind != EXPR_INDEX)
        return is_uniform(s, lvalue) ? (Shape){SHAPE_UNIFORM} : VARYING;
    Expr *base = lvalue->index.base;
    Shape start = base->type->kind == TYPE_POINTER ? shape_of(s, base) : address_shape(s, base);
    return moved(s, start, OP_ADD, index_shape(s, lvalue->index.index, base->type),
                 lvalue->type->size);
}

Shape shape_of(Shapes *s, Expr *expr) {
    if (expr->kind == EXPR_INT)
        return constant_shape(expr->integer.value);
    if (expr->kind == EXPR_VAR)
        return *var_shape(s, expr->var);
    if (expr->kind == EXPR_BINARY)
        return binary_shape(s, expr);
    if (expr->kind == EXPR_CAST)
        return cast_shape(s, expr);
    if (expr->kind == EXPR_SELECT)
        return choice_shape(s, expr);
    if (expr->kind == EXPR_ADDRESS)
        return address_shape(s, expr->unary.operand);
    if (expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER)
        return reach_of(s, expr) == REACH_ONE ? (Shape){SHAPE_UNIFORM} : VARYING;
    if (expr->kind == EXPR_UNARY && expr->unary.op == UNARY_NEGATE && expr->type->kind == TYPE_INT)
        return scaled(s, shape_of(s, expr->unary.operand), -1, expr->type);
    for (size_t i = 0, count = expr_operand_count(expr); i < count; i++)
        if (!is_uniform(s, expr_operand(expr, i)))
            return VARYING;
    return (Shape){SHAPE_UNIFORM};
}

bool is_uniform(Shapes *s, Expr *expr) {
    return shape_of(s, expr).kind == SHAPE_UNIFORM;
}

Reach reach_of(Shapes *s, Expr *lvalue) {
    Shape shape = address_shape(s, lvalue);
    if (!shape.stride)
        return shape.kind == SHAPE_UNIFORM ? REACH_ONE : REACH_SCATTERED;
    return expr_is_int(shape.stride, (int64_t)lvalue->type->size) ? REACH_ADJACENT : REACH_STRIDED;
}

/* A pointer variable's own index is no longer in sight. */
bool may_wrap_round(Shapes *s, Expr *lvalue) {
    uint64_t known = s->wrapping_size;
    s->wrapping_size = 0;
    address_shape(s, lvalue);
    const Var *root = access_root(lvalue);
    bool may_wrap = s->wrapping_size || !root || var_shape(s, root)->kind != SHAPE_UNIFORM;
    note_wrapping(s, known);
    return may_wrap;
}
