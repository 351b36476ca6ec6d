/* Local variables, references and structured bindings. */
#include "translator/import/importer.h"

enum { LARGEST_LOCAL_CONSTANT = 16 };

void bind_variable(Frame *f, const Entity *variable, Expr *place) {
    map_put(&f->variables, variable, place);
}

Var *new_local(Frame *f, const Entity *variable, Type *type) {
    static const char *const HIDDEN[][2] = {
        {"__range", "range"}, {"__begin", "position"}, {"__end", "end"}};
    const char *name = variable->name;
    for (size_t i = 0; i < COUNT_OF(HIDDEN); i++)
        name = starts_with(name, HIDDEN[i][0]) ? HIDDEN[i][1] : name;
    Var *var = new_var(&f->b, identifier_from(f->arena, name), type, STORAGE_LOCAL);
    Location at = entity_location(variable);
    var->at = at.file ? at : var->at;
    var->alignment = variable->alignment > type->alignment ? variable->alignment : 0;
    return var;
}

Expr *variable_place(Frame *f, Entity *variable) {
    Expr *place = map_get(&f->variables, variable);
    if (!place)
        return variable->kind == ENTITY_BINDING
                   ? lower(f, variable_initializer(variable), USE_PLACE)
                   : static_place(f, variable);
    if (!place->type) /* its declaration was refused */
        abandon(f);
    if (place->kind == EXPR_VAR)
        map_put(&f->removable, place->var, NULL);
    return place;
}

static bool is_fixed(const SourceType *type) {
    return type->is_const && !type->is_volatile;
}

/* An integer constant is its value. So are a float and a pointer that are not this function's. */
Expr *variable_value(Frame *f, Entity *variable) {
    const SourceType *type = variable->type;
    bool is_scalar = type->kind == SOURCE_SCALAR || type->kind == SOURCE_POINTER;
    const Node *constant = is_scalar && is_fixed(type) ? variable_constant(variable) : NULL;
    if (!constant || (constant->kind != NODE_INTEGER && map_get(&f->variables, variable)))
        return variable_place(f, variable);
    Expr *value = lower(f, constant, USE_VALUE);
    if (value->type->kind == TYPE_INT && !variable->is_in_std)
        value->integer.name = identifier_from(f->arena, variable->name);
    return value;
}

typedef struct {
    Entity *variable;
    Expr *place;
} Lookup;

static void find_place(Frame *f, const Node *node, void *context) {
    (void)node;
    Lookup *lookup = context;
    lookup->place = variable_place(f, lookup->variable);
}

Expr *look_up_variable(void *frame, CXCursor declaration) {
    Frame *f = frame;
    Lookup lookup = {tree_entity(f->routine->definition->tree, declaration)};
    attempt(f, find_place, NULL, &lookup);
    return lookup.place;
}

/* A constant array, or a large constant object, becomes a table if its value is known. */
static Expr *as_table(Frame *f, Entity *variable, const Node *initializer) {
    const Type *type = import_type(f, variable->type);
    const Record *record = record_for(f, variable->type);
    if (!is_fixed(variable->type) || !initializer || (variable->is_result && f->result) ||
        (type->kind != TYPE_ARRAY && type->size <= LARGEST_LOCAL_CONSTANT) ||
        (record && (record->layout->has_mutable || record->layout->destructor)))
        return NULL;
    Expr *value = literal_value(f, initializer);
    const Node *constant = value ? NULL : variable_constant(variable);
    if (constant && !needs_words(f, constant))
        value = initial_value(f, import_type(f, variable->type), constant);
    return value && is_constant_tree(value) ? add_table(f, variable, value) : NULL;
}

/* A constant's initializer never runs. It may recurse, or ask whether it is run. */
static const Node *effective_initializer(Entity *variable, const Node *written) {
    const Node *constant = node_has_effects(written) ? variable_constant(variable) : NULL;
    return constant ? constant : written;
}

static Expr *declare_object(Frame *f, const Entity *variable, const SourceType *type,
                            const Node *initializer) {
    Var *var = new_local(f, variable, import_type(f, type));
    if (set_has(&f->escaped, variable) && type->kind != SOURCE_REFERENCE)
        set_add(&f->escaped, var);
    bool is_result = variable->is_result && f->result;
    Expr *place = is_result ? f->result : var_expr(&f->b, var);
    bind_variable(f, variable, place);
    bool is_value = initializer && initializer->kind != NODE_NO_VALUE && !is_result &&
                    !needs_place(f, initializer) &&
                    !holds_entity(initializer, NODE_VARIABLE, variable);
    Expr *value = is_value ? initial_value(f, var->type, initializer) : NULL;
    /* A virtual call has arms for other classes, which name this one's padding. */
    const Record *record = record_for(f, type);
    bool is_cleared = !value && record && record->layout->is_dynamic;
    if (!is_result)
        declare_with(f, var, is_cleared ? zero_expr(&f->b, var->type) : value);
    if (initializer && !is_value)
        initialize(f, place, initializer);
    if (value && value->kind == EXPR_INT && type->is_const)
        set_add(&f->removable, var);
    return place;
}

static void define_local(Frame *f, Entity *variable, const Node *initializer) {
    const SourceType *type = variable->type;
    bool is_reference = type->kind == SOURCE_REFERENCE;
    /* A reference to a whole temporary is that object, under the user's name. */
    if (is_reference && initializer->kind == NODE_TEMPORARY) {
        is_reference = false;
        type = initializer->type;
        initializer = operand(initializer, 0);
    }
    Extent expression = open_full_expression(f);
    f->in.declared = variable;
    Expr *place = declare_object(f, variable, type, initializer);
    close_initializer(f, expression);
    note_statement_end(f);
    if (is_reference)
        bind_variable(f, variable, referent(f, place));
    else
        destroy_later(f, place, type, false);
}

void declare_variable(Frame *f, const Node *declaration) {
    Entity *variable = declaration->entity;
    if (variable->is_static || variable->is_shared)
        return;
    bind_variable(f, variable, NEW(f->arena, Expr));
    Expr *table = as_table(f, variable, operand(declaration, 0));
    if (table)
        bind_variable(f, variable, table);
    else
        define_local(f, variable, effective_initializer(variable, operand(declaration, 0)));
}
