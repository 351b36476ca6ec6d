/* Prints what keeps a launch right although it breaks what its design assumes: the list of those
 * facts, a check of them for hosts, and in software a fall back on the kernel's general design. */
#include "passes/hls/launch/launch.h"
#include "translator/emit/emitter.h"
#include "translator/emit/snippet.h"

#include <string.h>

#define IF_SOFTWARE "#if !defined(__SYNTHESIS__) && !defined(CUDAC2C_DESIGN_ONLY)"

const char *host_check_name(Arena *arena, const char *entry) {
    return arena_printf(arena, "cudac2c_check_%s", entry);
}

static StringVector facts_of(const Emitter *em, const Function *entry) {
    const Kernel *kernel = entry->kernel;
    return kernel && kernel->entry == entry ? assumed_facts(em->arena, kernel) : (StringVector){0};
}

static const char *function_name(const Emitter *em, const Function *function) {
    return map_get(&em->name_of, function);
}

void print_assumptions(Emitter *em, Text *out, const Function *entry) {
    StringVector facts = facts_of(em, entry);
    if (!facts.count)
        return;
    const char *name = function_name(em, entry);
    text_gap(out);
    text_directive(out,
                   "/* The hardware of %s assumes these facts, each of which has a code:", name);
    for (size_t i = 0; i < facts.count; i++)
        text_directive(out, " *   %zu  %s", FIRST_FACT + i, facts.at[i]);
    text_directive(
        out,
        " * It returns a broken one's code, but does not check subscripts or addresses.\n"
        " * So a host first calls %s, in the header. --general assumes nothing. */",
        host_check_name(em->arena, name));
}

/* Prints functions that no HLS tool is to see, with no pragmas. */
static void print_plain_functions(Emitter *em, FunctionVector functions, const char *linkage) {
    const Dialect *dialect = em->dialect;
    em->dialect = &(Dialect){.if_software = dialect->if_software, .math_body = dialect->math_body};
    em->software_linkage = linkage;
    FOR_EACH(Function, function, functions)
        if (function->is_recursive)
            text_line(&em->code, "%s;", prototype_text(em, function));
    for (size_t i = 0; i < functions.count; i++)
        print_function(em, functions.at[i]);
    em->software_linkage = NULL;
    em->dialect = dialect;
}

static bool has_retyped_port(const Function *entry) {
    FOR_EACH(Var, parameter, entry->parameters)
        if (entry->kernel && entry->kernel->hls && entry->kernel->entry == entry &&
            widened_alignment(parameter) > 1)
            return true;
    return false;
}

void print_host_checks(Emitter *em, Text *out, FunctionVector entries) {
    for (size_t i = 0; i < entries.count; i++) {
        if (!facts_of(em, entries.at[i]).count && !has_retyped_port(entries.at[i]))
            continue;
        const char *entry = function_name(em, entries.at[i]);
        const Kernel *kernel = entries.at[i]->kernel;
        Function *check = make_launch_check(em->module, kernel, CHECK_FOR_HARDWARE);
        check->comment = FORMAT(
            em, "Gives 0 if the hardware of %s can take this launch, or else why not. %s", entry,
            unbounded_pointers(em->arena, kernel).count
                ? "Addresses are the device's. The last arguments are where arrays start and end."
                : "Addresses are the device's.");
        map_put(&em->name_of, check, (void *)host_check_name(em->arena, entry));
        shape_function(em, check);
        Text code = em->code;
        size_t origins = em->origins.count;
        em->code = (Text){em->arena};
        text_directive(&em->code, "#ifndef CUDAC2C_CHECKS_%s\n#define CUDAC2C_CHECKS_%s", entry,
                       entry);
        print_plain_functions(em, (FunctionVector){&check, 1}, "static inline ");
        text_directive(&em->code, "#endif");
        text_section(out, &em->code);
        em->code = code;
        em->origins.count = origins;
    }
}

static void add_root(Emitter *em, FunctionVector *roots, Function *function, const char *comment) {
    function->comment = comment;
    map_put(&em->name_of, function, (void *)name_global(em->names, function->name));
    PUSH(em->arena, *roots, function);
}

FunctionVector make_fallbacks(Emitter *em, FunctionVector entries) {
    CheckKind kind = em->options->calls_simulator ? CHECK_FOR_HARDWARE
                     : em->options->module_symbol ? CHECK_FOR_RUNTIME
                                                  : CHECK_FOR_C;
    FunctionVector roots = {0};
    for (size_t i = 0; i < entries.count; i++) {
        const Kernel *kernel = entries.at[i]->kernel;
        if (!facts_of(em, entries.at[i]).count ||
            !(kernel->hls->general || em->options->calls_system) || em->options->omits_fallbacks)
            continue;
        Function *check = make_launch_check(em->module, kernel, kind);
        map_put(&em->launch_checks, entries.at[i], check);
        add_root(em, &roots, check,
                 "Gives the code of a broken fact; or -1 if an array may end within a word that "
                 "the design reads, or if its length matters and is not known.");
        if (!em->options->calls_simulator)
            add_root(em, &roots, kernel->hls->general->entry,
                     FORMAT(em, "Runs the whole grid of %s in software, and assumes nothing.",
                            kernel->display_name));
    }
    return roots;
}

static void open_software(Emitter *em) {
    if (!em->options->module_symbol)
        text_directive(&em->code, IF_SOFTWARE);
}

static void close_software(Emitter *em) {
    if (!em->options->module_symbol)
        text_directive(&em->code, "#endif");
}

void declare_fallbacks(Emitter *em, FunctionVector roots) {
    if (!roots.count)
        return;
    text_gap(&em->code);
    open_software(em);
    em->software_linkage = "static ";
    for (size_t i = 0; i < roots.count; i++)
        text_line(&em->code, "%s;", prototype_text(em, roots.at[i]));
    em->software_linkage = NULL;
    if (!em->options->module_symbol) {
        em->includes |= INCLUDE_STDINT | INCLUDE_STDIO;
        em->needs_general = name_private(em, "needs_general");
        print_snippet(&em->code, "needs_general", fill_blank, BLANKS({"F", em->needs_general}));
    }
    close_software(em);
}

void define_fallbacks(Emitter *em, FunctionVector functions) {
    if (!functions.count)
        return;
    text_gap(&em->code);
    open_software(em);
    print_plain_functions(em, functions, "static ");
    close_software(em);
}

/* The runtime knows where each allocation ends, and which of them it has padded. */
static void add_runtime_knowledge(Emitter *em, const Function *top, StringVector *arguments) {
    VarVector unbounded = unbounded_pointers(em->arena, top->kernel);
    for (size_t i = 0; i < unbounded.count; i++) {
        const char *name = variable_name(em, unbounded.at[i]);
        PUSH(em->arena, *arguments, FORMAT(em, "cudac2c_array_start(%s)", name));
        PUSH(em->arena, *arguments, FORMAT(em, "cudac2c_array_end(%s)", name));
    }
    const char *are_padded = "1";
    FOR_EACH(Var, parameter, top->parameters)
        if (port_word_bytes(parameter))
            are_padded = FORMAT(em, "%s &&" BREAK "cudac2c_is_padded(%s)", are_padded,
                                variable_name(em, parameter));
    if (!em->options->calls_simulator)
        PUSH(em->arena, *arguments, are_padded);
}

static const char *check_call(Emitter *em, const Function *top, StringVector names) {
    StringVector arguments = {0};
    for (size_t i = 0; i < names.count; i++)
        PUSH(em->arena, arguments,
             FORMAT(em, "%s%s", top->parameters.at[i]->type->element ? "(uintptr_t)" : "",
                    names.at[i]));
    if (em->options->module_symbol)
        add_runtime_knowledge(em, top, &arguments);
    return FORMAT(em, "%s(%s)", function_name(em, map_get(&em->launch_checks, top)),
                  comma_list(em->arena, arguments));
}

static const char *runtime_decision(Emitter *em, const Function *top, const char *code) {
    StringVector facts = facts_of(em, top);
    for (size_t i = 0; i < facts.count; i++)
        facts.at[i] = quoted_text(em->arena, facts.at[i]);
    text_line(&em->code, "    static const char *const cudac2c_facts[] = {%s};",
              comma_list(em->arena, facts));
    text_line(&em->code, "    static Cudac2cAssumptions cudac2c_assumed = {%s, cudac2c_facts};",
              quoted_text(em->arena, top->kernel->display_name));
    return FORMAT(em, "cudac2c_%s(&cudac2c_assumed," BREAK "%s)",
                  em->options->calls_system ? "system_refuses" : "needs_general", code);
}

void print_fallback(Emitter *em, const Function *top, StringVector names) {
    if (!map_get(&em->launch_checks, top))
        return;
    const char *code = check_call(em, top, names);
    const Kernel *general = top->kernel->hls->general;
    open_software(em);
    const char *decision =
        em->options->module_symbol
            ? runtime_decision(em, top, code)
            : FORMAT(em, "%s(" GROUP "%s," BREAK "%s" END_GROUP ")", em->needs_general,
                     quoted_text(em->arena, function_name(em, top)), code);
    text_line(&em->code, "    if (%s)", decision);
    if (em->options->calls_system)
        text_line(&em->code, "        return CUDAC2C_SYSTEM_REFUSAL;");
    else if (em->options->calls_simulator)
        text_line(&em->code, "        return cudac2c_rtl_launch_deferred(&%s, %s);",
                  deferred_design_name(em->arena, top->kernel),
                  simulated_arguments(em->arena, names));
    else
        text_line(&em->code, "        return %s(%s);", function_name(em, general->entry),
                  comma_list(em->arena, names));
    close_software(em);
}
