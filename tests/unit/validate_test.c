/* The validator accepts what the builder makes, and names each kind of broken IR. */
#include "ir/validate.h"

#include "ir/build.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    Function *function;
    Builder b;
    Expr *i, *x, *p; /* an int, a float and a pointer to int */
} Fixture;

static int set_up(void **state) {
    Arena *arena = arena_create();
    Fixture *f = NEW(arena, Fixture);
    f->b.module = module_create(arena, NULL, "test.cu");
    f->function = module_add_function(f->b.module, "f", scalar_type(&f->b, SCALAR_VOID), f->b.at);
    f->b.list = &f->function->body;
    f->i = add_temporary(&f->b, "i", i32_expr(&f->b, 1));
    f->x = add_temporary(&f->b, "x", float_expr(&f->b, scalar_type(&f->b, SCALAR_F32), 1));
    f->p = add_temporary(&f->b, "p", address_expr(&f->b, f->i));
    *state = f;
    return 0;
}

static int tear_down(void **state) {
    arena_destroy(((Fixture *)*state)->b.module->arena);
    return 0;
}

/* `rule` is a part of the complaint, or NULL if there must be none. */
static void expect_verdict(const Fixture *f, const char *rule) {
    char *text = NULL;
    size_t size = 0;
    FILE *problems = open_memstream(&text, &size);
    bool is_valid = validate_function(f->function, problems);
    fclose(problems);
    assert_int_equal(is_valid, rule == NULL);
    assert_true(rule ? strstr(text, rule) != NULL : size == 0);
    free(text);
}

static Expr *atomic_add(const Fixture *f) {
    ExprVector arguments = {0};
    PUSH(f->b.module->arena, arguments, f->p);
    PUSH(f->b.module->arena, arguments, f->i);
    return builtin_expr(&f->b, builtin_for(BUILTIN_ATOMIC_ADD), f->i->type, arguments);
}

static void accepts_built_code(void **state) {
    Fixture *f = *state;
    Label *end = new_label(&f->b, "end");
    Stmt *loop = add_loop(&f->b, binary_expr(&f->b, OP_LT, f->i, f->x));
    Builder body = builder_into(&f->b, &loop->body);
    add_update(&body, deref_expr(&f->b, f->p), OP_ADD, f->x);
    add_call(&body, f->i, atomic_add(f));
    add_stmt(&body, STMT_CONTINUE);
    add_goto(&body, end);
    add_label(&f->b, end);
    expect_verdict(f, NULL);
}

static void rejects_mixed_operands(void **state) {
    Fixture *f = *state;
    Expr *sum = binary_expr(&f->b, OP_ADD, f->i, f->i);
    sum->binary.right = f->x;
    add_assign(&f->b, f->i, sum);
    expect_verdict(f, "both operands");
}

static void rejects_missing_conversion(void **state) {
    Fixture *f = *state;
    add_assign(&f->b, f->i, f->i)->assign.value = f->x;
    expect_verdict(f, "its target's type");
}

static void rejects_store_to_value(void **state) {
    Fixture *f = *state;
    add_assign(&f->b, binary_expr(&f->b, OP_MUL, f->i, f->i), f->i);
    expect_verdict(f, "a target is an lvalue");
}

static void rejects_address_of_value(void **state) {
    Fixture *f = *state;
    add_assign(&f->b, f->p, address_expr(&f->b, i32_expr(&f->b, 1)));
    expect_verdict(f, "only an lvalue");
}

static void rejects_effect_in_expression(void **state) {
    Fixture *f = *state;
    add_assign(&f->b, f->i, atomic_add(f));
    expect_verdict(f, "a call with effects");
}

static void rejects_wrong_argument_count(void **state) {
    Fixture *f = *state;
    add_call(&f->b, NULL, call_expr(&f->b, f->function, atomic_add(f)->call.arguments));
    expect_verdict(f, "an argument for each");
}

static void rejects_goto_without_label(void **state) {
    Fixture *f = *state;
    add_goto(&f->b, new_label(&f->b, "nowhere"));
    expect_verdict(f, "a goto has its label");
}

static void rejects_break_from_step(void **state) {
    Fixture *f = *state;
    Builder step = builder_into(&f->b, &add_loop(&f->b, NULL)->loop.step);
    add_stmt(&step, STMT_BREAK);
    expect_verdict(f, "a break is in");
}

static void rejects_wrong_return(void **state) {
    Fixture *f = *state;
    add_return(&f->b, f->i);
    expect_verdict(f, "result type");
}

static void rejects_shared_statement(void **state) {
    Fixture *f = *state;
    Stmt *branch = add_if(&f->b, f->i);
    Builder then = builder_into(&f->b, &branch->body);
    add_barrier(&then);
    branch->branch.otherwise = branch->body;
    expect_verdict(f, "in one list");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(accepts_built_code),           TEST(rejects_mixed_operands),
        TEST(rejects_missing_conversion),   TEST(rejects_store_to_value),
        TEST(rejects_address_of_value),     TEST(rejects_effect_in_expression),
        TEST(rejects_wrong_argument_count), TEST(rejects_goto_without_label),
        TEST(rejects_break_from_step),      TEST(rejects_wrong_return),
        TEST(rejects_shared_statement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
