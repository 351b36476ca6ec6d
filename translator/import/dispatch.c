/* Function pointers and virtual calls, as a choice among the possible targets.
 *
 *   p(x)   =>   if (p == NUMBER_OF_f) f(x); else g(x);
 *
 * A function's address is a number made from its symbol, and an object's table pointer is one made
 * from its class's. So every file, every target and the reference agree on them. The targets are
 * the functions whose address device code takes, and the overriders in the classes that it
 * constructs. A call of anything else is undefined, so the last target needs no test. */
#include "translator/code_number.h"
#include "translator/import/importer.h"

#include <string.h>

struct Targets {
    Importer *im;
    NodeVector functions; /* a NODE_FUNCTION for each */
    EntityVector classes, pending;
    Map seen, listed;
    bool has_own_delete; /* a class has an operator delete */
};

static void reach(Targets *t, Entity *entity) {
    if (entity && set_add(&t->seen, entity))
        PUSH(t->im->arena, t->pending, entity);
}

static bool is_dynamic(const Entity *entity) {
    const ClassLayout *layout = entity ? class_layout(entity) : NULL;
    return layout && layout->is_dynamic;
}

static void add_class(Targets *t, Entity *entity) {
    if (!set_add(&t->listed, entity) || !is_dynamic(entity))
        return;
    PUSH(t->im->arena, t->classes, entity);
    EntityVector methods = virtual_methods(entity);
    for (size_t i = 0; i < methods.count; i++)
        if (methods.at[i]->is_device)
            reach(t, methods.at[i]);
}

static bool scan_node(const Node *node, const void *context) {
    Targets *t = (Targets *)context;
    if (node->kind == NODE_FUNCTION && set_add(&t->listed, node->entity))
        PUSH(t->im->arena, t->functions, (Node *)node);
    if (node->kind == NODE_CONSTRUCT)
        add_class(t, node->entity->owner);
    reach(t, node->entity);
    reach(t, node->type ? innermost_element(node->type)->entity : NULL);
    return false;
}

static void scan_entity(Targets *t, Entity *entity) {
    const ClassLayout *layout = entity->kind == ENTITY_CLASS ? class_layout(entity) : NULL;
    for (size_t i = 0; layout && i < layout->parts.count; i++)
        reach(t, innermost_element(layout->parts.at[i].type)->entity);
    reach(t, layout ? layout->destructor : NULL);
    bool is_function = entity->kind < ENTITY_VARIABLE;
    if ((!is_function && entity->kind != ENTITY_VARIABLE) || entity->is_pattern)
        return;
    Entity *definition = entity->clang ? find_definition(t->im, entity) : entity;
    if (definition != entity) {
        reach(t, definition);
    } else if (is_function) {
        FunctionBody body = function_body_of(entity);
        for (size_t i = 0; i < body.initializers.count; i++)
            any_node(body.initializers.at[i], scan_node, t);
        any_node(body.block, scan_node, t);
    } else if (entity->is_static || entity->type->is_const) {
        any_node(variable_initializer(entity), scan_node, t);
    }
}

/* Scans all that any kernel or device variable of any linked file can reach. */
static const Targets *targets_of(Importer *im) {
    if (im->targets)
        return im->targets;
    Targets *t = im->targets = NEW(im->arena, Targets);
    *t = (Targets){im, .seen = {im->arena}, .listed = {im->arena}};
    parse_linked_sources(im);
    for (size_t u = 0; u < im->units.count; u++) {
        const Unit *unit = im->units.at[u];
        for (size_t i = 0; i < unit->functions.count; i++) {
            Entity *function = unit->functions.at[i];
            reach(t, function->is_kernel ? function : NULL);
            t->has_own_delete |= function->owner && !function->is_library &&
                                 same_text(function->name, "operator delete");
        }
        for (size_t i = 0; i < unit->variables.count; i++)
            if (unit->variables.at[i]->is_device || unit->variables.at[i]->is_constant)
                reach(t, unit->variables.at[i]);
    }
    while (t->pending.count)
        scan_entity(t, t->pending.at[--t->pending.count]);
    return t;
}

static Expr *number_of(Frame *f, const Entity *entity) {
    return int_expr(&f->b, scalar_type(&f->b, SCALAR_U64),
                    (int64_t)code_number(entity_symbol(entity)));
}

static void check_dialect(Frame *f) {
    if (f->im->is_plain)
        refuse(f, "choose the function with a switch",
               "a function pointer or a virtual function is not supported in device code");
}

Expr *function_number(Frame *f, const Node *function) {
    check_dialect(f);
    const Entity *entity = function->entity;
    if (entity->is_kernel)
        refuse(f, "launch the kernel from the host", "device-side launch is not supported");
    if (!set_has(&targets_of(f->im)->listed, entity))
        refuse(f, "take its address in a kernel, or in a __device__ variable",
               "this use of the address of '%s' is not supported", entity->name);
    return number_of(f, entity);
}

/* `key` is the function or the class whose number selects it. */
typedef struct {
    const Entity *key;
    Entity *function;
} Choice;

typedef VECTOR(Choice) Choices;

/* Each linked file has its own entity for what they share. */
static void add_choice(Frame *f, Choices *choices, Choice choice) {
    const char *symbol = entity_symbol(choice.key);
    for (size_t i = 0; i < choices->count; i++) {
        const char *other = entity_symbol(choices->at[i].key);
        if (code_number(other) != code_number(symbol))
            continue;
        if (same_text(other, symbol) && choice.key->has_external_linkage)
            return;
        refuse(f, "rename one of them", "this call cannot tell '%s' from '%s'", choice.key->name,
               choices->at[i].key->name);
    }
    PUSH(f->arena, *choices, choice);
}

/* What a lambda converts to has no body of its own. */
static Expr *call_target(Frame *f, Entity *function, ExprVector arguments, Use use, Expr *target) {
    const Builtin *builtin = function->is_defined ? NULL : builtin_named(function->name);
    if (builtin && builtin->op == BUILTIN_MATH && function->is_library)
        return finish_call(
            f, builtin_expr(&f->b, builtin, import_type(f, function->type), arguments), use);
    if (!function->owner || !function->owner->is_closure || !same_text(function->name, "__invoke"))
        return call_function(f, function, arguments, use, target);
    Entity *lambda = call_operator(function->owner);
    if (lambda->is_pattern)
        refuse(f, "give its parameters their types",
               "a pointer to a generic lambda is not supported");
    Expr *closure = stored_temporary(f, zero_expr(&f->b, import_type(f, function->owner->type)));
    ExprVector all = one_expr(f, address_of(f, closure));
    PUSH_ALL(f->arena, all, arguments);
    return call_function(f, lambda, all, use, target);
}

static Expr *call_one_of(Frame *f, Choices choices, Expr *number, ExprVector arguments, Use use,
                         Expr *target) {
    const SourceType *type = choices.at[0].function->type;
    if (choices.count == 1)
        return call_target(f, choices.at[0].function, arguments, use, target);
    bool has_value = use != USE_EFFECTS && !is_void_source(type) && !stays_in_place(f, type);
    Expr *result = has_value ? new_temporary(f, "result", import_type(f, type)) : NULL;
    StmtList *outer = f->b.list;
    for (size_t i = 0; i < choices.count; i++) {
        Choice choice = choices.at[i];
        Stmt *test =
            i + 1 < choices.count
                ? add_if(&f->b, binary_expr(&f->b, OP_EQ, number, number_of(f, choice.key)))
                : NULL;
        if (test)
            redirect(f, &test->body);
        Expr *value = call_target(f, choice.function, arguments, use, target);
        if (result && type->kind == SOURCE_REFERENCE && result->type->kind == TYPE_POINTER)
            value = address_of(f, value);
        if (result)
            store(f, result,
                  type_is_scalar(value->type) ? cast_expr(&f->b, result->type, value) : value);
        if (test)
            redirect(f, &test->branch.otherwise);
    }
    redirect(f, outer);
    f->last_call_result = NULL;
    return result && type->kind == SOURCE_REFERENCE ? referent(f, result) : result;
}

/* A pointer to a noexcept function converts to a plain one. */
static const char *signature_of(Arena *arena, const SourceType *type) {
    const char *text = source_type_spelling(type->kind == SOURCE_FUNCTION ? type : type->element);
    const char *mark = strstr(text, ") noexcept");
    return mark ? arena_strndup(arena, text, (size_t)(mark + 1 - text)) : text;
}

Expr *lower_indirect_call(Frame *f, const Node *call, Use use, Expr *target) {
    check_dialect(f);
    ExprVector all = lower_arguments(f, call, 0, (ExprVector){0});
    const char *signature = signature_of(f->arena, operand(call, 0)->type);
    NodeVector functions = targets_of(f->im)->functions;
    Choices choices = {0};
    for (size_t i = 0; i < functions.count; i++) {
        Entity *function = functions.at[i]->entity;
        bool is_known = all.at[0]->kind == EXPR_INT && all.at[0]->integer.value;
        if (!function->is_kernel &&
            same_text(signature_of(f->arena, functions.at[i]->type), signature) &&
            (!is_known || expr_equal(all.at[0], number_of(f, function))))
            add_choice(f, &choices, (Choice){function, function});
    }
    if (!choices.count)
        refuse(f, "take the function's address in a kernel, or in a __device__ variable",
               "this function pointer has no target: device code takes the address of no '%s'",
               signature);
    return call_one_of(f, choices, all.at[0], (ExprVector){all.at + 1, all.count - 1}, use, target);
}

/* The first field of the first base. */
static Expr *class_number_in(Frame *f, Expr *object) {
    while (object->type->kind == TYPE_RECORD)
        object = member_expr(&f->b, object, object->type->fields.at[0]);
    return object;
}

void set_class_number(Frame *f, Expr *object, const Entity *entity) {
    if (record_for(f, entity->type)->layout->is_dynamic)
        add_assign(&f->b, class_number_in(f, object), number_of(f, entity));
}

static bool is_same_class(const Entity *a, const Entity *b) {
    return a == b || (a->tree != b->tree && a->has_external_linkage &&
                      same_text(source_type_spelling(a->type), source_type_spelling(b->type)));
}

/* The base of `derived` that is `wanted`, as the file of `derived` has it; or NULL. */
static const Entity *find_base(const Entity *derived, const Entity *wanted) {
    if (is_same_class(derived, wanted))
        return derived;
    const ClassLayout *layout = class_layout(derived);
    const Entity *found = NULL;
    for (size_t i = 0; !found && i < layout->parts.count && layout->parts.at[i].is_base; i++)
        found = find_base(layout->parts.at[i].type->entity, wanted);
    return found;
}

static Entity *overrider_in(const Entity *derived, const Entity *base, const Entity *method) {
    EntityVector methods = virtual_methods(base);
    for (size_t i = 0; i < methods.count; i++)
        if (methods.at[i] == method ||
            (base != method->owner &&
             same_text(entity_symbol(method), entity_symbol(methods.at[i]))))
            return final_overrider(methods.at[i], derived);
    return NULL;
}

/* A covariant result is at the same address as its base only if that base has virtual functions. */
static void check_result(Frame *f, const Entity *method, const Entity *overrider) {
    const Entity *promised = method->type->element ? method->type->element->entity : NULL;
    if (promised && !is_same_class(promised, overrider->type->element->entity) &&
        !is_dynamic(promised))
        refuse(f, "return the same type as the function that it overrides",
               "the covariant result of '%s' is not supported", overrider->name);
}

Expr *call_virtual(Frame *f, const Entity *method, ExprVector arguments, Use use, Expr *target) {
    check_dialect(f);
    const Record *record = record_for(f, method->owner->type);
    const Targets *t = targets_of(f->im);
    Choices choices = {0};
    for (size_t i = 0; i < t->classes.count; i++) {
        const Entity *derived = t->classes.at[i], *base = find_base(derived, method->owner);
        Entity *overrider = base ? overrider_in(derived, base, method) : NULL;
        if (!overrider)
            continue;
        record_for(f, derived->type);
        check_result(f, method, overrider);
        if (overrider->is_device || !unit_of(f->im, overrider)->is_cuda ||
            overrider->kind == ENTITY_DESTRUCTOR || overrider->is_constexpr)
            add_choice(f, &choices, (Choice){derived, overrider});
    }
    if (!choices.count)
        refuse(f, "construct the object in a kernel: one that the host made cannot be used there",
               "device code constructs no object that has the virtual function '%s'", method->name);
    Expr *object = reinterpret(f, deref_expr(&f->b, arguments.at[0]), record->type);
    Expr *value = call_one_of(f, choices, class_number_in(f, object), arguments, use, target);
    if (!value || !method->type->element)
        return value;
    return method->type->kind == SOURCE_REFERENCE
               ? reinterpret(f, value, import_type(f, method->type->element))
               : cast_expr(&f->b, import_type(f, method->type), value);
}

void destroy_virtually(Frame *f, Expr *pointer, const Entity *destructor) {
    if (targets_of(f->im)->has_own_delete)
        refuse(f, "call the destructor, and free the memory, in two steps",
               "a virtual 'delete' is not supported where a class has its own operator delete");
    call_virtual(f, destructor, one_expr(f, pointer), USE_EFFECTS, NULL);
}
