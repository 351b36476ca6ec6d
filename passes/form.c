#include "passes/form.h"

#include "ir/query.h"
#include "ir/walk.h"

static const char *const DESCRIPTIONS[] = {
    "a bound on the block",
    "shared variables only in the kernel's body",
    "no synchronization but plain barriers",
    "built-in variables only in the kernel's body",
    "no return or nested block",
    "no barrier or burst",
    "no thread loop",
    "no shared or built-in variable",
    "no task",
    "an entry",
};

static unsigned broken_by_stmt(const Stmt *stmt, bool in_kernel) {
    const Builtin *builtin = stmt_builtin(stmt);
    if (builtin && builtin->effects & EFFECT_SYNC)
        return FORM_SERIAL | (builtin->op == BUILTIN_BARRIER ? 0 : FORM_PLAIN_BARRIERS);
    if (stmt->kind == STMT_RETURN || stmt->kind == STMT_BLOCK)
        return in_kernel ? FORM_NORMAL : 0;
    return stmt->kind == STMT_BURST     ? FORM_SERIAL
           : stmt->kind == STMT_THREADS ? FORM_PLAIN_LOOPS
           : stmt->kind == STMT_TASK    ? FORM_NO_TASKS
                                        : 0;
}

static unsigned broken_by_var(const Var *var, bool in_kernel) {
    if (var->storage != STORAGE_SHARED && var->storage != STORAGE_BUILTIN)
        return 0;
    unsigned in_helper = var->storage == STORAGE_SHARED ? FORM_INLINED : FORM_CLOSED_HELPERS;
    return FORM_WHOLE_GRID | (in_kernel ? 0 : in_helper);
}

unsigned forms_of(const Kernel *kernel, FunctionVector functions) {
    unsigned broken = (kernel->bound.threads ? 0 : FORM_BOUNDED) | (kernel->entry ? 0 : FORM_ENTRY);
    FOR_EACH(Function, function, functions) {
        FOR_ALL_STMTS(stmt, function->body)
            broken |= broken_by_stmt(stmt, function == kernel->function);
        FOR_ALL_EXPRS(expr, function->body)
            if (expr->kind == EXPR_VAR)
                broken |= broken_by_var(expr->var, function == kernel->function);
    }
    return ~broken;
}

const char *form_description(unsigned forms) {
    return DESCRIPTIONS[__builtin_ctz(forms)];
}
