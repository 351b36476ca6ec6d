/* Casts, written or implicit. libclang does not say what kind each is, so the types decide. */
#include "translator/import/importer.h"

Expr *reinterpret(Frame *f, Expr *place, Type *type) {
    if (place->type == type)
        return place;
    Type *pointer = type_pointer(&f->im->module->types, type);
    return deref_expr(&f->b, cast_expr(&f->b, pointer, address_of(f, place)));
}

static bool is_complete_class(CXType type) {
    return type.kind == CXType_Record && clang_Type_getSizeOf(type) >= 0;
}

/* A base of `object`, or the object that it is a base of; NULL if the classes are unrelated. */
static Expr *related_object(Frame *f, enum CXCursorKind cast, Expr *object, CXType from,
                            CXType to) {
    if (cast == CXCursor_CXXReinterpretCastExpr || !is_complete_class(from) ||
        !is_complete_class(to) || same_class(from, to))
        return NULL;
    const Record *source = record_for(f, from), *target = record_for(f, to);
    if (derives_from(target, source->declaration))
        return derived_object(f, object, target, source->declaration);
    if (derives_from(source, target->declaration) || cast == CXCursor_UnexposedExpr)
        return base_object(f, object, source, target->declaration);
    return NULL;
}

static CXType pointee_of(CXType type) {
    return is_array(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type);
}

static bool is_at_start(const Expr *place, const Expr *pointer) {
    while (place->kind == EXPR_MEMBER && place->member.field->offset == 0)
        place = place->member.base;
    return place->kind == EXPR_INDEX && place->index.base->kind == EXPR_CAST &&
           place->index.base->unary.operand == pointer;
}

static Expr *convert_pointer(Frame *f, enum CXCursorKind cast, CXType to, CXCursor operand,
                             Expr *pointer) {
    Type *type = import_type(f, to);
    if (type == pointer->type || type->kind != TYPE_POINTER ||
        pointer->type->kind != TYPE_POINTER || pointer->type->element->kind != TYPE_RECORD ||
        pointer->kind == EXPR_INT)
        return cast_expr(&f->b, type, pointer);
    Expr *object = related_object(f, cast, deref_expr(&f->b, pointer), pointee_of(type_of(operand)),
                                  pointee_of(to));
    if (!object)
        return cast_expr(&f->b, type, pointer);
    Expr *address = address_of(f, object);
    if (pointer->kind == EXPR_ADDRESS || stripped(operand).kind == CXCursor_CXXThisExpr ||
        is_at_start(object, pointer))
        return address;
    return select_expr(&f->b, pointer, address, zero_expr(&f->b, type));
}

Expr *convert_scalar(Frame *f, CXType type, CXCursor operand, Expr *value) {
    return convert_pointer(f, CXCursor_CXXStaticCastExpr, type, operand, value);
}

/* std::initializer_list is the address of an array and its length. */
static Expr *lower_initializer_list(Frame *f, Type *type, CXCursor array) {
    Expr *elements = materialize(f, array);
    Expr *list = new_expr(&f->b, EXPR_AGGREGATE, type);
    PUSH(f->arena, list->items, first_element(f, elements));
    PUSH(f->arena, list->items,
         int_expr(&f->b, type->fields.at[1]->type, (int64_t)elements->type->length));
    return list;
}

static Expr *convert_object(Frame *f, CXCursor cursor, CXCursor operand, Use use) {
    Type *type = type_for(f, cursor);
    if (type == type_for(f, operand))
        return lower(f, operand, use);
    if (cursor.kind == CXCursor_UnexposedExpr && type->kind == TYPE_RECORD &&
        is_array_object(operand) && type->fields.count == 2)
        return lower_initializer_list(f, type, operand);
    if (!is_glvalue(operand) && type_of(operand).kind != CXType_Record)
        refuse(f, "initialize a variable of that type", "a cast to '%s' is not supported",
               type_spelling(f->arena, type_of(cursor)));
    Expr *object = lower_object(f, operand);
    if (use == USE_PLACE)
        object = own_object(f, operand, object);
    Expr *related = related_object(f, cursor.kind, object, type_of(operand), type_of(cursor));
    return related ? related : reinterpret(f, object, type);
}

Expr *lower_conversion(Frame *f, CXCursor cursor, CXCursor operand, Use use) {
    if (type_of(cursor).kind == CXType_Void || use == USE_EFFECTS) {
        lower(f, operand, USE_EFFECTS);
        return NULL;
    }
    Type *type = type_for(f, cursor);
    if (!type_is_scalar(type) || is_glvalue(cursor))
        return convert_object(f, cursor, operand, use);
    if (is_array_object(operand))
        return cast_expr(&f->b, type, first_element(f, lower(f, operand, USE_PLACE)));
    Expr *value = lower(f, operand, USE_VALUE);
    if (!value || !type_is_scalar(value->type))
        refuse_node(f, cursor);
    if (type_of(cursor).kind == CXType_Pointer)
        return convert_pointer(f, cursor.kind, type_of(cursor), operand, value);
    return cast_expr(&f->b, type, value);
}
