/* Asks the runtime, once at the start of a launch, what the vector code needs to know of the
 * allocations. */
#include "ir/walk.h"
#include "passes/cpu/cpu.h"
#include "passes/cpu/vector.h"

static Expr *start_of(const Builder *b, Var *memory) {
    Expr *whole = var_expr(b, memory);
    return memory->type->kind == TYPE_POINTER
               ? whole
               : address_expr(b, index_expr(b, whole, i32_expr(b, 0)));
}

/* `flag` has stood for the answer so far. `second` may be NULL. */
static void ask(const Builder *b, StmtList body, Var *flag, VectorOp question, Expr *first,
                Expr *second) {
    Expr *answer = VECTOR_CALL(b, (VectorCall){.op = question}, flag->type, first, second);
    substitute_var(b, body, flag, add_local(b, flag->name, answer));
}

void ask_about_allocations(Module *module, Kernel *kernel, const PassOptions *options) {
    (void)options;
    StmtList tests = {0}, body = kernel->function->body;
    Builder b = {module, &tests, kernel->function->at};
    FOR_ITEMS(const AliasTest, test, kernel->cpu->alias_tests)
        ask(&b, body, test->are_apart, VECTOR_ARE_APART, start_of(&b, test->one),
            start_of(&b, test->other));
    const SizeTest *size = &kernel->cpu->size_test;
    if (size->are_short)
        ask(&b, body, size->are_short, VECTOR_ARE_SHORT, u64_expr(&b, size->bytes), NULL);
    stmts_splice_front(&kernel->function->body, tests);
}
