/* Gives an object its first value, as a pure expression where it can and in place where it must.
 *
 * libclang shows the elements of a braced list as they were written, so the conversions and the
 * constructors that the compiler chose for them are chosen again here. */
#include "translator/import/importer.h"

CXCursor initializer_core(CXCursor cursor) {
    for (;;) {
        CXType type = type_of(cursor);
        bool is_elided = cursor.kind == CXCursor_CallExpr && type.kind == CXType_Record &&
                         !is_present(clang_getCursorReferenced(cursor)) &&
                         clang_Cursor_getNumArguments(cursor) == 1 &&
                         clang_equalRanges(clang_getCursorExtent(last_operand(cursor)),
                                           clang_getCursorExtent(cursor));
        bool is_wrapper = is_elided || cursor.kind == CXCursor_ParenExpr ||
                          cursor.kind == CXCursor_CXXFunctionalCastExpr ||
                          cursor.kind == CXCursor_CXXStaticCastExpr ||
                          cursor.kind == CXCursor_CStyleCastExpr;
        CXCursor inner = is_wrapper ? last_operand(cursor) : implicit_operand(cursor);
        if (!is_present(inner) || is_glvalue(inner) ||
            !(same_class(type, type_of(inner)) ||
              (is_array_object(cursor) && is_array_object(inner))))
            return cursor;
        cursor = inner;
    }
}

static bool is_number(CXType type) {
    return (type.kind >= CXType_Bool && type.kind <= CXType_Double) || type.kind == CXType_Enum;
}

static bool is_address(CXType type) {
    return type.kind == CXType_Pointer || type.kind == CXType_NullPtr || is_array(type);
}

/* Whether an rvalue reference binds to `cursor`. libclang does not show it for a cast. */
static bool is_rvalue(Frame *f, CXCursor cursor) {
    cursor = stripped(cursor);
    CXCursor named = clang_getCursorReferenced(cursor);
    if (!is_glvalue(cursor))
        return true;
    if (is_cast(cursor))
        refuse(f, "write the type's name before this element of the list",
               "whether this cast in a list moves or copies cannot be identified");
    if (cursor.kind == CXCursor_ConditionalOperator)
        return is_rvalue(f, last_operand(cursor));
    if (named.kind == CXCursor_FieldDecl && !is_reference(type_of(named)))
        return type_of(member_base(cursor)).kind == CXType_Record &&
               is_rvalue(f, member_base(cursor));
    return cursor.kind == CXCursor_CallExpr && result_type_of(named).kind == CXType_RValueReference;
}

static SourceKind source_kind(Frame *f, CXCursor cursor) {
    if (is_const(type_of(cursor)))
        return SOURCE_CONST;
    return is_rvalue(f, cursor) ? SOURCE_EXPIRING : SOURCE_MUTABLE;
}

typedef enum { MATCH_NONE, MATCH_CONVERTED, MATCH_EXACT } Match;

static Match match_argument(Frame *f, CXType parameter, CXCursor argument) {
    CXType to = clang_getUnqualifiedType(without_reference(parameter));
    CXType from = clang_getUnqualifiedType(type_of(argument));
    if (argument.kind == CXCursor_InitListExpr)
        return MATCH_CONVERTED;
    if (parameter.kind == CXType_LValueReference && !is_const(without_reference(parameter)) &&
        (source_kind(f, argument) != SOURCE_MUTABLE ||
         (is_number(from) && !clang_equalTypes(to, from))))
        return MATCH_NONE;
    if (clang_equalTypes(to, from))
        return parameter.kind == CXType_RValueReference && !is_rvalue(f, argument) ? MATCH_NONE
                                                                                   : MATCH_EXACT;
    if (to.kind == CXType_Record)
        return record_for(f, to)->has_constructor || from.kind == CXType_Record ? MATCH_CONVERTED
                                                                                : MATCH_NONE;
    return from.kind == CXType_Record || is_number(to) == is_number(from) ||
                   (is_address(to) && argument.kind == CXCursor_IntegerLiteral &&
                    expr_is_int(evaluated(f, argument), 0))
               ? MATCH_CONVERTED
               : MATCH_NONE;
}

static Match match_constructor(Frame *f, CXCursor constructor, CursorVector arguments) {
    CursorVector parameters = arguments_of(f->arena, constructor);
    if (arguments.count > parameters.count ||
        (arguments.count < parameters.count &&
         !has_written_initializer(f->arena, parameters.at[arguments.count])) ||
        clang_CXXMethod_isExplicit(constructor) ||
        clang_CXXConstructor_isCopyConstructor(constructor) ||
        clang_CXXConstructor_isMoveConstructor(constructor))
        return MATCH_NONE;
    Match worst = MATCH_EXACT;
    for (size_t i = 0; i < arguments.count; i++) {
        Match match = match_argument(f, type_of(parameters.at[i]), arguments.at[i]);
        worst = match < worst ? match : worst;
    }
    return worst;
}

/* The one exact match, or else the one possible match. Anything subtler is refused. */
CXCursor choose_constructor(Frame *f, const Record *record, CursorVector arguments) {
    CursorVector constructors = methods_of(f->im, record, CXCursor_Constructor);
    CXCursor chosen[MATCH_EXACT + 1] = {0};
    unsigned counts[MATCH_EXACT + 1] = {0};
    for (size_t i = 0; i < constructors.count; i++) {
        Match match = match_constructor(f, constructors.at[i], arguments);
        chosen[match] = constructors.at[i];
        counts[match]++;
    }
    Match best = counts[MATCH_EXACT] ? MATCH_EXACT : MATCH_CONVERTED;
    if (counts[best] != 1 || (record->inherits_constructors && best != MATCH_EXACT))
        refuse(f, "write the type's name before this element of the list",
               "the constructor of '%s' that this element calls cannot be identified",
               type_spelling(f->arena, record->source));
    return chosen[best];
}

static Expr *call_conversion(Frame *f, CXType type, CXCursor object) {
    const Record *record = record_for(f, type_of(object));
    CursorVector all = methods_of(f->im, record, CXCursor_ConversionFunction);
    bool is_only = all.count == 1 && !(record->parts.count && record->parts.at[0].base);
    CXCursor chosen = clang_getNullCursor();
    for (size_t i = 0; i < all.count; i++)
        if ((is_only ||
             clang_equalTypes(result_type_of(all.at[i]), clang_getUnqualifiedType(type))) &&
            (!is_present(chosen) ||
             (bool)clang_CXXMethod_isConst(all.at[i]) == is_const(type_of(object))))
            chosen = all.at[i];
    if (is_present(chosen))
        return call_function(f, chosen, one_expr(f, bind_reference(f, object)), USE_VALUE, NULL);
    refuse(f, "cast this element of the list",
           "the conversion of '%s' to '%s' cannot be identified",
           type_spelling(f->arena, type_of(object)), type_spelling(f->arena, type));
}

static Expr *scalar_value(Frame *f, CXType type, CXCursor cursor) {
    Expr *value = type_of(cursor).kind == CXType_Record ? call_conversion(f, type, cursor)
                                                        : lower(f, cursor, USE_VALUE);
    if (value && value->type->kind == TYPE_ARRAY)
        value = first_element(f, value);
    if (!value || !type_is_scalar(value->type))
        refuse_node(f, cursor);
    if (is_array(type)) /* a parameter's, which is a pointer */
        return cast_expr(
            &f->b,
            type_pointer(&f->im->module->types, import_type(f, clang_getArrayElementType(type))),
            value);
    return convert_scalar(f, type, cursor, value);
}

static Expr *characters_of(Frame *f, Type *array, CXCursor literal) {
    const Expr *string = string_value(f, literal);
    Expr *value = new_expr(&f->b, EXPR_AGGREGATE, array);
    for (size_t i = 0; i < string->string.length && i < array->length; i++)
        PUSH(f->arena, value->items, int_expr(&f->b, array->element, string->string.bytes[i]));
    return value;
}

/* A reference to `type`, bound to a converted copy if `cursor` is of another type. */
static Expr *reference_value(Frame *f, CXType reference, CXCursor cursor) {
    CXType type = without_reference(reference), from = type_of(cursor);
    Type *pointer = import_type(f, reference);
    if (from.kind != CXType_Void && (type_for(f, cursor) == pointer->element || is_array(type)))
        return cast_expr(&f->b, pointer, bind_reference(f, cursor));
    if (from.kind == CXType_Record &&
        derives_from(record_for(f, from), clang_getTypeDeclaration(type)))
        return address_of(f, base_object(f, deref_expr(&f->b, bind_reference(f, cursor)),
                                         record_for(f, from), clang_getTypeDeclaration(type)));
    Expr *temporary = new_temporary(f, "temporary", pointer->element);
    initialize(f, temporary, type, cursor);
    destroy_later(f, temporary, type);
    note_temporary(f, cursor, temporary);
    return address_of(f, temporary);
}

bool is_object_of(Frame *f, CXType type, CXCursor cursor) {
    CXType from = type_of(cursor);
    return cursor.kind != CXCursor_InitListExpr && type.kind == CXType_Record &&
           from.kind == CXType_Record &&
           (same_class(type, from) ||
            derives_from(record_for(f, from), clang_getTypeDeclaration(type)));
}

static bool fills_array(CXType type, CXCursor core) {
    return is_array(type) && (core.kind == CXCursor_InitListExpr || is_array_object(core));
}

static Expr *closure_value(Frame *f, CXCursor lambda) {
    const Record *closure = record_for(f, type_of(lambda));
    return closure->parts.count ? NULL : zero_expr(&f->b, closure->type);
}

/* Whether `core` hands on a new object that may point into itself, which a copy would break. */
static bool relays_object(Frame *f, CXType type, CXCursor core) {
    bool relays = core.kind == CXCursor_ConditionalOperator ||
                  clang_getCursorBinaryOperatorKind(core) == CXBinaryOperator_Comma;
    return relays && !is_glvalue(core) && type_holds_pointer(import_type(f, type));
}

Expr *initial_value(Frame *f, CXType type, CXCursor cursor) {
    if (is_reference(type))
        return reference_value(f, type, cursor);
    CXCursor core = initializer_core(cursor);
    if (type.kind != CXType_Record && !fills_array(type, core) &&
        core.kind != CXCursor_InitListExpr)
        return scalar_value(f, type, cursor);
    if (stays_in_place(f, type))
        return NULL;
    if (core.kind == CXCursor_InitListExpr)
        return list_value(f, type, core);
    if (is_array(type) && stripped(core).kind == CXCursor_StringLiteral)
        return characters_of(f, import_type(f, type), stripped(core));
    if (is_array(type))
        return is_present(constructor_of(core)) ? NULL : lower(f, core, USE_VALUE);
    if (!same_class(type, type_of(core)) || relays_object(f, type, core) ||
        (is_glvalue(core) && is_present(greedy_constructor(f, record_for(f, type)))))
        return NULL;
    if (is_present(constructor_of(core)))
        return constructed_value(f, constructor_of(core), arguments_of(f->arena, core));
    return core.kind == CXCursor_LambdaExpr ? closure_value(f, core) : lower(f, core, USE_VALUE);
}

static void initialize_in_place(Frame *f, Expr *target, CXType type, CXCursor core) {
    bool is_same = is_array(type) || same_class(type, type_of(core));
    bool is_new = is_same && !is_glvalue(core);
    if (core.kind == CXCursor_InitListExpr) {
        initialize_from_list(f, target, type, core);
    } else if (is_same && is_present(constructor_of(core))) {
        construct(f, target, constructor_of(core), arguments_of(f->arena, core));
    } else if (is_new && core.kind == CXCursor_LambdaExpr) {
        initialize_closure(f, target, core);
    } else if (is_new && core.kind == CXCursor_CallExpr) {
        lower_call(f, core, USE_VALUE, target);
    } else if (is_new && core.kind == CXCursor_ConditionalOperator) {
        initialize_conditionally(f, target, core);
    } else if (is_new && clang_getCursorBinaryOperatorKind(core) == CXBinaryOperator_Comma) {
        lower(f, operands_of(f->arena, core).at[0], USE_EFFECTS);
        initialize(f, target, type, last_operand(core));
    } else if (is_array(type)) {
        copy_construct(f, target, lower(f, core, USE_PLACE), type,
                       is_const(type) ? SOURCE_CONST : SOURCE_MUTABLE);
    } else if (is_object_of(f, type, core)) {
        Expr *source = base_object(f, lower_object(f, core), record_for(f, type_of(core)),
                                   clang_getTypeDeclaration(type));
        bool runs_code =
            stays_in_place(f, type) || is_present(greedy_constructor(f, record_for(f, type)));
        copy_construct(f, target, source, type, runs_code ? source_kind(f, core) : SOURCE_CONST);
    } else {
        CursorVector arguments = {&core, 1, 1};
        construct(f, target, choose_constructor(f, record_for(f, type), arguments), arguments);
    }
}

void initialize(Frame *f, Expr *target, CXType type, CXCursor cursor) {
    Location outer = enter_node(f, cursor);
    Expr *value = initial_value(f, type, cursor);
    if (!value)
        initialize_in_place(f, target, type, initializer_core(cursor));
    else if (type.kind == CXType_Record)
        assign_object(f, target, value, record_for(f, type));
    else
        store(f, target, value);
    leave_node(f, outer);
}

Expr *initializer_value(Frame *f, CXType type, CXCursor cursor) {
    Expr *value = initial_value(f, type, cursor);
    if (value)
        return value;
    value = new_temporary(f, "temporary", import_type(f, type));
    initialize(f, value, type, cursor);
    destroy_later(f, value, type);
    return value;
}
