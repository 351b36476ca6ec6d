/* Imports a function, and through its calls all that it needs, callees first. */
#include "translator/import/importer.h"

static Expr *add_parameter(Frame *f, Var *var) {
    var->storage = STORAGE_PARAMETER;
    PUSH(f->arena, f->routine->function->parameters, var);
    return var_expr(&f->b, var);
}

static Expr *add_object_parameter(Frame *f, const char *name, const SourceType *type) {
    Var *pointer = new_var(&f->b, name, pointer_type(f, import_type(f, type)), STORAGE_PARAMETER);
    return deref_expr(&f->b, add_parameter(f, pointer));
}

static void import_parameter(Frame *f, const Entity *parameter, bool of_kernel) {
    Location outer = enter_node(f, entity_location(parameter));
    const SourceType *type = parameter->type;
    Var *var = new_local(f, parameter, import_type(f, type));
    bool is_indirect = stays_in_place(f, type) && !of_kernel;
    if (is_indirect)
        var->type = pointer_type(f, var->type);
    else if (set_has(&f->escaped, parameter) && type->kind != SOURCE_REFERENCE)
        set_add(&f->escaped, var);
    var->is_restrict = type->is_restrict;
    var->points_to_const = type->element && type->element->is_const;
    var->hardware.port_depth = f->im->is_plain ? parameter->declared_length : 0;
    var->spelling = of_kernel ? parameter_spelling(parameter) : NULL;
    Expr *place = add_parameter(f, var);
    bind_variable(f, parameter,
                  is_indirect || type->kind == SOURCE_REFERENCE ? referent(f, place) : place);
    leave_node(f, outer);
}

/* In a lambda, `this` is the one that it captured. */
static void bind_captures(Frame *f, Expr *object, const Record *closure) {
    f->in.object = NULL;
    for (size_t i = 0; i < closure->layout->parts.count; i++) {
        const Subobject *capture = &closure->layout->parts.at[i];
        Expr *field = part_of(f, object, closure, i);
        if (capture->type->kind == (capture->captured ? SOURCE_REFERENCE : SOURCE_POINTER))
            field = referent(f, field);
        if (capture->captured)
            bind_variable(f, capture->captured, field);
        else
            f->in.object = field;
    }
}

static void import_signature(Frame *f, const Node *too_deep, void *context) {
    (void)context;
    Routine *routine = f->routine;
    const Entity *definition = routine->definition;
    if (too_deep) {
        enter_node(f, too_deep->at);
        refuse(f, "split it into several statements, or use a loop",
               "this code is nested more than %d levels deep", MAX_NESTING);
    }
    if (definition->is_variadic)
        refuse(f, f->im->is_plain ? "give it fixed parameters" : "use a variadic template",
               "a function with '...' is not supported in device code");
    routine->takes_object = definition->takes_object;
    if (definition->takes_object)
        f->in.object = add_object_parameter(f, "self", definition->owner->type);
    bool is_lambda = definition->owner && definition->owner->is_closure &&
                     same_text(definition->name, "operator()");
    if (is_lambda && definition->takes_object)
        bind_captures(f, f->in.object, record_for(f, definition->owner->type));
    EntityVector parameters = function_parameters(definition);
    for (size_t i = 0; i < parameters.count; i++)
        import_parameter(f, parameters.at[i], definition->is_kernel);
    routine->fills_result = stays_in_place(f, definition->type);
    if (routine->fills_result)
        f->result = add_object_parameter(f, "result", definition->type);
    else
        routine->function->result = import_type(f, definition->type);
}

void lower_return(Frame *f, const Node *node) {
    const Node *returned = operand(node, 0);
    Type *type = f->routine->function->result;
    bool is_built = node->entity && f->result;
    Extent expression = open_full_expression(f);
    Expr *value = NULL;
    if (!returned || is_built)
        value = type->kind == TYPE_VOID ? NULL : zero_expr(&f->b, type);
    else if (f->result)
        initialize(f, f->result, returned);
    else if (type->kind == TYPE_VOID)
        lower(f, returned, USE_EFFECTS);
    else
        value = initial_value(f, type, returned);
    value = close_full_expression(f, expression, value);
    add_return(&f->b, unwind(f, 0, value, is_built ? f->result : NULL));
}

static bool initializes_member(Frame *f, const Node *initializer) {
    const Node *target = operand(initializer, 0);
    return target->kind == NODE_PART &&
           !record_for(f, operand(target, 0)->type)->layout->parts.at[target->number].is_base;
}

/* An object is of its constructor's class once its bases are built. */
static void initialize_parts(Frame *f, NodeVector initializers) {
    size_t i = 0;
    while (i < initializers.count && !initializes_member(f, initializers.at[i]))
        lower_statement(f, initializers.at[i++]);
    set_class_number(f, f->in.object, f->routine->definition->owner);
    while (i < initializers.count)
        lower_statement(f, initializers.at[i++]);
}

/* As in clang, a destructor that runs nothing leaves the object's class as it is. */
static void begin_destructor(Frame *f, const Node *block) {
    const Record *record = record_for(f, f->routine->definition->owner->type);
    bool runs_code = block && block->operands.count > 0;
    for (size_t i = 0; i < record->layout->parts.count; i++) {
        const Subobject *part = &record->layout->parts.at[i];
        const Record *member = part->is_base ? NULL : record_for(f, part->type);
        runs_code |= member && member->layout->destructor;
    }
    if (runs_code)
        set_class_number(f, f->in.object, record->entity);
    destroy_parts_later(f, f->in.object, record);
}

static void import_body(Frame *f, const Node *block, void *context) {
    const FunctionBody *body = context;
    const Entity *definition = f->routine->definition;
    Extent scope = open_scope(f, block);
    if (definition->kind == ENTITY_CONSTRUCTOR)
        initialize_parts(f, body->initializers);
    if (definition->kind == ENTITY_DESTRUCTOR)
        begin_destructor(f, block);
    lower_body(f, block, f->b.list);
    close_scope(f, scope);
}

static Kernel *add_kernel(Importer *im, const Routine *routine) {
    Kernel *kernel =
        module_add_kernel(im->module, routine->function, entity_symbol(routine->definition));
    kernel->display_name = display_name(im->arena, routine->definition);
    const Node *threads = annotation_argument(routine->definition, "cuda_launch_bounds");
    if (threads && threads->kind == NODE_INTEGER && threads->number <= CUDA_MAX_THREADS)
        kernel->launch_bounds = (uint32_t)threads->number;
    return kernel;
}

static Routine *new_routine(Importer *im, Entity *definition) {
    Routine *routine = NEW(im->arena, Routine);
    routine->definition = definition;
    Function *function = routine->function = module_add_function(
        im->module, function_name(im->arena, definition, NULL),
        type_scalar(&im->module->types, SCALAR_VOID), entity_location(definition));
    function->is_library = definition->is_library && !definition->is_kernel;
    function->flushes_subnormals = unit_of(im, definition)->flushes_subnormals;
    function->in_header = definition->is_in_user_header;
    if (annotation_of(definition, "cudac2c_inline"))
        function->inline_hint = INLINE_ALWAYS;
    map_put(&im->routines, definition, routine);
    return routine;
}

static void note_recursion(Routine *from, const Routine *to) {
    for (Routine *routine = from; routine && routine != to->caller; routine = routine->caller) {
        if (!routine->function)
            continue;
        routine->function->is_recursive = true;
        function_update_effects(routine->function);
    }
}

Routine *import_function(Importer *im, Routine *caller, Entity *definition) {
    Routine *routine = map_get(&im->routines, definition);
    if (routine && routine->is_open)
        note_recursion(caller, routine);
    if (routine)
        return routine;
    routine = new_routine(im, definition);
    routine->is_open = true;
    routine->caller = caller;
    Frame f = new_frame(im, routine, &routine->function->body);
    f.is_quiet = routine->function->is_library;
    FunctionBody body = function_body_of(definition);
    for (size_t i = 0; i <= body.initializers.count; i++)
        find_escapes(i < body.initializers.count ? body.initializers.at[i] : body.block,
                     &f.escaped);
    bool has_signature = attempt(&f, import_signature, body.too_deep, NULL);
    Kernel *kernel = definition->is_kernel ? add_kernel(im, routine) : NULL;
    Diagnostics *diag = im->module->diag;
    unsigned errors = diag->errors;
    if (has_signature) {
        f.directives = directives_enter(unit_of(im, definition)->directives,
                                        entity_cursor(definition), kernel, look_up_variable, &f);
        attempt(&f, import_body, body.block, &body);
        directives_leave(f.directives);
        declare_carry_flag(&f);
    }
    if (diag->errors > errors && !routine->error) { /* a pragma's */
        routine->has_failed = true;
        routine->error = diag->last_error;
    }
    if (!routine->has_failed)
        finish_function(&f);
    function_update_effects(routine->function);
    routine->is_open = false;
    return routine;
}

Routine *routine_for(Frame *f, Entity *function) {
    Entity *definition = find_definition(f->im, function);
    const char *name = function->name;
    if (!definition && f->im->is_plain)
        refuse(f, "define it in this file, or include the file that does",
               "the function '%s' has no body, so it cannot be synthesized", name);
    if (!definition && (function->is_library || starts_with(name, "__")))
        refuse(f, "use a function that the device library has, or define it",
               "'%s' is not supported in device code", name);
    if (!definition)
        refuse(f, "define it in this file, or give the file that does along with -rdc=true",
               "the function '%s' is declared but not defined", name);
    Routine *callee = import_function(f->im, f->routine, definition);
    PUSH(f->arena, f->routine->callees, callee);
    if (callee->problem.fact)
        refuse(f, callee->problem.remedy, "%s", callee->problem.fact);
    if (callee->has_failed && !callee->is_open) {
        f->routine->error = f->routine->error ? f->routine->error : callee->error;
        abandon(f);
    }
    return callee;
}
