/* Works out the entry's arguments from a recorded launch.
 *
 * The passes add parameters for device variables, textures and the pointers inside structures. Each
 * has a binding in terms of the source's parameters, which is evaluated here on recorded memory. */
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
    if (!object)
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
