/* `new` and `delete`. The standard heap is malloc and free. As in the Itanium C++ ABI, an array
 * whose length `delete[]` needs has that length just before it, in its cookie. */
#include "translator/import/importer.h"

static Expr *size_expr(Frame *f, uint64_t bytes) {
    return int_expr(&f->b, scalar_type(&f->b, SCALAR_U64), (int64_t)bytes);
}

static uint64_t cookie_bytes(Frame *f, const Node *node, const SourceType *element) {
    const Record *record = record_for(f, element);
    if (node->entity->is_placement_new ||
        !(node->wants_size || (record && record->layout->destructor)))
        return 0;
    uint64_t alignment = import_type(f, element)->alignment;
    return alignment > sizeof(uint64_t) ? alignment : sizeof(uint64_t);
}

static Expr *moved(Frame *f, Expr *pointer, int64_t bytes, Type *type) {
    return address_of(f, displaced_place(f, deref_expr(&f->b, pointer), bytes, type));
}

/* It counts the innermost elements. */
static Expr *stored_length(Frame *f, Expr *first) {
    return displaced_place(f, deref_expr(&f->b, first), -(int64_t)sizeof(uint64_t),
                           scalar_type(&f->b, SCALAR_U64));
}

static bool is_standard_heap(Frame *f, Entity *function) {
    return function->is_heap_function &&
           (function->is_library || !find_definition(f->im, function));
}

static Expr *allocate(Frame *f, const Node *node, Expr *bytes) {
    ExprVector arguments = lower_arguments(f, node, 2, one_expr(f, bytes));
    if (node->entity->is_placement_new)
        return arguments.at[1];
    if (!is_standard_heap(f, node->entity))
        return call_function(f, node->entity, arguments, USE_VALUE, NULL);
    bytes = arguments.at[0]; /* even an empty array has an address */
    return call_primitive(f, BUILTIN_MALLOC, import_type(f, node->entity->type),
                          one_expr(f, select_expr(&f->b, bytes, bytes, size_expr(f, 1))));
}

Expr *lower_new(Frame *f, const Node *node) {
    const Builder *b = &f->b;
    const Node *initializer = operand(node, 1);
    Type *type = import_type(f, node->type->element);
    Expr *count = operand(node, 0) ? fixed_value(f, lower(f, operand(node, 0), USE_VALUE)) : NULL;
    uint64_t cookie = count ? cookie_bytes(f, node, node->type->element) : 0;
    Expr *bytes = size_expr(f, type->size);
    if (count)
        bytes = binary_expr(b, OP_MUL, cast_expr(b, bytes->type, count), bytes);
    Expr *memory = allocate(f, node, binary_expr(b, OP_ADD, bytes, size_expr(f, cookie)));
    Expr *pointer = add_temporary(b, "object", cast_expr(b, pointer_type(f, type), memory));
    StmtList code = {0}, *outer = redirect(f, &code);
    bool was_conditional = f->in.is_conditional;
    f->in.is_conditional |= node->may_be_null;
    if (cookie) {
        add_assign(b, pointer, moved(f, pointer, (int64_t)cookie, type));
        add_assign(b, stored_length(f, pointer),
                   binary_expr(b, OP_DIV, bytes, size_expr(f, type_innermost(type)->size)));
    }
    if (initializer && count && initializer->kind == NODE_STRING)
        refuse(f, "copy the string after allocating",
               "'new' of an array from a string is not supported");
    if (initializer && count)
        initialize_elements(f, pointer, count, initializer);
    else if (initializer)
        initialize(f, deref_expr(b, pointer), initializer);
    f->in.is_conditional = was_conditional;
    redirect(f, outer);
    if (node->may_be_null)
        add_branches(f, pointer, code, (StmtList){0});
    else
        stmts_splice(outer, code);
    return pointer;
}

static void release(Frame *f, const Node *node, Expr *pointer, Expr *bytes) {
    Type *nothing = scalar_type(&f->b, SCALAR_VOID);
    ExprVector arguments = one_expr(f, cast_expr(&f->b, pointer_type(f, nothing), pointer));
    if (is_standard_heap(f, node->entity)) {
        call_primitive(f, BUILTIN_FREE, nothing, arguments);
        return;
    }
    if (node->number == 2)
        PUSH(f->arena, arguments, bytes);
    call_function(f, node->entity, arguments, USE_EFFECTS, NULL);
}

static void delete_array(Frame *f, const Node *node, Expr *pointer, const SourceType *type) {
    const Builder *b = &f->b;
    uint64_t cookie = cookie_bytes(f, node, type);
    Expr *count = add_temporary(b, "count", stored_length(f, pointer));
    ElementLoop loop = open_element_loop(f, count);
    Expr *last = binary_expr(b, OP_SUB, count, i32_expr(b, 1));
    destroy(f, index_expr(b, pointer, binary_expr(b, OP_SUB, last, loop.index)), type);
    close_element_loop(f, loop);
    Expr *bytes = binary_expr(b, OP_MUL, count, size_expr(f, pointer->type->element->size));
    release(f, node, moved(f, pointer, -(int64_t)cookie, scalar_type(b, SCALAR_U8)),
            binary_expr(b, OP_ADD, bytes, size_expr(f, cookie)));
}

void lower_delete(Frame *f, const Node *node) {
    const SourceType *type = innermost_element(operand(node, 0)->type->element);
    Expr *pointer = cast_expr(&f->b, pointer_type(f, import_type(f, type)),
                              lower(f, operand(node, 0), USE_VALUE));
    StmtList *outer = f->b.list;
    if (stays_in_place(f, type) || !is_standard_heap(f, node->entity)) {
        pointer = fixed_value(f, pointer);
        redirect(f, &add_if(&f->b, pointer)->body);
    }
    if (node->is_array && cookie_bytes(f, node, type)) {
        delete_array(f, node, pointer, type);
    } else {
        const Record *record = record_for(f, type);
        const Entity *destructor = record ? record->layout->destructor : NULL;
        if (destructor && destructor->is_virtual)
            destroy_virtually(f, pointer, destructor);
        else
            destroy(f, deref_expr(&f->b, pointer), type);
        release(f, node, pointer, size_expr(f, pointer->type->element->size));
    }
    redirect(f, outer);
}
