/* Works out the entry's arguments from a recorded launch.
 *
 * The passes add parameters for device variables, textures and the pointers inside structures. Each
 * has a binding in terms of the source's parameters, which is evaluated here on recorded memory. */
#include "ir/basics.h"
#include "passes/hls/launch/launch.h"
#include "translator/synth/project.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Kernel *kernel;
    const Recording *recording;
    bool has_failed;
} Evaluator;

/* Zeros follow the value, so that it can be read as a type of any scalar's size. */
static unsigned char *copy_of(Evaluator *e, const void *bytes, size_t size, size_t room) {
    unsigned char *copy = arena_alloc(e->arena, room + sizeof(uint64_t));
    return bytes ? memcpy(copy, bytes, size < room ? size : room) : copy;
}

static unsigned char *from_number(Evaluator *e, uint64_t number) {
    return copy_of(e, &number, sizeof number, sizeof number);
}

static unsigned char *value_of(Evaluator *e, const Expr *expr);

static uint64_t number_of(Evaluator *e, const Expr *expr) {
    uint64_t number = 0, size = expr->type->size;
    e->has_failed |= !type_is_scalar(expr->type) || expr->type->kind == TYPE_FLOAT;
    memcpy(&number, value_of(e, expr), size < sizeof number ? size : sizeof number);
    uint64_t sign = expr->type->is_signed ? UINT64_C(1) << (8 * size - 1) : 0;
    return (number ^ sign) - sign;
}

static bool is_in_memory(const Expr *expr) {
    if (expr->kind == EXPR_MEMBER)
        return is_in_memory(expr->member.base);
    if (expr->kind == EXPR_INDEX)
        return expr->index.base->type->kind == TYPE_POINTER || is_in_memory(expr->index.base);
    return expr->kind == EXPR_VAR && expr->var->storage == STORAGE_DEVICE;
}

static uint64_t address_of(Evaluator *e, const Expr *expr) {
    if (!is_in_memory(expr))
        return e->has_failed = true;
    if (expr->kind == EXPR_MEMBER)
        return address_of(e, expr->member.base) + expr->member.field->offset;
    if (expr->kind == EXPR_INDEX) {
        const Expr *base = expr->index.base;
        return (base->type->kind == TYPE_POINTER ? number_of(e, base) : address_of(e, base)) +
               number_of(e, expr->index.index) * expr->type->size;
    }
    for (size_t i = 0; i < e->recording->variables.count; i++)
        if (strcmp(e->recording->variables.at[i].symbol, expr->var->symbol) == 0)
            return e->recording->variables.at[i].address;
    return e->has_failed = true;
}

/* Memory that is not in the recording made no difference to the launch, and reads as zeros. */
static unsigned char *load(Evaluator *e, uint64_t address, size_t size) {
    const RecordedObject *object = recorded_object_at(e->recording, address);
    if (!object || !object->before.bytes)
        return copy_of(e, NULL, 0, size);
    size_t offset = address - object->address;
    return copy_of(e, object->before.bytes + offset, object->before.size - offset, size);
}

static unsigned char *source_argument(Evaluator *e, const Var *var) {
    for (size_t i = 0; i < e->kernel->source_parameters.count; i++)
        if (e->kernel->source_parameters.at[i] == var && i < e->recording->arguments.count) {
            Contents argument = e->recording->arguments.at[i];
            return copy_of(e, argument.bytes, argument.size, var->type->size);
        }
    e->has_failed = true;
    return copy_of(e, NULL, 0, var->type->size);
}

static unsigned char *part_of(Evaluator *e, const Expr *whole, uint64_t offset, size_t size) {
    bool is_inside = offset <= whole->type->size;
    e->has_failed |= !is_inside;
    return copy_of(e, is_inside ? value_of(e, whole) + offset : NULL, whole->type->size - offset,
                   size);
}

static unsigned char *value_of(Evaluator *e, const Expr *expr) {
    size_t size = expr->type->size;
    if (is_in_memory(expr))
        return load(e, address_of(e, expr), size);
    switch (expr->kind) {
    case EXPR_INT:
        return from_number(e, (uint64_t)expr->integer.value);
    case EXPR_VAR:
        return source_argument(e, expr->var);
    case EXPR_MEMBER:
        return part_of(e, expr->member.base, expr->member.field->offset, size);
    case EXPR_INDEX:
        return part_of(e, expr->index.base, number_of(e, expr->index.index) * size, size);
    case EXPR_ADDRESS:
        return from_number(e, address_of(e, expr->unary.operand));
    case EXPR_BITCAST:
        return value_of(e, expr->unary.operand);
    case EXPR_CAST: {
        uint64_t number = number_of(e, expr->unary.operand);
        e->has_failed |= expr->type->kind == TYPE_FLOAT;
        return from_number(e, expr->type->kind == TYPE_BOOL ? number != 0 : number);
    }
    case EXPR_SELECT:
        return value_of(e, number_of(e, expr->select.condition) ? expr->select.then
                                                                : expr->select.otherwise);
    case EXPR_BINARY:
        e->has_failed |= expr->binary.op != OP_NE;
        return from_number(e, number_of(e, expr->binary.left) != number_of(e, expr->binary.right));
    case EXPR_CALL: /* a texture's handle is the address of its descriptor */
        if (expr->call.builtin && expr->call.builtin->op == BUILTIN_TEXTURE)
            return value_of(e, expr->call.arguments.at[0]);
        break;
    case EXPR_AGGREGATE:
        if (!expr->items.count)
            return copy_of(e, NULL, 0, size);
        break;
    case EXPR_FLOAT:
    case EXPR_STRING:
    case EXPR_UNARY:
        break;
    }
    e->has_failed = true;
    return copy_of(e, NULL, 0, size);
}

static unsigned char *bound_value(Evaluator *e, const Var *parameter) {
    const Expr *binding = parameter->binding;
    if (parameter->type->element)
        return from_number(e, binding->type->kind == TYPE_POINTER ? number_of(e, binding)
                                                                  : address_of(e, binding));
    return copy_of(e, value_of(e, binding), binding->type->size, parameter->type->size);
}

const unsigned char *recorded_argument(Module *module, const Kernel *kernel,
                                       const Recording *recording, const Var *parameter) {
    Evaluator e = {module->arena, kernel, recording};
    if (parameter == module->launch.grid)
        return (const unsigned char *)recording->grid;
    if (parameter == module->launch.block)
        return (const unsigned char *)recording->block;
    if (parameter == module->launch.shared_bytes)
        return (const unsigned char *)&recording->shared_bytes;
    unsigned char *value =
        parameter->binding ? bound_value(&e, parameter) : source_argument(&e, parameter);
    if (!e.has_failed)
        return value;
    diag_error(module->diag, kernel->function->at,
               "a testbench cannot work out the port '%s' from a recorded launch", parameter->name);
    diag_note(module->diag, "pass it to the kernel as an argument of its own");
    return NULL;
}

/* Of a value that is no integer or record, a check can know nothing. */
static Expr *constant_of(const Builder *b, Type *type, const unsigned char *bytes) {
    if (type_is_integer(type)) {
        int64_t value = 0;
        memcpy(&value, bytes, type->size);
        return int_expr(b, type, value);
    }
    if (type->kind != TYPE_RECORD || type->is_union)
        return var_expr(b, new_var(b, "unknown", type, STORAGE_LOCAL));
    Expr *record = new_expr(b, EXPR_AGGREGATE, type);
    FOR_EACH(Field, field, type->fields)
        PUSH(b->module->arena, record->items, constant_of(b, field->type, bytes + field->offset));
    return record;
}

/* Where a port points, and its array, in a testbench. That keeps objects aligned and apart. */
typedef struct {
    uint64_t address, start, end;
} Placement;

static Placement placed(const Recording *recording, const Var *port, const unsigned char *value) {
    enum { OBJECT_SPACING = 44 };
    uint64_t address;
    memcpy(&address, value, sizeof address);
    const RecordedObject *object = recorded_object_at(recording, address);
    if (!object)
        return (Placement){0};
    uint64_t start = (uint64_t)(object - recording->objects.at + 1) << OBJECT_SPACING;
    return (Placement){start + round_up(address, widened_alignment(port)) - object->address, start,
                       start + object->before.size};
}

const char *broken_fact(Module *module, const Kernel *kernel, const Recording *recording) {
    Arena *arena = module->arena;
    StringVector facts = assumed_facts(arena, kernel);
    if (!facts.count)
        return NULL;
    Builder b = {module};
    Type *u64 = scalar_type(&b, SCALAR_U64);
    VarVector unbounded = unbounded_pointers(arena, kernel);
    ExprVector arguments = {0}, limits = {0};
    for (size_t i = 0, next = 0; i < kernel->entry->parameters.count; i++) {
        const Var *parameter = kernel->entry->parameters.at[i];
        const unsigned char *value = recorded_argument(module, kernel, recording, parameter);
        if (!value)
            return NULL;
        if (!parameter->type->element) {
            PUSH(arena, arguments, constant_of(&b, parameter->type, value));
            continue;
        }
        Placement port = placed(recording, parameter, value);
        PUSH(arena, arguments, int_expr(&b, u64, (int64_t)port.address));
        if (next < unbounded.count && unbounded.at[next] == parameter) {
            PUSH(arena, limits, int_expr(&b, u64, (int64_t)port.start));
            PUSH(arena, limits, int_expr(&b, u64, (int64_t)port.end));
            next++;
        }
    }
    PUSH_ALL(arena, arguments, limits);
    int code =
        evaluate_check(module, make_launch_check(module, kernel, CHECK_FOR_HARDWARE), arguments);
    return code >= FIRST_FACT ? facts.at[code - FIRST_FACT] : NULL;
}
