/* Sends each kind of expression to what lowers it, and lowers literals, names and accesses. */
#include "translator/import/importer.h"

#include <ctype.h>
#include <string.h>

Expr *string_value(Frame *f, CXCursor literal) {
    static const char LETTERS[] = "abfnrtv", BYTES[] = "\a\b\f\n\r\t\v";
    const char *text = cursor_name(f->arena, literal);
    if (*text != '"' && !starts_with(text, "u8"))
        refuse(f, "use an array of integers", "a wide string is not supported in device code");
    char *bytes = arena_alloc(f->arena, strlen(text));
    size_t length = 0;
    for (const char *at = strchr(text, '"') + 1; *at && *at != '"'; at++) {
        char byte = *at;
        if (byte == '\\' && isdigit((unsigned char)*++at)) {
            byte = (char)((at[0] - '0') << 6 | (at[1] - '0') << 3 | (at[2] - '0'));
            at += 2;
        } else if (byte == '\\') {
            const char *letter = strchr(LETTERS, *at);
            byte = *(letter ? &BYTES[letter - LETTERS] : at);
        }
        bytes[length++] = byte;
    }
    Expr *string = new_expr(&f->b, EXPR_STRING,
                            type_pointer(&f->im->module->types, scalar_type(&f->b, SCALAR_CHAR)));
    string->string.bytes = bytes;
    string->string.length = length;
    return string;
}

Expr *first_element(Frame *f, Expr *array) {
    if (array->kind == EXPR_INDEX && expr_is_int(array->index.index, 0) &&
        array->index.base->kind == EXPR_CAST)
        /* A string, or dynamic shared memory: a pointer that was made to look like an array. */
        return cast_expr(&f->b, type_pointer(&f->im->module->types, array->type->element),
                         array->index.base);
    if (!expr_is_lvalue(array))
        array = stored_temporary(f, array);
    return address_of(f, index_expr(&f->b, array, i32_expr(&f->b, 0)));
}

static Expr *lower_constant(Frame *f, CXCursor cursor) {
    type_for(f, cursor);
    Expr *constant = evaluated(f, cursor);
    if (!constant)
        refuse(f, "give arrays constant lengths", "this size is not a constant");
    if (cursor.kind == CXCursor_IntegerLiteral) {
        const char *line, *text = spelled_text(cursor, clang_getCursorLocation(cursor), &line);
        constant->integer.is_hex = starts_with(text, "0x") || starts_with(text, "0X");
        constant->integer.name = macro_name(f->arena, cursor);
    }
    return constant;
}

static Expr *lower_name(Frame *f, CXCursor declaration, CXCursor cursor, Use use) {
    if (declaration.kind == CXCursor_EnumConstantDecl) {
        Expr *constant =
            int_expr(&f->b, type_for(f, cursor), clang_getEnumConstantDeclValue(declaration));
        if (!constant->type->is_signed)
            constant = int_expr(&f->b, constant->type,
                                (int64_t)clang_getEnumConstantDeclUnsignedValue(declaration));
        constant->integer.name = identifier_from(f->arena, cursor_name(f->arena, declaration));
        return constant;
    }
    if (is_function(declaration))
        refuse_function_pointer(f);
    if (declaration.kind == CXCursor_FieldDecl)
        refuse(f, "select the member with a switch, or pass a functor",
               "a pointer to a member is not supported in device code");
    return use == USE_PLACE ? variable_place(f, declaration) : variable_value(f, declaration);
}

Expr *lower_object(Frame *f, CXCursor cursor) {
    return lower(f, cursor, is_glvalue(cursor) ? USE_PLACE : USE_VALUE);
}

static Expr *lower_member(Frame *f, CXCursor cursor, Use use) {
    CXCursor member = clang_getCursorReferenced(cursor), base = member_base(cursor);
    if (member.kind != CXCursor_FieldDecl) {
        if (is_present(base))
            lower(f, base, USE_EFFECTS);
        return lower_name(f, member, cursor, use);
    }
    Expr *object = f->in.object;
    const Record *record = f->in.object_record;
    if (is_present(base)) {
        CXType type = type_of(base);
        record = record_for(f, type.kind == CXType_Pointer ? clang_getPointeeType(type) : type);
        object = type.kind == CXType_Record ? lower_object(f, base)
                                            : deref_expr(&f->b, lower(f, base, USE_VALUE));
        if (use == USE_PLACE && type.kind == CXType_Record && expr_is_lvalue(object))
            object = own_object(f, base, object);
    }
    if (!object || !record)
        refuse_node(f, cursor);
    const Part *part = find_field(f, &object, record, member);
    object = part_of(f, object, part);
    return is_reference(part->type) ? deref_expr(&f->b, object) : object;
}

/* An array is indexed as it is, so that its address does not count as taken. */
static Expr *lower_indexed(Frame *f, CXCursor cursor) {
    CXCursor array = implicit_operand(cursor);
    if (!is_present(array) || !is_array_object(array))
        return lower(f, cursor, USE_VALUE);
    Expr *place = lower(f, array, USE_PLACE);
    bool is_disguised = place->kind == EXPR_INDEX && place->index.base->kind == EXPR_CAST;
    return expr_is_lvalue(place) && !is_disguised ? place : first_element(f, place);
}

static Expr *lower_subscript(Frame *f, CXCursor cursor) {
    CursorVector operands = operands_of(f->arena, cursor);
    type_for(f, operands.at[0]);
    type_for(f, cursor);
    Expr *left = lower_indexed(f, operands.at[0]);
    StmtList later = {0};
    Expr *right = lower_aside(f, operands.at[1], USE_VALUE, &later);
    left = left->type->kind == TYPE_ARRAY ? keep_place(f, left, later) : keep_value(f, left, later);
    stmts_splice(f->b.list, later);
    return left->type->element ? index_expr(&f->b, left, right) : index_expr(&f->b, right, left);
}

static Expr *lower_new_object(Frame *f, CXCursor cursor) {
    Expr *value = initial_value(f, type_of(cursor), cursor);
    return value ? value : materialize(f, cursor);
}

static Expr *lower_bit_cast(Frame *f, CXCursor cursor) {
    Type *type = type_for(f, cursor);
    Expr *source = lower_object(f, last_operand(cursor));
    if (type_is_arithmetic(type) && type_is_arithmetic(source->type))
        return bitcast_expr(&f->b, type, source);
    return reinterpret(f, source, type);
}

/* The nodes that libclang gives no kind, told apart by their operands and their text. */
static Expr *lower_unexposed(Frame *f, CXCursor cursor, Use use) {
    CXCursor operand = implicit_operand(cursor);
    if (is_present(operand))
        return lower_conversion(f, cursor, operand, use);
    CursorVector operands = operands_of(f->arena, cursor);
    const char *line;
    const char *text =
        spelled_text(cursor, clang_getRangeStart(clang_getCursorExtent(cursor)), &line);
    if (operands.count == 2 && is_array_object(cursor)) /* the copy of an array */
        return lower(f, operands.at[0], use);
    if (operands.count == 3 && starts_with(text, "__builtin_choose_expr"))
        return lower(f, operands.at[expr_is_int(lower(f, operands.at[0], USE_VALUE), 0) ? 2 : 1],
                     use);
    if (operands.count == 4 && clang_equalRanges(clang_getCursorExtent(operands.at[0]),
                                                 clang_getCursorExtent(operands.at[1])))
        return lower_shortened_conditional(f, cursor, operands);
    if (type_of(cursor).kind == CXType_Void && !operands.count)
        return NULL;
    Expr *constant = evaluated(f, cursor); /* offsetof, a type trait, or int() */
    if (constant)
        return constant;
    if (!operands.count && !starts_with(text, "__builtin") && !is_default_argument(cursor))
        return zero_expr(&f->b, type_for(f, cursor));
    refuse(f, "rewrite the device code without it",
           "the expression '%.*s' is not supported in device code", (int)strcspn(text, "(;\r\n"),
           text);
}

static Expr *lower_node(Frame *f, CXCursor cursor, Use use) {
    switch (cursor.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr:
    case CXCursor_UnaryExpr: /* sizeof, alignof and noexcept */
    case CXCursor_SizeOfPackExpr:
    case CXCursor_ConceptSpecializationExpr:
    case CXCursor_RequiresExpr:
        return lower_constant(f, cursor);
    case CXCursor_CXXNullPtrLiteralExpr:
    case CXCursor_GNUNullExpr:
        return zero_expr(&f->b, type_for(f, cursor));
    case CXCursor_StringLiteral: {
        Expr *string = string_value(f, cursor);
        return reinterpret(f, deref_expr(&f->b, string), type_for(f, cursor));
    }
    case CXCursor_ParenExpr:
        return lower(f, last_operand(cursor), use);
    case CXCursor_DeclRefExpr:
        if (is_present(implicit_operand(cursor)))
            return lower(f, implicit_operand(cursor), use);
        return lower_name(f, clang_getCursorReferenced(cursor), cursor, use);
    case CXCursor_CXXThisExpr:
        if (!f->in.object)
            refuse_node(f, cursor);
        return address_of(f, f->in.object);
    case CXCursor_MemberRefExpr:
        return lower_member(f, cursor, use);
    case CXCursor_ArraySubscriptExpr:
        return lower_subscript(f, cursor);
    case CXCursor_UnaryOperator:
        return lower_unary(f, cursor, use);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return lower_binary(f, cursor, use);
    case CXCursor_ConditionalOperator:
        return lower_conditional(f, cursor, use);
    case CXCursor_CallExpr:
        return lower_call(f, cursor, use, NULL);
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXFunctionalCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXConstCastExpr:
    case CXCursor_CXXReinterpretCastExpr:
        return lower_conversion(f, cursor, last_operand(cursor), use);
    case CXCursor_BuiltinBitCastExpr:
        return lower_bit_cast(f, cursor);
    case CXCursor_CompoundLiteralExpr:
        if (use == USE_PLACE)
            return materialize(f, last_operand(cursor));
        return lower(f, last_operand(cursor), use);
    case CXCursor_InitListExpr:
    case CXCursor_LambdaExpr:
        return lower_new_object(f, cursor);
    case CXCursor_StmtExpr:
        return lower_statement_expression(f, cursor, use);
    case CXCursor_CXXNewExpr:
        return lower_new(f, cursor);
    case CXCursor_CXXDeleteExpr:
        lower_delete(f, cursor);
        return NULL;
    case CXCursor_UnexposedExpr:
        return lower_unexposed(f, cursor, use);
    default:
        refuse_node(f, cursor);
    }
}

Expr *lower(Frame *f, CXCursor cursor, Use use) {
    Location outer = enter_node(f, cursor);
    Expr *expr = lower_node(f, cursor, use);
    note_temporary(f, cursor, expr);
    CXType type = type_of(cursor);
    if (expr && is_volatile(type) && (!is_array(type) || expr->type->kind == TYPE_ARRAY))
        expr = volatile_expr(&f->b, expr);
    leave_node(f, outer);
    return expr;
}
