/* Finds constants. clang evaluates scalars for us; an object's initializer is run here, as IR, on
 * a model of memory in which a pointer is an object's number and an offset. */
#include "translator/import/importer.h"

#include <string.h>

enum { MAX_STEPS = 1 << 20, MAX_CALL_DEPTH = 256, MAX_OBJECT_BYTES = 1 << 24, OFFSET_BITS = 32 };

Expr *evaluated(Frame *f, CXCursor cursor) {
    Type *type = type_for(f, cursor);
    CXEvalResult result = type_is_arithmetic(type) ? clang_Cursor_Evaluate(cursor) : NULL;
    if (!result)
        return NULL;
    CXEvalResultKind kind = clang_EvalResult_getKind(result);
    Expr *value = NULL;
    if (kind == CXEval_Int && type_is_integer(type))
        value = int_expr(&f->b, type, clang_EvalResult_getAsLongLong(result));
    else if (kind == CXEval_Float && type->kind == TYPE_FLOAT)
        value = float_expr(&f->b, type, clang_EvalResult_getAsDouble(result));
    clang_EvalResult_dispose(result);
    return value;
}

bool is_constant_tree(const Expr *expr) {
    if (expr->kind != EXPR_AGGREGATE)
        return expr->kind == EXPR_INT || expr->kind == EXPR_FLOAT || expr->kind == EXPR_STRING;
    for (size_t i = 0; i < expr->items.count; i++)
        if (!is_constant_tree(expr->items.at[i]))
            return false;
    return true;
}

typedef struct {
    unsigned char *bytes;
    uint64_t size;
} Object;

typedef struct {
    Builder b; /* into an arena that ends with the run */
    jmp_buf failure;
    VECTOR(Object) objects;
    Map addresses; /* of the running function's variables */
    Map tables;
    uint64_t result;
    unsigned steps, depth;
} Machine;

typedef enum { FLOW_NEXT, FLOW_BREAK, FLOW_CONTINUE, FLOW_RETURN } Flow;

static void require(Machine *m, bool condition) {
    if (!condition)
        longjmp(m->failure, 1);
}

static uint64_t allocate(Machine *m, const Type *type) {
    m->steps += (unsigned)(type->size / 64);
    require(m, type->size <= MAX_OBJECT_BYTES && m->steps < MAX_STEPS);
    Arena *arena = m->b.module->arena;
    PUSH(arena, m->objects, ((Object){arena_alloc(arena, type->size), type->size}));
    return (uint64_t)m->objects.count << OFFSET_BITS;
}

static unsigned char *bytes_at(Machine *m, uint64_t address, uint64_t size) {
    uint64_t number = (address >> OFFSET_BITS) - 1, offset = (uint32_t)address;
    require(m, number < m->objects.count && offset + size <= m->objects.at[number].size);
    return m->objects.at[number].bytes + offset;
}

static Expr *load(Machine *m, const Builder *b, uint64_t address, Type *type) {
    union {
        int64_t integer;
        float single;
        double real;
    } cell = {0};
    memcpy(&cell, bytes_at(m, address, type->size), type->size);
    if (type->kind == TYPE_FLOAT)
        return float_expr(b, type, type->size == 4 ? cell.single : cell.real);
    return int_expr(b, type, cell.integer);
}

static void store_scalar(Machine *m, uint64_t address, const Expr *value) {
    bool is_single = value->kind == EXPR_FLOAT && value->type->size == 4;
    float single = is_single ? (float)value->real : 0;
    const void *bytes =
        value->kind == EXPR_INT ? (const void *)&value->integer.value : &value->real;
    memcpy(bytes_at(m, address, value->type->size), is_single ? &single : bytes, value->type->size);
}

static Expr *scalar_of(Machine *m, Expr *expr);
static void compute_into(Machine *m, uint64_t address, Expr *expr);
static Flow run(Machine *m, StmtList list);

static uint64_t new_object(Machine *m, Map *scope, const Var *var, Expr *value) {
    uint64_t *address = NEW(scope->arena, uint64_t);
    *address = allocate(m, var->type);
    if (value)
        compute_into(m, *address, value);
    map_put(scope, var, address);
    return *address;
}

/* Where `expr` is, having put it somewhere if it is only a value. */
static uint64_t locate(Machine *m, Expr *expr) {
    if (expr->kind == EXPR_VAR) {
        bool is_table = expr->var->storage == STORAGE_TABLE;
        const uint64_t *address = map_get(is_table ? &m->tables : &m->addresses, expr->var);
        require(m, address || is_table);
        return address ? *address : new_object(m, &m->tables, expr->var, expr->var->initial);
    }
    if (expr->kind == EXPR_MEMBER) {
        require(m, !expr->member.field->bit_width);
        return locate(m, expr->member.base) + expr->member.field->offset;
    }
    if (expr->kind == EXPR_INDEX) {
        Expr *base = expr->index.base;
        uint64_t start = base->type->kind == TYPE_ARRAY
                             ? locate(m, base)
                             : (uint64_t)scalar_of(m, base)->integer.value;
        return start + (uint64_t)scalar_of(m, expr->index.index)->integer.value * expr->type->size;
    }
    uint64_t address = allocate(m, expr->type);
    compute_into(m, address, expr);
    return address;
}

static void run_call(Machine *m, uint64_t result, const Expr *call) {
    const Function *function = call->call.function;
    require(m, function && function->body.first && ++m->depth < MAX_CALL_DEPTH);
    Map scope = {m->addresses.arena}, outer = m->addresses;
    for (size_t i = 0; i < function->parameters.count; i++)
        new_object(m, &scope, function->parameters.at[i], call->call.arguments.at[i]);
    uint64_t outer_result = m->result;
    m->addresses = scope;
    m->result = result;
    run(m, function->body);
    m->addresses = outer;
    m->result = outer_result;
    m->depth--;
}

static void compute_into(Machine *m, uint64_t address, Expr *expr) {
    const Type *type = expr->type;
    if (expr->kind == EXPR_CALL) {
        run_call(m, address, expr);
    } else if (type_is_scalar(type)) {
        store_scalar(m, address, scalar_of(m, expr));
    } else if (expr->kind == EXPR_SELECT) {
        bool holds = scalar_of(m, expr->select.condition)->integer.value;
        compute_into(m, address, holds ? expr->select.then : expr->select.otherwise);
    } else if (expr->kind == EXPR_AGGREGATE) {
        uint64_t copy = allocate(m, type);
        for (size_t i = 0; i < expr->items.count; i++) {
            const Field *field = type->kind == TYPE_RECORD ? type->fields.at[i] : NULL;
            require(m, !field || !field->bit_width);
            compute_into(m, copy + (field ? field->offset : i * type->element->size),
                         expr->items.at[i]);
        }
        memcpy(bytes_at(m, address, type->size), bytes_at(m, copy, type->size), type->size);
    } else {
        uint64_t source = locate(m, expr);
        memmove(bytes_at(m, address, type->size), bytes_at(m, source, type->size), type->size);
    }
}

/* A double holds each float result exactly enough that rounding it again is right. */
static Expr *real_operation(Machine *m, const Expr *expr, double x, double y) {
    BinaryOp op = expr->binary.op;
    if (op <= OP_DIV)
        return float_expr(&m->b, expr->type,
                          op == OP_ADD   ? x + y
                          : op == OP_SUB ? x - y
                          : op == OP_MUL ? x * y
                                         : x / y);
    const bool results[] = {x == y, x != y, (x < y), x <= y, (x > y), x >= y};
    return bool_expr(&m->b, results[op - OP_EQ]);
}

static Expr *binary_operation(Machine *m, const Expr *expr) {
    BinaryOp op = expr->binary.op;
    Expr *left = scalar_of(m, expr->binary.left);
    if (op == OP_LOGICAL_AND || op == OP_LOGICAL_OR)
        return expr_is_int(left, op == OP_LOGICAL_OR) ? left : scalar_of(m, expr->binary.right);
    Expr *right = scalar_of(m, expr->binary.right);
    if (left->kind == EXPR_FLOAT)
        return real_operation(m, expr, left->real, right->real);
    if (left->type->kind != TYPE_POINTER)
        return binary_expr(&m->b, op, left, right);
    Type *wide = scalar_type(&m->b, SCALAR_I64);
    Expr *size = int_expr(&m->b, wide, (int64_t)left->type->element->size);
    bool is_offset = right->type->kind != TYPE_POINTER;
    right = int_expr(&m->b, wide, right->integer.value);
    Expr *result = binary_expr(&m->b, op, int_expr(&m->b, wide, left->integer.value),
                               is_offset ? binary_expr(&m->b, OP_MUL, right, size) : right);
    if (is_offset)
        return int_expr(&m->b, expr->type, result->integer.value);
    return op == OP_SUB ? binary_expr(&m->b, OP_DIV, result, size) : result;
}

static Expr *conversion(Machine *m, Type *type, Expr *operand) {
    if (operand->kind == EXPR_INT && type->kind == TYPE_POINTER)
        return int_expr(&m->b, type, operand->integer.value);
    if (operand->kind != EXPR_FLOAT || type->kind == TYPE_FLOAT)
        return cast_expr(&m->b, type, operand);
    if (type->kind == TYPE_BOOL)
        return bool_expr(&m->b, operand->real != 0);
    require(m, operand->real >= -0x1p63 && operand->real < 0x1p63);
    return int_expr(&m->b, type, (int64_t)operand->real);
}

static Expr *scalar_node(Machine *m, Expr *expr) {
    switch (expr->kind) {
    case EXPR_INT:
    case EXPR_FLOAT:
    case EXPR_STRING:
    case EXPR_AGGREGATE:
        break;
    case EXPR_VAR:
    case EXPR_INDEX:
    case EXPR_MEMBER:
    case EXPR_CALL:
        return load(m, &m->b, locate(m, expr), expr->type);
    case EXPR_BITCAST:
        return load(m, &m->b, locate(m, expr->unary.operand), expr->type);
    case EXPR_ADDRESS:
        return int_expr(&m->b, expr->type, (int64_t)locate(m, expr->unary.operand));
    case EXPR_UNARY:
        return unary_expr(&m->b, expr->unary.op, scalar_of(m, expr->unary.operand));
    case EXPR_BINARY:
        return binary_operation(m, expr);
    case EXPR_SELECT:
        return scalar_of(m, scalar_of(m, expr->select.condition)->integer.value
                                ? expr->select.then
                                : expr->select.otherwise);
    case EXPR_CAST:
        return conversion(m, expr->type, scalar_of(m, expr->unary.operand));
    }
    return expr;
}

static Expr *scalar_of(Machine *m, Expr *expr) {
    require(m, ++m->steps < MAX_STEPS);
    Expr *value = scalar_node(m, expr);
    require(m, value->kind == EXPR_INT || value->kind == EXPR_FLOAT);
    return value;
}

static Flow run_loop(Machine *m, const Stmt *loop) {
    for (bool skips = loop->loop.test_last;; skips = false) {
        require(m, ++m->steps < MAX_STEPS);
        if (!skips && loop->loop.condition && !scalar_of(m, loop->loop.condition)->integer.value)
            return FLOW_NEXT;
        Flow flow = run(m, loop->body);
        if (flow == FLOW_BREAK || flow == FLOW_RETURN)
            return flow == FLOW_BREAK ? FLOW_NEXT : flow;
        run(m, loop->loop.step);
    }
}

static Flow run_stmt(Machine *m, const Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_DECLARE:
        new_object(m, &m->addresses, stmt->declare.var, stmt->declare.value);
        return FLOW_NEXT;
    case STMT_ASSIGN:
        compute_into(m, locate(m, stmt->assign.target), stmt->assign.value);
        return FLOW_NEXT;
    case STMT_CALL:
        run_call(m,
                 stmt->call.target ? locate(m, stmt->call.target)
                                   : allocate(m, stmt->call.call->type),
                 stmt->call.call);
        return FLOW_NEXT;
    case STMT_BLOCK:
        return run(m, stmt->body);
    case STMT_IF:
        return run(m, scalar_of(m, stmt->branch.condition)->integer.value ? stmt->body
                                                                          : stmt->branch.otherwise);
    case STMT_LOOP:
        return run_loop(m, stmt);
    case STMT_BREAK:
        return FLOW_BREAK;
    case STMT_CONTINUE:
        return FLOW_CONTINUE;
    case STMT_RETURN:
        if (stmt->value)
            compute_into(m, m->result, stmt->value);
        return FLOW_RETURN;
    default: /* any other statement makes the code too involved to be worth running */
        longjmp(m->failure, 1);
    }
}

static Flow run(Machine *m, StmtList list) {
    Flow flow = FLOW_NEXT;
    for (const Stmt *stmt = list.first; stmt && flow == FLOW_NEXT; stmt = stmt->next)
        flow = run_stmt(m, stmt);
    return flow;
}

static bool is_all_zero(Machine *m, uint64_t address, uint64_t size) {
    const unsigned char *bytes = bytes_at(m, address, size);
    while (size && !bytes[size - 1])
        size--;
    return !size;
}

static Expr *read_back(Machine *m, const Builder *b, uint64_t address, Type *type) {
    if (is_all_zero(m, address, type->size))
        return zero_expr(b, type);
    require(m, type->kind != TYPE_POINTER);
    if (type_is_scalar(type))
        return load(m, b, address, type);
    Expr *value = new_expr(b, EXPR_AGGREGATE, type);
    for (uint64_t i = 0; type->kind == TYPE_ARRAY && i < type->length; i++) {
        Expr *item = read_back(m, b, address + i * type->element->size, type->element);
        PUSH(b->module->arena, value->items, item);
    }
    for (size_t i = 0; i < (type->is_union ? 1 : type->fields.count); i++) {
        const Field *field = type->fields.at[i];
        uint64_t size = field->type->size;
        require(m, !field->bit_width &&
                       (!type->is_union || is_all_zero(m, address + size, type->size - size)));
        Expr *item = read_back(m, b, address + field->offset, field->type);
        PUSH(b->module->arena, value->items, item);
    }
    return value;
}

static Expr *try_to_run(Machine *m, const Builder *b, StmtList code, Expr *result) {
    if (setjmp(m->failure))
        return NULL;
    require(m, run(m, code) == FLOW_NEXT);
    return read_back(m, b, locate(m, result), result->type);
}

Expr *run_constant_code(const Builder *b, StmtList code, Expr *result) {
    /* The scratch module must find every scalar type made, since types are compared by address. */
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++)
        scalar_type(b, scalar);
    Module scratch = *b->module;
    scratch.arena = arena_create();
    Machine machine = {.b = {&scratch}, .addresses = {scratch.arena}, .tables = {scratch.arena}};
    Expr *value = try_to_run(&machine, b, code, result);
    arena_destroy(scratch.arena);
    return value;
}
