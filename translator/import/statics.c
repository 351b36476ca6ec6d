/* Variables that outlive a call: built-in, shared, device and constant ones. */
#include "translator/import/importer.h"

#include <string.h>

typedef struct {
    Entity *entity;
    Expr *place;
    Var *twin; /* of a table: the copy that the host can read back, or NULL */
    Problem problem;
} Static;

static Expr *builtin_variable(Frame *f, const Entity *variable) {
    static const char *const NAMES[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
    const Module *module = f->im->module;
    Var *const *const axes[] = {module->thread_index, module->block_index, module->block_size,
                                module->grid_size};
    for (size_t i = 0; i < COUNT_OF(NAMES) && variable->is_library && !f->im->is_plain; i++) {
        if (!same_text(variable->name, NAMES[i]))
            continue;
        Expr *vector = new_expr(&f->b, EXPR_AGGREGATE, import_type(f, variable->type));
        for (int axis = 0; axis < AXES; axis++)
            PUSH(f->arena, vector->items, var_expr(&f->b, axes[i][axis]));
        return vector;
    }
    return NULL;
}

static Var *new_static(Frame *f, const Entity *variable, Type *type, Storage storage) {
    Var *var = new_local(f, variable, type);
    var->storage = storage;
    var->in_header =
        storage != STORAGE_SHARED && variable->is_in_user_header && variable->is_at_file_scope;
    return var;
}

Expr *add_table(Frame *f, const Entity *variable, Expr *initial) {
    Var *var = new_static(f, variable, initial->type, STORAGE_TABLE);
    var->initial = initial;
    PUSH(f->arena, f->im->module->globals, var);
    return var_expr(&f->b, var);
}

static bool is_all_zero(const Expr *value) {
    if (value->kind != EXPR_AGGREGATE)
        return expr_is_int(value, 0);
    for (size_t i = 0; i < value->items.count; i++)
        if (!is_all_zero(value->items.at[i]))
            return false;
    return true;
}

static bool has_symbol(const Module *module, const char *symbol) {
    for (size_t i = 0; i < module->globals.count; i++)
        if (module->globals.at[i]->symbol && same_text(module->globals.at[i]->symbol, symbol))
            return true;
    return false;
}

typedef struct {
    const Entity *variable;
    unsigned *count;
} Namesakes;

static bool count_until_declared(const Node *node, const void *context) {
    const Namesakes *search = context;
    if (node->kind != NODE_DECLARE || node->entity == search->variable)
        return node->kind == NODE_DECLARE;
    *search->count +=
        node->entity->is_static && same_text(node->entity->name, search->variable->name);
    return false;
}

/* Unless its function is inline, clang gives a static local the Itanium ABI's discriminator only
 * as it generates code. The reference has that symbol, so this must too. */
static const char *discriminated_symbol(Frame *f, const Entity *variable) {
    const char *symbol = entity_symbol(variable);
    size_t length = strlen(symbol), name_length = strlen(variable->name);
    if (variable->has_linkage || !starts_with(symbol, "_ZZ") || !variable->owner ||
        length < name_length || !same_text(symbol + length - name_length, variable->name))
        return symbol;
    unsigned earlier = 0;
    any_node(function_body_of(variable->owner).block, count_until_declared,
             &(Namesakes){variable, &earlier});
    return earlier ? arena_printf(f->arena, earlier > 10 ? "%s__%u_" : "%s_%u", symbol, earlier - 1)
                   : symbol;
}

/* In C two static locals may still have one name, and so may objects that have none. */
static const char *unique_symbol(Frame *f, const Entity *variable) {
    const char *wish = variable->clang ? discriminated_symbol(f, variable) : variable->name;
    const Unit *unit = unit_of(f->im, variable);
    if (!variable->has_external_linkage && unit != f->im->units.at[0])
        wish = arena_printf(f->arena, "%s@%s", wish,
                            take_string(f->arena, clang_getTranslationUnitSpelling(unit->clang)));
    const char *symbol = wish;
    for (unsigned i = 1; !variable->has_linkage && has_symbol(f->im->module, symbol); i++)
        symbol = arena_printf(f->arena, "%s.%u", wish, i);
    return symbol;
}

static Var *make_device_variable(Frame *f, const Entity *variable, Var *var) {
    var->storage = STORAGE_DEVICE;
    var->is_constant = variable->is_constant;
    var->is_external = variable->has_external_linkage;
    var->symbol = unique_symbol(f, variable);
    return var;
}

static Var *new_device_variable(Frame *f, const Entity *variable, Type *type) {
    return make_device_variable(f, variable, new_static(f, variable, type, STORAGE_DEVICE));
}

static void set_initial(Frame *f, Var *var, Expr *initial);

static void remove_global(Module *module, const Var *var) {
    size_t count = 0;
    for (size_t i = 0; i < module->globals.count; i++)
        if (module->globals.at[i] != var)
            module->globals.at[count++] = module->globals.at[i];
    module->globals.count = count;
}

/* A table or a string lives in the code. What a device variable points to must be in the device's
 * memory, as that variable is. */
static Expr *move_to_device(const Builder *b, Expr *expr, void *frame) {
    Frame *f = frame;
    if (expr->kind == EXPR_STRING) {
        Type *type = type_array(&b->module->types, expr->type->element, expr->string.length + 1);
        Var *var = new_device_variable(f, &(Entity){.name = "text"}, type);
        var->initial =
            characters_of(f, &(Node){.text = expr->string.bytes, .length = type->length}, type);
        PUSH(f->arena, b->module->globals, var);
        return first_element(f, var_expr(b, var));
    }
    if (expr->kind == EXPR_VAR && expr->var->storage == STORAGE_TABLE) {
        Var *var = expr->var;
        const Static *entry = map_get(&f->im->statics, var);
        remove_global(b->module, entry ? entry->twin : NULL);
        make_device_variable(f, entry ? entry->entity : &(Entity){.name = var->name}, var);
        set_initial(f, var, var->initial);
    }
    if (expr->kind == EXPR_VAR && expr->var->storage != STORAGE_DEVICE)
        refuse(f, "take the address in the kernel",
               "an initializer with the address of a variable of a block or a thread is not "
               "supported");
    return expr;
}

static void set_initial(Frame *f, Var *var, Expr *initial) {
    if (type_holds_pointer(var->type) && !f->im->is_plain)
        initial = rewrite_expr(&f->b, initial, move_to_device, f);
    var->initial = is_all_zero(initial) ? NULL : initial;
}

static void add_device_variable(Frame *f, Var *var, Expr *initial) {
    set_initial(f, var, initial);
    PUSH(f->arena, f->im->module->globals, var);
}

static bool is_marked_for_device(const Entity *variable) {
    return variable->is_device || variable->is_constant;
}

/* The host sets up a texture or surface reference. */
static bool is_texture_reference(const Entity *variable) {
    const Entity *type = variable->type->entity;
    return type && type->is_library &&
           (same_text(type->name, "texture") || same_text(type->name, "surface"));
}

/* CUDA allows a constructor that does nothing, although C++ calls that dynamic initialization. */
static bool does_nothing(Frame *f, const Node *initializer) {
    if (initializer->kind != NODE_CONSTRUCT && initializer->kind != NODE_NO_VALUE)
        return false;
    Var *trial = new_var(&f->b, "trial", import_type(f, initializer->type), STORAGE_LOCAL);
    initialize(f, var_expr(&f->b, trial), initializer);
    return !f->b.list->first;
}

/* NULL if it holds the addresses of variables, which may include its own. */
static Expr *plain_initial(Frame *f, Entity *variable, Type *type) {
    const Node *written = variable_initializer(variable);
    if (!written || is_texture_reference(variable))
        return zero_expr(&f->b, type);
    Expr *value = literal_value(f, written);
    const Node *constant = value ? NULL : variable_constant(variable);
    if (value || holds_node(constant, NODE_VARIABLE))
        return value;
    if (constant)
        return needs_words(f, constant) ? as_words(f, constant) : initial_value(f, type, constant);
    if (does_nothing(f, written))
        return zero_expr(&f->b, type);
    refuse(f,
           f->im->is_plain ? "initialize it with constants"
                           : "initialize it with constants, or copy its value from the host",
           "the initializer of '%s' cannot be computed while translating", variable->name);
}

static void define_with_addresses(Frame *f, Static *entry, Type *type) {
    const Node *constant = variable_constant(entry->entity);
    if (needs_words(f, constant))
        as_words(f, constant); /* which refuses it */
    Var *var = new_device_variable(f, entry->entity, type);
    entry->place = var_expr(&f->b, var);
    add_device_variable(f, var, initial_value(f, type, constant));
}

static void define_static(Frame *f, const Node *node, void *context) {
    (void)node;
    Static *entry = context;
    Entity *variable = entry->entity;
    Type *type = import_type(f, variable->type);
    if (variable->is_shared) {
        Expr *dynamic = deref_expr(&f->b, var_expr(&f->b, f->im->module->dynamic_shared));
        entry->place = variable->is_extern
                           ? reinterpret(f, dynamic, type)
                           : var_expr(&f->b, new_static(f, variable, type, STORAGE_SHARED));
        return;
    }
    Expr *initial = plain_initial(f, variable, type);
    if (!initial) {
        define_with_addresses(f, entry, type);
        return;
    }
    const Record *record = record_for(f, variable->type);
    bool is_table = variable->type->is_const && !variable->type->is_volatile &&
                    !(record && record->layout->has_mutable) && variable_initializer(variable);
    Expr *storage = is_table ? add_table(f, variable, initial) : NULL;
    /* The host may still read a constant back. */
    if (!is_table || (unit_of(f->im, variable)->is_cuda && is_marked_for_device(variable) &&
                      variable->has_linkage && !type_holds_pointer(type))) {
        Var *var = new_device_variable(f, variable, initial->type);
        add_device_variable(f, var, initial);
        entry->twin = is_table ? var : NULL;
        storage = is_table ? storage : var_expr(&f->b, var);
    }
    if (storage->type != type && type->alignment > storage->var->alignment)
        storage->var->alignment = type->alignment;
    map_put(&f->im->statics, storage->var, entry);
    entry->place = reinterpret(f, storage, type);
}

/* Each linked unit may define an inline variable, or an inline function with a static one. */
static Entity *first_definition(Importer *im, Entity *variable) {
    const Entity *linked = variable->has_linkage ? variable : variable->owner;
    if (im->units.count == 1 || !linked || !linked->has_external_linkage)
        return variable;
    for (size_t i = 0; i < im->static_list.count; i++) {
        Entity *other = im->static_list.at[i];
        if (other->tree != variable->tree && other->clang &&
            same_text(other->name, variable->name) &&
            other->has_external_linkage == variable->has_external_linkage &&
            (variable->has_linkage ||
             entity_location(other).line == entity_location(variable).line) &&
            same_text(entity_symbol(other), entity_symbol(variable)))
            return other;
    }
    return variable;
}

static const Static *import_static(Importer *im, Entity *variable) {
    if (!map_get(&im->statics, variable))
        variable = first_definition(im, variable);
    Static *entry = map_get(&im->statics, variable);
    if (entry)
        return entry;
    entry = NEW(im->arena, Static);
    *entry = (Static){
        variable, .problem = {arena_printf(im->arena, "the initializer of '%s' is not supported",
                                           variable->name),
                              "initialize it with numbers"}};
    map_put(&im->statics, variable, entry);
    PUSH(im->arena, im->static_list, variable);
    Routine routine = {.definition = variable};
    StmtList code = {0};
    Frame f = new_frame(im, &routine, &code);
    f.is_quiet = true;
    if (!attempt(&f, define_static, NULL, entry)) {
        entry->place = NULL;
        entry->problem = routine.problem.fact ? routine.problem : entry->problem;
    }
    return entry;
}

/* A lambda need not capture a constant, so a local of another function may come here too. */
Expr *static_place(Frame *f, Entity *variable) {
    Expr *builtin = builtin_variable(f, variable);
    if (builtin)
        return builtin;
    if (!variable->is_static && !variable->is_shared && !variable_constant(variable))
        refuse(f, "declare it as a plain variable before this point",
               "the declaration of '%s' is not supported in device code", variable->name);
    Entity *definition = variable->is_shared ? variable : find_definition(f->im, variable);
    /* Under FCUDA's ABI the host program defines it. */
    if (!definition && !f->im->is_plain && !unit_of(f->im, variable)->is_cuda)
        definition = variable;
    if (!definition)
        refuse(f,
               f->im->is_plain ? "define it in this file, or pass it as an argument"
                               : "define it in this file, or give the file that does along with "
                                 "-rdc=true",
               "the variable '%s' is declared but not defined", variable->name);
    bool is_reference = definition->type->kind == SOURCE_REFERENCE;
    if (is_reference && variable_constant(definition))
        return referent(f, lower(f, variable_constant(definition), USE_VALUE));
    const Static *entry = import_static(f->im, definition);
    if (!entry->place)
        refuse(f, entry->problem.remedy, "%s", entry->problem.fact);
    Expr *place = copy_expr(&f->b, entry->place);
    place->at = f->b.at;
    return is_reference ? referent(f, place) : place;
}

/* One that cannot be imported is an error only where a kernel uses it. */
void list_device_variables(Importer *im, const Unit *unit) {
    for (size_t i = 0; i < unit->variables.count; i++) {
        Entity *variable = unit->variables.at[i];
        bool is_plain_global = !unit->is_cuda && im->options->is_fcuda && !variable->type->is_const;
        if (!variable->is_library && !variable->is_shared &&
            (is_marked_for_device(variable) || is_texture_reference(variable) || is_plain_global))
            import_static(im, variable);
    }
}
