/* Sends each kind of expression to what lowers it, and lowers accesses and conversions. */
#include "translator/import/importer.h"

Expr *reinterpret(Frame *f, Expr *place, Type *type) {
    if (place->type == type)
        return place;
    return deref_expr(&f->b, cast_expr(&f->b, pointer_type(f, type), address_of(f, place)));
}

/* A string, or dynamic shared memory: a pointer that was made to look like an array. */
static bool is_disguised(const Expr *array) {
    return array->kind == EXPR_INDEX && expr_is_int(array->index.index, 0) &&
           array->index.base->kind == EXPR_CAST;
}

Expr *first_element(Frame *f, Expr *array) {
    if (is_disguised(array))
        return cast_expr(&f->b, pointer_type(f, array->type->element), array->index.base);
    if (!expr_is_lvalue(array))
        array = stored_temporary(f, array);
    return address_of(f, index_expr(&f->b, array, i32_expr(&f->b, 0)));
}

/* Each axis of a built-in variable stands alone, but (&blockDim.x)[i] needs them side by side. */
Expr *lower_address(Frame *f, const Node *glvalue) {
    Expr *place = lower(f, glvalue, USE_PLACE);
    if (glvalue->type->kind == SOURCE_FUNCTION)
        return place;
    if (place->kind == EXPR_VAR && place->var->storage == STORAGE_BUILTIN &&
        glvalue->kind == NODE_PART && operand(glvalue, 0)->kind == NODE_VARIABLE) {
        const Node *vector = operand(glvalue, 0);
        place = part_of(f, stored_temporary(f, lower(f, vector, USE_VALUE)),
                        record_for(f, vector->type), glvalue->number);
    }
    return address_of(f, place);
}

/* An array is indexed as it is, so that its address does not count as taken. */
static Expr *lower_indexed(Frame *f, const Node *node) {
    if (node->kind != NODE_DECAY)
        return lower(f, node, USE_VALUE);
    Expr *array = lower(f, operand(node, 0), USE_PLACE);
    return expr_is_lvalue(array) && !is_disguised(array) ? array : first_element(f, array);
}

static Expr *lower_subscript(Frame *f, const Node *node) {
    import_type(f, operand(node, 0)->type);
    import_type(f, node->type);
    Expr *left = lower_indexed(f, operand(node, 0));
    StmtList later = {0};
    Expr *right = lower_aside(f, operand(node, 1), USE_VALUE, &later);
    left = left->type->kind == TYPE_ARRAY ? keep_place(f, left, later) : keep_value(f, left, later);
    stmts_splice(f->b.list, later);
    return left->type->element ? index_expr(&f->b, left, right) : index_expr(&f->b, right, left);
}

static Expr *lower_dereference(Frame *f, const Node *node, Use use) {
    const SourceType *type = node->type;
    if (use == USE_EFFECTS || type->kind == SOURCE_FUNCTION)
        return lower(f, operand(node, 0), use);
    /* An object of a type that cannot be used may still be bound to a reference. */
    if (use == USE_VALUE)
        import_type(f, type);
    return deref_expr(&f->b, lower(f, operand(node, 0), USE_VALUE));
}

static Expr *lower_class_pointer(Frame *f, const Node *node) {
    const SourceType *from = operand(node, 0)->type->element, *to = node->type->element;
    bool is_up = node->kind == NODE_TO_BASE;
    const Record *derived = record_for(f, is_up ? from : to);
    int64_t offset = (int64_t)(derived->layout->parts.at[node->number].bit / 8);
    Type *type = import_type(f, node->type);
    Expr *pointer = lower(f, operand(node, 0), USE_VALUE);
    if (expr_is_int(pointer, 0))
        return zero_expr(&f->b, type);
    Expr *object = deref_expr(&f->b, pointer);
    Expr *address = address_of(f, is_up ? part_of(f, object, derived, node->number)
                                        : displaced_place(f, object, -offset, derived->type));
    bool is_cast = !offset && (!is_up || !derived->parts[node->number].field);
    if (!node->may_be_null || is_cast || pointer->kind == EXPR_ADDRESS)
        return address;
    return select_expr(&f->b, pointer, address, zero_expr(&f->b, type));
}

/* The element or the field of `type` that lies `offset` bytes into `place`, if there is one. */
static Expr *subobject_at(Frame *f, Expr *place, uint64_t offset, Type *type) {
    const Type *whole = place->type;
    if (!offset && (whole == type || type->kind == TYPE_VOID))
        return place;
    if (whole->kind == TYPE_ARRAY && whole->element->size && !is_disguised(place)) {
        uint64_t size = whole->element->size, index = offset / size;
        Expr *number = int_expr(
            &f->b, scalar_type(&f->b, index > INT32_MAX ? SCALAR_I64 : SCALAR_I32), (int64_t)index);
        return subobject_at(f, index_expr(&f->b, place, number), offset % size, type);
    }
    for (size_t i = 0; i < whole->fields.count; i++) {
        Field *field = whole->fields.at[i];
        if (!field->bit_width && offset - field->offset < field->type->size &&
            field->type->size >= type->size)
            return subobject_at(f, member_expr(&f->b, place, field), offset - field->offset, type);
    }
    return displaced_place(f, place, (int64_t)offset, type);
}

static Expr *lower_offset(Frame *f, const Node *node) {
    Type *type = import_type(f, node->type);
    Expr *whole = lower(f, operand(node, 0), USE_PLACE);
    if (operand(node, 0)->kind == NODE_FUNCTION)
        return cast_expr(&f->b, type, whole);
    Type *wanted = type->kind == TYPE_POINTER ? type->element : whole->type;
    return cast_expr(&f->b, type, address_of(f, subobject_at(f, whole, node->number, wanted)));
}

static Expr *lower_bit_cast(Frame *f, const Node *node) {
    Type *type = import_type(f, node->type);
    Expr *source = lower(f, operand(node, 0), USE_VALUE);
    if (type_is_arithmetic(type) && type_is_arithmetic(source->type))
        return bitcast_expr(&f->b, type, source);
    Expr *copy = stored_temporary(f, source);
    copy->var->alignment = type->alignment > copy->type->alignment ? type->alignment : 0;
    return reinterpret(f, copy, type);
}

static Expr *lower_this(Frame *f, const Node *node) {
    /* In an anonymous member's initializer, it may be the object around that. */
    Expr *object = f->in.object;
    const Type *type = import_type(f, node->type->element);
    while (object && object->type != type && object->kind == EXPR_MEMBER)
        object = object->member.base;
    if (!object || object->type != type)
        refuse_feature(f, "this use of 'this'");
    return address_of(f, object);
}

Extent open_prelude(Frame *f, const Node *node) {
    Extent extent = {f->cleanups.count, f->in};
    if (node->kind == NODE_COMMA) {
        lower(f, operand(node, 0), USE_EFFECTS);
    } else if (node->kind == NODE_DEFAULT_MEMBER) {
        f->in.object = f->in.built_object;
    } else {
        const Node *source = operand(node, 1);
        map_put(&f->variables, operand(node, 0)->clang,
                source->is_glvalue ? fixed_place(f, lower(f, source, USE_PLACE))
                                   : fixed_value(f, lower(f, source, USE_VALUE)));
    }
    return extent;
}

/* For nvcc and clang, a default member initializer is a full expression even in a list. */
void close_prelude(Frame *f, const Node *node, Extent extent) {
    if (node->kind == NODE_DEFAULT_MEMBER)
        close_initializer(f, extent);
}

static Expr *lower_after_prelude(Frame *f, const Node *node, Use use) {
    Extent extent = open_prelude(f, node);
    Expr *result = lower(f, last_operand(node), use);
    if (result && node->kind == NODE_DEFAULT_MEMBER && f->cleanups.count > extent.level)
        result = use == USE_PLACE ? fixed_place(f, result) : fixed_value(f, result);
    close_prelude(f, node, extent);
    return result;
}

static Expr *lower_statements(Frame *f, const Node *node, Use use) {
    bool has_value = use != USE_EFFECTS && !is_void_source(node->type);
    Expr *result = has_value ? new_temporary(f, "value", import_type(f, node->type)) : NULL;
    lower_statement_expression(f, node, result);
    return result;
}

/* A type that is not supported says more than the operation on it. */
static _Noreturn void refuse_expression(Frame *f, const Node *node) {
    for (size_t i = 0; i < node->operands.count; i++)
        if (operand(node, i) && operand(node, i)->type &&
            operand(node, i)->type->kind > SOURCE_CLASS)
            import_type(f, operand(node, i)->type);
    if (node->type && node->type->kind > SOURCE_CLASS &&
        !same_text(node->text, "a pointer to a member"))
        import_type(f, node->type);
    refuse_feature(f, node->text);
}

/* The nodes that do nothing but give what their one operand does, in another form. */
static Expr *lower_view(Frame *f, const Node *node, Use use) {
    const Node *inner = operand(node, 0);
    if (use == USE_EFFECTS || node->kind == NODE_DISCARD) {
        lower(f, inner, USE_EFFECTS);
        return NULL;
    }
    if (node->kind == NODE_LOAD)
        return lower(f, inner, USE_VALUE);
    if (node->kind == NODE_PART) {
        const Record *record = record_for(f, inner->type);
        /* Choosing between whole objects would copy one. */
        bool is_choice = inner->kind == NODE_CONDITIONAL;
        return part_of(f, lower(f, inner, is_choice ? USE_PLACE : use), record, node->number);
    }
    Type *type = import_type(f, node->type);
    if (node->kind == NODE_RETYPE) {
        Expr *place = copy_expr(&f->b, reinterpret(f, lower(f, inner, USE_PLACE), type));
        place->is_volatile = false;
        return place;
    }
    return cast_expr(&f->b, type,
                     node->kind == NODE_DECAY     ? first_element(f, lower(f, inner, USE_PLACE))
                     : node->kind == NODE_ADDRESS ? lower_address(f, inner)
                                                  : lower(f, inner, USE_VALUE));
}

Expr *lower_node(Frame *f, const Node *node, Use use) {
    switch (node->kind) {
    case NODE_INTEGER:
    case NODE_FLOAT:
        return lower_number(f, node);
    case NODE_STRING:
        return string_place(f, node);
    case NODE_ZERO:
    case NODE_NO_VALUE:
        return is_void_source(node->type) ? NULL : zero_expr(&f->b, import_type(f, node->type));
    case NODE_VARIABLE:
        return use == USE_EFFECTS ? NULL
               : use == USE_PLACE ? variable_place(f, node->entity)
                                  : variable_value(f, node->entity);
    case NODE_FUNCTION:
        return use == USE_EFFECTS ? NULL : function_number(f, node);
    case NODE_THIS:
        return use == USE_EFFECTS ? NULL : lower_this(f, node);
    case NODE_LOAD:
    case NODE_CONVERT:
    case NODE_DISCARD:
    case NODE_DECAY:
    case NODE_RETYPE:
    case NODE_PART:
    case NODE_ADDRESS:
        return lower_view(f, node, use);
    case NODE_BIT_CAST:
        return lower_bit_cast(f, node);
    case NODE_TO_BASE:
    case NODE_TO_DERIVED:
        return lower_class_pointer(f, node);
    case NODE_OFFSET:
        return lower_offset(f, node);
    case NODE_SUBSCRIPT:
        return lower_subscript(f, node);
    case NODE_DEREFERENCE:
        return lower_dereference(f, node, use);
    case NODE_UNARY:
        return lower_unary(f, node);
    case NODE_INCREMENT:
        return lower_increment(f, node, use);
    case NODE_BINARY:
        return lower_binary(f, node, use);
    case NODE_ASSIGN:
        return lower_assignment(f, node, use);
    case NODE_THREE_WAY:
        return lower_three_way(f, node);
    case NODE_CONDITIONAL:
        return lower_conditional(f, node, use);
    case NODE_COMMA:
    case NODE_LET:
    case NODE_DEFAULT_MEMBER:
        return lower_after_prelude(f, node, use);
    case NODE_OPAQUE:
        if (!map_get(&f->variables, node->clang))
            refuse_feature(f, "this implicit expression");
        return map_get(&f->variables, node->clang);
    case NODE_ELEMENT_INDEX:
        return cast_expr(&f->b, import_type(f, node->type), f->in.element_index);
    case NODE_CALL:
        return lower_call(f, node, use, NULL);
    case NODE_CONSTRUCT:
        return construct(f, NULL, node);
    case NODE_LIST:
        return list_value(f, node);
    case NODE_TEMPORARY:
        return use == USE_PLACE || node->is_extended
                   ? materialize(f, operand(node, 0), node->is_extended)
                   : lower(f, operand(node, 0), use);
    case NODE_STATEMENTS:
        return lower_statements(f, node, use);
    case NODE_NEW:
        return lower_new(f, node);
    case NODE_DELETE:
        lower_delete(f, node);
        return NULL;
    default:
        refuse_expression(f, node);
    }
}

Expr *lower(Frame *f, const Node *node, Use use) {
    Location outer = enter_node(f, node->at);
    if (use == USE_PLACE && node->type && node->type->kind == SOURCE_FUNCTION)
        use = USE_VALUE;
    Expr *expr = needs_place(f, node) ? materialize(f, node, false) : lower_node(f, node, use);
    if (expr && node->is_glvalue && node->type->is_volatile)
        expr = volatile_expr(&f->b, expr);
    leave_node(f, outer);
    return expr;
}
