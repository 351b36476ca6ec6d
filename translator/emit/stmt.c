/* Prints statements. */
#include "translator/emit/vector.h"

#include <assert.h>
#include <inttypes.h>

static void print_list(Emitter *em, StmtList list, bool has_cases);

static bool has_real_pointers(const Emitter *em) {
    return !em->dialect ||
           (em->function && em->function->kernel && em->function->kernel->keeps_pointers);
}

const char *variable_declarator(Emitter *em, const Var *var, const char *name) {
    Type *type = var->type;
    bool is_parameter = var->storage == STORAGE_PARAMETER;
    if (is_parameter && var->is_restrict && type->kind == TYPE_POINTER)
        name = FORMAT(em, "__restrict %s", name);
    if (type->kind == TYPE_POINTER || is_parameter)
        return aliasing_declarator(em, type, name, is_read_only(em, em->function, var));
    const char *text = declarator(em, type, name, false);
    if (var->alignment > type->alignment && has_real_pointers(em))
        return FORMAT(em, "%s __attribute__((aligned(%" PRIu64 ")))", text, var->alignment);
    return text;
}

static const char *declare(Emitter *em, Var *var) {
    const char *name = name_local(em->names, var->name);
    map_put(&em->name_of, var, (void *)name);
    return variable_declarator(em, var, name);
}

/* A declaration, an assignment or a call, without its semicolon. */
static const char *simple_text(Emitter *em, const Stmt *stmt) {
    if (stmt->kind == STMT_ASSIGN)
        return assignment_text(em, stmt->assign.target, stmt->assign.value);
    if (stmt->kind == STMT_CALL)
        return stmt->call.target ? assignment_text(em, stmt->call.target, stmt->call.call)
                                 : call_text(em, stmt->call.call);
    const char *declared = declare(em, stmt->declare.var);
    if (!stmt->declare.value)
        return declared;
    return FORMAT(em, "%s =" SOFT_BREAK "%s", declared, initializer_text(em, stmt->declare.value));
}

static void print_declaration(Emitter *em, const Stmt *stmt) {
    text_line(&em->code, "%s;", simple_text(em, stmt));
    if (em->dialect && em->dialect->variable)
        em->dialect->variable(&em->code, stmt->declare.var, variable_name(em, stmt->declare.var));
}

static void print_call(Emitter *em, const Stmt *stmt) {
    bool is_guarded = is_simulation_only(em, stmt);
    if (is_guarded)
        text_directive(&em->code, "%s", em->dialect->if_software);
    text_line(&em->code, "%s;", simple_text(em, stmt));
    if (is_guarded && stmt->call.target) {
        text_directive(&em->code, "#else");
        text_line(&em->code, "%s = 0;", lvalue_text(em, stmt->call.target));
    }
    if (is_guarded)
        text_directive(&em->code, "#endif");
}

static void print_nested(Emitter *em, StmtList list, bool has_cases) {
    size_t scope = names_open_scope(em->names);
    em->code.depth++;
    print_list(em, list, has_cases);
    em->code.depth--;
    names_close_scope(em->names, scope);
}

static bool is_one_liner(const Emitter *em, StmtList list) {
    const Stmt *only = list.first;
    return only && !only->next && !is_simulation_only(em, only) &&
           (only->kind == STMT_ASSIGN || only->kind == STMT_CALL || stmt_is_jump(only));
}

static const Stmt *else_if(const Stmt *branch) {
    const Stmt *first = branch->branch.otherwise.first;
    return first && !first->next && first->kind == STMT_IF ? first : NULL;
}

/* The arms of a chain all have braces, or none has. */
static bool needs_braces(const Emitter *em, const Stmt *branch) {
    if (!is_one_liner(em, branch->body))
        return true;
    if (else_if(branch))
        return needs_braces(em, else_if(branch));
    return branch->branch.otherwise.first && !is_one_liner(em, branch->branch.otherwise);
}

static void print_if(Emitter *em, const Stmt *branch) {
    bool is_braced = needs_braces(em, branch);
    const char *open = is_braced ? " {" : "", *close = is_braced ? "} " : "";
    text_line(&em->code, "if (%s)%s", condition_text(em, branch->branch.condition), open);
    print_nested(em, branch->body, false);
    while (else_if(branch)) {
        branch = else_if(branch);
        text_line(&em->code, "%selse if (%s)%s", close,
                  condition_text(em, branch->branch.condition), open);
        print_nested(em, branch->body, false);
    }
    if (branch->branch.otherwise.first) {
        text_line(&em->code, "%selse%s", close, open);
        print_nested(em, branch->branch.otherwise, false);
    }
    if (is_braced)
        text_line(&em->code, "}");
}

static const char *label_name(Emitter *em, const Label *label) {
    return map_get(&em->name_of, label);
}

static const char *loop_label(Emitter *em, const Stmt *loop) {
    if (loop->loop.name)
        return name_label(em->names, loop->loop.name);
    const Stmt *step = loop->loop.step.first;
    const Expr *counter = step ? stmt_target(step) : NULL;
    if (counter && counter->kind == EXPR_VAR)
        return name_label(em->names, FORMAT(em, "%s_loop", counter->var->name));
    return name_label(em->names, "loop");
}

static const char *loop_header(Emitter *em, const Stmt *loop) {
    if (loop->loop.test_last)
        return "do";
    const char *start = loop->loop.counter ? simple_text(em, loop->loop.counter) : "";
    const char *test = loop->loop.condition ? condition_text(em, loop->loop.condition) : NULL;
    if (test && !loop->loop.counter && !loop->loop.step.first)
        return FORMAT(em, "while (%s)", test);
    StringVector steps = {0};
    FOR_STMTS(step, loop->loop.step)
        PUSH(em->arena, steps, simple_text(em, step));
    return FORMAT(em, "for (" GROUP "%s;%s%s;%s%s" END_GROUP ")", start, test ? BREAK : "",
                  test ? test : "", steps.count ? BREAK : "", comma_list(em->arena, steps));
}

static void print_independent(Emitter *em, const Stmt *loop) {
    FOR_EACH(Var, var, loop->loop.hints.independent) {
        const char *name = map_get(&em->name_of, var);
        if (name && stmt_mentions((Stmt *)loop, var))
            em->dialect->independent(&em->code, name, loop->loop.hints.distance);
    }
}

static void print_loop(Emitter *em, const Stmt *loop, const char *label) {
    size_t scope = names_open_scope(em->names);
    if (em->dialect && em->dialect->before_loop) {
        text_line(&em->code, "%s:", label);
        em->dialect->before_loop(&em->code, loop);
        text_line(&em->code, "%s {", loop_header(em, loop));
    } else if (em->options->passes.target == TARGET_CPU && loop->loop.hints.unroll == 1) {
        text_line(&em->code, "%s: %s %s {", label, plain_loop_hint(em), loop_header(em, loop));
    } else {
        text_line(&em->code, "%s: %s {", label, loop_header(em, loop));
    }
    if (em->dialect && em->dialect->loop)
        em->dialect->loop(&em->code, loop);
    if (em->dialect && em->dialect->independent)
        print_independent(em, loop);
    print_nested(em, loop->body, false);
    if (loop->loop.test_last)
        text_line(&em->code, "} while (%s);", condition_text(em, loop->loop.condition));
    else
        text_line(&em->code, "}");
    names_close_scope(em->names, scope);
}

/* C99 wants a statement after a label, and a declaration is not one. */
static void print_jump_target(Emitter *em, const Stmt *stmt, const char *label) {
    const Stmt *next = stmt->next;
    bool is_followed = next && next->kind != STMT_DECLARE && next->kind != STMT_PRAGMA &&
                       !is_simulation_only(em, next);
    em->code.depth--;
    text_line(&em->code, "%s:%s", label, is_followed ? "" : ";");
    em->code.depth++;
}

static const char *returned_text(Emitter *em, Expr *value) {
    static const char *const CODES[] = {"0",
                                        "CUDAC2C_BAD_BLOCK",
                                        "CUDAC2C_BAD_SHARED_BYTES",
                                        "CUDAC2C_BAD_VALUE",
                                        "CUDAC2C_BAD_ALIGNMENT",
                                        "5",
                                        "CUDAC2C_BAD_GRID_SYNC"};
    bool is_status = is_entry(em->function) && !em->is_fcuda && !em->options->module_symbol &&
                     value->kind == EXPR_INT && (uint64_t)value->integer.value < COUNT_OF(CODES);
    return is_status ? CODES[value->integer.value] : converted_text(em, value);
}

/* One about a variable that is not declared by now has nothing to act on. */
static void print_user_pragma(Emitter *em, const Stmt *stmt) {
    const Var *subject = stmt->pragma_subject;
    const char *name = subject ? map_get(&em->name_of, subject) : NULL;
    if (em->dialect && em->dialect->user_pragma && (name || !subject))
        em->dialect->user_pragma(&em->code, stmt, name);
}

static void print_stmt(Emitter *em, const Stmt *stmt) {
    Text *out = &em->code;
    switch (stmt->kind) {
    case STMT_DECLARE:
        print_declaration(em, stmt);
        break;
    case STMT_ASSIGN:
        text_line(out, "%s;", simple_text(em, stmt));
        break;
    case STMT_CALL:
        print_call(em, stmt);
        break;
    case STMT_BLOCK:
        text_line(out, "{");
        print_nested(em, stmt->body, false);
        text_line(out, "}");
        break;
    case STMT_IF:
        print_if(em, stmt);
        break;
    case STMT_LOOP:
        print_loop(em, stmt, loop_label(em, stmt));
        break;
    case STMT_SWITCH:
        text_line(out, "switch (%s) {", switched_text(em, stmt->value));
        print_nested(em, stmt->body, true);
        text_line(out, "}");
        break;
    case STMT_CASE:
        print_jump_target(
            em, stmt, stmt->value ? FORMAT(em, "case %s", item_text(em, stmt->value)) : "default");
        break;
    case STMT_BREAK:
        text_line(out, "break;");
        break;
    case STMT_CONTINUE:
        text_line(out, "continue;");
        break;
    case STMT_RETURN:
        text_line(out, "return%s%s;", stmt->value ? " " : "",
                  stmt->value ? returned_text(em, stmt->value) : "");
        break;
    case STMT_GOTO:
        text_line(out, "goto %s;", label_name(em, stmt->label));
        break;
    case STMT_LABEL:
        print_jump_target(em, stmt, label_name(em, stmt->label));
        break;
    case STMT_PRAGMA:
        print_user_pragma(em, stmt);
        break;
    case STMT_TASK:
    case STMT_BURST:
    case STMT_THREADS:
        assert(!"the passes leave no task, burst or thread loop");
    }
}

/* `T x; x = f();`, where no jump could pass the two if they were one. */
static bool is_declared_result(const Emitter *em, const Stmt *stmt) {
    const Stmt *next = stmt->next;
    return stmt->kind == STMT_DECLARE && !stmt->declare.value && next && stmt_target(next) &&
           expr_is_var(stmt_target(next), stmt->declare.var) && !em->has_goto &&
           !is_simulation_only(em, next) && !expr_mentions(stmt_input(next), stmt->declare.var);
}

static void print_list(Emitter *em, StmtList list, bool has_cases) {
    FOR_STMTS(stmt, list) {
        const Stmt *next = stmt->next;
        PUSH(em->arena, em->origins, ((Origin){em->code.bytes.count, stmt->at}));
        if (stmt->kind == STMT_LABEL && next && next->kind == STMT_LOOP) {
            print_loop(em, next, label_name(em, stmt->label));
            stmt = stmt->next;
        } else if (!has_cases && is_declared_result(em, stmt)) {
            Stmt both = *stmt;
            both.declare.value = stmt_input(next);
            print_declaration(em, &both);
            stmt = stmt->next;
        } else {
            print_stmt(em, stmt);
        }
    }
}

void print_body(Emitter *em, StmtList body) {
    print_nested(em, body, false);
}
