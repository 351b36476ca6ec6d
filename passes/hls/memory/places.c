/* Resolves pointers and lvalues to the places that they may name.
 *
 * A pointer variable `p` becomes `p_at`, its offset in units of its grain, and `p_in`, the selector
 * of its target. Each exists only if it can vary. A pointer in memory is one int64, with the byte
 * offset above the selector; null is 0 there, and an unknown pointer keeps its bits. */
#include "ir/query.h"
#include "ir/walk.h"
#include "passes/analysis/uses.h"
#include "passes/hls/memory/lowering.h"

enum { SELECTOR_BITS = 16, SELECTOR_RANGE = 1 << SELECTOR_BITS };

typedef struct {
    PointsTo set;
    Var *offset, *selector; /* each may be NULL */
} PointerParts;

static Expr *selector_of(const Builder *b, Lowering *lowering, Part *target) {
    if (!target->selector && object_is_real(target->object))
        target->selector = ++lowering->selectors;
    if (target->selector >= SELECTOR_RANGE)
        memory_give_up(lowering->memory, "pointers have too many targets", "use fewer arrays");
    return i32_expr(b, target->selector);
}

static Pointees one_place(const Builder *b, Part *target, Offset offset, Expr *lvalue) {
    Pointees places = {0};
    PUSH(b->module->arena, places, ((Pointee){bool_expr(b, true), target, offset, lvalue}));
    return places;
}

static Pointees selected_places(const Builder *b, Lowering *lowering, PointsTo set, Expr *selector,
                                Offset offset) {
    if (set.targets.count == 0)
        return one_place(b, lowering->memory->null->root, (Offset){0}, NULL);
    Pointees places = {.selector = selector};
    for (size_t i = 0; i < set.targets.count; i++) {
        Part *target = set.targets.at[i];
        Expr *when = i + 1 == set.targets.count
                         ? bool_expr(b, true)
                         : binary_expr(b, OP_EQ, selector, selector_of(b, lowering, target));
        PUSH(b->module->arena, places, ((Pointee){when, target, offset}));
    }
    return places;
}

/* Appends the places that apply when `condition` holds. */
static void add_places(const Builder *b, Pointees *places, Expr *condition, Pointees more) {
    for (size_t i = 0; i < more.count; i++) {
        Pointee place = more.at[i];
        place.when = binary_expr(b, OP_LOGICAL_AND, condition, place.when);
        PUSH(b->module->arena, *places, place);
    }
}

static Expr *choose(const Builder *b, Expr *when, Expr *then, Expr *otherwise) {
    if (expr_equal(then, otherwise))
        return then;
    if (then->type->kind != TYPE_BOOL || (then->kind != EXPR_INT && otherwise->kind != EXPR_INT))
        return select_expr(b, when, then, otherwise);
    Expr *unless = unary_expr(b, UNARY_NOT, when);
    if (then->kind == EXPR_INT)
        return then->integer.value ? binary_expr(b, OP_LOGICAL_OR, when, otherwise)
                                   : binary_expr(b, OP_LOGICAL_AND, unless, otherwise);
    return otherwise->integer.value ? binary_expr(b, OP_LOGICAL_OR, unless, then)
                                    : binary_expr(b, OP_LOGICAL_AND, when, then);
}

static bool implies(const Expr *condition, const Expr *weaker) {
    return condition == weaker ||
           (condition->kind == EXPR_BINARY && condition->binary.op == OP_LOGICAL_AND &&
            implies(condition->binary.left, weaker));
}

Expr *choose_by_place(const Builder *b, Pointees places, ExprVector values) {
    size_t next = places.count - 1;
    Expr *chosen = values.at[next];
    for (size_t i = next; i-- > 0;) {
        if (implies(places.at[i].when, places.at[next].when) &&
            expr_equal(values.at[i], values.at[next]))
            continue;
        chosen = choose(b, places.at[i].when, values.at[i], chosen);
        next = i;
    }
    return chosen;
}

static Expr *selector_for(const Builder *b, Lowering *lowering, Pointees places) {
    if (places.selector)
        return places.selector;
    ExprVector values = {0};
    for (size_t i = 0; i < places.count; i++)
        PUSH(b->module->arena, values, selector_of(b, lowering, places.at[i].target));
    return choose_by_place(b, places, values);
}

static Expr *path_lvalue(const Builder *b, Lowering *lowering, const Part *target, Offset index) {
    const Object *object = target->object;
    Expr *base = target->parent ? path_lvalue(b, lowering, target->parent, index) : object->storage;
    if (target->field)
        return member_expr(b, base, lowered_field(lowering, target->parent->type, target->field));
    if (!target->is_element)
        return base;
    return index_expr(b, base,
                      offset_in_units(b, index, target->type->size, object->kind == OBJECT_PORT));
}

Expr *place_lvalue(const Builder *b, Lowering *lowering, Pointee place) {
    if (place.lvalue)
        return place.lvalue;
    return path_lvalue(b, lowering, place.target,
                       offset_plus_bytes(place.offset, -(int64_t)place.target->offset));
}

static Pointees moved_places(const Builder *b, Pointees places, Expr *distance, int64_t stride) {
    for (size_t i = 0; i < places.count && !expr_is_int(distance, 0); i++) {
        places.at[i].offset = offset_plus(b, places.at[i].offset, distance, stride);
        places.at[i].lvalue = NULL;
    }
    return places;
}

static bool is_typed(Pointee place) {
    return object_is_real(place.target->object) && !place.target->object->is_flat;
}

static void enter_field(const Builder *b, Lowering *lowering, Pointee *place, Field *field) {
    if (is_typed(*place))
        place->lvalue = member_expr(b, place_lvalue(b, lowering, *place),
                                    lowered_field(lowering, place->target->type, field));
    place->target = target_field(lowering->memory, place->target, field);
    place->offset = offset_plus_bytes(place->offset, (int64_t)field->offset);
}

static void enter_element(const Builder *b, Lowering *lowering, Pointee *place, Expr *index,
                          const Type *element) {
    if (is_typed(*place))
        place->lvalue = index_expr(b, place_lvalue(b, lowering, *place), index);
    place->target = target_element(lowering->memory, place->target);
    place->offset = offset_plus(b, place->offset, index, (int64_t)element->size);
}

Pointees lvalue_places(const Builder *b, Lowering *lowering, Expr *lvalue) {
    if (lvalue->kind == EXPR_VAR)
        return one_place(b, object_of(lowering->memory, lvalue)->root, (Offset){0}, NULL);
    Expr *base = expr_operand(lvalue, 0);
    Expr *index = lvalue->kind == EXPR_INDEX ? lower_expr(b, lowering, lvalue->index.index) : NULL;
    if (index && base->type->kind == TYPE_POINTER)
        return moved_places(b, pointer_places(b, lowering, base), index,
                            (int64_t)lvalue->type->size);
    Pointees places = lvalue_places(b, lowering, base);
    places.selector = NULL;
    for (size_t i = 0; i < places.count; i++) {
        if (index)
            enter_element(b, lowering, &places.at[i], index, lvalue->type);
        else
            enter_field(b, lowering, &places.at[i], lvalue->member.field);
    }
    return places;
}

static Pointees raw_places(const Builder *b, Lowering *lowering, Expr *bits) {
    return one_place(b, lowering->memory->unknown->root, offset_plus(b, (Offset){0}, bits, 1),
                     NULL);
}

static bool is_unknown(PointsTo set) {
    return set.targets.count && set.targets.at[0]->object->kind == OBJECT_UNKNOWN;
}

static Pointees unpacked_places(const Builder *b, Lowering *lowering, PointsTo set, Expr *packed) {
    if (is_unknown(set))
        return raw_places(b, lowering, packed);
    Expr *selector = binary_expr(b, OP_AND, packed, i32_expr(b, SELECTOR_RANGE - 1));
    Offset offset = {0};
    if (set.grain) {
        int spare = __builtin_ctzll(set.grain);
        Expr *units = binary_expr(b, OP_SHR, packed, i32_expr(b, SELECTOR_BITS + spare));
        offset = offset_plus(b, offset, units, (int64_t)1 << spare);
    }
    return selected_places(b, lowering, set, selector, offset);
}

static Pointees register_places(const Builder *b, Lowering *lowering, const PointerParts *pointer) {
    Offset offset = {0};
    if (pointer->offset)
        offset = offset_plus(b, offset, var_expr(b, pointer->offset), (int64_t)pointer->set.grain);
    Expr *selector = pointer->selector ? var_expr(b, pointer->selector) : NULL;
    return selected_places(b, lowering, pointer->set, selector, offset);
}

/* All cells pack their pointers alike, so the choice of cell can come before the unpacking. */
static Pointees places_in_cells(const Builder *b, Lowering *lowering, Pointees cells,
                                Expr *lvalue) {
    if (cells.count == 0)
        return one_place(b, lowering->memory->null->root, (Offset){0}, NULL);
    ExprVector packed = {0};
    for (size_t i = 0; i < cells.count; i++)
        PUSH(b->module->arena, packed, load_place(b, lowering, cells.at[i], lvalue));
    return unpacked_places(b, lowering, points_to(lowering->memory, lvalue),
                           choose_by_place(b, cells, packed));
}

static Pointees loaded_places(const Builder *b, Lowering *lowering, Expr *lvalue) {
    if (lvalue->kind == EXPR_VAR) {
        const PointerParts *pointer = map_get(&lowering->registers, lvalue->var);
        if (pointer)
            return register_places(b, lowering, pointer);
        if (object_of(lowering->memory, lvalue)->kind == OBJECT_PORT)
            return lvalue_places(b, lowering, lvalue);
    }
    return places_in_cells(b, lowering, accessible_places(b, lowering, lvalue), lvalue);
}

static Pointees chosen_places(const Builder *b, Lowering *lowering, const Expr *choice) {
    Expr *condition = lower_expr(b, lowering, choice->select.condition);
    Pointees then = pointer_places(b, lowering, choice->select.then);
    Pointees otherwise = pointer_places(b, lowering, choice->select.otherwise);
    Pointees places = {0};
    if (then.selector || otherwise.selector)
        places.selector = choose(b, condition, selector_for(b, lowering, then),
                                 selector_for(b, lowering, otherwise));
    add_places(b, &places, condition, then);
    add_places(b, &places, bool_expr(b, true), otherwise);
    return places;
}

Pointees pointer_places(const Builder *b, Lowering *lowering, Expr *pointer) {
    Memory *memory = lowering->memory;
    if (expr_is_lvalue(pointer))
        return loaded_places(b, lowering, pointer);
    if (expr_is_int(pointer, 0))
        return one_place(b, memory->null->root, (Offset){0}, NULL);
    if (pointer->kind == EXPR_INT)
        return raw_places(b, lowering, i64_expr(b, pointer->integer.value));
    if (pointer->kind == EXPR_STRING)
        return one_place(b, object_of(memory, pointer)->root, (Offset){0}, NULL);
    if (pointer->kind == EXPR_ADDRESS)
        return lvalue_places(b, lowering, pointer->unary.operand);
    if (pointer->kind == EXPR_BINARY) {
        int64_t stride = (int64_t)pointer->type->element->size;
        return moved_places(b, pointer_places(b, lowering, pointer->binary.left),
                            lower_expr(b, lowering, pointer->binary.right),
                            pointer->binary.op == OP_SUB ? -stride : stride);
    }
    if (pointer->kind == EXPR_SELECT)
        return chosen_places(b, lowering, pointer);
    /* The analysis gives up on all else but a cast. */
    Expr *operand = pointer->unary.operand;
    if (operand->type->kind == TYPE_POINTER)
        return pointer_places(b, lowering, operand);
    return raw_places(b, lowering, lower_expr(b, lowering, operand));
}

Expr *packed_pointer(const Builder *b, Lowering *lowering, Pointees pointer) {
    Type *i64 = scalar_type(b, SCALAR_I64);
    ExprVector values = {0};
    for (size_t i = 0; i < pointer.count; i++) {
        Pointee place = pointer.at[i];
        bool is_raw = place.target->object->kind == OBJECT_UNKNOWN;
        Offset shifted = offset_times(b, place.offset, is_raw ? 1 : SELECTOR_RANGE);
        PUSH(b->module->arena, values, cast_expr(b, i64, offset_in_units(b, shifted, 1, true)));
    }
    return binary_expr(b, OP_ADD, choose_by_place(b, pointer, values),
                       selector_for(b, lowering, pointer));
}

static Var *part_of(const Builder *b, const Var *pointer, const char *suffix, Scalar scalar) {
    const char *name = arena_printf(b->module->arena, "%s_%s", pointer->name, suffix);
    Var *part = new_var(b, name, scalar_type(b, scalar), STORAGE_LOCAL);
    part->is_temporary = true;
    return part;
}

static PointerParts *new_register(Lowering *lowering, Object *object) {
    Builder b = {lowering->module, NULL, object->var->at};
    PointerParts *pointer = NEW(lowering->module->arena, PointerParts);
    pointer->set = points_from(lowering->memory, object->root);
    bool is_wide = is_unknown(pointer->set);
    FOR_EACH(Part, target, pointer->set.targets)
        is_wide |= target->object->kind == OBJECT_PORT;
    if (pointer->set.grain)
        pointer->offset = part_of(&b, object->var, "at", is_wide ? SCALAR_I64 : SCALAR_I32);
    if (pointer->set.targets.count > 1)
        pointer->selector = part_of(&b, object->var, "in", SCALAR_I32);
    return pointer;
}

void split_pointer_variables(Lowering *lowering) {
    Usages usages = list_usages(lowering->module->arena, lowering->function->body);
    FOR_EACH(Object, object, lowering->memory->objects) {
        Var *var = object->var;
        if (var && var->storage == STORAGE_LOCAL && var->type->kind == TYPE_POINTER &&
            !(uses_of(&usages, var) & USE_LEND))
            map_put(&lowering->registers, var, new_register(lowering, object));
    }
}

static Expr *offset_for(const Builder *b, const PointerParts *pointer, Pointees places) {
    Type *type = pointer->offset->type;
    ExprVector values = {0};
    for (size_t i = 0; i < places.count; i++) {
        Expr *units = offset_in_units(b, places.at[i].offset, pointer->set.grain, type->size == 8);
        PUSH(b->module->arena, values, cast_expr(b, type, units));
    }
    return choose_by_place(b, places, values);
}

static void set_part(const Builder *b, Var *part, Expr *value, bool is_declaration) {
    if (part && is_declaration)
        add_declare(b, part, value);
    else if (part && !expr_is_var(value, part))
        add_assign(b, var_expr(b, part), value);
}

bool set_pointer_variable(const Builder *b, Lowering *lowering, Var *var, Expr *value,
                          bool is_declaration) {
    const PointerParts *pointer = map_get(&lowering->registers, var);
    if (!pointer)
        return false;
    Expr *offset = NULL, *selector = NULL;
    if (value) {
        Pointees places = pointer_places(b, lowering, value);
        offset = pointer->offset ? offset_for(b, pointer, places) : NULL;
        selector = pointer->selector ? selector_for(b, lowering, places) : NULL;
    }
    if (offset && selector && expr_mentions(selector, pointer->offset))
        selector = add_temporary(b, pointer->selector->name, selector);
    set_part(b, pointer->offset, offset, is_declaration);
    set_part(b, pointer->selector, selector, is_declaration);
    return true;
}
