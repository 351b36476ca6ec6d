/* Refuses kernels that a host with 32-bit pointers and longs cannot share data with.
 *
 * A pointer that is a whole argument is passed by its value, and a kernel's own scalars may have
 * any size. But memory that holds a pointer or a long has two layouts, and a kernel may reach the
 * host's memory through any cast. So no address of such memory may arise in it. */
#include "ir/basics.h"
#include "ir/query.h"
#include "ir/walk.h"
#include "translator/driver/cross.h"

#include <string.h>

static bool has_two_layouts(const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return has_two_layouts(type->element);
    FOR_EACH(const Field, field, type->fields)
        if (has_two_layouts(field->type))
            return true;
    return type->kind == TYPE_POINTER ||
           (type->kind == TYPE_INT && (type->scalar == SCALAR_I64 || type->scalar == SCALAR_U64));
}

static bool is_unsharable(const Type *type) {
    return has_two_layouts(type->kind == TYPE_POINTER ? type->element : type);
}

/* A union could show a pointer's bytes with no address taken. */
static bool depends_on_layout(const Expr *expr) {
    const Type *type = expr->type;
    return (type->element || type->is_union) && is_unsharable(type);
}

/* As a template's argument, `long` may be the host's `int` or its `long long`. */
static bool names_long(const char *name) {
    for (const char *at = name; (at = strstr(at, "long")); at += strlen("long")) {
        if ((at > name && is_word_character(at[-1])) || is_word_character(at[strlen("long")]))
            continue;
        if (!starts_with(at, "long long"))
            return true;
        at += strlen("long ");
    }
    return false;
}

static void refuse(Module *module, Location at, const char *subject) {
    diag_error(module->diag, at,
               "%s a pointer or a 'long', which has 32 bits on this host and 64 in a kernel",
               subject);
    diag_note(module->diag, "pass each pointer as an argument of its own, and use 'int' or "
                            "'long long' for 'long', 'size_t' and 'int64_t'");
}

static void check_kernel(Module *module, const Kernel *kernel) {
    Arena *arena = module->arena;
    const char *name = kernel->display_name;
    FOR_EACH(const Var, parameter, kernel->source_parameters) {
        if (!is_unsharable(parameter->type))
            continue;
        refuse(module, kernel->function->at,
               arena_printf(arena, "the parameter '%s' of '%s' holds", parameter->name, name));
        return;
    }
    if (names_long(name)) {
        refuse(module, kernel->function->at,
               arena_printf(arena, "a template argument of '%s' names", name));
        return;
    }
    FOR_EACH(const Function, function, reachable_functions(arena, kernel->function)) {
        const Expr *found = find_list_expr(function->body, depends_on_layout);
        if (!found)
            continue;
        refuse(module, function->is_library ? kernel->function->at : found->at,
               arena_printf(arena, "'%s' uses memory that holds", name));
        return;
    }
}

Status check_for_32_bit_host(Build *build, const ImportOptions *import) {
    /* The translation has shown the file's warnings. */
    Diagnostics quiet = {build->arena};
    Module *module = import_source(build->arena, &quiet, import);
    if (!module)
        return fail(STATUS_REFUSED, "cannot check '%s' for a 32-bit host", import->source);
    unsigned errors = build->diag->errors;
    module->diag = build->diag;
    FOR_EACH(const Kernel, kernel, module->kernels)
        check_kernel(module, kernel);
    FOR_EACH(const Var, global, module->globals)
        if (global->storage == STORAGE_DEVICE && has_two_layouts(global->type))
            refuse(module, global->at,
                   arena_printf(build->arena, "the variable '%s' holds", global->name));
    return build->diag->errors == errors ? STATUS_OK : STATUS_REFUSED;
}
