/* Turns what a design assumes into code that checks it, in the order of assumed_facts. */
#include "ir/query.h"
#include "passes/hls/launch/launch.h"
#include "passes/threads/grid/grid.h"

/* The addresses that a launch can reach through a pointer. It is empty if start >= end. */
typedef struct {
    Expr *start, *end;
} Span;

typedef struct {
    Builder b;
    const Kernel *kernel;
    Map values;      /* Var, or Expr of the kernel's => the Expr that stands for it here */
    Map elements;    /* pointer => the Span of its footprint, in elements */
    Map spans;       /* pointer => Span */
    Map arrays;      /* unbounded pointer => the Span of its whole array */
    ExprVector seen; /* the kernel's subexpressions, no two of them equal */
    Map shared;      /* those that occur more than once */
    Expr *wraps;     /* whether a subscript so far does not fit an int */
    int32_t code;    /* of the next fact */
} Checker;

/* The first that was seen of the expressions that equal it. */
static Expr *original(const Checker *c, Expr *expr) {
    FOR_EACH(Expr, seen, c->seen)
        if (expr_equal(seen, expr))
            return seen;
    return NULL;
}

static bool find_shared(Expr *expr, void *context) {
    Checker *c = context;
    Expr *earlier = original(c, expr);
    if (earlier)
        set_add(&c->shared, earlier);
    else
        PUSH(c->b.module->arena, c->seen, expr);
    return !earlier;
}

static Checker new_checker(Builder b, const Kernel *kernel) {
    Module *module = b.module;
    Map map = {module->arena};
    Checker c = {b, kernel, map, map, map, map, .shared = map, .code = FIRST_FACT};
    for (int axis = 0; axis < AXES; axis++) {
        map_put(&c.values, module->block_size[axis], axis_expr(&b, module->launch.block, axis));
        map_put(&c.values, module->grid_size[axis], axis_expr(&b, module->launch.grid, axis));
    }
    return c;
}

static void survey(Checker *c, Expr *expr) {
    visit_expr(expr, (Visitor){NULL, find_shared, c});
}

/* A check sees launches that the kernel was never meant for, so none may be undefined in C. */
static Expr *defined_operation(const Builder *b, Expr *expr, Expr **operands) {
    bool is_negation = expr->kind == EXPR_UNARY && expr->unary.op == UNARY_NEGATE;
    BinaryOp op = expr->kind == EXPR_BINARY ? expr->binary.op : OP_NONE;
    if (expr->type->kind != TYPE_INT)
        return rebuild_expr(b, expr, operands);
    if ((op == OP_DIV || op == OP_REM) && operands[1]->kind != EXPR_INT) {
        Expr *is_zero = binary_expr(b, OP_EQ, operands[1], zero_expr(b, expr->type));
        return select_expr(b, is_zero, int_expr(b, expr->type, -1),
                           rebuild_expr(b, expr, operands));
    }
    if (is_negation || op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_SHL)
        for (size_t i = 0; i < expr_operand_count(expr); i++)
            operands[i] = cast_expr(b, unsigned_like(b, expr->type), operands[i]);
    return cast_expr(b, expr->type, rebuild_expr(b, expr, operands));
}

static bool is_trivial(const Expr *expr) {
    if (expr->kind == EXPR_CAST)
        return is_trivial(expr->unary.operand);
    return expr->kind == EXPR_INT || expr->kind == EXPR_VAR || expr->kind == EXPR_MEMBER;
}

/* Common subexpressions go into locals. Constants lose their names, which headers do not define. */
static Expr *lowered(Checker *c, Expr *expr) {
    expr = original(c, expr);
    Expr *known = map_get(&c->values, expr->kind == EXPR_VAR ? (void *)expr->var : (void *)expr);
    if (known)
        return known;
    if (expr->kind == EXPR_INT)
        return int_expr(&c->b, expr->type, expr->integer.value);
    size_t count = expr_operand_count(expr);
    Expr **operands = NEW_ARRAY(c->b.module->arena, Expr *, count);
    for (size_t i = 0; i < count; i++)
        operands[i] = lowered(c, expr_operand(expr, i));
    Expr *value = count ? defined_operation(&c->b, expr, operands) : expr;
    if (set_has(&c->shared, expr) && !is_trivial(value))
        value = add_temporary(&c->b, "term", value);
    map_put(&c->values, expr, value);
    return value;
}

static void return_if(const Checker *c, Expr *condition, int32_t code) {
    if (expr_is_int(condition, 0))
        return;
    Builder inner = builder_into(&c->b, &add_if(&c->b, condition)->body);
    add_return(&inner, i32_expr(&c->b, code));
}

static void check_scalars(Checker *c) {
    const HlsKernel *hls = c->kernel->hls;
    for (size_t i = 0; i < hls->assumptions.count; i++)
        survey(c, hls->assumptions.at[i].holds);
    for (size_t i = 0; i < hls->assumptions.count; i++)
        return_if(c, unary_expr(&c->b, UNARY_NOT, lowered(c, hls->assumptions.at[i].holds)),
                  c->code++);
}

void check_assumptions(const Builder *b, const Kernel *kernel) {
    Checker c = new_checker(*b, kernel);
    check_scalars(&c);
}

static bool is_word(const Expr *expr) {
    return expr->type->kind == TYPE_INT && expr->type->size >= sizeof(int32_t);
}

/* A sum of products, in 64 bits. */
static Expr *unwrapped(Checker *c, Expr *expr) {
    if (expr->kind == EXPR_CAST && is_word(expr) && is_word(expr->unary.operand))
        return unwrapped(c, expr->unary.operand);
    if (is_word(expr) && expr_is_operator(expr, OP_ADD, OP_MUL)) {
        Expr *left = unwrapped(c, expr->binary.left);
        return binary_expr(&c->b, expr->binary.op, left, unwrapped(c, expr->binary.right));
    }
    return cast_expr(&c->b, scalar_type(&c->b, SCALAR_U64), lowered(c, expr));
}

/* An end of a footprint is a choice among subscripts, each of which must fit an int. */
static Expr *checked_subscript(Checker *c, Expr *expr, const char *name) {
    const Builder *b = &c->b;
    if (expr->kind == EXPR_SELECT) {
        Expr *test = expr->select.condition;
        Expr *then = checked_subscript(c, expr->select.then, name);
        Expr *otherwise = checked_subscript(c, expr->select.otherwise, name);
        bool is_extreme = expr_is_operator(test, OP_LT, OP_GE) &&
                          expr_equal(test->binary.left, expr->select.then) &&
                          expr_equal(test->binary.right, expr->select.otherwise);
        test = is_extreme ? binary_expr(b, test->binary.op, then, otherwise) : lowered(c, test);
        return add_temporary(b, name, select_expr(b, test, then, otherwise));
    }
    Expr *exact = cast_expr(b, scalar_type(b, SCALAR_I64), unwrapped(c, expr));
    if (is_trivial(expr) && without_casts(expr)->type->scalar == SCALAR_I32)
        return exact;
    exact = exact->kind == EXPR_INT ? exact : add_temporary(b, name, exact);
    Expr *differs = binary_expr(b, OP_NE, exact, cast_expr(b, expr->type, exact));
    c->wraps = binary_expr(b, OP_LOGICAL_OR, c->wraps, differs);
    return exact;
}

static const char *name_after(const Checker *c, const Var *pointer, const char *suffix) {
    return arena_printf(c->b.module->arena, "%s_%s", pointer->name, suffix);
}

/* A design works out subscripts as ints. Hardware leaves this check to its host, since it would
 * cost multipliers. */
static void check_subscripts(Checker *c) {
    const Builder *b = &c->b;
    const HlsKernel *hls = c->kernel->hls;
    c->wraps = bool_expr(b, false);
    for (size_t i = 0; i < hls->footprints.count; i++) {
        Footprint reach = hls->footprints.at[i];
        Expr *first = checked_subscript(c, reach.first, name_after(c, reach.pointer, "first"));
        Expr *last = checked_subscript(c, reach.last, name_after(c, reach.pointer, "last"));
        Expr *is_negative = binary_expr(b, OP_LT, first, zero_expr(b, first->type));
        if (reach.is_unsigned)
            c->wraps = binary_expr(b, OP_LOGICAL_OR, c->wraps, is_negative);
        *MAP_ENTRY(&c->elements, reach.pointer, Span) =
            (Span){first, binary_expr(b, OP_ADD, last, i32_expr(b, 1))};
    }
    if (hls->footprints.count)
        return_if(c, c->wraps, c->code++);
}

static Expr *is_misaligned(const Builder *b, Expr *address, uint64_t bytes) {
    return binary_expr(b, OP_NE, binary_expr(b, OP_REM, address, u64_expr(b, bytes)),
                       u64_expr(b, 0));
}

static Expr *address_of_element(Checker *c, const Var *pointer, Expr *index, const char *limit) {
    const Builder *b = &c->b;
    Expr *offset = binary_expr(b, OP_MUL, cast_expr(b, scalar_type(b, SCALAR_U64), index),
                               u64_expr(b, pointer->type->element->size));
    Expr *address = binary_expr(b, OP_ADD, map_get(&c->values, pointer), offset);
    return is_trivial(address) ? address : add_temporary(b, name_after(c, pointer, limit), address);
}

static Span footprint_of(Checker *c, const Var *pointer) {
    Span *span = map_get(&c->spans, pointer);
    if (span)
        return *span;
    const Span *known = map_get(&c->elements, pointer);
    Span reach =
        known ? *known : (Span){u64_expr(&c->b, 0), u64_expr(&c->b, pointer->type->length)};
    span = NEW(c->b.module->arena, Span);
    span->start = address_of_element(c, pointer, reach.start, "start");
    span->end = address_of_element(c, pointer, reach.end, "end");
    map_put(&c->spans, pointer, span);
    return *span;
}

static Span span_of(Checker *c, const Var *pointer) {
    return is_bounded(c->kernel, pointer) ? footprint_of(c, pointer)
                                          : *(Span *)map_get(&c->arrays, pointer);
}

static Expr *and_below(const Builder *b, Expr *so_far, Expr *low, Expr *high) {
    return binary_expr(b, OP_LOGICAL_AND, so_far, binary_expr(b, OP_LT, low, high));
}

static Expr *overlap(const Builder *b, Span one, Span other) {
    Expr *meet = and_below(b, binary_expr(b, OP_LT, one.start, other.end), other.start, one.end);
    return and_below(b, and_below(b, meet, one.start, one.end), other.start, other.end);
}

static void check_pointers(Checker *c, CheckKind kind) {
    const Kernel *kernel = c->kernel;
    for (size_t i = 0; i < kernel->function->parameters.count; i++) {
        const Var *port = kernel->function->parameters.at[i];
        Expr *address = map_get(&c->values, port);
        if (assumed_alignment(kernel, port))
            return_if(c, is_misaligned(&c->b, address, assumed_alignment(kernel, port)), c->code++);
        else if (kind == CHECK_FOR_HARDWARE && widened_alignment(port) > 1)
            return_if(c, is_misaligned(&c->b, address, widened_alignment(port)),
                      LAUNCH_BAD_ALIGNMENT);
    }
    for (size_t i = 0; i < kernel->hls->apart.count; i++, c->code++) {
        PointerPair pair = kernel->hls->apart.at[i];
        if (kind == CHECK_FOR_C &&
            !(is_bounded(kernel, pair.one) && is_bounded(kernel, pair.other)))
            continue;
        Span one = span_of(c, pair.one);
        return_if(c, overlap(&c->b, one, span_of(c, pair.other)), c->code);
    }
}

/* An array whose end is not known ends at UINT64_MAX. */
static void check_guesses(Checker *c) {
    const Builder *b = &c->b;
    FOR_ITEMS(Footprint, footprint, c->kernel->hls->footprints) {
        const Span *array = footprint->is_guessed ? map_get(&c->arrays, footprint->pointer) : NULL;
        if (!array)
            continue;
        const Span *elements = map_get(&c->elements, footprint->pointer);
        Span read = footprint_of(c, footprint->pointer);
        Expr *is_within =
            and_below(b, binary_expr(b, OP_LE, array->start, read.start), read.start, read.end);
        is_within =
            binary_expr(b, OP_LOGICAL_AND, is_within, binary_expr(b, OP_LE, read.end, array->end));
        is_within = and_below(b, is_within, array->end, u64_expr(b, UINT64_MAX));
        return_if(c,
                  and_below(b, unary_expr(b, UNARY_NOT, is_within), elements->start, elements->end),
                  c->code++);
    }
}

/* Whether the C, which reads whole words, may read outside the elements that the kernel does. */
static Expr *reads_beyond(Checker *c) {
    const Builder *b = &c->b;
    Expr *beyond = bool_expr(b, false);
    for (size_t i = 0; i < c->kernel->function->parameters.count; i++) {
        const Var *port = c->kernel->function->parameters.at[i];
        if (!port_word_bytes(port))
            continue;
        if (!is_bounded(c->kernel, port))
            return bool_expr(b, true);
        Span span = span_of(c, port);
        if (span.start != map_get(&c->values, port))
            beyond = binary_expr(b, OP_LOGICAL_OR, beyond,
                                 is_misaligned(b, span.start, port_word_bytes(port)));
        beyond = binary_expr(b, OP_LOGICAL_OR, beyond,
                             is_misaligned(b, span.end, port_word_bytes(port)));
    }
    return beyond;
}

static Expr *add_parameter(const Checker *c, Function *check, const char *name, Type *type) {
    Var *parameter = new_var(&c->b, name, type, STORAGE_PARAMETER);
    PUSH(c->b.module->arena, check->parameters, parameter);
    return var_expr(&c->b, parameter);
}

static void add_parameters(Checker *c, Function *check, CheckKind kind) {
    Module *module = c->b.module;
    Type *address = scalar_type(&c->b, SCALAR_U64);
    for (size_t i = 0; i < c->kernel->entry->parameters.count; i++) {
        Var *var = c->kernel->entry->parameters.at[i];
        if (var == module->launch.grid || var == module->launch.block ||
            var == module->launch.shared_bytes)
            PUSH(module->arena, check->parameters, var);
        else
            map_put(&c->values, var,
                    add_parameter(c, check, var->name, var->type->element ? address : var->type));
    }
    VarVector unbounded = unbounded_pointers(module->arena, c->kernel);
    for (size_t i = 0; kind != CHECK_FOR_C && i < unbounded.count; i++) {
        Span *span = NEW(module->arena, Span);
        span->start = add_parameter(c, check, name_after(c, unbounded.at[i], "start"), address);
        span->end = add_parameter(c, check, name_after(c, unbounded.at[i], "end"), address);
        map_put(&c->arrays, unbounded.at[i], span);
    }
}

static Expr *is_unsafe_in_software(Checker *c, Function *check, CheckKind kind) {
    const Builder *b = &c->b;
    if (kind == CHECK_FOR_HARDWARE)
        return bool_expr(b, false);
    if (kind == CHECK_FOR_C)
        return unbounded_pointers(b->module->arena, c->kernel).count ? bool_expr(b, true)
                                                                     : reads_beyond(c);
    Expr *are_padded = add_parameter(c, check, "are_padded", scalar_type(b, SCALAR_BOOL));
    return binary_expr(b, OP_LOGICAL_AND, reads_beyond(c), unary_expr(b, UNARY_NOT, are_padded));
}

Function *make_launch_check(Module *module, const Kernel *kernel, CheckKind kind) {
    Arena *arena = module->arena;
    Function *check = NEW(arena, Function);
    Checker c = new_checker((Builder){module, &check->body, kernel->entry->at}, kernel);
    *check = (Function){.name = arena_printf(arena, "%s_assumptions", kernel->entry->name),
                        .role = ROLE_ENTRY,
                        .at = c.b.at,
                        .result = kernel->entry->result};
    add_parameters(&c, check, kind);
    for (size_t i = 0; i < kernel->hls->footprints.count; i++) {
        survey(&c, kernel->hls->footprints.at[i].first);
        survey(&c, kernel->hls->footprints.at[i].last);
    }
    check_launch(&c.b, kernel);
    check_scalars(&c);
    check_subscripts(&c);
    check_pointers(&c, kind);
    check_guesses(&c);
    Expr *is_unsafe = is_unsafe_in_software(&c, check, kind);
    if (is_unsafe->kind != EXPR_INT)
        return_if(&c, is_unsafe, UNSAFE_IN_SOFTWARE);
    add_return(&c.b, i32_expr(&c.b, expr_is_int(is_unsafe, 1) ? UNSAFE_IN_SOFTWARE : LAUNCH_OK));
    return check;
}

/* The builder folds constants. A condition that does not fold is taken to hold. */
int evaluate_check(Module *module, const Function *check, ExprVector arguments) {
    Builder b = {module};
    Map values = {module->arena};
    for (size_t i = 0; i < arguments.count; i++)
        map_put(&values, check->parameters.at[i], arguments.at[i]);
    FOR_STMTS(stmt, check->body) {
        if (stmt->kind == STMT_DECLARE)
            map_put(&values, stmt->declare.var, substitute(&b, stmt->declare.value, &values));
        else if (stmt->kind == STMT_IF &&
                 !expr_is_int(substitute(&b, stmt->branch.condition, &values), 0))
            return (int)stmt->body.first->value->integer.value;
    }
    return (int)check->body.last->value->integer.value;
}
