/* Puts the output's files together: chooses the functions, prints them, and then prints what they
 * turned out to need in front of them. */
#include "translator/emit/emit.h"

#include "ir/basics.h"
#include "translator/emit/nocl.h"
#include "translator/emit/snippet.h"
#include "translator/emit/vector.h"

#include <inttypes.h>
#include <string.h>

/* A typedef of such a name, as of uint64_t, gives way to the standard header's. */
static bool is_standard_name(const Emitter *em, const char *name) {
    return names_taken(em->names, name) & (TAKEN_RESERVED | TAKEN_LIBRARY | TAKEN_MACRO);
}

/* FCUDA's output includes the user's files, and keeps the names that hosts link to. */
static void take_fcuda_names(Emitter *em, FunctionVector functions) {
    const Module *module = em->module;
    for (size_t i = 0; i < module->dependencies.count; i++)
        if (strcmp(module->dependencies.at[i], module->source) != 0)
            names_scan_file(em->names, module->dependencies.at[i]);
    for (size_t i = 0; i < module->typedefs.count; i++) {
        const char *name = module->typedefs.at[i].name;
        const Type *type = module->typedefs.at[i].type;
        if (!type || type->kind != TYPE_RECORD || strcmp(type->name, name) != 0)
            names_take(em->names, name, TAKEN_GLOBAL);
        em->includes |= is_standard_name(em, name) ? INCLUDE_STDINT : 0;
    }
    FOR_EACH(Var, global, module->globals)
        if (global->storage == STORAGE_DEVICE || global->is_external)
            names_take(em->names, global->name, TAKEN_FILE);
    FOR_EACH(Function, function, functions) {
        /* A constant's macro must not replace the name of a member. */
        FOR_ALL_EXPRS(expr, function->body)
            if (expr->kind == EXPR_MEMBER)
                names_take(em->names, expr->member.field->name, TAKEN_ONCE);
        if (is_entry(function) && !(names_taken(em->names, function->name) & TAKEN_FILE)) {
            names_take(em->names, function->name, TAKEN_FILE);
            map_put(&em->name_of, function, (void *)function->name);
        }
    }
}

const char *name_private(Emitter *em, const char *wish) {
    const char *name = name_global(em->names, wish);
    PUSH(em->arena, em->private_names, name);
    return name;
}

static void name_one_function(Emitter *em, const Function *function) {
    if (map_get(&em->name_of, function))
        return;
    const char *name = name_function(em->names, function->name);
    map_put(&em->name_of, function, (void *)name);
    if (!is_entry(function) && !function->kernel)
        PUSH(em->arena, em->private_names, name);
    if (is_entry(function) && !em->options->module_symbol &&
        (names_taken(em->names, function->name) & (TAKEN_RESERVED | TAKEN_LIBRARY))) {
        diag_warning(em->module->diag, function->at,
                     "C or its library has the name '%s', so the kernel is '%s' in the output",
                     function->name, name);
        diag_note(em->module->diag, "rename the kernel to choose the name yourself");
    }
}

/* Entries have the first choice. */
static void name_functions(Emitter *em, FunctionVector functions) {
    FOR_EACH(Function, function, functions)
        if (is_entry(function))
            name_one_function(em, function);
    for (size_t i = 0; i < functions.count; i++)
        name_one_function(em, functions.at[i]);
}

static void print_includes(Text *out, unsigned includes) {
    static const char *const HEADERS[] = {"math",  "stdbool", "stddef", "stdint",
                                          "stdio", "stdlib",  "string"};
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++)
        if (includes & (1U << i))
            text_directive(out, "#include <%s.h>", HEADERS[i]);
}

static void print_typedef(Emitter *em, Typedef alias) {
    if (is_standard_name(em, alias.name))
        return;
    if (!alias.type)
        text_line(&em->types, "typedef %s%s%s%s;", alias.before,
                  strchr(alias.before, '\0')[-1] == '*' ? "" : " ", alias.name, alias.after);
    else if (strcmp(type_name(em, alias.type), alias.name) != 0)
        text_line(&em->types, "typedef %s;",
                  declarator(em, alias.type, alias.name, alias.is_const));
}

/* The file's #include lines and typedefs, either of which may need the other. The records that the
 * typedefs name are defined among them. */
static void print_preamble(Emitter *em) {
    const Module *module = em->module;
    bool has_fcuda = false;
    for (size_t i = 0; i < module->includes.count; i++)
        has_fcuda |= strstr(module->includes.at[i], "fcuda.h") != NULL;
    if (!has_fcuda)
        text_directive(&em->types, "#include <fcuda.h>");
    for (size_t line = 0; line <= module->includes.count; line++) {
        for (size_t i = 0; i < module->typedefs.count; i++)
            if (module->typedefs.at[i].includes_before == line)
                print_typedef(em, module->typedefs.at[i]);
        if (line < module->includes.count)
            text_directive(&em->types, "%s", module->includes.at[line]);
    }
    em->preamble = (Text){em->arena};
    print_includes(&em->preamble, em->includes & INCLUDE_STDBOOL);
    text_section(&em->preamble, &em->types);
    em->types = (Text){em->arena};
}

static void print_prototypes(Emitter *em, Text *out, FunctionVector entries) {
    bool has_fixed = em->options->passes.fixed.count > 0;
    const char *bad_value = has_fixed ? snippet_text(em->arena, "bad_value_code", NULL) : "";
    print_snippet(out, "error_codes", fill_blank, BLANKS({"bad_value", bad_value}));
    bool has_grid_barriers = false;
    FOR_EACH(Function, entry, entries)
        has_grid_barriers |= entry->kernel && entry->kernel->has_grid_barriers;
    if (has_grid_barriers)
        print_snippet(out, "grid_sync_code", fill_blank, NULL);
    text_gap(out);
    text_directive(out, "#ifdef __cplusplus\nextern \"C\" {\n#endif");
    for (size_t i = 0; i < entries.count; i++) {
        print_assumptions(em, out, entries.at[i]);
        text_line(out, "%s;", prototype_text(em, entries.at[i]));
    }
    text_directive(out, "#ifdef __cplusplus\n}\n#endif");
}

/* What callers need. The source repeats it, so that it stands alone. */
static void print_interface(Emitter *em, FunctionVector entries) {
    Text prototypes = {em->arena};
    em->in_interface = true;
    print_prototypes(em, &prototypes, entries);
    em->in_interface = false;
    text_section(&em->interface, &prototypes);
}

static Text start_file(const Emitter *em) {
    Text file = {em->arena};
    text_comment(&file, FORMAT(em, "Translated from %s by cudac2c. Edit that file, not this one.",
                               base_name(em->module->source)));
    return file;
}

/* Every part of it has its own guard or may be repeated, so the whole needs none. */
static const char *header_file(Emitter *em, FunctionVector entries) {
    Text file = start_file(em), checks = {em->arena};
    print_host_checks(em, &checks, entries);
    print_includes(&file, em->includes);
    text_section(&file, &em->interface);
    text_section(&file, &checks);
    return text_string(&file);
}

/* Several outputs may be included in one unit. All but the first add a kernel's name to their own
 * private names. */
static void print_renaming(Emitter *em, Text *start, Text *end) {
    FunctionVector entries = live_entries(em->module);
    if (em->options->module_symbol || !entries.count)
        return;
    for (size_t i = 0; i < em->macros.count; i++)
        text_directive(end, "#undef %s", em->macros.at[i]);
    if (!em->private_names.count)
        return;
    text_directive(start, "#ifdef CUDAC2C_IN_UNIT /* another translation may have these names */");
    FOR_EACH(const char, name, em->private_names) {
        text_directive(start, "#define %s %s_of_%s", name, name,
                       (const char *)map_get(&em->name_of, entries.at[0]));
        text_directive(end, "#undef %s", name);
    }
    text_directive(start, "#endif\n#define CUDAC2C_IN_UNIT");
}

static const char *source_file(Emitter *em) {
    Text file = start_file(em), constants = {em->arena};
    Text renaming = {em->arena}, ending = {em->arena};
    print_constants(em, &constants);
    print_renaming(em, &renaming, &ending);
    if (em->is_fcuda)
        text_section(&file, &em->preamble);
    if (em->is_nocl)
        print_nocl_prelude(em, &file);
    else
        print_includes(&file, em->includes);
    if (em->options->module_symbol && !em->is_nocl)
        text_directive(&file, "#include <cudac2c/module.h>");
    const Text *sections[] = {&em->interface, &renaming,  &em->vectors,   &em->library, &em->types,
                              &em->aliases,   &constants, &em->variables, &em->support, &em->code};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        text_section(&file, sections[i]);
    em->code_start = file.bytes.count - em->code.bytes.count;
    text_section(&file, &ending);
    return text_string(&file);
}

static const Dialect *dialect_for(const PassOptions *options) {
    if (options->target != TARGET_HLS)
        return NULL;
    return options->tool.id == TOOL_BAMBU ? &BAMBU_DIALECT : &VITIS_DIALECT;
}

static Emitter new_emitter(Module *module, const TranslateOptions *options) {
    Arena *arena = module->arena;
    Text text = {arena};
    Map map = {arena};
    return (Emitter){
        .arena = arena,
        .module = module,
        .options = options,
        .dialect = options->calls_system      ? &SYSTEM_DIALECT
                   : options->calls_simulator ? &SIMULATOR_DIALECT
                                              : dialect_for(&options->passes),
        .is_fcuda = options->passes.fcuda.enabled,
        .names = names_create(arena),
        .name_of = map,
        .defined_records = map,
        .vectors = text,
        .library = text,
        .interface = text,
        .types = text,
        .aliases = text,
        .variables = text,
        .support = text,
        .code = text,
        .writable = map,
        .unprotected = map,
        .punned = map,
        .alias_of = map,
        .launch_checks = map,
    };
}

/* Gives the functions to print, in the form that C can say. */
static FunctionVector prepare_functions(Emitter *em, FunctionVector roots) {
    FunctionVector functions = reachable_from_all(em->arena, roots);
    legalize_functions(em, functions);
    FOR_EACH(Function, function, functions) {
        shape_function(em, function);
        use_narrow_types(em->module, function);
    }
    functions = reachable_from_all(em->arena, roots);
    find_writable(em, functions);
    if (em->is_fcuda)
        take_fcuda_names(em, functions);
    name_functions(em, functions);
    return functions;
}

/* Those that `roots` reach, and that are not among the design's functions. */
static FunctionVector prepare_software(Emitter *em, FunctionVector roots, FunctionVector design) {
    FunctionVector own = {0};
    FOR_EACH(Function, function, prepare_functions(em, roots))
        if (!HOLDS(design, function))
            PUSH(em->arena, own, function);
    return own;
}

static void print_functions(Emitter *em, FunctionVector functions) {
    for (size_t i = 0; em->is_fcuda && i < em->module->globals.count; i++) {
        Var *var = em->module->globals.at[i];
        if (var->is_external && !var->in_header)
            variable_name(em, var);
    }
    FOR_EACH(Function, function, functions)
        if (function->is_recursive)
            text_line(&em->code, "%s;", prototype_text(em, function));
    for (size_t i = 0; i < functions.count; i++)
        if (em->is_nocl && is_entry(functions.at[i]))
            print_nocl_class(em, functions.at[i]);
        else
            print_function(em, functions.at[i]);
}

static const char *nocl_file(Module *module, const TranslateOptions *options) {
    Emitter em = new_emitter(module, options);
    start_nocl(&em);
    FunctionVector entries = live_entries(module), functions = prepare_functions(&em, entries);
    find_punned(&em, entries);
    print_functions(&em, functions);
    if (options->module_symbol)
        print_nocl_entries(&em);
    return source_file(&em);
}

static void find_origins(const Emitter *em, Translation *translation) {
    const char *source = translation->source;
    size_t code = em->code_start, next = 0;
    Location at = {0};
    PUSH(em->arena, translation->origins, at);
    for (const char *end = source; (end = strchr(end, '\n')); end++) {
        for (; next < em->origins.count && source + code + em->origins.at[next].offset <= end;
             next++)
            at = em->origins.at[next].at.line ? em->origins.at[next].at : at;
        PUSH(em->arena, translation->origins, at);
    }
}

Translation emit_c(Module *module, const TranslateOptions *options) {
    Emitter em = new_emitter(module, options);
    Translation translation = {.module = module};
    if (options->passes.target == TARGET_CPU)
        reserve_vector_names(&em);
    bool is_simt = options->passes.target == TARGET_SIMT;
    if (is_simt && !options->module_symbol)
        return (Translation){.source = nocl_file(module, options), .module = module};
    /* On simt, the host's file has only the tables. */
    translation.device_source = is_simt ? nocl_file(module, options) : NULL;
    FunctionVector entries = is_simt ? (FunctionVector){0} : live_entries(module), launchers = {0};
    Glue *glue = options->module_symbol ? make_launchers(&em, &launchers) : NULL;
    FunctionVector functions = prepare_functions(&em, glue ? launchers : entries);
    FunctionVector fallbacks = make_fallbacks(&em, entries);
    FunctionVector software =
        fallbacks.count ? prepare_software(&em, fallbacks, functions) : fallbacks;
    if (em.is_fcuda)
        print_preamble(&em);
    if (!glue && !em.is_fcuda) {
        print_interface(&em, entries);
        translation.header = header_file(&em, entries);
    }
    find_punned(&em, entries);
    find_punned(&em, fallbacks);
    declare_fallbacks(&em, fallbacks);
    print_functions(&em, functions);
    define_fallbacks(&em, software);
    if (glue)
        print_module(&em, glue);
    translation.source = source_file(&em);
    translation.names = em.name_of;
    find_origins(&em, &translation);
    return translation;
}
