/* Recovers what libclang does not show of an expression: its value category and its true type. */
#include "translator/import/cursor.h"

#include <string.h>

CXType type_of(CXCursor cursor) {
    if (cursor.kind == CXCursor_BuiltinBitCastExpr)
        cursor.kind = CXCursor_UnexposedExpr;
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

CXType result_type_of(CXCursor function) {
    return clang_getCanonicalType(clang_getResultType(type_of(function)));
}

bool is_reference(CXType type) {
    return type.kind == CXType_LValueReference || type.kind == CXType_RValueReference;
}

CXType without_reference(CXType type) {
    return is_reference(type) ? clang_getPointeeType(type) : type;
}

bool is_array(CXType type) {
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_VariableArray;
}

CXType innermost_element(CXType type) {
    while (is_array(type))
        type = clang_getArrayElementType(type);
    return type;
}

/* A canonical array type carries its elements' qualifiers itself. */
bool is_const(CXType type) {
    return clang_isConstQualifiedType(clang_getCanonicalType(type));
}

bool is_volatile(CXType type) {
    return clang_isVolatileQualifiedType(clang_getCanonicalType(type));
}

bool same_class(CXType a, CXType b) {
    return a.kind == CXType_Record && b.kind == CXType_Record &&
           clang_equalTypes(clang_getUnqualifiedType(a), clang_getUnqualifiedType(b));
}

/* `auto` and captures inherit the look of an array parameter. The Objective-C encoding is the
 * one view of a declaration's type that shows the pointer. */
static bool declares_array(CXCursor declaration) {
    CXType type = type_of(declaration);
    if (is_reference(type))
        return is_array(without_reference(type));
    if (!is_array(type) || declaration.kind == CXCursor_ParmDecl)
        return false;
    bool is_incomplete = type.kind == CXType_IncompleteArray;
    if (is_incomplete && declaration.kind != CXCursor_FieldDecl)
        return clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1;
    CXString string = is_incomplete ? clang_getCursorSpelling(declaration)
                                    : clang_getDeclObjCTypeEncoding(declaration);
    const char *text = clang_getCString(string);
    bool result = is_incomplete ? *text != '\0' : text[strspn(text, "r")] == '[';
    clang_disposeString(string);
    return result || type.kind == CXType_VariableArray;
}

static enum CXChildVisitResult take_first(CXCursor cursor, CXCursor parent, void *first) {
    (void)parent;
    *(CXCursor *)first = cursor;
    return CXChildVisit_Break;
}

static CXCursor first_child(CXCursor cursor) {
    CXCursor first = clang_getNullCursor();
    clang_visitChildren(cursor, take_first, &first);
    return first;
}

/* Template arguments are children too, but they never start the expression. */
CXCursor member_base(CXCursor member) {
    CXCursor first = first_child(member);
    CXSourceRange extent = clang_getCursorExtent(first);
    bool is_base = member.kind == CXCursor_MemberRefExpr && is_expression(first) &&
                   (clang_Range_isNull(extent) ||
                    clang_equalLocations(clang_getRangeStart(extent),
                                         clang_getRangeStart(clang_getCursorExtent(member))));
    return is_base ? first : clang_getNullCursor();
}

bool is_array_object(CXCursor cursor) {
    if (clang_isDeclaration(cursor.kind))
        return declares_array(cursor);
    if (!is_array(type_of(cursor)))
        return false;
    switch (cursor.kind) {
    case CXCursor_DeclRefExpr:
        return declares_array(clang_getCursorReferenced(cursor));
    case CXCursor_UnaryOperator:
        return clang_getCursorUnaryOperatorKind(cursor) == CXUnaryOperator_Deref ||
               is_array_object(last_operand(cursor));
    case CXCursor_BinaryOperator:
        return clang_getCursorBinaryOperatorKind(cursor) == CXBinaryOperator_Comma &&
               is_array_object(last_operand(cursor));
    case CXCursor_CompoundAssignOperator:
        return false;
    case CXCursor_CallExpr:
        return is_glvalue(cursor) || clang_getCursorReferenced(cursor).kind == CXCursor_Constructor;
    case CXCursor_UnexposedExpr:
        return is_array_object(first_child(cursor));
    case CXCursor_ParenExpr:
    case CXCursor_ConditionalOperator:
        return is_array_object(last_operand(cursor));
    default:
        return true;
    }
}

/* A conversion that reads a scalar drops its qualifiers. One that keeps it in place adds some. */
static bool implicit_node_is_glvalue(CXCursor cursor) {
    CXCursor operand = implicit_operand(cursor);
    if (!is_present(operand) || !is_glvalue(operand))
        return false;
    CXType type = type_of(cursor);
    if (cursor.kind == CXCursor_DeclRefExpr || type.kind == CXType_Record)
        return true;
    if (is_array(type))
        return is_array_object(cursor);
    return (is_const(type) || is_volatile(type)) && !is_array_object(operand);
}

static bool unary_is_glvalue(CXCursor cursor) {
    enum CXUnaryOperatorKind op = clang_getCursorUnaryOperatorKind(cursor);
    if (op == CXUnaryOperator_Extension)
        return is_glvalue(last_operand(cursor));
    return op == CXUnaryOperator_Deref || op == CXUnaryOperator_PreInc ||
           op == CXUnaryOperator_PreDec;
}

static enum CXChildVisitResult count_glvalue(CXCursor cursor, CXCursor parent, void *count) {
    if (!clang_equalCursors(cursor, first_child(parent)))
        *(unsigned *)count += is_glvalue(cursor);
    return CXChildVisit_Continue;
}

static bool call_is_glvalue(CXCursor call) {
    CXCursor callee = clang_getCursorReferenced(call);
    if (is_function(callee))
        return is_reference(result_type_of(callee));
    if (clang_Cursor_getNumArguments(call) == 1 &&
        clang_equalCursors(first_child(call), clang_Cursor_getArgument(call, 0)))
        return false; /* an elided copy */
    CXType type = type_of(first_child(call));
    if (type.kind == CXType_Pointer)
        type = clang_getPointeeType(type);
    if (type.kind != CXType_FunctionProto)
        type = type_of(clang_getCursorReferenced(stripped(first_child(call))));
    return is_reference(clang_getResultType(type));
}

bool is_glvalue(CXCursor cursor) {
    switch (cursor.kind) {
    case CXCursor_DeclRefExpr:
    case CXCursor_MemberRefExpr: {
        CXCursor declaration = clang_getCursorReferenced(cursor);
        return is_present(declaration) ? declaration.kind != CXCursor_EnumConstantDecl
                                       : implicit_node_is_glvalue(cursor);
    }
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_StringLiteral:
    case CXCursor_CompoundAssignOperator:
    case CXCursor_CompoundLiteralExpr:
        return true;
    case CXCursor_UnexposedExpr:
        return implicit_node_is_glvalue(cursor);
    case CXCursor_UnaryOperator:
        return unary_is_glvalue(cursor);
    case CXCursor_BinaryOperator: {
        enum CXBinaryOperatorKind op = clang_getCursorBinaryOperatorKind(cursor);
        return op == CXBinaryOperator_Assign ||
               (op == CXBinaryOperator_Comma && is_glvalue(last_operand(cursor)));
    }
    case CXCursor_ConditionalOperator: {
        unsigned arms = 0;
        clang_visitChildren(cursor, count_glvalue, &arms);
        return arms == 2;
    }
    case CXCursor_CallExpr:
        return call_is_glvalue(cursor);
    /* A cast to a value has the reading of its operand as a node of its own. */
    case CXCursor_ParenExpr:
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXFunctionalCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXConstCastExpr:
    case CXCursor_CXXReinterpretCastExpr:
        return type_of(cursor).kind != CXType_Void && is_glvalue(last_operand(cursor));
    default:
        return false;
    }
}
