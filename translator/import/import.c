/* Parses a source file, and imports its kernels or entries with all that they reach. */
#include "translator/import/importer.h"
#include "translator/import/limits.h"

#include <string.h>

static bool has_name(Importer *im, const Entity *kernel, const char *name) {
    return same_text(name, kernel->name) || same_text(name, display_name(im->arena, kernel)) ||
           same_text(name, function_name(im->arena, kernel, NULL)) ||
           same_text(name, entity_symbol(kernel));
}

static EntityVector kernels_of(Importer *im, const Unit *unit) {
    EntityVector kernels = {0};
    for (size_t i = 0; i < unit->functions.count; i++)
        if (unit->functions.at[i]->is_kernel)
            PUSH(im->arena, kernels, unit->functions.at[i]);
    return kernels;
}

static void report_unknown_kernel(Importer *im, EntityVector kernels, const char *name) {
    const char *known = kernels.count ? "its kernels are:" : "it has no kernels";
    for (size_t i = 0; i < kernels.count; i++)
        known = arena_printf(im->arena, "%s %s", known, display_name(im->arena, kernels.at[i]));
    diag_error(im->module->diag, (Location){0}, "'%s' has no kernel named '%s'",
               im->options->source, name);
    diag_note(im->module->diag, "%s", known);
}

static EntityVector chosen_kernels(Importer *im, const Unit *unit) {
    EntityVector all = kernels_of(im, unit), chosen = {0};
    StringVector names = im->options->kernel_names;
    bool *is_known = NEW_ARRAY(im->arena, bool, names.count);
    for (size_t i = 0; i < all.count; i++) {
        bool is_chosen = !names.count;
        for (size_t k = 0; k < names.count; k++)
            if (has_name(im, all.at[i], names.at[k]))
                is_chosen = is_known[k] = true;
        if (is_chosen)
            PUSH(im->arena, chosen, all.at[i]);
    }
    for (size_t k = 0; k < names.count; k++)
        if (!is_known[k])
            report_unknown_kernel(im, all, names.at[k]);
    return chosen;
}

/* In a cycle of calls, a function can be complete before one that it calls has failed. */
static const Routine *find_failure(const Routine *routine, Map *seen) {
    if (!set_add(seen, routine))
        return NULL;
    const Routine *failure = routine->has_failed ? routine : NULL;
    for (size_t i = 0; i < routine->callees.count && !(failure && failure->error); i++) {
        const Routine *below = find_failure(routine->callees.at[i], seen);
        failure = below ? below : failure;
    }
    return failure;
}

static bool is_system_atomic(const Function *function) {
    return strstr(function->name, "atomic") && strstr(function->name, "_system");
}

static FunctionVector update_effects(Importer *im, Function *root) {
    /* A second round carries effects round the cycles. */
    FunctionVector functions = reachable_functions(im->arena, root);
    for (size_t i = 0; i < 2 * functions.count; i++)
        function_update_effects(functions.at[i % functions.count]);
    return functions;
}

static void finish_kernel(Importer *im, const Routine *routine) {
    Diagnostics *diag = im->module->diag;
    const Routine *failure = find_failure(routine, &(Map){im->arena});
    if (failure && !failure->error)
        diag_error(diag, routine->function->at, "'%s' calls '%s', which cannot be translated",
                   routine->function->name, failure->function->name);
    if (failure) {
        routine->function->kernel->refusal = failure->error ? failure->error : diag->last_error;
        return;
    }
    FunctionVector functions = update_effects(im, routine->function);
    for (size_t i = 0; i < functions.count; i++)
        routine->function->kernel->has_system_atomics |= is_system_atomic(functions.at[i]);
}

/* Nothing would run it on the device. */
static void refuse_start_functions(Importer *im, const Unit *unit) {
    for (size_t i = 0; i < unit->functions.count; i++) {
        Entity *function = unit->functions.at[i];
        if (!function->runs_by_itself || !function->is_device)
            continue;
        diag_error(im->module->diag, entity_location(function),
                   "a device function cannot have the attribute 'constructor' or 'destructor'");
        diag_note(im->module->diag, "call it from a kernel");
    }
}

static void import_unit(Importer *im, const Unit *unit) {
    refuse_start_functions(im, unit);
    note_includes(im, unit);
    list_device_variables(im, unit);
    EntityVector definitions = chosen_kernels(im, unit);
    RoutineVector kernels = {0};
    for (size_t i = 0; i < definitions.count; i++) {
        Routine *kernel = import_function(im, NULL, definitions.at[i]);
        PUSH(im->arena, kernels, kernel);
        finish_kernel(im, kernel);
    }
    if (unit->is_cuda && !unit->skips_host_code)
        note_launches(im, unit, kernels);
    directives_finish(unit->directives);
}

static bool is_free_function(const Entity *function) {
    return !function->owner && !function->is_library;
}

static Entity *find_top(Importer *im, const Unit *unit) {
    Diagnostics *diag = im->module->diag;
    const char *name = im->options->top, *known = "";
    Entity *top = NULL;
    for (size_t i = 0; i < unit->functions.count; i++) {
        Entity *function = unit->functions.at[i];
        if (!is_free_function(function))
            continue;
        known = arena_printf(im->arena, "%s %s", known, display_name(im->arena, function));
        if (!has_name(im, function, name))
            continue;
        if (top) {
            diag_error(diag, entity_location(function), "more than one function is named '%s'",
                       name);
            diag_note(diag, "give the top function a name of its own");
        }
        top = function;
    }
    if (!top) {
        diag_error(diag, (Location){0}, "'%s' defines no function named '%s'", im->options->source,
                   name);
        diag_note(diag, *known ? "its functions are:%s" : "it defines no functions%s", known);
    }
    return top;
}

static void import_entry(Importer *im, Entity *definition, FunctionRole role) {
    Routine *routine = import_function(im, NULL, definition);
    routine->function->role = role;
    if (!find_failure(routine, &(Map){im->arena}))
        update_effects(im, routine->function);
}

static void import_plain_unit(Importer *im, const Unit *unit) {
    note_includes(im, unit);
    for (size_t i = 0; im->options->imports_all && i < unit->functions.count; i++) {
        Entity *function = unit->functions.at[i];
        if (is_free_function(function) && function->has_external_linkage)
            import_entry(im, function, ROLE_ENTRY);
    }
    Entity *top = im->options->top ? find_top(im, unit) : NULL;
    if (top)
        import_entry(im, top, ROLE_TOP);
}

/* Gives the module, or NULL as import_source does. */
static void *run_import(CXIndex index, void *importer) {
    Importer *im = importer;
    im->index = index;
    unsigned errors = im->module->diag->errors;
    const Unit *unit = parse_unit(im, im->options->source);
    if (unit && im->is_plain)
        import_plain_unit(im, unit);
    else if (unit)
        import_unit(im, unit);
    for (size_t i = 0; i < im->units.count; i++)
        clang_disposeTranslationUnit(im->units.at[i]->clang);
    return unit && !(im->is_plain && im->module->diag->errors > errors) ? im->module : NULL;
}

Module *import_source(Arena *arena, Diagnostics *diag, const ImportOptions *options) {
    Importer im = {.module = module_create(arena, diag, options->source),
                   .arena = arena,
                   .options = options,
                   .is_plain = options->top || options->imports_all,
                   .records = {arena},
                   .routines = {arena},
                   .statics = {arena},
                   .bases = {arena}};
    return run_within_limits(run_import, &im, options->source);
}
