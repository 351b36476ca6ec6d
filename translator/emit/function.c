/* Prints functions, and the file's variables that they mention. */
#include "ir/basics.h"
#include "passes/analysis/uses.h"
#include "passes/cpu/cpu.h"
#include "passes/hls/launch/launch.h"
#include "translator/emit/emitter.h"

#include <assert.h>
#include <string.h>

/* Under FCUDA's ABI, hosts know some variables by name. */
static const char *define_variable(Emitter *em, Var *var) {
    bool is_table = var->storage == STORAGE_TABLE, is_public = em->is_fcuda && var->is_external;
    bool keeps_name = !is_table || (is_public && !var->in_header);
    const char *name = keeps_name ? var->name : name_private(em, var->name);
    map_put(&em->name_of, var, (void *)name);
    if (keeps_name && var->in_header)
        return name;
    bool is_const = is_table && !set_has(&em->unprotected, var) && !type_holds_pointer(var->type);
    Expr *initial = var->initial;
    if (!initial && is_const)
        initial = zero_expr(&(Builder){em->module}, var->type);
    const char *declared = variable_declarator(em, var, name);
    const char *value =
        initial ? FORMAT(em, " =" SOFT_BREAK "%s", initializer_text(em, initial)) : "";
    text_line(&em->variables, "%s%s%s%s;", is_public && keeps_name ? "" : "static ",
              is_const ? "const " : "", declared, value);
    return name;
}

const char *variable_name(Emitter *em, Var *var) {
    const char *name = map_get(&em->name_of, var);
    if (name)
        return name;
    assert((var->storage == STORAGE_TABLE || var->storage == STORAGE_DEVICE) &&
           "the passes declare every other variable");
    return define_variable(em, var);
}

/* Whether every word of a type as the user wrote it will mean the same in the output. */
static bool is_known_spelling(Emitter *em, const char *spelling) {
    while (*spelling) {
        size_t length = word_length(spelling);
        const char *word = arena_strndup(em->arena, spelling, length);
        if (length ? !(names_taken(em->names, word) & (TAKEN_RESERVED | TAKEN_INCLUDED)) ||
                         strstr(word, "restrict")
                   : !strchr(" *", *spelling))
            return false;
        spelling += length ? length : 1;
    }
    return true;
}

static const char *parameter_text(Emitter *em, const Var *parameter, const char *name) {
    const char *spelling = parameter->spelling;
    const char *canonical = variable_declarator(em, parameter, name);
    if (!em->is_fcuda || !is_entry(em->function) || !spelling || !is_known_spelling(em, spelling))
        return canonical;
    return FORMAT(em, "%s%s%s", spelling, spelling[strlen(spelling) - 1] == '*' ? "" : " ", name);
}

/* Keeps the function's locals from hiding what it uses at file scope. */
static void keep_visible(Emitter *em, const Expr *expr) {
    if (expr->kind == EXPR_CALL)
        names_use(em->names, expr->call.builtin ? library_name(expr->call.builtin)
                                                : map_get(&em->name_of, expr->call.function));
    else if (expr->kind == EXPR_VAR &&
             (expr->var->storage == STORAGE_DEVICE || expr->var->storage == STORAGE_TABLE))
        names_use(em->names, variable_name(em, expr->var));
}

StringVector enter_function(Emitter *em, const Function *function) {
    em->function = function;
    em->has_goto = list_contains_kind(function->body, STMT_GOTO);
    FOR_ALL_STMTS(stmt, function->body) {
        if (stmt->kind == STMT_LABEL)
            map_put(&em->name_of, stmt->label, (void *)name_label(em->names, stmt->label->name));
        else if (stmt_is_builtin(stmt, BUILTIN_TRAP))
            names_use(em->names, "abort");
        FOR_OWN_EXPRS(slot, stmt)
            FOR_ALL_EXPRS(expr, *slot)
                keep_visible(em, expr);
    }
    StringVector names = {0};
    for (size_t i = 0; i < function->parameters.count; i++) {
        const Var *parameter = function->parameters.at[i];
        PUSH(em->arena, names, name_local(em->names, parameter->name));
        map_put(&em->name_of, parameter, (void *)names.at[i]);
    }
    return names;
}

void leave_function(Emitter *em) {
    names_close_function(em->names);
    em->function = NULL;
}

static const char *signature(Emitter *em, const Function *function, StringVector names) {
    StringVector parameters = {0};
    for (size_t i = 0; i < names.count; i++)
        PUSH(em->arena, parameters, parameter_text(em, function->parameters.at[i], names.at[i]));
    const char *head = FORMAT(em, "%s(%s)", (const char *)map_get(&em->name_of, function),
                              names.count ? comma_list(em->arena, parameters) : "void");
    if (is_entry(function) && function->result->scalar == SCALAR_I32)
        head = FORMAT(em, "int %s", head);
    else
        head = aliasing_declarator(em, function->result, head, false);
    if (em->software_linkage)
        return FORMAT(em, "%s%s", em->software_linkage, head);
    return is_entry(function) && !em->options->module_symbol ? head : FORMAT(em, "static %s", head);
}

const char *prototype_text(Emitter *em, const Function *function) {
    const char *text = signature(em, function, enter_function(em, function));
    leave_function(em);
    return text;
}

/* Hardware cannot read a port's address, so there its host or its shell makes this check. */
static void print_alignment_checks(Emitter *em, const Function *top, StringVector names) {
    for (size_t i = 0; i < names.count; i++) {
        uint64_t alignment = widened_alignment(top->parameters.at[i]);
        if (alignment == 1)
            continue;
        em->includes |= INCLUDE_STDINT;
        text_directive(&em->code, "%s", em->dialect->if_software);
        text_line(&em->code, "    if ((uintptr_t)%s %% %u != 0)", names.at[i], (unsigned)alignment);
        text_line(&em->code, "        return CUDAC2C_BAD_ALIGNMENT;");
        text_directive(&em->code, "#endif");
    }
}

/* A header must compile under its user's warnings. */
static void print_unused_parameters(Emitter *em, const Function *function, StringVector names) {
    StringVector casts = {0};
    for (size_t i = 0; i < names.count; i++) {
        bool is_used = false;
        FOR_STMTS(stmt, function->body)
            is_used |= stmt_mentions(stmt, function->parameters.at[i]);
        if (!is_used)
            PUSH(em->arena, casts, FORMAT(em, "(void)%s", names.at[i]));
    }
    if (casts.count)
        text_line(&em->code, "    %s;", comma_list(em->arena, casts));
}

/* A simulated top returns in the dialect's own line, so its fallback comes before that. */
static void print_opening(Emitter *em, const Function *function, StringVector names) {
    if (em->software_linkage) {
        if (is_entry(function))
            print_unused_parameters(em, function, names);
    } else if (em->options->calls_simulator) {
        print_fallback(em, function, names);
        em->dialect->function(&em->code, function, names, false);
    } else if (em->dialect) {
        em->dialect->function(&em->code, function, names, em->is_fcuda);
        if (is_entry(function) && !em->is_fcuda && !em->options->module_symbol)
            print_alignment_checks(em, function, names);
        print_fallback(em, function, names);
    }
}

void print_function(Emitter *em, const Function *function) {
    StringVector names = enter_function(em, function);
    find_subscripted(em, function);
    text_gap(&em->code);
    if (function->comment)
        text_comment(&em->code, function->comment);
    if (em->options->passes.target == TARGET_CPU && is_region(function))
        text_line(&em->code, "__attribute__((noinline))");
    text_line(&em->code, "%s {", signature(em, function, names));
    print_opening(em, function, names);
    print_body(em, function->body);
    text_line(&em->code, "}");
    leave_function(em);
}
