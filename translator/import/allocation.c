/* `new` and `delete`, through malloc and free, and placement `new`. */
#include "translator/import/importer.h"

#include <ctype.h>
#include <string.h>

/* An array of objects with destructors has its length this far before it. */
enum { COOKIE_BYTES = 16 };

typedef struct {
    CXCursor place, count, initializer;
} NewParts;

static void check_allocator(Frame *f, CXType type) {
    const Record *record = record_for(f, type);
    CursorVector members =
        record ? declared_members(f->arena, record->declaration) : (CursorVector){0};
    for (size_t i = 0; i < members.count; i++) {
        const char *name = cursor_name(f->arena, members.at[i]);
        if (starts_with(name, "operator new") || starts_with(name, "operator delete"))
            refuse(f, "allocate with malloc, and construct with placement new",
                   "a class's own '%s' is not supported in device code", name);
    }
    for (size_t i = 0; record && i < record->parts.count; i++)
        if (record->parts.at[i].base)
            check_allocator(f, record->parts.at[i].type);
}

/* The printed form is `(place) type[count](initializer)`. */
static NewParts new_parts(Frame *f, CXCursor cursor) {
    CXCursor none = clang_getNullCursor();
    NewParts parts = {none, none, none};
    CursorVector operands = operands_of(f->arena, cursor);
    const char *text = syntax_of(f, cursor)->text;
    if (*text == '(') {
        if (!operands.count || (type_of(operands.at[0]).kind != CXType_Pointer) ||
            clang_getPointeeType(type_of(operands.at[0])).kind != CXType_Void)
            refuse(f, "use plain new, or placement new with a pointer",
                   "this form of 'new' is not supported in device code");
        parts.place = operands.at[0];
        text = skip_group(text);
    }
    while (isalnum((unsigned char)*text) || (*text && strchr(" _:*<", *text)))
        text = skip_group(text);
    bool is_array_form = *text == '[';
    while (*text == '[')
        text = skip_group(text);
    bool is_class_type =
        innermost_element(clang_getPointeeType(type_of(cursor))).kind == CXType_Record;
    if (operands.count && (*text == '(' || *text == '{' || is_class_type))
        parts.initializer = operands.at[--operands.count];
    if (*text != '(' && *text != '{' && !has_default_code(f, clang_getPointeeType(type_of(cursor))))
        parts.initializer = none; /* the memory keeps what it holds */
    if (operands.count && is_array_form)
        parts.count = operands.at[operands.count - 1];
    return parts;
}

static void initialize_elements(Frame *f, Expr *pointer, Expr *count, CXType type,
                                CXCursor source) {
    CXCursor core = initializer_core(source);
    CursorVector items =
        core.kind == CXCursor_InitListExpr ? operands_of(f->arena, core) : (CursorVector){0};
    Expr *given = int_expr(&f->b, count->type, (int64_t)items.count);
    for (size_t i = 0; i < items.count; i++) {
        if (!type_is_scalar(pointer->type->element) && items.at[i].kind != CXCursor_InitListExpr &&
            !same_class(type_of(items.at[i]), type))
            refuse(f, "put each element in braces", "this initializer of 'new[]' is not supported");
        initialize(f, index_expr(&f->b, pointer, i32_expr(&f->b, (int32_t)i)), type, items.at[i]);
    }
    ElementLoop loop = open_element_loop(f, binary_expr(&f->b, OP_SUB, count, given));
    value_initialize(f, index_expr(&f->b, pointer, binary_expr(&f->b, OP_ADD, given, loop.index)),
                     type);
    close_element_loop(f, loop);
}

static Expr *moved_by(Frame *f, Expr *pointer, BinaryOp op) {
    Type *word = scalar_type(&f->b, SCALAR_U64);
    pointer = cast_expr(&f->b, type_pointer(&f->im->module->types, word), pointer);
    return binary_expr(&f->b, op, pointer, i32_expr(&f->b, COOKIE_BYTES / (int32_t)word->size));
}

static Expr *allocate(Frame *f, CXType type, Expr *count) {
    CursorVector functions = unit_of(f->im, f->routine->definition)->functions;
    for (size_t i = 0; i < functions.count; i++)
        if (!is_library(functions.at[i]) && functions.at[i].kind == CXCursor_FunctionDecl &&
            has_keyword(functions.at[i], KEYWORD_DEVICE) &&
            clang_Cursor_getNumArguments(functions.at[i]) == 1 &&
            starts_with(cursor_name(f->arena, functions.at[i]), "operator new"))
            refuse(f, "call the allocator by another name, and construct with placement new",
                   "a replaced 'operator new' is not supported in device code");
    const Builder *b = &f->b;
    const Record *record = record_for(f, type);
    bool has_cookie = count && record && record->has_destructor;
    Type *size_type = scalar_type(b, SCALAR_U64);
    Expr *bytes = int_expr(b, size_type, (int64_t)import_type(f, type)->size);
    if (count)
        bytes = binary_expr(b, OP_MUL, cast_expr(b, size_type, count), bytes);
    bytes = binary_expr(b, OP_ADD, bytes, i32_expr(b, has_cookie ? COOKIE_BYTES : 0));
    Type *raw = type_pointer(&f->im->module->types, scalar_type(b, SCALAR_VOID));
    Expr *memory = call_primitive(f, BUILTIN_MALLOC, raw, one_expr(f, bytes));
    if (!has_cookie)
        return memory;
    add_assign(b, deref_expr(b, cast_expr(b, type_pointer(&b->module->types, size_type), memory)),
               count);
    return moved_by(f, memory, OP_ADD);
}

Expr *lower_new(Frame *f, CXCursor cursor) {
    NewParts parts = new_parts(f, cursor);
    CXType type = clang_getPointeeType(type_of(cursor));
    check_allocator(f, type);
    Expr *count = is_present(parts.count) ? fixed_value(f, lower(f, parts.count, USE_VALUE)) : NULL;
    Expr *memory =
        is_present(parts.place) ? lower(f, parts.place, USE_VALUE) : allocate(f, type, count);
    Expr *pointer = add_temporary(&f->b, "object", cast_expr(&f->b, type_for(f, cursor), memory));
    if (!is_present(parts.initializer))
        return pointer;
    if (count)
        initialize_elements(f, pointer, count, type, parts.initializer);
    else if (is_default_argument(parts.initializer))
        value_initialize(f, deref_expr(&f->b, pointer), type);
    else
        initialize(f, deref_expr(&f->b, pointer), type, parts.initializer);
    return pointer;
}

/* Gives the start of the allocation. */
static Expr *destroy_elements(Frame *f, Expr *pointer, CXType type) {
    Expr *cookie = moved_by(f, pointer, OP_SUB);
    Expr *count = add_temporary(&f->b, "count", deref_expr(&f->b, cookie));
    ElementLoop loop = open_element_loop(f, count);
    Expr *last = binary_expr(&f->b, OP_SUB, count, i32_expr(&f->b, 1));
    destroy(f, index_expr(&f->b, pointer, binary_expr(&f->b, OP_SUB, last, loop.index)), type);
    close_element_loop(f, loop);
    return cookie;
}

void lower_delete(Frame *f, CXCursor cursor) {
    CXCursor operand = last_operand(cursor);
    CXType type = clang_getPointeeType(type_of(operand));
    check_allocator(f, type);
    const Record *record = record_for(f, type);
    Expr *pointer = lower(f, operand, USE_VALUE);
    StmtList *outer = f->b.list;
    if (record && record->has_destructor) {
        pointer = fixed_value(f, pointer);
        redirect(f, &add_if(&f->b, pointer)->body);
        if (*syntax_of(f, cursor)->text == '[')
            pointer = destroy_elements(f, pointer, type);
        else
            destroy(f, deref_expr(&f->b, pointer), type);
    }
    Type *nothing = scalar_type(&f->b, SCALAR_VOID);
    pointer = cast_expr(&f->b, type_pointer(&f->im->module->types, nothing), pointer);
    call_primitive(f, BUILTIN_FREE, nothing, one_expr(f, pointer));
    redirect(f, outer);
}
