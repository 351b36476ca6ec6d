/* Decides what each object is in the output. A flat one is an array of one scalar type, its word.
 * No word is wider than the narrowest write, so that a write never touches its neighbours. */
#include "passes/hls/memory/lowering.h"

static const char USE_ONE_TYPE[] = "declare it with the type that it is accessed as";

Type *lowered_type(Lowering *lowering, Type *type) {
    Types *types = &lowering->module->types;
    if (!type_holds_pointer(type))
        return type;
    if (type->kind == TYPE_POINTER)
        return type_scalar(types, SCALAR_I64);
    if (type->kind == TYPE_ARRAY)
        return type_array(types, lowered_type(lowering, type->element), type->length);
    if (type->without_pointers)
        return type->without_pointers;
    const char *name = arena_printf(types->arena, "%s_plain", type->name);
    Type *record = type_record(types, name, type->size, type->alignment);
    record->is_union = type->is_union;
    FOR_EACH(Field, field, type->fields)
        type_copy_field(types, record, field, lowered_type(lowering, field->type));
    type->without_pointers = record;
    return record;
}

Field *lowered_field(Lowering *lowering, Type *record, const Field *field) {
    size_t i = 0;
    while (record->fields.at[i] != field)
        i++;
    return lowered_type(lowering, record)->fields.at[i];
}

/* Whether the declared scalar can serve, with narrower reads taking their bits from it. */
static bool can_keep(const Object *object, const Type *declared) {
    return (declared->kind == TYPE_INT || declared->kind == TYPE_FLOAT) &&
           (object->narrowest_write == 0 || object->narrowest_write >= declared->size);
}

/* The most bytes, up to `size`, to which the code lets one take the start of a port to be aligned.
 * A launcher checks what is assumed here. */
static uint64_t start_alignment(const Object *object, uint64_t size) {
    return alignment_at(size, object->byte_steps | (object->address_is_read ? object->strides : 0));
}

/* Hosts rely on a port's type. Only bytes, which say nothing of the data, give way to it. */
static bool prefers_declared(const Lowering *lowering, const Object *object, const Type *declared) {
    if (object->kind == OBJECT_STRING)
        return true;
    if (!object_is_off_chip(object))
        return object->access_types_differ && declared->size >= object->narrowest_access;
    uint64_t size = object->narrowest_access;
    bool may_be_misaligned = size == 0 || start_alignment(object, size) < size;
    return declared->size > 1 || may_be_misaligned || lowering->options->fcuda.enabled;
}

static Type *choose_word(Lowering *lowering, const Object *object) {
    Types *types = &lowering->module->types;
    Type *declared = type_innermost(object->root->type);
    uint64_t size = object->narrowest_access ? object->narrowest_access : 1;
    if (object->var && object->var->storage == STORAGE_TABLE)
        return type_integer(types, size, false);
    if (can_keep(object, declared) && prefers_declared(lowering, object, declared))
        return declared;
    if (object_is_off_chip(object))
        size = start_alignment(object, size);
    Type *accessed = object->access_type;
    if (accessed && !object->access_types_differ && accessed->size == size)
        return accessed;
    return type_integer(types, size, false);
}

static Var *retyped(const Builder *b, const Var *var, Type *type) {
    Var *copy = copy_var(b, var);
    copy->type = type;
    copy->spelling = NULL;
    copy->in_header = false;
    return copy;
}

static bool is_streamed(const Kernel *kernel, const Var *var) {
    FOR_ITEMS(Stream, stream, kernel->streams)
        if (stream->local == var || stream->pointer == var)
            return true;
    return false;
}

/* Puts `parameter` in the place of `old`, or last. */
static Expr *set_parameter(const Builder *b, Lowering *lowering, const Var *old, Var *parameter,
                           Expr *value) {
    bool is_fixed_abi = lowering->options->fcuda.enabled && old && old->type->kind == TYPE_POINTER;
    bool is_twin = old && old->storage == STORAGE_PARAMETER && old->type->kind == TYPE_RECORD;
    if (lowering->kernel ? is_fixed_abi || (old && is_streamed(lowering->kernel, old)) : !is_twin)
        memory_give_up(
            lowering->memory,
            arena_printf(b->module->arena, "'%s' cannot keep its declared type", parameter->name),
            USE_ONE_TYPE);
    parameter->binding = lowering->kernel ? in_source_terms(b, value) : NULL;
    VarVector *parameters = &lowering->function->parameters;
    size_t i = 0;
    while (i < parameters->count && parameters->at[i] != old)
        i++;
    if (i == parameters->count)
        PUSH(b->module->arena, *parameters, parameter);
    parameters->at[i] = parameter;
    return var_expr(b, parameter);
}

static Expr *lay_out_port(const Builder *b, Lowering *lowering, const Object *object) {
    Type *element = object->word ? object->word : lowered_type(lowering, object->root->type);
    if (element->kind == TYPE_VOID && lowering->kernel && !lowering->options->fcuda.enabled)
        element = scalar_type(b, SCALAR_U8);
    if (element == object->root->type)
        return object->source;
    Type *pointer = type_pointer(&b->module->types, element);
    return set_parameter(b, lowering, object->var, retyped(b, object->var, pointer),
                         cast_expr(b, pointer, object->source));
}

static Type *variable_type(Lowering *lowering, const Object *object) {
    Type *type = object->var->type, *word = object->word;
    if (!word)
        return lowered_type(lowering, type);
    if (type->size == word->size && type->kind != TYPE_ARRAY &&
        object->var->storage != STORAGE_TABLE)
        return word;
    return type_array(&lowering->module->types, word, (type->size + word->size - 1) / word->size);
}

static Expr *lay_out_device_variable(const Builder *b, Lowering *lowering, const Object *object,
                                     Type *type) {
    bool is_array = type->kind == TYPE_ARRAY;
    Type *pointer = type_pointer(&b->module->types, is_array ? type->element : type);
    Var *port = new_var(b, object->var->name, pointer, STORAGE_PARAMETER);
    port->points_to_const = object->var->is_constant;
    Expr *storage = set_parameter(b, lowering, object->var, port,
                                  cast_expr(b, pointer, address_expr(b, object->source)));
    return is_array ? storage : deref_expr(b, storage);
}

static Expr *lay_out_table(const Builder *b, Lowering *lowering, const Object *object, Type *type) {
    Var *table = retyped(b, object->var, type);
    table->initial = object->word ? table_in_words(b, object->var, type) : NULL;
    if (table->initial)
        PUSH(b->module->arena, b->module->globals, table);
    else
        memory_give_up(lowering->memory,
                       arena_printf(b->module->arena,
                                    "the table '%s' holds more than plain numbers", table->name),
                       "keep only numbers in it, such as indices in place of pointers");
    return var_expr(b, table);
}

static Expr *lay_out_variable(const Builder *b, Lowering *lowering, const Object *object) {
    Var *var = object->var;
    Type *type = variable_type(lowering, object);
    if (type == var->type)
        return object->source;
    if (var->storage == STORAGE_DEVICE)
        return lay_out_device_variable(b, lowering, object, type);
    if (var->storage == STORAGE_TABLE)
        return lay_out_table(b, lowering, object, type);
    Var *copy = retyped(b, var, type);
    if (var->storage == STORAGE_LOCAL || var->storage == STORAGE_SHARED)
        return var_expr(b, copy);
    if (!object->word)
        return set_parameter(b, lowering, var, copy, object->source);
    /* The words of a parameter are a local, which rewriting fills on entry. */
    if (type_holds_pointer(var->type))
        memory_give_up(lowering->memory, "a record that holds pointers is accessed as another type",
                       "access its fields by name");
    return new_local_expr(b, arena_printf(b->module->arena, "%s_words", var->name), type);
}

void lay_out_objects(Lowering *lowering) {
    Memory *memory = lowering->memory;
    FOR_EACH(Object, object, memory->objects) {
        Builder b = {lowering->module, NULL, object->at};
        memory->at = object->at;
        if (object->is_flat)
            object->word = choose_word(lowering, object);
        if (object->kind == OBJECT_STRING)
            object->storage = object->source;
        else if (object->kind == OBJECT_PORT)
            object->storage = lay_out_port(&b, lowering, object);
        else
            object->storage = lay_out_variable(&b, lowering, object);
    }
}

static Expr *start_of(const Builder *b, Expr *memory) {
    return memory->type->kind == TYPE_POINTER ? memory : address_expr(b, memory);
}

/* Hardware cannot read a port's address, so the host passes it again as a number. */
Expr *object_address(const Builder *b, Lowering *lowering, Object *object) {
    Type *u64 = scalar_type(b, SCALAR_U64);
    if (!lowering->kernel && object_is_real(object))
        memory_give_up(lowering->memory, "only the kernel knows an object's address", USE_ONE_TYPE);
    if (!object_is_off_chip(object))
        return int_expr(b, u64, (int64_t)object->number << 32);
    if (lowering->options->fcuda.enabled)
        return cast_expr(b, u64, start_of(b, object->storage));
    if (!object->address) {
        const char *name = arena_printf(b->module->arena, "%s_address", object->var->name);
        Expr *start =
            object->kind == OBJECT_PORT ? object->source : address_expr(b, object->source);
        object->address = set_parameter(b, lowering, NULL, new_var(b, name, u64, STORAGE_PARAMETER),
                                        cast_expr(b, u64, start));
    }
    return object->address;
}
