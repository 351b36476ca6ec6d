/* Braced lists. libclang gives them as written, so this file follows designators, puts elided
 * braces back, and supplies what is left out. */
#include "translator/import/importer.h"

#include <string.h>

/* The initializer of one object: an expression, or those of its parts or elements. */
typedef struct Init {
    CXType type;
    const Record *record; /* if it is a class, and not an array */
    CXCursor value;
    VECTOR(struct Init *) items; /* NULL where one is left out */
    size_t next;
    struct Init *parent;
} Init;

static Init *new_init(Frame *f, CXType type, Init *parent) {
    Init *init = NEW(f->arena, Init);
    *init = (Init){.type = type, .value = clang_getNullCursor(), .parent = parent};
    init->record = type.kind == CXType_Record ? record_for(f, type) : NULL;
    return init;
}

static bool is_aggregate(const Init *init) {
    return is_array(init->type) || (init->record && init->record->is_aggregate);
}

static size_t item_count(const Init *init) {
    return init->record ? init->record->parts.count : (size_t)clang_getArraySize(init->type);
}

static CXType item_type(const Init *init, size_t i) {
    return init->record ? init->record->parts.at[i].type : clang_getArrayElementType(init->type);
}

static Init *item_at(const Init *init, size_t i) {
    return i < init->items.count ? init->items.at[i] : NULL;
}

static bool is_union(const Init *init) {
    return init->record && init->record->type->is_union;
}

static bool is_padding(Frame *f, const Init *init, size_t i) {
    const Part *part = init->record ? &init->record->parts.at[i] : NULL;
    return part && !part->base && part->field->bit_width &&
           !*cursor_name(f->arena, part->declaration);
}

static bool is_full(Frame *f, Init *init) {
    while (init->next < item_count(init) && is_padding(f, init, init->next))
        init->next++;
    return init->next >= item_count(init);
}

/* Takes the next part or element. */
static Init *take_item(Frame *f, Init *init) {
    size_t i = init->next;
    if (is_present(init->value) || i >= item_count(init))
        refuse(f, "initialize each part once, in braces", "this initializer list is not supported");
    if (is_union(init) && !item_at(init, i))
        init->items.count = 0;
    while (init->items.count <= i)
        PUSH(f->arena, init->items, NULL);
    if (!init->items.at[i])
        init->items.at[i] = new_init(f, item_type(init, i), init);
    init->next = is_union(init) ? item_count(init) : i + 1;
    init->items.at[i]->next = 0;
    return init->items.at[i];
}

static size_t designated_index(Frame *f, const Init *init, CXCursor designator) {
    for (size_t i = 0; init->record && i < item_count(init); i++)
        if (clang_equalCursors(init->record->parts.at[i].declaration,
                               clang_getCursorReferenced(designator)))
            return i;
    const char *line;
    const char *after =
        spelled_text(designator, clang_getRangeEnd(clang_getCursorExtent(designator)), &line);
    Expr *index = is_array(init->type) ? evaluated(f, designator) : NULL;
    if (!index || starts_with(after + strspn(after, " \t"), "..."))
        refuse(f, "name each element", "this designator is not supported");
    return (size_t)index->integer.value;
}

static bool is_designated(CXCursor element) {
    return element.kind == CXCursor_UnexposedExpr && type_of(element).kind == CXType_Void;
}

static bool initializes_whole(Frame *f, const Init *init, CXCursor element) {
    if (!is_array(init->type))
        return is_object_of(f, init->type, element);
    CXType character = clang_getArrayElementType(init->type);
    return stripped(element).kind == CXCursor_StringLiteral && character.kind >= CXType_Char_U &&
           character.kind <= CXType_WChar &&
           clang_Type_getSizeOf(character) ==
               clang_Type_getSizeOf(clang_getArrayElementType(type_of(stripped(element))));
}

static void read_list(Frame *f, Init *root, CXCursor list);

/* Gives the aggregate that the list goes on in. */
static Init *place_element(Frame *f, Init *item, CXCursor element) {
    while (element.kind != CXCursor_InitListExpr && is_aggregate(item) &&
           !initializes_whole(f, item, element) && !is_full(f, item))
        item = take_item(f, item);
    item->items.count = 0;
    item->value = clang_getNullCursor();
    if (element.kind == CXCursor_InitListExpr)
        read_list(f, item, element);
    else
        item->value = element;
    return item->parent;
}

static void read_list(Frame *f, Init *root, CXCursor list) {
    CursorVector elements = operands_of(f->arena, list);
    bool is_scalar = !root->record && !is_array(root->type);
    if (elements.count == 1 && !is_designated(elements.at[0]) &&
        (is_scalar || initializes_whole(f, root, elements.at[0]))) {
        root->value = elements.at[0];
        return;
    }
    if (!is_aggregate(root)) {
        root->value = root->record ? list : root->value;
        return;
    }
    Init *at = root;
    for (size_t i = 0; i < elements.count; i++) {
        if (!is_designated(elements.at[i])) {
            while (is_full(f, at) && at != root)
                at = at->parent;
            if (!is_full(f, at))
                at = place_element(f, take_item(f, at), elements.at[i]);
            continue;
        }
        CursorVector path = children_of(f->arena, elements.at[i]);
        at = root;
        for (size_t k = 0; k + 1 < path.count; k++) {
            at->next = designated_index(f, at, path.at[k]);
            at = take_item(f, at);
        }
        at = place_element(f, at, path.at[path.count - 1]);
    }
}

static bool is_constructor_list(const Init *init) {
    return init->value.kind == CXCursor_InitListExpr && init->record;
}

static bool runs_default_code(Frame *f, const Init *init, size_t i) {
    if (is_union(init) && init->items.count)
        return false;
    return (init->record && has_default_value(f, &init->record->parts.at[i])) ||
           has_default_code(f, item_type(init, i));
}

static bool needs_target(Frame *f, const Init *init) {
    if (is_present(init->value) || !is_aggregate(init))
        return is_constructor_list(init) || (init->record && init->record->has_constructor &&
                                             type_holds_pointer(init->record->type));
    if (is_union(init) && init->items.count > 1)
        return true;
    size_t count = item_count(init);
    for (size_t i = 0; i < count && (init->record || i <= init->items.count); i++) {
        const Init *item = item_at(init, i);
        if (init->record && !init->record->parts.at[i].field)
            return true;
        if (item ? needs_target(f, item) : runs_default_code(f, init, i))
            return true;
    }
    return false;
}

static Expr *value_of(Frame *f, const Init *init) {
    if (is_present(init->value))
        return initializer_value(f, init->type, init->value);
    Expr *value = zero_expr(&f->b, import_type(f, init->type));
    for (size_t i = 0; i < init->items.count; i++) {
        StmtList code = {0}, *outer = redirect(f, &code);
        Expr *item = init->items.at[i] ? value_of(f, init->items.at[i])
                                       : zero_expr(&f->b, import_type(f, item_type(init, i)));
        redirect(f, outer);
        sequence_after(f, value->items, code);
        PUSH(f->arena, value->items, item);
    }
    return value;
}

static void fill(Frame *f, Expr *target, const Init *init);

/* Braces prefer a constructor that takes a std::initializer_list to any other. */
static bool has_list_constructor(Frame *f, const Record *record) {
    CursorVector constructors = methods_of(f->im, record, CXCursor_Constructor);
    for (size_t i = 0; i < constructors.count; i++) {
        CXType first = without_reference(type_of(clang_Cursor_getArgument(constructors.at[i], 0)));
        if (same_text(cursor_name(f->arena, clang_getTypeDeclaration(first)), "initializer_list"))
            return true;
    }
    return false;
}

static void fill_by_constructor(Frame *f, Expr *target, const Init *init) {
    CursorVector arguments = operands_of(f->arena, init->value);
    if (arguments.count && has_list_constructor(f, init->record))
        refuse(f, "write the type's name before this element of the list",
               "the constructor of '%s' that this element calls cannot be identified",
               type_spelling(f->arena, init->type));
    if (arguments.count)
        construct(f, target, choose_constructor(f, init->record, arguments), arguments);
    else
        value_initialize(f, target, init->type);
}

static void fill_parts(Frame *f, Expr *target, const Init *init) {
    for (size_t i = 0; i < item_count(init); i++) {
        const Part *part = &init->record->parts.at[i];
        if (item_at(init, i))
            fill(f, part_of(f, target, part), item_at(init, i));
        else if (runs_default_code(f, init, i))
            default_initialize_part(f, target, init->record, part);
    }
}

static void fill_elements(Frame *f, Expr *target, const Init *init) {
    int32_t given = (int32_t)init->items.count;
    for (int32_t i = 0; i < given; i++) {
        Expr *element = index_expr(&f->b, target, i32_expr(&f->b, i));
        if (init->items.at[i])
            fill(f, element, init->items.at[i]);
        else
            default_initialize(f, element, init->type);
    }
    if (init->items.count == item_count(init))
        return;
    ElementLoop loop = open_element_loop(f, i32_expr(&f->b, (int32_t)item_count(init) - given));
    Expr *index = binary_expr(&f->b, OP_ADD, loop.index, i32_expr(&f->b, given));
    default_initialize(f, index_expr(&f->b, target, index), init->type);
    close_element_loop(f, loop);
}

/* What is left out is zero already. */
static void fill(Frame *f, Expr *target, const Init *init) {
    if (is_constructor_list(init))
        fill_by_constructor(f, target, init);
    else if (is_present(init->value))
        initialize(f, target, init->type, init->value);
    else if (init->record)
        fill_parts(f, target, init);
    else if (is_array(init->type))
        fill_elements(f, target, init);
}

static bool is_complete(const Init *init) {
    if (is_present(init->value))
        return true;
    for (size_t i = 0; i < init->items.count; i++)
        if (!init->items.at[i] || !is_complete(init->items.at[i]))
            return false;
    return is_aggregate(init) && init->items.count == item_count(init);
}

/* The references in an aggregate keep their temporaries for as long as it lives. */
static void extend_references(Frame *f, const Init *init) {
    if (is_present(init->value) && is_reference(init->type))
        extend_lifetime(f, init->value);
    for (size_t i = 0; i < init->items.count; i++)
        if (init->items.at[i])
            extend_references(f, init->items.at[i]);
}

static enum CXChildVisitResult find_mention(CXCursor cursor, CXCursor parent, void *declaration) {
    (void)parent;
    bool is_name = cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_MemberRefExpr;
    return is_name &&
                   clang_equalCursors(clang_getCursorReferenced(cursor), *(CXCursor *)declaration)
               ? CXChildVisit_Break
               : CXChildVisit_Recurse;
}

/* As in `int a[] = {1, a[0] + 1}`, where each element must be stored before the next is read. */
static bool reads_own_object(Frame *f, CXCursor list) {
    return clang_isDeclaration(f->in.initialized.kind) &&
           clang_visitChildren(list, find_mention, &f->in.initialized);
}

static Init *read_root(Frame *f, CXType type, CXCursor list) {
    Init *root = new_init(f, type, NULL);
    read_list(f, root, list);
    if (cursor_map_get(&f->extended, list))
        extend_references(f, root);
    return root;
}

Expr *list_value(Frame *f, CXType type, CXCursor list) {
    const Init *root = read_root(f, type, list);
    bool is_in_place = needs_target(f, root) || (root->items.count && reads_own_object(f, list));
    return is_in_place ? NULL : value_of(f, root);
}

void initialize_from_list(Frame *f, Expr *target, CXType type, CXCursor list) {
    const Init *root = read_root(f, type, list);
    if (!is_complete(root) && root->record)
        assign_object(f, target, zero_expr(&f->b, target->type), root->record);
    else if (!is_complete(root))
        add_assign(&f->b, target, zero_expr(&f->b, target->type));
    fill(f, target, root);
}
