/* Finds the least sets of targets that every assignment in a function respects. */
#include "passes/hls/memory/points_to.h"

#include "ir/query.h"
#include "ir/walk.h"
#include "passes/hls/memory/offset.h"

static const char PASS_AS_ARGUMENT[] =
    "pass the pointer as an argument of the kernel, or store an index in its place";

static bool add_target(Memory *memory, PointsTo *set, Part *target) {
    bool is_new = !HOLDS(set->targets, target);
    if (is_new)
        PUSH(memory->module->arena, set->targets, target);
    return is_new;
}

static bool add_all(Memory *memory, PointsTo *set, PointsTo more) {
    uint64_t grain = gcd(set->grain, more.grain);
    bool grew = grain != set->grain;
    set->grain = grain;
    FOR_EACH(Part, target, more.targets)
        grew |= add_target(memory, set, target);
    return grew;
}

static PointsTo only(Memory *memory, Part *target) {
    PointsTo set = {.grain = target->object->kind == OBJECT_UNKNOWN};
    add_target(memory, &set, target);
    return set;
}

static bool has_kind(PointsTo set, ObjectKind kind) {
    FOR_EACH(Part, target, set.targets)
        if (target->object->kind == kind)
            return true;
    return false;
}

static bool has_real(PointsTo set) {
    return has_kind(set, OBJECT_VARIABLE) || has_kind(set, OBJECT_PORT) ||
           has_kind(set, OBJECT_STRING);
}

/* A stored pointer is either raw bits, among which null is 0, or a selector and an offset. */
static PointsTo of_one_kind(Memory *memory, PointsTo set) {
    if (!has_kind(set, OBJECT_UNKNOWN))
        return set;
    if (!has_real(set))
        return only(memory, memory->unknown->root);
    memory_give_up(memory, "this pointer may come from global memory or from an integer",
                   PASS_AS_ARGUMENT);
    return set;
}

/* Sets that hold the object's old targets are stale, so the analysis will start again. */
static void flatten(Memory *memory, Object *object) {
    if (!object_is_real(object))
        return;
    object->is_flat = true;
    set_add(memory->flat, object->var ? (const void *)object->var : object->source);
}

/* Whether pointers in it must be real addresses, since the host or another type may see them. Raw
 * shared memory is taken to be carved into parts that each have one type. */
static bool holds_addresses(const Part *target) {
    const Object *object = target->object;
    if (object->kind != OBJECT_VARIABLE || target->is_in_union)
        return true;
    if (object->var->storage == STORAGE_SHARED)
        return object->is_flat && type_holds_pointer(object->var->type);
    return object->is_flat || object->var->storage != STORAGE_LOCAL;
}

static PointsTo *cell_of(Part *target) {
    while (target->parent && !target->field)
        target = target->parent;
    return MAP_ENTRY(&target->object->cells, target, PointsTo);
}

PointsTo points_from(Memory *memory, Part *target) {
    if (target->object->kind == OBJECT_NULL)
        return (PointsTo){0};
    if (holds_addresses(target))
        return only(memory, memory->unknown->root);
    PointsTo copy = {0};
    add_all(memory, &copy, *cell_of(target));
    return of_one_kind(memory, copy);
}

/* Whether steps of `stride` bytes keep a pointer on one element or another of the target's array.
 */
static bool stays_on_elements(const Part *target, uint64_t stride) {
    const Type *type = target->type;
    if (target->dimensions > 1 || target->field || type->size == 0)
        return false;
    bool is_outermost = target->is_element && (!target->parent || !target->parent->parent);
    return stride % type->size == 0 || (is_outermost && type->size == type->alignment);
}

static PointsTo moved(Memory *memory, PointsTo set, uint64_t stride, const Expr *distance) {
    if (expr_is_int(distance, 0))
        return set;
    set.grain = gcd(set.grain, stride);
    FOR_EACH(Part, target, set.targets) {
        Object *object = target->object;
        object->is_moved = true;
        if (distance->kind == EXPR_INT)
            object->byte_steps |= stride * (uint64_t)distance->integer.value;
        else
            object->strides |= stride;
        if (object_is_real(object) && !stays_on_elements(target, stride))
            flatten(memory, object);
    }
    return set;
}

static PointsTo viewed_as(Memory *memory, PointsTo set, const Type *type) {
    FOR_EACH(Part, target, set.targets)
        if (object_is_real(target->object) && !target_holds(target, type))
            flatten(memory, target->object);
    return set;
}

/* A flexible array member, or the array of one element that older code has in its place, goes on
 * past the end of its record. */
static bool leaves_record(const Expr *lvalue) {
    if (lvalue->kind != EXPR_INDEX || lvalue->index.base->kind != EXPR_MEMBER)
        return false;
    uint64_t length = lvalue->index.base->type->length;
    return length == 0 || (length == 1 && !expr_is_int(lvalue->index.index, 0));
}

/* What an lvalue may be. */
static PointsTo places_of(Memory *memory, Expr *lvalue) {
    if (lvalue->kind == EXPR_VAR)
        return only(memory, object_of(memory, lvalue)->root);
    Expr *base = expr_operand(lvalue, 0);
    if (base->type->kind == TYPE_POINTER) {
        PointsTo set = points_to(memory, base);
        return viewed_as(memory, moved(memory, set, lvalue->type->size, lvalue->index.index),
                         lvalue->type);
    }
    PointsTo set = places_of(memory, base);
    Field *field = lvalue->kind == EXPR_MEMBER ? lvalue->member.field : NULL;
    for (size_t i = 0; i < set.targets.count && leaves_record(lvalue); i++) {
        Object *object = set.targets.at[i]->object;
        if (object->kind == OBJECT_PORT)
            flatten(memory, object);
    }
    for (size_t i = 0; i < set.targets.count; i++)
        set.targets.at[i] = field ? target_field(memory, set.targets.at[i], field)
                                  : target_element(memory, set.targets.at[i]);
    if (field || !expr_is_int(lvalue->index.index, 0))
        set.grain = gcd(set.grain, field ? field->offset : lvalue->type->size);
    return set;
}

static PointsTo loaded_from(Memory *memory, Expr *lvalue) {
    if (lvalue->kind == EXPR_VAR && object_of(memory, lvalue)->kind == OBJECT_PORT)
        return only(memory, object_of(memory, lvalue)->root);
    PointsTo places = places_of(memory, lvalue), set = {0};
    FOR_EACH(Part, target, places.targets)
        add_all(memory, &set, points_from(memory, target));
    return of_one_kind(memory, set);
}

static void give_up_on_value(Memory *memory, const Expr *value) {
    const Builtin *builtin = value->kind == EXPR_CALL ? value->call.builtin : NULL;
    if (builtin && builtin->op == BUILTIN_TEXTURE)
        memory_give_up(memory, "this texture is chosen while the kernel runs",
                       "pass each texture as an argument of the kernel, and fetch from it by name");
    else
        memory_give_up(memory, "the object that this pointer points to is not known",
                       "use an array and an index in its place");
}

PointsTo points_to(Memory *memory, Expr *pointer) {
    if (expr_is_lvalue(pointer))
        return loaded_from(memory, pointer);
    if (pointer->kind == EXPR_INT)
        return only(memory, (pointer->integer.value ? memory->unknown : memory->null)->root);
    if (pointer->kind == EXPR_STRING)
        return only(memory, object_of(memory, pointer)->root);
    if (pointer->kind == EXPR_ADDRESS && expr_is_lvalue(pointer->unary.operand))
        return places_of(memory, pointer->unary.operand);
    if (pointer->kind == EXPR_BINARY)
        return moved(memory, points_to(memory, pointer->binary.left), pointer->type->element->size,
                     pointer->binary.right);
    if (pointer->kind == EXPR_SELECT) {
        PointsTo set = points_to(memory, pointer->select.then);
        add_all(memory, &set, points_to(memory, pointer->select.otherwise));
        return set;
    }
    if (pointer->kind != EXPR_CAST)
        give_up_on_value(memory, pointer);
    else if (pointer->unary.operand->type->kind == TYPE_POINTER)
        return points_to(memory, pointer->unary.operand);
    return only(memory, memory->unknown->root);
}

static void store_pointer(Memory *memory, Part *place, PointsTo value) {
    /* One offset cannot name an element of several dimensions without a division. */
    FOR_EACH(Part, target, value.targets)
        if (target->dimensions > 1)
            flatten(memory, target->object);
    if (place->object->kind == OBJECT_NULL)
        return;
    if (holds_addresses(place)) {
        if (has_real(value))
            memory_give_up(memory,
                           place->object->kind == OBJECT_UNKNOWN ||
                                   object_is_off_chip(place->object)
                               ? "a pointer is stored to global memory"
                               : "a pointer is stored in memory that is also used as another type",
                           "store an index in its place");
        return;
    }
    PointsTo *cell = cell_of(place);
    memory->changed |= add_all(memory, cell, value);
    of_one_kind(memory, *cell);
}

/* `from` is NULL for zeros. */
static void copy_pointers(Memory *memory, Part *to, Part *from, const Type *type) {
    if (type->kind == TYPE_POINTER)
        store_pointer(memory, to,
                      from ? points_from(memory, from) : only(memory, memory->null->root));
    else if (type->kind == TYPE_ARRAY)
        copy_pointers(memory, target_element(memory, to),
                      from ? target_element(memory, from) : NULL, type->element);
    FOR_EACH(Field, field, type->fields)
        if (type_holds_pointer(field->type))
            copy_pointers(memory, target_field(memory, to, field),
                          from ? target_field(memory, from, field) : NULL, field->type);
}

static void store_value(Memory *memory, Part *place, Expr *value);

static void store_aggregate(Memory *memory, Part *place, Expr *value) {
    const Type *type = value->type;
    bool is_array = type->kind == TYPE_ARRAY;
    for (size_t i = 0; i < value->items.count; i++)
        store_value(memory,
                    is_array ? target_element(memory, place)
                             : target_field(memory, place, type->fields.at[i]),
                    value->items.at[i]);
    if (is_array && value->items.count < type->length)
        copy_pointers(memory, place, NULL, type);
    for (size_t i = value->items.count; i < type->fields.count; i++)
        copy_pointers(memory, target_field(memory, place, type->fields.at[i]), NULL,
                      type->fields.at[i]->type);
}

static void store_value(Memory *memory, Part *place, Expr *value) {
    if (!type_holds_pointer(value->type))
        return;
    if (value->type->kind == TYPE_POINTER) {
        store_pointer(memory, place, points_to(memory, value));
    } else if (value->kind == EXPR_AGGREGATE) {
        store_aggregate(memory, place, value);
    } else if (value->kind == EXPR_SELECT) {
        store_value(memory, place, value->select.then);
        store_value(memory, place, value->select.otherwise);
    } else if (expr_is_lvalue(value)) {
        PointsTo sources = places_of(memory, value);
        FOR_EACH(Part, target, sources.targets)
            copy_pointers(memory, place, target, value->type);
    } else {
        give_up_on_value(memory, value);
    }
}

static void lower_to(uint64_t *narrowest, uint64_t size) {
    if (*narrowest == 0 || size < *narrowest)
        *narrowest = size;
}

static void note_scalars(Memory *memory, Object *object, Type *type, uint64_t alignment,
                         bool is_write) {
    if (type->kind == TYPE_ARRAY)
        note_scalars(memory, object, type->element, alignment_at(alignment, type->element->size),
                     is_write);
    FOR_EACH(Field, field, type->fields)
        note_scalars(memory, object, field->type, alignment_at(alignment, field->offset), is_write);
    if (!type_is_scalar(type))
        return;
    if (type->kind == TYPE_POINTER)
        type = type_scalar(&memory->module->types, SCALAR_I64);
    object->access_types_differ |= object->access_type && object->access_type != type;
    object->access_type = type;
    uint64_t size = alignment < type->size ? alignment : type->size;
    lower_to(&object->narrowest_access, size);
    /* A packed scalar may straddle two words, so words must be no wider than it is aligned. */
    if (is_write || size < type->size)
        lower_to(&object->narrowest_write, size);
}

static void note_access(Memory *memory, PointsTo places, Type *type, uint64_t alignment,
                        bool is_write) {
    if (has_kind(places, OBJECT_UNKNOWN))
        memory_give_up(memory, "this pointer comes from global memory or from an integer",
                       PASS_AS_ARGUMENT);
    FOR_EACH(Part, target, places.targets)
        note_scalars(memory, target->object, type, alignment, is_write);
}

static void note_reads(Memory *memory, Expr *expr);

static void note_subscripts(Memory *memory, Expr *lvalue) {
    if (lvalue->kind == EXPR_VAR || !expr_is_lvalue(lvalue))
        return;
    Expr *base = expr_operand(lvalue, 0);
    (base->type->kind == TYPE_POINTER ? note_reads : note_subscripts)(memory, base);
    if (lvalue->kind == EXPR_INDEX)
        note_reads(memory, lvalue->index.index);
}

/* printf reads a string a byte at a time, wherever it begins. */
static void note_printed(Memory *memory, Expr *argument) {
    Type *pointee = argument->type->kind == TYPE_POINTER ? argument->type->element : NULL;
    if (pointee && pointee->kind == TYPE_INT && pointee->size == 1)
        note_access(memory, viewed_as(memory, points_to(memory, argument), pointee), pointee, 1,
                    true);
}

static void note_address_read(Memory *memory, Expr *operand) {
    PointsTo set = operand->type->kind == TYPE_POINTER ? points_to(memory, operand) : (PointsTo){0};
    FOR_EACH(Part, target, set.targets)
        target->object->address_is_read = true;
}

static void note_reads(Memory *memory, Expr *expr) {
    if (expr->kind == EXPR_CAST && expr->type->kind == TYPE_INT)
        note_address_read(memory, expr->unary.operand);
    if (expr->type->kind == TYPE_POINTER)
        points_to(memory, expr);
    if (expr->kind == EXPR_ADDRESS) {
        note_subscripts(memory, expr->unary.operand);
    } else if (!expr_is_lvalue(expr)) {
        for (size_t i = 0, count = expr_operand_count(expr); i < count; i++) {
            note_reads(memory, expr_operand(expr, i));
            if (expr->kind == EXPR_CALL && expr->call.builtin)
                note_printed(memory, expr_operand(expr, i));
        }
    } else if (expr->kind != EXPR_VAR || object_of(memory, expr)->kind != OBJECT_PORT) {
        note_subscripts(memory, expr);
        note_access(memory, places_of(memory, expr), expr->type, lvalue_alignment(expr), false);
    }
}

static void note_store(Memory *memory, Expr *target, Expr *value) {
    note_subscripts(memory, target);
    PointsTo places = places_of(memory, target);
    note_access(memory, places, target->type, lvalue_alignment(target), true);
    for (size_t i = 0; i < places.targets.count; i++)
        store_value(memory, places.targets.at[i], value);
}

static void note_stmt(Memory *memory, Stmt *stmt) {
    memory->at = stmt->at;
    Expr *value = stmt_input(stmt), *target = stmt_target(stmt);
    if (stmt->kind == STMT_DECLARE) {
        target = var_expr(&(Builder){memory->module, NULL, stmt->at}, stmt->declare.var);
        object_of(memory, target);
    }
    if (value)
        note_reads(memory, value);
    if (value && target)
        note_store(memory, target, value);
}

static Object *special_object(Module *module, ObjectKind kind) {
    Object *object = NEW(module->arena, Object);
    *object = (Object){.kind = kind, .root = NEW(module->arena, Part), .cells = {module->arena}};
    *object->root = (Part){.object = object, .type = type_scalar(&module->types, SCALAR_VOID)};
    return object;
}

static Memory *new_memory(Module *module, const Function *function, Map *flat) {
    Memory *memory = NEW(module->arena, Memory);
    *memory = (Memory){.module = module,
                       .by_source = {module->arena},
                       .null = special_object(module, OBJECT_NULL),
                       .unknown = special_object(module, OBJECT_UNKNOWN),
                       .flat = flat,
                       .at = function->at};
    Builder b = {module, NULL, function->at};
    FOR_EACH(Var, parameter, function->parameters) {
        Object *object = object_of(memory, var_expr(&b, parameter));
        if (object->kind == OBJECT_VARIABLE)
            note_scalars(memory, object, object->var->type, object->var->type->alignment, true);
    }
    return memory;
}

/* A pointer that is read from raw memory where none was stored was copied there as bits. */
static void note_raw_pointers(Memory *memory) {
    FOR_EACH(Object, object, memory->objects) {
        PointsTo *cell = object->is_flat ? map_get(&object->cells, object->root) : NULL;
        if (cell && !has_real(*cell))
            memory->changed |= add_all(memory, cell, only(memory, memory->unknown->root));
    }
}

/* A shared array that is only ever accessed as another type, as dynamic shared memory is, may as
 * well have that type. */
static void flatten_retyped_arrays(Memory *memory) {
    FOR_EACH(Object, object, memory->objects) {
        const Type *type = object->root->type;
        if (object->var && object->var->storage == STORAGE_SHARED && type->kind == TYPE_ARRAY &&
            type_is_arithmetic(type->element) && object->access_type &&
            !object->access_types_differ && object->access_type != type->element)
            flatten(memory, object);
    }
}

Memory *analyze_memory(Module *module, Function *function) {
    Map *flat = NEW(module->arena, Map);
    flat->arena = module->arena;
    for (;;) {
        size_t flat_count = flat->count;
        Memory *memory = new_memory(module, function, flat);
        do {
            memory->changed = false;
            FOR_ALL_STMTS(stmt, function->body)
                note_stmt(memory, stmt);
            if (!memory->changed)
                note_raw_pointers(memory);
        } while (memory->changed && flat->count == flat_count);
        flatten_retyped_arrays(memory);
        if (flat->count == flat_count)
            return memory;
    }
}
