/* Folding and affine forms keep the value of seeded random expressions, as C computes it. */
#include "ir/query.h"
#include "passes/analysis/affine.h"

#include <setjmp.h>

#include <cmocka.h>

enum { VARIABLES = 3, TRIALS = 3000 };

typedef struct {
    Builder b;
    uint64_t seed;
    Var *vars[VARIABLES];
    uint32_t values[VARIABLES];
    Map bindings;
} Fixture;

static int set_up(void **state) {
    Arena *arena = arena_create();
    Fixture *f = NEW(arena, Fixture);
    *f = (Fixture){{module_create(arena, NULL, "test")}, 1, .bindings = {arena}};
    for (int i = 0; i < VARIABLES; i++)
        f->vars[i] = new_var(&f->b, "v", scalar_type(&f->b, SCALAR_U32), STORAGE_LOCAL);
    *state = f;
    return 0;
}

static int tear_down(void **state) {
    arena_destroy(((Fixture *)*state)->b.module->arena);
    return 0;
}

static uint32_t draw(Fixture *f) {
    f->seed = f->seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(f->seed >> 32);
}

static void bind_randomly(Fixture *f) {
    for (int i = 0; i < VARIABLES; i++) {
        f->values[i] = draw(f);
        map_put(&f->bindings, f->vars[i], u32_expr(&f->b, f->values[i]));
    }
}

static uint32_t evaluate(const Fixture *f, Expr *expr) {
    const Expr *folded = substitute(&f->b, expr, &f->bindings);
    assert_int_equal(folded->kind, EXPR_INT);
    return (uint32_t)folded->integer.value;
}

typedef struct {
    Expr *expr;
    uint32_t value;
} Sample;

static Sample via(const Fixture *f, Scalar scalar, Expr *operand, uint32_t value) {
    Expr *converted = cast_expr(&f->b, scalar_type(&f->b, scalar), operand);
    return (Sample){cast_expr(&f->b, scalar_type(&f->b, SCALAR_U32), converted), value};
}

static Sample sample(Fixture *f, int depth) {
    const Builder *b = &f->b;
    uint32_t choice = draw(f) % (depth ? 12 : 2), small = draw(f) % 5;
    if (choice == 0)
        return (Sample){u32_expr(b, small), small};
    if (choice == 1)
        return (Sample){var_expr(b, f->vars[small % VARIABLES]), f->values[small % VARIABLES]};
    Sample x = sample(f, depth - 1), y = sample(f, depth - 1);
    switch (choice) {
    case 2:
    case 3:
        return (Sample){binary_expr(b, OP_ADD, x.expr, y.expr), x.value + y.value};
    case 4:
        return (Sample){binary_expr(b, OP_SUB, x.expr, y.expr), x.value - y.value};
    case 5:
        return (Sample){binary_expr(b, OP_MUL, x.expr, y.expr), x.value * y.value};
    case 6:
        return (Sample){binary_expr(b, OP_SHL, x.expr, u32_expr(b, small)), x.value << small};
    case 7:
        return (Sample){unary_expr(b, UNARY_NEGATE, x.expr), -x.value};
    case 8:
        return via(f, SCALAR_I16, x.expr, (uint32_t)(int16_t)x.value);
    case 9:
        return via(f, SCALAR_I64, x.expr, x.value);
    case 10:
        return (Sample){min_expr(b, x.expr, y.expr), x.value < y.value ? x.value : y.value};
    default:
        return via(f, SCALAR_I32,
                   binary_expr(b, OP_DIV, cast_expr(b, scalar_type(b, SCALAR_I32), x.expr),
                               i32_expr(b, (int32_t)small + 1)),
                   (uint32_t)((int32_t)x.value / ((int32_t)small + 1)));
    }
}

static void test_folding_and_affine_forms_keep_values(void **state) {
    Fixture *f = *state;
    for (int trial = 0; trial < TRIALS; trial++) {
        bind_randomly(f);
        Sample s = sample(f, 4);
        assert_int_equal(evaluate(f, s.expr), s.value);
        Affine form = affine_of(&f->b, s.expr, NULL);
        assert_int_equal(evaluate(f, affine_expr(&f->b, &form, s.expr->type)), s.value);
    }
}

static void test_a_stride_is_the_difference_between_neighbours(void **state) {
    Fixture *f = *state;
    int found = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        bind_randomly(f);
        Sample s = sample(f, 3);
        Affine form = affine_of(&f->b, s.expr, NULL);
        int64_t stride;
        if (!affine_stride(&form, f->vars[0], &stride))
            continue;
        found += stride != 0;
        map_put(&f->bindings, f->vars[0], u32_expr(&f->b, f->values[0] + 1));
        assert_int_equal(evaluate(f, s.expr) - s.value, (uint32_t)stride);
    }
    assert_true(found > TRIALS / 20);
}

static void test_a_negated_float_comparison_keeps_its_operator(void **state) {
    const Builder *b = &((Fixture *)*state)->b;
    Expr *x = var_expr(b, new_var(b, "x", scalar_type(b, SCALAR_F32), STORAGE_LOCAL));
    Expr *less = binary_expr(b, OP_LT, x, i32_expr(b, 1));
    const Expr *negated = unary_expr(b, UNARY_NOT, less);
    assert_int_equal(negated->kind, EXPR_UNARY);
    assert_true(expr_equal(negated->unary.operand, less));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_folding_and_affine_forms_keep_values),
        cmocka_unit_test(test_a_stride_is_the_difference_between_neighbours),
        cmocka_unit_test(test_a_negated_float_comparison_keeps_its_operator),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
